//! What a client measures.

use core::time::Duration;

use crate::math::max;

/// Running totals for a [`Client`](super::Client). Times are the host's `now`.
///
/// A *correction* is a snapshot in which a body that was already being predicted differs, in any
/// bit, from the prediction stored for that tick. Any other snapshot that is compared is an
/// *approval*. The first is not compared, nor is one that a newer one overtakes between advances.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClientStats {
    /// The mean round trip, without the time for which the server held its answer.
    pub ping: Duration,
    /// The mean deviation of the round trip.
    pub jitter: Duration,
    /// The recent share of the server's datagrams that never came, from 0 to 1.
    pub loss: f32,
    /// How far behind the arriving snapshots the bodies that are only seen are drawn.
    pub interpolation_delay: Duration,
    /// How many ticks the prediction is past the confirmed world, which a correction replays.
    pub ticks_ahead: u32,
    /// How many bodies the newest snapshot left out, because the client's
    /// [`Capacity`](crate::net::Capacity) has too few places for visible bodies or for kinds.
    pub crowded_out: u32,
    /// Snapshots accepted.
    pub snapshots: u64,
    /// Snapshots that agreed with the prediction.
    pub approvals: u64,
    /// Snapshots that did not.
    pub corrections: u64,
    /// The furthest that a body was from its prediction in the last correction, in metres. A
    /// teleport is a correction, but its distance does not count.
    pub latest_correction: f32,
    /// The greatest of those so far.
    pub largest_correction: f32,
    /// Ticks simulated again, for some bodies or all: after corrections, and when the predicted set or a
    /// guess changed.
    pub ticks_replayed: u64,
    /// The same, counted once for each body that was replayed.
    pub moves_replayed: u64,
    /// How often the confirmed world did not come to the server's hash. Anything but zero is a fault in the
    /// game, of which [`poll_desync`](super::Client::poll_desync) tells more.
    pub wrong_hashes: u64,
    /// Bytes of datagrams to the server.
    pub bytes_sent: u64,
    /// Bytes of accepted datagrams from the server.
    pub bytes_received: u64,
    /// When a snapshot was last compared.
    pub last_snapshot: Option<Duration>,
    /// When one was last a correction.
    pub last_correction: Option<Duration>,
    /// Events that were never reported, because one advance found over 24 for each body that the client
    /// can predict.
    pub events_dropped: u64,
    /// The game's messages that the server has not acknowledged. Once the connection has ended,
    /// this many of the last ones may not have arrived.
    pub undelivered_messages: u32,
}

impl ClientStats {
    /// Counts a comparison. `error` is in metres, and `None` for an approval.
    pub(super) fn count_comparison(&mut self, now: Duration, error: Option<f32>) {
        self.last_snapshot = Some(now);
        let Some(error) = error else {
            self.approvals += 1;
            return;
        };
        self.corrections += 1;
        self.last_correction = Some(now);
        self.latest_correction = error;
        self.largest_correction = max(self.largest_correction, error);
    }
}
