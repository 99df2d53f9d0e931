//! The memory that a step's phases use in turn.
//!
//! Each phase carves its own typed slices from these cells, and writes them before it reads them.
//! Every slice has room for each body's full quota, so whether something fits never depends on
//! other bodies or on the capacity. The slices are filled from the front, so a step touches only as
//! much memory as it has work.

use crate::math::Lanes;
use crate::storage::Storage;

/// Cells for each slot that hold one record of each body, such as its velocity in the solver.
pub(super) const RECORD_CELLS: usize = 6;
/// Cells for each slot that hold first the contact manifolds, and then the events. The last events of a
/// step may run on into the records, which follow.
pub(super) const POOL_CELLS: usize = 38;
pub(super) const CELLS_PER_SLOT: usize = RECORD_CELLS + POOL_CELLS;

const _: () = assert!(super::broad_phase::SORT_SCRATCH <= RECORD_CELLS);

/// A world that takes its memory at run time gets spare slots of scratch, up to this many in all.
const MOST_PADDED_SLOTS: usize = 128;

/// How many slots of scratch a world of `capacity` bodies takes from the heap or a lender.
///
/// The spare ones only hold more of the solver's prepared rows, which changes no result. They are for
/// a small world, whose rows are often part empty and which a client steps many times a frame.
pub(super) fn slots_with_spares(capacity: usize) -> usize {
    (2 * capacity + 4).min(MOST_PADDED_SLOTS).max(capacity)
}

/// Whether `bytes` for each slot fit in this many cells for each.
pub(super) const fn fits(bytes: usize, cells: usize) -> bool {
    bytes <= cells * size_of::<Lanes>()
}

#[derive(Debug)]
pub(super) struct Scratch<'a>(pub(super) Storage<'a, [Lanes; CELLS_PER_SLOT]>);

impl Scratch<'_> {
    /// The cells for records, and the pool.
    #[inline]
    pub(super) fn split(&mut self) -> (&mut [Lanes], &mut [Lanes]) {
        let pool = POOL_CELLS * self.0.len();
        let (pool, records) = self.0.as_flattened_mut().split_at_mut(pool);
        (records, pool)
    }

    /// The pool and then the records. Between steps, they hold the events.
    #[inline]
    pub(super) fn whole(&self) -> &[Lanes] {
        self.0.as_flattened()
    }
}
