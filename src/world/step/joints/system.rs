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
struct Response {
    velocity: Vec3D,
    spin: Vec3D,
}

impl Response {
    #[inline]
    fn new(member: &Member, linear: Vec3A, angular: Vec3A) -> Self {
        let (Vec3D(mass), Vec3D([i, j, k])) = (member.inverse_mass.linear.wide(), linear.wide());
        let ([x, y, z], Vec3D(moment)) =
            (member.inverse_mass.angular.columns().map(Vec3A::wide), angular.wide());
        // Rounding has left the tensor a little lopsided, and the factors need it not to be.
        let (y, z) = (Vec3D([x.0[1], y.0[1], y.0[2]]), Vec3D([x.0[2], y.0[2], z.0[2]]));
        let spin = x * moment[0] + y * moment[1] + z * moment[2];
        Self { velocity: Vec3D([mass[0] * i, mass[1] * j, mass[2] * k]), spin }
    }

    /// What that does to the speed of a `row` that has the member on this `side`.
    #[inline]
    fn effect(&self, row: &Row, side: usize) -> f64 {
        let linear = self.velocity.dot(row.linear.wide());
        self.spin.dot(row.angular[side].wide()) + if side == 0 { linear } else { -linear }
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
            for row in self.ties[tie].row_range() {
                self.rows[row].note_factored();
                self.pivots[row] =
                    if self.rows[row].is_free() { self.factor_row(tie, row) } else { 0.0 };
            }
        }
        self.outline.factored = self.outline.factored.max(self.ties[block.end - 1].rows[1]);
    }

    /// Writes a row of `L`, and returns the reciprocal of its entry of `D`.
    #[inline]
    fn factor_row(&mut self, index: usize, place: usize) -> f64 {
        let (tie, row, start) = (&self.ties[index], &self.rows[place], self.first_row(index));
        let [ours, theirs] = tie.members.map(|member| &self.members[member as usize]);
        let responses = [
            Response::new(ours, row.linear, row.angular[0]),
            Response::new(theirs, -row.linear, row.angular[1]),
        ];
        let (earlier, entries) = self.band.split_at_mut(row.offset as usize);
        let entries = &mut entries[..place - start];
        for other in &self.ties[tie.first_coupled as usize..=index] {
            let their_start = self.ties[other.first_coupled as usize].rows[0] as usize;
            let shared =
                other.members.map(|member| tie.members.iter().position(|&it| it == member));
            for column in other.rows[0] as usize..place.min(other.rows[1] as usize) {
                let (theirs, from) = (&self.rows[column], start.max(their_start));
                let effect =
                    |side: usize| shared[side].map_or(0.0, |it| responses[it].effect(theirs, side));
                entries[column - start] = if self.pivots[column] == 0.0 {
                    0.0
                } else {
                    let factors = &earlier[theirs.offset as usize + (from - their_start)..];
                    effect(0) + effect(1) - dot(&entries[from - start..column - start], factors)
                };
            }
        }
        let alone = responses[0].effect(row, 0) + responses[1].effect(row, 1);
        let compliance =
            if row.role() == Role::Spring { row.compliance } else { alone as f32 * tie.give };
        let mut pivot = alone + f64::from(compliance);
        for (entry, inverse) in entries.iter_mut().zip(&self.pivots[start..place]) {
            pivot -= *entry * *entry * inverse;
            *entry *= inverse;
        }
        self.rows[place].compliance = compliance;
        if pivot > 1e-30 + 1e-13 * alone { 1.0 / pivot } else { 0.0 }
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
