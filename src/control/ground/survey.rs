//! The surfaces around a character, from one search.

use core::cmp::Ordering;

use super::{CONTACT, Character};
use crate::geometry::{Convex, Proximity, Region, Shape, Solid};
use crate::math::{Pose, Vec3, clamp, max, min, round};
use crate::world::{BodyId, Source};

/// The most surfaces beyond the slope limit that are kept: the nearest.
const MAX_STEEP: usize = 6;
/// Normals are told apart in this many steps on each axis, which is about one to a degree.
const NORMAL_STEPS: f32 = 64.0;
/// The search reaches at least this far, in metres, and no further for speed than the second.
const MARGIN: [f32; 2] = [0.05, 1.0];
/// An edge counts as this much further away, in metres, so that the face beside it is preferred.
const EDGE_HANDICAP: f32 = 5e-4;

/// The nearest point of something convex.
#[derive(Clone, Copy)]
pub(in crate::control) struct Surface {
    /// Towards the character.
    pub(in crate::control) normal: Vec3,
    pub(in crate::control) gap: f32,
    /// From the centre of the foot.
    pub(in crate::control) point: Vec3,
    /// It is flat or gently curved there, so its normal is the slope of the ground.
    pub(in crate::control) is_face: bool,
    /// The foot is the part of the character that is nearest to it.
    pub(in crate::control) is_at_foot: bool,
    pub(in crate::control) body: Option<BodyId>,
    /// It is the level or a mover.
    pub(in crate::control) is_fixed: bool,
    pub(in crate::control) friction: f32,
    pub(in crate::control) piece: u32,
    /// The gap, less the coming tick's approach for a face that the foot has just run into.
    pub(in crate::control) rank: f32,
}

pub(in crate::control) struct Survey {
    /// The best surface under the foot that is within the slope limit.
    pub(in crate::control) floor: Option<Surface>,
    /// Until the search is over, `floor` is the best face and this is the best edge.
    edge: Option<Surface>,
    /// The others, best first. Of those that face the same way, only the best is kept, so that one
    /// finely cut wall cannot crowd out another.
    pub(in crate::control) steep: heapless::Vec<Surface, MAX_STEEP>,
}

impl Surface {
    /// `near` is as seen from the point `core` of the capsule's axis, given from the foot.
    #[inline]
    pub(in crate::control) fn new(
        character: &Character<'_, '_, '_>,
        (convex, Source { body, is_fixed, friction, piece }): (&Convex<'_>, Source),
        core: Vec3,
        near: Proximity,
    ) -> Self {
        let (normal, gap) = (near.normal, near.distance - character.radius);
        let is_face = near.is_face || convex.rounding() >= character.radius;
        let rank = match (is_face, gap <= CONTACT) {
            (true, true) => gap + min(character.body.velocity().dot(normal), 0.0) * character.dt,
            (true, false) => gap,
            (false, _) => gap + EDGE_HANDICAP,
        };
        Self {
            normal,
            gap,
            point: core - normal * near.distance,
            is_face,
            is_at_foot: core == Vec3::ZERO,
            body,
            is_fixed,
            friction,
            piece,
            rank,
        }
    }

    /// Whether this is nearer than `other`, which does not stand out from it.
    #[inline]
    pub(in crate::control) fn covers(&self, other: &Self) -> bool {
        self.rank < other.rank && (other.point - self.point).dot(self.normal) <= CONTACT
    }

    /// Surfaces with the same key face the same way, like the triangles of one wall. Keys are equal
    /// or not, where a tolerance would make the order of finding matter.
    fn facing_key(&self) -> (Option<BodyId>, bool, [i8; 3]) {
        let steps = self.normal.to_array().map(|part| round(part * NORMAL_STEPS) as i8);
        (self.body, self.is_face, steps)
    }

    /// A total order on values, so that the order of finding does not matter.
    #[inline]
    pub(in crate::control) fn order(&self, rival: &Self) -> Ordering {
        let key = |it: &Self| {
            let bits = (it.normal.to_bits(), it.point.to_bits(), it.friction.to_bits());
            (it.body, bits, it.gap.to_bits(), it.is_face, it.is_at_foot, it.piece)
        };
        self.rank.total_cmp(&rival.rank).then_with(|| key(self).cmp(&key(rival)))
    }
}

impl Character<'_, '_, '_> {
    /// `also` is shown each surface that is found.
    #[inline]
    pub(in crate::control) fn survey(&self, mut also: impl FnMut(&Convex<'_>, &Surface)) -> Survey {
        let travel = clamp(self.body.velocity().length() * self.dt, MARGIN[0], MARGIN[1]);
        let margin = max(self.build.ground_snap, travel);
        let foot = self.body.position() + self.foot;
        let region = Region::along(Vec3::ZERO, self.foot * -2.0, self.radius + margin);

        let mut survey = Survey { floor: None, edge: None, steep: heapless::Vec::new() };
        let down = if self.memory.is_grounded { -self.slope } else { -self.up };
        self.view.for_each_surface_around((&region, foot), (down, margin), |convex, source| {
            let (core, near) = self.nearest_on_axis(convex, margin);
            if near.distance - self.radius <= margin {
                let surface = Surface::new(self, (convex, source), core, near);
                also(convex, &surface);
                survey.add(surface, surface.is_at_foot && self.can_stand_on(surface.normal));
            }
        });
        survey.consider_edge();
        survey
    }

    /// The point of the axis that is nearest to `convex`, which is seen from the foot. Where that is
    /// beyond the margin, any point may be given.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn nearest_on_axis(&self, convex: &Convex<'_>, margin: f32) -> (Vec3, Proximity) {
        let from_foot = convex.proximity(Vec3::ZERO, Vec3::ZERO);
        // Distance is convex along the axis, so it lies above its tangent at the foot.
        let rise = 2.0 * self.half_height * from_foot.normal.dot(self.axis);
        if rise >= 0.0 || from_foot.distance + rise - self.radius > margin {
            return (Vec3::ZERO, from_foot);
        }
        self.nearest_above_foot(convex)
    }

    #[inline(never)]
    fn nearest_above_foot(&self, convex: &Convex<'_>) -> (Vec3, Proximity) {
        let shape = Shape::Capsule { radius: self.radius, half_height: self.half_height };
        let capsule = Solid::new(&shape, &Pose::new(-self.foot, self.body.pose().rotation));
        let separation = convex.separation(&capsule, 0.0);
        let near =
            Proximity { distance: separation.near.distance + self.radius, ..separation.near };
        (separation.point.map_or(-self.foot, |point| point + near.normal * near.distance), near)
    }
}

impl Survey {
    /// An edge that does not stand out from a nearer surface is a seam in that, and is no floor.
    fn consider_edge(&mut self) {
        let Some(edge) = self.edge else { return };
        let covers = |other: &Surface| other.covers(&edge);
        if self.floor.is_none_or(|face| edge.order(&face).is_lt()) && !self.steep.iter().any(covers)
        {
            self.floor = Some(edge);
        }
    }

    #[inline]
    fn add(&mut self, surface: Surface, is_floor: bool) {
        if is_floor {
            // Most are the edges of the triangles around a face that has already been found.
            if self.floor.as_ref().is_some_and(|face| face.rank < surface.rank) {
                return;
            }
            let best = if surface.is_face { &mut self.floor } else { &mut self.edge };
            if best.as_ref().is_none_or(|best| surface.order(best).is_lt()) {
                *best = Some(surface);
            }
        } else {
            self.add_steep(surface);
        }
    }

    #[inline(never)]
    fn add_steep(&mut self, surface: Surface) {
        let key = surface.facing_key();
        if let Some(twin) = self.steep.iter().position(|other| other.facing_key() == key) {
            if self.steep[twin].order(&surface).is_le() {
                return;
            }
            self.steep.remove(twin);
        }
        let place = self.steep.partition_point(|other| other.order(&surface).is_lt());
        if place < MAX_STEEP {
            self.steep.truncate(MAX_STEEP - 1);
            let _ = self.steep.insert(place, surface);
        }
    }
}
