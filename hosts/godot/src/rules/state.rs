//! What changes about a body, and is rolled back with it.

use backspin::control::{BallState, SkaterState, WalkerState};
use backspin::math::Vec3;
use backspin::world::Body;
use serde::{Deserialize, Serialize};

/// How many whole numbers a game's own rules can keep for each body.
pub const COUNTERS: usize = 8;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// It never changes. It is not in the kind, so that a hundred crates in a level share one kind.
    pub look: Look,
    pub pilot: Pilot,
    pub counters: [i32; COUNTERS],
    /// The buttons of the last tick.
    pub held_buttons: u16,
    /// The closing speed of the last tick's hardest hit with another body.
    pub hit_speed: f32,
}

impl State {
    pub fn new(look: Look, pilot: Pilot) -> Self {
        Self { look, pilot, counters: [0; COUNTERS], held_buttons: 0, hit_speed: 0.0 }
    }
}

/// Which node stands for a body on a client. It names no file, so a server cannot make a client load one.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Look {
    /// A new instance of the scene at this index of the game's list, and the rows of its scale if it has one.
    Scene(u32, Option<[Vec3; 3]>),
    /// The node in the level whose path has this digest.
    Placed(u64),
}

/// A controller's own state.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Pilot {
    None,
    Ball(BallState),
    Skater(SkaterState),
    Walker(WalkerState),
    /// Each thruster's throttle, in 127ths, for its flame.
    Ship(Vec<i8>),
}

impl Pilot {
    pub fn is_grounded(&self, body: &Body) -> bool {
        self.stands().unwrap_or(body.ground().is_some())
    }

    /// Whether it stands on the ground, if its controller keeps track.
    pub fn stands(&self) -> Option<bool> {
        match self {
            Self::Skater(state) => Some(state.is_grounded()),
            Self::Walker(state) => Some(state.is_grounded()),
            _ => None,
        }
    }
}
