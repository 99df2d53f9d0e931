//! Asks the broad phase which bodies have neighbours, and says which body of a pair owns it.
//!
//! Pairs are not listed, since a heap can have any number of them. A body that has some is flagged,
//! and each later phase asks the broad phase for that body's neighbours.

use super::context::Step;
use super::continuous::balls_meet;
use super::moves::Flags;
use super::scene::Scene;
use super::sensors;
use super::swamped::are_concentric;
use crate::math::{Lanes, Vec3};
use crate::world::Body;

/// Tilts the axis by which equal bodies are ranked, so that those on a level floor differ too.
const SLANT: Vec3 = Vec3::new(0.113, 0.071, 0.059);

#[inline]
pub(super) fn find(scene: &mut Scene<'_, '_>, scratch: &mut [Lanes], step: &Step<'_>) {
    let Scene { bodies, moves, broad_phase, busy, .. } = scene;
    let mut enlist = |moves: &mut [super::Move], slot: usize, flags: Flags| {
        if !moves[slot].is(Flags::BUSY) {
            busy.push(slot);
        }
        moves[slot].flags |= flags | Flags::BUSY;
    };
    let listed = broad_phase.for_each_pair(scratch, &mut |a, b| {
        let resting = [a, b].map(|slot| moves[slot].is(Flags::AT_REST));
        if resting == [true; 2] || !collide(&bodies[a], &bodies[b], step) {
            return;
        }
        let (owner, other) = owner_first(bodies, a, b, step);
        let is_near = bodies[a].may_touch(&bodies[b]);
        if !is_near
            && bodies[a].is_ball()
            && bodies[b].is_ball()
            && balls_meet([owner, other].map(|it| (&bodies[it], &moves[it])), false, step).is_none()
        {
            return;
        }
        for (slot, neighbour) in [(owner, other), (other, owner)] {
            if !moves[slot].is(Flags::AT_REST) {
                let flags = Flags::NEAR_SLEEPER.when(moves[neighbour].is(Flags::AT_REST))
                    | Flags::OWNS_PAIRS
                        .when(is_near && (slot == owner || are_concentric(&bodies[a], &bodies[b])));
                enlist(moves, slot, Flags::SWEEPS_BODIES | flags);
            }
        }
    });
    if listed.is_err() {
        for slot in 0..moves.len() {
            if !moves[slot].is(Flags::AT_REST) {
                enlist(moves, slot, Flags::SWEEPS_BODIES | Flags::OWNS_PAIRS);
            } else if !bodies[slot].is_mover() {
                broad_phase.overlapping(&broad_phase.get(slot), |near| {
                    if !moves[near].is(Flags::AT_REST) {
                        enlist(moves, near, Flags::NEAR_SLEEPER);
                    }
                });
            }
        }
    }
}

/// Whether two bodies can act on each other.
#[inline]
pub(super) fn collide(a: &Body, b: &Body, step: &Step<'_>) -> bool {
    a.layers().interacts_with(b.layers())
        && (!(a.is_mover() | b.is_mover()) || meets_mover(a, b))
        && !(a.is_sensor() | b.is_sensor())
        && !a.is_joined_clear_of(b, step.parts)
}

/// Whether two bodies, of which at least one is a mover, are there for each other.
#[inline]
fn meets_mover(a: &Body, b: &Body) -> bool {
    !((a.is_mover() && b.is_mover()) || a.is_hidden_from(b) || b.is_hidden_from(a))
}

/// The smaller body owns a pair, because fewer things fit around it. Among equals the higher one
/// does, so that each body of a pile owns about half of its contacts. A mover owns none.
#[inline]
pub(super) fn owns(body: &Body, other: &Body, step: &Step<'_>) -> bool {
    let size = |body: &Body| (body.is_mover(), body.bounding_radius());
    if size(body) != size(other) {
        return size(body) < size(other);
    }
    let height = (body.position() - other.position()).dot(step.config.up + SLANT);
    if height == 0.0 { body.id > other.id } else { height > 0.0 }
}

#[inline]
pub(super) fn owner_first(bodies: &[Body], a: usize, b: usize, step: &Step<'_>) -> (usize, usize) {
    if owns(&bodies[a], &bodies[b], step) { (a, b) } else { (b, a) }
}

impl Scene<'_, '_> {
    /// Makes the broad phase cover the rest of a body's move, which has changed.
    #[inline]
    pub(super) fn cover_move(&mut self, slot: usize, step: &Step<'_>) {
        self.broad_phase.extend(slot, &self.moves[slot].swept_bounds(&self.bodies[slot], step));
        if self.has_sensors {
            sensors::cover(self, slot, step);
        }
    }
}
