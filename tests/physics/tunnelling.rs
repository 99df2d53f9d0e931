//! Nothing passes through anything, at any speed.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, Easing, EventKind, Mover, World, WorldConfig};

use crate::queries::{wide_pose, wide_shape};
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
                world.bodies().all(|body| is_inside(body.position().to_vec3())),
                "seed {seed}, tick {tick}"
            );
        }
    }
}

fn shapes() -> [BodyBuilder; 6] {
    [
        BodyBuilder::new().capsule(0.1, 0.5).clone(),
        block(v(0.05, 0.3, 0.6)),
        block(Vec3::splat(0.25)),
        hammer(),
        BodyBuilder::new().cylinder(0.3, 0.1).clone(),
        BodyBuilder::new().hull(&rock(&mut Rng::new(1), 16, 0.5)).clone(),
    ]
}

fn part_centers(world: &World<'_>, id: u32) -> Vec<Vec3> {
    let pose = world.body(BodyId(id)).unwrap().pose();
    let parts = world.parts(BodyId(id)).unwrap().map(|part| part.pose.position);
    let hulls = world.hulls(BodyId(id)).unwrap();
    let hulls =
        hulls.map(|(hull, pose)| pose.to_world(hull.mass_properties(1.0).unwrap().center()));
    parts.chain(hulls).map(|center| pose.to_world(center).to_vec3()).collect()
}

fn hurled(rng: &mut Rng, from: Vec3, velocity: Vec3) -> Motion {
    Motion::at(from)
        .with_rotation(rotation(rng))
        .with_velocity(velocity)
        .with_spin(rng.direction() * rng.range(0.0, 100.0))
}

/// How deep two bodies are in each other, according to parry.
pub fn overlap(world: &World<'_>, a: u32, b: u32) -> f64 {
    let placed = |id| -> Vec<_> {
        let pose = world.body(BodyId(id)).unwrap().pose();
        world
            .parts(BodyId(id))
            .unwrap()
            .map(|part| (wide_pose(pose * part.pose), wide_shape(part.shape)))
            .chain(
                world
                    .hulls(BodyId(id))
                    .unwrap()
                    .map(|(hull, own)| (wide_pose(pose * own), crate::queries::wide_hull(&hull))),
            )
            .collect()
    };
    let (ours, theirs) = (placed(a), placed(b));
    let pairs = ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b)));
    let contacts = pairs
        .filter_map(|(a, b)| parry3d_f64::query::contact(&a.0, &*a.1, &b.0, &*b.1, 0.0).unwrap());
    contacts.fold(0.0, |deepest, contact| deepest.max(-contact.dist))
}

fn assert_spinning_shapes_stay_in_a_closed_mesh(throws: u64) {
    for seed in 0..throws {
        let at = if seed % 8 < 4 { Vec3::ZERO } else { v(5000.0, 0.0, 5000.0) };
        let ((mesh, is_inside), mut rng) = (pyramid(at), Rng::new(seed));
        let level = mesh.level(Material::new(rng.unit(), rng.unit()));
        let velocity = rng.direction() * rng.range(5.0, 300.0);
        let mut world =
            lone(&shapes()[seed as usize % 6], hurled(&mut rng, at + Vec3::Y * 1.5, velocity));
        let mut energy = f32::MAX;
        for tick in 0..90 {
            world.step(&level);
            assert!(
                part_centers(&world, 0).into_iter().all(&is_inside),
                "seed {seed}, tick {tick}"
            );
            let body = world.body(BALL).unwrap();
            let rigid =
                crate::impulse::Rigid { motion: body.motion(), mass: *body.mass_properties() };
            let now =
                rigid.energy() as f32 / rigid.mass.mass() + G * (rigid.center().y as f32 + 5.0);
            energy = energy.min(now * 1.25 + 5.0);
            assert!(
                now < energy,
                "seed {seed}, tick {tick}: energy rose to {now} from under {energy}"
            );
        }
    }
}

#[test]
fn fast_spinning_shapes_stay_inside_a_closed_mesh() {
    assert_spinning_shapes_stay_in_a_closed_mesh(18);
}

fn assert_spinning_shapes_meet(throws: u64) {
    for seed in 0..throws {
        let mut rng = Rng::new(seed);
        let speed = rng.range(10.0, 300.0);
        let mut world = World::new_with_parts(weightless(), 2, 32).unwrap();
        let kinds = [(); 2].map(|()| rng.below(6) as usize);
        // No part may reach the middle of another.
        let limit = 0.8
            * kinds
                .map(|kind| [0.1, 0.05, 0.25, 0.15, 0.1, 0.15][kind])
                .into_iter()
                .fold(1.0, f64::min);
        for (id, side) in [(0, -1.0), (1, 1.0)] {
            let (shape, mut motion) = (
                &shapes()[kinds[id as usize]],
                hurled(&mut rng, Vec3::ZERO, Vec3::X * (-side * speed)),
            );
            world.insert(BodyId(id), shape, motion).unwrap();
            // Aim the centres of mass at each other.
            let center = world.body(BodyId(id)).unwrap().mass_properties().center();
            motion.position =
                (Vec3::X * (side * rng.range(1.5, 5.0)) - motion.rotation * center).into();
            world.set_motion(BodyId(id), motion).unwrap();
        }
        let mut hits = 0;
        for _ in 0..40 {
            hits += collect(&mut world, &Level::empty(), 1).len();
            assert!(overlap(&world, 0, 1) < limit, "seed {seed}: {}", overlap(&world, 0, 1));
        }
        assert!(hits > 0, "seed {seed}");
    }
}

#[test]
fn fast_spinning_shapes_hit_each_other() {
    assert_spinning_shapes_meet(40);
}

fn assert_a_thin_fast_mover_sweeps_all_before_it(throws: u64) {
    for seed in 0..throws {
        let mut rng = Rng::new(seed);
        let bodies = [&shapes()[..], &[ball(0.1, Material::DEFAULT)]].concat();
        let start = hurled(
            &mut rng,
            Vec3::X * (1.5 + 0.37 * (seed % 17) as f32),
            Vec3::X * -50.0 * (seed % 3) as f32,
        );
        let mut world = world_of(weightless(), &bodies[seed as usize % 7], &[start]);
        let ram = Mover::path(Pose::IDENTITY).to(Pose::at(Vec3::X * 60.0), 30, Easing::Steady);
        let ram = ram.to(Pose::IDENTITY, 600, Easing::Steady);
        world.insert(BodyId(1), block(v(0.02, 90.0, 90.0)).mover(&ram), Motion::default()).unwrap();
        for tick in 0..30 {
            world.step(&Level::empty());
            let wall = motion(&world, 1).position.x;
            assert!(
                part_centers(&world, 0).iter().all(|center| f64::from(center.x) > wall),
                "seed {seed}, tick {tick}"
            );
        }
    }
}

#[test]
fn a_thin_fast_mover_does_not_pass_through_anything() {
    assert_a_thin_fast_mover_sweeps_all_before_it(30);
}

#[test]
#[ignore = "slow: run in release"]
fn thousands_of_fast_spinning_shapes_pass_through_nothing() {
    assert_spinning_shapes_stay_in_a_closed_mesh(1000);
    assert_spinning_shapes_meet(3000);
    assert_a_thin_fast_mover_sweeps_all_before_it(3000);
}

#[test]
fn shapes_that_start_overlapping_are_eased_out_and_not_launched() {
    let (level, mut rng) = (Mesh::grid(4, |_, _| 0.0).level(Material::DEFAULT), Rng::new(33));
    for shape in shapes() {
        let sunk = Motion::at(Vec3::Y * 0.04).with_rotation(Quat::from_axis_angle(Vec3::Z, 1.57));
        let mut in_floor = world_of(weightless(), &shape, &[sunk]);
        let pair = [(); 2].map(|()| {
            Motion::at(Vec3::Y * 9.0 + point_within(&mut rng, 0.05))
                .with_rotation(rotation(&mut rng))
        });
        let mut in_each_other = world_of(weightless(), &shape, &pair);
        for world in [&mut in_floor, &mut in_each_other] {
            run(world, &level, 120);
            assert!(world.bodies().all(|body| body.velocity().length() < 0.1), "{shape:?}");
        }
        assert!(overlap(&in_each_other, 0, 1) < 0.005, "{shape:?}");
        assert!(motion(&in_floor, 0).position.y > 0.045, "{shape:?}");
    }
}
