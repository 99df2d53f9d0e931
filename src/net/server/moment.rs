//! What the snapshots of one tick are made from.

use core::time::Duration;

use super::ServerConfig;
use super::journal::Journal;
use super::past::Past;
use crate::Tick;
use crate::game::{Game, Sight, Simulation};
use crate::geometry::Level;
use crate::interest::{Scan, Surroundings};
use crate::math::clamp;
use crate::net::replication::rank::Rank;

/// All that the snapshots of one tick are made from.
pub(super) struct Moment<'m, 'a, G: Game> {
    pub(super) simulation: &'m Simulation<'a, G>,
    pub(super) past: &'m Past<'a>,
    pub(super) journal: &'m Journal<'a, G::Input>,
    pub(super) surroundings: Surroundings<'m>,
    pub(super) config: &'m ServerConfig,
    pub(super) now: Duration,
    pub(super) level: &'m Level<'m>,
    /// Whether any mover can block a line of sight.
    pub(super) has_doors: bool,
    /// Each peer's share of the ray budget.
    pub(super) rays: u32,
}

impl<G: Game> Moment<'_, '_, G> {
    pub(super) fn tick(&self) -> Tick {
        self.simulation.world.tick()
    }

    pub(super) fn tick_rate(&self) -> u32 {
        self.config.world.tick_rate().into()
    }
}

/// Memory that one peer after another uses. It has a place for each visible body.
pub(super) struct Scratch<'s> {
    pub(super) ranks: &'s mut [Rank],
    pub(super) queue: &'s mut [u32],
    pub(super) scan: Scan<'s>,
}

/// The greatest length in a [`Sight`], in metres.
pub(super) const LONGEST: f32 = 1e4;

pub(super) fn sight_of<G: Game>(simulation: &Simulation<'_, G>, index: usize) -> Sight {
    simulation.game.sight(simulation.kind_at(index), &simulation.actor(index).state)
}

pub(super) fn length(metres: f32) -> f32 {
    clamp(metres, 0.0, LONGEST)
}
