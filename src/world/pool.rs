//! The parts of compound bodies and the paths of movers, which are too big for a body's slot.

use core::ops::Range;

use super::route::Leg;
use super::{Body, WorldError};
use crate::geometry::{Part, Solid};
use crate::math::Pose;
use crate::storage::Storage;

/// Memory for one part of a compound body, or one leg of a mover's path.
#[derive(Clone, Copy, Debug)]
pub(super) struct PartSlot {
    pub(super) item: Item,
    /// How far a part reaches from its own centre.
    pub(super) reach: f32,
}

impl PartSlot {
    pub(super) const EMPTY: Self = Self { item: Item::Vacant, reach: 0.0 };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Item {
    Vacant,
    Part(Part),
    Leg(Leg),
}

impl Item {
    #[inline]
    pub(super) const fn part(self) -> Option<Part> {
        if let Self::Part(part) = self { Some(part) } else { None }
    }

    #[inline]
    pub(super) const fn leg(self) -> Option<Leg> {
        if let Self::Leg(leg) = self { Some(leg) } else { None }
    }
}

/// Where one body's items are: its parts, and then its legs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) parts: u16,
    pub(super) legs: u8,
}

impl Span {
    #[inline]
    pub(super) const fn len(&self) -> usize {
        self.parts as usize + self.legs as usize
    }

    #[inline]
    pub(super) const fn range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }
}

/// The items are kept packed, so whether a body fits never depends on what came and went before.
#[derive(Debug)]
pub(super) struct Pool<'a> {
    pub(super) slots: Storage<'a, PartSlot>,
    pub(super) len: usize,
}

impl Pool<'_> {
    /// Fails unless `added` items fit once `freed` have gone.
    pub(super) fn check_room(&self, freed: usize, added: usize) -> Result<(), WorldError> {
        let (needed, capacity) = (self.len - freed + added, self.slots.len());
        if needed <= capacity { Ok(()) } else { Err(WorldError::PartsFull { needed, capacity }) }
    }

    /// Stores items for which there is room, and returns where they start.
    pub(super) fn append(&mut self, items: impl Iterator<Item = Item>) -> u32 {
        let start = self.len as u32;
        for (item, slot) in items.zip(&mut self.slots[self.len..]) {
            let solid = item.part().map(|part| Solid::new(&part.shape, &Pose::IDENTITY));
            *slot = PartSlot { item, reach: solid.map_or(0.0, |solid| solid.outer_radius()) };
            self.len += 1;
        }
        start
    }

    /// Frees a span, and tells the bodies whose items move down.
    pub(super) fn release(&mut self, span: Span, bodies: &mut [Body]) {
        if span.len() > 0 {
            self.slots.copy_within(span.range().end..self.len, span.range().start);
            self.len -= span.len();
            let others = bodies.iter_mut().map(|body| &mut body.definition.span);
            others
                .filter(|other| other.start > span.start)
                .for_each(|other| other.start -= span.len() as u32);
        }
    }
}
