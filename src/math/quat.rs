//! Rotations. The arithmetic is spelt out, because glam's quaternion sums in an order that depends
//! on the CPU.

use core::ops::Mul;

use serde::{Deserialize, Serialize};

use super::{Lanes, Vec3, atan2, sin_cos, sqrt};
use crate::InvalidValue;

/// A rotation, as a unit quaternion. `a * b` rotates by `b` and then by `a`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Quat {
    /// The axis's x times the sine of half the angle.
    pub x: f32,
    /// The axis's y times the sine of half the angle.
    pub y: f32,
    /// The axis's z times the sine of half the angle.
    pub z: f32,
    /// The cosine of half the angle.
    pub w: f32,
}

/// How far from 1 the squared length of a rotation that we accept may be. It admits quaternions
/// typed with three decimals.
const UNIT_TOLERANCE: f32 = 4e-3;
/// How far from 1 it may be in a stored state, which is used as it is. Stepping leaves it within about
/// 1e-6, and with this much the normals that come from it still pass for unit vectors.
const STORED_TOLERANCE: f32 = 1e-4;
/// How far from 1 rounding leaves the squared length of a quaternion that was just normalised.
const UNIT_ROUNDING: f32 = 8.0 * f32::EPSILON;

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self::from_xyzw(0.0, 0.0, 0.0, 1.0);

    /// A quaternion from its components, which should have unit length.
    #[inline]
    pub const fn from_xyzw(x: f32, y: f32, z: f32, w: f32) -> Self {
        Self { x, y, z, w }
    }

    /// The components in the order x, y, z, w.
    #[inline]
    pub const fn to_array(self) -> [f32; 4] {
        [self.x, self.y, self.z, self.w]
    }

    /// A rotation by `angle` radians, anticlockwise as seen from the tip of `axis`. The axis may
    /// have any length; a zero axis gives no rotation.
    pub fn from_axis_angle(axis: Vec3, angle: f32) -> Self {
        Self::from_scaled_axis(axis.normalize_or(Vec3::ZERO) * angle)
    }

    /// A rotation about `turn` by its length in radians.
    #[inline]
    pub fn from_scaled_axis(turn: Vec3) -> Self {
        let h2 = 0.25 * turn.length_squared();
        // With h half the angle, these series for sin(h) / 2h and cos(h) are exact to f32 up to
        // h = 0.5. That covers a tick of nearly every body, without a root or a call.
        let (scale, w) = if h2 <= 0.25 {
            let scale = 0.5 + h2 * (-1.0 / 12.0 + h2 * (1.0 / 240.0 - h2 * (1.0 / 10_080.0)));
            let tail = 1.0 / 24.0 + h2 * (-1.0 / 720.0 + h2 * (1.0 / 40_320.0));
            (scale, 1.0 + h2 * (-0.5 + h2 * tail))
        } else {
            wide_turn(sqrt(h2))
        };
        Self::from_parts(turn * scale, w)
    }

    /// The axis times the angle in radians, the short way round.
    pub fn to_scaled_axis(self) -> Vec3 {
        let axis = if self.w < 0.0 { -self.vector() } else { self.vector() };
        axis.normalize_or(Vec3::ZERO) * (2.0 * atan2(axis.length(), self.w.abs()))
    }

    /// The shortest rotation that takes the unit vector `from` to the unit vector `to`.
    pub fn from_rotation_arc(from: Vec3, to: Vec3) -> Self {
        // Rounding can leave the cross product of opposite vectors pointing anywhere.
        let axis = from.cross(to).reject_from(from);
        let angle = atan2(axis.length(), from.dot(to));
        Self::from_scaled_axis(axis.normalize_or(from.perpendiculars().0) * angle)
    }

    /// The opposite rotation.
    #[inline]
    #[must_use]
    pub fn inverse(self) -> Self {
        Self::from_parts(-self.vector(), self.w)
    }

    /// The angle in radians, from 0 to π, of the rotation from `self` to `other`.
    pub fn angle_between(self, other: Self) -> f32 {
        let change = other * self.inverse();
        2.0 * atan2(change.vector().length(), change.w.abs())
    }

    /// The rotation that is `fraction` of the way to `to`, at a steady rate, the short way round.
    #[must_use]
    pub fn slerp(self, to: Self, fraction: f32) -> Self {
        Self::from_scaled_axis((to * self.inverse()).to_scaled_axis() * fraction) * self
    }

    /// This quaternion at unit length, or `None` if it is zero or not finite.
    pub fn try_normalize(self) -> Option<Self> {
        let squared = self.length_squared();
        squared.is_normal().then(|| self.scaled(1.0 / sqrt(squared)))
    }

    /// Rotates further by `turn`, a scaled axis in the outer frame, and removes the drift in length.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn turned(self, turn: Vec3) -> Self {
        (Self::from_scaled_axis(turn) * self).renormalized()
    }

    /// One Newton step towards unit length, for a quaternion that is already close to it.
    #[inline]
    pub(crate) fn renormalized(self) -> Self {
        self.scaled(1.5 - 0.5 * self.length_squared())
    }

    /// This rotation, which has passed [`Self::check_unit`], at unit length. One that is already as
    /// close as rounding allows keeps its bits.
    pub(crate) fn unit(self) -> Self {
        let is_exact = (self.length_squared() - 1.0).abs() <= UNIT_ROUNDING;
        if is_exact { self } else { self.try_normalize().unwrap_or_default() }
    }

    /// Whether it can be used without [`Self::unit`].
    #[inline]
    pub(crate) fn is_normalized(self) -> bool {
        (self.length_squared() - 1.0).abs() <= STORED_TOLERANCE
    }

    #[inline]
    pub(crate) fn check_unit(self, name: &'static str) -> Result<(), InvalidValue> {
        let is_unit = (self.length_squared() - 1.0).abs() <= UNIT_TOLERANCE;
        InvalidValue::require(is_unit, name, "a finite quaternion of unit length")
    }

    #[inline]
    pub(crate) fn from_parts(vector: Vec3, w: f32) -> Self {
        Self::from_xyzw(vector.x, vector.y, vector.z, w)
    }

    #[inline]
    fn vector(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    #[inline]
    fn length_squared(self) -> f32 {
        self.vector().length_squared() + self.w * self.w
    }

    #[inline]
    fn scaled(self, scale: f32) -> Self {
        (Lanes::new(self.to_array()) * Lanes::splat(scale)).to_array().into()
    }
}

/// `sin(h) / 2h` and `cos(h)`.
#[inline(never)]
fn wide_turn(half_angle: f32) -> (f32, f32) {
    let (sine, cosine) = sin_cos(half_angle);
    (0.5 * sine / half_angle, cosine)
}

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for Quat {
    type Output = Self;

    #[inline]
    fn mul(self, first: Self) -> Self {
        // Hamilton's product, as the sum of `first` times 1, i, j and k, each scaled.
        let [x, y, z, w] = first.to_array();
        let term = |scale: f32, parts: [f32; 4], signs: [f32; 4]| {
            Lanes::new(parts) * (Lanes::splat(scale) * Lanes::new(signs))
        };
        let real = Lanes::new([x, y, z, w]) * Lanes::splat(self.w);
        let i = term(self.x, [w, z, y, x], [1.0, -1.0, 1.0, -1.0]);
        let j = term(self.y, [z, w, x, y], [1.0, 1.0, -1.0, -1.0]);
        let k = term(self.z, [y, x, w, z], [-1.0, 1.0, 1.0, -1.0]);
        ((real + i) + (j + k)).to_array().into()
    }
}

impl Mul<Vec3> for Quat {
    type Output = Vec3;

    #[inline]
    fn mul(self, vector: Vec3) -> Vec3 {
        let twice_cross = self.vector().cross(vector) * 2.0;
        vector + twice_cross * self.w + self.vector().cross(twice_cross)
    }
}

impl Quat {
    /// This rotation with its [`NEGLIGIBLE`] components set to positive zero.
    #[inline]
    pub(crate) fn flushed(self) -> Self {
        Lanes::new(self.to_array()).flushed().to_array().into()
    }
}
