//! The events of the unsettled ticks, kept so that a replay does not repeat them.

use crate::Tick;
use crate::storage::Storage;
use crate::world::{BodyId, Event, EventKind};

/// Room for the events of one round trip.
pub(super) const EVENT_SLOTS: usize = 512;
/// An event that a correction moves by up to this many seconds is still the same event.
const GREATEST_SHIFT: f32 = 0.15;

#[derive(Clone, Copy)]
pub(super) struct Logged {
    event: Event,
    /// Its tick has been rewound, and it has not been found again since.
    is_undone: bool,
}

pub(super) struct EventLog<'a> {
    slots: Storage<'a, Option<Logged>>,
    len: usize,
    /// The events from here on are new in this advance.
    first_new: usize,
    /// [`GREATEST_SHIFT`] in ticks.
    leeway: u32,
    pub(super) dropped: u64,
}

impl<'a> EventLog<'a> {
    pub(super) fn new(slots: Storage<'a, Option<Logged>>, tick_rate: u16) -> Self {
        let leeway = (GREATEST_SHIFT * f32::from(tick_rate)) as u32;
        Self { slots, len: 0, first_new: 0, leeway, dropped: 0 }
    }

    /// Starts an advance that will rewind no further than to `earliest`.
    pub(super) fn begin(&mut self, earliest: Tick) {
        let mut kept = 0;
        for index in 0..self.len {
            let is_in_reach =
                |Logged { event, .. }| (event.tick + self.leeway_of(&event)).is_after(earliest);
            if self.slots[index].is_some_and(is_in_reach) {
                self.slots.swap(kept, index);
                kept += 1;
            }
        }
        (self.len, self.first_new) = (kept, kept);
    }

    /// Notes that the events after `tick` may not have happened when they were thought to.
    pub(super) fn undo_after(&mut self, tick: Tick) {
        for logged in self.slots[..self.len].iter_mut().flatten() {
            logged.is_undone |= logged.event.tick.is_after(tick);
        }
    }

    /// Logs a step's events, but for those that an undone run has reported. Each of those stands for
    /// one event only, so two quick hits are still two.
    pub(super) fn record(&mut self, events: impl Iterator<Item = Event>) {
        for event in events {
            let leeway = self.leeway_of(&event);
            let shift = |old: &Logged| old.event.tick.since(event.tick).unsigned_abs();
            let twins = self.slots[..self.first_new].iter_mut().flatten().filter(|old| {
                old.is_undone
                    && shift(old) <= leeway
                    && bodies(&old.event) == bodies(&event)
                    && old.event.kind.is_same_as(&event.kind)
            });
            let logged = Logged { event, is_undone: false };
            if let Some(twin) = twins.min_by_key(|old| shift(old)) {
                *twin = logged;
            } else if let Some(slot) = self.slots.get_mut(self.len) {
                *slot = Some(logged);
                self.len += 1;
            } else {
                self.dropped += 1;
            }
        }
    }

    pub(super) fn new_events(&self) -> impl Iterator<Item = Event> {
        self.slots[self.first_new..self.len].iter().flatten().map(|logged| logged.event)
    }

    /// An event that comes on every tick belongs to its own.
    fn leeway_of(&self, event: &Event) -> u32 {
        if matches!(event.kind, EventKind::Stayed(_)) { 0 } else { self.leeway }
    }
}

/// To whom an event happened, from whichever body's side it is told.
fn bodies(event: &Event) -> [Option<BodyId>; 2] {
    [event.other.min(Some(event.body)), event.other.max(Some(event.body))]
}
