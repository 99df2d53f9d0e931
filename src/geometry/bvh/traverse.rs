//! Finds the leaves in a region, or along a path.

use super::{Kind, Link, MAX_DEPTH, Node, OverlapTest, SlabTest};
use crate::geometry::slot::{Cell, record};

/// Each level leaves at most three children waiting, so a push never fails.
type Stack<T> = heapless::Vec<T, { 3 * MAX_DEPTH + 1 }>;

/// Visits every leaf under `root` whose box `test` reaches. A root that is a leaf has no box here,
/// and is always visited.
#[inline(always)]
pub(in crate::geometry) fn overlapping(
    cells: &[Cell],
    root: Link,
    test: &OverlapTest,
    mut visit: impl FnMut(Link),
) {
    let mut waiting = Stack::new();
    let mut link = root;
    loop {
        if link.kind() == Kind::Node {
            let node: &Node = record(cells, link.cell());
            let mut lanes = test.reaches(&node.boxes).lanes();
            if let Some(first) = lanes.next() {
                lanes.for_each(|lane| _ = waiting.push(node.children[lane]));
                link = node.children[first];
                continue;
            }
        } else {
            visit(link);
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
    fn new(enter: f32, link: Link) -> Self {
        Self(u64::from(enter.to_bits()) << 32 | u64::from(link.0))
    }

    #[inline]
    fn enter(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline]
    fn link(self) -> Link {
        Link(self.0 as u32)
    }
}

/// Visits the leaves whose boxes the path of `test` enters, nearer ones first, with the fraction
/// at which it enters. `limit` is the fraction that is still of interest, which `visit` may lower.
#[inline(always)]
pub(in crate::geometry) fn along(
    cells: &[Cell],
    root: Link,
    test: &SlabTest,
    limit: &mut f32,
    mut visit: impl FnMut(Link, f32, &mut f32),
) {
    let mut waiting = Stack::<Child>::new();
    let mut next = Child::new(0.0, root);
    loop {
        if next.link().kind() == Kind::Node {
            let node: &Node = record(cells, next.link().cell());
            let (enter, is_entered) = test.enters(&node.boxes, *limit);
            let child = |lane: usize| Child::new(enter.to_array()[lane], node.children[lane]);
            let mut lanes = is_entered.lanes();
            if let Some(lane) = lanes.next() {
                next = child(lane);
                for other in lanes.map(child) {
                    let _ = waiting.push(next.max(other));
                    next = next.min(other);
                }
                continue;
            }
        } else {
            visit(next.link(), next.enter(), limit);
        }
        next = loop {
            match waiting.pop() {
                Some(child) if child.enter() <= *limit => break child,
                Some(_) => {}
                None => return,
            }
        };
    }
}
