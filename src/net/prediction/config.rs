//! The settings that a predictor and its authority share.

use core::time::Duration;

use crate::net::MAX_DATAGRAM;
use crate::net::parts::time::checked_tick_rate;
use crate::net::transport::envelope::check_limit;
use crate::{InvalidValue, Tick};

/// The settings of a [`Predictor`](super::Predictor) and its [`MoveAuthority`](super::MoveAuthority). Give both the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PredictionConfig {
    pub(super) tick_rate: u16,
    pub(super) verdict_rate: u32,
    pub(super) max_datagram: usize,
    pub(super) input_margin: u32,
    horizon: Duration,
    pub(super) first_tick: Tick,
}

impl PredictionConfig {
    /// 60 ticks and 30 verdicts a second. Each setter gives its default.
    pub const fn new() -> Self {
        Self {
            tick_rate: 60,
            verdict_rate: 30,
            max_datagram: MAX_DATAGRAM,
            input_margin: 1,
            horizon: Duration::from_secs(2),
            first_tick: Tick(0),
        }
    }

    /// Sets the ticks per second, from 20 to 240.
    #[must_use]
    pub const fn with_tick_rate(self, tick_rate: u16) -> Self {
        Self { tick_rate, ..self }
    }

    /// Sets the verdicts a second, from 1 to 240, rounded to a whole number of ticks between them. With fewer,
    /// errors are corrected later.
    #[must_use]
    pub const fn with_verdict_rate(self, verdict_rate: u32) -> Self {
        Self { verdict_rate, ..self }
    }

    /// Sets the longest datagram that the transport carries, from 512 bytes to the default of 1,200. A state may
    /// take all but 40 of those.
    #[must_use]
    pub const fn with_max_datagram(self, bytes: usize) -> Self {
        Self { max_datagram: bytes, ..self }
    }

    /// Sets how many ticks early an input should arrive, from the default of 1 to 16, besides what the clock
    /// allows for jitter and loss.
    #[must_use]
    pub const fn with_input_margin(self, ticks: u32) -> Self {
        Self { input_margin: ticks, ..self }
    }

    /// Sets how far past the last verdict a predictor runs before it waits, from 0.25 to 60 s. It must span two
    /// verdicts, and be well over the round trip. The default is 2 s, and each tick of it takes the memory of one state.
    #[must_use]
    pub const fn with_horizon(self, horizon: Duration) -> Self {
        Self { horizon, ..self }
    }

    /// Sets the tick at which the authority starts. The default is zero.
    #[must_use]
    pub const fn with_first_tick(self, first_tick: Tick) -> Self {
        Self { first_tick, ..self }
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        let require = InvalidValue::require;
        checked_tick_rate(self.tick_rate)?;
        require((1..=240).contains(&self.verdict_rate), "verdict rate", "from 1 to 240 Hz")?;
        require(
            (250..=60_000).contains(&self.horizon.as_millis()),
            "horizon",
            "from 0.25 to 60 s",
        )?;
        let is_long_enough = self.horizon * self.verdict_rate >= Duration::from_secs(2);
        require(is_long_enough, "horizon", "at least twice the time between verdicts")?;
        check_limit(self.max_datagram)
    }

    pub(super) fn horizon_ticks(&self) -> usize {
        (self.horizon.as_millis() * u128::from(self.tick_rate) / 1000) as usize
    }
}

impl Default for PredictionConfig {
    fn default() -> Self {
        Self::new()
    }
}
