//! When a ball hits the level, or another ball.

use super::Step;
use super::queue::{Impact, Obstacle};
use crate::geometry::{Collider, Proximity, Region, approach};
use crate::math::{Position, Vec3, clamp, max, min, sqrt};
use crate::world::BodySlot;
use crate::world::tolerance::{CORE_FRACTION, DEEP_BALL_SLOPS, EDGE_HANDICAP};

/// The distance below which a path counts as an impact, for a sphere that starts at `distance` from
/// something and touches it at `reach`.
///
/// One that is already deeper than the slop is allowed a little more, so that rounding does not hit
/// again. That allowance ends halfway in, so no squeeze can work a centre through a surface.
#[inline]
fn deepest_allowed(distance: f32, reach: f32, slop: f32) -> f32 {
    min(reach - slop, distance - clamp(distance - 0.5 * reach, 0.0, DEEP_BALL_SLOPS * slop))
}

/// A ball's first impact with the level.
pub(super) fn against_level(slot: &BodySlot, step: &Step<'_>) -> Option<Impact> {
    let (body, scratch) = (&slot.body, &slot.scratch);
    let radius = body.bounding_radius();
    let sweep = BallSweep {
        center: body.position(),
        path: slot.remaining_move(step),
        reach: max(radius - scratch.sunk, CORE_FRACTION * radius),
        slop: scratch.slop,
    };
    let mut first = None;
    let mut limit = 1.0;
    let region = Region::along(sweep.center.to_vec3(), sweep.path, sweep.reach + sweep.slop);
    step.level.along(&region, body.layers().collides_with, |collider| {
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
    let gap = near.distance + sweep.reach - radius;
    let time = scratch.path.time + limit * (step.dt - scratch.path.time);
    let surface = surface.with_material(body.material().combine(surface.material));
    Some(Impact {
        time: min(time, step.dt),
        obstacle: Obstacle::Level { normal: near.normal, gap, surface },
    })
}

/// A sphere's move through the level.
struct BallSweep {
    center: Position,
    path: Vec3,
    /// Its radius, less the depth that its contacts already account for.
    reach: f32,
    slop: f32,
}

impl BallSweep {
    /// The fraction of the path, up to `limit`, at which it hits, and the gap and normal there.
    #[inline]
    fn against(&self, collider: &Collider, limit: f32) -> Option<(f32, Proximity)> {
        let (center, rest) = self.center.split();
        let start = collider.convex.proximity(center, rest);
        let floor = deepest_allowed(start.distance, self.reach, self.slop);
        let stays_above_floor = |distance: f32, near: &Proximity, fraction: f32| {
            distance + near.normal.dot(self.path) * (1.0 - fraction) >= floor
        };
        if stays_above_floor(start.distance, &start, 0.0) {
            return None;
        }

        let handicap =
            |near: &Proximity| if near.is_face { 0.0 } else { EDGE_HANDICAP * self.slop };
        let (fraction, touch) = approach(self.path, 0.0, limit, |offset| {
            let near = if offset == Vec3::ZERO {
                start
            } else {
                collider.convex.proximity(center, rest + offset)
            };
            Proximity { distance: near.distance - self.reach + handicap(&near), ..near }
        })?;
        if stays_above_floor(touch.distance + self.reach - handicap(&touch), &touch, fraction) {
            return None;
        }
        // A face is judged by its plane, as if it went on. If the path left it before getting deep,
        // the next triangle would be hit on the edge, whose normal leans.
        if !touch.is_face {
            approach(self.path, fraction, 1.0, |offset| {
                let near = collider.convex.proximity(center, rest + offset);
                Proximity { distance: near.distance - floor, ..near }
            })?;
        }
        Some((fraction, touch))
    }
}

/// When two balls meet, given their contact's owner first. `is_solved` is as for any pair.
#[inline]
pub(super) fn time_of_meeting(
    a: &BodySlot,
    b: &BodySlot,
    is_solved: bool,
    step: &Step<'_>,
) -> Option<f32> {
    let (path_a, path_b) = (&a.scratch.path, &b.scratch.path);
    let start = max(path_a.time, path_b.time);
    let lead = path_a.travel * (start - path_a.time) - path_b.travel * (start - path_b.time);
    let apart = (a.body.position() - b.body.position()).aligned() + lead;
    let path = (path_a.travel - path_b.travel) * (step.dt - start);
    let (closing, path_squared) = (-apart.dot(path), path.length_squared());
    if closing <= 0.0 || path_squared < f32::MIN_POSITIVE {
        return None;
    }

    let distance = sqrt(apart.length_squared());
    let full_reach = a.body.bounding_radius() + b.body.bounding_radius();
    let core = full_reach - CORE_FRACTION * a.body.bounding_radius();
    let reach = if is_solved { core } else { clamp(distance, core, full_reach) };

    let nearest = closing / path_squared;
    let floor = deepest_allowed(distance, reach, min(a.scratch.slop, b.scratch.slop));
    if (apart + path * min(nearest, 1.0)).length_squared() >= floor * floor {
        return None;
    }
    // Working back from the nearest approach avoids the cancellation in the usual discriminant.
    let miss_squared = (apart + path * nearest).length_squared();
    let half_chord = sqrt(max(reach * reach - miss_squared, 0.0) / path_squared);
    let fraction = if distance <= reach { 0.0 } else { clamp(nearest - half_chord, 0.0, 1.0) };
    Some(min(start + fraction * (step.dt - start), step.dt))
}
