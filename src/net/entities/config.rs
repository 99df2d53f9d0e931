//! The settings that a replicator and its replicas share.

use crate::InvalidValue;
use crate::math::Digest;
use crate::net::MAX_DATAGRAM;
use crate::net::parts::time::checked_tick_rate;
use crate::net::transport::envelope::check_limit;
use crate::net::transport::pacer::{Budget, check_rates};

const MAX_COUNT: usize = 1 << 20;

/// The settings of a [`Replicator`](super::Replicator) and its [`Replica`](super::Replica)s. Give all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReplicationConfig {
    pub(super) tick_rate: u16,
    pub(super) snapshot_rate: u32,
    budget: u32,
    pub(super) max_datagram: usize,
    pub(super) entities: usize,
    pub(super) known: usize,
    pub(super) kinds: usize,
}

impl ReplicationConfig {
    /// 60 ticks, 30 snapshots and 256 kbit a second, and room for 1,024 entities of 64 kinds.
    pub const fn new() -> Self {
        Self {
            tick_rate: 60,
            snapshot_rate: 30,
            budget: 256,
            max_datagram: MAX_DATAGRAM,
            entities: 1024,
            known: 1024,
            kinds: 64,
        }
    }

    /// Sets the ticks per second, from 20 to 240.
    #[must_use]
    pub const fn with_tick_rate(self, tick_rate: u16) -> Self {
        Self { tick_rate, ..self }
    }

    /// Sets the snapshots a second, from 1 to 240, rounded to a whole number of ticks between them, at most 60.
    #[must_use]
    pub const fn with_snapshot_rate(self, snapshot_rate: u32) -> Self {
        Self { snapshot_rate, ..self }
    }

    /// Sets the most that each peer is sent in any second, from 16 kbit/s up, without the transport's headers. With
    /// less, far entities are updated less often. Less is sent while a peer's link is congested. An entity's fields
    /// are never split, so long ones can put one second up to 400 bytes over, which the next makes up for.
    #[must_use]
    pub const fn with_budget(self, kbit_s: u32) -> Self {
        Self { budget: kbit_s, ..self }
    }

    /// Sets the longest datagram that the transport carries, from 512 bytes to the default of 1,200.
    #[must_use]
    pub const fn with_max_datagram(self, bytes: usize) -> Self {
        Self { max_datagram: bytes, ..self }
    }

    /// Sets how many entities there may be, and how many of them one peer may know, each from 1 to 2²⁰. A peer that
    /// may see more knows the nearest. A replicator takes 4 kB for each entity, and 80 bytes for each that each peer
    /// may know. A replica takes 1.2 kB for each of those.
    #[must_use]
    pub const fn with_entities(self, in_all: usize, known_to_a_peer: usize) -> Self {
        Self { entities: in_all, known: known_to_a_peer, ..self }
    }

    /// Sets how many different kinds the entities may have at one time, from 1 to 2²⁰.
    #[must_use]
    pub const fn with_kinds(self, kinds: usize) -> Self {
        Self { kinds, ..self }
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        checked_tick_rate(self.tick_rate)?;
        check_rates(self.snapshot_rate, self.budget)?;
        for (count, name) in
            [(self.entities, "entities"), (self.known, "known entities"), (self.kinds, "kinds")]
        {
            InvalidValue::require((1..=MAX_COUNT).contains(&count), name, "from 1 to 1,048,576")?;
        }
        check_limit(self.max_datagram)
    }

    pub(super) fn budget(&self) -> Budget {
        Budget::new(self.budget, self.tick_rate, self.snapshot_rate)
    }

    pub(super) fn dt(&self) -> f32 {
        1.0 / f32::from(self.tick_rate)
    }

    /// A hash of what both ends must agree on.
    pub(super) fn terms(&self) -> u16 {
        let mut digest = Digest::new();
        digest
            .write_u32(self.tick_rate.into())
            .write_u32(self.known as u32)
            .write_u32(self.kinds as u32);
        digest.finish() as u16
    }
}

impl Default for ReplicationConfig {
    fn default() -> Self {
        Self::new()
    }
}
