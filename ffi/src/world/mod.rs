//! The level, the world and its bodies.

pub mod bodies;
pub mod builder;
pub mod chunks;
pub mod config;
pub mod events;
pub mod handle;
pub mod joints;
pub mod level;
pub mod pushes;
pub mod queries;
pub mod state;
pub mod terrain;
