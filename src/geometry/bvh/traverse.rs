//! Finds the leaves in a region, or along a path.

use bytemuck::Pod;

use super::{ChildRef, OverlapTest, Parents, SlabTest, Stack};
use crate::geometry::LevelSlot;

/// Visits every leaf under `root` whose box `test` reaches. A root that is a leaf has no box here,
/// and is always visited. Given the `parents` of all those leaves, it looks at them alone.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(in crate::geometry) fn overlapping<T: Pod>(
    slots: &[LevelSlot],
    root: ChildRef,
    test: &OverlapTest,
    parents: Option<&mut Parents>,
    mut visit: impl FnMut(&T),
) {
    let mut waiting = Stack::new();
    let (mut link, mut followed) = (root, u32::MAX);
    if let Some(parents) = parents.filter(|_| root.node(slots).is_some()) {
        let Some(first) = parents.pop_under(root) else { return };
        while let Some(other) = parents.pop_under(root) {
            let _ = waiting.push(other);
        }
        (link, followed) = (first, 0);
    }
    loop {
        if let Some(node) = link.node(slots) {
            let lanes = test.reaches(&node.boxes).bits() & (node.leaf_lanes | followed);
            let mut children = node.children(lanes);
            if let Some(first) = children.next() {
                children.for_each(|child| _ = waiting.push(child));
                link = first;
                continue;
            }
        } else if let Some(leaf) = link.leaf(slots) {
            visit(leaf);
        }
        let Some(next) = waiting.pop() else { return };
        link = next;
    }
}

/// A link and the fraction at which a path enters its box, as one integer that orders by that
/// fraction. Choosing between integers takes no branch, which here would be mispredicted half the time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Child(u64);

impl Child {
    /// `enter` is not negative.
    #[inline]
    fn new(enter: f32, link: ChildRef) -> Self {
        Self(u64::from(enter.to_bits()) << 32 | u64::from(link.0))
    }

    #[inline]
    fn enter(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline]
    fn link(self) -> ChildRef {
        ChildRef(self.0 as u32)
    }
}

/// Visits the leaves whose boxes the path of `test` enters, nearer ones first, with the fraction
/// at which it enters. `limit` is the fraction that is still of interest, which `visit` may lower.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(in crate::geometry) fn along<T: Pod>(
    slots: &[LevelSlot],
    root: ChildRef,
    test: &SlabTest,
    limit: &mut f32,
    mut visit: impl FnMut(&T, f32, &mut f32),
) {
    let mut waiting = Stack::<Child>::new();
    let (mut link, mut entered) = (root, 0.0);
    loop {
        if let Some(node) = link.node(slots) {
            let (enter, is_entered) = test.enters(&node.boxes, *limit);
            let (enter, mut lanes) = (enter.to_array(), is_entered.lanes());
            if let Some(first) = lanes.next() {
                (link, entered) = (node.children[first], enter[first]);
                for lane in lanes {
                    let other = Child::new(enter[lane], node.children[lane]);
                    let so_far = Child::new(entered, link);
                    let _ = waiting.push(so_far.max(other));
                    (link, entered) = (so_far.min(other).link(), so_far.min(other).enter());
                }
                continue;
            }
        } else if let Some(leaf) = link.leaf(slots) {
            visit(leaf, entered, limit);
        }
        (link, entered) = loop {
            match waiting.pop() {
                Some(child) if child.enter() <= *limit => break (child.link(), child.enter()),
                Some(_) => {}
                None => return,
            }
        };
    }
}
