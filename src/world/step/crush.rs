//! Bodies that a mover presses against something.
//!
//! Nothing stops a mover, so something has to give. The mover's force on such a body is limited: it
//! then sinks into the body, which keeps its side of the level.

use super::moves::Flags;
use super::narrow_phase::{Manifold, Patch};
use super::scene::Scene;
use crate::math::{Vec3, max};
use crate::world::Body;
use crate::world::state::Status;
use crate::world::tolerance::{CRUSH_FRACTION, OPPOSED_COSINE, SLOP};

/// The normal along which a mover was pressing a trapped body, if it has since gone so far in that
/// the nearest way out is another. The body must not come out through the mover's far side.
pub(super) fn lost_side(body: &Body, other: &Body, patches: &[Patch]) -> Option<Vec3> {
    if !(other.is_mover() && (body.is_crushed() || body.is_jammed())) {
        return None;
    }
    let contact = body.state.contacts.iter().find(|contact| contact.other() == Some(other.id))?;
    let side = contact.normal().try_normalize()?;
    let is_deep = |patch: &Patch| patch.depth() > CRUSH_FRACTION * body.definition.inner_radius;
    let has_turned = patches.iter().all(|patch| patch.normal.dot(side) < -OPPOSED_COSINE);
    (has_turned && patches.iter().any(is_deep)).then_some(side)
}

/// Judges a body by the manifolds that it owns, which include all those with the level and movers.
///
/// It is crushed from when a mover is well into it and it has no way out, until the mover leaves.
/// It has none if the level or another mover is behind it, or if it was jammed in the last tick.
pub(super) fn judge(scene: &mut Scene<'_, '_>, slot: usize, manifolds: &mut [Manifold]) {
    let body = &scene.bodies[slot];
    let is_mover =
        |it: &Manifold| !it.is_with_level() && scene.bodies[it.other as usize].is_mover();
    let mut is_pinched = false;
    let mut depth = f32::MIN;
    for pressing in manifolds.iter().filter(|it| is_mover(it)) {
        let is_behind = |it: &Manifold| {
            (it.is_with_level() || is_mover(it)) && it.normal.dot(pressing.normal) <= OPPOSED_COSINE
        };
        is_pinched |= manifolds.iter().any(is_behind);
        depth = max(pressing.depth(), depth);
    }
    let is_trapped = is_pinched || body.is_jammed();
    let is_crushed = match body.is_crushed() {
        true => depth > SLOP,
        false => is_trapped && depth > CRUSH_FRACTION * body.definition.inner_radius + SLOP,
    };
    if is_trapped {
        // Easing the body out of the mover would only push it into whatever is behind it.
        for pressing in manifolds.iter_mut().filter(|it| is_mover(it)) {
            pressing.gaps = pressing.gaps.map(|gap| max(gap, 0.0));
        }
    }
    scene.moves[slot].flags |= Flags::PINCHED.when(is_trapped || is_crushed)
        | Flags::NEWLY_CRUSHED.when(is_crushed && !body.is_crushed());
    scene.bodies[slot].state.set(Status::CRUSHED, is_crushed);
}
