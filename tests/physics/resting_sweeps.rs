//! Sweeps of a shape that starts out on a surface, or a little way into it.

use backspin::dynamics::Motion;
use backspin::geometry::{Layers, Level, LevelHit, Piece, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyId, Filter, World};

use crate::scene::*;

const BALL_SHAPE: Shape = Shape::Sphere { radius: 0.5 };
const CUBE: Shape = Shape::Cuboid { half_extents: Vec3::splat(0.5) };
const PERSON: Shape = Shape::Capsule { radius: 0.3, half_height: 0.6 };

/// How far a turned shape reaches below its centre.
fn underside(shape: Shape, turn: Quat) -> f32 {
    let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| (turn * axis).y.abs());
    match shape {
        Shape::Sphere { radius } => radius,
        Shape::Capsule { radius, half_height } => radius + half_height * y,
        Shape::Cuboid { half_extents } => half_extents.dot(v(x, y, z)),
        _ => unreachable!(),
    }
}

/// Every shape, upright and turned any way, at each of `depths` in a floor at y = 0.
fn for_each_start(depths: &[f32], mut check: impl FnMut(Shape, Pose, Vec3)) {
    let mut rng = Rng::new(12);
    for case in 0..180 {
        let shape = [BALL_SHAPE, CUBE, PERSON][case % 3];
        let turn = [Quat::IDENTITY, yaw(rng.range(0.0, 6.0)), rotation(&mut rng)][case / 3 % 3];
        // Half of them are within a few millimetres of a line of the grid.
        let x = if case % 2 == 0 { rng.range(-2.0, 2.0) } else { rng.range(0.495, 0.505) };
        let (z, heading) = (rng.range(-2.0, 2.0), yaw(rng.range(0.0, 6.3)) * Vec3::X);
        for depth in depths {
            check(shape, Pose::new(v(x, underside(shape, turn) - depth, z), turn), heading);
        }
    }
}

fn sweep(level: &Level<'_>, shape: Shape, from: Pose, path: Vec3) -> Option<LevelHit> {
    level.sweep(&shape, from, from.position + path, Layers::ALL).unwrap()
}

fn floors() -> [Level<'static>; 4] {
    let slab = Level::new(&[cuboid(-Vec3::Y, v(9.0, 1.0, 9.0))]).unwrap();
    [Mesh::flat(0.5, 9.0).level(ICE), Mesh::fan(24, 12.0).level(ICE), slab, floor()]
}

#[test]
fn a_shape_that_is_sunk_in_a_flat_floor_hits_it_with_the_floors_normal() {
    for level in floors() {
        for_each_start(&[0.0, 0.01], |shape, from, heading| {
            for path in [-Vec3::Y, heading - Vec3::Y * 0.05] {
                let hit = sweep(&level, shape, from, path).unwrap();
                assert!(hit.distance < 1e-3, "{shape:?} {from:?} {hit:?}");
                assert!(hit.normal.distance(Vec3::Y) < 1e-4, "{shape:?} {from:?} {hit:?}");
                assert_near(hit.point.y, 0.0, 1e-3);
            }
        });
    }
}

#[test]
fn a_resting_shape_is_free_to_leave_the_floor_and_to_slide_along_it() {
    for level in floors() {
        for_each_start(&[-1e-5, 0.0, 3e-4, 0.01], |shape, from, heading| {
            for path in [Vec3::Y, heading * 0.1, heading * 5.0, heading + Vec3::Y * 1e-3] {
                assert_eq!(sweep(&level, shape, from, path), None, "{shape:?} {from:?} {path:?}");
            }
        });
    }
}

#[test]
fn a_resting_shape_slides_along_a_tilted_floor() {
    let tilt = Pose::new(v(30.0, 5.0, -20.0), Quat::from_scaled_axis(v(0.3, 0.5, -0.4)));
    let level = Mesh::flat(0.5, 9.0).moved(tilt).level(ICE);
    for_each_start(&[0.0, 0.01], |shape, from, heading| {
        let (from, along) = (tilt * from, tilt.rotation * heading);
        assert_eq!(sweep(&level, shape, from, along * 4.0), None, "{shape:?} {from:?}");
        let up = tilt.rotation * Vec3::Y;
        assert_close(sweep(&level, shape, from, along - up).unwrap().normal, up, 1e-3);
    });
}

#[test]
fn a_sliding_shape_stops_at_a_wall_and_then_slides_along_both() {
    let mut room = Mesh::flat(0.5, 9.0);
    for z in -9..9 {
        let corner = |y, dz| v(4.0, y, z as f32 + dz);
        room.quad([corner(0.0, 0.0), corner(3.0, 0.0), corner(3.0, 1.0), corner(0.0, 1.0)]);
    }
    let level = room.level(ICE);
    for shape in [BALL_SHAPE, CUBE] {
        let hit = sweep(&level, shape, Pose::at(v(0.2, 0.49, 0.3)), Vec3::X * 8.0).unwrap();
        assert_near(hit.distance, 3.3, 1e-4);
        assert_close(hit.normal, -Vec3::X, 1e-4);

        let cornered = Pose::at(v(3.505, 0.49, 0.3));
        assert_eq!(sweep(&level, shape, cornered, Vec3::Z * 5.0), None);
        let hit = sweep(&level, shape, cornered, Vec3::X + Vec3::Z).unwrap();
        assert_eq!((hit.distance, hit.normal), (0.0, -Vec3::X));
    }
}

#[test]
fn a_box_slides_over_the_seams_between_blocks_and_stops_at_a_low_step() {
    let mut blocks: Vec<Piece> =
        (0..5).map(|x| cuboid(v(x as f32, -0.5, 0.0), Vec3::splat(0.5))).collect();
    blocks.push(cuboid(v(5.0, -0.495, 0.0), Vec3::splat(0.5)));
    let level = Level::new(&blocks).unwrap();
    let hit = sweep(&level, CUBE, Pose::at(v(0.0, 0.499, 0.0)), Vec3::X * 6.0).unwrap();
    assert_eq!(hit.piece, Some(5));
    assert_near(hit.distance, 4.0, 1e-4);
}

#[test]
fn a_shape_that_is_stuck_or_does_not_move_hits_at_once() {
    for level in floors() {
        for shape in [BALL_SHAPE, CUBE] {
            for (height, path) in [(0.4, Vec3::Y), (0.4, Vec3::X), (0.49, Vec3::ZERO)] {
                let hit = sweep(&level, shape, Pose::at(v(0.503, height, 0.2)), path).unwrap();
                assert_eq!((hit.distance, hit.normal), (0.0, Vec3::Y));
            }
        }
    }
}

#[test]
fn a_body_that_has_settled_on_another_is_swept_past_it_and_past_the_floor() {
    let (level, mut world) = (Mesh::flat(0.5, 9.0).level(ICE), World::new(awake(), 3).unwrap());
    let below = add(&mut world, &block(v(2.0, 0.5, 2.0)), Motion::at(Vec3::Y * 0.5));
    let above = add(&mut world, &block(Vec3::splat(0.5)), Motion::at(Vec3::Y * 1.5));
    let beside = add(&mut world, &block(Vec3::splat(0.5)), Motion::at(v(5.0, 0.5, 0.0)));
    run(&mut world, &level, 120);
    let sweep = |id: BodyId, path: Vec3| {
        let body = world.body(id).unwrap();
        let to = body.position() + path;
        world.sweep(&level, &CUBE, body.pose(), to, Filter::solid_to(body)).unwrap()
    };
    for path in [Vec3::Y, Vec3::Z, Vec3::X * 3.0] {
        assert_eq!(sweep(above, path), None, "{path:?}");
    }
    let down = sweep(above, -Vec3::Y).unwrap();
    assert_eq!((down.body(), down.distance), (Some(below), 0.0));
    // Neither box has settled quite level.
    assert_close(down.normal, Vec3::Y, 0.01);

    let across = sweep(beside, Vec3::X * -4.0).unwrap();
    assert_eq!(across.body(), Some(below));
    assert_near(across.distance, 2.5, 0.05);
}

#[test]
fn a_shape_slides_across_the_seams_between_bodies_and_the_level_as_far_as_a_wall() {
    // Slabs of 6 m with their tops at y = 0, of which every other one may be the level's.
    let half = v(3.0, 0.5, 9.0);
    let middle = |slab: u32| v(6.0 * slab as f32, -0.5, 0.0);
    for in_level in [&[][..], &[0, 2], &[1]] {
        let pieces: Vec<_> = in_level.iter().map(|&slab| cuboid(middle(slab), half)).collect();
        let (level, mut world) =
            (Level::new(&pieces).unwrap(), World::new(weightless(), 4).unwrap());
        for slab in (0..3).filter(|slab| !in_level.contains(slab)) {
            world.insert(BodyId(slab), &block(half), Motion::at(middle(slab))).unwrap();
        }
        let wall = BodyId(9);
        world.insert(wall, &block(v(0.5, 5.0, 9.0)), Motion::at(v(14.5, 0.0, 0.0))).unwrap();
        for_each_start(&[0.0, 0.001, 0.015], |shape, from, _| {
            let sweep = |to: Vec3| world.sweep(&level, &shape, from, to, Filter::ALL).unwrap();
            assert_eq!(sweep(from.position + Vec3::X * 10.0), None, "{shape:?} from {from:?}");
            let hit = sweep(from.position + Vec3::X * 20.0).unwrap();
            assert_eq!(hit.body(), Some(wall), "{shape:?} from {from:?}");
            assert_close(hit.normal, -Vec3::X, 1e-3);
        });
    }
}
