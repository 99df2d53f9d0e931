//! Bit-deterministic rigid-body physics and netcode, with no I/O, no clock and no heap.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations, unreachable_pub)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(all(target_arch = "x86", not(target_feature = "sse2")))]
compile_error!("backspin needs SSE2 on x86: the x87 unit rounds differently from every other CPU");

mod format;
mod invalid;
mod storage;
mod tick;

pub mod math;

pub mod dynamics;

pub mod geometry;

pub mod world;

pub mod control;

pub mod flight;

pub mod game;

pub mod interest;

pub mod net;

pub use format::FormatError;
pub use invalid::InvalidValue;
pub use tick::Tick;

/// Names the simulation's arithmetic: two builds with the same revision give the same bits.
pub const SIMULATION_REVISION: u32 = 1;
