use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game};
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Vec3};
use backspin::net::Server;
use backspin::world::{BodyBuilder, BodyId, World};
use serde::{Deserialize, Serialize};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub const RING_RADIUS: f32 = 5.0;

/// What a player presses in one tick.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub roll: BallInput,
    pub dash: bool,
}

/// All that the rules remember about one ball.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub roll: BallState,
    pub ticks_until_dash: u8,
    pub falls: u32,
}

pub struct Sumo;

impl Game for Sumo {
    type Input = Input;
    type State = State;
    type Kind = ();
    type Shared = ();

    fn body(&self, _kind: &(), _state: &State, out: &mut BodyBuilder) {
        let (restitution, friction) = (0.8, 1.0);
        out.sphere(0.5).mass(1.0).material(Material::new(restitution, friction));
    }

    fn control(&self, cx: &mut Control<Self>, _kind: &(), state: &mut State, input: Input) {
        let mut ball = cx.body_mut();
        let controller = BallController::new().with_top_speed(4.0);
        controller.drive(&mut ball, &mut state.roll, input.roll).expect("the settings are valid");

        state.ticks_until_dash = state.ticks_until_dash.saturating_sub(1);
        if input.dash && state.ticks_until_dash == 0 {
            // The way that it is rolling, without the vertical part.
            let forward = ball.velocity().reject_from(Vec3::Y).normalize_or(Vec3::X);
            ball.apply_impulse(forward * 8.0).expect("the impulse is finite");
            state.ticks_until_dash = 90;
        }
    }
}

/// A round platform whose top is at a height of zero.
pub fn ring() -> Result<Level<'static>> {
    let disc = Shape::Cylinder { radius: RING_RADIUS, half_height: 0.5 };
    let platform = Piece::solid(disc, Pose::at(Vec3::Y * -0.5));
    Ok(Level::new(&[platform.with_material(Material::new(0.0, 1.0))])?)
}

/// A new ball that rests on the ring, at this x.
pub fn spawn_ball(server: &mut Server<Sumo>, x: f32) -> Result<BodyId> {
    Ok(server.spawn((), State::default(), Motion::at(Vec3::new(x, 0.5, 1.0)))?)
}

/// Counts a fall for each ball that has left the ring, and puts it back. Only the server runs this.
pub fn referee(server: &mut Server<Sumo>) -> Result {
    let fallen = server.world().bodies().filter(|ball| ball.position().y < -5.0);
    for ball in fallen.map(|ball| ball.id()).collect::<Vec<_>>() {
        let falls = server.state(ball).map_or(0, |state| state.falls) + 1;
        server.set_state(ball, State { falls, ..State::default() })?;
        server.teleport(ball, Motion::at(Vec3::Y * 2.0))?;
        println!("ball {ball} is out. Its falls: {falls}");
    }
    Ok(())
}

/// Stands in for a player. It rolls at another ball, and dashes when it is close.
pub fn bot(world: &World, me: BodyId) -> Input {
    let Ok(own) = world.body(me) else { return Input::default() };
    let rival = world.bodies().find(|ball| ball.id() != me && ball.position().y > 0.0);
    // A position is three `f64`s. `to_vec3` rounds it to the `f32`s of every other vector.
    let goal = rival.map_or(Vec3::ZERO, |ball| ball.position().to_vec3());
    let way = goal - own.position().to_vec3() - own.velocity() * 0.3;
    Input { roll: BallInput::tilted(way.x, way.z), dash: rival.is_some() && way.length() < 1.5 }
}
