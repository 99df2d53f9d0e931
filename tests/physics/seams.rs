//! Joins between the parts of a surface must not be felt.

use std::f32::consts::TAU;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{EventKind, WorldConfig};

use crate::scene::*;

/// Bouncy, so that any false hit shows.
const SLIPPERY: Material = Material::new(0.9, 0.0);

/// Slides a ball for `distance` metres over a surface that is flat in the frame `pose`.
fn assert_glides(level: &Level<'_>, pose: Pose, start: Vec3, velocity: Vec3, distance: f32) {
    let up = pose.rotation * Vec3::Y;
    let velocity = pose.rotation * velocity;
    let motion_at_start = Motion::at(pose.to_world(start + Vec3::Y * 0.5)).with_velocity(velocity);
    let config = WorldConfig::new().with_gravity(up * -G).with_up(up);
    let mut world = world_of(config, &ball(0.5, SLIPPERY), &[motion_at_start]);
    for _ in 0..(distance / velocity.length() / DT) as u32 {
        world.step(level);
        let now = motion(&world, 0);
        assert!(now.velocity.dot(up).abs() < 1e-3, "hopped: {now:?}");
        assert!(
            now.velocity.cross(velocity).length()
                < 0.01_f32.to_radians() * velocity.length_squared()
        );
        assert_near(now.velocity.length(), velocity.length(), 1e-3 * velocity.length());
        assert_near(pose.to_local(now.position.to_vec3()).y, 0.5, 1e-3);
    }
}

fn headings() -> impl Iterator<Item = Vec3> {
    (0..16).map(|step| Quat::from_axis_angle(Vec3::Y, step as f32 * TAU / 16.0) * Vec3::X)
}

#[test]
fn a_ball_glides_over_a_flat_grid_of_triangles() {
    let tilted = Pose::new(v(0.3, 0.2, 0.1), Quat::from_scaled_axis(v(0.3, 0.5, -0.2)));
    for pose in [Pose::IDENTITY, Pose::at(v(5000.0, 0.0, -5000.0)), tilted] {
        let level = Mesh::grid(16, |_, _| 0.0).moved(pose).level(SLIPPERY);
        for (heading, speed) in
            headings().flat_map(|heading| [1.0, 10.0, 50.0].map(|s| (heading, s)))
        {
            for start in [Vec3::ZERO, v(0.37, 0.0, 0.11)] {
                assert_glides(&level, pose, start, heading * speed, 14.0_f32.min(4.0 * speed));
            }
        }
    }
}

#[test]
fn a_ball_glides_over_flush_boxes() {
    let boxes: Vec<_> =
        (0..20).map(|i| cuboid(v(i as f32 * 1.1, -0.3, 0.0), v(0.55, 0.3, 3.0))).collect();
    for speed in [1.0, 3.3, 10.0, 50.0] {
        assert_glides(
            &Level::new(&boxes).unwrap(),
            Pose::IDENTITY,
            Vec3::ZERO,
            v(speed, 0.0, 0.1 * speed),
            20.0,
        );
    }
}

#[test]
fn a_ball_glides_over_t_junctions_cracks_and_slivers() {
    let mut rng = Rng::new(21);
    let (mut mesh, mut x) = (Mesh::default(), -1.0);
    // Strips of many widths, each cut across at its own places, and not quite meeting the next.
    for width in [1.0, 1e-4, 0.4, 2e-3, 1e-6, 0.02].into_iter().cycle().take(120) {
        let (mut z, right) = (-4.0, x + width);
        while z < 4.0 {
            let far = z + rng.range(0.2, 5.0);
            mesh.quad([v(x, 0.0, z), v(right, 0.0, z), v(right, 0.0, far), v(x, 0.0, far)]);
            z = far;
        }
        x = right + rng.range(-1e-4, 1e-4);
    }
    let level = mesh.level(SLIPPERY);
    for speed in [1.0, 3.3, 10.0, 50.0] {
        assert_glides(&level, Pose::IDENTITY, Vec3::ZERO, v(speed, 0.0, 0.1 * speed), 24.0);
    }
}

#[test]
fn a_ball_that_lands_near_a_seam_bounces_off_the_face() {
    let level = Mesh::grid(8, |_, _| 0.0).level(ICE);
    let mut rng = Rng::new(22);
    for _ in 0..2000 {
        let velocity = v(rng.range(-50.0, 50.0), rng.range(-3.0, -0.3), rng.range(-50.0, 50.0));
        let start = v(rng.unit(), rng.range(0.5, 0.51), rng.unit());
        let mut world = world_of(
            weightless(),
            &ball(0.5, ELASTIC),
            &[Motion::at(start).with_velocity(velocity)],
        );
        run(&mut world, &level, 5);
        assert_close(motion(&world, 0).velocity, velocity * v(1.0, -1.0, 1.0), 1e-3);
    }
}

#[test]
fn a_ball_follows_a_faceted_loop_without_bouncing_or_slowing() {
    let rim =
        |step: u32| Quat::from_axis_angle(Vec3::Z, step as f32 * TAU / 72.0) * v(0.0, -5.0, 0.0);
    let mut pipe = Mesh::default();
    (0..72).for_each(|i| {
        pipe.quad([rim(i) - Vec3::Z, rim(i) + Vec3::Z, rim(i + 1) + Vec3::Z, rim(i + 1) - Vec3::Z])
    });
    let level = pipe.level(SLIPPERY);
    let (floor, along) = ((rim(0) + rim(1)) * 0.5, (rim(1) - rim(0)).normalize_or(Vec3::X));
    let start = Motion::at(floor - floor.normalize_or(Vec3::Y) * 0.5).with_velocity(along * 3.0);
    let mut world = lone(&ball(0.5, SLIPPERY), start);
    world.step(&level);
    world.body_mut(BALL).unwrap().apply_impulse(along * 15.0).unwrap();
    world.step(&level);

    let energy = |motion: Motion| {
        0.5 * motion.velocity.length_squared() + G * (motion.position.to_vec3().y + 5.0)
    };
    let at_start = energy(motion(&world, 0));
    for _ in 0..240 {
        world.step(&level);
        assert!(!world.events().any(|event| matches!(event.kind, EventKind::Hit { .. })));
        assert_near(motion(&world, 0).position.to_vec3().length(), 4.5, 0.01);
    }
    assert_near(energy(motion(&world, 0)), at_start, 0.02 * at_start);
}
