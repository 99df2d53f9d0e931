//! Up to a thousand balls roam a square kilometre of hills and walls, each told only of those that
//! it could see.

mod bot;
mod hills;

use backspin::control::{BallController, BallInput, BallState, Course, Steering};
use backspin::dynamics::Material;
use backspin::game::{Control, Game, Sight};
use backspin::math::{Rng, Vec3};
use backspin::world::{Body, BodyBuilder};
use serde::{Deserialize, Serialize};

use crate::{Prop, Sample};

pub use bot::Rambler;

/// In metres.
const PLAYER_RADIUS: f32 = 0.5;
const TEAMS: u32 = 8;
const STEALTHED_SHARE: f32 = 0.1;
/// In metres.
const DETECTION_RANGE: f32 = 10.0;

/// The rules.
#[derive(Clone, Copy, Debug)]
pub struct Crowd;

/// Who a player is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Role {
    /// Teammates in range see each other through walls and stealth.
    pub team: u32,
    /// Whether other teams see it only from close by.
    pub is_stealthed: bool,
}

impl Crowd {
    /// How a player's input moves its ball.
    pub const CONTROLLER: BallController = BallController::new().with_top_speed(7.0);
}

impl Game for Crowd {
    type Input = BallInput;
    type State = BallState;
    type Kind = Role;
    type Shared = ();

    fn identity(&self) -> u64 {
        crate::sample::identity::<Self>()
    }

    fn body(&self, _: &Role, _: &BallState, out: &mut BodyBuilder) {
        out.sphere(PLAYER_RADIUS).mass(1.0).material(Material::new(0.3, 0.9));
        out.damping(0.1, 0.5);
    }

    fn sight(&self, role: &Role, _: &BallState) -> Sight {
        let sight = Sight::new().with_team(Some(role.team)).with_stealth(role.is_stealthed);
        sight.with_detection_range(DETECTION_RANGE)
    }

    fn control(&self, cx: &mut Control<Self>, _: &Role, state: &mut BallState, input: BallInput) {
        // Or else a player who lets go would roll down the hill.
        let input = BallInput { brake: input.brake || input.stick == [0, 0], ..input };
        let driven = Self::CONTROLLER.drive(&mut cx.body_mut(), state, input);
        driven.expect("only a controller's settings can be invalid, and these are constant");
    }
}

impl Sample for Crowd {
    const NAME: &str = "crowd";
    const VIEW_DISTANCE: Option<f32> = Some(80.0);
    type Bot = Rambler;

    fn player_radius(&self) -> f32 {
        PLAYER_RADIUS
    }

    fn steering(_: &Body) -> Steering {
        Steering::ring(Vec3::Y).with_top_speed(6.0).with_max_drop(1.0)
    }

    fn props(&self) -> impl Iterator<Item = Prop> {
        hills::walls()
    }

    fn terrain(&self) -> impl Iterator<Item = [Vec3; 3]> {
        hills::triangles()
    }

    fn spawns(&self) -> impl Iterator<Item = Vec3> {
        hills::spots().map(|ground| ground + Vec3::Y * (1.5 * PLAYER_RADIUS))
    }

    fn new_player(&self, rng: &mut Rng) -> (Role, BallState) {
        let role = Role { team: rng.below(TEAMS), is_stealthed: rng.chance(STEALTHED_SHARE) };
        (role, BallState::default())
    }

    fn follow(course: &Course, _: &Body) -> BallInput {
        BallInput::following(course)
    }

    fn move_stick(input: BallInput, change: impl Fn([i8; 2]) -> [i8; 2]) -> BallInput {
        BallInput { stick: change(input.stick), ..input }
    }
}
