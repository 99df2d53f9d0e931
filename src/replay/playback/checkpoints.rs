//! The states that a playback keeps between two keyframes, so that it can go backward cheaply.
//!
//! A tick cannot be undone, so to show an earlier one the playback starts from a state before it. The states
//! lie closer together the nearer they are to the present, and each gap is divided in the same way when the
//! playback comes to it. Going through `n` ticks then takes about `n log n` of them, where it would take `n²/2`
//! from the keyframe alone.

use crate::format::{Reader, Writer};
use crate::replay::cursor::Cursor;
use crate::storage::Storage;

/// The bytes that a checkpoint is given for each body, where no recording says better. A crate in a pile takes about 220.
pub(super) const BYTES_PER_BODY: usize = 256;
/// The ticks between checkpoints in forward play. Each costs less than a tick, so this adds little.
const FORWARD_GAP: u32 = 8;

#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    cursor: Cursor,
    /// Where its bytes end. They start where those of the one before end.
    end: usize,
}

impl Checkpoint {
    pub(super) const EMPTY: Self = Self { cursor: Cursor::at_chunk(0, 0), end: 0 };
}

/// They are in the order of their ticks, and all follow one keyframe.
pub(super) struct Checkpoints<'a> {
    list: Storage<'a, Checkpoint>,
    len: usize,
    bytes: Storage<'a, u8>,
    /// The ticks of that keyframe, and of the latest start or attempt to keep one.
    keyframe: u32,
    latest: u32,
}

impl<'a> Checkpoints<'a> {
    pub(super) fn new(list: Storage<'a, Checkpoint>, bytes: Storage<'a, u8>) -> Self {
        Self { list, len: 0, bytes, keyframe: 0, latest: 0 }
    }

    /// Drops them all, for a playback that goes on from the keyframe before `cursor`.
    pub(super) fn restart(&mut self, cursor: &Cursor) {
        (self.len, self.keyframe, self.latest) = (0, cursor.keyframe(), cursor.keyframe());
    }

    /// Drops those from `moment` on, and gives the last one before it.
    pub(super) fn back_to(&mut self, moment: f64) -> Option<(Cursor, Reader<'_>)> {
        self.len = self.list[..self.len].partition_point(|it| it.cursor.is_before(moment));
        let place = self.len.checked_sub(1)?;
        let Checkpoint { cursor, end } = self.list[place];
        self.latest = cursor.ticks();
        Some((cursor, Reader::new(&self.bytes[self.start_of(place)..end])))
    }

    /// Whether to keep one at `cursor`, for a playback that is on its way to `moment`.
    pub(super) fn is_due(&mut self, cursor: &Cursor, moment: f64, is_rewinding: bool) -> bool {
        if cursor.keyframe() != self.keyframe {
            self.restart(cursor);
        }
        let gap = cursor.ticks().saturating_sub(self.latest);
        // A tick is drawn from the one before it. So the next frame backward starts two before this one's.
        let left = moment - f64::from(cursor.ticks()) - 1.0;
        let is_wanted = gap >= FORWARD_GAP || (is_rewinding && left > 0.0);
        !self.list.is_empty() && is_wanted && 2.0 * f64::from(gap) >= left
    }

    /// Keeps what `write` writes, unless it would not fit even alone. Others make room for it.
    pub(super) fn keep(&mut self, cursor: Cursor, moment: f64, write: impl Fn(&mut Writer<'_>)) {
        self.latest = cursor.ticks();
        let mut needed = 0;
        // The first attempt finds the length.
        for _ in 0..2 {
            while self.len == self.list.len() || needed > self.bytes.len() - self.start_of(self.len)
            {
                let Some(place) = self.least_useful(moment) else { return };
                self.remove(place);
            }
            let start = self.start_of(self.len);
            let mut out = Writer::after(&mut self.bytes, start);
            write(&mut out);
            needed = out.len() - start;
            if let Ok(end) = out.fitted() {
                self.list[self.len] = Checkpoint { cursor, end };
                self.len += 1;
                return;
            }
            if needed > self.bytes.len() {
                return;
            }
        }
    }

    /// The one that leaves the least gap, for its distance from `moment`.
    fn least_useful(&self, moment: f64) -> Option<usize> {
        let ticks = |place: usize| self.list[..self.len].get(place).map(|it| it.cursor.ticks());
        let loss = |place: usize| {
            let before = place.checked_sub(1).and_then(ticks).unwrap_or(self.keyframe);
            let gap = ticks(place + 1).unwrap_or(self.latest) - before;
            f64::from(gap) / (moment + 1.0 - f64::from(self.list[place].cursor.ticks()))
        };
        (0..self.len).min_by(|&a, &b| loss(a).total_cmp(&loss(b)))
    }

    fn remove(&mut self, place: usize) {
        let [start, end, last] = [place, place + 1, self.len].map(|it| self.start_of(it));
        self.bytes.copy_within(end..last, start);
        self.list.copy_within(place + 1..self.len, place);
        self.len -= 1;
        self.list[place..self.len].iter_mut().for_each(|it| it.end -= end - start);
    }

    fn start_of(&self, place: usize) -> usize {
        place.checked_sub(1).map_or(0, |before| self.list[before].end)
    }
}
