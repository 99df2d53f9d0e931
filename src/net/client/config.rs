//! A client's settings.

use core::time::Duration;

use crate::InvalidValue;
use crate::net::MAX_DATAGRAM;
use crate::net::transport::envelope::check_limit;
use crate::world::WorldConfig;

/// The settings of a [`Client`](super::Client).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClientConfig {
    pub(super) world: WorldConfig,
    pub(super) input_margin: u32,
    pub(super) input_delay: u32,
    pub(super) replay_rate: u32,
    pub(super) smoothing: Duration,
    pub(super) is_extrapolating: bool,
    pub(super) max_datagram: usize,
    pub(super) timeout: Duration,
}

impl ClientConfig {
    /// The default world, an input margin of one tick, and no input delay.
    pub const fn new() -> Self {
        Self {
            world: WorldConfig::new(),
            input_margin: 1,
            input_delay: 0,
            replay_rate: 8,
            smoothing: Duration::from_millis(100),
            is_extrapolating: false,
            max_datagram: MAX_DATAGRAM,
            timeout: Duration::from_secs(10),
        }
    }

    /// Sets the world's settings, which must be the server's.
    #[must_use]
    pub const fn with_world(self, world: WorldConfig) -> Self {
        Self { world, ..self }
    }

    /// Sets how many ticks early, from 1 to 16, inputs should reach the server, on top of what
    /// frame time, jitter and loss need. Each tick rides out one more lost datagram in a row, and makes
    /// the client guess one tick more of the other players.
    #[must_use]
    pub const fn with_input_margin(self, ticks: u32) -> Self {
        Self { input_margin: ticks, ..self }
    }

    /// Sets how many ticks, up to 16, an input waits before it acts. The client then predicts that
    /// much less, so corrections are smaller. No more than the round trip is used.
    #[must_use]
    pub const fn with_input_delay(self, ticks: u32) -> Self {
        Self { input_delay: ticks, ..self }
    }

    /// Sets how many ticks of all the predicted bodies, at least 4, may be replayed in each tick of time. With
    /// the default of 8, a correction that concerns a whole pack is spread over a few frames, and shows that much
    /// later. With `u32::MAX` each shows at once, in a dearer frame. A small replay is never spread.
    #[must_use]
    pub const fn with_replay_rate(self, ticks: u32) -> Self {
        Self { replay_rate: ticks, ..self }
    }

    /// Sets the time in which a correction fades to 37% in [`poses`](super::Client::poses), by
    /// default 100 ms. With zero, corrections show at once.
    #[must_use]
    pub const fn with_smoothing(self, smoothing: Duration) -> Self {
        Self { smoothing, ..self }
    }

    /// Sets whether the bodies that are only seen are drawn in the present, by letting them coast from their
    /// last snapshots. By default they are drawn where they truly were, over a round trip ago.
    ///
    /// It suits fast bodies that hold their courses, such as shots and ships. One that turns is drawn off
    /// its path until the news comes.
    #[must_use]
    pub const fn with_extrapolation(self, is_extrapolating: bool) -> Self {
        Self { is_extrapolating, ..self }
    }

    /// Sets the longest datagram that the transport carries, from 512 bytes to the default of 1,200. The
    /// connection keeps to the lower of this and the server's, in both directions.
    #[must_use]
    pub const fn with_max_datagram(self, bytes: usize) -> Self {
        Self { max_datagram: bytes, ..self }
    }

    /// Sets for how long the server may be silent, by default 10 s. A pause between two advances
    /// counts as at most 250 ms, so a stall of the client itself does not end the connection.
    #[must_use]
    pub const fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The world and the clock check their own settings.
    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        InvalidValue::require(self.input_delay <= 16, "input delay", "at most 16 ticks")?;
        InvalidValue::require(self.replay_rate >= 4, "replay rate", "at least 4 ticks")?;
        check_limit(self.max_datagram)?;
        InvalidValue::require(!self.timeout.is_zero(), "timeout", "more than zero")
    }
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self::new()
    }
}
