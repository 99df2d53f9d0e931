//! Runs every tick again from its saved state, to find state that was not saved.

use core::fmt;
use core::ops::Range;

use crate::format::{Reader, Writer};
use crate::game::{Game, Simulation, Witness};
use crate::geometry::Level;
use crate::storage::Storage;
use crate::world::{Difference, WorldError};
use crate::{InvalidValue, Tick};

const MAX_DEPTH: u32 = 256;

/// The memory in which a [`Server`](crate::net::Server) checks its game. Hand it to
/// [`start_self_check`](crate::net::Server::start_self_check).
///
/// After each tick the server rolls back to each of the last `depth` ticks, through the same bytes
/// that a client or a recording would get, and runs it again. A game that keeps anything outside
/// its `State`, in a `Cell`, a static or a field that serde skips, sooner or later gets another
/// result. A tick then costs several times `depth` ticks, so this is for tests and debug builds.
///
/// The match goes on whatever it finds, but a field that serde skips is lost in each rollback.
pub struct SelfCheck<'a> {
    bytes: Storage<'a, u8>,
    depth: usize,
    /// How many ticks are held, and the place of the next.
    held: usize,
    next: usize,
    level: u64,
    outcome: Result<(), SelfCheckError>,
}

/// What a [`SelfCheck`] found, or why it cannot run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SelfCheckError {
    /// A tick gave another result when it was run again.
    #[non_exhaustive]
    Desync {
        /// The first such tick.
        tick: Tick,
        /// The first thing that differed after it.
        difference: Difference,
    },
    /// A saved state could not be restored: one of the game's types does not come back from serde,
    /// or its `body` gave an invalid answer.
    Restore(WorldError),
    /// The buffer is too short for the match as it has grown.
    #[non_exhaustive]
    BufferTooShort {
        /// The length that it needed then, in bytes.
        needed: usize,
    },
    /// The depth is out of range.
    Invalid(InvalidValue),
    /// The allocator has no room for the buffer.
    OutOfMemory,
}

#[cfg(feature = "alloc")]
impl SelfCheck<'static> {
    /// A check of `depth` ticks, from 1 to 256, for a server of this
    /// [`capacity`](crate::net::Server::capacity). A depth of 1 finds what changes on every tick, and
    /// 8 finds most else. It allocates now, and never again: 3 MB a tick at the default capacity.
    ///
    /// # Errors
    /// If the depth is out of range, or there is no memory.
    pub fn new(
        depth: u32,
        capacity: crate::game::capacity::Capacity,
    ) -> Result<Self, SelfCheckError> {
        let depth = checked_depth(depth)?;
        let bytes = Storage::allocate(capacity.saved_len().saturating_mul(2 * depth), || 0);
        Ok(Self::with_storage(depth, bytes.ok_or(SelfCheckError::OutOfMemory)?))
    }
}

impl<'a> SelfCheck<'a> {
    /// A check of `depth` ticks, from 1 to 256, in the host's memory. The buffer holds `2 * depth`
    /// states, each of about 100 bytes a ball, and each kind once.
    ///
    /// # Errors
    /// If the depth is out of range.
    pub fn new_in(depth: u32, buffer: &'a mut [u8]) -> Result<Self, SelfCheckError> {
        Ok(Self::with_storage(checked_depth(depth)?, Storage::Borrowed(buffer)))
    }

    fn with_storage(depth: usize, bytes: Storage<'a, u8>) -> Self {
        Self { bytes, depth, held: 0, next: 0, level: 0, outcome: Ok(()) }
    }

    pub(crate) fn outcome(&self) -> Result<(), SelfCheckError> {
        self.outcome
    }

    /// Runs one tick, and checks it unless a fault has been found.
    pub(crate) fn tick<G: Game>(
        &mut self,
        simulation: &mut Simulation<'_, G>,
        level: &Level<'_>,
        witness: &mut dyn Witness,
    ) {
        if core::mem::replace(&mut self.level, level.digest()) != self.level {
            self.held = 0;
        }
        let [before, after] = self.places(self.next);
        self.outcome = self.outcome.and_then(|()| self.save(simulation, before));
        simulation.tick(level, Some(witness));
        self.outcome = self.outcome.and_then(|()| self.save(simulation, after.clone()));
        if self.outcome.is_err() {
            return;
        }
        (self.held, self.next) = (self.depth.min(self.held + 1), (self.next + 1) % self.depth);

        // The newest tick comes last, which leaves the match in the present, with its events.
        let undone = simulation.undone;
        self.outcome = (self.depth - self.held..self.depth)
            .try_for_each(|age| self.rerun(simulation, level, (self.next + age) % self.depth));
        if self.outcome.is_err() {
            // `save` has found it readable, so this only fails if serde reads it differently now.
            let restored = self.saved(after).and_then(|saved| simulation.restore_as_saved(saved));
            self.outcome = restored.map_err(SelfCheckError::Restore).and(self.outcome);
        }
        simulation.undone = undone;
    }

    fn rerun<G: Game>(
        &self,
        simulation: &mut Simulation<'_, G>,
        level: &Level<'_>,
        place: usize,
    ) -> Result<(), SelfCheckError> {
        let [before, after] = self.places(place);
        let mut first = None;
        let mut run = || {
            simulation.restore(self.saved(before.clone())?)?;
            let tick = simulation.world.tick();
            simulation.tick(level, None);
            simulation.diff(self.saved(after.clone())?, |found| first = first.or(Some(found)))?;
            Ok(tick)
        };
        let tick = run().map_err(SelfCheckError::Restore)?;
        first.map_or(Ok(()), |difference| Err(SelfCheckError::Desync { tick, difference }))
    }

    /// Where the states before and after a tick are kept.
    fn places(&self, place: usize) -> [Range<usize>; 2] {
        let len = self.bytes.len() / (2 * self.depth);
        [2 * place, 2 * place + 1].map(|at| at * len..(at + 1) * len)
    }

    fn save<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        place: Range<usize>,
    ) -> Result<(), SelfCheckError> {
        let mut out = Writer::new(&mut self.bytes[place.clone()]);
        out.section(|out| simulation.save(out));
        let needed = out.len().saturating_mul(2 * self.depth);
        if out.len() > place.len() {
            return Err(SelfCheckError::BufferTooShort { needed });
        }
        // A rollback drops the game's data, so there must be a way back before one is tried.
        self.saved(place).and_then(Simulation::<G>::check_readable).map_err(SelfCheckError::Restore)
    }

    fn saved(&self, place: Range<usize>) -> Result<Reader<'_>, WorldError> {
        Ok(Reader::new(&self.bytes[place]).section()?)
    }
}

fn checked_depth(depth: u32) -> Result<usize, InvalidValue> {
    InvalidValue::require((1..=MAX_DEPTH).contains(&depth), "depth", "from 1 to 256 ticks")?;
    Ok(depth as usize)
}

impl fmt::Debug for SelfCheck<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut check = f.debug_struct("SelfCheck");
        check.field("depth", &self.depth).field("outcome", &self.outcome).finish_non_exhaustive()
    }
}

impl fmt::Display for SelfCheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Desync { tick, difference } => {
                write!(f, "tick {tick} gave another {difference} when it was run again")
            }
            Self::Restore(cause) => write!(f, "the match does not come back from a save: {cause}"),
            Self::BufferTooShort { needed } => write!(f, "the self-check needs {needed} bytes"),
            Self::Invalid(cause) => cause.fmt(f),
            Self::OutOfMemory => f.write_str("there is not enough memory for the self-check"),
        }
    }
}

impl core::error::Error for SelfCheckError {}

impl From<InvalidValue> for SelfCheckError {
    fn from(cause: InvalidValue) -> Self {
        Self::Invalid(cause)
    }
}
