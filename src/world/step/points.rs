//! The points at which a body of any shape touches the level or another body.
//!
//! A box on a mesh touches it at dozens of points. They are grouped into patches with one normal,
//! and each patch is cut down to the corners of its outline.

use core::cmp::Ordering;

use super::Step;
use super::sorted::insert_sorted;
use crate::geometry::{Convex, Region, Solid, Surface};
use crate::math::{Pose, Vec3, max};
use crate::world::Body;
use crate::world::tolerance::{
    EDGE_HANDICAP, MAX_BODY_POINTS, MAX_CONTACTS, MAX_PART_POINTS, MAX_PATCH_POINTS, PATCH_COSINE,
    SAME_NORMAL_COSINE,
};

/// Positions are relative to whatever the bodies' poses were relative to.
#[derive(Clone, Copy)]
pub(super) struct Point {
    /// On the other side's surface, unless the body is buried in it.
    pub(super) position: Vec3,
    /// Towards the body.
    pub(super) normal: Vec3,
    pub(super) gap: f32,
    /// With the material of the pair.
    pub(super) surface: Surface,
    /// Its place in its patch. Where room is short, every patch keeps its first points.
    pub(super) tier: u8,
    is_face: bool,
    /// The gap, a little less towards the corners of the part and a little more at an edge.
    rank: f32,
}

/// They take 3 kB, so they are filled in place rather than returned.
pub(super) type Points = heapless::Vec<Point, MAX_BODY_POINTS, u8>;

impl Point {
    /// A total order on values, so that the order of finding does not matter.
    fn order(&self, rival: &Self) -> Ordering {
        let key =
            |point: &Self| (point.position.to_bits(), point.normal.to_bits(), point.surface.key());
        self.rank.total_cmp(&rival.rank).then_with(|| key(self).cmp(&key(rival)))
    }
}

/// Finds the points within `slop` of the level, relative to the body's origin.
pub(super) fn with_level(body: &Body, slop: f32, step: &Step<'_>, points: &mut Points) {
    let (origin, mask) = (body.position(), body.layers().collides_with);
    if body.shape().is_none() && !is_near_level(body, body.bounding_radius() + slop, step) {
        return;
    }
    for solid in body.definition.solids(step.pool, Pose::new(Vec3::ZERO, body.pose().rotation)) {
        let mut part = PartPoints::new(&solid, slop);
        step.level.overlapping(
            &solid.moved(origin.to_vec3()).region(Vec3::ZERO, slop),
            mask,
            |collider| {
                let material = body.material().combine(collider.surface.material);
                part.add(
                    &collider.convex.seen_from(origin),
                    collider.surface.with_material(material),
                );
            },
        );
        part.move_into(points);
    }
    reduce(points, slop);
}

/// Whether any of the level is within `reach` of the body's origin. For a compound in the open, this
/// saves a search for each part.
pub(super) fn is_near_level(body: &Body, reach: f32, step: &Step<'_>) -> bool {
    let (mut is_near, (center, rest)) = (false, body.position().split());
    step.level.overlapping(
        &Region::around(center, reach),
        body.layers().collides_with,
        |collider| {
            is_near = is_near || collider.convex.proximity(center, rest).distance <= reach;
        },
    );
    is_near
}

/// Finds the points at which a body is within `slop` of another, each at the given pose.
pub(super) fn between(
    body: (&Body, Pose),
    other: (&Body, Pose),
    slop: f32,
    step: &Step<'_>,
    points: &mut Points,
) {
    let surface = Surface::plain(body.0.material().combine(other.0.material()));
    for_each_near_part(body, other, slop, step, |solid, obstacles| {
        let mut part = PartPoints::new(solid, slop);
        obstacles.for_each(|obstacle| part.add(&Convex::Solid(obstacle), surface));
        part.move_into(points);
    });
    reduce(points, slop);
}

/// Visits each part of `body` with the parts of `other` whose bounding spheres are within `margin`.
#[inline]
pub(super) fn for_each_near_part(
    body: (&Body, Pose),
    other: (&Body, Pose),
    margin: f32,
    step: &Step<'_>,
    mut visit: impl FnMut(&Solid, &mut dyn Iterator<Item = Solid>),
) {
    let (ours, theirs) = (&body.0.definition, &other.0.definition);
    let near_them = (other.1.position, theirs.outer_radius + margin);
    for solid in ours.solids_near(step.pool, body.1, near_them) {
        visit(
            &solid,
            &mut theirs.solids_near(
                step.pool,
                other.1,
                (solid.center, solid.outer_radius() + margin),
            ),
        );
    }
}

/// The best points of one convex part.
struct PartPoints<'a> {
    solid: &'a Solid,
    slop: f32,
    points: heapless::Vec<Point, MAX_PART_POINTS, u8>,
}

impl<'a> PartPoints<'a> {
    fn new(solid: &'a Solid, slop: f32) -> Self {
        Self { solid, slop, points: heapless::Vec::new() }
    }

    fn add(&mut self, obstacle: &Convex, surface: Surface) {
        let Self { solid, slop, .. } = *self;
        let separation = obstacle.separation(solid, EDGE_HANDICAP * slop);
        let (normal, is_face) = (separation.near.normal, separation.near.is_face);
        if separation.near.distance > slop {
            return;
        }
        let corner_bonus = 0.5 * slop / solid.outer_radius();
        let handicap = if is_face { 0.0 } else { EDGE_HANDICAP * slop };
        obstacle.touching_points(solid, &separation, slop, |position, gap| {
            let rank = gap + handicap
                - corner_bonus * (position - solid.center).reject_from(normal).length();
            let point = Point { position, normal, gap, surface, tier: 0, is_face, rank };
            insert_sorted(&mut self.points, point, Point::order);
        });
    }

    /// A convex part that rests on a face lies wholly on one side of its plane. So an edge that does
    /// not stand out from that plane may be a seam, whose normal is false. It may also bear weight,
    /// so it stays, with the plane's normal.
    fn move_into(self, all: &mut Points) {
        if all.len() + self.points.len() > MAX_BODY_POINTS {
            reduce(all, self.slop);
        }
        for (index, point) in self.points.iter().enumerate() {
            let covers = |&(place, other): &(usize, &Point)| {
                (other.is_face || place < index)
                    && other.normal.dot(point.normal) < SAME_NORMAL_COSINE
                    && (point.position - other.position).dot(other.normal)
                        <= EDGE_HANDICAP * self.slop
            };
            let cover =
                if point.is_face { None } else { self.points.iter().enumerate().find(covers) };
            let point = cover.map_or(*point, |(_, cover)| {
                let radius = self.solid.rounding();
                let foot =
                    point.position + point.normal * (point.gap + radius) - cover.normal * radius;
                let gap = max((foot - cover.position).dot(cover.normal), point.gap);
                Point { position: foot - cover.normal * gap, normal: cover.normal, gap, ..*point }
            });
            let _ = all.push(self.within_reach(point));
        }
    }

    /// The surface may be kilometres from a part that is buried in something. A push from there
    /// would have so long a lever that rounding swamps it, so the point is brought near the part.
    fn within_reach(&self, point: Point) -> Point {
        let beyond = -point.gap - 2.0 * self.solid.outer_radius();
        if beyond > 0.0 {
            Point { position: point.position - point.normal * beyond, ..point }
        } else {
            point
        }
    }
}

/// Keeps the best point and the outline of each patch, and [`MAX_CONTACTS`] points in all.
fn reduce(points: &mut Points, slop: f32) {
    if points.len() <= 1 {
        return;
    }
    let mut kept = heapless::Vec::<Point, MAX_CONTACTS, u8>::new();
    while let Some(&seed) = points.iter().min_by(|a, b| a.order(b)) {
        let is_in_patch = |point: &Point| point.normal.dot(seed.normal) >= PATCH_COSINE;
        let mut outline = heapless::Vec::<Vec3, MAX_PATCH_POINTS, u8>::new();
        let mut next = Some((0, seed));
        while let Some((place, point)) = next {
            let point = Point { tier: outline.len() as u8, ..point };
            if outline.insert(place, point.position).is_err() {
                break;
            }
            insert_sorted(&mut kept, point, |a, b| a.tier.cmp(&b.tier).then_with(|| a.order(b)));
            next = furthest_outside(
                &outline,
                seed.normal,
                points.iter().filter(|point| is_in_patch(point)),
                2.0 * slop,
            );
        }
        points.retain(|point| !is_in_patch(point) && point.order(&seed).is_ne());
    }
    points.clear();
    points.extend(kept);
}

/// The point that is furthest outside an outline, and by more than `least`, with its place in it.
fn furthest_outside<'a>(
    outline: &[Vec3],
    normal: Vec3,
    points: impl Iterator<Item = &'a Point> + Clone,
    mut least: f32,
) -> Option<(usize, Point)> {
    let mut furthest = None;
    for (side, &from) in outline.iter().enumerate() {
        let outward = (outline[(side + 1) % outline.len()] - from).cross(normal).try_normalize();
        for point in points.clone() {
            let offset = point.position - from;
            let distance = outward.map_or_else(|| offset.length(), |outward| offset.dot(outward));
            if distance > least {
                (furthest, least) = (Some((side + 1, *point)), distance);
            }
        }
    }
    furthest
}
