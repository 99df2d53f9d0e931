//! A flat mesh bears a box as a plane does, however it is cut into triangles.

use backspin::dynamics::{Material, Motion};
use backspin::math::{Quat, Rng, Vec3};

use crate::scene::*;

/// Half extents.
const CAR: Vec3 = Vec3::new(2.0, 0.5, 1.0);
const BOXES: [Vec3; 4] =
    [CAR, Vec3::splat(0.5), Vec3::new(1.0, 0.05, 0.15), Vec3::new(0.1, 0.06, 0.08)];

/// Every drop of a box with these half extents stays this near the origin.
fn reach(half_extents: Vec3) -> f32 {
    1.8 * half_extents.length()
}

/// Drops a box near the origin, on the mesh and on a plane. Every other drop is a little tilted.
fn assert_sleeps_as_on_a_plane(half_extents: Vec3, mesh: &Mesh, name: &str, drops: u64) {
    let (level, size) = (mesh.level(Material::DEFAULT), 2.0 * half_extents.max_element());
    for seed in 0..drops {
        let case = format!("{half_extents:?} on {name}, seed {seed}");
        let mut rng = Rng::new(seed);
        let is_tilted = seed % 2 == 1;
        let tilt = Quat::from_axis_angle(rng.direction(), if is_tilted { 0.05 } else { 0.0 });
        let aside = point_within(&mut rng, 0.15 * size) * v(1.0, 0.0, 1.0);
        let start = Motion::at(aside + Vec3::Y * (half_extents.y + 0.3))
            .with_rotation(tilt * yaw(rng.range(0.0, 3.0)));
        let [mut on_plane, mut on_mesh] =
            [(); 2].map(|()| lone(block(half_extents).mass(10.0), start));

        let ticks = run_to_sleep(&mut on_plane, &floor(), 180, &format!("{case}, on the plane"));
        run_to_sleep(&mut on_mesh, &level, ticks + 30, &case);
        let (expected, actual) = (motion(&on_plane, 0), motion(&on_mesh, 0));
        let sunk = half_extents.y - place_of(&on_mesh, BALL).y;
        let apart = (actual.position - expected.position).length();
        let turned = actual.rotation.angle_between(expected.rotation);
        assert!(sunk.abs() < 2e-3, "{case}: it sleeps {sunk} m deep");
        // A tilted box clatters from corner to corner, which magnifies rounding.
        assert!(
            is_tilted || (apart < 0.005 * size && turned < 0.01),
            "{case}: it sleeps {apart} m and {turned} rad from where it does on a plane"
        );
    }
}

fn assert_sleeps_on_grid(half_extents: Vec3, cells_along: f32, drops: u64) {
    let cell = 2.0 * half_extents.max_element() / cells_along;
    let mesh = Mesh::flat(cell, reach(half_extents));
    assert_sleeps_as_on_a_plane(half_extents, &mesh, &format!("cells of {cell} m"), drops);
}

fn assert_sleeps_on_fan(half_extents: Vec3, triangles: u32, drops: u64) {
    let mesh = Mesh::fan(triangles, 2.0 * reach(half_extents));
    assert_sleeps_as_on_a_plane(half_extents, &mesh, &format!("a fan of {triangles}"), drops);
}

#[test]
fn a_box_sleeps_on_a_grid_as_on_a_plane() {
    for (cells_along, drops) in [(0.25, 2), (1.0, 2), (4.0, 6), (12.0, 2)] {
        assert_sleeps_on_grid(CAR, cells_along, drops);
    }
}

#[test]
fn a_box_sleeps_on_the_hub_of_a_fan_as_on_a_plane() {
    for triangles in [5, 24, 100] {
        assert_sleeps_on_fan(CAR, triangles, 2);
    }
}

#[test]
#[ignore = "slow: run in release"]
fn any_box_sleeps_on_cells_from_a_hundredth_of_its_size_upward() {
    for half_extents in BOXES {
        for cells_along in [0.1, 0.5, 1.0, 2.0, 3.0, 4.0, 7.0, 16.0] {
            assert_sleeps_on_grid(half_extents, cells_along, 20);
        }
        for cells_along in [40.0, 100.0] {
            assert_sleeps_on_grid(half_extents, cells_along, 4);
        }
    }
}

#[test]
#[ignore = "slow: run in release"]
fn any_box_sleeps_on_a_fan_of_up_to_a_thousand_triangles() {
    for half_extents in BOXES {
        for triangles in [3, 8, 17, 64, 250, 1000] {
            assert_sleeps_on_fan(half_extents, triangles, 10);
        }
    }
}

#[test]
fn a_box_sleeps_across_a_shallow_crease_on_a_gentle_slope() {
    let grip = Material::new(0.1, 1.2);
    for seed in 0..200 {
        let mut rng = Rng::new(seed);
        let (slope, bend) = (point_within(&mut rng, 0.1), rng.range(-0.01, 0.01));
        let height = |x: f32, z: f32| slope.x * x + slope.z * z + bend * z.abs();
        let mut ground = Mesh::default();
        for far in [-8.0, 8.0] {
            ground.quad(
                [(-8.0, 0.0), (8.0, 0.0), (8.0, far), (-8.0, far)]
                    .map(|(x, z)| v(x, height(x, z), z)),
            );
        }
        let start = Motion::at(v(3.0, height(3.0, 0.0) + 0.7, 0.0));
        let mut world = lone(cube().mass(20.0).material(grip), start);
        run_to_sleep(&mut world, &ground.level(grip), 300, &format!("seed {seed}"));
    }
}
