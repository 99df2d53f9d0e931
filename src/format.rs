//! The cursors that write and read bytes, and the framing that all stored formats share: a magic, a
//! version, and checksummed chunks with postcard inside. `docs/formats.md` gives the layout.

use core::fmt;

use crc::{Crc, Table};
use postcard::ser_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Sixteen tables take 16 kB, and are five times as fast as one.
const CRC_TABLES: usize = if cfg!(target_os = "none") { 1 } else { 16 };
pub(crate) static CRC: Crc<u32, Table<CRC_TABLES>> =
    Crc::<u32, Table<CRC_TABLES>>::new(&crc::CRC_32_ISCSI);

/// The bytes of a chunk before its payload, and after it.
const CHUNK_PREFIX_LEN: usize = 8;
pub(crate) const CHECKSUM_LEN: usize = 4;

/// Four bytes that name a format or a kind of chunk.
pub(crate) type Tag = [u8; 4];

/// Why stored bytes could not be read. Offsets count bytes from their start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FormatError {
    /// The bytes do not start with this format's magic.
    WrongMagic,
    /// The bytes were written by a later release.
    UnknownVersion(u16),
    /// The bytes end inside the header or chunk that starts at `offset`.
    Truncated {
        /// Where that header or chunk starts.
        offset: usize,
    },
    /// The chunk at `offset` does not match its checksum.
    Corrupt {
        /// Where that chunk starts.
        offset: usize,
    },
    /// The bytes at `offset` are not what the format allows there.
    Malformed {
        /// Where they start.
        offset: usize,
    },
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongMagic => f.write_str("the data is not in this format"),
            Self::UnknownVersion(version) => write!(f, "format version {version} is not known"),
            Self::Truncated { offset } => write!(f, "the data is cut short after byte {offset}"),
            Self::Corrupt { offset } => write!(f, "the chunk at byte {offset} fails its checksum"),
            Self::Malformed { offset } => write!(f, "the data at byte {offset} is malformed"),
        }
    }
}

impl core::error::Error for FormatError {}

/// What was to be written does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NoRoom;

/// Writes into a buffer, and goes on counting when the buffer is full.
pub(crate) struct Writer<'a> {
    buffer: &'a mut [u8],
    len: usize,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(buffer: &'a mut [u8]) -> Self {
        Self::after(buffer, 0)
    }

    /// Goes on after the first `len` bytes.
    pub(crate) fn after(buffer: &'a mut [u8], len: usize) -> Self {
        Self { buffer, len }
    }

    /// How many bytes were written, or would have been.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// How many more would fit.
    pub(crate) fn room(&self) -> usize {
        self.buffer.len().saturating_sub(self.len)
    }

    /// The length, if all has fitted.
    pub(crate) fn fitted(&self) -> Result<usize, NoRoom> {
        if self.len <= self.buffer.len() { Ok(self.len) } else { Err(NoRoom) }
    }

    /// Nothing, unless all has fitted.
    pub(crate) fn written(&self) -> &[u8] {
        self.buffer.get(..self.len).unwrap_or_default()
    }

    /// Takes back all but the first `len` bytes.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Lends `write` all the room, and counts as many bytes as it returns.
    pub(crate) fn fill(&mut self, write: impl FnOnce(&mut [u8]) -> usize) {
        self.len += write(self.buffer.get_mut(self.len..).unwrap_or_default());
    }

    #[inline]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.overwrite(self.len, bytes);
        self.len += bytes.len();
    }

    /// Writes a value that postcard is known to encode.
    #[inline]
    pub(crate) fn put(&mut self, value: &impl Serialize) {
        let encoded = postcard::serialize_with_flavor(value, self);
        debug_assert!(encoded.is_ok());
    }

    pub(crate) fn header(&mut self, magic: Tag, version: u16) {
        self.bytes(&magic);
        self.bytes(&version.to_le_bytes());
    }

    /// Writes a chunk whose payload, of under 4 GiB, is whatever `payload` writes.
    pub(crate) fn chunk(&mut self, tag: Tag, payload: impl FnOnce(&mut Self)) {
        let start = self.open_chunk(tag);
        payload(self);
        self.close_chunk(start);
    }

    /// Starts a chunk, and returns where.
    pub(crate) fn open_chunk(&mut self, tag: Tag) -> usize {
        self.bytes(&tag);
        self.bytes(&[0; 4]);
        self.len - CHUNK_PREFIX_LEN
    }

    /// Ends the chunk that was opened at `start`.
    pub(crate) fn close_chunk(&mut self, start: usize) {
        let payload_len = (self.len - start - CHUNK_PREFIX_LEN) as u32;
        self.overwrite(start + size_of::<Tag>(), &payload_len.to_le_bytes());
        let checksum = self.buffer.get(start..self.len).map_or(0, |chunk| CRC.checksum(chunk));
        self.bytes(&checksum.to_le_bytes());
    }

    /// Writes a varint length, and then that many bytes of whatever `contents` writes.
    pub(crate) fn section(&mut self, contents: impl FnOnce(&mut Self)) {
        let start = self.len;
        contents(self);
        let len = (self.len - start) as u32;
        // The length is known last, so it is written last and turned to the front.
        self.put(&len);
        if let Some(section) = self.buffer.get_mut(start..self.len) {
            section.rotate_left(len as usize);
        }
    }

    #[inline]
    fn overwrite(&mut self, offset: usize, bytes: &[u8]) {
        if let Some(place) = self.buffer.get_mut(offset..offset + bytes.len()) {
            place.copy_from_slice(bytes);
        }
    }
}

impl Flavor for &mut Writer<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.bytes(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// Reads bytes that may be damaged. What it decodes still has to be checked for range.
#[derive(Clone)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self::at(bytes, 0)
    }

    /// Reads from `offset` on.
    pub(crate) fn at(bytes: &'a [u8], offset: usize) -> Self {
        Self { rest: bytes.get(offset..).unwrap_or_default(), offset }
    }

    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// Reads a value that takes all that is left.
    pub(crate) fn take_last<T: DeserializeOwned>(mut self) -> Result<T, FormatError> {
        let value = self.take()?;
        self.finish().map(|()| value)
    }

    /// Reads what [`Writer::section`] wrote, and returns a reader of its contents.
    pub(crate) fn section(&mut self) -> Result<Self, FormatError> {
        let len = self.take::<u32>()?;
        self.split(len as usize).ok_or(self.malformed())
    }

    #[inline]
    pub(crate) fn take<T: DeserializeOwned>(&mut self) -> Result<T, FormatError> {
        let (value, rest) = postcard::take_from_bytes(self.rest).map_err(|_| self.malformed())?;
        self.offset += self.rest.len() - rest.len();
        self.rest = rest;
        Ok(value)
    }

    /// Fails unless `holds`, blaming the present offset.
    #[inline]
    pub(crate) fn require(&self, holds: bool) -> Result<(), FormatError> {
        if holds { Ok(()) } else { Err(self.malformed()) }
    }

    /// Fails if bytes are left over.
    pub(crate) fn finish(&self) -> Result<(), FormatError> {
        self.require(self.rest.is_empty())
    }

    /// Reads the magic and returns the version, which is from 1 to `newest`.
    pub(crate) fn header(&mut self, magic: Tag, newest: u16) -> Result<u16, FormatError> {
        let truncated = FormatError::Truncated { offset: self.offset };
        if self.array().ok_or(truncated)? != magic {
            return Err(FormatError::WrongMagic);
        }
        let version = u16::from_le_bytes(self.array().ok_or(truncated)?);
        if (1..=newest).contains(&version) {
            Ok(version)
        } else {
            Err(FormatError::UnknownVersion(version))
        }
    }

    /// Reads a chunk that must have this tag, and returns a reader of its payload.
    pub(crate) fn chunk(&mut self, expected: Tag) -> Result<Self, FormatError> {
        let misplaced = self.malformed();
        let (tag, payload) = self.any_chunk()?;
        if tag == expected { Ok(payload) } else { Err(misplaced) }
    }

    /// Reads a chunk, and returns its tag and a reader of its payload.
    pub(crate) fn any_chunk(&mut self) -> Result<(Tag, Self), FormatError> {
        let Self { rest: whole, offset } = *self;
        let chunk = self.unchecked_chunk().ok_or(FormatError::Truncated { offset })?;
        let (covered, checksum) = whole.split_at(self.offset - offset - CHECKSUM_LEN);
        if checksum.starts_with(&CRC.checksum(covered).to_le_bytes()) {
            Ok(chunk)
        } else {
            Err(FormatError::Corrupt { offset })
        }
    }

    /// As [`Self::any_chunk`], for a chunk whose checksum has been checked before.
    pub(crate) fn unchecked_chunk(&mut self) -> Option<(Tag, Self)> {
        let (tag, len) = (self.array()?, u32::from_le_bytes(self.array()?));
        let payload = self.split(len as usize)?;
        self.split(CHECKSUM_LEN).map(|_| (tag, payload))
    }

    pub(crate) fn malformed(&self) -> FormatError {
        FormatError::Malformed { offset: self.offset }
    }

    /// Takes the next `len` bytes, if there are so many, and returns a reader of them.
    pub(crate) fn split(&mut self, len: usize) -> Option<Self> {
        let front = Self { rest: self.rest.split_off(..len)?, offset: self.offset };
        self.offset += len;
        Some(front)
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.split(N)?.rest.try_into().ok()
    }
}
