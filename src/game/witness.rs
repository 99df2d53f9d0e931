//! The record of what each body's result in a tick depended on.

use core::ops::RangeInclusive;

use crate::geometry::Aabb;
use crate::world::{Body, BodyId};

/// Learns during a tick what a client must have to repeat it. Bodies go by their indices.
pub(crate) trait Witness {
    /// A body's result depends on some of those with these `ids`.
    fn need(&mut self, index: usize, ids: RangeInclusive<BodyId>);

    /// A body is swamped in a heap, and this member is among those that were enough to tell.
    fn need_heap(&mut self, index: usize, member: BodyId) {
        self.need(index, member..=member);
    }

    /// A body's move lay within `bounds`. Only a client's witness is told.
    fn cover(&mut self, _index: usize, _bounds: &Aabb) {}

    /// A body's rules searched `bounds` with shapes or rays.
    fn search(&mut self, _index: usize, _bounds: &Aabb) {}

    /// A body's rules asked what is within their reach.
    fn sense(&mut self, _index: usize) {}

    /// A body's result depends on what no client knows for certain, such as the server's spare part slots.
    fn depend_on_server(&mut self, _index: usize) {}

    /// A body's public result depends on what only its owner knows.
    fn depend_on_secret(&mut self, _index: usize) {}

    /// Whether it has a use for the needs that arise in the step, which take time to find.
    fn has_use_for_needs(&self) -> bool {
        true
    }

    /// Whether a body that rules have spawned is to be added. They are not told if it is not.
    fn wants(&self, _child: BodyId) -> bool {
        true
    }

    /// Rules have added a body, and moved the later ones up. Returns whether it can stay.
    fn birth(&mut self, birth: Birth<'_>) -> bool;

    /// The body at `index` is about to be taken out, since rules have despawned it or its lifetime is over.
    fn end(&mut self, index: usize, body: &Body);
}

#[derive(Clone, Copy)]
pub(crate) struct Birth<'b> {
    pub(crate) index: usize,
    pub(crate) body: &'b Body,
    /// The slot of its kind, and the same if that is one of the game's child kinds.
    pub(crate) kind: usize,
    pub(crate) listed_kind: Option<u8>,
    pub(crate) parent_index: usize,
}

pub(super) type Watcher<'r, 'w> = Option<&'r mut (dyn Witness + 'w)>;
