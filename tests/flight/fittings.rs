//! Reaction wheels, fuel costs, shared power and draining tanks.

use std::ops::Range;

use backspin::dynamics::MassProperties;
use backspin::flight::{Allocator, Engine, FlightInput, Mode, Module, ModuleSet, Ship};
use backspin::geometry::Shape;
use backspin::math::{Pose, Quat, Rng, Vec3};
use microlp::{ComparisonOp, OptimizationDirection, Problem};

use crate::craft::AXES;
use crate::ships::{Flight, any_engine, cube_of_engines};

#[test]
fn wheels_turn_a_ship_with_no_force_and_no_fuel() {
    let wheels = AXES.map(|axis| Engine::wheel(axis, 40.0));
    for engines in
        [wheels.to_vec(), [&wheels[..], &[Engine::new(Vec3::ZERO, Vec3::Z, 500.0)]].concat()]
    {
        let mut flight =
            Flight::new(Ship::new(MassProperties::sphere(100.0, 1.0).unwrap(), &engines).unwrap());
        assert!(
            (flight.ship.max_torque(Vec3::splat(-1.0)).unwrap() - 40.0 * 3f32.sqrt()).abs() < 1e-3
        );
        for tick in 0..300 {
            let burn = flight.tick(FlightInput::default().with_aim(Vec3::X));
            assert_eq!((burn.force(), burn.allocation().fuel()), (Vec3::ZERO, 0.0));
            // 40 N m on a moment of 40 kg m².
            assert!(tick != 29 || (flight.motion.spin.y - 0.5).abs() < 1e-4);
        }
        assert!(flight.degrees_from(Vec3::X) < 0.01);
    }
}

#[test]
fn wheel_lets_an_off_centre_engine_fire_as_far_as_it_can_cancel_the_torque() {
    let engines = [Engine::new(Vec3::X * 0.5, Vec3::Z, 100.0), Engine::wheel(Vec3::Y, 20.0)];
    let mut flight =
        Flight::new(Ship::new(MassProperties::sphere(100.0, 1.0).unwrap(), &engines).unwrap());
    let burn = flight.tick(FlightInput::default().with_stick(Vec3::Z));
    assert!((burn.throttles()[0] - 0.4).abs() < 1e-5 && burn.throttles()[1] > 0.9999);
}

#[test]
fn thrifty_engine_is_used_up_before_a_thirsty_one() {
    let engines =
        [3e-4, 1e-4].map(|cost| Engine::new(Vec3::ZERO, Vec3::Z, 100.0).with_fuel_cost(cost));
    let allocator = Allocator::new(&engines, Vec3::ZERO).unwrap();
    let answer = allocator.allocate(Vec3::Z * 150.0, Vec3::ZERO, Mode::SteerFirst).unwrap();
    assert_eq!(answer.throttles(), [0.5, 1.0]);
    assert!((answer.fuel() - 0.025).abs() < 1e-8);
}

/// By microlp: the greatest share of a demand that can be met, or else the least fuel for `share` of it.
fn reference(engines: &[Engine], limit: f32, demand: [Vec3; 2], share: Option<f64>) -> f64 {
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let (mut rows, mut power) = (vec![Vec::new(); 6], Vec::new());
    let mut add = |cost, range, [force, torque]: [Vec3; 2], watts: f32| {
        let variable = problem.add_var(cost, range);
        let entries = force.to_array().into_iter().chain(torque.to_array());
        rows.iter_mut().zip(entries).for_each(|(row, it)| row.push((variable, f64::from(it))));
        power.push((variable, f64::from(watts)));
    };
    add(
        if share.is_some() { 0.0 } else { -1.0 },
        share.map_or((0.0, 1.0), |it| (it, it)),
        demand.map(|it| -it),
        0.0,
    );
    for engine in engines {
        let push = engine.direction * engine.max_thrust;
        let effect =
            if engine.is_wheel { [Vec3::ZERO, push] } else { [push, engine.position.cross(push)] };
        let fuel = share.map_or(0.0, |_| f64::from(engine.fuel_cost * engine.max_thrust));
        add(fuel, (0.0, 1.0), effect, engine.power);
        add(fuel, (0.0, f64::from(-engine.min_throttle)), effect.map(|it| -it), engine.power);
    }
    rows.iter().for_each(|row| _ = problem.add_constraint(row, ComparisonOp::Eq, 0.0));
    problem.add_constraint(&power, ComparisonOp::Le, limit.into());
    problem.solve().unwrap().into_solution().unwrap().objective().abs()
}

fn check_powered_craft(seeds: Range<u64>) {
    let (mut bound, mut worst, count) = (0, [0f64; 2], seeds.end - seeds.start);
    for seed in seeds {
        let mut rng = Rng::new(seed);
        let engine = |index| {
            let engine = match index % 8 {
                0 => Engine::wheel(rng.direction(), 80.0),
                1 => any_engine(&mut rng, 100.0).with_min_throttle(-0.5),
                _ => any_engine(&mut rng, 100.0),
            };
            engine.with_fuel_cost(rng.range(0.2, 2.0)).with_power(rng.range(-20.0, 100.0).max(0.0))
        };
        let engines: Vec<_> = (0..16 + seed % 30).map(engine).collect();
        let (limit, demand) =
            (rng.range(10.0, 300.0), [(); 2].map(|()| rng.direction() * rng.range(0.0, 400.0)));
        let mut allocator = Allocator::new(&engines, Vec3::ZERO).unwrap();
        allocator.set_power_limit(limit).unwrap();
        let answer = allocator.allocate(demand[0], demand[1], Mode::KeepDirection).unwrap();

        let drawn: f32 =
            engines.iter().zip(answer.throttles()).map(|(it, by)| it.power * by.abs()).sum();
        assert!(
            drawn <= limit * (1.0 + 1e-5) && (drawn - answer.power()).abs() < 1e-3,
            "seed {seed}"
        );
        assert!(answer.force().distance(demand[0] * answer.force_scale()) < 1e-2, "seed {seed}");
        assert!(answer.torque().distance(demand[1] * answer.force_scale()) < 1e-2, "seed {seed}");
        let (share, best) =
            (f64::from(answer.force_scale()), reference(&engines, limit, demand, None));
        let least = reference(&engines, limit, demand, Some(share.min(best) * (1.0 - 1e-7)));
        let errors =
            [(share - best).abs(), (f64::from(answer.fuel()) - least).abs() / least.max(1.0)];
        assert!(errors[0] < 1e-4 && errors[1] < 1e-3, "seed {seed}: {errors:?}");
        worst = [0, 1].map(|it| worst[it].max(errors[it]));
        bound += u64::from(drawn > 0.999 * limit);
    }
    println!("the limit bound {bound} of {count}; worst errors in share and fuel {worst:?}");
    assert!(bound > count / 3);
}

#[test]
fn shared_power_fuel_costs_and_wheels_match_an_independent_solver() {
    check_powered_craft(0..40);
}

#[test]
#[ignore = "slow: run in release"]
fn shared_power_fuel_costs_and_wheels_match_an_independent_solver_on_many_craft() {
    check_powered_craft(0..3000);
}

#[test]
fn ship_short_of_power_keeps_to_it_and_still_stops_its_turn() {
    let engines: Vec<_> =
        cube_of_engines(Vec3::splat(500.0)).iter().map(|it| it.with_power(1e3)).collect();
    let mut ship = Ship::new(MassProperties::sphere(500.0, 1.5).unwrap(), &engines).unwrap();
    ship.set_power_limit(400.0).unwrap();
    assert!((ship.max_force(Vec3::Z).unwrap() - 200.0).abs() < 0.01);
    let mut flight = Flight { dt: 0.05, ..Flight::new(ship) };
    for _ in 0..120 {
        let burn = flight.tick(FlightInput::default().with_aim(Vec3::X).with_stick(Vec3::Z));
        assert!(burn.allocation().power() < 400.01 && flight.nose().z > -0.01);
    }
    assert!(flight.degrees_from(Vec3::X) < 0.1);
}

#[test]
fn rocket_that_drains_its_tank_gains_the_speed_of_the_rocket_equation() {
    let (exhaust_speed, dry, mut tank) = (500.0, 100.0, 301.0);
    let engine = Engine::new(-Vec3::Z, Vec3::Z, 1e4).with_fuel_cost(1.0 / exhaust_speed);
    let ball =
        |z, mass| Module::new(Shape::Sphere { radius: 1.0 }, Pose::at(Vec3::Z * z), mass).unwrap();
    let modules = [ball(0.0, dry - 1.0).with_engine(engine).unwrap(), ball(2.0, tank)];
    let mut flight = Flight::new(Ship::assemble(&modules, ModuleSet::ALL).unwrap());
    for _ in 0..15 * 60 {
        let drained = [modules[0], modules[1].with_mass(tank).unwrap()];
        flight.ship = Ship::assemble_from(drained, ModuleSet::ALL).unwrap();
        tank -=
            flight.tick(FlightInput::default().with_stick(Vec3::Z)).allocation().fuel() * flight.dt;
    }
    assert!((tank - 1.0).abs() < 0.02);
    assert!((flight.motion.velocity.z / (exhaust_speed * 4f32.ln()) - 1.0).abs() < 2e-3);
}

#[test]
fn module_gives_back_what_was_put_in_even_after_it_is_sent() {
    let mut rng = Rng::new(1);
    for index in 0..100 {
        let shape = Shape::Cuboid { half_extents: Vec3::new(1.0, 2.0, 0.5) };
        let pose = Pose::new(rng.direction() * 9.0, Quat::from_scaled_axis(rng.direction()));
        let plain = Engine::new(rng.direction(), rng.direction() * 3.0, 70.0);
        let fitted =
            plain.with_gimbal(0.1).with_spool_time(0.2).with_fuel_cost(0.3).with_power(4.0);
        let (engine, bytes) =
            [(plain, 78), (fitted, 99), (Engine::wheel(Vec3::X, 5.0), 99)][index % 3];
        let module = Module::new(shape, pose, 50.0).unwrap().with_engine(engine).unwrap();
        let lighter = module.with_mass(20.0).unwrap();
        assert_eq!(
            (lighter.shape(), lighter.pose(), lighter.mass(), lighter.engine()),
            (shape, pose, 20.0, Some(&engine))
        );
        assert_eq!(Module::new(shape, pose, 20.0).unwrap().with_engine(engine), Ok(lighter));

        let mut buffer = [0; 99];
        let sent = postcard::to_slice(&module, &mut buffer).unwrap();
        assert_eq!((sent.len(), postcard::from_bytes(sent)), (bytes, Ok(module)));
        assert_eq!(
            serde_json::from_str::<Module>(&serde_json::to_string(&module).unwrap()).unwrap(),
            module
        );
    }
}
