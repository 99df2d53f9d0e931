//! An entity's own data, cut into fields so that only those that have changed are sent.
//!
//! postcard hands over each number of a value in one piece, so those pieces are the fields. A longer piece, such as a
//! string or the bytes of a C struct, is cut into words. Were postcard to cut otherwise, more would be sent, and it
//! would still arrive whole.

use postcard::ser_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::InvalidValue;
use crate::format::{NoRoom, Reader};
use crate::game::check_len;
use crate::net::PacketError;
use crate::net::replication::bits::{BitReader, BitWriter, Golomb};
use crate::net::transport::acks::Sampling;
use crate::net::transport::wire::require;

/// The most bytes that an entity's fields may take in postcard.
pub(super) const MAX_FIELDS_LEN: usize = 256;
/// The longest number, and the length of the words into which a longer piece is cut.
const LONGEST_FIELD: usize = 10;
const WORD_LEN: usize = 4;
/// The most bytes of a change: the count, and then three bits with each byte.
pub(super) const MAX_CHANGE_LEN: usize = 3 + MAX_FIELDS_LEN * 11 / 8;
/// The code of a field's length less one. With its flag, it takes at most three bits for each byte.
const LENGTHS: Golomb = Golomb::expecting(0);
const COUNTS: Golomb = Golomb::expecting(3);

#[derive(Clone, Default, PartialEq)]
pub(super) struct Fields {
    bytes: heapless::Vec<u8, MAX_FIELDS_LEN, u16>,
    lengths: heapless::Vec<u8, MAX_FIELDS_LEN, u16>,
}

impl Fields {
    pub(super) fn of(value: &impl Serialize) -> Result<Self, InvalidValue> {
        let (mut fields, rule) = (Self::default(), "at most 256 bytes in postcard");
        match postcard::serialize_with_flavor(value, &mut fields) {
            Ok(()) => Ok(fields),
            Err(_) => check_len(value, MAX_FIELDS_LEN, "fields", rule)
                .and(Err(InvalidValue::new("fields", rule))),
        }
    }

    pub(super) fn value<T: DeserializeOwned>(&self) -> Option<T> {
        Reader::new(&self.bytes).take_last().ok()
    }

    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = self.bytes.as_slice();
        self.lengths.iter().map_while(move |&len| rest.split_off(..usize::from(len)))
    }

    fn push(&mut self, field: &[u8]) -> Result<(), NoRoom> {
        self.bytes.extend_from_slice(field).or(Err(NoRoom))?;
        self.lengths.push(field.len() as u8).or(Err(NoRoom))
    }

    /// These fields with a change that [`TrackedFields::write_change`] wrote.
    pub(super) fn changed_by(&self, change: &[u8]) -> Result<Self, PacketError> {
        let (mut from, mut old, mut new) = (BitReader::new(change), self.iter(), Self::default());
        let mut buffer = [0; LONGEST_FIELD];
        let count = { COUNTS }.read(&mut from)?;
        for _ in 0..count {
            let mut field = old.next();
            if from.flag()? {
                let bytes = buffer.get_mut(..={ LENGTHS }.read(&mut from)? as usize);
                let bytes = bytes.ok_or(PacketError::Malformed("fields"))?;
                bytes
                    .iter_mut()
                    .try_for_each(|byte| from.take(8).map(|bits| *byte = bits as u8))?;
                field = Some(bytes);
            }
            require(field.is_some_and(|field| new.push(field).is_ok()), "fields")?;
        }
        from.finish().map(|()| new)
    }
}

impl Flavor for &mut Fields {
    type Output = ();

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        let mut fields =
            bytes.chunks(if bytes.len() > LONGEST_FIELD { WORD_LEN } else { LONGEST_FIELD });
        fields.try_for_each(|field| self.push(field)).or(Err(postcard::Error::SerializeBufferFull))
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// An entity's fields, and when each last changed.
///
/// A peer applies updates in order, so its fields are at least as new as the last that it has acknowledged. Those that
/// have changed since then are all that it can lack, and no old values need be kept.
pub(super) struct TrackedFields {
    fields: Fields,
    /// The low halves of samplings. One that has wrapped round is only sent once more.
    changed: [u32; MAX_FIELDS_LEN],
}

impl TrackedFields {
    /// Fields that will first be in `sampling`.
    pub(super) fn new(fields: Fields, sampling: Sampling) -> Self {
        Self { fields, changed: [sampling as u32; MAX_FIELDS_LEN] }
    }

    /// Returns whether anything differs.
    pub(super) fn update(&mut self, new: Fields, sampling: Sampling) -> bool {
        if new == self.fields {
            return false;
        }
        let old = self.fields.iter().map(Some).chain(core::iter::repeat(None));
        for ((field, old), changed) in new.iter().zip(old).zip(&mut self.changed) {
            if old != Some(field) {
                *changed = sampling as u32;
            }
        }
        self.fields = new;
        true
    }

    /// Writes the fields that have changed since a sampling, or else all.
    pub(super) fn write_change<'b>(
        &self,
        since: Option<Sampling>,
        buffer: &'b mut [u8; MAX_CHANGE_LEN],
    ) -> Option<&'b [u8]> {
        let mut out = BitWriter::new(buffer);
        { COUNTS }.write(self.fields.lengths.len() as u32, &mut out).ok()?;
        for (field, changed) in self.fields.iter().zip(self.changed) {
            let is_new = since.is_none_or(|since| changed.wrapping_sub(since as u32) as i32 > 0);
            out.flag(is_new).ok()?;
            if is_new {
                { LENGTHS }.write(field.len() as u32 - 1, &mut out).ok()?;
                field.iter().try_for_each(|&byte| out.put(byte.into(), 8)).ok()?;
            }
        }
        let len = out.len().div_ceil(8);
        Some(&buffer[..len])
    }
}
