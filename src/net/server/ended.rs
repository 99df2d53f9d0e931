//! The bodies that have ended in the last call that ran ticks. Its events may name them, so the host can still ask
//! what they were.

use crate::game::Game;
use crate::storage::Storage;
use crate::world::BodyId;

pub(super) struct EndedBody<G: Game> {
    pub(super) id: BodyId,
    /// The [serial](crate::game::Kinds::serial) of its kind, whose slot a later spawn may take.
    pub(super) kind: u32,
    pub(super) state: G::State,
    pub(super) spawner: Option<BodyId>,
}

/// It has a slot for each body of the world, so the ends of one tick always fit.
pub(super) struct EndedBodies<'a, G: Game> {
    slots: Storage<'a, Option<EndedBody<G>>>,
    len: usize,
}

impl<'a, G: Game> EndedBodies<'a, G> {
    pub(super) fn new(slots: Storage<'a, Option<EndedBody<G>>>) -> Self {
        Self { slots, len: 0 }
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    pub(super) fn room(&self) -> usize {
        self.slots.len() - self.len
    }

    pub(super) fn push(&mut self, body: EndedBody<G>) {
        if let Some(slot) = self.slots.get_mut(self.len) {
            *slot = Some(body);
            self.len += 1;
        }
    }

    pub(super) fn get(&self, id: BodyId) -> Option<&EndedBody<G>> {
        self.slots[..self.len].iter().flatten().find(|body| body.id == id)
    }
}
