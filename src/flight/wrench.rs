//! Six-vectors of force and torque, and the square matrices of them that the simplex inverts.

use core::array;

/// The degrees of freedom of a rigid body, and so the rows of the linear program.
pub(super) const ROWS: usize = 6;

/// A force, then a torque divided by the craft's length. All six are in newtons.
pub(super) type Wrench = [f64; ROWS];

pub(super) const ZERO: Wrench = [0.0; ROWS];

pub(super) fn unit(axis: usize) -> Wrench {
    array::from_fn(|k| if k == axis { 1.0 } else { 0.0 })
}

/// Sums even and odd terms apart, which is the order that two-lane SIMD is fastest in.
#[inline]
pub(super) fn dot(a: &Wrench, b: &Wrench) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

#[inline]
pub(super) fn scaled(a: &Wrench, scale: f64) -> Wrench {
    array::from_fn(|k| a[k] * scale)
}

/// `sum += a * scale`.
#[inline]
pub(super) fn add_scaled(sum: &mut Wrench, a: &Wrench, scale: f64) {
    *sum = array::from_fn(|k| sum[k] + a[k] * scale);
}

/// The sum of the magnitudes.
#[inline]
pub(super) fn size(a: &Wrench) -> f64 {
    a.iter().map(|value| value.abs()).sum()
}

/// The lesser value, or `b` if they are equal or unordered.
#[inline]
pub(super) fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The greater value, or `b` if they are equal or unordered.
#[inline]
pub(super) fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The inverse of a 6 x 6 matrix whose columns are replaced one at a time, stored by rows.
pub(super) struct Inverse(pub(super) [Wrench; ROWS]);

impl Inverse {
    pub(super) fn identity() -> Self {
        Self(array::from_fn(unit))
    }

    /// Inverts the matrix of `columns` by elimination with partial pivoting, unless it is singular.
    pub(super) fn of(columns: &[Wrench; ROWS]) -> Option<Self> {
        let mut inverse = Self::identity();
        for (index, column) in columns.iter().enumerate() {
            let weight = |row: usize| dot(&inverse.0[row], column).abs();
            let row = (index..ROWS).max_by(|&a, &b| weight(a).total_cmp(&weight(b)))?;
            if !weight(row).is_normal() {
                return None;
            }
            inverse.0.swap(index, row);
            inverse.replace_column(index, column);
        }
        Some(inverse)
    }

    /// Makes this the inverse of the same matrix with `column` at `index`.
    #[inline]
    pub(super) fn replace_column(&mut self, index: usize, column: &Wrench) {
        let pivot_row = scaled(&self.0[index], 1.0 / dot(&self.0[index], column));
        for row in &mut self.0 {
            add_scaled(row, &pivot_row, -dot(row, column));
        }
        self.0[index] = pivot_row;
    }
}
