//! Terrain from a callback

use std::ffi::c_void;
use std::ptr;

use backspin::geometry::{Aabb, TriangleSink, TriangleSource};
use backspin::math::Vec3;

use super::level::{BsLevel, BsPiece, build};
use crate::boundary::*;
use crate::parts::mass::BsMaterial;

/// Takes the host's own triangles. It is lent until the callback returns.
pub struct BsSink;

impl Handle for BsSink {
    type Object = TriangleSink<'static>;
}

/// Pushes every triangle that may overlap `bounds`, in any order. Extra ones only cost time. Every
/// machine must give the same ones for the same tick. It runs on each thread that uses the level.
pub type BsTrianglesFn =
    Option<extern "C-unwind" fn(user: *mut c_void, sink: Mut<BsSink>, bounds: *const Aabb)>;

struct Terrain {
    triangles: extern "C-unwind" fn(*mut c_void, Mut<BsSink>, *const Aabb),
    /// As a number, because a level is shared between threads.
    user: usize,
}

impl TriangleSource for Terrain {
    fn triangles(&self, bounds: &Aabb, sink: &mut TriangleSink<'_>) {
        let user = ptr::with_exposed_provenance_mut(self.user);
        lend_sink(sink, |sink| (self.triangles)(user, sink, bounds));
    }
}

/// As `bs_level_create`, with terrain that is endless or too changeable to build in, such as
/// voxels. The level's digest does not cover that, and nothing sleeps in such a level.
#[unsafe(export_name = "bs_level_create_streamed_abi2")]
pub extern "C" fn bs_level_create_streamed(
    pieces: In<BsPiece>,
    count: u32,
    triangles: BsTrianglesFn,
    user: *mut c_void,
    memory: In<BsMemory>,
    level: Out<Mut<BsLevel>>,
) -> BsStatus {
    create(memory, level, |pool| {
        let triangles = required(triangles, "triangles")?;
        let fixed = build(pieces, count, memory, pool)?;
        let terrain = pool.keep(Terrain { triangles, user: user.expose_provenance() })?;
        LevelObject::new(pool.keep(fixed)?.with_triangles(terrain), pool)
    })
}

/// Adds a two-sided triangle, measured from the level's origin, that is in the given `layers`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_sink_push(
    sink: Mut<BsSink>,
    a: Vec3,
    b: Vec3,
    c: Vec3,
    material: BsMaterial,
    layers: u32,
) -> BsStatus {
    guard(|| Ok(sink.write()?.push([a, b, c], material.to_rust(), layers)?))
}
