//! Building levels, and the host's own triangles.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{
    Aabb, Layers, Level, LevelError, LevelSlot, Piece, Shape, TriangleSink, TriangleSource,
    ZoneEffect,
};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{Filter, Target, WorldConfig};

use crate::scene::*;

fn hills() -> Mesh {
    Mesh::grid(6, |x, z| 0.05 * (x * x + z * z) + 0.3 * (x + 2.0 * z).sin())
}

#[test]
fn bad_pieces_are_named() {
    let corners = [Vec3::ZERO, Vec3::X, v(0.0, f32::NAN, 0.0)];
    let error = |piece| Level::new(&[Piece::plane(Vec3::ZERO, Vec3::Y), piece]).unwrap_err();
    assert_eq!(
        error(Piece::mesh(&corners, &[[0, 1, 2]])),
        LevelError::InvalidVertex { piece: 1, vertex: 2 }
    );
    let missing = LevelError::MissingVertex { piece: 1, triangle: 1, vertex: 3 };
    assert_eq!(error(Piece::mesh(&corners, &[[0, 1, 1], [0, 1, 3]])), missing);
    for (cause, piece) in [
        ("piece 1: normal", Piece::plane(Vec3::ZERO, Vec3::ZERO)),
        ("piece 1: radius", Piece::solid(Shape::Sphere { radius: 0.0 }, Pose::IDENTITY)),
        ("piece 1: half extent", cuboid(Vec3::ZERO, v(1.0, -1.0, 1.0))),
        ("piece 1: position", cuboid(Vec3::splat(f32::INFINITY), Vec3::splat(1.0))),
        (
            "piece 1: friction",
            Piece::plane(Vec3::ZERO, Vec3::Y).with_material(Material::new(0.0, -1.0)),
        ),
    ] {
        assert!(error(piece).to_string().starts_with(cause), "{}", error(piece));
    }
}

#[test]
fn any_number_of_triangles_fits_in_the_slots_that_are_asked_for() {
    let mut rng = Rng::new(71);
    let (mut scattered, mut coincident, mut ever_smaller) =
        (Mesh::default(), Mesh::default(), Mesh::default());
    for count in 0..130 {
        let at = point_within(&mut rng, 9.0);
        scattered.triangle([at, at + Vec3::X, at + Vec3::Z]);
        coincident.triangle([Vec3::ZERO, Vec3::X, Vec3::Z]);
        let size = 5e5 * 0.85_f32.powi(count);
        ever_smaller.triangle([Vec3::X * size, Vec3::X * (size * 1.1), v(size, 0.0, size * 0.1)]);
        for mesh in [&scattered, &coincident, &ever_smaller] {
            let pieces = [mesh.piece()];
            let needed = Level::slots_needed(&pieces);
            let mut slots = vec![LevelSlot::EMPTY; needed];
            assert_eq!(
                Level::new_in(&pieces, &mut slots[1..]).unwrap_err(),
                LevelError::NoRoom { needed }
            );
            let level = Level::new_in(&pieces, &mut slots).unwrap();
            let on_it = |&corner: &Vec3| level.nearest(corner, 0.1, Layers::ALL).unwrap().is_some();
            assert!(mesh.vertices.iter().step_by(7).all(on_it));
        }
    }
}

#[test]
fn the_digest_tells_levels_apart() {
    let nudged = hills().moved(Pose::at(Vec3::Y * 1e-3));
    assert_eq!(hills().level(ICE).digest(), hills().level(ICE).digest());
    assert_ne!(hills().level(ICE).digest(), nudged.level(ICE).digest());
    assert_ne!(hills().level(ICE).digest(), hills().level(ELASTIC).digest());
}

/// Yields every triangle, last first, whatever is asked for.
struct Streamed(Mesh);

impl TriangleSource for Streamed {
    fn triangles(&self, _: &Aabb, sink: &mut TriangleSink<'_>) {
        assert_eq!(sink.push([Vec3::splat(f32::NAN); 3], ICE, 1).unwrap_err().name(), "corner");
        for corners in self.0.triangles.iter().rev() {
            sink.push(corners.map(|i| self.0.vertices[i as usize]), Material::DEFAULT, 1).unwrap();
        }
    }
}

#[test]
fn the_hosts_triangles_act_bit_for_bit_as_a_built_mesh() {
    let (built, nothing, source) =
        (hills().level(Material::DEFAULT), Level::empty(), Streamed(hills()));
    let streamed = nothing.with_triangles(&source);
    let drops = [0.0, 1.2, -2.1].map(|x| Motion::at(v(x, 3.0, 1.0)));
    let [a, b] = [&built, &streamed].map(|level| {
        let mut world = world_of(WorldConfig::new(), &ball(0.5, Material::new(0.4, 0.5)), &drops);
        run(&mut world, level, 300);
        assert!(world.bodies().all(|body| body.position().y > 0.0));
        let hit =
            level.cast_ray(v(-40.0, 9.0, 0.3), v(5.0, -1.0, 0.4), Layers::ALL).unwrap().unwrap();
        (world.digest(), hit.distance, hit.normal)
    });
    assert_eq!(a, b);
}

#[test]
fn a_ray_misses_a_speck_that_it_passes_far_from() {
    let mut rng = Rng::new(3);
    for _ in 0..2000 {
        let mut speck = Mesh::default();
        speck.triangle([(); 3].map(|()| point_within(&mut rng, 2e-7)));
        let nearest = rng.direction();
        let along = nearest.perpendiculars().0;
        let hit = speck.level(ICE).cast_ray(nearest - along, nearest + along, Layers::ALL);
        assert_eq!(hit, Ok(None));
    }
}

#[test]
fn a_ray_in_the_plane_of_a_triangle_misses_it_if_it_passes_by() {
    let mut rng = Rng::new(4);
    for _ in 0..2000 {
        let turn = rotation(&mut rng);
        let mut mesh = Mesh::default();
        mesh.triangle([Vec3::ZERO, v(1.0, 0.3, 0.0), Vec3::Y].map(|corner| turn * corner));
        let [from, to] = [-1.0, 2.0].map(|y| turn * v(1.2, y, 0.0));
        assert_eq!(mesh.level(ICE).cast_ray(from, to, Layers::ALL), Ok(None));
    }
}

#[test]
fn a_ray_that_skims_a_sharp_edge_gets_a_normal_that_faces_it() {
    let (mut rng, mut hits) = (Rng::new(5), 0);
    let cube = Shape::Cuboid { half_extents: Vec3::splat(0.5) };
    for shape in [cube, Shape::Cylinder { radius: 0.5, half_height: 0.5 }].repeat(100) {
        let pose = Pose::new(point_within(&mut rng, 2.0), rotation(&mut rng));
        let level = Level::new(&[Piece::solid(shape, pose)]).unwrap();
        for _ in 0..20 {
            let edge = pose.position + pose.rotation * v(0.5 + rng.range(0.0, 1e-5), 0.5, 0.0);
            let along = pose.rotation * v(1.0, -rng.range(0.1, 3.0), 0.0).normalize_or(Vec3::X);
            if let Some(hit) = level.cast_ray(edge - along, edge + along, Layers::ALL).unwrap() {
                assert!(hit.normal.dot(along) <= 0.0, "{hit:?} along {along:?}");
                hits += 1;
            }
        }
    }
    assert!(hits > 1000);
}

#[test]
fn a_shape_that_starts_deep_in_a_piece_hits_it_on_its_surface() {
    let (mut rng, mut hits) = (Rng::new(5), 0);
    let shape = |rng: &mut Rng| match rng.below(2) {
        0 => Shape::Capsule { radius: rng.range(0.1, 0.5), half_height: rng.range(0.5, 3.0) },
        _ => Shape::Cuboid { half_extents: point_within(rng, 2.0).abs() + Vec3::splat(0.1) },
    };
    for case in 0..3000 {
        let mut mesh = Mesh::default();
        mesh.triangle([(); 3].map(|()| point_within(&mut rng, 2.0)));
        let piece = [mesh.piece(), Piece::solid(shape(&mut rng), Pose::IDENTITY)][case % 2];
        let level = Level::new(&[piece]).unwrap();
        let from = Pose::new(point_within(&mut rng, 1.5), rotation(&mut rng));
        let shape = shape(&mut rng);
        if let Some(hit) = level.sweep(&shape, from, from.position, Layers::ALL).unwrap() {
            let off = level.nearest(hit.point, 100.0, Layers::ALL).unwrap().unwrap().distance;
            assert!(off.abs() < 0.01, "{shape:?} hits {off} m off {piece:?}");
            hits += 1;
        }
    }
    assert!(hits > 1000);
}

#[test]
fn a_box_over_the_tip_of_a_needle_touches_it_no_further_out_than_the_tip() {
    let mut rng = Rng::new(6);
    let cube = Shape::Cuboid { half_extents: Vec3::splat(0.5) };
    for case in 0..200 {
        let (back, width) = (-rng.range(0.3, 3.0), rng.range(1e-3, 0.02));
        let mut corners = [Vec3::ZERO, Vec3::new(back, 0.0, width), Vec3::new(back, 0.0, 0.0)];
        corners.swap(0, case % 3);
        let mut mesh = Mesh::default();
        mesh.triangle(corners);
        let (level, turn) = (mesh.level(ICE), Quat::from_axis_angle(Vec3::Y, rng.range(0.0, 6.0)));
        let from = Pose::new(Vec3::Y * 0.49, turn);
        let hit = level.sweep(&cube, from, from.position, Layers::ALL).unwrap().unwrap();
        assert!(hit.point.x < 2e-3, "{:?} is beyond {corners:?}", hit.point);
    }
}

#[test]
fn a_level_asks_for_no_more_memory_than_is_documented() {
    let mesh = Mesh::grid(50, |_, _| 0.0);
    let bytes = Level::slots_needed(&[mesh.piece()]) * size_of::<LevelSlot>();
    assert!(bytes <= 64 * mesh.triangles.len(), "{bytes}");

    let mut rng = Rng::new(7);
    for _ in 0..500 {
        let (meshes, others) = (rng.below(6) as usize, rng.below(12) as usize);
        let sizes: Vec<_> = (0..meshes).map(|_| rng.below(150) as usize).collect();
        let part = |&size: &usize| Piece::mesh(&mesh.vertices, &mesh.triangles[..size]);
        let mut pieces: Vec<_> = sizes.iter().map(part).collect();
        pieces.resize(meshes + others, cuboid(Vec3::ZERO, Vec3::splat(1.0)));
        let promised = (sizes.iter().sum::<usize>() + meshes) / 2 + others * 5 / 3 + 3;
        assert!(Level::slots_needed(&pieces) <= promised, "{sizes:?} and {others}");
    }
}

#[test]
fn a_hit_names_its_piece_and_triangle_among_a_thousand_meshes() {
    let mut rng = Rng::new(8);
    let place = |piece: usize, triangle: usize| v(piece as f32, 0.0, triangle as f32);
    // Some meshes are empty, and every third triangle has no area.
    let strip = |piece| {
        let mut mesh = Mesh::default();
        for triangle in 0..rng.below(6) as usize {
            let (at, size) = (place(piece, triangle), if triangle % 3 == 1 { 0.0 } else { 0.5 });
            mesh.triangle([at, at + Vec3::X * size, at + Vec3::Z * size]);
        }
        mesh
    };
    let meshes: Vec<_> = (0..1000).map(strip).collect();
    let level = Level::new(&meshes.iter().map(Mesh::piece).collect::<Vec<_>>()).unwrap();
    for (piece, mesh) in meshes.iter().enumerate() {
        for triangle in 0..6 {
            let above = place(piece, triangle) + v(0.1, 1.0, 0.1);
            let hit = level.cast_ray(above, above - Vec3::Y * 2.0, Layers::ALL).unwrap();
            let is_there = triangle < mesh.triangles.len() && triangle % 3 != 1;
            let expected = is_there.then_some((Some(piece as u32), triangle as u32));
            assert_eq!(hit.map(|hit| (hit.piece, hit.triangle)), expected);
        }
    }
}

#[test]
fn overlaps_gives_each_piece_that_it_would_alone_in_order() {
    let mut rng = Rng::new(9);
    let mut patch = || {
        let (mut mesh, at) = (Mesh::default(), point_within(&mut rng, 20.0));
        (0..3).for_each(|_| mesh.triangle([(); 3].map(|()| at + point_within(&mut rng, 2.0))));
        mesh
    };
    let meshes: Vec<_> = (0..1000).map(|_| patch()).collect();
    // With over 4,096 pieces, a search looks at several for each that it finds.
    let piece = |index: usize| {
        let (at, size) = (point_within(&mut rng, 20.0), Shape::Sphere { radius: 1.0 });
        let piece = match index % 5 {
            _ if index % 1000 == 7 => Piece::plane(at, rng.direction()),
            0 => meshes[index / 5].piece(),
            1 => Piece::zone(size, Pose::at(at), ZoneEffect::None),
            _ => cuboid(at, Vec3::splat(0.5)),
        };
        piece.with_layers(1 + rng.below(3))
    };
    let pieces: Vec<_> = (0..5000).map(piece).collect();
    let (level, world) = (Level::new(&pieces).unwrap(), world_of(WorldConfig::new(), &cube(), &[]));
    let alone: Vec<_> = pieces.chunks(1).map(|piece| Level::new(piece).unwrap()).collect();
    for size in [2.0, 6.0, 50.0] {
        let shape = Shape::Cuboid { half_extents: v(size, 0.7 * size, 1.2 * size) };
        let pose = Pose::new(point_within(&mut rng, 9.0), rotation(&mut rng));
        let hits = |level| -> Vec<_> {
            world.overlaps(level, &shape, pose, Filter::layers(2)).unwrap().collect()
        };
        let mut expected = Vec::new();
        for (index, level) in (0..).zip(&alone) {
            for mut hit in hits(level) {
                let Target::Level { piece, .. } = &mut hit.target else { unreachable!() };
                *piece = Some(index);
                expected.push(hit);
            }
        }
        assert!(!expected.is_empty());
        assert_eq!(hits(&level), expected);
    }
}

#[test]
#[ignore = "slow: run in release"]
fn the_most_triangles_build_however_they_lie() {
    // One huge triangle, and then ever smaller ones, each repeated many times.
    let corners = |step: i32| {
        let size = 5e5 * 0.8_f32.powi(step);
        [Vec3::X * size, Vec3::X * (size * 1.1), v(size, 0.0, size * 0.1)]
    };
    let vertices: Vec<_> = (0..100).flat_map(corners).collect();
    for kinds in [1, 100] {
        let mut triangles: Vec<_> =
            (0..1 << 24).map(|i| [0, 1, 2].map(|c| i % kinds * 3 + c)).collect();
        let level = Level::new(&[Piece::mesh(&vertices, &triangles)]).unwrap();
        for kind in (0..kinds).step_by(9) {
            let [a, b, c] = corners(kind as i32);
            let (middle, up) = ((a + b + c) / 3.0, Vec3::Y * a.x);
            let hit = level.cast_ray(middle + up, middle - up, Layers::ALL).unwrap().unwrap();
            assert_eq!(hit.triangle % kinds, kind);
        }
        triangles.push([0, 1, 2]);
        assert_eq!(
            Level::new(&[Piece::mesh(&vertices, &triangles)]).err(),
            Some(LevelError::TooLarge)
        );
    }
}

#[test]
fn a_very_long_sweep_misses_a_lone_triangle_that_it_passes_by() {
    let mut rng = Rng::new(10);
    for case in 0..3000 {
        let mut speck = Mesh::default();
        speck.triangle([(); 3].map(|()| point_within(&mut rng, 0.01)));
        // Over 1,000 km, rounding alone can move a path by a metre or two.
        let aside = rng.direction();
        let (nearest, along) = (aside * rng.range(6.0, 100.0), aside.perpendiculars().0 * 5e5);
        let shapes =
            [Shape::Sphere { radius: 0.5 }, Shape::Cuboid { half_extents: Vec3::splat(0.5) }];
        let from = Pose::new(nearest - along, rotation(&mut rng));
        assert_eq!(speck.level(ICE).sweep(&shapes[case % 2], from, nearest + along, 1), Ok(None));
    }
}
