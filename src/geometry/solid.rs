//! A shape at a pose.

use super::manifold::Feature;
use super::proximity::seam_width;
use super::{Aabb, Proximity, Region, Shape};
use crate::InvalidValue;
use crate::math::{
    Lanes, Mat3, Mat3A, Pose, Vec3, Vec3A, Vec3x4, WorldPose, clamp, lerp, max, min,
};

/// A segment whose distance changes by less than about this, relative to its length, is level.
const LEVEL_SLOPE: f32 = 1e-7;

/// The points within `radius` of a box: a sphere, a capsule or a cuboid.
///
/// Its vectors are aligned, since most that reads them works in lanes. A register that is loaded from
/// three scalars just after they were stored has to wait for the cache.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    pub(super) middle: Vec3A,
    pub(super) frame: Mat3A,
    pub(super) sizes: Vec3A,
    pub(super) radius: f32,
}

impl Solid {
    #[inline]
    pub(crate) fn new(shape: &Shape, pose: &Pose) -> Self {
        let (half_extents, radius) = shape.rounded_box();
        let (middle, frame) = (pose.position.aligned(), Mat3A::from_quat(pose.rotation));
        Self { middle, frame, sizes: half_extents.aligned(), radius }
    }

    /// A shape that the host gave, turned as `pose` is, but at the origin.
    pub(crate) fn checked(shape: &Shape, pose: &WorldPose) -> Result<Self, InvalidValue> {
        shape.check()?;
        pose.check()?;
        Ok(Self::new(shape, &Pose::new(Vec3::ZERO, pose.rotation.unit())))
    }

    #[inline]
    pub(crate) fn moved(&self, by: Vec3) -> Self {
        Self { middle: self.middle + by.aligned(), ..*self }
    }

    #[inline]
    pub(super) fn is_round(&self) -> bool {
        self.radius > 0.0
    }

    #[inline]
    pub(super) fn is_sphere(&self) -> bool {
        self.half_extents().y == 0.0
    }

    #[inline]
    pub(crate) fn center(&self) -> Vec3 {
        self.middle.packed()
    }

    #[inline]
    pub(crate) fn axes(&self) -> Mat3 {
        let [x_axis, y_axis, z_axis] = self.directions();
        Mat3 { x_axis, y_axis, z_axis }
    }

    #[inline]
    pub(super) fn half_extents(&self) -> Vec3 {
        self.sizes.packed()
    }

    /// The radius of a sphere or capsule, or zero.
    #[inline]
    pub(crate) const fn rounding(&self) -> f32 {
        self.radius
    }

    /// Whether the line from `from` to `to` passes through its core.
    #[inline]
    pub(super) fn has_core_across(&self, from: Vec3, to: Vec3) -> bool {
        let (rows, sizes) = (self.directions(), self.half_extents().to_array());
        let (start, path, mut inside) = (from - self.center(), to - from, [0.0, 1.0]);
        for (axis, size) in rows.into_iter().zip(sizes) {
            let (place, speed) = (start.dot(axis), path.dot(axis));
            let speed = max(speed.abs(), f32::MIN_POSITIVE).copysign(speed);
            let [one, other] = [(-size - place) / speed, (size - place) / speed];
            inside = [max(inside[0], min(one, other)), min(inside[1], max(one, other))];
        }
        inside[0] < inside[1]
    }

    /// How far it reaches from its centre.
    #[inline]
    pub(crate) fn outer_radius(&self) -> f32 {
        self.sizes.length() + self.radius
    }

    /// The radius of the largest ball inside it.
    #[inline]
    pub(crate) fn inner_radius(&self) -> f32 {
        self.half_extents().min_element() + self.radius
    }

    /// The ends of a capsule's axis.
    #[inline]
    pub(super) fn ends(&self) -> [Vec3; 2] {
        let half = self.axes().y_axis * self.half_extents().y;
        [self.center() - half, self.center() + half]
    }

    #[inline]
    pub(super) fn directions(&self) -> [Vec3; 3] {
        self.frame.columns().map(Vec3A::packed)
    }

    /// Its axes, one to a lane. The last lane repeats the first.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn rows(&self) -> Vec3x4 {
        let [x, y, z] = self.frame.columns();
        Vec3x4::gather([x, y, z, x])
    }

    /// From its centre to the middle of three faces of its core.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn half_axes(&self) -> [Vec3A; 3] {
        let ([x, y, z], sizes) = (self.frame.columns(), self.half_extents());
        [x * sizes.x, y * sizes.y, z * sizes.z]
    }

    /// The least of `axis . x` over its points, for a unit axis.
    #[inline]
    pub(crate) fn lowest(&self, axis: Vec3) -> f32 {
        self.shadows(&Vec3x4::splat(axis)).0.to_array()[0]
    }

    /// The least and greatest of `axis . x` over its points, for four unit axes.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn shadows(&self, axes: &Vec3x4) -> (Lanes, Lanes) {
        let along = |direction: Vec3| Vec3x4::splat(direction).dot(axes);
        let part = |direction: Vec3, size: f32| along(direction).abs() * Lanes::splat(size);
        let (Mat3 { x_axis, y_axis, z_axis }, Vec3 { x, y, z }) =
            (self.axes(), self.half_extents());
        let reach = part(x_axis, x) + part(y_axis, y) + part(z_axis, z) + Lanes::splat(self.radius);
        (along(self.center()) - reach, along(self.center()) + reach)
    }

    /// A box's face that points most nearly in `direction`, or the core of a round shape.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn feature(&self, direction: Vec3) -> Feature {
        if self.is_round() {
            let [a, b] = self.ends();
            let corners = Vec3x4::new([a, b, a, b]);
            return Feature { corners, len: 2, normal: Vec3::ZERO, radius: self.radius };
        }
        let along = Vec3A::from_lanes(self.rows().dot(&Vec3x4::splat(direction))).packed();
        let (lean, directions) = (along.abs(), self.frame.columns());
        let [x, y, z] = self.half_axes();
        let (along, normal, out, u, v) = if lean.z > max(lean.x, lean.y) {
            (along.z, directions[2], z, x, y)
        } else if lean.y > lean.x {
            (along.y, directions[1], y, z, x)
        } else {
            (along.x, directions[0], x, y, z)
        };
        let side = if along < 0.0 { -1.0 } else { 1.0 };
        let (middle, u) = (self.middle + out * side, u * side);
        let corners =
            Vec3x4::gather([middle + u + v, middle - u + v, middle - u - v, middle + u - v]);
        Feature { corners, len: 4, normal: (normal * side).packed(), radius: 0.0 }
    }

    /// The point of a segment that is nearest to this. Of a level stretch, it is the middle.
    ///
    /// The slope of the squared distance is linear between the places where the segment crosses the
    /// planes of the core's faces, so its root lies on a line between two of those.
    pub(super) fn nearest_on_segment(&self, [from, to]: [Vec3; 2]) -> Vec3 {
        let (start, path) =
            (self.axes().transpose_mul(from - self.center()), self.axes().transpose_mul(to - from));
        let slope = |fraction: f32| {
            let point = start + path * fraction;
            (point - point.max(-self.half_extents()).min(self.half_extents())).dot(path)
        };
        let level = LEVEL_SLOPE * path.length_squared();
        let (mut falling, mut rising, mut flat) = (None, None, None);
        let crossings = [-self.half_extents(), self.half_extents()].map(|plane| {
            let (ahead, rate) = ((plane - start).to_array(), path.to_array());
            [0, 1, 2].map(|axis| clamp(ahead[axis] / rate[axis], 0.0, 1.0))
        });
        for &fraction in [0.0, 1.0].iter().chain(crossings.as_flattened()) {
            let slope = slope(fraction);
            if slope < -level {
                falling = falling.filter(|&(last, _)| last > fraction).or(Some((fraction, slope)));
            } else if slope > level {
                rising = rising.filter(|&(first, _)| first < fraction).or(Some((fraction, slope)));
            } else {
                let (first, last) = flat.unwrap_or((fraction, fraction));
                flat = Some((min(first, fraction), max(last, fraction)));
            }
        }
        let fraction = match (flat, falling, rising) {
            (Some((first, last)), _, _) => 0.5 * (first + last),
            (None, Some((a, down)), Some((b, up))) => lerp(a, b, down / (down - up)),
            (None, Some(_), None) => 1.0,
            (None, None, _) => 0.0,
        };
        from.lerp(to, fraction)
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Aabb {
        let reach = self.axes().abs() * self.half_extents() + Vec3::splat(self.radius);
        Aabb::new(self.center() - reach, self.center() + reach)
    }

    /// The points that come within `margin` of it as it moves by `path`, without turning.
    #[inline]
    pub(crate) fn region(&self, path: Vec3, margin: f32) -> Region<3> {
        let half_axes = self.half_axes().map(Vec3A::packed);
        Region { origin: self.center(), path, half_axes, radius: self.radius + margin }
    }

    /// As seen from `origin + offset`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn proximity(&self, origin: Vec3, offset: Vec3) -> Proximity {
        let local = self.axes().transpose_mul(origin - self.center() + offset);
        let beyond = local.abs() - self.half_extents();

        // The face that the point is furthest above, and how far it is past that face's edges.
        let (height, overhang, axis, side) = if beyond.y >= beyond.x && beyond.y >= beyond.z {
            (beyond.y, [beyond.x, beyond.z], self.axes().y_axis, local.y)
        } else if beyond.x >= beyond.z {
            (beyond.x, [beyond.y, beyond.z], self.axes().x_axis, local.x)
        } else {
            (beyond.z, [beyond.x, beyond.y], self.axes().z_axis, local.z)
        };
        let is_face = self.radius == 0.0;
        let normal = if side < 0.0 { -axis } else { axis };
        let face = Proximity { distance: height - self.radius, normal, is_face };
        let seam = seam_width(height);
        if is_face && (height <= 0.0 || (overhang[0] <= seam && overhang[1] <= seam)) {
            return face;
        }

        let from_core = local - local.max(-self.half_extents()).min(self.half_extents());
        let Some(direction) = from_core.try_normalize() else { return face };
        let distance = from_core.dot(direction) - self.radius;
        Proximity { distance, normal: self.axes() * direction, is_face: false }
    }
}
