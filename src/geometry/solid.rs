//! A shape at a pose.

use super::proximity::seam_width;
use super::{Aabb, Proximity, Shape};
use crate::math::{Mat3, Pose, Vec3};

/// The points within `radius` of a box: a sphere, a capsule or a cuboid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    center: Vec3,
    axes: Mat3,
    half_extents: Vec3,
    radius: f32,
}

impl Solid {
    pub(super) fn new(shape: &Shape, pose: &Pose) -> Self {
        let (half_extents, radius) = shape.rounded_box();
        Self { center: pose.position, axes: Mat3::from_quat(pose.rotation), half_extents, radius }
    }

    pub(super) fn bounds(&self) -> Aabb {
        let reach = self.axes.abs() * self.half_extents + Vec3::splat(self.radius);
        Aabb::new(self.center - reach, self.center + reach)
    }

    /// As seen from `origin + offset`.
    #[inline]
    pub(super) fn proximity(&self, origin: Vec3, offset: Vec3) -> Proximity {
        let local = self.axes.transpose_mul(origin - self.center + offset);
        let beyond = local.abs() - self.half_extents;

        // The face that the point is furthest above, and how far it is past that face's edges.
        let (height, overhang, axis, side) = if beyond.y >= beyond.x && beyond.y >= beyond.z {
            (beyond.y, [beyond.x, beyond.z], self.axes.y_axis, local.y)
        } else if beyond.x >= beyond.z {
            (beyond.x, [beyond.y, beyond.z], self.axes.x_axis, local.x)
        } else {
            (beyond.z, [beyond.x, beyond.y], self.axes.z_axis, local.z)
        };
        let is_face = self.radius == 0.0;
        let normal = if side < 0.0 { -axis } else { axis };
        let face = Proximity { distance: height - self.radius, normal, is_face };
        let seam = seam_width(height);
        if is_face && (height <= 0.0 || (overhang[0] <= seam && overhang[1] <= seam)) {
            return face;
        }

        let from_core = local - local.max(-self.half_extents).min(self.half_extents);
        let Some(direction) = from_core.try_normalize() else { return face };
        let distance = from_core.dot(direction) - self.radius;
        Proximity { distance, normal: self.axes * direction, is_face: false }
    }
}
