//! A shape at a pose.

use super::feature::Feature;
use super::proximity::seam_width;
use super::{Aabb, Polytope, Proximity, Region, Shape};
use crate::math::{Lanes, Mat3, Mat3A, Pose, Vec3, Vec3A, Vec3x4, clamp, lerp, max, min};

/// A segment whose distance changes by less than about this, relative to its length, is level.
const LEVEL_SLOPE: f32 = 1e-7;

#[derive(Clone, Copy, Debug)]
pub(super) enum Form<'a> {
    /// The points within a radius of a box: a sphere, a capsule or a cuboid.
    RoundedBox,
    /// It fills its box along y.
    Cylinder,
    /// Its centre is the solid's.
    Hull(Polytope<'a>),
}

/// A shape or a hull, which lies within `radius` of a box. Most are just that, and have closed forms here.
///
/// Its vectors are aligned, since most that reads them works in lanes. A register that is loaded from
/// three scalars just after they were stored has to wait for the cache.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid<'a> {
    pub(super) middle: Vec3A,
    pub(super) frame: Mat3A,
    pub(super) sizes: Vec3A,
    pub(super) radius: f32,
    pub(super) form: Form<'a>,
}

impl<'a> Solid<'a> {
    #[inline]
    pub(crate) fn new(shape: &Shape, pose: &Pose) -> Self {
        let (half_extents, radius) = shape.rounded_box();
        let (middle, frame) = (pose.position.aligned(), Mat3A::from_quat(pose.rotation));
        let is_cylinder = matches!(shape, Shape::Cylinder { .. });
        let form = if is_cylinder { Form::Cylinder } else { Form::RoundedBox };
        Self { middle, frame, sizes: half_extents.aligned(), radius, form }
    }

    /// `pose` is that of the hull's own frame.
    #[inline]
    pub(crate) fn of_hull(hull: Polytope<'a>, pose: &Pose) -> Self {
        let frame = Mat3A::from_quat(pose.rotation);
        let middle = pose.position.aligned() + frame * hull.center();
        Self { middle, frame, sizes: hull.half_extents(), radius: 0.0, form: Form::Hull(hull) }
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

    /// Whether the line from `from` to `to` passes through its core, and that is a box.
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
        inside[0] < inside[1] && self.is_rounded_box()
    }

    /// How far it reaches from its centre.
    #[inline]
    pub(crate) fn outer_radius(&self) -> f32 {
        match self.form {
            Form::RoundedBox => self.sizes.length() + self.radius,
            Form::Cylinder => Vec3 { z: 0.0, ..self.half_extents() }.length(),
            Form::Hull(hull) => hull.outer_radius(),
        }
    }

    /// How far it reaches from the origin.
    #[inline]
    pub(crate) fn reach(&self) -> f32 {
        self.center().length() + self.outer_radius()
    }

    /// The radius of a ball about its centre that is inside it.
    #[inline]
    pub(crate) fn inner_radius(&self) -> f32 {
        match self.form {
            Form::Hull(hull) => hull.inner_radius(),
            _ => self.half_extents().min_element() + self.radius,
        }
    }

    /// The ends of a capsule's or a cylinder's axis.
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
        if !self.is_rounded_box() {
            return self.center().dot(axis) - { *self }.extent(-axis.aligned());
        }
        self.projections(&Vec3x4::splat(axis)).0.to_array()[0]
    }

    /// The least and greatest of `axis . x` over its points, for four unit axes.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn projections(&self, axes: &Vec3x4) -> (Lanes, Lanes) {
        let along = |direction: Vec3| Vec3x4::splat(direction).dot(axes);
        if !self.is_rounded_box() {
            let [back, forth] = { *self }.extents(*axes);
            return (
                along(self.center()) - Lanes::new(back),
                along(self.center()) + Lanes::new(forth),
            );
        }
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
        if !self.is_rounded_box() {
            let (min, max) = self.projections(&Vec3x4::new([Vec3::X, Vec3::Y, Vec3::Z, Vec3::X]));
            return Aabb::new(Vec3A::from_lanes(min).packed(), Vec3A::from_lanes(max).packed());
        }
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
        if !self.is_rounded_box() {
            // A copy, so that a box can stay in registers.
            return { *self }.proximity_by_form(local);
        }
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
