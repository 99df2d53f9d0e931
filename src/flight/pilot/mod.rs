//! The flight controller: from a pilot's command to throttles.
//!
//! On each tick, `hover` sets aside the lift. `attitude` and `propulsion` turn the command into a
//! torque and a force, each through a `servo` that plans to brake with what the engines can give.
//! `mixer` then shares the engines among the three.

mod attitude;
mod burn;
mod command;
mod controller;
mod hover;
mod input;
mod mixer;
mod propulsion;
mod servo;
mod stick;

pub use burn::Burn;
pub use command::{FlightCommand, Travel, Turn};
pub use controller::FlightController;
pub use input::FlightInput;
