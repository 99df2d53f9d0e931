//! One skater going round the circuit.

use backspin::control::{SkaterController, SkaterInput, SkaterState};
use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use super::circuit::{self, Circuit, START, course};

/// In m/s.
pub const SPEED: f32 = 10.0;
/// About one lap.
pub const LAP_TICKS: u32 = 1140;

const ID: BodyId = BodyId(0);
const CONTROLLER: SkaterController = SkaterController::new().with_top_speed(SPEED);

/// The scene in backspin.
pub struct Backspin {
    level: Level<'static>,
    world: World<'static>,
    state: SkaterState,
}

impl Circuit for Backspin {
    fn new() -> Self {
        let mut world = World::new(WorldConfig::new().with_sleeping(false), 1).unwrap();
        world.insert(ID, CONTROLLER.body(&mut BodyBuilder::new()), Motion::at(START)).unwrap();
        Self { level: circuit::layout().level(), world, state: SkaterState::default() }
    }

    fn restart(&mut self) {
        self.world.teleport(ID, Motion::at(START).with_velocity(Vec3::Z * SPEED)).unwrap();
        self.state = SkaterState::default();
    }

    fn tick(&mut self) -> (Vec3, bool) {
        let mut view = self.world.view(ID, &self.level, CONTROLLER.reach()).unwrap();
        let course = course(view.body().position().to_vec3());
        let input = SkaterInput::tilted(course.x, course.z);
        CONTROLLER.drive(&mut view, &mut self.state, input).unwrap();
        self.world.step(&self.level);
        (self.world.body(ID).unwrap().position().to_vec3(), self.state.is_grounded())
    }
}
