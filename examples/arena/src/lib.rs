//! Sample games for backspin, and the `arena` program that plays them between bots.
//!
//! The games need neither `std` nor a heap. Whole matches are behind the `host` feature, and the
//! program is behind the default `cli` feature.

#![cfg_attr(not(feature = "host"), no_std)]
#![forbid(unsafe_code)]
#![warn(missing_docs, unreachable_pub)]

mod chunk;
#[cfg(feature = "cli")]
pub mod cli;
pub mod crowd;
mod enclosure;
mod hold;
#[cfg(feature = "host")]
pub mod host;
mod hunter;
pub mod open;
pub mod party;
pub mod pinball;
mod prop;
pub mod race;
mod sample;
pub mod ships;
pub mod skate;

pub use chunk::Chunk;
pub use hunter::Hunter;
pub use prop::{HullProp, Prop, Role};
pub use sample::{Bot, Offspring, Sample, View};
