//! The histories that one peer's next frame is made from: those in the journal, and those in its graves.

use super::graves::{Grave, Graves};
use super::history::{BodyHistory, ChildLink};
use super::journal::Journal;
use super::known_body::KnownBody;
use crate::Tick;
use crate::game::Game;
use crate::world::{BodyId, World};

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
            None => self.graves.get(known.grave?).filter(|it| it.id == known.id),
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
