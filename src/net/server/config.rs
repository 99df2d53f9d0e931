//! A server's settings.

use core::time::Duration;

use crate::geometry::Level;
use crate::interest::InterestConfig;
use crate::net::MAX_DATAGRAM;
use crate::net::transport::envelope::check_limit;
use crate::net::transport::pacer::{Budget, check_rates, snapshot_interval};
use crate::world::WorldConfig;
use crate::{InvalidValue, Tick};

/// The prediction range in a level of chunks, in metres, unless the host sets one.
const RANGE_AMONG_CHUNKS: f32 = 50.0;

/// The settings of a [`Server`](super::Server).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ServerConfig {
    pub(super) world: WorldConfig,
    pub(super) interest: InterestConfig,
    snapshot_rate: u32,
    budget: u32,
    pub(super) max_datagram: usize,
    prediction_range: f32,
    pub(super) timeout: Duration,
    pub(super) max_rewind: Duration,
    pub(super) first_tick: Tick,
}

impl ServerConfig {
    /// The default world, and 30 snapshots and 256 kbit a second for each peer. Neither distance nor
    /// walls hide a body.
    pub const fn new() -> Self {
        Self {
            world: WorldConfig::new(),
            interest: InterestConfig::EVERYTHING,
            snapshot_rate: 30,
            budget: 256,
            max_datagram: MAX_DATAGRAM,
            prediction_range: f32::INFINITY,
            timeout: Duration::from_secs(10),
            max_rewind: Duration::from_millis(500),
            first_tick: Tick(0),
        }
    }

    /// Sets the world's settings. Every client must have the same.
    #[must_use]
    pub const fn with_world(self, world: WorldConfig) -> Self {
        Self { world, ..self }
    }

    /// Sets the view distance and the line of sight. With a view distance, the work for each peer
    /// follows what is near it and not the size of the world.
    #[must_use]
    pub const fn with_interest(self, interest: InterestConfig) -> Self {
        Self { interest, ..self }
    }

    /// Sets the snapshots a second, from 1 to 240, rounded to a whole number of ticks between
    /// them, at most 60. Each is one datagram to each peer; fewer mean that errors are corrected later.
    #[must_use]
    pub const fn with_snapshot_rate(self, snapshot_rate: u32) -> Self {
        Self { snapshot_rate, ..self }
    }

    /// Sets the most that each peer is sent in any second, from 16 kbit/s up, without the transport's
    /// headers. A tenth of it is kept for bursts. Less makes fewer players predicted, and far bodies updated
    /// less often. The server sends less while a peer's link is congested. A seen body's long state is never
    /// split, so it can put one second up to 300 bytes over, which the next makes up for.
    #[must_use]
    pub const fn with_budget(self, kbit_s: u32) -> Self {
        Self { budget: kbit_s, ..self }
    }

    /// Sets the longest datagram that the transport carries, from 512 bytes to the default of 1,200. Each
    /// connection keeps to the lower of this and its client's, in both directions.
    #[must_use]
    pub const fn with_max_datagram(self, bytes: usize) -> Self {
        Self { max_datagram: bytes, ..self }
    }

    /// Sets how near, in metres, a body must be to be predicted although the player cannot meet it
    /// soon. A predicted body is drawn in the present, but costs the client its moves, and is corrected
    /// when its player surprises us. By default there is no limit. In a
    /// [level of chunks](crate::geometry::ChunkedLevel) that means 50 m, since a client must have loaded
    /// the ground under all that it predicts.
    #[must_use]
    pub const fn with_prediction_range(self, metres: f32) -> Self {
        Self { prediction_range: metres, ..self }
    }

    /// Sets for how long a peer may be silent, by default 10 s. It is counted in ticks, so a stall
    /// of the server itself drops nobody.
    #[must_use]
    pub const fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how far into the past [`Server::rewind`](super::Server::rewind) goes: 0.5 s by default,
    /// and never more than 31 snapshots. More lets a player be hit for longer after taking cover.
    #[must_use]
    pub const fn with_max_rewind(self, max_rewind: Duration) -> Self {
        Self { max_rewind, ..self }
    }

    /// Sets the tick at which the match starts.
    #[must_use]
    pub const fn with_first_tick(self, first_tick: Tick) -> Self {
        Self { first_tick, ..self }
    }

    /// The world and the area of interest check their own settings.
    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        check_rates(self.snapshot_rate, self.budget)?;
        check_limit(self.max_datagram)?;
        InvalidValue::require(self.prediction_range >= 0.0, "prediction range", "at least zero")?;
        InvalidValue::require(!self.timeout.is_zero(), "timeout", "more than zero")
    }

    /// In metres.
    pub(super) fn prediction_range_in(&self, level: &Level<'_>) -> f32 {
        let is_unset = self.prediction_range == f32::INFINITY;
        if is_unset && level.has_chunks() { RANGE_AMONG_CHUNKS } else { self.prediction_range }
    }

    /// The ticks from one snapshot to the next.
    pub(super) fn snapshot_interval(&self) -> u32 {
        snapshot_interval(self.world.tick_rate(), self.snapshot_rate)
    }

    pub(super) fn budget(&self) -> Budget {
        Budget::new(self.budget, self.world.tick_rate(), self.snapshot_rate)
    }

    pub(super) fn ticks_in(&self, time: Duration) -> f32 {
        time.as_secs_f32() * f32::from(self.world.tick_rate())
    }
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self::new()
    }
}
