//! The bodies of a step, as every phase gets them.

use super::island::Links;
use super::moves::{Flags, Move};
use crate::geometry::LevelCache;
use crate::order::sort_by_key;
use crate::world::Body;
use crate::world::body_set::Order;
use crate::world::broad_phase::BroadPhase;

/// The bodies, and what every phase knows of them. All is by slot.
pub(super) struct Scene<'s, 'a> {
    pub(super) bodies: &'s mut [Body],
    pub(super) moves: &'s mut [Move],
    pub(super) level_caches: &'s mut [LevelCache],
    pub(super) order: Order<'s>,
    pub(super) broad_phase: &'s mut BroadPhase<'a>,
    /// The bodies that the phases between the first and the last must look at. A ball that rolls
    /// alone is not among them.
    pub(super) busy: List<'s>,
    pub(super) links: Links<'s>,
    /// Whether some body has a sensor or is in one.
    pub(super) has_sensors: bool,
}

/// Some slots, none of them twice.
pub(super) struct List<'s> {
    pub(super) slots: &'s mut [u32],
    pub(super) len: usize,
}

impl Scene<'_, '_> {
    /// Sets some of a body's flags, and lists it as busy.
    #[inline]
    pub(super) fn enlist(&mut self, slot: usize, flags: Flags) {
        if !self.moves[slot].is(Flags::BUSY) {
            self.busy.push(slot);
        }
        self.moves[slot].flags |= flags | Flags::BUSY;
    }

    /// Puts the busy bodies in id order.
    pub(super) fn sort_busy(&mut self) {
        let bodies = &*self.bodies;
        sort_by_key(self.busy.as_mut_slice(), &|slot| bodies[slot as usize].id.0.into());
    }
}

impl List<'_> {
    #[inline]
    pub(super) fn push(&mut self, slot: usize) {
        self.slots[self.len] = slot as u32;
        self.len += 1;
    }

    #[inline]
    pub(super) fn get(&self, place: usize) -> usize {
        self.slots[place] as usize
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = usize> {
        self.slots[..self.len].iter().map(|&slot| slot as usize)
    }

    #[inline]
    pub(super) fn as_mut_slice(&mut self) -> &mut [u32] {
        &mut self.slots[..self.len]
    }
}
