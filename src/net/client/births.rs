//! The births and ends in the confirmed world, of which the server sends no notice.

use core::ops::RangeInclusive;

use super::known_bodies::KnownBodies;
use crate::game::{Birth, Witness, is_child};
use crate::net::replication::birth_hash::{BirthHash, CancelledBirths};
use crate::world::{Body, BodyId};

/// Keeps the table of known bodies in step with the ticks of one frame.
pub(super) struct BirthObserver<'r, 'a, State> {
    pub(super) known_bodies: &'r mut KnownBodies<'a, State>,
    pub(super) cancelled_births: CancelledBirths<'r>,
    /// To compare with the server's.
    pub(super) birth_hash: BirthHash,
}

impl<State> Witness for BirthObserver<'_, '_, State> {
    fn need(&mut self, _: usize, _: RangeInclusive<BodyId>) {}

    fn has_use_for_needs(&self) -> bool {
        false
    }

    fn wants(&self, child: BodyId) -> bool {
        !self.cancelled_births.contains(child)
    }

    fn birth(&mut self, Birth { body, kind, .. }: Birth<'_>) -> bool {
        let has_room = self.known_bodies.enter(body.id(), kind, None).is_some();
        if has_room {
            self.birth_hash.count_birth(body.id());
        }
        has_room
    }

    fn end(&mut self, _: usize, body: &Body) {
        self.birth_hash.count_end(body.id());
        if is_child(body.id()) {
            self.known_bodies.leave(body.id(), None);
        }
    }
}
