//! The start and the end of each body's move.

use super::path::{Path, Twist};
use super::sleep::Rest;
use super::{Step, contacts, zones};
use crate::dynamics::place;
use crate::math::{Vec3, WorldPose};
use crate::world::broad_phase::Extent;
use crate::world::mobility::Mobility;
use crate::world::state::Pushes;
use crate::world::tolerance::{SEARCH_MARGIN, slop};
use crate::world::{Body, BodySlot, EventKind};

/// Plans each body's path as if it were alone in the level, which most turn out to be.
#[inline]
pub(super) fn begin_all(slots: &mut [BodySlot], step: &Step<'_>) {
    for (index, slot) in slots.iter_mut().enumerate() {
        let (body, scratch) = (&mut slot.body, &mut slot.scratch);
        body.events.clear();
        body.previous = Some(body.pose());
        scratch.contacts.clear();
        (scratch.support, scratch.ground, scratch.sunk, scratch.impacts) =
            (None, Vec3::ZERO, 0.0, 0);
        (scratch.is_constrained, scratch.is_crowded) = (false, false);
        (scratch.is_halted, scratch.is_clear) = (false, true);
        scratch.slop = slop(body.position().to_vec3(), body.definition.inner_radius);
        scratch.rest = Rest::new(index, body.is_asleep());

        if body.is_out_of_bounds() {
            scratch.extent = Extent::NOTHING;
            continue;
        } else if body.is_mover() {
            begin_mover(slot, step);
        } else if body.is_asleep() && body.state.pushes == Pushes::NONE && step.allows_sleep {
            scratch.path = Path::STILL;
        } else {
            if body.is_asleep() {
                body.state.wake();
                scratch.rest = Rest::new(index, false);
            }
            begin_free(slot, step);
        }
        slot.scratch.extent = slot.remaining_extent(step);
    }
}

#[inline]
fn begin_free(slot: &mut BodySlot, step: &Step<'_>) {
    let body = &mut slot.body;
    let Pushes { impulse, spin_change, .. } = body.state.pushes;
    if !(impulse.is_zero() && spin_change.is_zero()) {
        let velocity = body.velocity() + impulse * body.mass_properties().inverse_mass();
        body.set_twist(Twist::new(velocity, body.spin() + spin_change), step);
        body.state.pushes.impulse = Vec3::ZERO;
    }
    slot.plan_free(step);
    let free_travel = slot.scratch.path.travel;
    contacts::gather_level(slot, step);

    match slot.scratch.contacts.as_slice() {
        [] => {}
        [only] if slot.body.definition.is_ball && slot.body.state.pushes.shift.is_zero() => {
            slot.lean_on(&only.as_support(), step);
            let bend = (slot.scratch.path.travel - free_travel) * step.dt;
            slot.scratch.is_clear &= bend.length_squared() <= SEARCH_MARGIN * SEARCH_MARGIN;
        }
        _ => slot.scratch.is_constrained = true,
    }
}

fn begin_mover(slot: &mut BodySlot, step: &Step<'_>) {
    let (body, scratch) = (&mut slot.body, &mut slot.scratch);
    let (from, (_, to)) = (body.pose(), next_on_path(body, step));
    let turn = if from.rotation == to.rotation {
        Vec3::ZERO
    } else {
        (to.rotation * from.rotation.inverse()).to_scaled_axis()
    };
    body.set_twist(Twist::new((to.position - from.position) / step.dt, turn / step.dt), step);
    scratch.path = Path::steady(0.0, body.twist());
    (scratch.mobility, scratch.center_offset) = (Mobility::FIXED, Vec3::ZERO);
    scratch.rest.was_asleep &= from == to;
    body.state.is_asleep = from == to;
}

/// A mover's clock and pose at the end of the tick.
fn next_on_path(mover: &Body, step: &Step<'_>) -> (u32, WorldPose) {
    mover.next_on_path(step.pool, mover.state.pushes.trigger)
}

/// Takes each body to the end of its path.
#[inline]
pub(super) fn end_all(slots: &mut [BodySlot], step: &Step<'_>) {
    for slot in slots {
        if slot.body.is_mover() {
            let (clock, WorldPose { position, rotation }) = next_on_path(&slot.body, step);
            let state = &mut slot.body.state;
            (state.clock, state.motion.position, state.motion.rotation) =
                (clock, position, rotation);
            state.motion = state.motion.tidied();
        } else if slot.body.is_asleep() {
            zones::conclude(&mut slot.body, step);
        } else if !slot.body.is_out_of_bounds() {
            end_free(slot, step);
        }
        slot.body.state.pushes = Pushes::NONE;
    }
}

#[inline]
fn end_free(slot: &mut BodySlot, step: &Step<'_>) {
    let mut end = slot.scratch.path.end;
    if slot.body.tumbles() && slot.scratch.impacts == 0 && !slot.scratch.is_constrained {
        let (displacement, body, (rotation, spin)) =
            (slot.remaining_move(step), &mut slot.body, slot.scratch.tumbled);
        zones::cross(body, displacement, step);
        place(&mut body.state.motion, &body.definition.mass, displacement, rotation);
        end.spin = spin.aligned();
    } else {
        end = slot.advance_to(step.dt, end, step);
    }
    let body = &mut slot.body;
    (body.state.motion.velocity, body.state.motion.spin) =
        (end.velocity.packed(), end.spin.packed());
    zones::conclude(body, step);

    let state = &mut body.state;
    state.motion = state.motion.tidied();
    state.ground = slot.scratch.ground.flushed();
    state.is_jammed = slot.scratch.is_jammed();
    if !step.config.bounds.contains(state.motion.position) {
        state.motion.position = state.motion.position.limited();
        state.is_out_of_bounds = true;
        body.events.record(None, EventKind::OutOfBounds);
    }
}
