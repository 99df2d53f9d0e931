//! The engine's own level, entities and rules. The server, the clients and the replay all run [`Rules::tick`].

use backspin::control::{BallController, BallInput, BallState, Steering, SteeringState};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::Shape;
use backspin::math::{Vec3, cos, max, sin};
use backspin::net::PartError;
use backspin::world::{
    BodyBuilder, BodyId, EventKind, Sweeper, SweptBody, WorldConfig, WorldError,
};
use backspin::{InvalidValue, Tick};
use serde::{Deserialize, Serialize};

use crate::collision::{Collider, Colliders, solid};

pub const PLAYERS: usize = 2;
/// Names these rules, types and level in a recording.
pub const IDENTITY: u64 = 0x7061_7272_7901;

const TURF: Material = Material::new(0.0, 0.9);
const CONTROLLER: BallController = BallController::new().with_top_speed(5.0).with_acceleration(4.0);
/// The AI goes from each of these to the next.
const PATROL: [Vec3; 4] = [
    Vec3::new(9.0, 0.0, 0.0),
    Vec3::new(0.0, 0.0, 9.0),
    Vec3::new(-9.0, 0.0, 0.0),
    Vec3::new(0.0, 0.0, -9.0),
];

/// All that a client predicts: the players' balls and then the AI's.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub balls: [SweptBody; PLAYERS + 1],
    controllers: [BallState; PLAYERS + 1],
    /// Each player's last input, which the other's client takes to go on.
    pub inputs: [BallInput; PLAYERS],
    steering: SteeringState,
    goal: u8,
    pub player_hits: u32,
}

impl State {
    pub fn new() -> Result<Self, InvalidValue> {
        let ball = |id, x, z| {
            let start = Motion::at(Vec3::new(x, height(x, z) + 0.6, z));
            SweptBody::new(BodyId(id), BodyBuilder::new().material(Material::new(0.5, 0.9)), start)
        };
        Ok(Self {
            balls: [ball(0, -3.0, 0.3)?, ball(1, 3.0, 0.0)?, ball(2, 0.0, -9.0)?],
            controllers: Default::default(),
            inputs: Default::default(),
            steering: SteeringState::default(),
            goal: 0,
            player_hits: 0,
        })
    }
}

pub struct Rules {
    pub colliders: Colliders,
    sweeper: Sweeper<'static>,
}

impl Rules {
    pub fn new() -> Result<Self, WorldError> {
        Ok(Self { colliders: level(), sweeper: Sweeper::new(WorldConfig::new(), PLAYERS + 1)? })
    }

    pub fn tick(
        &mut self,
        state: &mut State,
        inputs: [BallInput; PLAYERS],
    ) -> Result<(), WorldError> {
        let sticks = [inputs[0], inputs[1], self.patrol(state)?];
        self.sweeper.advance(&self.colliders, &mut state.balls, |ball, view| {
            CONTROLLER.drive(&mut view.body_mut(), &mut state.controllers[ball], sticks[ball])
        })?;
        let between_players = self.sweeper.events().filter(|event| {
            (event.body, event.other) == (BodyId(0), Some(BodyId(1)))
                && matches!(event.kind, EventKind::Hit { .. })
        });
        state.player_hits += between_players.count() as u32;
        state.inputs = inputs;
        Ok(())
    }

    /// The AI's input. It follows from the state, so clients predict the AI as they do the level.
    fn patrol(&self, state: &mut State) -> Result<BallInput, InvalidValue> {
        let (ball, goal) = (&state.balls[PLAYERS], PATROL[usize::from(state.goal) % PATROL.len()]);
        if (ball.position().to_vec3() - goal).reject_from(Vec3::Y).length() < 2.0 {
            state.goal = state.goal.wrapping_add(1);
        }
        let mut map =
            Steering::ring(Vec3::Y).with_top_speed(3.0).map(ball.position(), ball.velocity())?;
        map.seek(goal, 1.0)?.avoid_obstacles(&self.colliders);
        map.fault().map_or(Ok(BallInput::following(&map.choose(&mut state.steering))), Err)
    }
}

/// A camera drone, which touches nothing. Only the server flies it, and clients draw it between snapshots.
pub fn drone(id: u32, tick: Tick) -> Motion {
    let (radius, rate) = (6.0 + id as f32, 0.5);
    let angle = rate * tick.since(Tick(0)) as f32 / 60.0 + id as f32 * 1.5;
    let (outward, onward) =
        (Vec3::new(cos(angle), 0.0, sin(angle)), Vec3::new(-sin(angle), 0.0, cos(angle)));
    Motion::at(outward * radius + Vec3::Y * 3.0).with_velocity(onward * (radius * rate))
}

/// A bowl with low hills in it.
fn height(x: f32, z: f32) -> f32 {
    let rim = max(x * x + z * z - 144.0, 0.0);
    0.02 * rim + 0.1 * sin(0.5 * x) * cos(0.5 * z)
}

/// That as a mesh, with a pillar on each leg of the patrol.
fn level() -> Colliders {
    const SIDE: u32 = 41;
    let place = |index: u32| index as f32 - (SIDE / 2) as f32;
    let vertex = |i| (place(i % SIDE), place(i / SIDE));
    let vertices: Vec<_> =
        (0..SIDE * SIDE).map(vertex).map(|(x, z)| Vec3::new(x, height(x, z), z)).collect();
    let corners = (0..SIDE * (SIDE - 1)).filter(|i| (i + 1) % SIDE != 0);
    let halves = |i| [[i, i + SIDE, i + 1], [i + 1, i + SIDE, i + SIDE + 1]];
    let ground = Collider::mesh(&vertices, &corners.flat_map(halves).collect::<Vec<_>>(), TURF);

    let pillars = (0..PATROL.len()).map(|leg| {
        let middle = PATROL[leg].lerp(PATROL[(leg + 1) % PATROL.len()], 0.5);
        Collider::new(
            solid(&Shape::Capsule { radius: 0.8, half_height: 4.0 }),
            Motion::at(middle),
            TURF,
        )
    });
    Colliders([ground].into_iter().chain(pillars).collect())
}

pub(super) type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// A real network brings stray and damaged datagrams, and play goes on.
pub(super) fn log_refusal(cause: PartError) {
    eprintln!("a datagram was refused: {cause}");
}
