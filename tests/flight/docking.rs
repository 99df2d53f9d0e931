//! Arriving at goals that move, and landing from awkward starts.

use backspin::dynamics::{Forces, MassProperties, Motion, integrate};
use backspin::flight::{Engine, FlightCommand, Ship, Travel, Turn};
use backspin::math::{Pose, Quat, Rng, Vec3};

use crate::ships::{Flight, cube_of_engines, lopsided, whole};

/// Docks from `distance` at a port on a station that moves at 20 m/s and turns at 0.3 rad/s.
fn check_docking(seed: u64, strength: f32, distance: f32) {
    let mut rng = Rng::new(seed);
    let station_center = Vec3::new(1.0, -2.0, 0.5);
    let station = MassProperties::combine([(
        Pose::at(station_center),
        MassProperties::sphere(1e6, 9.0).unwrap(),
    )])
    .unwrap();
    let mut host =
        Motion::REST.with_velocity(rng.direction() * 20.0).with_spin(rng.direction() * 0.3);
    let port = Pose::new(rng.direction() * 10.0, Quat::from_scaled_axis(rng.direction() * 2.0));
    let hatch = Pose::new(Vec3::Z * 3.0, Quat::from_axis_angle(Vec3::Y, 1.0));
    let mut flight = Flight::new(whole(&lopsided(seed, strength)));
    (flight.motion.position, flight.dt) = ((rng.direction() * distance).into(), 1.0 / 30.0);

    let velocity_of =
        |motion: &Motion, arm: Vec3| motion.velocity + motion.spin.cross(motion.rotation * arm);
    let (mut nearest, mut rebound, mut arrived, mut misses) = (f32::INFINITY, 0f32, 0.0, [0.0; 3]);
    for tick in 1..=60 * 30 {
        flight.tick(FlightCommand::dock(&flight.ship, hatch, &host, station_center, port, 60.0));
        host = integrate(&host, &station, &Forces::NONE, flight.dt).unwrap();
        let (ship, center) = (flight.motion, flight.ship.mass_properties().center());
        let gap =
            ship.pose().to_world(hatch.position).distance(host.pose().to_world(port.position));
        let angle = (ship.rotation * hatch.rotation).angle_between(host.rotation * port.rotation);
        let slip = velocity_of(&ship, hatch.position - center)
            .distance(velocity_of(&host, port.position - station_center));
        misses = [gap, angle.to_degrees(), slip];
        if gap > 0.05 || misses[1] > 0.5 || slip > 0.1 {
            arrived = tick as f32 * flight.dt;
        }
        // By now it has matched the station's speed, and any step back is an overshoot.
        if tick as f32 * flight.dt > 2.0 * 20.0 / strength {
            nearest = nearest.min(gap);
            rebound = rebound.max(if nearest < 10.0 { gap - nearest } else { 0.0 });
        }
    }
    let label = format!("seed {seed}, strength {strength}, {distance} m");
    println!(
        "{label}: in {arrived} s, to {misses:?} m, degrees and m/s, after a rebound of {rebound} m"
    );
    assert!(arrived < 55.0 && rebound < 0.05, "{label}");
}

#[test]
fn ship_docks_at_a_port_that_moves_and_turns() {
    check_docking(0, 5.0, 50.0);
    check_docking(1, 8.0, 500.0);
}

#[test]
#[ignore = "slow: run in release"]
fn many_ships_dock_at_ports_that_move_and_turn() {
    for (seed, strength) in (0..60).zip([4.0, 10.0, 100.0].into_iter().cycle()) {
        [50.0, 500.0].into_iter().for_each(|distance| check_docking(seed, strength, distance));
    }
}

#[test]
fn lander_with_weak_side_thrusters_neither_sinks_below_its_goal_nor_swings_past_it() {
    let mut engines = cube_of_engines(Vec3::splat(100.0));
    engines.push(Engine::new(-Vec3::Y, Vec3::Y, 1.5 * 400.0 * 9.81 - 200.0));
    for velocity in
        [Vec3::new(6.0, -15.0, 0.0), Vec3::new(-3.0, -25.0, 4.0), Vec3::new(6.0, 10.0, 0.0)]
    {
        let mut flight =
            Flight::new(Ship::new(MassProperties::sphere(400.0, 1.0).unwrap(), &engines).unwrap());
        (flight.motion, flight.gravity) =
            (Motion::at(Vec3::Y * 80.0).with_velocity(velocity), Vec3::Y * -9.81);
        flight.dt = 1.0 / 30.0;
        let landing = Travel::To { point: Vec3::ZERO.into(), max_speed: 30.0 };
        let (mut lowest, mut out, mut back) = (0f32, 0f32, 0f32);
        for _ in 0..45 * 30 {
            flight.tick(FlightCommand::new(Turn::Orient(Quat::IDENTITY), landing));
            let sideways = flight.center().x * velocity.x.signum();
            (lowest, out, back) =
                (lowest.min(flight.center().y), out.max(sideways), back.min(sideways));
        }
        let (miss, speed) = (flight.center().length(), flight.motion.velocity.length());
        println!(
            "from {velocity:?}: lowest {lowest}, out {out}, back {back}, miss {miss} m at {speed} m/s"
        );
        // It cannot stop its drift in less than v² / 2a, at 0.5 m/s².
        assert!(lowest > -0.05 && out < 1.01 * velocity.x * velocity.x && back > -0.05);
        assert!(miss < 0.05 && speed < 0.1 && flight.degrees_from(Vec3::Z) < 0.5);
    }
}

#[test]
fn strong_axis_brakes_in_time_while_a_weak_one_is_still_sliding() {
    let engines = cube_of_engines(Vec3::new(100.0, 100.0, 1000.0));
    let mut flight =
        Flight::new(Ship::new(MassProperties::sphere(400.0, 1.0).unwrap(), &engines).unwrap());
    (flight.motion, flight.dt) =
        (Motion::at(Vec3::Z * 80.0).with_velocity(Vec3::new(6.0, 0.0, -15.0)), 0.05);
    for _ in 0..45 * 20 {
        flight.tick(FlightCommand::new(
            Turn::Aim(Vec3::Z),
            Travel::To { point: Vec3::ZERO.into(), max_speed: 30.0 },
        ));
        assert!(flight.center().z > -0.05);
    }
    assert!(flight.center().length() < 0.05);
}

#[test]
fn ship_that_turns_its_strong_engine_away_on_the_way_does_not_overshoot() {
    let engines =
        [cube_of_engines(Vec3::splat(300.0)), vec![Engine::new(-Vec3::Z, Vec3::Z, 2e4)]].concat();
    let mut flight =
        Flight::new(Ship::new(MassProperties::sphere(400.0, 3.0).unwrap(), &engines).unwrap());
    (flight.motion, flight.dt) = (Motion::at(Vec3::Z * 5.0).with_velocity(Vec3::Z * -3.0), 0.05);
    for _ in 0..15 * 20 {
        flight.tick(FlightCommand::new(
            Turn::Aim(-Vec3::Z),
            Travel::To { point: Vec3::ZERO.into(), max_speed: 30.0 },
        ));
        assert!(flight.center().z > -0.05);
    }
    assert!(flight.center().length() < 0.05);
}
