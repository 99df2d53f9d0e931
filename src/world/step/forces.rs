//! Integrates forces, which gives each body the move that it would make alone.

use super::ball;
use super::context::Step;
use super::moves::{Flags, Move, Plan};
use super::scene::Scene;
use super::twist::Twist;
use crate::dynamics::{accelerate, tumble};
use crate::geometry::{Level, LevelCache};
use crate::math::{Vec3, Vec3A, max};
use crate::world::Body;
use crate::world::broad_phase::Bounds;
use crate::world::definition::BodyClass;
use crate::world::state::{Pushes, Status};

/// Starts every body's tick, and gives the broad phase its box.
#[inline]
pub(super) fn plan_free_moves(scene: &mut Scene<'_, '_>, step: &Step<'_>) {
    for (slot, (body, planned)) in scene.bodies.iter_mut().zip(scene.moves.iter_mut()).enumerate() {
        (body.previous, body.has_previous, body.has_stepped) = (body.pose(), true, true);
        *planned = Move::still(slot);
        if body.is_out_of_bounds() {
            planned.flags = Flags::AT_REST;
            scene.broad_phase.set(slot, &Bounds::NOTHING);
            continue;
        } else if body.is_mover() {
            begin_kinematic(body, planned, step);
        } else if body.stays_asleep(step.level) && step.allows_sleep {
            planned.flags = Flags::AT_REST;
            continue;
        } else {
            begin_dynamic(
                body,
                planned,
                (step.level_of(slot), &mut scene.level_caches[slot]),
                step,
            );
        }
        if planned.is(Flags::BUSY) {
            scene.busy.push(slot);
        }
        scene.broad_phase.set(slot, &planned.swept_bounds(body, step));
    }
    scene.broad_phase.refit();
}

/// Starts the tick of a body that is awake, or is being woken.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn begin_dynamic(
    body: &mut Body,
    planned: &mut Move,
    level: (&Level<'_>, &mut LevelCache),
    step: &Step<'_>,
) {
    if body.is_asleep() {
        body.state.wake();
    }
    let locks = body.definition.def.locks;
    if locks.translation_bits() != 0 {
        // The body is all but immovable along a locked axis, so a speed that the host gave it there would ram anything.
        body.state.motion.velocity = locks.free_part(body.velocity().aligned()).packed();
    }
    let Pushes { impulse, spin_change, .. } = body.state.pushes;
    if !(impulse.is_zero() && spin_change.is_zero()) {
        let velocity = impulse.aligned() * body.mass_properties().inverse_mass();
        body.set_twist(body.twist() + Twist { velocity, spin: spin_change.aligned() }, step);
        body.state.pushes.impulse = Vec3::ZERO;
    }
    planned.plan_free(body, step);
    if !body.state.pushes.shift.is_zero() {
        planned.mean.velocity += body.shift_velocity(step);
    }
    if body.is_ball() {
        ball::meet_level(body, planned, level, step);
    } else if !body.is_sensor() {
        planned.flags |= Flags::NEAR_LEVEL | Flags::SWEEPS_LEVEL | Flags::BUSY;
    }
    planned.flags |= Flags::BUSY.when(body.has_old_contacts())
        | (Flags::BUSY | Flags::OWNS_PAIRS).when(body.state.is(Status::SWAMPED));
}

fn begin_kinematic(body: &mut Body, planned: &mut Move, step: &Step<'_>) {
    let (from, (clock, to)) =
        (body.pose(), body.next_on_path(step.parts, body.state.pushes.trigger));
    let earlier_velocity = body.velocity();
    let turn = if from.rotation == to.rotation {
        Vec3::ZERO
    } else {
        (to.rotation * from.rotation.inverse()).to_scaled_axis()
    };
    let [velocity, spin] = [to.position - from.position, turn].map(|it| it.aligned() / step.dt);
    body.set_twist(Twist { velocity, spin }, step);
    planned.coast(body.twist());
    if from.position != to.position {
        let later = body.after_on_path(step.parts, clock, false).1;
        let (velocity, later_velocity) =
            (body.velocity(), (later.position - to.position) / step.dt);
        let change = steady_change(velocity - earlier_velocity, later_velocity - velocity);
        planned.plan = Plan::Kinematic { acceleration: change / step.dt };
    }
    // One that has only just stopped still wakes what it touches.
    // One that was dynamic until now gives up its contacts in this tick, whether or not anything is near it.
    planned.flags = match body.has_old_contacts() {
        true => Flags::BUSY,
        false => Flags::AT_REST.when(from == to && body.is_asleep()),
    };
    if from == to {
        body.state.set(Status::ASLEEP, true);
    } else {
        body.state.wake();
    }
}

/// The part of a change that goes on from one tick to the next: the smaller of the two, if they
/// agree. So a smooth mover has its true acceleration, and one that starts at full speed has none.
fn steady_change(before: Vec3, after: Vec3) -> Vec3 {
    match before.dot(after) > 0.0 {
        true if before.length_squared() < after.length_squared() => before,
        true => after,
        false => Vec3::ZERO,
    }
}

impl Move {
    /// Plans the rest of the tick from the body's motion, with nothing in its way.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn plan_free(&mut self, body: &Body, step: &Step<'_>) {
        self.end = body.free_twist(step.dt - self.time, step);
        (self.mean, self.plan) = ((body.twist() + self.end) * 0.5, Plan::Free);
        if !body.is_ball() {
            self.limit_spin(body, step);
        }
    }

    fn limit_spin(&mut self, body: &Body, step: &Step<'_>) {
        self.end = body.limited(self.end, step);
        self.mean = (body.limited(body.twist(), step) + self.end) * 0.5;
        if body.definition.class == BodyClass::Tumbling && body.is_flying(self) {
            self.plan_tumble(body, step.dt - self.time);
        }
    }

    /// Lets a free move's spin wander as Euler's equations say.
    fn plan_tumble(&mut self, body: &Body, duration: f32) {
        if duration > 0.0 {
            let (from, mean_spin) = (body.state.motion.rotation, self.mean.spin.packed());
            let (rotation, spin) = tumble(&body.definition.mass, from, mean_spin, duration);
            let turn = (rotation * from.inverse()).to_scaled_axis();
            self.mean.spin = (turn / duration).clamp_length(2.0 * mean_spin.length()).aligned();
            self.plan = Plan::Tumbling { spin_change: spin - mean_spin };
        }
    }
}

impl Body {
    /// Whether the last tick has left it something that only the narrow phase clears.
    #[inline]
    fn has_old_contacts(&self) -> bool {
        !self.state.contacts.is_empty() || self.is_crushed()
    }

    /// From gravity and the queued force, in m/s².
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn acceleration(&self, step: &Step<'_>) -> Vec3A {
        self.gravity_field(step.config).aligned() * self.definition.def.gravity_scale
            + self.state.pushes.force.aligned() * self.definition.mass.inverse_mass()
    }

    /// How fast those speed it towards a surface with this normal, or zero. A mover feels neither.
    #[inline]
    pub(super) fn pull_against(&self, normal: Vec3, step: &Step<'_>) -> f32 {
        if self.is_mover() { 0.0 } else { max(-self.acceleration(step).dot(normal.aligned()), 0.0) }
    }

    /// The twist that forces and damping alone would give it in `duration` seconds.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn free_twist(&self, duration: f32, step: &Step<'_>) -> Twist {
        let (def, pushes) = (&self.definition.def, &self.state.pushes);
        let accelerations = [self.acceleration(step), self.spin_change(pushes.torque.aligned())];
        let damping = [def.linear_damping, def.angular_damping];
        let [velocity, spin] = accelerate(&self.state.motion, accelerations, damping, duration);
        Twist { velocity, spin }
    }

    /// Whether it is worth working out how it would tumble. If it held a contact in the last tick
    /// the solver is likely to plan its move, and after an impact the contact bends it.
    #[inline]
    fn is_flying(&self, planned: &Move) -> bool {
        self.state.contacts.is_empty() && planned.counts.course_changes == 0
    }
}

/// Starts the tick of a sleeper that has just been listed as busy.
pub(super) fn start_woken(scene: &mut Scene<'_, '_>, slot: usize, step: &Step<'_>) {
    let level = (step.level_of(slot), &mut scene.level_caches[slot]);
    begin_dynamic(&mut scene.bodies[slot], &mut scene.moves[slot], level, step);
    scene.moves[slot].flags |= Flags::NEAR_SLEEPER | Flags::OWNS_PAIRS | Flags::SWEEPS_BODIES;
    scene.cover_move(slot, step);
}
