//! The part of a stage's level that one side has in memory.

use anyhow::Result;
use backspin::geometry::{ChunkedLevel, Level};
use backspin::math::Position;

use super::stage::Stage;

/// A chunk is loaded within this many metres, which takes in all that a player sees, and what it covers in a
/// round trip.
const LOAD_RANGE: f32 = 200.0;
/// It is dropped further out, so that a player at the border does not load it again and again.
const DROP_RANGE: f32 = 250.0;

/// Loads and drops the chunks of a stage, for the server or for one client. A level that is not in chunks is always
/// there whole.
pub struct Streamer {
    chunks: Option<ChunkedLevel<'static>>,
    /// Which of them are loaded, to spare a search of the whole manifest on each tick.
    held: Vec<usize>,
    loads: u64,
}

impl Streamer {
    /// One with no chunk loaded.
    pub fn new(stage: &Stage) -> Result<Self> {
        let chunks = stage.is_streamed().then(|| ChunkedLevel::new(&stage.atlas.manifest));
        Ok(Self { chunks: chunks.transpose()?, held: Vec::new(), loads: 0 })
    }

    /// One with every chunk loaded.
    pub fn whole(stage: &Stage) -> Result<Self> {
        let mut streamer = Self::new(stage)?;
        (0..stage.atlas.manifest.len()).try_for_each(|index| streamer.load(stage, index))?;
        Ok(streamer)
    }

    /// What this side's bodies collide with.
    pub fn level<'a>(&'a self, stage: &'a Stage) -> Level<'a> {
        self.chunks.as_ref().map_or_else(|| stage.level.borrowed(), ChunkedLevel::level)
    }

    /// Drops the chunks that are far from all the `places`, and loads those that are near any.
    pub fn follow(
        &mut self,
        stage: &Stage,
        places: impl IntoIterator<Item = Position>,
    ) -> Result<()> {
        let Some(chunks) = &mut self.chunks else { return Ok(()) };
        let places: Vec<_> = places.into_iter().collect();
        let is_far = |index: &mut usize| {
            places.iter().all(|&place| stage.atlas.manifest[*index].distance(place) > DROP_RANGE)
        };
        self.held.extract_if(.., is_far).for_each(|index| drop(chunks.unload(index)));
        for place in places {
            while let Some(index) =
                self.chunks.as_ref().and_then(|it| it.nearest_missing(place, LOAD_RANGE))
            {
                self.load(stage, index)?;
            }
        }
        Ok(())
    }

    /// How many times it has loaded a chunk.
    pub fn loads(&self) -> u64 {
        self.loads
    }

    /// How many times it has dropped one.
    pub fn drops(&self) -> u64 {
        self.loads - self.chunks.as_ref().map_or(0, |it| it.loaded().count() as u64)
    }

    fn load(&mut self, stage: &Stage, index: usize) -> Result<()> {
        if let Some(chunks) = &mut self.chunks {
            chunks.load(index, stage.atlas.read(index)?)?;
            self.held.push(index);
            self.loads += 1;
        }
        Ok(())
    }
}
