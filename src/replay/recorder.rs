//! Cuts what happens into chunks and keyframes.

use core::fmt;

use super::budget::{LONGEST_BUFFER, longest_frame};
use super::config::Intervals;
use super::layout::{
    self, CHUNKS, END, FRAME, Header, KEYFRAME, LEVEL, NOTE, STEP, Version, write_record,
};
use super::tape::Tape;
use super::track_table::TrackTable;
use super::{Edit, RecordError, RecorderConfig, TrackSlot};
use crate::format::{NoRoom, Writer};
use crate::game::capacity::Capacity;
use crate::geometry::Level;
use crate::storage::Storage;
use crate::{InvalidValue, SIMULATION_REVISION, Tick};

/// What is recorded: a server's match, or the host's own state.
pub(super) trait Subject {
    /// The next tick to be run.
    fn tick(&self) -> Tick;

    fn digest(&self) -> u64;

    /// Writes the records of a keyframe that come before its frame.
    fn write_state(&mut self, out: &mut Writer<'_>);

    /// Writes the inputs of the tick that has just been run.
    fn write_inputs(&mut self, track_table: &mut TrackTable<'_>, out: &mut Writer<'_>);

    fn write_frame(&self, track_table: &mut TrackTable<'_>, out: &mut Writer<'_>);
}

/// The memory in which a [`Server`](crate::net::Server) records. Hand it to
/// [`start_recording`](crate::net::Server::start_recording).
///
/// It has a slot for each body that the server has room for, and a buffer for all that is written
/// between two polls.
pub struct Recorder<'a> {
    config: RecorderConfig,
    tape: Tape<'a>,
    pub(super) track_table: TrackTable<'a>,
    status: RecorderState,
    intervals: Intervals,
    /// The digests of the header's level and of the present one.
    levels: [u64; 2],
    /// What the chunks' [mark](Level::loading_mark) is, as far as the recording says since its last keyframe.
    chunks: u64,
    last_keyframe: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum RecorderState {
    Idle,
    Running,
    /// The host has yet to be told.
    Failing(RecordError),
    Failed(RecordError),
}

#[cfg(feature = "alloc")]
impl Recorder<'static> {
    /// A recorder for a server of this [`capacity`](crate::net::Server::capacity) that is polled in
    /// each frame. It allocates [`bytes_needed`](Self::bytes_needed) and its slots now, and never again.
    ///
    /// # Errors
    /// If a setting is out of range, or there is no memory.
    pub fn new(config: RecorderConfig, capacity: Capacity) -> Result<Self, RecordError> {
        let bytes = Self::bytes_needed(config, capacity)?;
        let slots = Storage::allocate(capacity.bodies, TrackSlot::default);
        let slots = slots.ok_or(RecordError::OutOfMemory)?;
        Self::with_storage(
            config,
            slots,
            Storage::allocate(bytes, || 0).ok_or(RecordError::OutOfMemory)?,
        )
    }
}

impl<'a> Recorder<'a> {
    /// The length of a buffer that no frame can fill, however late it comes, on a server of this
    /// capacity. It also has room for the host to spawn each body and set its state in that frame, and
    /// for 60 kB of notes.
    ///
    /// With the default settings it is 393 kB, and 12 kB a body, 33 kB a kind and 512 bytes a part. It
    /// is never over 1 GiB.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn bytes_needed(config: RecorderConfig, capacity: Capacity) -> Result<usize, RecordError> {
        config.check()?;
        Ok(longest_frame(&config, capacity))
    }

    /// A recorder in the host's memory, which may have been used before. A `buffer` of
    /// [`bytes_needed`](Self::bytes_needed) serves any game. A shorter one must hold a keyframe and a
    /// quarter of a second of this game, in three quarters of its length.
    ///
    /// # Errors
    /// If a setting is out of range, or the buffer is over 1 GiB.
    pub fn new_in(
        config: RecorderConfig,
        slots: &'a mut [TrackSlot],
        buffer: &'a mut [u8],
    ) -> Result<Self, RecordError> {
        InvalidValue::require(buffer.len() <= LONGEST_BUFFER, "buffer", "at most 1 GiB")?;
        Self::with_storage(config, Storage::Borrowed(slots), Storage::Borrowed(buffer))
    }

    pub(super) fn with_storage(
        config: RecorderConfig,
        slots: Storage<'a, TrackSlot>,
        bytes: Storage<'a, u8>,
    ) -> Result<Self, RecordError> {
        config.check()?;
        Ok(Self {
            config,
            tape: Tape::new(bytes),
            track_table: TrackTable::new(slots),
            status: RecorderState::Idle,
            intervals: Intervals::default(),
            levels: [0; 2],
            chunks: 0,
            last_keyframe: Tick(0),
        })
    }

    /// Whether it has more to write, or chunks or an error to give.
    pub(crate) fn is_busy(&self) -> bool {
        matches!(self.status, RecorderState::Running | RecorderState::Failing(_))
            || self.tape.has_chunks()
    }

    /// `terms` are the game's identity, the level's digest and the tick rate.
    pub(super) fn start(
        &mut self,
        (game, level, tick_rate): (u64, u64, u16),
        subject: &mut impl Subject,
    ) -> Result<(), RecordError> {
        (self.levels, self.intervals) = ([level; 2], self.config.intervals(tick_rate));
        self.track_table.clear();
        let header = Header {
            version: Version::NEWEST,
            revision: SIMULATION_REVISION,
            game,
            level,
            tick_rate,
        };
        self.tape
            .add_chunks(|out| header.write(out))
            .and_then(|()| self.write_keyframe(subject))
            .or(Err(RecordError::Full(subject.tick())))?;
        self.status = RecorderState::Running;
        Ok(())
    }

    /// Records an edit before `tick`, with whatever `values` writes.
    pub(super) fn add_edit(
        &mut self,
        tick: Tick,
        edit: Edit,
        values: impl FnOnce(&mut Writer<'_>),
    ) {
        self.attempt(tick, |this| {
            if let Edit::Despawn(id) = edit {
                this.track_table.remove(id);
            }
            this.tape.add_records(tick, |out| edit.write(out, values))
        });
    }

    pub(crate) fn add_note(&mut self, tick: Tick, note: &[u8]) {
        self.attempt(tick, |this| {
            this.tape.add_records(tick, |out| write_record(out, NOTE, |out| out.bytes(note)))
        });
    }

    /// Records the level of the tick that is about to be run. Another level starts with a keyframe, so that it can be
    /// played without the one before.
    pub(super) fn begin_tick(&mut self, level: &Level<'_>, subject: &mut impl Subject) {
        let tick = subject.tick();
        self.attempt(tick, |this| {
            if core::mem::replace(&mut this.levels[1], level.digest()) != level.digest() {
                this.write_keyframe(subject)?;
            }
            if core::mem::replace(&mut this.chunks, level.loading_mark()) == this.chunks {
                return Ok(());
            }
            this.tape.add_records(tick, |out| {
                write_record(out, CHUNKS, |out| {
                    out.put(&!level.lacks_chunks());
                    level.write_loaded_chunks(out);
                });
            })
        });
    }

    /// Records the tick that has just been run.
    pub(super) fn end_tick(&mut self, subject: &mut impl Subject) {
        let tick = subject.tick() - 1;
        self.attempt(tick, |this| {
            let (age, every) = (tick.since(this.last_keyframe) as u32 + 1, this.intervals);
            this.tape.add_records(tick, |out| {
                write_record(out, STEP, |out| {
                    out.put(&layout::check_of(subject.digest()).to_le_bytes());
                    subject.write_inputs(&mut this.track_table, out);
                });
                if age % every.frame == 0 && age < every.keyframe {
                    write_record(out, FRAME, |out| subject.write_frame(&mut this.track_table, out));
                }
            })?;
            if age % every.chunk == 0 || this.tape.is_chunk_long() {
                this.tape.end_chunk();
            }
            if age < every.keyframe { Ok(()) } else { this.write_keyframe(subject) }
        });
    }

    pub(crate) fn flush(&mut self) {
        self.tape.end_chunk();
    }

    /// The last keyframe gives a divergence in the last seconds something to be compared with.
    pub(super) fn stop(&mut self, subject: &mut impl Subject) {
        self.attempt(subject.tick(), |this| {
            this.write_keyframe(subject)?;
            this.status = RecorderState::Idle;
            this.tape.add_chunks(|out| out.chunk(END, |_| {}))
        });
    }

    pub(crate) fn poll(&mut self) -> Result<Option<&[u8]>, RecordError> {
        match self.status {
            _ if self.tape.has_chunks() => Ok(Some(self.tape.take_chunks())),
            RecorderState::Failing(cause) | RecorderState::Failed(cause) => {
                self.status = RecorderState::Failed(cause);
                Err(cause)
            }
            RecorderState::Idle | RecorderState::Running => Ok(None),
        }
    }

    fn write_keyframe(&mut self, subject: &mut impl Subject) -> Result<(), NoRoom> {
        (self.last_keyframe, self.chunks) = (subject.tick(), 0);
        self.track_table.restart_coding();
        self.tape.add_chunks(|out| {
            out.chunk(KEYFRAME, |out| {
                out.put(&self.last_keyframe);
                subject.write_state(out);
                let [first, present] = self.levels;
                if present != first {
                    write_record(out, LEVEL, |out| out.bytes(&present.to_le_bytes()));
                }
                write_record(out, FRAME, |out| subject.write_frame(&mut self.track_table, out));
            });
        })
    }

    /// Writes while the recording runs, and ends it if there is no room.
    fn attempt(&mut self, tick: Tick, write: impl FnOnce(&mut Self) -> Result<(), NoRoom>) {
        if self.status == RecorderState::Running && write(self).is_err() {
            self.fail(RecordError::Full(tick));
        }
    }

    fn fail(&mut self, cause: RecordError) {
        self.tape.end_chunk();
        self.status = RecorderState::Failing(cause);
    }
}

impl fmt::Debug for Recorder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("status", &self.status).finish_non_exhaustive()
    }
}
