//! How an assembly answers an impulse on its bodies.

use super::assembly::Assembly;
use super::member::Member;
use crate::dynamics::MAX_SPEED;
use crate::math::{Vec3A, Vec3D};
use crate::world::step::context::Step;
use crate::world::step::scene::Scene;
use crate::world::step::twist::Twist;
use crate::world::tolerance::{MAX_ASSEMBLY_IMPACTS, MAX_SLIDES, MAX_YIELDS, STILL_SPEED};

/// An impulse on one body and its opposite on another, with its moment about a place in the world.
#[derive(Clone, Copy)]
pub(in crate::world::step) struct PairImpulse {
    pub(in crate::world::step) slots: [usize; 2],
    pub(in crate::world::step) place: Vec3D,
    pub(in crate::world::step) impulse: Twist,
}

impl PairImpulse {
    /// The impulse on a body, and its moment about a centre of mass at `center`.
    pub(in crate::world::step) fn on(&self, side: usize, center: Vec3D) -> Twist {
        let Twist { velocity, spin } = self.impulse;
        let spin = spin + (self.place - center).narrow().aligned().cross(velocity);
        Twist { velocity, spin } * if side == 0 { 1.0 } else { -1.0 }
    }
}

impl Assembly<'_> {
    /// Returns whether it has an impact left in this tick.
    pub(in crate::world::step) const fn can_take_impact(&self) -> bool {
        self.outline.impacts < MAX_ASSEMBLY_IMPACTS
    }

    /// Its mass in kg, or more than any if it hangs from something.
    pub(in crate::world::step) fn firmness(&self, scene: &Scene<'_, '_>) -> f32 {
        let mass = |it: &Member| {
            if it.is_free() {
                scene.bodies[it.slot as usize].mass_properties().mass()
            } else {
                1e20
            }
        };
        self.members.iter().map(mass).sum()
    }

    /// Counts a time that it gives way as a whole, unless it may not. Returns whether it should now stop altogether.
    pub(in crate::world::step) fn spend_yield(&mut self) -> Option<bool> {
        self.outline.yields = Some(self.outline.yields + 1).filter(|&it| it <= MAX_YIELDS)?;
        Some(self.outline.yields > MAX_SLIDES)
    }

    /// Gives all its bodies one straight move.
    pub(in crate::world::step) fn move_as_one(&self, scene: &mut Scene<'_, '_>, velocity: Vec3A) {
        for slot in self.slots() {
            scene.moves[slot].mean =
                Twist { velocity: velocity.clamp_length(MAX_SPEED), spin: Vec3A::ZERO };
            scene.moves[slot].note_course_change();
        }
    }

    /// Starts an impact at `time`, to which its bodies have been brought. The members' changes then fit their velocities to
    /// the joints there, and the impulse must be found from those. Otherwise a point that the joints hold almost still could
    /// seem to be closing fast, and stopping it would add any energy.
    pub(in crate::world::step) fn brace(&mut self, scene: &Scene<'_, '_>, time: f32) {
        self.outline.impacts += 1;
        self.members.iter_mut().for_each(|member| member.ease = [1.0; 2]);
        self.load(scene, Some(time));
        self.for_each_row(|row, tie, _| {
            if !row.hold(tie.is_broken()) {
                row.fix(0.0);
            }
        });
        self.fit_to_rows();
    }

    /// Sets the members' changes to what fits their twists to the rows that are free.
    fn fit_to_rows(&mut self) {
        self.members.iter_mut().for_each(|member| member.change = Twist::ZERO);
        self.for_each_row(|row, _, [ours, theirs]| {
            (row.target, row.load) = (-row.speed_with([&ours.twist, &theirs.twist]), 0.0);
        });
        self.solve();
        self.used_rows().iter_mut().for_each(|row| row.target = 0.0);
    }

    /// Makes the limits that a `trial` impulse presses on hold both ways, so that the answer to any other is linear. The
    /// velocities are then fitted again: an impulse that is found with other limits than answer it could add any energy.
    pub(in crate::world::step) fn lock_limits(&mut self, trial: &PairImpulse) {
        if self.has_bounds() {
            // A body that is already leaving a limit has its own mass, whichever way it is hit.
            self.for_each_row(|row, _, members| {
                if !row.is_free()
                    && row.speed_with(members.map(|it| it.twist + it.change).each_ref()).abs()
                        > STILL_SPEED
                {
                    row.fix(0.0);
                }
            });
            self.answer(trial);
            self.used_rows()
                .iter_mut()
                .for_each(|row| if row.is_free() { row.unbind() } else { row.fix(0.0) });
            self.fit_to_rows();
        }
    }

    /// Sets the members' changes to what an impulse does.
    pub(in crate::world::step) fn answer(&mut self, pair_impulse: &PairImpulse) {
        self.used_rows().iter_mut().for_each(|row| row.load = 0.0);
        for member in self.members.iter_mut() {
            member.change = Twist::ZERO;
            if let Some(side) = side_of(member, pair_impulse.slots) {
                member.take(&pair_impulse.on(side, member.center));
            }
        }
        self.solve();
    }

    /// The change of each of two bodies that is a member, after its side.
    pub(in crate::world::step) fn changes_of(
        &self,
        slots: [usize; 2],
    ) -> impl Iterator<Item = (usize, Twist)> {
        self.members.iter().filter_map(move |member| Some((side_of(member, slots)?, member.change)))
    }

    /// The share of the impulse that was last answered at which a joint breaks, or else one.
    pub(in crate::world::step) fn bearable(&self, step: &Step<'_>) -> f32 {
        self.weakest(step.dt).map_or(1.0, |(_, share)| share)
    }

    /// Gives the bodies a `share` of that impulse, and breaks the joint that can bear no more. Their moves get the same.
    pub(in crate::world::step) fn suffer(
        &mut self,
        scene: &mut Scene<'_, '_>,
        share: f32,
        step: &Step<'_>,
    ) {
        if let Some((tie, _)) = self.weakest(step.dt).filter(|weakest| weakest.1 <= share) {
            self.ties[tie].sever();
        }
        self.used_rows().iter_mut().for_each(|row| row.total += row.load * share);
        for member in self.members.iter().filter(|it| it.is_free() && it.change.is_finite()) {
            let (body, planned) =
                (&mut scene.bodies[member.slot as usize], &mut scene.moves[member.slot as usize]);
            body.set_twist(body.twist() + member.change * share, step);
            (planned.mean, planned.end) = (planned.mean + member.change * share, body.twist());
        }
    }

    /// Adds the last answer to the moves alone.
    pub(in crate::world::step) fn deflect(&self, scene: &mut Scene<'_, '_>) {
        for member in self.members.iter().filter(|it| it.is_free() && it.change.is_finite()) {
            let planned = &mut scene.moves[member.slot as usize];
            planned.mean = planned.mean + member.change;
        }
    }

    /// Ends an impact at `time`.
    pub(in crate::world::step) fn recover(
        &mut self,
        scene: &mut Scene<'_, '_>,
        time: f32,
        step: &Step<'_>,
    ) {
        self.close_from(scene, time, step, false);
        for slot in self.slots() {
            let planned = &mut scene.moves[slot];
            planned.mean = scene.bodies[slot].limited(planned.mean, step);
            planned.note_course_change();
        }
    }
}

fn side_of(member: &Member, slots: [usize; 2]) -> Option<usize> {
    slots.iter().position(|&slot| member.is_free() && slot == member.slot as usize)
}
