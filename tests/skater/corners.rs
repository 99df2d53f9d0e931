//! A stick that is held into a corner brings the skater to rest there.

use backspin::control::{SkaterController, SkaterInput};
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::WorldConfig;

use super::rink::*;

/// What the walls are made of.
#[derive(Clone, Copy, Debug)]
enum Walls {
    Planes,
    Boxes,
    /// Square cells of this size near the corner.
    Mesh(f32),
    /// Planes that lean back by this many degrees.
    Leaning(f32),
}

const WALLS: [Walls; 5] =
    [Walls::Planes, Walls::Boxes, Walls::Mesh(2.0), Walls::Mesh(0.2), Walls::Leaning(20.0)];

/// The level direction at this many degrees from +z towards +x.
fn bearing(degrees: f32) -> Vec3 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    v(sin, 0.0, cos)
}

fn stick(degrees: f32) -> SkaterInput {
    SkaterInput::tilted(bearing(degrees).x, bearing(degrees).z)
}

/// A floor, and two walls that meet at the origin with `angle` degrees between them. The corner
/// points along +z.
fn corner(angle: f32, walls: Walls) -> Level<'static> {
    let (mut pieces, mut vertices) = (vec![floor()], Vec::new());
    for side in [-1.0, 1.0] {
        let facing = side * (90.0 - 0.5 * angle);
        let (normal, along) = (-bearing(facing), bearing(facing + side * 90.0));
        match walls {
            Walls::Planes => pieces.push(Piece::plane(Vec3::ZERO, normal)),
            Walls::Leaning(degrees) => {
                let (sin, cos) = degrees.to_radians().sin_cos();
                pieces.push(Piece::plane(Vec3::ZERO, normal * cos + Vec3::Y * sin));
            }
            Walls::Boxes => {
                let turn = Quat::from_axis_angle(Vec3::Y, facing.to_radians());
                let shape = Shape::Cuboid { half_extents: v(100.0, 3.0, 0.5) };
                pieces.push(Piece::solid(shape, Pose::new(along * 100.0 - normal * 0.5, turn)));
            }
            Walls::Mesh(cell) => {
                let at = |column: u8, row: u8| {
                    let distance = if column > 10 { 200.0 } else { cell * f32::from(column) };
                    along * distance + Vec3::Y * cell * f32::from(row)
                };
                for (i, j) in (0..11).flat_map(|i| (0..10).map(move |j| (i, j))) {
                    vertices.extend([at(i, j), at(i + 1, j), at(i + 1, j + 1)]);
                    vertices.extend([at(i, j), at(i + 1, j + 1), at(i, j + 1)]);
                }
            }
        }
    }
    with_triangles(&pieces, &vertices)
}

/// Holds the stick for `seconds`, by which time the skater must be at rest. On the way, it must not
/// swing back from the origin by more than it needs to brake.
fn assert_settles(rink: &mut Rink, input: SkaterInput, seconds: f32, case: &str) {
    let distance = |rink: &Rink| rink.position().reject_from(Vec3::Y).length();
    let mut least = f32::MAX;
    rink.watch(seconds, input, |rink| {
        least = least.min(distance(rink));
        let swing = distance(rink) - least;
        assert!(swing < BRAKING_DISTANCE, "{case}: it swings {swing} m back out");
    });
    let (mut last, heading) = (rink.position(), rink.heading());
    let height = last.y;
    rink.watch(1.0, input, |rink| {
        let moved = (rink.position() - last).reject_from(Vec3::Y).length();
        let turned = rink.heading().distance(heading);
        assert!(moved < 1e-4, "{case}: it still moves {moved} m a tick, at {last:?}");
        assert!(turned < 0.01, "{case}: it still turns, by {turned} rad");
        assert!(rink.state.is_grounded(), "{case}: it is in the air at {last:?}");
        assert!((last.y - height).abs() < 2e-3, "{case}: it bobs from {height} m to {} m", last.y);
        last = rink.position();
    });
}

/// At its top speed of 12 m/s, the default skater brakes within this many metres.
const BRAKING_DISTANCE: f32 = 12.0 * 12.0 / (2.0 * 14.0);

/// Comes at the corner from a seeded place, with the stick anywhere between the walls' normals.
fn assert_settles_in_corner(
    (config, controller): (WorldConfig, SkaterController),
    angle: f32,
    walls: Walls,
    seed: u64,
) {
    let mut rng = Rng::new(seed + 1000 * angle as u64);
    let aim = if seed == 0 { 0.0 } else { rng.range(-0.9, 0.9) * (90.0 - 0.5 * angle) };
    let from = bearing(180.0 + rng.range(-0.35, 0.35) * angle) * rng.range(4.0, 12.0);
    let start = standing(from, Vec3::Y, bearing(aim), rng.range(0.0, 12.0));
    let case = format!(
        "{angle} degrees of {walls:?}, stick at {aim}, seed {seed}, {} Hz",
        config.tick_rate()
    );
    let mut rink = Rink::with(config, controller, corner(angle, walls), start);
    assert_settles(&mut rink, stick(aim), 7.0, &case);

    // It may stop short only at a wall that the stick points nearly straight at.
    let least_slant = 90.0 - 0.5 * angle - aim.abs();
    let (sin, cos) =
        if let Walls::Leaning(lean) = walls { lean.to_radians().sin_cos() } else { (0.0, 1.0) };
    let nook = Vec3::Z * -RADIUS * (1.0 - sin) / cos / (0.5 * angle).to_radians().sin();
    let short = (rink.position() - nook).reject_from(Vec3::Y).length();
    assert!(least_slant < 16.0 || short < 0.1, "{case}: it rests {short} m from the corner");

    let rest = rink.position();
    rink.run(1.5, stick(180.0));
    assert!(rink.position().z < rest.z - 3.0, "{case}: it leaves only to {:?}", rink.position());
}

const USUAL: (WorldConfig, SkaterController) = (WorldConfig::new(), DEFAULTS);

#[test]
fn it_settles_in_a_corner_that_its_stick_is_held_into() {
    for (angle, walls) in
        [90.0, 105.0, 120.0, 135.0, 150.0, 165.0, 175.0].into_iter().zip(WALLS.into_iter().cycle())
    {
        assert_settles_in_corner(USUAL, angle, Walls::Planes, 0);
        assert_settles_in_corner(USUAL, angle, walls, 1);
    }
}

#[test]
#[ignore = "slow: run in release"]
fn it_settles_in_every_corner_from_every_side() {
    for (angle, walls) in (12..36).flat_map(|step| WALLS.map(|walls| (5.0 * step as f32, walls))) {
        (0..4).for_each(|seed| assert_settles_in_corner(USUAL, angle, walls, seed));
    }
}

#[test]
#[ignore = "slow: run in release"]
fn it_settles_in_corners_at_other_tick_rates_and_with_other_settings() {
    let rates = [20, 30, 240].map(|rate| (WorldConfig::new().with_tick_rate(rate), DEFAULTS));
    let others = [NO_DRAG, DEFAULTS.with_acceleration(30.0), DEFAULTS.with_braking(5.0)];
    for setup in rates.into_iter().chain(others.map(|other| (WorldConfig::new(), other))) {
        for angle in [90.0, 110.0, 135.0, 145.0, 160.0, 175.0] {
            (0..8).for_each(|seed| assert_settles_in_corner(setup, angle, Walls::Planes, seed));
        }
    }
}

#[test]
fn it_settles_after_running_along_one_wall_into_the_corner_at_top_speed() {
    for angle in [90.0, 120.0, 135.0, 150.0, 175.0] {
        let facing = 90.0 - 0.5 * angle;
        let along = bearing(facing + 90.0);
        let start = standing(along * 1.5 - bearing(facing) * RADIUS, Vec3::Y, -along, 12.0);
        let mut rink = Rink::new(DEFAULTS, corner(angle, Walls::Planes), start);
        assert_settles(&mut rink, stick(0.0), 5.0, &format!("{angle} degrees"));
    }
}

#[test]
fn it_settles_in_a_corner_whichever_way_the_floor_slopes() {
    let mut rng = Rng::new(1);
    for angle in [90.0, 120.0, 135.0, 150.0, 175.0].repeat(4) {
        let normal = v(rng.range(-0.3, 0.3), 1.0, rng.range(-0.4, 0.4)).normalize_or(Vec3::Y);
        let wall = |side: f32| Piece::plane(Vec3::ZERO, -bearing(side * (90.0 - 0.5 * angle)));
        let pieces = [Piece::plane(Vec3::ZERO, normal), wall(-1.0), wall(1.0)];
        let heading = Vec3::Z.reject_from(normal).normalize_or(Vec3::Z);
        let start = standing(v(2.0, 0.0, -6.0).reject_from(normal), normal, heading, 5.0);
        let mut rink = Rink::new(DEFAULTS, Level::new(&pieces).unwrap(), start);
        assert_settles(&mut rink, stick(0.0), 6.0, &format!("{angle} degrees, floor {normal:?}"));
    }
}

#[test]
fn it_settles_at_the_end_of_a_round_rink() {
    for (radius, facet) in [(2.0, 30.0), (6.0, 5.0)] {
        let center = Vec3::Z * -radius;
        let normals = (0..=(180.0 / facet) as u8).map(|i| bearing(facet * f32::from(i) - 90.0));
        let boards = normals.map(|out| Piece::plane(center + out * radius, -out));
        let level = Level::new(&boards.chain([floor()]).collect::<Vec<_>>()).unwrap();
        let start = standing(center + v(radius - 0.6, 0.0, -2.0), Vec3::Y, Vec3::Z, 12.0);
        let case = format!("a radius of {radius} m");
        assert_settles(&mut Rink::new(DEFAULTS, level, start), stick(0.0), 6.0, &case);
    }
}

#[test]
fn it_rounds_a_corner_that_its_stick_points_past() {
    for (angle, walls) in [135.0, 160.0].into_iter().flat_map(|a| WALLS.map(|walls| (a, walls))) {
        let facing = 90.0 - 0.5 * angle;
        let start = standing(bearing(-facing - 100.0) * 4.0, Vec3::Y, Vec3::Z, 0.0);
        let mut rink = Rink::new(DEFAULTS, corner(angle, walls), start);
        rink.run(4.0, stick(facing + 30.0));
        let speed = rink.velocity().dot(bearing(facing + 90.0));
        assert!(speed > 11.0, "{angle} degrees of {walls:?}: {speed} m/s along the second wall");
    }
}

#[test]
fn it_gets_through_a_doorway_that_is_barely_wide_enough() {
    for (clearance, aside) in [(0.005, 0.0), (0.005, 0.1), (0.015, 0.0), (0.015, -0.2)] {
        let post =
            |side: f32| block(v(side * (2.0 + RADIUS + clearance), 0.0, 0.2), v(2.0, 3.0, 0.2));
        let level = Level::new(&[floor(), post(-1.0), post(1.0)]).unwrap();
        let mut rink =
            Rink::new(DEFAULTS, level, standing(v(aside, 0.0, -0.45), Vec3::Y, Vec3::Z, 0.0));
        rink.run(2.0, stick(0.0));
        assert!(rink.position().z > 2.0, "{clearance} m to spare: at {:?}", rink.position());
    }
}
