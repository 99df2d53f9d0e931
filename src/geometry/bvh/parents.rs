//! A short list of nodes, at which a search can start in place of the root.

use super::{ChildRef, OverlapTest, Stack};
use crate::geometry::LevelSlot;

const MOST: u32 = 6;
/// That reaches every node of a level of four million triangles.
const SLOT_BITS: u32 = u128::BITS / MOST;

/// The slots of all the nodes that have a leaf in some box, as a stack in one integer. A slot is
/// never zero, because a level's leaves come before its nodes.
#[derive(Clone, Copy)]
pub(in crate::geometry) struct Parents(pub(in crate::geometry) u128);

impl Parents {
    pub(in crate::geometry) const NONE: Self = Self(0);

    pub(in crate::geometry) const fn len(self) -> u32 {
        (u128::BITS - self.0.leading_zeros()).div_ceil(SLOT_BITS)
    }

    /// These and the nodes under `root` that have a leaf which `test` reaches, or `None` if they do
    /// not fit. Trees must be added in the order in which they were built, and searched in reverse.
    pub(in crate::geometry) fn with_tree(
        mut self,
        slots: &[LevelSlot],
        root: ChildRef,
        test: &OverlapTest,
    ) -> Option<Self> {
        let mut waiting = Stack::new();
        let _ = waiting.push(root);
        while let Some(link) = waiting.pop() {
            let Some(node) = link.node(slots) else { continue };
            let reached = test.reaches(&node.boxes).bits();
            if reached & node.leaf_lanes != 0 {
                if self.0 >> (SLOT_BITS * (MOST - 1)) != 0 || link.0 >> SLOT_BITS != 0 {
                    return None;
                }
                self.0 = self.0 << SLOT_BITS | u128::from(link.0);
            }
            node.children(reached & !node.leaf_lanes).for_each(|child| _ = waiting.push(child));
        }
        Some(self)
    }

    /// Takes the top node, if it is in the tree at `root`, whose other nodes all follow that.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn pop_under(&mut self, root: ChildRef) -> Option<ChildRef> {
        let slot = self.0 as u32 % (1 << SLOT_BITS);
        (slot >= root.0).then(|| {
            self.0 >>= SLOT_BITS;
            ChildRef(slot)
        })
    }
}
