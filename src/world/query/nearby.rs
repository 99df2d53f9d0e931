//! The bodies in a box, in id order, with no memory for a list of them all.

use crate::geometry::Aabb;
use crate::world::World;

/// How many bodies one search of the broad phase yields.
const BATCH: usize = 32;

/// Yields the index of each body whose bounds overlap a box.
pub(super) struct Nearby<'w, 'a> {
    world: &'w World<'a>,
    bounds: Aabb,
    /// Falling, so that the next is the last.
    batch: heapless::Vec<u32, BATCH>,
    /// The least index that the next search may yield, if there is to be one.
    resume: Option<u32>,
}

impl<'w, 'a> Nearby<'w, 'a> {
    pub(super) const fn new(world: &'w World<'a>, bounds: Aabb) -> Self {
        Self { world, bounds, batch: heapless::Vec::new(), resume: Some(0) }
    }

    fn search(&mut self, first: u32) {
        let batch = &mut self.batch;
        self.world.for_each_near(&self.bounds, |index| {
            let index = index as u32;
            if index >= first && (!batch.is_full() || index < batch[0]) {
                if batch.is_full() {
                    batch.remove(0);
                }
                let _ = batch.insert(batch.partition_point(|&other| other > index), index);
            }
        });
        self.resume = batch.is_full().then(|| batch[0] + 1);
    }
}

impl Iterator for Nearby<'_, '_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        if self.batch.is_empty() {
            self.search(self.resume?);
        }
        self.batch.pop().map(|index| index as usize)
    }
}
