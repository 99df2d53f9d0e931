//! The fields of a datagram, and why one is refused.

use core::fmt;

use serde::de::DeserializeOwned;

use super::connection::Mismatch;
use crate::Tick;
use crate::format::{Reader, Writer};

/// Raised with every change to the layout of a datagram.
pub(crate) const PROTOCOL: u8 = 3;
/// Why a datagram was refused. A refused datagram changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PacketError {
    /// It is longer than the receiver's settings allow, or than [`MAX_DATAGRAM`](crate::net::MAX_DATAGRAM).
    TooLong,
    /// It ends before its contents do.
    Truncated,
    /// Its checksum is wrong: it was damaged, or is not ours.
    Checksum,
    /// It is in this other version of the protocol. A server tells a new client so.
    Protocol(u8),
    /// It is from a client that cannot play this match. The server answers it with the reason.
    Mismatch(Mismatch),
    /// It belongs to another connection.
    WrongSession,
    /// The server has no such peer.
    UnknownPeer,
    /// The named field has a value that no honest sender writes.
    Malformed(&'static str),
}

impl fmt::Display for PacketError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => f.write_str("the datagram is over the limit on its length"),
            Self::Truncated => f.write_str("the datagram is cut short"),
            Self::Checksum => f.write_str("the datagram's checksum is wrong"),
            Self::Protocol(other) => write!(f, "the datagram is protocol {other}, not {PROTOCOL}"),
            Self::Mismatch(cause) => cause.fmt(f),
            Self::WrongSession => f.write_str("the datagram belongs to another connection"),
            Self::UnknownPeer => f.write_str("the datagram's peer is not on this server"),
            Self::Malformed(field) => write!(f, "the datagram has a bad {field}"),
        }
    }
}

impl core::error::Error for PacketError {}

/// Fails with [`PacketError::Malformed`] unless `holds`.
pub(crate) fn require(holds: bool, field: &'static str) -> Result<(), PacketError> {
    if holds { Ok(()) } else { Err(PacketError::Malformed(field)) }
}

/// Fixed-width numbers are little-endian.
impl Writer<'_> {
    pub(crate) fn u16(&mut self, value: u16) {
        self.bytes(&value.to_le_bytes());
    }

    pub(crate) fn u32(&mut self, value: u32) {
        self.bytes(&value.to_le_bytes());
    }
}

/// These name a field where the stored formats give an offset.
impl Reader<'_> {
    fn fixed<const N: usize>(&mut self) -> Result<[u8; N], PacketError> {
        self.array().ok_or(PacketError::Truncated)
    }

    pub(crate) fn u8(&mut self) -> Result<u8, PacketError> {
        self.fixed().map(u8::from_le_bytes)
    }

    pub(crate) fn u16(&mut self) -> Result<u16, PacketError> {
        self.fixed().map(u16::from_le_bytes)
    }

    pub(crate) fn u32(&mut self) -> Result<u32, PacketError> {
        self.fixed().map(u32::from_le_bytes)
    }

    pub(crate) fn tick(&mut self) -> Result<Tick, PacketError> {
        self.u32().map(Tick)
    }

    /// Reads a value in postcard.
    pub(crate) fn value<T: DeserializeOwned>(
        &mut self,
        field: &'static str,
    ) -> Result<T, PacketError> {
        self.take().or(Err(PacketError::Malformed(field)))
    }

    /// Reads a value that takes all that is left.
    pub(crate) fn only_value<T: DeserializeOwned>(
        self,
        field: &'static str,
    ) -> Result<T, PacketError> {
        self.take_last().or(Err(PacketError::Malformed(field)))
    }

    /// Reads what [`Writer::section`] wrote.
    pub(crate) fn part(&mut self) -> Result<Self, PacketError> {
        self.section().or(Err(PacketError::Truncated))
    }

    /// Fails if bytes are left over.
    pub(crate) fn end(self) -> Result<(), PacketError> {
        require(self.is_empty(), "length")
    }
}
