//! A level's memory: one run of plain cells, which hold records of several types.

use core::fmt;

use bytemuck::{Pod, Zeroable};

/// 128 bytes of memory for a [`Level`](super::Level) that is built without the heap.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct LevelSlot(CacheLines);

impl LevelSlot {
    /// A slot that is ready for use.
    pub const EMPTY: Self = Self(CacheLines([Cell([0; 4]); CELLS_PER_SLOT]));
}

impl Default for LevelSlot {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl fmt::Debug for LevelSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LevelSlot").finish_non_exhaustive()
    }
}

pub(super) const CELLS_PER_SLOT: usize = 8;

/// Aligned so that a node of the tree, which fills a slot, lies on two cache lines rather than three.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLines([Cell; CELLS_PER_SLOT]);

/// Every record fills a whole number of these, and is named by the index of its first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct Cell([u32; 4]);

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn cells(slots: &[LevelSlot]) -> &[Cell] {
    bytemuck::must_cast_slice(slots)
}

/// How many cells a record fills.
pub(super) const fn cells_of<T>() -> usize {
    const { assert!(size_of::<T>().is_multiple_of(size_of::<Cell>())) };
    size_of::<T>() / size_of::<Cell>()
}

/// The `count` records that start at the cell `at`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn records<T: Pod>(cells: &[Cell], at: usize, count: usize) -> &[T] {
    bytemuck::cast_slice(&cells[at..at + count * cells_of::<T>()])
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn records_mut<T: Pod>(cells: &mut [Cell], at: usize, count: usize) -> &mut [T] {
    bytemuck::cast_slice_mut(&mut cells[at..at + count * cells_of::<T>()])
}

/// The record that starts at the cell `at`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn record<T: Pod>(cells: &[Cell], at: usize) -> &T {
    &records(cells, at, 1)[0]
}

/// Writes the record at `index` of the table that starts at the cell `table`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn store<T: Pod>(cells: &mut [Cell], table: usize, index: usize, record: T) {
    records_mut(cells, table + index * cells_of::<T>(), 1)[0] = record;
}
