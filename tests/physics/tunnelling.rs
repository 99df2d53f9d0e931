//! Nothing passes through anything, at any speed.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{BodyId, EventKind, World, WorldConfig};

use crate::scene::*;

#[test]
fn a_fast_ball_rebounds_from_a_wall_of_no_thickness_within_the_tick() {
    let mut wall = Mesh::default();
    wall.quad([v(0.0, -9.0, -9.0), v(0.0, 9.0, -9.0), v(0.0, 9.0, 9.0), v(0.0, -9.0, 9.0)]);
    let level = wall.level(ICE);
    let mut rng = Rng::new(31);
    for _ in 0..500 {
        let (side, gap, restitution) =
            (if rng.chance(0.5) { 1.0 } else { -1.0 }, rng.range(0.0, 4.99), rng.unit());
        let start =
            Motion::at(Vec3::X * (side * (gap + 0.1))).with_velocity(v(-300.0 * side, 0.0, 20.0));
        let mut world = lone(&ball(0.1, Material::new(restitution, 0.0)), start);
        world.step(&level);
        let expected =
            v(side * (0.1 + restitution * (300.0 * DT - gap)), -0.5 * G * DT * DT, 20.0 * DT);
        assert_close(motion(&world, 0).position, expected, 0.005);
    }
}

#[test]
fn fast_balls_meet_head_on_and_crossing() {
    let mut rng = Rng::new(32);
    for (speed, other_heading) in
        [10.0, 30.0, 300.0].into_iter().flat_map(|s| [(s, -Vec3::X), (s, Vec3::Z)])
    {
        for _ in 0..100 {
            let time = rng.range(0.03, 0.2);
            let motions = [Vec3::X, other_heading]
                .map(|h| Motion::at(h * (-speed * time)).with_velocity(h * speed));
            let mut world = world_of(WorldConfig::new(), &ball(0.1, ELASTIC), &motions);
            run(&mut world, &Level::empty(), 15);
            // Equal elastic balls that meet squarely exchange their velocities.
            assert_close(
                motion(&world, 0).velocity.reject_from(Vec3::Y),
                other_heading * speed,
                0.01 * speed,
            );
        }
    }
}

#[test]
fn a_ball_that_was_knocked_aside_hits_a_third_in_the_same_tick() {
    let cue = Motion::at(Vec3::X * -1.0).with_velocity(Vec3::X * 600.0);
    let motions = [cue, Motion::at(Vec3::ZERO), Motion::at(Vec3::X * 5.0)];
    let mut world = world_of(weightless(), &ball(0.1, ELASTIC), &motions);
    world.step(&Level::empty());
    assert_near(motion(&world, 2).position.x, 5.0 + 10.0 - 0.8 - 4.8, 1e-3);
    assert_eq!(
        world.events().filter(|event| matches!(event.kind, EventKind::Hit { .. })).count(),
        2
    );
}

/// A closed pyramid, whose narrow corners wedge balls.
fn pyramid(at: Vec3) -> (Mesh, impl Fn(Vec3) -> bool) {
    let corners = [v(0.0, -4.0, 0.0), v(-3.0, 3.0, -2.0), v(3.0, 3.0, -2.0), v(0.0, 3.0, 3.0)];
    let faces = [[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]].map(|face| face.map(|i| corners[i]));
    let mut mesh = Mesh::default();
    faces.into_iter().for_each(|face| mesh.triangle(face));
    let is_inside = move |point: Vec3| {
        faces.iter().all(|&[a, b, c]| {
            let normal = (b - a).cross(c - a);
            (normal.dot(point - at - a) > 0.0) == (normal.dot(-a) > 0.0)
        })
    };
    (mesh.moved(Pose::at(at)), is_inside)
}

#[test]
fn no_violence_gets_a_ball_out_of_a_closed_mesh() {
    for (seed, at) in [Vec3::ZERO, Vec3::ZERO, v(5000.0, 100.0, -5000.0)].into_iter().enumerate() {
        let (mesh, is_inside) = pyramid(at);
        let level = mesh.level(Material::DEFAULT);
        let mut rng = Rng::new(seed as u64);
        let mut world = World::new(WorldConfig::new(), 12).unwrap();
        for id in 0..12 {
            let mut body = ball(rng.range(0.05, 0.6), Material::new(rng.unit(), rng.unit()));
            body.mass(10.0_f32.powf(rng.range(-2.0, 3.0)));
            world
                .insert(BodyId(id), &body, Motion::at(at + Vec3::Y + point_within(&mut rng, 0.6)))
                .unwrap();
        }
        for tick in 0..1500 {
            for id in 0..12 {
                let mut body = world.body_mut(BodyId(id)).unwrap();
                let mass = body.mass_properties().mass();
                body.apply_force(Vec3::Y * (-500.0 * mass * (tick / 250 % 2) as f32)).unwrap();
                if rng.chance(0.01) {
                    body.apply_impulse(rng.direction() * (mass * 300.0)).unwrap();
                }
            }
            world.step(&level);
            assert!(
                world.bodies().all(|body| is_inside(body.position())),
                "seed {seed}, tick {tick}"
            );
        }
    }
}
