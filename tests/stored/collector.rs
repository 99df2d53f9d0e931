//! A game whose four types hold as many of the crate's own as will fit. Stored files are of this
//! game, so its types are frozen.

use backspin::Tick;
use backspin::control::{
    BallController, BallInput, BallState, SkaterController, SkaterInput, SkaterState, SteeringState,
};
use backspin::dynamics::{Material, Motion};
use backspin::flight::{
    Engine, FlightCommand, FlightController, FlightInput, Module, ModuleSet, Ship, Travel, Turn,
};
use backspin::game::{Control, Game, React};
use backspin::geometry::{Aabb, Layers, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy)]
pub struct Collector;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Input {
    #[default]
    Idle,
    Roll(BallInput),
    Skate(SkaterInput),
    Fly(FlightInput),
    Go(Travel),
    Point(Pose),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The body's motion at the last tick that was a multiple of 16.
    pub checkpoint: Option<(Tick, Motion)>,
    pub pointer: Option<Pose>,
    pub attached: ModuleSet,
    pub command: FlightCommand,
    pub ball: BallState,
    pub skater: SkaterState,
    pub steering: SteeringState,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant)]
pub enum Kind {
    Ball { start: Motion, material: Material, layers: Layers },
    Skater { home: Pose },
    Ship { modules: [Module; 2], start: Motion },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shared {
    pub kick_off: Motion,
    pub goal: Option<(Pose, Aabb)>,
    pub leader: Option<BodyId>,
    pub allowed: ModuleSet,
}

impl Game for Collector {
    type Input = Input;
    type State = State;
    type Kind = Kind;
    type Shared = Shared;

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        match kind {
            Kind::Ball { material, layers, .. } => {
                out.sphere(0.4).mass(2.0).material(*material).layers(*layers)
            }
            Kind::Skater { .. } => SkaterController::new().body(out),
            Kind::Ship { modules, .. } => {
                out.compound(state.attached.parts(modules)).gravity_scale(0.0)
            }
        };
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut State, input: Input) {
        match input {
            Input::Idle => {}
            Input::Roll(input) => {
                BallController::new().drive(&mut cx.body_mut(), &mut state.ball, input).unwrap();
            }
            Input::Skate(input) => {
                SkaterController::new().drive(cx, &mut state.skater, input).unwrap();
            }
            Input::Fly(input) => state.command = input.into(),
            Input::Go(travel) => state.command = FlightCommand::new(Turn::Aim(Vec3::X), travel),
            Input::Point(pose) => state.pointer = Some(pose),
        }
        if let Kind::Ship { modules, .. } = kind {
            let ship = Ship::assemble(modules, state.attached).unwrap();
            let pilot = FlightController::new();
            let _ = pilot.drive(&mut cx.body_mut(), &ship, state.command, Vec3::ZERO).unwrap();
        }
    }

    fn react(&self, cx: &mut React<Self>, _: &Kind, state: &mut State) {
        if cx.tick().0 % 16 == 0 {
            state.checkpoint = Some((cx.tick(), cx.body().motion()));
        }
    }

    fn reach(&self, kind: &Kind) -> f32 {
        if let Kind::Skater { .. } = kind { SkaterController::new().reach() } else { 0.0 }
    }

    fn identity(&self) -> u64 {
        11
    }
}

pub fn some_pose(rng: &mut Rng) -> Pose {
    Pose::new(rng.direction() * 3.0, Quat::from_scaled_axis(rng.direction()))
}

pub fn some_motion(rng: &mut Rng) -> Motion {
    let Pose { position, rotation } = some_pose(rng);
    let motion = Motion::at(position).with_rotation(rotation);
    motion.with_velocity(rng.direction()).with_spin(rng.direction())
}

pub fn some_ship(rng: &mut Rng) -> Kind {
    let hull = Shape::Cuboid { half_extents: Vec3::new(0.3, 0.2, 0.6) };
    let pod = Shape::Capsule { radius: 0.2, half_height: 0.1 };
    let engine = Engine::new(Vec3::ZERO, Vec3::Z, rng.range(50.0, 90.0)).with_min_throttle(-0.5);
    let hull = Module::new(hull, Pose::IDENTITY, 20.0).unwrap().with_engine(engine).unwrap();
    let pod = Module::new(pod, Pose::at(Vec3::X * 0.5), 3.0).unwrap();
    Kind::Ship { modules: [hull, pod], start: some_motion(rng) }
}
