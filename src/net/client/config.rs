//! A client's settings.

use crate::InvalidValue;
use crate::world::WorldConfig;

/// The settings of a [`Client`](super::Client).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClientConfig {
    pub(super) world: WorldConfig,
    input_margin: u32,
}

impl ClientConfig {
    /// The default world, and an input margin of one tick.
    pub const fn new() -> Self {
        Self { world: WorldConfig::new(), input_margin: 1 }
    }

    /// Sets the world's settings, which must be the server's.
    #[must_use]
    pub const fn with_world(self, world: WorldConfig) -> Self {
        Self { world, ..self }
    }

    /// Sets how many ticks early, from 1 to 16, inputs should reach the server, on top of what
    /// frame time and jitter need. Each tick rides out one more lost datagram in a row, and makes
    /// the client guess one tick more of the other players.
    #[must_use]
    pub const fn with_input_margin(self, ticks: u32) -> Self {
        Self { input_margin: ticks, ..self }
    }

    pub(super) fn input_margin(&self) -> Result<u32, InvalidValue> {
        let is_fine = (1..=16).contains(&self.input_margin);
        InvalidValue::require(is_fine, "input margin", "from 1 to 16 ticks")?;
        Ok(self.input_margin)
    }
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self::new()
    }
}
