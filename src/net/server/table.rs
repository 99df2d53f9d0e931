//! A row for each of the world's bodies.

use core::ops::{Index, IndexMut};

use crate::storage::{Source, Storage};

/// It is indexed as the world is. Rows are large, so they stay in their slots as bodies come and go.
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
        self.slots[index..self.len].rotate_left(1);
        self.len -= 1;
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
