//! The updates that a peer was sent, and which of them it has applied.

use core::time::Duration;

use super::past::Frame;
use crate::Tick;
use crate::net::packet::Acknowledgement;
use crate::net::time::{Ping, age_of, stamp};
use crate::net::wire::{PacketError, require};

/// One for each bit of a mask.
const ENTRIES: u32 = u64::BITS;
/// A round trip can hold more updates than that, so the stamp of one in this many is kept for longer.
const MILESTONE_INTERVAL: u32 = 32;
const MILESTONES: u32 = 32;

#[derive(Clone, Copy)]
struct Entry {
    frame: Frame,
    tick: Tick,
    stamp: u32,
}

pub(super) struct Ledger {
    entries: [Entry; ENTRIES as usize],
    milestones: [u32; MILESTONES as usize],
    /// The number of the next update.
    pub(super) next: u32,
    /// Bit `n` is set if the peer has applied the update `n` before the last that was sent.
    pub(super) applied: u64,
    /// The tick of the newest that it has applied.
    pub(super) acknowledged: Option<Tick>,
    pub(super) ping: Ping,
}

impl Ledger {
    pub(super) const NEW: Self = Self {
        entries: [Entry { frame: 0, tick: Tick(0), stamp: 0 }; ENTRIES as usize],
        milestones: [0; MILESTONES as usize],
        next: 0,
        applied: 0,
        acknowledged: None,
        ping: Ping::NEW,
    };

    pub(super) fn note_sent(&mut self, frame: Frame, tick: Tick, now: Duration) {
        self.entries[(self.next % ENTRIES) as usize] = Entry { frame, tick, stamp: stamp(now) };
        if self.next.is_multiple_of(MILESTONE_INTERVAL) {
            self.milestones[milestone_of(self.next)] = stamp(now);
        }
        (self.next, self.applied) = (self.next.wrapping_add(1), self.applied << 1);
    }

    /// The frame of the update `age` before the last that was sent.
    pub(super) fn frame(&self, age: u32) -> Frame {
        self.entry(age).frame
    }

    /// Fails if it acknowledges an update that was never sent.
    pub(super) fn check(&self, updates: &Acknowledgement) -> Result<(), PacketError> {
        require(self.age(updates) as i32 >= 0, "snapshot acknowledgement")
    }

    pub(super) fn acknowledge(&mut self, updates: &Acknowledgement, now: Duration) {
        let age = self.age(updates);
        let entry = *self.entry(age);
        if (ENTRIES..MILESTONE_INTERVAL * MILESTONES - MILESTONE_INTERVAL).contains(&age)
            && age < self.next
        {
            self.observe_round_trip(self.estimated_stamp(updates.newest), updates, now);
        }
        if age >= ENTRIES || entry.frame == 0 {
            return;
        }
        if age < self.applied.trailing_zeros() {
            self.acknowledged = Some(entry.tick);
            self.observe_round_trip(entry.stamp, updates, now);
        }
        self.applied |= u64::from(!updates.missing | 1) << age;
    }

    fn observe_round_trip(&mut self, sent: u32, updates: &Acknowledgement, now: Duration) {
        if let Some(elapsed) = age_of(sent, now) {
            self.ping.observe(elapsed.saturating_sub(Duration::from_micros(updates.held.into())));
        }
    }

    /// When an update was sent, from the milestones on either side of it.
    fn estimated_stamp(&self, number: u32) -> u32 {
        let [before, after] = [number, number.wrapping_add(MILESTONE_INTERVAL)]
            .map(|number| self.milestones[milestone_of(number)]);
        let spacing = after.wrapping_sub(before) / MILESTONE_INTERVAL;
        before.wrapping_add(spacing * (number % MILESTONE_INTERVAL))
    }

    fn age(&self, updates: &Acknowledgement) -> u32 {
        self.next.wrapping_sub(1).wrapping_sub(updates.newest)
    }

    fn entry(&self, age: u32) -> &Entry {
        &self.entries[(self.next.wrapping_sub(1).wrapping_sub(age) % ENTRIES) as usize]
    }
}

fn milestone_of(number: u32) -> usize {
    (number / MILESTONE_INTERVAL % MILESTONES) as usize
}
