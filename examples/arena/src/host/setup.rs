//! What decides a match, besides its game and level.

use backspin::Tick;
use backspin::net::{Capacity, LinkConfig, MAX_DATAGRAM, ServerConfig};

use crate::Sample;

/// No body of a sample game has more parts and legs than this.
pub(super) const PARTS_PER_BODY: usize = 16;
/// A client predicts up to this many bodies.
const MOST_PREDICTED: usize = 256;
/// Where the view is limited, it has room to see this many, and to predict that many.
const MOST_IN_VIEW: usize = 128;
const MOST_IN_RANGE: usize = 32;

/// The settings of a match.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// How many play, each on its own client.
    pub players: usize,
    /// How many enemies the server drives at them.
    pub enemies: usize,
    /// How many loose crates lie about, besides any that belong to the level.
    pub crates: usize,
    /// Whether both axes of each bot's stick move on every tick.
    pub is_analog: bool,
    /// Decides the bots' choices and the network's faults.
    pub seed: u64,
    /// Each direction of each player's link. Its seed is not used.
    pub link: LinkConfig,
    /// The most that the server sends each client, in kbit/s.
    pub budget: u32,
    /// The longest datagram that the links carry, in bytes.
    pub max_datagram: usize,
    /// From this tick on, nobody gives input and nothing spawns or despawns.
    pub quiet_from: Tick,
}

impl Setup {
    /// A match between so many players alone, on perfect links, that goes on for over a year.
    pub const fn new(players: usize) -> Self {
        Self {
            players,
            enemies: 0,
            crates: 0,
            is_analog: false,
            seed: 1,
            link: LinkConfig::new(),
            budget: 256,
            max_datagram: MAX_DATAGRAM,
            quiet_from: Tick(i32::MAX as u32),
        }
    }

    /// How many spawns it takes.
    pub const fn bodies(&self) -> usize {
        self.players + self.enemies + self.crates
    }

    /// The settings of its server.
    pub fn server_config(&self, game: &impl Sample) -> ServerConfig {
        game.server_config().with_budget(self.budget).with_max_datagram(self.max_datagram)
    }
}

/// The room that a match needs, on its server and on each client, for its players and `others` that are
/// not fixtures.
pub fn capacity<G: Sample>(game: &G, players: usize, others: usize) -> Capacity {
    // A client may hear of a respawned body before it has dropped the old one.
    let bodies = 2 * (players + others + game.fixtures().count());
    let visible = G::VIEW_DISTANCE.map_or(bodies, |_| bodies.min(MOST_IN_VIEW));
    let capacity = Capacity::new().with_peers(players).with_bodies(bodies).with_visible(visible);
    let predicted = G::VIEW_DISTANCE.map_or(MOST_PREDICTED, |_| MOST_IN_RANGE);
    capacity.with_predicted(predicted).with_kinds(visible).with_parts(PARTS_PER_BODY * visible)
}
