//! Slopes, kerbs, crests and half-pipes.

use backspin::control::SkaterInput;
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Vec3};
use backspin::world::EventKind;

use super::rink::*;

/// A floor that a ramp rises from at z = 0, with seams at heights that a kerb could have.
fn ramp(degrees: f32) -> Level<'static> {
    let (rise, run) = degrees.to_radians().sin_cos();
    let [a, b, c, d] = [0.15, 0.3, 1.0, 60.0].map(|length| (length * run, length * rise));
    extruded(&[(-20.0, 0.0), (0.0, 0.0), a, b, c, d])
}

/// The greatest height that a skater gains by pushing along +z for four seconds.
fn climb(mut rink: Rink) -> f32 {
    let mut top = 0.0_f32;
    rink.watch(4.0, SkaterInput::tilted(0.0, 1.0), |rink| top = top.max(rink.position().y - WAIST));
    top
}

#[test]
fn it_climbs_only_ramps_within_the_slope_limit() {
    for controller in [DEFAULTS, DEFAULTS.with_acceleration(30.0)] {
        let climbed = |degrees| climb(Rink::new(controller, ramp(degrees), rolling(-0.45, 0.0)));
        assert!(climbed(44.0) > 5.0, "{}", climbed(44.0));
        assert!(climbed(46.0) < 0.05, "{}", climbed(46.0));
        assert!(climbed(80.0) < 0.05, "{}", climbed(80.0));
    }
}

#[test]
fn it_slides_off_a_slope_beyond_the_limit_whatever_it_does() {
    let (rise, run) = 50.0_f32.to_radians().sin_cos();
    let hop = SkaterInput { jump: true, ..SkaterInput::tilted(0.0, 1.0) };
    for input in [BRAKE, PUSH, hop] {
        let start = standing(v(0.0, rise, run) * 5.0, v(0.0, run, -rise), Vec3::X, 0.0);
        let mut rink = Rink::new(DEFAULTS, ramp(50.0), start);
        rink.run_until(input, |rink| rink.position().y < 1.0);
    }
}

/// A kerb from z = 0 on, as a box and as a mesh.
fn kerbs(height: f32) -> [Level<'static>; 2] {
    let solid = Level::new(&[floor(), block(v(0.0, 0.0, 100.0), v(100.0, height, 100.0))]).unwrap();
    [solid, extruded(&[(-20.0, 0.0), (0.0, 0.0), (0.0, height), (200.0, height)])]
}

#[test]
fn from_rest_it_climbs_only_kerbs_within_the_step_height() {
    for (limit, height) in
        [(0.3, 0.05), (0.3, 0.29), (0.3, 0.31), (0.3, 0.6), (0.2, 0.19), (0.2, 0.21)]
    {
        for level in kerbs(height) {
            let rink = Rink::new(DEFAULTS.with_step_height(limit), level, rolling(-RADIUS, 0.0));
            assert_near(climb(rink), if height < limit { height } else { 0.0 }, 0.03);
        }
    }
}

#[test]
fn it_rolls_up_a_kerb_at_any_speed_and_angle_without_slowing_or_taking_off() {
    for (height, speed) in
        [0.03, 0.15, 0.29].into_iter().flat_map(|h| [1.0, 5.0, 12.0, 30.0].map(|s| (h, s)))
    {
        for (level, heading) in kerbs(height).into_iter().zip([v(0.8, 0.0, 0.6), Vec3::Z]) {
            let start = standing(Vec3::Z * -(0.5 + 0.07 * speed), Vec3::Y, heading, speed);
            let mut rink = Rink::new(NO_DRAG, level, start);
            rink.run_until(COAST, |rink| {
                let case = (height, speed, rink.body().motion());
                assert!(rink.state.is_grounded(), "{case:?}");
                assert!(rink.position().y < WAIST + height + 0.01, "{case:?}");
                rink.position().z > 1.5
            });
            assert_close(rink.velocity(), heading * speed, 0.01 * speed);
            assert_near(rink.position().y, WAIST + height, 2e-3);
            assert_eq!(rink.hits(), 0);
        }
    }
}

#[test]
fn it_skates_up_stairs_a_bevelled_kerb_and_over_a_pipe() {
    let stair =
        |step: u8| [0.0, 0.18].map(|up| (0.3 * f32::from(step), 0.18 * f32::from(step) + up));
    let stairs = [(-9.0, 0.0)].into_iter().chain((0..10).flat_map(stair)).chain([(90.0, 1.8)]);
    let bevel = extruded(&[(-9.0, 0.0), (0.0, 0.0), (0.2, 0.25), (90.0, 0.25)]);
    let pipe = Piece::solid(Shape::Sphere { radius: 0.1 }, Pose::at(Vec3::Y * 0.1));
    let levels = [
        (extruded(&stairs.collect::<Vec<_>>()), 1.8),
        (bevel, 0.25),
        (Level::new(&[floor(), pipe]).unwrap(), 0.0),
    ];
    for (level, height) in levels {
        let mut rink = Rink::new(DEFAULTS, level, rolling(-1.0, 0.0));
        rink.run(2.0, PUSH);
        assert!(rink.position().z > 10.0, "{height}: {:?}", rink.position());
        assert_near(rink.position().y, WAIST + height, 2e-3);
    }
}

#[test]
fn it_keeps_to_the_ground_down_a_kerb_and_over_a_shallow_crest() {
    let kerb = [(-20.0, 0.0), (0.0, 0.0), (0.0, -0.15), (50.0, -0.15)];
    let crest = [(-20.0, 0.0), (0.0, 0.0), (50.0, -50.0 * 0.2_f32.tan())];
    for profile in [&kerb[..], &crest] {
        let mut rink = Rink::new(NO_DRAG, extruded(profile), rolling(-2.1, 15.0));
        rink.watch(0.5, COAST, |rink| assert!(rink.state.is_grounded()));
        let fallen = WAIST - rink.position().y;
        assert_near(rink.velocity().length(), (225.0 + 2.0 * G * fallen).sqrt(), 0.12);
        assert_eq!(rink.hits(), 0);

        let mut loose =
            Rink::new(NO_DRAG.with_ground_snap(0.0), extruded(profile), rolling(-2.1, 15.0));
        loose.run_until(COAST, |rink| !rink.state.is_grounded());
    }
}

#[test]
fn it_leaves_the_lip_of_a_ramp_at_the_angle_of_the_ramp() {
    let (rise, run) = 25.0_f32.to_radians().sin_cos();
    let along = v(0.0, rise, run);
    for lead in [2.0, 2.04, 2.08, 2.12] {
        let kicker = extruded(&[(-9.0 * run, -9.0 * rise), (0.0, 0.0), (0.0, -9.0)]);
        let start = standing(along * -lead, v(0.0, run, -rise), along, 12.0);
        let mut rink = Rink::new(NO_DRAG, kicker, start);
        rink.run(0.6, COAST);
        assert_near(rink.velocity().z, (144.0 - 2.0 * G * lead * rise).sqrt() * run, 0.1);
    }
}

/// Facets of 5 degrees up to the vertical, walls above them, and a flat of 4 m between.
fn half_pipe(radius: f32) -> Level<'static> {
    let arc = (0..=18_u8).map(|facet| (5.0 * f32::from(facet)).to_radians());
    let side: Vec<_> = arc
        .map(|angle| (2.0 + radius * angle.sin(), radius * (1.0 - angle.cos())))
        .chain([(2.0 + radius, 30.0)])
        .collect();
    extruded(&side.iter().rev().map(|&(z, y)| (-z, y)).chain(side.clone()).collect::<Vec<_>>())
}

#[test]
fn a_faceted_half_pipe_neither_bounces_it_nor_takes_its_energy() {
    for (radius, heading) in
        [(4.0, Vec3::Z), (8.0, Vec3::Z), (15.0, Vec3::Z), (8.0, v(0.1, 0.0, 0.995))]
    {
        let start = standing(Vec3::X * -20.0, Vec3::Y, heading, 15.0);
        let mut rink = Rink::new(NO_DRAG, half_pipe(radius), start);
        let mut energy = 0.5 * 225.0;
        for side in [1.0, -1.0, 1.0, -1.0] {
            rink.run_until(COAST, |rink| {
                assert!(rink.state.is_grounded(), "{radius}: {:?}", rink.body().motion());
                rink.position().z * side < 0.0
            });
            let now = 0.5 * rink.velocity().length_squared() + G * (rink.position().y - WAIST);
            println!("radius {radius}: {:+.2}% in a pass", 100.0 * (now / energy - 1.0));
            assert_near(now / energy, 1.0, 0.02);
            energy = now;
        }
        assert_eq!(
            rink.hits(),
            0,
            "{radius}: {:?}",
            rink.events.iter().find(|kind| matches!(kind, EventKind::Hit { .. }))
        );
    }
}

#[test]
fn it_drops_back_into_a_half_pipe_that_it_has_flown_out_of() {
    let arc = (0..=18_u8).map(|facet| (5.0 * f32::from(facet)).to_radians());
    let curve = arc.map(|angle| (5.0 * angle.sin(), 5.0 * (1.0 - angle.cos())));
    let profile: Vec<_> = [(-30.0, 0.0)].into_iter().chain(curve).chain([(5.0, 6.0)]).collect();
    let mut rink = Rink::new(NO_DRAG, extruded(&profile), rolling(-2.0, 15.0));
    rink.run_until(COAST, |rink| !rink.state.is_grounded());
    rink.run_until(COAST, |rink| rink.position().z < -1.0);
    // It drops in upright, and squaring up to the curve does a little work on it.
    assert_near(rink.velocity().length_squared() / 225.0, 1.0, 0.04);
}
