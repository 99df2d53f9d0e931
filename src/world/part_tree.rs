//! A tree of boxes over a compound's parts, in the body's own frame.
//!
//! The tree has no links. The parts are put in an order in which each node holds a run of them, and
//! splits it in the middle. No two nodes split at the same place, so the slot at that place keeps the
//! node's box. The tree follows from the parts alone, and only spares the work of looking at most.

use core::ops::{ControlFlow, Range};

use super::definition::MAX_PARTS;
use super::part_box::PartBox;
use super::part_slot::PartSlot;
use crate::geometry::Aabb;

/// A sort key has a part's index in its lowest bits.
const INDEX_MASK: u32 = MAX_PARTS.next_power_of_two() as u32 - 1;
/// Each level leaves at most one run waiting.
const MAX_WAITING: usize = INDEX_MASK.count_ones() as usize;

/// Builds the tree of the first `parts` of a body's `slots`.
#[inline(never)]
pub(super) fn build(slots: &mut [PartSlot], parts: u32) {
    let mut keys: heapless::Vec<u32, MAX_PARTS> = (0..parts).collect();
    split(slots, &mut keys, 0);
}

/// Makes the subtree of the parts in `keys`, whose run starts at the place `start`. Returns its box.
fn split(slots: &mut [PartSlot], keys: &mut [u32], start: usize) -> Aabb {
    let part_of = |key: u32| &slots[(key & INDEX_MASK) as usize];
    if let [key] = *keys {
        let bounds = part_of(key).solid(slots, &part_of(key).pose()).bounds();
        let entry = &mut slots[start].tree;
        (entry.part, entry.leaf) = (key & INDEX_MASK, PartBox::around(&bounds));
        return bounds;
    }
    let center = |key: u32| part_of(key).center(slots);
    let centers = keys.iter().map(|&key| Aabb::new(center(key), center(key)));
    let Aabb { min, max } = centers.fold(Aabb::NOTHING, |all, one| all.union(&one));
    let spread = max - min;
    let axis = spread.to_array().iter().position(|&it| it == spread.max_element()).unwrap_or(0);
    for key in &mut *keys {
        // The bits of floats that are not negative are in their order. No two keys are equal, so the
        // halves are the same however they are found.
        let height = (center(*key) - min).to_array()[axis].abs();
        *key = height.to_bits() & !INDEX_MASK | *key & INDEX_MASK;
    }
    let half = keys.len() / 2;
    keys.select_nth_unstable(half);
    let (first, second) = keys.split_at_mut(half);
    let bounds = split(slots, first, start).union(&split(slots, second, start + half));
    slots[start + half].tree.node = PartBox::around(&bounds);
    bounds
}

/// Visits the index of each part whose box `is_near`, as are all those above it, until `visit` breaks.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn search(
    slots: &[PartSlot],
    mut is_near: impl FnMut(&PartBox) -> bool,
    mut visit: impl FnMut(u16) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut waiting = heapless::Vec::<Range<u16>, MAX_WAITING>::new();
    let mut run = 0..slots.len() as u16;
    loop {
        let middle = run.start.midpoint(run.end);
        let Some(PartSlot { tree, .. }) = slots.get(usize::from(middle)) else { break };
        let is_leaf = middle == run.start;
        if is_near(if is_leaf { &tree.leaf } else { &tree.node }) {
            if is_leaf {
                visit(tree.part as u16)?;
            } else {
                let _ = waiting.push(middle..run.end);
                run.end = middle;
                continue;
            }
        }
        let Some(next) = waiting.pop() else { break };
        run = next;
    }
    ControlFlow::Continue(())
}
