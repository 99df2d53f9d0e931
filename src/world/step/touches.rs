//! Reports the contacts that began or ended, by comparing this tick's with the last one's.

use super::LEVEL;
use crate::world::bodies::search;
use crate::world::{BodySlot, EventKind};

#[inline]
pub(super) fn report(slots: &mut [BodySlot]) {
    for index in 0..slots.len() {
        let BodySlot { body, scratch, .. } = &mut slots[index];
        if body.is_asleep() {
            continue;
        }
        let touches_level = scratch.contacts.first().is_some_and(|contact| contact.other == LEVEL);
        if touches_level != body.state.touches_level {
            body.state.touches_level = touches_level;
            body.events
                .record(None, if touches_level { EventKind::Touched } else { EventKind::Parted });
        }
        if scratch.is_constrained || !body.state.warm_starts.is_empty() {
            report_pairs(slots, index);
        }
    }
}

fn report_pairs(slots: &mut [BodySlot], owner: usize) {
    for warm in 0..slots[owner].body.state.warm_starts.len() {
        let other = slots[owner].body.state.warm_starts[warm].other();
        if let Some(other) = other.and_then(|id| search(slots, id).ok())
            && !slots[owner].touches(other)
            && !slots[other].touches(owner)
        {
            record(slots, owner, other, EventKind::Parted);
        }
    }
    for contact in 0..slots[owner].scratch.contacts.len() {
        let other = slots[owner].scratch.contacts[contact].other;
        if other != LEVEL && !were_touching(&slots[owner], &slots[other as usize]) {
            record(slots, owner, other as usize, EventKind::Touched);
        }
    }
}

/// A pair's contact can change owner when one of them changes size.
fn were_touching(a: &BodySlot, b: &BodySlot) -> bool {
    a.body.state.touching().any(|id| id == b.body.id)
        || b.body.state.touching().any(|id| id == a.body.id)
}

fn record(slots: &mut [BodySlot], a: usize, b: usize, kind: EventKind) {
    for (body, other) in [(a, b), (b, a)] {
        let other = slots[other].body.id;
        slots[body].body.events.record(Some(other), kind);
    }
}

impl BodySlot {
    /// Whether this body owns a contact with the body at `index`.
    pub(super) fn touches(&self, index: usize) -> bool {
        self.scratch.contacts.iter().any(|contact| contact.other as usize == index)
    }
}
