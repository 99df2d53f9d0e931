//! The record of which bodies affected which in a tick.
//!
//! An island is a group of bodies that are joined by touches and impacts. Movers and the level join
//! nothing, since nothing affects them. The record is a union-find forest, whose shape shows in no
//! result: the solver and sleep only gather sums and flags at each root.
//!
//! The netcode needs the pairs themselves, and fainter ones too, such as a body that wakes another or
//! parts from it. A step passes those on as it finds them, since a heap can have any number.

use super::Move;
use crate::world::body_set::Order;
use crate::world::{Body, BodyId};

/// A body that has had an effect on another.
#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Body(BodyId),
    /// A member of a heap in which the search stopped early. Which ones it found depends on the broad phase's tree, and so
    /// on bodies anywhere in the world.
    InHeap(BodyId),
}

/// Takes the index of a body that was affected, and the cause.
pub(super) type EffectSink<'l> = &'l mut dyn FnMut(usize, Cause);

/// Whoever wants to know of the pairs, if anyone does.
pub(super) struct Links<'l>(pub(super) Option<(EffectSink<'l>, Order<'l>)>);

impl Links<'_> {
    /// Notes that two bodies have affected each other.
    #[inline]
    pub(super) fn note(&mut self, a: &Body, b: &Body) {
        if self.0.is_some() {
            self.note_effect(a, Cause::Body(b.id));
            self.note_effect(b, Cause::Body(a.id));
        }
    }

    /// Notes that one body has been affected by another. Nothing affects a mover.
    #[inline]
    pub(super) fn note_effect(&mut self, subject: &Body, cause: Cause) {
        if let Some((link, order)) = &mut self.0
            && let (false, Ok(index)) = (subject.is_mover(), order.search(subject.id))
        {
            link(index, cause);
        }
    }
}

/// The slot that stands for a body's island.
#[inline]
pub(super) fn root(moves: &mut [Move], mut slot: usize) -> usize {
    loop {
        let parent = moves[slot].island as usize;
        if parent == slot {
            return slot;
        }
        moves[slot].island = moves[parent].island;
        slot = moves[slot].island as usize;
    }
}

#[inline]
pub(super) fn join(moves: &mut [Move], a: usize, b: usize) {
    let (a, b) = (root(moves, a), root(moves, b));
    moves[a.max(b)].island = a.min(b) as u32;
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use std::collections::BTreeSet;

    use super::Cause;
    use crate::dynamics::Motion;
    use crate::geometry::Level;
    use crate::math::{Rng, Vec3};
    use crate::world::{BodyBuilder, BodyId, World, WorldConfig};

    #[test]
    fn distant_bodies_change_no_link_of_a_heap_but_for_the_members_that_a_search_stops_at() {
        const HEAP: u32 = 24;
        let [alone, accompanied] = [0, 40].map(|others| {
            let (mut world, mut dice) = (World::new(WorldConfig::new(), 64).unwrap(), Rng::new(1));
            let places = (0..HEAP + others)
                .map(|id| (id, dice.direction() * if id < HEAP { dice.unit() } else { 50.0 }));
            for (id, place) in places {
                let motion = Motion::at(place + Vec3::Y);
                world.insert(BodyId(id), BodyBuilder::new().sphere(0.5), motion).unwrap();
            }
            let (mut links, mut swamped) = (BTreeSet::new(), BTreeSet::new());
            for tick in 0..30 {
                let mut link = |index: usize, cause| match cause {
                    Cause::Body(id) if id.0 < HEAP => _ = links.insert((tick, index, id)),
                    Cause::Body(_) => {}
                    Cause::InHeap(_) => _ = swamped.insert((tick, index)),
                };
                world.step_with_links(&Level::empty(), Some(&mut link));
            }
            (links, swamped)
        });
        assert!(alone.0.len() > 20 && alone.1.len() > 20);
        assert!(alone == accompanied);
    }
}
