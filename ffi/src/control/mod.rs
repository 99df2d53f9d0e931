//! The ready-made controllers. Each drives a body of a world, or the body of a game's callback.

pub mod ball;
pub mod flight;
pub mod ship;
pub mod skater;
pub mod steering;
pub mod walker;
