//! Where the memory of a world comes from.

use core::fmt;

use heapless::Vec;

use super::backlog::Backlog;
use super::body_set::{BodySet, Ranked};
use super::broad_phase::{BroadPhase, Node, nodes_needed};
use super::event_log::LogLen;
use super::part_slot::PartSlot;
use super::pool::Pool;
use super::scratch::{CELLS_PER_SLOT, Scratch, slots_with_spares};
use super::step::Move;
use super::{Body, World, WorldConfig, WorldError};
use crate::geometry::LevelCache;
use crate::math::Lanes;
use crate::storage::{Source, Storage};
use crate::world::cells::carve;
use crate::{InvalidValue, Tick};

/// Keeps indices within 32 bits, and a saved state within one chunk.
const MAX_SLOTS: usize = 1 << 20;
/// The broad phase has at most one node for every two bodies.
const NODE_CELLS: usize = size_of::<Node>() / size_of::<Lanes>() / 2;

/// All the memory of a [`World`], for a host without a heap. It holds `BODIES` bodies, whose
/// compounds, hulls, movers and joints take `PARTS` slots between them.
///
/// It takes about 1.5 kB a body. [`new`](Self::new) is `const`, so that it can be a static, and gives only zeros.
///
/// ```
/// use backspin::world::{World, WorldConfig, WorldMemory};
///
/// let mut memory = WorldMemory::<16>::new();
/// let world = World::new_in(WorldConfig::new(), &mut memory)?;
/// assert_eq!(world.capacity(), 16);
/// # Ok::<(), backspin::world::WorldError>(())
/// ```
pub struct WorldMemory<const BODIES: usize, const PARTS: usize = 0> {
    // These are filled when they are first lent. Until then the whole is zeros, and a static takes no flash.
    bodies: Vec<Body, BODIES>,
    order: Vec<Ranked, BODIES>,
    moves: Vec<Move, BODIES>,
    level_caches: Vec<LevelCache, BODIES>,
    tables: [[u32; BODIES]; 3],
    nodes: [[Lanes; NODE_CELLS]; BODIES],
    scratch: [[Lanes; CELLS_PER_SLOT]; BODIES],
    parts: Vec<PartSlot, PARTS>,
}

/// The runs of memory that a world is made of.
struct Runs<'a> {
    bodies: BodySet<'a>,
    moves: Storage<'a, Move>,
    level_caches: Storage<'a, LevelCache>,
    tables: [Storage<'a, u32>; 3],
    nodes: Storage<'a, Node>,
    scratch: Storage<'a, [Lanes; CELLS_PER_SLOT]>,
    parts: Storage<'a, PartSlot>,
}

impl<const BODIES: usize, const PARTS: usize> WorldMemory<BODIES, PARTS> {
    /// Unused memory.
    pub const fn new() -> Self {
        Self {
            bodies: Vec::new(),
            order: Vec::new(),
            moves: Vec::new(),
            level_caches: Vec::new(),
            tables: [[0; BODIES]; 3],
            nodes: [[Lanes::ZERO; NODE_CELLS]; BODIES],
            scratch: [[Lanes::ZERO; CELLS_PER_SLOT]; BODIES],
            parts: Vec::new(),
        }
    }
}

impl<const BODIES: usize, const PARTS: usize> Default for WorldMemory<BODIES, PARTS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const BODIES: usize, const PARTS: usize> fmt::Debug for WorldMemory<BODIES, PARTS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldMemory").finish_non_exhaustive()
    }
}

#[cfg(feature = "alloc")]
impl World<'static> {
    /// An empty world with room on the heap for `capacity` bodies, none of which takes
    /// [part slots](super::BodyBuilder::part_slots).
    ///
    /// # Errors
    /// If a setting or the capacity is out of range, or there is not enough memory.
    pub fn new(config: WorldConfig, capacity: usize) -> Result<Self, WorldError> {
        Self::new_with_parts(config, capacity, 0)
    }

    /// As [`Self::new`], with `parts` slots, up to 2²⁰, for compounds, hulls, movers and joints.
    /// [`BodyBuilder::part_slots`](super::BodyBuilder::part_slots) says how many a body takes.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn new_with_parts(
        config: WorldConfig,
        capacity: usize,
        parts: usize,
    ) -> Result<Self, WorldError> {
        Self::from_source(config, capacity, parts, &mut crate::storage::Heap)
    }
}

impl<'a> World<'a> {
    /// An empty world in `memory`, which may have been used before.
    ///
    /// # Errors
    /// If a setting or a capacity is out of range.
    pub fn new_in<const BODIES: usize, const PARTS: usize>(
        config: WorldConfig,
        memory: &'a mut WorldMemory<BODIES, PARTS>,
    ) -> Result<Self, WorldError> {
        use Storage::Borrowed;
        check_capacities(BODIES, PARTS)?;
        let runs = Runs {
            bodies: BodySet::new(
                filled(&mut memory.bodies, || Body::PLACEHOLDER),
                filled(&mut memory.order, || Ranked::EMPTY),
            ),
            moves: filled(&mut memory.moves, || Move::STILL),
            level_caches: filled(&mut memory.level_caches, || LevelCache::EMPTY),
            tables: memory.tables.each_mut().map(|table| Borrowed(table)),
            nodes: Borrowed(carve(&mut memory.nodes.as_flattened_mut(), nodes_needed(BODIES))),
            scratch: Borrowed(&mut memory.scratch),
            parts: filled(&mut memory.parts, || PartSlot::EMPTY),
        };
        Self::assemble(config, runs)
    }

    /// An empty world with room for `capacity` bodies and `parts` part slots, from a lender.
    ///
    /// # Errors
    /// If a setting or a capacity is out of range, or the lender has no room.
    pub fn new_from(
        config: WorldConfig,
        capacity: usize,
        parts: usize,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, WorldError> {
        Self::from_source(config, capacity, parts, lender)
    }

    pub(crate) fn from_source(
        config: WorldConfig,
        capacity: usize,
        parts: usize,
        source: &mut impl Source<'a>,
    ) -> Result<Self, WorldError> {
        check_capacities(capacity, parts)?;
        Self::assemble(config, Runs::take(capacity, parts, source).ok_or(WorldError::OutOfMemory)?)
    }

    fn assemble(config: WorldConfig, runs: Runs<'a>) -> Result<Self, WorldError> {
        config.check()?;
        let [busy, leaf_tables @ ..] = runs.tables;
        Ok(Self {
            config,
            tick: Tick(0),
            bodies: runs.bodies,
            pool: Pool::new(runs.parts),
            broad_phase: BroadPhase::new(runs.nodes, leaf_tables),
            covers_spheres: true,
            may_have_sensors: false,
            moves: runs.moves,
            level_caches: runs.level_caches,
            cached_level: None,
            busy,
            scratch: Scratch(runs.scratch),
            log_len: LogLen::EMPTY,
            backlog: Backlog::none(),
        })
    }
}

impl<'a> Runs<'a> {
    fn take(capacity: usize, parts: usize, source: &mut impl Source<'a>) -> Option<Self> {
        let bodies = source.take(capacity, || Body::PLACEHOLDER)?;
        let mut table = || source.take(capacity, || 0);
        Some(Self {
            tables: [table()?, table()?, table()?],
            bodies: BodySet::new(bodies, source.take(capacity, Ranked::default)?),
            moves: source.take(capacity, || Move::STILL)?,
            level_caches: source.take(capacity, || LevelCache::EMPTY)?,
            nodes: source.take(nodes_needed(capacity), bytemuck::Zeroable::zeroed)?,
            scratch: source.take(slots_with_spares(capacity), || [Lanes::ZERO; CELLS_PER_SLOT])?,
            parts: source.take(parts, || PartSlot::EMPTY)?,
        })
    }
}

fn filled<T, const N: usize>(slots: &mut Vec<T, N>, empty: impl Fn() -> T) -> Storage<'_, T> {
    while !slots.is_full() && slots.push(empty()).is_ok() {}
    Storage::Borrowed(slots)
}

fn check_capacities(bodies: usize, parts: usize) -> Result<(), InvalidValue> {
    InvalidValue::require(bodies.max(parts) <= MAX_SLOTS, "capacity", "at most 1,048,576 slots")
}
