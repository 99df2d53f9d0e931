//! An impact on a joined body, which acts on its whole assembly.

use super::Continuous;
use super::body_impact::Meeting;
use super::response::{BodyPair, Bounce, ImpactResult, NEVER, PairInverseMass};
use crate::math::{Vec3, Vec3A, Vec3D, max, min};
use crate::world::inverse_mass::InverseMass;
use crate::world::step::context::{LEVEL, Step};
use crate::world::step::joints::{Assembly, PairImpulse};
use crate::world::step::scene::Scene;
use crate::world::step::twist::Twist;
use crate::world::step::{pairs, sleep};
use crate::world::tolerance::MAX_IMPACTS;

/// The numbers of the assemblies of an impact's two sides. One that has both is given once.
type Involved = [Option<usize>; 2];

impl Meeting {
    /// An `impulse` on its first body, with its moment about that one's centre of mass.
    fn pair_impulse(&self, impulse: Twist) -> PairImpulse {
        let place = Vec3D(self.origin.to_array()) + self.pair.centers[0].wide();
        PairImpulse { slots: self.slots, place, impulse }
    }
}

impl Continuous<'_, '_, '_, '_, '_> {
    /// Resolves the impact of a body with another or with the level, and looks ahead for all that it moves. Returns false
    /// if it is an impact of those two alone.
    #[inline(never)]
    pub(super) fn hit_joined(&mut self, [holder, other]: [usize; 2], time: f32) -> bool {
        let slots = match other == LEVEL as usize {
            true => [holder, other],
            false if self.lets_either_pass([holder, other]) => return false,
            false => pairs::owner_first(self.scene.bodies, holder, other, self.step).into(),
        };
        let sides = slots.map(|slot| self.joints.assembly_of(slot));
        let involved = [sides[0], sides[1].filter(|_| sides[0] != sides[1])];
        let is_loose = [0, 1].map(|side| {
            sides[side].is_none()
                && self.scene.bodies.get(slots[side]).is_some_and(|it| !it.is_mover())
        });
        let mut has_impacts = (0..2)
            .all(|it| !is_loose[it] || self.scene.moves[slots[it]].counts.impacts < MAX_IMPACTS);
        for number in involved.into_iter().flatten() {
            self.wake_assembly(number);
            has_impacts &= self.joints.assembly(number).can_take_impact();
        }
        if involved == [None; 2] {
            return false;
        }
        if !has_impacts {
            return self.part_from_assembly(slots, time);
        }
        self.bring_to(involved, time);
        let mut meeting = self.meet_joined(slots, time, is_loose);
        let normal = self.brace(&mut meeting, involved);
        self.exchange_pair_impulses(&meeting, normal, involved, is_loose);
        self.for_each_assembly(involved, |assembly, scene, step| {
            assembly.recover(scene, time, step)
        });
        self.look_again(involved, slots);
        true
    }

    pub(super) fn bring_to(&mut self, involved: Involved, time: f32) {
        self.for_each_member(involved, |this, slot| {
            let twist = this.advance(slot, time, this.scene.moves[slot].end);
            this.scene.bodies[slot].set_twist(twist, this.step);
            this.scene.moves[slot].end = this.scene.bodies[slot].twist();
        });
    }

    /// Sweeps the new moves of the assemblies, and of whatever else has met them. A mover may be the one that watches.
    pub(super) fn look_again(&mut self, involved: Involved, slots: [usize; 2]) {
        let is_other = |slot: usize| {
            slot != LEVEL as usize
                && !self.joints.assembly_of(slot).is_some_and(|it| involved.contains(&Some(it)))
        };
        let others = slots.map(|slot| is_other(slot).then_some(slot));
        others.into_iter().flatten().for_each(|slot| self.scene.cover_move(slot, self.step));
        self.for_each_member(involved, |this, slot| this.scene.cover_move(slot, this.step));
        self.for_each_member(involved, |this, slot| this.look_ahead(slot, false));
        others.into_iter().flatten().for_each(|slot| self.look_ahead(slot, false));
    }

    /// An assembly that is hit in its sleep coasts for the rest of the tick.
    fn wake_assembly(&mut self, number: usize) {
        let mut assembly = self.joints.assembly(number);
        if assembly.is_asleep() {
            assembly.open(self.scene, self.step);
            assembly.slots().for_each(|slot| sleep::wake_by_impact(self.scene, slot));
            assembly.gather(self.scene);
        }
    }

    pub(super) fn meet_joined(
        &mut self,
        slots: [usize; 2],
        time: f32,
        is_loose: [bool; 2],
    ) -> Meeting {
        if slots[1] == LEVEL as usize {
            let (patches, body) = (self.level_patches(slots[0]), &self.scene.bodies[slots[0]]);
            let mut pair = BodyPair::new(
                [body.inverse_mass(), InverseMass::FIXED],
                [body.center_offset().aligned(), Vec3A::ZERO],
                [body.twist(), Twist::ZERO],
            );
            self.run_belt(&mut pair, &patches);
            return Meeting { slots, time, origin: body.position(), patches, pair };
        }
        self.introduce(slots);
        (0..2)
            .filter(|&side| is_loose[side])
            .for_each(|side| self.scene.moves[slots[side]].counts.impacts += 1);
        self.meet(slots, time, is_loose.map(|it| !it))
    }

    /// Readies the assemblies to answer impulses, and fits the meeting's twists to their joints. Returns the normal at the
    /// point that closes fastest.
    fn brace(&mut self, meeting: &mut Meeting, involved: Involved) -> Vec3 {
        let (unfitted, time) = (meeting.pair.twists, meeting.time);
        let fit = |assembly: &Assembly<'_>, meeting: &mut Meeting| {
            for (side, change) in assembly.changes_of(meeting.slots).filter(|it| it.1.is_finite()) {
                meeting.pair.twists[side] = unfitted[side] + change;
            }
        };
        self.for_each_assembly(involved, |assembly, scene, _| {
            assembly.brace(scene, time);
            fit(assembly, meeting);
        });
        let (patch, point, _) =
            meeting.pair.fastest(&meeting.patches).unwrap_or((0, Vec3A::ZERO, 0.0));
        let normal = meeting.patches.get(patch).map_or(Vec3::ZERO, |it| it.normal);
        let trial = meeting.pair_impulse(Twist {
            velocity: normal.aligned(),
            spin: (point - meeting.pair.centers[0]).cross(normal.aligned()),
        });
        self.for_each_assembly(involved, |assembly, _, _| {
            assembly.lock_limits(&trial);
            fit(assembly, meeting);
        });
        normal
    }

    fn exchange_pair_impulses(
        &mut self,
        meeting: &Meeting,
        normal: Vec3,
        involved: Involved,
        is_loose: [bool; 2],
    ) {
        let (slots, step) = (meeting.slots, self.step);
        let pair_inverse_mass = self.pair_inverse_mass(meeting, involved);

        let gain = |slot: usize, normal| {
            self.scene
                .bodies
                .get(slot)
                .map_or(0.0, |it| self.scene.moves[slot].early_gain(it, normal, step))
        };
        let bounce = Bounce {
            speed: step.bounce_speed,
            early_gain: gain(slots[0], normal) + gain(slots[1], -normal),
        };
        let mut pair = BodyPair { joined: Some(&pair_inverse_mass), ..meeting.pair };
        let result = pair.resolve(&meeting.patches, bounce);
        // A joint that breaks passes on only what it could bear. The sweep then finds the two meeting again.
        let mut share = 1.0;
        self.for_each_assembly(involved, |assembly, _, _| {
            assembly.answer(&meeting.pair_impulse(pair.impulse));
            share = min(assembly.bearable(step), share);
        });
        let result = result.map(|it| ImpactResult { impulse: it.impulse * share, ..it });
        self.report_joined(meeting, result, bounce);
        self.for_each_assembly(involved, |assembly, scene, _| assembly.suffer(scene, share, step));
        for side in (0..2).filter(|&side| is_loose[side]) {
            let before = meeting.pair.twists[side];
            self.replan(slots[side], before + (pair.twists[side] - before) * share);
        }
        if share < 1.0 {
            return;
        }

        // Forces may press them together again before the tick is over.
        let mean =
            |side: usize| self.scene.moves.get(slots[side]).map_or(pair.twists[side], |it| it.mean);
        let mut means = BodyPair { twists: [mean(0), mean(1)], impulse: Twist::ZERO, ..pair };
        if means.resolve(&meeting.patches, NEVER).is_some() {
            self.for_each_assembly(involved, |assembly, scene, _| {
                assembly.answer(&meeting.pair_impulse(means.impulse));
                assembly.deflect(scene);
            });
            for side in (0..2).filter(|&side| is_loose[side]) {
                let planned = &mut self.scene.moves[slots[side]];
                planned.bend(means.twists[side], planned.end);
            }
        }
    }

    /// What each of six unit impulses does to the two bodies.
    fn pair_inverse_mass(&mut self, meeting: &Meeting, involved: Involved) -> PairInverseMass {
        let units = [Vec3::X, Vec3::Y, Vec3::Z].map(Vec3::aligned);
        core::array::from_fn(|column| {
            let (unit, none) = (units[column % 3], Vec3A::ZERO);
            let pair_impulse = meeting.pair_impulse(if column < 3 {
                Twist { velocity: unit, spin: none }
            } else {
                Twist { velocity: none, spin: unit }
            });
            let mut changes = [0, 1].map(|side| {
                let (center, inverse) =
                    (meeting.pair.centers[side].wide(), &meeting.pair.inverse_masses[side]);
                let Twist { velocity, spin } =
                    pair_impulse.on(side, Vec3D(meeting.origin.to_array()) + center);
                Twist { velocity: inverse.velocity_change(velocity), spin: inverse.angular * spin }
            });
            self.for_each_assembly(involved, |assembly, _, _| {
                assembly.answer(&pair_impulse);
                assembly
                    .changes_of(meeting.slots)
                    .for_each(|(side, change)| changes[side] = change);
            });
            changes
        })
    }

    fn report_joined(&mut self, meeting: &Meeting, result: Option<ImpactResult>, bounce: Bounce) {
        let slot = meeting.slots[0];
        if meeting.slots[1] != LEVEL as usize {
            return self.note_hit(meeting, result);
        }
        let planned = &mut self.scene.moves[slot];
        planned.penetration = meeting
            .patches
            .iter()
            .fold(planned.penetration, |deepest, it| max(it.depth(), deepest));
        if let Some(result) = result {
            let (patch, before) = (&meeting.patches[result.patch], self.scene.bodies[slot].twist());
            // Only a bumper changes this, by what it adds to a dead stop.
            let stopped =
                Twist { velocity: before.velocity.reject_from(patch.normal.aligned()), ..before };
            let mut kicked = stopped;
            let has_bounced = bounce.happens_at(result.closing_speed);
            self.conclude(
                slot,
                &mut kicked,
                (patch.normal, &patch.surface, Some(patch)),
                &result,
                has_bounced,
            );
            self.nudge(slot, kicked - stopped);
        }
    }

    fn for_each_assembly(
        &mut self,
        involved: Involved,
        mut visit: impl FnMut(&mut Assembly<'_>, &mut Scene<'_, '_>, &Step<'_>),
    ) {
        for number in involved.into_iter().flatten() {
            visit(&mut self.joints.assembly(number), self.scene, self.step);
        }
    }

    fn for_each_member(&mut self, involved: Involved, mut visit: impl FnMut(&mut Self, usize)) {
        for number in involved.into_iter().flatten() {
            for place in 0..self.joints.assembly(number).members.len() {
                let member = &self.joints.assembly(number).members[place];
                if let (true, slot) = (member.is_free(), member.slot as usize) {
                    visit(self, slot);
                }
            }
        }
    }
}
