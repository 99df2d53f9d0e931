//! The `arena` program and its parts.

// The guard on operations whose bits vary is for simulation code.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod battles;
mod crowd;
mod desk;
mod duo;
mod endurance;
#[cfg(unix)]
mod files;
mod gltf;
mod meshes;
mod open;
mod origin;
mod parties;
mod party;
mod pinball;
mod program;
mod race;
mod replay;
mod ships;
mod skate;
mod sockets;
mod spawns;
