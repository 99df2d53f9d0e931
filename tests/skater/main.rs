//! The skater, and the queries that it stands on, through the public API.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod bad_input;
mod bodies;
mod corners;
mod flat;
mod gutters;
mod hosted;
mod meshes;
mod predicted;
mod queries;
mod ramps;
mod rides;
mod rink;
mod scenery;
mod walls;

/// Whether the rink has the skater in a world, or sweeps it through one.
const IS_HOSTED: bool = false;
