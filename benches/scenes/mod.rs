//! The benchmark scenes. `cargo bench` times backspin alone on them, `instructions` counts its
//! instructions, and `peers` builds the same definitions in other engines.

pub mod boxes;
pub mod chain;
pub mod circuit;
pub mod craft;
pub mod hills;
pub mod hulls;
pub mod pinball;
pub mod pyramid;
pub mod rocks;
pub mod ships;
pub mod shoved;
pub mod skater;
pub mod swept;
pub mod terrain;
pub mod walker;

use backspin::math::Rng;

/// A number from -1 up to 1 that depends on its arguments alone, so that every engine draws the same.
fn noise(stream: u32, draw: u32) -> f32 {
    2.0 * Rng::new(u64::from(stream) << 32 ^ u64::from(draw)).unit() - 1.0
}
