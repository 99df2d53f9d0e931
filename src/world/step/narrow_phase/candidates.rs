//! The points at which one body touches something, before they are reduced to manifolds.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

use crate::dynamics::Material;
use crate::geometry::{Proximity, Shape, Solid, Surface};
use crate::math::{Lanes, Mat3, Pose, Vec3, max};
use crate::world::Body;
use crate::world::event_log::NO_PIECE;
use crate::world::tolerance::{CLOSED_GAP, EDGE_HANDICAP, SAME_NORMAL_COSINE, SLOP};

/// More points than this are thinned out to those that are furthest in each of [`DIRECTIONS`].
pub(super) const CAPACITY: usize = 40;
/// In that, a point of a face counts as this much further out, in metres. Under the rim of a sunken
/// box, the small triangles push sideways and say nothing of how deep it is.
const FACE_LEAD: f32 = 10.0 * SLOP;
/// Towards the corners and the edges of a cube. Each is also used reversed. They are a little
/// skewed, so that the points along a straight edge do not tie.
const DIRECTIONS: [Vec3; 10] = [
    Vec3::new(1.0, 0.98, 0.96),
    Vec3::new(-1.0, 0.98, 0.96),
    Vec3::new(1.0, -0.98, 0.96),
    Vec3::new(1.0, 0.98, -0.96),
    Vec3::new(1.0, 0.98, 0.02),
    Vec3::new(1.0, -0.98, -0.02),
    Vec3::new(0.02, 1.0, 0.98),
    Vec3::new(-0.02, 1.0, -0.98),
    Vec3::new(0.98, 0.02, 1.0),
    Vec3::new(-0.98, -0.02, 1.0),
];

/// What a contact needs to know of its two surfaces together.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::world::step) struct PairSurface {
    pub(in crate::world::step) restitution: f32,
    pub(in crate::world::step) friction: f32,
    /// The least speed at which the body leaves, in m/s.
    pub(in crate::world::step) kick: f32,
    /// The piece of the level, or [`NO_PIECE`].
    pub(in crate::world::step) piece: u32,
}

/// Its position is relative to the body's origin.
#[derive(Clone, Copy, Debug)]
pub(in crate::world::step) struct ContactPoint {
    /// On the other side's surface, unless the body is buried in it.
    pub(in crate::world::step) position: Vec3,
    /// Negative where they overlap.
    pub(in crate::world::step) gap: f32,
    /// Towards the body.
    pub(in crate::world::step) normal: Vec3,
    /// Whether the other side is flat there, so that the normal is its own.
    is_face: bool,
    pub(in crate::world::step) surface: PairSurface,
}

/// Which points it ends up with does not depend on the order in which they are pushed.
pub(in crate::world::step) struct Candidates {
    points: heapless::Vec<ContactPoint, CAPACITY>,
    /// The frame of [`DIRECTIONS`]. A box's own axes make them pick its corners.
    frame: Mat3,
    is_thinned: bool,
}

impl PairSurface {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::world::step) fn of_level(body: &Body, level: &Surface) -> Self {
        let piece = level.piece().unwrap_or(NO_PIECE);
        Self { kick: level.kick, piece, ..Self::plain(body.material().combine(level.material)) }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::world::step) fn of_bodies(a: &Body, b: &Body) -> Self {
        Self::plain(a.material().combine(b.material()))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    const fn plain(material: Material) -> Self {
        let (restitution, friction) = (material.restitution(), material.friction());
        Self { restitution, friction, kick: 0.0, piece: NO_PIECE }
    }

    #[inline]
    pub(in crate::world::step) const fn material(&self) -> Material {
        Material::new(self.restitution, self.friction)
    }

    /// Breaks ties between surfaces that are equally near.
    pub(in crate::world::step) fn key(&self) -> [u32; 3] {
        [self.piece, self.restitution.to_bits(), self.friction.to_bits()]
    }
}

impl ContactPoint {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::world::step) const fn new(
        position: Vec3,
        gap: f32,
        near: &Proximity,
        surface: PairSurface,
    ) -> Self {
        Self { position, gap, normal: near.normal, is_face: near.is_face, surface }
    }

    /// This with another position and gap, given as [`Self::lanes`] gives them.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn at(&self, point: Lanes) -> Self {
        let [x, y, z, gap] = point.to_array();
        Self { position: Vec3::new(x, y, z), gap, ..*self }
    }

    /// Its position, and then its gap.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn lanes(&self) -> Lanes {
        Lanes::new([self.position.x, self.position.y, self.position.z, self.gap])
    }

    /// Deepest first, with edges handicapped. It is a total order on values.
    #[inline]
    fn order(&self, rival: &Self) -> Ordering {
        let rank = |it: &Self| if it.is_face { it.gap } else { it.gap + EDGE_HANDICAP * SLOP };
        rank(self).total_cmp(&rank(rival)).then_with(|| self.key().cmp(&rival.key()))
    }

    #[cold]
    fn key(&self) -> impl Ord + use<> {
        let place = (self.position.to_bits(), self.gap.to_bits());
        (place, self.normal.to_bits(), self.is_face, self.surface.key())
    }
}

impl Candidates {
    /// For the points of something that has these axes.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::world::step) const fn new(axes: Mat3) -> Self {
        Self { points: heapless::Vec::new(), frame: axes, is_thinned: false }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::world::step) fn push(&mut self, point: ContactPoint) {
        if self.points.is_full() {
            self.thin_out();
        }
        let _ = self.points.push(point);
    }

    /// Puts the points in order, once all have been pushed.
    pub(super) fn sort(&mut self) {
        if self.is_thinned {
            self.thin_out();
        }
        for sorted in 1..self.points.len() {
            let (point, mut place) = (self.points[sorted], sorted);
            while place > 0 && point.order(&self.points[place - 1]).is_lt() {
                self.points[place] = self.points[place - 1];
                place -= 1;
            }
            self.points[place] = point;
        }
    }

    /// Keeps the deepest point, and the touching points whose positions and normals reach furthest
    /// each way. The best of all points is the best of any earlier best and the later ones, so this
    /// can be done at any time, and keeps the outline of a patch however many triangles lie under it.
    #[cold]
    fn thin_out(&mut self) {
        const _: () = assert!(CAPACITY <= 64 && 2 * (DIRECTIONS.len() + 3) + 1 < CAPACITY);
        let mut kept = self.best(|point| -point.gap);
        for side in [1.0, -1.0] {
            for direction in DIRECTIONS {
                let direction = self.frame * direction * side;
                let lead = |it: &ContactPoint| if it.is_face { FACE_LEAD } else { 0.0 };
                kept |= self.best(|point| point.position.dot(direction) + lead(point));
            }
            for axis in [Vec3::X, Vec3::Y, Vec3::Z] {
                // A face wins over an edge, whose normal may be false.
                kept |=
                    self.best(|it| side * it.normal.dot(axis) + f32::from(u8::from(it.is_face)));
            }
        }
        self.retain(kept);
        self.is_thinned = true;
    }

    /// The bit of the point with the highest score, among those that touch if any does.
    fn best(&self, score: impl Fn(&ContactPoint) -> f32) -> u64 {
        let (mut best, mut touches, mut most) =
            (0, self.points[0].gap <= SLOP, score(&self.points[0]));
        for (place, point) in self.points.iter().enumerate().skip(1) {
            let (its_touch, its_score) = (point.gap <= SLOP, score(point));
            let wins_tie = || its_score == most && point.order(&self.points[best]).is_lt();
            if (its_touch && !touches) || (its_touch == touches && (its_score > most || wins_tie()))
            {
                (best, touches, most) = (place, its_touch, its_score);
            }
        }
        1 << best
    }

    /// The internal-edge filter, for the sorted points of one convex part with this `rounding`.
    ///
    /// A convex part that rests on a face lies wholly on one side of its plane. So an edge that does
    /// not stand out from that plane may be an internal one, whose normal is false. It may also bear
    /// weight, so it stays, with the plane's normal. Unlike welding vertices, this also covers
    /// T-junctions, flush boxes and the host's own triangles.
    ///
    /// A part that is deeper in a solid than its outer radius does not rest on it. Other surfaces
    /// may lie behind that plane, and still have to stop it.
    pub(super) fn filter_internal_edges(&mut self, part: &Solid<'_>) {
        let (rounding, radius) = (part.rounding(), part.outer_radius());
        let mut kept = u64::MAX;
        for index in 0..self.points.len() {
            let point = self.points[index];
            let covers = |&(place, other): &(usize, &ContactPoint)| {
                (other.is_face || place < index)
                    && other.gap >= -radius
                    && other.normal.dot(point.normal) < SAME_NORMAL_COSINE
                    && (point.position - other.position).dot(other.normal) <= EDGE_HANDICAP * SLOP
            };
            if !point.is_face
                && let Some((_, cover)) = self.points.iter().enumerate().find(covers)
            {
                let core = point.position + point.normal * (point.gap + rounding);
                let foot = part.rolled_down(core - cover.normal * rounding, cover.normal);
                let height = (foot - cover.position).dot(cover.normal);
                // An edge that the part is beside, rather than over, bears nothing.
                kept &= !(u64::from(point.gap > max(height, 0.0) + CLOSED_GAP) << index);
                let gap = max(height, point.gap);
                let position = foot - cover.normal * gap;
                self.points[index] = ContactPoint { position, gap, normal: cover.normal, ..point };
            }
        }
        self.retain(kept);
    }

    /// Keeps the points whose bits are set.
    #[inline]
    fn retain(&mut self, kept: u64) {
        let mut places = 0..;
        self.points.retain(|_| places.next().is_some_and(|place| kept >> place & 1 == 1));
    }

    /// The deepest point of a ball, if all its points come down to one normal.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::world::step) fn single_normal(&mut self, radius: f32) -> Option<&ContactPoint> {
        if self.points.len() > 1 {
            self.sort();
            self.filter_internal_edges(&Solid::new(&Shape::Sphere { radius }, &Pose::IDENTITY));
            let normal = self.points[0].normal;
            if self.points.iter().any(|point| point.normal.dot(normal) < SAME_NORMAL_COSINE) {
                return None;
            }
        }
        self.points.first()
    }
}

impl core::ops::Deref for Candidates {
    type Target = [ContactPoint];

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn deref(&self) -> &[ContactPoint] {
        &self.points
    }
}
