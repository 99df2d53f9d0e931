//! The skater, and the queries that it stands on, through the public API.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod bodies;
mod corners;
mod flat;
mod gutters;
mod meshes;
mod predicted;
mod queries;
mod ramps;
mod rink;
mod walls;
