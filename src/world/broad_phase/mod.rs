//! The broad phase: a tree of boxes over the bodies, which finds those that may meet.
//!
//! The tree is implicit. Leaf `i` is lane `i % 4` of node `i / 4` on the lowest level, and so on up
//! to the root, so it has no links to follow and is refitted in one pass. It is good when leaves
//! that are neighbours in the list are neighbours in space, so the list is sorted again whenever
//! searches have wasted about as much time as a sort takes.
//!
//! The tree is a cache. It decides which pairs are looked at, and in what order, and no result
//! depends on either.

mod node;
mod search;
mod sort;

pub(super) use node::{Bounds, Node};
pub(super) use sort::SORT_SCRATCH;

use core::ops::Range;

use crate::math::Lanes;
use crate::storage::Storage;

/// Enough levels under the root for 2²⁰ leaves.
const MAX_HEIGHT: usize = 9;
/// Marks a leaf with no body. The other bits name the next such leaf, or are all set.
const VACANT: u32 = 1 << 31;
const NO_VACANCY: u32 = u32::MAX;

/// Bodies are named by their slots.
#[derive(Debug)]
pub(super) struct BroadPhase<'a> {
    root: Node,
    /// The levels under the root, lowest first.
    nodes: Storage<'a, Node>,
    level_starts: [u32; MAX_HEIGHT],
    /// How many levels are under the root.
    height: usize,
    slot_of_leaf: Storage<'a, u32>,
    leaf_of_slot: Storage<'a, u32>,
    /// Vacant ones included.
    leaves: usize,
    first_vacancy: u32,
    /// The node pairs that a search visited just after the last sort, and those beyond that since.
    sorted_visits: usize,
    wasted_visits: usize,
}

/// How many nodes are on `level` of a tree with this many leaves.
#[inline]
const fn nodes_on(level: usize, leaves: usize) -> usize {
    leaves.div_ceil(4 << (2 * level))
}

/// How many nodes a tree for `capacity` bodies has besides its root. It is at most `capacity / 2`.
pub(super) fn nodes_needed(capacity: usize) -> usize {
    (0..MAX_HEIGHT).map(|level| nodes_on(level, capacity)).take_while(|&nodes| nodes > 1).sum()
}

impl<'a> BroadPhase<'a> {
    /// The two tables have an entry for each slot, and there are [`nodes_needed`] nodes.
    pub(super) fn new(nodes: Storage<'a, Node>, tables: [Storage<'a, u32>; 2]) -> Self {
        let [slot_of_leaf, leaf_of_slot] = tables;
        let mut level_starts = [0; MAX_HEIGHT];
        for level in 1..MAX_HEIGHT {
            let below = nodes_on(level - 1, slot_of_leaf.len());
            level_starts[level] = level_starts[level - 1] + below as u32;
        }
        Self {
            root: Node::EMPTY,
            nodes,
            level_starts,
            height: 0,
            slot_of_leaf,
            leaf_of_slot,
            leaves: 0,
            first_vacancy: NO_VACANCY,
            sorted_visits: 0,
            wasted_visits: 0,
        }
    }

    pub(super) fn clear(&mut self) {
        (self.root, self.height, self.leaves) = (Node::EMPTY, 0, 0);
        self.first_vacancy = NO_VACANCY;
    }

    /// Adds the body in `slot`. `scratch` has [`SORT_SCRATCH`] cells for each slot. Without it, any
    /// sorting is left to a step.
    pub(super) fn insert(&mut self, slot: usize, bounds: &Bounds, scratch: Option<&mut [Lanes]>) {
        let is_appended = self.first_vacancy == NO_VACANCY;
        let leaf = if is_appended { self.append_leaf() } else { self.take_vacancy() };
        (self.slot_of_leaf[leaf], self.leaf_of_slot[slot]) = (slot as u32, leaf as u32);
        self.replace(slot, bounds);

        // Each subtree is sorted as it fills, so queries stay quick however many bodies are
        // inserted between two steps.
        let filled = 1 << (self.leaves.trailing_zeros() & !1);
        if let Some(scratch) = scratch.filter(|_| is_appended && filled > 16) {
            self.sort_leaves(self.leaves - filled..self.leaves, scratch);
        }
    }

    /// Drops the body in `slot`, into which the body in `last` has moved.
    pub(super) fn remove(&mut self, slot: usize, last: usize) {
        self.set(slot, &Bounds::NOTHING);
        let (leaf, last_leaf) = (self.leaf_of_slot[slot], self.leaf_of_slot[last]);
        (self.slot_of_leaf[last_leaf as usize], self.leaf_of_slot[slot]) = (slot as u32, last_leaf);
        self.slot_of_leaf[leaf as usize] = VACANT | self.first_vacancy;
        self.first_vacancy = leaf;
    }

    #[inline]
    pub(super) fn get(&self, slot: usize) -> Bounds {
        let leaf = self.leaf_of_slot[slot] as usize;
        self.node(0, leaf / 4).get(leaf % 4)
    }

    /// Sets a body's box. Searches may miss it until the tree has been [refitted](Self::refit).
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn set(&mut self, slot: usize, bounds: &Bounds) {
        let leaf = self.leaf_of_slot[slot] as usize;
        self.node_mut(0, leaf / 4).set(leaf % 4, bounds);
    }

    /// Sets a body's box, and grows those above it to match.
    pub(super) fn replace(&mut self, slot: usize, bounds: &Bounds) {
        self.set(slot, bounds);
        self.grow_from(1, slot, bounds);
    }

    /// Makes a body's box also cover `bounds`.
    #[inline]
    pub(super) fn extend(&mut self, slot: usize, bounds: &Bounds) {
        self.grow_from(0, slot, bounds);
    }

    /// Makes each box above the leaves the smallest that covers its children.
    #[inline]
    pub(super) fn refit(&mut self) {
        if self.height > 0 {
            self.refit_over(0..self.leaves);
        }
    }

    fn refit_over(&mut self, leaves: Range<usize>) {
        for level in 1..=self.height {
            let start = self.level_starts[level - 1] as usize;
            let children = start..start + nodes_on(level - 1, self.leaves);
            for index in leaves.start >> (2 * level + 2)..nodes_on(level, leaves.end) {
                let children = &self.nodes[children.clone()];
                let child = |lane| children.get(4 * index + lane).unwrap_or(&Node::EMPTY);
                *self.node_mut(level, index) = Node::over([0, 1, 2, 3].map(child));
            }
        }
    }

    fn grow_from(&mut self, level: usize, slot: usize, bounds: &Bounds) {
        let leaf = self.leaf_of_slot[slot] as usize;
        for level in level..=self.height {
            let place = leaf >> (2 * level);
            let node = self.node_mut(level, place / 4);
            let old = node.get(place % 4);
            if old.contains(bounds) {
                break;
            }
            node.set(place % 4, &old.union(bounds));
        }
    }

    fn take_vacancy(&mut self) -> usize {
        let leaf = self.first_vacancy as usize;
        let next = self.slot_of_leaf[leaf];
        self.first_vacancy = if next == NO_VACANCY { NO_VACANCY } else { next & !VACANT };
        leaf
    }

    fn append_leaf(&mut self) -> usize {
        let leaf = self.leaves;
        self.leaves += 1;
        if nodes_on(self.height, self.leaves) > 1 {
            let old_root = self.root;
            self.root = Node::over([&old_root, &Node::EMPTY, &Node::EMPTY, &Node::EMPTY]);
            self.height += 1;
            *self.node_mut(self.height - 1, 0) = old_root;
        }
        for level in (0..self.height).take_while(|level| leaf.is_multiple_of(4 << (2 * level))) {
            *self.node_mut(level, leaf >> (2 * level + 2)) = Node::EMPTY;
        }
        leaf
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn node(&self, level: usize, index: usize) -> &Node {
        if level == self.height {
            &self.root
        } else {
            &self.nodes[self.level_starts[level] as usize + index]
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn node_mut(&mut self, level: usize, index: usize) -> &mut Node {
        if level == self.height {
            &mut self.root
        } else {
            &mut self.nodes[self.level_starts[level] as usize + index]
        }
    }
}
