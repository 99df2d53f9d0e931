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

/// The greatest `kd`, and the least `T`, in terms of the loop's delay. With these, a burn that is
/// applied a tick late still settles, and one that is applied at once barely overshoots.
const MOST_RATE: f32 = 0.65;
const LEAST_LAG: f32 = 4.0;
/// The share of the bound on its braking that any ship which can brake at all is taken to have.
const SLIGHT_BRAKING: f32 = 0.01;

pub(super) struct Servo {
    /// `kd`, per second.
    rate: f32,
    /// `T`, in seconds.
    lag: f32,
}

impl Servo {
    /// The law for gains `kp` and `kd`, softened as far as a `delay` in seconds needs. That is the
    /// tick, and any time that the engines take to respond.
    pub(super) fn new(stiffness: f32, damping: f32, delay: f32) -> Self {
        Self {
            rate: min(damping, MOST_RATE / delay),
            lag: max(damping / stiffness, LEAST_LAG * delay),
        }
    }

    /// Likewise, the critically damped law for `kd`.
    pub(super) fn critical(damping: f32, delay: f32) -> Self {
        let rate = min(damping, MOST_RATE / delay);
        Self { rate, lag: 4.0 / rate }
    }

    /// Whether the last `distance` asks so little of a deceleration that is at most `bound` that the
    /// true one is not worth a solve.
    pub(super) fn is_nearly_there(&self, distance: f32, bound: f32) -> bool {
        distance < SLIGHT_BRAKING * bound * self.lag * self.lag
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
