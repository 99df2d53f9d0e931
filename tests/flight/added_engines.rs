//! Bolting on another engine must not switch off those that a ship has.

use std::ops::Range;

use backspin::dynamics::MassProperties;
use backspin::flight::{Engine, FlightInput, Ship};
use backspin::math::{Rng, Vec3};

use crate::ships::{Flight, any_engine, cube_of_engines};

fn force(engines: &[Engine], input: FlightInput, gravity: Vec3) -> Vec3 {
    let ship = Ship::new(MassProperties::sphere(1000.0, 1.5).unwrap(), engines).unwrap();
    let burn = Flight { gravity, ..Flight::new(ship) }.tick(input);
    assert!(burn.torque().length() <= 1e-3 + 1e-5 * burn.allocation().fuel());
    burn.force()
}

#[test]
fn canted_main_engine_is_still_used_beside_small_thrusters() {
    for degrees in [3f32, 10.0, 30.0, 44.0] {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let line = Vec3::new(sine, 0.0, cosine);
        let main = Engine::new(line * -4.0, line, 5e4);
        let all = [cube_of_engines(Vec3::splat(400.0)), vec![main]].concat();
        for is_damped in [false, true] {
            let forward = FlightInput::default().with_stick(Vec3::Z).with_damping(is_damped);
            let [alone, helped] = [&[main], &all[..]].map(|it| force(it, forward, Vec3::ZERO));
            println!("{degrees} degrees: {} N alone, {} N helped", alone.z, helped.z);
            assert!(alone.distance(line * 5e4) < 1.0);
            assert!(helped.z >= alone.z && helped.x < alone.x);
        }
    }
}

#[test]
fn ship_that_can_cancel_its_engines_cant_flies_straight() {
    let line = Vec3::new(0.05, 0.0, 1.0).normalize_or(Vec3::Z);
    let engines =
        [cube_of_engines(Vec3::splat(1500.0)), vec![Engine::new(-line, line, 5e4)]].concat();
    let force = force(&engines, FlightInput::default().with_stick(Vec3::Z), Vec3::ZERO);
    assert!(force.distance(Vec3::Z * (5e4 * line.z + 3000.0)) < 1.0);
}

fn check_growing_craft(seeds: Range<u64>) {
    let (mut least_thrust, mut least_lift, mut flown) = ((1.0, 0), (1.0, 0), 0);
    for seed in seeds {
        let mut rng = Rng::new(seed);
        let stick = [Vec3::Z, Vec3::new(0.6, 0.0, 0.8), rng.direction()][seed as usize % 3];
        let (pushing, up) = (FlightInput::default().with_stick(stick), rng.direction());
        let (mut engines, mut thrust, mut lift) = (Vec::new(), 0f32, 0f32);
        for _ in 0..20 {
            let strength = 10f32.powf(rng.range(2.0, 4.5));
            let mut engine = any_engine(&mut rng, strength);
            if rng.chance(0.3) {
                engine.position = engine.direction * -2.0;
            }
            engines.push(engine);
            let now = force(&engines, pushing, Vec3::ZERO).dot(stick);
            if thrust > 1.0 && now / thrust < least_thrust.0 {
                least_thrust = (now / thrust, seed);
            }
            thrust = thrust.max(now);
            let hover = force(&engines, FlightInput::default(), up * -9.81);
            let (now, drift) = (hover.dot(up), hover.reject_from(up).length());
            if lift > 1.0 && now / lift < least_lift.0 {
                least_lift = (now / lift, seed);
            }
            // A craft that falls anyway may give up a newton of lift to cancel seven of drift.
            lift = lift.max(if now > 9800.0 { now } else { now - drift / 7.0 });
        }
        flown += u32::from(thrust > 100.0 && lift > 100.0);
    }
    println!("least shares kept, and their seeds: thrust {least_thrust:?}, lift {least_lift:?}");
    assert!(least_thrust.0 >= 0.75 && least_lift.0 >= 0.9, "{least_thrust:?}, {least_lift:?}");
    assert!(flown > 20);
}

#[test]
fn further_engines_never_cost_a_quarter_of_the_thrust_or_a_tenth_of_the_lift() {
    check_growing_craft(0..60);
}

#[test]
#[ignore = "slow: run in release"]
fn further_engines_never_cost_many_craft_their_thrust_or_lift() {
    check_growing_craft(0..10_000);
}
