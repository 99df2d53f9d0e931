//! Context steering, alone and driving bodies in a world.

// The guard on operations whose bits vary is for simulation code.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod bad_input;
mod ground;
mod maps;
mod skating;
mod space;
mod walking;
