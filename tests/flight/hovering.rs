//! Craft that hold their height while they tilt and turn.

use backspin::dynamics::MassProperties;
use backspin::flight::{Engine, FlightCommand, Ship, Travel, Turn};
use backspin::math::{Quat, Rng, Vec3};

use crate::ships::{Flight, any_engine, cube_of_engines};

const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

fn hovering(mass: MassProperties, engines: &[Engine]) -> Flight {
    Flight { gravity: GRAVITY, ..Flight::new(Ship::new(mass, engines).unwrap()) }
}

/// The furthest that the craft gets from its first height, in metres.
fn turn(flight: &mut Flight, turn: Turn, seconds: u32) -> f64 {
    let heights = (0..60 * seconds).map(|_| {
        flight.tick(FlightCommand::new(turn, Travel::Thrust(Vec3::ZERO)));
        flight.motion.position.y.abs()
    });
    heights.fold(0.0, f64::max)
}

#[test]
fn lander_holds_its_height_while_it_tilts_and_turns_hard() {
    for side_thrust in [0.0, 10.0, 100.0, 400.0] {
        let mut engines = vec![Engine::new(-Vec3::Y, Vec3::Y, 3.0 * 9810.0)];
        for arm in [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z] {
            for sign in [1.0, -1.0] {
                engines.push(Engine::new(arm * 1.5, Vec3::Y * sign, 400.0));
                engines.push(Engine::new(arm * 1.5, arm.cross(Vec3::Y) * sign, side_thrust));
            }
        }
        let mut flight = hovering(MassProperties::sphere(1000.0, 1.5).unwrap(), &engines);
        let tilt = Quat::from_axis_angle(Vec3::X, 10f32.to_radians());
        let mut strayed = turn(&mut flight, Turn::Aim(tilt * Vec3::Z), 5);
        assert!(flight.degrees_from(tilt * Vec3::Z) < 0.1);

        let about = Quat::from_axis_angle(Vec3::Y, 2.5) * tilt * Vec3::Z;
        strayed = strayed.max(turn(&mut flight, Turn::AimUpright { aim: about, up: Vec3::Y }, 25));
        println!("side thrusters of {side_thrust} N: {strayed} m");
        assert!(strayed < 0.05);
        assert!(side_thrust == 0.0 || flight.degrees_from(about) < 0.5);
    }
}

#[test]
fn quadcopter_yaws_without_climbing() {
    for lift in [1.3, 2.0, 5.0, 20.0] {
        let rotor = |(arm, way): (Vec3, f32)| {
            let lean = Quat::from_axis_angle(arm, way * 6f32.to_radians());
            Engine::new(arm * 0.6, lean * Vec3::Y, lift * 8.0 * 9.81 / 4.0)
        };
        let rotors =
            [(Vec3::X, 1.0), (Vec3::Z, -1.0), (-Vec3::X, 1.0), (-Vec3::Z, -1.0)].map(rotor);
        let mut flight =
            hovering(MassProperties::cuboid(8.0, Vec3::new(0.4, 0.1, 0.4)).unwrap(), &rotors);
        let mut strayed = turn(&mut flight, Turn::AimUpright { aim: Vec3::X, up: Vec3::Y }, 5);
        assert!(flight.degrees_from(Vec3::X) < 0.1, "lift {lift}");

        let aim = Vec3::new(0.0, -0.3, -1.0);
        strayed = strayed.max(turn(&mut flight, Turn::AimUpright { aim, up: Vec3::Y }, 5));
        println!("lift of {lift} times its weight: {strayed} m");
        assert!(strayed < 0.05 && flight.degrees_from(aim) < 0.1, "lift {lift}");
    }
}

#[test]
fn any_craft_with_lift_to_spare_holds_its_height_through_a_turn() {
    for seed in 0..8 {
        let mut rng = Rng::new(seed);
        let mut engines = cube_of_engines(Vec3::splat(rng.range(200.0, 900.0)));
        let line = Vec3::Y + rng.direction() * 0.2;
        engines.push(Engine::new(-line, line, 2.5e4));
        engines.extend([(); 4].map(|()| any_engine(&mut rng, 3000.0)));
        let mut flight = hovering(MassProperties::sphere(1000.0, 1.5).unwrap(), &engines);
        let aim = rng.direction() * Vec3::new(1.0, 0.2, 1.0);
        let strayed = turn(&mut flight, Turn::AimUpright { aim, up: Vec3::Y }, 6);
        assert!(strayed < 0.05 && flight.degrees_from(aim) < 0.5, "seed {seed}: {strayed} m");
    }
}

#[test]
fn lander_on_its_back_rights_itself_and_then_stops_falling() {
    let engines = [cube_of_engines(Vec3::splat(600.0)), vec![Engine::new(-Vec3::Y, Vec3::Y, 3e4)]];
    let mut flight = hovering(MassProperties::sphere(1000.0, 1.5).unwrap(), &engines.concat());
    flight.motion.rotation = Quat::from_axis_angle(Vec3::X, 3.0);
    flight.hold(FlightCommand::new(Turn::Orient(Quat::IDENTITY), Travel::Damped(Vec3::ZERO)), 8.0);
    assert!(flight.degrees_from(Vec3::Z) < 0.1 && flight.motion.velocity.y.abs() < 0.01);
}
