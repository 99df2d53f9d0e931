//! What decides a match, besides its game and level.

use backspin::Tick;
use backspin::net::{Capacity, LinkConfig, MAX_DATAGRAM, ServerConfig};

use super::stage::Stage;
use crate::{Offspring, Sample};

/// A client predicts up to this many bodies, and that many more in a game that has shots and debris.
const MOST_PREDICTED: usize = 256;
const MOST_PREDICTED_OFFSPRING: usize = 512;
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
    /// From this tick on, nobody gives input and nobody respawns.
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
    pub fn server_config(&self, game: &impl Sample, stage: &Stage) -> ServerConfig {
        let config = game.server_config().with_world(stage.world_config(game));
        config.with_budget(self.budget).with_max_datagram(self.max_datagram)
    }
}

/// The room that a match needs, on its server and on each client, for its players and `others` that are
/// not fixtures.
pub fn capacity<G: Sample>(game: &G, players: usize, others: usize) -> Capacity {
    let (Offspring { shots, pieces }, spawners) = (game.offspring(), players + others);
    // A client may hear of a respawned body before it has dropped the old one.
    let hosted = 2 * (spawners + game.fixtures().count());
    let bodies = hosted + spawners * (shots + pieces);
    let in_view = |count: usize| G::VIEW_DISTANCE.map_or(count, |_| count.min(MOST_IN_VIEW));
    let predicted = G::VIEW_DISTANCE.map_or(MOST_PREDICTED, |_| MOST_IN_RANGE);
    Capacity::new()
        .with_peers(players)
        .with_bodies(bodies)
        .with_visible(in_view(bodies))
        .with_predicted(predicted + (bodies - hosted).min(MOST_PREDICTED_OFFSPRING))
        .with_kinds(in_view(hosted) + game.child_kinds().into_iter().count())
        .with_parts(game.player_parts() * (in_view(hosted) + spawners * pieces))
}

/// The room to play a recording of any match of the game that has up to so many bodies at once.
pub fn playback_capacity<G: Sample>(game: &G, bodies: usize) -> Capacity {
    // A kind keeps the slot that it had on the server, which had two for each body.
    let kinds = 2 * (bodies + game.fixtures().count()) + game.child_kinds().into_iter().count();
    Capacity::new()
        .with_bodies(bodies.max(1))
        .with_kinds(kinds.max(2))
        .with_parts(G::MAX_PARTS * bodies)
}
