//! A body's move for the rest of a tick.

use core::ops::{BitOr, BitOrAssign};

use super::context::Step;
use super::twist::Twist;
use crate::dynamics::{MAX_SPEED, MAX_SPIN, MAX_TUMBLE, place};
use crate::geometry::Sweep;
use crate::math::{Pose, Position, Quat, Vec3, Vec3A, max, min, sqrt};
use crate::world::Body;
use crate::world::broad_phase::Bounds;
use crate::world::definition::BodyClass;
use crate::world::tolerance::SLOP;

/// A surface of the level that a ball touches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    pub(super) normal: Vec3,
    pub(super) gap: f32,
    pub(super) friction: f32,
}

/// A move from the body's pose to the end of the tick, straight and about a fixed axis.
///
/// Each body has its own clock: its pose is the one at `time`, and is brought forward only by its
/// own impacts. So a collision elsewhere does not even change the rounding of its move.
#[derive(Clone, Copy, Debug)]
pub(in crate::world) struct Move {
    /// The mean velocity and spin, with any correction of penetration. The sweep follows this chord.
    pub(super) mean: Twist,
    /// The velocity and spin at the end of the tick.
    pub(super) end: Twist,
    pub(super) plan: Plan,
    /// What will become the state's `ground`.
    pub(super) ground: Vec3,
    /// Seconds into the tick.
    pub(super) time: f32,
    /// How deep the body is known to be in the level. Its sweep allows that much more.
    pub(super) penetration: f32,
    /// How many times its own inertia the solver adds to it, because it is squeezed.
    pub(super) added_inertia: f32,
    /// The slot of a body of the same island. Following these leads to one that names itself.
    pub(super) island: u32,
    pub(super) flags: Flags,
    pub(super) counts: Counts,
}

/// How a move came about, which says how the velocity changes along it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Plan {
    /// Forces take it steadily from the body's velocity to the end's.
    Free,
    /// As that, for a body whose spin also wanders by `spin_change` on the way.
    Tumbling { spin_change: Vec3 },
    /// As that, for a ball that forces press on one surface of the level.
    Supported(Support),
    /// It is the end's throughout, since the whole tick's forces have been spent.
    Steady,
    /// As that, for a mover. Its riders feel its velocity change at this rate about the mean.
    Kinematic { acceleration: Vec3 },
}

/// What a body has used of its quotas in this tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counts {
    pub(super) manifolds: u8,
    pub(super) hits: u8,
    /// The impacts that counted against it.
    pub(super) impacts: u8,
    /// How often an impact has changed its move.
    pub(super) course_changes: u16,
    /// How often it has slid along the level since another body last changed its move.
    pub(super) slides: u8,
    /// The zones that it has entered.
    pub(super) zones: u8,
    /// Which of the solver's counts of sub-steps its island takes.
    pub(super) effort: u8,
}

/// What the phases have found out about a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Flags(u32);

impl Flags {
    pub(super) const NONE: Self = Self(0);
    /// It is in the list of busy bodies.
    pub(super) const BUSY: Self = Self(1 << 0);
    /// It does not move in this tick: it is asleep or out of bounds, or is a mover that stands.
    pub(super) const AT_REST: Self = Self(1 << 1);
    /// Its box overlaps a sleeping body's.
    pub(super) const NEAR_SLEEPER: Self = Self(1 << 2);
    /// It owns a pair that may be touching.
    pub(super) const OWNS_PAIRS: Self = Self(1 << 3);
    /// The narrow phase has yet to find its manifolds with the level.
    pub(super) const NEAR_LEVEL: Self = Self(1 << 4);
    pub(super) const TOUCHES_LEVEL: Self = Self(1 << 5);
    /// It rests against a bumper, which is due to kick it.
    pub(super) const ON_BUMPER: Self = Self(1 << 6);
    /// The contact solver plans its move.
    pub(super) const SOLVED: Self = Self(1 << 7);
    /// It is deep inside a body that it has a contact with.
    pub(super) const BURIED: Self = Self(1 << 8);
    /// Its move must be swept against the level, and against other bodies.
    pub(super) const SWEEPS_LEVEL: Self = Self(1 << 9);
    pub(super) const SWEEPS_BODIES: Self = Self(1 << 10);
    /// It can give way no more. Other ghosts of about its mass pass into it.
    pub(super) const GHOST: Self = Self(1 << 11);
    /// Movers' sweeps pass into it.
    pub(super) const IGNORES_MOVERS: Self = Self(1 << 12);
    /// Its move was cut short.
    pub(super) const JAMMED: Self = Self(1 << 13);
    /// A ghost that the sweeps of much heavier bodies also pass into.
    pub(super) const OVERRUN: Self = Self(1 << 14);
    /// A mover presses it against the level or another mover.
    pub(super) const PINCHED: Self = Self(1 << 15);
    pub(super) const NEWLY_CRUSHED: Self = Self(1 << 16);
    /// It touches a conveyor or a mover that is moving, or a joint drives it.
    pub(super) const CARRIED: Self = Self(1 << 17);
    /// The level or a mover bears it. On an island's root, that holds for some member.
    pub(super) const ANCHORED: Self = Self(1 << 18);
    /// On an island's root: some member is not ready to sleep, or is not quite motionless.
    pub(super) const RESTLESS: Self = Self(1 << 19);
    pub(super) const DRIFTING: Self = Self(1 << 20);
    /// Its record holds the bodies that it had contacts with before the solver ran.
    pub(super) const HAS_OLD_PARTNERS: Self = Self(1 << 21);
    /// Its record holds its place in the impact queue, and what backs it.
    pub(super) const HAS_WATCH: Self = Self(1 << 22);
    /// Its record holds the bodies whose manifolds it had no room for.
    pub(super) const HAS_SURPLUS: Self = Self(1 << 23);
    /// It has a manifold with a mover.
    pub(super) const BY_MOVER: Self = Self(1 << 24);
    /// It is buried in so many bodies that it drifts out through them all.
    pub(super) const SWAMPED: Self = Self(1 << 25);
    /// On an island's root: the solver corrects the island's positions.
    pub(super) const CORRECTED: Self = Self(1 << 26);
    /// The events had no room for one of its hits.
    pub(super) const LOST_HIT: Self = Self(1 << 27);
    /// It had no room for a zone that it met.
    pub(super) const LOST_ZONE: Self = Self(1 << 28);
    pub(super) const NEWLY_SWAMPED: Self = Self(1 << 29);
    /// It owns a new manifold with a body, which closes fast enough to be a hit.
    pub(super) const STRUCK: Self = Self(1 << 30);
    /// It had no room for a sensor that it met.
    pub(super) const LOST_SENSOR: Self = Self(1 << 31);

    /// Whether any of these is set.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    #[inline]
    pub(super) const fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::NONE }
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Move {
    pub(in crate::world) const STILL: Self = Self::still(0);

    /// The move of the body in `slot` before anything is known of it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn still(slot: usize) -> Self {
        Self {
            mean: Twist::ZERO,
            end: Twist::ZERO,
            plan: Plan::Steady,
            ground: Vec3::ZERO,
            time: 0.0,
            penetration: 0.0,
            added_inertia: 0.0,
            island: slot as u32,
            flags: Flags::NONE,
            counts: Counts {
                manifolds: 0,
                hits: 0,
                impacts: 0,
                course_changes: 0,
                slides: 0,
                zones: 0,
                effort: 0,
            },
        }
    }

    /// Whether any of these flags is set.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn is(&self, flags: Flags) -> bool {
        self.flags.has(flags)
    }

    #[inline]
    pub(super) const fn clear(&mut self, flags: Flags) {
        self.flags.0 &= !flags.0;
    }

    /// Makes it a move with no acceleration.
    #[inline]
    pub(super) const fn coast(&mut self, twist: Twist) {
        (self.mean, self.end, self.plan) = (twist, twist, Plan::Steady);
    }

    /// Changes its chord and its end. A tumbling body then turns about a fixed axis, as it is swept.
    #[inline]
    pub(super) const fn bend(&mut self, mean: Twist, end: Twist) {
        (self.mean, self.end) = (mean, end);
        if matches!(self.plan, Plan::Tumbling { .. }) {
            self.plan = Plan::Free;
        }
    }

    /// Makes other bodies' impacts with it out of date, and has it swept again.
    #[inline]
    pub(super) fn note_course_change(&mut self) {
        self.flags |= Flags::SWEEPS_LEVEL | Flags::SWEEPS_BODIES;
        self.counts.course_changes = self.counts.course_changes.saturating_add(1);
    }

    /// Notes a surface that pushed the body.
    #[inline]
    pub(super) fn pushed_along(&mut self, body: &Body, normal: Vec3, step: &Step<'_>) {
        let up = body.up_in(step.config);
        if normal.dot(up) > self.ground.dot(up) {
            self.ground = normal;
        }
    }

    /// How much faster a solved body closes on a surface with this normal, because it was given the
    /// rest of the tick's forces at the start. If that speed bounced, a pile could hop for ever.
    #[inline]
    pub(super) fn early_gain(&self, body: &Body, normal: Vec3, step: &Step<'_>) -> f32 {
        if self.is(Flags::SOLVED) {
            body.pull_against(normal, step) * (step.dt - self.time)
        } else {
            0.0
        }
    }

    /// The twist as the move begins.
    #[inline]
    fn start(&self, body: &Body) -> Twist {
        let twist = body.twist();
        match &self.plan {
            Plan::Free | Plan::Tumbling { .. } => twist,
            Plan::Supported(support) => {
                Twist { velocity: twist.velocity.reject_from(support.normal.aligned()), ..twist }
            }
            Plan::Steady | Plan::Kinematic { .. } => self.end,
        }
    }

    /// The share of the move that lies before `time`.
    #[inline]
    fn fraction_at(&self, time: f32, step: &Step<'_>) -> f32 {
        if time > self.time { (time - self.time) / (step.dt - self.time) } else { 0.0 }
    }

    /// The twist at `time`. Two bodies' twists at one time have exactly the pair's momentum.
    #[inline]
    pub(super) fn twist_at_time(&self, body: &Body, time: f32, step: &Step<'_>) -> Twist {
        let start = self.start(body);
        start + (self.end - start) * self.fraction_at(time, step)
    }

    /// The twist at the place that the chord reaches at `time`, such that energy is exact there.
    ///
    /// The chord cuts inside the parabola, so the velocity at the same *time* would be slightly too
    /// slow for the height, and a perfectly elastic ball would lose 5% in a thousand bounces. Along
    /// the acceleration we use `v² = u² + 2 a s` instead.
    pub(super) fn twist_at_place(&self, body: &Body, time: f32, step: &Step<'_>) -> Twist {
        let (mut twist, start) = (self.twist_at_time(body, time, step), self.start(body).velocity);
        if let Some(along) = (self.end.velocity - start).packed().try_normalize() {
            let along = along.aligned();
            let (u, w) = (start.dot(along), self.end.velocity.dot(along));
            let speed = sqrt(max(u * u + (w - u) * (w + u) * self.fraction_at(time, step), 0.0));
            let speed = if u + w < 0.0 { -speed } else { speed };
            twist.velocity += along * (speed - twist.velocity.dot(along));
        }
        twist
    }

    /// The displacement of the centre of mass from the body's clock to `time`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn displacement_until(&self, time: f32) -> Vec3A {
        self.mean.velocity * (time - self.time)
    }

    /// Moves the body up to `time`, where the move gives it `twist`. Returns the twist that it then
    /// has. The caller has dealt with the zones on the way.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn advance(&mut self, body: &mut Body, time: f32, mut twist: Twist) -> Twist {
        if time > self.time {
            let turn = (self.mean.spin * (time - self.time)).packed();
            let rotation = body.state.motion.rotation.turned(turn);
            if body.definition.class == BodyClass::Tumbling {
                twist.spin = body.spin_after_turning(twist.spin, rotation);
            }
            let displacement =
                body.definition.def.locks.free_part(self.displacement_until(time)).packed();
            place(&mut body.state.motion, &body.definition.mass, displacement, rotation);
            self.time = time;
        }
        twist
    }

    /// The body's pose at `time`, relative to `origin`. A time before its clock stands for that.
    #[inline]
    pub(super) fn pose_at(&self, body: &Body, (time, origin): (f32, Position)) -> Pose {
        let mut pose = body.pose().relative_to(origin);
        if time > self.time {
            let pivot =
                pose.position + body.center_offset() + self.displacement_until(time).packed();
            pose.rotation = pose.rotation.turned((self.mean.spin * (time - self.time)).packed());
            pose.position = pivot - body.definition.center_offset(pose.rotation);
        }
        pose
    }

    /// The body's pose at `time`, which is no earlier than its clock, and its sweep from then on.
    /// Both are relative to `origin`.
    #[inline]
    pub(super) fn sweep_from(
        &self,
        body: &Body,
        (time, origin): (f32, Position),
        step: &Step<'_>,
    ) -> (Pose, Sweep) {
        let mut pose = body.pose().relative_to(origin);
        let mut pivot = pose.position + body.center_offset();
        // However a ball turns, it stays the same shape.
        let spin = if body.is_ball() { Vec3A::ZERO } else { self.mean.spin };
        if time > self.time {
            pivot += self.displacement_until(time).packed();
            pose.rotation = pose.rotation.turned((spin * (time - self.time)).packed());
            pose.position = pivot - body.definition.center_offset(pose.rotation);
        }
        let left = step.dt - time;
        (pose, Sweep { pivot: pivot.aligned(), path: self.mean.velocity * left, turn: spin * left })
    }

    /// The box around all that the body touches in the rest of its move.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn swept_bounds(&self, body: &Body, step: &Step<'_>) -> Bounds {
        let definition = &body.definition;
        let mut reach = Vec3A::splat(definition.outer_radius + SLOP);
        if !body.is_ball() {
            let angle = min(self.mean.spin.length() * (step.dt - self.time), 2.0);
            let turned = body.half_extents() + Vec3A::splat(angle * definition.outer_radius);
            // The origin swings about the centre of mass.
            let swing = angle * definition.mass.center().aligned().length();
            reach = reach.min(turned + Vec3A::splat(SLOP)) + Vec3A::splat(swing);
        }
        Bounds::of_move(body.position(), self.displacement_until(step.dt), reach)
    }
}

impl Body {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn twist(&self) -> Twist {
        Twist { velocity: self.velocity().aligned(), spin: self.spin().aligned() }
    }

    /// `twist` within this body's limits. Only a ball can be swept through half a turn or more.
    #[inline]
    pub(super) fn limited(&self, twist: Twist, step: &Step<'_>) -> Twist {
        let max_spin = match self.definition.class {
            BodyClass::Ball | BodyClass::Kinematic => MAX_SPIN,
            _ => MAX_TUMBLE * f32::from(step.config.tick_rate),
        };
        Twist {
            velocity: self.definition.def.locks.free_part(twist.velocity).clamp_length(MAX_SPEED),
            spin: twist.spin.clamp_length(max_spin),
        }
    }

    #[inline]
    pub(super) fn set_twist(&mut self, twist: Twist, step: &Step<'_>) {
        let Twist { velocity, spin } = self.limited(twist, step);
        (self.state.motion.velocity, self.state.motion.spin) = (velocity.packed(), spin.packed());
    }

    /// The spin that keeps its angular momentum as it turns to `rotation`. Contacts decide that turn
    /// rather than Euler's equations, so the spin is cut back if it would gain energy.
    fn spin_after_turning(&self, spin: Vec3A, rotation: Quat) -> Vec3A {
        let (mass, from) = (&self.definition.mass, self.state.motion.rotation);
        let own_spin = from.inverse() * spin;
        let own_momentum = mass.inertia().aligned() * own_spin;
        let later_momentum = (rotation.inverse() * from) * own_momentum;
        let later_spin = mass.inverse_inertia().aligned() * later_momentum;
        let (before, after) = (own_spin.dot(own_momentum), later_spin.dot(later_momentum));
        let turned = rotation * later_spin;
        if after > before { turned * sqrt(max(before / after, 0.0)) } else { turned }
    }

    /// The kinetic energy that it would have with `twist`, in joules.
    pub(super) fn energy_with(&self, twist: Twist) -> f32 {
        let mass = &self.definition.mass;
        let spin = self.state.motion.rotation.inverse() * twist.spin.packed();
        0.5 * (mass.mass() * twist.velocity.length_squared() + spin.dot(mass.inertia() * spin))
    }

    /// Its centre of mass less its origin.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn center_offset(&self) -> Vec3 {
        self.definition.center_offset(self.state.motion.rotation)
    }

    /// Its centre of mass less that of `other`.
    #[inline]
    pub(super) fn center_from(&self, other: &Self) -> Vec3 {
        (self.position() - other.position()) + (self.center_offset() - other.center_offset())
    }

    /// The velocity that makes the queued shift in one tick.
    #[inline]
    pub(super) fn shift_velocity(&self, step: &Step<'_>) -> Vec3A {
        let shift = self.definition.def.locks.free_part(self.state.pushes.shift.aligned());
        (shift / step.dt).clamp_length(MAX_SPEED)
    }
}
