//! Controllers, which turn a player's input into pushes on a body.
//!
//! A controller holds only settings. What it remembers between ticks is a small plain value that
//! the game keeps with its own state, so that it is rolled back with the body.

mod ball;
mod ball_state;
mod ground;
mod jump;
mod ranges;
mod skater;
mod steering;
mod stick;
mod walker;

pub use ball::{BallController, BallInput};
pub use ball_state::BallState;
pub use skater::{SkaterController, SkaterInput, SkaterState};
pub use steering::{Bearing, ContextMap, Course, Steering, SteeringState};
pub use walker::{WalkerController, WalkerInput, WalkerState};
