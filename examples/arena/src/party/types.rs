//! The party, and its players' input.

use backspin::control::WalkerInput;
use backspin::math::{Position, Vec3};
use serde::{Deserialize, Serialize};

pub(super) const HEIGHT: f32 = 1.8;
pub(super) const CROUCH_HEIGHT: f32 = 1.1;

/// The rules.
#[derive(Clone, Copy, Debug)]
pub struct Party {
    pub(super) origin: Position,
}

/// One tick of a player's controls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The legs.
    pub walk: WalkerInput,
    /// Each press grabs the nearest load ahead, or throws the one that is held.
    pub grab: bool,
    /// Shoves whatever is ahead, and does so again and again while it is down.
    pub shove: bool,
}

impl Input {
    /// Faces the level part of `way`, and walks there. A length of 1 or more is the top speed.
    pub fn towards(way: Vec3) -> Self {
        let way = Vec3 { y: 0.0, ..way }.clamp_length(1.0);
        Self { walk: WalkerInput::tilted(0.0, way.length()).with_facing(way), ..Self::default() }
    }
}
