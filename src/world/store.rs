//! What a world holds. The other files of this folder give it its methods.

use super::WorldConfig;
use super::backlog::Backlog;
use super::body_set::BodySet;
use super::broad_phase::BroadPhase;
use super::event_log::LogLen;
use super::pool::Pool;
use super::scratch::Scratch;
use super::step::Move;
use crate::Tick;
use crate::geometry::LevelCache;
use crate::storage::Storage;

/// A set of bodies that is stepped at a fixed rate. It holds up to 2²⁰ bodies, in memory that is
/// fixed when it is made.
///
/// ```
/// use backspin::dynamics::{Material, Motion};
/// use backspin::geometry::Level;
/// use backspin::math::Vec3;
/// use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
///
/// let level = Level::floor(Material::DEFAULT)?;
/// let mut world = World::new(WorldConfig::new(), 4)?;
/// world.insert(BodyId(1), BodyBuilder::new().sphere(0.5), Motion::at(Vec3::Y * 3.0))?;
///
/// let mut saved = [0; 256];
/// let len = world.save(&mut saved)?;
/// (0..60).for_each(|_| world.step(&level));
/// let first_run = world.digest();
///
/// world.restore(&saved[..len])?;
/// (0..60).for_each(|_| world.step(&level));
/// assert_eq!(world.digest(), first_run);
/// assert!((world.body(BodyId(1))?.position().y - 0.5).abs() < 1e-4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct World<'a> {
    pub(super) config: WorldConfig,
    pub(super) tick: Tick,
    pub(super) bodies: BodySet<'a>,
    pub(super) pool: Pool<'a>,
    pub(super) broad_phase: BroadPhase<'a>,
    /// Whether the broad phase's boxes hold the bodies' bounding spheres, and not just their shapes.
    pub(super) covers_spheres: bool,
    /// It is false only if no body has a sensor or is in one, and then the step need not look.
    pub(super) may_have_sensors: bool,
    /// The step's own memory. It writes each part before it reads it.
    pub(super) moves: Storage<'a, Move>,
    pub(super) busy: Storage<'a, u32>,
    pub(super) scratch: Scratch<'a>,
    /// For each slot, where in the level its body was last found.
    pub(super) level_caches: Storage<'a, LevelCache>,
    /// The key of the level that those are of.
    pub(super) cached_level: Option<u64>,
    pub(super) log_len: LogLen,
    pub(super) backlog: Backlog<'a>,
}
