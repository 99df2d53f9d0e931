//! The battle, and the types of its data.

use backspin::flight::{FlightInput, MAX_ENGINES, ModuleSet};
use backspin::math::Position;
use serde::{Deserialize, Serialize};

use super::blueprint::Blueprint;

/// The rules, and the size of a new player's ship.
#[derive(Clone, Copy, Debug)]
pub struct Ships {
    pub(super) modules: usize,
    pub(super) origin: Position,
}

/// One tick of a pilot's controls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// Where to point and to push.
    pub flight: FlightInput,
    /// Whether the trigger is held.
    pub fire: bool,
}

/// What a body is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "without a heap, a blueprint holds its modules")]
pub enum Kind {
    /// A ship of this design, or a piece of one.
    Ship(Blueprint),
    /// A round from a ship's gun.
    Shot,
}

/// All that changes about a body, besides its motion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    /// Of a ship that has a pilot.
    Ship(Condition),
    /// Of a piece that has come off one.
    Debris(Debris),
    /// Of a shot.
    Shot,
}

/// All that changes about a ship, besides its motion. The default is whole, with its engines off.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    pub(super) attached: ModuleSet,
    pub(super) hull_hits: u8,
    pub(super) is_wrecked: bool,
    pub(super) ticks_to_repair: u16,
    /// One for each engine. The rules never read these: they are state so that they reach clients.
    pub(super) throttles: heapless::Vec<i8, MAX_ENGINES, u8>,
}

/// A piece of a ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Debris {
    pub(super) attached: ModuleSet,
    /// In ticks, up to [`CLEARING_TICKS`].
    pub(super) age: u8,
}
