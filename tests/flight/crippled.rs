//! Ships that lack some axes.

use backspin::dynamics::{MassProperties, Motion};
use backspin::flight::{
    Axis, Engine, FlightCommand, FlightController, FlightInput, Mode, Ship, Travel, Turn,
};
use backspin::math::{Quat, Rng, Vec3};

use crate::craft::{Craft, LAYOUTS};
use crate::ships::Flight;

fn ship_with(engines: &[Engine]) -> Ship {
    Ship::new(MassProperties::cuboid(200.0, Vec3::new(1.0, 0.5, 2.0)).unwrap(), engines).unwrap()
}

/// Two opposed pairs of engines that give a pure torque either way about `arm x direction`.
fn couples(arm: Vec3, direction: Vec3) -> Vec<Engine> {
    let signs = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    signs.map(|(end, way)| Engine::new(arm * end, direction * way, 150.0)).to_vec()
}

fn main_engine() -> Engine {
    Engine::new(Vec3::Z * -2.0, Vec3::Z, 1000.0)
}

#[test]
fn ship_without_engines_coasts_and_reports_all_as_shortfall() {
    let mut flight = Flight::new(ship_with(&[]));
    assert_eq!(flight.ship.authority().uncontrolled().count(), 6);
    let burn = flight.tick(FlightInput::default().with_aim(Vec3::X).with_stick(Vec3::Z));
    assert!(burn.throttles().is_empty());
    assert_eq!(flight.motion, Motion::at(Vec3::ZERO));
    assert!(burn.allocation().force_shortfall().z > 0.0);
    assert!(burn.allocation().torque_shortfall().y > 0.0);
}

#[test]
fn single_engine_pushes_ahead_whatever_else_is_asked_and_never_fires_backwards() {
    let mut flight = Flight::new(ship_with(&[main_engine()]));
    let aiming = FlightInput::default().with_aim(Vec3::X);
    assert_eq!(flight.tick(aiming.with_stick(Vec3::Z)).throttles(), [1.0]);
    assert!(flight.tick(aiming.with_stick(Vec3::X + Vec3::Z)).force().z > 400.0);
    let astern = flight.tick(aiming.with_stick(-Vec3::Z));
    assert_eq!(astern.throttles(), [0.0]);
    assert!(astern.allocation().force_shortfall().z < 0.0);
}

#[test]
fn off_centre_engine_fires_only_if_the_fallback_allows_a_tumble() {
    let mut flight =
        Flight::new(ship_with(&[Engine::new(Vec3::new(0.5, 0.0, -2.0), Vec3::Z, 90.0)]));
    let forward = FlightInput::default().with_stick(Vec3::Z);
    assert_eq!(flight.tick(forward).throttles(), [0.0]);
    flight.controller = FlightController::new().with_fallback(Mode::Closest);
    assert_eq!(flight.tick(forward).throttles(), [1.0]);
}

#[test]
fn twin_engines_steer_by_unequal_thrust() {
    let engines = [-1.0, 0.6].map(|x| Engine::new(Vec3::new(x, 0.0, -2.0), Vec3::Z, 400.0));
    for stick in [0.0, 0.05, 1.0] {
        let mut flight = Flight::new(ship_with(&engines));
        for _ in 0..5 * 60 {
            flight.tick(FlightInput::default().with_aim(Vec3::X).with_stick(Vec3::Z * stick));
            assert!(flight.nose().z > -0.01, "it overshoots");
        }
        assert!(flight.degrees_from(Vec3::X) < 0.1);
    }
}

#[test]
fn ship_that_cannot_roll_still_aims_while_it_rolls() {
    let mut engines = [couples(Vec3::Z * 2.0, Vec3::X), couples(Vec3::Z * 2.0, Vec3::Y)].concat();
    engines.push(main_engine());
    let mut flight = Flight::new(ship_with(&engines));
    let uncontrolled: Vec<Axis> = flight.ship.authority().uncontrolled().collect();
    assert_eq!(uncontrolled, [Axis::ForceZ, Axis::TorqueZ]);

    flight.motion.spin = Vec3::Z * 0.5;
    let aim = Vec3::new(0.6, 0.8, 0.0);
    let command = FlightCommand::new(Turn::Aim(aim), Travel::Thrust(Vec3::Z));
    flight.hold(command, 5.0);
    assert!(flight.degrees_from(aim) < 0.1);
    let burn = flight.tick(command);
    assert!(burn.force().dot(aim) > 999.0);
    assert!(burn.allocation().torque_shortfall().z.abs() > 1.0);
}

#[test]
fn ship_with_one_turning_axis_turns_about_by_it() {
    for direction in [Vec3::X, Vec3::Y] {
        let mut flight = Flight::new(ship_with(&couples(Vec3::Z * 2.0, direction)));
        flight.hold(FlightInput::default().with_aim(-Vec3::Z).into(), 5.0);
        assert!(flight.degrees_from(-Vec3::Z) < 0.1);
    }
}

#[test]
fn ship_that_only_yaws_gets_as_near_to_its_aim_as_it_can() {
    let mut flight = Flight::new(ship_with(&couples(Vec3::Z * 2.0, Vec3::X)));
    let aim = Quat::from_axis_angle(Vec3::Z, 20f32.to_radians()) * Vec3::X;
    flight.hold(FlightInput::default().with_aim(aim).into(), 8.0);
    assert!((flight.degrees_from(aim) - 20.0).abs() < 0.5, "{}", flight.degrees_from(aim));
}

#[test]
fn ship_does_not_start_a_turn_that_it_could_not_stop() {
    let mut flight = Flight::new(ship_with(&[Engine::new(Vec3::Z * 2.0, Vec3::X, 100.0)]));
    let burn = flight.tick(FlightInput::default().with_aim(Vec3::X));
    assert_eq!(burn.throttles(), [0.0]);
    assert!(burn.allocation().torque_shortfall().y > 0.0);
}

#[test]
fn any_few_engines_stay_within_their_throttles_under_any_input() {
    for seed in 0..132 {
        let mut rng = Rng::new(seed);
        let craft = Craft::new(LAYOUTS[seed as usize % 11], seed as usize % 6, &mut rng);
        let mut flight = Flight::new(ship_with(&craft.engines));
        for _ in 0..10 {
            let input =
                FlightInput::default().with_aim(rng.direction()).with_stick(rng.direction());
            let burn = flight.tick(input.with_damping(rng.chance(0.5)));
            for (engine, throttle) in craft.engines.iter().zip(burn.throttles()) {
                assert!((engine.min_throttle..=1.0).contains(throttle));
            }
        }
    }
}
