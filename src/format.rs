//! The framing that all stored formats share: a magic, a version, and checksummed chunks with
//! postcard inside. `docs/formats.md` gives the layout.

use core::fmt;

use postcard::ser_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);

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

/// Writes into a buffer, and goes on counting when the buffer is full.
pub(crate) struct Writer<'a> {
    buffer: &'a mut [u8],
    len: usize,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, len: 0 }
    }

    /// How many bytes were written, or would have been.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.overwrite(self.len, bytes);
        self.len += bytes.len();
    }

    /// Writes one of our own values, all of which postcard can encode.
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
        let start = self.len;
        self.bytes(&tag);
        self.bytes(&[0; 4]);
        let payload_start = self.len;
        payload(self);
        self.overwrite(start + tag.len(), &((self.len - payload_start) as u32).to_le_bytes());
        let checksum = self.buffer.get(start..self.len).map_or(0, |chunk| CRC.checksum(chunk));
        self.bytes(&checksum.to_le_bytes());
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
        Self { rest: bytes, offset: 0 }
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
        let Self { rest: whole, offset } = *self;
        let truncated = FormatError::Truncated { offset };
        let tag = self.array().ok_or(truncated)?;
        let len = u32::from_le_bytes(self.array().ok_or(truncated)?);
        let payload_offset = self.offset;
        let payload = self.slice(len as usize).ok_or(truncated)?;
        let checksum = CRC.checksum(&whole[..self.offset - offset]);
        if u32::from_le_bytes(self.array().ok_or(truncated)?) != checksum {
            return Err(FormatError::Corrupt { offset });
        }
        if tag != expected {
            return Err(FormatError::Malformed { offset });
        }
        Ok(Self { rest: payload, offset: payload_offset })
    }

    pub(crate) fn malformed(&self) -> FormatError {
        FormatError::Malformed { offset: self.offset }
    }

    fn slice(&mut self, len: usize) -> Option<&'a [u8]> {
        let slice = self.rest.split_off(..len)?;
        self.offset += len;
        Some(slice)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.slice(N)?.try_into().ok()
    }
}
