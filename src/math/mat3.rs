//! The 3 x 3 matrix, for inertia tensors and rotations.

use core::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

use super::{Quat, Vec3};

/// A 3 x 3 matrix, stored by columns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Mat3 {
    /// The first column: the image of [`Vec3::X`].
    pub x_axis: Vec3,
    /// The second column.
    pub y_axis: Vec3,
    /// The third column.
    pub z_axis: Vec3,
}

impl Mat3 {
    /// All zeros.
    pub const ZERO: Self = Self::from_diagonal(Vec3::ZERO);
    /// The matrix that changes nothing.
    pub const IDENTITY: Self = Self::from_diagonal(Vec3::splat(1.0));

    /// A matrix from its columns.
    #[inline]
    pub const fn from_cols(x_axis: Vec3, y_axis: Vec3, z_axis: Vec3) -> Self {
        Self { x_axis, y_axis, z_axis }
    }

    /// A matrix that is zero off its diagonal.
    #[inline]
    pub const fn from_diagonal(diagonal: Vec3) -> Self {
        Self::from_cols(
            Vec3::new(diagonal.x, 0.0, 0.0),
            Vec3::new(0.0, diagonal.y, 0.0),
            Vec3::new(0.0, 0.0, diagonal.z),
        )
    }

    /// The matrix of a rotation.
    #[inline]
    pub fn from_quat(rotation: Quat) -> Self {
        let Quat { x, y, z, w } = rotation;
        let (x2, y2, z2) = (x + x, y + y, z + z);
        Self::from_cols(
            Vec3::new(1.0 - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
            Vec3::new(x * y2 - w * z2, 1.0 - (x * x2 + z * z2), y * z2 + w * x2),
            Vec3::new(x * z2 + w * y2, y * z2 - w * x2, 1.0 - (x * x2 + y * y2)),
        )
    }

    /// The diagonal.
    #[inline]
    pub const fn diagonal(&self) -> Vec3 {
        Vec3::new(self.x_axis.x, self.y_axis.y, self.z_axis.z)
    }

    /// The matrix with rows and columns exchanged.
    #[inline]
    #[must_use]
    pub fn transpose(&self) -> Self {
        Self::from_glam(self.glam().transpose())
    }

    /// The determinant.
    #[inline]
    pub fn determinant(&self) -> f32 {
        self.x_axis.dot(self.y_axis.cross(self.z_axis))
    }

    /// The inverse, or `None` if the matrix is singular or not finite.
    pub fn try_inverse(&self) -> Option<Self> {
        // Scaling first keeps the determinant, a product of three entries, in range.
        let scale = 1.0 / self.largest_entry();
        let Self { x_axis: x, y_axis: y, z_axis: z } = *self * scale;
        let adjugate = Self::from_cols(y.cross(z), z.cross(x), x.cross(y)).transpose();
        let inverse = adjugate * (scale / x.dot(y.cross(z)));
        inverse.is_finite().then_some(inverse)
    }

    /// Whether no entry is infinite or NaN.
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.x_axis.is_finite() && self.y_axis.is_finite() && self.z_axis.is_finite()
    }

    /// This tensor as seen from outside a frame that has `rotation`: `R * self * Rᵀ`.
    #[inline]
    #[must_use]
    pub fn rotated(&self, rotation: Quat) -> Self {
        let frame = Self::from_quat(rotation);
        frame * *self * frame.transpose()
    }

    /// The transpose times `vector`: for a rotation, the way back.
    #[inline]
    pub(crate) fn transpose_mul(&self, vector: Vec3) -> Vec3 {
        Vec3::new(self.x_axis.dot(vector), self.y_axis.dot(vector), self.z_axis.dot(vector))
    }

    /// The magnitude of each entry.
    #[inline]
    pub(crate) fn abs(&self) -> Self {
        Self::from_cols(self.x_axis.abs(), self.y_axis.abs(), self.z_axis.abs())
    }

    pub(crate) fn largest_entry(&self) -> f32 {
        self.x_axis.abs().max(self.y_axis.abs()).max(self.z_axis.abs()).max_element()
    }

    #[inline]
    fn glam(&self) -> glam::Mat3 {
        glam::Mat3::from_cols(self.x_axis.glam(), self.y_axis.glam(), self.z_axis.glam())
    }

    #[inline]
    fn from_glam(matrix: glam::Mat3) -> Self {
        let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3::from_glam);
        Self::from_cols(x, y, z)
    }
}

impl Add for Mat3 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::from_glam(self.glam() + other.glam())
    }
}

impl Sub for Mat3 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::from_glam(self.glam() - other.glam())
    }
}

impl Mul for Mat3 {
    type Output = Self;

    #[inline]
    fn mul(self, first: Self) -> Self {
        Self::from_glam(self.glam() * first.glam())
    }
}

impl Mul<Vec3> for Mat3 {
    type Output = Vec3;

    #[inline]
    fn mul(self, vector: Vec3) -> Vec3 {
        Vec3::from_glam(self.glam() * vector.glam())
    }
}

impl Mul<f32> for Mat3 {
    type Output = Self;

    #[inline]
    fn mul(self, scale: f32) -> Self {
        Self::from_glam(self.glam() * scale)
    }
}
