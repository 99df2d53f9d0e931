//! Anything convex that a body can collide with.

use core::cell::Cell;

use super::triangle::Triangle;
use super::{Proximity, Separation, Solid, TouchingPoints, Vantage, approach};
use crate::math::{Lanes, Vec3, Vec3A, Vec3D, Vec3x4};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Convex<'a> {
    Triangle(Triangle),
    Solid(Solid<'a>),
    /// Everything behind a plane.
    HalfSpace {
        point: Vec3,
        normal: Vec3,
    },
}

impl Convex<'_> {
    /// A triangle of about a millimetre, at a point of a face with this unit normal.
    pub(crate) fn speck(point: Vec3, normal: Vec3) -> Option<Self> {
        let (along, across) = normal.perpendiculars();
        let corners = [along, across, -(along + across)].map(|way| point + way * 1e-3);
        Triangle::new(corners).map(Self::Triangle)
    }

    /// As seen from `origin + offset`. Keeping the two apart keeps short moves precise far from the
    /// world's origin.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn proximity(&self, origin: Vec3, offset: Vec3) -> Proximity {
        match self {
            Self::Triangle(triangle) => triangle.proximity(origin, offset),
            Self::Solid(solid) => solid.proximity(origin, offset),
            &Self::HalfSpace { point, normal } => {
                Proximity { distance: (origin - point + offset).dot(normal), normal, is_face: true }
            }
        }
    }

    /// This in coordinates that are centred on a vantage, where nearby sums round finely.
    #[inline]
    pub(super) fn seen_from(&self, Vantage { nearest, rest }: Vantage) -> Self {
        match self {
            Self::Triangle(triangle) => Self::Triangle(triangle.seen_from(nearest).seen_from(rest)),
            Self::Solid(solid) => Self::Solid(solid.moved(-nearest).moved(-rest)),
            &Self::HalfSpace { point, normal } => {
                Self::HalfSpace { point: normal * (point - nearest - rest).dot(normal), normal }
            }
        }
    }

    /// Where `solid` first touches this as it moves along `path` without turning: the fraction, up
    /// to `limit`, the point of this surface, and the normal towards the solid.
    #[inline]
    pub(crate) fn meet(
        &self,
        solid: &Solid<'_>,
        path: Vec3,
        limit: f32,
    ) -> Option<(f32, Vec3, Vec3)> {
        let last = Cell::new(None);
        let (fraction, near) = approach(path, 0.0, limit, |offset| {
            let separation = self.separation(&solid.moved(offset), 0.0);
            last.set(separation.point);
            separation.near
        })?;
        let point =
            last.get().unwrap_or_else(|| self.deepest_point(&solid.moved(path * fraction), near));
        Some((fraction, point, near.normal))
    }

    /// The point of this surface that is nearest to, or deepest in, a solid that is `near`.
    pub(crate) fn deepest_point(&self, solid: &Solid<'_>, near: Proximity) -> Vec3 {
        let mut points = TouchingPoints::new();
        self.touching_points(solid, &Separation { near, point: None }, f32::MAX, &mut points);
        let deepest = points.iter().map(|it| it.to_array()).min_by(|a, b| a[3].total_cmp(&b[3]));
        deepest
            .map_or_else(|| self.nearest_point(solid.center()), |[x, y, z, _]| Vec3::new(x, y, z))
    }

    /// The point of this surface that is nearest to `point`.
    pub(super) fn nearest_point(&self, point: Vec3) -> Vec3 {
        let near = self.proximity(point, Vec3::ZERO);
        point - near.normal * near.distance
    }

    /// The radius of a sphere or a capsule. Everything else has sharp edges, and gives zero.
    #[inline]
    pub(crate) const fn rounding(&self) -> f32 {
        if let Self::Solid(solid) = self { solid.radius } else { 0.0 }
    }

    /// Whether it has the closed forms of a box.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn is_plain(&self) -> bool {
        if let Self::Solid(solid) = self { solid.is_rounded_box() } else { true }
    }

    /// A point of its core that is furthest in `direction`, in its own frame. A plane has none, and gives any.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn support(&self, direction: Vec3A) -> Vec3A {
        match self {
            Self::Triangle(triangle) => triangle.furthest(direction).aligned(),
            Self::Solid(solid) => solid.support(direction),
            Self::HalfSpace { point, .. } => point.aligned(),
        }
    }

    /// Where a `point` of its own frame is. Only a solid has a frame apart from the world's.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn place(&self, point: Vec3A) -> Vec3D {
        match self {
            Self::Solid(solid) => solid.middle.wide() + (solid.frame * point).wide(),
            _ => point.wide(),
        }
    }

    /// The normal of the flat face that points most nearly in `direction`, if it has any.
    pub(crate) fn face_towards(&self, direction: Vec3) -> Option<Vec3> {
        match self {
            Self::Triangle(triangle) if triangle.is_sliver() => None,
            Self::Triangle(it) => Some(it.normal() * it.normal().dot(direction).signum()),
            Self::Solid(solid) => solid.face_towards(direction),
            &Self::HalfSpace { normal, .. } => Some(normal),
        }
    }

    /// The least and greatest of `axis . x` over its points, for four unit axes.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn projections(&self, axes: &Vec3x4) -> (Lanes, Lanes) {
        match self {
            Self::Triangle(triangle) => triangle.projections(axes),
            Self::Solid(solid) => solid.projections(axes),
            Self::HalfSpace { .. } => (Lanes::splat(-f32::MAX), Lanes::splat(f32::MAX)),
        }
    }
}
