//! Rays, sweeps and distances against parry in f64, and the tree against testing every piece.

use backspin::geometry::{Hull, Layers, Level, LevelHit, Piece, Shape, Volume};
use backspin::math::{Pose, Position, Rng, Vec3, WorldPose};
use parry3d_f64::math::{Pose as WidePose, Rotation, Vector};
use parry3d_f64::query::{self, Ray, ShapeCastOptions};
use parry3d_f64::shape::SharedShape;

use crate::scene::*;

const MILLIMETRE: f32 = 1e-3;

pub fn vector(point: impl Into<Position>) -> Vector {
    point.into().to_array().into()
}

pub fn wide_pose(pose: impl Into<WorldPose>) -> WidePose {
    let pose = pose.into();
    WidePose::from_parts(
        vector(pose.position),
        Rotation::from_array(pose.rotation.to_array().map(f64::from)).normalize(),
    )
}

pub fn wide_shape(shape: Shape) -> SharedShape {
    match shape {
        Shape::Sphere { radius } => SharedShape::ball(radius.into()),
        Shape::Capsule { radius, half_height } => {
            SharedShape::capsule_y(half_height.into(), radius.into())
        }
        Shape::Cuboid { half_extents: h } => {
            SharedShape::cuboid(h.x.into(), h.y.into(), h.z.into())
        }
        Shape::Cylinder { radius, half_height } => {
            SharedShape::cylinder(half_height.into(), radius.into())
        }
        _ => unreachable!(),
    }
}

pub fn wide_hull(hull: &Hull) -> SharedShape {
    SharedShape::convex_hull(&hull.corners().map(vector).collect::<Vec<_>>()).unwrap()
}

fn random_hull(rng: &mut Rng) -> Hull {
    let (count, radius) = (4 + rng.below(29) as usize, rng.range(0.3, 2.5));
    rock(rng, count, radius)
}

pub fn random_shape(kind: u32, rng: &mut Rng) -> Shape {
    let mut size = || rng.range(0.1, 2.0);
    match kind {
        0 => Shape::Sphere { radius: size() },
        1 => Shape::Capsule { radius: size(), half_height: size() },
        5 => Shape::Cylinder { radius: size(), half_height: size() },
        _ => Shape::Cuboid { half_extents: v(size(), size(), size()) },
    }
}

/// One random piece of each kind in turn, with its twin in parry.
fn obstacle(kind: u32, rng: &mut Rng) -> (Level<'static>, WidePose, SharedShape) {
    let pose = Pose::new(point_within(rng, 1.0), rotation(rng));
    let corners = [(); 3].map(|()| point_within(rng, 3.0));
    let normal = rng.direction();
    let hull = (kind == 6).then(|| random_hull(rng));
    let (piece, pose, shape) = match kind {
        6 => hull.as_ref().map(|it| (Piece::hull(it, pose), pose, wide_hull(it))).unwrap(),
        0..3 | 5 => {
            let shape = random_shape(kind, rng);
            (Piece::solid(shape, pose), pose, wide_shape(shape))
        }
        3 => {
            let [a, b, c] = corners.map(vector);
            (Piece::mesh(&corners, &[[0, 1, 2]]), Pose::IDENTITY, SharedShape::triangle(a, b, c))
        }
        _ => (
            Piece::plane(pose.position, normal),
            Pose::at(pose.position),
            SharedShape::halfspace(vector(normal)),
        ),
    };
    (Level::new(&[piece]).unwrap(), wide_pose(pose), shape)
}

/// Checks a distance travelled against a reference that takes the query's radius. Where 0.05 mm of
/// radius moves the reference's own answer by a millimetre, the path grazes and proves nothing.
fn agrees(ours: Option<LevelHit>, reference: impl Fn(f32) -> Option<f32>) -> Option<bool> {
    match (reference(5e-5), reference(0.0)) {
        (None, None) => Some(ours.is_none()),
        (Some(early), Some(exact)) if exact - early < MILLIMETRE => {
            Some(ours.is_some_and(|hit| (hit.distance - exact).abs() < MILLIMETRE))
        }
        _ => None,
    }
}

/// Whether a shape starts so shallowly in an obstacle that a sweep may ignore it, which parry's never
/// does. `resting_sweeps.rs` covers those. `thinnest` is the radius of the largest ball in the shape.
fn may_rest(
    shape: (&WidePose, &SharedShape),
    obstacle: (&WidePose, &SharedShape),
    thinnest: f32,
) -> bool {
    let contact = query::contact(obstacle.0, &**obstacle.1, shape.0, &**shape.1, 0.0).unwrap();
    contact.is_some_and(|it| -it.dist as f32 <= f32::max(0.02, 0.1 * thinnest) + MILLIMETRE)
}

fn assert_agrees_with_parry(cases: u32) {
    for kind in 0..7 {
        let mut rng = Rng::new(kind.into());
        let (mut hits, mut grazes) = (0, 0);
        for case in 0..cases {
            let (level, pose, shape) = obstacle(kind, &mut rng);
            let (from, to, radius) =
                (point_within(&mut rng, 6.0), point_within(&mut rng, 3.0), rng.range(0.05, 1.5));
            let (path, length) = (vector(to) - vector(from), from.distance(to));
            let swept = |radius: f32| {
                let options = ShapeCastOptions::with_max_time_of_impact(1.0);
                let (ball, start) = (SharedShape::ball(radius.into()), wide_pose(Pose::at(from)));
                let hit =
                    query::cast_shapes(&start, path, &*ball, &pose, Vector::ZERO, &*shape, options);
                hit.unwrap().map(|hit| hit.time_of_impact as f32 * length)
            };

            let nearest = level.nearest(from, 100.0, Layers::ALL).unwrap().unwrap();
            let expected = shape.distance_to_point(&pose, vector(from), true) as f32;
            assert_near(nearest.distance.max(0.0), expected, MILLIMETRE);
            assert!(shape.distance_to_point(&pose, vector(nearest.point), true) < 1e-3);

            let ray = level.cast_ray(from, to, Layers::ALL).unwrap();
            let exact_ray = shape
                .cast_ray(&pose, &Ray::new(vector(from), path), 1.0, true)
                .map(|t| t as f32 * length);
            let sweep =
                level.sweep(&Shape::Sphere { radius }, Pose::at(from), to, Layers::ALL).unwrap();
            let start = (&wide_pose(Pose::at(from)), &SharedShape::ball(radius.into()));
            if sweep.is_none() && may_rest(start, (&pose, &shape), radius) {
                continue;
            }
            let verdicts = [
                agrees(ray, |extra| if extra == 0.0 { exact_ray } else { swept(extra) }),
                agrees(sweep, |extra| swept(radius + extra)),
            ];
            assert!(
                !verdicts.contains(&Some(false)),
                "kind {kind}, case {case}: {verdicts:?} {ray:?} {exact_ray:?} {sweep:?} {:?}",
                swept(radius)
            );
            grazes += verdicts.iter().filter(|verdict| verdict.is_none()).count() as u32;
            if let Some(hit) = sweep.filter(|hit| hit.distance > 0.0) {
                assert_close(
                    hit.point + hit.normal * radius,
                    from.lerp(to, hit.distance / length),
                    MILLIMETRE,
                );
                hits += 1;
            }
        }
        assert!(
            hits > cases / 8 && grazes < cases / 50,
            "kind {kind}: {hits} hits, {grazes} grazes"
        );
    }
}

#[test]
fn rays_sweeps_and_distances_agree_with_parry() {
    assert_agrees_with_parry(1000);
}

#[test]
#[ignore = "slow: run in release"]
fn a_hundred_thousand_queries_per_shape_agree_with_parry() {
    assert_agrees_with_parry(100_000);
}

fn assert_shape_sweeps_agree_with_parry(cases: u32) {
    for (moving, kind) in
        [1, 2, 5, 6].into_iter().flat_map(|moving| (0..7).map(move |kind| (moving, kind)))
    {
        let mut rng = Rng::new((10 * moving + kind).into());
        let (mut hits, mut grazes) = (0, 0);
        for case in 0..cases {
            let (level, pose, obstacle) = obstacle(kind, &mut rng);
            let (shape, to) = (random_shape(moving, &mut rng), point_within(&mut rng, 4.0));
            let from = Pose::new(point_within(&mut rng, 8.0), rotation(&mut rng));
            let hull = (moving == 6).then(|| random_hull(&mut rng));
            let twin = hull.as_ref().map_or_else(|| wide_shape(shape), wide_hull);
            let shape = hull.as_ref().map_or(Volume::Shape(shape), Volume::Hull);
            let length = from.position.distance(to);
            let swept = |extra: f32| {
                let options = ShapeCastOptions {
                    target_distance: extra.into(),
                    ..ShapeCastOptions::with_max_time_of_impact(1.0)
                };
                let path = vector(to) - vector(from.position);
                let hit = query::cast_shapes(
                    &wide_pose(from),
                    path,
                    &*twin,
                    &pose,
                    Vector::ZERO,
                    &*obstacle,
                    options,
                );
                hit.unwrap().map(|hit| hit.time_of_impact as f32 * length)
            };
            let sweep = level.sweep(shape, from, to, Layers::ALL).unwrap();
            let thinnest = twin.ccd_thickness() as f32;
            if sweep.is_none() && may_rest((&wide_pose(from), &twin), (&pose, &obstacle), thinnest)
            {
                continue;
            }
            let verdict = agrees(sweep, swept);
            assert_ne!(
                verdict,
                Some(false),
                "{moving} into {kind}, case {case}: {sweep:?}, not {:?}",
                swept(0.0)
            );
            grazes += u32::from(verdict.is_none());
            if let Some(hit) = sweep.filter(|hit| hit.distance > 0.0) {
                let there = wide_pose(Pose {
                    position: from.position.lerp(to, hit.distance / length),
                    ..from
                });
                let off = [(&twin, &there), (&obstacle, &pose)]
                    .map(|(shape, pose)| shape.distance_to_point(pose, vector(hit.point), true));
                assert!(
                    off[0] < 2e-3 && off[1] < 2e-3,
                    "{moving} into {kind}, case {case}: {off:?}"
                );
                hits += 1;
            }
        }
        assert!(
            hits > cases / 8 && grazes < cases / 50,
            "{moving} into {kind}: {hits} hits, {grazes} grazes"
        );
    }
}

#[test]
fn sweeps_of_every_shape_agree_with_parry() {
    assert_shape_sweeps_agree_with_parry(150);
}

#[test]
#[ignore = "slow: run in release"]
fn a_hundred_thousand_sweeps_per_pair_of_shapes_agree_with_parry() {
    assert_shape_sweeps_agree_with_parry(100_000);
}

fn assert_tree_equals_brute_force(cases: u32) {
    for (seed, at) in [Vec3::ZERO, v(5000.0, 0.0, 5000.0)].into_iter().enumerate() {
        let mut rng = Rng::new(seed as u64);
        let mesh = Mesh::grid(5, |x, z| (x * z).sin().max(0.0)).moved(Pose::at(at));
        let triangles =
            mesh.triangles.chunks(1).map(|triangle| Piece::mesh(&mesh.vertices, triangle));
        let solids = (0..30).map(|i| {
            let shape = random_shape([0, 1, 2, 5][i % 4], &mut rng);
            Piece::solid(shape, Pose::new(at + point_within(&mut rng, 12.0), rotation(&mut rng)))
        });
        let pieces: Vec<_> = triangles.chain(solids).collect();
        let tree = Level::new(&pieces).unwrap();
        let singles: Vec<_> = pieces.chunks(1).map(|piece| Level::new(piece).unwrap()).collect();

        for case in 0..cases {
            let mut end = || {
                let point = point_within(&mut rng, 8.0);
                at + if case % 2 == 0 {
                    point
                } else {
                    Vec3::from(point.to_array().map(f32::round))
                }
            };
            let (from, to) = (end(), end());
            let query = |level: &Level<'_>| match case % 3 {
                0 => level.cast_ray(from, to, Layers::ALL),
                1 => level.sweep(&Shape::Sphere { radius: 0.5 }, Pose::at(from), to, Layers::ALL),
                _ => level.nearest(from, 2.0, Layers::ALL),
            };
            let each: Vec<_> = singles.iter().map(|single| query(single).unwrap()).collect();
            let least = each.iter().flatten().map(|hit| hit.distance).reduce(f32::min);
            let found = query(&tree).unwrap();
            let gap = |at| {
                tree.nearest(at, 1.0, Layers::ALL).unwrap().map_or(0.5, |it| it.distance - 0.5)
            };
            let travelled = found.map_or(from.distance(to), |hit| hit.distance);
            let start_gap = gap(from);
            if case % 3 == 1 && start_gap <= 1e-4 && least.is_some_and(|least| least < travelled) {
                // The piece that the ball rests on has hidden another. It must get no deeper for that.
                let step = (to - from).normalize_or(Vec3::ZERO) * (travelled / 100.0);
                let deepest = (0..=100).map(|i| gap(from + step * i as f32)).fold(0.0, f32::min);
                assert!(start_gap >= -0.05 && deepest >= start_gap - 2e-3, "case {case}");
                continue;
            }
            assert_eq!(found.map(|hit| hit.distance), least, "case {case}");
            if let Some(hit) = found {
                let alone = each[hit.piece.unwrap() as usize].unwrap();
                assert_eq!(
                    (hit.distance, hit.point, hit.normal),
                    (alone.distance, alone.point, alone.normal)
                );
            }
        }
    }
}

#[test]
fn the_tree_finds_the_same_bits_as_testing_every_piece() {
    assert_tree_equals_brute_force(300);
}

#[test]
#[ignore = "slow: run in release"]
fn the_tree_equals_brute_force_on_a_hundred_thousand_queries() {
    assert_tree_equals_brute_force(50_000);
}

#[test]
fn no_ray_slips_between_triangles() {
    let mesh = Mesh::grid(4, |x, z| 0.1 * (x + z).sin()).moved(Pose::at(v(0.1, 0.2, 0.3)));
    let (level, mut rng) = (mesh.level(ICE), Rng::new(81));
    for edge in mesh
        .vertices
        .chunks(3)
        .filter(|corners| corners.iter().all(|c| c.abs().max_element() < 3.6))
    {
        for target in
            [edge[0], edge[0].lerp(edge[1], rng.unit()), edge[0].lerp(edge[2], rng.unit())]
        {
            let slant = point_within(&mut rng, 30.0) + Vec3::Y * 60.0;
            let hit = level.cast_ray(target + slant, target - slant, Layers::ALL).unwrap().unwrap();
            assert_close(hit.point, target, 1e-4);
        }
    }
}

#[test]
fn queries_see_only_their_layers_and_refuse_bad_input() {
    let level = Level::new(&[
        Piece::plane(Vec3::Y, Vec3::Y).with_layers(2),
        Piece::plane(Vec3::ZERO, Vec3::Y),
    ])
    .unwrap();
    let piece =
        |mask| level.cast_ray(Vec3::Y * 3.0, -Vec3::Y, mask).unwrap().and_then(|hit| hit.piece);
    assert_eq!([piece(3), piece(1), piece(4)], [Some(0), Some(1), None]);
    assert_eq!(level.cast_ray(Vec3::Y * 3.0, Vec3::Y * 3.0, 3), Ok(None));
    assert_eq!(level.cast_ray(Vec3::ZERO, Vec3::splat(f32::NAN), 1).unwrap_err().name(), "end");
    assert_eq!(
        level
            .sweep(&Shape::Sphere { radius: -1.0 }, Pose::at(Vec3::ZERO), Vec3::X, 1)
            .unwrap_err()
            .name(),
        "radius"
    );
}
