//! Seeded lopsided ships, and a pilot's seat to fly them from.

use backspin::dynamics::{Motion, integrate};
use backspin::flight::{
    Burn, Engine, FlightCommand, FlightController, Module, ModuleSet, Ship, Spool,
};
use backspin::geometry::Shape;
use backspin::math::{Pose, Quat, Rng, Vec3};

use crate::craft::AXES;

/// The index of the first main engine in [`lopsided`], which the ship can spare.
pub const MAIN_ENGINE: usize = 4;

pub fn pod(position: Vec3, direction: Vec3, thrust: f32) -> Module {
    let module = Module::new(Shape::Sphere { radius: 0.2 }, Pose::at(position), 10.0).unwrap();
    module.with_engine(Engine::new(Vec3::ZERO, direction, thrust)).unwrap()
}

/// A hull with three pieces of cargo, two unequal main engines and 24 uneven small ones, canted on
/// odd seeds. At a `strength` of 1 it turns at about 1 rad/s².
pub fn lopsided(seed: u64, strength: f32) -> Vec<Module> {
    let mut rng = Rng::new(seed);
    let hull = Shape::Cuboid { half_extents: Vec3::new(1.0, 0.6, 3.0) };
    let mut modules = vec![Module::new(hull, Pose::IDENTITY, 800.0).unwrap()];
    for _ in 0..3 {
        let shape = Shape::Capsule { radius: 0.5, half_height: rng.range(0.2, 1.5) };
        let position = rng.direction() * Vec3::new(2.5, 1.0, 3.0);
        let pose = Pose::new(position, Quat::from_scaled_axis(rng.direction()));
        modules.push(Module::new(shape, pose, rng.range(50.0, 400.0)).unwrap());
    }
    modules.push(pod(Vec3::new(1.2, 0.3, -3.2), Vec3::Z, 6000.0 * strength));
    modules.push(pod(Vec3::new(-0.7, -0.2, -3.2), Vec3::Z, 9000.0 * strength));
    let cant = if seed % 2 == 1 { 0.2 } else { 0.0 };
    for corner in 0..8 {
        let side = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
        for axis in AXES {
            let direction = -(axis * side) + rng.direction() * cant;
            let thrust = rng.range(200.0, 700.0) * strength;
            modules.push(pod(side * Vec3::new(1.5, 1.2, 2.8), direction, thrust));
        }
    }
    modules
}

/// These modules with every engine changed.
pub fn refitted(modules: &[Module], mut change: impl FnMut(Engine) -> Engine) -> Vec<Module> {
    let refit = |module: &Module| {
        module.engine().map_or(*module, |&it| module.with_engine(change(it)).unwrap())
    };
    modules.iter().map(refit).collect()
}

/// A one-way engine anywhere on a craft that is a few metres long.
pub fn any_engine(rng: &mut Rng, thrust: f32) -> Engine {
    Engine::new(rng.direction() * rng.range(0.5, 3.0), rng.direction(), thrust)
}

/// Twelve engines that give up to twice `thrust` along each axis, or a couple about it, either way.
pub fn cube_of_engines(thrust: Vec3) -> Vec<Engine> {
    let four = |axis: usize| {
        [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|(arm, way)| {
            Engine::new(
                AXES[(axis + 1) % 3] * (1.5 * arm),
                AXES[axis] * way,
                thrust.dot(AXES[axis]),
            )
        })
    };
    [0, 1, 2].map(four).concat()
}

pub fn whole(modules: &[Module]) -> Ship {
    Ship::assemble(modules, ModuleSet::ALL).unwrap()
}

pub struct Flight {
    pub ship: Ship,
    pub motion: Motion,
    pub controller: FlightController,
    pub gravity: Vec3,
    pub dt: f32,
    pub spool: Spool,
}

impl Flight {
    pub fn new(ship: Ship) -> Self {
        let (motion, controller) = (Motion::at(Vec3::ZERO), FlightController::new());
        Self {
            ship,
            motion,
            controller,
            gravity: Vec3::ZERO,
            dt: 1.0 / 60.0,
            spool: Spool::default(),
        }
    }

    pub fn tick(&mut self, command: impl Into<FlightCommand>) -> Burn {
        let Self { ship, motion, controller, gravity, dt, spool } = self;
        ship.set_spool(*spool);
        let burn = controller.fly(motion, ship, command, *gravity, *dt).unwrap();
        assert!(burn.allocation().is_optimal());
        *spool = burn.spool();
        let forces = burn.forces().with_gravity(*gravity);
        *motion = integrate(motion, ship.mass_properties(), &forces, *dt).unwrap();
        burn
    }

    pub fn hold(&mut self, command: FlightCommand, seconds: f32) {
        for _ in 0..(seconds / self.dt).round() as u32 {
            self.tick(command);
        }
    }

    pub fn nose(&self) -> Vec3 {
        self.motion.rotation * Vec3::Z
    }

    pub fn center(&self) -> Vec3 {
        self.motion.pose().to_world(self.ship.mass_properties().center()).to_vec3()
    }

    pub fn degrees_from(&self, aim: Vec3) -> f32 {
        self.nose().cross(aim).length().atan2(self.nose().dot(aim)).to_degrees()
    }
}
