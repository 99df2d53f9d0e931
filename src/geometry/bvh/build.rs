//! Builds a tree from the top down, by the surface area heuristic, with no memory but its own.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

use super::{Bounds, Boxes, Kind, Link, MAX_DEPTH, Node};
use crate::geometry::slot::cells_of;
use crate::math::Lanes;

const BINS: usize = 16;
/// From this depth on, splits are balanced, which bounds the depth whatever the geometry.
const BALANCED_DEPTH: usize = MAX_DEPTH - 12;
/// A split leans by this slope towards the second longest axis. Where it must cut through a row of
/// a grid, whose centres tie, each side then gets one end of the row rather than a scattering.
const LEAN: f32 = 1.0 / 1024.0;

/// A collider while the tree is built: its box, with two labels in the spare lanes. They are below
/// 2²⁴, so a float holds them exactly.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(in crate::geometry) struct Item(Bounds);

impl Item {
    #[inline]
    pub(in crate::geometry) fn new(bounds: Bounds, [first, second]: [u32; 2]) -> Self {
        let min = bounds.min.with_last_of(Lanes::splat(first as f32));
        Self(Bounds { min, max: bounds.max.with_last_of(Lanes::splat(second as f32)) })
    }

    #[inline]
    pub(in crate::geometry) fn labels(&self) -> [u32; 2] {
        [self.0.min.to_array()[3] as u32, self.0.max.to_array()[3] as u32]
    }

    /// Twice the centre, which orders just as well.
    #[inline(always)]
    fn center(&self) -> Lanes {
        self.0.min + self.0.max
    }
}

/// How the items, in the order that building leaves them, will be stored as leaves.
#[derive(Clone, Copy)]
pub(in crate::geometry) struct Leaves {
    pub(in crate::geometry) kind: Kind,
    /// The cells that one leaf fills.
    pub(in crate::geometry) cells: usize,
    /// The items in one leaf. Only the last may have fewer.
    pub(in crate::geometry) items: usize,
}

impl Leaves {
    /// Items are split at multiples of this, until no more are left. For triangles it is four
    /// leaves' worth, so that the lowest nodes, which are most of the tree, are full.
    const fn block(&self) -> usize {
        if self.items == 1 { 1 } else { 4 * self.items }
    }

    /// The most nodes that a tree over `items` has. Above the blocks, the worst is that n/2 nodes
    /// pair them up, under n/6 full ones.
    pub(in crate::geometry) const fn most_nodes(&self, items: usize) -> usize {
        let blocks = items.div_ceil(self.block());
        let lowest = if self.items == 1 { 0 } else { (items.div_ceil(self.items) + 2) / 4 };
        lowest + blocks.saturating_mul(2) / 3
    }
}

/// Writes the nodes of one tree after another.
pub(in crate::geometry) struct Builder<'a> {
    /// As many as [`Leaves::most_nodes`] asks for, for every tree.
    nodes: &'a mut [Node],
    first_cell: usize,
    used: usize,
}

impl<'a> Builder<'a> {
    pub(in crate::geometry) const fn new(nodes: &'a mut [Node], first_cell: usize) -> Self {
        Self { nodes, first_cell, used: 0 }
    }

    /// Reorders `items` and returns the root, for leaves that will start at the cell `first_leaf`.
    pub(in crate::geometry) fn tree(
        &mut self,
        items: &mut [Item],
        leaves: &Leaves,
        first_leaf: usize,
    ) -> Link {
        if items.is_empty() {
            return Link::NOTHING;
        }
        self.subtree(Group::new(items, first_leaf), leaves, 0)
    }

    fn subtree(&mut self, whole: Group<'_>, leaves: &Leaves, depth: usize) -> Link {
        if whole.items.len() <= leaves.items {
            return Link::new(leaves.kind, whole.first_leaf);
        }
        let unit = if whole.items.len() > leaves.block() { leaves.block() } else { leaves.items };
        let balanced = depth >= BALANCED_DEPTH;
        let mut groups = heapless::Vec::<Group<'_>, 4>::new();
        let _ = groups.push(whole);
        while !groups.is_full() {
            let splittable = groups.iter_mut().filter(|group| group.items.len() > unit);
            let Some(group) =
                splittable.max_by(|a, b| a.weight(balanced).total_cmp(&b.weight(balanced)))
            else {
                break;
            };
            let count = group.partition(unit, balanced);
            let (below, above) = core::mem::take(&mut group.items).split_at_mut(count);
            let above = Group::new(above, group.first_leaf + count / leaves.items * leaves.cells);
            *group = Group::new(below, group.first_leaf);
            let _ = groups.push(above);
        }

        let index = self.used;
        self.used += 1;
        let (mut bounds, mut children) = ([Bounds::NOTHING; 4], [Link::NOTHING; 4]);
        for (lane, group) in groups.into_iter().enumerate() {
            bounds[lane] = group.bounds;
            children[lane] = self.subtree(group, leaves, depth + 1);
        }
        self.nodes[index] = Node { boxes: Boxes::new(bounds), children, padding: [0; 4] };
        Link::new(Kind::Node, self.first_cell + index * cells_of::<Node>())
    }
}

/// The items that will be under one child.
struct Group<'a> {
    items: &'a mut [Item],
    first_leaf: usize,
    bounds: Bounds,
    /// The box around the items' [`Item::center`]s.
    centers: Bounds,
}

impl<'a> Group<'a> {
    fn new(items: &'a mut [Item], first_leaf: usize) -> Self {
        let (mut bounds, mut centers) = (Bounds::NOTHING, Bounds::NOTHING);
        for item in &*items {
            bounds = bounds.union(&item.0);
            centers = centers.union(&Bounds { min: item.center(), max: item.center() });
        }
        Self { items, first_leaf, bounds, centers }
    }

    /// The group with the greatest weight is split next.
    fn weight(&self, balanced: bool) -> f32 {
        let count = self.items.len() as f32;
        if balanced { count } else { count * self.bounds.half_area() }
    }

    /// Partitions the items across the longest axis of their centres, and returns how many come
    /// first: a multiple of `unit`, and neither none nor all.
    #[inline(never)]
    fn partition(&mut self, unit: usize, balanced: bool) -> usize {
        let (least, sizes) = (self.centers.min, (self.centers.max - self.centers.min).to_array());
        let longer = |a: usize, b: usize| if sizes[b] > sizes[a] { b } else { a };
        let axis = longer(longer(0, 1), 2);
        let second = longer((axis + 1) % 3, (axis + 2) % 3);

        let units = self.items.len().div_ceil(unit);
        let cheapest = if balanced || units == 2 { None } else { self.cheapest_split(axis) };
        let count =
            unit * cheapest.map_or(units / 2, |it| (it + unit / 2) / unit).clamp(1, units - 1);

        let least = least.to_array();
        let key = |item: &Item| {
            let (min, max) = (
                bytemuck::cast_ref::<_, [f32; 4]>(&item.0.min),
                bytemuck::cast_ref::<_, [f32; 4]>(&item.0.max),
            );
            (min[axis] + max[axis] - least[axis])
                + LEAN * (min[second] + max[second] - least[second])
        };
        self.items.select_nth_unstable_by(count, |a, b| {
            let (a, b) = (key(a), key(b));
            if a < b {
                Ordering::Less
            } else if a > b {
                Ordering::Greater
            } else {
                Ordering::Equal
            }
        });
        count
    }

    /// How many items are below the cheapest boundary between bins. `None` if all are in one bin.
    fn cheapest_split(&self, axis: usize) -> Option<usize> {
        let (least, sizes) = (self.centers.min, (self.centers.max - self.centers.min).to_array());
        let used = self.items.len().min(BINS);
        let scale = Lanes::splat(used as f32 / sizes[axis]);
        let mut bins = [Bin::EMPTY; BINS];
        for item in &*self.items {
            // A flat span gives NaN, which the cast turns into the first bin.
            let place = ((item.center() - least) * scale).to_array()[axis] as u8;
            let bin = &mut bins[usize::from(place).min(used - 1)];
            *bin = bin.merged(&Bin { bounds: item.0, count: 1 });
        }

        let (mut costs_above, mut above) = ([0.0; BINS], Bin::EMPTY);
        for (cost, bin) in costs_above.iter_mut().zip(&bins).take(used).rev() {
            *cost = above.cost();
            above = above.merged(bin);
        }
        let (mut best, mut least_cost, mut below) = (None, f32::MAX, Bin::EMPTY);
        for (cost_above, bin) in costs_above.iter().zip(&bins).take(used - 1) {
            below = below.merged(bin);
            let cost = below.cost() + cost_above;
            if cost < least_cost && below.count < above.count {
                (best, least_cost) = (Some(below.count as usize), cost);
            }
        }
        best
    }
}

/// The items whose centres fall in one slice of space.
#[derive(Clone, Copy)]
struct Bin {
    bounds: Bounds,
    count: u32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Bounds::NOTHING, count: 0 };

    #[inline(always)]
    fn merged(&self, other: &Self) -> Self {
        Self { bounds: self.bounds.union(&other.bounds), count: self.count + other.count }
    }

    /// A query's chance of entering the box, times the work inside.
    #[inline(always)]
    fn cost(&self) -> f32 {
        self.bounds.half_area() * self.count as f32
    }
}
