//! The times that both sides keep to.

use std::time::Duration;

use backspin::Tick;
use backspin::math::Position;
use serde::{Deserialize, Serialize};

/// The sleep between frames.
pub(super) const FRAME: Duration = Duration::from_millis(1);
/// How long either side waits past the end of the match for the other.
pub(super) const OVERTIME: Duration = Duration::from_secs(10);

/// The server's message to each client that joins.
#[derive(Serialize, Deserialize)]
pub(super) struct Schedule {
    pub(super) game: String,
    pub(super) quiet_from: Tick,
    pub(super) end: Tick,
    /// Where its player is, so that it can load the ground there.
    pub(super) start: Position,
}
