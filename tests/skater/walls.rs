//! Walls, creases and grooves.

use backspin::control::{SkaterController, SkaterInput};
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece};
use backspin::math::{Quat, Vec3};

use super::rink::*;

/// A skater that is about to meet the wall z = 0 at 10 m/s, at `angle` degrees to the crease, which
/// runs along x. The floor rises towards the wall at `tilt` degrees.
fn approach(controller: SkaterController, angle: f32, tilt: f32, is_mesh: bool) -> (Rink, Vec3) {
    let ((sin, cos), (rise, run)) = (angle.to_radians().sin_cos(), tilt.to_radians().sin_cos());
    let (normal, inward) = (v(0.0, run, -rise), v(0.0, rise, run));
    let level = if is_mesh {
        extruded(&[(-30.0 * run, -30.0 * rise), (0.0, 0.0), (0.0, 0.25), (0.0, 1.0), (0.0, 9.0)])
    } else {
        Level::new(&[Piece::plane(Vec3::ZERO, normal), Piece::plane(Vec3::ZERO, -Vec3::Z)]).unwrap()
    };
    let start = standing(inward * -1.4, normal, Vec3::X * cos + inward * sin, 10.0);
    (Rink::new(controller, level, start), inward)
}

fn cases() -> impl Iterator<Item = (f32, f32, bool)> {
    let tilts = |angle| [0.0, 15.0, 30.0, -15.0, -30.0].map(|tilt| (angle, tilt));
    let cases = [10.0, 45.0, 80.0].into_iter().flat_map(tilts);
    cases.flat_map(|(angle, tilt)| [false, true].map(|is_mesh| (angle, tilt, is_mesh)))
}

/// Coasts into the wall, and returns the velocity just before it.
fn coast_into_wall(rink: &mut Rink) -> Vec3 {
    let mut before = rink.velocity();
    rink.run_until(COAST, |rink| {
        let has_hit = rink.velocity().z < 0.5 * before.z;
        before = if has_hit { before } else { rink.velocity() };
        has_hit
    });
    before
}

#[test]
fn speed_along_the_crease_survives_a_wall() {
    for case @ (angle, tilt, is_mesh) in cases() {
        let (mut rink, _) = approach(NO_DRAG, angle, tilt, is_mesh);
        let before = coast_into_wall(&mut rink);
        assert_near(rink.velocity().x / before.x, 1.0, 0.01);
        rink.watch(0.25, COAST, |rink| assert!(rink.state.is_grounded(), "{case:?}"));
        rink.run(1.0, COAST);
        assert!(rink.velocity().x > 0.98 * before.x, "{case:?}: {:?}", rink.velocity());
    }
}

#[test]
fn with_bounce_on_a_wall_reflects_the_heading() {
    for case @ (angle, tilt, is_mesh) in cases() {
        let (mut rink, inward) = approach(NO_DRAG.with_wall_bounce(1.0), angle, tilt, is_mesh);
        let before = coast_into_wall(&mut rink);
        rink.tick(COAST);
        // Gravity acts for these two ticks, and a slower hit than 1 m/s does not bounce.
        let closing = Some(before.dot(inward)).filter(|&speed| speed > 1.0).unwrap_or(0.0);
        let reflected = Vec3::X * before.x - inward * closing;
        let after = rink.velocity();
        let after = Vec3::X * after.x + inward * after.dot(inward);
        assert!(after.distance(reflected) < 0.2, "{case:?}: {before:?} to {after:?}");
        rink.run(0.2, COAST);
        let heading = rink.velocity().normalize_or(Vec3::ZERO);
        assert!(rink.heading().distance(heading) < 0.02, "{case:?}: {:?}", rink.heading());
        assert!(rink.velocity().length() > 0.85 * before.length(), "{case:?}");
    }
}

#[test]
fn steering_into_a_wall_runs_along_it() {
    for case @ (angle, tilt, is_mesh) in cases() {
        let (mut rink, _) = approach(DEFAULTS, angle, tilt, is_mesh);
        rink.run(3.0, SkaterInput::tilted(0.7, 0.7));
        assert!(rink.velocity().x > 10.0, "{case:?}: {:?}", rink.velocity());
    }
}

#[test]
fn it_turns_and_leaves_a_corner_that_it_has_run_into() {
    let walls = [v(1.0, 0.0, -0.3), v(-1.0, 0.0, -0.3)];
    let [left, right] =
        walls.map(|normal| Piece::plane(Vec3::Z * 5.0, normal.normalize_or(normal)));
    let mut rink =
        Rink::new(DEFAULTS, Level::new(&[floor(), left, right]).unwrap(), rolling(0.0, 10.0));
    rink.run(2.0, SkaterInput::tilted(0.0, 1.0));
    assert_near(rink.position().y, WAIST, 2e-3);
    rink.run(2.0, SkaterInput::tilted(0.0, -1.0));
    assert!(rink.position().z < -3.0, "{:?}", rink.position());
}

#[test]
fn in_a_steep_groove_it_rests_skates_along_and_jumps_out() {
    let depth = 1.2;
    let lip = depth / 60.0_f32.to_radians().tan();
    let groove = [(-20.0, depth), (-lip, depth), (0.0, 0.0), (lip, depth), (20.0, depth)];
    let along = Quat::from_axis_angle(Vec3::Y, std::f32::consts::FRAC_PI_2);
    let dropped = Motion::at(v(0.0, 3.0, 0.2)).with_rotation(along);
    let mut rink = Rink::new(DEFAULTS, extruded(&groove), dropped);
    rink.run(3.0, COAST);
    rink.watch(5.0, COAST, |rink| {
        // The foot's centre is a radius from each face.
        assert_close(rink.position(), v(0.0, 2.0 * RADIUS + 0.5, 0.0), 0.01);
        assert!(rink.velocity().length() < 0.01 && rink.state.is_grounded());
    });

    rink.run(1.0, SkaterInput::tilted(1.0, 0.0));
    assert!(rink.velocity().x > 7.0, "{:?}", rink.velocity());
    rink.run(1.0, BRAKE);
    rink.run(2.0, SkaterInput { jump: true, ..SkaterInput::tilted(0.0, 1.0) });
    assert!(rink.position().z > 2.0 && rink.state.is_grounded(), "{:?}", rink.position());
}

#[test]
fn it_jumps_out_of_a_pit_with_three_steep_sides() {
    let side = |turn: f32| Piece::plane(Vec3::ZERO, v(0.94 * turn.sin(), 0.34, 0.94 * turn.cos()));
    let level = Level::new(&[side(0.0), side(2.1), side(4.2)]).unwrap();
    let mut rink = Rink::new(DEFAULTS, level, Motion::at(Vec3::Y * 2.5));
    rink.run(2.0, COAST);
    let rest = rink.position().y;
    rink.run(0.5, JUMP);
    assert_near(rink.position().y - rest, 25.0 / (2.0 * G), 0.02);
}
