//! The exact state of a peer's predicted set at one tick, and its lossless coding against another.

use core::ops::Range;

use super::record::MAX_RECORD_LEN;
use super::wire::{NoRoom, PacketError, Reader, Writer, require};
use crate::Tick;
use crate::game::MAX_SHARED_LEN;
use crate::world::BodyId;

/// A client predicts at most this many bodies.
pub(super) const MAX_PREDICTED: usize = 24;
/// The bytes of a snapshot's entries on the wire. The rest of a datagram holds every header.
pub(super) const CODED_CAPACITY: usize = 1100;
/// The bytes of its entries in memory: a little more than the usual gain of coding allows.
pub(super) const CAPACITY: usize = 2400;
/// What an entry takes in memory beside its contents: its id and its length.
const STORED_OVERHEAD: usize = 6;
/// The most that its id and tag take on the wire.
const CODED_OVERHEAD: usize = 7;
/// How many snapshots each side keeps as baselines: 533 ms at 30 Hz.
const HISTORY: usize = 16;

const _: () = assert!(
    MAX_SHARED_LEN + MAX_RECORD_LEN + 2 * CODED_OVERHEAD <= CODED_CAPACITY,
    "a peer's own body must always fit"
);

/// How an entry is coded, in the low two bits of its tag. The rest of the tag is its length, or
/// for an unchanged body how many of the next in the baseline are there and unchanged too.
const WHOLE: usize = 0;
const UNCHANGED: usize = 1;
const PATCHED: usize = 2;

const TOO_LONG: PacketError = PacketError::Malformed("snapshot length");

/// An upper bound on the bytes that some entries take.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost {
    pub(super) stored: usize,
    pub(super) coded: usize,
}

impl Cost {
    /// The cost of the entry `new`, whose baseline is `old`.
    pub(super) fn of(id: BodyId, new: &[u8], old: &[u8]) -> Self {
        let id_len = (id.0 | 1).ilog2() as usize / 7 + 1;
        let rest = if new == old { 1 } else { 2 + patch_len(new, old).min(new.len()) };
        Self { stored: new.len() + STORED_OVERHEAD, coded: id_len + rest }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self { stored: self.stored + other.stored, coded: self.coded + other.coded }
    }
}

/// A run of entries: the shared data, and then body records in id order.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) tick: Tick,
    /// The body that the peer's inputs drive.
    pub(super) own: Option<BodyId>,
    /// How many part slots the server can give these bodies in all, if it is short of them.
    pub(super) part_limit: Option<u32>,
    len: usize,
    bytes: [u8; CAPACITY],
}

impl Snapshot {
    pub(super) const fn new(tick: Tick, own: Option<BodyId>) -> Self {
        Self { tick, own, part_limit: None, len: 0, bytes: [0; CAPACITY] }
    }

    /// Adds the entry that `write` supplies, or nothing. The shared data comes first, with any id.
    pub(super) fn push(
        &mut self,
        id: BodyId,
        write: impl FnOnce(&mut Writer<'_>) -> Result<(), NoRoom>,
    ) -> Result<(), NoRoom> {
        let mut tail = Writer::new(&mut self.bytes[self.len..]);
        tail.u32(id.0)?;
        tail.section(write)?;
        self.len += tail.len();
        Ok(())
    }

    fn entries(&self) -> impl Iterator<Item = (BodyId, &[u8])> {
        let mut from = Reader::new(&self.bytes[..self.len]);
        core::iter::from_fn(move || Some((BodyId(from.u32().ok()?), from.section().ok()?.rest())))
    }

    pub(super) fn shared(&self) -> &[u8] {
        self.entries().next().map_or(&[], |(_, bytes)| bytes)
    }

    pub(super) fn records(&self) -> impl Iterator<Item = (BodyId, &[u8])> {
        self.entries().skip(1)
    }

    pub(super) fn record(&self, id: BodyId) -> Option<&[u8]> {
        self.records().find(|&(other, _)| other == id).map(|(_, bytes)| bytes)
    }

    /// What the body `id` is coded against: its record in `baseline`, or nothing.
    pub(super) fn old_record(baseline: Option<&Self>, id: BodyId) -> &[u8] {
        baseline.and_then(|baseline| baseline.record(id)).unwrap_or(&[])
    }

    /// The records of `baseline` from the body `first` on.
    fn records_from(
        baseline: Option<&Self>,
        first: BodyId,
    ) -> impl Iterator<Item = (BodyId, &[u8])> {
        baseline.into_iter().flat_map(Self::records).skip_while(move |(id, _)| *id < first)
    }

    /// Writes this snapshot for a peer that holds `baseline`.
    pub(super) fn write(
        &self,
        baseline: Option<&Self>,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        out.u32(self.tick.0)?;
        out.value(&baseline.map_or(0, |baseline| self.tick.0.wrapping_sub(baseline.tick.0)))?;
        out.value(&self.own.map(|id| id.0))?;
        out.value(&self.part_limit.map_or(0, |limit| limit.saturating_add(1)))?;
        write_entry(self.shared(), baseline.map_or(&[], Self::shared), out)?;
        let mut least_id = 0u32;
        let mut records = self.records().peekable();
        while let Some((mut id, record)) = records.next() {
            out.value(&(id.0 - least_id))?;
            let mut olds = Self::records_from(baseline, id).peekable();
            match olds.next_if(|old| old.0 == id) {
                Some((_, old)) if old == record => {
                    let run = olds.map_while(|old| records.next_if_eq(&old));
                    out.value(&tag(UNCHANGED, run.inspect(|same| id = same.0).count()))?;
                }
                old => write_entry(record, old.map_or(&[], |old| old.1), out)?,
            }
            least_id = id.0.saturating_add(1);
        }
        Ok(())
    }

    /// Reads a snapshot, or `None` if `history` already holds that tick or a later
    /// one. What is in the entries is not checked.
    pub(super) fn read(
        mut from: Reader<'_>,
        history: &History,
    ) -> Result<Option<Self>, PacketError> {
        let tick = from.tick()?;
        if history.newest().is_some_and(|newest| !tick.is_after(newest.tick)) {
            return Ok(None);
        }
        let baseline = match from.value::<u32>("baseline")? {
            0 => None,
            age => Some(history.find(tick - age).ok_or(PacketError::MissingBaseline)?),
        };
        let mut snapshot = Self::new(tick, from.value::<Option<u32>>("own body")?.map(BodyId));
        snapshot.part_limit = from.value::<u32>("part limit")?.checked_sub(1);
        let run = snapshot.read_entry(BodyId(0), baseline.map_or(&[], Self::shared), &mut from)?;
        require(run == 0, "entry tag")?;
        let (mut least_id, mut count) = (Some(0u32), 0);
        while !from.is_empty() {
            let skipped = from.value("body id")?;
            let id = least_id.and_then(|least| least.checked_add(skipped)).map(BodyId);
            let mut id = id.ok_or(PacketError::Malformed("body id"))?;
            let run = snapshot.read_entry(id, Self::old_record(baseline, id), &mut from)?;
            count += 1 + run;
            require(count <= MAX_PREDICTED, "body count")?;
            let mut olds = Self::records_from(baseline, id).skip(1);
            for _ in 0..run {
                let (next, old) = olds.next().ok_or(PacketError::Malformed("entry tag"))?;
                snapshot.push(next, |out| out.bytes(old)).or(Err(TOO_LONG))?;
                id = next;
            }
            least_id = id.0.checked_add(1);
        }
        Ok(Some(snapshot))
    }

    /// Returns how many unchanged bodies follow.
    fn read_entry(
        &mut self,
        id: BodyId,
        old: &[u8],
        from: &mut Reader<'_>,
    ) -> Result<usize, PacketError> {
        let tag = usize::from(from.value::<u16>("entry tag")?);
        let mut patched = [0; MAX_RECORD_LEN];
        let (bytes, run) = match (tag & 3, tag >> 2) {
            (WHOLE, len) => (from.bytes(len)?, 0),
            (UNCHANGED, run) => (old, run),
            (PATCHED, len) => (read_patch(patched.get_mut(..len).ok_or(TOO_LONG)?, old, from)?, 0),
            _ => return Err(PacketError::Malformed("entry tag")),
        };
        self.push(id, |out| out.bytes(bytes)).or(Err(TOO_LONG)).map(|()| run)
    }
}

fn tag(coding: usize, count: usize) -> u16 {
    (count << 2 | coding) as u16
}

/// Writes `new` in the shortest of the three codings. A patch is, for each eight bytes, a mask of
/// those that differ from `old` and then those bytes. `old` counts as padded with zeros.
fn write_entry(new: &[u8], old: &[u8], out: &mut Writer<'_>) -> Result<(), NoRoom> {
    if new == old {
        return out.value(&tag(UNCHANGED, 0));
    }
    if patch_len(new, old) >= new.len() {
        out.value(&tag(WHOLE, new.len()))?;
        return out.bytes(new);
    }
    out.value(&tag(PATCHED, new.len()))?;
    for start in (0..new.len()).step_by(8) {
        let mut changed = changes(new, old, start..new.len().min(start + 8));
        out.u8(changed.clone().fold(0, |mask, index| mask | 1 << (index - start)))?;
        changed.try_for_each(|index| out.u8(new[index]))?;
    }
    Ok(())
}

fn patch_len(new: &[u8], old: &[u8]) -> usize {
    new.len().div_ceil(8) + changes(new, old, 0..new.len()).count()
}

fn changes(new: &[u8], old: &[u8], within: Range<usize>) -> impl Iterator<Item = usize> + Clone {
    within.filter(|&index| new[index] != old.get(index).copied().unwrap_or(0))
}

fn read_patch<'b>(
    new: &'b mut [u8],
    old: &[u8],
    from: &mut Reader<'_>,
) -> Result<&'b [u8], PacketError> {
    new.iter_mut().zip(old).for_each(|(new, old)| *new = *old);
    for group in new.chunks_mut(8) {
        let mask = u32::from(from.u8()?);
        require(mask >> group.len() == 0, "patch mask")?;
        for (_, byte) in group.iter_mut().enumerate().filter(|(bit, _)| mask >> bit & 1 == 1) {
            *byte = from.u8()?;
        }
    }
    Ok(new)
}

/// The last snapshots that were sent to a peer, or that a client accepted.
///
/// A client accepts only some of those sent, in order. So any that it has acknowledged and that is
/// still in the server's history is still in its own.
pub(super) struct History {
    snapshots: heapless::HistoryBuf<Snapshot, HISTORY>,
}

impl History {
    pub(super) const NEW: Self = Self { snapshots: heapless::HistoryBuf::new() };

    pub(super) fn clear(&mut self) {
        self.snapshots.clear();
    }

    pub(super) fn push(&mut self, snapshot: Snapshot) {
        self.snapshots.write(snapshot);
    }

    pub(super) fn newest(&self) -> Option<&Snapshot> {
        self.snapshots.recent()
    }

    pub(super) fn find(&self, tick: Tick) -> Option<&Snapshot> {
        self.snapshots.iter().find(|snapshot| snapshot.tick == tick)
    }
}
