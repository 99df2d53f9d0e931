//! A ship with every fitting docks under gravity, as its tank drains and it is shot apart.

use core::array;

use backspin::dynamics::{Motion, integrate};
use backspin::flight::{
    Engine, FlightCommand, FlightController, FlightInput, Module, ModuleSet, Ship, Spool,
};
use backspin::geometry::Shape;
use backspin::math::{Digest, Pose, Rng, Vec3};

use super::{Outcome, add_motion, require};

const POWER_LIMIT: f32 = 300.0;

pub fn flight(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let ball = Shape::Sphere { radius: 0.5 };
    let mut modules = [Module::new(ball, Pose::IDENTITY, 200.0)?; 20];
    let places: [Vec3; 20] = array::from_fn(|index| rng.direction() * (0.1 * index as f32));
    for (index, module) in modules.iter_mut().enumerate().skip(1) {
        let thruster = Engine::new(Vec3::ZERO, rng.direction(), rng.range(500.0, 3000.0));
        let engine = match index % 5 {
            0 => Engine::wheel(rng.direction(), 200.0),
            1 => thruster.with_gimbal(0.3),
            2 => thruster.with_spool_time(0.3),
            _ => thruster.with_min_throttle(-0.5),
        };
        let engine = engine.with_fuel_cost(rng.range(1e-4, 1e-3)).with_power(100.0);
        *module = Module::new(ball, Pose::at(places[index]), 10.0)?.with_engine(engine)?;
    }
    let station = Motion::at(Vec3::Z * 30.0).with_velocity(Vec3::X).with_spin(Vec3::Y * 0.3);
    let (mut motion, mut attached, mut spool) = (Motion::REST, ModuleSet::ALL, Spool::default());
    let (gravity, mut rationed) = (Vec3::Y * -1.6, 0);
    for tick in 0..12 {
        attached = attached.without(1 + rng.below(60) as usize).piece_with(0, &modules, 0.3)?;
        let mut ship = Ship::assemble(&modules, attached)?;
        ship.set_power_limit(POWER_LIMIT)?;
        ship.set_spool(spool);
        let input = FlightInput::default().with_aim(rng.direction()).with_stick(rng.direction());
        let dock = FlightCommand::dock(
            &ship,
            Pose::IDENTITY,
            &station,
            Vec3::ZERO,
            Pose::at(Vec3::X),
            9.0,
        );
        let command = if tick % 2 == 0 { dock } else { input.into() };
        let burn = FlightController::new().fly(&motion, &ship, command, gravity, 0.05)?;

        motion =
            integrate(&motion, ship.mass_properties(), &burn.forces().with_gravity(gravity), 0.05)?;
        modules[0] = modules[0].with_mass(modules[0].mass() - 0.05 * burn.allocation().fuel())?;
        spool = burn.spool();
        burn.throttles().iter().for_each(|&throttle| _ = digest.write_f32(throttle));
        add_motion(digest, &motion);
        rationed += u32::from(burn.allocation().power() > 0.999 * POWER_LIMIT);
    }
    require(rationed > 0 && spool != Spool::default(), "power never ran short, or nothing spooled")
}
