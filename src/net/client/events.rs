//! The events that the host has been told of, kept until the confirmed world settles them.
//!
//! The confirmed world's events are the truth. One that was predicted stands for the true one, and any other
//! is reported as it is confirmed. A predicted one that stood for none is withdrawn.

use crate::Tick;
use crate::storage::Storage;
use crate::world::{BodyId, Event, EventKind};

/// Room for a round trip's events, for each predicted body.
pub(super) const EVENTS_PER_BODY: usize = 24;
/// An event that corrections move by up to this many seconds from its report is still the same event.
const GREATEST_SHIFT: f32 = 0.15;

/// The [serials](crate::game::Kinds::with_serial) of the kinds of an event's two bodies. Zero stands for none.
type KindSerials = [u32; 2];

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// The prediction has it.
    Predicted,
    /// The prediction had it, and its tick has since been rewound or confirmed.
    Undone,
    /// These two are dropped at the next advance.
    Settled,
    Withdrawn,
}

#[derive(Clone, Copy)]
pub(super) struct Logged {
    event: Event,
    /// Those of its bodies as it was reported, in its order. They may be gone by the time that the host reads it.
    kinds: KindSerials,
    standing: Standing,
    /// Its tick as last predicted.
    tick: Tick,
}

impl Logged {
    pub(super) const EMPTY: Self = Self {
        event: Event { tick: Tick(0), body: BodyId(0), other: None, kind: EventKind::Touched },
        kinds: [0; 2],
        standing: Standing::Settled,
        tick: Tick(0),
    };

    const fn is_open(&self) -> bool {
        matches!(self.standing, Standing::Predicted | Standing::Undone)
    }

    /// Whether `event`, of the same bodies, may be this one moved by up to `leeway` ticks.
    fn is_like(&self, event: &Event, leeway: u32) -> bool {
        self.event.tick.since(event.tick).unsigned_abs() <= leeway
            && self.event.kind.is_same_as(&event.kind)
    }
}

pub(super) struct EventLog<'a> {
    /// Those of earlier advances, sorted by their bodies, and from `first_new` those of this one.
    slots: Storage<'a, Logged>,
    first_new: usize,
    len: usize,
    /// Whether the next advance has anything to clear away.
    has_changed: bool,
    /// [`GREATEST_SHIFT`] in ticks.
    leeway: u32,
    pub(super) dropped: u64,
}

impl<'a> EventLog<'a> {
    pub(super) fn new(slots: Storage<'a, Logged>, tick_rate: u16) -> Self {
        let leeway = (GREATEST_SHIFT * f32::from(tick_rate)) as u32;
        Self { slots, first_new: 0, len: 0, has_changed: false, leeway, dropped: 0 }
    }

    /// Starts an advance.
    pub(super) fn begin(&mut self) {
        if core::mem::take(&mut self.has_changed) {
            let mut kept = 0;
            for index in 0..self.len {
                self.slots[kept] = self.slots[index];
                kept += usize::from(self.slots[kept].is_open());
            }
            self.slots[..kept].sort_unstable_by_key(|it| (bodies(&it.event), it.tick.0));
            (self.len, self.first_new) = (kept, kept);
        }
    }

    /// Whether a frame's events are likely to fit. If not, the frame can wait for the next advance.
    pub(super) fn has_room(&self) -> bool {
        self.len == self.first_new || self.len < self.slots.len() / 2
    }

    /// Takes an event that truly happened. `kind_of` gives the serial of a body's kind.
    pub(super) fn confirm(&mut self, event: Event, kind_of: &dyn Fn(BodyId) -> u32) {
        if matches!(event.kind, EventKind::Stayed(_)) {
            return;
        }
        self.has_changed = true;
        if let Some(twin) = self.twin_of(&event, Logged::is_open) {
            twin.standing = Standing::Settled;
        } else if !self.add((event, kind_of), Standing::Settled, self.slots.len()) {
            self.dropped += 1;
        }
    }

    /// Takes an event of a move, which `is_new` or is being replayed. If there is little room it is not
    /// reported until it is confirmed.
    pub(super) fn predict(&mut self, event: Event, is_new: bool, kind_of: &dyn Fn(BodyId) -> u32) {
        if matches!(event.kind, EventKind::Stayed(_)) {
            // It follows from `Entered` and `Left`, and would fill any log.
            self.dropped += u64::from(
                is_new && !self.add((event, kind_of), Standing::Settled, self.slots.len()),
            );
        } else if let Some(twin) = self.twin_of(&event, |old| old.standing == Standing::Undone) {
            (twin.standing, twin.tick) = (Standing::Predicted, event.tick);
        } else {
            self.add((event, kind_of), Standing::Predicted, self.slots.len() * 2 / 3);
        }
    }

    /// Whether a report could stand for `event`, whatever it stands for now.
    pub(super) fn has_one_like(&self, event: &Event) -> bool {
        let (earlier, new) = self.slots[..self.len].split_at(self.first_new);
        let has_same_bodies = |old: &&Logged| bodies(&old.event) == bodies(event);
        let first = earlier.partition_point(|old| bodies(&old.event) < bodies(event));
        let earlier = earlier[first..].iter().take_while(has_same_bodies);
        !matches!(event.kind, EventKind::Stayed(_))
            && earlier
                .chain(new.iter().filter(has_same_bodies))
                .any(|old| old.is_like(event, self.leeway))
    }

    /// The nearest report of `event` that `can_stand` for it. Each stands for one event only, so two quick hits
    /// are still two.
    fn twin_of(
        &mut self,
        event: &Event,
        can_stand: impl Fn(&Logged) -> bool,
    ) -> Option<&mut Logged> {
        let earlier = &mut self.slots[..self.first_new];
        let first = earlier.partition_point(|old| bodies(&old.event) < bodies(event));
        let shift = |old: &Logged| old.tick.since(event.tick).unsigned_abs();
        let alike =
            earlier[first..].iter_mut().take_while(|old| bodies(&old.event) == bodies(event));
        alike
            .filter(|old| can_stand(old) && old.is_like(event, self.leeway))
            .min_by_key(|old| shift(old))
    }

    /// Returns whether there were fewer than `limit`.
    fn add(
        &mut self,
        (event, kind_of): (Event, &dyn Fn(BodyId) -> u32),
        standing: Standing,
        limit: usize,
    ) -> bool {
        let fits = self.len < limit;
        if fits {
            let kinds = [kind_of(event.body), event.other.map_or(0, kind_of)];
            self.slots[self.len] = Logged { event, kinds, standing, tick: event.tick };
            (self.len, self.has_changed) = (self.len + 1, true);
        }
        fits
    }

    /// Notes that the moves after `tick` are being replayed, of the bodies for which that `is_so`.
    pub(super) fn undo_after(&mut self, tick: Tick, is_so: impl Fn(BodyId) -> bool) {
        for old in &mut self.slots[..self.first_new] {
            let mut bodies = bodies(&old.event).into_iter().flatten();
            if old.standing == Standing::Predicted && old.tick.is_after(tick) && bodies.any(&is_so)
            {
                old.standing = Standing::Undone;
            }
        }
    }

    /// Withdraws what the confirmed world has passed by, now that it stands at `tick`. If all the bodies of an
    /// event are `now_only_seen`, nothing will ever say whether it happened, so it is left as reported.
    pub(super) fn settle(&mut self, tick: Tick, now_only_seen: impl Fn(BodyId) -> bool) {
        for old in self.slots[..self.first_new]
            .iter_mut()
            .filter(|it| it.is_open() && !it.tick.is_after(tick))
        {
            old.standing = if (old.event.tick + self.leeway).is_after(tick) {
                Standing::Undone
            } else if bodies(&old.event).into_iter().flatten().all(&now_only_seen) {
                Standing::Settled
            } else {
                Standing::Withdrawn
            };
            self.has_changed = true;
        }
    }

    /// Leaves as reported the events up to `tick`, which the confirmed world has skipped.
    pub(super) fn forget_until(&mut self, tick: Tick) {
        let skipped = self.slots[..self.first_new].iter_mut().filter(|it| !it.tick.is_after(tick));
        skipped.for_each(|old| old.standing = Standing::Settled);
        self.has_changed = true;
    }

    pub(super) fn reported(&self) -> impl Iterator<Item = Event> {
        self.slots[self.first_new..self.len].iter().map(|logged| logged.event)
    }

    /// The serial of the kind of a body that a reported or a withdrawn event names.
    pub(super) fn kind_of(&self, id: BodyId) -> Option<u32> {
        let (earlier, new) = self.slots[..self.len].split_at(self.first_new);
        let current =
            new.iter().chain(earlier.iter().filter(|old| old.standing == Standing::Withdrawn));
        let mut named =
            current.flat_map(|it| [Some(it.event.body), it.event.other].into_iter().zip(it.kinds));
        named.find(|&(body, kind)| body == Some(id) && kind != 0).map(|(_, kind)| kind)
    }

    pub(super) fn withdrawn(&self) -> impl Iterator<Item = Event> {
        let earlier = self.slots[..self.first_new].iter();
        earlier.filter(|old| old.standing == Standing::Withdrawn).map(|old| old.event)
    }
}

/// To whom an event happened, from whichever body's side it is told.
fn bodies(event: &Event) -> [Option<BodyId>; 2] {
    [event.other.min(Some(event.body)), event.other.max(Some(event.body))]
}
