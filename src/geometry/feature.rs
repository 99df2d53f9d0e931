//! The face, edge or corner with which a shape touches another, and the clipping of one by another.

use crate::math::{Lanes, Vec3, Vec3x4, max, min};

/// Features are widened by this much, in metres, so that edges that coincide do not flicker.
pub(super) const CLIP_MARGIN: f32 = 5e-4;
/// The widened edges of a needle would meet far beyond its tip, so it is cut off this much further
/// out, in metres. That leaves corners of over 37 degrees alone.
const TIP_MARGIN: f32 = 1e-3;
/// Two lines lie side by side where they are within this of each other across the normal, in metres.
pub(super) const ALONGSIDE: f32 = 5e-3;

/// Each is a position, and then a gap. There is room for both ends of four edges, four corners of the
/// other side, and a nearest point. Larger faces give more, which are thinned out.
pub(crate) type TouchingPoints = heapless::Vec<Lanes, 13>;

/// The part of a shape's core that is furthest in some direction.
pub(super) struct Feature {
    /// One to a lane, anticlockwise about a face's normal. Spare lanes go round again.
    pub(super) corners: Vec3x4,
    /// Four for a box, three for a triangle, two for the ends of a segment, or one.
    pub(super) len: usize,
    /// Zero unless it is a face.
    pub(super) normal: Vec3,
    pub(super) radius: f32,
}

/// The stretch of each edge of a feature that is still kept, as fractions of the edge.
struct Stretches {
    from: Lanes,
    to: Lanes,
    is_cut: bool,
}

impl Feature {
    /// A bit for each lane that holds a corner of its own.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn lanes(&self) -> u32 {
        (1 << self.len) - 1
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn edges(&self) -> Vec3x4 {
        self.corners.rotated() - self.corners
    }

    /// The change of height above this face's plane, along `direction`, for each metre on each axis.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn slope(&self, direction: Vec3) -> Vec3x4 {
        Vec3x4::spread((self.normal.aligned() / direction.dot(self.normal)).lanes())
    }

    /// The planes that stand on this face's edges and run along `direction`, moved outward by `margin`.
    /// Each is an inward normal, of any length, and then the height of the origin.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn sides(&self, direction: Vec3, margin: f32) -> [Lanes; 4] {
        let direction = if direction.dot(self.normal) < 0.0 { -direction } else { direction };
        let inward = Vec3x4::splat(direction).cross(&self.edges());
        let offsets = inward.dot(&inward).sqrt() * Lanes::splat(margin) - self.corners.dot(&inward);
        Lanes::transpose([inward.x, inward.y, inward.z, offsets])
    }

    /// The planes that cut off a triangle's two sharper corners. They point along its first edge,
    /// which is its longest.
    #[inline]
    fn tips(&self, direction: Vec3) -> [Lanes; 2] {
        let along = self.edges().lane(0).aligned().reject_from(direction.aligned());
        let [a, b, c, _] = self.corners.dot(&Vec3x4::spread(along.lanes())).to_array();
        let margin = along.length() * (TIP_MARGIN + CLIP_MARGIN);
        [(along, margin - min(a, c)), (-along, margin + max(b, c))]
            .map(|(inward, offset)| inward.lanes().with_last_of(Lanes::splat(offset)))
    }

    /// Finds the corners of the part of `other` that lies over this face, as seen along `direction`,
    /// and no higher than `ceiling`. `emit` is given four points of `other` at a time, their heights,
    /// and a bit for each that is such a corner.
    ///
    /// Those corners are the ends of what is left of `other`'s edges, all cut at once as Liang and
    /// Barsky cut a line, and any corners of this face that lie under `other`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn overlap(
        &self,
        other: &Self,
        direction: Vec3,
        ceiling: f32,
        mut emit: impl FnMut(&Vec3x4, Lanes, u32),
    ) {
        let mut kept = Stretches { from: Lanes::ZERO, to: Lanes::splat(1.0), is_cut: false };
        for side in self.sides(direction, CLIP_MARGIN) {
            kept.cut(heights_above(side, &other.corners));
        }
        if self.len == 3 {
            for tip in self.tips(direction) {
                kept.cut(heights_above(tip, &other.corners));
            }
        }
        let is_low = |heights: Lanes| heights.le(Lanes::splat(ceiling)).bits();
        let heights = (other.corners - self.first_corner()).dot(&self.slope(direction));
        if !kept.is_cut {
            return emit(&other.corners, heights, is_low(heights) & other.lanes());
        }

        // An edge's end is the next one's start, unless it was cut. A segment's two edges are one.
        let starts = kept.from.le(kept.to).bits() & other.lanes();
        let ends = if other.len > 2 { starts & kept.to.lt(Lanes::splat(1.0)).bits() } else { 0 };
        for (fractions, lanes) in [(kept.from, starts), (kept.to, ends)] {
            let heights = heights + (heights.rotated() - heights) * fractions;
            if lanes & is_low(heights) != 0 {
                emit(
                    &(other.corners + other.edges() * fractions),
                    heights,
                    lanes & is_low(heights),
                );
            }
        }

        if other.len > 2 {
            let heights = (other.first_corner() - self.corners).dot(&other.slope(direction));
            let mut lanes = is_low(heights) & self.lanes();
            if lanes != 0 {
                // One that is nearer than the margin to an edge is already stood in for by that edge.
                for &side in &other.sides(direction, -CLIP_MARGIN)[..other.len] {
                    lanes &= Lanes::ZERO.lt(heights_above(side, &self.corners)).bits();
                }
            }
            if lanes != 0 {
                emit(&(self.corners + Vec3x4::splat(direction) * heights), heights, lanes);
            }
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn first_corner(&self) -> Vec3x4 {
        Vec3x4::splat(self.corners.lane(0))
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn heights_above(plane: Lanes, points: &Vec3x4) -> Lanes {
    points.dot(&Vec3x4::spread(plane)) + plane.spread::<3>()
}

impl Stretches {
    /// Cuts off what lies below a plane, given the height of each edge's start above it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn cut(&mut self, heights: Lanes) {
        let starts_below = heights.lt(Lanes::ZERO);
        if starts_below.any() {
            let (later, beyond) = (heights.rotated(), Lanes::splat(2.0));
            let (ends_below, crossing) = (later.lt(Lanes::ZERO), heights / (heights - later));
            let from = starts_below.select(ends_below.select(beyond, crossing), Lanes::ZERO);
            let to = ends_below.select(starts_below.select(Lanes::ZERO, crossing), beyond);
            *self = Self { from: self.from.max(from), to: self.to.min(to), is_cut: true };
        }
    }
}
