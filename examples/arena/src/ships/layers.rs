//! What collides with what. Bots see bodies but not their states, so they pick targets by these too.

use backspin::geometry::Layers;

const LEVEL_BIT: u32 = Layers::DEFAULT.member_of;
const SHIP_BIT: u32 = 1 << 1;
const SCRAP_BIT: u32 = 1 << 2;
const SHOT_BIT: u32 = 1 << 3;

/// A ship that can fight.
pub(super) const SHIP: Layers = Layers::new(SHIP_BIT, Layers::ALL);
/// A wreck, or debris.
pub(super) const SCRAP: Layers = Layers::new(SCRAP_BIT, Layers::ALL);
/// Debris that may still be inside its ship.
pub(super) const FRESH_SCRAP: Layers = Layers::new(SCRAP_BIT, LEVEL_BIT);
/// Shots pass through each other.
pub(super) const SHOT: Layers = Layers::new(SHOT_BIT, !SHOT_BIT);
