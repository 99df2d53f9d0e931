//! An impact between two bodies.

use super::Continuous;
use super::response::{BodyPair, Bounce, ImpactResult};
use super::time_of_impact::lets_pass;
use crate::math::{Position, Vec3};
use crate::world::inverse_mass::InverseMass;
use crate::world::step::moves::Flags;
use crate::world::step::narrow_phase::{Patches, Reach, between};
use crate::world::step::twist::Twist;
use crate::world::step::{island, pairs, sleep};
use crate::world::tolerance::{
    HEAVY_RATIO, MAX_CONTACTS, MAX_COURSE_CHANGES, MAX_IMPACTS, OVERWHELMING, SLOP,
};

/// Two bodies at the moment that they meet. The first owns the pair, so only the second can be a mover.
pub(super) struct Meeting {
    pub(super) slots: [usize; 2],
    pub(super) time: f32,
    /// What the patches and the pair's centres are relative to.
    pub(super) origin: Position,
    pub(super) patches: Patches,
    pub(super) pair: BodyPair<'static>,
}

impl Continuous<'_, '_, '_, '_, '_> {
    /// Returns whether the move of the second of the two bodies has changed.
    pub(super) fn hit_body(&mut self, [holder, other]: [usize; 2], time: f32) -> bool {
        if self.lets_either_pass([holder, other]) {
            return false;
        }
        let slots =
            <[usize; 2]>::from(pairs::owner_first(self.scene.bodies, holder, other, self.step));
        let is_mover = self.scene.bodies[slots[1]].is_mover();
        self.introduce(slots);

        let masses = slots.map(|slot| self.scene.bodies[slot].mass_properties().mass());
        let is_charged = [
            is_mover || masses[0] <= HEAVY_RATIO * masses[1],
            !is_mover && masses[1] <= HEAVY_RATIO * masses[0],
        ];
        let changes_before = self.scene.moves[other].counts.course_changes;
        let is_spent = |side: usize| {
            is_charged[side] && self.scene.moves[slots[side]].counts.impacts >= MAX_IMPACTS
        };
        if is_spent(0) || is_spent(1) {
            let mut meeting = self.meet(slots, time, [true; 2]);
            self.give_way(&mut meeting, is_charged);
        } else {
            let cost =
                |side: usize| match masses[1 - side] > OVERWHELMING.0 * masses[side] && !is_mover {
                    true => OVERWHELMING.1,
                    false => u8::from(is_charged[side]),
                };
            self.bounce(slots, time, [cost(0), cost(1)]);
        }
        self.scene.moves[other].counts.course_changes != changes_before
    }

    #[inline]
    pub(super) fn lets_either_pass(&self, slots: [usize; 2]) -> bool {
        let [a, b] = slots.map(|slot| (&self.scene.bodies[slot], &self.scene.moves[slot]));
        lets_pass(a, b) || lets_pass(b, a)
    }

    /// Wakes two bodies that have met, and makes them one island. Only the second can be a mover.
    #[inline]
    pub(super) fn introduce(&mut self, slots: [usize; 2]) {
        self.scene.links.note(&self.scene.bodies[slots[0]], &self.scene.bodies[slots[1]]);
        for slot in slots {
            sleep::wake_by_impact(self.scene, slot);
            self.admit(slot);
        }
        let other = &self.scene.bodies[slots[1]];
        if other.is_mover() {
            self.scene.moves[slots[0]].flags |= Flags::CARRIED.when(!other.is_asleep());
        } else {
            island::join(self.scene.moves, slots[0], slots[1]);
        }
    }

    fn bounce(&mut self, slots: [usize; 2], time: f32, costs: [u8; 2]) {
        let holds_course = [0, 1].map(|side| {
            let planned = &self.scene.moves[slots[side]];
            let has_changed_enough = planned.counts.course_changes >= MAX_COURSE_CHANGES
                || planned.is(Flags::GHOST | Flags::JAMMED);
            self.scene.bodies[slots[side]].is_mover() || (costs[side] == 0 && has_changed_enough)
        });
        let mut meeting = self.meet(slots, time, holds_course);
        let normal = meeting.patches.first().map_or(Vec3::ZERO, |patch| patch.normal);
        let [ours, theirs] = [(slots[0], normal), (slots[1], -normal)].map(|(slot, normal)| {
            self.scene.moves[slot].early_gain(&self.scene.bodies[slot], normal, self.step)
        });
        let before = meeting.pair.twists;
        let bounce = Bounce { speed: self.step.bounce_speed, early_gain: ours + theirs };
        let result = meeting.pair.resolve(&meeting.patches, bounce);
        self.note_hit(&meeting, result);

        let pair = &mut meeting.pair;
        for side in 0..2 {
            self.scene.moves[slots[side]].counts.impacts += costs[side];
            if holds_course[side] {
                self.nudge(slots[side], pair.twists[side] - before[side]);
                pair.inverse_masses[side] = InverseMass::FIXED;
            } else {
                self.replan(slots[side], pair.twists[side]);
            }
        }
        let moves = &mut *self.scene.moves;
        let (mut means, mut ends) = (slots.map(|it| moves[it].mean), slots.map(|it| moves[it].end));
        pair.keep_apart(&meeting.patches, [&mut means, &mut ends]);
        for side in (0..2).filter(|&side| !holds_course[side]) {
            moves[slots[side]].bend(means[side], ends[side]);
        }
    }

    /// Finds where two bodies touch at `time`. Those that are not `left_in_place` are brought to it.
    pub(super) fn meet(
        &mut self,
        slots: [usize; 2],
        time: f32,
        left_in_place: [bool; 2],
    ) -> Meeting {
        let step = self.step;
        let twists = [0, 1].map(|side| {
            let slot = slots[side];
            let twist = self.scene.moves[slot].twist_at_time(&self.scene.bodies[slot], time, step);
            if left_in_place[side] { twist } else { self.advance(slot, time, twist) }
        });
        let bodies = slots.map(|slot| &self.scene.bodies[slot]);
        let origin = bodies[0].position();
        let [ours, theirs] = [0, 1].map(|side| {
            self.scene.moves[slots[side]].sweep_from(bodies[side], (time, origin), step)
        });
        // Two balls are known to have met, whatever rounding says.
        let margin = if bodies.iter().all(|it| it.is_ball()) { f32::MAX } else { SLOP };
        let mut patches = Patches::new();
        let reach = Reach { margin, room: MAX_CONTACTS };
        between([(bodies[0], ours.0), (bodies[1], theirs.0)], reach, step, &mut patches);
        let centers = [ours.1.pivot, theirs.1.pivot];
        let pair = BodyPair::new(bodies.map(|it| it.inverse_mass()), centers, twists);
        Meeting { slots, time, origin, patches, pair }
    }

    /// Notes what pushed each body, and reports a hit that was hard enough.
    pub(super) fn note_hit(&mut self, meeting: &Meeting, result: Option<ImpactResult>) {
        let Some(result) = result else { return };
        let ([owner, other], normal) = (meeting.slots, meeting.patches[result.patch].normal);
        self.scene.moves[owner].pushed_along(&self.scene.bodies[owner], normal, self.step);
        self.scene.moves[other].pushed_along(&self.scene.bodies[other], -normal, self.step);
        if result.closing_speed > self.step.bounce_speed {
            self.report_body_hit(meeting, &result);
        }
    }

    /// Changes a body's velocity and spin, and leaves its move as it is.
    pub(super) fn nudge(&mut self, slot: usize, change: Twist) {
        let (body, planned) = (&mut self.scene.bodies[slot], &mut self.scene.moves[slot]);
        if !body.is_mover() {
            body.set_twist(body.twist() + change, self.step);
            planned.end = body.limited(planned.end + change, self.step);
        }
    }
}
