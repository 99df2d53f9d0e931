//! A two-sided triangle. Its three corners, or three edges, are worked on at once, one per lane.

use super::feature::Feature;
use super::proximity::seam_width;
use super::{Aabb, Proximity, Vantage};
use crate::math::{Lanes, Vec3, Vec3A, Vec3x4, max, sqrt};

/// A triangle narrower than this, in metres, collides by its edges alone. Rounding of its corners
/// can tilt its face far from the surface that it belongs to, and no shape fits between its edges.
const SLIVER_WIDTH: f64 = 1e-3;
/// An edge shorter than the root of this, in metres, is treated as a point.
const LEAST_EDGE_SQUARED: f32 = 1e-20;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    /// Ordered so that the first edge is the longest. The last lane repeats the first.
    corners: Vec3x4,
    /// For the edge from each corner to the next.
    inverse_length_squared: Lanes,
    normal: Vec3,
    is_sliver: bool,
}

/// A ray's direction, with two axes across it. It starts at the vantage that goes with it.
pub(super) struct RayFrame {
    across: [Vec3x4; 2],
    /// The path over its squared length, so that a dot product gives a fraction.
    along: Vec3x4,
}

impl RayFrame {
    #[inline]
    pub(super) fn new(path: Vec3, length: f32) -> Self {
        let direction = path / length;
        let (first, second) = direction.perpendiculars();
        Self {
            across: [Vec3x4::splat(first), Vec3x4::splat(second)],
            along: Vec3x4::splat(direction / length),
        }
    }

    /// The coordinates of four points, which are given about its start, on the two axes across the ray.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn project(&self, points: &Vec3x4) -> [Lanes; 2] {
        [points.dot(&self.across[0]), points.dot(&self.across[1])]
    }
}

impl Triangle {
    /// `None` if the corners lie on one line.
    #[inline]
    pub(super) fn new(corners: [Vec3; 3]) -> Option<Self> {
        Self::with_area(Self::ordered(corners))
    }

    /// As [`Self::new`], from corners that [`Self::ordered`] gave.
    #[inline]
    pub(super) fn with_area([a, b, c]: [Vec3; 3]) -> Option<Self> {
        area_vector(a, b, c).0.has_direction().then(|| Self::of_ordered(a, b, c))
    }

    /// The corners as a level stores them: flushed, and turned so that the first edge is the longest.
    #[inline]
    pub(super) fn ordered([a, b, c]: [Vec3; 3]) -> [Vec3; 3] {
        let (a, b, c) = (a.aligned().flushed(), b.aligned().flushed(), c.aligned().flushed());
        let (ab, bc, ca) =
            ((b - a).length_squared(), (c - b).length_squared(), (a - c).length_squared());
        let (a, b, c) = (a.packed(), b.packed(), c.packed());
        if ca > max(ab, bc) {
            [c, a, b]
        } else if bc > ab {
            [b, c, a]
        } else {
            [a, b, c]
        }
    }

    /// From corners that [`Self::ordered`] gave, and that do not lie on one line.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn of_ordered(a: Vec3, b: Vec3, c: Vec3) -> Self {
        let (area, twice_area_squared) = area_vector(a, b, c);
        let lanes = |a, b, c| Lanes::new([a, b, c, a]);
        let corners =
            Vec3x4 { x: lanes(a.x, b.x, c.x), y: lanes(a.y, b.y, c.y), z: lanes(a.z, b.z, c.z) };
        let edges = corners.cycled() - corners;
        let lengths = edges.dot(&edges);
        let is_edge = Lanes::splat(LEAST_EDGE_SQUARED).lt(lengths);
        let longest = f64::from(lengths.to_array()[0]);
        Self {
            corners,
            inverse_length_squared: is_edge.select(Lanes::splat(1.0) / lengths, Lanes::ZERO),
            normal: area / area.length(),
            is_sliver: twice_area_squared < SLIVER_WIDTH * SLIVER_WIDTH * longest,
        }
    }

    #[inline]
    pub(super) fn corners(&self) -> [Vec3; 3] {
        [0, 1, 2].map(|lane| self.corners.lane(lane))
    }

    /// The corners, one to a lane. The last lane repeats the first.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn corner_lanes(&self) -> Vec3x4 {
        self.corners
    }

    #[inline]
    pub(super) fn bounds(&self) -> Aabb {
        let [a, b, c] = self.corners();
        Aabb::new(a.min(b).min(c), a.max(b).max(c))
    }

    #[inline]
    pub(super) fn seen_from(&self, origin: Vec3) -> Self {
        Self { corners: self.corners - Vec3x4::splat(origin), ..*self }
    }

    /// The corners go anticlockwise about it.
    #[inline]
    pub(crate) const fn normal(&self) -> Vec3 {
        self.normal
    }

    #[inline]
    pub(crate) const fn is_sliver(&self) -> bool {
        self.is_sliver
    }

    /// How far `point` is from its plane, along its normal.
    #[inline]
    pub(crate) fn height(&self, point: Vec3) -> f32 {
        (point - self.corners.lane(0)).dot(self.normal)
    }

    /// The fraction of `path` at which a sphere reaches its plane, before which it cannot touch it.
    #[inline]
    pub(super) fn earliest_touch(&self, from: Vec3, path: Vec3, radius: f32) -> f32 {
        let (height, rise) = (self.height(from), path.dot(self.normal));
        let (gap, closing) = (height.abs() - radius, if height < 0.0 { rise } else { -rise });
        if gap <= 0.0 || self.is_sliver {
            0.0
        } else if gap <= closing {
            gap / closing
        } else {
            f32::MAX
        }
    }

    /// The corner that is furthest in `direction`.
    #[inline]
    pub(super) fn furthest(&self, direction: Vec3A) -> Vec3 {
        let depths = self.corners.dot(&Vec3x4::spread((-direction).lanes()));
        self.corners.lane(least_of_three(depths.to_array()))
    }

    /// The least and greatest of `axis . x` over its points, for four axes.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn projections(&self, axes: &Vec3x4) -> (Lanes, Lanes) {
        let [a, b, c] = self.corners().map(|corner| Vec3x4::splat(corner).dot(axes));
        (a.min(b).min(c), a.max(b).max(c))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn feature(&self) -> Feature {
        Feature { corners: self.corners, len: 3, normal: self.normal, radius: 0.0 }
    }

    /// The point of a segment that is nearest to any of the edges.
    #[inline]
    pub(super) fn nearest_to_edges(&self, [from, to]: [Vec3; 2]) -> Vec3 {
        let unit = Lanes::saturated;
        let (edges, path) = (self.corners.cycled() - self.corners, Vec3x4::splat(to - from));
        let apart = Vec3x4::splat(from) - self.corners;
        // Start where the lines are nearest, then take each segment's nearest point to the other's.
        // Parallel lines give NaN, which becomes an end.
        let across = path.cross(&edges);
        let on_path = unit(edges.cross(&apart).dot(&across) / across.dot(&across));
        let on_edge = unit((apart + path * on_path).dot(&edges) * self.inverse_length_squared);
        let from_edge = apart - edges * on_edge;
        let on_path = unit(Lanes::splat(0.0) - from_edge.dot(&path) / path.dot(&path));
        let gaps = from_edge + path * on_path;
        from.lerp(to, on_path.to_array()[least_of_three(gaps.dot(&gaps).to_array())])
    }

    /// As seen from `origin + offset`.
    #[inline]
    pub(super) fn proximity(&self, origin: Vec3, offset: Vec3) -> Proximity {
        let to_point = Vec3x4::splat(origin) - self.corners + Vec3x4::splat(offset);
        let edges = self.corners.cycled() - self.corners;
        let height = to_point.lane(0).dot(self.normal);
        let normal = if height < 0.0 { -self.normal } else { self.normal };
        let face = Proximity { distance: height.abs(), normal, is_face: true };

        let (zero, one) = (Lanes::splat(0.0), Lanes::splat(1.0));
        let along = to_point.dot(&edges) * self.inverse_length_squared;
        let inward = edges.cross(&to_point).dot(&Vec3x4::splat(self.normal));
        // Beyond a sharp corner, rounding decides which side of its edges a point is on. So the
        // point must also be abreast of the longest edge.
        let is_abreast = (0.0..=1.0).contains(&along.to_array()[0]);
        if zero.le(inward).all() && is_abreast && !self.is_sliver {
            return face;
        }

        let from_edges = to_point - edges * along.max(zero).min(one);
        let squared = from_edges.dot(&from_edges).to_array();
        let nearest = least_of_three(squared);
        let from_edge = from_edges.lane(nearest);
        let seam = seam_width(face.distance);
        if from_edge.reject_from(normal).length_squared() <= seam * seam && !self.is_sliver {
            return face;
        }
        let distance = sqrt(squared[nearest]);
        let normal =
            if squared[nearest] > LEAST_EDGE_SQUARED { from_edge / distance } else { normal };
        Proximity { distance, normal, is_face: false }
    }

    /// The fraction of the ray's length at which its line crosses, and the normal on its side.
    ///
    /// Each corner is projected across the ray alone, so neighbouring triangles agree exactly about
    /// which side of their shared edge the ray passes. No ray slips between them.
    #[inline]
    pub(super) fn cross_ray(&self, ray: &RayFrame, start: Vantage) -> Option<(f32, Vec3)> {
        let corners = start.see(&self.corners);
        let [u, v] = ray.project(&corners);
        // Twice the signed area between the ray and each edge: the weight of the opposite corner.
        let areas = u * v.cycled() - v * u.cycled();
        let zero = Lanes::splat(0.0);
        if !zero.le(areas).all() && !areas.le(zero).all() {
            return None;
        }
        let areas =
            if areas.to_array().contains(&0.0) { with_exact_zeros(areas, u, v) } else { areas };
        if zero.le(areas).all() == areas.le(zero).all() {
            return None;
        }
        let [c, a, b, _] = areas.to_array();
        let depth = corners.dot(&ray.along).to_array();
        let fraction = (a * depth[0] + b * depth[1] + c * depth[2]) / (a + b + c);
        let faces_ray = self.normal.dot(ray.along.lane(0)) < 0.0;
        Some((fraction, if faces_ray { self.normal } else { -self.normal }))
    }
}

/// The cross product of two edges, and its squared length. It is found in `f64`, because in `f32`
/// cancellation would tilt the normal of a long, thin triangle.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn area_vector(a: Vec3, b: Vec3, c: Vec3) -> (Vec3, f64) {
    let edge = |to: Vec3| {
        let along = |to: f32, from: f32| f64::from(to) - f64::from(from);
        [along(to.x, a.x), along(to.y, a.y), along(to.z, a.z)]
    };
    let (u, v) = (edge(b), edge(c));
    let [x, y, z] =
        [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
    (Vec3::new(x as f32, y as f32, z as f32), x * x + y * y + z * z)
}

/// Rounding never flips the sign of an area, but it can make it zero, and a ray that passes far from
/// a speck or an edge-on triangle would then hit it. Products of `f32` are exact in `f64`.
#[cold]
fn with_exact_zeros(areas: Lanes, u: Lanes, v: Lanes) -> Lanes {
    let [u, v, next_u, next_v] =
        [u, v, u.cycled(), v.cycled()].map(|lanes| lanes.to_array().map(f64::from));
    Lanes::new(core::array::from_fn(|lane| match areas.to_array()[lane] {
        0.0 => (u[lane] * next_v[lane] - v[lane] * next_u[lane]) as f32,
        area => area,
    }))
}

#[inline]
fn least_of_three(lanes: [f32; 4]) -> usize {
    let lesser = usize::from(lanes[1] < lanes[0]);
    if lanes[2] < lanes[lesser] { 2 } else { lesser }
}
