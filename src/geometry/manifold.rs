//! The points at which a solid touches something convex.
//!
//! Each side turns a feature towards the other: a face, a capsule's axis or a point. Seen along the
//! normal, the contact is where the two features overlap, and its corners are the points.

use super::{Convex, Separation, Solid};
use crate::math::{Lanes, Vec3, Vec3A, Vec3x4, max, set_bits};

/// A corner for each edge of a box's face, and for each of a triangle's five cuts.
const MAX_CORNERS: usize = 9;

/// A face counts as turned towards the contact if the cosine with its normal is at least this.
const FACING_COSINE: f32 = 0.5;
/// A capsule stands on a surface if its axis and the normal have at least this cosine.
const STANDING_COSINE: f32 = 0.5;
/// Features are widened by this much, in metres, so that edges that coincide do not flicker.
const CLIP_MARGIN: f32 = 5e-4;
/// The widened edges of a needle would meet far beyond its tip, so it is cut off this much further
/// out, in metres. That leaves corners of over 37 degrees alone.
const TIP_MARGIN: f32 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct Polygon {
    corners: [Vec3A; MAX_CORNERS],
    len: usize,
}

impl Polygon {
    #[inline(always)]
    pub(super) fn new<const N: usize>(corners: [Vec3A; N]) -> Self {
        Self { corners: core::array::from_fn(|place| corners[place.min(N - 1)]), len: N }
    }

    #[inline(always)]
    fn push(&mut self, corner: Vec3A) {
        if let Some(place) = self.corners.get_mut(self.len) {
            (*place, self.len) = (corner, self.len + 1);
        }
    }
}

impl core::ops::Deref for Polygon {
    type Target = [Vec3A];

    #[inline(always)]
    fn deref(&self) -> &[Vec3A] {
        &self.corners[..self.len]
    }
}

/// The part of a shape's core that is furthest in some direction.
pub(super) struct Feature {
    /// In order around a face, or the ends of a segment.
    pub(super) corners: Polygon,
    /// Zero unless it is a face.
    pub(super) normal: Vec3,
    pub(super) radius: f32,
}

impl Convex {
    /// Gives `emit` each point of this surface that is within `margin` of the solid, with its gap
    /// along the separation's normal. Points may repeat.
    pub(crate) fn touching_points(
        &self,
        solid: &Solid,
        separation: &Separation,
        margin: f32,
        mut emit: impl FnMut(Vec3, f32),
    ) {
        let (normal, least_gap) = (separation.near.normal, separation.near.distance);
        let mut emit = |point, gap| {
            if gap <= margin {
                emit(point, max(gap, least_gap));
            }
        };
        if let Some(point) = separation.point {
            emit(point, least_gap);
        }
        // A capsule that stands on its end touches nowhere else.
        let stands = || solid.axes.y_axis.dot(normal).abs() >= STANDING_COSINE;
        if solid.is_sphere() || (solid.is_round() && separation.point.is_some() && stands()) {
            return;
        }
        let mut ours = solid.feature(-normal);
        let mut theirs = match self {
            Self::Triangle(triangle) => triangle.feature(),
            Self::Solid(other) => other.feature(normal),
            &Self::HalfSpace { point, .. } => {
                for corner in ours.corners.iter().map(|it| it.packed()) {
                    let height = (corner - point).dot(normal);
                    emit(corner - normal * height, height - ours.radius);
                }
                return;
            }
        };

        let radii = ours.radius + theirs.radius;
        let (our_facing, their_facing) =
            (ours.normal.dot(normal).abs(), theirs.normal.dot(normal).abs());
        if their_facing >= max(our_facing, FACING_COSINE) {
            theirs.clip(&mut ours.corners, normal);
            let height_of = theirs.height_along(normal);
            for &corner in ours.corners.iter() {
                let height = height_of(corner);
                emit(
                    (corner - normal.aligned() * (height - theirs.radius)).packed(),
                    height - radii,
                );
            }
        } else if our_facing >= FACING_COSINE {
            ours.clip(&mut theirs.corners, normal);
            let height_of = ours.height_along(normal);
            for &corner in theirs.corners.iter() {
                emit(corner.packed() + normal * theirs.radius, -height_of(corner) - radii);
            }
        } else if separation.point.is_none() {
            // A capsule's axis passes through, beside an edge or another axis.
            let crossing = match self {
                Self::Triangle(triangle) => triangle.nearest_to_edges(solid.ends()),
                Self::Solid(other) => other.nearest_on_segment(solid.ends()),
                Self::HalfSpace { .. } => solid.center,
            };
            emit(self.nearest_point(crossing), least_gap);
        }
    }
}

impl Feature {
    /// How far a point is from this face's plane, along `direction`.
    #[inline(always)]
    fn height_along(&self, direction: Vec3) -> impl Fn(Vec3A) -> f32 + use<> {
        let (origin, slope) = (self.corners[0], self.normal.aligned() / direction.dot(self.normal));
        move |point| (point - origin).dot(slope)
    }

    /// Cuts a polygon or segment to the part that lies over this face, as seen along `direction`.
    #[inline]
    fn clip(&self, polygon: &mut Polygon, direction: Vec3) {
        let direction = if direction.dot(self.normal) < 0.0 { -direction } else { direction };
        let (a, b, c) = (self.corners[0], self.corners[1], self.corners[2]);
        let fourth = self.corners.get(3).copied();
        let from = Vec3x4::gather([a, b, c, fourth.unwrap_or(a)]);
        let to = Vec3x4::gather([b, c, fourth.unwrap_or(a), fourth.map_or(b, |_| a)]);
        let inward = Vec3x4::splat(direction).cross(&(to - from));
        let margins = inward.dot(&inward).sqrt() * Lanes::splat(CLIP_MARGIN);

        // Only a side that has a corner beyond it cuts anything.
        let mut crossed = 0;
        for corner in polygon.iter() {
            let depths = (Vec3x4::splat(corner.packed()) - from).dot(&inward) + margins;
            crossed |= depths.lt(Lanes::ZERO).bits();
        }
        if crossed == 0 && fourth.is_some() {
            return;
        }
        let (inward, margins) = (inward.scatter(), margins.to_array());
        for side in set_bits(crossed).take_while(|&side| side < self.corners.len()) {
            cut(polygon, self.corners[side], inward[side], margins[side]);
        }
        // A triangle's first edge is its longest, so its sharp corners point along that.
        if fourth.is_none() {
            let along = (b - a).reject_from(direction.aligned());
            let margin = along.length() * (TIP_MARGIN + CLIP_MARGIN);
            for (end, inward) in [(a, along), (b, -along)] {
                let tip = if (c - end).dot(inward) < 0.0 { c } else { end };
                if polygon.iter().any(|&corner| (corner - tip).dot(inward) + margin < 0.0) {
                    cut(polygon, tip, inward, margin);
                }
            }
        }
    }
}

/// Keeps the part of a polygon or segment where `(x - point) . inward + margin` is not negative.
fn cut(polygon: &mut Polygon, point: Vec3A, inward: Vec3A, margin: f32) {
    let measured = |corner: Vec3A| (corner, (corner - point).dot(inward) + margin);
    let Some(first) = polygon.first().map(|&corner| measured(corner)) else { return };
    let whole = *polygon;
    polygon.len = 0;
    let (mut a, mut depth_a) = first;
    for place in 1..=whole.len {
        let (b, depth_b) = if place < whole.len { measured(whole[place]) } else { first };
        if depth_a >= 0.0 {
            polygon.push(a);
        }
        // A segment's two sides are the same, and cross at the same point.
        if (depth_a < 0.0) != (depth_b < 0.0) && (whole.len > 2 || depth_a >= 0.0) {
            polygon.push(a + (b - a) * (depth_a / (depth_a - depth_b)));
        }
        (a, depth_a) = (b, depth_b);
    }
}
