//! The parts of compound bodies and the paths of movers, which are too big for a body's slot.

use core::ops::Range;

use super::part_tree::{self, TreeEntry};
use super::route::Leg;
use super::{Body, WorldError};
use crate::geometry::{Part, Shape};
use crate::math::{Lanes, Pose, Vec3};
use crate::storage::Storage;

/// Memory for one part of a compound body, one sensor part, or one leg of a mover's path.
#[derive(Clone, Copy, Debug)]
pub(super) struct PartSlot {
    pub(super) item: Item,
    /// Only the slots of parts use it.
    pub(super) tree: TreeEntry,
}

impl PartSlot {
    pub(super) const EMPTY: Self = Self { item: Item::Vacant, tree: TreeEntry::EMPTY };

    #[inline]
    pub(super) const fn part(&self) -> Option<&Part> {
        if let Item::Part(part) = &self.item { Some(part) } else { None }
    }

    /// Whether its item equals `part`. A game asks this of every part on every tick, so it works in lanes.
    #[inline]
    pub(super) fn holds(&self, part: &Part) -> bool {
        let numbers =
            |&Part { pose: Pose { position: Vec3 { x, y, z }, rotation }, mass, .. }: &Part| {
                [Lanes::new([x, y, z, mass]), Lanes::new(rotation.to_array())]
            };
        self.part().is_some_and(|own| {
            let ([a, b], [c, d]) = (numbers(own), numbers(part));
            (a.le(c) & c.le(a) & b.le(d) & d.le(b)).all() && own.shape == part.shape
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Item {
    Vacant,
    Part(Part),
    Sensor(Shape, Pose),
    Leg(Leg),
}

impl Item {
    #[inline]
    pub(super) const fn part(self) -> Option<Part> {
        if let Self::Part(part) = self { Some(part) } else { None }
    }

    #[inline]
    pub(super) const fn sensor(self) -> Option<(Shape, Pose)> {
        if let Self::Sensor(shape, pose) = self { Some((shape, pose)) } else { None }
    }

    #[inline]
    pub(super) const fn leg(self) -> Option<Leg> {
        if let Self::Leg(leg) = self { Some(leg) } else { None }
    }
}

/// Where one body's items are: its parts, its sensor parts, and then its legs.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(super) struct Span {
    pub(super) start: u32,
    /// The number of parts, and above it that of sensor parts.
    shapes: u16,
    pub(super) legs: u8,
}

impl Span {
    const PART_BITS: u32 = 12;

    /// Its start is left for the pool to set.
    pub(super) const fn new(parts: u16, sensors: u8, legs: u8) -> Self {
        Self { start: 0, shapes: parts | (sensors as u16) << Self::PART_BITS, legs }
    }

    #[inline]
    pub(super) const fn parts(&self) -> u16 {
        self.shapes & ((1 << Self::PART_BITS) - 1)
    }

    #[inline]
    pub(super) const fn sensors(&self) -> u8 {
        (self.shapes >> Self::PART_BITS) as u8
    }

    #[inline]
    pub(super) const fn len(&self) -> usize {
        self.parts() as usize + self.sensors() as usize + self.legs as usize
    }

    #[inline]
    pub(super) const fn range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }

    #[inline]
    pub(super) const fn part_range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.parts() as usize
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
        let (start, mut parts) = (self.len, 0);
        for (item, slot) in items.zip(&mut self.slots[start..]) {
            slot.item = item;
            (self.len, parts) = (self.len + 1, parts + usize::from(slot.part().is_some()));
        }
        if parts > 0 {
            part_tree::build(&mut self.slots[start..start + parts]);
        }
        start as u32
    }

    /// As [`Self::append`], for the slots of a body in another pool.
    pub(super) fn append_copy(&mut self, slots: &[PartSlot]) -> u32 {
        let start = self.len;
        self.len += slots.len();
        self.slots[start..self.len].copy_from_slice(slots);
        start as u32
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
