//! The events of the unsettled ticks, kept so that a replay does not repeat them.

use crate::Tick;
use crate::storage::Storage;
use crate::world::{BodyId, Event};

/// Room for the events of one round trip.
pub(super) const EVENT_SLOTS: usize = 512;

pub(super) struct EventLog<'a> {
    slots: Storage<'a, Option<Event>>,
    len: usize,
    /// The events from here on are new in this advance.
    first_new: usize,
    pub(super) dropped: u64,
}

impl<'a> EventLog<'a> {
    pub(super) fn new(slots: Storage<'a, Option<Event>>) -> Self {
        Self { slots, len: 0, first_new: 0, dropped: 0 }
    }

    /// Starts an advance that will rewind no further than to `earliest`.
    pub(super) fn begin(&mut self, earliest: Tick) {
        let mut kept = 0;
        for index in 0..self.len {
            if self.slots[index].is_some_and(|event| event.tick.is_after(earliest)) {
                self.slots.swap(kept, index);
                kept += 1;
            }
        }
        (self.len, self.first_new) = (kept, kept);
    }

    /// Logs a step's events, but for those that an earlier run of the same step found.
    pub(super) fn record(&mut self, events: impl Iterator<Item = Event>) {
        for event in events {
            let mut old = self.slots[..self.first_new].iter().flatten();
            if old.any(|old| key(old) == key(&event) && old.kind.is_same_as(&event.kind)) {
                continue;
            }
            match self.slots.get_mut(self.len) {
                Some(slot) => {
                    *slot = Some(event);
                    self.len += 1;
                }
                None => self.dropped += 1,
            }
        }
    }

    pub(super) fn new_events(&self) -> impl Iterator<Item = Event> {
        self.slots[self.first_new..self.len].iter().flatten().copied()
    }
}

/// When an event happened and to whom, from whichever body's side it is told.
fn key(event: &Event) -> (Tick, [Option<BodyId>; 2]) {
    let bodies = [event.other.min(Some(event.body)), event.other.max(Some(event.body))];
    (event.tick, bodies)
}
