//! Puts still bodies to sleep, and wakes them.
//!
//! An island is a group of bodies that touch, not counting movers. It sleeps and wakes as one, by
//! its own members' states alone, so sleep keeps a body's result local.

use super::contacts::{gather_level, gather_pair};
use super::{LEVEL, Step};
use crate::math::Vec3;
use crate::world::BodySlot;
use crate::world::bodies::search;
use crate::world::broad_phase::BroadPhase;
use crate::world::tolerance::{NAPS_PER_SECOND, NO_SPEED, STILL_SPEED};

/// One body's part in finding the islands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rest {
    /// It began the tick asleep, so its contacts have not been looked for.
    pub(super) was_asleep: bool,
    /// It touches a mover that is moving.
    is_carried: bool,
    /// On an island's root: some member is not ready to sleep.
    is_restless: bool,
    /// How many points of other bodies it touches, modulo 256.
    touches: u8,
    /// A body of the same island. Following these leads to the root, which names itself.
    parent: u32,
}

impl Rest {
    #[inline]
    pub(super) const fn new(index: usize, was_asleep: bool) -> Self {
        Self { was_asleep, is_carried: false, is_restless: false, touches: 0, parent: index as u32 }
    }
}

/// Wakes every island that something awake touches, or that has lost a neighbour.
pub(super) fn wake_disturbed(slots: &mut [BodySlot], broad_phase: &BroadPhase, step: &Step<'_>) {
    if !step.allows_sleep {
        return;
    }
    let mut has_sleepers = false;
    for index in 0..slots.len() {
        has_sleepers |= is_sleeper(&slots[index]);
        if slots[index].scratch.is_constrained || is_sleeper(&slots[index]) {
            link_neighbours(slots, index);
        }
    }
    if !has_sleepers {
        return;
    }

    mark_islands(slots, |slot| {
        let rest = &slot.scratch.rest;
        !is_sleeper(slot) || rest.is_carried || rest.touches != slot.body.state.touches
    });
    let mut has_woken = false;
    for index in 0..slots.len() {
        if is_sleeper(&slots[index]) && is_restless(slots, index) {
            slots[index].wake(step);
            has_woken = true;
        }
    }
    if has_woken {
        broad_phase.for_each_pair(slots, |slots, a, b| {
            let pair = [&slots[a], &slots[b]];
            if pair.iter().all(|slot| slot.scratch.rest.was_asleep)
                && !pair.iter().all(|slot| slot.body.is_asleep())
            {
                gather_pair(slots, a, b, step);
            }
        });
    }
}

/// Counts how long each body has been still, and puts the islands that have all been to sleep.
pub(super) fn settle(slots: &mut [BodySlot], step: &Step<'_>) {
    if !step.allows_sleep {
        return;
    }
    let patience = (step.config.tick_rate / NAPS_PER_SECOND) as u8;
    let mut has_drowsy = false;
    for slot in slots.iter_mut().filter(|slot| !slot.body.is_asleep() && !slot.body.is_mover()) {
        let is_still = is_still(slot);
        let still_ticks = &mut slot.body.state.still_ticks;
        *still_ticks = if is_still { still_ticks.saturating_add(1).min(patience) } else { 0 };
        has_drowsy |= *still_ticks == patience;
    }
    if !has_drowsy {
        return;
    }

    slots.iter_mut().for_each(|slot| slot.scratch.rest.is_restless = false);
    mark_islands(slots, |slot| slot.body.state.still_ticks < patience);
    for index in 0..slots.len() {
        if !slots[index].body.is_asleep() && !is_restless(slots, index) {
            let BodySlot { body, scratch, .. } = &mut slots[index];
            (body.state.is_asleep, body.state.touches) = (true, scratch.rest.touches);
            (body.state.motion.velocity, body.state.motion.spin) = (Vec3::ZERO, Vec3::ZERO);
        }
    }
}

/// Something that drifts in the open is never still, however slowly it goes.
#[inline]
fn is_still(slot: &BodySlot) -> bool {
    let (body, scratch) = (&slot.body, &slot.scratch);
    let limit = if scratch.ground == Vec3::ZERO { NO_SPEED } else { STILL_SPEED };
    let is_slow = |velocity: Vec3| velocity.length_squared() <= limit * limit;
    is_slow(body.velocity())
        && is_slow(scratch.path.travel.packed())
        && is_slow(body.spin() * body.bounding_radius())
        && !(scratch.rest.is_carried || scratch.impacts > 0 || body.is_out_of_bounds())
}

#[inline]
fn is_sleeper(slot: &BodySlot) -> bool {
    slot.body.is_asleep() && !slot.body.is_mover()
}

/// Joins a body to those that it owns contacts with, now or when it fell asleep.
fn link_neighbours(slots: &mut [BodySlot], index: usize) {
    for place in 0..slots[index].scratch.contacts.len() {
        let other = slots[index].scratch.contacts[place].other;
        if other != LEVEL {
            link(slots, index, other as usize);
        }
    }
    if slots[index].body.is_asleep() {
        for place in 0..slots[index].body.state.warm_starts.len() {
            let other = slots[index].body.state.warm_starts[place].other();
            if let Some(other) = other.and_then(|id| search(slots, id).ok()) {
                link(slots, index, other);
            }
        }
    }
}

/// `Body::state_among` must count touches as this does.
fn link(slots: &mut [BodySlot], owner: usize, other: usize) {
    for index in [owner, other] {
        slots[index].scratch.rest.touches = slots[index].scratch.rest.touches.wrapping_add(1);
    }
    if slots[other].body.is_mover() {
        slots[owner].scratch.rest.is_carried |= !slots[other].scratch.rest.was_asleep;
    } else {
        let (a, b) = (root(slots, owner), root(slots, other));
        slots[a.max(b)].scratch.rest.parent = a.min(b) as u32;
    }
}

fn root(slots: &mut [BodySlot], mut index: usize) -> usize {
    while slots[index].scratch.rest.parent as usize != index {
        let parent = slots[index].scratch.rest.parent as usize;
        slots[index].scratch.rest.parent = slots[parent].scratch.rest.parent;
        index = parent;
    }
    index
}

/// Marks as restless each island that has a member for which `is_restless` holds.
fn mark_islands(slots: &mut [BodySlot], is_restless: impl Fn(&BodySlot) -> bool) {
    for index in 0..slots.len() {
        if is_restless(&slots[index]) {
            let root = root(slots, index);
            slots[root].scratch.rest.is_restless = true;
        }
    }
}

fn is_restless(slots: &mut [BodySlot], index: usize) -> bool {
    let root = root(slots, index);
    slots[root].scratch.rest.is_restless
}

impl BodySlot {
    /// Hands a sleeping body to the solver.
    pub(super) fn wake(&mut self, step: &Step<'_>) {
        self.body.state.wake();
        self.scratch.is_constrained = true;
        gather_level(self, step);
    }

    /// A body that is hit in its sleep coasts for the rest of the tick. Its island wakes in the next.
    pub(super) fn wake_by_impact(&mut self) {
        if is_sleeper(self) {
            self.body.state.wake();
            self.scratch.is_constrained = true;
        }
    }
}
