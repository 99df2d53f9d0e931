//! The births and ends in the confirmed world, of which the server sends no notice.

use core::ops::RangeInclusive;

use super::roster::Roster;
use crate::game::{Birth, Witness, is_child};
use crate::net::replication::census::{Census, Stillborn};
use crate::world::{Body, BodyId};

/// Keeps the roster in step with the ticks of one frame.
pub(super) struct Registrar<'r, 'a, State> {
    pub(super) roster: &'r mut Roster<'a, State>,
    pub(super) stillborn: Stillborn<'r>,
    /// To compare with the server's.
    pub(super) census: Census,
}

impl<State> Witness for Registrar<'_, '_, State> {
    fn need(&mut self, _: usize, _: RangeInclusive<BodyId>) {}

    fn has_use_for_needs(&self) -> bool {
        false
    }

    fn wants(&self, child: BodyId) -> bool {
        !self.stillborn.contains(child)
    }

    fn birth(&mut self, Birth { body, kind, .. }: Birth<'_>) -> bool {
        let has_room = self.roster.enter(body.id(), kind, None).is_some();
        if has_room {
            self.census.count_birth(body.id());
        }
        has_room
    }

    fn end(&mut self, _: usize, body: &Body) {
        self.census.count_end(body.id());
        if is_child(body.id()) {
            self.roster.leave(body.id(), None);
        }
    }
}
