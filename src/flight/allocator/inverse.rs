//! The inverse of the simplex's basis.

use core::array;

use super::wrench::{ROWS, Wrench, add_scaled, dot, scaled};

/// The inverse of a 6 x 6 matrix whose columns are replaced one at a time. It is stored by columns,
/// so that its products take no sums across SIMD lanes.
#[repr(align(16))]
pub(super) struct Inverse([Wrench; ROWS]);

impl Inverse {
    #[inline]
    pub(super) fn identity() -> Self {
        Self(array::from_fn(|column| array::from_fn(|row| f64::from(row == column))))
    }

    /// Inverts the matrix of `columns` by elimination with partial pivoting, unless it is singular.
    pub(super) fn of(columns: &[Wrench; ROWS]) -> Option<Self> {
        let mut inverse = Self::identity();
        for (index, column) in columns.iter().enumerate() {
            let mut solved = inverse.times(column);
            let row = (index..ROWS).max_by(|&a, &b| solved[a].abs().total_cmp(&solved[b].abs()))?;
            if !solved[row].is_normal() {
                return None;
            }
            solved.swap(index, row);
            inverse.0.iter_mut().for_each(|entries| entries.swap(index, row));
            inverse.pivot(index, &solved);
        }
        Some(inverse)
    }

    #[inline]
    pub(super) fn times(&self, vector: &Wrench) -> Wrench {
        let term = |column: usize, row: usize| self.0[column][row] * vector[column];
        let pair = |column, row| term(column, row) + term(column + 1, row);
        array::from_fn(|row| pair(0, row) + pair(2, row) + pair(4, row))
    }

    #[inline]
    pub(super) fn row(&self, row: usize) -> Wrench {
        array::from_fn(|column| self.0[column][row])
    }

    /// The sum of the rows, each times its weight.
    #[inline]
    pub(super) fn rows_times(&self, weights: &Wrench) -> Wrench {
        array::from_fn(|column| dot(&self.0[column], weights))
    }

    #[inline]
    pub(super) fn squared_row_lengths(&self) -> Wrench {
        let term = |column: usize, row: usize| self.0[column][row] * self.0[column][row];
        let pair = |column, row| term(column, row) + term(column + 1, row);
        array::from_fn(|row| pair(0, row) + pair(2, row) + pair(4, row))
    }

    /// Replaces the matrix's column at `index` by the one that [`Self::times`] takes to `solved`.
    #[inline]
    pub(super) fn pivot(&mut self, index: usize, solved: &Wrench) {
        let pivot_row = scaled(&self.row(index), 1.0 / solved[index]);
        for (column, entry) in self.0.iter_mut().zip(pivot_row) {
            add_scaled(column, solved, -entry);
            column[index] = entry;
        }
    }
}
