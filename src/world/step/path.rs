//! A body's move for the rest of a tick.

use super::{Step, zones};
use crate::dynamics::{MAX_SPEED, MAX_SPIN, MAX_TUMBLE, accelerate, place, tumble};
use crate::geometry::Sweep;
use crate::math::{Pose, Position, Quat, Vec3, Vec3A, max, min, sqrt};
use crate::world::broad_phase::Extent;
use crate::world::mobility::Mobility;
use crate::world::{Body, BodySlot};

/// A velocity and a spin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Twist {
    pub(super) velocity: Vec3A,
    pub(super) spin: Vec3A,
}

/// A move from the body's pose to the end of the tick, straight and about a fixed axis.
///
/// Each body has its own clock: its pose is the one at `time`, and is brought forward only by its
/// own impacts. So a collision elsewhere does not even change the rounding of its move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Path {
    /// Seconds into the tick.
    pub(super) time: f32,
    /// The mean velocity, with any easing out of overlaps. The sweep follows this chord.
    pub(super) travel: Vec3A,
    /// The mean spin.
    pub(super) turn_rate: Vec3A,
    /// The twists at its two ends, as if the body's inertia stayed as it is at the start.
    pub(super) start: Twist,
    pub(super) end: Twist,
}

impl Twist {
    pub(super) const ZERO: Self = Self { velocity: Vec3A::ZERO, spin: Vec3A::ZERO };

    #[inline(always)]
    pub(super) const fn new(velocity: Vec3, spin: Vec3) -> Self {
        Self { velocity: velocity.aligned(), spin: spin.aligned() }
    }

    /// The velocity of the point at `arm` from the centre of mass.
    #[inline]
    pub(super) fn at(&self, arm: Vec3A) -> Vec3A {
        self.velocity + self.spin.cross(arm)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, mobility: &Mobility, arm: Vec3A, impulse: Vec3A) {
        self.velocity += impulse * mobility.linear;
        self.spin += mobility.angular * arm.cross(impulse);
    }
}

impl Path {
    pub(super) const STILL: Self = Self::steady(0.0, Twist::ZERO);

    /// A move with no acceleration.
    #[inline]
    pub(super) const fn steady(time: f32, twist: Twist) -> Self {
        Self { time, travel: twist.velocity, turn_rate: twist.spin, start: twist, end: twist }
    }

    /// The mean velocity and spin.
    #[inline]
    pub(super) const fn chord(&self) -> Twist {
        Twist { velocity: self.travel, spin: self.turn_rate }
    }

    /// Makes the chord that of a steady acceleration from `start` to `end`.
    #[inline]
    pub(super) fn average(&mut self) {
        self.travel = (self.start.velocity + self.end.velocity) * 0.5;
        self.turn_rate = (self.start.spin + self.end.spin) * 0.5;
    }

    /// The displacement, and the turn as a scaled axis, in `duration` seconds along the chord.
    #[inline(always)]
    pub(super) fn over(&self, duration: f32) -> (Vec3, Vec3) {
        ((self.travel * duration).packed(), (self.turn_rate * duration).packed())
    }

    /// The share of the path that lies before `time`.
    #[inline]
    fn fraction_at(&self, time: f32, step: &Step<'_>) -> f32 {
        if time > self.time { (time - self.time) / (step.dt - self.time) } else { 0.0 }
    }

    /// The twist at `time`. Two bodies' twists at one time have exactly the pair's momentum.
    #[inline]
    pub(super) fn twist_at_time(&self, time: f32, step: &Step<'_>) -> Twist {
        let (Self { start, end, .. }, fraction) = (self, self.fraction_at(time, step));
        Twist {
            velocity: start.velocity.lerp(end.velocity, fraction),
            spin: start.spin.lerp(end.spin, fraction),
        }
    }

    /// The twist at the place that the chord reaches at `time`, such that energy is exact there.
    ///
    /// The chord cuts inside the parabola, so the velocity at the same *time* would be slightly too
    /// slow for the height, and a perfectly elastic ball would lose 5% in a thousand bounces. Along
    /// the acceleration we use `v² = u² + 2 a s` instead.
    pub(super) fn twist_at_place(&self, time: f32, step: &Step<'_>) -> Twist {
        let mut twist = self.twist_at_time(time, step);
        let gain = (self.end.velocity - self.start.velocity).packed();
        if let Some(along) = gain.try_normalize().map(Vec3::aligned) {
            let (u, w) = (self.start.velocity.dot(along), self.end.velocity.dot(along));
            let speed = sqrt(max(u * u + (w - u) * (w + u) * self.fraction_at(time, step), 0.0));
            let speed = if u + w < 0.0 { -speed } else { speed };
            twist.velocity += along * (speed - twist.velocity.dot(along));
        }
        twist
    }
}

impl Body {
    #[inline]
    pub(super) fn twist(&self) -> Twist {
        Twist::new(self.velocity(), self.spin())
    }

    /// `twist` within this body's limits. Only a ball can be swept through half a turn or more.
    #[inline]
    pub(super) fn limited(&self, twist: Twist, step: &Step<'_>) -> Twist {
        let max_spin = if self.definition.is_ball || self.is_mover() {
            MAX_SPIN
        } else {
            MAX_TUMBLE / step.dt
        };
        Twist {
            velocity: twist.velocity.clamp_length(MAX_SPEED),
            spin: twist.spin.clamp_length(max_spin),
        }
    }

    #[inline]
    pub(super) fn set_twist(&mut self, twist: Twist, step: &Step<'_>) {
        let Twist { velocity, spin } = self.limited(twist, step);
        (self.state.motion.velocity, self.state.motion.spin) = (velocity.packed(), spin.packed());
    }

    /// Whether its spin wanders when it flies freely.
    #[inline]
    pub(super) fn tumbles(&self) -> bool {
        !self.definition.mass.is_round() && self.definition.def.locked_axes == [false; 3]
    }

    /// The spin that keeps its angular momentum as it turns to `rotation`. Contacts decide that turn
    /// rather than Euler's equations, so the spin is cut back if it would gain energy.
    fn spin_after_turning(&self, spin: Vec3, rotation: Quat) -> Vec3 {
        let (mass, from) = (&self.definition.mass, self.state.motion.rotation);
        let momentum = from * (mass.inertia() * (from.inverse() * spin));
        let turned = mass.spin_change(rotation, momentum);
        let (before, after) = (spin.dot(momentum), turned.dot(momentum));
        if after > before { turned * sqrt(max(before / after, 0.0)) } else { turned }
    }

    /// Its centre of mass less its origin.
    #[inline]
    pub(super) fn center_offset(&self) -> Vec3 {
        self.definition.mass.world_center(&Pose::new(Vec3::ZERO, self.state.motion.rotation))
    }

    /// The velocity that makes the queued shift in one tick.
    #[inline]
    pub(super) fn shift_velocity(&self, step: &Step<'_>) -> Vec3A {
        (self.state.pushes.shift.aligned() / step.dt).clamp_length(MAX_SPEED)
    }
}

impl BodySlot {
    /// Plans the whole tick from the body's motion, with nothing in its way.
    #[inline(always)]
    pub(super) fn plan_free(&mut self, step: &Step<'_>) {
        self.plan_free_from(0.0, step);
        if !self.body.state.pushes.shift.is_zero() {
            self.scratch.path.travel += self.body.shift_velocity(step);
        }
    }

    /// Plans the rest of the tick from the body's motion at `time`, with nothing in its way.
    #[inline(always)]
    pub(super) fn plan_free_from(&mut self, time: f32, step: &Step<'_>) {
        let (body, duration) = (&self.body, step.dt - time);
        let (def, mass, state) = (&body.definition.def, &body.definition.mass, &body.state);
        let linear = step.config.gravity.aligned() * def.gravity_scale
            + state.pushes.force.aligned() * mass.inverse_mass();
        let accelerations = [linear, body.spin_change(state.pushes.torque.aligned())];
        let damping = [def.linear_damping, def.angular_damping];
        let [velocity, spin] = accelerate(&state.motion, accelerations, damping, duration);
        let path = &mut self.scratch.path;
        *path = Path { end: Twist { velocity, spin }, ..Path::steady(time, body.twist()) };
        path.average();
        if !body.definition.is_ball {
            self.plan_tumble(duration, step);
        }
    }

    /// Limits a free path's spin, and lets it wander as Euler's equations say.
    fn plan_tumble(&mut self, duration: f32, step: &Step<'_>) {
        let (body, path) = (&self.body, &mut self.scratch.path);
        (path.start, path.end) = (body.limited(path.start, step), body.limited(path.end, step));
        path.average();
        if body.tumbles() && duration > 0.0 {
            let (from, mean_spin) = (body.state.motion.rotation, path.turn_rate.packed());
            let (rotation, spin) = tumble(&body.definition.mass, from, mean_spin, duration);
            self.scratch.tumbled = (rotation, path.end.spin.packed() + (spin - mean_spin));
            let turn = (rotation * from.inverse()).to_scaled_axis();
            path.turn_rate = (turn / duration).clamp_length(2.0 * mean_spin.length()).aligned();
        }
    }

    /// Moves the body along its path up to `time`, where the path gives it `twist`. Returns the twist
    /// that it then has. A mover stays on its path, whatever it hits.
    #[inline(always)]
    pub(super) fn advance_to(&mut self, time: f32, mut twist: Twist, step: &Step<'_>) -> Twist {
        let (body, path) = (&mut self.body, &mut self.scratch.path);
        if time > path.time && !body.is_mover() {
            let (displacement, turn) = path.over(time - path.time);
            zones::cross(body, displacement, step);
            let rotation = body.state.motion.rotation.turned(turn);
            if body.tumbles() {
                twist.spin = body.spin_after_turning(twist.spin.packed(), rotation).aligned();
            }
            place(&mut body.state.motion, &body.definition.mass, displacement, rotation);
            path.time = time;
        }
        twist
    }

    /// The body's pose at `time`, which is no earlier than its clock, and its move from then on.
    /// Both are relative to `origin`.
    pub(super) fn move_from(&self, time: f32, origin: Position, step: &Step<'_>) -> (Pose, Sweep) {
        let (path, mass) = (&self.scratch.path, &self.body.definition.mass);
        let mut motion = self.body.motion();
        motion.position = (motion.position - origin).into();
        if time > path.time {
            let (displacement, turn) = path.over(time - path.time);
            let rotation = motion.rotation.turned(turn);
            place(&mut motion, mass, displacement, rotation);
        }
        let (pose, (path, turn)) =
            (motion.pose().relative_to(Position::ORIGIN), path.over(step.dt - time));
        // However a ball turns, it stays the same shape.
        let turn = if self.body.definition.is_ball { Vec3::ZERO } else { turn };
        (pose, Sweep { pivot: mass.world_center(&pose), path, turn })
    }

    /// The displacement of the centre of mass from here to the end of the path.
    #[inline]
    pub(super) fn remaining_move(&self, step: &Step<'_>) -> Vec3 {
        self.scratch.path.over(step.dt - self.scratch.path.time).0
    }

    #[inline]
    pub(super) fn remaining_extent(&self, step: &Step<'_>) -> Extent {
        let (body, mass) = (&self.body, &self.body.definition.mass);
        let mut reach = body.bounding_radius() + self.scratch.slop;
        if !mass.is_round() {
            // The origin swings about the centre of mass.
            reach += mass.center().length()
                * min(self.scratch.path.turn_rate.packed().length() * step.dt, 2.0);
        }
        Extent::of_move(body.position().to_vec3(), self.remaining_move(step), reach)
    }
}
