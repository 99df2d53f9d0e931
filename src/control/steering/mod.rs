//! Context steering: behaviours mark directions as interesting or dangerous, and one choice weighs
//! them all. Unlike a sum of steering forces, two behaviours cannot cancel out.

mod choice;
mod compass;
mod course;
mod danger;
mod interest;
mod map;
mod settings;
mod terrain;

pub use choice::SteeringState;
pub use course::Course;
pub use map::{Bearing, ContextMap};
pub use settings::Steering;
