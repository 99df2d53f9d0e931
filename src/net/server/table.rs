//! A row for each of the world's bodies.

use core::ops::{Index, IndexMut};

use crate::storage::{Source, Storage};

/// It is indexed as the world is. Rows are large, so they stay in their slots as bodies come and go. The row of
/// a body that has gone is the last to be used again.
pub(super) struct BodyTable<'a, Row> {
    rows: Storage<'a, Row>,
    /// The slot of each body's row, and then the free slots.
    slots: Storage<'a, u32>,
    len: usize,
}

impl<'a, Row> BodyTable<'a, Row> {
    /// There are as many rows as slots.
    pub(super) fn new(rows: Storage<'a, Row>, mut slots: Storage<'a, u32>) -> Self {
        slots.iter_mut().zip(0..).for_each(|(slot, number)| *slot = number);
        Self { rows, slots, len: 0 }
    }

    pub(super) fn from_source(
        capacity: usize,
        empty: impl FnMut() -> Row,
        source: &mut impl Source<'a>,
    ) -> Option<Self> {
        Some(Self::new(source.take(capacity, empty)?, source.take(capacity, || 0)?))
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Gives a row to the body that the world has just put at `index`.
    pub(super) fn insert(&mut self, index: usize, row: Row) {
        self.slots[index..=self.len].rotate_right(1);
        self.len += 1;
        self[index] = row;
    }

    pub(super) fn remove(&mut self, index: usize) {
        self.slots[index..].rotate_left(1);
        self.len -= 1;
    }

    /// For a table with twice as many rows as the world has slots, whose second half no body reaches. Leaves the row that
    /// was last removed there if it `is_kept`. Returns the one that is given up: the oldest there, or else that one.
    pub(super) fn settle_removed(&mut self, is_kept: bool) -> &mut Row {
        if !is_kept {
            self.slots[self.len..].rotate_right(1);
        }
        let place = if is_kept { self.slots.len() / 2 - 1 } else { self.len };
        &mut self[place]
    }

    /// The rows that such a table has kept, from the last that was removed.
    pub(super) fn kept(&self) -> impl Iterator<Item = &Row> {
        self.slots[self.slots.len() / 2..].iter().rev().map(|&slot| self.in_slot(slot))
    }

    pub(super) fn slot_of(&self, index: usize) -> u32 {
        self.slots[index]
    }

    pub(super) fn in_slot(&self, slot: u32) -> &Row {
        &self.rows[slot as usize]
    }
}

impl<Row> Index<usize> for BodyTable<'_, Row> {
    type Output = Row;

    #[inline]
    fn index(&self, index: usize) -> &Row {
        &self.rows[self.slots[index] as usize]
    }
}

impl<Row> IndexMut<usize> for BodyTable<'_, Row> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut Row {
        &mut self.rows[self.slots[index] as usize]
    }
}
