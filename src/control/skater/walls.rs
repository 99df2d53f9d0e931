//! What walls do to a skater, besides stopping it.
//!
//! The world's step leaves a skater sliding along a wall with its blades still pointing into it.
//! Their grip would then take the rest of its speed, so they are swung round.

use super::rider::{Plan, Rider};
use crate::control::ground::{Footing, SAME_RAMP_COSINE, Stance, Surface, Survey, TOUCH};
use crate::math::{Vec3, max};

/// A slower approach than this, in m/s, is lost in the rounding of the remembered velocity.
const LEAST_CLOSING: f32 = 0.03;
/// A slower hit than this, in m/s, does not bounce, so that a skater can rest against a wall.
const LEAST_BOUNCE: f32 = 1.0;

/// A wall that the skater ran into in the last tick.
pub(super) struct WallHit {
    normal: Vec3,
    velocity: Vec3,
}

/// The surfaces of the level and of movers that stand up from ground with this normal.
pub(super) fn walls(survey: &Survey, normal: Vec3) -> impl Iterator<Item = &Surface> {
    let is_wall =
        move |it: &&Surface| it.is_fixed && it.normal.dot(normal).abs() < SAME_RAMP_COSINE;
    survey.steep.iter().filter(is_wall)
}

impl Rider<'_, '_, '_> {
    /// A step's events are no part of the state, so a hit is told from what it did to the velocity.
    pub(super) fn wall_hit(&self, survey: &Survey) -> Option<WallHit> {
        let ground = if self.state.is_grounded { self.slope } else { self.up };
        // In the air, a ramp that it is dropping back onto is no wall.
        let is_ramp = |wall: &Surface| wall.normal.dot(self.slope) >= SAME_RAMP_COSINE;
        walls(survey, ground).filter(|wall| !is_ramp(wall)).find_map(|wall| {
            let velocity = self.motion_of(wall).0;
            let closing = (velocity - self.state.intent()).reject_from(ground).dot(wall.normal);
            let parting = (self.body.velocity() - velocity).dot(wall.normal);
            let is_near = wall.gap <= TOUCH + max(parting, 0.0) * self.dt;
            (is_near && closing > LEAST_CLOSING && parting > -0.5 * closing)
                .then_some(WallHit { normal: wall.normal, velocity })
        })
    }

    /// Sends the skater along the wall or back off it, with its blades to follow.
    pub(super) fn deflect(&self, hit: &WallHit, footing: &Footing, plan: &mut Plan) {
        let Some(outward) = hit.normal.reject_from(footing.normal).try_normalize() else { return };
        let closing = (hit.velocity - self.state.intent()).dot(outward);
        let bounce =
            if closing >= LEAST_BOUNCE { self.settings.wall_bounce * closing } else { 0.0 };
        // In the air, it may be sliding up or down a wall that leans.
        if bounce > 0.0 || footing.stance != Stance::Airborne {
            let parting = (plan.velocity + footing.velocity - hit.velocity).dot(outward);
            plan.velocity += outward * max(bounce - parting, 0.0);
        }
        plan.is_swinging = true;
    }
}
