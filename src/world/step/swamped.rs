//! Bodies that were placed in a heap, inside each other.
//!
//! Contacts there would cancel out, and finding them would take time in the square of their number.
//! So a body that is buried in several others is *swamped*. It floats through them on a heading of its
//! own, without gaining speed, until it is buried in none. Others take no contacts with it meanwhile.

use super::context::Step;
use super::moves::{Flags, Move};
use crate::math::{Rng, max, min};
use crate::world::Body;
use crate::world::state::Status;
use crate::world::tolerance::PUSH_OUT_SPEED;

/// A heading climbs by this share of the speed at least, so that a body also gets out of a full pit.
/// Most of the way is sideways, since what rises has to fall again.
const CLIMB: [f32; 2] = [0.1, 0.35];

/// Whether `other` is large enough to count as burying `body`. Shots in a ship do not.
#[inline]
pub(super) fn can_bury(other: &Body, body: &Body) -> bool {
    !other.is_mover() && 2.0 * other.bounding_radius() >= body.bounding_radius()
}

/// Whether two bodies are buried in each other, by a test that needs no narrow phase.
#[inline]
pub(super) fn are_concentric(a: &Body, b: &Body) -> bool {
    let reach = min(a.definition.inner_radius, b.definition.inner_radius);
    (a.position() - b.position()).aligned().length_squared() < reach * reach
        && a.shape().is_some()
        && b.shape().is_some()
}

/// Plans a swamped body's move. The level still stops it.
#[cold]
pub(super) fn drift(body: &mut Body, planned: &mut Move, step: &Step<'_>) {
    let (mut rng, up) = (Rng::new(body.id.0.into()), body.up_in(step.config));
    let sideways = rng.direction().reject_from(up).normalize_or(up);
    let heading = (sideways + up * rng.range(CLIMB[0], CLIMB[1])).normalize_or(up);
    let speed = PUSH_OUT_SPEED * (0.25 + 0.75 * max(rng.unit(), rng.unit()));
    body.state.pushes.shift += heading * (speed * step.dt);
    planned.coast(body.limited(body.twist(), step));
    planned.mean.velocity += body.shift_velocity(step);
    planned.flags |= Flags::SWAMPED
        | Flags::NEAR_LEVEL
        | Flags::SWEEPS_LEVEL
        | Flags::NEWLY_SWAMPED.when(!body.state.is(Status::SWAMPED));
}
