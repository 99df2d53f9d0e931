//! Axis-aligned boxes in lanes, and the two tests that searches make of them.

use bytemuck::{Pod, Zeroable};

use crate::geometry::region::{PADDING, RELATIVE_PADDING, greatest};
use crate::geometry::{Aabb, FAR, Region};
use crate::math::{Lanes, Mask, Vec3, Vec3x4};

/// Stands in for the reciprocal of zero, which would make NaN in the slab test.
const LARGEST_RECIPROCAL: f32 = 1e20;

/// One box, with x, y and z in the first three lanes of each corner.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in crate::geometry) struct Bounds {
    pub(super) min: Lanes,
    pub(super) max: Lanes,
}

impl Bounds {
    pub(super) const NOTHING: Self = Self { min: Lanes::splat(FAR), max: Lanes::splat(-FAR) };

    /// The box that stands for a collider in the tree, from the tightest box around it.
    #[inline]
    pub(in crate::geometry) fn padded(tight: &Aabb) -> Self {
        let padding = Lanes::splat(Self::padding(tight));
        Self { min: tight.min.lanes() - padding, max: tight.max.lanes() + padding }
    }

    /// What that adds on each side, in metres.
    #[inline]
    pub(in crate::geometry) fn padding(tight: &Aabb) -> f32 {
        PADDING + RELATIVE_PADDING * (-tight.min).max(tight.max).max_element()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The greatest size of any of its coordinates, in every lane.
    #[inline]
    pub(super) fn furthest(&self) -> Lanes {
        greatest((-self.min).max(self.max))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn half_area(&self) -> f32 {
        let size = self.max - self.min;
        let [xy, yz, zx, _] = (size * size.cycled()).to_array();
        xy + yz + zx
    }
}

/// Four boxes, one to a lane: their least corners, and then their greatest.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(in crate::geometry) struct Boxes(pub(in crate::geometry) [Vec3x4; 2]);

impl Boxes {
    #[inline]
    pub(in crate::geometry) fn new(bounds: [Bounds; 4]) -> Self {
        let corner = |rows| {
            let [x, y, z, _] = Lanes::transpose(rows);
            Vec3x4 { x, y, z }
        };
        Self([corner(bounds.map(|it| it.min)), corner(bounds.map(|it| it.max))])
    }

    /// [`Bounds::padded`] of the box around all four, which holds each of [`Self::padded`].
    #[inline]
    pub(in crate::geometry) fn padded_union(&self) -> Bounds {
        let [[a, b, c, d], [e, f, g, h]] =
            self.0.map(|it| Lanes::transpose([it.x, it.y, it.z, it.z]));
        let (min, max) = (a.min(b).min(c.min(d)), e.max(f).max(g.max(h)));
        let padding =
            Lanes::splat(PADDING) + Lanes::splat(RELATIVE_PADDING) * Bounds { min, max }.furthest();
        Bounds { min: min - padding, max: max + padding }
    }

    /// As [`Bounds::padded`], to the bit.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::geometry) fn padded(&self) -> Self {
        let [min, max] = self.0;
        let furthest = (-min.x.min(min.y).min(min.z)).max(max.x.max(max.y).max(max.z));
        let padding = Lanes::splat(PADDING) + Lanes::splat(RELATIVE_PADDING) * furthest;
        let padding = Vec3x4 { x: padding, y: padding, z: padding };
        Self([min - padding, max + padding])
    }
}

/// Finds the boxes that are within a region's radius of the box around its core.
pub(in crate::geometry) struct OverlapTest {
    min: Vec3x4,
    max: Vec3x4,
    radius_squared: Lanes,
}

impl OverlapTest {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::geometry) fn new<const N: usize>(region: &Region<N>) -> Self {
        let ([min, max], radius) = (region.core_corners(), region.padded_radius());
        Self { min: Vec3x4::spread(min), max: Vec3x4::spread(max), radius_squared: radius * radius }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::geometry) fn reaches(&self, Boxes([min, max]): &Boxes) -> Mask {
        let gaps = (*min - self.max).max(&(self.min - *max)).max(&Vec3x4::splat(Vec3::ZERO));
        gaps.dot(&gaps).le(self.radius_squared)
    }
}

/// Finds where the box around a region enters other boxes, as it moves along its path.
pub(in crate::geometry) struct SlabTest {
    /// On each axis, the path enters a box by the side that it points away from.
    side: [usize; 3],
    /// The corners of the moving box that lead and trail.
    front: Vec3x4,
    back: Vec3x4,
    /// The fraction of the path that one metre on each axis takes.
    rate: Vec3x4,
}

impl SlabTest {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::geometry) fn new<const N: usize>(region: &Region<N>) -> Self {
        let (origin, path) = (region.origin.lanes(), region.path.lanes());
        let largest = Lanes::splat(LARGEST_RECIPROCAL);
        let rate = (Lanes::splat(1.0) / path).max(-largest).min(largest);
        let reach = region.reach().lanes() + Lanes::splat(RELATIVE_PADDING) * greatest(path.abs());
        let is_falling = rate.lt(Lanes::ZERO);
        let lead = is_falling.select(-reach, reach);
        Self {
            side: [0, 1, 2].map(|axis| usize::from(is_falling.test(axis))),
            front: Vec3x4::spread(origin + lead),
            back: Vec3x4::spread(origin - lead),
            rate: Vec3x4::spread(rate),
        }
    }

    /// The fraction of the path at which it enters each box, and whether it does so by `limit`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::geometry) fn enters(&self, Boxes(corners): &Boxes, limit: f32) -> (Lanes, Mask) {
        let Self { side, front, back, rate } = self;
        let enter = ((corners[side[0]].x - front.x) * rate.x)
            .max((corners[side[1]].y - front.y) * rate.y)
            .max(((corners[side[2]].z - front.z) * rate.z).max(Lanes::ZERO));
        let leave = ((corners[side[0] ^ 1].x - back.x) * rate.x)
            .min((corners[side[1] ^ 1].y - back.y) * rate.y)
            .min(((corners[side[2] ^ 1].z - back.z) * rate.z).min(Lanes::splat(limit)));
        (enter, enter.le(leave))
    }
}
