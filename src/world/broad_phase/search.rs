//! Finds the bodies in a box or along a line, and the pairs whose boxes overlap.

use core::ops::ControlFlow;

use super::{Bounds, BroadPhase, MAX_HEIGHT, Node, nodes_on};
use crate::math::{Lanes, Mask, Vec3, Vec3x4, clamp, set_bits};

/// A sort takes about as long as this many visits to pairs of nodes, for each leaf.
const SORT_VISITS: usize = 4;
/// A search of a sorted tree gives up after this many visits for each leaf. Only bodies that are
/// heaped inside each other need more, and then the pairs are too many to list.
const MAX_VISITS: usize = 16;
/// Stands in for the reciprocal of zero, which would make NaN in the slab test.
const LARGEST_RECIPROCAL: f32 = 1e20;

/// A search for pairs ran out of visits.
#[derive(Debug)]
pub(in crate::world) struct TooManyPairs;

struct PairSearch<'t, 'a, F> {
    tree: &'t BroadPhase<'a>,
    visits_left: usize,
    visit: F,
}

/// `visit`, for a search that goes on to the end.
#[inline]
fn unbroken(mut visit: impl FnMut(usize)) -> impl FnMut(usize) -> ControlFlow<()> {
    move |slot| {
        visit(slot);
        ControlFlow::Continue(())
    }
}

impl BroadPhase<'_> {
    /// Visits each body whose box overlaps `bounds`, in no set order, until `visit` breaks.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::world) fn try_overlapping(
        &self,
        bounds: &Bounds,
        visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let bounds = Node::splat(bounds);
        self.descend(|node| node.overlaps(&bounds), visit)
    }

    /// Visits each body whose box overlaps `bounds`, in no set order.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::world) fn overlapping(&self, bounds: &Bounds, visit: impl FnMut(usize)) {
        let _ = self.try_overlapping(bounds, unbroken(visit));
    }

    /// Visits each body whose box is within `reach` of the line from `from` along `path`, on each
    /// axis, in no set order.
    #[inline]
    pub(in crate::world) fn along(
        &self,
        (from, path): (Vec3, Vec3),
        reach: f32,
        visit: impl FnMut(usize),
    ) {
        let reciprocal = |part: f32| clamp(1.0 / part, -LARGEST_RECIPROCAL, LARGEST_RECIPROCAL);
        let rate = Vec3x4::splat(path.to_array().map(reciprocal).into());
        let [ahead, behind] = [reach, -reach].map(|lead| Vec3x4::splat(from + Vec3::splat(lead)));
        let is_crossed = |node: &Node| {
            let (low, high) = (node.min - ahead, node.max - behind);
            let slabs = [(low.x, high.x, rate.x), (low.y, high.y, rate.y), (low.z, high.z, rate.z)];
            let (enter, leave) = slabs.into_iter().fold(
                (Lanes::ZERO, Lanes::splat(1.0)),
                |(enter, leave), (low, high, rate)| {
                    let (low, high) = (low * rate, high * rate);
                    (enter.max(low.min(high)), leave.min(low.max(high)))
                },
            );
            enter.le(leave) & node.min.x.le(node.max.x)
        };
        let _ = self.descend(is_crossed, unbroken(visit));
    }

    /// Visits the bodies that can be reached from the root through the lanes that `test` gives.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn descend(
        &self,
        test: impl Fn(&Node) -> Mask,
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // Four bits for each level: the lanes of its present node that are yet to be entered.
        const _: () = assert!(4 * (MAX_HEIGHT + 1) <= 64);
        let mut waiting = u64::from(test(&self.root).bits()) << (4 * self.height);
        let (mut level, mut index) = (self.height, 0);
        while waiting != 0 {
            let bit = waiting.trailing_zeros() as usize;
            waiting &= waiting - 1;
            (level, index) = (bit / 4, index >> (2 * (bit / 4 - level)));
            let child = 4 * index + bit % 4;
            if level == 0 {
                visit(self.slot_of_leaf[child] as usize)?;
            } else {
                (level, index) = (level - 1, child);
                let node = &self.nodes[self.level_starts[level] as usize + index];
                waiting |= u64::from(test(node).bits()) << (4 * level);
            }
        }
        ControlFlow::Continue(())
    }

    /// Visits each pair of bodies whose boxes overlap, some perhaps twice, and sorts the tree if
    /// that is due. `scratch` is as for [`Self::insert`].
    ///
    /// # Errors
    /// If there are so many that only some were visited.
    #[inline]
    pub(in crate::world) fn for_each_pair(
        &mut self,
        scratch: &mut [Lanes],
        visit: &mut impl FnMut(usize, usize),
    ) -> Result<(), TooManyPairs> {
        if self.leaves < 2 {
            return Ok(());
        }
        let allowance = (SORT_VISITS * self.leaves).saturating_sub(self.wasted_visits);
        if let Ok(visits) = self.search_pairs(self.sorted_visits + allowance, visit) {
            self.wasted_visits += visits.saturating_sub(self.sorted_visits);
            self.sorted_visits = self.sorted_visits.min(visits);
            return Ok(());
        }
        self.sort(scratch);
        (self.sorted_visits, self.wasted_visits) = (0, 0);
        self.sorted_visits = self.search_pairs(MAX_VISITS * self.leaves, visit)?;
        Ok(())
    }

    /// Returns how many pairs of nodes it visited, which is at most `limit`.
    fn search_pairs(
        &self,
        limit: usize,
        visit: &mut impl FnMut(usize, usize),
    ) -> Result<usize, TooManyPairs> {
        let mut search = PairSearch { tree: self, visits_left: limit, visit };
        for level in 0..=self.height {
            for index in 0..nodes_on(level, self.leaves) {
                // Two rotations bring each of a node's six pairs of children into a lane.
                let node = self.node(level, index);
                let once = node.rotated();
                let far = node.overlaps(&once.rotated()).bits() & 0b11;
                search.enter(level, [index; 2], node.overlaps(&once).bits() << 4 | far << 8)?;
            }
        }
        Ok(limit - search.visits_left)
    }
}

impl<F: FnMut(usize, usize)> PairSearch<'_, '_, F> {
    /// Goes into overlapping children of two nodes. Bit `4 r + i` of `pairs` stands for child `i` of
    /// the first and child `(i + r) % 4` of the second.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn enter(&mut self, level: usize, nodes: [usize; 2], pairs: u32) -> Result<(), TooManyPairs> {
        for bit in set_bits(pairs) {
            let children = [4 * nodes[0] + bit % 4, 4 * nodes[1] + (bit + bit / 4) % 4];
            if level == 0 {
                let [a, b] = children.map(|leaf| self.tree.slot_of_leaf[leaf] as usize);
                (self.visit)(a, b);
            } else {
                self.between(level - 1, children)?;
            }
        }
        Ok(())
    }

    fn between(&mut self, level: usize, nodes: [usize; 2]) -> Result<(), TooManyPairs> {
        self.visits_left = self.visits_left.checked_sub(1).ok_or(TooManyPairs)?;
        let on_level = &self.tree.nodes[self.tree.level_starts[level] as usize..];
        let (first, mut second) = (&on_level[nodes[0]], on_level[nodes[1]]);
        let mut pairs = 0;
        for rotation in 0..4 {
            pairs |= first.overlaps(&second).bits() << (4 * rotation);
            second = second.rotated();
        }
        self.enter(level, nodes, pairs)
    }
}
