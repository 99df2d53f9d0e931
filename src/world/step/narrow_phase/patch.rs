//! Manifold reduction: groups contact points by normal, and keeps four of each group's outline.

use super::{ContactPoint, PairSurface};
use crate::geometry::Level;
use crate::math::{Lanes, Vec3, Vec3A, Vec3x4, max, min, set_bits, sqrt};
use crate::world::tolerance::{MAX_CONTACTS, PATCH_COSINES, SLOP};

pub(in crate::world::step) const MAX_POINTS: usize = 4;
/// A point bears weight if it is no more than this far above the surface and the deepest point, in metres.
const BEARING_GAP: f32 = 0.25 * SLOP;
const MAX_QUADS: usize = super::candidates::CAPACITY.div_ceil(4);

/// Up to four contact points with one normal.
#[derive(Clone, Copy, Debug)]
pub(in crate::world::step) struct Patch {
    /// Towards the body.
    pub(in crate::world::step) normal: Vec3,
    pub(in crate::world::step) surface: PairSurface,
    len: u32,
    /// Each position, from the body's origin, and then its gap.
    points: [Lanes; MAX_POINTS],
}

/// Deepest first.
pub(in crate::world::step) type Patches = heapless::Vec<Patch, MAX_CONTACTS>;

impl Patch {
    #[inline]
    pub(in crate::world::step) fn single(
        position: Vec3,
        gap: f32,
        normal: Vec3,
        surface: PairSurface,
    ) -> Self {
        let point = Lanes::new([position.x, position.y, position.z, gap]);
        Self { normal, surface, len: 1, points: [point; MAX_POINTS] }
    }

    #[inline]
    fn push(&mut self, point: Lanes) {
        self.points[self.len as usize] = point;
        self.len += 1;
    }

    #[inline]
    pub(in crate::world::step) const fn len(&self) -> usize {
        self.len as usize
    }

    /// Each point's position and gap.
    #[inline]
    pub(in crate::world::step) fn points(&self) -> impl Iterator<Item = (Vec3A, f32)> + Clone {
        self.points[..self.len()]
            .iter()
            .map(|&point| (Vec3A::from_lanes(point), point.to_array()[3]))
    }

    /// The points' coordinates and gaps, one point to a lane. Spare lanes hold copies of points.
    #[inline]
    pub(super) fn columns(&self) -> [Lanes; 4] {
        Lanes::transpose(self.points)
    }

    /// How far the deepest point penetrates.
    #[inline]
    pub(in crate::world::step) fn depth(&self) -> f32 {
        -self.points().fold(f32::MAX, |least, (_, gap)| min(gap, least))
    }

    /// The position of the first of its points that is nearest to `place`.
    pub(in crate::world::step) fn nearest_to(&self, place: Vec3) -> Vec3 {
        let distance = |point: &Vec3| (*point - place).length_squared();
        let points = self.points().map(|(point, _)| point.packed());
        points.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(place)
    }

    /// Keeps the points for which `is_kept` holds.
    #[inline]
    pub(super) fn retain(&mut self, is_kept: impl Fn(Vec3A, f32) -> bool) {
        let mut len = 0;
        for point in self.points.into_iter().take(self.len()) {
            if is_kept(Vec3A::from_lanes(point), point.to_array()[3]) {
                self.points[len] = point;
                len += 1;
            }
        }
        self.len = len as u32;
    }
}

/// Makes at most `room` patches of points that are in a set order. A patch must have a point within
/// the slop. `size` is about the radius of the body.
pub(super) fn reduce(
    points: &[ContactPoint],
    (room, size): (usize, f32),
    level: &Level<'_>,
    patches: &mut Patches,
) {
    for cosine in PATCH_COSINES {
        patches.clear();
        let mut left = (1_u64 << points.len()) - 1;
        let touches = |&place: &usize| points[place].gap <= SLOP;
        while let Some(first) = set_bits(left).find(touches).filter(|_| patches.len() < room) {
            let seed = &points[first];
            let is_member = |&place: &usize| {
                let point = &points[place];
                let [ours, theirs] =
                    [point, seed].map(|it| (it.surface.kick, level.belt_of(it.surface.piece)));
                point.normal.dot(seed.normal) >= cosine && ours == theirs
            };
            let members =
                set_bits(left).filter(is_member).fold(1 << first, |all, it| all | 1 << it);
            left &= !members;
            let lanes = set_bits(members).map(|place| points[place].lanes());
            let _ = patches.push(outline(members.count_ones() as usize, lanes, seed, size));
        }
        if !set_bits(left).any(|place| touches(&place)) {
            return;
        }
    }
}

/// The patch of points that all come from one convex element, with the normal and surface of `seed`.
#[inline]
pub(super) fn of_one_element(points: &[Lanes], seed: &ContactPoint, size: f32) -> Patch {
    outline(points.len(), points.iter().copied(), seed, size)
}

/// At most four of `count` points, which must not be zero.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn outline(
    count: usize,
    mut points: impl Iterator<Item = Lanes>,
    seed: &ContactPoint,
    size: f32,
) -> Patch {
    // Spare lanes repeat the first point, which wins any tie with them.
    let first = points.next().unwrap_or(Lanes::ZERO);
    let mut next = || points.next().unwrap_or(first);
    let mut patch =
        Patch { normal: seed.normal, surface: seed.surface, len: 1, points: [first; MAX_POINTS] };
    if count == 1 {
        return patch;
    }
    let quad = Quad::new([first, next(), next(), next()]);
    if count <= MAX_POINTS && quad.is_spread(count, 2.0 * SLOP) {
        // The solver converges faster if it crosses a face's diagonal first.
        let [a, b, c, d] = quad.points;
        patch.points = if count == MAX_POINTS { [a, c, b, d] } else { quad.points };
        patch.len = count as u32;
        return patch;
    }
    let mut quads = heapless::Vec::<_, MAX_QUADS>::new();
    let _ = quads.push(quad);
    for _ in 1..count.div_ceil(4) {
        let _ = quads.push(Quad::new([next(), next(), next(), next()]));
    }
    let bearing = outline_of(&quads, seed, size, BEARING_GAP);
    if is_flat_and_tilted(&bearing, &quads) {
        outline_of(&quads, seed, size, f32::MAX)
    } else {
        bearing
    }
}

/// Whether some points bear no weight, and yet all their gaps lie in the plane through those of `patch`. One flat face then
/// rocks on another, and the widest outline is the steadier.
fn is_flat_and_tilted(patch: &Patch, quads: &[Quad]) -> bool {
    let bearing = Lanes::splat(BEARING_GAP);
    if patch.len < 3 || quads.iter().all(|it| bearing.lt(it.gaps).bits() == 0) {
        return false;
    }
    let [a, b, c, _] = patch.points;
    let (ab, ac, normal) = (b - a, c - a, patch.normal.aligned());
    let gap = |point: Lanes| point.to_array()[3];
    // The gradient of the gap, along the surface.
    let (u, v) = (Vec3A::from_lanes(ab), Vec3A::from_lanes(ac));
    let slope =
        (v.cross(normal) * gap(ab) + normal.cross(u) * gap(ac)) * (1.0 / normal.dot(u.cross(v)));
    let (origin, slope) = (Vec3x4::spread(a), Vec3x4::spread(slope.lanes()));
    let (base, tolerance) = (Lanes::splat(gap(a)), Lanes::splat(0.5 * BEARING_GAP));
    let height = |it: &Quad| it.gaps - base - (it.positions - origin).dot(&slope);
    quads.iter().all(|it| tolerance.lt(height(it).abs()).bits() == 0)
}

/// Four points, as they came and with one to a lane.
struct Quad {
    points: [Lanes; 4],
    positions: Vec3x4,
    gaps: Lanes,
}

impl Quad {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn new(points: [Lanes; 4]) -> Self {
        let [x, y, z, gaps] = Lanes::transpose(points);
        Self { points, positions: Vec3x4 { x, y, z }, gaps }
    }

    /// Whether the first `count` points are all more than `least` apart.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn is_spread(&self, count: usize, least: f32) -> bool {
        let far = |others: Vec3x4| {
            let apart = others - self.positions;
            Lanes::splat(least * least).lt(apart.dot(&apart)).bits()
        };
        let (next, needed) = (self.positions.rotated(), [0b0001, 0b0111, 0b11_1111][count - 2]);
        (far(next) | far(next.rotated()) << 4) & needed == needed
    }
}

/// A deep point, the one furthest from it, and the two that add most to their area. Each is within `bearing_gap` of
/// touching, if any such adds to the outline. On a shallow ridge those lie within the outline of the others.
fn outline_of(quads: &[Quad], seed: &ContactPoint, size: f32, bearing_gap: f32) -> Patch {
    // Among points that are about as deep, a fixed direction chooses, so that the same outline is
    // found in every tick and not one that rounding picks.
    let (normal, (tangent, bitangent)) = (seed.normal.aligned(), seed.normal.perpendiculars());
    let spread = |vector: Vec3A| Vec3x4::spread(vector.lanes());
    let lean = (tangent * 0.8 + bitangent * 0.6).aligned() * (0.25 * SLOP / size);
    let (first, _) = best(quads, |it| it.positions.dot(&spread(lean)) - it.gaps);
    let mut patch =
        Patch { normal: seed.normal, surface: seed.surface, len: 1, points: [first; MAX_POINTS] };

    let (a, least) = (Vec3A::from_lanes(first), 2.0 * SLOP);
    let beyond =
        |quad: &Quad, point, direction| (quad.positions - spread(point)).dot(&spread(direction));
    let bearing = Lanes::splat(max(first.to_array()[3], 0.0) + bearing_gap);
    let (second, span_squared) = best_bearing(quads, (bearing, least * least), |it| {
        let [u, v] = [tangent, bitangent].map(|axis| beyond(it, a, axis.aligned()));
        u * u + v * v
    });
    if span_squared <= least * least {
        return patch;
    }
    patch.push(second);

    // Twice the area that a point adds beside an edge is its distance from it times its length.
    let (b, least_area) = (Vec3A::from_lanes(second), least * sqrt(span_squared));
    let across = normal.cross(b - a);
    let (third, area) =
        best_bearing(quads, (bearing, least_area), |it| beyond(it, a, across).abs());
    if area <= least_area {
        return patch;
    }
    patch.push(third);

    let c = Vec3A::from_lanes(third);
    let normal = if (c - a).dot(across) < 0.0 { -normal } else { normal };
    let outward = [b - a, c - b, a - c].map(|edge| edge.cross(normal));
    let (fourth, area) = best_bearing(quads, (bearing, least_area), |it| {
        beyond(it, a, outward[0]).max(beyond(it, b, outward[1])).max(beyond(it, c, outward[2]))
    });
    if area > least_area {
        patch.push(fourth);
    }
    patch
}

/// As [`best`], among the points whose gaps are at most `bearing`, unless none of those scores more than `least`.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn best_bearing(
    quads: &[Quad],
    (bearing, least): (Lanes, f32),
    score: impl Fn(&Quad) -> Lanes,
) -> (Lanes, f32) {
    let found = best(quads, |it| it.gaps.le(bearing).select(score(it), Lanes::ZERO));
    if found.1 > least { found } else { best(quads, score) }
}

/// The first point that has the greatest score, and that score.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn best(quads: &[Quad], score: impl Fn(&Quad) -> Lanes) -> (Lanes, f32) {
    let mut best = (quads[0].points[0], f32::MIN);
    for quad in quads {
        let scores = score(quad);
        let [a, b, c, d] = scores.to_array();
        let greatest = max(max(a, b), max(c, d));
        if greatest > best.1 {
            let lane = Lanes::splat(greatest).le(scores).bits().trailing_zeros() as usize;
            best = (quad.points[lane % 4], greatest);
        }
    }
    best
}
