//! Finds the first thing on a body's path.
//!
//! An impact counts only if the path goes on to overlap by about the slop more than is already known
//! of. Anything shallower is a seam in a floor, or can wait for the next tick.

use super::contacts::{is_tangled, owner_first};
use super::points::{for_each_near_part, is_near_level};
use super::queue::{Impact, Obstacle};
use super::{Step, ball_sweep};
use crate::geometry::{Convex, Sweep, TimeOfImpact};
use crate::math::{Vec3, clamp, max, min};
use crate::world::BodySlot;
use crate::world::broad_phase::BroadPhase;
use crate::world::tolerance::{CORE_FRACTION, LEAST_SWEPT_SLOPS, SOLVER_LEEWAY};

/// The first impact of the body at `index`, given everyone's present paths. Bodies before the index
/// `looked` that watch for meetings have already done so for these paths, and are skipped.
pub(super) fn first_impact(
    slots: &[BodySlot],
    index: usize,
    looked: usize,
    broad_phase: &BroadPhase,
    step: &Step<'_>,
) -> Option<Impact> {
    let slot = &slots[index];
    let mut first = match (slot.scratch.is_clear, slot.body.definition.is_ball) {
        (true, _) => None,
        (false, true) => ball_sweep::against_level(slot, step),
        (false, false) => against_level(slot, step),
    };
    if slot.scratch.is_crowded {
        broad_phase.for_each_neighbour(slots, index, |other| {
            if other != index
                && !(other < looked && slots[other].scratch.is_crowded)
                && slot.body.layers().interacts_with(slots[other].body.layers())
                && let Some(time) = time_of_meeting(slots, index, other, step)
            {
                let obstacle =
                    Obstacle::Body { index: other as u32, impacts: slots[other].scratch.impacts };
                let impact = Impact { time, obstacle };
                if first.is_none_or(|first| impact.key(index as u32) < first.key(index as u32)) {
                    first = Some(impact);
                }
            }
        });
    }
    first
}

/// When two bodies meet. It depends on their two paths alone, and not on who asks.
#[inline]
fn time_of_meeting(slots: &[BodySlot], a: usize, b: usize, step: &Step<'_>) -> Option<f32> {
    let (owner, other) = owner_first(slots, a, b);
    let (a, b) = (&slots[owner], &slots[other]);
    // While the solver's paths stand, it answers for the pair, and the sweep gives it some room.
    let is_solved = a.scratch.impacts == 0 && b.scratch.impacts == 0 && a.touches(other);
    if a.scratch.is_halted && b.scratch.is_halted {
        // So every impact spends some body's budget, and the step ends whatever the arithmetic does.
        None
    } else if a.body.definition.is_ball && b.body.definition.is_ball {
        ball_sweep::time_of_meeting(a, b, is_solved, step)
    } else if b.body.is_mover() && (a.scratch.is_jammed() || a.body.is_crushed()) {
        // Nothing stops a mover, so what has no more way to give is carried along or run into.
        None
    } else {
        let gaps = a
            .scratch
            .contacts
            .iter()
            .filter(|contact| is_solved && contact.other as usize == other);
        time_of_parts_meeting(a, b, gaps.map(|contact| -contact.gap).reduce(max), step)
    }
}

/// The least gap that a part may reach, and how near to that counts as having reached it.
///
/// The allowance shrinks as a part gets deep, so that no squeeze soon works it through a surface.
#[inline]
fn floor(gap: f32, known_depth: f32, inner_radius: f32, slop: f32) -> (f32, f32) {
    let core = CORE_FRACTION * inner_radius;
    let level = min(gap, -min(known_depth, core));
    let allowance = clamp(0.5 * (level + 1.5 * core), LEAST_SWEPT_SLOPS * slop, slop);
    (level - allowance, 0.5 * allowance)
}

/// The furthest that any point of a body within `radius` of its origin goes.
fn furthest_move(screw: &Sweep, origin: Vec3, radius: f32) -> f32 {
    screw.path.length() + screw.turn.length() * (radius + screw.pivot.distance(origin))
}

fn against_level(slot: &BodySlot, step: &Step<'_>) -> Option<Impact> {
    let (body, scratch) = (&slot.body, &slot.scratch);
    let (origin, start) = (body.position(), scratch.path.time);
    let (pose, screw) = slot.move_from(start, origin, step);
    let furthest = furthest_move(&screw, Vec3::ZERO, body.bounding_radius());
    let is_in_the_open =
        || body.shape().is_none() && !is_near_level(body, body.bounding_radius() + furthest, step);
    if furthest < LEAST_SWEPT_SLOPS * scratch.slop || is_in_the_open() {
        return None;
    }

    let mut first = None;
    let mut limit = 1.0;
    for solid in body.definition.solids(step.pool, pose) {
        let region =
            solid.moved(origin.to_vec3()).region(screw.path, screw.swing(&solid) + scratch.slop);
        step.level.along(&region, body.layers().collides_with, |collider| {
            let obstacle = collider.convex.seen_from(origin);
            let encounter =
                TimeOfImpact { solid: (&solid, &screw), obstacle: (&obstacle, &Sweep::STILL) };
            let floor_for = |gap| floor(gap, scratch.sunk, solid.inner_radius(), scratch.slop);
            if let Some((fraction, near)) = encounter.first_hit(limit, floor_for) {
                let key = (fraction, near.distance, near.normal.to_bits(), collider.surface.key());
                if first.is_none_or(|(best, _, _)| key < best) {
                    (first, limit) = (Some((key, near, collider.surface)), fraction);
                }
            }
            // A hit may be reported before the boxes meet, so the tree must not skip by the limit.
            1.0
        });
    }
    let (_, near, surface) = first?;
    let obstacle = Obstacle::Level { normal: near.normal, gap: near.distance, surface };
    Some(Impact { time: min(start + limit * (step.dt - start), step.dt), obstacle })
}

/// `solved_depth` is the depth of the pair's deepest contact, if the solver answers for them.
fn time_of_parts_meeting(
    a: &BodySlot,
    b: &BodySlot,
    solved_depth: Option<f32>,
    step: &Step<'_>,
) -> Option<f32> {
    let start = max(a.scratch.path.time, b.scratch.path.time);
    let slop = min(a.scratch.slop, b.scratch.slop);
    let [(pose_a, mut screw_a), (pose_b, mut screw_b)] =
        [a, b].map(|slot| slot.move_from(start, a.body.position(), step));
    (screw_a.path, screw_b.path) = (screw_a.path - screw_b.path, Vec3::ZERO);
    let margin = furthest_move(&screw_a, pose_a.position, a.body.bounding_radius())
        + furthest_move(&screw_b, pose_b.position, b.body.bounding_radius());
    if margin < LEAST_SWEPT_SLOPS * slop {
        return None;
    }

    if solved_depth.is_some_and(|depth| is_tangled(&a.body, &b.body, depth)) {
        return None;
    }
    // The solver follows straight lines, from which turning bodies stray.
    let stray = 2.0 * slop + margin * (screw_a.turn.length() + screw_b.turn.length());
    let leeway = if b.body.is_mover() { CORE_FRACTION } else { SOLVER_LEEWAY };
    let mut first = None;
    for_each_near_part((&a.body, pose_a), (&b.body, pose_b), margin, step, |solid, obstacles| {
        for other in obstacles {
            let encounter = TimeOfImpact {
                solid: (solid, &screw_a),
                obstacle: (&Convex::Solid(other), &screw_b),
            };
            let inner_radius = min(solid.inner_radius(), other.inner_radius());
            let known_depth =
                solved_depth.map_or(0.0, |depth| depth + min(stray, leeway * inner_radius));
            let floor_for = |gap| floor(gap, known_depth, inner_radius, slop);
            first = encounter
                .first_hit(first.unwrap_or(1.0), floor_for)
                .map(|(fraction, _)| fraction)
                .or(first);
        }
    });
    Some(min(start + first? * (step.dt - start), step.dt))
}
