//! A bot that roams.

use core::f32::consts::PI;

use backspin::control::BallInput;
use backspin::math::{Rng, sin_cos};

use crate::{Bot, View};

/// A bot holds its heading from this many ticks to twice as many.
const LEG_TICKS: u32 = 45;
/// The most that it turns between legs, in radians, unless something has stopped it.
const TURN: f32 = 1.2;
/// In m/s.
const STALL_SPEED: f32 = 1.0;

/// Rolls along at full speed, turning now and then.
#[derive(Clone, Debug)]
pub struct Rambler {
    rng: Rng,
    heading: f32,
    ticks_to_hold: u32,
}

impl Bot for Rambler {
    type Input = BallInput;

    fn new(seed: u64) -> Self {
        Self { rng: Rng::new(seed), heading: 0.0, ticks_to_hold: 0 }
    }

    fn play(&mut self, view: &View) -> BallInput {
        if self.ticks_to_hold == 0 {
            let turn = if view.me.velocity().length() < STALL_SPEED { PI } else { TURN };
            self.heading += self.rng.range(-turn, turn);
            self.ticks_to_hold = LEG_TICKS + self.rng.below(LEG_TICKS);
        }
        self.ticks_to_hold -= 1;
        let (x, z) = sin_cos(self.heading);
        BallInput::tilted(x, z)
    }
}
