//! Triangles that the host supplies on demand.

use core::fmt;

use super::bvh::SlabTest;
use super::convex::Convex;
use super::packet::{Keep, Packet, for_each_entered};
use super::triangle::Triangle;
use super::{Aabb, Collider, Region, Surface, Vantage};
use crate::InvalidValue;
use crate::dynamics::Material;
use crate::math::{Mask, Vec3, ceil, clamp};

/// A long path asks for boxes of about this length, in metres, one at a time.
const STRIDE: f32 = 8.0;
const MAX_STRIDES: f32 = 256.0;
/// Those boxes grow by this much, in metres, so that rounding leaves no gap between them.
const PADDING: f32 = 0.125;

/// Terrain that is too changeable to build into a [`Level`](super::Level), or that is endless, such as
/// voxels. Attach it with [`Level::with_triangles`](super::Level::with_triangles).
///
/// For prediction to hold, every machine must yield the same triangles for the same tick. Their
/// order does not matter.
///
/// ```
/// use backspin::dynamics::Material;
/// use backspin::geometry::{Aabb, Layers, Level, TriangleSink, TriangleSource};
/// use backspin::math::{Vec3, floor};
///
/// /// An endless floor of 1 m tiles.
/// struct Tiles;
///
/// impl TriangleSource for Tiles {
///     fn triangles(&self, bounds: &Aabb, sink: &mut TriangleSink<'_>) {
///         for x in floor(bounds.min.x) as i32..=floor(bounds.max.x) as i32 {
///             for z in floor(bounds.min.z) as i32..=floor(bounds.max.z) as i32 {
///                 let corner = Vec3::new(x as f32, 0.0, z as f32);
///                 for side in [Vec3::X, Vec3::Z] {
///                     let corners = [corner, corner + side, corner + Vec3::X + Vec3::Z];
///                     sink.push(corners, Material::DEFAULT, 1).expect("tiles are in range");
///                 }
///             }
///         }
///     }
/// }
///
/// let nothing_else = Level::empty();
/// let level = nothing_else.with_triangles(&Tiles);
/// let hit = level.cast_ray(Vec3::new(700.3, 2.0, 0.6), Vec3::new(700.3, -2.0, 0.6), Layers::ALL)?;
/// assert_eq!(hit.map(|hit| hit.distance), Some(2.0));
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
pub trait TriangleSource: Sync {
    /// Pushes every triangle that may overlap `bounds`. Extra ones only cost time.
    fn triangles(&self, bounds: &Aabb, sink: &mut TriangleSink<'_>);
}

/// Takes the triangles of a [`TriangleSource`].
pub struct TriangleSink<'a> {
    bounds: Aabb,
    mask: u32,
    visit: &'a mut dyn FnMut(Triangle, Material),
}

impl TriangleSink<'_> {
    /// Adds a two-sided triangle, measured from the level's [origin](super::Level::with_origin), that is in the given `layers`.
    ///
    /// # Errors
    /// If a corner or the material is not finite or out of range. The triangle is then left out.
    pub fn push(
        &mut self,
        corners: [Vec3; 3],
        material: Material,
        layers: u32,
    ) -> Result<(), InvalidValue> {
        corners.iter().try_for_each(|corner| corner.check_position("corner"))?;
        material.check()?;
        let [a, b, c] = corners;
        let is_near = self.bounds.overlaps(&Aabb::between(a, b).union(&Aabb::new(c, c)));
        if layers & self.mask != 0
            && is_near
            && let Some(triangle) = Triangle::new(corners)
        {
            (self.visit)(triangle, material);
        }
        Ok(())
    }
}

impl fmt::Debug for TriangleSink<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TriangleSink").field("bounds", &self.bounds).finish_non_exhaustive()
    }
}

/// Asks the host for its triangles in `bounds`. Each comes in every lane of a packet as well, so
/// that it can be put to the tests that it would meet in the tree.
fn ask(
    source: &dyn TriangleSource,
    (vantage, bounds): (Vantage, Aabb),
    mask: u32,
    mut visit: impl FnMut(&Packet, &Collider<'_>),
) {
    let visit = &mut |triangle: Triangle, material| {
        let (convex, surface) = (Convex::Triangle(triangle), Surface::plain(material));
        let packet = Packet::new([triangle.corners(); 4], [0; 4]);
        visit(&packet, &Collider { convex, vantage, surface, triangle: 0 });
    };
    source.triangles(&bounds, &mut TriangleSink { bounds, mask, visit });
}

/// Visits the host's triangles in `bounds` that `is_near` chooses.
pub(super) fn overlapping(
    source: &dyn TriangleSource,
    (vantage, bounds): (Vantage, Aabb),
    mask: u32,
    is_near: &dyn Fn(&Packet) -> Mask,
    visit: &mut dyn FnMut(&Collider<'_>),
) {
    ask(source, (vantage, bounds), mask, |packet, collider| {
        if is_near(packet).any() {
            visit(collider);
        }
    });
}

/// [`Level::cast`](super::Level::cast) for the host's triangles.
pub(super) fn along<const N: usize>(
    source: &dyn TriangleSource,
    (vantage, region): (Vantage, &Region<N>),
    (mask, limit): (u32, &mut f32),
    keep: Keep<'_>,
    visit: &mut dyn FnMut(&Collider<'_>, f32) -> f32,
) {
    let (origin, path, reach) = (region.origin, region.path, region.reach());
    let test = SlabTest::new(region);
    let strides = clamp(ceil(path.length() / STRIDE), 1.0, MAX_STRIDES);
    let fraction = |stride: u32| stride as f32 / strides;
    for stride in 0..strides as u32 {
        if fraction(stride) > *limit {
            return;
        }
        let [from, to] = [stride, stride + 1].map(|end| origin + path * fraction(end));
        let line = Aabb::between(from, to).grown(PADDING);
        let bounds = Aabb::new(line.min - reach, line.max + reach);
        ask(source, (vantage, bounds), mask, |packet, collider| {
            for_each_entered(
                (packet, keep(packet, vantage)),
                &test,
                limit,
                |lane, enter, limit| {
                    if lane == 0 {
                        *limit = visit(collider, enter);
                    }
                },
            );
        });
    }
}
