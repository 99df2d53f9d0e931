//! Bodies that have no room to move.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Hull, Level, Piece, Shape};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{Body, BodyBuilder, World, WorldConfig};

use crate::scene::*;

fn kinetic_energy(world: &World<'_>) -> f32 {
    let energy = |body: &Body| {
        let (mass, spin) = (body.mass_properties(), body.pose().rotation.inverse() * body.spin());
        0.5 * (mass.mass() * body.velocity().length_squared() + spin.dot(mass.inertia() * spin))
    };
    world.bodies().map(energy).sum()
}

/// A closed cube of triangles about the origin.
fn mesh_room(half_width: f32) -> Mesh {
    let mut mesh = Mesh::default();
    for [a, b, c] in
        [[Vec3::X, Vec3::Y, Vec3::Z], [Vec3::Y, Vec3::Z, Vec3::X], [Vec3::Z, Vec3::X, Vec3::Y]]
    {
        for side in [a, -a] {
            mesh.quad([-b - c, b - c, b + c, c - b].map(|corner| (side + corner) * half_width));
        }
    }
    mesh
}

#[test]
fn balls_that_are_wedged_between_floor_and_ceiling_gain_no_energy() {
    let (rng, material) = (&mut Rng::new(1), Material::new(0.7, 1.0));
    let level = room(2.0, material);
    for case in 0..40 {
        let mut world = World::new(weightless(), 2).unwrap();
        let thrown = Motion::at(Vec3::Y).with_velocity(rng.direction() * 60.0);
        add(&mut world, ball(1.0, material).mass(3.0), thrown);
        let above = v(rng.range(-0.2, 0.2), 2.98, rng.range(-0.2, 0.2));
        add(&mut world, ball(1.02, material).mass(1e-3), Motion::at(above));
        let start = kinetic_energy(&world);
        for tick in 0..15 {
            world.step(&level);
            let energy = kinetic_energy(&world);
            assert!(energy <= 1.01 * start, "{case}, tick {tick}: {energy} J from {start}");
        }
    }
}

#[test]
fn walls_stop_a_box_that_is_buried_in_a_solid() {
    let mesh = mesh_room(3.0);
    let boulder = Piece::solid(Shape::Sphere { radius: 10.0 }, Pose::at(v(-0.9, 1.5, -0.3)));
    let level = Level::new(&[mesh.piece(), boulder]).unwrap();
    let gravity = v(1168.0, -2198.0, -2191.0);
    let config = WorldConfig::new().with_tick_rate(20).with_gravity(gravity);
    let mut body = cube();
    body.material(Material::new(0.86, 0.0)).lock_rotation([true, false, false]);
    let mut world = world_of(config, &body, &[Motion::default()]);
    // That of a fall right across the room.
    let top_speed = (2.0 * gravity.length() * Vec3::splat(6.0).length()).sqrt();
    for tick in 0..20 {
        world.step(&level);
        let now = motion(&world, 0);
        assert!(now.velocity.length() < top_speed, "tick {tick}: {now:?}");
    }
}

#[test]
fn walls_stop_a_ball_that_is_buried_in_a_solid() {
    let (mesh, radius) = (mesh_room(3.0), 0.2);
    let boulder = Piece::solid(Shape::Sphere { radius: 10.0 }, Pose::IDENTITY);
    let level = Level::new(&[mesh.piece(), boulder]).unwrap();
    for speed in [1.0, 10.0, 20.0, 50.0] {
        let thrown = Motion::at(Vec3::X * 2.0).with_velocity(Vec3::X * speed);
        let mut world = world_of(weightless(), &ball(radius, Material::DEFAULT), &[thrown]);
        for tick in 0..60 {
            world.step(&level);
            // However deep it is in the boulder, half its radius stays clear of the wall.
            let x = motion(&world, 0).position.x as f32;
            assert!(x < 3.0 - 0.5 * radius + 2e-3, "{speed} m/s, tick {tick}: {x}");
        }
    }
}

#[test]
fn no_squeeze_works_a_small_body_through_a_wall() {
    let (rng, half_width) = (&mut Rng::new(2), 0.093);
    let level = mesh_room(half_width).level(Material::new(0.0, 0.0));
    let shapes = [
        Shape::Capsule { radius: 0.01, half_height: 0.0 },
        Shape::Cuboid { half_extents: Vec3::splat(0.01) },
    ];
    for shape in shapes {
        let config = awake().with_tick_rate(20).with_gravity(rng.direction() * 3e3);
        let body = BodyBuilder::new().shape(shape).clone();
        let mut world = world_of(config, &body, &[Motion::default(); 9]);
        for tick in 0..8 {
            world.step(&level);
            for place in world.bodies().map(place) {
                let is_inside = place.to_array().iter().all(|it| it.abs() < half_width);
                assert!(is_inside, "{shape:?}, tick {tick}: {place:?}");
            }
        }
    }
}

#[test]
fn a_hull_that_is_stopped_on_a_wall_gathers_no_speed() {
    let corner =
        |bits: usize| v([-3.0, 3.0][bits & 1], [-6.0, 6.0][bits >> 1 & 1], [-3.0, 3.0][bits >> 2]);
    let faces =
        [[0, 2, 6, 4], [1, 5, 7, 3], [0, 4, 5, 1], [2, 3, 7, 6], [0, 1, 3, 2], [4, 6, 7, 5]];
    let triangles = faces.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).concat();
    let level =
        Level::new(&[Piece::mesh(&(0..8).map(corner).collect::<Vec<_>>(), &triangles)]).unwrap();
    let base = [v(0.5, -0.5, 0.0), v(0.0, -0.5, 0.23), v(-0.5, -0.5, 0.0), v(0.0, -0.5, -0.23)];
    let spike = Hull::new(&[&base[..], &[Vec3::Y * 0.5]].concat()).unwrap();
    let mut jams = 0;
    for seed in 0..6 {
        let mut rng = Rng::new(seed);
        let config = WorldConfig::new().with_tick_rate(20).with_gravity(rng.direction() * 7000.0);
        let mut world = World::new_with_parts(config, 1, 8).unwrap();
        world.insert(BALL, BodyBuilder::new().hull(&spike), Motion::default()).unwrap();
        for tick in 0..20 {
            world.step(&level);
            // No corner is 7.4 m from the middle. A tick's gravity may come on top of that fall.
            let (body, most) = (world.body(BALL).unwrap(), (2.0 * 7000.0 * 7.4_f32).sqrt() + 350.0);
            assert!(body.velocity().length() < most, "seed {seed}, tick {tick}: {body:?}");
            jams += u32::from(body.is_jammed());
        }
    }
    assert!(jams > 0);
}
