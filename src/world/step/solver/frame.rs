//! Frames and symmetric matrices, four at a time.

use core::ops::Add;

use bytemuck::{Pod, Zeroable};

use crate::math::{Lanes, Vec3x4};

/// Right-handed unit axes: two tangents, and a normal.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Frame([Vec3x4; 3]);

/// A symmetric 3 x 3 matrix.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Symmetric {
    pub(super) xx: Lanes,
    pub(super) yy: Lanes,
    pub(super) zz: Lanes,
    pub(super) xy: Lanes,
    pub(super) xz: Lanes,
    pub(super) yz: Lanes,
}

impl Frame {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn about(normal: Vec3x4) -> Self {
        let (tangent, bitangent) = normal.perpendiculars();
        Self([tangent, bitangent, normal])
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn in_local(&self, vector: &Vec3x4) -> Vec3x4 {
        Vec3x4 { x: self.0[0].dot(vector), y: self.0[1].dot(vector), z: self.0[2].dot(vector) }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn in_world(&self, vector: &Vec3x4) -> Vec3x4 {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }
}

impl Symmetric {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn columns(&self) -> [Vec3x4; 3] {
        let Self { xx, yy, zz, xy, xz, yz } = *self;
        [
            Vec3x4 { x: xx, y: xy, z: xz },
            Vec3x4 { x: xy, y: yy, z: yz },
            Vec3x4 { x: xz, y: yz, z: zz },
        ]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn mul(&self, vector: &Vec3x4) -> Vec3x4 {
        let [x, y, z] = self.columns();
        x * vector.x + y * vector.y + z * vector.z
    }

    /// This tensor along the axes of `frame`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn seen_in(&self, Frame([x, y, z]): &Frame) -> Self {
        let (of_x, of_y) = (self.mul(x), self.mul(y));
        let (xx, yy, zz) = (of_x.dot(x), of_y.dot(y), self.mul(z).dot(z));
        Self { xx, yy, zz, xy: of_x.dot(y), xz: of_x.dot(z), yz: of_y.dot(z) }
    }
}

impl Add for Symmetric {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add(self, other: Self) -> Self {
        let (xx, yy, zz) = (self.xx + other.xx, self.yy + other.yy, self.zz + other.zz);
        Self { xx, yy, zz, xy: self.xy + other.xy, xz: self.xz + other.xz, yz: self.yz + other.yz }
    }
}
