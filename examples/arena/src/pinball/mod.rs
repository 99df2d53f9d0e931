//! Every player is a ball, and tries to ram the others.

mod bot;
mod table;

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::Material;
use backspin::game::{Control, Game};
use backspin::math::Rng;
use backspin::world::BodyBuilder;

use crate::{Prop, Sample};

pub use bot::Chaser;

/// The rules.
#[derive(Clone, Copy, Debug)]
pub struct Pinball;

impl Pinball {
    /// How a player's input moves its ball.
    pub const CONTROLLER: BallController = BallController::new();
}

impl Game for Pinball {
    type Input = BallInput;
    type State = BallState;
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), _: &BallState, out: &mut BodyBuilder) {
        out.sphere(Self::PLAYER_RADIUS).mass(1.0).material(Material::new(0.5, 0.9));
        out.damping(0.1, 0.5);
    }

    fn control(&self, cx: &mut Control<Self>, _: &(), state: &mut BallState, input: BallInput) {
        let driven = Self::CONTROLLER.drive(&mut cx.body_mut(), state, input);
        driven.expect("only a controller's settings can be invalid, and these are constant");
    }
}

impl Sample for Pinball {
    const NAME: &str = "pinball";
    const PLAYER_RADIUS: f32 = 0.5;
    type Bot = Chaser;

    fn props(&self) -> impl Iterator<Item = Prop> {
        table::props()
    }

    fn new_player(&self, _: &mut Rng) -> ((), BallState) {
        ((), BallState::default())
    }
}
