//! Ground that rises on both sides of the foot, such as a gutter.
//!
//! Squaring up to one side of a hollow swings the foot further up that side, where it is steeper
//! still, until the skater lies across it. So across a hollow the skater stands upright.

use super::rider::Rider;
use crate::control::ground::{CONTACT, Surface, Survey};
use crate::geometry::Convex;
use crate::math::{Lanes, Mask, Vec3, Vec3x4};

/// A face that slopes by less than this sine is level, and is no side of a hollow.
pub(super) const LEAST_SLOPE: f32 = 1e-3;
/// Faces count if they are within this many radii of the foot.
const REACH_RADII: f32 = 0.5;
/// Ground that bends by this sine (17 degrees) each way within that reach has a radius of less than
/// the skater's height. It is a hollow even where its far side is out of reach.
const TIGHT_BEND: f32 = 0.29;
/// The foot rests on faces that are this near, in metres.
const RESTING_GAP: f32 = 2.0 * CONTACT;

/// The cosine and sine of the angles from straight down at which rays look for the sides: 25, 45 and 65 degrees.
const SIGHT_ANGLES: [(f32, f32); 3] = [(0.906, 0.423), (0.707, 0.707), (0.423, 0.906)];

/// How the faces around the foot slope. A face's slope towards a level direction is the part of its
/// normal in that direction.
pub(super) struct Hollow {
    /// One to a lane: forwards and backwards along the blades, and each way across them.
    directions: Vec3x4,
    /// The greatest slope in each direction, of the faces within reach.
    near: Lanes,
    /// The same for those of them that are within the slope limit.
    ground: Lanes,
    /// The same for those that the foot rests on.
    resting: Lanes,
}

impl Hollow {
    #[inline]
    pub(super) fn new(rider: &Rider<'_, '_, '_>) -> Self {
        let (along, none) = (rider.blades(rider.up), Lanes::splat(-1.0));
        let across = rider.up.cross(along);
        let directions = Vec3x4::new([along, -along, across, -across]);
        Self { directions, near: none, ground: none, resting: none }
    }

    /// Adds what rays find, on a collision that a search cannot be made of.
    #[inline]
    pub(super) fn look_further(&mut self, rider: &Rider<'_, '_, '_>, survey: &Survey) {
        let paths =
            || Self::lines_of_sight(rider, survey.floor.map_or(rider.slope, |it| it.normal));
        rider.view.for_each_glimpse(rider.body.position() + rider.foot, paths, |convex, source| {
            let near = convex.proximity(Vec3::ZERO, Vec3::ZERO);
            self.add(rider, convex, &Surface::new(rider, (convex, source), Vec3::ZERO, near));
        });
    }

    /// The paths of the rays from the foot that find the sides of any hollow, on ground with this normal. On level
    /// ground a skater stands upright anyway, so there are none.
    fn lines_of_sight(
        rider: &Rider<'_, '_, '_>,
        normal: Vec3,
    ) -> impl Iterator<Item = Vec3> + use<> {
        let (along, length) = (rider.blades(normal), (1.0 + REACH_RADII) * rider.radius);
        let across = normal.cross(along);
        let is_sloped = normal.reject_from(rider.up).length() >= LEAST_SLOPE;
        // The other side is nearest along the fall line, whichever way the blades point.
        let uphill = rider.up.reject_from(normal).normalize_or(along);
        let ways = [along, across, uphill].into_iter().filter(move |_| is_sloped);
        let ways = ways.flat_map(|way| [way, -way]);
        ways.flat_map(move |way| {
            SIGHT_ANGLES.map(|(cosine, sine)| (way * sine - normal * cosine) * length)
        })
    }

    /// Takes in the face of `convex` that `surface` lies on.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn add(
        &mut self,
        rider: &Rider<'_, '_, '_>,
        convex: &Convex<'_>,
        surface: &Surface,
    ) {
        if surface.gap > REACH_RADII * rider.radius {
            return;
        }
        let Some(normal) = face_normal(convex, surface) else { return };
        // The far side of a crest slopes away too, but its plane cuts through the foot.
        let is_concave = surface.is_face || -surface.point.dot(normal) >= rider.radius - CONTACT;
        let is_ground = rider.can_stand_on(normal);
        if !is_concave || !(is_ground || (surface.is_fixed && normal.dot(rider.up) > 0.0)) {
            return;
        }
        let slopes = self.directions.dot(&Vec3x4::splat(normal));
        self.near = self.near.max(slopes);
        if is_ground {
            self.ground = self.ground.max(slopes);
            if surface.is_face && surface.gap <= RESTING_GAP {
                self.resting = self.resting.max(slopes);
            }
        }
    }

    /// The direction to stand in, on ground with this normal.
    #[inline]
    pub(super) fn upright(&self, normal: Vec3) -> Vec3 {
        let slopes = self.directions.dot(&Vec3x4::splat(normal));
        let cosine = |sine: Lanes| (Lanes::splat(1.0) - sine * sine).max(Lanes::ZERO).sqrt();
        // The sine of the difference of two angles.
        let bend = self.near * cosine(slopes) - slopes * cosine(self.near);
        let is_valley = both_ways(Lanes::splat(LEAST_SLOPE).lt(self.ground));
        let is_tight = both_ways(Lanes::splat(TIGHT_BEND).lt(bend));
        self.levelled(normal, [is_valley[0] || is_tight[0], is_valley[1] || is_tight[1]])
    }

    /// The part of `gravity` that would slide the foot, on ground with this normal. Where it rests
    /// between two faces and can get no lower, they bear all that is across them.
    #[inline]
    pub(super) fn pull(&self, gravity: Vec3, normal: Vec3) -> Vec3 {
        let slopes = self.resting.to_array();
        let is_lowest = both_ways(Lanes::splat(-LEAST_SLOPE).lt(self.resting));
        let is_borne =
            [0, 1].map(|i| is_lowest[i] && slopes[2 * i] + slopes[2 * i + 1] > LEAST_SLOPE);
        gravity.reject_from(self.levelled(normal, is_borne))
    }

    /// `normal` without its lean along the blades, across them, or both.
    #[inline]
    fn levelled(&self, mut normal: Vec3, is_level: [bool; 2]) -> Vec3 {
        for (lane, is_level) in [0, 2].into_iter().zip(is_level) {
            if is_level {
                normal = normal.reject_from(self.directions.lane(lane)).normalize_or(normal);
            }
        }
        normal
    }
}

/// Whether something holds in both directions along the blades, and in both across them.
#[inline]
fn both_ways(holds: Mask) -> [bool; 2] {
    [0b0011, 0b1100].map(|pair| holds.bits() & pair == pair)
}

/// The normal of the face that a surface lies on, or at the edge of.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn face_normal(convex: &Convex<'_>, surface: &Surface) -> Option<Vec3> {
    if surface.is_face { Some(surface.normal) } else { convex.face_towards(surface.normal) }
}
