//! What a part keeps for each peer, by the host's index.

use core::time::Duration;

use super::transport::session::Session;
use super::{PacketError, PartError};
use crate::InvalidValue;
use crate::math::Digest;
use crate::storage::{Source, Storage};

const MAX_PEERS: usize = 1 << 16;

pub(super) struct PeerTable<'a, Row> {
    places: Storage<'a, Place<Row>>,
    /// When the first session was needed. It sets this table's sessions apart from those of an earlier run.
    epoch: Option<Duration>,
}

struct Place<Row> {
    row: Option<Row>,
    connections: u32,
    /// Whether the peer has yet to use its session.
    is_offered: bool,
}

impl<'a, Row> PeerTable<'a, Row> {
    pub(super) fn new(peers: usize, source: &mut impl Source<'a>) -> Result<Self, PartError> {
        InvalidValue::require(peers <= MAX_PEERS, "peers", "at most 65,536")?;
        let places = source.take(peers, || Place { row: None, connections: 0, is_offered: true });
        Ok(Self { places: places.ok_or(PartError::OutOfMemory)?, epoch: None })
    }

    pub(super) fn connect(&mut self, peer: usize, row: Row) -> Result<(), PartError> {
        let beyond = InvalidValue::new("a peer's index", "under the number of peers");
        let place = self.places.get_mut(peer).ok_or(beyond)?;
        (place.row, place.is_offered) = (Some(row), true);
        place.connections = place.connections.wrapping_add(1);
        Ok(())
    }

    pub(super) fn disconnect(&mut self, peer: usize) -> bool {
        self.places.get_mut(peer).and_then(|place| place.row.take()).is_some()
    }

    pub(super) fn session(&mut self, peer: usize, now: Duration) -> Result<Session, PartError> {
        self.get_mut(peer)?;
        let (epoch, place) = (self.epoch.get_or_insert(now), &self.places[peer]);
        let first =
            Digest::new().write_u64(epoch.as_nanos() as u64).write_u32(peer as u32).finish();
        Ok(Session::new((first as u32).wrapping_add(place.connections), place.is_offered))
    }

    /// The row of a peer that has sent a datagram in `session`, which must be its own.
    pub(super) fn claim(
        &mut self,
        peer: usize,
        session: Session,
        now: Duration,
    ) -> Result<&mut Row, PartError> {
        if self.session(peer, now)?.taken() != session {
            return Err(PacketError::WrongSession.into());
        }
        self.places[peer].is_offered = false;
        self.get_mut(peer)
    }

    pub(super) fn get(&self, peer: usize) -> Option<&Row> {
        self.places.get(peer)?.row.as_ref()
    }

    pub(super) fn get_mut(&mut self, peer: usize) -> Result<&mut Row, PartError> {
        let row = self.places.get_mut(peer).and_then(|place| place.row.as_mut());
        row.ok_or(PartError::NoSuchPeer(peer))
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.places.iter_mut().filter_map(|place| place.row.as_mut())
    }
}
