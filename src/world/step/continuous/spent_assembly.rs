//! What an assembly does once it, or what it meets, has used up its impacts.
//!
//! Were one of its bodies to give way alone, that would tear its joints. So either the other thing gives way to it, or it
//! gives way as a whole: for the rest of the tick its bodies all make the same straight move.

use super::Continuous;
use crate::math::{Vec3A, max};
use crate::world::step::context::LEVEL;
use crate::world::step::twist::Twist;

impl Continuous<'_, '_, '_, '_, '_> {
    /// The first slot owns the pair. Returns false if no assembly can give way, and the two bodies must settle it alone.
    #[cold]
    pub(super) fn part_from_assembly(&mut self, slots: [usize; 2], time: f32) -> bool {
        let sides = slots.map(|slot| self.joints.assembly_of(slot));
        let weights = [0, 1].map(|side| match (sides[side], self.scene.bodies.get(slots[side])) {
            (Some(number), _) => self.joints.assembly(number).firmness(self.scene),
            (None, Some(body)) if !body.is_mover() => body.mass_properties().mass(),
            (None, _) => f32::INFINITY,
        });
        let side = usize::from(weights[1] < weights[0]);
        let Some(number) = sides[side] else {
            self.introduce(slots);
            let mut meeting = self.meet(slots, time, [true; 2]);
            self.give_way(&mut meeting, [side == 0, side == 1]);
            slots.into_iter().for_each(|slot| self.scene.cover_move(slot, self.step));
            slots.into_iter().for_each(|slot| self.look_ahead(slot, false));
            return true;
        };
        let Some(is_last) = self.joints.assembly(number).spend_yield() else { return false };

        let involved = [Some(number), None];
        self.bring_to(involved, time);
        let mut meeting = self.meet_joined(slots, time, [false; 2]);
        let mean =
            |slot: usize| self.scene.moves.get(slot).map_or(meeting.pair.twists[1], |it| it.mean);
        meeting.pair.twists = slots.map(mean);
        let (mut velocity, is_anchored) = self.joints.assembly(number).common_velocity(self.scene);
        for patch in meeting.patches.iter().filter(|_| !is_anchored && sides[0] != sides[1]) {
            meeting.pair.twists[side] = Twist { velocity, spin: Vec3A::ZERO };
            let closing = meeting.pair.fastest(core::slice::from_ref(patch)).map_or(0.0, |it| it.2);
            velocity +=
                patch.normal.aligned() * (max(closing, 0.0) * if side == 0 { 1.0 } else { -1.0 });
        }
        if is_last && slots[1] == LEVEL as usize && !is_anchored {
            velocity = Vec3A::ZERO;
        }
        let mut assembly = self.joints.assembly(number);
        assembly.move_as_one(self.scene, velocity);
        assembly.stall(1.0 - time / self.step.dt);
        self.look_again(involved, slots);
        true
    }
}
