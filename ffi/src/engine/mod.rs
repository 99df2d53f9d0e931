//! The parts that carry a whole game in another engine.

pub mod authority;
pub mod clocks;
pub mod collision;
pub mod drawing;
pub mod predictor;
pub mod recording;
pub mod replica;
pub mod replicator;
mod sparse;
pub mod sweeper;
