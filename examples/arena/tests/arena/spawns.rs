//! Finding where to play in a mesh.

use arena::host::stage::{Point, Stage};
use parry3d_f64::query::PointQuery;
use parry3d_f64::shape::Triangle;

use crate::meshes::{Mesh, RADIUS};

const PLAYERS: usize = 8;

/// The players' spawns in the mesh's coordinates, checked to be clear of the mesh and of each other,
/// close to the ground, and close together.
#[track_caller]
fn spawns(stage: &Stage) -> Vec<Point> {
    let spawns = &stage.spawns()[..PLAYERS];
    let wide = |point: backspin::math::Vec3| point.to_array().map(f64::from).into();
    for (index, &spawn) in spawns.iter().enumerate() {
        let distances = stage.triangles.iter().map(|&[a, b, c]| {
            Triangle::new(wide(a), wide(b), wide(c)).distance_to_local_point(wide(spawn), true)
        });
        let gap = distances.fold(f64::MAX, f64::min) - f64::from(RADIUS);
        assert!((0.0..0.3).contains(&gap), "{spawn:?} is {gap} m from the mesh");
        for other in &spawns[..index] {
            assert!((2.0 * RADIUS..25.0).contains(&spawn.distance(*other)), "{spawns:?}");
        }
    }
    spawns.iter().map(|&spawn| stage.to_level(spawn)).collect()
}

#[track_caller]
fn assert_spawns(mesh: &Mesh, is_right: impl Fn(Point) -> bool) {
    let spawns = spawns(&mesh.stage(PLAYERS).unwrap());
    assert!(spawns.iter().copied().all(is_right), "{spawns:?}");
}

fn error(mesh: &Mesh) -> String {
    format!("{:#}", mesh.stage(PLAYERS).unwrap_err())
}

#[test]
fn players_start_in_a_room_and_not_on_its_roof() {
    let thick_walled = Mesh::room(16.0, 4.0).and(Mesh::block([-9.0, -1.0, -9.0], [9.0, 5.0, 9.0]));
    let sheet_roof = Mesh::room(16.0, 4.0).and(Mesh::floor(18.0).moved([0.0, 4.5, 0.0]));
    for mesh in [Mesh::room(16.0, 4.0), thick_walled, sheet_roof] {
        assert_spawns(&mesh, |[_, y, _]| (0.0..1.0).contains(&y));
    }
}

#[test]
fn a_narrow_corridor_is_preferred_to_its_wider_roof() {
    let corridor = Mesh::block([0.0, 0.0, 0.0], [60.0, 3.0, 2.0]).flipped();
    assert_spawns(&corridor, |[_, y, _]| y < 1.0);
}

#[test]
fn players_start_on_a_slab_and_not_inside_it() {
    assert_spawns(&Mesh::block([-8.0, -3.0, -8.0], [8.0, 0.0, 8.0]), |[_, y, _]| y > 0.0);
    let thin = Mesh::block([-8.0, -1.5, -8.0], [8.0, 0.0, 8.0]);
    assert_spawns(&thin.flipped(), |[_, y, _]| y > 0.0);
}

#[test]
fn players_start_outside_a_solid_whichever_way_the_mesh_is_wound() {
    let mesh = Mesh::floor(40.0).and(Mesh::block([-18.0, -0.2, -9.0], [0.0, 4.0, 9.0]));
    for mesh in [mesh.clone(), mesh.flipped()] {
        assert_spawns(&mesh, |[x, y, z]| y > 4.0 || !(-18.0..=0.0).contains(&x) || z.abs() > 9.0);
    }
}

#[test]
fn players_share_one_storey_and_one_side_of_a_wall() {
    let storey = |y| Mesh::room(20.0, 3.0).moved([0.0, y, 0.0]);
    let wall = Mesh::block([-2.0, 0.0, -10.0], [-1.9, 10.0, 10.0]);
    let tower = storey(0.0).and(storey(3.3)).and(storey(6.6)).and(wall);
    let spawns = spawns(&tower.stage(PLAYERS).unwrap());
    assert!(
        spawns.iter().all(|&[x, y, _]| x > -1.9 && (y - spawns[0][1]).abs() < 0.01),
        "{spawns:?}"
    );
}

#[test]
fn the_roomiest_island_is_chosen() {
    let islet = |n: u8| Mesh::floor(5.0).moved([f64::from(n) * 8.0 + 20.0, 2.0, 0.0]);
    let mesh = (0..30).map(islet).fold(Mesh::floor(14.0), Mesh::and);
    assert_spawns(&mesh, |[x, _, _]| x.abs() < 7.0);
}

#[test]
fn hills_hold_players_whichever_way_they_are_wound() {
    let height = |x: f64, z: f64| 3.0 * (0.2 * x).sin() * (0.15 * z).cos();
    let hills = Mesh::terrain(30.0, 15, height);
    for mesh in [hills.clone(), hills.flipped()] {
        assert_spawns(&mesh, |[x, y, z]| y > height(x, z));
    }
}

#[test]
fn a_level_of_slopes_is_played_with_a_warning() {
    let funnel = Mesh::terrain(16.0, 2, |x, _| x.abs() * 1.5).stage(PLAYERS).unwrap();
    spawns(&funnel);
    assert!(funnel.warnings[0].contains("slope"), "{:?}", funnel.warnings);
}

#[test]
fn far_and_vast_levels_are_played_near_the_origin() {
    let survey_grid = Mesh::floor(20.0).moved([500_000.0, 1200.0, 5_400_000.0]);
    for mesh in [survey_grid, Mesh::floor(50_000.0)] {
        let stage = mesh.stage(PLAYERS).unwrap();
        spawns(&stage);
        assert!(stage.home().abs().max_element() <= 128.0);
    }
}

#[test]
fn a_level_with_no_floor_says_what_to_try() {
    assert!(error(&Mesh::floor(0.5)).contains("0.50 by 0.50 m"));
    assert!(error(&Mesh::floor(0.5)).contains("--scale"));
    assert!(error(&Mesh::floor(20.0).map(|[x, y, z]| [x, z, y])).contains("--up z"));
    assert!(error(&Mesh::floor(1e7)).contains("the limit is 900000 m"));
    assert!(error(&Mesh::floor(1.7e308).moved([9e307, 0.0, 0.0])).contains("the limit is"));
}
