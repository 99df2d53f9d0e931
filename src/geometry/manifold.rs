//! The points at which a solid touches something convex.
//!
//! Each side turns a feature towards the other: a face, a capsule's axis or a point. Seen along the
//! normal, the contact is where the two features overlap, and its corners are the points.

use super::feature::{ALONGSIDE, CLIP_MARGIN, Feature, TouchingPoints};
use super::{Convex, Separation, Solid};
use crate::math::{Lanes, Vec3, Vec3x4, max, set_bits};

/// A face counts as turned towards the contact if the cosine with its normal is at least this.
const FACING_COSINE: f32 = 0.5;
/// A capsule stands on a surface if its axis and the normal have at least this cosine.
const STANDING_COSINE: f32 = 0.5;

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
