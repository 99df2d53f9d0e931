//! One thruster or reaction wheel.

use core::f32::consts::FRAC_PI_2;

use crate::InvalidValue;
use crate::invalid::Allowed;
use crate::math::Vec3;

/// The most engines that one craft can have. Reaction wheels count as engines.
pub const MAX_ENGINES: usize = 128;

const THRUST: Allowed = Allowed(0.0..=1e12, "from 0 to 1e12 N");
const MIN_THROTTLE: Allowed = Allowed(-1.0..=0.0, "from -1 to 0");
const GIMBAL: Allowed = Allowed(0.0..=FRAC_PI_2, "from 0 to pi / 2");
const SPOOL_TIME: Allowed = Allowed(0.0..=30.0, "from 0 to 30 s");
const FUEL_COST: Allowed = Allowed(0.0..=1e6, "from 0 to 1e6");
const POWER: Allowed = Allowed(0.0..=1e15, "from 0 to 1e15 W");
/// A squared length this close to 1 is a unit vector but for rounding. Normalising it again would
/// only disturb an alignment that the caller had made exact.
const UNIT_TOLERANCE: f32 = 1e-6;

/// A thruster or a reaction wheel. Its values are checked where it is used.
///
/// ```
/// use backspin::flight::Engine;
/// use backspin::math::Vec3;
///
/// // At the stern, pushing forward with up to 2 kN, or backward with half of that.
/// let propeller = Engine::new(-Vec3::Z, Vec3::Z, 2000.0).with_min_throttle(-0.5);
/// assert_eq!(propeller.max_thrust * propeller.min_throttle, -1000.0);
///
/// // It swivels by 0.1 rad, takes 0.3 s to reach full thrust, and its exhaust leaves at 3 km/s.
/// let rocket = Engine::new(-Vec3::Z, Vec3::Z, 5e4).with_gimbal(0.1).with_spool_time(0.3);
/// assert_eq!(rocket.with_fuel_cost(1.0 / 3000.0).gimbal, 0.1);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Engine {
    /// Where it pushes, in metres, in the frame of what carries it. At most 1e6 per axis.
    pub position: Vec3,
    /// The direction of the force on the craft, which is opposite to the flame, or the axis of a
    /// wheel's torque. Any length but zero.
    pub direction: Vec3,
    /// The force at a throttle of 1, from 0 to 1e12 N, or a wheel's torque in N m. An engine with
    /// none is never fired.
    pub max_thrust: f32,
    /// The least throttle: 0 for an engine that fires one way, down to -1 for a reversible one.
    pub min_throttle: f32,
    /// How far the thrust can swivel from `direction`, any way, from 0 to π/2 radians. It must be 0
    /// for a wheel or a reversible engine.
    pub gimbal: f32,
    /// The least time in which the throttle can change by 1, up or down, from 0 to 30 s. See
    /// [`Spool`](crate::flight::Spool).
    pub spool_time: f32,
    /// The fuel that each newton burns in a second, from 0 to 1e6, in any unit. A wheel's is for each N m.
    pub fuel_cost: f32,
    /// The power that it draws at a throttle of ±1, from 0 to 1e15 W. Less throttle draws less, in proportion.
    pub power: f32,
    /// Whether it gives a torque about `direction` and no force.
    pub is_wheel: bool,
}

impl Engine {
    /// A fixed engine that fires one way only and responds at once. Its fuel cost is 1, and it draws no power.
    pub const fn new(position: Vec3, direction: Vec3, max_thrust: f32) -> Self {
        Self {
            position,
            direction,
            max_thrust,
            min_throttle: 0.0,
            gimbal: 0.0,
            spool_time: 0.0,
            fuel_cost: 1.0,
            power: 0.0,
            is_wheel: false,
        }
    }

    /// A reaction wheel that gives up to `max_torque` N m either way about `axis`. It burns no fuel,
    /// and never saturates.
    pub const fn wheel(axis: Vec3, max_torque: f32) -> Self {
        let engine = Self::new(Vec3::ZERO, axis, max_torque);
        Self { min_throttle: -1.0, fuel_cost: 0.0, is_wheel: true, ..engine }
    }

    /// This engine with another least throttle, from -1 to 0.
    #[must_use]
    pub const fn with_min_throttle(self, min_throttle: f32) -> Self {
        Self { min_throttle, ..self }
    }

    /// This engine with another [`gimbal`](Self::gimbal) angle, in radians.
    #[must_use]
    pub const fn with_gimbal(self, gimbal: f32) -> Self {
        Self { gimbal, ..self }
    }

    /// This engine with another [`spool_time`](Self::spool_time), in seconds.
    #[must_use]
    pub const fn with_spool_time(self, spool_time: f32) -> Self {
        Self { spool_time, ..self }
    }

    /// This engine with another [`fuel_cost`](Self::fuel_cost).
    #[must_use]
    pub const fn with_fuel_cost(self, fuel_cost: f32) -> Self {
        Self { fuel_cost, ..self }
    }

    /// This engine with another [`power`](Self::power), in watts.
    #[must_use]
    pub const fn with_power(self, power: f32) -> Self {
        Self { power, ..self }
    }

    /// This engine with a direction of unit length.
    pub(super) fn checked(&self) -> Result<Self, InvalidValue> {
        self.position.check_position("engine position")?;
        THRUST.check("max thrust", self.max_thrust)?;
        MIN_THROTTLE.check("min throttle", self.min_throttle)?;
        GIMBAL.check("gimbal", self.gimbal)?;
        let can_swivel = self.min_throttle == 0.0 && !self.is_wheel;
        InvalidValue::require(
            self.gimbal == 0.0 || can_swivel,
            "gimbal",
            "0 for a wheel or a reversible engine",
        )?;
        SPOOL_TIME.check("spool time", self.spool_time)?;
        FUEL_COST.check("fuel cost", self.fuel_cost)?;
        POWER.check("power", self.power)?;
        if (self.direction.length_squared() - 1.0).abs() <= UNIT_TOLERANCE {
            return Ok(*self);
        }
        Ok(Self { direction: self.direction.checked_direction("engine direction")?, ..*self })
    }
}
