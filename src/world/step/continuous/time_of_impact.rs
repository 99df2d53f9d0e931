//! Finds the first thing on a body's move.
//!
//! An impact counts only if the move goes on to penetrate by about the slop more than is already
//! known of. Anything shallower is an internal edge of a floor, or can wait for the next tick.

use core::ops::ControlFlow;

use bytemuck::Zeroable;

use super::ball_time_of_impact::{self, balls_meet};
use super::queue::{Impact, LevelTouch};
use crate::geometry::{Convex, DipTest, Level, LevelCache, Region, Solid, Sweep, TimeOfImpact};
use crate::math::{Vec3, Vec3A, clamp, max, min};
use crate::world::Body;
use crate::world::step::context::Step;
use crate::world::step::island::Cause;
use crate::world::step::moves::Flags;
use crate::world::step::scene::Scene;
use crate::world::step::{Move, pairs};
use crate::world::tolerance::{
    CORE_FRACTION, EASING_FRACTION, GUARDED_FRACTION, HEAVY_RATIO, LEAST_SWEPT_SLOPS,
    MAX_SWEPT_HEAP, PUSH_OUT_SPEED, SLOP, SOLVER_LEEWAY, deepest_graze,
};

/// The first impact of the body in `slot`, given everyone's present moves.
///
/// In the first look of a tick every body that sweeps others takes its turn, so each pair is left to
/// the one of its bodies with the lesser id.
#[inline]
pub(super) fn first(
    scene: &mut Scene<'_, '_>,
    slot: usize,
    is_first_look: bool,
    step: &Step<'_>,
) -> Option<Impact> {
    let (body, planned) = (&scene.bodies[slot], &scene.moves[slot]);
    let level = (step.level_of(slot), &mut scene.level_caches[slot]);
    let mut first = match (planned.is(Flags::SWEEPS_LEVEL), body.is_ball()) {
        (false, _) => None,
        (true, true) => ball_time_of_impact::with_level(body, planned, level, step),
        (true, false) => with_level(body, planned, level, step),
    };
    if planned.sweeps_bodies(body) {
        let (against_level, mut heaped) = (first, 0);
        let bounds = match is_first_look {
            true => scene.broad_phase.get(slot),
            false => planned.swept_bounds(body, step),
        };
        let search = scene.broad_phase.try_overlapping(&bounds, |other_slot| {
            let (other, theirs) = (&scene.bodies[other_slot], &scene.moves[other_slot]);
            let is_left_to_other =
                is_first_look && other.id < body.id && theirs.sweeps_bodies(other);
            if other_slot != slot
                && !is_left_to_other
                && pairs::collide(body, other, step)
                && let Some(time) = between([(body, planned), (other, theirs)], step)
            {
                let impact = Impact {
                    time,
                    ids: [body.id.0.min(other.id.0), body.id.0.max(other.id.0)],
                    other: other_slot as u32,
                    course_changes: theirs.counts.course_changes.into(),
                    touch: LevelTouch::zeroed(),
                };
                if first.is_none_or(|first| impact.is_before(&first)) {
                    first = Some(impact);
                }
            }
            if theirs.is(Flags::SWAMPED) && planned.is(Flags::SWAMPED) && body.may_touch(other) {
                scene.links.note_effect(body, Cause::InHeap(other.id));
                heaped += 1;
            }
            if heaped < MAX_SWEPT_HEAP { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if search.is_break() {
            first = against_level;
        }
    }
    first
}

/// Whether a body has given up being in another's way.
#[inline]
pub(super) fn lets_pass((body, planned): (&Body, &Move), (other, theirs): (&Body, &Move)) -> bool {
    if other.is_mover() {
        return planned.is(Flags::IGNORES_MOVERS) || body.is_crushed();
    }
    let is_given_up = || match outweighs(other, body) {
        true => planned.is(Flags::OVERRUN),
        false => !outweighs(body, other) && theirs.is(Flags::GHOST),
    };
    let is_drifting_by = || {
        !outweighs(other, body)
            && (theirs.is(Flags::SWAMPED) || is_drift(body.velocity() - other.velocity()))
    };
    (planned.is(Flags::SWAMPED) && is_drifting_by()) || (planned.is(Flags::GHOST) && is_given_up())
}

#[inline]
pub(super) fn outweighs(body: &Body, other: &Body) -> bool {
    body.mass_properties().mass() > HEAVY_RATIO * other.mass_properties().mass()
}

/// Whether a velocity is no more than bodies have as they drift out of a heap.
#[inline]
fn is_drift(velocity: Vec3) -> bool {
    velocity.length_squared() < 4.0 * PUSH_OUT_SPEED * PUSH_OUT_SPEED
}

/// When two bodies meet. It depends on their two moves alone, and not on who asks.
#[inline]
fn between(sides: [(&Body, &Move); 2], step: &Step<'_>) -> Option<f32> {
    let [first, second] = sides;
    if lets_pass(first, second) || lets_pass(second, first) {
        return None;
    }
    // The smaller body leads. The order is the same whichever of them asks.
    let rank = |body: &Body| (body.is_mover(), body.bounding_radius(), body.id);
    let sides = if rank(first.0) < rank(second.0) { [first, second] } else { [second, first] };
    let [(a, move_a), (b, move_b)] = sides;

    // The contact solver already keeps this pair apart, and no impact has changed either move since.
    // So the sweep tolerates extra penetration.
    let is_linked = a.state.touches(b.id) || b.state.touches(a.id);
    let is_solved =
        is_linked && move_a.counts.course_changes == 0 && move_b.counts.course_changes == 0;
    // Bodies that are buried in each other are left to ease apart, unless they might go right through.
    let is_easing = || {
        let room = EASING_FRACTION * min(a.definition.inner_radius, b.definition.inner_radius);
        let swing = |body: &Body, planned: &Move| match body.is_ball() {
            true => 0.0,
            false => planned.mean.spin.length() * body.bounding_radius(),
        };
        let is_slow = (move_a.mean.velocity - move_b.mean.velocity).length() * step.dt < room;
        let is_uneven = outweighs(a, b) || outweighs(b, a);
        let is_held = if is_uneven { is_linked && is_slow } else { is_linked || is_slow };
        is_held && (swing(a, move_a) + swing(b, move_b)) * step.dt < 4.0 * room
    };
    if (move_a.is(Flags::BURIED) || move_b.is(Flags::BURIED)) && !b.is_mover() && is_easing() {
        None
    } else if a.is_ball() && b.is_ball() {
        balls_meet(sides, is_solved, step)
    } else {
        between_parts(sides, is_solved, step)
    }
}

/// The least gap that a part may reach, and how near to that counts as having reached it.
///
/// The allowance shrinks as a part gets deep, so that no squeeze soon works it through a surface.
#[inline]
fn floor(gap: f32, known_depth: f32, inner_radius: f32) -> (f32, f32) {
    let core = CORE_FRACTION * inner_radius;
    let level = min(gap, -min(known_depth, core));
    let allowance = clamp(0.5 * (level + 1.5 * core), LEAST_SWEPT_SLOPS * SLOP, SLOP);
    (level - allowance, 0.5 * allowance)
}

/// The furthest that any point of a body within `radius` of its origin goes.
#[inline]
fn furthest_move(sweep: &Sweep, origin: Vec3, radius: f32) -> f32 {
    sweep.path.length() + sweep.turn.length() * (radius + (sweep.pivot - origin.aligned()).length())
}

impl Move {
    /// Whether its body looks for others in its way. One that only drifts leaves that to them.
    #[inline]
    fn sweeps_bodies(&self, body: &Body) -> bool {
        self.is(Flags::SWEEPS_BODIES) && !(self.is(Flags::SWAMPED) && is_drift(body.velocity()))
    }

    /// Whether it is so short that it needs no sweep, even against another such.
    #[inline]
    pub(in crate::world::step) fn is_negligible(&self, body: &Body, step: &Step<'_>) -> bool {
        let reach = body.bounding_radius() + body.definition.mass.center().aligned().length();
        let speed = self.mean.velocity.length() + self.mean.spin.length() * reach;
        speed * step.dt < 0.5 * LEAST_SWEPT_SLOPS * SLOP
    }
}

#[inline(never)]
fn with_level(
    body: &Body,
    planned: &Move,
    (level, cache): (&Level<'_>, &mut LevelCache),
    step: &Step<'_>,
) -> Option<Impact> {
    let (origin, start) = (body.position(), planned.time);
    let (pose, sweep) = planned.sweep_from(body, (start, origin), step);
    let furthest = furthest_move(&sweep, Vec3::ZERO, body.bounding_radius());
    if furthest < LEAST_SWEPT_SLOPS * SLOP {
        return None;
    }

    let mut first: Option<f32> = None;
    let (mask, path) = (body.layers().collides_with, sweep.path.packed());
    let near = (path, furthest - sweep.path.length() + SLOP);
    body.definition.at(step.parts, pose).near_level((level, mask), origin, near, |solid| {
        let region = solid.region(path, sweep.swing(solid) + SLOP);
        let floor_for = |gap| floor(gap, planned.penetration, solid.inner_radius());
        let is_guarded = planned.penetration > GUARDED_FRACTION * solid.inner_radius();
        // No floor is higher than that of a gap of zero.
        let depth = if is_guarded { 0.0 } else { -floor_for(0.0).0 };
        let dip = |vantage| DipTest::of_solid(solid, &sweep, vantage, depth);
        level.along(cache, (origin, &region), dip, mask, |collider| {
            let obstacle = collider.convex();
            let query =
                TimeOfImpact { solid: (solid, &sweep), obstacle: (&obstacle, &Sweep::STILL) };
            first = query
                .first_hit(first.unwrap_or(1.0), (planned.penetration + SLOP, 0.0), floor_for)
                .or(first);
            if is_guarded {
                let guard = center_hit(solid, &sweep, &obstacle);
                first = guard.filter(|&it| it < first.unwrap_or(1.0)).or(first);
            }
            // A hit may be reported before the boxes meet, so the tree must not skip by the limit.
            1.0
        });
    });
    let time = min(start + first? * (step.dt - start), step.dt);
    Some(Impact::with_level(time, body.id.0, LevelTouch::zeroed()))
}

/// The fraction of a move at which a part's centre gets too near to a triangle.
///
/// Each impact lets a part sink a little further, and a long squeeze adds those up. A triangle pushes
/// a part out on the side that its centre is on, so the centre is allowed nothing.
#[cold]
fn center_hit(part: &Solid<'_>, sweep: &Sweep, obstacle: &Convex<'_>) -> Option<f32> {
    let Convex::Triangle(triangle) = obstacle else { return None };
    let ends = [part.center(), sweep.carry(part, 1.0).center()];
    let [from, to] = ends.map(|center| triangle.height(center));
    let (from, to) = if from < 0.0 { (-from, -to) } else { (from, to) };
    let least = min(from, GUARDED_FRACTION * part.inner_radius());
    // A centre that was placed in the triangle's plane has no side yet.
    if from < LEAST_SWEPT_SLOPS * SLOP || to >= least {
        return None;
    }
    let fraction = (from - least) / (from - to);
    let near = obstacle.proximity(ends[0].lerp(ends[1], fraction), Vec3::ZERO);
    (near.distance <= least + SLOP).then_some(fraction)
}

#[inline(never)]
fn between_parts(
    [(a, move_a), (b, move_b)]: [(&Body, &Move); 2],
    is_solved: bool,
    step: &Step<'_>,
) -> Option<f32> {
    let start = max(move_a.time, move_b.time);
    let (pose_a, mut sweep_a) = move_a.sweep_from(a, (start, a.position()), step);
    let (pose_b, mut sweep_b) = move_b.sweep_from(b, (start, a.position()), step);
    (sweep_a.path, sweep_b.path) = (sweep_a.path - sweep_b.path, Vec3A::ZERO);
    let margin = furthest_move(&sweep_a, pose_a.position, a.bounding_radius())
        + furthest_move(&sweep_b, pose_b.position, b.bounding_radius());
    // A heavy body would be pushed back out of a heap of light ones that it had grazed.
    let swing =
        if outweighs(a, b) || outweighs(b, a) { 0.0 } else { margin - sweep_a.path.length() };
    // The solver follows straight lines, from which turning bodies stray.
    let stray = 2.0 * SLOP + margin * (sweep_a.turn.length() + sweep_b.turn.length());
    if margin < if is_solved { 2.0 * SLOP } else { LEAST_SWEPT_SLOPS * SLOP } {
        return None;
    }

    let leeway = if b.is_mover() { CORE_FRACTION } else { SOLVER_LEEWAY };
    let (ours, theirs) = (a.definition.at(step.parts, pose_a), b.definition.at(step.parts, pose_b));
    // Turning takes no point of either further than this from its straight path.
    let (path, spread) = (sweep_a.path.packed(), margin - sweep_a.path.length() + SLOP);
    let mut first = None;
    ours.near_body(&theirs, (path, spread), |solid| {
        let swept = Region::along(solid.center(), path, solid.outer_radius() + spread);
        theirs.along(&swept, |_, other| {
            let query = TimeOfImpact {
                solid: (solid, &sweep_a),
                obstacle: (&Convex::Solid(*other), &sweep_b),
            };
            let inner_radius = min(solid.inner_radius(), other.inner_radius());
            let floor_for = |gap: f32| {
                let extra = if is_solved {
                    max(-gap, 0.0) + min(stray, leeway * inner_radius)
                } else {
                    0.0
                };
                floor(gap, extra, inner_radius)
            };
            let graze = min(0.5 * swing, deepest_graze(inner_radius));
            first = query.first_hit(first.unwrap_or(1.0), (SLOP, graze), floor_for).or(first);
        });
    });
    Some(min(start + first? * (step.dt - start), step.dt))
}
