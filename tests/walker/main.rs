//! The walker, through the public API.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod bodies;
mod carrying;
mod flat;
mod ground;
mod hosted;
mod rides;
#[allow(dead_code)]
#[path = "../skater/scenery.rs"]
mod scenery;
mod yard;

/// Whether the yard has the walker in a world, or sweeps it through one.
const IS_HOSTED: bool = false;
