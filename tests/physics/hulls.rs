//! Convex hulls: how they are built, what they weigh, and how they come to rest.

use backspin::dynamics::{MassProperties, Material, Motion};
use backspin::geometry::{Hull, Layers, Level, Part, Piece, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, Filter, Target, World, WorldConfig};

use crate::queries::{vector, wide_hull};
use crate::scene::*;

/// Its faces must close, face outward, and have every point behind them.
#[track_caller]
fn assert_holds(hull: &Hull, points: &[Vec3], case: &str) {
    let corners: Vec<_> = hull.corners().map(vector).collect();
    let size = points.iter().map(|it| it.length()).fold(0.0, f32::max);
    assert!(
        hull.corners().all(|corner| points.iter().any(|it| it.distance(corner) < 1e-8)),
        "{case}"
    );
    let solid = wide_hull(hull);
    for &point in points {
        let distance = solid.distance_to_local_point(vector(point), true);
        assert!(distance < 1e-5 * f64::from(size), "{case}: {point:?} is {distance} m out");
    }
    let mut volume = 0.0;
    for face in hull.triangles() {
        let at = |place: usize| corners[usize::from(face[place])] - corners[0];
        volume += (2..face.len()).map(|it| at(0).dot(at(it - 1).cross(at(it))) / 6.0).sum::<f64>();
    }
    let expected = solid.mass_properties(1.0).mass();
    assert!((volume - expected).abs() < 0.02 * expected, "{case}: {volume}, not {expected}");
}

#[test]
fn clouds_with_duplicates_flat_faces_and_slivers_give_hulls_that_hold_them() {
    for seed in 0..300 {
        let rng = &mut Rng::new(seed);
        let (scale, pose) =
            (10_f32.powf(rng.range(-0.7, 2.0)), Pose::new(point_within(rng, 2.0), rotation(rng)));
        let mut points: Vec<_> = match seed % 5 {
            0 => (0..4 + rng.below(61)).map(|_| rng.direction()).collect(),
            // A box with finely cut faces.
            1 => (0..125)
                .map(|i| v((i % 5) as f32, (i / 5 % 5) as f32, (i / 25) as f32) * 0.25)
                .collect(),
            // A prism, whose ends have many corners.
            2 => {
                (0..64).map(|i| yaw((i / 2) as f32 * 0.196) * v(1.0, (i % 2) as f32, 0.0)).collect()
            }
            3 => (0..40)
                .map(|_| point_within(rng, 1.0))
                .map(|it| v(8.0 * it.x, it.y, 0.2 * it.z))
                .collect(),
            // Pairs of points that are almost one.
            _ => box_corners(Vec3::splat(0.5))
                .into_iter()
                .flat_map(|it| [it, it + point_within(rng, 1e-5)])
                .collect(),
        };
        points.iter_mut().for_each(|point| *point = pose.to_world(*point * scale));
        points.extend(points.clone().iter().step_by(3));
        let hull = match Hull::new(&points) {
            Ok(hull) => hull,
            Err(error) if points.len() < 8 && error.name() == "a hull" => continue,
            Err(error) => panic!("seed {seed}: {error}"),
        };
        assert_holds(&hull, &points, &format!("seed {seed}"));
        if seed % 5 == 1 {
            assert_eq!((hull.corners().len(), hull.triangles().len()), (8, 12), "seed {seed}");
        }
        let stored = serde_json::to_string(&hull).unwrap();
        assert!(serde_json::from_str::<Hull>(&stored).unwrap().triangles().eq(hull.triangles()));
    }
}

#[test]
fn a_hull_that_is_empty_flat_or_too_large_is_refused_by_name() {
    let rng = &mut Rng::new(1);
    let turn = rotation(rng);
    let flat: Vec<_> = (0..20).map(|_| turn * v(rng.unit(), 0.0, rng.unit())).collect();
    let round: Vec<_> = (0..65).map(|_| rng.direction()).collect();
    let rounder: Vec<_> = (0..5000).map(|_| rng.direction()).collect();
    let tent = |tip: Vec3| vec![Vec3::ZERO, Vec3::X, Vec3::Z, tip];
    for (points, message) in [
        (vec![], "a hull's points must be from 4 to 65,536 in number"),
        (vec![Vec3::X; 70_000], "a hull's points must be from 4 to 65,536 in number"),
        (vec![Vec3::X; 9], "a hull must be at least 1 cm thick, and not flat"),
        (
            (0..9).map(|i| Vec3::X * i as f32).collect(),
            "a hull must be at least 1 cm thick, and not flat",
        ),
        (flat, "a hull must be at least 1 cm thick, and not flat"),
        (tent(Vec3::Y * 0.004), "a hull must be at least 1 cm thick, and not flat"),
        (tent(Vec3::Y * 2e4), "a hull's points must be finite and within 1e4 m"),
        (tent(Vec3::Y * f32::NAN), "a hull's points must be finite and within 1e4 m"),
        (round, "a hull's corners must be at most 64"),
        (rounder, "a hull's corners must be at most 64"),
    ] {
        assert_eq!(Hull::new(&points).unwrap_err().to_string(), message);
    }
}

#[test]
fn mass_properties_match_the_closed_form_and_parry() {
    let (sizes, offset) = (v(0.3, 0.5, 1.1), v(2.0, -1.0, 0.5));
    let hull = Hull::new(&box_corners(sizes).map(|it| it + offset)).unwrap();
    let (ours, exact) =
        (hull.mass_properties(7.0).unwrap(), MassProperties::cuboid(7.0, sizes).unwrap());
    assert_close(ours.center(), offset, 1e-6);
    assert_close(ours.inertia().diagonal(), exact.inertia().diagonal(), 1e-5);

    for seed in 0..50 {
        let hull = rock(&mut Rng::new(seed), 24, 1.0);
        let theirs = wide_hull(&hull).mass_properties(1.0);
        let ours = hull.mass_properties(theirs.mass() as f32).unwrap();
        assert!((vector(ours.center()) - theirs.local_com).length() < 1e-5);
        let (inertia, expected) = (ours.inertia(), theirs.reconstruct_inertia_matrix());
        for axis in [Vec3::X, Vec3::Y, Vec3::Z] {
            assert!(
                (vector(inertia * axis) - expected * vector(axis)).length() < 1e-4,
                "seed {seed}"
            );
        }
    }
}

/// The height of a hull's lowest corner.
fn lowest(world: &World<'_>, id: BodyId) -> f32 {
    let pose = world.body(id).unwrap().pose();
    let corners = world.hulls(id).unwrap().flat_map(|(hull, own)| {
        hull.corners().map(|it| (pose * own).to_world(it).y as f32).collect::<Vec<_>>()
    });
    corners.fold(f32::MAX, f32::min)
}

#[test]
fn a_rock_comes_to_rest_on_a_plane_a_mesh_a_box_and_a_hull() {
    let slab = Hull::new(&box_corners(v(9.0, 1.0, 9.0))).unwrap();
    let floors = [
        floor(),
        Mesh::flat(0.4, 9.0).level(Material::DEFAULT),
        Level::new(&[cuboid(-Vec3::Y, v(9.0, 1.0, 9.0))]).unwrap(),
        Level::new(&[Piece::hull(&slab, Pose::at(-Vec3::Y))]).unwrap(),
    ];
    for seed in 0..200 {
        let rng = &mut Rng::new(seed);
        let hull = rock(rng, [5, 16, 40][seed as usize % 3], 0.5);
        let start =
            Motion::at(Vec3::Y * 1.5).with_rotation(rotation(rng)).with_spin(rng.direction());
        let mut world = lone(BodyBuilder::new().hull(&hull).mass(20.0), start);
        run_to_sleep(&mut world, &floors[seed as usize % 4], 600, &format!("seed {seed}"));
        assert_near(lowest(&world, BALL), 0.0, 1.1e-3);
    }
}

#[test]
fn cubes_that_are_hulls_stack_as_boxes_do() {
    let hull = Hull::new(&box_corners(Vec3::splat(0.5))).unwrap();
    let mut world = World::new_with_parts(WorldConfig::new(), 6, 64).unwrap();
    let start = |level: u8| {
        Motion::at(v(0.03, 1.0, 0.02) * f32::from(level) + Vec3::Y * 0.5)
            .with_rotation(yaw(0.3 * f32::from(level)))
    };
    for level in 0..6 {
        add(
            &mut world,
            &if level == 3 { cube() } else { BodyBuilder::new().hull(&hull).clone() },
            start(level),
        );
    }
    run_to_sleep(&mut world, &floor(), 120, "a stack");
    (0..6).for_each(|level| {
        assert_close(motion(&world, level.into()).position, start(level).position, 5e-3)
    });
}

#[test]
fn a_heap_of_rocks_and_barrels_settles() {
    let mut sleepers = 0;
    for seed in 0..3 {
        let (rng, mut world) =
            (&mut Rng::new(seed), World::new_with_parts(WorldConfig::new(), 12, 256).unwrap());
        for id in 0..12 {
            let mut body = BodyBuilder::new();
            if id % 3 == 0 { body.cylinder(0.3, 0.4) } else { body.hull(&rock(rng, 16, 0.5)) }
                .damping(0.05, 0.3);
            let at = point_within(rng, 0.3) + Vec3::Y * (1.0 + 1.3 * id as f32);
            add(&mut world, &body, Motion::at(v(at.x, at.y, at.z)).with_rotation(rotation(rng)));
        }
        let walls = [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z]
            .map(|normal| Piece::plane(normal * -1.1, normal));
        let pit = Level::new(&[&walls[..], &[Piece::plane(Vec3::ZERO, Vec3::Y)]].concat()).unwrap();
        run(&mut world, &pit, 600);
        assert!(world.bodies().all(|body| top_speed(body) < 0.2), "seed {seed}");
        for (a, b) in (0..12).flat_map(|a| (0..a).map(move |b| (a, b))) {
            assert!(crate::tunnelling::overlap(&world, a, b) < 3e-3, "seed {seed}");
        }
        sleepers += 12 - count_awake(&world);
    }
    assert!(sleepers >= 24, "{sleepers} of 36 sleep");
}

#[test]
fn hulls_are_parts_that_hits_name_and_that_are_saved() {
    let wedge = Hull::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap();
    let mut body = BodyBuilder::new();
    body.compound([Part::new(Shape::Sphere { radius: 0.5 }, Pose::at(Vec3::X * -3.0), 6.0)]);
    body.add_hull(&wedge, Pose::IDENTITY, 1.0).add_hull(&wedge, Pose::at(Vec3::X * 3.0), 1.0);
    let world = lone(&body, Motion::default());
    assert_close(
        world.body(BALL).unwrap().mass_properties().center(),
        v(-14.5, 0.5, 0.5) / 8.0,
        1e-6,
    );
    assert_eq!(
        world.hulls(BALL).unwrap().collect::<Vec<_>>()[1],
        (wedge.clone(), Pose::at(Vec3::X * 3.0))
    );

    for world in [&world, &restored(&world)] {
        let (level, from) = (Level::empty(), v(3.25, 5.0, 0.25));
        let hit = world.cast_ray(&level, from, from - Vec3::Y * 9.0, Filter::ALL).unwrap().unwrap();
        assert_eq!(hit.target, Target::Body { id: BALL, part: 2 });
        assert_near(hit.distance, 4.5, 1e-5);
        assert_close(hit.normal, Vec3::splat(3_f32.sqrt().recip()), 1e-5);
        let found: Vec<_> = world
            .overlaps(&level, &wedge, Pose::at(v(0.0, 0.9, 0.0)), Filter::ALL)
            .unwrap()
            .collect();
        assert_eq!(
            found.iter().map(|it| it.target).collect::<Vec<_>>(),
            [Target::Body { id: BALL, part: 1 }]
        );
    }
    assert_eq!(world.digest(), restored(&world).digest());
    let too_small = World::new_with_parts(WorldConfig::new(), 1, body.part_slots() - 1)
        .unwrap()
        .insert(BALL, &body, Motion::default());
    assert!(
        too_small
            .unwrap_err()
            .to_string()
            .contains(&format!("need {} part slots", body.part_slots()))
    );
}

#[test]
fn a_hull_far_from_its_own_origin_is_swept_where_it_is() {
    let hull = Hull::new(&box_corners(Vec3::splat(0.5)).map(|it| it + Vec3::X * 20.0)).unwrap();
    let turned =
        Pose::new(Vec3::Y * 5.0, Quat::from_axis_angle(Vec3::Y, -std::f32::consts::FRAC_PI_2));
    let level = Level::new(&[cuboid(Vec3::Z * 20.0, Vec3::splat(1.0))]).unwrap();
    assert_near(
        level.sweep(&hull, turned, Vec3::ZERO, Layers::ALL).unwrap().unwrap().distance,
        3.5,
        1e-4,
    );
    let world = lone(&cube(), Motion::at(Vec3::Z * 20.0));
    let hit = world.sweep(&Level::empty(), &hull, turned, Vec3::ZERO, Filter::ALL).unwrap();
    assert_near(hit.unwrap().distance, 4.0, 1e-4);
}

#[test]
fn a_dense_flat_cone_far_from_its_origin_keeps_its_rim_or_is_refused() {
    let (mut rng, mut made) = (Rng::new(1), 0);
    for _ in 0..20 {
        let (middle, turn) = (Vec3::splat(rng.range(3e3, 9e3)), rotation(&mut rng));
        let rim =
            (0..100).map(|step| yaw(std::f32::consts::TAU * step as f32 / 100.0) * Vec3::X * 0.5);
        let tip = Vec3::Y * rng.range(0.02, 0.1);
        let points: Vec<_> = rim.chain([tip]).map(|it| middle + turn * it).collect();
        let Ok(hull) = Hull::new(&points) else { continue };
        made += 1;
        let corners: Vec<_> = hull.corners().collect();
        // A chord of the rim that is this long lies the promised flatness inside it.
        let flatness = 2.0 * (2e-4 + 1e-6 * middle.x);
        let longest = (8.0 * 0.5 * flatness).sqrt();
        for point in points {
            assert!(
                corners.iter().any(|it| it.distance(point) < 0.5 * longest + flatness),
                "{point:?}"
            );
        }
    }
    assert!(made >= 5, "{made}");
}
