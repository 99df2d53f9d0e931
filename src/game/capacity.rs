//! How much a server, a client or a playback has room for.

use super::MAX_KIND_LEN;
use crate::InvalidValue;

/// The sizes that a [`Server`](crate::net::Server), a [`Client`](crate::net::Client) and a
/// [`Playback`](crate::replay::Playback) take from the heap or a [`Lender`](crate::Lender), once.
/// One value can serve all three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    pub(crate) bodies: usize,
    pub(crate) peers: usize,
    pub(crate) visible: usize,
    pub(crate) predicted: usize,
    pub(crate) threads: usize,
    pub(crate) kinds: usize,
    pub(crate) parts: usize,
    pub(crate) checkpoints: usize,
}

impl Capacity {
    /// Room for 256 bodies, all visible and predicted, of 64 kinds with 4,096 parts, and for 16 peers.
    pub const fn new() -> Self {
        Self {
            bodies: 256,
            peers: 16,
            visible: 256,
            predicted: 256,
            threads: 1,
            kinds: 64,
            parts: 4096,
            checkpoints: 8,
        }
    }

    /// Sets how many bodies the server's world holds, with all that their [quotas](super::Quota) reserve.
    #[must_use]
    pub const fn with_bodies(self, bodies: usize) -> Self {
        Self { bodies, ..self }
    }

    /// Sets how many peers the server holds. Each takes about 89 kB, and 160 bytes for each visible
    /// body.
    #[must_use]
    pub const fn with_peers(self, peers: usize) -> Self {
        Self { peers, ..self }
    }

    /// Sets how many bodies one peer knows at a time. It must not be zero. Of more bodies, a peer
    /// knows the always relevant and then the nearest, and `crowded_out` in its stats counts the rest.
    #[must_use]
    pub const fn with_visible(self, visible: usize) -> Self {
        Self { visible, ..self }
    }

    /// Sets how many of the visible bodies a client can predict. It must not be zero. A correction may
    /// replay them all for a round trip, so this bounds the client's work, and each takes about 13 kB.
    #[must_use]
    pub const fn with_predicted(self, predicted: usize) -> Self {
        Self { predicted, ..self }
    }

    /// Sets how many jobs, from 1 to 64, a server makes of its work for the peers, once it has
    /// [workers](crate::net::Server::set_workers). Each takes about 60 bytes a body.
    #[must_use]
    pub const fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Sets how many different kinds may be in use at once. It must not be zero. A client with
    /// fewer than its server keeps the kinds that matter most, as with the visible bodies. The game's
    /// [child kinds](super::Game::child_kinds) are always in use.
    #[must_use]
    pub const fn with_kinds(self, kinds: usize) -> Self {
        Self { kinds, ..self }
    }

    /// Sets how many [part slots](crate::world::BodyBuilder::part_slots) all compounds, hulls, joints, sensor parts
    /// and movers have between them, with all that [`Game::max_parts`](super::Game::max_parts) reserves for them and for what they can spawn.
    #[must_use]
    pub const fn with_parts(self, parts: usize) -> Self {
        Self { parts, ..self }
    }

    /// Sets how many states a playback keeps between two keyframes, to rewind from. The default is 8. Each takes
    /// the length of the recording's longest keyframe, and 256 bytes for each of its bodies. With none, each
    /// frame of a rewind costs a seek.
    #[must_use]
    pub const fn with_checkpoints(self, checkpoints: usize) -> Self {
        Self { checkpoints, ..self }
    }

    /// Fails unless a peer could know its own body.
    pub(crate) fn check_room(visible: usize, kinds: usize) -> Result<(), InvalidValue> {
        InvalidValue::require(visible > 0, "the capacity for visible bodies", "at least 1")?;
        InvalidValue::require(kinds > 0, "the capacity for kinds", "at least 1")
    }

    /// How many bytes all kinds may have between them, past those of a short one each. A kind is long
    /// because it has many parts.
    pub(crate) const fn long_kind_bytes(self) -> usize {
        self.parts.saturating_mul(64).saturating_add(MAX_KIND_LEN)
    }

    /// The most bytes that a saved match of this size takes, with room to spare.
    pub(crate) fn saved_len(self) -> usize {
        /// The world's settings and the shared data.
        const FIXED: usize = 1 << 10;
        const BODY: usize = 1 << 10;
        const KIND: usize = 8 << 10;
        const PART: usize = 64;
        let shares = [(self.bodies, BODY), (self.kinds, KIND), (self.parts, PART)];
        shares
            .into_iter()
            .map(|(count, each)| count.saturating_mul(each))
            .fold(self.long_kind_bytes().saturating_add(FIXED), usize::saturating_add)
    }
}

impl Default for Capacity {
    fn default() -> Self {
        Self::new()
    }
}
