//! Pushing, coasting, braking, carving and jumping on open ground.

use backspin::control::SkaterInput;
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Piece};
use backspin::math::{Quat, Rng, Vec3};
use backspin::world::WorldConfig;

use super::rink::*;

#[test]
fn coasting_keeps_its_momentum_across_the_seams_of_a_mesh() {
    let profile: Vec<_> = (-40..=40).map(|z| (z as f32, 0.0)).collect();
    for degrees in [0.0_f32, 20.0, 45.0, 90.0, 200.0] {
        let heading = v(degrees.to_radians().sin(), 0.0, degrees.to_radians().cos());
        let start = standing(Vec3::ZERO, Vec3::Y, heading, 10.0);
        let mut rink = Rink::new(NO_DRAG, extruded(&profile), start);
        rink.watch(3.0, COAST, |rink| {
            assert_close(rink.velocity(), heading * 10.0, 1e-3);
            assert_near(rink.position().y, WAIST, 1e-3);
            assert!(rink.state.is_grounded());
        });
    }
}

#[test]
fn drag_slows_a_coasting_skater_until_it_stops_and_sleeps() {
    let mut rink = Rink::new(DEFAULTS.with_drag(0.5), flat(), rolling(0.0, 10.0));
    rink.run(2.0, COAST);
    assert_near(rink.velocity().z, 12.0 * (-1.0_f32).exp() - 2.0, 0.03);
    rink.run(3.0, COAST);
    assert_eq!(rink.body().is_asleep(), !super::IS_HOSTED);
    rink.run(0.5, PUSH);
    assert!(rink.velocity().z > 3.0);
}

#[test]
fn pushing_fades_towards_the_top_speed_at_any_tick_rate() {
    for rate in [20, 60, 240] {
        let config = WorldConfig::new().with_tick_rate(rate);
        let mut rink = Rink::with(config, NO_DRAG, flat(), rolling(0.0, 0.0));
        rink.run(1.0, PUSH);
        // v' = 9 (1 - v / 24)
        assert_near(rink.velocity().z, 24.0 * (1.0 - (-9.0_f32 / 24.0).exp()), 0.07);
        rink.run(3.0, PUSH);
        assert_close(rink.velocity(), Vec3::Z * 12.0, 1e-3);
        assert_eq!(rink.state.speed(), 12.0);
    }
}

#[test]
fn pushing_takes_nothing_from_a_skater_that_is_over_the_top_speed() {
    let mut rink = Rink::new(NO_DRAG, flat(), rolling(0.0, 30.0));
    rink.run(1.0, PUSH);
    assert_near(rink.velocity().z, 30.0, 1e-3);
}

#[test]
fn braking_stops_it_in_the_stopping_distance_and_never_reverses() {
    let mut rink = Rink::new(NO_DRAG, flat(), rolling(0.0, 10.0));
    rink.watch(2.0, SkaterInput { push: 255, ..BRAKE }, |rink| assert!(rink.velocity().z > -1e-5));
    assert_near(rink.position().z, 100.0 / (2.0 * 14.0), 10.0 * DT);
    assert_close(rink.velocity(), Vec3::ZERO, 1e-4);
}

#[test]
fn blades_grip_across_and_roll_along() {
    let mut rink = Rink::new(NO_DRAG, flat(), rolling(0.0, 0.0).with_velocity(v(6.0, 0.0, 4.0)));
    rink.run(1.0, COAST);
    assert_close(rink.velocity(), Vec3::Z * 4.0, 1e-3);
    assert_near(rink.position().x, 36.0 / (2.0 * 20.0), 6.0 * DT);
}

#[test]
fn blades_find_no_grip_on_ground_without_friction() {
    let ice = Level::floor(Material::new(0.0, 0.0)).unwrap();
    let mut rink = Rink::new(NO_DRAG, ice, rolling(0.0, 0.0).with_velocity(v(6.0, 0.0, 4.0)));
    rink.run(0.5, BRAKE);
    rink.run(0.5, PUSH);
    assert_close(rink.velocity(), v(6.0, 0.0, 4.0), 1e-3);
}

#[test]
fn carving_turns_at_the_radius_that_grip_allows_and_keeps_the_speed() {
    let mut rink = Rink::new(NO_DRAG, flat(), rolling(0.0, 10.0));
    let towards_x = SkaterInput { stick: [127, 0], ..COAST };
    rink.watch(0.7, towards_x, |rink| {
        assert_near(rink.position().distance(v(5.0, WAIST, 0.0)), 100.0 / 20.0, 0.1);
    });
    assert_near(rink.state.lean(), (20.0 / G).atan(), 0.01);
    rink.run(2.0, towards_x);
    assert_close(rink.velocity(), Vec3::X * 10.0, 0.01);
    assert_close(rink.heading(), Vec3::X, 1e-3);
    assert_eq!(rink.state.lean(), 0.0);
}

#[test]
fn the_stride_advances_only_while_pushing() {
    let mut rink = Rink::new(DEFAULTS, flat(), rolling(0.0, 0.0));
    rink.run(0.5, PUSH);
    assert_near(rink.state.stride_phase(), 0.6, 1e-3);
    rink.run(0.5, COAST);
    rink.run(0.5, PUSH);
    assert_near(rink.state.stride_phase(), 0.2, 1e-3);
}

#[test]
fn a_held_jump_fires_once_and_follows_a_parabola() {
    let mut rink = Rink::new(NO_DRAG, flat(), rolling(0.0, 8.0));
    let (mut top, mut air_time) = (0.0_f32, 0.0);
    rink.watch(3.0, JUMP, |rink| {
        top = top.max(rink.position().y);
        air_time += if rink.state.is_grounded() { 0.0 } else { DT };
    });
    assert_near(top - WAIST, 25.0 / (2.0 * G), 2e-3);
    assert_near(air_time, 10.0 / G, 1.5 * DT);
    assert_close(rink.velocity(), Vec3::Z * 8.0, 1e-3);
}

#[test]
fn a_jump_works_just_past_a_ledge_but_no_later() {
    for (delay, jumps) in [(4.0 * DT, true), (0.3, false)] {
        let ledge = extruded(&[(-10.0, 0.0), (0.0, 0.0)]);
        let mut rink = Rink::new(NO_DRAG, ledge, rolling(-2.0, 10.0));
        rink.run_until(COAST, |rink| !rink.state.is_grounded());
        rink.run(delay, COAST);
        rink.tick(JUMP);
        assert_eq!(rink.velocity().y > 4.5, jumps);
    }
}

#[test]
fn it_lands_without_bouncing_on_a_slightly_springy_floor() {
    let level = Level::floor(Material::new(0.2, 0.9)).unwrap();
    let mut rink = Rink::new(NO_DRAG, level, Motion::at(Vec3::Y * 3.0));
    rink.run_until(COAST, |rink| rink.state.is_grounded());
    rink.watch(1.0, COAST, |rink| assert_near(rink.position().y, WAIST, 0.03));
}

#[test]
fn it_stands_square_to_a_slope_and_rights_itself_in_the_air() {
    let normal = v(0.0, 0.5_f32.cos(), 0.5_f32.sin());
    let slope = Level::new(&[Piece::plane(Vec3::ZERO, normal)]).unwrap();
    let mut rink = Rink::new(DEFAULTS, slope, Motion::at(Vec3::Y * 1.2));
    rink.run(2.0, BRAKE);
    assert_close(rink.axis(), normal, 2e-3);
    assert_near(rink.position().dot(normal), WAIST, 2e-3);
    let parked = rink.position();
    rink.run(10.0, BRAKE);
    assert_close(rink.position(), parked, 1e-3);

    rink.run(0.8, JUMP);
    assert!(!rink.state.is_grounded());
    assert_close(rink.axis(), Vec3::Y, 0.01);
}

#[test]
fn a_skater_dropped_any_way_up_gets_to_its_feet() {
    let mut rng = Rng::new(1);
    let random = (0..12).map(|_| Quat::from_axis_angle(rng.direction(), rng.range(0.0, 6.3)));
    for rotation in random.chain([Quat::from_xyzw(1.0, 0.0, 0.0, 0.0)]) {
        let mut rink = Rink::new(DEFAULTS, flat(), Motion::at(Vec3::Y).with_rotation(rotation));
        rink.watch(5.0, BRAKE, |rink| assert!(rink.position().y < 1.5));
        assert_close(rink.axis(), Vec3::Y, 2e-3);
        assert_near(rink.position().y, WAIST, 2e-3);
    }
}

#[test]
fn it_rolls_down_a_slope_along_its_blades_and_not_across_them() {
    let (sin, cos) = 0.3_f32.sin_cos();
    let (normal, downhill) = (v(0.0, cos, sin), v(0.0, -sin, cos));
    for (heading, speed) in [(downhill, 2.0 * G * sin), (Vec3::X, 0.0)] {
        let slope = Level::new(&[Piece::plane(Vec3::ZERO, normal)]).unwrap();
        let mut rink = Rink::new(NO_DRAG, slope, standing(Vec3::ZERO, normal, heading, 0.0));
        rink.run(2.0, COAST);
        assert_close(rink.velocity(), downhill * speed, 0.01);
    }
}

#[test]
fn it_skates_in_a_world_whose_up_is_z() {
    let config = WorldConfig::new().with_up(Vec3::Z).with_gravity(Vec3::Z * -G);
    let level = Level::new(&[Piece::plane(Vec3::ZERO, Vec3::Z)]).unwrap();
    let mut rink = Rink::with(config, DEFAULTS, level, standing(Vec3::ZERO, Vec3::Z, Vec3::X, 0.0));
    rink.run(4.0, SkaterInput::tilted(0.0, 1.0));
    assert_close(rink.velocity(), Vec3::Y * 12.0, 0.01);
    assert_near(rink.position().z, WAIST, 1e-3);
}

#[test]
fn any_input_state_and_extreme_setting_gives_a_finite_move() {
    let mut rng = Rng::new(2);
    for _ in 0..150 {
        let mut end = |top: f32| [0.0, 0.01 * top, top][rng.below(3) as usize];
        let controller = (DEFAULTS.with_top_speed(end(1e3)).with_acceleration(end(1e4)))
            .with_braking(end(1e4))
            .with_grip(end(1e4))
            .with_turn_rate(end(20.0))
            .with_drag(end(10.0))
            .with_air_acceleration(end(1e4))
            .with_jump_speed(end(1e3))
            .with_jump_grace(end(1.0))
            .with_max_slope(end(1.5))
            .with_step_height(end(10.0))
            .with_ground_snap(end(10.0))
            .with_wall_bounce(end(1.0))
            .with_height(0.8 + end(1.0));
        let config = WorldConfig::new().with_gravity(Vec3::Y * -end(100.0));
        let pieces =
            [floor(), block(v(0.0, 0.0, 2.0), v(9.0, 0.2, 1.0)), Piece::plane(Vec3::X, -Vec3::X)];
        let start = rolling(0.0, end(300.0));
        let mut rink = Rink::with(config, controller, Level::new(&pieces).unwrap(), start);
        for _ in 0..20 {
            // Bytes of 0, 1 and 255 make valid flags often, and the extremes of the numbers.
            let bytes = [(); 32].map(|()| [0, 1, 1, 0, 255, 128][rng.below(6) as usize]);
            rink.state = postcard::from_bytes(&bytes).unwrap_or(rink.state);
            let [x, z, push, buttons, ..] = rng.next_u64().to_le_bytes();
            let (jump, brake) = (buttons & 3 == 0, buttons & 12 == 0);
            rink.tick(SkaterInput { stick: [x as i8, z as i8], push, jump, brake });
            assert!(rink.velocity().is_finite() && rink.position().y > 0.0, "{controller:?}");
            assert!(postcard::to_slice(&rink.state, &mut [0; 26]).is_ok());
        }
    }
}
