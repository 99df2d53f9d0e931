//! The newest events of the whole world, from which each peer's frames take theirs.

use core::ops::Range;

use crate::storage::Storage;
use crate::world::Event;

/// The ring has this many slots for each body.
pub(super) const EVENTS_PER_BODY: usize = 8;

/// Events are numbered from zero, in the order that they came.
pub(super) struct EventRing<'a> {
    slots: Storage<'a, Option<Event>>,
    count: u64,
}

impl<'a> EventRing<'a> {
    pub(super) const fn new(slots: Storage<'a, Option<Event>>) -> Self {
        Self { slots, count: 0 }
    }

    /// The number of the next event.
    pub(super) const fn count(&self) -> u64 {
        self.count
    }

    /// If the next push starts to overwrite a batch of events, the number of the first event after that batch.
    pub(super) fn expiring(&self) -> Option<u64> {
        let (len, batch) = (self.slots.len() as u64, (self.slots.len() / EVENTS_PER_BODY) as u64);
        let oldest = self.count.checked_sub(len)?;
        oldest.is_multiple_of(batch).then_some(oldest + batch)
    }

    pub(super) fn push(&mut self, event: Event) {
        let place = self.place_of(self.count);
        (self.slots[place], self.count) = (Some(event), self.count + 1);
    }

    /// The events with these numbers, as far as they are still kept.
    pub(super) fn get(&self, numbers: Range<u64>) -> impl Iterator<Item = &Event> {
        let first = numbers.start.max(self.count.saturating_sub(self.slots.len() as u64));
        (first..numbers.end).filter_map(|number| self.slots[self.place_of(number)].as_ref())
    }

    fn place_of(&self, number: u64) -> usize {
        (number % self.slots.len() as u64) as usize
    }
}
