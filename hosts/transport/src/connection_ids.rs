//! The ids that route packets to their connections.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use quinn_proto::{ConnectionId, ConnectionIdGenerator, RandomConnectionIdGenerator};

/// quinn keeps 30 bytes of a packet for itself, so this leaves the 1,200 of backspin's longest datagram. Ids are no secret.
/// A connection has up to eight, and 3,072 connections take under half of all there are.
const SHORT_LEN: usize = 2;
/// quinn makes sure that a connection's ids are unused, but not the one in a Retry packet. A short one would often be
/// another player's. It is only used in long headers, which give its length.
const RETRY_LEN: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct ConnectionIds {
    is_for_retry: Arc<AtomicBool>,
}

impl ConnectionIds {
    /// Any id that this or a clone makes during `retry` is a long one.
    pub(crate) fn for_retry<T>(&self, retry: impl FnOnce() -> T) -> T {
        self.is_for_retry.store(true, Ordering::Relaxed);
        let result = retry();
        self.is_for_retry.store(false, Ordering::Relaxed);
        result
    }
}

impl ConnectionIdGenerator for ConnectionIds {
    fn generate_cid(&mut self) -> ConnectionId {
        let len = if self.is_for_retry.load(Ordering::Relaxed) { RETRY_LEN } else { SHORT_LEN };
        RandomConnectionIdGenerator::new(len).generate_cid()
    }

    fn cid_len(&self) -> usize {
        SHORT_LEN
    }

    fn cid_lifetime(&self) -> Option<Duration> {
        None
    }
}
