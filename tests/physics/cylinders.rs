//! Cylinders, against the closed forms.

use std::f32::consts::FRAC_PI_2;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, Filter, Sweeper, SweptBody, World, WorldConfig};

use crate::queries::wide_shape;
use crate::scene::*;

const GRIPPY: Material = Material::new(0.0, 1.0);

fn barrel() -> BodyBuilder {
    BodyBuilder::new().cylinder(0.3, 0.45).material(GRIPPY).mass(30.0).clone()
}

/// With its axis along z.
fn lying() -> Quat {
    Quat::from_axis_angle(Vec3::X, FRAC_PI_2)
}

/// A plane, a mesh and a box, each falling towards +x at this angle.
fn slopes(angle: f32) -> (Quat, [Level<'static>; 3]) {
    let tilt = Quat::from_axis_angle(Vec3::Z, -angle);
    let slab = Piece::solid(
        Shape::Cuboid { half_extents: v(30.0, 1.0, 5.0) },
        Pose::new(tilt * -Vec3::Y, tilt),
    );
    let [plane, slab] = [Piece::plane(Vec3::ZERO, tilt * Vec3::Y), slab]
        .map(|it| Level::new(&[it.with_material(GRIPPY)]).unwrap());
    (tilt, [plane, Mesh::flat(0.7, 22.0).moved(Pose::new(Vec3::ZERO, tilt)).level(GRIPPY), slab])
}

#[test]
fn its_inertia_is_that_of_parry() {
    let shape = Shape::Cylinder { radius: 0.3, half_height: 0.8 };
    let theirs = wide_shape(shape).mass_properties(1.0);
    let ours = shape.mass_properties(theirs.mass() as f32).unwrap().inertia().diagonal();
    assert!((crate::queries::vector(ours) - theirs.principal_inertia()).length() < 1e-6);
    assert_eq!(
        Shape::Cylinder { radius: 0.3, half_height: 0.0 }.mass_properties(1.0).unwrap_err().name(),
        "half height"
    );
}

#[test]
fn it_rolls_down_a_slope_at_two_thirds_of_the_pull() {
    for angle in [0.1_f32, 0.5] {
        let (tilt, levels) = slopes(angle);
        for (level, kind) in levels.iter().zip(["plane", "mesh", "box"]) {
            let mut world =
                lone(&barrel(), Motion::at(tilt * v(0.1, 0.3, 0.2)).with_rotation(lying()));
            run(&mut world, level, 180);
            let (expected, body) = (2.0 / 3.0 * G * angle.sin() * 3.0, world.body(BALL).unwrap());
            let off = body.velocity().distance(tilt * Vec3::X * expected) / expected;
            assert!(off < 0.01, "{angle} on a {kind}: {:?}, not {expected}", body.velocity());
            assert_near(body.spin().z * -0.3, expected, 0.01 * expected);
        }
    }
}

#[test]
fn it_rolls_fast_and_level_without_loss() {
    for (level, kind) in slopes(0.0).1.iter().zip(["plane", "mesh", "box"]) {
        let start = Motion::at(v(-18.0, 0.3, 0.2)).with_rotation(lying());
        let mut world =
            lone(&barrel(), start.with_velocity(Vec3::X * 30.0).with_spin(Vec3::Z * -100.0));
        run(&mut world, level, 60);
        assert!(
            motion(&world, 0).position.distance(v(12.0, 0.3, 0.2)) < 0.05,
            "{kind}: {:?}",
            motion(&world, 0)
        );
    }
}

#[test]
fn it_stands_on_its_end_until_the_slope_tips_it() {
    // It tips where the tangent passes its radius over its half height: at 33.7 degrees.
    for (degrees, stands) in [(0.0_f32, true), (31.0, true), (37.0, false)] {
        let (tilt, levels) = slopes(degrees.to_radians());
        for (level, kind) in levels.iter().zip(["plane", "mesh", "box"]) {
            let start = Motion::at(tilt * v(0.1, 0.45, 0.2)).with_rotation(tilt * yaw(0.4));
            let mut world = lone(&barrel(), start);
            run(&mut world, level, 180);
            let moved = motion(&world, 0).position.distance(start.position);
            let is_still = moved < 3e-3 && count_awake(&world) == 0;
            assert!(if stands { is_still } else { moved > 0.5 }, "{degrees} on a {kind}: {moved}");
        }
    }
}

#[test]
fn it_stands_as_still_across_a_seam_as_on_a_plane_however_it_is_turned() {
    let (tilt, levels) = slopes(31_f32.to_radians());
    for turn in 0..12 {
        let start = Motion::at(tilt * v(0.1, 0.45, 0.2));
        let start = start.with_rotation(tilt * yaw(0.13 * turn as f32));
        for level in &levels {
            let mut world = lone(&barrel(), start);
            run(&mut world, level, 180);
            assert_close(motion(&world, 0).position, start.position, 3e-3);
        }
    }
}

#[test]
fn a_sweep_that_just_misses_the_top_of_a_large_capsule_hits_with_its_rim() {
    let log = Piece::solid(
        Shape::Capsule { radius: 2.0, half_height: 5.0 },
        Pose::new(Vec3::ZERO, lying()),
    );
    let (level, drum) =
        (Level::new(&[log]).unwrap(), Shape::Cylinder { radius: 1.0, half_height: 0.5 });
    for overhang in [0.0015, 0.002, 0.0025, 0.01] {
        let (from, to) = (v(1.0 + overhang, 4.0, 0.0), v(1.0 + overhang, 0.0, 0.0));
        let hit = level.sweep(&drum, Pose::at(from), to, u32::MAX).unwrap().unwrap();
        assert!((hit.point.x - f64::from(overhang)).abs() < 1e-3, "{overhang}: {hit:?}");
    }
}

#[test]
fn a_sweep_onto_the_end_of_a_vast_cylinder_hits_with_the_lowest_point_of_its_rim() {
    let (rng, ground) =
        (&mut Rng::new(2), Shape::Cylinder { radius: 9_900.0, half_height: 1_700.0 });
    for _ in 0..200 {
        let askew = Quat::from_axis_angle(rng.direction(), 2e-7);
        let pose = Pose::new(Vec3::Y * -1_700.0, askew);
        let level = Level::new(&[Piece::solid(ground, pose)]).unwrap();
        for size in [0.5, 20.0, 430.0] {
            let turn = Quat::from_axis_angle(Vec3::Y, rng.range(0.0, 6.0))
                * Quat::from_axis_angle(Vec3::X, rng.range(0.3, 1.2));
            let from = v(rng.range(-500.0, 500.0), 4.0 * size, rng.range(-500.0, 500.0));
            let (shape, axis) =
                (Shape::Cylinder { radius: size, half_height: size }, turn * Vec3::Y);
            let rim = from - (axis + (Vec3::Y - axis * axis.y).normalize_or(axis)) * size;
            let hit = level.sweep(&shape, Pose::new(from, turn), from - Vec3::Y * from.y, u32::MAX);
            assert_close(hit.unwrap().unwrap().point, v(rim.x, 0.0, rim.z), 0.1 * size.sqrt());
        }
    }
}

#[test]
fn barrels_stack_on_their_ends_and_on_their_sides() {
    let tower: Vec<_> =
        (0..4).map(|i| Motion::at(v(0.04 * i as f32, 0.45 + 0.9 * i as f32, 0.0))).collect();
    let logs = [v(-0.3, 0.3, 0.0), v(0.3, 0.3, 0.0), v(0.0, 0.3 + 0.3 * 3_f32.sqrt(), 0.1)];
    let logs = logs.map(|at| Motion::at(at).with_rotation(lying())).to_vec();
    for starts in [tower, logs] {
        let mut world = world_of(WorldConfig::new(), &barrel(), &starts);
        run_to_sleep(&mut world, &Level::floor(GRIPPY).unwrap(), 180, "barrels");
        for (start, id) in starts.iter().zip(0..) {
            assert_close(motion(&world, id).position, start.position, 5e-3);
        }
    }
}

#[test]
fn it_rolls_and_stands_on_a_hosts_collision() {
    let (angle, world) = (0.3_f32, World::new(WorldConfig::new(), 1).unwrap());
    let (tilt, [_, mesh, _]) = slopes(angle);
    let (collision, mut sweeper) =
        (world.collision(&mesh, Filter::ALL), Sweeper::new(WorldConfig::new(), 1).unwrap());
    for (height, rotation, speed) in
        [(0.3, lying(), 2.0 / 3.0 * G * angle.sin() * 2.0), (0.45, tilt, 0.0)]
    {
        let start = Motion::at(tilt * v(0.1, height, 0.2)).with_rotation(rotation);
        let mut body = SweptBody::new(BALL, &barrel(), start).unwrap();
        (0..120)
            .for_each(|_| sweeper.advance(&collision, &mut [&mut body], |_, _| Ok(())).unwrap());
        assert_close(body.velocity(), tilt * Vec3::X * speed, 0.01 * speed + 1e-3);
    }
}
