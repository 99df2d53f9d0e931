//! Reliable, ordered messages over datagrams.
//!
//! Messages, each behind a 16-bit length, form one stream of bytes. A segment is any run of that
//! stream, so a long message is fragmented and short ones share a datagram. The receiver
//! acknowledges the offset up to which it has everything. Offsets wrap.

use core::time::Duration;

use super::wire::{NoRoom, PacketError, Reader, Writer, require};

/// The window of the stream that carries kinds, and the greatest of any stream.
pub(super) const ROSTER_WINDOW: usize = 8192;
/// The pause before unacknowledged bytes go out again. It is shorter than many round trips on
/// purpose: messages are few, and a body cannot be predicted until its message is there.
const RESEND_PAUSE: Duration = Duration::from_millis(100);
const OFFSET_LEN: usize = 4;

/// A run of the stream, as it arrived.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment<'a> {
    offset: u32,
    bytes: &'a [u8],
}

impl<'a> Segment<'a> {
    pub(super) fn read(mut from: Reader<'a>) -> Result<Option<Self>, PacketError> {
        if from.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { offset: from.u32()?, bytes: from.rest() }))
    }
}

/// `WINDOW` bytes may be unacknowledged, which is also the longest message with its length. It is a
/// power of two, so that it divides the range of an offset.
pub(super) struct Sender<const WINDOW: usize = ROSTER_WINDOW> {
    /// The stream from `acknowledged` on.
    bytes: [u8; WINDOW],
    len: usize,
    acknowledged: u32,
    /// How many of `bytes` are the rest of a message whose start has been acknowledged.
    remainder: usize,
    /// Where in `bytes` the next segment starts.
    cursor: usize,
    /// How many of `bytes` have been sent at least once.
    sent: usize,
    /// When the cursor first reached the end since it was last rewound.
    drained_at: Option<Duration>,
}

impl<const WINDOW: usize> Sender<WINDOW> {
    pub(super) const NEW: Self = Self {
        bytes: [0; WINDOW],
        len: 0,
        acknowledged: 0,
        remainder: 0,
        cursor: 0,
        sent: 0,
        drained_at: None,
    };

    pub(super) fn reset(&mut self) {
        (self.len, self.acknowledged, self.cursor, self.sent) = (0, 0, 0, 0);
        (self.remainder, self.drained_at) = (0, None);
    }

    /// The bytes that are not acknowledged.
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The messages that are not wholly acknowledged.
    pub(super) fn message_count(&self) -> u32 {
        self.message_ends().filter(|&end| end > 0).count() as u32
    }

    /// Where in `bytes` the remainder and each later message end.
    fn message_ends(&self) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(self.remainder), |&start| {
            let mut rest = Reader::new(&self.bytes[start..self.len]);
            rest.section().ok().map(|_| self.len - rest.rest().len())
        })
    }

    /// Queues the message that `write` supplies, or nothing if the window has no room for it.
    pub(super) fn push(
        &mut self,
        write: impl FnOnce(&mut Writer<'_>) -> Result<(), NoRoom>,
    ) -> Result<(), NoRoom> {
        let mut tail = Writer::new(&mut self.bytes[self.len..]);
        tail.section(write)?;
        self.len += tail.len();
        Ok(())
    }

    /// The offset at which the next message will start.
    pub(super) fn end(&self) -> u32 {
        self.acknowledged.wrapping_add(self.len as u32)
    }

    /// Whether every byte before `offset` has been sent at least once.
    pub(super) fn has_sent(&self, offset: u32) -> bool {
        distance(self.acknowledged, offset) <= self.sent as i32
    }

    /// Whether every byte before `offset` has arrived.
    pub(super) fn has_delivered(&self, offset: u32) -> bool {
        distance(self.acknowledged, offset) <= 0
    }

    /// Whether an earlier acknowledgement went past `offset`.
    pub(super) fn has_delivered_past(&self, offset: u32) -> bool {
        distance(self.acknowledged, offset) < 0
    }

    /// Whether every byte has been sent since the last rewind.
    pub(super) fn is_drained(&self) -> bool {
        self.cursor == self.len
    }

    /// Makes the next segment start at the first byte that is not acknowledged.
    pub(super) fn rewind(&mut self) {
        (self.cursor, self.drained_at) = (0, None);
    }

    fn is_resend_due(&self, now: Duration) -> bool {
        self.drained_at.is_some_and(|then| now.saturating_sub(then) >= RESEND_PAUSE)
    }

    /// Writes a section with a segment of at most `room` bytes, or an empty one if none is due.
    pub(super) fn write_segment(
        &mut self,
        now: Duration,
        room: usize,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        if self.is_resend_due(now) {
            self.rewind();
        }
        self.write_next(room, out)?;
        if self.is_drained() && self.len > 0 {
            self.drained_at.get_or_insert(now);
        }
        Ok(())
    }

    /// As [`write_segment`](Self::write_segment), for a caller that decides when to rewind.
    pub(super) fn write_next(&mut self, room: usize, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        out.section(|out| {
            let len = (self.len - self.cursor).min(room.min(out.room()).saturating_sub(OFFSET_LEN));
            if len > 0 {
                out.u32(self.acknowledged.wrapping_add(self.cursor as u32))?;
                out.bytes(&self.bytes[self.cursor..][..len])?;
                self.cursor += len;
                self.sent = self.sent.max(self.cursor);
            }
            Ok(())
        })
    }

    /// Fails if `offset` acknowledges bytes that were never queued.
    pub(super) fn check_acknowledgement(&self, offset: u32) -> Result<(), PacketError> {
        require(distance(self.acknowledged, offset) <= self.len as i32, "stream acknowledgement")
    }

    pub(super) fn acknowledge(&mut self, offset: u32) {
        let count = distance(self.acknowledged, offset).clamp(0, self.len as i32) as usize;
        if count == 0 {
            return;
        }
        let end = self.message_ends().find(|&end| end >= count);
        self.remainder = end.map_or(0, |end| end - count);
        self.bytes.copy_within(count..self.len, 0);
        self.len -= count;
        self.cursor = self.cursor.saturating_sub(count);
        self.sent = self.sent.saturating_sub(count);
        self.acknowledged = self.acknowledged.wrapping_add(count as u32);
        if self.len == 0 {
            self.drained_at = None;
        }
    }
}

pub(super) struct Receiver<const WINDOW: usize = ROSTER_WINDOW> {
    /// The stream from `start` on, with holes.
    bytes: [u8; WINDOW],
    /// One bit for each byte that came after a hole, at its offset modulo the window.
    early: [u8; ROSTER_WINDOW / 8],
    start: u32,
    /// How many of `bytes` come before the first hole.
    whole: usize,
    /// How many of those have been handed over.
    read: usize,
}

impl<const WINDOW: usize> Receiver<WINDOW> {
    pub(super) const NEW: Self =
        Self { bytes: [0; WINDOW], early: [0; ROSTER_WINDOW / 8], start: 0, whole: 0, read: 0 };

    pub(super) fn reset(&mut self) {
        self.early.fill(0);
        (self.start, self.whole, self.read) = (0, 0, 0);
    }

    /// The offset up to which every byte has come.
    pub(super) fn acknowledgement(&self) -> u32 {
        self.start.wrapping_add(self.whole as u32)
    }

    /// Fails if the segment ends further on than the sender's window can reach.
    pub(super) fn check(&self, segment: &Segment<'_>) -> Result<(), PacketError> {
        let room = WINDOW as i32 - segment.bytes.len() as i32;
        require(distance(self.acknowledgement(), segment.offset) <= room, "stream offset")
    }

    /// Keeps the bytes that are new and have room. The others are old, or will come again.
    pub(super) fn accept(&mut self, segment: &Segment<'_>) {
        for (count, &byte) in (0..).zip(segment.bytes) {
            let index = segment.offset.wrapping_add(count).wrapping_sub(self.start);
            if (self.whole as u32..WINDOW as u32).contains(&index) {
                self.bytes[index as usize] = byte;
                self.replace_early(index as usize, true);
            }
        }
        while self.whole < WINDOW && self.replace_early(self.whole, false) {
            self.whole += 1;
        }
    }

    /// Whether the next message is whole. If not, the room of those before it is freed.
    pub(super) fn has_message(&mut self) -> bool {
        let has_message = Reader::new(&self.bytes[self.read..self.whole]).section().is_ok();
        if !has_message && self.read > 0 {
            self.bytes.copy_within(self.read.., 0);
            self.start = self.start.wrapping_add(self.read as u32);
            self.whole -= core::mem::take(&mut self.read);
        }
        has_message
    }

    /// Hands over the next message, if it is whole.
    pub(super) fn take_message(&mut self) -> Option<&[u8]> {
        self.has_message().then_some(())?;
        let mut stream = Reader::new(&self.bytes[self.read..self.whole]);
        let message = stream.section().ok()?.rest();
        self.read = self.whole - stream.rest().len();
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
fn distance(from: u32, to: u32) -> i32 {
    to.wrapping_sub(from) as i32
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::math::Rng;
    use crate::net::{Link, LinkConfig, LinkSlot, MAX_DATAGRAM};

    #[test]
    fn messages_of_every_length_arrive_once_and_in_order_across_the_offset_wrap() {
        let first = u32::MAX - 20_000;
        let mut sender: Sender = Sender { acknowledged: first, ..Sender::NEW };
        let mut receiver: Receiver = Receiver { start: first, ..Receiver::NEW };
        let bad = LinkConfig::new()
            .with_delay(Duration::from_millis(80))
            .with_jitter(Duration::from_millis(60))
            .with_loss(0.3)
            .with_duplication(0.2);
        let mut slots = [[LinkSlot::EMPTY; 32], [LinkSlot::EMPTY; 32]];
        let [mut down, mut up] = slots.each_mut().map(|slots| Link::new_in(bad, slots).unwrap());
        let mut rng = Rng::new(1);
        let lengths = [0, 1, ROSTER_WINDOW - 2, 1199, 3000, 7].into_iter().cycle().take(36);
        let sent: Vec<Vec<u8>> =
            lengths.map(|len| (0..len).map(|_| rng.next_u64() as u8).collect()).collect();

        let (mut queued, mut received) = (0, Vec::new());
        for now in (0..3000).map(|frame| Duration::from_millis(16 * frame)) {
            while sent.get(queued).is_some_and(|next| sender.push(|out| out.bytes(next)).is_ok()) {
                queued += 1;
            }
            let mut buffer = [0; MAX_DATAGRAM];
            let mut out = Writer::new(&mut buffer);
            sender.write_segment(now, MAX_DATAGRAM, &mut out).unwrap();
            down.send(now, out.written());
            while let Some(bytes) = down.receive(now) {
                if let Some(segment) = Segment::read(Reader::new(bytes).section().unwrap()).unwrap()
                {
                    receiver.check(&segment).unwrap();
                    receiver.accept(&segment);
                }
            }
            while let Some(message) = receiver.take_message() {
                received.push(message.to_vec());
            }
            up.send(now, &receiver.acknowledgement().to_le_bytes());
            while let Some(bytes) = up.receive(now) {
                let offset = Reader::new(bytes).u32().unwrap();
                sender.check_acknowledgement(offset).unwrap();
                sender.acknowledge(offset);
                let ends = sent[..queued].iter().scan(first, |end, message| {
                    *end = end.wrapping_add(2 + message.len() as u32);
                    Some(*end)
                });
                let undelivered = ends.filter(|&end| !sender.has_delivered(end)).count();
                assert_eq!(sender.message_count() as usize, undelivered);
            }
        }
        assert!(received == sent);
        assert!(sender.has_delivered(sender.end()));
    }
}
