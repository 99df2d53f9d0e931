//! The bodies that a client has been told of.

use super::ClientError;
use crate::game::{Game, Simulation};
use crate::math::Pose;
use crate::net::packet::Message;
use crate::net::wire::Reader;
use crate::storage::Storage;
use crate::world::BodyId;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) id: BodyId,
    /// A slot of the simulation's kinds.
    pub(super) kind: usize,
    /// The last pose that the server gave.
    pub(super) pose: Option<Pose>,
}

impl Entry {
    pub(super) const EMPTY: Self = Self { id: BodyId(0), kind: 0, pose: None };
}

pub(super) struct Roster<'a> {
    /// The first `len` are in use, in id order.
    slots: Storage<'a, Entry>,
    len: usize,
}

impl<'a> Roster<'a> {
    pub(super) fn new(slots: Storage<'a, Entry>) -> Self {
        Self { slots, len: 0 }
    }

    pub(super) fn capacity(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn entries(&self) -> &[Entry] {
        &self.slots[..self.len]
    }

    pub(super) fn get(&self, id: BodyId) -> Option<&Entry> {
        self.place_of(id).ok().map(|place| &self.slots[place])
    }

    /// A pose for a body that has left, or has not yet entered, is ignored.
    pub(super) fn set_pose(&mut self, id: BodyId, pose: Pose) {
        if let Ok(place) = self.place_of(id) {
            self.slots[place].pose = Some(pose);
        }
    }

    /// Applies one reliable message, or changes nothing.
    pub(super) fn apply<G: Game>(
        &mut self,
        mut message: Reader<'_>,
        simulation: &mut Simulation<'_, G>,
    ) -> Result<(), ClientError> {
        let decoded = message.value("message").ok().filter(|_| message.is_empty());
        match decoded.ok_or(ClientError::BadMessage("message or kind"))? {
            Message::Kind { slot, kind } => {
                let is_stored = simulation.kinds.put(slot as usize, kind);
                is_stored.then_some(()).ok_or(ClientError::BadMessage("slot for a kind"))
            }
            Message::Enter { id, slot } => {
                let (id, kind) = (BodyId(id), slot as usize);
                let can_enter = self.len < self.capacity() && simulation.kinds.get(kind).is_some();
                let place = self.place_of(id).err().filter(|_| can_enter);
                let place = place.ok_or(ClientError::BadMessage("spawn"))?;
                self.slots.copy_within(place..self.len, place + 1);
                self.slots[place] = Entry { id, kind, pose: None };
                self.len += 1;
                Ok(())
            }
            Message::Leave { id } => {
                let place =
                    self.place_of(BodyId(id)).or(Err(ClientError::BadMessage("despawn")))?;
                self.slots.copy_within(place + 1..self.len, place);
                self.len -= 1;
                // This fails only if the body was not being predicted.
                let _ = simulation.remove(BodyId(id));
                Ok(())
            }
        }
    }

    fn place_of(&self, id: BodyId) -> Result<usize, usize> {
        self.entries().binary_search_by_key(&id, |entry| entry.id)
    }
}
