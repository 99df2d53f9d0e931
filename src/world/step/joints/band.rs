//! The factors of an assembly's matrix, and the solving with them.
//!
//! With `J` the rows and `W` the members' inverse masses, a change of loads `p` changes the rows' speeds by `J W Jᵀ p`.
//! That matrix is nonzero only between joints that share a body, so each row keeps just its entries from the first
//! such joint on. Its `L D Lᵀ` factors have the same outline. They are in `f64`, since a light link that bears a heavy
//! weight costs as many digits as their masses differ by. Each row's small compliance makes redundant rows harmless.
//!
//! A joint's rows are taken in *panels* of three, and the rest singly. A panel's entries lie column by column, up to its
//! own last one. So the loops over its rows have a fixed length, and a ball joint is one 3×3 block.
//!
//! A row that is not free has zero for its pivot's reciprocal, which clears its column.

use core::array::from_fn;
use core::ops::Range;

use super::assembly::Assembly;
use super::member::Member;
use super::row::{Role, Row};
use crate::math::{Vec3A, Vec3D};

pub(super) const ROWS_PER_JOINT: usize = 8;
/// The room for factors. A chain of ball joints takes 18 for each, and a ragdoll about 100.
pub(super) const BAND_PER_JOINT: usize = 168;
/// What the panels of a joint with the most rows take among themselves.
const MOST_OWN_ENTRIES: usize = 3 * 3 + 3 * 6 + 7 + 8;
/// A joint may borrow from the room of this many later ones.
const LENDERS: usize = 16;
/// No row is solved together with more than this many before it.
const MAX_WIDTH: usize = 96;

/// A vector for each row of a panel, with like components side by side.
#[derive(Clone, Copy)]
struct Vectors<const N: usize>([[f64; N]; 3]);

impl<const N: usize> Vectors<N> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn of(rows: &[Row; N], vector_of: impl Fn(&Row) -> Vec3A) -> Self {
        let vectors: [Vec3D; N] = from_fn(|row| vector_of(&rows[row]).wide());
        Self(from_fn(|axis| from_fn(|row| vectors[row].0[axis])))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn dot(&self, Vec3D([i, j, k]): Vec3D) -> [f64; N] {
        let [x, y, z] = &self.0;
        from_fn(|row| x[row] * i + y[row] * j + z[row] * k)
    }

    /// Each component times that of `scales`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn scaled(&self, scales: Vec3D) -> Self {
        Self(from_fn(|axis| from_fn(|row| self.0[axis][row] * scales.0[axis])))
    }

    /// The spins that these moments give a member.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn turning(&self, member: &Member) -> Self {
        let [x, y, z] = member.inverse_mass.angular.columns();
        let (x, y, z) = (x.wide(), y.wide(), z.wide());
        // Rounding has left the tensor a little lopsided, and the factors need it not to be.
        let (y, z) = (Vec3D([x.0[1], y.0[1], y.0[2]]), Vec3D([x.0[2], y.0[2], z.0[2]]));
        Self([self.dot(x), self.dot(y), self.dot(z)])
    }
}

/// `sums - terms * scale`.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn less<const N: usize>(sums: [f64; N], terms: [f64; N], scale: f64) -> [f64; N] {
    from_fn(|row| sums[row] - terms[row] * scale)
}

/// Cuts the rows of a joint into panels.
fn panels(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let singles = rows.end - rows.len() % 3;
    let triples = (rows.start..singles).step_by(3).map(|first| first..first + 3);
    triples.chain((singles..rows.end).map(|row| row..row + 1))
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
            let (rows, spare) = (self.ties[index].row_range(), BAND_PER_JOINT - MOST_OWN_ENTRIES);
            let mut start = self.ties[first as usize].rows[0] as usize;
            let room = BAND_PER_JOINT * (index + 1) + spare * LENDERS.min(count - 1 - index);
            let needed: usize = panels(rows.clone()).map(|it| it.len() * (it.end - start)).sum();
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
            for panel in panels(rows) {
                for (row, offset) in self.rows[panel.clone()].iter_mut().zip(used..) {
                    (row.offset, row.stride) = (offset as u32, panel.len() as u8);
                }
                used += panel.len() * (panel.end - start);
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
            let Range { start: mut row, end } = self.ties[tie].row_range();
            while row < end {
                row += match self.rows[row].stride {
                    3 => self.factor_panel::<3>(tie, row),
                    _ => self.factor_panel::<1>(tie, row),
                };
            }
        }
        self.outline.factored = self.outline.factored.max(self.ties[block.end - 1].rows[1]);
    }

    /// Writes the rows of `L` and the reciprocals of the entries of `D`, for the panel of a tie that starts at the row
    /// `first`. Returns its length.
    #[inline]
    fn factor_panel<const N: usize>(&mut self, index: usize, first: usize) -> usize {
        let (tie, start) = (&self.ties[index], self.first_row(index));
        let (earlier_rows, rows) = self.rows.split_at_mut(first);
        let (inverses, pivots) = self.pivots.split_at_mut(first);
        let (Some(rows), Some(pivots)) =
            (rows.first_chunk_mut::<N>(), pivots.first_chunk_mut::<N>())
        else {
            return N;
        };
        let (earlier, entries) = self.band.split_at_mut(rows[0].offset as usize);
        let (entries, own) = entries.as_chunks_mut::<N>().0.split_at_mut(first - start);
        let Some(own) = own.first_chunk_mut::<N>() else { return N };
        rows.iter_mut().for_each(Row::note_factored);
        if !rows.iter().any(Row::is_free) {
            *pivots = [0.0; N];
            entries.iter_mut().chain(own).for_each(|it| *it = [0.0; N]);
            return N;
        }

        // What a unit load on each row does to the two members.
        let members = tie.members.map(|member| &self.members[member as usize]);
        let inverse_masses =
            [members[0].inverse_mass.linear.wide(), -members[1].inverse_mass.linear.wide()];
        let linear = Vectors::of(rows, |row| row.linear);
        let spins = [
            Vectors::of(rows, |row| row.angular[0]).turning(members[0]),
            Vectors::of(rows, |row| row.angular[1]).turning(members[1]),
        ];

        // The earlier columns of `J W Jᵀ`, and from those of `L D`.
        for other in &self.ties[tie.first_coupled as usize..=index] {
            let columns = other.rows[0] as usize..first.min(other.rows[1] as usize);
            if columns.is_empty() {
                break;
            }
            let shared =
                other.members.map(|member| tie.members.iter().position(|&it| it == member));
            let inverse_mass =
                |side: usize| shared[side].map_or(Vec3D::ZERO, |it| inverse_masses[it]);
            let velocities = linear.scaled(inverse_mass(0) - inverse_mass(1));
            let their_start = self.ties[other.first_coupled as usize].rows[0] as usize;
            let from = start.max(their_start);
            for (theirs, column) in earlier_rows[columns.clone()].iter().zip(columns) {
                let mut entry = velocities.dot(theirs.linear.wide());
                for (ours, angular) in shared.into_iter().zip(theirs.angular) {
                    if let Some(ours) = ours {
                        entry = less(entry, spins[ours].dot(angular.wide()), -1.0);
                    }
                }
                let stride = usize::from(theirs.stride);
                let mut place = theirs.offset as usize + (from - their_start) * stride;
                for &known in &entries[from - start..column - start] {
                    (entry, place) = (less(entry, known, earlier[place]), place + stride);
                }
                entries[column - start] = entry;
            }
        }

        // Its own block, less what the earlier columns account for.
        let velocities = linear.scaled(inverse_masses[0] - inverse_masses[1]);
        let (mut block, mut alone) = ([[0.0; N]; N], [0.0; N]);
        for (column, row) in rows.iter().enumerate() {
            let entry =
                less(velocities.dot(row.linear.wide()), spins[0].dot(row.angular[0].wide()), -1.0);
            block[column] = less(entry, spins[1].dot(row.angular[1].wide()), -1.0);
            alone[column] = block[column][column];
        }
        for (entry, inverse) in entries.iter_mut().zip(&inverses[start..]) {
            let factors = from_fn(|row| entry[row] * inverse);
            block = from_fn(|column| less(block[column], factors, entry[column]));
            *entry = factors;
        }
        for (column, row) in rows.iter_mut().enumerate() {
            if row.is_free() && row.role() != Role::Spring {
                row.compliance = alone[column] as f32 * tie.give;
            }
            let entry = block[column];
            let left = entry[column] + f64::from(row.compliance);
            let is_pivot = row.is_free() && left > 1e-30 + 1e-13 * alone[column];
            pivots[column] = if is_pivot { 1.0 / left } else { 0.0 };
            own[column] = from_fn(|row| entry[row] * pivots[column]);
            for later in column + 1..N {
                block[later] = less(block[later], own[column], entry[later]);
            }
        }
        N
    }

    /// Makes the free rows of a block meet their targets.
    pub(super) fn correct(&mut self, block: Range<usize>) {
        for tie in block.clone() {
            let Range { start: mut row, end } = self.ties[tie].row_range();
            while row < end {
                row += match self.rows[row].stride {
                    3 => self.substitute_forward::<3>(tie, row),
                    _ => self.substitute_forward::<1>(tie, row),
                };
            }
        }
        let rows =
            self.ties[block.start].rows[0] as usize..self.ties[block.end - 1].rows[1] as usize;
        for (sum, inverse) in self.sums[rows.clone()].iter_mut().zip(&self.pivots[rows]) {
            *sum *= inverse;
        }
        for tie in block.rev() {
            let Range { start, end: mut row } = self.ties[tie].row_range();
            while row > start {
                row -= match self.rows[row - 1].stride {
                    3 => self.substitute_back::<3>(tie, row - 3),
                    _ => self.substitute_back::<1>(tie, row - 1),
                };
            }
            self.take_steps(tie);
        }
    }

    /// Solves with a panel of `L` for its rows' shortfalls. Returns its length.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn substitute_forward<const N: usize>(&mut self, index: usize, first: usize) -> usize {
        let (start, rows) = (self.first_row(index), &self.rows[first..][..N]);
        let members = self.ties[index].members.map(|member| &self.members[member as usize]);
        let pivots = &self.pivots[first..][..N];
        let mut sums: [f64; N] = [0.0; N];
        for row in (0..N).filter(|&row| pivots[row] != 0.0) {
            sums[row] = rows[row].shortfall(members).into();
        }
        let (entries, own) = panel_of::<N>(self.band, &rows[0], first - start);
        for (&entry, &known) in entries.iter().zip(&self.sums[start..first]) {
            sums = less(sums, entry, known);
        }
        for column in 0..N {
            (column + 1..N).for_each(|row| sums[row] -= own[column][row] * sums[column]);
        }
        self.sums[first..][..N].copy_from_slice(&sums);
        N
    }

    /// Solves with a panel of `Lᵀ`, which gives its rows' steps. Returns its length.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn substitute_back<const N: usize>(&mut self, index: usize, first: usize) -> usize {
        let start = self.first_row(index);
        let (rows, pivots) = (&mut self.rows[first..][..N], &self.pivots[first..][..N]);
        let (entries, own) = panel_of::<N>(self.band, &rows[0], first - start);
        let (earlier, sums) = self.sums[start..first + N].split_at_mut(first - start);
        let mut steps = [0.0; N];
        for column in (0..N).rev() {
            let step =
                (column + 1..N).fold(sums[column], |sum, row| sum - own[column][row] * steps[row]);
            steps[column] = if pivots[column] == 0.0 { 0.0 } else { step };
            rows[column].step = steps[column] as f32;
        }
        for (sum, entry) in earlier.iter_mut().zip(entries) {
            *sum = (0..N).fold(*sum, |sum, row| sum - entry[row] * steps[row]);
        }
        N
    }
}

/// The factors of the panel that starts with a `row`: the `width` columns before it, and then its own.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn panel_of<'b, const N: usize>(
    band: &'b [f64],
    row: &Row,
    width: usize,
) -> (&'b [[f64; N]], &'b [[f64; N]]) {
    let (entries, own) = band[row.offset as usize..].as_chunks().0.split_at(width);
    (entries, &own[..N])
}
