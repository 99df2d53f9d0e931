//! The loads with which joints answer a tick's forces, and the velocities at its end.

use super::assembly::{Assembly, AssemblyState, Outline};
use super::member::Member;
use super::row::{Role, Row};
use super::system::impulses;
use super::tie::Tie;
use crate::math::{clamp, max, min};
use crate::world::step::context::Step;
use crate::world::step::island;
use crate::world::step::moves::Flags;
use crate::world::step::scene::Scene;
use crate::world::step::twist::Twist;
use crate::world::tolerance::{JOINT_BEND, RING_STRETCH, SLOP, TAUT_STIFFNESS};

/// No island of the contact solver has this.
const NO_EFFORT: u8 = u8::MAX;
/// The most times that joints are broken one by one in a sub-step. Then all that are overloaded go together.
const BREAKING_ROUNDS: u32 = 4;

impl Assembly<'_> {
    /// Finds its rows, and gives each member the change that its forces alone would make.
    pub(super) fn start(&mut self, scene: &Scene<'_, '_>, step: &Step<'_>) {
        for member in self.members.iter_mut().filter(|it| it.is_free()) {
            member.ease = [1.0 / (1.0 + scene.moves[member.slot as usize].added_inertia); 2];
        }
        self.load(scene, Some(0.0));
        for member in self.members.iter_mut() {
            member.foresee(member.twist, step.dt);
            if member.is_free() {
                member.change =
                    (scene.moves[member.slot as usize].end - member.twist) * member.ease[0];
            }
        }
        // Turning takes each value off its straight line by about `swerve * dt / 2`.
        let (rate, mut is_violent) = (1.0 / step.dt, false);
        for tie in self.ties.iter() {
            let twists = tie.members.map(|member| &self.members[member as usize].twist);
            tie.measure(self.members, &mut self.rows[tie.row_range()], |row, value| {
                (row.speed, row.leeway) = (row.speed_with(twists), 0.0);
                let bend = if row.wraps() { 0.0 } else { value - row.value - row.speed * step.dt };
                // A limit that is far off, or a length near zero, may bend as it likes.
                let is_taut =
                    row.is_lock() || (row.role() == Role::Limit && row.excess(value) != 0.0);
                let is_smooth = bend.abs() <= JOINT_BEND * row.scale(tie);
                is_violent |= is_taut && !is_smooth;
                row.swerve = if is_smooth { 2.0 * bend * rate } else { 0.0 };
            });
        }
        if is_violent {
            self.used_rows().iter_mut().for_each(|row| row.swerve = 0.0);
        }
    }

    /// Solves the tick in one step. If nothing touches the assembly that is its plan, and otherwise only a trial.
    pub(super) fn plan(&mut self, scene: &mut Scene<'_, '_>, step: &Step<'_>) {
        self.members.iter_mut().for_each(|member| member.deferred = member.change);
        self.aim([0, 1], step.dt);
        self.solve();
        self.measure_levers();
        // A slack rope that snaps taut is an impact, and added inertia would lend that energy.
        let steady_load = |row: &Row| if row.is_slack() { 0.0 } else { row.load };
        if self.measure_flutter(step.dt, steady_load) > TAUT_STIFFNESS && !self.is_wrenched(step.dt)
        {
            self.calm();
            for member in self.members.iter_mut().filter(|it| it.is_free()) {
                let planned = &mut scene.moves[member.slot as usize];
                member.change = member.deferred * (member.ease[0] * (1.0 + planned.added_inertia));
                member.inverse_mass =
                    scene.bodies[member.slot as usize].inverse_mass().scaled(member.ease);
                planned.added_inertia = 1.0 / member.ease[0] - 1.0;
            }
            self.measure_levers();
            self.smooth(scene);
            // So taut an assembly may be nearly straight, where a swerve would ask for any speed.
            self.outline.factored = 0;
            self.used_rows().iter_mut().for_each(|row| (row.load, row.swerve) = (0.0, 0.0));
            self.aim([0, 1], step.dt);
            self.solve();
        }
        self.members.iter_mut().for_each(|member| member.deferred = Twist::ZERO);

        let touching = self.slots().map(|slot| &scene.moves[slot]).find(|it| it.is(Flags::SOLVED));
        if let Some(effort) = touching.map(|planned| planned.counts.effort) {
            self.outline.set_stage(AssemblyState::Touching(effort));
            // The contact solver looks for shifts only on the bodies that touch.
            if let Some(slot) =
                self.slots().find(|&it| !scene.bodies[it].state.pushes.shift.is_zero())
            {
                scene.moves[island::root(scene.moves, slot)].flags |= Flags::CORRECTED;
            }
            self.used_rows().iter_mut().for_each(|row| row.load = 0.0);
        } else {
            self.break_overloaded(step.dt);
            self.stretch(1, step.dt);
            self.used_rows()
                .iter_mut()
                .for_each(|row| (row.total, row.late) = (row.load, 0.5 * row.load));
            for member in self.members.iter().filter(|it| it.is_free()) {
                let (body, planned) =
                    (&scene.bodies[member.slot as usize], &mut scene.moves[member.slot as usize]);
                planned.coast(member.twist + member.change);
                planned.mean = member.twist + member.change * 0.5;
                planned.mean.velocity += body.shift_velocity(step);
                planned.counts.effort = NO_EFFORT;
            }
        }
        self.slots().for_each(|slot| scene.moves[slot].flags |= Flags::SOLVED);
    }

    /// Whether the host has given its bodies velocities that would tear a joint open. The loads that stop them are an
    /// impact too.
    fn is_wrenched(&self, dt: f32) -> bool {
        self.ties.iter().any(|tie| {
            self.rows[tie.row_range()].iter().any(|row| {
                let is_held = row.is_lock()
                    || (row.load != 0.0 && row.role() == Role::Limit && !row.is_slack());
                is_held && row.speed.abs() * dt > JOINT_BEND * row.scale(tie)
            })
        })
    }

    /// Solves one of `count` sub-steps. The members' changes already hold the loads of the last.
    pub(super) fn substep(&mut self, [number, count]: [u32; 2], dt: f32) {
        self.aim([number, count], dt);
        self.solve();
        self.break_overloaded(dt);
        self.stretch(count, dt);
        let lateness = number as f32 / count as f32;
        for row in self.used_rows() {
            (row.total, row.late) = (row.total + row.load, row.late + row.load * lateness);
        }
        if self.has_bounds() {
            let duration = dt / count as f32;
            self.for_each_row(|row, _, [ours, theirs]| {
                if row.role() == Role::Spring {
                    let speed = row.speed
                        + row.swerve * (lateness + 1.0 / count as f32)
                        + row.speed_with([&ours.change, &theirs.change]);
                    row.value += 0.5
                        * duration
                        * (core::mem::replace(&mut row.damping_state[1], speed) + speed);
                }
            });
        }
    }

    /// Notes how far one of `count` sub-steps opens the joints that are elastic.
    fn stretch(&mut self, count: u32, dt: f32) {
        let share = 1.0 / count as f32;
        for tie in self.ties.iter().filter(|tie| tie.is_elastic()) {
            for row in self.rows[tie.row_range()].iter_mut().filter(|row| row.is_free()) {
                let speed = -row.compliance * row.load - row.recoil(tie, dt) * share;
                row.leeway += speed * share * dt;
            }
        }
    }

    /// Sets the rows' targets and bounds for a sub-step.
    fn aim(&mut self, [number, count]: [u32; 2], dt: f32) {
        let (duration, share, mut has_springs) =
            (dt / count as f32, (number + 1) as f32 / count as f32, false);
        self.for_each_row(|row, tie, _| {
            // The members' changes must make up for this.
            let unchanged = row.speed + row.swerve * share;
            row.target = -unchanged - row.recoil(tie, dt) / count as f32;
            match row.role() {
                _ if tie.is_broken() => row.fix(0.0),
                Role::Lock => row.unbind(),
                Role::Limit => {
                    let (sign, limit) = row.side_of(row.value + row.speed * dt);
                    let gap = max(sign * (row.value - limit), 0.0);
                    row.target -= sign * gap / dt;
                    row.bind(sign, 0.0);
                    if number == 0 {
                        row.set_free(gap <= SLOP);
                    }
                }
                Role::Motor => {
                    let [speed, most] = row.settings;
                    (row.target, row.least, row.most) =
                        (speed - unchanged, -most * duration, most * duration);
                    if number == 0 {
                        row.set_free(most > 0.0);
                    }
                }
                Role::Spring => {
                    if number == 0 {
                        (row.damping_state, has_springs) = ([1.0, row.speed], true);
                    }
                    row.unbind();
                    aim_spring(row, unchanged, duration);
                }
            }
        });
        if has_springs {
            self.tune_springs(duration, share);
        }
    }

    /// The trapezoidal rule keeps a spring's energy, but one that is too stiff for the sub-step would ring for ever. So
    /// that leans towards the end of the sub-step, by how stiff it is against the mass that it really moves.
    fn tune_springs(&mut self, duration: f32, share: f32) {
        self.outline.factored = 0;
        self.factor(0..self.ties.len());
        for (row, &inverse) in
            self.rows.iter_mut().zip(&*self.pivots).take(self.outline.row_count as usize)
        {
            if row.role() == Role::Spring && inverse > 0.0 {
                let stiffness =
                    min((1.0 / (inverse * f64::from(row.compliance)) - 1.0) as f32, 1e6);
                row.damping_state[0] = 1.0 - 2.0 / (4.0 + stiffness * stiffness);
                aim_spring(row, row.speed + row.swerve * share, duration);
            }
        }
        self.outline.factored = 0;
    }

    /// Breaks the joints whose loads have passed their strengths, worst first. Each still gives what it could bear.
    fn break_overloaded(&mut self, dt: f32) {
        for round in 0..=BREAKING_ROUNDS * u32::from(self.outline.traits[1]) {
            let Some((worst, _)) = self.weakest(dt) else { return };
            for tie in if round < BREAKING_ROUNDS { worst..worst + 1 } else { 0..self.ties.len() } {
                if let Some(share) = self.bearable_share(tie, dt) {
                    self.ties[tie].sever();
                    self.rows[self.ties[tie].row_range()]
                        .iter_mut()
                        .for_each(|row| row.fix(row.load * share));
                }
            }
            self.solve();
        }
    }

    /// The joint that can bear the least share of its present loads, and that share, unless all can bear theirs.
    pub(super) fn weakest(&self, dt: f32) -> Option<(usize, f32)> {
        let ties = (0..self.ties.len()).filter(|_| self.outline.traits[1] != 0);
        let shares = ties.filter_map(|tie| Some((tie, self.bearable_share(tie, dt)?)));
        shares.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn bearable_share(&self, index: usize, dt: f32) -> Option<f32> {
        let (tie, rows) = (&self.ties[index], &self.rows[self.ties[index].row_range()]);
        let borne = |share: f32| {
            let load = |row: &Row| row.total + share * row.load;
            let turning =
                impulses(rows, |row| if row.linear.is_within(0.0) { load(row) } else { 0.0 });
            [impulses(rows, load)[0].velocity.length(), turning[0].spin.length()]
        };
        let (before, after) = (borne(0.0), borne(1.0));
        let shares = (0..2).filter(|&it| !tie.is_broken() && after[it] > tie.strength[it] * dt);
        shares
            .map(|it| max((tie.strength[it] * dt - before[it]) / (after[it] - before[it]), 0.0))
            .reduce(min)
    }

    /// Sets the members' changes so that, at the end of their moves, their velocities fit the joints. The loads that
    /// came too late to show in the moves act along the new rows, in place of the old ones.
    ///
    /// After an impact or a jolt those loads no longer belong with the velocities, and could add any energy. If
    /// they add some they are left out, which can only lose it.
    pub(super) fn fit_velocities(&mut self, scene: &Scene<'_, '_>) {
        self.fit_with_late_loads(scene);
        let Outline { impacts, yields, is_jolted, .. } = *self.outline;
        if impacts | yields | is_jolted != 0 && self.energy_gain(scene) > 0.0 {
            self.members.iter_mut().for_each(|it| (it.deferred, it.ease) = (Twist::ZERO, [1.0; 2]));
            self.used_rows().iter_mut().for_each(|row| row.late = 0.0);
            self.fit_with_late_loads(scene);
        }
    }

    /// The kinetic energy that the members' changes add, in joules.
    #[cold]
    fn energy_gain(&self, scene: &Scene<'_, '_>) -> f32 {
        let gain = |member: &Member| {
            let body = &scene.bodies[member.slot as usize];
            body.energy_with(member.twist + member.change) - body.energy_with(member.twist)
        };
        self.members.iter().filter(|it| it.is_free()).map(gain).sum()
    }

    fn fit_with_late_loads(&mut self, scene: &Scene<'_, '_>) {
        self.load(scene, None);
        self.members.iter_mut().for_each(|member| member.take(&{ member.deferred }));
        self.for_each_row(|row, tie, [ours, theirs]| {
            // It has already yielded to the late load.
            row.target = row.compliance * row.late - row.speed_with([&ours.twist, &theirs.twist]);
            (row.load, row.step) = (0.0, row.late);
            if !row.hold(tie.is_broken()) {
                row.fix(row.late);
            }
        });
        (0..self.ties.len()).for_each(|tie| self.take_steps(tie));
        self.solve();
    }
}

impl Row {
    /// The size against which a change of its value is judged: a radian, or its joint's reach.
    #[inline]
    fn scale(&self, tie: &Tie) -> f32 {
        if self.linear.is_within(0.0) { 1.0 } else { tie.reach + SLOP }
    }

    /// The speed at which an elastic joint would close with no load on it. A steady load holds it open.
    #[inline]
    fn recoil(&self, tie: &Tie, dt: f32) -> f32 {
        match tie.is_elastic() && self.holds_position() {
            true => clamp(self.excess(self.value), -RING_STRETCH, RING_STRETCH) * (0.5 / dt),
            false => 0.0,
        }
    }

    /// Whether it is a limit that is not reached.
    pub(super) fn is_slack(&self) -> bool {
        self.role() == Role::Limit && self.value > self.low + SLOP && self.value < self.high - SLOP
    }

    /// Frees it to take loads, if it is a lock or is at a limit. Returns whether it is.
    pub(super) fn hold(&mut self, is_broken: bool) -> bool {
        let (sign, limit) = self.side_of(self.value);
        match self.role() {
            _ if is_broken => return false,
            Role::Lock => self.unbind(),
            Role::Limit if sign * (self.value - limit) <= SLOP => self.bind(sign, 0.0),
            _ => return false,
        }
        self.set_free(true);
        true
    }
}

/// A spring's impulse is `-h (k x + c v)`, with `x` and `v` taken a share `w` of the way through the sub-step. The speed
/// at its end is `unchanged` plus what the members' changes give.
fn aim_spring(row: &mut Row, unchanged: f32, duration: f32) {
    let ([stiffness, damping], [weight, speed]) = (row.settings, row.damping_state);
    let resistance = stiffness * weight * duration + damping;
    let pull = stiffness * (row.value - row.low) + resistance * (1.0 - weight) * speed;
    (row.target, row.compliance) =
        (-pull / (weight * resistance) - unchanged, 1.0 / (duration * weight * resistance));
}
