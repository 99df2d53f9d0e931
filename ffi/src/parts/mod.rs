//! The parts, for an engine that keeps its own bodies.

pub mod allocator;
pub mod dynamics;
pub mod hull;
pub mod interest;
pub mod interest_settings;
pub mod mass;
pub mod moves;
