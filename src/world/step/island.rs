//! The record of which bodies affected which in a tick.
//!
//! An island is a group of bodies that are joined by touches and impacts. Movers and the level join
//! nothing, since nothing affects them. The record is a union-find forest, whose shape shows in no
//! result: the solver and sleep only gather sums and flags at each root.

use super::Move;

/// The slot that stands for a body's island.
#[inline]
pub(super) fn root(moves: &mut [Move], mut slot: usize) -> usize {
    loop {
        let parent = moves[slot].island as usize;
        if parent == slot {
            return slot;
        }
        moves[slot].island = moves[parent].island;
        slot = moves[slot].island as usize;
    }
}

#[inline]
pub(super) fn join(moves: &mut [Move], a: usize, b: usize) {
    let (a, b) = (root(moves, a), root(moves, b));
    moves[a.max(b)].island = a.min(b) as u32;
}
