//! Reports the hits, each with where it was on its bodies.

use super::Continuous;
use super::body_impact::Meeting;
use super::response::{ImpactResult, NEVER};
use crate::math::{Position, Vec3, max};
use crate::world::event_log::{Hit, HitSite, Quota, Recorded, Topic};
use crate::world::step::moves::Flags;
use crate::world::step::narrow_phase::Patch;
use crate::world::tolerance::SLOP;

impl Continuous<'_, '_, '_, '_, '_> {
    /// The body has been brought to the hit, and the result's point is from its origin. Only a ball has
    /// no `patch`.
    pub(super) fn report_level_hit(
        &mut self,
        slot: usize,
        (normal, piece): (Vec3, u32),
        patch: Option<&Patch>,
        &ImpactResult { point, closing_speed, impulse, .. }: &ImpactResult,
    ) {
        let (body, time) = (&self.scene.bodies[slot], self.scene.moves[slot].time);
        let sites = [self.site(slot, (time, body.position()), point, patch), HitSite::default()];
        let hit = Hit::new((body.position() + point, normal), (closing_speed, impulse), sites);
        let recorded =
            self.log.hit((body.id, Topic::HitLevel, piece), (self.quota(slot), None), hit);
        self.account_for(recorded);
    }

    /// It comes before either body's move is planned anew.
    pub(super) fn report_body_hit(&mut self, meeting: &Meeting, result: &ImpactResult) {
        let ImpactResult { point, closing_speed, impulse, .. } = *result;
        let (&Meeting { time, origin, .. }, patch) = (meeting, &meeting.patches[result.patch]);
        let sites = meeting.slots.map(|slot| self.site(slot, (time, origin), point, Some(patch)));
        let hit = Hit::new((origin + point, patch.normal), (closing_speed, impulse), sites);

        let (bodies, [owner, other]) = (&self.scene.bodies, meeting.slots);
        // Bodies that share only a mover must not compete for its room.
        let theirs = (!bodies[other].is_mover()).then(|| self.quota(other));
        let about = (bodies[owner].id, Topic::Hit, bodies[other].id.0);
        let recorded = self.log.hit(about, (self.quota(owner), theirs), hit);
        self.account_for(recorded);
    }

    /// Reports the hits of a body that the contact solver has taken, as it does when a shot starts inside
    /// its target. No body has moved yet.
    #[cold]
    pub(super) fn report_solved_hits(&mut self, slot: usize) {
        let contacts = self.scene.bodies[slot].state.contacts.clone();
        for contact in &contacts {
            let Some(other) = contact.other().and_then(|id| self.scene.order.slot_of(id)) else {
                continue;
            };
            let mut meeting = self.meet([slot, other], 0.0, [true; 2]);
            meeting.pair.twists = meeting.slots.map(|it| self.scene.bodies[it].twist());
            if let Some((patch, point, closing_speed)) = meeting.pair.fastest(&meeting.patches)
                && closing_speed > self.step.bounce_speed
            {
                // The solver's last load says nothing of an impulse that its first sub-steps absorbed.
                let impulse =
                    meeting.pair.resolve(&meeting.patches, NEVER).map_or(0.0, |it| it.impulse);
                let result = ImpactResult { patch, point: point.packed(), closing_speed, impulse };
                self.report_body_hit(&meeting, &result);
            }
        }
    }

    /// Where `point`, given from `origin`, is on a body at `time`.
    ///
    /// A patch is pushed at its centre of pressure, which may lie between parts. So the part is the one
    /// at the contact point that is nearest to there.
    fn site(
        &self,
        slot: usize,
        (time, origin): (f32, Position),
        point: Vec3,
        patch: Option<&Patch>,
    ) -> HitSite {
        let (body, planned) = (&self.scene.bodies[slot], &self.scene.moves[slot]);
        let pose = planned.pose_at(body, (time, origin));
        let part = patch.filter(|_| body.shape().is_none()).map_or(0, |patch| {
            let (contact, reach) = (patch.nearest_to(point), max(patch.depth(), 0.0) + 4.0 * SLOP);
            body.definition.at(self.step.parts, pose).part_at(contact, reach)
        });
        HitSite { part, local_point: pose.to_local(point) }
    }

    fn quota(&self, slot: usize) -> Quota {
        Quota { slot, count: self.scene.moves[slot].counts.hits }
    }

    fn account_for(&mut self, recorded: Recorded) {
        match recorded {
            Recorded::By(slot) => self.scene.moves[slot].counts.hits += 1,
            Recorded::AsRepeat => {}
            Recorded::Dropping(body, other) => {
                let order = self.scene.order;
                for slot in [body].into_iter().chain(other).filter_map(|id| order.slot_of(id)) {
                    self.scene.enlist(slot, Flags::LOST_HIT);
                }
            }
        }
    }
}
