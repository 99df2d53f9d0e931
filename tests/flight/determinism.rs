//! The same bits from the same ship, in little memory.

use backspin::dynamics::Motion;
use backspin::flight::{FlightController, FlightInput, ModuleSet, Ship};
use backspin::math::{Digest, Rng, Vec3};

use crate::ships::{Flight, lopsided, pod, whole};

#[test]
fn battered_ship_flies_the_recorded_course() {
    let (modules, mut rng, mut attached) = (lopsided(1, 4.0), Rng::new(2), ModuleSet::ALL);
    let (mut flight, mut digest) = (Flight::new(whole(&modules)), Digest::new());
    flight.gravity = Vec3::Y * -1.6;
    for _ in 0..40 {
        attached = attached.without(1 + rng.below(29) as usize);
        flight.ship = Ship::assemble(&modules, attached).unwrap();
        let input = FlightInput::default().with_aim(rng.direction()).with_up(Vec3::Y);
        let input = input.with_stick(rng.direction()).with_damping(rng.chance(0.5));
        for _ in 0..5 {
            for &throttle in flight.tick(input).throttles() {
                digest.write_f32(throttle);
            }
        }
    }
    assert_eq!(digest.finish(), 18_158_120_368_615_369_558);
}

#[test]
fn largest_ship_flies_on_a_small_stack() {
    let mut rng = Rng::new(4);
    let modules = vec![(); 128].into_iter().map(|()| pod(rng.direction(), rng.direction(), 900.0));
    let modules: Vec<_> = modules.collect();
    let tick = move || {
        let input = FlightInput::default().with_aim(Vec3::X).with_stick(Vec3::Z);
        FlightController::new().fly(&Motion::default(), &whole(&modules), input, -Vec3::Y, 0.02)
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(tick).unwrap();
    assert!(thread.join().unwrap().unwrap().allocation().force().z > 0.0);
}
