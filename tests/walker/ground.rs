//! Slopes, stairs, hills and hollows.

use std::f32::consts::{FRAC_PI_2, PI};

use backspin::control::WalkerInput;
use backspin::geometry::{Level, Piece};
use backspin::math::Vec3;

use super::yard::*;

fn ramp(degrees: f32) -> Level<'static> {
    let (sin, cos) = degrees.to_radians().sin_cos();
    extruded(&[(-10.0, 0.0), (2.0, 0.0), (2.0 + 40.0 * cos, 40.0 * sin)])
}

/// Ten steps up from z = 2, as a mesh and as boxes.
fn stairs(rise: f32, tread: f32) -> [Level<'static>; 2] {
    let edges = (0..10_u8).map(|it| (2.0 + tread * f32::from(it), rise * f32::from(it)));
    let mut profile = vec![(-30.0, 0.0)];
    profile.extend(
        edges.clone().flat_map(|(z, y)| [(z, y), (z, y + rise)]).chain([(40.0, 10.0 * rise)]),
    );
    let boxes =
        edges.map(|(z, y)| block(v(0.0, y + 0.5 * rise, z + 20.0), v(5.0, 0.5 * rise, 20.0)));
    [extruded(&profile), Level::new(&boxes.chain([floor()]).collect::<Vec<_>>()).unwrap()]
}

#[test]
fn it_climbs_only_the_slopes_within_its_limit() {
    for degrees in [20.0, 44.0, 46.0, 80.0] {
        let (mut yard, mut highest) = (Yard::new(ramp(degrees), Vec3::ZERO), 0.0_f32);
        yard.watch(3.0, RUN, |yard| highest = highest.max(yard.position().y - WAIST));
        if degrees < 45.0 {
            assert_near(yard.velocity().z, 5.0, 0.01);
        } else {
            assert!(highest < 0.02, "{degrees} degrees: {highest} m");
            yard.assert_settled(RUN, &format!("{degrees} degrees"));
        }
    }
}

#[test]
fn it_stands_on_a_slope_within_its_limit_and_slides_down_a_steeper_one() {
    for degrees in [10.0_f32, 44.0, 50.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let level = Level::new(&[Piece::plane(Vec3::ZERO, v(0.0, cos, -sin))]).unwrap();
        let mut yard = Yard::new(level, Vec3::Y * (RADIUS / cos - RADIUS));
        let start = yard.position();
        yard.run(3.0, STAND);
        let slid = if degrees < 45.0 { 0.0 } else { 0.5 * G * sin * 9.0 };
        assert_near(yard.position().distance(start), slid, 2e-3 + 0.01 * slid);
    }
}

#[test]
fn it_climbs_only_the_kerbs_below_its_step_height() {
    for height in [0.05, 0.15, 0.29, 0.32, 0.6] {
        for pace in [0.1, 1.0] {
            let level = Level::new(&[
                floor(),
                block(v(0.0, 0.5 * height, 31.0), v(5.0, 0.5 * height, 30.0)),
            ])
            .unwrap();
            let mut yard = Yard::new(level, Vec3::ZERO);
            yard.run(4.0, WalkerInput::tilted(0.0, pace));
            let top = if height < 0.3 { height } else { 0.0 };
            assert!(
                (yard.position().y - WAIST - top).abs() < 3e-3,
                "{height} m at {pace}: {:?}",
                yard.position()
            );
        }
    }
}

#[test]
fn it_runs_up_and_down_stairs_on_its_feet() {
    for (rise, tread) in [(0.17, 0.29), (0.25, 0.3), (0.28, 0.6)] {
        for level in stairs(rise, tread) {
            let mut yard = Yard::new(level, Vec3::ZERO);
            let case =
                |yard: &Yard| assert!(yard.state.is_grounded(), "{rise} m: {:?}", yard.position());
            yard.watch(2.5, RUN, case);
            assert!(yard.position().z > 11.0, "{rise} m: {:?}", yard.position());
            assert_near(yard.position().y, WAIST + 10.0 * rise, 3e-3);
            yard.watch(3.5, RUN.with_facing(-Vec3::Z), case);
            assert_near(yard.position().y, WAIST, 3e-3);
        }
    }
}

#[test]
fn it_stands_still_halfway_up_stairs() {
    for ticks in 40..48 {
        let [level, _] = stairs(0.17, 0.29);
        let mut yard = Yard::new(level, Vec3::ZERO);
        yard.run(ticks as f32 * DT, RUN);
        yard.run(0.5, STAND);
        yard.assert_settled(STAND, &format!("after {ticks} ticks"));
    }
}

#[test]
fn it_keeps_its_feet_and_its_speed_over_hills_and_falls_off_a_cliff() {
    let height = |z: f32| 1.5 * (1.0 - (0.6 * z).cos());
    let profile: Vec<_> = (-4..=80).map(|it| 0.5 * it as f32).map(|z| (z, height(z))).collect();
    let mut yard = Yard::new(extruded(&profile), Vec3::Y * 0.01);
    yard.run(0.3, RUN);
    let from = yard.position().z;
    yard.watch(7.0, RUN, |yard| assert!(yard.state.is_grounded(), "{:?}", yard.position()));
    assert_near(yard.position().z - from, 35.0, 0.7);
    yard.run(2.0, RUN);
    assert!(!yard.state.is_grounded() && yard.velocity().y < -5.0);
}

#[test]
fn in_a_steep_groove_it_rests_walks_along_and_jumps_out() {
    let mut yard =
        Yard::new(extruded(&[(-3.0, 5.196), (0.0, 0.0), (3.0, 5.196)]), v(0.0, 2.0, 0.3));
    yard.run(2.0, STAND);
    yard.assert_settled(STAND, "a groove");
    let rest = yard.position();
    assert_close(rest, v(0.0, WAIST + RADIUS, 0.0), 5e-3);
    yard.run(1.0, RUN.with_facing(Vec3::X));
    assert_close(yard.velocity(), Vec3::X * 5.0, 0.1);
    yard.run(0.5, JUMP);
    assert_near(yard.position().y - rest.y, 25.0 / (2.0 * G), 0.02);
}

#[test]
fn in_a_gutter_it_stands_upright_and_walks_along() {
    for (radius, facets) in [(0.4, 8_u8), (0.45, 9), (0.6, 12), (1.0, 7), (1.0, 24)] {
        let angles = (0..=facets).map(|it| PI * f32::from(it) / f32::from(facets) - FRAC_PI_2);
        let profile: Vec<_> =
            angles.map(|it| (radius * it.sin(), radius * (1.0 - it.cos()))).collect();
        let mut yard = Yard::new(extruded(&profile), v(0.0, 0.3, 0.3 * (radius - RADIUS)));
        yard.run(1.0, STAND);
        yard.assert_settled(STAND, &format!("{radius} m"));
        yard.run(2.0, RUN.with_facing(Vec3::X));
        assert_near(yard.velocity().x, 5.0, 0.05);
        assert_close(yard.body().pose().rotation * Vec3::Y, Vec3::Y, 1e-3);
    }
}
