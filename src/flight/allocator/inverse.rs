//! The inverse of a simplex's basis.

use core::array;

use super::packed::{Packed, ROW_MASKS};
use super::wrench::{ROWS, Wrench};
use crate::math::Pair;

/// The inverse of a 6 x 6 matrix whose columns are replaced one at a time. It is stored by columns,
/// so that most of its products take no sums across SIMD lanes.
pub(super) struct Inverse([Packed; ROWS]);

impl Inverse {
    #[inline]
    pub(super) fn identity() -> Self {
        Self(array::from_fn(|row| Packed::splat(1.0).masked(ROW_MASKS[row])))
    }

    /// Inverts the matrix of `columns` by elimination with partial pivoting, unless it is singular.
    pub(super) fn of(columns: &[Wrench; ROWS]) -> Option<Self> {
        let (mut inverse, mut rows) = (Self::identity(), [0; ROWS]);
        let mut taken = Packed::ZERO;
        for (column, row) in columns.iter().zip(&mut rows) {
            let solved = inverse.times(Packed::new(*column));
            *row = taken.zip(solved.abs(), Pair::clear).greatest()?;
            inverse.pivot(*row, solved);
            taken = taken.zip(ROW_MASKS[*row], |taken, mask| taken | mask);
        }
        Some(Self(inverse.0.map(|column| Packed::new(rows.map(|row| column.rows()[row])))))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn times(&self, vector: Packed) -> Packed {
        let ([a, b, c, d, e, f], by) = (self.0, vector.spread());
        (a.scaled(by[0]) + b.scaled(by[1]))
            + (c.scaled(by[2]) + d.scaled(by[3]))
            + (e.scaled(by[4]) + f.scaled(by[5]))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn row(&self, row: usize) -> Packed {
        let entry = |column: usize| self.0[column].rows()[row];
        Packed::new([entry(0), entry(1), entry(2), entry(3), entry(4), entry(5)])
    }

    /// The sum of the rows, each times its weight.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn rows_times(&self, weights: Packed) -> Packed {
        let [a, b, c, d, e, f] = self.0;
        let two = |first: Packed, second: Packed| {
            (first * weights).halves().sums((second * weights).halves())
        };
        Packed([two(a, b), two(c, d), two(e, f)])
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn squared_row_lengths(&self) -> Packed {
        let [a, b, c, d, e, f] = self.0;
        (a * a + b * b) + (c * c + d * d) + (e * e + f * f)
    }

    /// Replaces the matrix's column at `index` by the one that [`Self::times`] takes to `solved`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn pivot(&mut self, index: usize, solved: Packed) {
        let unit = Packed::splat(1.0).masked(ROW_MASKS[index]);
        let factors = (solved - unit).scaled(Pair::splat(1.0 / solved.rows()[index]));
        for column in &mut self.0 {
            *column = *column - factors.scaled(Pair::splat(column.rows()[index]));
        }
    }
}
