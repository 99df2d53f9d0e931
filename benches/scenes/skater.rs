//! One skater going round a circle on the rolling ground.

use backspin::control::{SkaterController, SkaterInput, SkaterState};
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece};
use backspin::math::Vec3;
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use super::terrain::{self, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS};

/// In m/s.
pub const SPEED: f32 = 10.0;
/// The circle's radius, in metres.
pub const CIRCLE: f32 = 30.0;
/// About one lap.
pub const LAP_TICKS: u32 = 1140;
/// On the circle, where the way round is +z, with the capsule 0.4 m above the ground.
pub const START: Vec3 = Vec3::new(CIRCLE, CAPSULE_RADIUS + CAPSULE_HALF_HEIGHT, 0.0);

/// How sharply a skater that has strayed heads back, in radians a metre.
const HOMING: f32 = 0.2;
const ID: BodyId = BodyId(0);
const CONTROLLER: SkaterController = SkaterController::new().with_top_speed(SPEED);

/// The level unit vector that leads round the circle from `position`.
pub fn course(position: Vec3) -> Vec3 {
    let outward = Vec3::new(position.x, 0.0, position.z);
    let (radius, outward) = (outward.length(), outward.normalize_or(Vec3::X));
    (outward.cross(Vec3::Y) + outward * (HOMING * (CIRCLE - radius))).normalize_or(Vec3::Z)
}

/// An engine that moves the skater.
pub trait Circuit {
    fn new() -> Self;

    /// Puts the skater back at the start.
    fn restart(&mut self);

    /// Runs one whole tick, and returns where the skater is and whether it is on the ground.
    fn tick(&mut self) -> (Vec3, bool);
}

/// The scene in backspin.
pub struct Backspin {
    level: Level<'static>,
    world: World<'static>,
    state: SkaterState,
}

impl Circuit for Backspin {
    fn new() -> Self {
        let (vertices, triangles) = terrain::mesh();
        let level = Level::new(&[Piece::mesh(&vertices, &triangles)]).unwrap();
        let mut world = World::new(WorldConfig::new().with_sleeping(false), 1).unwrap();
        world.insert(ID, CONTROLLER.body(&mut BodyBuilder::new()), Motion::at(START)).unwrap();
        Self { level, world, state: SkaterState::default() }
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
