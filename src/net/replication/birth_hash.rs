//! The check that a client's confirmed world has had the same births and ends in a frame as the server's.
//!
//! Hashes go by each body's place in id order, so they mean nothing once the two hold different bodies.

use crate::format::{Reader, Writer};
use crate::math::Digest;
use crate::net::transport::wire::{PacketError, require};
use crate::world::BodyId;

/// A sum of hashes, so the order does not matter. Only a frame without any has none.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BirthHash(Option<u16>);

/// The children that a client is not to add, though its rules spawn them.
#[derive(Clone, Copy)]
pub(crate) struct CancelledBirths<'b>(&'b [[u8; 4]]);

impl BirthHash {
    pub(crate) const NONE: Self = Self(None);

    pub(crate) fn count_birth(&mut self, id: BodyId) {
        self.count(Digest::new().write_u32(id.0));
    }

    pub(crate) fn count_end(&mut self, id: BodyId) {
        self.count(Digest::new().write_u32(id.0).write_u32(0));
    }

    fn count(&mut self, digest: &Digest) {
        self.0 = Some(self.0.unwrap_or(0).wrapping_add(digest.finish() as u16));
    }

    /// Writes a section with this and the `cancelled_births`.
    pub(crate) fn write(
        self,
        cancelled_births: impl Iterator<Item = BodyId>,
        out: &mut Writer<'_>,
    ) {
        out.section(|out| {
            cancelled_births.for_each(|id| out.bytes(&id.0.to_le_bytes()));
            self.0.inspect(|sum| out.bytes(&sum.to_le_bytes()));
        });
    }

    pub(crate) fn read<'b>(
        from: &mut Reader<'b>,
    ) -> Result<(Self, CancelledBirths<'b>), PacketError> {
        let (ids, rest) = from.part()?.rest().as_chunks();
        let sum = <[u8; 2]>::try_from(rest).ok().map(u16::from_le_bytes);
        require(sum.is_some() || rest.is_empty(), "census")?;
        Ok((Self(sum), CancelledBirths(ids)))
    }
}

impl CancelledBirths<'_> {
    pub(crate) const NONE: Self = Self(&[]);

    pub(crate) fn contains(self, id: BodyId) -> bool {
        self.0.contains(&id.0.to_le_bytes())
    }
}
