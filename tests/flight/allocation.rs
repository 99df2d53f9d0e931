//! The allocator and authority on layouts that can be solved by hand.

use backspin::dynamics::MassProperties;
use backspin::flight::{Allocator, Axis, Engine, MAX_ENGINES, Mode, Ship};
use backspin::math::{Rng, Vec3};

use crate::MODES;
use crate::craft::{AXES, Craft, LAYOUTS, Layout};

fn assert_near(got: &[f32], expected: &[f32]) {
    assert_eq!(got.len(), expected.len());
    assert!(got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{got:?}");
}

#[test]
fn each_mode_gives_up_what_it_says() {
    // With thrusts a and b, the force is a + b and the torque about y is a - 3 b.
    let engines = [-1.0, 3.0].map(|x| Engine::new(Vec3::X * x, Vec3::Z, 100.0));
    let allocator = Allocator::new_with_length(&engines, Vec3::ZERO, 5.0).unwrap();
    let allocate = |mode| allocator.allocate(Vec3::Z * 400.0, Vec3::Y * 40.0, mode).unwrap();
    assert_near(allocate(Mode::Closest).throttles(), &[1.0, 1.0]);
    assert_near(allocate(Mode::KeepDirection).throttles(), &[1.0, 9.0 / 31.0]);
    assert_near(allocate(Mode::TorqueFirst).throttles(), &[1.0, 0.2]);

    let steered = allocate(Mode::SteerFirst);
    assert_near(steered.throttles(), &[1.0, 0.2]);
    assert_near(&[steered.torque_scale(), steered.force_scale()], &[1.0, 0.3]);
    assert!(steered.force_shortfall().distance(Vec3::Z * 280.0) < 1e-3);
    assert!(steered.torque_shortfall().length() < 1e-3);
    assert!((steered.fuel() - 120.0).abs() < 1e-3);
}

#[test]
fn engine_reverses_only_as_far_as_it_may_and_a_dead_one_is_skipped() {
    let engine = Engine::new(Vec3::ZERO, Vec3::X * 7.0, 10.0);
    let engines = [Engine::new(Vec3::ZERO, -Vec3::X, 0.0), engine.with_min_throttle(-0.3), engine];
    let allocator = Allocator::new(&engines, Vec3::ZERO).unwrap();
    for mode in MODES {
        let astern = allocator.allocate(Vec3::X * -50.0, Vec3::ZERO, mode).unwrap();
        assert_eq!(astern.throttles(), [0.0, -0.3, 0.0]);
    }
}

#[test]
fn nothing_asked_fires_nothing() {
    let craft = Craft::new(Layout::Grid, MAX_ENGINES, &mut Rng::new(1));
    let allocator = Allocator::new(&craft.engines, craft.center).unwrap();
    for mode in MODES {
        let idle = allocator.allocate(Vec3::ZERO, Vec3::ZERO, mode).unwrap();
        assert_eq!(idle.throttles(), [0.0; MAX_ENGINES]);
        assert_eq!((idle.force_scale(), idle.torque_scale()), (1.0, 1.0));
    }
}

#[test]
fn opposed_engines_do_not_burn_for_a_sliver_of_force() {
    let sliver = Vec3::Z * 1e-6;
    let engines = [Vec3::Z, Vec3::X + sliver, sliver - Vec3::X]
        .map(|way| Engine::new(Vec3::ZERO, way, 100.0));
    let allocator = Allocator::new(&engines, Vec3::ZERO).unwrap();
    for mode in MODES {
        let ahead = allocator.allocate(Vec3::Z * 500.0, Vec3::ZERO, mode).unwrap();
        assert_eq!(ahead.throttles(), [1.0, 0.0, 0.0]);
    }
}

#[test]
fn engines_that_nearly_line_up_burn_no_more_than_microlp_finds() {
    #[rustfmt::skip]
    let engines = [
        ([0.014166657, -0.021249976, -0.0070833224], [1.0, 3.6428267e-7, -3.511105e-7], 2e3, -1.0),
        ([-0.021249969, -0.021249983, 0.007083342], [1.0, 3.8686454e-7, -3.3792372e-7], 8e3, -0.5),
        ([-0.02078758, -0.022810906, 0.035416648], [-0.6741862, 6.905551e-8, 0.7385614], 5835.976, -1.0),
        ([0.014166652, 0.014166664, 0.014166641], [-1.0, -3.4734626e-7, 3.3796852e-7], 1e3, -1.0),
        ([0.014166652, 0.014166664, 0.014166641], [-1.0, -3.6769117e-7, 3.5589866e-7], 1e3, -1.0),
        ([0.014166652, 0.014166664, 0.014166641], [-1.0, -3.417008e-7, 3.4809892e-7], 1e3, -1.0),
        ([0.014166652, 0.014166664, 0.014166641], [-1.0, -3.4374963e-7, 3.7369236e-7], 767193.44, -1.0),
        ([-0.014166645, -0.014166654, 0.0070833373], [-1.0, -3.776369e-7, 3.7192746e-7], 199.86942, -0.5),
        ([0.007083324, 0.0070833284, -5.3964575e-9], [1.0, 3.5970814e-7, -3.6862164e-7], 8e6, -1.0),
    ];
    let engines = engines.map(|(position, direction, thrust, least)| {
        Engine::new(position.into(), direction.into(), thrust).with_min_throttle(least)
    });
    let allocator = Allocator::new_with_length(&engines, Vec3::ZERO, 0.024791641).unwrap();
    let force = Vec3::new(723.3672, 0.00026163083, 0.43075627);
    let torque = Vec3::new(-0.009833321, -1.0905578, -4.5678124);
    let answer = allocator.allocate(force, torque, Mode::KeepDirection).unwrap();
    assert!((answer.fuel() - 878.4986).abs() < 0.01, "{}", answer.fuel());
}

#[test]
fn engines_that_line_up_so_nearly_that_rounding_ruins_a_search_still_give_their_torque() {
    let aft = [-1.0, -1.3945929e-6, -1.3945929e-6];
    let (fore, strong) = ([1.0, -1.3945969e-6, -1.3945969e-6], 99_999_990.0);
    #[rustfmt::skip]
    let groups = [
        (5, [2.0; 3], aft, strong, -1.0),
        (1, [2.0; 3], [-1.0, -1.3945929e-6, -1.4118278e-6], 3.267345e10, -1.0),
        (1, [2.0; 3], [-1.0, -1.3945929e-6, -5.5853935e-9], 9.999999e10, -1.0),
        (1, [2.0; 3], [-1.0, 0.0, 0.0], strong, 0.0),
        (1, [2.0; 3], [-1.0, 0.0, 0.0], strong, -1.0),
        (1, [3.0; 3], [-1.0, 0.0, 0.0], strong, -0.5),
        (2, [3.0; 3], [1.0, 0.0, 0.0], strong, -0.5),
        (1, [3.0; 3], [1.0, -5.2292125e-6, -5.0857475e-6], 8.937311e8, -0.5),
        (1, [-4.8628235; 3], [-0.5773515, -0.5773495, -0.5773499], strong, -0.5),
        (2, [3.0; 3], fore, strong, -0.5),
        (1, [4.039154; 3], [0.6885931, 0.6885931, -0.22733045], strong, -1.0),
        (1, [-1.0, 2.0, 2.0], aft, strong, -1.0),
        (1, [2.0; 3], aft, strong, -1.0),
    ];
    let engines = groups.map(|(count, position, direction, thrust, least)| {
        vec![Engine::new(position.into(), direction.into(), thrust).with_min_throttle(least); count]
    });
    let allocator = Allocator::new_with_length(&engines.concat(), Vec3::ZERO, 3.5).unwrap();
    let force = Vec3::new(-131_140_680.0, 68_858_460.0, -22_733_880.0);
    let torque = Vec3::new(-369_955_600.0, 369_956_860.0, -1255.1335);
    let answer = allocator.allocate(force, torque, Mode::SteerFirst).unwrap();
    assert!(answer.is_optimal() && answer.torque().distance(torque) < 1e-4 * torque.length());
}

#[test]
fn engines_that_dwarf_the_demand_and_cannot_meet_it_stay_off() {
    let (far, lean) = ([2.0; 3], 4.1012807e-13);
    #[rustfmt::skip]
    let groups = [
        (1, far, [-1.0, -2.7069973e-6, 0.0], -1.0),
        (3, far, [-1.0, 0.0, 0.0], -1.0),
        (1, far, [0.0, -1.0, 0.0], -1.0),
        (5, far, [-1.0, 0.0, 0.0], -1.0),
        (5, far, [-1.0, lean, lean], -1.0),
        (1, far, [lean, -1.0, lean], -1.0),
        (1, far, [1.0, -1.3073037e-6, lean], -1.0),
        (1, [2.0, 0.0, 0.0], [-1.0, lean, lean], 0.0),
        (1, [0.0; 3], [-1.0, lean, lean], 0.0),
    ];
    let engines = groups.map(|(count, position, direction, least)| {
        let engine = Engine::new(position.into(), direction.into(), 99_999_990.0);
        vec![engine.with_min_throttle(least); count]
    });
    let allocator = Allocator::new_with_length(&engines.concat(), Vec3::ZERO, 3.5).unwrap();
    let (force, torque) = (Vec3::splat(0.014901731), Vec3::new(0.05215606, 0.00020294187, 0.0));
    let answer = allocator.allocate(force, torque, Mode::SteerFirst).unwrap();
    assert!(answer.is_optimal() && answer.fuel() < 1e-10, "{}", answer.fuel());
}

#[test]
fn reported_force_and_torque_are_those_of_the_throttles() {
    for (seed, layout) in (0..).zip(LAYOUTS) {
        let mut rng = Rng::new(seed);
        let craft = Craft::new(layout, MAX_ENGINES, &mut rng);
        let allocator = Allocator::new(&craft.engines, craft.center).unwrap();
        let (force, torque) = craft.demand(&mut rng);
        for mode in MODES {
            let answer = allocator.allocate(force, torque, mode).unwrap();
            let (effect, fuel) = craft.effect(answer.throttles());
            let reported = [answer.force(), answer.torque() / craft.length].map(Vec3::to_array);
            for (&reported, effect) in reported.as_flattened().iter().zip(effect) {
                assert!((f64::from(reported) - effect).abs() <= 1e-6 * fuel);
            }
            assert!((f64::from(answer.fuel()) - fuel).abs() <= 1e-6 * fuel);
        }
    }
}

#[test]
fn authority_of_a_cube_of_engines_matches_the_closed_form() {
    // For each axis, 10 N both ways at 2 m either side along the next axis.
    let pair =
        |k: usize| [-2.0, 2.0].map(|arm| Engine::new(AXES[(k + 1) % 3] * arm, AXES[k], 10.0));
    let engines = [0, 1, 2].map(pair).concat();
    let reversible: Vec<_> = engines.iter().map(|engine| engine.with_min_throttle(-1.0)).collect();
    let mass = MassProperties::sphere(10.0, 1.0).unwrap();
    let ship = Ship::new(mass, &reversible).unwrap();

    let authority = ship.authority();
    assert_eq!(authority.uncontrolled().count(), 0);
    assert_eq!(authority.range(Axis::ForceY), (-20.0, 20.0));
    assert_eq!(authority.range(Axis::TorqueZ), (-40.0, 40.0));
    let diagonal = Vec3::splat(5.0);
    let greatest = [Ship::max_force, Ship::max_torque, Ship::max_angular_acceleration]
        .map(|measure| measure(&ship, diagonal).unwrap() / 3f32.sqrt());
    assert_near(&greatest, &[20.0, 40.0, 10.0]);

    let one_way = Ship::new(mass, &engines).unwrap().authority();
    assert_eq!(one_way.range(Axis::ForceX), (0.0, 20.0));
    assert_eq!(one_way.uncontrolled().collect::<Vec<_>>(), Axis::ALL);
}
