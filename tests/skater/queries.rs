//! Rays, sweeps and overlaps over bodies, against parry in f64 and closed forms.

use backspin::dynamics::Motion;
use backspin::geometry::{Layers, Level, Part, Shape};
use backspin::math::{Pose, Position, Quat, Rng, Vec3, WorldPose};
use backspin::world::{BodyBuilder, BodyId, Filter, Mover, Target, World, WorldConfig};
use parry3d_f64::math::{Pose as WidePose, Rotation, Vector};
use parry3d_f64::query::{self, Ray, ShapeCastOptions};
use parry3d_f64::shape::SharedShape;

use crate::rink::*;

pub fn wide(point: impl Into<Position>) -> Vector {
    point.into().to_array().into()
}

fn wide_pose(pose: impl Into<WorldPose>) -> WidePose {
    let pose = pose.into();
    let rotation = Rotation::from_array(pose.rotation.to_array().map(f64::from)).normalize();
    WidePose::from_parts(wide(pose.position), rotation)
}

/// A shape, its twin in parry, and a pose within `reach` of the origin.
fn random_solid(rng: &mut Rng, reach: f32) -> (Shape, SharedShape, Pose) {
    let [a, b, c] = [(); 3].map(|()| rng.range(0.2, 1.0));
    let (shape, twin) = match rng.below(3) {
        0 => (Shape::Sphere { radius: a }, SharedShape::ball(a.into())),
        1 => (
            Shape::Capsule { radius: a, half_height: b },
            SharedShape::capsule_y(b.into(), a.into()),
        ),
        _ => (
            Shape::Cuboid { half_extents: v(a, b, c) },
            SharedShape::cuboid(a.into(), b.into(), c.into()),
        ),
    };
    let rotation = Quat::from_axis_angle(rng.direction(), rng.range(0.0, 6.0));
    (shape, twin, Pose::new(rng.direction() * rng.range(0.0, reach), rotation))
}

fn still_world(bodies: usize) -> World<'static> {
    World::new_with_parts(WorldConfig::new().with_gravity(Vec3::ZERO), bodies, 32).unwrap()
}

#[test]
fn queries_over_compounds_agree_with_parry() {
    let (mut rng, level, mut hits) = (Rng::new(4), Level::empty(), [0; 3]);
    for _ in 0..20 {
        let (mut world, mut twins) = (still_world(5), Vec::new());
        for id in (0..5).map(BodyId) {
            let (pose, parts) =
                (random_solid(&mut rng, 6.0).2, [(); 3].map(|()| random_solid(&mut rng, 2.0)));
            let compound = parts.iter().map(|&(shape, _, pose)| Part::new(shape, pose, 1.0));
            let motion = Motion::at(pose.position).with_rotation(pose.rotation);
            world.insert(id, BodyBuilder::new().compound(compound), motion).unwrap();
            twins.extend(parts.into_iter().zip(0..).map(|((_, twin, local), part)| {
                (Target::Body { id, part }, twin, wide_pose(pose) * wide_pose(local))
            }));
        }
        for _ in 0..25 {
            let (shape, twin, inside) = random_solid(&mut rng, 6.0);
            let (from, to) = (Pose { position: rng.direction() * 12.0, ..inside }, inside.position);
            let (path, length) = (wide(to) - wide(from.position), to.distance(from.position));
            let first = |fraction: &dyn Fn(&SharedShape, &WidePose) -> Option<f64>| {
                let all = twins
                    .iter()
                    .filter_map(|(target, other, at)| Some((*target, fraction(other, at)?)));
                all.min_by(|a, b| a.1.total_cmp(&b.1))
            };
            let ray = first(&|other, at| {
                other.cast_ray(at, &Ray::new(wide(from.position), path), 1.0, true)
            });
            let sweep = first(&|other, at| {
                let options = ShapeCastOptions::with_max_time_of_impact(1.0);
                let hit = query::cast_shapes(
                    &wide_pose(from),
                    path,
                    &*twin,
                    at,
                    Vector::ZERO,
                    &**other,
                    options,
                );
                hit.unwrap().map(|hit| hit.time_of_impact)
            });
            let ours = [
                world.cast_ray(&level, from.position, to, Filter::ALL),
                world.sweep(&level, &shape, from, to, Filter::ALL),
            ];
            for (kind, (ours, theirs)) in
                ours.map(Result::unwrap).into_iter().zip([ray, sweep]).enumerate()
            {
                assert_eq!(ours.map(|hit| hit.target), theirs.map(|hit| hit.0));
                if let Some((ours, (_, fraction))) = ours.zip(theirs) {
                    assert_near(ours.distance, fraction as f32 * length, 1e-3);
                    hits[kind] += 1;
                }
            }

            let mut touched: Vec<_> = (twins.iter().zip(0..))
                .filter(|((_, other, at), _)| {
                    query::distance(&wide_pose(inside), &*twin, at, &**other)
                        .is_ok_and(|gap| gap.distance <= 0.0)
                })
                .map(|(_, index)| BodyId(index / 3))
                .collect();
            touched.dedup();
            let found = world.overlaps(&level, &shape, inside, Filter::ALL).unwrap();
            assert_eq!(found.filter_map(|hit| hit.body()).collect::<Vec<_>>(), touched);
            hits[2] += touched.len();
        }
    }
    assert!(hits.iter().all(|&count| count > 100), "{hits:?}");
}

#[test]
fn filters_choose_among_the_level_bodies_and_movers() {
    let (level, mut world) = (flat(), still_world(3));
    let lift = Mover::lift(Pose::at(Vec3::Y * 2.0), Vec3::Y, 10, 100);
    let bodies = [
        (BodyBuilder::new().layers(Layers::new(2, Layers::ALL)).clone(), 8.0),
        (BodyBuilder::new().layers(Layers::new(4, 1)).clone(), 6.0),
        (
            BodyBuilder::new()
                .cuboid(Vec3::splat(1.0))
                .layers(Layers::new(8, 2))
                .mover(&lift)
                .clone(),
            0.0,
        ),
    ];
    for ((body, height), id) in bodies.iter().zip(0..) {
        world.insert(BodyId(id), body, Motion::at(Vec3::Y * *height)).unwrap();
    }
    world.step(&level);
    let height = |filter| {
        let hit = world.cast_ray(&level, Vec3::Y * 15.0, -Vec3::Y, filter).unwrap();
        hit.map(|hit| hit.point.y)
    };
    assert_eq!(height(Filter::ALL), Some(8.5));
    assert_eq!(height(Filter::ALL.ignoring(BodyId(0))), Some(6.5));
    assert_eq!(height(Filter::solid_to(world.body(BodyId(0)).unwrap())), Some(3.0));
    assert_eq!(height(Filter::layers(1)), Some(0.0));
    assert_eq!(height(Filter::layers(1).bodies_only()), None);
}

#[test]
fn a_crowd_is_reported_in_order_after_the_level_whatever_the_order_of_insertion() {
    let level = Level::new(&[floor(), block(Vec3::X * 3.0, Vec3::splat(1.0))]).unwrap();
    let blast = Shape::Sphere { radius: 20.0 };
    for stride in [1, 37, 99] {
        let mut world = still_world(100);
        for id in (0..100).map(|i| i * stride % 100) {
            let at = v((id % 10) as f32 * 1.1, 3.0, (id / 10) as f32 * 1.1);
            world.insert(BodyId(id), &BodyBuilder::new(), Motion::at(at)).unwrap();
        }
        world.step(&level);
        let hits: Vec<_> =
            world.overlaps(&level, &blast, Pose::at(Vec3::Y), Filter::ALL).unwrap().collect();
        let pieces = [0, 1].map(|piece| Target::Level { piece: Some(piece), triangle: 0 });
        let bodies = (0..100).map(|id| Target::Body { id: BodyId(id), part: 0 });
        assert!(hits.iter().map(|hit| hit.target).eq(pieces.into_iter().chain(bodies)));
        assert_eq!([0, 1, 2].map(|i| hits[i].distance), [-19.0, -18.0, -18.5]);
    }
}

#[test]
fn a_view_finds_and_pushes_only_other_bodies_within_its_reach() {
    let (level, mut world, far) = (flat(), still_world(2), BodyId(1));
    for (id, x) in [(SKATER, 0.0), (far, 4.0)] {
        world.insert(id, &BodyBuilder::new(), Motion::at(v(x, 1.0, 0.0))).unwrap();
    }
    for (reach, found) in [(0.0, None), (2.9, None), (3.1, Some(far))] {
        let mut view = world.view(SKATER, &level, reach).unwrap();
        let hit = view.cast_ray(Vec3::Y, v(9.0, 1.0, 0.0), Filter::ALL).unwrap();
        assert_eq!(hit.and_then(|hit| hit.body()), found);
        assert_eq!(view.neighbours().next().map(|body| body.id()), found);
        assert_eq!(
            [view.push(far, Vec3::X).is_ok(), view.trigger(far).is_ok()],
            [found.is_some(); 2]
        );
    }
    assert!(
        world.view(SKATER, &level, f32::NAN).is_err()
            && world.view(BodyId(2), &level, 1.0).is_err()
    );
    let bad = world.cast_ray(&level, Vec3::splat(f32::NAN), Vec3::ZERO, Filter::ALL.bodies_only());
    assert_eq!(bad.unwrap_err().name(), "start");
}
