//! A frame's news of which bodies and kinds the client knows.

use super::confirmed::{Confirmed, Followers};
use crate::format::Reader;
use crate::game::{Game, is_child};
use crate::net::replication::frame::Notice;
use crate::net::replication::kinds::add_piece;
use crate::net::transport::wire::{PacketError, require};

impl<'a, G: Game> Confirmed<'a, G> {
    /// One that makes no sense is skipped, and reported.
    pub(super) fn take_notices(&mut self, mut from: Reader<'_>, others: &mut Followers<'_, 'a, G>) {
        while !from.is_empty() {
            match Notice::read(&mut from) {
                Ok((notice, bytes)) => {
                    let applied = self.take_notice(notice, bytes, others);
                    others.note(applied);
                }
                Err(cause) => return others.note(Err(cause)),
            }
        }
    }

    fn take_notice(
        &mut self,
        notice: Notice,
        bytes: &[u8],
        Followers { known_bodies, prediction, .. }: &mut Followers<'_, 'a, G>,
    ) -> Result<(), PacketError> {
        let tick = self.tick();
        let details =
            || (!bytes.is_empty()).then(|| Reader::new(bytes).only_value("game state")).transpose();
        match notice {
            // The client may have missed births and ends, and both sides forget these at the restart.
            Notice::Enter { id, .. } | Notice::Leave { id, .. }
                if is_child(id) && self.broken_at.is_some() =>
            {
                Ok(())
            }
            Notice::Kind { offset, slot } => {
                add_piece(&mut known_bodies.kind_bytes[0], offset, bytes)?;
                let Some(slot) = slot.map(|slot| slot as usize) else { return Ok(()) };
                require(!self.simulation.kinds.is_listed(slot), "slot for a kind")?;
                known_bodies.remove_where(|track| !track.is_known() && track.kind == slot);
                prediction.remove_kind(slot, &mut self.simulation.kinds);
                let bytes = Reader::new(&known_bodies.kind_bytes[0]);
                let is_put = self.simulation.kinds.put_encoded(slot, bytes);
                require(is_put.or(Err(PacketError::Malformed("kind")))?, "slot for a kind")
            }
            Notice::Enter { id, slot, age, sample } => {
                let details = details()?;
                require(self.simulation.kinds.get(slot as usize).is_some(), "spawn")?;
                let track = known_bodies.enter(id, slot as usize, age.map(|age| tick - age.into()));
                track.ok_or(PacketError::Malformed("spawn"))?.push(tick, sample, details);
                Ok(())
            }
            Notice::Refit { id, slot } => {
                let details = details()?;
                let is_usable = self.simulation.kinds.get(slot as usize).is_some()
                    && self.simulation.world.index_of(id).is_none();
                let track = is_usable.then(|| known_bodies.refit(id, slot as usize)).flatten();
                track.ok_or(PacketError::Malformed("refit"))?.set_details(tick, details);
                prediction.doubt(id);
                self.has_refit = true;
                Ok(())
            }
            Notice::Leave { id, age } => {
                self.evict(id);
                // A predicted body is drawn in the present, so its end is already past.
                let is_predicted = prediction.remove(id, &mut self.simulation.kinds);
                require(
                    known_bodies.leave(id, (!is_predicted).then_some(tick - age.into())),
                    "despawn",
                )
            }
        }
    }
}
