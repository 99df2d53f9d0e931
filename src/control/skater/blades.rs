//! Pushing, coasting, carving and braking, in the plane of the ground.

use super::barrier::{Barrier, Steering};
use super::rider::{Plan, Rider};
use crate::control::ground::{Footing, Stance};
use crate::math::{Vec3, atan2, clamp, max, min, sin_cos};

/// How fast the blades swing round to the way that the skater is going, in rad/s.
const SWING_RATE: f32 = 20.0;
/// Below this speed, in m/s, there is no way that it is going.
const LEAST_SWING_SPEED: f32 = 0.05;
/// A skater that rolls backwards faster than this, in m/s, turns round when steered that way.
const FAKIE_SPEED: f32 = 1.0;
/// Drag acts as if the skater were this much faster, in m/s, which stands for rolling resistance.
const ROLLING_SPEED: f32 = 2.0;
/// The share of the push that is gone at the top speed.
const PUSH_FADE: f32 = 0.5;
/// The tightest carve on a steep face, in metres. A slow skater has no grip there, and slides off.
const STEEP_CARVE_RADIUS: f32 = 3.0;
/// A smaller turn than this, in radians, is not made, so that a skater at rest can fall asleep.
const NEGLIGIBLE_TURN: f32 = 1e-5;

/// Unit vectors in the plane of the ground.
#[derive(Clone, Copy)]
struct Blades {
    along: Vec3,
    /// The way that a positive yaw turns them.
    across: Vec3,
}

impl Blades {
    fn angle_to(self, direction: Vec3) -> f32 {
        atan2(direction.dot(self.across), direction.dot(self.along))
    }

    fn turned(self, angle: f32) -> Self {
        let (sin, cos) = sin_cos(angle);
        Self {
            along: self.along * cos + self.across * sin,
            across: self.across * cos - self.along * sin,
        }
    }
}

impl Rider<'_, '_, '_> {
    pub(super) fn skate(&self, footing: &Footing, barrier: &Barrier, plan: &mut Plan) {
        let (settings, normal, traction) = (self.settings, footing.normal, footing.traction());
        let along = self.blades(normal);
        let mut blades = Blades { along, across: normal.cross(along) };
        let (slide, speed) = (plan.velocity.reject_from(normal), plan.velocity.dot(along));
        let wish = match barrier.steer(self.wish(normal), slide) {
            Steering::Skate(wish) => wish,
            Steering::Skid { outward } => return self.skid(footing, blades, outward, plan),
        };

        let is_braking =
            self.input.brake && !matches!(footing.stance, Stance::Airborne | Stance::Steep);
        plan.is_swinging |= speed < -FAKIE_SPEED && wish.dot(slide) > 0.0;
        plan.is_swinging &= !is_braking;
        if plan.is_swinging {
            plan.is_swinging = !self.swing(blades, slide, plan);
        } else if footing.stance == Stance::Airborne {
            blades = self.carve(blades, wish, settings.air_acceleration, plan);
            let push = self.push(blades, wish, settings.air_acceleration, plan);
            plan.acceleration += push;
            (plan.swerve, plan.effort) = (0.0, 0.0);
        } else if footing.stance == Stance::Steep {
            let grip = settings.grip * traction * max(normal.dot(self.up), 0.0);
            self.swing(blades, if speed < 0.0 { -slide } else { slide }, plan);
            self.carve(blades, wish, min(grip, speed * speed / STEEP_CARVE_RADIUS), plan);
        } else {
            let grip = settings.grip * traction;
            blades = self.carve(blades, wish, grip, plan);
            self.hold(blades.across, grip, plan);
            if is_braking {
                self.hold(blades.along, settings.braking * traction, plan);
            }
            self.drag(normal, plan);
            let push = self.push(blades, wish, settings.acceleration * traction, plan);
            plan.acceleration += barrier.block(push);
        }
    }

    /// Slows the run along a wall, while the blades come round to the stick without carving.
    ///
    /// It is the brake and the push together, so it stops in less room than the push took to gain
    /// the speed. Each swing through a corner is therefore shorter than the last.
    fn skid(&self, footing: &Footing, blades: Blades, outward: Vec3, plan: &mut Plan) {
        let (settings, wish) = (self.settings, self.wish(footing.normal));
        let braking = settings.braking * if self.input.brake { 1.0 } else { wish.length() };
        let strength = (braking + settings.acceleration * self.effort()) * footing.traction();
        self.hold(footing.normal.cross(outward), strength, plan);
        // The wall stops it one way, and it must not roll back the other.
        if (plan.velocity + plan.pull * self.dt).dot(outward) > 0.0 {
            self.hold(outward, strength, plan);
        }
        self.drag(footing.normal, plan);

        let limit = settings.turn_rate * wish.length() * self.dt;
        let angle = clamp(blades.angle_to(wish), -limit, limit);
        if angle.abs() >= NEGLIGIBLE_TURN {
            plan.yaw += angle;
        }
        plan.is_swinging = false;
    }

    /// Turns the blades, and not the velocity, towards `direction`. Returns whether they get there.
    fn swing(&self, blades: Blades, direction: Vec3, plan: &mut Plan) -> bool {
        if direction.length() < LEAST_SWING_SPEED {
            return true;
        }
        let (angle, limit) = (blades.angle_to(direction), SWING_RATE * self.dt);
        plan.yaw += clamp(angle, -limit, limit);
        angle.abs() <= limit
    }

    /// Turns the blades towards the stick, and the velocity along them too, at the same speed.
    fn carve(&self, blades: Blades, wish: Vec3, grip: f32, plan: &mut Plan) -> Blades {
        if wish == Vec3::ZERO {
            return blades;
        }
        let (speed, turn_rate) = (plan.velocity.dot(blades.along), self.settings.turn_rate);
        let rate = if speed.abs() * turn_rate > grip { grip / speed.abs() } else { turn_rate };
        let limit = rate * wish.length() * self.dt;
        let angle = clamp(blades.angle_to(wish), -limit, limit);
        if angle.abs() < NEGLIGIBLE_TURN {
            return blades;
        }
        let turned = blades.turned(angle);
        plan.velocity += (turned.along - blades.along) * speed;
        plan.yaw += angle;
        plan.swerve = speed * angle / self.dt;
        turned
    }

    /// Stops motion along `direction`, and gravity's pull that way, by at most `limit` m/s².
    fn hold(&self, direction: Vec3, limit: f32, plan: &mut Plan) {
        let (speed, pull) = (plan.velocity.dot(direction), plan.pull.dot(direction));
        let needed = (speed / self.dt + pull).abs();
        let share = if needed > limit { limit / needed } else { 1.0 };
        plan.velocity -= direction * (speed * share);
        plan.acceleration -= direction * (pull * share);
    }

    fn drag(&self, normal: Vec3, plan: &mut Plan) {
        let slide = plan.velocity.reject_from(normal);
        let loss = self.settings.drag * (slide.length() + ROLLING_SPEED) * self.dt;
        plan.velocity -= slide.clamp_length(loss);
    }

    /// The acceleration of the push. It waits for the blades to come round to the stick.
    fn push(&self, blades: Blades, wish: Vec3, strength: f32, plan: &mut Plan) -> Vec3 {
        let (speed, top_speed) = (plan.velocity.dot(blades.along), self.settings.top_speed);
        let aim = wish.try_normalize().map_or(1.0, |wish| max(wish.dot(blades.along), 0.0));
        plan.effort = self.effort() * aim;
        let fade = 1.0 - PUSH_FADE * clamp(speed / top_speed, 0.0, 1.0);
        let headroom = (top_speed - speed) / self.dt - self.gravity.dot(blades.along);
        blades.along * min(strength * plan.effort * fade, max(headroom, 0.0))
    }
}
