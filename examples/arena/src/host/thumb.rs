//! An analogue stick, which no thumb holds still.

use std::array;

use backspin::math::Rng;

/// The most that the stick is off its wanted place, and the most that it moves in a tick, in 127ths.
const WANDER: i32 = 15;
const STEP: u32 = 3;

/// Moves both axes of a bot's stick on every tick, so that none of its inputs can be guessed.
pub(super) struct Thumb {
    rng: Rng,
    offset: [i32; 2],
}

impl Thumb {
    pub(super) const fn new(seed: u64) -> Self {
        Self { rng: Rng::new(seed), offset: [0; 2] }
    }

    /// What becomes of a stick in the next tick.
    pub(super) fn tremble(&mut self) -> impl Fn([i8; 2]) -> [i8; 2] + use<> {
        for offset in &mut self.offset {
            let step =
                (1 + self.rng.below(STEP) as i32) * if self.rng.chance(0.5) { 1 } else { -1 };
            *offset += if (*offset + step).abs() > WANDER { -step } else { step };
        }
        let offset = self.offset;
        // Full tilt leaves room to wander.
        move |stick| {
            array::from_fn(|axis| {
                (i32::from(stick[axis]) * (127 - WANDER) / 127 + offset[axis]) as i8
            })
        }
    }
}
