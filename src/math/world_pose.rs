//! A place and an orientation in the world.

use core::ops::Mul;

use serde::{Deserialize, Serialize};

use super::{Pose, Position, Quat, Vec3};
use crate::InvalidValue;

/// Where something is in the world and how it is turned. `body * part` gives the pose in the world
/// of a [`Pose`] in the body's frame. An argument of this type also takes a `Pose`, as one in the
/// world's frame.
///
/// ```
/// use backspin::math::{Pose, Position, Vec3, WorldPose};
///
/// let ship = WorldPose::at(Position::new(500_000.0, 0.0, 0.0));
/// let turret = ship * Pose::at(Vec3::X * 0.125);
/// assert_eq!(turret.position.x, 500_000.125);
/// assert_eq!(ship.to_local(turret.position), Vec3::X * 0.125);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct WorldPose {
    /// The frame's origin.
    pub position: Position,
    /// The rotation from the frame to the world.
    pub rotation: Quat,
}

impl WorldPose {
    /// The world's own frame.
    pub const IDENTITY: Self = Self { position: Position::ORIGIN, rotation: Quat::IDENTITY };

    /// A pose from its parts.
    #[inline]
    pub fn new(position: impl Into<Position>, rotation: Quat) -> Self {
        Self { position: position.into(), rotation }
    }

    /// An unrotated frame at `position`.
    #[inline]
    pub fn at(position: impl Into<Position>) -> Self {
        Self::new(position, Quat::IDENTITY)
    }

    /// The position in the world of a point given in this frame.
    #[inline]
    pub fn to_world(&self, point: Vec3) -> Position {
        self.position + self.rotation * point
    }

    /// The point of this frame that is at a position in the world.
    #[inline]
    pub fn to_local(&self, position: impl Into<Position>) -> Vec3 {
        self.rotation.inverse() * (position.into() - self.position)
    }

    /// This pose in the unrotated frame at `origin`. Near there, `f32` holds it finely.
    #[inline]
    pub(crate) fn relative_to(&self, origin: Position) -> Pose {
        Pose::new(self.position - origin, self.rotation)
    }

    /// The pose that is `fraction` of the way to `to`. Equal poses give the same bits back.
    pub(crate) fn lerp(self, to: Self, fraction: f32) -> Self {
        if self == to {
            return to;
        }
        let position = self.position.lerp(to.position, fraction);
        Self::new(position, self.rotation.slerp(to.rotation, fraction))
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        self.position.check("position")?;
        self.rotation.check_unit("rotation")
    }
}

impl From<Pose> for WorldPose {
    #[inline]
    fn from(pose: Pose) -> Self {
        Self::new(pose.position, pose.rotation)
    }
}

impl Mul<Pose> for WorldPose {
    type Output = Self;

    #[inline]
    fn mul(self, child: Pose) -> Self {
        Self::new(self.to_world(child.position), self.rotation * child.rotation)
    }
}
