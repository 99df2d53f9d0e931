//! Every player is a ball, and tries to ram the others, among bumpers and flippers.

mod bot;
mod table;

use backspin::control::{BallController, BallInput, BallState, Course, Steering};
use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game};
use backspin::math::{Position, Rng, Vec3};
use backspin::world::{Body, BodyBuilder};
use serde::{Deserialize, Serialize};

use crate::{Prop, Sample};

pub use bot::Chaser;

/// In metres.
const PLAYER_RADIUS: f32 = 0.5;
/// A flipper swings when a ball is this near to the sphere that it turns in, in metres.
const FLIPPER_REACH: f32 = 0.05;
/// In metres.
const CRATE_HALF_SIDE: f32 = 0.28;

/// The rules.
#[derive(Clone, Copy, Debug)]
pub struct Pinball {
    origin: Position,
}

impl Pinball {
    /// The rules for a match at the world's origin.
    pub const CENTRED: Self = Self { origin: Position::ORIGIN };
    /// How a player's input moves its ball.
    pub const CONTROLLER: BallController = BallController::new();
}

/// What is on the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Toy {
    /// A player or an enemy.
    Ball,
    /// The flipper on the side of the table at +z. It swings by itself when a ball comes near.
    LeftFlipper,
    /// The one at -z.
    RightFlipper,
    /// A box to be pushed about.
    Crate,
}

impl Game for Pinball {
    type Input = BallInput;
    type State = BallState;
    type Kind = Toy;
    type Shared = ();

    fn identity(&self) -> u64 {
        crate::sample::identity::<Self>()
    }

    fn body(&self, toy: &Toy, _: &BallState, out: &mut BodyBuilder) {
        match toy {
            Toy::Ball => {
                out.sphere(PLAYER_RADIUS).mass(1.0).material(Material::new(0.5, 0.9));
                out.damping(0.1, 0.5);
            }
            Toy::LeftFlipper => table::flipper(1.0, self.origin, out),
            Toy::RightFlipper => table::flipper(-1.0, self.origin, out),
            Toy::Crate => _ = out.cuboid(Vec3::splat(CRATE_HALF_SIDE)).mass(0.5),
        }
    }

    fn control(&self, cx: &mut Control<Self>, toy: &Toy, state: &mut BallState, input: BallInput) {
        if *toy == Toy::Ball {
            let driven = Self::CONTROLLER.drive(&mut cx.body_mut(), state, input);
            driven.expect("only a controller's settings can be invalid, and these are constant");
        } else if *toy != Toy::Crate && cx.neighbours().any(|other| !other.is_mover()) {
            cx.body_mut().trigger();
        }
    }

    fn reach(&self, toy: &Toy) -> f32 {
        if matches!(toy, Toy::Ball | Toy::Crate) { 0.0 } else { FLIPPER_REACH }
    }
}

impl Sample for Pinball {
    const NAME: &str = "pinball";
    type Bot = Chaser;

    fn moved_to(self, origin: Position) -> Self {
        Self { origin }
    }

    fn player_radius(&self) -> f32 {
        PLAYER_RADIUS
    }

    fn steering(_: &Body) -> Steering {
        Steering::ring(Vec3::Y).with_top_speed(6.0).with_max_drop(1.0)
    }

    fn props(&self) -> impl Iterator<Item = Prop> {
        table::props()
    }

    fn fixtures(&self) -> impl Iterator<Item = (Toy, BallState, Motion)> {
        let flippers = [Toy::LeftFlipper, Toy::RightFlipper].into_iter();
        flippers.map(|toy| (toy, BallState::default(), Motion::default()))
    }

    fn new_player(&self, _: &mut Rng) -> (Toy, BallState) {
        (Toy::Ball, BallState::default())
    }

    fn new_crate(&self) -> Option<(Toy, BallState)> {
        Some((Toy::Crate, BallState::default()))
    }

    fn follow(course: &Course, _: &Body) -> BallInput {
        BallInput::following(course)
    }

    fn move_stick(input: BallInput, change: impl Fn([i8; 2]) -> [i8; 2]) -> BallInput {
        BallInput { stick: change(input.stick), ..input }
    }
}
