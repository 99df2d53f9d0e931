//! Restitution in the world.

use backspin::dynamics::{Contact, MassProperties, Material, Motion, resolve_contact};
use backspin::geometry::{Level, Piece};
use backspin::math::{Rng, Vec3};
use backspin::world::{BodyId, World, WorldConfig};

use crate::scene::*;

/// The height that the ball's energy would lift its centre to.
fn apex(world: &World<'_>) -> f32 {
    let Motion { position, velocity, .. } = motion(world, 0);
    position.to_vec3().y + velocity.length_squared() / (2.0 * G)
}

#[test]
fn a_dropped_ball_rebounds_to_restitution_squared_times_its_height() {
    let floors = [
        Level::floor(Material::DEFAULT).unwrap(),
        Mesh::grid(2, |_, _| 0.0).level(Material::DEFAULT),
    ];
    for (floor, restitution) in floors.iter().flat_map(|floor| [0.3, 0.6, 0.9].map(|e| (floor, e)))
    {
        for height in (0..=36).map(|step| 1.0 + 0.25 * step as f32) {
            let mut world = lone(
                &ball(0.5, Material::new(restitution, 0.5)),
                Motion::at(Vec3::Y * (height + 0.5)),
            );
            while motion(&world, 0).velocity.y <= 0.0 {
                world.step(floor);
            }
            let mut highest = 0.0_f32;
            while motion(&world, 0).velocity.y > -1.0 && world.tick().0 < 400 {
                highest = highest.max(motion(&world, 0).position.to_vec3().y - 0.5);
                world.step(floor);
            }
            let expected = restitution * restitution * height;
            assert_near(highest, expected, (0.005 * expected).max(0.002));
        }
    }
}

#[test]
fn an_elastic_ball_keeps_its_energy_for_a_thousand_bounces() {
    let valley =
        [v(1.0, 2.0, 0.0), v(-1.0, 3.0, 0.0)].map(|normal| Piece::plane(Vec3::ZERO, normal));
    for level in [Level::floor(ICE).unwrap(), Level::new(&valley).unwrap()] {
        let mut world = lone(&ball(0.5, ELASTIC), Motion::at(v(0.7, 5.5, 0.0)));
        let mut bounces = 0;
        while bounces < 1000 {
            world.step(&level);
            bounces += world.events().count();
            assert_near(apex(&world), 5.5, 0.005 * 5.0);
        }
    }
}

#[test]
fn a_bouncing_ball_comes_to_rest_on_the_surface() {
    for tick_rate in [20, 60, 240] {
        let config = WorldConfig::new().with_tick_rate(tick_rate);
        let mut world =
            world_of(config, &ball(0.5, Material::new(0.8, 0.5)), &[Motion::at(Vec3::Y * 3.0)]);
        run(&mut world, &Level::floor(Material::DEFAULT).unwrap(), 10 * u32::from(tick_rate));
        assert_close(motion(&world, 0).position, Vec3::Y * 0.5, 1e-6);
        assert_close(motion(&world, 0).velocity, Vec3::ZERO, 1e-6);
    }
}

#[test]
fn the_last_ball_of_a_row_leaves_with_the_speed_of_the_first() {
    let floor = Level::floor(ICE).unwrap();
    for (gap, speed) in
        [0.001, 0.0, 0.002].into_iter().flat_map(|gap| [0.5, 3.0, 40.0].map(|s| (gap, s)))
    {
        for (config, run_up) in
            [(weightless(), 0.0), (WorldConfig::new(), 0.0), (WorldConfig::new(), 0.123)]
        {
            let mut row =
                [0.0, 1.0, 2.0, 3.0, 4.0].map(|i| Motion::at(v(i * (1.0 + gap), 0.5, 0.0)));
            row[0] = Motion::at(v(-run_up, 0.5, 0.0)).with_velocity(Vec3::X * speed);
            let mut world = world_of(config, &ball(0.5, ELASTIC), &row);
            run(&mut world, &floor, 40);
            assert!(
                motion(&world, 4).velocity.x > 0.99 * speed,
                "gap {gap}, speed {speed}: {:?}",
                motion(&world, 4)
            );
            assert!((0..4).all(|id| motion(&world, id).velocity.length() < 0.01 * speed));
        }
    }
}

#[test]
fn balls_in_the_world_collide_as_the_public_impulse_says() {
    let mut rng = Rng::new(8);
    for _ in 0..300 {
        let material = Material::new(rng.unit(), rng.unit());
        let (normal, radii, masses) = (rng.direction(), [0.3, 0.8], [rng.range(0.1, 9.0), 2.0]);
        let mut motions = [normal * radii[0], -normal * radii[1]]
            .map(|at| Motion::at(at).with_spin(point_within(&mut rng, 20.0)));
        motions[0].velocity = rng.direction() * 3.0 - normal * 5.0;

        let mut world = World::new(weightless(), 2).unwrap();
        for i in 0..2 {
            world
                .insert(BodyId(i as u32), ball(radii[i], material).mass(masses[i]), motions[i])
                .unwrap();
        }
        world.step(&Level::empty());

        let [a, b] = [0, 1].map(|i| MassProperties::sphere(masses[i], radii[i]).unwrap());
        let [first, second] = &mut motions;
        resolve_contact(first, &a, second, &b, &Contact::new(Vec3::ZERO, normal, material))
            .unwrap();
        for (expected, id) in motions.iter().zip(0..) {
            assert_close(motion(&world, id).velocity, expected.velocity, 1e-4);
            assert_close(motion(&world, id).spin, expected.spin, 1e-3);
        }
    }
}

#[test]
fn a_gas_of_elastic_balls_keeps_its_energy() {
    let mut rng = Rng::new(9);
    let cells = (0..27)
        .map(|i| v((i % 3) as f32 - 1.0, (i / 3 % 3) as f32 + 1.0, (i / 9) as f32 - 1.0) * 1.5);
    let motions: Vec<_> =
        cells.map(|at| Motion::at(at).with_velocity(rng.direction() * 20.0)).collect();
    let mut world = world_of(weightless(), &ball(0.5, ELASTIC), &motions);
    run(&mut world, &room(3.0, ICE), 600);
    let mean_square =
        world.bodies().map(|body| body.velocity().length_squared()).sum::<f32>() / 27.0;
    assert_near(mean_square, 400.0, 0.4);
}
