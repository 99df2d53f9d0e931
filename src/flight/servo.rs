//! The proportional-derivative law that both turning and travelling use.
//!
//! With the error `e` and the speed `v`, the usual law `a = kp e - kd v` can be written
//!
//! ```text
//! a = kd (e / T - v),    T = kd / kp
//! ```
//!
//! which chases the speed `e / T`. Far from the goal, that is more than the engines can shed in
//! time. So the speed `w` to chase allows for the braking distance at the deceleration `b`:
//!
//! ```text
//! e = T w + w² / 2b
//! ```
//!
//! Near the goal this is the usual law, and far from it the time-optimal curve.

use crate::math::{Vec3, max, min, sqrt};

/// With `T` under this many ticks, the sampled loop would ring however well it were damped.
const LEAST_LAG_TICKS: f32 = 3.0;

pub(super) struct Servo {
    /// `kd`, per second.
    rate: f32,
    /// `T`, in seconds.
    lag: f32,
}

impl Servo {
    /// The law for gains `kp` and `kd`, softened as far as ticks of `dt` seconds need.
    pub(super) fn new(stiffness: f32, damping: f32, dt: f32) -> Self {
        Self { rate: min(damping, 1.0 / dt), lag: max(damping / stiffness, LEAST_LAG_TICKS * dt) }
    }

    /// The speed to chase at `distance` from the goal, given a deceleration of `braking`.
    pub(super) fn approach_speed(&self, distance: f32, braking: f32) -> f32 {
        if braking <= 0.0 {
            return 0.0;
        }
        // This form of the quadratic's root does not cancel near the goal.
        2.0 * distance / (self.lag + sqrt(self.lag * self.lag + 2.0 * distance / braking))
    }

    /// The acceleration that takes `velocity` towards `wanted`, and never past it within a tick.
    pub(super) fn acceleration(&self, wanted: Vec3, velocity: Vec3) -> Vec3 {
        (wanted - velocity) * self.rate
    }
}
