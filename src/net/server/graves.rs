//! The histories that one peer's next frame is made from: those in the journal, and its own copies of the ones that have closed.
//!
//! Each peer has its own room for those. Were it shared, the ends of bodies that are hidden from a peer could push out the
//! ones that it needs, and its frames would show that.

use super::history::{BodyHistory, ChildLink};
use super::journal::Journal;
use super::known_body::KnownBody;
use crate::Tick;
use crate::game::Game;
use crate::world::{BodyId, World};

/// A peer steps at most this many bodies up to their ends in one frame. It is told of further ends by notices.
const MAX_GRAVES: usize = 128;

/// The histories of the bodies that have ended since a peer's last frame, and that its next may need.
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

    pub(super) fn find(&self, id: BodyId) -> Option<(Grave, &BodyHistory)> {
        (0..).map(Grave).zip(&self.0).find(|(_, history)| history.id == id)
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}

/// All the histories that there are for one peer.
pub(super) struct Histories<'h, 'a, G: Game> {
    pub(super) world: &'h World<'a>,
    pub(super) journal: &'h Journal<'a, G::Input>,
    pub(super) graves: &'h Graves,
}

impl<'h, G: Game> Histories<'h, '_, G> {
    /// That of a known body which is still in view, or has ended since the last frame.
    #[inline]
    pub(super) fn of(&self, known: &KnownBody) -> Option<&'h BodyHistory> {
        match known.index {
            Some(index) => Some(&self.journal.entries[index as usize].history),
            None => self.graves.0.get(usize::from(known.grave?.0)).filter(|it| it.id == known.id),
        }
    }

    /// That of any body, after its grave if it has ended.
    pub(super) fn find(&self, id: BodyId) -> Option<(Option<Grave>, &'h BodyHistory)> {
        match self.world.index_of(id) {
            Some(index) => Some((None, &self.journal.entries[index].history)),
            None => self.graves.find(id).map(|(grave, history)| (Some(grave), history)),
        }
    }

    /// The bodies that one has spawned `since` a tick, from the youngest, as [`find`](Self::find) gives them. They end
    /// with `None` if the older ones are not known.
    pub(super) fn children(
        &self,
        parent: &'h BodyHistory,
        since: Tick,
    ) -> impl Iterator<Item = Option<(Option<Grave>, &'h BodyHistory)>> {
        let mut next = parent.last_child;
        core::iter::from_fn(move || {
            let ChildLink { id, born } = next.take().filter(|link| !since.is_after(link.born))?;
            let child =
                self.find(id).filter(|(_, it)| (it.parent, it.born) == (Some(parent.id), born));
            next = child.and_then(|(_, child)| child.older_sibling);
            Some(child)
        })
    }
}
