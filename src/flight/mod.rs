//! Flight for ships that are bolted together from modules, however lopsided.
//!
//! Each layer can be used without the next, and none needs a world or keeps any state:
//!
//! 1. An [`Allocator`] finds the throttles that give a force and a torque.
//! 2. A [`Ship`] is assembled from [`Module`]s, and knows its mass and its [`Authority`].
//! 3. A [`FlightController`] turns a [`FlightInput`] or a [`FlightCommand`] into a [`Burn`].

mod allocator;
mod engine;
mod engine_codec;
mod pilot;
mod ship;

pub use allocator::{Allocation, Allocator, Mode};
pub use engine::{Engine, MAX_ENGINES};
pub use pilot::{Burn, FlightCommand, FlightController, FlightInput, Travel, Turn};
pub use ship::{Authority, Axis, MAX_MODULES, Module, ModuleSet, Ship, Spool};
