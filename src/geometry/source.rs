//! Triangles that the host supplies on demand.

use core::fmt;

use super::convex::Convex;
use super::triangle::Triangle;
use super::{Aabb, Collider, Surface};
use crate::InvalidValue;
use crate::dynamics::Material;
use crate::math::Vec3;

/// Terrain that is too large or too changeable to build into a [`Level`](super::Level), such as
/// streamed chunks or voxels. Attach it with [`Level::with_triangles`](super::Level::with_triangles).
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
    pub(super) bounds: Aabb,
    pub(super) mask: u32,
    pub(super) visit: &'a mut dyn FnMut(&Collider<'_>),
}

impl TriangleSink<'_> {
    /// Adds a two-sided triangle, in world coordinates, that is in the given `layers`.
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
            let (convex, surface) = (Convex::Triangle(triangle), Surface::plain(material));
            (self.visit)(&Collider { convex, surface, triangle: 0 });
        }
        Ok(())
    }
}

impl fmt::Debug for TriangleSink<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TriangleSink").field("bounds", &self.bounds).finish_non_exhaustive()
    }
}
