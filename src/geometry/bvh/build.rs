//! Builds a tree from the top down, in memory whose size depends on the number of colliders alone.

use super::{Bounds, ChildRef, Item, MAX_DEPTH, Node, split};

/// From this depth on, splits are balanced, which bounds the depth whatever the geometry.
const BALANCED_DEPTH: usize = MAX_DEPTH - 12;
/// The best split may leave a leaf partly empty. There is one spare leaf for this many full ones,
/// which keeps a level under 64 bytes a triangle. Without any, a room's last few triangles would
/// share a leaf with the next room's, and rays indoors would take a quarter longer.
const FULL_LEAVES_PER_SPARE: usize = 25;
/// Groups of up to this many items get no spare leaf, which saves those for where they gain more.
const SMALL_GROUP: usize = 16;

/// How the items, in the order that building leaves them, will be stored as leaves.
#[derive(Clone, Copy)]
pub(in crate::geometry) struct Leaves {
    /// The cells that one leaf fills.
    pub(in crate::geometry) cells: usize,
    /// The most items in one leaf. It is a power of two.
    pub(in crate::geometry) items: usize,
}

impl Leaves {
    const fn spare(&self, items: usize) -> usize {
        if self.items == 1 { 0 } else { items / self.items / FULL_LEAVES_PER_SPARE }
    }

    /// The most leaves that a tree over `items` has.
    pub(in crate::geometry) const fn most(&self, items: usize) -> usize {
        items.div_ceil(self.items) + self.spare(items)
    }

    /// The most nodes that a tree over `items` has. At worst its n leaves are paired up by n/2
    /// nodes, under n/6 full ones.
    pub(in crate::geometry) const fn most_nodes(&self, items: usize) -> usize {
        self.most(items).saturating_mul(2) / 3
    }
}

/// The nodes of a level's trees.
pub(in crate::geometry) struct Nodes<'a> {
    /// As many as [`Leaves::most_nodes`] asks for, for every tree.
    pub(super) table: &'a mut [Node],
    first_slot: usize,
    used: usize,
}

impl<'a> Nodes<'a> {
    pub(in crate::geometry) const fn new(table: &'a mut [Node], first_slot: usize) -> Self {
        Self { table, first_slot, used: 0 }
    }

    /// The slot after the last node in use.
    pub(in crate::geometry) const fn end(&self) -> usize {
        self.first_slot + self.used
    }

    /// Takes the next node, and returns the link to it and its place in the table.
    pub(super) const fn reserve(&mut self) -> (ChildRef, usize) {
        self.used += 1;
        (ChildRef::to_node(self.end() - 1), self.used - 1)
    }

    /// Puts `items` in the order of their leaves, which will start at the cell `first_leaf`, and
    /// marks the first of each leaf. Returns the root, and the number of leaves.
    pub(in crate::geometry) fn add_tree(
        &mut self,
        items: &mut [Item],
        leaves: Leaves,
        first_leaf: usize,
    ) -> (ChildRef, usize) {
        if items.is_empty() {
            return (ChildRef::NOTHING, 0);
        }
        let whole = Group::new(items, 0, items.len());
        let mut tree = Tree { nodes: self, items, leaves, next_leaf: first_leaf, spares_used: 0 };
        let root = tree.subtree(&whole, 0);
        (root, (tree.next_leaf - first_leaf) / leaves.cells)
    }
}

/// One tree, as it is being built.
struct Tree<'t, 'a> {
    nodes: &'t mut Nodes<'a>,
    items: &'t mut [Item],
    leaves: Leaves,
    next_leaf: usize,
    spares_used: usize,
}

impl Tree<'_, '_> {
    fn subtree(&mut self, whole: &Group, depth: usize) -> ChildRef {
        if whole.len() <= self.leaves.items {
            let leaf = ChildRef::to_leaf(self.next_leaf);
            self.items[whole.start].start_leaf();
            self.next_leaf += self.leaves.cells;
            return leaf;
        }
        let balanced = depth >= BALANCED_DEPTH;
        // They stay in the order of their items, so that the leaves do.
        let mut groups = heapless::Vec::<Group, 4>::new();
        let _ = groups.push(*whole);
        while !groups.is_full() {
            let weight = |index: usize| groups[index].weight(balanced);
            let splittable = (0..groups.len()).filter(|&it| groups[it].len() > self.leaves.items);
            let Some(index) = splittable.max_by(|&a, &b| weight(a).total_cmp(&weight(b))) else {
                break;
            };
            let Group { start, end, .. } = groups[index];
            let middle = start + self.split(&groups[index], balanced);
            groups[index] = Group::new(self.items, start, middle);
            let _ = groups.insert(index + 1, Group::new(self.items, middle, end));
        }

        let (link, index) = self.nodes.reserve();
        let (mut bounds, mut children) = ([Bounds::NOTHING; 4], [ChildRef::NOTHING; 4]);
        for (lane, group) in groups.iter().enumerate() {
            bounds[lane] = group.bounds;
            children[lane] = self.subtree(group, depth + 1);
        }
        self.nodes.table[index] = Node::new(bounds, children);
        link
    }

    /// Partitions a group of more than one leaf, and returns how many of its items come first.
    fn split(&mut self, group: &Group, balanced: bool) -> usize {
        let (items, per_leaf) = (&mut self.items[group.start..group.end], self.leaves.items);
        let leaves = |count: usize| (count + per_leaf - 1) >> per_leaf.trailing_zeros();
        let by_area = if balanced { None } else { split::by_area(items, &group.centers, per_leaf) };
        let Some(count) = by_area else { return leaves(items.len()) / 2 * per_leaf };
        if leaves(count) + leaves(items.len() - count) == leaves(items.len()) {
            return count;
        }
        // Spare leaves are released as building goes on, so that the last items get their share.
        if items.len() > SMALL_GROUP && self.spares_used < self.leaves.spare(group.end) {
            self.spares_used += 1;
            return count;
        }
        split::to_whole_leaves(items, count, per_leaf)
    }
}

/// The run of items that will be under one child.
#[derive(Clone, Copy)]
struct Group {
    start: usize,
    end: usize,
    bounds: Bounds,
    /// The box around the items' [`Item::center`]s.
    centers: Bounds,
}

impl Group {
    #[inline]
    fn new(items: &[Item], start: usize, end: usize) -> Self {
        let (mut bounds, mut centers) = (Bounds::NOTHING, Bounds::NOTHING);
        for item in &items[start..end] {
            bounds = bounds.union(&item.bounds());
            centers = centers.union(&Bounds { min: item.center(), max: item.center() });
        }
        Self { start, end, bounds, centers }
    }

    const fn len(&self) -> usize {
        self.end - self.start
    }

    /// The group with the greatest weight is split next.
    fn weight(&self, balanced: bool) -> f32 {
        let count = self.len() as f32;
        if balanced { count } else { count * self.bounds.half_area() }
    }
}
