//! Plans the paths of bodies that touch each other or have several contacts.
//!
//! Sequential impulses with soft contacts, in a few sub-steps, each of which
//!
//! 1. adds its share of the external forces, and the impulses of the sub-step before;
//! 2. solves each contact as a stiff, damped spring, which pushes overlaps apart;
//! 3. moves the bodies;
//! 4. solves each contact rigidly, which takes back the speed that the spring added.
//!
//! A spring with angular frequency `w` and damping ratio `z`, integrated implicitly over a sub-step
//! `h`, changes the total impulse `p` of a contact with gap `s`, normal speed `v` and mass `m` by
//!
//! ```text
//! -m (v + s w / (2 z + h w)) c / (1 + c) - p / (1 + c),    where c = h w (2 z + h w)
//! ```
//!
//! A spring would also throw apart bodies that were placed inside each other. So it is given only as
//! much overlap as its load explains, and the rest is removed by moving the bodies, at no speed.
//!
//! The number of passes is fixed and bodies go in id order, so bodies that do not touch cannot
//! affect each other, and there is no need to find the islands.

use super::contacts::{Contact, anchor};
use super::path::{BallCompliance, Path, Twist};
use super::{LEVEL, Step};
use crate::dynamics::MAX_SPEED;
use crate::math::{Vec3, max, min};
use crate::world::broad_phase::BroadPhase;
use crate::world::state::WarmStart;
use crate::world::tolerance::{
    CONTACT_DAMPING_RATIO, CONTACT_FREQUENCY, LEVEL_STIFFENING, PUSH_OUT_SPEED, SPRUNG_SLOPS,
    SUBSTEPS,
};
use crate::world::{Body, BodySlot};

/// Ends the list of constrained bodies.
const END: u32 = u32::MAX;
const SHARE: f32 = 1.0 / SUBSTEPS as f32;

/// While the solver runs, a path's `end` is the body's twist so far, `start` is what the external
/// forces add in each sub-step, and `travel` and `turn_rate` sum the sub-steps so far. After the
/// sub-steps, `start` holds the velocity of easing out.
pub(super) fn solve(slots: &mut [BodySlot], broad_phase: &mut BroadPhase, step: &Step<'_>) {
    let mut first = END;
    for index in (0..slots.len()).rev() {
        if slots[index].scratch.is_constrained {
            prepare(slots, index, step);
            slots[index].scratch.next_constrained = core::mem::replace(&mut first, index as u32);
        } else {
            slots[index].body.state.warm_starts.clear();
        }
    }
    if first == END {
        return;
    }
    for _ in 0..SUBSTEPS {
        for_each_body(slots, first, |slots, index| {
            let path = &mut slots[index].scratch.path;
            path.end.velocity += path.start.velocity;
            path.end.spin += path.start.spin;
        });
        for_each_contact(slots, first, |contact, sides| sides.push(contact.impulse()));
        for_each_contact(slots, first, |contact, sides| relax(contact, sides, true, step));
        for_each_body(slots, first, |slots, index| {
            let path = &mut slots[index].scratch.path;
            path.travel += path.end.velocity * SHARE;
            path.turn_rate += path.end.spin * SHARE;
        });
        for_each_contact(slots, first, |contact, sides| relax(contact, sides, false, step));
    }
    for_each_body(slots, first, |slots, index| slots[index].scratch.path.start = Twist::ZERO);
    for _ in 0..SUBSTEPS {
        for_each_contact(slots, first, |contact, sides| ease_out(contact, sides, step));
    }
    for_each_body(slots, first, |slots, index| {
        conclude(slots, index, step);
        let extent = slots[index].remaining_extent(step);
        broad_phase.extend(slots, index, &extent);
    });
}

fn prepare(slots: &mut [BodySlot], index: usize, step: &Step<'_>) {
    for place in 0..slots[index].scratch.contacts.len() {
        let (owner, mut contact) = (&slots[index], slots[index].scratch.contacts[place]);
        let other = slots.get(contact.other as usize).map(|slot| &slot.body);
        let compliance = compliance(&owner.body, other).normal;
        if let Some(warm) = owner.body.warm_start(other.map(Body::id), contact.normal) {
            // The limit guards against an impulse that was meant for a far heavier body.
            let impulse = warm.impulse.clamp_length(MAX_SPEED / compliance);
            contact.push = max(impulse.dot(contact.normal), 0.0);
            contact.friction = impulse.reject_from(contact.normal);
        }
        let sag = contact.push * compliance * step.dt * SHARE / (contact.phase() * contact.phase());
        contact.excess = max(-contact.gap - sag - SPRUNG_SLOPS * owner.scratch.slop, 0.0);
        slots[index].scratch.contacts[place] = contact;
    }
    let BodySlot { body, scratch, .. } = &mut slots[index];
    let Path { start, end, .. } = Path::free(body, 0.0, step);
    let gain = Twist {
        velocity: (end.velocity - start.velocity) * SHARE,
        spin: (end.spin - start.spin) * SHARE,
    };
    scratch.path = Path { start: gain, end: start, ..Path::STILL };
    (scratch.support, scratch.ground) = (None, Vec3::ZERO);
}

/// Turns the solver's sums into a path, and keeps the impulses for the next tick.
fn conclude(slots: &mut [BodySlot], index: usize, step: &Step<'_>) {
    let scratch = &mut slots[index].scratch;
    let Path { travel, turn_rate, start: easing, .. } = scratch.path;
    let mean = Twist { velocity: travel + easing.velocity, spin: turn_rate }.limited();
    scratch.path = Path {
        travel: mean.velocity,
        turn_rate: mean.spin,
        ..Path::steady(0.0, scratch.path.end.limited())
    };
    (scratch.is_crowded, scratch.is_clear) = (true, false);

    slots[index].body.state.warm_starts.clear();
    for place in 0..slots[index].scratch.contacts.len() {
        let contact = slots[index].scratch.contacts[place];
        let other = slots.get_mut(contact.other as usize).map(|other| {
            if contact.push > 0.0 {
                other.scratch.pushed_along(-contact.normal, step.config.up);
            }
            other.body.id
        });
        let BodySlot { body, scratch, .. } = &mut slots[index];
        if contact.push > 0.0 {
            scratch.pushed_along(contact.normal, step.config.up);
        }
        if contact.other == LEVEL {
            let final_gap = contact.gap + mean.velocity.dot(contact.normal) * step.dt;
            scratch.sunk = max(-final_gap, scratch.sunk);
        }
        let _ = body.state.warm_starts.push(WarmStart {
            other: other.unwrap_or_default(),
            is_level: other.is_none(),
            anchor: anchor(contact.normal),
            impulse: contact.impulse().limited_load(),
        });
    }
}

/// Solves one contact, taking all the others as they stand.
#[inline]
fn relax(contact: &mut Contact, sides: &mut Sides<'_>, is_soft: bool, step: &Step<'_>) {
    let compliance = sides.compliance();
    let substep = step.dt * SHARE;
    let gap = contact.gap + contact.excess + sides.travel().dot(contact.normal) * step.dt;
    let speed = sides.velocity().dot(contact.normal);
    let change = if gap > 0.0 {
        -(speed + gap / substep) / compliance.normal
    } else if is_soft {
        let phase = contact.phase();
        let drag = 2.0 * CONTACT_DAMPING_RATIO + phase;
        let softness = 1.0 / (1.0 + phase * drag);
        let bias = max(gap * (phase / drag) / substep, -PUSH_OUT_SPEED);
        -(speed + bias) * (1.0 - softness) / compliance.normal - contact.push * softness
    } else {
        -speed / compliance.normal
    };
    let push = max(contact.push + change, 0.0);

    // A ball's slip does not depend on the push, so both are solved from the same velocity.
    let slip = sides.velocity().reject_from(contact.normal);
    let friction = (contact.friction - slip / compliance.tangent)
        .clamp_length(contact.material.friction() * push);
    sides.push(contact.normal * (push - contact.push) + (friction - contact.friction));
    (contact.push, contact.friction) = (push, friction);
}

/// Moves the two sides apart by the contact's excess overlap, or at least no further together.
#[inline]
fn ease_out(contact: &Contact, sides: &mut Sides<'_>, step: &Step<'_>) {
    let easing = |slot: &BodySlot| slot.scratch.path.start.velocity.dot(contact.normal);
    let parting = easing(sides.owner) - sides.other.as_deref().map_or(0.0, easing);
    let shortfall = min(contact.excess / step.dt, PUSH_OUT_SPEED) - parting;
    if shortfall > 0.0 {
        let push = contact.normal * (shortfall / sides.compliance().normal);
        let on = |slot: &mut BodySlot, push: Vec3| {
            slot.scratch.path.start.velocity += push * slot.body.mass_properties().inverse_mass();
        };
        on(sides.owner, push);
        if let Some(other) = &mut sides.other {
            on(other, -push);
        }
    }
}

#[inline]
fn compliance(owner: &Body, other: Option<&Body>) -> BallCompliance {
    other.map_or_else(|| BallCompliance::of(owner), |other| BallCompliance::between(owner, other))
}

impl Contact {
    /// `h w`: how far its spring's cycle turns in a sub-step.
    #[inline]
    fn phase(&self) -> f32 {
        CONTACT_FREQUENCY * if self.other == LEVEL { LEVEL_STIFFENING } else { 1.0 }
    }

    #[inline]
    fn impulse(&self) -> Vec3 {
        self.normal * self.push + self.friction
    }
}

/// The bodies on either side of a contact.
struct Sides<'a> {
    owner: &'a mut BodySlot,
    other: Option<&'a mut BodySlot>,
    normal: Vec3,
}

impl Sides<'_> {
    #[inline]
    fn compliance(&self) -> BallCompliance {
        compliance(&self.owner.body, self.other.as_ref().map(|other| &other.body))
    }

    /// The velocity of the owner's contact point relative to the other's.
    #[inline]
    fn velocity(&self) -> Vec3 {
        let of = |slot: &BodySlot, normal| slot.scratch.path.end.at(slot.body.arm(normal));
        let own = of(self.owner, self.normal);
        self.other.as_ref().map_or(own, |other| own - of(other, -self.normal))
    }

    #[inline]
    fn travel(&self) -> Vec3 {
        let own = self.owner.scratch.path.travel;
        self.other.as_ref().map_or(own, |other| own - other.scratch.path.travel)
    }

    #[inline]
    fn push(&mut self, impulse: Vec3) {
        let on = |slot: &mut BodySlot, normal, impulse| {
            slot.scratch.path.end.push(&slot.body, slot.body.arm(normal), impulse);
        };
        on(self.owner, self.normal, impulse);
        if let Some(other) = &mut self.other {
            on(other, -self.normal, -impulse);
        }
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
fn for_each_contact(
    slots: &mut [BodySlot],
    first: u32,
    mut visit: impl FnMut(&mut Contact, &mut Sides<'_>),
) {
    for_each_body(slots, first, |slots, index| {
        for place in 0..slots[index].scratch.contacts.len() {
            let mut contact = slots[index].scratch.contacts[place];
            let (owner, other) = with_other(slots, index, contact.other);
            let mut sides = Sides { owner, other, normal: contact.normal };
            visit(&mut contact, &mut sides);
            sides.owner.scratch.contacts[place] = contact;
        }
    });
}

#[inline]
fn with_other(
    slots: &mut [BodySlot],
    index: usize,
    other: u32,
) -> (&mut BodySlot, Option<&mut BodySlot>) {
    if other == LEVEL {
        return (&mut slots[index], None);
    }
    let (owner, other) = crate::world::slot::pair(slots, index, other as usize);
    (owner, Some(other))
}
