//! The checksum and protocol number with which every datagram starts.
//!
//! They are the same in every protocol, and so is a *refusal*: an envelope with nothing in it, by
//! which a server tells a client that it speaks another protocol.

use super::wire::{NoRoom, PacketError, Reader, Writer};
use crate::format::{CHECKSUM_LEN, CRC};

/// No datagram is longer, in bytes. It passes the Internet unfragmented, with room for the headers
/// and encryption of a transport.
pub const MAX_DATAGRAM: usize = 1200;

/// Raised with every change to the layout of a datagram.
pub(super) const PROTOCOL: u8 = 3;

/// Fills `buffer` with a datagram whose contents `write` supplies.
pub(super) fn seal(
    buffer: &mut [u8; MAX_DATAGRAM],
    write: impl FnOnce(&mut Writer<'_>) -> Result<(), NoRoom>,
) -> Result<&[u8], NoRoom> {
    let (checksum, rest) = buffer.split_at_mut(CHECKSUM_LEN);
    let mut writer = Writer::new(rest);
    writer.u8(PROTOCOL)?;
    write(&mut writer)?;
    checksum.copy_from_slice(&CRC.checksum(writer.written()).to_le_bytes());
    let len = CHECKSUM_LEN + writer.len();
    Ok(&buffer[..len])
}

/// Checks a datagram's envelope, and returns a reader of its contents.
pub(super) fn open(datagram: &[u8]) -> Result<Reader<'_>, PacketError> {
    if datagram.len() > MAX_DATAGRAM {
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
pub(super) fn is_refusal(datagram: &[u8]) -> bool {
    datagram.len() == CHECKSUM_LEN + size_of_val(&PROTOCOL)
        && matches!(open(datagram), Err(PacketError::Protocol(_)))
}
