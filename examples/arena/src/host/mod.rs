//! What it takes to hold a match of any sample game: a level with spawns, a referee and seats.
//!
//! It reads no clock and opens no socket, so it also runs in a web page.

// The guard on operations whose bits vary is for simulation code.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod census;
mod observer;
mod play;
mod referee;
mod seat;
mod setup;
pub mod stage;
mod streamer;
mod thumb;

pub use census::Census;
pub use observer::Observer;
pub use play::Match;
pub use referee::Referee;
pub use seat::Seat;
pub use setup::{Setup, capacity, playback_capacity};
pub use streamer::Streamer;
