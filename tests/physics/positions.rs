//! Places far from the origin, where `f32` has steps of centimetres.

use backspin::dynamics::{
    Contact, Forces, MassProperties, Material, Motion, integrate, resolve_static_contact,
};
use backspin::geometry::{Aabb, Layers, Level, Piece, Shape};
use backspin::math::{Digest, Pose, Position, Quat, Rng, Vec3, WorldPose};
use backspin::world::{BodyId, Filter, WorldConfig};

use crate::scene::*;

/// The nearest point in `f32` is about a centimetre away on each axis.
const FAR: Position = Position::new(500_000.01, -300_000.02, 400_000.04);

fn vast() -> WorldConfig {
    weightless().with_bounds(Aabb::around(Vec3::ZERO, 6e5))
}

#[test]
fn a_slow_body_far_from_the_origin_integrates_at_its_speed() {
    let plank = MassProperties::cuboid(3.0, v(0.5, 0.1, 2.0)).unwrap();
    let mut motion = Motion::at(FAR).with_velocity(Vec3::X * 0.1).with_spin(v(0.3, 0.2, 0.1));
    for _ in 0..600 {
        motion = integrate(&motion, &plank, &Forces::NONE, DT).unwrap();
    }
    assert_close(motion.position, FAR + Vec3::X, 1e-6);
}

#[test]
fn a_slow_body_far_from_the_origin_steps_at_its_speed() {
    let start = Motion::at(FAR).with_velocity(Vec3::X * 0.1);
    let mut world = world_of(vast(), &ball(0.5, Material::DEFAULT), &[start]);
    (0..600).for_each(|_| world.step(&Level::empty()));
    assert_close(motion(&world, 0).position, FAR + Vec3::X, 1e-6);
}

#[test]
fn a_contact_far_from_the_origin_has_its_true_lever_arm() {
    // A ball that grips leaves at 5/7 of its speed along the floor, rolling.
    let mass = MassProperties::sphere(1.0, 0.02).unwrap();
    let mut ball = Motion::at(FAR).with_velocity(v(0.7, -5.0, 0.0));
    let floor = Contact::new(FAR - Vec3::Y * 0.02, Vec3::Y, Material::new(0.0, 1.0));
    resolve_static_contact(&mut ball, &mass, &floor).unwrap();
    assert_close(ball.velocity, Vec3::X * 0.5, 1e-5);
    assert_close(ball.spin, Vec3::Z * -25.0, 1e-3);
}

#[test]
fn queries_far_from_the_origin_find_a_small_body() {
    let world = world_of(vast(), &ball(0.02, Material::DEFAULT), &[Motion::at(FAR)]);
    let (level, probe) = (Level::empty(), Shape::Sphere { radius: 0.01 });
    let from = FAR + Vec3::X;

    let hit = world.cast_ray(&level, from, FAR, Filter::ALL).unwrap().unwrap();
    assert_close(hit.point, FAR + Vec3::X * 0.02, 1e-4);
    let hit = world.sweep(&level, &probe, WorldPose::at(from), FAR, Filter::ALL).unwrap().unwrap();
    assert_near(hit.distance, 0.97, 1e-4);
    for (gap, found) in [(0.029, Some(BodyId(0))), (0.031, None)] {
        let pose = WorldPose::at(FAR + Vec3::X * gap);
        let first = world.overlaps(&level, &probe, pose, Filter::ALL).unwrap().next();
        assert_eq!(first.and_then(|hit| hit.body()), found);
    }
}

#[test]
fn queries_of_a_far_level_start_from_the_exact_position() {
    let corner = v(500_000.0, -300_001.0, 400_000.0);
    let vertices = [
        corner - Vec3::splat(4.0).reject_from(Vec3::Y),
        corner + Vec3::Z * 8.0,
        corner + Vec3::X * 8.0,
    ];
    let slab = Shape::Cuboid { half_extents: v(4.0, 1.0, 4.0) };
    let floors = [
        Piece::mesh(&vertices, &[[0, 1, 2]]),
        Piece::solid(slab, Pose::at(corner - Vec3::Y)),
        Piece::plane(corner, Vec3::Y),
    ];
    for floor in floors {
        let (level, below) = (Level::new(&[floor]).unwrap(), FAR - Vec3::Y * 2.0);
        let ray = level.cast_ray(FAR, below, Layers::ALL).unwrap().unwrap();
        let nearest = level.nearest(FAR, 2.0, Layers::ALL).unwrap().unwrap();
        for hit in [ray, nearest] {
            assert_near(hit.distance, 0.98, 1e-4);
            assert_close(hit.point, Position { y: -300_001.0, ..FAR }, 1e-4);
        }
        let cube = Shape::Cuboid { half_extents: Vec3::splat(0.5) };
        for shape in [Shape::Sphere { radius: 0.5 }, cube] {
            let hit = level.sweep(&shape, WorldPose::at(FAR), below, Layers::ALL).unwrap();
            assert_near(hit.unwrap().distance, 0.48, 1e-4);
        }
    }
}

#[test]
fn a_far_pose_takes_points_there_and_back() {
    let quarter_turn = Quat::from_axis_angle(Vec3::Z, std::f32::consts::FRAC_PI_2);
    let ship = WorldPose::new(FAR, quarter_turn);
    let turret = ship * Pose::at(Vec3::X * 0.003);
    assert_close(turret.position, Position { y: -300_000.017, ..FAR }, 1e-8);
    assert_close(ship.to_local(turret.position), Vec3::X * 0.003, 1e-8);
    assert_close(FAR.lerp(turret.position, 0.5), Position { y: -300_000.018_5, ..FAR }, 1e-8);
}

#[test]
fn boxes_and_digests_tell_apart_positions_that_round_alike() {
    let [inside, outside] = [999.999_999, 1_000.000_001].map(|x| Position::new(x, 0.0, 0.0));
    assert_eq!(inside.to_vec3(), outside.to_vec3());
    let bounds = Aabb::around(Vec3::ZERO, 1000.0);
    assert!(bounds.contains(inside) && !bounds.contains(outside));
    let digest = |position: Position| Digest::new().write(&position).unwrap().finish();
    assert_ne!(digest(inside), digest(outside));
}

#[test]
fn a_position_reads_what_was_stored_as_a_vector() {
    let (mut rng, mut buffer) = (Rng::new(1), [0; 16]);
    for _ in 0..1000 {
        let vector = rng.direction() * rng.range(0.0, 1e6);
        let stored = postcard::to_slice(&(vector, 7_u8), &mut buffer).unwrap();
        let value = (Position::from(vector), 7_u8);
        assert_eq!(postcard::from_bytes(stored), Ok(value));
        assert_eq!(postcard::to_slice(&value, &mut [0; 16]).unwrap(), stored);
    }
    let text = serde_json::to_string(&v(1.0, 2.5, -3.0)).unwrap();
    assert_eq!(serde_json::from_str::<Position>(&text).unwrap(), Position::new(1.0, 2.5, -3.0));
}

#[test]
fn any_position_is_stored_exactly() {
    let escape = f64::from(f32::from_bits(0xff7f_b564));
    for x in [FAR.x, 0.1, -0.0, 1e-300, 1e300, f64::INFINITY, f64::NAN, escape] {
        let (position, mut buffer) = (Position::new(x, 1.0, 2.0), [0; 28]);
        let stored = postcard::to_slice(&position, &mut buffer).unwrap();
        let back: Position = postcard::from_bytes(stored).unwrap();
        assert_eq!(back.to_array().map(f64::to_bits), position.to_array().map(f64::to_bits));
        assert!(
            (0..stored.len()).all(|len| postcard::from_bytes::<Position>(&stored[..len]).is_err())
        );
    }
    let text = serde_json::to_string(&FAR).unwrap();
    assert_eq!(text, r#"{"x":500000.01,"y":-300000.02,"z":400000.04}"#);
}
