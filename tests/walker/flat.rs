//! Starting, stopping, strafing, jumping and crouching on a floor, and walls.

use backspin::control::WalkerInput;
use backspin::geometry::{Level, Piece};
use backspin::math::Vec3;
use backspin::world::WorldConfig;

use super::yard::*;

#[test]
fn it_starts_and_stops_at_its_stated_rates() {
    for rate in [30, 60, 120] {
        let start = backspin::dynamics::Motion::at(Vec3::Y * WAIST);
        let mut yard = Yard::with(WorldConfig::new().with_tick_rate(rate), flat(), start);
        yard.run(1.0, RUN);
        assert_close(yard.velocity(), Vec3::Z * 5.0, 1e-3);
        assert_near(yard.position().z, 5.0 - 5.0 * 5.0 / (2.0 * 25.0), 5.0 / f32::from(rate));
        let from = yard.position();
        yard.run(0.2, STAND);
        assert!(
            (0.2..=5.0 * 5.0 / (2.0 * 40.0)).contains(&(yard.position().z - from.z)),
            "{rate} Hz: {:?}",
            yard.position() - from
        );
        yard.assert_settled(STAND, "a stop");
    }
}

#[test]
fn it_strafes_without_turning_and_is_no_faster_on_a_diagonal() {
    for (right, forward) in [(1.0, 0.0), (-1.0, 0.0), (0.0, -1.0), (1.0, 1.0), (0.3, 0.4)] {
        let mut yard = Yard::new(flat(), Vec3::ZERO);
        yard.run(1.0, WalkerInput::tilted(right, forward).with_facing(v(1.0, -0.7, 0.0)));
        // Facing +x with +y up, its right is +z.
        assert_close(yard.velocity(), v(forward, 0.0, right).clamp_length(1.0) * 5.0, 0.03);
        assert_close(yard.body().pose().rotation * Vec3::Z, Vec3::X, 1e-3);
    }
}

#[test]
fn a_held_jump_is_one_parabola() {
    let (mut yard, mut highest, mut aloft) = (Yard::new(flat(), Vec3::ZERO), 0.0_f32, 0.0);
    yard.run(0.5, RUN);
    yard.watch(3.0, WalkerInput { jump: true, ..RUN }, |yard| {
        highest = highest.max(yard.position().y - WAIST);
        aloft += if yard.state.is_grounded() { 0.0 } else { DT };
        assert_near(yard.velocity().z, 5.0, 0.01);
    });
    assert_near(highest, 25.0 / (2.0 * G), 0.005);
    assert_near(aloft, 10.0 / G, 2.0 * DT);
}

#[test]
fn it_crouches_with_its_feet_on_the_floor_and_does_not_rise_under_a_low_roof() {
    let roof = block(v(0.0, 1.8, 6.0), v(5.0, 0.5, 2.0));
    let mut yard = Yard::new(Level::new(&[floor(), roof]).unwrap(), Vec3::ZERO);
    yard.run(2.0, RUN);
    assert_near(yard.position().z, 4.0 - RADIUS, 0.01);
    yard.watch(0.5, CROUCH, |yard| assert!(yard.state.is_grounded()));
    assert_near(yard.position().y, 0.55, 2e-3);
    yard.run(1.0, WalkerInput { crouch: true, ..RUN });
    assert_near(yard.velocity().z, 2.0, 1e-3);
    for input in [STAND, JUMP, STAND] {
        yard.watch(0.6, input, |yard| {
            assert!(yard.state.crouch() == 1.0 && yard.position().y < 0.76, "{:?}", yard.state)
        });
    }
    yard.watch(2.5, RUN, |yard| assert!(yard.state.is_grounded(), "{:?}", yard.position()));
    assert!(yard.state.crouch() == 0.0 && yard.position().z > 9.0);
    assert_near(yard.position().y, WAIST, 2e-3);
}

#[test]
fn it_slides_along_a_wall_at_the_speed_that_is_along_it() {
    for tilt in [0.0_f32, 15.0, 30.0].map(f32::to_radians) {
        for angle in [10.0_f32, 45.0, 80.0].map(f32::to_radians) {
            let ground = Piece::plane(Vec3::ZERO, v(0.0, tilt.cos(), -tilt.sin()));
            let level = Level::new(&[ground, Piece::plane(Vec3::X, -Vec3::X)]).unwrap();
            let mut yard = Yard::new(level, Vec3::Y * 0.06);
            yard.run(2.0, RUN.with_facing(v(angle.sin(), 0.0, angle.cos())));
            assert_near(yard.velocity().z, 5.0 * angle.cos(), 0.05);
            assert_near(yard.position().x, 1.0 - RADIUS, 3e-3);
        }
    }
}

#[test]
fn held_into_a_corner_it_settles() {
    for degrees in [30.0_f32, 90.0, 135.0, 160.0, 175.0] {
        let (sin, cos) = (0.5 * degrees).to_radians().sin_cos();
        let [left, right] =
            [-1.0, 1.0].map(|side| Piece::plane(Vec3::ZERO, v(side * cos, 0.0, -sin)));
        let mut yard = Yard::new(Level::new(&[floor(), left, right]).unwrap(), v(0.2, 0.0, -3.0));
        yard.run(4.0, RUN);
        yard.assert_settled(RUN, &format!("{degrees} degrees"));
        assert_close(yard.position(), v(0.0, WAIST, -RADIUS / sin), 0.03);
    }
}
