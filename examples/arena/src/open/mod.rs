//! Balls cross 8 x 8 km of hills, which the server and each client load and drop in chunks.

mod bot;
mod land;

use backspin::control::{BallController, BallInput, BallState, Course, Steering};
use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game};
use backspin::math::{Rng, Vec3};
use backspin::world::{Body, BodyBuilder};
use serde::{Deserialize, Serialize};

use crate::{Chunk, Prop, Sample};

pub use bot::Traveller;

/// In metres.
const PLAYER_RADIUS: f32 = 1.0;
const CRATE_HALF_SIDE: f32 = 0.5;
/// Bodies start this many metres above the ground, which clears a slope.
const DROP: f32 = 0.2;
/// In m/s.
const TOP_SPEED: f32 = 20.0;

/// The rules.
#[derive(Clone, Copy, Debug)]
pub struct Open;

impl Open {
    /// How a player's input moves its ball.
    pub const CONTROLLER: BallController = BallController::new().with_top_speed(TOP_SPEED);
}

/// What is on the hills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Thing {
    /// A player or an enemy.
    Ball,
    /// A box that sleeps at a meeting place until someone comes.
    Crate,
}

impl Game for Open {
    type Input = BallInput;
    type State = BallState;
    type Kind = Thing;
    type Shared = ();

    fn identity(&self) -> u64 {
        crate::sample::identity::<Self>()
    }

    fn body(&self, thing: &Thing, _: &BallState, out: &mut BodyBuilder) {
        match thing {
            Thing::Ball => out.sphere(PLAYER_RADIUS).mass(50.0),
            Thing::Crate => out.cuboid(Vec3::splat(CRATE_HALF_SIDE)).mass(20.0),
        }
        .material(Material::new(0.2, 1.2));
    }

    fn control(
        &self,
        cx: &mut Control<Self>,
        thing: &Thing,
        state: &mut BallState,
        input: BallInput,
    ) {
        if *thing == Thing::Ball {
            // Or else a player who lets go would roll down the hill.
            let input = BallInput { brake: input.brake || input.stick == [0, 0], ..input };
            let driven = Self::CONTROLLER.drive(&mut cx.body_mut(), state, input);
            driven.expect("only a controller's settings can be invalid, and these are constant");
        }
    }
}

impl Sample for Open {
    const NAME: &str = "open";
    const VIEW_DISTANCE: Option<f32> = Some(120.0);
    type Bot = Traveller;

    fn player_radius(&self) -> f32 {
        PLAYER_RADIUS
    }

    fn steering(_: &Body) -> Steering {
        Steering::ring(Vec3::Y).with_radius(PLAYER_RADIUS).with_top_speed(TOP_SPEED)
    }

    fn props(&self) -> impl Iterator<Item = Prop> {
        core::iter::empty()
    }

    fn chunks(&self) -> impl Iterator<Item = Chunk> {
        land::chunks()
    }

    fn fixtures(&self) -> impl Iterator<Item = (Thing, BallState, Motion)> {
        let spots = land::crate_spots().map(|ground| ground + Vec3::Y * (CRATE_HALF_SIDE + DROP));
        spots.map(|at| (Thing::Crate, BallState::default(), Motion::at(at)))
    }

    fn spawns(&self) -> impl Iterator<Item = Vec3> {
        land::spots().map(|ground| ground + Vec3::Y * (PLAYER_RADIUS + DROP))
    }

    fn new_player(&self, _: &mut Rng) -> (Thing, BallState) {
        (Thing::Ball, BallState::default())
    }

    fn follow(course: &Course, _: &Body) -> BallInput {
        BallInput::following(course)
    }

    fn move_stick(input: BallInput, change: impl Fn([i8; 2]) -> [i8; 2]) -> BallInput {
        BallInput { stick: change(input.stick), ..input }
    }
}
