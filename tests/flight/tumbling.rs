//! Ships that have lost most of their thrusters must not spin themselves up.

use std::f32::consts::TAU;
use std::ops::Range;

use backspin::flight::{Engine, FlightCommand, FlightInput, ModuleSet, Ship, Travel, Turn};
use backspin::math::{Rng, Vec3};

use crate::ships::{Flight, MAIN_ENGINE, lopsided, refitted};

/// A ship of any strength with 0 to 24 of its engines left. One in four has gimbals or reverses.
fn wreck(seed: u64, rng: &mut Rng) -> Ship {
    let fit = |engine: Engine| match seed % 8 {
        6 => engine.with_min_throttle(-1.0),
        7 if engine.max_thrust.to_bits().is_multiple_of(3) => engine.with_gimbal(0.2),
        _ => engine,
    };
    let modules = refitted(&lopsided(seed, 10f32.powf(rng.range(0.0, 2.0))), fit);
    let (mut attached, left) = (ModuleSet::ALL, seed as usize % 25);
    while attached.select(&modules).count() > MAIN_ENGINE + left {
        attached = attached.without(MAIN_ENGINE + rng.below(26) as usize);
    }
    Ship::assemble(&modules, attached).unwrap()
}

fn check_aiming(seeds: Range<u64>, seconds: u32) {
    let mut fastest = (0.0, 0);
    for seed in seeds {
        let mut rng = Rng::new(seed);
        let mut flight = Flight::new(wreck(seed, &mut rng));
        flight.gravity = if seed % 3 == 2 { Vec3::Y * -9.81 } else { Vec3::ZERO };
        let mut input = FlightInput::default().with_aim(rng.direction());
        for tick in 0..60 * seconds {
            if seed % 3 != 0 && tick % 120 == 0 {
                input = input.with_aim(rng.direction()).with_stick(rng.direction());
                input = input.with_up(Vec3::Y * rng.below(2) as f32).with_damping(rng.chance(0.5));
            }
            flight.tick(input);
            if flight.motion.spin.length() > fastest.0 {
                fastest = (flight.motion.spin.length(), seed);
            }
        }
    }
    println!("fastest spin, and its seed: {fastest:?}");
    assert!(fastest.0 < TAU, "{fastest:?}");
}

#[test]
fn wreck_that_chases_its_aim_stays_under_a_turn_a_second() {
    check_aiming(0..25, 4);
}

#[test]
#[ignore = "slow: run in release"]
fn many_wrecks_stay_under_a_turn_a_second() {
    check_aiming(0..400, 20);
}

fn energy(flight: &Flight) -> f32 {
    let spin = flight.motion.rotation.inverse() * flight.motion.spin;
    0.5 * spin.dot(flight.ship.mass_properties().inertia() * spin)
}

fn check_stopping(seeds: Range<u64>) {
    let (mut greatest, mut stopped, count) = ((0.0, 0), 0, seeds.end - seeds.start);
    for seed in seeds {
        let mut rng = Rng::new(seed);
        let mut flight = Flight::new(wreck(seed, &mut rng));
        flight.motion.spin = rng.direction() * rng.range(0.1, 8.0);
        flight.gravity = if seed % 3 == 2 { Vec3::Y * -9.81 } else { Vec3::ZERO };
        let stick = if seed % 3 == 0 { Vec3::ZERO } else { rng.direction() };
        let start = energy(&flight);
        for _ in 0..120 {
            let before = energy(&flight);
            flight.tick(FlightCommand::new(Turn::Spin(Vec3::ZERO), Travel::Thrust(stick)));
            let gain = (energy(&flight) - before) / start;
            if gain > greatest.0 {
                greatest = (gain, seed);
            }
        }
        stopped += u64::from(energy(&flight) < 0.5 * start);
    }
    println!("greatest gain in a tick, and its seed: {greatest:?}; {stopped} of {count} lost half");
    // The integrator's own rounding moves the energy of a free tumble by a few millionths.
    assert!(greatest.0 < 1e-5, "{greatest:?}");
    assert!(stopped > count / 2);
}

#[test]
fn stopping_a_spin_never_adds_energy() {
    check_stopping(0..50);
}

#[test]
#[ignore = "slow: run in release"]
fn stopping_a_spin_never_adds_energy_to_many_wrecks() {
    check_stopping(0..5000);
}
