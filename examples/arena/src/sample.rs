//! What a game must add to its rules for bots to play a match of it.

use backspin::control::{Course, Steering};
use backspin::dynamics::Motion;
use backspin::game::Game;
use backspin::geometry::Level;
use backspin::interest::InterestConfig;
use backspin::math::{Digest, Position, Rng, Vec3};
use backspin::net::ServerConfig;
use backspin::world::{Body, World, WorldConfig};

use crate::Chunk;
use crate::prop::{HullProp, Prop};

/// Where the view is limited, a player is lost this many times further off than it is first seen,
/// and bystanders are predicted only within this many metres.
const LEAVE_RATIO: f32 = 1.2;
const PREDICTION_RANGE: f32 = 6.0;

/// A game together with its built-in level, its players and their bots. Y is up, and the level, its
/// fixtures and its spawns are measured from the origin of the match.
pub trait Sample: Game + Clone + 'static {
    /// The game's name on the command line.
    const NAME: &str;
    /// No body has more parts and legs than this, in any match of the game.
    const MAX_PARTS: usize = 16;
    /// How near a player comes to be seen, in metres, in a game that hides players by range and
    /// cover. With `None` everyone is sent everything.
    const VIEW_DISTANCE: Option<f32> = None;
    /// What plays the game.
    type Bot: Bot<Input = Self::Input>;

    /// The rules for a match whose origin is at this place in the world. Only rules that name a place, such as a
    /// mover's path or a joint to the level, need to know it.
    #[must_use]
    fn moved_to(self, _origin: Position) -> Self {
        self
    }

    /// The radius of a sphere that holds a player, in metres.
    fn player_radius(&self) -> f32;

    /// No body has more parts and legs than this, in this match.
    fn player_parts(&self) -> usize {
        Self::MAX_PARTS
    }

    /// What one player's [quotas](Game::quota) reserve.
    fn offspring(&self) -> Offspring {
        Offspring::default()
    }

    /// Whether a body that the rules have spawned is a shot. Any other is debris.
    fn is_shot(_: &Self::Kind) -> bool {
        false
    }

    /// How an enemy, or a bot that steers, finds its way in this body.
    fn steering(player: &Body) -> Steering;

    /// The settings that the server and its clients share.
    fn world_config(&self) -> WorldConfig {
        WorldConfig::new()
    }

    /// The server's settings.
    fn server_config(&self) -> ServerConfig {
        let config = ServerConfig::new().with_world(self.world_config());
        Self::VIEW_DISTANCE.map_or(config, |enter| {
            let interest = InterestConfig::new().with_view_distance(enter, LEAVE_RATIO * enter);
            config.with_interest(interest).with_prediction_range(PREDICTION_RANGE)
        })
    }

    /// The built-in level. Players start on its floor about the origin, unless it has
    /// [`spawns`](Self::spawns).
    fn props(&self) -> impl Iterator<Item = Prop>;

    /// The hulls of the built-in level, beside its props.
    fn hull_props(&self) -> impl Iterator<Item = HullProp> {
        core::iter::empty()
    }

    /// The bodies that belong to the built-in level, such as movers and crates.
    fn fixtures(&self) -> impl Iterator<Item = (Self::Kind, Self::State, Motion)> {
        core::iter::empty()
    }

    /// Whether a fixture of this kind is brought along to a mesh, where it takes a spare spawn. It is no wider than a
    /// player.
    fn is_portable(_: &Self::Kind) -> bool {
        false
    }

    /// The triangles of the built-in level, beside its props.
    fn terrain(&self) -> impl Iterator<Item = [Vec3; 3]> {
        core::iter::empty()
    }

    /// The built-in level, if it streams. It then has nothing else, and needs [`spawns`](Self::spawns).
    fn chunks(&self) -> impl Iterator<Item = Chunk> {
        core::iter::empty()
    }

    /// Where players start in the built-in level, best first. If there are none, the program finds
    /// places on the floor.
    fn spawns(&self) -> impl Iterator<Item = Vec3> {
        core::iter::empty()
    }

    /// A new body for a player or an enemy.
    fn new_player(&self, rng: &mut Rng) -> (Self::Kind, Self::State);

    /// A loose body for the players to push about, if the game has one. It is no wider than a player.
    fn new_crate(&self) -> Option<(Self::Kind, Self::State)> {
        None
    }

    /// Where crates start in the built-in level. Any more take the spawns that the players have left.
    fn crate_spots(&self) -> impl Iterator<Item = Vec3> {
        core::iter::empty()
    }

    /// The centre of the sphere that stands for a player in [`Self::steering`].
    fn steering_point(player: &Body) -> Position {
        player.position()
    }

    /// The controls that bring a player onto a course.
    fn follow(course: &Course, player: &Body) -> Self::Input;

    /// `input` with a `change` to two axes of its stick.
    fn move_stick(input: Self::Input, change: impl Fn([i8; 2]) -> [i8; 2]) -> Self::Input;
}

/// The most bodies that one player's rules can have alive at once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offspring {
    /// Those that have no parts.
    pub shots: usize,
    /// Those that may have as many parts as the player.
    pub pieces: usize,
}

/// What tells one sample game from another, in a handshake and in a recording.
pub(crate) fn identity<G: Sample>() -> u64 {
    Digest::new().write_bytes(G::NAME.as_bytes()).finish()
}

/// A source of inputs that stands in for a person.
pub trait Bot {
    /// One tick of controls.
    type Input;

    /// A bot whose choices follow from `seed` and what it sees.
    fn new(seed: u64) -> Self;

    /// The input for the next tick.
    fn play(&mut self, view: &View) -> Self::Input;
}

/// What a bot can see.
pub struct View<'a> {
    /// The level.
    pub level: &'a Level<'a>,
    /// The bodies known where the bot runs: on a client, those that it predicts.
    pub world: &'a World<'a>,
    /// The bot's own body.
    pub me: &'a Body,
    /// The origin of the match.
    pub origin: Position,
    /// The middle of the place where players spawn, measured from there.
    pub home: Vec3,
}

impl View<'_> {
    /// Where the bot is, measured from the origin of the match.
    pub fn place(&self) -> Vec3 {
        self.me.position() - self.origin
    }
}
