//! The points at which a solid touches something convex.
//!
//! Each side turns a feature towards the other: a face, a capsule's axis or a point. Seen along the
//! normal, the contact is where the two features overlap, and its corners are the points.

use super::{Convex, Separation, Solid};
use crate::math::{Lanes, Vec3, Vec3x4, max, min, set_bits};

/// A face counts as turned towards the contact if the cosine with its normal is at least this.
const FACING_COSINE: f32 = 0.5;
/// A capsule stands on a surface if its axis and the normal have at least this cosine.
const STANDING_COSINE: f32 = 0.5;
/// Features are widened by this much, in metres, so that edges that coincide do not flicker.
const CLIP_MARGIN: f32 = 5e-4;
/// The widened edges of a needle would meet far beyond its tip, so it is cut off this much further
/// out, in metres. That leaves corners of over 37 degrees alone.
const TIP_MARGIN: f32 = 1e-3;
/// Two lines lie side by side where they are within this of each other across the normal, in metres.
const ALONGSIDE: f32 = 5e-3;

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

impl Convex<'_> {
    /// Adds each point of this surface that is within `margin` of the solid, with its gap along the
    /// separation's normal. Points may repeat.
    pub(crate) fn touching_points(
        &self,
        solid: &Solid<'_>,
        separation: &Separation,
        margin: f32,
        found: &mut TouchingPoints,
    ) {
        let (normal, least_gap) = (separation.near.normal, separation.near.distance);
        let mut contact = Contact { normal, least_gap, margin, found };
        if !(solid.is_rounded_box() && self.is_plain()) {
            return contact.add_by_form(self, solid, separation.point);
        }
        separation.point.inspect(|&point| contact.add_nearest(point));
        // A capsule that stands on its end touches nowhere else.
        let stands = || solid.axes().y_axis.dot(normal).abs() >= STANDING_COSINE;
        if solid.is_sphere() || (solid.is_round() && separation.point.is_some() && stands()) {
            return;
        }
        let ours = solid.feature(-normal);
        let theirs = match self {
            Self::Triangle(triangle) => triangle.feature(),
            Self::Solid(other) => other.feature(normal),
            &Self::HalfSpace { point, .. } => return contact.add_on_plane(&ours, point),
        };
        if !contact.add_overlap(&ours, &theirs) && separation.point.is_none() {
            // A capsule's axis passes through, beside an edge or another axis.
            let crossing = match self {
                Self::Triangle(triangle) => triangle.nearest_to_edges(solid.ends()),
                Self::Solid(other) => other.nearest_on_segment(solid.ends()),
                Self::HalfSpace { .. } => solid.center(),
            };
            contact.add_nearest(self.nearest_point(crossing));
        }
    }
}

/// The points of one contact, as they are found.
struct Contact<'f> {
    normal: Vec3,
    least_gap: f32,
    margin: f32,
    found: &'f mut TouchingPoints,
}

impl Contact<'_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add(&mut self, points: &Vec3x4, gaps: Lanes, lanes: u32) {
        let lanes = lanes & gaps.le(Lanes::splat(self.margin)).bits();
        let gaps = gaps.max(Lanes::splat(self.least_gap));
        let points = Lanes::transpose([points.x, points.y, points.z, gaps]);
        for lane in set_bits(lanes) {
            if self.found.is_full() {
                thin_out(self.found, self.normal);
            }
            let _ = self.found.push(points[lane % 4]);
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add_nearest(&mut self, point: Vec3) {
        self.add(&Vec3x4::splat(point), Lanes::splat(self.least_gap), 1);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add_on_plane(&mut self, ours: &Feature, point: Vec3) {
        let normals = Vec3x4::splat(self.normal);
        let heights = (ours.corners - Vec3x4::splat(point)).dot(&normals);
        let gaps = heights - Lanes::splat(ours.radius);
        self.add(&(ours.corners - normals * heights), gaps, ours.lanes());
    }

    /// Returns whether either feature is a face that is turned towards the contact.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add_overlap(&mut self, ours: &Feature, theirs: &Feature) -> bool {
        let normal = self.normal;
        let (our_facing, their_facing) =
            (ours.normal.dot(normal).abs(), theirs.normal.dot(normal).abs());
        if max(our_facing, their_facing) < FACING_COSINE {
            return false;
        }
        let is_theirs = their_facing >= our_facing;
        let (face, other, direction) =
            if is_theirs { (theirs, ours, normal) } else { (ours, theirs, -normal) };
        let (radii, normals) = (ours.radius + theirs.radius, Vec3x4::splat(normal));
        face.overlap(other, direction, self.margin + radii, |points, heights, lanes| {
            let drop = if is_theirs { heights } else { Lanes::ZERO };
            let points = *points - normals * (drop - Lanes::splat(theirs.radius));
            self.add(&points, heights - Lanes::splat(radii), lanes);
        });
        true
    }

    /// Adds both ends of the stretch along which two lines lie side by side, as stacked logs do.
    fn add_alongside(&mut self, ours: &Feature, theirs: &Feature) {
        let onto = |line: &Feature, points: Vec3x4| {
            let (start, path) = (line.first_corner(), Vec3x4::splat(line.edges().lane(0)));
            start + path * ((points - start).dot(&path) / path.dot(&path)).saturated()
        };
        let (normals, points) = (Vec3x4::splat(self.normal), onto(theirs, ours.corners));
        let apart = onto(ours, points) - points;
        let heights = apart.dot(&normals);
        let aside = apart - normals * heights;
        let is_abreast = aside.dot(&aside).le(Lanes::splat(ALONGSIDE * ALONGSIDE)).bits();
        let gaps = heights - Lanes::splat(ours.radius + theirs.radius);
        self.add(&(points + normals * Lanes::splat(theirs.radius)), gaps, is_abreast & 0b11);
    }

    /// For a hull or a cylinder, whose side may come in several features.
    #[inline(never)]
    fn add_by_form(&mut self, obstacle: &Convex<'_>, solid: &Solid<'_>, nearest: Option<Vec3>) {
        let is_sphere =
            matches!(obstacle, Convex::Solid(it) if it.is_sphere()) || solid.is_sphere();
        let normal = self.normal;
        if !is_sphere {
            let focus = if let Convex::Solid(other) = obstacle { other } else { solid }.center();
            solid.for_each_feature((-normal, focus), &mut |ours| match obstacle {
                Convex::Triangle(triangle) => _ = self.add_overlap(ours, &triangle.feature()),
                Convex::Solid(other) => {
                    other.for_each_feature((normal, solid.center()), &mut |theirs| {
                        if !self.add_overlap(ours, theirs) && (ours.len, theirs.len) == (2, 2) {
                            self.add_alongside(ours, theirs);
                        }
                    });
                }
                &Convex::HalfSpace { point, .. } => self.add_on_plane(ours, point),
            });
        }
        let is_as_deep = |point: &Lanes| point.to_array()[3] <= self.least_gap + CLIP_MARGIN;
        if let Some(point) = nearest.filter(|_| !self.found.iter().any(is_as_deep)) {
            let point =
                if let Convex::Solid(it) = obstacle { it.abreast(point, normal) } else { point };
            self.add_nearest(solid.abreast(point, normal));
        }
    }
}

/// Keeps the deepest point, and the furthest in each of eight directions across the normal.
#[cold]
fn thin_out(points: &mut TouchingPoints, normal: Vec3) {
    let (u, v) = normal.perpendiculars();
    let across = [u, v, u + v, u - v].map(|Vec3 { x, y, z }| Lanes::new([x, y, z, 0.0]));
    let ways = across.into_iter().flat_map(|way| [way, -way]);
    let mut kept = 0_u32;
    for way in ways.chain([Lanes::new([0.0, 0.0, 0.0, -1.0])]) {
        let height = |place: usize| (points[place] * way).sum();
        let furthest = (0..points.len()).max_by(|&a, &b| height(a).total_cmp(&height(b)));
        kept |= 1 << furthest.unwrap_or(0);
    }
    *points = set_bits(kept).map(|place| points[place]).collect();
}

impl Feature {
    /// A bit for each lane that holds a corner of its own.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    const fn lanes(&self) -> u32 {
        (1 << self.len) - 1
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn edges(&self) -> Vec3x4 {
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
    fn overlap(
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
    fn first_corner(&self) -> Vec3x4 {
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
