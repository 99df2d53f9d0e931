//! The host's own collision

use std::ffi::c_void;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Collision, Level, Shape, SurfaceHit};
use backspin::math::{Position, Vec3, WorldPose};

use crate::boundary::*;
use crate::parts::mass::{BsMaterial, BsShape};
use crate::world::level::BsLevel;

/// What one of the host's queries found, in the world frame. A callback gets one with the default material, no
/// kick, no motion and no id, and sets at least the first three fields.
#[repr(C)]
pub struct BsSurfaceHit {
    /// The point of the surface.
    pub point: Position,
    /// How far the ray or shape travelled, in metres. It is zero if it started inside something, and the other
    /// fields are then not read.
    pub distance: f32,
    /// The unit normal, on the query's side: of the face for a ray, and of the contact for a sweep.
    pub normal: Vec3,
    /// The surface's.
    pub material: BsMaterial,
    /// The least speed at which things leave it, up to 1,000 m/s, if it is a bumper that stands still.
    pub kick: f32,
    /// The host's number for what was hit, which hit events give as their piece, or `BS_NO_ID`.
    pub id: u32,
    /// Of a platform: in the coming tick its position moves at this velocity, up to 300 m/s, and it turns about
    /// that position at this spin, up to 60 rad/s. The rotation is not read.
    pub motion: Motion,
}

/// Finds the first surface in the layers of `mask` on the line from `from` to `to`, and says whether there is one.
pub type BsCastRayFn = Option<
    extern "C-unwind" fn(
        user: *mut c_void,
        from: *const Position,
        to: *const Position,
        mask: u32,
        hit: *mut BsSurfaceHit,
    ) -> BsBool,
>;
/// As `BsCastRayFn`, for a shape that moves without turning.
pub type BsSweepFn = Option<
    extern "C-unwind" fn(
        user: *mut c_void,
        shape: *const BsShape,
        from: *const WorldPose,
        to: *const Position,
        mask: u32,
        hit: *mut BsSurfaceHit,
    ) -> BsBool,
>;

/// An engine's own collision world, without the bodies that are being moved. Set both callbacks, or else a level. A
/// hit that is not finite, or makes no sense for its query, gives `BS_ERROR_INVALID`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct BsCollision {
    /// The size of this struct.
    pub size: u32,
    /// Not used.
    pub padding: u32,
    /// Passed to both callbacks.
    pub user: *mut c_void,
    /// Casts a ray.
    pub cast_ray: BsCastRayFn,
    /// Sweeps a sphere, or a smaller copy of the shape of a body that is being moved, which may be of any
    /// `BsShapeKind`.
    pub sweep: BsSweepFn,
    /// If this is not null, it is the collision, and the callbacks are not used.
    pub level: Ref<BsLevel>,
}

impl Growable for BsCollision {}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_collision_init(collision: Out<BsCollision>, size: u32) -> BsStatus {
    collision.init(size)
}

/// What a [`BsCollision`] stands for.
pub(crate) struct HostCollision<'l> {
    given: BsCollision,
    level: Option<&'l Level<'l>>,
}

impl In<BsCollision> {
    pub(crate) fn with<T>(self, call: impl FnOnce(&HostCollision<'_>) -> Outcome<T>) -> Outcome<T> {
        let given = self.read_sized()?;
        if !given.level.is_null() {
            return call(&HostCollision { given, level: Some(&*given.level.read()?) });
        }
        required(given.cast_ray, "cast_ray").and(required(given.sweep, "sweep"))?;
        call(&HostCollision { given, level: None })
    }
}

/// The hit that `query` fills in, if it says that there is one.
fn ask(query: impl FnOnce(&mut BsSurfaceHit) -> BsBool) -> Option<SurfaceHit> {
    let mut hit = BsSurfaceHit {
        point: Position::ORIGIN,
        distance: f32::NAN,
        normal: Vec3::ZERO,
        material: Material::DEFAULT.into(),
        kick: 0.0,
        id: BS_NO_ID,
        motion: Motion::REST,
    };
    (query(&mut hit) != 0).then(|| {
        let plain = SurfaceHit::new(hit.distance, hit.point, hit.normal);
        let full =
            plain.with_material(hit.material.to_rust()).with_kick(hit.kick).with_motion(hit.motion);
        optional_id(hit.id).map_or(full, |id| full.with_id(id))
    })
}

impl Collision for HostCollision<'_> {
    fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<SurfaceHit> {
        let BsCollision { cast_ray, user, .. } = self.given;
        match self.level {
            Some(level) => Collision::cast_ray(level, from, to, mask),
            None => cast_ray.and_then(|cast_ray| ask(|hit| cast_ray(user, &from, &to, mask, hit))),
        }
    }

    fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, mask: u32) -> Option<SurfaceHit> {
        let BsCollision { sweep, user, .. } = self.given;
        match self.level {
            Some(level) => Collision::sweep(level, shape, from, to, mask),
            None => sweep
                .and_then(|sweep| ask(|hit| sweep(user, &(*shape).into(), &from, &to, mask, hit))),
        }
    }

    fn as_level(&self) -> Option<&Level<'_>> {
        self.level
    }
}
