//! A place in a recording, and the stretch of time about it that can be drawn.

use core::convert::Infallible;

use super::Recording;
use super::layout::{KEYFRAME, Record};
use crate::Tick;
use crate::format::CHECKSUM_LEN;
use crate::geometry::ChunkSet;

/// Times are ticks from the recording's start. A cursor goes from stop to stop, and a moment is
/// drawn between the last two.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor {
    /// Where the next record is, and the next chunk.
    record: usize,
    chunk: usize,
    ticks: u32,
    /// The stop before this one.
    previous: u32,
    /// The last keyframe that it has come to.
    keyframe: u32,
    /// The digest of the level, if that keyframe names one, and where the last record of its chunks is.
    level: Option<u64>,
    chunks: Option<usize>,
}

/// A level as a server had it: its digest, and which of its chunks were loaded unless all were.
#[derive(Clone, Copy)]
pub(super) struct Setting<'b> {
    pub(super) digest: u64,
    pub(super) chunks: Option<ChunkSet<'b>>,
}

impl Cursor {
    pub(super) const fn at_chunk(offset: usize, ticks: u32) -> Self {
        Self {
            record: offset,
            chunk: offset,
            ticks,
            previous: ticks,
            keyframe: ticks,
            level: None,
            chunks: None,
        }
    }

    pub(super) const fn ticks(&self) -> u32 {
        self.ticks
    }

    pub(super) const fn keyframe(&self) -> u32 {
        self.keyframe
    }

    /// The level that the server had here.
    pub(super) fn setting<'b>(&self, recording: &'b Recording<impl AsRef<[u8]>>) -> Setting<'b> {
        let record =
            self.chunks.map(|at| Record::read(&mut recording.reader_at(at), recording.version()));
        let chunks = if let Some(Ok(Record::Chunks(chunks))) = record { chunks } else { None };
        Setting { digest: self.level.unwrap_or(recording.level_digest()), chunks }
    }

    pub(super) fn next<'b>(
        &mut self,
        recording: &'b Recording<impl AsRef<[u8]>>,
    ) -> Option<Record<'b>> {
        if self.record + CHECKSUM_LEN >= self.chunk {
            let mut input = recording.reader_at(self.chunk);
            let (_, mut payload) = input.unchecked_chunk()?;
            payload.take::<Tick>().ok()?;
            (self.record, self.chunk) = (payload.offset(), input.offset());
        }
        let mut input = recording.reader_at(self.record);
        let record = Record::read(&mut input, recording.version()).ok()?;
        let offset = core::mem::replace(&mut self.record, input.offset());
        match record {
            Record::Step(..) => self.ticks += 1,
            Record::State(_) => (self.keyframe, self.level, self.chunks) = (self.ticks, None, None),
            Record::Level(digest) => self.level = Some(digest),
            Record::Chunks(_) => self.chunks = Some(offset),
            _ => {}
        }
        Some(record)
    }

    /// Gives `apply` each record, and the cursor after it, up to the next stop: the next frame, or with `stops_at_steps` the
    /// next step. At the last tick it goes on to the end, so as to take in the last edits.
    pub(super) fn run_to_stop<'b, E>(
        &mut self,
        recording: &'b Recording<impl AsRef<[u8]>>,
        stops_at_steps: bool,
        mut apply: impl FnMut(Record<'b>, &Self) -> Result<(), E>,
    ) -> Result<(), E> {
        // One that has read nothing yet stops in its keyframe.
        let is_fresh = self.record == self.chunk;
        self.previous = self.ticks;
        while let Some(record) = self.next(recording) {
            let is_stop = match record {
                Record::Step(..) => stops_at_steps,
                Record::Frame(_) => is_fresh || self.ticks > self.previous,
                _ => false,
            };
            apply(record, self)?;
            if is_stop && self.ticks < recording.ticks() {
                return Ok(());
            }
        }
        self.ticks = recording.ticks();
        Ok(())
    }

    /// Gives `follow` each record up to the pose track's next stop.
    pub(super) fn run_to_frame<'b>(
        &mut self,
        recording: &'b Recording<impl AsRef<[u8]>>,
        mut follow: impl FnMut(Record<'b>),
    ) {
        let Ok(()) = self.run_to_stop::<Infallible>(recording, false, |record, _| {
            follow(record);
            Ok(())
        });
    }

    /// Makes this the only stop, after records were read one by one.
    pub(super) const fn stop_here(&mut self) {
        self.previous = self.ticks;
    }

    /// The keyframe from which to reach `moment`, if that is behind the cursor, or more than `patience`
    /// ticks ahead with a keyframe on the way.
    pub(super) fn shortcut(
        &self,
        recording: &Recording<impl AsRef<[u8]>>,
        moment: f64,
        patience: u32,
    ) -> Option<Self> {
        let is_behind = self.is_past(moment);
        let is_far = moment as u32 > self.ticks.saturating_add(patience);
        let keyframe = (is_behind || is_far).then(|| recording.keyframe_before(moment as u32))?;
        (is_behind || keyframe.ticks > self.ticks).then_some(keyframe)
    }

    pub(super) fn is_before(&self, moment: f64) -> bool {
        f64::from(self.ticks) < moment
    }

    /// Whether `moment` is too early to be drawn between the last two stops.
    pub(super) fn is_past(&self, moment: f64) -> bool {
        moment <= self.previous.into() && moment < self.ticks.into()
    }

    /// The ticks between the last two stops.
    pub(super) const fn stride(&self) -> u32 {
        self.ticks - self.previous
    }

    /// How far `moment` is from the stop before to this one, from 0 to 1.
    pub(super) fn fraction(&self, moment: f64) -> f32 {
        match self.stride() {
            0 => 1.0,
            stride => ((moment - f64::from(self.previous)) / f64::from(stride)) as f32,
        }
    }
}

impl<B: AsRef<[u8]>> Recording<B> {
    /// The digest of the level that follows a keyframe.
    pub(super) fn level_after(&self, mut keyframe: Cursor) -> u64 {
        while keyframe.next(self).is_some_and(|record| !matches!(record, Record::Frame(_))) {}
        keyframe.setting(self).digest
    }

    pub(super) fn keyframe_at_start(&self) -> Cursor {
        Cursor::at_chunk(self.start, 0)
    }

    /// The last keyframe that is at most `ticks` from the start.
    pub(super) fn keyframe_before(&self, ticks: u32) -> Cursor {
        let (mut input, mut found) = (self.reader_at(self.start), self.keyframe_at_start());
        loop {
            let offset = input.offset();
            let Some((tag, mut payload)) = input.unchecked_chunk() else { return found };
            match payload.take::<Tick>().map(|tick| tick.since(self.first_tick) as u32) {
                Ok(at) if at <= ticks && tag == KEYFRAME => found = Cursor::at_chunk(offset, at),
                Ok(at) if at <= ticks => {}
                _ => return found,
            }
        }
    }
}
