//! Where the walls that a skater touches let it steer and push.

use super::walls::walls;
use crate::control::ground::{CONTACT, Footing, LEAST_SUPPORT, Stance, Surface, Survey, TOUCH};
use crate::math::Vec3;

/// A stick that is within this sine (15 degrees) of straight at a wall picks no way along it.
const HEAD_ON_SINE: f32 = 0.26;
/// A way along one wall is closed if it leads into another by more than this sine (1 degree).
const CLOSING_SINE: f32 = 0.017;
/// An edge is in the way only from this near, in metres. It may be the post of a door that just fits.
const FIRM_EDGE_GAP: f32 = 3.0 * CONTACT;
/// A skater that leaves a wall faster than this, in m/s, has bounced off it, and skates freely.
const LEAVING_SPEED: f32 = 0.5;
/// A slower run against the stick than this, in m/s, needs no skid.
const LEAST_SKID_SPEED: f32 = 0.01;
/// The most walls that are heeded: the nearest.
const MAX_WALLS: usize = 4;

/// The walls that the skater touches, nearest first.
pub(super) struct Barrier {
    walls: heapless::Vec<Wall, MAX_WALLS>,
    /// Its blades can stop it on this ground.
    can_skid: bool,
}

struct Wall {
    /// A unit normal in the plane of the ground.
    outward: Vec3,
    /// It is surely in the way of a skater that heads for it, who so may as well stop.
    is_firm: bool,
}

/// What a stick comes to, beside walls.
pub(super) enum Steering {
    /// Carve and push this way. Its length is the stick's tilt.
    Skate(Vec3),
    /// The stick points into a wall, and not the way that the skater is going along it. There is no
    /// room to carve round, so it stops against the wall, which has this normal.
    Skid { outward: Vec3 },
}

impl Barrier {
    pub(super) fn find(survey: &Survey, footing: &Footing) -> Self {
        let (stance, ground) = (footing.stance, footing.normal);
        let mut barrier = Self { walls: heapless::Vec::new(), can_skid: stance != Stance::Steep };
        // In the air it may lean on a wall, to get onto the top as soon as it is high enough.
        if stance == Stance::Airborne || survey.steep.is_empty() {
            return barrier;
        }
        let is_kerb = |wall: &Surface| {
            matches!(stance, Stance::Stepping(_)) && wall.normal.dot(ground) >= LEAST_SUPPORT
        };
        let touched = || walls(survey, ground).filter(|wall| wall.gap <= TOUCH && !is_kerb(wall));
        // The normal of an internal edge leans, and would make a corner of a flat wall.
        for wall in touched().filter(|wall| !touched().any(|other| other.covers(wall))) {
            if let Some(outward) = wall.normal.reject_from(ground).try_normalize() {
                let is_firm = wall.is_face || wall.gap <= FIRM_EDGE_GAP;
                let _ = barrier.walls.push(Wall { outward, is_firm });
            }
        }
        barrier
    }

    /// `push` without its part into the nearest wall that it points at, which would drive the skater
    /// up one that leans.
    pub(super) fn block(&self, push: Vec3) -> Vec3 {
        self.facing(push).next().map_or(push, |wall| push.reject_from(wall.outward))
    }

    /// Turns a stick that points into a wall to point along it. `slide` is the skater's velocity.
    pub(super) fn steer(&self, wish: Vec3, slide: Vec3) -> Steering {
        let way = self.facing(wish).find_map(|wall| self.way_along(wall, wish));
        let is_going_that_way = way.is_some_and(|way| slide.dot(way) > -LEAST_SKID_SPEED);
        match self.facing(wish).find(|wall| wall.is_firm) {
            Some(&Wall { outward, .. })
                if self.can_skid && !is_going_that_way && slide.dot(outward) <= LEAVING_SPEED =>
            {
                Steering::Skid { outward }
            }
            _ => Steering::Skate(way.map_or(wish, |way| way * wish.length())),
        }
    }

    /// The walls that `direction` points into.
    fn facing(&self, direction: Vec3) -> impl Iterator<Item = &Wall> {
        self.walls.iter().filter(move |wall| direction.dot(wall.outward) < 0.0)
    }

    /// The unit vector along `wall` that the stick picks, unless another wall closes that way.
    fn way_along(&self, wall: &Wall, wish: Vec3) -> Option<Vec3> {
        let along = wish.reject_from(wall.outward);
        let way =
            along.try_normalize().filter(|_| along.length() > HEAD_ON_SINE * wish.length())?;
        let closes = |other: &Wall| other.is_firm && way.dot(other.outward) < -CLOSING_SINE;
        (!self.walls.iter().any(closes)).then_some(way)
    }
}
