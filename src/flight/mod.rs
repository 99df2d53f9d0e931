//! Flight for ships that are bolted together from modules, however lopsided.
//!
//! Each layer can be used without the next, and none needs a world or keeps any state:
//!
//! 1. An [`Allocator`] finds the throttles that give a force and a torque.
//! 2. A [`Ship`] is assembled from [`Module`]s, and knows its mass and its [`Authority`].
//! 3. A [`FlightController`] turns a [`FlightInput`] or a [`FlightCommand`] into a [`Burn`].

mod allocation;
mod allocator;
mod attitude;
mod authority;
mod burn;
mod command;
mod controller;
mod engine;
mod market;
mod propulsion;
mod servo;
mod ship;
mod simplex;
mod wrench;

pub use allocation::{Allocation, Mode};
pub use allocator::Allocator;
pub use authority::{Authority, Axis};
pub use burn::Burn;
pub use command::{FlightCommand, FlightInput, Travel, Turn};
pub use controller::FlightController;
pub use engine::{Engine, MAX_ENGINES};
pub use ship::{MAX_MODULES, Module, ModuleSet, Ship};
