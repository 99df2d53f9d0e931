//! A vector that fills one SIMD register, for the step's inner loops.
//!
//! A [`Vec3`] is three scalars, which the compiler keeps packing and unpacking. Each operation here
//! rounds exactly as the one of the same name there does, so either may be used for any sum.

use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

use super::{Lanes, Mat3, Quat, Vec3, Vec3x4, sqrt};

/// The components are in the first three lanes. Nothing reads the last.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Vec3A(Lanes);

/// A [`Mat3`] whose columns are [`Vec3A`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Mat3A([Vec3A; 3]);

impl Vec3 {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) const fn aligned(self) -> Vec3A {
        Vec3A(self.lanes())
    }
}

impl Mat3 {
    #[inline]
    pub(crate) const fn aligned(&self) -> Mat3A {
        Mat3A([self.x_axis.aligned(), self.y_axis.aligned(), self.z_axis.aligned()])
    }
}

impl Vec3x4 {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn gather(vectors: [Vec3A; 4]) -> Self {
        let [x, y, z, _] = Lanes::transpose(vectors.map(Vec3A::lanes));
        Self { x, y, z }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn scatter(&self) -> [Vec3A; 4] {
        Lanes::transpose([self.x, self.y, self.z, Lanes::ZERO]).map(Vec3A)
    }
}

impl Mat3A {
    #[inline]
    pub(crate) fn scaled(&self, scale: f32) -> Self {
        Self(self.0.map(|column| column * scale))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn from_quat(rotation: Quat) -> Self {
        Mat3::from_quat(rotation).aligned()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) const fn columns(&self) -> [Vec3A; 3] {
        self.0
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn abs(&self) -> Self {
        Self(self.0.map(|column| Vec3A(column.0.abs())))
    }

    /// As [`Mat3::rotated`].
    #[inline]
    pub(crate) fn rotated(&self, rotation: Quat) -> Self {
        let frame = Self::from_quat(rotation);
        let [x, y, z, _] =
            Lanes::transpose([frame.0[0].0, frame.0[1].0, frame.0[2].0, Lanes::ZERO]);
        let half = Self(self.0.map(|column| frame * column));
        Self([x, y, z].map(|row| half * Vec3A(row)))
    }
}

impl Vec3A {
    pub(crate) const ZERO: Self = Vec3::ZERO.aligned();

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) const fn splat(value: f32) -> Self {
        Self(Lanes::splat(value))
    }

    /// The first three lanes.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) const fn from_lanes(lanes: Lanes) -> Self {
        Self(lanes)
    }

    /// The last lane may hold anything.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) const fn lanes(self) -> Lanes {
        self.0
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn length(self) -> f32 {
        sqrt(self.length_squared())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn packed(self) -> Vec3 {
        let [x, y, z, _] = self.0.to_array();
        Vec3::new(x, y, z)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn dot(self, other: Self) -> f32 {
        let [x, y, z, _] = (self.0 * other.0).to_array();
        x + y + z
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self((self.0 * other.0.cycled() - self.0.cycled() * other.0).cycled())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn length_squared(self) -> f32 {
        self.dot(self)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn clamp_length(self, limit: f32) -> Self {
        if self.length_squared() <= limit * limit { self } else { self.shortened(limit) }
    }

    #[cold]
    fn shortened(self, limit: f32) -> Self {
        self.packed().clamp_length(limit).aligned()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn is_within(self, limit: f32) -> bool {
        self.0.abs().le(Lanes::splat(limit)).first_three()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn flushed(self) -> Self {
        Self(self.0.flushed())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn reject_from(self, normal: Self) -> Self {
        self - normal * self.dot(normal)
    }
}

impl Add for Vec3A {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Vec3A {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<f32> for Vec3A {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn mul(self, scale: f32) -> Self {
        Self(self.0 * Lanes::splat(scale))
    }
}

impl Div<f32> for Vec3A {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn div(self, divisor: f32) -> Self {
        Self(self.0 / Lanes::splat(divisor))
    }
}

impl Neg for Vec3A {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl AddAssign for Vec3A {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3A {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Mul<Vec3A> for Quat {
    type Output = Vec3A;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn mul(self, vector: Vec3A) -> Vec3A {
        let axis = Vec3A(Lanes::new([self.x, self.y, self.z, self.w]));
        let twice_cross = axis.cross(vector) * 2.0;
        vector + twice_cross * self.w + axis.cross(twice_cross)
    }
}

impl Mul for Mat3A {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn mul(self, other: Self) -> Self {
        Self(other.0.map(|column| self * column))
    }
}

impl Mul<Vec3A> for Mat3A {
    type Output = Vec3A;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn mul(self, vector: Vec3A) -> Vec3A {
        let [x, y, z, _] = vector.0.to_array();
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Rng, max, min};

    #[test]
    fn every_operation_gives_the_bits_of_the_scalar_one() {
        let mut rng = Rng::new(1);
        for _ in 0..1000 {
            let [a, b] = [(); 2].map(|()| rng.direction() * rng.range(0.0, 100.0));
            let (normal, scale) = (rng.direction(), rng.range(0.1, 90.0));
            let matrix = Mat3::from_quat(Quat::from_scaled_axis(b));
            let (aligned_a, aligned_b) = (a.aligned(), b.aligned());
            for (aligned, scalar) in [
                (aligned_a.cross(aligned_b), a.cross(b)),
                (aligned_a.clamp_length(scale), a.clamp_length(scale)),
                (aligned_a.reject_from(normal.aligned()), a.reject_from(normal)),
                (-aligned_a / scale, -a / scale),
                (matrix.aligned() * aligned_a, matrix * a),
            ] {
                assert_eq!(aligned.packed().to_bits(), scalar.to_bits());
            }
            assert_eq!(aligned_a.dot(aligned_b).to_bits(), a.dot(b).to_bits());
        }
    }

    #[test]
    fn lanes_choose_between_zeros_as_scalars_do() {
        let values = [0.0, -0.0, 1.0, -1.0];
        for other in values {
            let (lanes, others) = (Lanes::new(values), Lanes::splat(other));
            let bits = |lanes: Lanes| lanes.to_array().map(f32::to_bits);
            assert_eq!(bits(lanes.min(others)), values.map(|it| min(it, other).to_bits()));
            assert_eq!(bits(lanes.max(others)), values.map(|it| max(it, other).to_bits()));
        }
    }
}
