//! A bounding volume hierarchy whose nodes test four children at once.
//!
//! The tree only saves work. Each collider is also tested by its own box, which lies inside every
//! box above it, and rounding never reverses that order. So a search visits the same colliders
//! whatever the tree's shape. Whoever looks at them breaks ties by value.

mod boxes;
mod build;
mod item;
mod parents;
mod shape;
mod split;
mod traverse;

pub(super) use boxes::{Bounds, Boxes, OverlapTest, SlabTest};
pub(super) use build::{Leaves, Nodes};
pub(super) use item::Item;
pub(super) use parents::Parents;
pub(super) use shape::write_shape;
pub(super) use traverse::{along, overlapping};

use bytemuck::{Pod, Zeroable};

use super::LevelSlot;
use super::slot::{cells, cells_of};

/// No path from the root passes more nodes than this.
const MAX_DEPTH: usize = 28;
/// Balanced splits take this many colliders down to one in 12 levels.
pub(super) const MAX_COLLIDERS: usize = 1 << 24;

/// Each level leaves at most three children waiting, so a push never fails.
type Stack<T> = heapless::Vec<T, { 3 * MAX_DEPTH + 1 }>;

/// It fills one slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    /// Unused lanes hold an inside-out box.
    boxes: Boxes,
    children: [ChildRef; 4],
    /// A bit for each child that is a leaf.
    leaf_lanes: u32,
    padding: [u32; 3],
}

impl Node {
    fn new(bounds: [Bounds; 4], children: [ChildRef; 4]) -> Self {
        let leaf_lanes =
            children.iter().rfold(0, |bits, it| bits << 1 | u32::from(it.0 >= ChildRef::LEAF));
        Self { boxes: Boxes::new(bounds), children, leaf_lanes, padding: [0; 3] }
    }

    /// The children whose bits are set in `lanes`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn children(&self, mut lanes: u32) -> impl Iterator<Item = ChildRef> {
        core::iter::from_fn(move || {
            let child = (lanes != 0).then(|| self.children[lanes.trailing_zeros() as usize % 4]);
            lanes &= lanes.wrapping_sub(1);
            child
        })
    }
}

/// Leads to a node, by its slot, or to a leaf, by its first cell with the top bit set. That puts
/// leaves beyond every slot, so one bounds check also tells the two apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct ChildRef(u32);

impl ChildRef {
    /// The largest level has fewer than 2³⁰ cells, so this is neither a node nor a leaf.
    pub(super) const NOTHING: Self = Self::to_leaf(1 << 30);
    const LEAF: u32 = 1 << 31;

    const fn to_node(slot: usize) -> Self {
        Self(slot as u32)
    }

    const fn to_leaf(cell: usize) -> Self {
        Self(cell as u32 | Self::LEAF)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn node(self, slots: &[LevelSlot]) -> Option<&Node> {
        slots.get(self.0 as usize).map(bytemuck::must_cast_ref)
    }

    /// The record of a leaf, or `None` for a node or nothing.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn leaf<T: Pod>(self, slots: &[LevelSlot]) -> Option<&T> {
        let at = (self.0 ^ Self::LEAF) as usize;
        bytemuck::cast_slice(cells(slots).get(at..at + cells_of::<T>())?).first()
    }
}
