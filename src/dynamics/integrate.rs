//! One move of a free body.

use super::{MAX_SPEED, MAX_SPIN, MassProperties, Motion, tumble};
use crate::InvalidValue;
use crate::invalid::Allowed;
use crate::math::{Quat, Vec3, Vec3A};

pub(crate) const DAMPING: Allowed = Allowed(0.0..=1e4, "from 0 to 1e4 per second");
pub(crate) const TIME_STEP: Allowed = Allowed(1e-6..=1.0, "from 1e-6 to 1 s");
/// Bounds the work of one call. At 60 Hz it is over four hours.
const MAX_PREDICTED_TICKS: u32 = 1_000_000;
/// Forces, torques and accelerations are limited to this, so that their products stay finite.
/// It takes the heaviest body to the greatest speed within a tick.
pub(crate) const MAX_LOAD: f32 = 1e18;

/// What acts on a body throughout a move, in the world frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Forces {
    gravity: Vec3,
    force: Vec3,
    torque: Vec3,
    linear_damping: f32,
    angular_damping: f32,
}

impl Forces {
    /// Nothing at all, not even gravity.
    pub const NONE: Self = Self {
        gravity: Vec3::ZERO,
        force: Vec3::ZERO,
        torque: Vec3::ZERO,
        linear_damping: 0.0,
        angular_damping: 0.0,
    };

    /// Sets the acceleration that does not depend on mass, in m/s².
    #[must_use]
    pub const fn with_gravity(self, gravity: Vec3) -> Self {
        Self { gravity, ..self }
    }

    /// Sets the force through the centre of mass, in newtons.
    #[must_use]
    pub const fn with_force(self, force: Vec3) -> Self {
        Self { force, ..self }
    }

    /// Sets the torque about the centre of mass, in N m.
    #[must_use]
    pub const fn with_torque(self, torque: Vec3) -> Self {
        Self { torque, ..self }
    }

    /// Sets the rates, from 0 to 1e4 per second, at which velocity and spin decay as `exp(-rate t)`.
    #[must_use]
    pub const fn with_damping(self, linear: f32, angular: f32) -> Self {
        Self { linear_damping: linear, angular_damping: angular, ..self }
    }

    fn checked(&self) -> Result<Self, InvalidValue> {
        DAMPING.check("linear damping", self.linear_damping)?;
        DAMPING.check("angular damping", self.angular_damping)?;
        Ok(Self {
            gravity: self.gravity.checked_load("gravity")?,
            force: self.force.checked_load("force")?,
            torque: self.torque.checked_load("torque")?,
            ..*self
        })
    }
}

impl Vec3 {
    /// This force, torque or impulse, limited to [`MAX_LOAD`], for an argument called `name`.
    #[inline]
    pub(crate) fn checked_load(self, name: &'static str) -> Result<Self, InvalidValue> {
        if self.is_within(MAX_LOAD) {
            return Ok(self);
        }
        self.check_finite(name)?;
        Ok(self.limited_load())
    }

    /// This finite force, torque or impulse, well within [`MAX_LOAD`] and with no negligible parts.
    pub(crate) fn limited_load(self) -> Self {
        self.clamp_length(0.5 * MAX_LOAD).flushed()
    }
}

/// Advances a body by `dt` seconds, with nothing in its way.
///
/// Constant forces give the exact parabola. With no torque, a tumbling body keeps its angular
/// momentum and its energy. Results are held within [`Motion`]'s limits, and a body that is not as
/// symmetric as a ball turns at most 2.8 radians per call.
///
/// # Errors
/// If a value is not finite or out of range. `dt` is from 1e-6 to 1 s.
///
/// ```
/// use backspin::dynamics::{Forces, MassProperties, Motion, integrate};
/// use backspin::math::Vec3;
///
/// let ball = MassProperties::sphere(1.0, 0.5)?;
/// let forces = Forces::NONE.with_gravity(Vec3::new(0.0, -10.0, 0.0));
/// let fallen = integrate(&Motion::at(Vec3::ZERO), &ball, &forces, 0.5)?;
/// assert_eq!(fallen.position.y, -1.25);
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
pub fn integrate(
    motion: &Motion,
    mass: &MassProperties,
    forces: &Forces,
    dt: f32,
) -> Result<Motion, InvalidValue> {
    predict(motion, mass, forces, dt, 1)
}

/// Where a body will be after `ticks` moves of `dt` seconds, with nothing in its way: the same bits
/// as that many calls of [`integrate`].
///
/// # Errors
/// As for [`integrate`], or if `ticks` is over a million.
///
/// ```
/// use backspin::dynamics::{Forces, MassProperties, Motion, predict};
/// use backspin::math::Vec3;
///
/// let ball = MassProperties::sphere(1.0, 0.5)?;
/// let thrown = Motion::at(Vec3::ZERO).with_velocity(Vec3::X * 6.0);
/// let later = predict(&thrown, &ball, &Forces::NONE, 1.0 / 60.0, 30)?;
/// assert!((later.position.x - 3.0).abs() < 1e-5);
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
pub fn predict(
    motion: &Motion,
    mass: &MassProperties,
    forces: &Forces,
    dt: f32,
    ticks: u32,
) -> Result<Motion, InvalidValue> {
    motion.check()?;
    TIME_STEP.check("time step", dt)?;
    InvalidValue::require(ticks <= MAX_PREDICTED_TICKS, "ticks", "at most 1,000,000")?;
    let forces = forces.checked()?;
    let mut motion = *motion;
    for _ in 0..ticks {
        let linear = forces.gravity + forces.force * mass.inverse_mass();
        let angular = mass.spin_change(motion.rotation, forces.torque);
        let damping = [forces.linear_damping, forces.angular_damping];
        let [velocity, mut spin] =
            accelerate(&motion, [linear.aligned(), angular.aligned()], damping, dt)
                .map(Vec3A::packed);
        let (travel, turn_rate) = ((motion.velocity + velocity) * 0.5, (motion.spin + spin) * 0.5);
        let rotation = if mass.is_round() {
            motion.rotation.turned(turn_rate * dt)
        } else {
            let (rotation, tumbled) = tumble(mass, motion.rotation, turn_rate, dt);
            spin += tumbled - turn_rate;
            rotation
        };
        motion = Motion { velocity, spin, ..motion };
        place(&mut motion, mass, travel * dt, rotation);
        motion.position = motion.position.limited();
        motion = motion.tidied();
    }
    Ok(motion)
}

/// The velocity and spin after `dt` seconds of linear and angular acceleration and damping.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn accelerate(
    motion: &Motion,
    accelerations: [Vec3A; 2],
    damping: [f32; 2],
    dt: f32,
) -> [Vec3A; 2] {
    [
        damped(motion.velocity.aligned(), accelerations[0], damping[0], dt).clamp_length(MAX_SPEED),
        damped(motion.spin.aligned(), accelerations[1], damping[1], dt).clamp_length(MAX_SPIN),
    ]
}

/// Solves `dv/dt = a - c v`: `v' = v + (a - c v) dt (1 - exp(-x)) / x`, where `x = c dt`.
///
/// With four terms of the series for `exp(x)`, this never overshoots however strong the damping,
/// and the terminal velocity `a / c` is exact.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn damped(velocity: Vec3A, acceleration: Vec3A, rate: f32, dt: f32) -> Vec3A {
    if rate == 0.0 {
        return velocity + acceleration * dt;
    }
    let x = rate * dt;
    let growth = 1.0 + x * (0.5 + x * (1.0 / 6.0));
    velocity + (acceleration - velocity * rate) * (dt * growth / (1.0 + x * growth))
}

/// Moves the centre of mass by `displacement`, and turns the body about it to `rotation`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn place(
    motion: &mut Motion,
    mass: &MassProperties,
    displacement: Vec3,
    rotation: Quat,
) {
    motion.position += if mass.is_round() {
        displacement
    } else {
        displacement + (motion.rotation * mass.center() - rotation * mass.center())
    };
    motion.rotation = rotation;
}
