//! The updates that a peer was sent, and which of them it has applied.

use core::time::Duration;

use crate::net::parts::time::{Ping, age_of, stamp};
use crate::net::transport::report::Acknowledgement;
use crate::net::transport::wire::{PacketError, require};

/// The number of a sampling of all that is sent, from one up.
pub(crate) type Sampling = u64;

/// One for each bit of a mask.
const ENTRIES: u32 = u64::BITS;
/// A round trip can hold more updates than that, so the stamp of one in this many is kept for longer.
const MILESTONE_INTERVAL: u32 = 32;
const MILESTONES: u32 = 32;

#[derive(Clone, Copy)]
struct SentUpdate {
    sampling: Sampling,
    stamp: u32,
}

pub(crate) struct AckWindow {
    entries: [SentUpdate; ENTRIES as usize],
    milestones: [u32; MILESTONES as usize],
    /// The number of the next update.
    pub(crate) next: u32,
    /// Bit `n` is set if the peer has applied the update `n` before the last that was sent.
    pub(crate) applied: u64,
    pub(crate) ping: Ping,
}

impl AckWindow {
    pub(crate) const NEW: Self = Self {
        entries: [SentUpdate { sampling: 0, stamp: 0 }; ENTRIES as usize],
        milestones: [0; MILESTONES as usize],
        next: 0,
        applied: 0,
        ping: Ping::NEW,
    };

    pub(crate) fn note_sent(&mut self, sampling: Sampling, now: Duration) {
        self.entries[(self.next % ENTRIES) as usize] = SentUpdate { sampling, stamp: stamp(now) };
        if self.next.is_multiple_of(MILESTONE_INTERVAL) {
            self.milestones[milestone_of(self.next)] = stamp(now);
        }
        (self.next, self.applied) = (self.next.wrapping_add(1), self.applied << 1);
    }

    /// The sampling of the update `age` before the last that was sent.
    pub(crate) fn sampling(&self, age: u32) -> Sampling {
        self.entry(age).sampling
    }

    /// Fails if it acknowledges an update that was never sent.
    pub(crate) fn check(&self, updates: &Acknowledgement) -> Result<(), PacketError> {
        require(self.age(updates) as i32 >= 0, "snapshot acknowledgement")
    }

    /// Returns the round trip, if this is the first news of that update.
    pub(crate) fn acknowledge(
        &mut self,
        updates: &Acknowledgement,
        now: Duration,
    ) -> Option<Duration> {
        let age = self.age(updates);
        let entry = *self.entry(age);
        let sent = if age < ENTRIES && entry.sampling != 0 {
            let is_news = age < self.applied.trailing_zeros();
            self.applied |= u64::from(!updates.missing | 1) << age;
            is_news.then_some(entry.stamp)?
        } else {
            let is_kept = (ENTRIES..MILESTONE_INTERVAL * (MILESTONES - 1)).contains(&age);
            (is_kept && age < self.next).then(|| self.estimated_stamp(updates.newest))?
        };
        Some(age_of(sent, now)?.saturating_sub(Duration::from_micros(updates.held.into())))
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

    fn entry(&self, age: u32) -> &SentUpdate {
        &self.entries[(self.next.wrapping_sub(1).wrapping_sub(age) % ENTRIES) as usize]
    }
}

fn milestone_of(number: u32) -> usize {
    (number / MILESTONE_INTERVAL % MILESTONES) as usize
}
