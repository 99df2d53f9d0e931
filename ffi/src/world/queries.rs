//! Rays, sweeps and overlaps

use backspin::geometry::LevelHit;
use backspin::math::{Position, Vec3, WorldPose};
use backspin::world::{BodyId, Filter, Hit, Target, World};

use super::handle::BsWorld;
use super::level::BsLevel;
use crate::boundary::*;
use crate::parts::hull::BsVolume;
use crate::parts::mass::BsMaterial;

/// What a query may find. The default, for which null stands too, is everything solid.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsFilter {
    /// The size of this struct.
    pub size: u32,
    /// It finds the pieces and bodies that are in one of these layers.
    pub layers: u32,
    /// Unless this is `BS_NO_ID`, it finds what this body collides with, in place of `layers`.
    pub solid_to: BodyId,
    /// Unless this is `BS_NO_ID`, it leaves out this body, in place of `solid_to`.
    pub ignored: BodyId,
    /// Whether it leaves out the level.
    pub bodies_only: BsBool,
    /// Whether it also finds the bodies that are sensors.
    pub with_sensors: BsBool,
}

impl Growable for BsFilter {}

impl Default for BsFilter {
    fn default() -> Self {
        let none = BodyId(BS_NO_ID);
        Self {
            size: 0,
            layers: BS_ALL_LAYERS,
            solid_to: none,
            ignored: none,
            bodies_only: 0,
            with_sensors: 0,
        }
    }
}

impl In<BsFilter> {
    pub(crate) fn to_rust(
        self,
        solid_to: impl FnOnce(BodyId) -> Outcome<Filter>,
    ) -> Outcome<Filter> {
        let given = self.read_or_default()?;
        let filter =
            optional_body(given.solid_to).map_or(Ok(Filter::layers(given.layers)), solid_to)?;
        let filter = optional_body(given.ignored).map_or(filter, |id| filter.ignoring(id));
        let filter = if given.with_sensors != 0 { filter.with_sensors() } else { filter };
        Ok(if given.bodies_only != 0 { filter.bodies_only() } else { filter })
    }

    pub(crate) fn within(self, world: &World<'_>) -> Outcome<Filter> {
        self.to_rust(|id| Ok(Filter::solid_to(world.body(id)?)))
    }
}

/// A surface that a query found, in the world frame.
#[repr(C)]
pub struct BsHit {
    /// The point of the surface.
    pub point: Position,
    /// How far the ray or shape travelled, in metres. For an overlap it is minus the depth.
    pub distance: f32,
    /// The unit normal, on the query's side.
    pub normal: Vec3,
    /// The surface's.
    pub material: BsMaterial,
    /// The body, or `BS_NO_ID` for the level.
    pub body: BodyId,
    /// The piece of the level, or `BS_NO_ID` for a body.
    pub piece: u32,
    /// The index of the triangle in its mesh or of the part in its compound, or zero.
    pub part: u32,
    /// Zeros. Later releases may give them a meaning.
    pub reserved: [u32; 5],
}

impl From<Hit> for BsHit {
    fn from(hit: Hit) -> Self {
        let (piece, part) = match hit.target {
            Target::Level { piece, triangle } => (piece.unwrap_or(BS_NO_ID), triangle),
            Target::Body { part, .. } => (BS_NO_ID, part),
            _ => (BS_NO_ID, 0),
        };
        let Hit { distance, point, normal, material, .. } = hit;
        Self {
            distance,
            point,
            normal,
            material: material.into(),
            body: body_or_none(hit.body()),
            piece,
            part,
            reserved: [0; 5],
        }
    }
}

impl From<LevelHit> for BsHit {
    fn from(LevelHit { distance, point, normal, material, piece, triangle, .. }: LevelHit) -> Self {
        let (body, piece) = (body_or_none(None), piece.unwrap_or(BS_NO_ID));
        Self {
            distance,
            point,
            normal,
            material: material.into(),
            body,
            piece,
            part: triangle,
            reserved: [0; 5],
        }
    }
}

impl Out<BsHit> {
    /// The body of every query for one hit.
    pub(crate) fn answer<H: Into<BsHit>>(
        self,
        query: impl FnOnce() -> Outcome<Option<H>>,
    ) -> BsStatus {
        guard(|| self.fill(|| found(query()?).map(Into::into)))
    }
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_filter_init(filter: Out<BsFilter>, size: u32) -> BsStatus {
    filter.init(size)
}

/// The first surface of the level's `layers` on the line from `from` to `to`, or `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_cast_ray(
    level: Ref<BsLevel>,
    from: Position,
    to: Position,
    layers: u32,
    hit: Out<BsHit>,
) -> BsStatus {
    hit.answer(|| Ok(level.read()?.cast_ray(from, to, layers)?))
}

/// The first surface of the level's `layers` that a volume touches as it moves without turning, or
/// `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_sweep(
    level: Ref<BsLevel>,
    volume: In<BsVolume>,
    from: WorldPose,
    to: Position,
    layers: u32,
    hit: Out<BsHit>,
) -> BsStatus {
    hit.answer(|| volume.with(|volume| Ok(level.read()?.sweep(volume, from, to, layers)?)))
}

/// The nearest surface of the level's `layers` that is `within` so many metres, or `BS_NONE`. The
/// distance is negative inside a solid.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_nearest(
    level: Ref<BsLevel>,
    point: Position,
    within: f32,
    layers: u32,
    hit: Out<BsHit>,
) -> BsStatus {
    hit.answer(|| Ok(level.read()?.nearest(point, within, layers)?))
}

/// The first surface, of the level or a body, on the line from `from` to `to`, or `BS_NONE`. A ray
/// that starts inside a solid hits it at once.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_cast_ray(
    world: Ref<BsWorld>,
    level: Ref<BsLevel>,
    from: Position,
    to: Position,
    filter: In<BsFilter>,
    hit: Out<BsHit>,
) -> BsStatus {
    hit.answer(|| {
        world.with(|world| Ok(world.cast_ray(&*level.read()?, from, to, filter.within(world)?)?))
    })
}

/// The first surface that a volume touches as it moves without turning, or `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_sweep(
    world: Ref<BsWorld>,
    level: Ref<BsLevel>,
    volume: In<BsVolume>,
    from: WorldPose,
    to: Position,
    filter: In<BsFilter>,
    hit: Out<BsHit>,
) -> BsStatus {
    hit.answer(|| {
        let level = level.read()?;
        world.with(|world| {
            volume
                .with(|volume| Ok(world.sweep(&level, volume, from, to, filter.within(world)?)?))
        })
    })
}

/// Lists the deepest point of each piece, and then of each body, that a volume touches or overlaps.
#[unsafe(no_mangle)]
#[allow(clippy::too_many_arguments)]
pub extern "C" fn bs_world_overlaps(
    world: Ref<BsWorld>,
    level: Ref<BsLevel>,
    volume: In<BsVolume>,
    pose: WorldPose,
    filter: In<BsFilter>,
    hits: Out<BsHit>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| {
        let level = level.read()?;
        world.with(|world| {
            volume.with(|volume| {
                let overlaps = world.overlaps(&level, volume, pose, filter.within(world)?)?;
                hits.fill_list(capacity, count, overlaps.map(Into::into))
            })
        })
    })
}
