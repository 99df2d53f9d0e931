//! What a part keeps for each peer, by the host's index.

use super::PartError;
use crate::InvalidValue;
use crate::storage::{Source, Storage};

const MAX_PEERS: usize = 1 << 16;

pub(super) struct PeerTable<'a, Row>(Storage<'a, Option<Row>>);

impl<'a, Row> PeerTable<'a, Row> {
    pub(super) fn new(peers: usize, source: &mut impl Source<'a>) -> Result<Self, PartError> {
        InvalidValue::require(peers <= MAX_PEERS, "peers", "at most 65,536")?;
        source.take(peers, || None).map(Self).ok_or(PartError::OutOfMemory)
    }

    pub(super) fn connect(&mut self, peer: usize, row: Row) -> Result<(), PartError> {
        let beyond = InvalidValue::new("a peer's index", "under the number of peers");
        *self.0.get_mut(peer).ok_or(beyond)? = Some(row);
        Ok(())
    }

    pub(super) fn disconnect(&mut self, peer: usize) -> bool {
        self.0.get_mut(peer).and_then(Option::take).is_some()
    }

    pub(super) fn get(&self, peer: usize) -> Option<&Row> {
        self.0.get(peer)?.as_ref()
    }

    pub(super) fn get_mut(&mut self, peer: usize) -> Result<&mut Row, PartError> {
        self.0.get_mut(peer).and_then(Option::as_mut).ok_or(PartError::NoSuchPeer(peer))
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.0.iter_mut().flatten()
    }
}
