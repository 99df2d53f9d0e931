//! Ships that race between random points without gravity, and sometimes collide.

use std::hint::black_box;
use std::time::{Duration, Instant};

use super::release::dynamics::Motion;
use super::release::flight::{
    Engine, FlightCommand, FlightController, Module, ModuleSet, Ship, Travel, Turn,
};
use super::release::geometry::{Level, Shape};
use super::release::math::{Pose, Rng, Vec3};
use super::release::world::{BodyBuilder, BodyId, World, WorldConfig};

pub const SHIPS: u32 = 8;
const TICKS: u32 = 1080;
/// Ticks for which a ship heads for one point.
const WAYPOINT_TICKS: u32 = 180;
const HULL: Vec3 = Vec3::new(1.0, 0.6, 3.0);
/// Waypoints lie within this many metres of the origin on each axis.
const RANGE: f32 = 15.0;

/// A hull that is studded with pods, of which the first have engines that face every way.
fn modules(ship: u32, count: usize, engines: usize) -> Vec<Module> {
    let mut rng = Rng::new(ship.into());
    let hull = Module::new(Shape::Cuboid { half_extents: HULL }, Pose::IDENTITY, 800.0).unwrap();
    let pod = |index| {
        let outward = rng.direction();
        let on_hull = outward * HULL / outward.abs().max_element();
        // Every ship has the same mass and the same total thrust.
        let thrust = rng.range(500.0, 2000.0) * 64.0 / engines as f32;
        let engine = Engine::new(Vec3::ZERO, rng.direction(), thrust);
        let mass = 640.0 / (count - 1) as f32;
        let pod = Module::new(Shape::Sphere { radius: 0.25 }, Pose::at(on_hull), mass).unwrap();
        if index < engines { pod.with_engine(engine).unwrap() } else { pod }
    };
    [hull].into_iter().chain((0..count - 1).map(pod)).collect()
}

/// For each tick, the time to assemble and fly every ship, and then the time to step them.
fn run(count: usize, engines: usize) -> Vec<[Duration; 2]> {
    let fleet: Vec<_> = (0..SHIPS).map(|ship| modules(ship, count, engines)).collect();
    let config = WorldConfig::new().with_gravity(Vec3::ZERO).with_sleeping(false);
    let mut world = World::new_with_parts(config, fleet.len(), fleet.len() * count).unwrap();
    for (ship, modules) in (0..).zip(&fleet) {
        let corner = Vec3::from([1, 2, 4].map(|bit| if ship & bit == 0 { -0.5 } else { 0.5 }));
        let mut body = BodyBuilder::new();
        body.compound(ModuleSet::ALL.parts(modules));
        world.insert(BodyId(ship), &body, Motion::at(corner * RANGE)).unwrap();
    }
    let level = Level::empty();
    let tick = |tick: u32| {
        let clock = Instant::now();
        for (id, modules) in (0..).zip(&fleet) {
            let mut rng = Rng::new((tick / WAYPOINT_TICKS * SHIPS + id).into());
            let point = Vec3::from([(); 3].map(|()| rng.range(-RANGE, RANGE)));
            let travel = Travel::To { point: point.into(), max_speed: 12.0 };
            let ship = Ship::assemble(modules, ModuleSet::ALL).unwrap();
            let (mut body, command) =
                (world.body_mut(BodyId(id)).unwrap(), FlightCommand::new(Turn::Aim(point), travel));
            black_box(
                &FlightController::new().drive(&mut body, &ship, command, Vec3::ZERO).unwrap(),
            );
        }
        let flown = clock.elapsed();
        world.step(&level);
        [flown, clock.elapsed() - flown]
    };
    (0..TICKS).map(tick).collect()
}

/// The time of each whole tick.
pub fn fly(count: usize, engines: usize) -> Vec<Duration> {
    run(count, engines).iter().map(|[flown, stepped]| *flown + *stepped).collect()
}

/// The time of each tick, less its step.
#[allow(dead_code, reason = "0.1.0 has no large ships to time")]
pub fn pilot(count: usize, engines: usize) -> Vec<Duration> {
    run(count, engines).iter().map(|[flown, _]| *flown).collect()
}
