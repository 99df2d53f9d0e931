//! The thread's floating-point mode, read from what it does to a few sums and products.
//!
//! `black_box` keeps the compiler from working them out itself. Results are compared as bits,
//! because a comparison of floats is subject to the mode too.

use core::hint::black_box;

use super::error::SelfTestError;

pub(super) fn check_rounding() -> Result<(), SelfTestError> {
    // Three quarters of the way from ±1 to the next value out, which is therefore the nearest.
    let rounds_outward = |one: f32| {
        let sum = black_box(one) + black_box(one * 0.75 * f32::EPSILON);
        black_box(sum).to_bits() != one.to_bits()
    };
    match (rounds_outward(1.0), rounds_outward(-1.0)) {
        (true, true) => Ok(()),
        (true, false) => Err(SelfTestError::RoundsUp),
        (false, true) => Err(SelfTestError::RoundsDown),
        (false, false) => Err(SelfTestError::RoundsTowardZero),
    }
}

pub(super) fn check_subnormals() -> Result<(), SelfTestError> {
    const SUBNORMAL: f32 = f32::MIN_POSITIVE / 2.0;
    let vanishes = |a: f32, b: f32| black_box(black_box(a) * black_box(b)).to_bits() == 0;
    // The first has only its result subnormal, and the second only an operand.
    let (results, operands) = (vanishes(f32::MIN_POSITIVE, 0.5), vanishes(SUBNORMAL, 4.0));
    if results || operands { Err(SelfTestError::FlushToZero { results, operands }) } else { Ok(()) }
}
