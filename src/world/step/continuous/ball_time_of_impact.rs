//! When a ball hits the level, or another ball.

use super::queue::{Impact, LevelTouch};
use crate::geometry::{Collider, DipTest, Level, LevelCache, Proximity, Region, approach};
use crate::math::{Vec3, clamp, max, min, sqrt};
use crate::world::Body;
use crate::world::step::Move;
use crate::world::step::context::Step;
use crate::world::step::narrow_phase::PairSurface;
use crate::world::tolerance::{CORE_FRACTION, DEEP_BALL_SLOPS, EDGE_HANDICAP, SLOP};

/// The distance below which a path counts as an impact, for a sphere that starts at `distance` from
/// something and touches it at `reach`.
///
/// One that is already deeper than the slop is allowed a little more, so that rounding does not hit
/// again. That allowance ends halfway in, so no squeeze can work a centre through a surface.
#[inline]
fn deepest_allowed(distance: f32, reach: f32) -> f32 {
    min(reach - SLOP, distance - clamp(distance - 0.5 * reach, 0.0, DEEP_BALL_SLOPS * SLOP))
}

/// A ball's first impact with the level.
pub(super) fn with_level(
    ball: &Body,
    planned: &Move,
    (level, cache): (&Level<'_>, &mut LevelCache),
    step: &Step<'_>,
) -> Option<Impact> {
    let radius = ball.bounding_radius();
    let sweep = BallSweep {
        path: planned.displacement_until(step.dt).packed(),
        reach: max(radius - planned.penetration, CORE_FRACTION * radius),
    };
    let mut first = None;
    let mut limit = 1.0;
    let region = Region::along(Vec3::ZERO, sweep.path, sweep.reach + SLOP);
    let dip = |vantage| DipTest::of_point(vantage, sweep.path, sweep.reach - SLOP);
    level.along(cache, (ball.position(), &region), dip, ball.layers().collides_with, |collider| {
        if let Some((fraction, near)) = sweep.against(collider, limit) {
            // Among surfaces that are touched from the start, the deepest comes first.
            let key = (fraction, near.distance, near.normal.to_bits(), collider.surface.key());
            if first.is_none_or(|(best, _, _)| key < best) {
                (first, limit) = (Some((key, near, collider.surface)), fraction);
            }
        }
        limit
    });
    let (_, near, surface) = first?;
    let (gap, surface) =
        (near.distance + sweep.reach - radius, PairSurface::of_level(ball, &surface));
    let time = min(planned.time + limit * (step.dt - planned.time), step.dt);
    Some(Impact::with_level(time, ball.id.0, LevelTouch { normal: near.normal, gap, surface }))
}

/// A sphere's move through the level.
struct BallSweep {
    path: Vec3,
    /// Its radius, less the depth that its contacts already account for.
    reach: f32,
}

impl BallSweep {
    /// The fraction of the path, up to `limit`, at which it hits, and the gap and normal there.
    #[inline]
    fn against(&self, collider: &Collider<'_>, limit: f32) -> Option<(f32, Proximity)> {
        let proximity = |offset| collider.proximity_at(offset);
        let start = collider.proximity();
        let floor = deepest_allowed(start.distance, self.reach);
        let stays_above_floor = |distance: f32, near: &Proximity, fraction: f32| {
            distance + near.normal.dot(self.path) * (1.0 - fraction) >= floor
        };
        if stays_above_floor(start.distance, &start, 0.0) {
            return None;
        }

        let handicap = |near: &Proximity| if near.is_face { 0.0 } else { EDGE_HANDICAP * SLOP };
        let (fraction, touch) = approach(self.path, 0.0, limit, |offset| {
            let near = if offset == Vec3::ZERO { start } else { proximity(offset) };
            Proximity { distance: near.distance - self.reach + handicap(&near), ..near }
        })?;
        if stays_above_floor(touch.distance + self.reach - handicap(&touch), &touch, fraction) {
            return None;
        }
        // A face is judged by its plane, as if it went on. If the path left it before getting deep,
        // the next triangle would be hit on the edge, whose normal leans.
        if !touch.is_face {
            approach(self.path, fraction, 1.0, |offset| {
                let near = proximity(offset);
                Proximity { distance: near.distance - floor, ..near }
            })?;
        }
        Some((fraction, touch))
    }
}

/// When two balls meet, given their pair's owner first. `is_solved` says that the solver holds them
/// apart.
#[inline]
pub(in crate::world::step) fn balls_meet(
    [(a, move_a), (b, move_b)]: [(&Body, &Move); 2],
    is_solved: bool,
    step: &Step<'_>,
) -> Option<f32> {
    let start = max(move_a.time, move_b.time);
    let lead = move_a.displacement_until(start) - move_b.displacement_until(start);
    let apart = (a.position() - b.position()).aligned() + lead;
    let path = (move_a.mean.velocity - move_b.mean.velocity) * (step.dt - start);
    let (closing, path_squared) = (-apart.dot(path), path.length_squared());
    if closing <= 0.0 || path_squared < f32::MIN_POSITIVE {
        return None;
    }

    let distance = apart.length();
    let full_reach = a.bounding_radius() + b.bounding_radius();
    let core = full_reach - CORE_FRACTION * min(a.bounding_radius(), b.bounding_radius());
    let reach = if is_solved { core } else { clamp(distance, core, full_reach) };

    let nearest = closing / path_squared;
    let floor = deepest_allowed(distance, reach);
    if (apart + path * min(nearest, 1.0)).length_squared() >= floor * floor {
        return None;
    }
    // Working back from the nearest approach avoids the cancellation in the usual discriminant.
    let miss_squared = (apart + path * nearest).length_squared();
    let half_chord = sqrt(max(reach * reach - miss_squared, 0.0) / path_squared);
    let fraction = if distance <= reach { 0.0 } else { clamp(nearest - half_chord, 0.0, 1.0) };
    Some(min(start + fraction * (step.dt - start), step.dt))
}
