//! What a peer's pool of kinds holds, and the sending of a kind in pieces.

use postcard::ser_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::format::{NoRoom, Writer};
use crate::game::{Kinds, MAX_KIND_LEN, encoded_len};
use crate::net::replication::frame::Notice;
use crate::net::transport::wire::{PacketError, require};

/// What one slot of the client's pool holds.
#[derive(Clone, Copy)]
pub(crate) struct KnownKind {
    serial: u64,
    users: u32,
    /// Scratch that has nothing to do with this slot: one of the server's kinds that is being admitted.
    admitted: u32,
}

impl KnownKind {
    pub(crate) const EMPTY: Self = Self { serial: 0, users: 0, admitted: 0 };
}

/// A kind that has been sent in part. No kind has the serial of zero.
#[derive(Clone, Copy, Default)]
pub(crate) struct KindUnderway {
    serial: u64,
    bytes_sent: usize,
}

impl KindUnderway {
    pub(crate) const NONE: Self = Self { serial: 0, bytes_sent: 0 };

    pub(crate) fn serial(&self) -> Option<u64> {
        Some(self.serial).filter(|&serial| serial != 0)
    }
}

/// The slots of a client's pool that the server fills. The game's child kinds come before them.
pub(crate) struct KnownKinds<'v> {
    slots: &'v mut [KnownKind],
    listed: usize,
}

impl<'v> KnownKinds<'v> {
    /// For a client that has `room` for so many kinds.
    pub(crate) fn new<Kind>(slots: &'v mut [KnownKind], pool: &Kinds<'_, Kind>, room: u32) -> Self {
        let listed = pool.listed_count();
        let len = slots.len().min((room as usize).saturating_sub(listed));
        Self { slots: &mut slots[..len], listed }
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    /// Notes that one more known body, or with -1 one fewer, has the kind in the client's `slot`.
    pub(crate) fn add_users(&mut self, slot: u32, change: i32) {
        if let Some(slot) = (slot as usize).checked_sub(self.listed) {
            self.slots[slot].users = self.slots[slot].users.wrapping_add_signed(change);
        }
    }

    /// Whether the server's `kind` fits beside the `count` that have been admitted. It is then one of them.
    pub(crate) fn admit(&mut self, kind: usize, count: &mut usize) -> bool {
        let is_admitted = self.slots[..*count].iter().any(|it| it.admitted == kind as u32);
        if kind < self.listed || is_admitted {
            return true;
        }
        let slot = self.slots.get_mut(*count).map(|slot| slot.admitted = kind as u32);
        *count += usize::from(slot.is_some());
        slot.is_some()
    }

    /// The client's slot for the `kind` in this slot of the server's pool, if it has that.
    pub(crate) fn find<Kind: PartialEq + Serialize + DeserializeOwned>(
        &self,
        pool: &Kinds<'_, Kind>,
        kind: usize,
    ) -> Option<u32> {
        let serial = pool.serial(kind);
        let sent = || self.slots.iter().position(|known| known.serial == serial);
        (kind < self.listed)
            .then_some(kind)
            .or_else(|| Some(self.listed + sent()?))
            .map(|it| it as u32)
    }

    /// As [`find`](Self::find), but the kind is sent if it is not there, until `out` reaches `end`. `None` if
    /// every slot is in use. It fails if only a piece fitted.
    pub(crate) fn provide<Kind: PartialEq + Serialize + DeserializeOwned>(
        &mut self,
        (pool, kind): (&Kinds<'_, Kind>, usize),
        underway: &mut KindUnderway,
        end: usize,
        out: &mut Writer<'_>,
    ) -> Result<Option<u32>, NoRoom> {
        if let Some(slot) = self.find(pool, kind) {
            return Ok(Some(slot));
        }
        let unused = self.slots.iter().enumerate().filter(|(_, known)| known.users == 0);
        let Some((free, _)) = unused.min_by_key(|(_, known)| known.serial) else { return Ok(None) };
        let (serial, slot) = (pool.serial(kind), (self.listed + free) as u32);
        let Some(kind) = pool.get(kind) else { return Ok(None) };
        let len = encoded_len(kind);
        let earlier = core::mem::take(underway);
        let offset = if earlier.serial == serial { earlier.bytes_sent } else { 0 };
        let piece = len.saturating_sub(offset).min(end - out.len());
        let is_last = offset + piece >= len;
        out.put(&Notice::Kind { offset: offset as u32, slot: is_last.then_some(slot) });
        // The window ends the encoding with an error once it is full.
        out.section(|out| {
            _ = postcard::serialize_with_flavor(kind, Window { skip: offset, take: piece, out })
        });
        if is_last {
            self.slots[free].serial = serial;
        } else {
            *underway = KindUnderway { serial, bytes_sent: offset + piece };
        }
        is_last.then_some(Some(slot)).ok_or(NoRoom)
    }
}

/// The pieces of a kind that have come to a client so far.
pub(crate) type KindBytes = heapless::Vec<u8, MAX_KIND_LEN>;

/// Takes the `piece` of a kind that starts at `offset`.
pub(crate) fn add_piece(
    pieces: &mut KindBytes,
    offset: u32,
    piece: &[u8],
) -> Result<(), PacketError> {
    pieces.truncate(offset as usize);
    require(pieces.len() == offset as usize && pieces.extend_from_slice(piece).is_ok(), "kind")
}

/// Passes on one stretch of an encoding, so that a long kind needs no buffer.
struct Window<'o, 'b> {
    skip: usize,
    take: usize,
    out: &'o mut Writer<'b>,
}

impl Flavor for Window<'_, '_> {
    type Output = ();

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        let skipped = self.skip.min(bytes.len());
        let taken = self.take.min(bytes.len() - skipped);
        self.out.bytes(&bytes[skipped..][..taken]);
        (self.skip, self.take) = (self.skip - skipped, self.take - taken);
        if self.take == 0 { Err(postcard::Error::SerializeBufferFull) } else { Ok(()) }
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
