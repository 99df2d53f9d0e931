//! One thruster.

use serde::{Deserialize, Serialize};

use crate::InvalidValue;
use crate::invalid::Allowed;
use crate::math::{Pose, Vec3};

/// The most engines that one craft can have.
pub const MAX_ENGINES: usize = 128;

const THRUST: Allowed = Allowed(0.0..=1e12, "from 0 to 1e12 N");
const MIN_THROTTLE: Allowed = Allowed(-1.0..=0.0, "from -1 to 0");
/// A squared length this close to 1 is a unit vector but for rounding. Normalising it again would
/// only disturb an alignment that the caller had made exact.
const UNIT_TOLERANCE: f32 = 1e-6;

/// A fixed thruster. Its values are checked where it is used.
///
/// ```
/// use backspin::flight::Engine;
/// use backspin::math::Vec3;
///
/// // At the stern, pushing forward with up to 2 kN, or backward with half of that.
/// let propeller = Engine::new(-Vec3::Z, Vec3::Z, 2000.0).with_min_throttle(-0.5);
/// assert_eq!(propeller.max_thrust * propeller.min_throttle, -1000.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Engine {
    /// Where it pushes, in metres, in the frame of what carries it. At most 1e6 per axis.
    pub position: Vec3,
    /// The direction of the force on the craft, which is opposite to the flame. Any length but zero.
    pub direction: Vec3,
    /// The force at a throttle of 1, from 0 to 1e12 N. An engine with none is never fired.
    pub max_thrust: f32,
    /// The least throttle: 0 for an engine that fires one way, down to -1 for a reversible one.
    pub min_throttle: f32,
}

impl Engine {
    /// An engine that fires one way only.
    pub const fn new(position: Vec3, direction: Vec3, max_thrust: f32) -> Self {
        Self { position, direction, max_thrust, min_throttle: 0.0 }
    }

    /// This engine with another least throttle, from -1 to 0.
    #[must_use]
    pub const fn with_min_throttle(self, min_throttle: f32) -> Self {
        Self { min_throttle, ..self }
    }

    /// This engine with a direction of unit length.
    pub(super) fn checked(&self) -> Result<Self, InvalidValue> {
        self.position.check_position("engine position")?;
        THRUST.check("max thrust", self.max_thrust)?;
        MIN_THROTTLE.check("min throttle", self.min_throttle)?;
        if (self.direction.length_squared() - 1.0).abs() <= UNIT_TOLERANCE {
            return Ok(*self);
        }
        Ok(Self { direction: self.direction.checked_direction("engine direction")?, ..*self })
    }

    /// This engine as seen from outside a frame at `pose`.
    pub(super) fn placed(&self, pose: &Pose) -> Self {
        let direction = pose.rotation * self.direction;
        Self { position: pose.to_world(self.position), direction, ..*self }
    }
}
