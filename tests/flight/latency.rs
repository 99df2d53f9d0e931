//! Burns that arrive late, and engines that are slow to respond.

use backspin::dynamics::{Forces, MassProperties, Motion, integrate};
use backspin::flight::{
    Engine, FlightCommand, FlightController, FlightInput, Ship, Spool, Travel, Turn,
};
use backspin::math::{Rng, Vec3};

use crate::ships::{Flight, lopsided, refitted, whole};

/// How a host turns burns into forces.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Host {
    /// The engines respond at once.
    Prompt,
    /// It keeps the ship's `Spool`.
    Spooling,
    /// It lets the thrust follow the throttles with a time constant of its own.
    Lagging,
}

const SPOOL_TIME: f32 = 0.3;

/// Turns 90 degrees and stops a drift, with each burn applied one tick late.
fn check_settling(host: Host, seed: u64, strength: f32, tick_rate: u32) {
    let spool_time = if host == Host::Prompt { 0.0 } else { SPOOL_TIME };
    let mut ship = whole(&refitted(&lopsided(seed, strength), |it| it.with_spool_time(spool_time)));
    let command = FlightCommand::new(Turn::Aim(Vec3::X), Travel::Damped(Vec3::ZERO));
    let (dt, mut motion) = (1.0 / tick_rate as f32, Motion::REST.with_velocity(Vec3::splat(1.0)));
    let (mut spool, mut queued, mut overshoot, mut fuel) =
        (Spool::default(), [Vec3::ZERO; 2], 0f32, 0.0);
    for _ in 0..15 * tick_rate {
        if host == Host::Spooling {
            ship.set_spool(spool);
        }
        let burn = FlightController::new().fly(&motion, &ship, command, Vec3::ZERO, dt).unwrap();
        let forces = Forces::NONE.with_force(queued[0]).with_torque(queued[1]);
        motion = integrate(&motion, ship.mass_properties(), &forces, dt).unwrap();
        let response = if host == Host::Lagging { 1.0 - (-dt / SPOOL_TIME).exp() } else { 1.0 };
        queued = [queued[0].lerp(burn.force(), response), queued[1].lerp(burn.torque(), response)];
        (spool, fuel) = (burn.spool(), burn.allocation().fuel());
        overshoot = overshoot.max(-(motion.rotation * Vec3::Z).z.asin().to_degrees());
    }
    let error = (motion.rotation * Vec3::Z).distance(Vec3::X).to_degrees();
    let label = format!("{host:?}, seed {seed}, strength {strength}, {tick_rate} Hz");
    println!("{label}: overshoot {overshoot}, error {error}, {fuel} N");
    assert!(error < 0.01 && motion.velocity.length() < 1e-3 && fuel < 1.0, "{label}");
    assert!(overshoot < 8.0, "{label}");
}

#[test]
fn ship_settles_and_burns_nothing_though_its_burns_are_late_and_its_engines_slow() {
    for host in [Host::Prompt, Host::Spooling, Host::Lagging] {
        check_settling(host, 0, 3.0, 20);
        check_settling(host, 1, 100.0, 30);
        check_settling(host, 2, 1.0, 60);
    }
}

#[test]
#[ignore = "slow: run in release"]
fn many_ships_settle_though_their_burns_are_late_and_their_engines_slow() {
    for host in [Host::Prompt, Host::Spooling, Host::Lagging] {
        for (seed, strength) in (0..24).zip([0.5, 3.0, 10.0, 30.0, 1000.0].into_iter().cycle()) {
            [20, 30, 45, 60]
                .into_iter()
                .for_each(|rate| check_settling(host, seed, strength, rate));
        }
    }
}

#[test]
fn thrust_ramps_up_and_down_in_the_spool_time() {
    let engine = Engine::new(-Vec3::Z, Vec3::Z, 1000.0).with_spool_time(SPOOL_TIME);
    let mut flight =
        Flight::new(Ship::new(MassProperties::sphere(50.0, 1.0).unwrap(), &[engine]).unwrap());
    for (stick, start) in [(1.0, 0.0), (0.0, 1.0)] {
        for tick in 1..=24 {
            let burn = flight.tick(FlightInput::default().with_stick(Vec3::Z * stick));
            let expected = start + (stick - start) * (tick as f32 / 60.0 / SPOOL_TIME).min(1.0);
            assert!((burn.throttles()[0] - expected).abs() < 5e-3, "tick {tick}");
            assert!((burn.force().z - 1000.0 * burn.throttles()[0]).abs() < 1e-3);
        }
    }
    assert_eq!(flight.spool, Spool::default());
}

#[test]
fn ship_whose_engines_spool_at_different_rates_flies_straight() {
    let mut rng = Rng::new(1);
    let modules =
        refitted(&lopsided(1, 1.0), |it| it.with_spool_time(it.max_thrust / rng.range(3e3, 9e3)));
    let mut flight = Flight::new(whole(&modules));
    let mut last = vec![0.0; modules.len()];
    for tick in 0..480 {
        let stick = if tick < 240 { Vec3::Z } else { Vec3::ZERO };
        let burn = flight.tick(FlightInput::default().with_aim(Vec3::Z).with_stick(stick));
        for ((module, now), before) in modules.iter().zip(burn.throttles()).zip(&last) {
            let most = module.engine().map_or(0.0, |engine| flight.dt / engine.spool_time);
            assert!((now - before).abs() <= most + 0.5 / 2047.0 + 1e-6);
        }
        last = burn.throttles().to_vec();
        assert!(flight.degrees_from(Vec3::Z) < 0.1);
    }
    assert!(flight.motion.velocity.z > 15.0 && flight.spool == Spool::default());
}

#[test]
fn spool_of_128_engines_arrives_as_it_was_sent_in_193_bytes() {
    let engine = |index| {
        let way = if index % 3 == 0 { -1.0 } else { 1.0 };
        Engine::new(Vec3::ZERO, Vec3::Z * way, 10.0)
            .with_min_throttle(-1.0)
            .with_spool_time(0.01 * (index + 1) as f32)
    };
    let engines: Vec<_> = (0..128).map(engine).collect();
    let mut flight =
        Flight::new(Ship::new(MassProperties::sphere(50.0, 1.0).unwrap(), &engines).unwrap());
    let spool = flight.tick(FlightInput::default().with_stick(Vec3::Z)).spool();
    let mut buffer = [0; 256];
    let sent = postcard::to_slice(&spool, &mut buffer).unwrap();
    assert_eq!((sent.len(), postcard::from_bytes(sent)), (193, Ok(spool)));
    assert_eq!(
        serde_json::from_str::<Spool>(&serde_json::to_string(&spool).unwrap()).unwrap(),
        spool
    );
    assert!(postcard::from_bytes::<Spool>(&[65; 200]).is_err());
}
