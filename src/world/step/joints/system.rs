//! Solves all the rows of an assembly at once.
//!
//! With `J` the rows and `W` the members' inverse masses, a change of loads `p` changes the rows' speeds by `J W Jᵀ p`.
//! That matrix is nonzero only between joints that share a body, so each row keeps just its entries from the first
//! such joint on. Its `L D Lᵀ` factors have the same outline. They are in `f64`, since a light link that bears a heavy
//! weight costs as many digits as their masses differ by. Each row's small compliance makes redundant rows harmless.
//!
//! Limits and motors bound their loads. Rows that pass a bound are fixed there, those that want to come back are
//! freed, and the rest are solved again.
//!
//! A web that is too wide for the band is cut into blocks, which are solved in turn, a few times.

use core::ops::Range;

use super::assembly::{Assembly, Member};
use super::row::{Role, Row};
use crate::math::{Vec3A, Vec3D, clamp};
use crate::world::step::moves::Twist;

pub(super) const ROWS_PER_JOINT: usize = 8;
/// The room for factors. A chain of ball joints takes 12 for each, and a ragdoll about 90.
pub(super) const BAND_PER_JOINT: usize = 168;
/// A joint may borrow from the room of this many later ones.
const LENDERS: usize = 16;
/// No row is solved together with more than this many before it.
const MAX_WIDTH: usize = 96;
const BLOCK_PASSES: u32 = 4;
/// The most times that rows are fixed and freed. In the last few they are only fixed, so that it ends.
const ROUNDS: [u32; 2] = [12, 8];
/// A fixed row is freed if it is short of its target by more than this speed.
const LEAST_SHORTFALL: f32 = 1e-5;

/// What a unit load on a row does to one member.
#[derive(Clone, Copy)]
struct Response {
    velocity: Vec3D,
    spin: Vec3D,
}

/// A member's inverse mass and inertia.
struct WideMass {
    linear: Vec3D,
    angular: [Vec3D; 3],
}

impl WideMass {
    #[inline]
    fn of(member: &Member) -> Self {
        let [x, y, z] = member.inverse_mass.angular.columns().map(Vec3A::wide);
        // Rounding has left the tensor a little lopsided, and the factors need it not to be.
        let (y, z) = (Vec3D([x.0[1], y.0[1], y.0[2]]), Vec3D([x.0[2], y.0[2], z.0[2]]));
        Self { linear: member.inverse_mass.linear.wide(), angular: [x, y, z] }
    }

    #[inline]
    fn response(&self, Vec3D([i, j, k]): Vec3D, Vec3D(moment): Vec3D) -> Response {
        let (Vec3D(mass), [x, y, z]) = (self.linear, self.angular);
        let spin = x * moment[0] + y * moment[1] + z * moment[2];
        Response { velocity: Vec3D([mass[0] * i, mass[1] * j, mass[2] * k]), spin }
    }
}

#[inline]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

impl Assembly<'_> {
    /// Gives each row its place in the band.
    pub(super) fn lay_out_band(&mut self) {
        let (mut used, mut block, count) = (0, 0, self.ties.len());
        for index in 0..count {
            let mut first = index as u32;
            for member in self.ties[index].members {
                let earliest = &mut self.members[member as usize].first_tie;
                if *earliest < block || *earliest == u32::MAX {
                    *earliest = index as u32;
                }
                first = first.min(*earliest);
            }
            let (rows, spare) =
                (self.ties[index].row_range(), BAND_PER_JOINT - ROWS_PER_JOINT.pow(2) / 2);
            let mut start = self.ties[first as usize].rows[0] as usize;
            let room = BAND_PER_JOINT * (index + 1) + spare * LENDERS.min(count - 1 - index);
            let needed: usize = rows.clone().map(|row| row - start).sum();
            if rows.start - start > MAX_WIDTH || used + needed > room {
                (block, first, start, self.outline.traits[2]) =
                    (index as u32, index as u32, rows.start, 1);
                self.ties[index]
                    .members
                    .into_iter()
                    .for_each(|it| self.members[it as usize].first_tie = block);
            }
            (self.ties[index].first_coupled, self.ties[index].starts_block) =
                (first, (block as usize == index).into());
            for row in rows {
                self.rows[row].offset = used as u32;
                used += row - start;
            }
        }
    }

    /// Changes the loads, and the members with them, so that every row meets its target or is at a bound.
    pub(super) fn solve(&mut self) {
        let (count, is_bounded) =
            (self.ties.len(), self.has_bounds() || self.outline.traits[1] != 0);
        if is_bounded {
            self.revise(0..count, false);
        }
        for _ in 0..if self.outline.traits[2] == 0 { 1 } else { BLOCK_PASSES } {
            let mut start = 0;
            while start < count {
                let end =
                    (start + 1..count).find(|&it| self.ties[it].starts_block != 0).unwrap_or(count);
                for round in 0..ROUNDS[0] {
                    self.factor(start..end);
                    self.correct(start..end);
                    if !self.has_bounds() || !self.revise(start..end, round < ROUNDS[1]) {
                        break;
                    }
                }
                start = end;
            }
        }
    }

    /// The first row that those of a tie are solved together with.
    #[inline]
    fn first_row(&self, tie: usize) -> usize {
        self.ties[self.ties[tie].first_coupled as usize].rows[0] as usize
    }

    /// Brings the factors of a block of ties up to date.
    pub(super) fn factor(&mut self, block: Range<usize>) {
        let is_stale = |&tie: &usize| {
            let rows = self.ties[tie].row_range();
            rows.end > self.outline.factored as usize
                || !self.rows[rows].iter().all(Row::is_as_factored)
        };
        for tie in block.clone().find(is_stale).unwrap_or(block.end)..block.end {
            self.fill(tie);
            self.eliminate(tie);
        }
        self.outline.factored = self.outline.factored.max(self.ties[block.end - 1].rows[1]);
    }

    /// Writes a tie's rows of `J W Jᵀ`, with the diagonal among the pivots.
    #[inline]
    fn fill(&mut self, index: usize) {
        let (tie, start) = (&self.ties[index], self.first_row(index));
        let masses = tie.members.map(|member| WideMass::of(&self.members[member as usize]));
        let own = tie.row_range();
        for (place, row) in own.clone().zip(&self.rows[own.clone()]).filter(|it| it.1.is_free()) {
            let (linear, angular) = (row.linear.wide(), row.angular.map(Vec3A::wide));
            let responses = [
                masses[0].response(linear, angular[0]),
                masses[1].response(linear * -1.0, angular[1]),
            ];
            let entries = &mut self.band[row.offset as usize..][..place - start];
            let (before, within) = entries.split_at_mut(own.start - start);
            before.fill(0.0);
            for other in &self.ties[tie.first_coupled as usize..index] {
                let columns = other.row_range();
                let entries = &mut before[columns.start - start..columns.end - start];
                for (side, member) in other.members.into_iter().enumerate() {
                    let Some(ours) = tie.members.iter().position(|&it| it == member) else {
                        continue;
                    };
                    let Response { velocity, spin } = responses[ours];
                    let velocity = if side == 0 { velocity } else { velocity * -1.0 };
                    for (entry, theirs) in entries.iter_mut().zip(&self.rows[columns.clone()]) {
                        *entry += velocity.dot(theirs.linear.wide())
                            + spin.dot(theirs.angular[side].wide());
                    }
                }
            }
            let velocity = responses[0].velocity - responses[1].velocity;
            let effect = |theirs: &Row| {
                velocity.dot(theirs.linear.wide())
                    + responses[0].spin.dot(theirs.angular[0].wide())
                    + responses[1].spin.dot(theirs.angular[1].wide())
            };
            within
                .iter_mut()
                .zip(&self.rows[own.start..])
                .for_each(|(entry, theirs)| *entry = effect(theirs));
            self.pivots[place] = effect(row);
        }
    }

    /// Turns those into rows of `L`, and the reciprocals of entries of `D`.
    #[inline]
    fn eliminate(&mut self, index: usize) {
        let (tie, start) = (&self.ties[index], self.first_row(index));
        for place in tie.row_range() {
            let (rows, [row, ..]) = self.rows.split_at_mut(place) else { return };
            let (pivots, [pivot, ..]) = self.pivots.split_at_mut(place) else { return };
            row.note_factored();
            if !row.is_free() {
                *pivot = 0.0;
                continue;
            }
            let (earlier, entries) = self.band.split_at_mut(row.offset as usize);
            let (entries, alone) = (&mut entries[..place - start], *pivot);
            // Each row's entries end where the next one's begin, so they are taken from their ends.
            for (column, theirs) in rows[start..].iter().enumerate().skip(1) {
                let next = rows.get(start + column + 1).map_or(row.offset, |it| it.offset);
                let factors = &earlier[theirs.offset as usize..next as usize];
                let (known, [entry, ..]) = entries.split_at_mut(column) else { return };
                if pivots[start + column] != 0.0 {
                    *entry -= known
                        .iter()
                        .rev()
                        .zip(factors.iter().rev())
                        .fold(0.0, |sum, (a, b)| sum + a * b);
                }
            }
            if row.role() != Role::Spring {
                row.compliance = alone as f32 * tie.give;
            }
            let mut left = alone + f64::from(row.compliance);
            for (entry, inverse) in entries.iter_mut().zip(&pivots[start..]) {
                left -= *entry * *entry * inverse;
                *entry *= inverse;
            }
            *pivot = if left > 1e-30 + 1e-13 * alone { 1.0 / left } else { 0.0 };
        }
    }

    /// Makes the free rows of a block meet their targets.
    fn correct(&mut self, block: Range<usize>) {
        for index in block.clone() {
            let (tie, start) = (&self.ties[index], self.first_row(index));
            let members = tie.members.map(|member| &self.members[member as usize]);
            for place in tie.row_range() {
                let row = &self.rows[place];
                self.sums[place] = if self.pivots[place] == 0.0 {
                    0.0
                } else {
                    f64::from(shortfall(row, members))
                        - dot(&self.sums[start..place], &self.band[row.offset as usize..])
                };
            }
        }
        let rows =
            self.ties[block.start].rows[0] as usize..self.ties[block.end - 1].rows[1] as usize;
        self.sums[rows.clone()]
            .iter_mut()
            .zip(&self.pivots[rows])
            .for_each(|(sum, inverse)| *sum *= inverse);
        for index in block.rev() {
            let start = self.first_row(index);
            for place in self.ties[index].row_range().rev() {
                let (row, step) = (
                    &mut self.rows[place],
                    if self.pivots[place] == 0.0 { 0.0 } else { self.sums[place] },
                );
                row.step = step as f32;
                if step != 0.0 {
                    let factors = &self.band[row.offset as usize..];
                    self.sums[start..place]
                        .iter_mut()
                        .zip(factors)
                        .for_each(|(sum, it)| *sum -= it * step);
                }
            }
            self.take_steps(index);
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
                    || (may_free && !row.is_free() && wants_more(shortfall(row, members)))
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

/// How much faster a row's value should change.
#[inline]
fn shortfall(row: &Row, [ours, theirs]: [&Member; 2]) -> f32 {
    row.target - row.compliance * row.load - row.speed_with([&ours.change, &theirs.change])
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
