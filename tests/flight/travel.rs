//! Flying straight, braking, holding a velocity, arriving and hovering.

use backspin::flight::{FlightCommand, FlightInput, ModuleSet, Ship, Travel, Turn};
use backspin::math::{Quat, Rng, Vec3};

use crate::ships::{Flight, MAIN_ENGINE, lopsided, pod, whole};

fn ahead(travel: Travel) -> FlightCommand {
    FlightCommand::new(Turn::Aim(Vec3::Z), travel)
}

#[test]
fn lopsided_ship_flies_straight_for_a_minute_though_it_loses_an_engine() {
    let modules = lopsided(1, 1.0);
    let mut flight = Flight::new(whole(&modules));
    let aim = Vec3::new(2.0, -1.0, 2.0) / 3.0;
    flight.motion.rotation = Quat::from_rotation_arc(Vec3::Z, aim);
    for tick in 0..3600 {
        if tick == 1800 {
            let damaged = Ship::assemble(&modules, ModuleSet::ALL.without(MAIN_ENGINE)).unwrap();
            let before = flight.ship.mass_properties();
            flight.motion = flight.motion.rebalanced(before, damaged.mass_properties());
            flight.ship = damaged;
        }
        let burn = flight.tick(FlightCommand::new(Turn::Aim(aim), Travel::Thrust(Vec3::Z)));
        assert!(tick < 1800 || burn.throttles()[MAIN_ENGINE] == 0.0);
        assert!(flight.degrees_from(aim) < 0.1);
        let velocity = flight.motion.velocity;
        assert!(velocity.reject_from(aim).length() < 1e-3 * velocity.dot(aim));
    }
    assert!(flight.motion.velocity.dot(aim) > 100.0);
}

#[test]
fn stick_asks_for_that_share_of_the_greatest_force_its_way() {
    let mut rng = Rng::new(3);
    let pods = [(); 64].map(|()| pod(rng.direction() * 2.0, rng.direction(), 500.0));
    let ship = whole(&pods);
    for length in [0.25, 1.0, 7.0_f32] {
        let direction = rng.direction();
        let expected = direction * ship.max_force(direction).unwrap() * length.min(1.0);
        let burn = Flight::new(ship.clone()).tick(ahead(Travel::Thrust(direction * length)));
        assert!(burn.force().distance(expected) < 5e-3 * expected.length());
        assert!(burn.torque().length() < 1e-5 * expected.length());
    }
}

#[test]
fn released_keys_brake_to_a_stop_without_reversing() {
    for (seed, strength, tick_rate) in [(0, 2.0, 60.0), (1, 2.0, 20.0), (2, 1000.0, 20.0)] {
        let mut flight = Flight::new(whole(&lopsided(seed, strength)));
        let start = Vec3::new(3.0, -2.0, 9.0);
        (flight.motion.velocity, flight.dt) = (start, 1.0 / tick_rate);
        for _ in 0..(10.0 * tick_rate) as u32 {
            let before = flight.motion.velocity.length();
            flight.tick(FlightInput::default().with_damping(true));
            assert!(flight.motion.velocity.dot(start) >= 0.0);
            assert!(flight.motion.velocity.length() <= before);
        }
        assert!(flight.motion.velocity.length() < 0.01 * start.length());
    }
}

fn greatest_throttle_step(seed: u64, stick: Vec3, travel: fn(Vec3) -> Travel) -> f32 {
    let (mut flight, mut rng) = (Flight::new(whole(&lopsided(seed, 1.0))), Rng::new(seed));
    let mut tick = || flight.tick(ahead(travel(stick + rng.direction() * 1e-4)));
    let (mut last, mut greatest) = (tick(), 0f32);
    for _ in 0..60 {
        let burn = tick();
        for (now, before) in burn.throttles().iter().zip(last.throttles()) {
            greatest = greatest.max((now - before).abs());
        }
        last = burn;
    }
    greatest
}

#[test]
fn jitter_on_a_held_key_does_not_make_the_engines_chatter() {
    for seed in 0..4 {
        let diagonal = Vec3::new(0.0, -1.0, -1.0) * 0.5f32.sqrt();
        for stick in [Vec3::Z, diagonal, Vec3::new(0.1, -0.3, -0.4)] {
            for travel in [Travel::Thrust, Travel::Damped] {
                let step = greatest_throttle_step(seed, stick, travel);
                assert!(step <= 0.01, "seed {seed}, {:?}: {step}", travel(stick));
            }
        }
    }
}

#[test]
fn damping_cancels_drift_while_the_stick_still_pushes() {
    let mut flight = Flight::new(whole(&lopsided(2, 2.0)));
    flight.motion.velocity = Vec3::X * 5.0;
    flight.hold(ahead(Travel::Damped(Vec3::Z)), 1.0);
    assert!(flight.motion.velocity.z > 3.0);
    flight.hold(ahead(Travel::Damped(Vec3::Z)), 6.0);
    let velocity = flight.motion.velocity;
    assert!(velocity.reject_from(Vec3::Z).length() < 1e-3 * velocity.z);
}

#[test]
fn velocity_is_held_through_a_turn() {
    let velocity = Vec3::new(2.0, 1.0, -3.0);
    let mut flight = Flight::new(whole(&lopsided(5, 4.0)));
    flight.hold(FlightCommand::new(Turn::Aim(Vec3::X), Travel::Velocity(velocity)), 5.0);
    assert!(flight.motion.velocity.distance(velocity) < 1e-3);
}

#[test]
fn ship_arrives_at_a_point_without_passing_it_or_speeding() {
    let down = Vec3::new(0.0, -9.81, 0.0);
    for (strength, gravity) in [(3.0, Vec3::ZERO), (15.0, down), (300.0, down)] {
        let (point, max_speed) = (Vec3::new(10.0, -30.0, 20.0), 12.0);
        let mut flight = Flight::new(whole(&lopsided(7, strength)));
        (flight.gravity, flight.dt) = (gravity, 1.0 / 30.0);
        let way = (point - flight.center()).normalize_or(Vec3::ZERO);
        for _ in 0..12 * 30 {
            flight.tick(ahead(Travel::To { point: point.into(), max_speed }));
            assert!((flight.center() - point).dot(way) < 0.01);
            assert!(flight.motion.velocity.length() < 1.001 * max_speed);
        }
        assert!(flight.center().distance(point) < 0.05, "strength {strength}");
    }
}

#[test]
fn ship_keeps_its_height_at_full_thrust_under_gravity() {
    let mut flight = Flight::new(whole(&lopsided(3, 15.0)));
    flight.gravity = Vec3::new(0.0, -9.81, 0.0);
    flight.hold(ahead(Travel::Thrust(Vec3::Z)), 2.0);
    assert!(flight.motion.position.y.abs() < 1e-3);
    assert!(flight.motion.velocity.z > 20.0);
}

#[test]
fn ship_too_weak_to_hover_lifts_all_it_can_and_stays_level() {
    let mut flight = Flight::new(whole(&lopsided(3, 1.0)));
    flight.gravity = Vec3::new(0.0, -9.81, 0.0);
    let most = flight.ship.max_force(Vec3::Y).unwrap();
    let weight = 9.81 * flight.ship.mass_properties().mass();
    let burn = flight.tick(FlightCommand::default());
    assert!(burn.force().distance(Vec3::Y * most) < 1e-4 * most);
    assert!((burn.allocation().force_shortfall().y - (weight - most)).abs() < 1e-4 * weight);
    assert!(flight.motion.spin.length() < 1e-6);
}

#[test]
fn hard_turn_does_not_cut_the_thrust() {
    let mut flight = Flight::new(whole(&lopsided(0, 1.0)));
    let most = flight.ship.max_force(Vec3::Z).unwrap();
    for _ in 0..120 {
        let burn = flight.tick(FlightInput::default().with_aim(-Vec3::X).with_stick(Vec3::Z));
        assert!(burn.allocation().force().z >= 0.099 * most);
    }
}
