//! The three-dimensional vector.

use core::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{max, min, sqrt};
use crate::InvalidValue;

/// A direction or offset in right-handed space, or a point of a body's or a level's frame. A place
/// in the world is a [`Position`](super::Position).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
pub struct Vec3 {
    /// The first component.
    pub x: f32,
    /// The second component, which is "up" by default.
    pub y: f32,
    /// The third component.
    pub z: f32,
}

/// Squared lengths below this have lost precision to underflow, and give no direction.
const LEAST_LENGTH_SQUARED: f32 = 1e-30;
/// How far from 1 the squared length of a unit vector may be: what typing four decimals leaves.
const UNIT_TOLERANCE: f32 = 1e-3;

impl Vec3 {
    /// All zeros.
    pub const ZERO: Self = Self::splat(0.0);
    /// The unit vector along x.
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    /// The unit vector along y.
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    /// The unit vector along z.
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);

    /// A vector from its components.
    #[inline]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// A vector with three equal components.
    #[inline]
    pub const fn splat(value: f32) -> Self {
        Self::new(value, value, value)
    }

    /// The components in order.
    #[inline]
    pub const fn to_array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.glam().dot(other.glam())
    }

    /// The cross product.
    #[inline]
    #[must_use]
    pub fn cross(self, other: Self) -> Self {
        Self::from_glam(self.glam().cross(other.glam()))
    }

    /// The square of the length.
    #[inline]
    pub fn length_squared(self) -> f32 {
        self.dot(self)
    }

    /// The length.
    #[inline]
    pub fn length(self) -> f32 {
        sqrt(self.length_squared())
    }

    /// The distance between two points.
    #[inline]
    pub fn distance(self, other: Self) -> f32 {
        (self - other).length()
    }

    /// The unit vector in this direction, or `None` if the length is not from 1e-15 to 1e19.
    #[inline]
    pub fn try_normalize(self) -> Option<Self> {
        self.has_direction().then(|| self / self.length())
    }

    #[inline]
    pub(crate) fn has_direction(self) -> bool {
        (LEAST_LENGTH_SQUARED..=f32::MAX).contains(&self.length_squared())
    }

    /// The unit vector in this direction, or `fallback` if there is none.
    #[inline]
    #[must_use]
    pub fn normalize_or(self, fallback: Self) -> Self {
        self.try_normalize().unwrap_or(fallback)
    }

    /// This vector, shortened to `limit` if it is longer. Any finite vector keeps its direction.
    #[inline]
    #[must_use]
    pub fn clamp_length(self, limit: f32) -> Self {
        if self.length_squared() <= limit * limit { self } else { self.with_length(limit) }
    }

    #[cold]
    fn with_length(self, length: f32) -> Self {
        // Dividing by the largest component first keeps the squares from overflowing.
        (self / self.abs().max_element()).normalize_or(Self::ZERO) * length
    }

    /// The part of this vector that is perpendicular to the unit vector `normal`.
    #[inline]
    #[must_use]
    pub fn reject_from(self, normal: Self) -> Self {
        self - normal * self.dot(normal)
    }

    /// Two unit vectors that form a right-handed frame `(first, second, self)` with this unit vector.
    #[inline]
    pub fn perpendiculars(self) -> (Self, Self) {
        // The x and y axes under the shortest rotation from the nearer pole of z to `self`.
        let pole = if self.z < 0.0 { -1.0 } else { 1.0 };
        let scale = 1.0 / (1.0 + self.z.abs());
        let shear = -self.x * self.y * scale;
        let first = Self::new(1.0 - self.x * self.x * scale, shear, -pole * self.x);
        let second = Self::new(shear, 1.0 - self.y * self.y * scale, -pole * self.y);
        (first, second * pole)
    }

    /// The point that is `fraction` of the way to `to`.
    #[inline]
    #[must_use]
    pub fn lerp(self, to: Self, fraction: f32) -> Self {
        self + (to - self) * fraction
    }

    /// The magnitude of each component.
    #[inline]
    #[must_use]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    /// The lesser of each pair of components.
    #[inline]
    #[must_use]
    pub fn min(self, other: Self) -> Self {
        Self::new(min(self.x, other.x), min(self.y, other.y), min(self.z, other.z))
    }

    /// The greater of each pair of components.
    #[inline]
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self::new(max(self.x, other.x), max(self.y, other.y), max(self.z, other.z))
    }

    /// The least component.
    #[inline]
    pub fn min_element(self) -> f32 {
        min(min(self.x, self.y), self.z)
    }

    /// The greatest component.
    #[inline]
    pub fn max_element(self) -> f32 {
        max(max(self.x, self.y), self.z)
    }

    /// Whether no component is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.is_within(f32::MAX)
    }

    /// Whether every component is at most `limit` in magnitude, and none is NaN.
    #[inline]
    pub(crate) fn is_within(self, limit: f32) -> bool {
        self.aligned().is_within(limit)
    }

    /// Whether all its bits are zero. For a flushed vector that is `== Vec3::ZERO`, and cheaper.
    #[inline]
    pub(crate) const fn is_zero(self) -> bool {
        self.x.to_bits() | self.y.to_bits() | self.z.to_bits() == 0
    }

    /// For ordering vectors by value, where any total order will do.
    #[inline]
    pub(crate) fn to_bits(self) -> [u32; 3] {
        self.to_array().map(f32::to_bits)
    }

    /// Whether the length is 1, within [`UNIT_TOLERANCE`].
    #[inline]
    pub(crate) fn is_unit(self) -> bool {
        (self.length_squared() - 1.0).abs() <= UNIT_TOLERANCE
    }

    #[inline]
    pub(crate) fn check_finite(self, name: &'static str) -> Result<(), InvalidValue> {
        InvalidValue::require(self.is_finite(), name, "finite")
    }

    /// The unit vector in this direction, for an argument called `name`.
    #[inline]
    pub(crate) fn checked_direction(self, name: &'static str) -> Result<Self, InvalidValue> {
        let unit = self.try_normalize();
        InvalidValue::require(unit.is_some(), name, "finite and not zero")?;
        Ok(unit.unwrap_or(self))
    }

    #[inline]
    pub(super) const fn glam(self) -> glam::Vec3 {
        glam::Vec3::new(self.x, self.y, self.z)
    }

    #[inline]
    pub(super) const fn from_glam(vector: glam::Vec3) -> Self {
        Self::new(vector.x, vector.y, vector.z)
    }
}

macro_rules! operator {
    ($trait:ident::$method:ident($other:ty), |$name:ident| $operand:expr) => {
        impl $trait<$other> for Vec3 {
            type Output = Self;

            #[inline]
            fn $method(self, $name: $other) -> Self {
                Self::from_glam(self.glam().$method($operand))
            }
        }
    };
}

operator!(Add::add(Vec3), |other| other.glam());
operator!(Sub::sub(Vec3), |other| other.glam());
operator!(Mul::mul(Vec3), |other| other.glam());
operator!(Mul::mul(f32), |scale| scale);
operator!(Div::div(f32), |divisor| divisor);

impl Neg for Vec3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::from_glam(-self.glam())
    }
}

impl Mul<Vec3> for f32 {
    type Output = Vec3;

    #[inline]
    fn mul(self, vector: Vec3) -> Vec3 {
        vector * self
    }
}

impl AddAssign for Vec3 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl MulAssign<f32> for Vec3 {
    #[inline]
    fn mul_assign(&mut self, scale: f32) {
        *self = *self * scale;
    }
}
