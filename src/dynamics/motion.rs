//! Where a body is and how it moves.

use serde::{Deserialize, Serialize};

use crate::InvalidValue;
use crate::math::{Position, Quat, Vec3, WorldPose};

/// Speeds are limited to this, in m/s, so that no finite force can overflow the arithmetic.
pub(crate) const MAX_SPEED: f32 = 1e4;
/// Likewise for spin, in rad/s. The smallest ball rolling at the greatest speed just reaches it.
pub(crate) const MAX_SPIN: f32 = 1e6;
/// What is accepted as input exceeds the limits a little, since limiting itself rounds.
const ROUNDING_ALLOWANCE: f32 = 1.001;

/// A rigid body's pose and velocities, all in the world frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Motion {
    /// The body's origin, which need not be its centre of mass, in metres. At most 4e8 per axis.
    pub position: Position,
    /// The rotation from the body's frame to the world.
    pub rotation: Quat,
    /// The velocity of the centre of mass, in m/s. At most 1e4.
    pub velocity: Vec3,
    /// The angular velocity, in rad/s. At most 1e6.
    pub spin: Vec3,
}

impl Motion {
    /// At rest and unrotated at the origin: the default, for constants.
    pub const REST: Self = Self {
        position: Position::ORIGIN,
        rotation: Quat::IDENTITY,
        velocity: Vec3::ZERO,
        spin: Vec3::ZERO,
    };

    /// At rest and unrotated at `position`.
    #[inline]
    pub fn at(position: impl Into<Position>) -> Self {
        Self { position: position.into(), ..Self::REST }
    }

    /// This motion with another rotation.
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// This motion with another velocity.
    #[must_use]
    pub const fn with_velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    /// This motion with another spin.
    #[must_use]
    pub const fn with_spin(self, spin: Vec3) -> Self {
        Self { spin, ..self }
    }

    /// The position and rotation.
    #[inline]
    pub const fn pose(&self) -> WorldPose {
        WorldPose { position: self.position, rotation: self.rotation }
    }

    /// How far a `point` of the body goes in `dt` seconds, if its velocity is that of its position.
    pub(crate) fn travel_of(&self, point: Position, dt: f32) -> Vec3 {
        let arm = point - self.position;
        self.velocity * dt + (Quat::from_scaled_axis(self.spin * dt) * arm - arm)
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        self.pose().check()?;
        let speed_is_fine = self.velocity.length() <= MAX_SPEED * ROUNDING_ALLOWANCE;
        InvalidValue::require(speed_is_fine, "velocity", "finite and at most 1e4 m/s")?;
        let spin_is_fine = self.spin.length() <= MAX_SPIN * ROUNDING_ALLOWANCE;
        InvalidValue::require(spin_is_fine, "spin", "finite and at most 1e6 rad/s")
    }

    /// This motion as it is kept between ticks: within the limits, with negligible values zeroed.
    #[inline]
    pub(crate) fn tidied(&self) -> Self {
        Self {
            position: self.position.flushed(),
            rotation: self.rotation.flushed(),
            velocity: self.velocity.aligned().clamp_length(MAX_SPEED).flushed().packed(),
            spin: self.spin.aligned().clamp_length(MAX_SPIN).flushed().packed(),
        }
    }
}
