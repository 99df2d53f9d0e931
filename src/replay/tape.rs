//! A recorder's buffer: whole chunks that wait for the host, and then the chunk being written.

use super::layout::PLAY;
use crate::Tick;
use crate::format::{CHECKSUM_LEN, NoRoom, Writer};
use crate::storage::Storage;

/// A chunk that has grown past this many bytes ends with its tick.
pub(super) const LONG_CHUNK: usize = 64 << 10;

/// A call that finds no room leaves the tape as it was.
pub(super) struct Tape<'a> {
    bytes: Storage<'a, u8>,
    /// The end of what the host has been given, of the whole chunks, and of the open chunk.
    given: usize,
    whole: usize,
    len: usize,
}

impl<'a> Tape<'a> {
    pub(super) fn new(bytes: Storage<'a, u8>) -> Self {
        Self { bytes, given: 0, whole: 0, len: 0 }
    }

    pub(super) fn has_chunks(&self) -> bool {
        self.whole > self.given
    }

    /// The whole chunks that have not been taken before.
    pub(super) fn take_chunks(&mut self) -> &[u8] {
        let start = core::mem::replace(&mut self.given, self.whole);
        &self.bytes[start..self.whole]
    }

    /// Whether the open chunk should end early, so that the host can take it while there is room.
    pub(super) fn is_chunk_long(&self) -> bool {
        self.len - self.whole > LONG_CHUNK.min(self.bytes.len() / 4)
    }

    /// Adds records to the open chunk, or to a new one that starts at `tick`.
    pub(super) fn add_records(
        &mut self,
        tick: Tick,
        records: impl FnOnce(&mut Writer<'_>),
    ) -> Result<(), NoRoom> {
        let is_open = self.len > self.whole;
        self.append(|out| {
            if !is_open {
                out.open_chunk(PLAY);
                out.put(&tick);
            }
            records(out);
        })
    }

    /// Ends the open chunk, and adds whole ones.
    pub(super) fn add_chunks(
        &mut self,
        chunks: impl FnOnce(&mut Writer<'_>),
    ) -> Result<(), NoRoom> {
        self.end_chunk();
        self.append(chunks).map(|()| self.whole = self.len)
    }

    pub(super) fn end_chunk(&mut self) {
        if self.len > self.whole {
            let mut out = Writer::after(&mut self.bytes, self.len);
            out.close_chunk(self.whole);
            (self.whole, self.len) = (out.len(), out.len());
        }
    }

    /// Always leaves room to end the open chunk.
    fn append(&mut self, write: impl FnOnce(&mut Writer<'_>)) -> Result<(), NoRoom> {
        self.drop_given();
        let room = self.bytes.len();
        let mut out = Writer::after(&mut self.bytes, self.len);
        write(&mut out);
        self.len = Some(out.len()).filter(|len| len + CHECKSUM_LEN <= room).ok_or(NoRoom)?;
        Ok(())
    }

    fn drop_given(&mut self) {
        if self.given > 0 {
            self.bytes.copy_within(self.given..self.len, 0);
            (self.given, self.whole, self.len) =
                (0, self.whole - self.given, self.len - self.given);
        }
    }
}
