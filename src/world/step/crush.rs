//! Bodies that a mover presses against something.
//!
//! Nothing stops a mover, so something has to give. The mover's force on such a body is limited: it
//! then sinks into the body, which keeps its side of the level.

use super::LEVEL;
use super::points::Point;
use crate::math::{Vec3, max};
use crate::world::tolerance::{CRUSH_FRACTION, PINCH_COSINE};
use crate::world::{Body, BodySlot, EventKind};

/// What is behind a body that a mover touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Squeeze {
    Free,
    /// Another body, which may yet give way.
    Blocked,
    /// The level, or another mover.
    Pinched,
}

/// The normal along which a mover was pressing a trapped body, if it has since gone so far in that
/// the nearest way out is another. The body must not come out through the mover's far side.
pub(super) fn lost_side(body: &Body, other: &Body, points: &[Point]) -> Option<Vec3> {
    if !(other.is_mover() && (body.is_crushed() || body.is_jammed())) {
        return None;
    }
    let warm = body.state.warm_starts.iter().find(|warm| warm.other() == Some(other.id))?;
    let [.., x, y, z] = warm.anchor.map(f32::from);
    let side = Vec3::new(x, y, z).try_normalize()?;
    let is_deep = |point: &Point| -point.gap > CRUSH_FRACTION * body.definition.inner_radius;
    let has_turned = points.iter().all(|point| point.normal.dot(side) < -PINCH_COSINE);
    (has_turned && points.iter().any(is_deep)).then_some(side)
}

/// Notes whether each of a body's contacts is behind either of its sides.
pub(super) fn find_blocked(slots: &mut [BodySlot], index: usize) {
    for place in 0..slots[index].scratch.contacts.len() {
        let contact = &slots[index].scratch.contacts[place];
        let (other, normal) = (contact.other, contact.normal);
        if other == LEVEL || slots[other as usize].body.is_mover() {
            note(slots, index, normal, Squeeze::Pinched);
        } else {
            note(slots, index, normal, Squeeze::Blocked);
            note(slots, other as usize, -normal, Squeeze::Blocked);
        }
    }
}

fn note(slots: &mut [BodySlot], index: usize, normal: Vec3, squeeze: Squeeze) {
    let is_behind = slots[index].scratch.contacts.iter().any(|contact| {
        contact.normal.dot(normal) <= PINCH_COSINE && mover(slots, contact.other).is_some()
    });
    if is_behind {
        slots[index].scratch.squeeze = slots[index].scratch.squeeze.max(squeeze);
    }
}

fn mover(slots: &[BodySlot], index: u32) -> Option<&BodySlot> {
    slots.get(index as usize).filter(|slot| slot.body.is_mover())
}

/// A body is crushed from when a mover is well into it and it has no way out, until the mover leaves.
pub(super) fn judge(slots: &mut [BodySlot], index: usize) {
    let BodySlot { body, scratch, .. } = &slots[index];
    let squeeze = scratch.squeeze;
    let is_trapped =
        squeeze == Squeeze::Pinched || (squeeze == Squeeze::Blocked && body.is_jammed());
    let bearable = match (body.is_crushed(), is_trapped) {
        (true, _) => scratch.slop,
        (false, true) => CRUSH_FRACTION * body.definition.inner_radius + scratch.slop,
        (false, false) => return,
    };

    let mut crusher = None;
    for place in 0..scratch.contacts.len() {
        let contact = slots[index].scratch.contacts[place];
        let Some(id) = mover(slots, contact.other).map(|mover| mover.body.id) else { continue };
        if -contact.gap > bearable {
            crusher = crusher.or(Some(id));
        }
        if squeeze != Squeeze::Free {
            // Easing the body out of the mover would only push it into whatever is behind it.
            slots[index].scratch.contacts[place].gap = max(contact.gap, 0.0);
        }
    }
    let body = &mut slots[index].body;
    if crusher.is_some() && !body.is_crushed() {
        body.events.record(crusher, EventKind::Crushed);
    }
    body.state.is_crushed = crusher.is_some();
}
