//! Lets a hull that rocks over a blunt edge come to rest, and a ball that rocks in a V.
//!
//! Rigid rocking loses almost nothing there (Housner, 1963), and less than it gains each time it is lifted out of the
//! slop. So a hull resists rolling, as if its edges were worn a little flat.

use crate::math::{Vec3, Vec3A, min};
use crate::world::Body;
use crate::world::step::context::Step;
use crate::world::step::moves::Move;
use crate::world::step::narrow_phase::Manifold;
use crate::world::tolerance::{CREASE_COSINE, STILL_SPEED};

/// The lever of the resistance is this share of the smaller body's radius.
const WEAR: f32 = 0.03;
/// Below this spin, in rad/s, the resistance falls in proportion. So it never holds a hull up on an edge.
const FULL_SPIN: f32 = 0.08;
/// Above this spin, in rad/s, it is tumbling, which its impacts slow as they do a box.
const TUMBLING_SPIN: f32 = 0.6;

/// Slows the spin with which a manifold's bodies end the tick against each other.
#[inline(never)]
pub(super) fn resist(bodies: &[Body], moves: &mut [Move], manifold: &Manifold, dt: f32) {
    let slots = [manifold.owner, manifold.other].map(|slot| slot as usize);
    let [ours, theirs] = slots.map(|slot| moves.get(slot).map_or(Vec3A::ZERO, |it| it.end.spin));
    let rolling = (ours - theirs).reject_from(manifold.normal.aligned());
    let turns = slots
        .map(|slot| bodies.get(slot).map_or(Vec3A::ZERO, |it| it.inverse_mass().angular * rolling));
    let (speed, response) = (rolling.length(), (turns[0] + turns[1]).dot(rolling));
    if response > 0.0 && speed < TUMBLING_SPIN {
        let radii = slots.iter().filter_map(|&slot| bodies.get(slot)).map(Body::bounding_radius);
        let lever = WEAR * radii.fold(f32::MAX, min) * min(speed / FULL_SPIN, 1.0);
        let share = min(speed * speed / response, lever * manifold.normal_load() * dt / speed);
        for (slot, change) in slots.into_iter().zip([-turns[0], turns[1]]) {
            moves.get_mut(slot).into_iter().for_each(|it| it.end.spin += change * share);
        }
    }
}

/// Slows a ball that has just rolled into a crease of the level, between the surfaces with these two normals.
///
/// The solver has the ball on both for the whole tick, though it meets the second part of the way through. That can gain it
/// up to half a tick of gravity along the slopes, at each crossing, so as much is taken off.
#[cold]
pub(super) fn cross_crease(
    ball: &Body,
    planned: &mut Move,
    [one, other]: [Vec3; 2],
    step: &Step<'_>,
) {
    let closing = -min(ball.velocity().dot(one), ball.velocity().dot(other));
    if closing > STILL_SPEED && one.dot(other) < CREASE_COSINE {
        let groove = one.cross(other);
        let gain = 0.5 * ball.gravity_in(step.config).cross(groove).length() * step.dt;
        let across = planned.end.velocity.packed().reject_from(groove.normalize_or(Vec3::ZERO));
        planned.end.velocity -= across.clamp_length(gain).aligned();
    }
}
