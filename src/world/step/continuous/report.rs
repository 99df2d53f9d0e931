//! Reports the hits, and the bodies that passed a limit on the way.

use super::Continuous;
use crate::world::Limit;
use crate::world::event_log::{Hit, Quota, Recorded, Topic};
use crate::world::step::moves::Flags;

impl Continuous<'_, '_, '_, '_> {
    pub(super) fn report_level_hit(&mut self, slot: usize, piece: u32, hit: Hit) {
        let about = (self.scene.bodies[slot].id, Topic::HitLevel, piece);
        let recorded = self.log.hit(about, (self.quota(slot), None), hit);
        self.account_for(recorded);
    }

    /// The hit's normal points towards `owner`.
    pub(super) fn report_body_hit(&mut self, [owner, other]: [usize; 2], hit: Hit) {
        let bodies = &self.scene.bodies;
        // Bodies that share only a mover must not compete for its room.
        let theirs = (!bodies[other].is_mover()).then(|| self.quota(other));
        let about = (bodies[owner].id, Topic::Hit, bodies[other].id.0);
        let recorded = self.log.hit(about, (self.quota(owner), theirs), hit);
        self.account_for(recorded);
    }

    /// Comes after the last impact. Every body that has had one, or is swamped, is busy.
    pub(super) fn report_limits(&mut self) {
        for slot in self.scene.busy.iter() {
            let planned = &self.scene.moves[slot];
            if planned.is(Flags::LOST_HIT | Flags::GHOST | Flags::SWAMPED) {
                let body = &self.scene.bodies[slot];
                for (limit, is_passed) in [
                    (Limit::Hits, planned.is(Flags::LOST_HIT)),
                    (Limit::Impacts, planned.is(Flags::GHOST)),
                    (Limit::Overlaps, planned.is(Flags::SWAMPED) && !body.state.is_swamped),
                ] {
                    if is_passed {
                        self.log.over_limit(body.id, limit);
                    }
                }
            }
        }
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
