//! Bends the moves of an assembly, so that they end with its joints together.
//!
//! The bending is along the rows as the moves begin, which is what keeps energy. Where bodies turn too far in a tick for
//! that, it is along the rows at the moves' ends, which are found anew each time. If that fails too, the bodies get less
//! far in this tick, so a joint is never torn. That is a [stall](super::stall).

use super::assembly::Assembly;
use super::member::Member;
use super::row::{Role, Row};
use super::system::impulses;
use crate::math::{Vec3A, clamp, max, min, sqrt};
use crate::world::step::context::Step;
use crate::world::step::scene::Scene;
use crate::world::step::twist::Twist;
use crate::world::tolerance::{JOINT_TOLERANCE, MENDING_RATE, PUSH_OUT_SPEED, RING_STRETCH, SLOP};

/// At one, rounding would decide whether energy slowly rises. With a little more, a pendulum loses 0.05% of it in a period.
const LATE_SHARE: f32 = 1.003;
/// Loads that make a member flutter by more than the root of this are not trusted to give speed.
const MOST_FLUTTER: f32 = 3.5;
const MAX_CORRECTIONS: u32 = 8;
/// An error that is less than this, in metres or radians, is rounding.
const NEGLIGIBLE_ERROR: f32 = 2e-6;
/// Corrections along the same rows go on while each leaves less than this share of the error.
const LEAST_PROGRESS: f32 = 0.7;
/// The shares of their own motion that the bodies try to make, in turn.
const PACES: [f32; 4] = [1.0, 0.5, 0.2, 0.0];
/// One correction along new rows turns no body by more than this, in radians, nor moves it by more than the second
/// figure times the error. A chain that is pulled straight would ask for any amount.
const LONGEST_STRIDE: [f32; 2] = [0.5, 20.0];

impl Assembly<'_> {
    /// The bodies are at the start of the tick, and the rows are those of its loads.
    pub(super) fn close_moves(&mut self, scene: &mut Scene<'_, '_>, step: &Step<'_>) {
        self.close_from(scene, 0.0, step, true);
    }

    /// The bodies are at `time`, as the rows are. Only the `first` closing in a tick defers impulses to its end.
    pub(super) fn close_from(
        &mut self,
        scene: &mut Scene<'_, '_>,
        time: f32,
        step: &Step<'_>,
        is_first: bool,
    ) {
        let duration = step.dt - time;
        if duration <= 1e-4 * step.dt {
            return;
        }
        let mended = self.allow_errors(duration, is_first);
        self.begin_moves(scene, 1.0, step);
        let is_closed = self.close_along_rows(duration) && self.can_turn_so_fast(scene, step);
        self.outline.is_jolted |= u8::from(!is_closed || self.has_met_limit());
        if is_first {
            // Mending a joint gives no speed.
            self.defer_impulses(is_closed && mended <= SLOP, step.dt);
        }
        for pace in PACES.into_iter().filter(|_| !is_closed) {
            self.begin_moves(scene, pace, step);
            if pace == 0.0 || self.close_anew(scene, duration, step) <= max(SLOP, mended) {
                self.stall((1.0 - pace) * duration / step.dt);
                break;
            }
        }
        for member in self.members.iter().filter(|it| it.is_free()) {
            let (slot, mean) = (member.slot as usize, member.twist + member.change);
            let mean =
                if mean.is_finite() { scene.bodies[slot].limited(mean, step) } else { Twist::ZERO };
            scene.moves[slot].mean = mean;
        }
    }

    /// Whether a limit that was slack as the moves began has taken a load.
    fn has_met_limit(&mut self) -> bool {
        let has_met = |row: &Row| row.is_slack() && (row.load != 0.0 || row.total != 0.0);
        self.has_bounds() && self.used_rows().iter().any(has_met)
    }

    /// Whether the moves keep to the limit on spin. One that had to be cut back would tear its joints.
    fn can_turn_so_fast(&self, scene: &Scene<'_, '_>, step: &Step<'_>) -> bool {
        self.members.iter().filter(|it| it.is_free()).all(|member| {
            let mean = member.twist + member.change;
            scene.bodies[member.slot as usize].limited(mean, step).spin.packed()
                == mean.spin.packed()
        })
    }

    /// Sets aside what turns the loads that came late onto the rows at the end of the tick, and the speed that the bending
    /// gives if it `is_real`.
    fn defer_impulses(&mut self, is_real: bool, dt: f32) {
        let flutter = self.measure_flutter(dt, |row| row.total + 2.0 * row.load);
        let (real, late) = match flutter <= MOST_FLUTTER {
            true => (f32::from(is_real), LATE_SHARE),
            false => {
                (0.0, min(MOST_FLUTTER / self.measure_flutter(dt, |row| row.total), LATE_SHARE))
            }
        };
        for tie in self.ties.iter() {
            let rows = &mut self.rows[tie.row_range()];
            rows.iter_mut().for_each(|row| row.late *= late);
            for (member, impulse) in
                tie.members.into_iter().zip(impulses(rows, |row| row.load * real - row.late))
            {
                let member = &mut self.members[member as usize];
                member.deferred = member.deferred + impulse;
            }
        }
    }

    /// Decides how much of any present error is left for later ticks. Returns the most that is not.
    fn allow_errors(&mut self, duration: f32, is_first: bool) -> f32 {
        let mut greatest = 0.0;
        for tie in self.ties.iter() {
            let rows = &mut self.rows[tie.row_range()];
            let error = |row: &Row| {
                if row.holds_position() && !tie.is_broken() { row.excess(row.value) } else { 0.0 }
            };
            let size = sqrt(rows.iter().map(|row| error(row) * error(row)).sum());
            let mended =
                max(PUSH_OUT_SPEED * duration, if is_first { MENDING_RATE * size } else { 0.0 });
            let mended = clamp(size - RING_STRETCH * f32::from(tie.is_elastic()), 0.0, mended);
            let kept = if size > mended { 1.0 - mended / size } else { 0.0 };
            for row in rows {
                let stretch = if is_first { row.leeway } else { 0.0 };
                (row.leeway, row.load) = (error(row) * kept + stretch, 0.0);
                match row.role() {
                    Role::Lock if !tie.is_broken() => row.unbind(),
                    // It may take back what it has already put into the moves.
                    Role::Limit if !tie.is_broken() && is_first && row.total != row.late => {
                        row.bind((row.total - row.late).signum(), row.late - row.total);
                        row.set_free(true);
                    }
                    _ => row.fix(0.0),
                }
            }
            greatest = max(mended, greatest);
        }
        greatest
    }

    /// Starts the members from their planned moves. They keep this share of their motion about what they all have.
    fn begin_moves(&mut self, scene: &Scene<'_, '_>, pace: f32, step: &Step<'_>) {
        let common = (pace < 1.0).then(|| self.common_velocity(scene).0);
        for member in self.members.iter_mut().filter(|it| it.is_free()) {
            let slot = member.slot as usize;
            let mean = scene.bodies[slot].limited(scene.moves[slot].mean, step);
            let slowed =
                |velocity| mean * pace + Twist { velocity, spin: Vec3A::ZERO } * (1.0 - pace);
            (member.twist, member.change) = (common.map_or(mean, slowed), Twist::ZERO);
        }
    }

    /// That of the move of what it hangs from, or else of its centre of mass. Also whether it hangs from something.
    pub(in crate::world::step) fn common_velocity(&self, scene: &Scene<'_, '_>) -> (Vec3A, bool) {
        self.mean_velocity(scene, |member| scene.moves[member.slot as usize].mean.velocity)
    }

    /// As [`Self::common_velocity`], were its free members to have these velocities.
    pub(super) fn mean_velocity(
        &self,
        scene: &Scene<'_, '_>,
        velocity_of: impl Fn(&Member) -> Vec3A,
    ) -> (Vec3A, bool) {
        if let Some(fixed) = self.members.iter().find(|it| !it.is_free()) {
            return (
                scene.moves.get(fixed.slot as usize).map_or(Vec3A::ZERO, |it| it.mean.velocity),
                true,
            );
        }
        let mass = |slot: usize| scene.bodies[slot].mass_properties().mass();
        let momentum = self
            .members
            .iter()
            .fold(Vec3A::ZERO, |sum, it| sum + velocity_of(it) * mass(it.slot as usize));
        (momentum / self.slots().map(mass).sum::<f32>(), false)
    }

    /// Returns whether that closed the joints.
    fn close_along_rows(&mut self, duration: f32) -> bool {
        let mut last = f32::INFINITY;
        for count in 0.. {
            let error = self.aim_at_ends(duration);
            let is_stalled = error > LEAST_PROGRESS * last || error.is_nan();
            if is_stalled || count == MAX_CORRECTIONS {
                return error <= 0.5 * SLOP;
            }
            if error > NEGLIGIBLE_ERROR {
                self.solve();
            }
            if error <= JOINT_TOLERANCE {
                return true;
            }
            last = error;
        }
        false
    }

    /// Newton's method. Returns the error that is left.
    #[cold]
    fn close_anew(&mut self, scene: &Scene<'_, '_>, duration: f32, step: &Step<'_>) -> f32 {
        for count in 0.. {
            for row in self.used_rows() {
                row.load = 0.0;
                if row.role() == Role::Limit {
                    row.fix(0.0);
                }
            }
            let error = self.aim_at_ends(duration);
            if error <= 0.25 * SLOP || count == MAX_CORRECTIONS {
                return error;
            }
            self.linearize(1);
            self.solve();
            let stride = |it: &Twist| {
                max(
                    it.spin.length() / LONGEST_STRIDE[0],
                    it.velocity.length() / (LONGEST_STRIDE[1] * error),
                )
            };
            let longest =
                self.members.iter().map(|it| stride(&it.change)).fold(0.0, max) * duration;
            for member in self.members.iter_mut().filter(|it| it.is_free()) {
                let twist = member.twist + member.change * min(1.0 / longest, 1.0);
                member.twist = scene.bodies[member.slot as usize].limited(twist, step);
                member.change = Twist::ZERO;
            }
        }
        f32::INFINITY
    }

    /// Sets the targets that would close the joints at the end of the present moves. Returns the greatest error.
    fn aim_at_ends(&mut self, duration: f32) -> f32 {
        self.members
            .iter_mut()
            .for_each(|member| member.foresee(member.twist + member.change, duration));
        let (rate, mut greatest) = (1.0 / duration, 0.0);
        for tie in self.ties.iter().filter(|tie| !tie.is_broken()) {
            let changes = tie.members.map(|member| &self.members[member as usize].change);
            // Rounding grows with a joint's size.
            let weight = 1.0 / (1.0 + 0.02 * tie.reach);
            tie.measure(self.members, &mut self.rows[tie.row_range()], |row, value| {
                let error = match row.role() {
                    Role::Lock => value - row.low - row.leeway,
                    Role::Limit => error_of_limit(row, value),
                    Role::Motor | Role::Spring => return,
                };
                row.target = row.speed_with(changes) - error * rate;
                if row.is_free() {
                    let left = (error + row.compliance * row.load * duration).abs() * weight;
                    greatest = if left <= greatest { greatest } else { left };
                }
            });
        }
        greatest
    }
}

/// How far a `value` is from the limit that its row is pressing on, or else is nearer to. The row is freed if that has
/// been passed.
fn error_of_limit(row: &mut Row, value: f32) -> f32 {
    // It may have been pressing on one limit, and have passed the other.
    let presses_low = row.most == f32::INFINITY;
    let has_crossed = if presses_low { value > row.high } else { value < row.low };
    if row.least == row.most || (has_crossed && row.low < row.high - SLOP) {
        row.bind(row.side_of(value).0, 0.0);
    }
    let (sign, limit) = match row.most == f32::INFINITY {
        true => (1.0, row.low + min(row.leeway, 0.0)),
        false => (-1.0, row.high + max(row.leeway, 0.0)),
    };
    if sign * (value - limit) < -NEGLIGIBLE_ERROR {
        row.set_free(true);
    }
    value - limit
}
