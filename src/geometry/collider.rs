//! One convex element of the level.

use super::solid::Solid;
use super::triangle::Triangle;
use super::{Aabb, Proximity};
use crate::dynamics::Material;
use crate::math::{MAX_COORDINATE, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider {
    pub(super) geometry: Geometry,
    pub(crate) material: Material,
    pub(super) layers: u32,
    /// Its index among the level's pieces, or [`Self::HOST_PIECE`].
    pub(super) piece: u32,
    /// Its index in a mesh, or zero.
    pub(super) triangle: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Geometry {
    Triangle(Triangle),
    Solid(Solid),
    /// Everything behind a plane.
    HalfSpace {
        point: Vec3,
        normal: Vec3,
    },
}

impl Collider {
    /// The piece of the triangles that come from a [`super::TriangleSource`].
    pub(super) const HOST_PIECE: u32 = u32::MAX;

    /// As seen from `origin + offset`. Keeping the two apart keeps short moves precise far from the
    /// world's origin.
    #[inline]
    pub(crate) fn proximity(&self, origin: Vec3, offset: Vec3) -> Proximity {
        match &self.geometry {
            Geometry::Triangle(triangle) => triangle.proximity(origin, offset),
            Geometry::Solid(solid) => solid.proximity(origin, offset),
            &Geometry::HalfSpace { point, normal } => {
                Proximity { distance: (origin - point + offset).dot(normal), normal, is_face: true }
            }
        }
    }

    pub(super) fn bounds(&self) -> Aabb {
        match &self.geometry {
            Geometry::Triangle(triangle) => triangle.bounds(),
            Geometry::Solid(solid) => solid.bounds(),
            Geometry::HalfSpace { .. } => Aabb::around(Vec3::ZERO, MAX_COORDINATE),
        }
    }
}
