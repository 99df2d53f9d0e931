//! The types of the datagrams that the parts for another engine send.

use super::envelope::open;
use super::wire::{PacketError, require};
use crate::format::{CHECKSUM_LEN, Reader};

pub(crate) const MOVES: u8 = 7;
pub(crate) const VERDICT: u8 = 8;
pub(crate) const SNAPSHOT: u8 = 9;
pub(crate) const RECEIPT: u8 = 10;

/// Which pair of parts a datagram is for, so that both pairs can share one socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// A [`Predictor`](crate::net::Predictor) or a [`MoveAuthority`](crate::net::MoveAuthority).
    Moves,
    /// A [`Replica`](crate::net::Replica) or a [`Replicator`](crate::net::Replicator).
    Entities,
}

impl Route {
    /// That of `datagram`, if it looks like one of theirs. The part that is given it still checks it.
    pub fn of(datagram: &[u8]) -> Option<Self> {
        match *datagram.get(CHECKSUM_LEN + 1)? {
            MOVES | VERDICT => Some(Self::Moves),
            SNAPSHOT | RECEIPT => Some(Self::Entities),
            _ => None,
        }
    }
}

/// Checks the envelope and the type of a datagram, and returns a reader of the rest.
pub(crate) fn open_as(sort: u8, datagram: &[u8], limit: usize) -> Result<Reader<'_>, PacketError> {
    let mut from = open(datagram, limit)?;
    require(from.u8()? == sort, "type").map(|()| from)
}
