//! The classes that a user sets up, and that know nothing of a match.

mod body;
mod controllers;
mod game;
mod input;
mod thruster;
mod tick;

pub use body::{BackspinBody, Status};
pub use controllers::{BackspinBall, BackspinShip, BackspinSkater, BackspinWalker, Capsule};
pub use game::BackspinGame;
pub use thruster::BackspinThruster;
pub use tick::counter_index;
