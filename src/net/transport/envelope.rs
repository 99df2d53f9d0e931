//! The checksum and protocol number with which every datagram starts.
//!
//! They are the same in every protocol, and so is a *refusal*: an envelope with nothing in it, by
//! which a server tells a client that it speaks another protocol.

use super::wire::{PROTOCOL, PacketError};
use crate::InvalidValue;
use crate::format::{CHECKSUM_LEN, CRC, Reader, Writer};

/// No datagram is longer, in bytes. It passes the Internet unfragmented, with room for the headers
/// and encryption of a transport.
pub const MAX_DATAGRAM: usize = 1200;

/// A limit on the length is never lower, so that any one body's update fits.
pub(crate) const LEAST_LIMIT: usize = 512;

pub(crate) fn check_limit(limit: usize) -> Result<(), InvalidValue> {
    let is_usable = (LEAST_LIMIT..=MAX_DATAGRAM).contains(&limit);
    InvalidValue::require(is_usable, "the longest datagram", "from 512 to 1,200 bytes")
}

/// Fills `buffer` with a datagram whose contents `write` supplies, if they fit.
pub(crate) fn seal(buffer: &mut [u8], write: impl FnOnce(&mut Writer<'_>)) -> Option<&[u8]> {
    let mut out = Writer::after(buffer, CHECKSUM_LEN);
    out.put(&PROTOCOL);
    write(&mut out);
    let len = out.fitted().ok()?;
    let (checksum, rest) = buffer[..len].split_at_mut(CHECKSUM_LEN);
    checksum.copy_from_slice(&CRC.checksum(rest).to_le_bytes());
    Some(&buffer[..len])
}

/// Checks the envelope of a datagram that may have `limit` bytes, and returns a reader of its contents.
pub(crate) fn open(datagram: &[u8], limit: usize) -> Result<Reader<'_>, PacketError> {
    if datagram.len() > limit {
        return Err(PacketError::TooLong);
    }
    let mut reader = Reader::new(datagram);
    if reader.u32()? != CRC.checksum(reader.rest()) {
        return Err(PacketError::Checksum);
    }
    match reader.u8()? {
        PROTOCOL => Ok(reader),
        other => Err(PacketError::Protocol(other)),
    }
}

/// Whether a datagram is whole, of another protocol, and empty.
pub(crate) fn is_refusal(datagram: &[u8]) -> bool {
    datagram.len() == CHECKSUM_LEN + size_of_val(&PROTOCOL)
        && matches!(open(datagram, MAX_DATAGRAM), Err(PacketError::Protocol(_)))
}
