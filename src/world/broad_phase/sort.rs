//! Puts the leaves in an order that makes each subtree compact.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{Bounds, BroadPhase, NO_VACANCY, VACANT, nodes_on};
use crate::math::{Lanes, Vec3};
use crate::world::cells::carve;

/// How many cells of scratch a sort takes for each slot.
#[allow(dead_code, reason = "Rust 1.88 overlooks a use in a `const` assertion")]
pub(in crate::world) const SORT_SCRATCH: usize =
    (size_of::<Bounds>() + size_of::<Key>()) / size_of::<Lanes>();

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Key {
    center: [f32; 3],
    slot: u32,
}

impl BroadPhase<'_> {
    /// Sorts all the leaves, and drops the vacant ones.
    pub(super) fn sort(&mut self, scratch: &mut [Lanes]) {
        self.sort_leaves(0..self.leaves, scratch);
    }

    /// Sorts a subtree with no vacant leaves, or the whole tree.
    pub(super) fn sort_leaves(&mut self, leaves: Range<usize>, mut scratch: &mut [Lanes]) {
        let boxes = carve::<Bounds>(&mut scratch, self.leaf_of_slot.len());
        let keys = carve::<Key>(&mut scratch, leaves.len());
        let mut len = 0;
        for &slot in self.slot_of_leaf[leaves.clone()].iter().filter(|&&slot| slot & VACANT == 0) {
            let bounds = self.get(slot as usize);
            (boxes[slot as usize], keys[len]) =
                (bounds, Key { center: bounds.center().to_array(), slot });
            len += 1;
        }
        let keys = &mut keys[..len];
        arrange(keys);

        if len < leaves.len() {
            (self.leaves, self.first_vacancy) = (len, NO_VACANCY);
            self.height = (0..self.height).take_while(|&level| nodes_on(level, len) > 1).count();
            let last = len.saturating_sub(1) / 4;
            *self.node_mut(0, last) = super::Node::EMPTY;
        }
        for (key, leaf) in keys.iter().zip(leaves.clone()) {
            let slot = key.slot as usize;
            (self.slot_of_leaf[leaf], self.leaf_of_slot[slot]) = (key.slot, leaf as u32);
            self.set(slot, &boxes[slot]);
        }
        self.refit_over(leaves.start..leaves.start + len);
    }
}

/// Splits the keys along their longest axis, at a power of two, and then each side again.
fn arrange(keys: &mut [Key]) {
    if keys.len() <= 4 {
        return;
    }
    let first = Vec3::from(keys[0].center);
    let (least, greatest) = keys.iter().fold((first, first), |(least, greatest), key| {
        (least.min(key.center.into()), greatest.max(key.center.into()))
    });
    let spread = (greatest - least).to_array();
    let axis = (1..3).fold(0, |best, axis| if spread[axis] > spread[best] { axis } else { best });
    let middle = keys.len().next_power_of_two() / 2;
    keys.select_nth_unstable_by(middle, |a, b| a.center[axis].total_cmp(&b.center[axis]));
    let (before, after) = keys.split_at_mut(middle);
    arrange(before);
    arrange(after);
}
