//! The limit on what one player may send.

use std::time::{Duration, Instant};

/// 2,000 datagrams a second. A client sends at most one in each frame.
const INTERVAL: Duration = Duration::from_micros(500);
/// A burst of 1,000, which covers a stall of several seconds on the link or in the server.
const BURST: Duration = Duration::from_millis(500);

/// A token bucket, kept as the time at which it will be full again.
pub(crate) struct RateLimit {
    full_at: Instant,
}

impl RateLimit {
    pub(crate) fn new(now: Instant) -> Self {
        Self { full_at: now }
    }

    /// Whether a datagram that arrives now is within the limit.
    pub(crate) fn admit(&mut self, now: Instant) -> bool {
        let is_within = self.full_at < now + BURST;
        if is_within {
            self.full_at = self.full_at.max(now) + INTERVAL;
        }
        is_within
    }
}
