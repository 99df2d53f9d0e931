//! The flight controller, on any craft under any command.
//!
//! Each burn must keep every engine's limits. With engines that respond at once, it must also keep the
//! limit on power, and a ship that is told to stop turning must get no torque that speeds its spin.

#![no_main]

use backspin::dynamics::{MassProperties, Motion, integrate};
use backspin::flight::{FlightCommand, FlightController, Ship, Spool, Travel, Turn};
use backspin::math::Vec3;
use backspin_fuzz::draw::Draw;
use backspin_fuzz::{craft, show};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

fn check(draw: &mut Draw) {
    let (spool_time, limit) = (draw.pick(&[0.0, 0.0, 0.3, 4.0]), craft::power_limit(draw));
    let size = Vec3::new(draw.mostly(1.0, 0.2, 5.0), draw.mostly(0.5, 0.2, 5.0), 2.0);
    let mass = MassProperties::cuboid(draw.mostly(500.0, 10.0, 1e5), size).unwrap();
    let gravity = if draw.one_in(3) { draw.vector(10.0) } else { Vec3::ZERO };
    let dt = 1.0 / draw.pick(&[60.0, 20.0, 240.0]);
    let mut motion = Motion::REST.with_rotation(draw.rotation());
    (motion.velocity, motion.spin) = (draw.vector(50.0), draw.vector(4.0));
    let commands = [(); 3].map(|()| command(draw));
    let most = draw.pick(&[4, 12, 32, 128]);
    let engines =
        draw.list(most, |draw| craft::engine(draw).with_spool_time(draw.pick(&[spool_time, 0.0])));
    show(&(&engines, limit, mass, gravity, dt, motion, commands));

    let mut ship = Ship::new(mass, &engines).unwrap();
    ship.set_power_limit(limit).unwrap();
    let (mut spool, mut last) = (Spool::default(), vec![0.0; engines.len()]);
    for (command, is_valid) in commands.into_iter().flat_map(|it| [it; 2]) {
        ship.set_spool(spool);
        let burn = match FlightController::new().fly(&motion, &ship, command, gravity, dt) {
            Ok(burn) => burn,
            Err(error) if is_valid => panic!("{error}"),
            Err(_) => continue,
        };
        let answer = burn.allocation();
        craft::check_answer(&engines, answer);
        for ((engine, now), before) in engines.iter().zip(burn.throttles()).zip(&last) {
            assert!((now - before).abs() <= dt / engine.spool_time + 1e-3, "{before} to {now}");
        }
        if spool_time == 0.0 {
            assert!(answer.power() <= limit * 1.0001 + 1e-3, "it draws {}", answer.power());
            let thrusts =
                engines.iter().zip(burn.throttles()).map(|(it, by)| it.max_thrust * by.abs());
            // A torque of a thousandth of the thrust is worth a newton of lift.
            let stray =
                1e-2 + 1e-3 * thrusts.sum::<f32>() + 1e-6 * answer.force_shortfall().length();
            let is_speeding = burn.torque().dot(motion.spin) > stray * motion.spin.length();
            assert!(!(is_speeding && command.turn == Turn::Spin(Vec3::ZERO)), "{burn:?}");
        }
        (spool, last) = (burn.spool(), burn.throttles().to_vec());
        motion = integrate(&motion, &mass, &burn.forces().with_gravity(gravity), dt).unwrap();
    }
}

/// A command, and whether it is sure to be valid.
fn command(draw: &mut Draw) -> (FlightCommand, bool) {
    let turn = match draw.below(6) {
        0 => Turn::Spin(Vec3::ZERO),
        1 => Turn::Spin(draw.vector(3.0)),
        2 => Turn::Aim(draw.direction()),
        3 => Turn::AimUpright { aim: draw.direction(), up: draw.direction() },
        4 => Turn::Orient(draw.rotation()),
        _ => Turn::Track { rotation: draw.rotation(), spin: draw.vector(1.0) },
    };
    let is_valid = !draw.one_in(8);
    let hostile = |draw: &mut Draw| Vec3::new(draw.hostile(), draw.hostile(), draw.hostile());
    let goal = if is_valid { draw.vector(1.5) } else { hostile(draw) };
    let (point, max_speed) = ((goal * 100.0).into(), draw.mostly(30.0, 0.1, 1e3));
    let travel = match draw.below(5) {
        0 => Travel::Thrust(goal),
        1 => Travel::Damped(goal),
        2 => Travel::Velocity(goal * 50.0),
        3 => Travel::To { point, max_speed },
        _ => Travel::Track { point, velocity: draw.vector(30.0), acceleration: goal, max_speed },
    };
    (FlightCommand::new(turn, travel), is_valid)
}
