//! Plans the paths of all bodies that have contacts, but for lone balls on one surface.
//!
//! Sequential impulses with soft contacts, in a few sub-steps, each of which
//!
//! 1. adds its share of the external forces, and the impulses of the sub-step before;
//! 2. solves each contact as a stiff, damped spring, which pushes overlaps apart;
//! 3. moves the bodies;
//! 4. solves each contact rigidly, which takes back the speed that the spring added.
//!
//! A spring would also throw apart bodies that were placed inside each other. So it is given only as
//! much overlap as its load explains, and the rest is removed by moving the bodies, at no speed.
//!
//! The number of passes is fixed and bodies go in id order, so bodies that do not touch cannot
//! affect each other, and the solver has no need to find the islands.

use super::constraint::{Constraint, SHARE};
use super::crush::Squeeze;
use super::path::{Path, Twist};
use super::{LEVEL, Step, crush};
use crate::math::{Vec3, Vec3A, max};
use crate::world::BodySlot;
use crate::world::broad_phase::BroadPhase;
use crate::world::slot::pair;
use crate::world::state::WarmStart;
use crate::world::tolerance::{NO_PUSH, SUBSTEPS};

/// Ends the list of constrained bodies.
const END: u32 = u32::MAX;

/// While the solver runs, a path's `end` is the body's twist so far, `start` is what the external
/// forces add in each sub-step, and `travel` and `turn_rate` sum the sub-steps so far. After the
/// sub-steps, `start` holds the velocity of easing out.
pub(super) fn solve(slots: &mut [BodySlot], broad_phase: &mut BroadPhase, step: &Step<'_>) {
    let mut first = END;
    for (index, slot) in slots.iter_mut().enumerate().rev() {
        if slot.scratch.is_constrained {
            prepare_body(slot, step);
            slot.scratch.next_constrained = core::mem::replace(&mut first, index as u32);
        } else if !slot.body.is_asleep() {
            slot.body.state.warm_starts.clear();
            slot.body.state.is_crushed = false;
        }
    }
    if first == END {
        return;
    }
    for_each_body(slots, first, crush::find_blocked);
    for_each_body(slots, first, crush::judge);
    let mut has_excess = false;
    for_each_constraint(slots, first, |constraint| has_excess |= constraint.prepare(step));

    for substep in 0..SUBSTEPS {
        for_each_body(slots, first, |slots, index| {
            let path = &mut slots[index].scratch.path;
            path.end.velocity += path.start.velocity;
            path.end.spin += path.start.spin;
        });
        for_each_constraint(slots, first, |constraint| constraint.warm_start());
        for_each_constraint(slots, first, |constraint| constraint.relax(substep, true, step));
        for_each_body(slots, first, |slots, index| {
            let path = &mut slots[index].scratch.path;
            path.travel += path.end.velocity * SHARE;
            path.turn_rate += path.end.spin * SHARE;
        });
        for_each_constraint(slots, first, |constraint| constraint.relax(substep, false, step));
    }

    for_each_body(slots, first, |slots, index| {
        let velocity = slots[index].body.shift_velocity(step);
        has_excess |= velocity.packed() != Vec3::ZERO;
        slots[index].scratch.path.start = Twist { velocity, spin: Vec3A::ZERO };
    });
    // With no excess and no shift, these passes would change nothing.
    for _ in 0..if has_excess { SUBSTEPS } else { 0 } {
        for_each_constraint(slots, first, |constraint| constraint.ease_out(step));
    }
    for_each_body(slots, first, |slots, index| {
        conclude(slots, index, step);
        let extent = slots[index].remaining_extent(step);
        broad_phase.extend(slots, index, &extent);
    });
}

fn prepare_body(slot: &mut BodySlot, step: &Step<'_>) {
    if slot.body.is_asleep() {
        slot.wake(step);
    }
    // Other bodies' paths are still the free ones.
    if slot.body.definition.is_ball || slot.scratch.rest.was_asleep {
        slot.plan_free_from(0.0, step);
    }
    let BodySlot { body, scratch, .. } = slot;
    let (start, end) = (scratch.path.start, scratch.path.end);
    let gain = Twist {
        velocity: (end.velocity - start.velocity) * SHARE,
        spin: (end.spin - start.spin) * SHARE,
    };
    scratch.path = Path { start: gain, end: start, ..Path::STILL };
    (scratch.support, scratch.ground, scratch.squeeze) = (None, Vec3::ZERO, Squeeze::Free);
    (scratch.mobility, scratch.center_offset) = (body.mobility(), body.center_offset());
}

/// Turns the solver's sums into a path, and keeps the impulses for the next tick.
fn conclude(slots: &mut [BodySlot], index: usize, step: &Step<'_>) {
    let BodySlot { body, scratch, .. } = &mut slots[index];
    let Path { travel, turn_rate, start: easing, end, .. } = scratch.path;
    let mean = body.limited(Twist { velocity: travel + easing.velocity, spin: turn_rate }, step);
    scratch.path = Path {
        travel: mean.velocity,
        turn_rate: mean.spin,
        ..Path::steady(0.0, body.limited(end, step))
    };
    (scratch.is_crowded, scratch.is_clear) = (true, false);

    body.state.warm_starts.clear();
    for place in 0..slots[index].scratch.contacts.len() {
        let contact = slots[index].scratch.contacts[place];
        let other = slots.get_mut(contact.other as usize).map(|other| {
            if contact.push > NO_PUSH {
                other.scratch.pushed_along(-contact.normal, step.config.up);
            }
            other.body.id
        });
        let BodySlot { body, scratch, .. } = &mut slots[index];
        if contact.push > NO_PUSH {
            scratch.pushed_along(contact.normal, step.config.up);
        }
        if contact.other == LEVEL {
            let final_gap = contact.gap
                + mean.at(contact.arm.aligned()).dot(contact.normal.aligned()) * step.dt;
            scratch.sunk = max(-final_gap, scratch.sunk);
        }
        let (anchor, impulse) = (contact.anchor(body), contact.impulse().packed().limited_load());
        let _ = body.state.warm_starts.push(WarmStart {
            other: other.unwrap_or_default(),
            is_level: other.is_none(),
            anchor,
            impulse,
        });
    }
}

#[inline]
fn for_each_body(
    slots: &mut [BodySlot],
    first: u32,
    mut visit: impl FnMut(&mut [BodySlot], usize),
) {
    let mut next = first;
    while next != END {
        visit(slots, next as usize);
        next = slots[next as usize].scratch.next_constrained;
    }
}

#[inline]
fn for_each_constraint(slots: &mut [BodySlot], first: u32, mut visit: impl FnMut(Constraint<'_>)) {
    for_each_body(slots, first, |slots, index| {
        for place in 0..slots[index].scratch.contacts.len() {
            visit(match slots[index].scratch.contacts[place].other {
                LEVEL => Constraint::new(&mut slots[index], place, None),
                other => {
                    let (owner, other) = pair(slots, index, other as usize);
                    Constraint::new(owner, place, Some(other))
                }
            });
        }
    });
}
