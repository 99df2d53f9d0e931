//! A vector of three `f64`, for sums whose terms cancel.

use core::ops::{Add, AddAssign, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable};

use super::{Vec3, Vec3A};

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vec3D(pub(crate) [f64; 3]);

impl Vec3 {
    #[inline]
    pub(crate) fn wide(self) -> Vec3D {
        Vec3D([self.x.into(), self.y.into(), self.z.into()])
    }
}

impl Vec3A {
    #[inline]
    pub(crate) fn wide(self) -> Vec3D {
        self.packed().wide()
    }
}

impl Vec3D {
    pub(crate) const ZERO: Self = Self([0.0; 3]);

    #[inline]
    pub(crate) const fn narrow(self) -> Vec3 {
        Vec3::new(self.0[0] as f32, self.0[1] as f32, self.0[2] as f32)
    }

    #[inline]
    pub(crate) const fn dot(self, Self([x, y, z]): Self) -> f64 {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline]
    pub(crate) const fn cross(self, Self([x, y, z]): Self) -> Self {
        let Self([a, b, c]) = self;
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    #[inline]
    pub(crate) fn length(self) -> f64 {
        libm::sqrt(self.dot(self))
    }
}

impl Add for Vec3D {
    type Output = Self;

    #[inline]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl Sub for Vec3D {
    type Output = Self;

    #[inline]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl Mul<f64> for Vec3D {
    type Output = Self;

    #[inline]
    fn mul(self, scale: f64) -> Self {
        Self([self.0[0] * scale, self.0[1] * scale, self.0[2] * scale])
    }
}

impl Neg for Vec3D {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self([-self.0[0], -self.0[1], -self.0[2]])
    }
}

impl AddAssign for Vec3D {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
