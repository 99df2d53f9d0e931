//! Tells the datagrams of one connection of the parts from those of another.
//!
//! The server's end *offers* a new session with each `connect`, until the client's end has used it. A client takes an
//! offer in place of the session that it has, so it outlives a reconnection or a new server. A late datagram of an old
//! session is no offer, or else one that counts lower.

use super::wire::PacketError;
use crate::format::{Reader, Writer};

/// An offer up to this many sessions before a client's own is a late one.
const LATE_SESSIONS: u32 = 16;

/// An id of 31 bits, above the bit that says whether it is on offer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Session(u32);

impl Session {
    /// That of a client which has none.
    pub(crate) const NONE: Self = Self(1);

    pub(crate) const fn new(id: u32, is_offered: bool) -> Self {
        Self(id << 1 | is_offered as u32)
    }

    /// As a client has it and sends it.
    pub(crate) const fn taken(self) -> Self {
        Self(self.0 & !1)
    }

    pub(crate) const fn is_offered(self) -> bool {
        self.0 & 1 != 0
    }

    /// Whether a client that has this session must start afresh with `heard`.
    pub(crate) fn gives_way_to(self, heard: Self) -> Result<bool, PacketError> {
        match self.0.wrapping_sub(heard.taken().0) >> 1 {
            _ if self == Self::NONE => Ok(true),
            0 => Ok(false),
            behind if heard.is_offered() && behind > LATE_SESSIONS => Ok(true),
            _ => Err(PacketError::WrongSession),
        }
    }

    pub(crate) fn write(self, out: &mut Writer<'_>) {
        out.u32(self.0);
    }

    pub(crate) fn read(from: &mut Reader<'_>) -> Result<Self, PacketError> {
        from.u32().map(Self)
    }
}
