//! How many moves a client may replay now, so that a large replay is spread over a few frames.

use core::time::Duration;

use crate::math::{max, min};

/// A replay of up to this many moves is never spread.
const LEAST_MOVES: f32 = 128.0;
/// However long a replay is, each tick of time allows this share of it.
const LEAST_SHARE: f32 = 0.25;

pub(super) struct Allowance {
    /// How many ticks of all the waking bodies may be run in a tick of time.
    rate: f32,
    tick_rate: f32,
    /// What is left. The last tick that was run may have overdrawn it.
    moves: f32,
    renewed_at: Duration,
}

impl Allowance {
    pub(super) fn new(rate: u32, tick_rate: u16) -> Self {
        let (rate, tick_rate) = (rate as f32, tick_rate.into());
        Self { rate, tick_rate, moves: 0.0, renewed_at: Duration::ZERO }
    }

    /// Starts a frame, for a prediction of so many `ticks` in which so many bodies are `awake`. What the last
    /// frame has not used is lost.
    pub(super) fn renew(&mut self, now: Duration, ticks: usize, awake: usize) {
        let elapsed = now.saturating_sub(core::mem::replace(&mut self.renewed_at, now));
        let rate = max(self.rate, LEAST_SHARE * ticks as f32) * self.tick_rate;
        self.moves = min(self.moves, 0.0) + elapsed.as_secs_f32() * rate * (awake + 1) as f32;
    }

    /// Starts a replay, which has no limit if it `is_urgent` or the rate is the highest.
    pub(super) fn begin(&mut self, is_urgent: bool) {
        let is_whole = is_urgent || self.rate == u32::MAX as f32;
        self.moves = max(self.moves, if is_whole { f32::MAX } else { LEAST_MOVES });
    }

    pub(super) fn spend(&mut self, moves: usize) {
        self.moves -= moves as f32;
    }

    pub(super) fn is_spent(&self) -> bool {
        self.moves <= 0.0
    }
}
