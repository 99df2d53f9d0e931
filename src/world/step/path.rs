//! A body's move for the rest of a tick, and the closed form for one resting contact.

use super::Step;
use crate::dynamics::{
    Compliance, Forces, Impulse, MAX_SPEED, MAX_SPIN, Material, Motion, accelerate, advance_pose,
    contact_impulse,
};
use crate::math::{Vec3, max, min, sqrt};
use crate::world::broad_phase::Extent;
use crate::world::tolerance::PUSH_OUT_SPEED;
use crate::world::{Body, BodySlot};

/// A velocity and a spin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Twist {
    pub(super) velocity: Vec3,
    pub(super) spin: Vec3,
}

/// A straight move from the body's pose to the end of the tick.
///
/// Each body has its own clock: its pose is the one at `time`, and is brought forward only by its
/// own impacts. So a collision elsewhere does not even change the rounding of its move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Path {
    /// Seconds into the tick.
    pub(super) time: f32,
    /// The mean velocity, with any easing out of overlaps. The sweep follows this chord.
    pub(super) travel: Vec3,
    /// The mean spin.
    pub(super) turn_rate: Vec3,
    pub(super) start: Twist,
    pub(super) end: Twist,
}

/// A surface of the level that a body touches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    pub(super) normal: Vec3,
    pub(super) gap: f32,
    pub(super) material: Material,
}

/// The compliance of a ball's surface. A push along the normal passes through the centre.
#[derive(Clone, Copy)]
pub(super) struct BallCompliance {
    pub(super) normal: f32,
    pub(super) tangent: f32,
}

impl BallCompliance {
    #[inline]
    pub(super) fn of(body: &Body) -> Self {
        let (mass, radius) = (body.mass_properties(), body.bounding_radius());
        let turning = mass.inverse_inertia().x_axis.x * radius * radius;
        Self { normal: mass.inverse_mass(), tangent: mass.inverse_mass() + turning }
    }

    #[inline]
    pub(super) fn between(a: &Body, b: &Body) -> Self {
        let (a, b) = (Self::of(a), Self::of(b));
        Self { normal: a.normal + b.normal, tangent: a.tangent + b.tangent }
    }
}

impl Compliance for BallCompliance {
    #[inline]
    fn along_normal(&self, _normal: Vec3) -> (f32, Option<Vec3>) {
        (self.normal, None)
    }

    #[inline]
    fn along_tangent(&self, _tangent: Vec3) -> f32 {
        self.tangent
    }
}

impl Twist {
    pub(super) const ZERO: Self = Self { velocity: Vec3::ZERO, spin: Vec3::ZERO };

    /// The velocity of the point at `arm` from the centre of mass.
    #[inline]
    pub(super) fn at(&self, arm: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(arm)
    }

    #[inline]
    pub(super) fn push(&mut self, body: &Body, arm: Vec3, impulse: Vec3) {
        let mass = body.mass_properties();
        self.velocity += impulse * mass.inverse_mass();
        self.spin += mass.spin_change(body.state.motion.rotation, arm.cross(impulse));
    }

    #[inline]
    pub(super) fn lerp(&self, to: &Self, fraction: f32) -> Self {
        Self {
            velocity: self.velocity.lerp(to.velocity, fraction),
            spin: self.spin.lerp(to.spin, fraction),
        }
    }

    #[inline]
    pub(super) fn limited(&self) -> Self {
        Self {
            velocity: self.velocity.clamp_length(MAX_SPEED),
            spin: self.spin.clamp_length(MAX_SPIN),
        }
    }
}

impl Path {
    pub(super) const STILL: Self = Self::steady(0.0, Twist::ZERO);

    /// A move with no acceleration.
    #[inline]
    pub(super) const fn steady(time: f32, twist: Twist) -> Self {
        Self { time, travel: twist.velocity, turn_rate: twist.spin, start: twist, end: twist }
    }

    /// The move from the body's motion at `time`, with nothing in its way.
    #[inline]
    pub(super) fn free(body: &Body, time: f32, step: &Step<'_>) -> Self {
        let (recipe, state) = (&body.definition.recipe, &body.state);
        let forces = Forces {
            gravity: step.config.gravity * recipe.gravity_scale,
            force: state.pushes.force,
            torque: state.pushes.torque,
            linear_damping: recipe.linear_damping,
            angular_damping: recipe.angular_damping,
        };
        let (velocity, spin) =
            accelerate(&state.motion, body.mass_properties(), &forces, step.dt - time);
        let mut path = Self::steady(time, body.twist());
        path.end = Twist { velocity, spin };
        path.average();
        path
    }

    /// Makes the chord that of a steady acceleration from `start` to `end`.
    #[inline]
    pub(super) fn average(&mut self) {
        self.travel = (self.start.velocity + self.end.velocity) * 0.5;
        self.turn_rate = (self.start.spin + self.end.spin) * 0.5;
    }

    /// The share of the path that lies before `time`.
    #[inline]
    pub(super) fn fraction_at(&self, time: f32, step: &Step<'_>) -> f32 {
        if time > self.time { (time - self.time) / (step.dt - self.time) } else { 0.0 }
    }

    /// The twist at a `fraction` of the chord, such that energy is exact there.
    ///
    /// The chord cuts inside the parabola, so the velocity at the same *time* would be slightly too
    /// slow for the height, and a perfectly elastic ball would lose 5% in a thousand bounces. Along
    /// the acceleration we use `v² = u² + 2 a s` instead.
    pub(super) fn twist_at_place(&self, fraction: f32) -> Twist {
        let mut twist = self.start.lerp(&self.end, fraction);
        if let Some(along) = (self.end.velocity - self.start.velocity).try_normalize() {
            let (u, w) = (self.start.velocity.dot(along), self.end.velocity.dot(along));
            let speed = sqrt(max(u * u + (w - u) * (w + u) * fraction, 0.0));
            let speed = if u + w < 0.0 { -speed } else { speed };
            twist.velocity += along * (speed - twist.velocity.dot(along));
        }
        twist
    }
}

impl Body {
    #[inline]
    pub(super) fn twist(&self) -> Twist {
        Twist { velocity: self.velocity(), spin: self.spin() }
    }

    /// The arm of the contact whose `normal` points towards this ball.
    #[inline]
    pub(super) fn arm(&self, normal: Vec3) -> Vec3 {
        normal * -self.bounding_radius()
    }

    /// The impulse from a surface of the level on this body moving with `twist`, which it changes.
    #[inline]
    pub(super) fn collide(&self, twist: &mut Twist, normal: Vec3, material: Material) -> Impulse {
        let arm = self.arm(normal);
        let impulse = contact_impulse(&BallCompliance::of(self), twist.at(arm), normal, material);
        twist.push(self, arm, impulse.along(normal));
        impulse
    }
}

impl BodySlot {
    /// Bends the path so that the body rests on, rolls along or lifts off one surface.
    ///
    /// A surface that presses steadily for a tick gives the same impulse as an inelastic impact at
    /// the end of it, with the same limit on friction. So this is exact for sliding and for rolling.
    #[inline]
    pub(super) fn lean_on(&mut self, support: &Support, step: &Step<'_>) {
        let (scratch, normal) = (&mut self.scratch, support.normal);
        let path = &mut scratch.path;
        let is_pressed =
            self.body.collide(&mut path.end, normal, support.material.inelastic()).normal > 0.0;
        let lift = path.start.velocity.dot(normal);
        if is_pressed || lift < 0.0 {
            path.start.velocity -= normal * lift;
        }
        path.average();

        // Closing the gap, or easing out of an overlap, moves the body without giving it speed.
        let shortfall = min(-support.gap / step.dt, PUSH_OUT_SPEED) - path.travel.dot(normal);
        if is_pressed || shortfall > 0.0 {
            path.travel += normal * shortfall;
        }
        if is_pressed {
            scratch.support = Some(*support);
            scratch.pushed_along(normal, step.config.up);
        }
    }

    /// Moves the body along its path up to `time`, where it has `twist`.
    #[inline]
    pub(super) fn advance_to(&mut self, time: f32, twist: Twist) {
        let (path, motion) = (&mut self.scratch.path, &mut self.body.state.motion);
        *motion = Motion { velocity: twist.velocity, spin: twist.spin, ..*motion };
        if time > path.time {
            advance_pose(
                motion,
                &self.body.definition.mass,
                path.travel,
                path.turn_rate,
                time - path.time,
            );
            path.time = time;
        }
    }

    /// The displacement from the body's pose to the end of its path.
    #[inline]
    pub(super) fn remaining_move(&self, step: &Step<'_>) -> Vec3 {
        self.scratch.path.travel * (step.dt - self.scratch.path.time)
    }

    #[inline]
    pub(super) fn remaining_extent(&self, step: &Step<'_>) -> Extent {
        let reach = self.body.bounding_radius() + self.scratch.slop;
        Extent::of_move(self.body.position(), self.remaining_move(step), reach)
    }
}
