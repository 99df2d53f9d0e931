//! The bodies of a world, and their order by id.
//!
//! A body's *slot* is its place in memory, which nothing that a host can see depends on. Its *index*
//! is its rank in id order. Keeping the two apart means that no body moves when another is inserted.

use super::{Body, BodyId};
use crate::storage::Storage;

/// A row of the list that is sorted by id.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ranked {
    id: BodyId,
    slot: u32,
}

#[derive(Debug)]
pub(super) struct BodySet<'a> {
    /// The first `len` are in use.
    slots: Storage<'a, Body>,
    order: Storage<'a, Ranked>,
    len: usize,
}

/// The slots in id order.
#[derive(Clone, Copy)]
pub(super) struct Order<'o>(&'o [Ranked]);

impl Ranked {
    pub(super) const EMPTY: Self = Self { id: BodyId(0), slot: 0 };
}

impl<'o> Order<'o> {
    /// The index of the body with this id, or else where it would go.
    #[inline]
    pub(super) fn search(self, id: BodyId) -> Result<usize, usize> {
        // Ids are often consecutive, and then the first guess is right.
        let guess = self.0.first().map_or(0, |first| id.0.wrapping_sub(first.id.0) as usize);
        if self.0.get(guess).is_some_and(|ranked| ranked.id == id) {
            return Ok(guess);
        }
        self.0.binary_search_by_key(&id, |ranked| ranked.id)
    }

    #[inline]
    pub(super) fn slot_at(self, index: usize) -> usize {
        self.0[index].slot as usize
    }

    #[inline]
    pub(super) fn slot_of(self, id: BodyId) -> Option<usize> {
        self.search(id).ok().map(|index| self.slot_at(index))
    }

    #[inline]
    pub(super) fn slots(self) -> impl ExactSizeIterator<Item = usize> + Clone + use<'o> {
        self.0.iter().map(|ranked| ranked.slot as usize)
    }
}

impl<'a> BodySet<'a> {
    /// The two have the same length.
    pub(super) const fn new(slots: Storage<'a, Body>, order: Storage<'a, Ranked>) -> Self {
        Self { slots, order, len: 0 }
    }

    #[inline]
    pub(super) const fn len(&self) -> usize {
        self.len
    }

    pub(super) fn capacity(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub(super) fn order(&self) -> Order<'_> {
        Order(&self.order[..self.len])
    }

    #[inline]
    pub(super) fn by_slot(&self) -> &[Body] {
        &self.slots[..self.len]
    }

    /// The bodies' ids must be left alone.
    #[inline]
    pub(super) fn by_slot_mut(&mut self) -> &mut [Body] {
        &mut self.slots[..self.len]
    }

    #[inline]
    pub(super) fn split(&mut self) -> (&mut [Body], Order<'_>) {
        (&mut self.slots[..self.len], Order(&self.order[..self.len]))
    }

    /// The free slot that is this far from the last.
    pub(super) fn spare(&self, place: usize) -> &Body {
        &self.slots[self.capacity() - 1 - place]
    }

    pub(super) fn spare_mut(&mut self, place: usize) -> &mut Body {
        let slot = self.capacity() - 1 - place;
        &mut self.slots[slot]
    }

    /// Adds a body, for which there is room, at the index that [`Order::search`] gave. It takes the
    /// last slot, which is returned.
    pub(super) fn insert(&mut self, index: usize, body: Body) -> usize {
        let slot = self.len;
        self.order.copy_within(index..self.len, index + 1);
        self.order[index] = Ranked { id: body.id, slot: slot as u32 };
        self.slots[slot] = body;
        self.len += 1;
        slot
    }

    /// Takes out the body at `index`. The body in the last slot moves into its slot.
    pub(super) fn remove(&mut self, index: usize) {
        let (slot, last) = (self.order().slot_at(index), self.len - 1);
        if let Ok(moved) = self.order().search(self.slots[last].id) {
            self.order[moved].slot = slot as u32;
        }
        self.slots.swap(slot, last);
        self.order.copy_within(index + 1..self.len, index);
        self.len = last;
    }

    pub(super) const fn clear(&mut self) {
        self.len = 0;
    }
}
