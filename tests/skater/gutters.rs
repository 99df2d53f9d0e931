//! Hollows that are too tight to lean into.

use std::f32::consts::{FRAC_PI_2, PI};

use backspin::control::SkaterInput;
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};

use super::rink::*;

/// The lower half of a circle through the origin. With an even number of facets a crease is at the
/// bottom, and with an odd number a level facet.
fn half_circle(radius: f32, facets: u8) -> Vec<(f32, f32)> {
    let angles = (0..=facets).map(|i| PI * f32::from(i) / f32::from(facets) - FRAC_PI_2);
    angles.map(|angle| (radius * angle.sin(), radius * (1.0 - angle.cos()))).collect()
}

/// Half a pipe along x.
fn gutter(radius: f32, facets: u8) -> Level<'static> {
    extruded(&half_circle(radius, facets))
}

fn lean(rink: &Rink) -> f32 {
    rink.axis().cross(Vec3::Y).length().asin().to_degrees()
}

/// Lets go of an upright skater above `at`, turned by `yaw` from +z towards +x.
fn dropped(level: Level<'static>, at: Vec3, yaw: f32) -> Rink {
    let start = Motion::at(at + Vec3::Y * WAIST).with_rotation(Quat::from_axis_angle(Vec3::Y, yaw));
    Rink::new(DEFAULTS, level, start)
}

/// With no input it must stay upright, and after `seconds` be at rest.
fn assert_stands(rink: &mut Rink, seconds: f32, case: &str) {
    rink.watch(seconds, COAST, |rink| {
        assert!(lean(rink) < 5.0, "{case}: it leans {} degrees", lean(rink));
    });
    let mut last = rink.position();
    rink.watch(1.0, COAST, |rink| {
        let moved = rink.position().distance(last);
        assert!(moved < 1e-3, "{case}: it still moves {moved} m a tick, at {last:?}");
        assert!(lean(rink) < 1.0, "{case}: it rests at {} degrees", lean(rink));
        assert!(rink.state.is_grounded(), "{case}: it is in the air at {last:?}");
        last = rink.position();
    });
}

/// It must go along +x nearly as it would on a flat floor, where 2 s of pushing give 11.6 m/s.
fn assert_skates_along(rink: &mut Rink, case: &str) {
    rink.watch(2.5, SkaterInput::tilted(1.0, 0.0), |rink| {
        assert!(lean(rink) < 5.0, "{case}: it skates at a lean of {} degrees", lean(rink));
    });
    let (velocity, at) = (rink.velocity(), rink.position());
    assert!(velocity.x > 11.0, "{case}: it reaches only {velocity:?}, at {at:?}");
}

fn assert_stands_and_skates(radius: f32, facets: u8, seed: u64) {
    let mut rng = Rng::new(seed + u64::from(facets) * 100);
    // Its foot has this much room each way.
    let play = radius - RADIUS;
    let at =
        v(rng.range(-20.0, -10.0), 0.2 * play + rng.range(0.02, 0.2), rng.range(-0.3, 0.3) * play);
    let yaw = [FRAC_PI_2, FRAC_PI_2, 0.0, rng.range(-PI, PI)][seed as usize % 4];
    let case = format!("a radius of {radius} m in {facets} facets, from {at:?}, turned {yaw}");
    let mut rink = dropped(gutter(radius, facets), at, yaw);
    assert_stands(&mut rink, if yaw == FRAC_PI_2 { 2.0 } else { 10.0 }, &case);
    assert_skates_along(&mut rink, &case);
}

#[test]
fn it_stands_upright_in_a_gutter_and_skates_along_it() {
    for (radius, facets) in [(0.45, 12), (0.5, 17), (0.6, 8), (0.8, 24), (1.0, 13)] {
        (1..3).for_each(|seed| assert_stands_and_skates(radius, facets, seed));
    }
}

#[test]
#[ignore = "slow: run in release"]
fn it_stands_and_skates_in_every_gutter_whichever_way_it_faces() {
    for radius in [0.45, 0.5, 0.55, 0.6, 0.7, 0.8, 0.9, 1.0] {
        for facets in [6, 8, 9, 12, 17, 24, 36, 64] {
            (0..8).for_each(|seed| assert_stands_and_skates(radius, facets, seed));
        }
    }
}

#[test]
fn it_stands_upright_high_on_the_side_of_a_gutter() {
    for (radius, facets) in [(0.6, 32), (0.8, 9), (1.0, 9), (1.0, 32)] {
        for share in [0.5, 0.7] {
            let play = radius - RADIUS;
            let mut rink = dropped(gutter(radius, facets), v(-20.0, play, share * play), FRAC_PI_2);
            let case = format!("a radius of {radius} m in {facets} facets, {share} of the way out");
            assert_stands(&mut rink, 3.0, &case);
            assert_skates_along(&mut rink, &case);
        }
    }
}

#[test]
fn it_stands_upright_in_a_gutter_of_planks() {
    for radius in [0.5, 0.9] {
        let plank = |i: i8| {
            let turn = Quat::from_axis_angle(Vec3::X, 0.3 * (f32::from(i) + 0.5));
            let shape = Shape::Cuboid { half_extents: v(40.0, 0.02, 0.16 * radius) };
            let center = Vec3::Y * radius - turn * Vec3::Y * (radius + 0.02);
            Piece::solid(shape, Pose::new(center, turn))
        };
        let level = Level::new(&(-5..5).map(plank).collect::<Vec<_>>()).unwrap();
        let mut rink = dropped(level, v(-20.0, 0.1, 0.3 * (radius - RADIUS)), FRAC_PI_2);
        let case = format!("a radius of {radius} m");
        assert_stands(&mut rink, 2.0, &case);
        assert_skates_along(&mut rink, &case);
    }
}

#[test]
fn in_a_gutter_that_runs_downhill_it_leans_only_along_it() {
    let descent = Quat::from_axis_angle(Vec3::Z, -0.2);
    let (mut vertices, triangles) = extrusion(&half_circle(0.6, 12));
    vertices.iter_mut().for_each(|vertex| *vertex = descent * *vertex);
    let level = Level::new(&[Piece::mesh(&vertices, &triangles)]).unwrap();
    let mut rink = dropped(level, v(0.0, 0.1, 0.05), FRAC_PI_2);
    rink.run(2.0, BRAKE);
    let rest = rink.position();
    rink.watch(1.0, BRAKE, |rink| {
        assert_close(rink.axis(), descent * Vec3::Y, 0.02);
        assert_close(rink.position(), rest, 1e-3);
    });
}

#[test]
fn it_stands_upright_in_a_shallow_vee_and_skates_along_it() {
    for (degrees, yaw) in
        [10.0_f32, 25.0, 40.0].into_iter().flat_map(|d| [(d, FRAC_PI_2), (d, 0.0)])
    {
        let rise = 3.0 * degrees.to_radians().tan();
        let level = extruded(&[(-3.0, rise), (0.0, 0.0), (3.0, rise)]);
        let mut rink = dropped(level, v(-10.0, 0.2, 0.02), yaw);
        let case = format!("faces of {degrees} degrees, turned {yaw}");
        assert_stands(&mut rink, 3.0, &case);
        assert_skates_along(&mut rink, &case);
    }
}

#[test]
fn it_stands_upright_in_a_round_dish() {
    for radius in [0.5, 0.9] {
        let at = |ring: u8, spoke: u8| {
            let (sin, cos) = (FRAC_PI_2 * f32::from(ring) / 6.0).sin_cos();
            let turn = Quat::from_axis_angle(Vec3::Y, PI * f32::from(spoke % 12) / 6.0);
            turn * v(sin, 1.0 - cos, 0.0) * radius
        };
        let cells = (0..6).flat_map(|ring| (0..12).map(move |spoke| (ring, spoke)));
        let halves = |(i, j)| {
            [at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j), at(i + 1, j + 1), at(i, j + 1)]
        };
        let level = with_triangles(&[], &cells.flat_map(halves).collect::<Vec<_>>());
        let mut rink = dropped(level, v(0.02, 0.1, 0.01), 0.3);
        assert_stands(&mut rink, 4.0, &format!("a radius of {radius} m"));
    }
}
