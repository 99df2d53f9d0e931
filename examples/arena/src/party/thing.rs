//! The kinds of body at the party.

use backspin::control::WalkerState;
use serde::{Deserialize, Serialize};

use super::grip::Grip;

/// What is at the party.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Thing {
    /// A player or an enemy.
    Walker,
    /// A cylinder to throw.
    Barrel,
    /// A hull to throw, whose shape follows from this seed.
    Rock(u8),
    /// A board on a hinge.
    SeeSaw,
    /// The plank of the rope bridge that has this number, from 0.
    Plank(u8),
}

impl Thing {
    /// Whether it can be grabbed.
    pub const fn is_load(self) -> bool {
        matches!(self, Self::Barrel | Self::Rock(_))
    }
}

/// All that changes about a walker, besides its motion. Other things keep the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Walker {
    /// The controller's state, with what animation needs.
    pub legs: WalkerState,
    pub(super) grip: Option<Grip>,
    /// Whether the button was down in the last tick.
    pub(super) was_grabbing: bool,
    pub(super) ticks_to_shove: u8,
}
