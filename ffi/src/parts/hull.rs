//! Convex hulls

use backspin::geometry::{Hull, Volume};
use backspin::math::Vec3;

use super::mass::{BsMass, BsShape};
use crate::boundary::*;

/// The most corners of a hull.
pub const BS_MAX_HULL_CORNERS: u32 = 64;

const _: () = assert!(BS_MAX_HULL_CORNERS as usize == Hull::MAX_CORNERS);

/// The smallest convex solid that holds some points, such as a rock or a wedge. It never changes, so any number
/// of threads can share one. A builder or a level that is given it keeps a copy.
pub struct BsHull;

impl Handle for BsHull {
    type Object = Hull;
}

/// What a query sweeps or overlaps with.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsVolume {
    /// Not read if there is a hull.
    pub shape: BsShape,
    /// Null for the shape.
    pub hull: Ref<BsHull>,
}

impl In<BsVolume> {
    pub(crate) fn with<T>(self, query: impl FnOnce(Volume<'_>) -> Outcome<T>) -> Outcome<T> {
        let BsVolume { shape, hull } = self.read()?;
        if hull.is_null() {
            query(Volume::Shape(shape.to_rust()?))
        } else {
            query(Volume::Hull(&*hull.read()?))
        }
    }
}

/// Makes the hull of 4 to 65,536 points, each within 1e4 m of its origin. They may repeat, and lie inside it. It
/// must be at least 1 cm thick, and have at most `BS_MAX_HULL_CORNERS`. It takes 3 kB.
#[unsafe(no_mangle)]
pub extern "C" fn bs_hull_create(
    points: In<Vec3>,
    count: u32,
    memory: In<BsMemory>,
    hull: Out<Mut<BsHull>>,
) -> BsStatus {
    create(memory, hull, |_| Ok(Hull::new(points.slice(count)?)?))
}

/// Frees a hull. No other handle keeps hold of one.
#[unsafe(no_mangle)]
pub extern "C" fn bs_hull_destroy(hull: Mut<BsHull>) -> BsStatus {
    hull.destroy()
}

/// Lists a hull's corners, in the order in which they came among its points.
#[unsafe(no_mangle)]
pub extern "C" fn bs_hull_corners(
    hull: Ref<BsHull>,
    corners: Out<Vec3>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| corners.fill_list(capacity, count, hull.read()?.corners()))
}

/// Lists its closed surface, for drawing. Each three indices of corners are a triangle, anticlockwise as seen from
/// outside. There are at most six for each corner.
#[unsafe(no_mangle)]
pub extern "C" fn bs_hull_triangles(
    hull: Ref<BsHull>,
    indices: Out<u32>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| indices.fill_list(capacity, count, hull.read()?.triangles().flatten().map(u32::from)))
}

/// The mass properties of a hull that is filled evenly with `kilograms`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_mass_of_hull(
    hull: Ref<BsHull>,
    kilograms: f32,
    mass: Out<BsMass>,
) -> BsStatus {
    guard(|| mass.fill(|| Ok((&hull.read()?.mass_properties(kilograms)?).into())))
}
