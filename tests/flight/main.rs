//! Thruster allocation, assembly and flight control.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod added_engines;
mod allocation;
mod assembly;
mod bad_input;
mod craft;
mod crippled;
mod determinism;
mod docking;
mod fittings;
mod gimbals;
mod guide;
mod hovering;
mod latency;
mod module_sets;
mod optimality;
mod pieces;
mod ships;
mod travel;
mod tumbling;
mod turning;

use backspin::flight::Mode;

const MODES: [Mode; 4] = [Mode::Closest, Mode::KeepDirection, Mode::TorqueFirst, Mode::SteerFirst];
