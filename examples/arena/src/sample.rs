//! What a game must add to its rules for bots to play a match of it.

use backspin::dynamics::Material;
use backspin::game::Game;
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{Body, World, WorldConfig};

/// A game together with its built-in level, its players and their bots. Y is up.
pub trait Sample: Game + Clone + 'static {
    /// The game's name on the command line.
    const NAME: &str;
    /// The radius of a sphere that holds a player, in metres.
    const PLAYER_RADIUS: f32;
    /// What plays the game.
    type Bot: Bot<Input = Self::Input>;

    /// The settings that the server and its clients share.
    fn world_config(&self) -> WorldConfig {
        WorldConfig::new()
    }

    /// The built-in level. Its floor must pass through the origin, where players start.
    fn props(&self) -> impl Iterator<Item = Prop>;

    /// The triangles of the built-in level, beside its props.
    fn terrain(&self) -> impl Iterator<Item = [Vec3; 3]> {
        core::iter::empty()
    }

    /// Where players start in the built-in level, best first. If there are none, the program finds
    /// places on the floor.
    fn spawns(&self) -> impl Iterator<Item = Vec3> {
        core::iter::empty()
    }

    /// A new body for a player.
    fn new_player(&self, rng: &mut Rng) -> (Self::Kind, Self::State);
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
    /// The middle of the place where players spawn.
    pub home: Vec3,
}

/// A solid of a built-in level. Unlike a [`Piece`], it can be read back for drawing.
#[derive(Clone, Copy, Debug)]
pub struct Prop {
    /// Its shape.
    pub shape: Shape,
    /// Where it is.
    pub pose: Pose,
    /// Its surface.
    pub material: Material,
}

impl Prop {
    /// The solid as part of a level.
    pub fn piece(&self) -> Piece<'static> {
        Piece::solid(self.shape, self.pose).with_material(self.material)
    }
}
