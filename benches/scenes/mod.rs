//! The benchmark scenes. `cargo bench` times backspin alone on them, and `peers` builds the same
//! definitions in other engines.

pub mod pinball;
pub mod skater;
pub mod terrain;

use backspin::math::Rng;

/// A number from -1 up to 1 that depends on its arguments alone, so that every engine draws the same.
fn noise(stream: u32, draw: u32) -> f32 {
    2.0 * Rng::new(u64::from(stream) << 32 ^ u64::from(draw)).unit() - 1.0
}
