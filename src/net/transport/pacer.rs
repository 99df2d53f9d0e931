//! How many bytes a peer may be sent now: a token bucket.

use crate::InvalidValue;

/// In kbit/s. No more can be used, so a congested link is soon found from here.
const GREATEST_BUDGET: u32 = 10_000;
/// In ticks. A frame can step a few more, for when the server's own is late.
const LONGEST_INTERVAL: u32 = 60;
/// This share of a second's budget is kept for bursts, and the rest is spread over its snapshots. So no
/// second, wherever it starts, has more than the budget.
const BURST_SHARE: f32 = 0.1;
/// A snapshot waits until it can have this many bytes, which is room for its headers and some news.
pub(crate) const LEAST_DATAGRAM: usize = 128;

/// A peer's budget, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub(crate) second: f32,
    /// The most snapshots that fall within a second.
    pub(crate) snapshots: f32,
}

pub(crate) fn check_rates(snapshot_rate: u32, kbit_s: u32) -> Result<(), InvalidValue> {
    InvalidValue::require((1..=240).contains(&snapshot_rate), "snapshot rate", "from 1 to 240 Hz")?;
    InvalidValue::require(kbit_s >= 16, "budget", "at least 16 kbit/s")
}

/// The ticks from one snapshot to the next.
pub(crate) fn snapshot_interval(tick_rate: u16, snapshot_rate: u32) -> u32 {
    ((u32::from(tick_rate) + snapshot_rate / 2) / snapshot_rate).clamp(1, LONGEST_INTERVAL)
}

impl Budget {
    pub(crate) fn new(kbit_s: u32, tick_rate: u16, snapshot_rate: u32) -> Self {
        // A second may hold one more than its share of the snapshots.
        let snapshots =
            u32::from(tick_rate).div_ceil(snapshot_interval(tick_rate, snapshot_rate)) + 1;
        Self { second: kbit_s.min(GREATEST_BUDGET) as f32 * 125.0, snapshots: snapshots as f32 }
    }

    /// What each snapshot adds to the bucket.
    pub(crate) fn allowance(self) -> usize {
        (self.second * (1.0 - BURST_SHARE) / self.snapshots) as usize
    }

    /// What the bucket holds when it is full.
    fn depth(self) -> i64 {
        (self.second * BURST_SHARE) as i64 + self.allowance() as i64
    }

    /// What can be sent within `seconds`.
    pub(crate) fn within(self, seconds: f32) -> usize {
        (self.second * seconds) as usize
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Pacer {
    /// The bytes that a full bucket would have more. Counting down lets a new one be full at any budget.
    spent: i64,
}

impl Pacer {
    pub(crate) const FULL: Self = Self { spent: 0 };

    /// Call it each time that a snapshot falls due.
    pub(crate) fn refill(&mut self, budget: Budget) {
        self.spent = (self.spent - budget.allowance() as i64).max(0);
    }

    pub(crate) fn spend(&mut self, bytes: usize) {
        self.spent += bytes as i64;
    }

    pub(crate) fn tokens(self, budget: Budget) -> usize {
        usize::try_from(budget.depth() - self.spent).unwrap_or(0)
    }

    pub(crate) fn is_full(self) -> bool {
        self.spent == 0
    }
}
