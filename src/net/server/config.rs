//! A server's settings.

use crate::world::WorldConfig;
use crate::{InvalidValue, Tick};

/// The settings of a [`Server`](super::Server).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ServerConfig {
    pub(super) world: WorldConfig,
    snapshot_rate: u32,
    pub(super) first_tick: Tick,
}

impl ServerConfig {
    /// The default world, and 30 snapshots a second.
    pub const fn new() -> Self {
        Self { world: WorldConfig::new(), snapshot_rate: 30, first_tick: Tick(0) }
    }

    /// Sets the world's settings. Every client must have the same.
    #[must_use]
    pub const fn with_world(self, world: WorldConfig) -> Self {
        Self { world, ..self }
    }

    /// Sets the snapshots a second, from 1 to 240, rounded to a whole number of ticks between
    /// them. Each is one datagram to each peer; fewer mean that errors are corrected later.
    #[must_use]
    pub const fn with_snapshot_rate(self, snapshot_rate: u32) -> Self {
        Self { snapshot_rate, ..self }
    }

    /// Sets the tick at which the match starts.
    #[must_use]
    pub const fn with_first_tick(self, first_tick: Tick) -> Self {
        Self { first_tick, ..self }
    }

    /// The ticks from one snapshot to the next. The world's settings have been checked.
    pub(super) fn snapshot_interval(&self) -> Result<u32, InvalidValue> {
        let rate = self.snapshot_rate;
        InvalidValue::require((1..=240).contains(&rate), "snapshot rate", "from 1 to 240 Hz")?;
        Ok(((u32::from(self.world.tick_rate()) + rate / 2) / rate).max(1))
    }
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self::new()
    }
}
