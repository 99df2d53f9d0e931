//! The bodies that a search finds, in id order, with no memory for a list of them all.

use core::ops::Range;

/// How many indices one search yields.
const BATCH: usize = 64;
/// A search spends about as long on each body that it finds as a scan does on this many.
const SEARCH_COST: usize = 2;

/// Yields, in order, every index that `search` visits. Where those are many it yields all the others
/// too, since testing each body once is then cheaper than a search for every batch.
pub(super) struct InOrder<S> {
    search: S,
    /// Falling, so that the next is the last.
    batch: heapless::Vec<u32, BATCH>,
    /// The indices that have not been looked at.
    rest: Range<usize>,
    is_scanning: bool,
}

impl<S: Fn(&mut dyn FnMut(usize))> InOrder<S> {
    /// `search` visits some of the indices below `len`, in any order.
    pub(super) const fn new(len: usize, search: S) -> Self {
        Self { search, batch: heapless::Vec::new(), rest: 0..len, is_scanning: false }
    }

    fn fill(&mut self) {
        let (batch, first, mut found) = (&mut self.batch, self.rest.start, 0_usize);
        (self.search)(&mut |index| {
            found += 1;
            if index >= first && (!batch.is_full() || index < batch[0] as usize) {
                if batch.is_full() {
                    batch.remove(0);
                }
                let place = batch.partition_point(|&other| other as usize > index);
                let _ = batch.insert(place, index as u32);
            }
        });
        self.rest.start = if batch.is_full() { batch[0] as usize + 1 } else { self.rest.end };
        self.is_scanning = (found / BATCH).saturating_mul(found * SEARCH_COST) > self.rest.len();
    }
}

impl<S: Fn(&mut dyn FnMut(usize))> Iterator for InOrder<S> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        if self.batch.is_empty() && !self.is_scanning && !self.rest.is_empty() {
            self.fill();
        }
        self.batch.pop().map(|index| index as usize).or_else(|| self.rest.next())
    }
}
