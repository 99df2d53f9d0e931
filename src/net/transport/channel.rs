//! Reliable, ordered messages over datagrams.
//!
//! Messages, each behind its length, form one stream of bytes. A datagram carries up to two runs of that
//! stream, so a long message is fragmented and short ones share a datagram. The receiver acknowledges
//! the offset up to which it has everything. Offsets wrap.
//!
//! To wait for a lost byte costs a round trip, and holds up all that follows it. So each datagram also
//! repeats what the last few carried, and only what all of those lost is sent again when it is overdue.

use core::time::Duration;

use super::wire::{PacketError, require};
use crate::format::{NoRoom, Reader, Writer};

/// The pause before overdue bytes go out yet again.
const RESEND_PAUSE: Duration = Duration::from_millis(100);
/// The most that a run's offset and length take, and the length of the section that holds the runs.
const RUN_OVERHEAD: usize = 7;
const SECTION_OVERHEAD: usize = 2;
/// Each of these losses costs one more copy of each byte, starting from two. With `n` copies a share
/// `lossⁿ` is missed, and these keep that under 0.025%, or once in two minutes of snapshots.
const LOSS_STEPS: [f32; 4] = [0.004, 0.06, 0.12, 0.18];
const MOST_COPIES: usize = 2 + LOSS_STEPS.len();
/// The time at which a byte was sent is known to this share of the patience.
const MARKS: usize = 8;

/// A run of the stream, as it arrived.
#[derive(Clone, Copy, Debug)]
struct Run<'a> {
    offset: u32,
    bytes: &'a [u8],
}

/// What one datagram carries of a stream.
#[derive(Clone, Debug)]
pub(crate) struct Segment<'a>(heapless::Vec<Run<'a>, 2>);

impl<'a> Segment<'a> {
    pub(crate) fn read(from: &mut Reader<'a>) -> Result<Self, PacketError> {
        let (mut from, mut runs) = (from.part()?, heapless::Vec::new());
        while !from.is_empty() {
            let run = Run { offset: from.value("stream offset")?, bytes: from.part()?.rest() };
            require(runs.push(run).is_ok(), "stream offset")?;
        }
        Ok(Self(runs))
    }
}

/// What a sender knows of the link.
#[derive(Clone, Copy)]
pub(crate) struct Conditions {
    pub(crate) now: Duration,
    /// How long an acknowledgement may take.
    pub(crate) patience: Duration,
    /// The share of its datagrams that is lost.
    pub(crate) loss: f32,
}

impl Conditions {
    /// How many datagrams in a row should carry each byte.
    pub(crate) fn copies(&self) -> usize {
        2 + LOSS_STEPS.iter().filter(|&&step| self.loss > step).count()
    }
}

/// How many bytes a segment may take.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// With bytes that have never been sent.
    pub(crate) new: usize,
    /// With repeated ones too. It is no more than `new`.
    pub(crate) repeated: usize,
}

impl Room {
    pub(crate) const fn of(len: usize) -> Self {
        Self { new: len, repeated: len }
    }
}

/// `WINDOW` bytes may be unacknowledged, which is also the longest message with its length. It is a
/// power of two, so that it divides the range of an offset.
#[repr(C)]
pub(crate) struct Sender<const WINDOW: usize> {
    progress: Progress,
    /// The stream from `progress.acknowledged` on.
    bytes: [u8; WINDOW],
}

/// Lengths and places count from the first byte that is not acknowledged.
struct Progress {
    acknowledged: u32,
    len: usize,
    /// How many bytes are the rest of a message whose start has been acknowledged.
    remainder: usize,
    /// How many have been sent at least once.
    sent: usize,
    /// Where the new bytes of the last segments began, the latest first.
    starts: [usize; MOST_COPIES - 1],
    /// How many had been sent by some recent moments, the earliest first.
    marks: heapless::Deque<(Duration, usize), { MARKS + 2 }>,
    /// How many have waited too long for their acknowledgement.
    overdue: usize,
    /// Where the next repair starts, and when one last started from the beginning.
    cursor: usize,
    rewound_at: Duration,
    /// An offset that was the acknowledged one, and since when.
    stuck: (u32, Duration),
}

impl Progress {
    const NEW: Self = Self {
        acknowledged: 0,
        len: 0,
        remainder: 0,
        sent: 0,
        starts: [0; MOST_COPIES - 1],
        marks: heapless::Deque::new(),
        overdue: 0,
        cursor: 0,
        rewound_at: Duration::ZERO,
        stuck: (0, Duration::ZERO),
    };

    fn find_overdue(&mut self, Conditions { now, patience, .. }: Conditions) {
        if self.stuck.0 != self.acknowledged {
            self.stuck = (self.acknowledged, now);
        }
        // Repairs never catch up while new bytes go out faster, and the first of them may have been lost.
        let is_stuck = now.saturating_sub(self.stuck.1.max(self.rewound_at)) > 2 * patience;
        let has_caught_up = self.cursor >= self.overdue;
        if is_stuck || (has_caught_up && now.saturating_sub(self.rewound_at) >= RESEND_PAUSE) {
            self.cursor = 0;
        }
        if self.cursor == 0 {
            self.rewound_at = now;
        }
        while let Some(&(then, sent)) = self.marks.front()
            && now.saturating_sub(then) >= patience
        {
            self.overdue = sent;
            self.marks.pop_front();
        }
    }

    fn note_sent(&mut self, end: usize, Conditions { now, patience, .. }: Conditions) {
        self.starts.rotate_right(1);
        (self.starts[0], self.sent) = (self.sent, end);
        let spacing = patience / MARKS as u32;
        if self.marks.back().is_none_or(|&(then, _)| now.saturating_sub(then) >= spacing) {
            // If the patience has just grown, a later mark serves.
            let _ = self.marks.push_back((now, end));
        }
    }
}

impl<const WINDOW: usize> Sender<WINDOW> {
    pub(crate) const NEW: Self = Self { progress: Progress::NEW, bytes: [0; WINDOW] };

    pub(crate) fn reset(&mut self) {
        self.progress = Progress::NEW;
    }

    /// The bytes that are not acknowledged.
    pub(crate) fn len(&self) -> usize {
        self.progress.len
    }

    /// The bytes that have never been sent.
    pub(crate) fn backlog(&self) -> usize {
        self.progress.len - self.progress.sent
    }

    /// The bytes that have waited too long for their acknowledgement, and are being sent again.
    pub(crate) fn overdue(&self) -> usize {
        self.progress.overdue
    }

    /// The bytes that can still be queued.
    pub(crate) fn room(&self) -> usize {
        WINDOW - self.len()
    }

    /// The messages that are not wholly acknowledged.
    pub(crate) fn message_count(&self) -> u32 {
        self.message_ends().filter(|&end| end > 0).count() as u32
    }

    /// Where the remainder and each later message end.
    fn message_ends(&self) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(self.progress.remainder), |&start| {
            let mut rest = Reader::at(&self.bytes[..self.len()], start);
            rest.section().ok().map(|_| rest.offset())
        })
    }

    /// Queues the message that `write` supplies, or nothing if the window has no room for it.
    pub(crate) fn push(&mut self, write: impl FnOnce(&mut Writer<'_>)) -> Result<(), NoRoom> {
        let mut tail = Writer::new(&mut self.bytes[self.progress.len..]);
        tail.section(write);
        self.progress.len += tail.fitted()?;
        Ok(())
    }

    /// The offset at which the next message will start.
    pub(crate) fn end(&self) -> u32 {
        self.progress.acknowledged.wrapping_add(self.len() as u32)
    }

    /// Whether every byte before `offset` has been sent at least once.
    pub(crate) fn has_sent(&self, offset: u32) -> bool {
        self.place_of(offset) <= self.progress.sent as i32
    }

    /// Whether every byte before `offset` has arrived.
    pub(crate) fn has_delivered(&self, offset: u32) -> bool {
        self.place_of(offset) <= 0
    }

    /// Whether an earlier acknowledgement went past `offset`.
    pub(crate) fn has_delivered_past(&self, offset: u32) -> bool {
        self.place_of(offset) < 0
    }

    fn place_of(&self, offset: u32) -> i32 {
        distance(self.progress.acknowledged, offset)
    }

    /// Writes a segment: what is overdue, what is new, and as much of the last segments as fits.
    pub(crate) fn write_segment(&mut self, link: Conditions, room: Room, out: &mut Writer<'_>) {
        if self.len() == 0 {
            return out.section(|_| {});
        }
        self.progress.find_overdue(link);
        let Progress { sent, overdue, cursor, starts, .. } = self.progress;
        let [most, repeated] = [room.new, room.repeated]
            .map(|len| len.min(out.room()).saturating_sub(SECTION_OVERHEAD + RUN_OVERHEAD));
        let backlog = self.backlog();

        // A hole holds up all that is new, so that leaves a repair half of the room at least.
        let repair_room = repeated.saturating_sub(backlog).max(repeated / 2);
        let repair = overdue.saturating_sub(cursor).min(repair_room.saturating_sub(RUN_OVERHEAD));
        let taken = if repair > 0 { repair + RUN_OVERHEAD } else { 0 };
        let new = backlog.min(most - taken);
        let copied = repeated.saturating_sub(taken + new);
        let start = starts[link.copies() - 2].max(sent.saturating_sub(copied));
        let repair_end = (cursor + repair).min(start).max(cursor);
        out.section(|out| {
            self.write_run(cursor..repair_end, out);
            self.write_run(start..sent + new, out);
        });
        self.progress.cursor += repair;
        self.progress.note_sent(sent + new, link);
    }

    /// Makes the next [`write_next`](Self::write_next) start at the first unacknowledged byte.
    pub(crate) fn rewind(&mut self) {
        self.progress.cursor = 0;
    }

    /// Whether every byte has been sent since the last rewind.
    pub(crate) fn is_drained(&self) -> bool {
        self.progress.cursor == self.len()
    }

    /// Writes a segment with at most `most` of the next bytes, for a caller that decides when to rewind.
    pub(crate) fn write_next(&mut self, most: usize, out: &mut Writer<'_>) {
        let room = most.min(out.room().saturating_sub(SECTION_OVERHEAD + RUN_OVERHEAD));
        let (start, end) = (self.progress.cursor, self.len().min(self.progress.cursor + room));
        out.section(|out| self.write_run(start..end, out));
        self.progress.cursor = end;
    }

    /// Writes a segment with only bytes that have never been sent. No later one copies them.
    pub(crate) fn write_backlog(&mut self, out: &mut Writer<'_>) {
        let room = out.room().saturating_sub(SECTION_OVERHEAD + RUN_OVERHEAD);
        let (start, end) = (self.progress.sent, self.len().min(self.progress.sent + room));
        out.section(|out| self.write_run(start..end, out));
        self.progress.sent = end;
    }

    fn write_run(&self, places: core::ops::Range<usize>, out: &mut Writer<'_>) {
        if !places.is_empty() {
            let offset = self.progress.acknowledged.wrapping_add(places.start as u32);
            out.put(&(offset, places.len() as u32));
            out.bytes(&self.bytes[places]);
        }
    }

    /// Fails if `offset` acknowledges bytes that were never queued.
    pub(crate) fn check_acknowledgement(&self, offset: u32) -> Result<(), PacketError> {
        require(self.place_of(offset) <= self.len() as i32, "stream acknowledgement")
    }

    /// Returns whether that is news.
    pub(crate) fn acknowledge(&mut self, offset: u32) -> bool {
        let count = self.place_of(offset).clamp(0, self.len() as i32) as usize;
        if count == 0 {
            return false;
        }
        let end = self.message_ends().find(|&end| end >= count);
        self.bytes.copy_within(count..self.progress.len, 0);
        let Progress { acknowledged, len, remainder, sent, starts, marks, overdue, cursor, .. } =
            &mut self.progress;
        *remainder = end.map_or(0, |end| end - count);
        *acknowledged = acknowledged.wrapping_add(count as u32);
        let marks = marks.iter_mut().map(|(_, sent)| sent);
        for place in [len, sent, overdue, cursor].into_iter().chain(starts).chain(marks) {
            *place = place.saturating_sub(count);
        }
        true
    }
}

/// `FLAGS` is an eighth of `WINDOW`.
#[repr(C)]
pub(crate) struct Receiver<const WINDOW: usize, const FLAGS: usize> {
    start: u32,
    /// How many of `bytes` come before the first hole.
    whole: usize,
    /// How many of those have been handed over.
    read: usize,
    /// One bit for each byte that came after a hole, at its offset modulo the window.
    early: [u8; FLAGS],
    /// The stream from `start` on, with holes.
    bytes: [u8; WINDOW],
}

impl<const WINDOW: usize, const FLAGS: usize> Receiver<WINDOW, FLAGS> {
    pub(crate) const NEW: Self = {
        assert!(WINDOW == 8 * FLAGS);
        Self { bytes: [0; WINDOW], early: [0; FLAGS], start: 0, whole: 0, read: 0 }
    };

    pub(crate) fn reset(&mut self) {
        self.early.fill(0);
        (self.start, self.whole, self.read) = (0, 0, 0);
    }

    /// The offset up to which every byte has come.
    pub(crate) fn acknowledgement(&self) -> u32 {
        self.start.wrapping_add(self.whole as u32)
    }

    /// The offset of the next message to be handed over.
    pub(crate) fn next_offset(&self) -> u32 {
        self.start.wrapping_add(self.read as u32)
    }

    /// Fails if the segment ends further on than the sender's window can reach.
    pub(crate) fn check(&self, segment: &Segment<'_>) -> Result<(), PacketError> {
        segment.0.iter().try_for_each(|run| {
            let room = WINDOW as i32 - run.bytes.len() as i32;
            require(distance(self.acknowledgement(), run.offset) <= room, "stream offset")
        })
    }

    /// Keeps the bytes that are new and have room. The others are old, or will come again.
    pub(crate) fn accept(&mut self, segment: &Segment<'_>) {
        for run in &segment.0 {
            for (count, &byte) in (0..).zip(run.bytes) {
                let index = run.offset.wrapping_add(count).wrapping_sub(self.start);
                if (self.whole as u32..WINDOW as u32).contains(&index) {
                    self.bytes[index as usize] = byte;
                    self.replace_early(index as usize, true);
                }
            }
        }
        while self.whole < WINDOW && self.replace_early(self.whole, false) {
            self.whole += 1;
        }
    }

    /// Whether the next message is whole. If not, the room of those before it is freed.
    pub(crate) fn has_message(&mut self) -> bool {
        let has_message = Reader::new(&self.bytes[self.read..self.whole]).section().is_ok();
        if !has_message && self.read > 0 {
            self.bytes.copy_within(self.read.., 0);
            self.start = self.next_offset();
            self.whole -= core::mem::take(&mut self.read);
        }
        has_message
    }

    /// Hands over the next message, if it is whole.
    pub(crate) fn take_message(&mut self) -> Option<&[u8]> {
        self.has_message().then_some(())?;
        let mut stream = Reader::at(&self.bytes[..self.whole], self.read);
        let message = stream.section().ok()?.rest();
        self.read = stream.offset();
        Some(message)
    }

    fn replace_early(&mut self, index: usize, value: bool) -> bool {
        let bit = (self.start.wrapping_add(index as u32) % WINDOW as u32) as usize;
        let (flags, mask) = (&mut self.early[bit / 8], 1 << (bit % 8));
        let old = *flags & mask != 0;
        *flags = if value { *flags | mask } else { *flags & !mask };
        old
    }
}

/// The bytes from one offset to another: negative if `to` comes first.
pub(crate) fn distance(from: u32, to: u32) -> i32 {
    to.wrapping_sub(from) as i32
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::math::Rng;
    use crate::net::{Link, LinkConfig, LinkSlot, MAX_DATAGRAM};

    fn at(frame: u64, loss: f32) -> Conditions {
        let [now, patience] = [16 * frame, 250].map(Duration::from_millis);
        Conditions { now, patience, loss }
    }

    #[test]
    fn messages_of_every_length_arrive_once_and_in_order_across_the_offset_wrap() {
        let first = u32::MAX - 20_000;
        let mut sender = Sender::<8192>::NEW;
        sender.progress.acknowledged = first;
        let mut receiver = Receiver::<8192, 1024> { start: first, ..Receiver::NEW };
        let bad = LinkConfig::new()
            .with_delay(Duration::from_millis(80))
            .with_jitter(Duration::from_millis(60))
            .with_loss(0.3)
            .with_duplication(0.2);
        let mut slots = [[LinkSlot::EMPTY; 32], [LinkSlot::EMPTY; 32]];
        let [mut down, mut up] = slots.each_mut().map(|slots| Link::new_in(bad, slots).unwrap());
        let mut rng = Rng::new(1);
        let lengths = [0, 1, 8190, 1199, 3000, 7].into_iter().cycle().take(36);
        let sent: Vec<Vec<u8>> =
            lengths.map(|len| (0..len).map(|_| rng.next_u64() as u8).collect()).collect();

        let (mut queued, mut received) = (0, Vec::new());
        for link in (0..3000).map(|frame| at(frame, 0.3)) {
            while sent.get(queued).is_some_and(|next| sender.push(|out| out.bytes(next)).is_ok()) {
                queued += 1;
            }
            let mut buffer = [0; MAX_DATAGRAM];
            let mut out = Writer::new(&mut buffer);
            sender.write_segment(link, Room::of(MAX_DATAGRAM), &mut out);
            assert!(out.fitted().is_ok());
            down.send(link.now, out.written());
            while let Some(bytes) = down.receive(link.now) {
                let segment = Segment::read(&mut Reader::new(bytes)).unwrap();
                receiver.check(&segment).unwrap();
                receiver.accept(&segment);
            }
            while let Some(message) = receiver.take_message() {
                received.push(message.to_vec());
            }
            up.send(link.now, &receiver.acknowledgement().to_le_bytes());
            while let Some(bytes) = up.receive(link.now) {
                let offset = Reader::new(bytes).u32().unwrap();
                sender.check_acknowledgement(offset).unwrap();
                sender.acknowledge(offset);
                let ends = sent[..queued].iter().scan(first, |end, message| {
                    let len = message.len() as u32;
                    *end = end.wrapping_add(len + if len < 128 { 1 } else { 2 });
                    Some(*end)
                });
                let undelivered = ends.filter(|&end| !sender.has_delivered(end)).count();
                assert_eq!(sender.message_count() as usize, undelivered);
            }
        }
        assert!(received == sent);
        assert!(sender.has_delivered(sender.end()));
    }

    #[test]
    fn fewer_losses_in_a_row_than_there_are_copies_hold_nothing_up() {
        for (loss, copies) in [(0.0, 2), (0.05, 3), (0.15, 5)] {
            let (mut sender, mut receiver) = (Sender::<1024>::NEW, Receiver::<1024, 128>::NEW);
            for frame in 1..=copies * 2 {
                sender.push(|out| out.put(&frame)).unwrap();
                let mut buffer = [0; 64];
                let mut out = Writer::new(&mut buffer);
                sender.write_segment(at(frame, loss), Room::of(64), &mut out);
                if frame.is_multiple_of(copies) {
                    receiver.accept(&Segment::read(&mut Reader::new(out.written())).unwrap());
                    assert_eq!(receiver.acknowledgement(), sender.end());
                }
            }
        }
    }
}
