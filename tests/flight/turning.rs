//! Attitude control.

use std::ops::Range;

use backspin::flight::{FlightCommand, FlightController, Travel, Turn};
use backspin::math::{Quat, Rng, Vec3};

use crate::ships::{Flight, lopsided, whole};

fn turning(turn: Turn) -> FlightCommand {
    FlightCommand::new(turn, Travel::Thrust(Vec3::ZERO))
}

/// Turns the nose `degrees` about `axis`, and checks the overshoot and the time taken.
fn check_turn(mut flight: Flight, axis: Vec3, degrees: f32, stick: Vec3, label: &str) {
    let angle = degrees.to_radians();
    let aim =
        if degrees == 180.0 { -Vec3::Z } else { Quat::from_axis_angle(axis, angle) * Vec3::Z };
    // Flat out for part of the way, and flat out the other way for the rest.
    let [start, stop] = [axis, -axis].map(|it| flight.ship.max_angular_acceleration(it).unwrap());
    let bang_bang = (2.0 * angle * (1.0 / start + 1.0 / stop)).sqrt();
    let deadline = 1.5 * bang_bang + 1.0;

    let (mut nearest, mut overshoot, mut settled) = (degrees, 0f32, 0.0);
    for tick in 1..((deadline + 1.0) / flight.dt) as u32 {
        flight.tick(FlightCommand::new(Turn::Aim(aim), Travel::Thrust(stick)));
        let error = flight.degrees_from(aim);
        nearest = nearest.min(error);
        // How far the nose has gone past the aim, or has drawn away from it again.
        let past = aim.cross(flight.nose()).dot(axis).asin().to_degrees();
        overshoot = overshoot.max(error - nearest).max(if error < 45.0 { past } else { 0.0 });
        if error > 0.5 {
            settled = (tick + 1) as f32 * flight.dt;
        }
    }
    assert!(overshoot < 2.0, "{label}: overshoots by {overshoot} degrees");
    assert!(settled <= deadline, "{label}: takes {settled} s, over {deadline}");
}

fn check_turns(seeds: Range<u64>, strengths: &[f32], tick_rate: f32, stick: Vec3) {
    for (seed, &strength) in seeds.flat_map(|seed| strengths.iter().map(move |it| (seed, it))) {
        let (sine, cosine) = Rng::new(seed).range(0.0, 6.3).sin_cos();
        let tilted = Vec3::new(cosine, sine, 0.0);
        for (axis, degrees) in [(tilted, 10.0), (tilted, 90.0), (Vec3::Y, 180.0)] {
            let mut flight = Flight::new(whole(&lopsided(seed, strength)));
            flight.dt = 1.0 / tick_rate;
            let label = format!("seed {seed}, strength {strength}, {degrees} deg, {tick_rate} Hz");
            check_turn(flight, axis, degrees, stick, &label);
        }
    }
}

#[test]
fn strong_and_weak_ships_turn_promptly_without_overshoot() {
    check_turns(0..2, &[0.2, 100.0], 60.0, Vec3::ZERO);
    check_turns(2..3, &[1.0, 100.0], 20.0, Vec3::Z);
}

#[test]
#[ignore = "slow: run in release"]
fn many_ships_turn_promptly_without_overshoot_at_every_tick_rate() {
    for tick_rate in [20.0, 60.0, 240.0] {
        for stick in [Vec3::ZERO, Vec3::Z] {
            check_turns(0..12, &[0.01, 0.1, 1.0, 10.0, 1000.0], tick_rate, stick);
        }
    }
}

#[test]
fn ship_takes_a_whole_orientation_from_a_tumble() {
    let goal = Quat::from_axis_angle(Vec3::new(1.0, -2.0, 3.0), 2.8);
    let mut flight = Flight::new(whole(&lopsided(1, 3.0)));
    flight.motion.spin = Vec3::new(2.0, -1.0, 3.0);
    flight.hold(turning(Turn::Orient(goal)), 7.0);
    assert!(flight.motion.rotation.angle_between(goal) < 1e-4);
    assert!(flight.motion.spin.length() < 1e-3);
}

#[test]
fn roll_is_levelled_only_when_up_is_given() {
    let banked = Quat::from_axis_angle(Vec3::Z, 1.0);
    let mut flight = Flight::new(whole(&lopsided(2, 5.0)));
    flight.motion.rotation = banked;
    flight.hold(turning(Turn::Aim(Vec3::Z)), 0.5);
    flight.hold(turning(Turn::AimUpright { aim: Vec3::Z, up: Vec3::Z }), 0.5);
    assert!(flight.motion.rotation.angle_between(banked) < 1e-5);

    flight.hold(turning(Turn::AimUpright { aim: Vec3::X, up: Vec3::new(5.0, 2.0, 0.0) }), 4.0);
    assert!(flight.degrees_from(Vec3::X) < 0.01);
    assert!((flight.motion.rotation * Vec3::Y).distance(Vec3::Y) < 1e-4);
}

#[test]
fn ship_holds_a_spin_about_any_axis() {
    let spin = Vec3::new(0.3, 0.4, -0.2);
    let mut flight = Flight::new(whole(&lopsided(3, 2.0)));
    flight.hold(turning(Turn::Spin(spin)), 2.0);
    assert!(flight.motion.spin.distance(spin) < 1e-3);
}

#[test]
fn nose_can_be_any_axis() {
    let mut flight = Flight::new(whole(&lopsided(4, 5.0)));
    flight.controller = FlightController::new().with_axes(-Vec3::X, Vec3::Z);
    flight.hold(turning(Turn::AimUpright { aim: Vec3::Y, up: Vec3::X }), 4.0);
    assert!((flight.motion.rotation * -Vec3::X).distance(Vec3::Y) < 1e-4);
    assert!((flight.motion.rotation * Vec3::Z).distance(Vec3::X) < 1e-4);
}

#[test]
fn small_turn_follows_the_critically_damped_response_of_its_gains() {
    let (start, frequency) = (0.02, 2.0);
    let mut flight = Flight::new(whole(&lopsided(5, 100.0)));
    flight.controller = FlightController::new().with_gains(frequency * frequency, 2.0 * frequency);
    flight.dt = 1.0 / 240.0;
    let aim = Quat::from_axis_angle(Vec3::Y, start) * Vec3::Z;
    flight.hold(turning(Turn::Aim(aim)), 1.0);
    let expected = start * (1.0 + frequency) * (-frequency).exp();
    assert!((flight.degrees_from(aim).to_radians() / expected - 1.0).abs() < 0.02);
}

#[test]
fn gains_too_high_for_the_tick_rate_stay_stable() {
    let mut flight = Flight::new(whole(&lopsided(6, 1000.0)));
    flight.controller = FlightController::new().with_gains(1e6, 1e3);
    flight.dt = 1.0 / 20.0;
    check_turn(flight, Vec3::X, 90.0, Vec3::ZERO, "high gains");
}
