//! The name by which the host knows a peer.

/// Names one connection to a [`Server`](super::Server). It is never valid again once removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PeerId {
    pub(super) index: usize,
    pub(super) serial: u64,
}

impl PeerId {
    /// A number below the server's peer capacity, for the host's own table of addresses. A new peer
    /// takes the lowest that is free.
    pub const fn index(self) -> usize {
        self.index
    }

    /// Which of the server's connections it is. With the index, it is the whole id.
    pub const fn serial(self) -> u64 {
        self.serial
    }

    /// An id from its [`index`](Self::index) and [`serial`](Self::serial), for a host that keeps
    /// ids as plain numbers. A server refuses one that it did not issue.
    pub const fn from_parts(index: usize, serial: u64) -> Self {
        Self { index, serial }
    }
}
