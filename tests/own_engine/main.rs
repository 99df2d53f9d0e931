//! The parts, as an engine with its own collision and entities uses them. That collision is parry's.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod bad_hits;
#[path = "../../hosts/parry/src/collision.rs"]
mod collision;
mod entities;
mod moves;
mod recording;
mod senses;
mod sweeping;
mod together;
mod yard;
