//! Engines that swivel.

use std::f32::consts::TAU;
use std::ops::Range;

use backspin::dynamics::{MassProperties, Motion};
use backspin::flight::{
    Allocation, Allocator, Engine, FlightCommand, FlightController, FlightInput, Mode, Ship,
    Travel, Turn,
};
use backspin::math::{Mat3, Position, Rng, Vec3};
use microlp::{ComparisonOp, OptimizationDirection, Problem};

use crate::MODES;
use crate::ships::{Flight, any_engine};

fn flying(engines: &[Engine]) -> Flight {
    Flight::new(Ship::new(MassProperties::sphere(500.0, 2.0).unwrap(), engines).unwrap())
}

/// Asserts that every engine keeps to its cone and its thrust, and that together they give what is reported.
fn check_limits(engines: &[Engine], answer: &Allocation) {
    let (mut force, mut torque) = (Vec3::ZERO, Vec3::ZERO);
    for (index, (engine, &throttle)) in engines.iter().zip(answer.throttles()).enumerate() {
        let direction =
            answer.gimbals().find(|it| it.0 == index).map_or(engine.direction, |it| it.1);
        let angle =
            direction.cross(engine.direction).length().atan2(direction.dot(engine.direction));
        assert!(
            angle <= engine.gimbal + 1e-5 && (0.0..=1.0).contains(&throttle),
            "{angle}, {throttle}"
        );
        force += direction * (throttle * engine.max_thrust);
        torque += engine.position.cross(direction) * (throttle * engine.max_thrust);
    }
    assert!(force.distance(answer.force()) <= 1e-6 + 1e-5 * answer.fuel());
    assert!(torque.distance(answer.torque()) <= 1e-6 + 1e-4 * answer.fuel());
}

#[test]
fn off_centre_engine_swivels_to_push_through_the_centre_of_mass() {
    let engines = [Engine::new(Vec3::new(0.3, 0.1, -3.0), Vec3::Z, 1e4).with_gimbal(0.2)];
    let burn = flying(&engines).tick(FlightInput::default().with_stick(Vec3::Z));
    check_limits(&engines, burn.allocation());
    assert!(burn.force().distance(-engines[0].position.normalize_or(Vec3::Z) * 1e4) < 10.0);
    assert!(burn.torque().length() < 0.01);
}

#[test]
fn gimbal_trades_thrust_for_torque_by_the_closed_form() {
    let engines = [Engine::new(Vec3::Z * -2.0, Vec3::Z, 1000.0).with_gimbal(0.3)];
    let allocator = Allocator::new(&engines, Vec3::ZERO).unwrap();
    for (asked, sideways) in
        [(0.0, 0.0), (200.0, 100.0), (500.0, 250.0), (9000.0, 1000.0 * 0.3f32.sin())]
    {
        let answer =
            allocator.allocate(Vec3::Z * 5000.0, Vec3::X * asked, Mode::TorqueFirst).unwrap();
        check_limits(&engines, &answer);
        let expected = Vec3::new(0.0, sideways, (1e6 - sideways * sideways).sqrt());
        assert!(answer.force().distance(expected) < 2.0, "{asked}: {answer:?}");
    }
}

#[test]
fn lone_gimbal_gives_any_torque_within_its_reach() {
    let mut rng = Rng::new(1);
    for _ in 0..150 {
        let angle = rng.range(0.02, 1.0);
        let engines = [Engine::new(Vec3::Z * -2.0, Vec3::Z, 1000.0).with_gimbal(angle)];
        let axis = [Vec3::X, Vec3::Y, rng.direction().cross(Vec3::Z)][rng.below(3) as usize];
        let torque = axis * (2000.0 * angle.sin() * rng.range(0.0, 0.99));
        let allocator = Allocator::new(&engines, Vec3::ZERO).unwrap();
        let answer = allocator.allocate(Vec3::Z * 5000.0, torque, Mode::TorqueFirst).unwrap();
        check_limits(&engines, &answer);
        assert!(answer.torque_shortfall().length() < 0.01 && answer.throttles()[0] > 0.99);
    }
}

#[test]
fn rockets_steer_by_their_gimbals_alone() {
    let engine = |x| Engine::new(Vec3::new(x, 0.0, -3.0), Vec3::Z, 5000.0).with_gimbal(0.1);
    for engines in [vec![engine(0.0)], vec![engine(-0.5), engine(0.5)]] {
        let (mut flight, aim) = (flying(&engines), Vec3::new(0.8, 0.6, 0.0));
        for _ in 0..4 * 60 {
            let burn = flight.tick(FlightInput::default().with_aim(aim).with_stick(Vec3::Z));
            check_limits(&engines, burn.allocation());
            assert!(flight.nose().z > -0.03, "it overshoots");
        }
        let burn = flight.tick(FlightInput::default().with_aim(aim).with_stick(Vec3::Z));
        assert!(flight.degrees_from(aim) < 0.1);
        assert!(burn.force().dot(aim) > 0.99 * 5000.0 * engines.len() as f32);
    }
}

/// By microlp: the greatest share of a demand that can be met, with each gimbal a blend of 145 rays.
fn greatest_share(engines: &[Engine], demand: [Vec3; 2]) -> f32 {
    let mut problem = Problem::new(OptimizationDirection::Maximize);
    let mut rows = vec![Vec::new(); 6];
    let mut add = |problem: &mut Problem, worth, [force, torque]: [Vec3; 2]| {
        let variable = problem.add_var(worth, (0.0, 1.0));
        let entries = force.to_array().into_iter().chain(torque.to_array());
        rows.iter_mut().zip(entries).for_each(|(row, it)| row.push((variable, f64::from(it))));
        (variable, 1.0)
    };
    add(&mut problem, 1.0, demand.map(|it| -it));
    for engine in engines {
        let (a, b) = engine.direction.perpendiculars();
        let ray = |index: u32| {
            let (tilt, around) =
                (engine.gimbal * index.div_ceil(48) as f32 / 3.0, index as f32 * TAU / 48.0);
            let push = (engine.direction * tilt.cos()
                + (a * around.cos() + b * around.sin()) * tilt.sin())
                * engine.max_thrust;
            add(&mut problem, 0.0, [push, engine.position.cross(push)])
        };
        let rays: Vec<_> = (0..if engine.gimbal > 0.0 { 145 } else { 1 }).map(ray).collect();
        problem.add_constraint(&rays, ComparisonOp::Le, 1.0);
    }
    rows.iter().for_each(|row| _ = problem.add_constraint(row, ComparisonOp::Eq, 0.0));
    problem.solve().unwrap().into_solution().unwrap().objective() as f32
}

fn check_gimballed_craft(seeds: Range<u64>) {
    let mut ratios = Vec::new();
    for seed in seeds {
        let mut rng = Rng::new(seed);
        let engine = |index| {
            any_engine(&mut rng, 100.0).with_gimbal(if index < 1 + seed % 6 {
                rng.range(0.05, 0.5)
            } else {
                0.0
            })
        };
        let engines: Vec<_> = (0..12 + seed % 13).map(engine).collect();
        let allocator = Allocator::new(&engines, Vec3::ZERO).unwrap();
        let demand = [(); 2].map(|()| rng.direction() * rng.range(50.0, 500.0));
        for mode in MODES {
            check_limits(&engines, &allocator.allocate(demand[0], demand[1], mode).unwrap());
        }
        let ours =
            allocator.allocate(demand[0], demand[1], Mode::KeepDirection).unwrap().force_scale();
        let best = greatest_share(&engines, demand);
        ratios.extend((best > 0.02).then_some((ours / best, seed)));
    }
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [least, low, median] = [0, ratios.len() / 100, ratios.len() / 2].map(|at| ratios[at]);
    println!("shares of the best, and their seeds: least {least:?}, 1% {low:?}, median {median:?}");
    assert!(least.0 > 0.98 && ratios[ratios.len() - 1].0 < 1.02);
}

#[test]
fn gimbals_keep_their_limits_and_give_what_an_independent_solver_finds() {
    check_gimballed_craft(0..18);
}

#[test]
#[ignore = "slow: run in release"]
fn gimbals_of_many_craft_give_what_an_independent_solver_finds() {
    check_gimballed_craft(0..1500);
}

#[test]
fn gimbals_without_power_beside_engines_that_nearly_line_up_are_solved_and_draw_none() {
    let (near, far) = (-2.7529907e-6, Vec3::splat(2.5881958));
    let gimbal = |direction| Engine::new(far, direction, 1e3).with_gimbal(0.2).with_power(300.0);
    let engines = [
        Engine::new(Vec3::splat(near), Vec3::X, 1e3),
        Engine::new(Vec3::X * near, Vec3::X, 1e3),
        Engine::new(Vec3::new(1.5000029, -2.8691711, -2.870636), -Vec3::X, 1e3)
            .with_min_throttle(-0.52464074)
            .with_power(100.0),
        gimbal(Vec3::splat(0.57735026)),
        gimbal(Vec3::Z),
        gimbal(Vec3::Z),
    ];
    let inertia = Mat3::from_diagonal(Vec3::new(43.501335, 113.31028, 74.92675));
    let mass = MassProperties::new(30.706825, Vec3::ZERO, inertia).unwrap();
    let mut ship = Ship::new(mass, &engines).unwrap();
    ship.set_power_limit(0.0).unwrap();
    let place = Position::new(-0.21132033318281174, 0.9425668567419052, -0.022211546078324318);
    let motion = Motion::at(place)
        .with_rotation([-0.03329874, 0.00092666736, -0.099804804, 0.99444926].into())
        .with_velocity(Vec3::new(-2.8425698, 14.315966, -0.66568416))
        .with_spin(Vec3::new(-0.99930644, 0.055857897, -3.0001352));
    let travel = Travel::To { point: Vec3::splat(-0.00013764953).into(), max_speed: 30.0 };
    let command = FlightCommand::new(Turn::Spin(Vec3::splat(-2.870636)), travel);
    let gravity = Vec3::new(0.8010864, 6.686096, -10.0);
    let burn = FlightController::new().fly(&motion, &ship, command, gravity, 1.0 / 60.0).unwrap();
    assert!(burn.allocation().is_optimal());
    assert_eq!(burn.allocation().power(), 0.0);
}
