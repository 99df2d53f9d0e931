//! Ships of 64 engines that race between random points without gravity, and sometimes collide.

use backspin::dynamics::{Material, Motion};
use backspin::flight::{
    Engine, FlightCommand, FlightController, Module, ModuleSet, Ship, Travel, Turn,
};
use backspin::geometry::{Level, Shape};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use super::noise;
use super::shoved::Push;

pub const SHIPS: u32 = 8;
pub const PLATING: Material = Material::new(0.5, 0.2);
pub const DT: f32 = WorldConfig::new().dt();
/// Ticks for which a ship heads for one point.
pub const WAYPOINT_TICKS: u32 = 180;

const ENGINES: usize = 64;
const HULL: Vec3 = Vec3::new(1.0, 0.6, 3.0);
/// Waypoints lie within this many metres of the origin on each axis.
const RANGE: f32 = 15.0;
/// In m/s.
const TOP_SPEED: f32 = 12.0;

/// A hull that is studded with engine pods, which face every way.
pub fn modules(ship: u32) -> Vec<Module> {
    let mut rng = Rng::new(ship.into());
    let hull = Module::new(Shape::Cuboid { half_extents: HULL }, Pose::IDENTITY, 800.0).unwrap();
    let pod = |_| {
        let outward = rng.direction();
        let on_hull = outward * HULL / outward.abs().max_element();
        let engine = Engine::new(Vec3::ZERO, rng.direction(), rng.range(500.0, 2000.0));
        let pod = Module::new(Shape::Sphere { radius: 0.25 }, Pose::at(on_hull), 10.0);
        pod.unwrap().with_engine(engine).unwrap()
    };
    [hull].into_iter().chain((0..ENGINES).map(pod)).collect()
}

/// A corner of a cube.
pub fn start(ship: u32) -> Vec3 {
    Vec3::from([1, 2, 4].map(|bit| if ship & bit == 0 { -0.5 } else { 0.5 })) * RANGE
}

/// An engine that moves the ships.
pub trait Space {
    fn new() -> Self;

    fn motion(&self, ship: u32) -> Motion;

    /// Runs one tick, with a push for each ship.
    fn step(&mut self, pushes: &[Push]);
}

/// backspin's flight controller, which can fly the ships of any engine.
pub struct Pilots {
    fleet: Vec<Vec<Module>>,
    tick: u32,
}

impl Pilots {
    pub fn new() -> Self {
        Self { fleet: (0..SHIPS).map(modules).collect(), tick: 0 }
    }

    /// Runs a whole tick as a game would: assembles each ship, works its engines, and steps.
    pub fn fly(&mut self, space: &mut impl Space) -> [Push; SHIPS as usize] {
        let pushes = std::array::from_fn(|index| {
            let ship = Ship::assemble(&self.fleet[index], ModuleSet::ALL).unwrap();
            let (motion, command) = (space.motion(index as u32), self.command(index as u32));
            let burn =
                FlightController::new().fly(&motion, &ship, command, Vec3::ZERO, DT).unwrap();
            Push { force: burn.force(), torque: burn.torque() }
        });
        space.step(&pushes);
        self.tick += 1;
        pushes
    }

    fn command(&self, ship: u32) -> FlightCommand {
        let draw = |axis| noise(ship, self.tick / WAYPOINT_TICKS * 3 + axis);
        let point = Vec3::from([0, 1, 2].map(draw)) * RANGE;
        FlightCommand::new(
            Turn::Aim(point),
            Travel::To { point: point.into(), max_speed: TOP_SPEED },
        )
    }
}

/// The pushes of a flight from the start. Stepping a new `Physics` with them repeats that flight,
/// without the cost of working the engines.
pub fn record<Physics: Space>(ticks: u32) -> Vec<[Push; SHIPS as usize]> {
    let (mut pilots, mut space) = (Pilots::new(), Physics::new());
    (0..ticks).map(|_| pilots.fly(&mut space)).collect()
}

/// The scene in backspin.
pub struct Backspin {
    world: World<'static>,
    level: Level<'static>,
}

impl Space for Backspin {
    fn new() -> Self {
        let config = WorldConfig::new().with_gravity(Vec3::ZERO).with_sleeping(false);
        let ships = SHIPS as usize;
        let mut world = World::new_with_parts(config, ships, ships * (1 + ENGINES)).unwrap();
        for ship in 0..SHIPS {
            let mut body = BodyBuilder::new();
            body.compound(ModuleSet::ALL.parts(&modules(ship))).material(PLATING);
            world.insert(BodyId(ship), &body, Motion::at(start(ship))).unwrap();
        }
        Self { world, level: Level::empty() }
    }

    fn motion(&self, ship: u32) -> Motion {
        self.world.body(BodyId(ship)).unwrap().motion()
    }

    fn step(&mut self, pushes: &[Push]) {
        for (ship, push) in (0..).zip(pushes) {
            let mut body = self.world.body_mut(BodyId(ship)).unwrap();
            body.apply_force(push.force).unwrap();
            body.apply_torque(push.torque).unwrap();
        }
        self.world.step(&self.level);
    }
}
