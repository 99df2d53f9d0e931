//! Where a playback's memory comes from.

use core::fmt;

use super::Playback;
use super::stage::Stage;
use crate::game::capacity::Capacity;
use crate::game::{Actor, Game, KindSlot, Kinds, Population, Simulation};
use crate::geometry::Level;
use crate::replay::roster::Roster;
use crate::replay::{Recording, ReplayError, TrackSlot};
use crate::storage::{Source, Storage};
use crate::world::{World, WorldConfig, WorldError, WorldMemory};

/// All the memory of a [`Playback`], for a host without a heap. Give it the `BODIES`, `KINDS` and
/// `PARTS` of the server that recorded.
pub struct PlaybackMemory<
    G: Game,
    const BODIES: usize,
    const KINDS: usize = BODIES,
    const PARTS: usize = 0,
> {
    world: WorldMemory<BODIES, PARTS>,
    actors: [Option<Actor<G>>; BODIES],
    kinds: [KindSlot<G::Kind>; KINDS],
    tracks: [TrackSlot; BODIES],
}

impl<G: Game, const BODIES: usize, const KINDS: usize, const PARTS: usize>
    PlaybackMemory<G, BODIES, KINDS, PARTS>
{
    /// Unused memory.
    pub const fn new() -> Self {
        Self {
            world: WorldMemory::new(),
            actors: [const { None }; BODIES],
            kinds: [KindSlot::EMPTY; KINDS],
            tracks: [TrackSlot::EMPTY; BODIES],
        }
    }
}

impl<G: Game, const BODIES: usize, const KINDS: usize, const PARTS: usize> Default
    for PlaybackMemory<G, BODIES, KINDS, PARTS>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game, const BODIES: usize, const KINDS: usize, const PARTS: usize> fmt::Debug
    for PlaybackMemory<G, BODIES, KINDS, PARTS>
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
    pub fn new_in<const BODIES: usize, const KINDS: usize, const PARTS: usize>(
        game: G,
        recording: Recording<B>,
        level: &Level<'_>,
        memory: &'a mut PlaybackMemory<G, BODIES, KINDS, PARTS>,
    ) -> Result<Self, ReplayError> {
        let config = first_config(&recording);
        let world = World::new_in(config, &mut memory.world)?;
        let kinds = Kinds::new(Storage::Borrowed(&mut memory.kinds));
        let simulation = Simulation::new(
            game,
            Population::new(world, Storage::Borrowed(&mut memory.actors)),
            kinds,
        )?;
        Self::assemble(simulation, Storage::Borrowed(&mut memory.tracks), recording, level)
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
        let simulation = Simulation::from_source(game, first_config(&recording), capacity, source)?;
        let tracks = source.take(capacity.bodies, TrackSlot::default);
        Self::assemble(simulation, tracks.ok_or(WorldError::OutOfMemory)?, recording, level)
    }

    fn assemble(
        simulation: Simulation<'a, G>,
        tracks: Storage<'a, TrackSlot>,
        recording: Recording<B>,
        level: &Level<'_>,
    ) -> Result<Self, ReplayError> {
        let capacity = simulation.world.capacity();
        if recording.most_bodies() > capacity {
            return Err(WorldError::Full { capacity }.into());
        }
        let mut playback = Self {
            stage: Stage::new(simulation, Roster::new(tracks), recording.version()),
            cursor: recording.keyframe_at_start(),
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
