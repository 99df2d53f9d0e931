//! The histories of the bodies that have ended since a peer's last frame, and that its next may need.
//!
//! Each peer has its own room for them. Were it shared, the ends of bodies that are hidden from a peer could push out the
//! ones that it needs, and its frames would show that.

use super::history::BodyHistory;
use crate::world::BodyId;

/// A peer steps at most this many bodies up to their ends in one frame. It is told of further ends by notices.
const MAX_GRAVES: usize = 128;

pub(super) struct Graves(heapless::Vec<BodyHistory, MAX_GRAVES, u8>);

/// A place among a peer's graves.
#[derive(Clone, Copy)]
pub(super) struct Grave(u8);

impl Graves {
    pub(super) const NONE: Self = Self(heapless::Vec::new());

    /// Keeps a copy, if there is room.
    pub(super) fn keep(&mut self, history: &BodyHistory) -> Option<Grave> {
        let grave = Grave(self.0.len() as u8);
        self.0.push(history.clone()).ok().map(|()| grave)
    }

    pub(super) fn get(&self, grave: Grave) -> Option<&BodyHistory> {
        self.0.get(usize::from(grave.0))
    }

    pub(super) fn find(&self, id: BodyId) -> Option<(Grave, &BodyHistory)> {
        (0..).map(Grave).zip(&self.0).find(|(_, history)| history.id == id)
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}
