//! Maths, dynamics, geometry and the world, through the public API.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod bad_input;
mod ball_controller;
mod bouncing;
mod boxes;
mod chaos;
mod conversions;
mod drawing;
mod engines;
mod events;
mod free_flight;
mod golden;
mod impulse;
mod level;
mod math;
mod movers;
mod piles;
mod positions;
mod queries;
mod rolling;
mod scene;
mod seams;
mod sleep;
mod state;
mod tunnelling;
mod zones;
