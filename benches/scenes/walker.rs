//! One walker going round the circuit.

use backspin::control::{WalkerController, WalkerInput, WalkerState};
use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use super::circuit::{self, Circuit, START, course};
use super::terrain::{CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS};

/// In m/s.
pub const SPEED: f32 = 5.0;
/// About one lap.
pub const LAP_TICKS: u32 = 2280;
/// The highest step that it walks up, in metres.
pub const STEP_HEIGHT: f32 = 0.3;
/// How far the ground may drop away before it falls, in metres.
pub const GROUND_SNAP: f32 = 0.35;

const ID: BodyId = BodyId(0);
const CONTROLLER: WalkerController = WalkerController::new()
    .with_radius(CAPSULE_RADIUS)
    .with_height(2.0 * (CAPSULE_RADIUS + CAPSULE_HALF_HEIGHT))
    .with_top_speed(SPEED)
    .with_step_height(STEP_HEIGHT)
    .with_ground_snap(GROUND_SNAP);

/// The scene in backspin.
pub struct Backspin {
    level: Level<'static>,
    world: World<'static>,
    state: WalkerState,
}

impl Circuit for Backspin {
    fn new() -> Self {
        let mut world = World::new(WorldConfig::new().with_sleeping(false), 1).unwrap();
        let (state, mut body) = (WalkerState::default(), BodyBuilder::new());
        world.insert(ID, CONTROLLER.body(&state, &mut body), Motion::at(START)).unwrap();
        Self { level: circuit::layout().level(), world, state }
    }

    fn restart(&mut self) {
        self.world.teleport(ID, Motion::at(START).with_velocity(Vec3::Z * SPEED)).unwrap();
        self.state = WalkerState::default();
    }

    fn tick(&mut self) -> (Vec3, bool) {
        let mut view = self.world.view(ID, &self.level, CONTROLLER.reach()).unwrap();
        let course = course(view.body().position().to_vec3());
        let input = WalkerInput::tilted(0.0, 1.0).with_facing(course);
        CONTROLLER.drive(&mut view, &mut self.state, input).unwrap();
        self.world.step(&self.level);
        (self.world.body(ID).unwrap().position().to_vec3(), self.state.is_grounded())
    }
}
