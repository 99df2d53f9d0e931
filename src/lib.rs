//! Bit-deterministic rigid-body physics and netcode, with no I/O, no clock and no heap.
//!
//! The host owns sockets, clocks, threads, rendering and memory. It hands in inputs, bytes and the
//! time, and gets back poses, bytes and events. There are three tiers, each usable without the next:
//!
//! 1. **Parts**, for an engine that keeps its own bodies: [`dynamics`] integrates a move and resolves
//!    a contact, [`net::MoveBuffer`] rewinds and replays, [`flight`] allocates thrusters, and
//!    [`interest`] decides who is told about whom.
//! 2. **[`world::World`]**, for a host with its own netcode. It steps bodies through a
//!    [`geometry::Level`], and saves and restores them exactly. [`control`] drives them.
//! 3. **[`net::Client`] and [`net::Server`]**, which run a whole predicted match of a [`game::Game`].
//!    [`replay`] records it and plays it again.
//!
//! Units are SI, angles are radians, and axes are right-handed. A call that fails names the cause and
//! changes nothing. A game's own rules must use [`math`] to stay deterministic. Its own data
//! travels through `serde`, so a game depends on that too, with the `derive` feature.
//!
//! # Features
//!
//! None of them changes a bit of any result.
//!
//! - `alloc` (default): constructors that own their memory. They allocate once.
//! - `std`: the platform's square root, which is faster on wasm.
//! - `mint`, `glam-0_33` (Bevy 0.20's), `glam-0_34`: conversions to and from those crates' types.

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
mod order;
mod self_test;
mod storage;
mod tick;

pub mod control;
pub mod dynamics;
pub mod flight;
pub mod game;
pub mod geometry;
pub mod interest;
pub mod math;
pub mod net;
pub mod replay;
pub mod world;

pub use format::FormatError;
pub use invalid::InvalidValue;
pub use self_test::{SelfTestError, self_test};
pub use storage::Lender;
pub use tick::Tick;

/// Names the simulation's arithmetic: two builds with the same revision give the same bits.
pub const SIMULATION_REVISION: u32 = 2;

/// Compiles and runs the code in the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/world.md")]
#[doc = include_str!("../docs/big-worlds.md")]
#[doc = include_str!("../docs/netcode.md")]
#[doc = include_str!("../docs/lag-compensation.md")]
#[doc = include_str!("../docs/saving-a-server.md")]
#[doc = include_str!("../docs/spawning.md")]
#[doc = include_str!("../docs/own-engine.md")]
#[doc = include_str!("../docs/ball.md")]
#[doc = include_str!("../docs/skater.md")]
#[doc = include_str!("../docs/walker.md")]
#[doc = include_str!("../docs/joints.md")]
#[doc = include_str!("../docs/steering.md")]
#[doc = include_str!("../docs/flight.md")]
#[doc = include_str!("../docs/replays.md")]
struct Manual;
