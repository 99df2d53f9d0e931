//! A linear and an angular velocity together.

use core::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use crate::math::Vec3A;
use crate::world::inverse_mass::InverseMass;

/// A velocity and a spin.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Twist {
    pub(super) velocity: Vec3A,
    pub(super) spin: Vec3A,
}

impl Twist {
    pub(super) const ZERO: Self = Self { velocity: Vec3A::ZERO, spin: Vec3A::ZERO };

    /// The velocity of the point at `lever_arm` from the centre of mass.
    #[inline]
    pub(super) fn at(&self, lever_arm: Vec3A) -> Vec3A {
        self.velocity + self.spin.cross(lever_arm)
    }

    #[inline]
    pub(super) fn is_finite(&self) -> bool {
        self.velocity.is_within(f32::MAX) && self.spin.is_within(f32::MAX)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn push(&mut self, inverse_mass: &InverseMass, lever_arm: Vec3A, impulse: Vec3A) {
        self.velocity += inverse_mass.velocity_change(impulse);
        self.spin += inverse_mass.angular * lever_arm.cross(impulse);
    }
}

impl Add for Twist {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add(self, other: Self) -> Self {
        Self { velocity: self.velocity + other.velocity, spin: self.spin + other.spin }
    }
}

impl Sub for Twist {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn sub(self, other: Self) -> Self {
        Self { velocity: self.velocity - other.velocity, spin: self.spin - other.spin }
    }
}

impl Mul<f32> for Twist {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn mul(self, scale: f32) -> Self {
        Self { velocity: self.velocity * scale, spin: self.spin * scale }
    }
}
