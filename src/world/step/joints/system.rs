//! Solves all the rows of an assembly at once.
//!
//! A change of loads changes the rows' speeds linearly, and the [band](super::band) has the factors of that matrix.
//!
//! Limits and motors bound their loads. Rows that pass a bound are fixed there, those that want to come back are
//! freed, and the rest are solved again.
//!
//! A web that is too wide for the band is cut into blocks, which are solved in turn, a few times.

use core::ops::Range;

use super::assembly::Assembly;
use super::row::Row;
use super::tie::Tie;
use crate::math::{Vec3A, clamp};
use crate::world::step::twist::Twist;

const BLOCK_PASSES: u32 = 4;
/// The most times that rows are fixed and freed. In the last few they are only fixed, so that it ends.
const ROUNDS: [u32; 2] = [12, 8];
/// A fixed row is freed if it is short of its target by more than this speed.
const LEAST_SHORTFALL: f32 = 1e-5;

impl Assembly<'_> {
    /// Changes the loads, and the members with them, so that every row meets its target or is at a bound.
    pub(super) fn solve(&mut self) {
        let (count, is_bounded) =
            (self.ties.len(), self.has_bounds() || self.outline.traits[1] != 0);
        if is_bounded {
            self.revise(0..count, false);
        }
        // A heavy body's load that is taken off a light one leaves that at a speed whose rounding outweighs all else.
        let corrections = if is_bounded && self.ties.iter().any(Tie::is_lopsided) { 2 } else { 1 };
        for _ in 0..if self.outline.traits[2] == 0 { 1 } else { BLOCK_PASSES } {
            let mut start = 0;
            while start < count {
                let end =
                    (start + 1..count).find(|&it| self.ties[it].starts_block != 0).unwrap_or(count);
                for round in 0..ROUNDS[0] {
                    self.factor(start..end);
                    (0..corrections).for_each(|_| self.correct(start..end));
                    if !self.has_bounds() || !self.revise(start..end, round < ROUNDS[1]) {
                        break;
                    }
                }
                start = end;
            }
        }
    }

    /// Fixes the rows that are beyond their bounds, and frees those that want to leave them. Returns whether any has
    /// changed.
    fn revise(&mut self, block: Range<usize>, may_free: bool) -> bool {
        let mut has_changed = false;
        for tie in &self.ties[block.clone()] {
            let members = tie.members.map(|member| &self.members[member as usize]);
            for row in &mut self.rows[tie.row_range()] {
                let load = clamp(row.load, row.least, row.most);
                row.step = load - row.load;
                let wants_more = |short: f32| {
                    (short > LEAST_SHORTFALL && load < row.most)
                        || (short < -LEAST_SHORTFALL && load > row.least)
                };
                if row.step != 0.0
                    || (may_free && !row.is_free() && wants_more(row.shortfall(members)))
                {
                    row.set_free(row.step == 0.0);
                    has_changed = true;
                }
            }
        }
        for index in block.filter(|_| has_changed) {
            self.take_steps(index);
            for row in
                self.rows[self.ties[index].row_range()].iter_mut().filter(|it| it.step != 0.0)
            {
                // Rounding must not leave it just inside.
                row.load = if row.step > 0.0 { row.least } else { row.most };
            }
        }
        has_changed
    }

    /// Adds the steps of a tie's rows to their loads, and applies them.
    #[inline]
    pub(super) fn take_steps(&mut self, tie: usize) {
        let (tie, members) = (&self.ties[tie], &mut *self.members);
        let rows = &mut self.rows[tie.row_range()];
        rows.iter_mut().for_each(|row| row.load += row.step);
        for (member, impulse) in tie.members.into_iter().zip(impulses(rows, |row| row.step)) {
            members[member as usize].take(&impulse);
        }
    }
}

/// The impulse and its moment on each side of a tie, when its `rows` have these loads.
#[inline]
pub(super) fn impulses(rows: &[Row], load_of: impl Fn(&Row) -> f32) -> [Twist; 2] {
    let [mut force, mut ours, mut theirs] = [Vec3A::ZERO; 3];
    for row in rows {
        let load = load_of(row);
        (force, ours, theirs) = (
            force + row.linear * load,
            ours + row.angular[0] * load,
            theirs + row.angular[1] * load,
        );
    }
    [Twist { velocity: force, spin: ours }, Twist { velocity: -force, spin: theirs }]
}
