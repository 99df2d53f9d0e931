//! Errors, extreme values and untrusted bytes.

use backspin::InvalidValue;
use backspin::dynamics::{MassProperties, Motion};
use backspin::flight::{
    Allocator, Engine, FlightCommand, FlightController, FlightInput, Mode, Module, ModuleSet, Ship,
    Travel, Turn,
};
use backspin::math::{Pose, Quat, Rng, Vec3};

use crate::MODES;
use crate::craft::{Craft, LAYOUTS};
use crate::ships::{Flight, lopsided, pod, whole};

const NAN: Vec3 = Vec3::new(0.0, f32::NAN, 1.0);

fn cause<T>(result: Result<T, InvalidValue>) -> &'static str {
    result.err().expect("an error").name()
}

#[test]
fn bad_engines_and_demands_are_named() {
    let good = Engine::new(Vec3::X, Vec3::Z, 1.0);
    for (engine, name) in [
        (Engine::new(NAN, Vec3::Z, 1.0), "engine position"),
        (Engine::new(Vec3::X, Vec3::ZERO, 1.0), "engine direction"),
        (Engine::new(Vec3::X, NAN, 1.0), "engine direction"),
        (Engine::new(Vec3::X, Vec3::Z, -1.0), "max thrust"),
        (Engine::new(Vec3::X, Vec3::Z, f32::INFINITY), "max thrust"),
        (good.with_min_throttle(0.1), "min throttle"),
        (good.with_gimbal(2.0), "gimbal"),
        (good.with_gimbal(0.1).with_min_throttle(-1.0), "gimbal"),
        (good.with_spool_time(-1.0), "spool time"),
        (good.with_fuel_cost(f32::NAN), "fuel cost"),
        (good.with_power(f32::INFINITY), "power"),
    ] {
        assert_eq!(cause(Allocator::new(&[good, engine], Vec3::ZERO)), name);
        assert_eq!(cause(pod(Vec3::X, Vec3::X, 1.0).with_engine(engine)), name);
    }
    assert_eq!(cause(Allocator::new(&[good; 129], Vec3::ZERO)), "engines");
    assert_eq!(cause(Allocator::new(&[good], NAN)), "centre of mass");
    assert_eq!(cause(Allocator::new_with_length(&[good], Vec3::ZERO, 0.0)), "length");
    let allocator = Allocator::new(&[good], Vec3::ZERO).unwrap();
    assert_eq!(cause(allocator.allocate(NAN, Vec3::X, Mode::Closest)), "force");
    assert_eq!(cause(allocator.allocate(Vec3::X, NAN, Mode::Closest)), "torque");
}

#[test]
fn bad_assemblies_are_named() {
    let module = pod(Vec3::X, Vec3::Z, 1.0);
    assert_eq!(whole(&[module; 128]).mass_properties().mass(), 1280.0);
    assert_eq!(cause(Ship::assemble(&[module; 129], ModuleSet::ALL)), "engines");
    assert_eq!(cause(Ship::assemble(&[module], ModuleSet::NONE.with(1))), "attached modules");
    assert_eq!(cause(Module::new(module.shape(), Pose::at(NAN), 1.0)), "position");
    assert_eq!(cause(Module::new(module.shape(), Pose::IDENTITY, 0.0)), "mass");
    assert_eq!(cause(module.with_mass(-1.0)), "mass");
    assert_eq!(cause(whole(&[module]).set_power_limit(f32::NAN)), "power limit");
    assert_eq!(cause(MassProperties::combine([])), "parts");
    assert_eq!(cause(whole(&[module]).max_force(Vec3::ZERO)), "direction");
    assert_eq!(ModuleSet::ALL.without(512).with(usize::MAX), ModuleSet::ALL);
}

#[test]
fn bad_commands_and_settings_are_named() {
    let (ship, at_rest, good) =
        (whole(&lopsided(0, 1.0)), Motion::default(), FlightController::new());
    let FlightCommand { turn: steady, travel: coast, .. } = FlightCommand::default();
    let tracking = |velocity, acceleration| Travel::Track {
        point: Vec3::X.into(),
        velocity,
        acceleration,
        max_speed: 1.0,
    };
    for (turn, travel, name) in [
        (Turn::Aim(Vec3::ZERO), coast, "aim"),
        (Turn::AimUpright { aim: Vec3::X, up: NAN }, coast, "up"),
        (Turn::Orient(Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)), coast, "orientation"),
        (Turn::Spin(NAN), coast, "spin"),
        (Turn::Track { rotation: Quat::IDENTITY, spin: NAN }, coast, "spin"),
        (steady, tracking(NAN, Vec3::X), "velocity"),
        (steady, tracking(Vec3::X, NAN), "acceleration"),
        (steady, Travel::Thrust(NAN), "stick"),
        (steady, Travel::Damped(NAN), "stick"),
        (steady, Travel::Velocity(Vec3::X * 1e30), "velocity"),
        (steady, Travel::To { point: NAN.into(), max_speed: 1.0 }, "point"),
        (steady, Travel::To { point: Vec3::X.into(), max_speed: -1.0 }, "max speed"),
    ] {
        let command = FlightCommand::new(turn, travel);
        assert_eq!(cause(good.fly(&at_rest, &ship, command, Vec3::ZERO, 0.1)), name);
    }
    for (controller, motion, gravity, dt, name) in [
        (good.with_gains(0.0, 1.0), at_rest, Vec3::ZERO, 0.1, "stiffness"),
        (good.with_gains(1.0, f32::NAN), at_rest, Vec3::ZERO, 0.1, "damping"),
        (good.with_velocity_gain(-1.0), at_rest, Vec3::ZERO, 0.1, "velocity gain"),
        (good.with_axes(Vec3::X, -Vec3::X), at_rest, Vec3::ZERO, 0.1, "top"),
        (good, at_rest.with_velocity(NAN), Vec3::ZERO, 0.1, "velocity"),
        (good, at_rest, NAN, 0.1, "gravity"),
        (good, at_rest, Vec3::ZERO, 0.0, "time step"),
    ] {
        assert_eq!(
            cause(controller.fly(&motion, &ship, FlightInput::default(), gravity, dt)),
            name
        );
    }
}

#[test]
fn extreme_ships_and_demands_give_finite_throttles_within_bounds() {
    for seed in 0..300 {
        let mut rng = Rng::new(seed);
        let mut craft = Craft::new(LAYOUTS[seed as usize % 11], rng.below(20) as usize, &mut rng);
        let mut power = |low, high| 10f32.powf(rng.range(low, high));
        let (size, strength) = (power(-9.0, 2.9), power(-40.0, 4.0));
        let mass = MassProperties::sphere(power(-3.9, 8.9), power(-1.9, 3.9)).unwrap();
        let [force, torque, spin, speed] =
            [power(-44.0, 38.0), power(-44.0, 38.0), power(-20.0, 5.9), power(-20.0, 3.9)];
        let dt = power(-5.9, 0.0);
        for engine in &mut craft.engines {
            engine.position *= size;
            engine.max_thrust *= strength;
        }
        let ship = Ship::new(mass, &craft.engines).unwrap();
        let (force, torque) = (rng.direction() * force, rng.direction() * torque);
        let motion = Motion::default().with_spin(Vec3::X * spin).with_velocity(Vec3::Y * speed);
        let input = FlightInput::default().with_aim(rng.direction()).with_stick(rng.direction());
        let burn = FlightController::new().fly(&motion, &ship, input.with_damping(true), force, dt);

        let answers = MODES.map(|mode| ship.allocator().allocate(force, torque, mode).unwrap());
        for answer in answers.iter().chain([burn.unwrap().allocation()]) {
            assert!(answer.force_shortfall().is_finite() && answer.torque_shortfall().is_finite());
            for (engine, throttle) in craft.engines.iter().zip(answer.throttles()) {
                assert!((engine.min_throttle..=1.0).contains(throttle), "seed {seed}");
            }
        }
    }
}

#[test]
fn any_input_that_decodes_can_be_flown() {
    let (mut flight, mut rng, mut flown) = (Flight::new(whole(&lopsided(1, 1.0))), Rng::new(5), 0);
    for _ in 0..500 {
        let bytes = [(); 16].map(|()| [0, 0, 1, 3, 0x80, 0xff][rng.below(6) as usize]);
        if let Ok(input) = postcard::from_bytes::<FlightInput>(&bytes) {
            assert!(flight.tick(input).force().is_finite());
            flown += 1;
        }
    }
    assert!(flown > 30);
    let unusable = FlightInput::default().with_aim(NAN).with_up(NAN).with_stick(NAN);
    assert_eq!(FlightCommand::from(unusable), FlightCommand::default());
}

#[test]
fn input_is_small_and_keeps_its_aim() {
    let mut rng = Rng::new(8);
    for _ in 0..200 {
        let aim = rng.direction();
        let input = FlightInput::default().with_aim(aim).with_stick(aim).with_damping(true);
        let mut buffer = [0; 16];
        let sent = postcard::to_slice(&input, &mut buffer).unwrap();
        let received = FlightCommand::from(postcard::from_bytes::<FlightInput>(sent).unwrap());
        let Turn::Aim(received) = received.turn else { panic!("the aim was lost") };
        assert!(received.normalize_or(Vec3::ZERO).distance(aim).to_degrees() < 0.002);
    }
}

#[test]
fn modules_survive_serialisation_exactly_and_are_checked_on_arrival() {
    let mut buffer = [0; 80];
    for module in lopsided(1, 1.0) {
        let sent = postcard::to_slice(&module, &mut buffer).unwrap();
        assert_eq!(postcard::from_bytes::<Module>(sent), Ok(module));
    }
    let text = serde_json::to_string(&pod(Vec3::X, Vec3::Z, 77.0)).unwrap();
    for (good, bad, message) in [("10.0", "-1.0", "mass must"), ("77.0", "-1.0", "max thrust must")]
    {
        let error = serde_json::from_str::<Module>(&text.replace(good, bad)).unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
    }
}
