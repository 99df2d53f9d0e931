//! What is remembered about a skater between ticks.

use core::f32::consts::FRAC_PI_2;

use serde::{Deserialize, Serialize};

use crate::control::ground::{Memory, nearest};
use crate::control::jump::Jump;
use crate::math::{Vec3, atan2, lerp, min};

/// Speeds are kept in cm/s.
const STEPS_PER_METRE: f32 = 100.0;
const STEPS_PER_RADIAN: f32 = i16::MAX as f32 / FRAC_PI_2;
const STEPS_PER_STRIDE: f32 = 65_536.0;
/// How fast the lean follows the turn, per second.
const LEAN_RATE: f32 = 10.0;
/// The lean is that of a skater under the Earth's gravity, in m/s², so that it looks right in any.
const LEAN_GRAVITY: f32 = 9.81;
/// Strides a second at the gentlest push, and how many more at the hardest.
const CADENCE: [f32; 2] = [0.6, 0.6];

/// What a [`SkaterController`](super::SkaterController) remembers about one skater, and what
/// animation needs. Start from the default. Every value is valid, and takes at most 26 bytes in
/// postcard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SkaterState {
    pub(super) is_grounded: bool,
    /// The blades are swinging round to the way that it is going, and do not grip until then.
    pub(super) is_swinging: bool,
    pub(super) jump: Jump,
    wedged_ticks: u8,
    slope: [i8; 3],
    /// The velocity that it was last sent off with. A wall shows as a change from this.
    intent: [i16; 3],
    speed: u16,
    lean: i16,
    stride: u16,
}

impl SkaterState {
    /// Whether its blades are on something.
    pub fn is_grounded(&self) -> bool {
        self.is_grounded
    }

    /// Its speed along the ground and relative to it, or its level speed in the air, in m/s. It is
    /// in steps of 0.01, up to 655.
    pub fn speed(&self) -> f32 {
        f32::from(self.speed) / STEPS_PER_METRE
    }

    /// How far to draw it leaning into a turn, in radians, towards its own +x axis. The capsule
    /// itself stays square to the ground.
    pub fn lean(&self) -> f32 {
        f32::from(self.lean) / STEPS_PER_RADIAN
    }

    /// How far it is through a push of each leg, from 0 up to 1. It advances only while pushing.
    pub fn stride_phase(&self) -> f32 {
        f32::from(self.stride) / STEPS_PER_STRIDE
    }

    pub(super) const fn memory(&self) -> Memory {
        Memory { is_grounded: self.is_grounded, wedged_ticks: self.wedged_ticks, slope: self.slope }
    }

    pub(super) const fn remember(&mut self, Memory { is_grounded, wedged_ticks, slope }: Memory) {
        (self.is_grounded, self.wedged_ticks, self.slope) = (is_grounded, wedged_ticks, slope);
    }

    pub(super) fn intent(&self) -> Vec3 {
        Vec3::from(self.intent.map(f32::from)) / STEPS_PER_METRE
    }

    pub(super) fn set_intent(&mut self, velocity: Vec3) {
        self.intent = velocity.to_array().map(|part| nearest(part * STEPS_PER_METRE) as i16);
    }

    /// `swerve` is the acceleration towards its +x axis, and `effort` is from 0 to 1.
    pub(super) fn animate(&mut self, speed: f32, swerve: f32, effort: f32, dt: f32) {
        self.speed = nearest(speed * STEPS_PER_METRE) as u16;
        // The cast rounds towards zero, so the lean dies away altogether.
        let lean = lerp(self.lean(), atan2(swerve, LEAN_GRAVITY), min(LEAN_RATE * dt, 1.0));
        self.lean = (lean * STEPS_PER_RADIAN) as i16;
        if effort > 0.0 {
            let strides = (CADENCE[0] + CADENCE[1] * effort) * dt;
            self.stride = self.stride.wrapping_add(nearest(strides * STEPS_PER_STRIDE) as u16);
        }
    }
}
