//! The swept move against closed forms.

use std::f32::consts::{FRAC_PI_2, TAU};

use backspin::dynamics::{Material, Motion};
use backspin::geometry::Shape;
use backspin::math::{Quat, Rng, Vec3};
use backspin::world::{EventKind, WorldConfig};

use crate::yard::*;

const GRIP: Material = Material::new(0.0, 0.5);

/// How high the underside of a body that is 1 m tall would rise.
fn apex(yard: &Yard) -> f32 {
    yard.position().y - 0.5 + yard.body.velocity().y.powi(2) / (2.0 * G)
}

fn dropped(shape: Shape, restitution: f32, height: f32) -> Yard {
    let start = Motion::at(v(0.3, height + 0.5, 0.1));
    Yard::new([floor(4, 1.0, Material::new(restitution, 0.5))], shape, start)
}

#[test]
fn each_shape_rebounds_to_its_height_times_the_square_of_the_restitution() {
    for shape in [BALL, CAPSULE, BOX] {
        for (e, height) in
            [0.3, 0.6, 0.9].into_iter().flat_map(|e| [1.0, 3.7, 10.0].map(|h| (e, h)))
        {
            let mut yard = dropped(shape, e, height);
            while yard.body.velocity().y <= 0.0 {
                yard.tick();
            }
            let expected = e * e * height;
            assert_near(apex(&yard), expected, (0.005 * expected).max(0.002));
        }
    }
}

#[test]
fn a_perfect_ball_keeps_its_energy_over_a_thousand_bounces() {
    let (mut yard, mut bounces) = (dropped(BALL, 1.0, 5.0), 0);
    while bounces < 1000 {
        yard.tick();
        bounces +=
            yard.sweeper.events().filter(|it| matches!(it.kind, EventKind::Hit { .. })).count();
        assert_near(apex(&yard), 5.0, 0.025);
    }
}

#[test]
fn each_shape_comes_to_rest_unless_it_is_perfectly_elastic() {
    for (shape, e) in
        [BALL, CAPSULE, BOX].into_iter().flat_map(|it| [0.0, 0.5, 0.9].map(|e| (it, e)))
    {
        let mut yard = dropped(shape, e, 1.0);
        yard.run(900);
        let place = yard.position();
        yard.run(120);
        assert!(yard.position().distance(place) < 1e-4, "{shape:?} at {e}: {:?}", yard.body);
        assert!(yard.body.ground().is_some_and(|normal| normal.y > 0.9999));
    }
}

#[test]
fn a_sliding_ball_rolls_at_five_sevenths_of_its_speed() {
    for (radius, speed) in [0.1, 0.5].into_iter().flat_map(|r| [2.0, 11.0, 40.0].map(|s| (r, s))) {
        let start = Motion::at(v(-45.0, radius, 0.3)).with_velocity(Vec3::X * speed);
        let mut yard = Yard::new([floor(25, 2.0, GRIP)], Shape::Sphere { radius }, start);
        let mut ticks = 0.0;
        while yard.body.velocity().x + yard.body.spin().z * radius > 1e-3 {
            yard.tick();
            ticks += 1.0;
        }
        assert_near(yard.body.velocity().x / speed, 5.0 / 7.0, 7e-4);
        assert_near(ticks, 2.0 * speed / (7.0 * 0.5 * G) / DT, 2.0);
    }
}

#[test]
fn a_ball_with_backspin_grips_and_leaves_at_two_sevenths() {
    let start = Motion::at(Vec3::Y * 0.5).with_spin(Vec3::Z * 20.0);
    let mut yard = Yard::new([floor(8, 1.0, GRIP)], BALL, start);
    yard.run(90);
    assert_near(yard.body.velocity().x, -2.0 / 7.0 * 20.0 * 0.5, 2.8e-3);
}

#[test]
fn a_ball_rolls_down_a_slope_at_five_sevenths_of_the_pull() {
    let (ground, tilt) = slope(20.0, GRIP);
    let mut yard = Yard::new([ground], BALL, Motion::at(tilt * v(-100.0, 0.5, 0.3)));
    let expected = 5.0 / 7.0 * G * 20_f32.to_radians().sin();
    for second in 1..=20 {
        yard.run(60);
        assert_near(yard.body.velocity().length() / second as f32, expected, 0.005 * expected);
    }
}

#[test]
fn a_fast_ball_bounces_off_a_wall_of_no_thickness() {
    for (distance, e) in [0.3, 2.0, 4.9].into_iter().flat_map(|d| [0.0, 0.5, 1.0].map(|e| (d, e))) {
        let start = Motion::at(v(0.3, distance, 0.1)).with_velocity(Vec3::Y * -300.0);
        let (wall, ball) = (floor(2, 1.0, Material::new(e, 0.0)), Shape::Sphere { radius: 0.1 });
        let mut yard = Yard::with(WorldConfig::new().with_gravity(Vec3::ZERO), [wall], ball, start);
        yard.tick();
        assert_near(yard.position().y, 0.1 + e * (5.0 - (distance - 0.1)), 0.005);
    }
}

#[test]
fn nothing_gets_out_of_a_room_of_thin_walls_at_any_speed() {
    let mut dice = Rng::new(1);
    for case in 0..18 {
        let material = Material::new(dice.range(0.0, 1.0), dice.range(0.0, 1.0));
        let walls = [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z].map(|normal| {
            let pose =
                Motion::at(normal * -2.0).with_rotation(Quat::from_rotation_arc(Vec3::Y, normal));
            Collider { motion: pose, ..floor(1, 2.0, material) }
        });
        let speed = [3.0, 30.0, 300.0][case / 3 % 3];
        let start =
            Motion::REST.with_velocity(dice.direction() * speed).with_spin(dice.direction() * 10.0);
        let mut yard = Yard::new(walls, [BALL, CAPSULE, BOX][case % 3], start);
        for tick in 0..90 {
            yard.tick();
            assert!(
                yard.position().abs().max_element() < 1.8,
                "case {case}, {tick}: {:?}",
                yard.body
            );
            assert!(!yard.body.is_jammed(), "case {case}, {tick}: {:?}", yard.body);
        }
    }
}

#[test]
fn a_ball_on_ice_feels_no_seam() {
    let mut yard = Yard::new([floor(30, 1.0, Material::new(0.5, 0.0))], BALL, Motion::REST);
    for (speed, turn) in [1.0, 10.0, 50.0].into_iter().flat_map(|s| (0..16).map(move |t| (s, t))) {
        let heading = Quat::from_axis_angle(Vec3::Y, TAU * turn as f32 / 16.0) * Vec3::X;
        let start =
            Motion::at(Vec3::Y * 0.5 - heading * 0.5 * speed).with_velocity(heading * speed);
        yard.body.teleport(start).unwrap();
        for _ in 0..60 {
            yard.tick();
            assert!(yard.body.velocity().y.abs() < 1e-3, "{:?}", yard.body);
        }
        assert!(yard.body.velocity().cross(heading).length() < speed * 0.01_f32.to_radians());
    }
}

#[test]
fn a_box_holds_on_a_gentle_slope_and_slides_down_a_steep_one() {
    let on = |degrees| {
        let (ground, tilt) = slope(degrees, GRIP);
        Yard::new([ground], BOX, Motion::at(tilt * v(0.2, 0.5, 0.3)).with_rotation(tilt))
    };
    let mut yard = on(20.0);
    yard.run(60);
    let place = yard.position();
    yard.run(3600);
    assert!(yard.position().distance(place) < 1e-3, "{:?} from {place:?}", yard.body);

    let (mut yard, (sin, cos)) = (on(30.0), 30_f32.to_radians().sin_cos());
    yard.run(300);
    let expected = 5.0 * G * (sin - 0.5 * cos);
    assert_near(yard.body.velocity().length(), expected, 0.01 * expected);
}

#[test]
fn a_box_tips_off_a_ledge_only_if_its_centre_overhangs_and_lies_still_across_a_gap() {
    let ledge = |x: f32| block(v(x, -2.0, 0.0), Vec3::splat(2.0), GRIP);
    let after = |colliders: Vec<Collider>, x| {
        let mut yard = Yard::new(colliders, BOX, Motion::at(v(x, 0.5, 0.0)));
        yard.run(240);
        (yard.position().distance(v(x, 0.5, 0.0)), yard.body.velocity().length())
    };
    assert!(after(vec![ledge(-2.0)], 0.1).0 > 5.0);
    for (moved, speed) in
        [after(vec![ledge(-2.0)], -0.1), after(vec![ledge(-2.4), ledge(2.4)], 0.0)]
    {
        assert!(moved < 5e-3 && speed < 0.01, "{moved} m, {speed} m/s");
    }
}

#[test]
fn a_tumbling_box_or_capsule_settles_on_its_side() {
    let mut dice = Rng::new(2);
    for (shape, height) in [(BOX, 0.5), (CAPSULE, 0.3)].into_iter().cycle().take(8) {
        let rotation = Quat::from_scaled_axis(dice.direction() * dice.range(0.3, FRAC_PI_2));
        let start =
            Motion::at(Vec3::Y * 2.0).with_rotation(rotation).with_spin(dice.direction() * 6.0);
        let mut yard = Yard::new([floor(30, 1.0, Material::new(0.3, 0.5))], shape, start);
        yard.run(360);
        assert_near(yard.position().y, height, 2e-3);
        assert!(yard.body.velocity().y.abs() < 1e-3, "{:?}", yard.body);
    }
}

#[test]
fn a_bumper_kicks_and_is_named_in_the_hit() {
    for shape in [BALL, CAPSULE, BOX] {
        let ice = Material::new(0.0, 0.0);
        let bumper = Collider { kick: 9.0, ..block(v(3.0, 0.0, 0.0), v(1.0, 2.0, 2.0), ice) };
        let start = Motion::at(Vec3::Y * 0.5).with_velocity(Vec3::X * 2.0);
        let mut yard = Yard::new([floor(8, 1.0, ice), bumper], shape, start);
        while yard.body.velocity().x > 0.0 {
            yard.tick();
        }
        assert_near(yard.body.velocity().x, -9.0, 0.01);
        let is_on_bumper = |kind| matches!(kind, EventKind::Hit { piece: Some(1), .. });
        assert!(yard.sweeper.events().any(|it| is_on_bumper(it.kind) && it.other.is_none()));
    }
}

#[test]
fn a_platform_carries_a_box_sideways_up_down_and_round() {
    let rides =
        [(v(1.5, 0.0, 1.0), 0.0), (Vec3::Y * 2.0, 0.0), (Vec3::Y * -2.0, 0.0), (Vec3::ZERO, 1.0)];
    for (velocity, spin) in rides {
        let mut deck = block(Vec3::Y * -0.25, v(4.0, 0.25, 4.0), GRIP);
        deck.motion = deck.motion.with_velocity(velocity).with_spin(Vec3::Y * spin);
        let mut yard = Yard::new([deck], BOX, Motion::at(v(2.0, 0.5, 0.0)).with_velocity(velocity));
        let aboard = |yard: &Yard| yard.colliders.0[0].motion.pose().to_local(yard.body.position());
        yard.run(120);
        let place = aboard(&yard);
        assert_near(place.y, 0.75, 2e-3);
        yard.run(600);
        assert!(
            aboard(&yard).distance(place) < 0.01,
            "{velocity:?}: {place:?} to {:?}",
            aboard(&yard)
        );
    }
}

#[test]
fn a_moving_wall_bats_a_ball_and_pushes_a_box() {
    for (shape, e) in [(BALL, 1.0), (BALL, 0.0), (BOX, 0.0)] {
        let material = Material::new(e, 0.0);
        let mut wall = block(v(-2.0, 0.0, 0.0), v(0.5, 3.0, 3.0), material);
        wall.motion.velocity = Vec3::X * 3.0;
        let mut yard =
            Yard::new([floor(10, 2.0, material), wall], shape, Motion::at(Vec3::Y * 0.5));
        yard.run(90);
        assert_near(yard.body.velocity().x, 3.0 * (1.0 + e), 0.03);
        assert!(yard.position().x > 3.49, "{:?}", yard.body);
    }
}

#[test]
fn a_ball_rests_in_a_groove_and_one_that_is_placed_in_a_wall_comes_out() {
    for steepness in [0.5, 1.0, 1.7] {
        let (vertices, triangles) = grid(4, 1.0, |x, _| steepness * x.abs());
        let groove = Collider::mesh(&vertices, &triangles, GRIP);
        let height = 0.5 * f32::hypot(1.0, steepness);
        let mut yard = Yard::new([groove], BALL, Motion::at(v(0.0, height + 0.2, 0.3)));
        yard.run(240);
        assert!(yard.position().distance(v(0.0, height, 0.3)) < 0.01, "{:?}", yard.body);
        assert!(yard.body.velocity().length() < 0.02, "{:?}", yard.body);
    }
    let wall = block(v(1.2, 0.0, 0.0), v(1.0, 3.0, 3.0), GRIP);
    let mut yard = Yard::new([floor(4, 1.0, GRIP), wall], BALL, Motion::at(Vec3::Y * 0.5));
    yard.run(60);
    assert_near(yard.position().x, -0.3, 0.01);
}
