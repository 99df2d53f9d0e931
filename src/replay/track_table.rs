//! What a recorder and a playback both remember of each body, to code it against its past.

use super::Loss;
use super::held_input::HeldInput;
use super::quantised::{LastPoses, Trace};
use crate::storage::Storage;
use crate::world::BodyId;

/// Room for one body in a [`Recorder`](super::Recorder).
#[derive(Clone, Debug)]
pub struct TrackSlot {
    pub(super) id: BodyId,
    pub(super) input: HeldInput,
    pub(super) trace: Trace,
    /// A playback's.
    pub(super) last_poses: LastPoses,
    /// A playback's, on the pose track: the slot of its kind, why it has only a pose, and whether its
    /// last input could not be read.
    pub(super) kind: Option<u32>,
    pub(super) loss: Option<Loss>,
    pub(super) is_input_lost: bool,
    /// A recorder's: a hash of the game state that the pose track last gave.
    pub(super) state: u64,
}

impl TrackSlot {
    /// An unused slot.
    pub const EMPTY: Self = Self {
        id: BodyId(0),
        input: HeldInput::NONE,
        trace: Trace::NEW,
        last_poses: LastPoses::NONE,
        kind: None,
        loss: None,
        is_input_lost: false,
        state: 0,
    };
}

impl Default for TrackSlot {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Slots in the order of their ids.
pub(super) struct TrackTable<'a> {
    slots: Storage<'a, TrackSlot>,
    len: usize,
}

impl<'a> TrackTable<'a> {
    pub(super) fn new(slots: Storage<'a, TrackSlot>) -> Self {
        Self { slots, len: 0 }
    }

    pub(super) fn capacity(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn slots(&self) -> &[TrackSlot] {
        &self.slots[..self.len]
    }

    pub(super) fn slots_mut(&mut self) -> &mut [TrackSlot] {
        &mut self.slots[..self.len]
    }

    pub(super) fn get(&self, id: BodyId) -> Option<&TrackSlot> {
        self.slots().get(self.search(id).ok()?)
    }

    pub(super) fn get_mut(&mut self, id: BodyId) -> Option<&mut TrackSlot> {
        let index = self.search(id).ok()?;
        self.slots_mut().get_mut(index)
    }

    /// The body's slot, which is new if it had none. `None` if there is no room.
    pub(super) fn entry(&mut self, id: BodyId) -> Option<&mut TrackSlot> {
        let index = match self.search(id) {
            Ok(index) => index,
            Err(index) => {
                self.slots.get_mut(index..=self.len)?.rotate_right(1);
                self.slots[index] = TrackSlot { id, ..TrackSlot::EMPTY };
                self.len += 1;
                index
            }
        };
        Some(&mut self.slots[index])
    }

    pub(super) fn remove(&mut self, id: BodyId) {
        if let Ok(index) = self.search(id) {
            self.slots_mut()[index..].rotate_left(1);
            self.len -= 1;
        }
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Forgets what later records would be coded against, as each keyframe does.
    pub(super) fn restart_coding(&mut self) {
        for slot in self.slots_mut() {
            slot.input = HeldInput::NONE;
            slot.trace.restart();
        }
    }

    fn search(&self, id: BodyId) -> Result<usize, usize> {
        self.slots().binary_search_by_key(&id, |slot| slot.id)
    }
}
