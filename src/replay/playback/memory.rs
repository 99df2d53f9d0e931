//! Where a playback's memory comes from.

use core::fmt;

use super::Playback;
use super::checkpoints::{BYTES_PER_BODY, Checkpoint, Checkpoints};
use super::stage::Stage;
use crate::game::capacity::Capacity;
use crate::game::{Actor, Game, KindSlot, Kinds, Population, Simulation};
use crate::geometry::Level;
use crate::replay::track_table::TrackTable;
use crate::replay::{Recording, ReplayError, TrackSlot};
use crate::storage::{Source, Storage};
use crate::world::{World, WorldConfig, WorldError, WorldMemory};

/// All the memory of a [`Playback`], for a host without a heap. Give it the `BODIES`, `KINDS` and
/// `PARTS` of the server that recorded.
///
/// Each of the [`CHECKPOINTS`](Capacity::with_checkpoints) takes 256 bytes a body. If the match's states are
/// longer than that, it keeps fewer of them.
pub struct PlaybackMemory<
    G: Game,
    const BODIES: usize,
    const KINDS: usize = BODIES,
    const PARTS: usize = 0,
    const CHECKPOINTS: usize = { Capacity::new().checkpoints },
> {
    world: WorldMemory<BODIES, PARTS>,
    actors: [Option<Actor<G>>; BODIES],
    kinds: [KindSlot<G::Kind>; KINDS],
    tracks: [TrackSlot; BODIES],
    checkpoints: [Checkpoint; CHECKPOINTS],
    states: [[[u8; BYTES_PER_BODY]; BODIES]; CHECKPOINTS],
}

impl<G: Game, const BODIES: usize, const KINDS: usize, const PARTS: usize, const CHECKPOINTS: usize>
    PlaybackMemory<G, BODIES, KINDS, PARTS, CHECKPOINTS>
{
    /// Unused memory.
    pub const fn new() -> Self {
        Self {
            world: WorldMemory::new(),
            actors: [const { None }; BODIES],
            kinds: [KindSlot::EMPTY; KINDS],
            tracks: [TrackSlot::EMPTY; BODIES],
            checkpoints: [Checkpoint::EMPTY; CHECKPOINTS],
            states: [[[0; BYTES_PER_BODY]; BODIES]; CHECKPOINTS],
        }
    }
}

impl<G: Game, const BODIES: usize, const KINDS: usize, const PARTS: usize, const CHECKPOINTS: usize>
    Default for PlaybackMemory<G, BODIES, KINDS, PARTS, CHECKPOINTS>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game, const BODIES: usize, const KINDS: usize, const PARTS: usize, const CHECKPOINTS: usize>
    fmt::Debug for PlaybackMemory<G, BODIES, KINDS, PARTS, CHECKPOINTS>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlaybackMemory").finish_non_exhaustive()
    }
}

#[cfg(feature = "alloc")]
impl<G: Game, B: AsRef<[u8]>> Playback<'static, G, B> {
    /// A playback at the start of `recording`, at normal speed. Give it the capacity of the server
    /// that recorded. It allocates now, and never again.
    ///
    /// # Errors
    /// If the recording has more bodies than `capacity`, or there is no memory.
    pub fn new(
        game: G,
        recording: Recording<B>,
        level: &Level<'_>,
        capacity: Capacity,
    ) -> Result<Self, ReplayError> {
        Self::from_source(game, recording, level, capacity, &mut crate::storage::Heap)
    }
}

impl<'a, G: Game, B: AsRef<[u8]>> Playback<'a, G, B> {
    /// A playback at the start of `recording`, in `memory`, whose old contents are dropped.
    ///
    /// # Errors
    /// If the recording has more than `BODIES` bodies.
    pub fn new_in<
        const BODIES: usize,
        const KINDS: usize,
        const PARTS: usize,
        const CHECKPOINTS: usize,
    >(
        game: G,
        recording: Recording<B>,
        level: &Level<'_>,
        memory: &'a mut PlaybackMemory<G, BODIES, KINDS, PARTS, CHECKPOINTS>,
    ) -> Result<Self, ReplayError> {
        let config = first_config(&recording);
        let world = World::new_in(config, &mut memory.world)?;
        let kinds = Kinds::new(Storage::Borrowed(&mut memory.kinds));
        let simulation = Simulation::new(
            game,
            Population::new(world, Storage::Borrowed(&mut memory.actors)),
            kinds,
        )?;
        let checkpoints = Checkpoints::new(
            Storage::Borrowed(&mut memory.checkpoints),
            Storage::Borrowed(memory.states.as_flattened_mut().as_flattened_mut()),
        );
        let tracks = Storage::Borrowed(&mut memory.tracks);
        Self::assemble(simulation, (tracks, checkpoints), recording, level)
    }

    /// A playback at the start of `recording`, in memory from a lender.
    ///
    /// # Errors
    /// If the recording has more bodies than `capacity`, or the lender has no room.
    pub fn new_from(
        game: G,
        recording: Recording<B>,
        level: &Level<'_>,
        capacity: Capacity,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, ReplayError> {
        Self::from_source(game, recording, level, capacity, lender)
    }

    fn from_source(
        game: G,
        recording: Recording<B>,
        level: &Level<'_>,
        capacity: Capacity,
        source: &mut impl Source<'a>,
    ) -> Result<Self, ReplayError> {
        use WorldError::OutOfMemory;
        let simulation = Simulation::from_source(game, first_config(&recording), capacity, source)?;
        let tracks = source.take(capacity.bodies, TrackSlot::default).ok_or(OutOfMemory)?;
        // Between two keyframes there may be more bodies than at either, and more contacts.
        let bodies = recording.most_bodies().min(capacity.bodies);
        let len = recording.longest_state().saturating_add(bodies * BYTES_PER_BODY);
        let checkpoints = Checkpoints::new(
            source.take(capacity.checkpoints, || Checkpoint::EMPTY).ok_or(OutOfMemory)?,
            source.take(capacity.checkpoints.saturating_mul(len), || 0).ok_or(OutOfMemory)?,
        );
        Self::assemble(simulation, (tracks, checkpoints), recording, level)
    }

    fn assemble(
        simulation: Simulation<'a, G>,
        (tracks, checkpoints): (Storage<'a, TrackSlot>, Checkpoints<'a>),
        recording: Recording<B>,
        level: &Level<'_>,
    ) -> Result<Self, ReplayError> {
        let capacity = simulation.world.capacity();
        if recording.most_bodies() > capacity {
            return Err(WorldError::Full { capacity }.into());
        }
        let mut playback = Self {
            stage: Stage::new(simulation, TrackTable::new(tracks), recording.version()),
            cursor: recording.keyframe_at_start(),
            checkpoints,
            recording,
            moment: 0.0,
            speed: 1.0,
            is_paused: false,
            fallback: None,
            is_showing_keyframe: false,
        };
        playback.step(level);
        Ok(playback)
    }
}

/// The settings until the first keyframe gives the real ones.
fn first_config(recording: &Recording<impl AsRef<[u8]>>) -> WorldConfig {
    WorldConfig::new().with_tick_rate(recording.tick_rate())
}
