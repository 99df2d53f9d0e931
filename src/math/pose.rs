//! A frame within another.

use core::ops::Mul;

use serde::{Deserialize, Serialize};

use super::{MAX_COORDINATE, Quat, Vec3};
use crate::InvalidValue;

/// Where a frame is within its parent's and how it is turned: a part in a body, or a piece in a
/// level. `parent * child` nests two frames. A body's own is a [`WorldPose`](super::WorldPose).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Pose {
    /// The origin, in metres.
    pub position: Vec3,
    /// The rotation from the frame to its parent's.
    pub rotation: Quat,
}

impl Pose {
    /// The parent's own frame.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// A pose from its parts.
    #[inline]
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// An unrotated frame at `position`.
    #[inline]
    pub const fn at(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }

    /// The place in the parent's frame of a point given in this one.
    #[inline]
    pub fn to_world(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    /// The place in this frame of a point given in the parent's.
    #[inline]
    pub fn to_local(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.position)
    }

    /// This pose with its negligible components set to positive zero.
    pub(crate) fn flushed(self) -> Self {
        Self::new(self.position.flushed(), self.rotation.flushed())
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        self.position.check_position("position")?;
        self.rotation.check_unit("rotation")
    }
}

impl Vec3 {
    #[inline]
    pub(crate) fn check_position(self, name: &'static str) -> Result<(), InvalidValue> {
        InvalidValue::require(self.is_within(MAX_COORDINATE), name, "finite and within 1e6 m")
    }
}

impl Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self::new(self.to_world(child.position), self.rotation * child.rotation)
    }
}
