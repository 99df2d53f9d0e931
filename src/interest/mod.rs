//! Who may know about what: cells, view distance, line of sight, stealth and teams.
//!
//! An [`Interest`] holds the host's own [`Entity`]s and [`Observer`]s, and needs no world and no
//! netcode. A server that sends each player only what is visible spends bandwidth on neighbours
//! alone, and leaves a wall hack nothing to draw.

mod cell;
mod config;
mod course;
mod entity;
mod error;
mod grid;
mod memory;
mod observer;
mod outcome;
mod pair;
mod scan;
mod sight;
mod slots;
mod tester;
mod tracker;
mod update;

pub use cell::Cell;
pub use config::InterestConfig;
pub use entity::Entity;
pub use error::InterestError;
pub use memory::InterestMemory;
pub use observer::Observer;
pub use outcome::{InterestEvent, InterestStats, Ruling, Visibility};
pub use tracker::Interest;

pub(crate) use pair::Pair;
pub(crate) use scan::{Scan, Surroundings, Watch};
pub(crate) use sight::Doors;
pub(crate) use update::Watches;
