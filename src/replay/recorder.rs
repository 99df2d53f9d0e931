//! Writes down what a server does.

use core::fmt;

use super::budget::{LONGEST_BUFFER, longest_frame};
use super::config::Intervals;
use super::layout::{self, END, FRAME, Header, KEYFRAME, NOTE, STATE, STEP, Version, write_record};
use super::roster::Roster;
use super::tape::Tape;
use super::{Edit, RecordError, RecorderConfig, TrackSlot, inputs, track};
use crate::format::{NoRoom, Writer};
use crate::game::capacity::Capacity;
use crate::game::{Game, Simulation};
use crate::storage::Storage;
use crate::world::BodyId;
use crate::{InvalidValue, SIMULATION_REVISION, Tick};

/// A player, and the body that it drives.
pub(crate) type Seat = (u32, Option<BodyId>);

/// The memory in which a [`Server`](crate::net::Server) records. Hand it to
/// [`start_recording`](crate::net::Server::start_recording).
///
/// It has a slot for each body that the server has room for, and a buffer for all that is written
/// between two polls.
pub struct Recorder<'a> {
    config: RecorderConfig,
    tape: Tape<'a>,
    roster: Roster<'a>,
    status: Status,
    intervals: Intervals,
    level: u64,
    last_keyframe: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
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

    fn with_storage(
        config: RecorderConfig,
        slots: Storage<'a, TrackSlot>,
        bytes: Storage<'a, u8>,
    ) -> Result<Self, RecordError> {
        config.check()?;
        Ok(Self {
            config,
            tape: Tape::new(bytes),
            roster: Roster::new(slots),
            status: Status::Idle,
            intervals: Intervals::default(),
            level: 0,
            last_keyframe: Tick(0),
        })
    }

    /// Whether it has more to write, or chunks or an error to give.
    pub(crate) fn is_busy(&self) -> bool {
        matches!(self.status, Status::Running | Status::Failing(_)) || self.tape.has_chunks()
    }

    pub(crate) fn start<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        level: u64,
        seats: impl Iterator<Item = Seat>,
    ) -> Result<(), RecordError> {
        let has_room = self.roster.capacity() >= simulation.world.capacity();
        InvalidValue::require(has_room, "a recorder's bodies", "as many as its server's")?;
        let (game, tick_rate) = (simulation.game.identity(), simulation.world.config().tick_rate());
        (self.level, self.intervals) = (level, self.config.intervals(tick_rate));
        self.roster.clear();
        let header = Header {
            version: Version::NEWEST,
            revision: SIMULATION_REVISION,
            game,
            level,
            tick_rate,
        };
        self.tape
            .add_chunks(|out| header.write(out))
            .and_then(|()| self.write_keyframe(simulation, seats))
            .or(Err(RecordError::Full(simulation.world.tick())))?;
        self.status = Status::Running;
        Ok(())
    }

    /// Records an edit that has just been made.
    pub(crate) fn add_edit<G: Game>(&mut self, edit: Edit, simulation: &Simulation<'_, G>) {
        // A birth goes before the step in which it happens, which is recorded next.
        let tick = simulation.world.tick() - matches!(edit, Edit::Birth(..)).into();
        self.attempt(tick, |this| {
            if let Edit::Despawn(id) = edit {
                this.roster.remove(id);
            }
            this.tape.add_records(tick, |out| {
                edit.write(out, |out| write_values(edit, simulation, out));
            })
        });
    }

    pub(crate) fn add_note(&mut self, tick: Tick, note: &[u8]) {
        self.attempt(tick, |this| {
            this.tape.add_records(tick, |out| write_record(out, NOTE, |out| out.bytes(note)))
        });
    }

    /// Records the tick that has just been run.
    pub(crate) fn end_tick<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        level: u64,
        seats: impl Iterator<Item = Seat>,
    ) {
        let tick = simulation.world.tick() - 1;
        if self.status == Status::Running && level != self.level {
            self.fail(RecordError::LevelChanged(tick));
        }
        self.attempt(tick, |this| {
            let (age, every) = (tick.since(this.last_keyframe) as u32 + 1, this.intervals);
            this.tape.add_records(tick, |out| {
                write_record(out, STEP, |out| {
                    out.put(&layout::check_of(simulation.digest()).to_le_bytes());
                    inputs::write(simulation, &mut this.roster, out);
                });
                if age % every.frame == 0 && age < every.keyframe {
                    write_record(out, FRAME, |out| {
                        track::write_frame(simulation, &mut this.roster, out);
                    });
                }
            })?;
            if age % every.chunk == 0 || this.tape.is_chunk_long() {
                this.tape.end_chunk();
            }
            if age < every.keyframe { Ok(()) } else { this.write_keyframe(simulation, seats) }
        });
    }

    pub(crate) fn flush(&mut self) {
        self.tape.end_chunk();
    }

    /// The last keyframe gives a divergence in the last seconds something to be compared with.
    pub(crate) fn stop<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        seats: impl Iterator<Item = Seat>,
    ) {
        self.attempt(simulation.world.tick(), |this| {
            this.write_keyframe(simulation, seats)?;
            this.status = Status::Idle;
            this.tape.add_chunks(|out| out.chunk(END, |_| {}))
        });
    }

    pub(crate) fn poll(&mut self) -> Result<Option<&[u8]>, RecordError> {
        match self.status {
            _ if self.tape.has_chunks() => Ok(Some(self.tape.take_chunks())),
            Status::Failing(cause) | Status::Failed(cause) => {
                self.status = Status::Failed(cause);
                Err(cause)
            }
            Status::Idle | Status::Running => Ok(None),
        }
    }

    fn write_keyframe<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        seats: impl Iterator<Item = Seat>,
    ) -> Result<(), NoRoom> {
        self.last_keyframe = simulation.world.tick();
        self.roster.restart_coding();
        self.tape.add_chunks(|out| {
            out.chunk(KEYFRAME, |out| {
                out.put(&self.last_keyframe);
                write_record(out, STATE, |out| simulation.save(out));
                for (player, body) in seats {
                    Edit::Join(player).write(out, |_| {});
                    if body.is_some() {
                        Edit::Assign(player, body).write(out, |_| {});
                    }
                }
                write_record(out, FRAME, |out| {
                    track::write_frame(simulation, &mut self.roster, out)
                });
            });
        })
    }

    /// Writes while the recording runs, and ends it if there is no room.
    fn attempt(&mut self, tick: Tick, write: impl FnOnce(&mut Self) -> Result<(), NoRoom>) {
        if self.status == Status::Running && write(self).is_err() {
            self.fail(RecordError::Full(tick));
        }
    }

    fn fail(&mut self, cause: RecordError) {
        self.tape.end_chunk();
        self.status = Status::Failing(cause);
    }
}

/// Writes the game's own values that an edit has set.
fn write_values<G: Game>(edit: Edit, simulation: &Simulation<'_, G>, out: &mut Writer<'_>) {
    let actor_of = |id| simulation.world.index_of(id).map(|index| simulation.actor(index));
    match edit {
        Edit::Spawn(id, _) | Edit::SetKind(id) => {
            actor_of(id).into_iter().for_each(|actor| {
                // A playback has every kind that another body is using, or that rules can spawn.
                let is_new = simulation.kinds.users(actor.kind) == 1
                    && !simulation.kinds.is_listed(actor.kind);
                let kind = simulation.kinds.get(actor.kind).filter(|_| is_new);
                out.put(&(actor.kind as u32, kind.is_some()));
                kind.into_iter().for_each(|kind| out.section(|out| out.put(kind)));
                out.put(&(actor.life.seed().map(u64::to_le_bytes), &actor.state));
            })
        }
        Edit::SetState(id) => actor_of(id).into_iter().for_each(|actor| out.put(&actor.state)),
        Edit::SetShared => out.put(&simulation.shared),
        _ => {}
    }
}

impl fmt::Debug for Recorder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("status", &self.status).finish_non_exhaustive()
    }
}
