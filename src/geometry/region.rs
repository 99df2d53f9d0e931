//! The part of space in which a search looks.

use super::Aabb;
use crate::math::{Lanes, Vec3, Vec3x4};

/// Whatever a search passes over is clear of its region by this much, in metres, and by this fraction
/// of their sizes and coordinates. That exceeds the rounding of any query, so a search finds exactly
/// what testing every collider would.
pub(super) const PADDING: f32 = 1e-3;
pub(super) const RELATIVE_PADDING: f32 = 1e-6;

/// All the points within `radius` of a core, as that moves in a straight line. The core is a point,
/// or a box with `N` half axes.
///
/// Around a ball or a capsule, this holds far fewer of a floor's triangles than a plain box would.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region<const N: usize> {
    /// The centre of the core, at the start.
    pub(crate) origin: Vec3,
    pub(crate) path: Vec3,
    pub(crate) half_axes: [Vec3; N],
    pub(crate) radius: f32,
}

impl Region<0> {
    /// Around the line from `origin` along `path`.
    #[inline]
    pub(crate) const fn along(origin: Vec3, path: Vec3, radius: f32) -> Self {
        Self { origin, path, half_axes: [], radius }
    }

    #[inline]
    pub(crate) const fn around(center: Vec3, radius: f32) -> Self {
        Self::along(center, Vec3::ZERO, radius)
    }
}

impl<const N: usize> Region<N> {
    /// The half extents of the box around the core.
    #[inline]
    fn core_reach(&self) -> Option<Vec3> {
        self.half_axes.into_iter().map(Vec3::abs).reduce(|sum, axis| sum + axis)
    }

    /// The half extents of the box around what moves.
    #[inline]
    pub(super) fn reach(&self) -> Vec3 {
        let radius = Vec3::splat(self.radius);
        self.core_reach().map_or(radius, |core| core + radius)
    }

    /// The least and greatest corners of the box around all that the core passes through.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn core_corners(&self) -> [Lanes; 2] {
        let (from, to) = (self.origin.lanes(), self.origin.lanes() + self.path.lanes());
        let (min, max) = (from.min(to), from.max(to));
        self.core_reach().map_or([min, max], |core| [min - core.lanes(), max + core.lanes()])
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Aabb {
        let [[x0, y0, z0, _], [x1, y1, z1, _]] = self.core_corners().map(Lanes::to_array);
        Aabb::new(Vec3::new(x0, y0, z0), Vec3::new(x1, y1, z1)).grown(self.radius)
    }

    /// The radius in every lane, with the padding that covers the rounding of the region's own
    /// coordinates.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn padded_radius(&self) -> Lanes {
        let size = self.origin.lanes().abs() + self.path.lanes().abs() + self.reach().lanes();
        Lanes::splat(self.radius + PADDING) + Lanes::splat(RELATIVE_PADDING) * greatest(size)
    }

    /// Whether it moves by less than its own size, so that the box around it holds little else.
    #[inline]
    pub(super) fn is_short(&self) -> bool {
        self.path.abs().max_element() < self.reach().min_element()
    }
}

/// A region as it is tested against triangles, with each vector in all four lanes.
pub(super) struct CullTest<const N: usize> {
    pub(super) center: Vec3x4,
    pub(super) half_path: Vec3x4,
    /// `None` for those of no length, of which a capsule has two.
    pub(super) half_axes: [Option<Vec3x4>; N],
    /// With its padding.
    pub(super) radius_squared: Lanes,
}

impl<const N: usize> CullTest<N> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn new(region: &Region<N>) -> Self {
        let (half_path, radius) = (region.path.lanes() * Lanes::splat(0.5), region.padded_radius());
        Self {
            center: Vec3x4::spread(region.origin.lanes() + half_path),
            half_path: Vec3x4::spread(half_path),
            half_axes: region.half_axes.map(|it| (it != Vec3::ZERO).then(|| Vec3x4::splat(it))),
            radius_squared: radius * radius,
        }
    }
}

/// The greatest of the first three lanes, in all four.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn greatest(vector: Lanes) -> Lanes {
    vector.max(vector.cycled()).max(vector.cycled().cycled())
}
