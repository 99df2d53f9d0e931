//! A game's ships, of any number of modules, that blunder through a field of fixed and loose rocks.

use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::flight::{
    Engine, FlightCommand, FlightController, Module, ModuleSet, Ship, Travel, Turn,
};
use backspin::game::{Control, Game};
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::net::{Capacity, Server, ServerConfig};
use backspin::world::{BodyBuilder, BodyId, EventKind, World, WorldConfig};

use super::noise;
use super::ships::PLATING;

pub const SHIPS: u32 = 8;
/// How long a run is.
pub const TICKS: u32 = 900;

const ENGINES: usize = 24;
const FIXED_ROCKS: usize = 150;
const LOOSE_ROCKS: u32 = 16;
/// Rocks and waypoints lie within this many metres of the origin on each axis.
const RANGE: f32 = 60.0;
const WAYPOINT_TICKS: u32 = 300;
/// In m/s.
const TOP_SPEED: f32 = 20.0;

/// A slab of cubes of 1 m. Some have engines, which give every size of ship the same acceleration.
fn modules(count: usize) -> Vec<Module> {
    let (mut rng, side) = (Rng::new(1), if count <= 100 { 5 } else { 10 });
    let middle =
        Vec3::new((side - 1) as f32, (count / side / side - 1) as f32, (side - 1) as f32) * 0.5;
    let module = |index: usize| {
        let cell = [index % side, index / side / side, index / side % side].map(|it| it as f32);
        let cube = Shape::Cuboid { half_extents: Vec3::splat(0.5) };
        let cube = Module::new(cube, Pose::at(Vec3::from(cell) - middle), 100.0).unwrap();
        let has_engine = index * ENGINES % count < ENGINES;
        let engine = Engine::new(Vec3::ZERO, rng.direction(), 300.0 * count as f32);
        if has_engine { cube.with_engine(engine).unwrap() } else { cube }
    };
    (0..count).map(module).collect()
}

/// A corner of a cube.
fn start(ship: u32) -> Vec3 {
    Vec3::from([1, 2, 4].map(|bit| if ship & bit == 0 { -0.5 } else { 0.5 })) * RANGE
}

/// A rock's shape and pose, clear of where the ships start.
fn rock(rng: &mut Rng) -> (Shape, Pose) {
    let mut places =
        std::iter::repeat_with(|| Vec3::from([(); 3].map(|()| rng.range(-RANGE, RANGE))));
    let place = places.find(|&it| (0..SHIPS).all(|ship| start(ship).distance(it) > 15.0)).unwrap();
    let size = rng.range(1.0, 4.0);
    let shapes =
        [Shape::Sphere { radius: size }, Shape::Cuboid { half_extents: Vec3::splat(size) }];
    (shapes[rng.below(2) as usize], Pose::new(place, Quat::from_scaled_axis(rng.direction())))
}

/// A body's kind is a rock's shape, or none for a ship. Its state is its modules and its throttles, so it
/// changes on almost every tick.
struct Rules(Vec<Module>);

impl Game for Rules {
    type Input = ();
    type State = (ModuleSet, [i8; ENGINES]);
    type Kind = Option<Shape>;
    type Shared = ();

    fn body(&self, rock: &Option<Shape>, (attached, _): &Self::State, out: &mut BodyBuilder) {
        match rock {
            Some(shape) => out.shape(*shape).mass(2e4),
            None => out.compound(attached.parts(&self.0)).material(PLATING),
        };
    }

    fn control(
        &self,
        cx: &mut Control<Self>,
        rock: &Option<Shape>,
        state: &mut Self::State,
        (): (),
    ) {
        if rock.is_none() {
            let draw = |axis| noise(cx.body().id().0, cx.tick().0 / WAYPOINT_TICKS * 3 + axis);
            let point = Vec3::from([0, 1, 2].map(draw)) * RANGE;
            let travel = Travel::To { point: point.into(), max_speed: TOP_SPEED };
            let (ship, command) = (
                Ship::assemble(&self.0, state.0).unwrap(),
                FlightCommand::new(Turn::Aim(point), travel),
            );
            let burn = FlightController::new()
                .drive(&mut cx.body_mut(), &ship, command, Vec3::ZERO)
                .unwrap();
            for (steps, throttle) in state.1.iter_mut().zip(burn.throttles()) {
                *steps = (throttle * 127.0) as i8;
            }
        }
    }
}

pub struct Field {
    server: Server<'static, Rules>,
    level: Level<'static>,
}

impl Field {
    pub fn new(modules_each: usize) -> Self {
        let mut rng = Rng::new(2);
        let fixed = [(); FIXED_ROCKS]
            .map(|()| rock(&mut rng))
            .map(|(shape, pose)| Piece::solid(shape, pose));
        let config = ServerConfig::new().with_world(WorldConfig::new().with_gravity(Vec3::ZERO));
        let capacity = Capacity::new()
            .with_bodies(32)
            .with_kinds(32)
            .with_parts(SHIPS as usize * modules_each);
        let mut server = Server::new(Rules(modules(modules_each)), config, capacity).unwrap();
        let state = (ModuleSet::ALL, [0; ENGINES]);
        for ship in 0..SHIPS {
            server.spawn(None, state, Motion::at(start(ship))).unwrap();
        }
        for (shape, pose) in (0..LOOSE_ROCKS).map(|_| rock(&mut rng)) {
            server
                .spawn(Some(shape), state, Motion::at(pose.position).with_rotation(pose.rotation))
                .unwrap();
        }
        Self { server, level: Level::new(&fixed).unwrap() }
    }

    /// Runs a whole tick of the game: its rules, the step, and the bodies' definitions.
    pub fn tick(&mut self) {
        self.server.step(Duration::ZERO, &self.level);
    }

    /// The same flight, for the step alone.
    pub fn record(mut self) -> Flight {
        let world = self.server.world();
        let mut saved = vec![0; world.saved_len()];
        world.save(&mut saved).unwrap();
        let parts = world.bodies().map(|it| world.parts(it.id()).unwrap().count()).sum();
        let mut copy = World::new_with_parts(WorldConfig::new(), world.len(), parts).unwrap();
        copy.restore(&saved).unwrap();
        let ships: Vec<_> =
            world.bodies().filter(|it| it.shape().is_none()).map(|it| it.id()).collect();
        let mut hits = 0;
        let mut tick = || {
            self.tick();
            let world = self.server.world();
            hits += world.events().filter(|it| matches!(it.kind, EventKind::Hit { .. })).count();
            ships.iter().map(|&id| (id, world.body(id).unwrap().motion())).collect()
        };
        let motions = (0..TICKS).map(|_| tick()).collect();
        Flight { world: copy, level: self.level, motions, hits }
    }
}

pub struct Flight {
    world: World<'static>,
    level: Level<'static>,
    /// Each ship's, after each tick.
    motions: Vec<Vec<(BodyId, Motion)>>,
    pub hits: usize,
}

impl Flight {
    /// Steps each ship on from each of its motions.
    pub fn step_through(&mut self) {
        for motions in &self.motions {
            motions.iter().for_each(|&(id, motion)| self.world.set_motion(id, motion).unwrap());
            self.world.step(&self.level);
        }
    }
}
