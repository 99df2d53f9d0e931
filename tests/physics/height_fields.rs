//! A height field is the mesh of its triangles, in less memory.

use std::f32::consts::TAU;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{HeightField, Layers, Level, LevelError, LevelSlot, Piece, Shape};
use backspin::math::{Pose, Rng, Vec3, WorldPose};
use backspin::world::{Filter, Target};

use crate::scene::*;

const PALETTE: [Material; 3] =
    [Material::new(0.1, 0.9), Material::new(0.5, 0.1), Material::new(0.0, 0.4)];

/// Hills of `side` by `side` heights, and cells of which one in ten is a hole.
fn terrain(side: usize, rng: &mut Rng) -> (Vec<f32>, Vec<u8>) {
    let height =
        |it: usize| 3.0 * ((it % side) as f32 * 0.11).sin() * ((it / side) as f32 * 0.07).cos();
    let heights = (0..side * side).map(|it| height(it) + rng.range(0.0, 0.3)).collect();
    let cell = |_| if rng.chance(0.1) { HeightField::HOLE } else { rng.below(3) as u8 };
    (heights, (0..(side - 1) * (side - 1)).map(cell).collect())
}

/// The same ground as three meshes, one for each material, from the definition of the grid.
fn meshes(
    heights: &[f32],
    cells: &[u8],
    side: usize,
    place: impl Fn(f32, f32, f32) -> Vec3,
    is_flipped: bool,
) -> Level<'static> {
    let mut meshes = [(); 3].map(|()| Mesh::default());
    for (cell, &material) in cells.iter().enumerate().filter(|it| *it.1 != HeightField::HOLE) {
        let (column, row) = (cell % (side - 1), cell / (side - 1));
        let at = |column: usize, row: usize| {
            place(column as f32, heights[row * side + column], row as f32)
        };
        let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, z)| at(column + x, row + z));
        let halves = if is_flipped { [[a, c, b], [b, c, d]] } else { [[a, c, d], [a, d, b]] };
        halves.into_iter().for_each(|half| meshes[usize::from(material)].triangle(half));
    }
    Level::new(&[0, 1, 2].map(|it| meshes[it].piece().with_material(PALETTE[it]))).unwrap()
}

/// Rays, sweeps and distances about `middle` must have the same bits in both.
fn assert_same_hits(field: &Level<'_>, mesh: &Level<'_>, queries: u32, rng: &mut Rng) {
    let (bounds, mut hits) = (field.bounds().unwrap(), 0);
    let shapes = [Shape::Sphere { radius: 0.4 }, Shape::Cuboid { half_extents: v(0.7, 0.2, 0.4) }];
    for query in 0..queries {
        let size = bounds.max - bounds.min + Vec3::splat(6.0);
        let from = bounds.center() + point_within(rng, 0.5) * size;
        let mut path = rng.direction() * [0.3, 4.0, 60.0, 2000.0][query as usize % 4];
        if query % 5 == 0 {
            path = path * [Vec3::X, Vec3::Y, Vec3::Z][query as usize % 3];
        }
        let (pose, shape) = (WorldPose::new(from, rotation(rng)), &shapes[query as usize / 4 % 2]);
        let ask = |level: &Level<'_>| {
            [
                level.cast_ray(from, from + path, Layers::ALL),
                level.sweep(shape, pose, from + path.clamp_length(60.0), Layers::ALL),
                level.nearest(from, 2.0, Layers::ALL),
            ]
            .map(Result::unwrap)
        };
        for (ours, theirs) in ask(field).into_iter().zip(ask(mesh)) {
            assert_eq!(
                ours.map(|it| it.distance),
                theirs.map(|it| it.distance),
                "{from:?} {path:?}"
            );
            // Two triangles may tie at their common edge, and are numbered otherwise in the meshes.
            if let Some((ours, theirs)) =
                ours.zip(theirs).filter(|(a, b)| a.normal == b.normal && a.point == b.point)
            {
                hits += u32::from(ours.material == theirs.material);
            }
        }
    }
    assert!(hits > queries / 5, "{hits} of {queries}");
}

#[test]
fn a_field_of_a_million_cells_has_the_hits_of_its_triangles_in_under_six_bytes_a_cell() {
    let mut rng = Rng::new(1);
    let (heights, cells) = terrain(1025, &mut rng);
    let field = HeightField::new(&heights, 1025, [1.0; 2]).with_cells(&cells, &PALETTE);
    let pieces = [Piece::height_field(&field)];
    assert!(Level::slots_needed(&pieces) * size_of::<LevelSlot>() < 6 * cells.len());
    let mesh = meshes(&heights, &cells, 1025, v, false);
    assert_same_hits(&Level::new(&pieces).unwrap(), &mesh, 2000, &mut rng);
}

#[test]
fn any_corner_spacing_axis_and_diagonal_gives_the_hits_of_its_triangles() {
    let mut rng = Rng::new(2);
    for case in 0..16 {
        let (side, is_z_up, is_flipped) =
            ([2, 17, 18, 50][case / 4], case % 2 == 1, case / 2 % 2 == 1);
        let (heights, mut cells) = terrain(side, &mut rng);
        cells[0] = 1;
        let (corner, [across, along]) =
            (point_within(&mut rng, 3000.0), [rng.range(0.2, 3.0), rng.range(2.0, 9.0)]);
        let mut field = HeightField::new(&heights, side, [across, along])
            .with_corner(corner)
            .with_cells(&cells, &PALETTE);
        field = if is_z_up { field.with_z_up() } else { field };
        field = if is_flipped { field.with_other_diagonal() } else { field };
        let place = |x: f32, up, z: f32| {
            corner
                + if is_z_up { v(x * across, z * along, up) } else { v(x * across, up, z * along) }
        };
        let level = Level::new(&[Piece::height_field(&field)]).unwrap();
        assert_same_hits(&level, &meshes(&heights, &cells, side, place, is_flipped), 300, &mut rng);

        for (number, [a, b, c]) in field.triangles().step_by(7) {
            let hit = level.nearest((a + b + c) / 3.0, 0.01, Layers::ALL).unwrap().unwrap();
            assert_eq!(
                (hit.triangle, hit.material),
                (number, PALETTE[usize::from(cells[number as usize / 2])])
            );
        }
    }
}

#[test]
fn a_ball_glides_over_a_flat_field() {
    let (heights, slippery) = (vec![0.0; 65 * 65], Material::new(0.9, 0.0));
    let field = HeightField::new(&heights, 65, [1.0; 2]).with_corner(v(-32.0, 0.0, -32.0));
    let level = Level::new(&[Piece::height_field(&field).with_material(slippery)]).unwrap();
    for (heading, speed) in
        (0..16).flat_map(|heading| [1.0, 10.0, 50.0].map(|speed| (heading, speed)))
    {
        let velocity = yaw(heading as f32 * TAU / 16.0) * Vec3::X * speed;
        let mut world =
            lone(&ball(0.5, slippery), Motion::at(Vec3::Y * 0.5).with_velocity(velocity));
        for _ in 0..(30.0 / speed / DT).min(240.0) as u32 {
            world.step(&level);
            let now = motion(&world, 0).velocity;
            assert!(
                now.y.abs() < 1e-3
                    && now.cross(velocity).length() < 0.01_f32.to_radians() * speed * speed
            );
        }
    }
}

#[test]
fn a_box_sleeps_on_cells_from_a_hundredth_of_its_size_upward() {
    for cell in [0.01, 0.1, 0.3, 1.0, 4.0] {
        let side = (2.4 / cell) as usize + 2;
        let (heights, corner) = (vec![0.0; side * side], v(-1.2, 0.0, -1.2));
        let field = HeightField::new(&heights, side, [cell; 2]).with_corner(corner);
        let mut world = lone(&cube(), Motion::at(v(0.1, 0.6, 0.0)).with_rotation(yaw(0.4)));
        run_to_sleep(
            &mut world,
            &Level::new(&[Piece::height_field(&field)]).unwrap(),
            90,
            "the box",
        );
        assert_close(motion(&world, 0).position, v(0.1, 0.5, 0.0), 2e-3);
    }
}

#[test]
fn a_ball_falls_through_a_hole_and_an_overlap_names_the_field() {
    let cells = [0, HeightField::HOLE];
    let field = HeightField::new(&[0.0; 6], 3, [2.0; 2]).with_cells(&cells, &PALETTE);
    let level = Level::new(&[
        cuboid(Vec3::Y * 50.0, Vec3::splat(1.0)),
        Piece::height_field(&field).with_layers(3),
    ])
    .unwrap();
    let starts = [1.0, 3.0].map(|x| Motion::at(v(x, 0.5, 1.0)));
    let mut world = world_of(awake(), &ball(0.5, Material::DEFAULT), &starts);
    run(&mut world, &level, 60);
    assert_near(motion(&world, 0).position.y, 0.5, 1e-3);
    assert_near(motion(&world, 1).position.y, 0.5 - 0.5 * G, 1e-3);

    let probe = Shape::Sphere { radius: 0.2 };
    let found = world.overlaps(&level, &probe, Pose::at(v(1.7, -0.1, 0.3)), Filter::ALL).unwrap();
    assert_eq!(
        found.map(|hit| hit.target).collect::<Vec<_>>(),
        [Target::Level { piece: Some(1), triangle: 1 }]
    );
    assert_eq!(level.nearest(Vec3::ZERO, 1.0, 4), Ok(None));
}

#[test]
fn a_bad_field_is_refused_by_name() {
    let flat = [0.0; 6];
    let good = HeightField::new(&flat, 3, [1.0; 2]);
    let cases = [
        (HeightField::new(&flat, 0, [1.0; 2]), "a field's heights"),
        (HeightField::new(&flat, 4, [1.0; 2]), "a field's heights"),
        (HeightField::new(&flat, 6, [1.0; 2]), "a field's heights"),
        (HeightField::new(&[], 2, [1.0; 2]), "a field's heights"),
        (HeightField::new(&flat, 3, [1.0, 0.0]), "a field's spacing"),
        (HeightField::new(&[0.0, 0.0, f32::NAN, 0.0], 2, [1.0; 2]), "a height"),
        (good.with_corner(Vec3::splat(f32::INFINITY)), "a field's corner"),
        (good.with_corner(Vec3::splat(1e6)), "a field's far corner"),
        (good.with_cells(&[0], &PALETTE), "a field's cells"),
        (good.with_cells(&[], &PALETTE), "a field's cells"),
        (good.with_cells(&[0, 3], &PALETTE), "a field's cell"),
    ];
    for (field, name) in cases {
        match Level::new(&[Piece::height_field(&field)]) {
            Err(LevelError::InvalidPiece { piece: 0, cause }) => assert_eq!(cause.name(), name),
            other => panic!("{name}: {other:?}"),
        }
    }
}

#[test]
fn a_ray_among_cliffs_of_100_km_rounds_as_on_the_mesh() {
    let (mut rng, mut hits) = (Rng::new(8), 0);
    for _ in 0..50 {
        let heights = [(); 36].map(|()| rng.range(-1e5, 1e5));
        let field = HeightField::new(&heights, 6, [0.03; 2]);
        let field = Level::new(&[Piece::height_field(&field)]).unwrap();
        let mesh = meshes(&heights, &[0; 25], 6, |x, y, z| v(0.03 * x, y, 0.03 * z), false);
        for _ in 0..100 {
            let from = v(0.075, 0.0, 0.075) + point_within(&mut rng, 0.07);
            let to = from + rng.direction() * 0.05;
            let [ours, theirs] = [&field, &mesh]
                .map(|it| it.cast_ray(from, to, Layers::ALL).unwrap().map(|hit| hit.distance));
            assert_eq!(ours, theirs);
            hits += u32::from(ours.is_some());
        }
    }
    assert!(hits > 100, "{hits}");
}
