//! How many bytes a peer may be sent now: a token bucket.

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

impl Budget {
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
