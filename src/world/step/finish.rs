//! Takes each body to the end of its move.

use super::context::Step;
use super::joints::Joints;
use super::moves::{Flags, Move, Plan};
use super::scene::Scene;
use super::{sleep, zones};
use crate::dynamics::{Motion, place};
use crate::math::{Vec3, WorldPose};
use crate::world::event_log::{LogWriter, Topic};
use crate::world::state::Status;
use crate::world::tolerance::MAX_IMPACTS;
use crate::world::{Body, Limit};

/// Each limit, with the flag of a body that has passed it.
const LIMITS: [(Flags, Limit); 5] = [
    (Flags::LOST_HIT, Limit::Hits),
    (Flags::LOST_ZONE, Limit::Zones),
    (Flags::GHOST, Limit::Impacts),
    (Flags::NEWLY_SWAMPED, Limit::Overlaps),
    (Flags::LOST_SENSOR, Limit::Sensors),
];

/// `broken` has the joints, if any has just broken.
#[inline]
pub(super) fn end_moves(
    scene: &mut Scene<'_, '_>,
    broken: Option<&Joints<'_>>,
    log: &mut LogWriter<'_>,
    step: &Step<'_>,
) {
    for (slot, (body, planned)) in scene.bodies.iter_mut().zip(scene.moves.iter_mut()).enumerate() {
        if body.is_mover() {
            end_kinematic(body, planned, log, step);
        } else if !planned.is(Flags::AT_REST) {
            end_dynamic(body, planned, log, step);
        } else if !body.is_out_of_bounds() || body.is_waiting() {
            zones::stay(body, log);
        }
        let broken = broken.map_or(0, |joints| joints.newly_broken(slot));
        if broken != 0 || LIMITS.iter().any(|&(flag, _)| planned.is(flag)) {
            report_mishaps(body, planned, broken, log);
        }
        body.state.pushes.spend();
    }
}

#[cold]
fn report_mishaps(body: &Body, planned: &Move, broken_joints: u8, log: &mut LogWriter<'_>) {
    let passed = LIMITS.into_iter().filter(|&(flag, _)| planned.is(flag));
    log.mishaps(body.id, passed.map(|(_, limit)| limit), broken_joints);
}

fn end_kinematic(body: &mut Body, planned: &mut Move, log: &mut LogWriter<'_>, step: &Step<'_>) {
    zones::cross(body, planned, step.dt, step);
    let (clock, WorldPose { position, rotation }) =
        body.next_on_path(step.parts, body.state.pushes.trigger);
    let state = &mut body.state;
    (state.clock, state.motion.position, state.motion.rotation) = (clock, position, rotation);
    zones::conclude(body, planned, log, step);
    body.state.motion = body.state.motion.tidied();
    // It may have been dynamic until this tick.
    if body.state.is(Status::TOUCHES_LEVEL) {
        log.note(body.id, Topic::PartedFromLevel, 0);
    }
    body.state.set(Status::DYNAMIC, false);
    body.state.ground = Vec3::ZERO;
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn end_dynamic(body: &mut Body, planned: &mut Move, log: &mut LogWriter<'_>, step: &Step<'_>) {
    zones::cross(body, planned, step.dt, step);
    let mut end = planned.end;
    if let Plan::Tumbling { spin_change } = planned.plan {
        let turn = planned.mean.spin * (step.dt - planned.time);
        let rotation = body.state.motion.rotation.turned(turn.packed());
        let displacement =
            body.definition.def.locks.free_part(planned.displacement_until(step.dt)).packed();
        place(&mut body.state.motion, &body.definition.mass, displacement, rotation);
        end.spin += spin_change.aligned();
    } else {
        end = planned.advance(body, step.dt, end);
    }
    let (velocity, spin) =
        (body.definition.def.locks.free_part(end.velocity).packed(), end.spin.packed());
    body.state.motion = Motion { velocity, spin, ..body.state.motion }.tidied();
    zones::conclude(body, planned, log, step);

    let state = &mut body.state;
    state.ground = planned.ground.flushed();
    state.end_move(planned.is(Flags::JAMMED), planned.counts.impacts >= MAX_IMPACTS);
    state.set(Status::SWAMPED, planned.is(Flags::SWAMPED));
    if planned.is(Flags::TOUCHES_LEVEL) != state.is(Status::TOUCHES_LEVEL) {
        state.set(Status::TOUCHES_LEVEL, !state.is(Status::TOUCHES_LEVEL));
        let topic = if state.is(Status::TOUCHES_LEVEL) {
            Topic::TouchedLevel
        } else {
            Topic::PartedFromLevel
        };
        log.note(body.id, topic, 0);
    }
    if !step.config.bounds.contains(state.motion.position) {
        state.motion.position = state.motion.position.limited();
        state.set(Status::OUT_OF_BOUNDS, true);
        log.note(body.id, Topic::OutOfBounds, 0);
    } else if step.allows_sleep {
        sleep::count_stillness(body, planned, step);
    }
}
