//! Affine transforms in `f64`.

use std::array;

use crate::point::{Point, add_scaled, cross, dot};

#[derive(Clone, Copy)]
pub(super) struct Transform {
    /// Where each unit vector goes.
    axes: [Point; 3],
    translation: Point,
}

impl Transform {
    pub(super) const IDENTITY: Self =
        Self { axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], translation: [0.0; 3] };

    /// From 16 numbers, column by column. The last row of a glTF matrix is always 0, 0, 0, 1.
    pub(super) fn from_matrix(matrix: [f64; 16]) -> Self {
        let column = |column: usize| array::from_fn(|row| matrix[4 * column + row]);
        Self { axes: array::from_fn(column), translation: column(3) }
    }

    /// Scales, then turns by the quaternion `[x, y, z, w]`, and then moves.
    pub(super) fn from_parts(
        translation: Option<Point>,
        rotation: Option<[f64; 4]>,
        scale: Option<Point>,
    ) -> Self {
        let [x, y, z, w] = rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
        // A rounded quaternion is not quite of unit length. Dividing by its square keeps the turn rigid.
        let s = 2.0 / (x * x + y * y + z * z + w * w);
        let turned = [
            [1.0 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)],
            [s * (x * y - z * w), 1.0 - s * (x * x + z * z), s * (y * z + x * w)],
            [s * (x * z + y * w), s * (y * z - x * w), 1.0 - s * (x * x + y * y)],
        ];
        let scale = scale.unwrap_or([1.0; 3]);
        Self {
            axes: array::from_fn(|axis| turned[axis].map(|value| value * scale[axis])),
            translation: translation.unwrap_or([0.0; 3]),
        }
    }

    /// The transform that applies `inner` and then this one.
    pub(super) fn after(&self, inner: &Self) -> Self {
        Self {
            axes: inner.axes.map(|axis| self.apply_to_vector(axis)),
            translation: self.apply(inner.translation),
        }
    }

    pub(super) fn apply(&self, point: Point) -> Point {
        add_scaled(self.apply_to_vector(point), self.translation, 1.0)
    }

    fn apply_to_vector(&self, vector: Point) -> Point {
        array::from_fn(|row| dot(self.axes.map(|axis| axis[row]), vector))
    }

    pub(super) fn mirrors(&self) -> bool {
        dot(cross(self.axes[0], self.axes[1]), self.axes[2]) < 0.0
    }
}
