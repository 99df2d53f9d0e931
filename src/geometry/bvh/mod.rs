//! A bounding volume hierarchy whose nodes test four children at once.
//!
//! The tree only saves work. Each collider is also tested by its own box, which lies inside every
//! box above it, and rounding never reverses that order. So a search visits the same colliders
//! whatever the tree's shape. Whoever looks at them breaks ties by value.

mod boxes;
mod build;
mod traverse;

pub(super) use boxes::{Bounds, Boxes, OverlapTest, SlabTest};
pub(super) use build::{Builder, Item, Leaves};
pub(super) use traverse::{along, overlapping};

use bytemuck::{Pod, Zeroable};

/// No path from the root passes more nodes than this.
const MAX_DEPTH: usize = 28;
/// Balanced splits take this many colliders down to one in 12 levels.
pub(super) const MAX_COLLIDERS: usize = 1 << 24;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    /// Unused lanes hold an inside-out box.
    boxes: Boxes,
    children: [Link; 4],
    padding: [u32; 4],
}

/// What a [`Link`] leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Node,
    Packet,
    /// A solid or a zone.
    Solid,
    Nothing,
}

/// A record's first cell, and in the lowest two bits its kind. The largest level has 2²⁸ cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Link(u32);

impl Link {
    pub(super) const NOTHING: Self = Self::new(Kind::Nothing, 0);

    const fn new(kind: Kind, cell: usize) -> Self {
        Self((cell as u32) << 2 | kind as u32)
    }

    #[inline(always)]
    pub(super) const fn kind(self) -> Kind {
        match self.0 & 3 {
            0 => Kind::Node,
            1 => Kind::Packet,
            2 => Kind::Solid,
            _ => Kind::Nothing,
        }
    }

    #[inline(always)]
    pub(super) const fn cell(self) -> usize {
        (self.0 >> 2) as usize
    }
}
