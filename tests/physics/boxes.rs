//! Boxes, capsules and compounds in lasting contact.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Part, Piece, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, World};

use crate::impulse::Rigid;
use crate::scene::*;

/// A plane and a mesh at this slope, with a cube on it, and the way downhill.
fn on_slope(degrees: f32) -> impl Iterator<Item = (Level<'static>, World<'static>, Vec3)> {
    let tilt = Quat::from_axis_angle(Vec3::Z, -degrees.to_radians());
    let mesh = Mesh::grid(8, |_, _| 0.0).moved(Pose::new(Vec3::ZERO, tilt));
    let levels = [Piece::plane(Vec3::ZERO, tilt * Vec3::Y), mesh.piece()]
        .map(|piece| Level::new(&[piece]).unwrap());
    let start = Motion::at(tilt * v(-6.3, 0.5, 0.2))
        .with_rotation(tilt * Quat::from_axis_angle(Vec3::Y, 0.3));
    levels
        .into_iter()
        .map(move |level| (level, world_of(awake(), &cube(), &[start]), tilt * Vec3::X))
}

#[test]
fn a_box_holds_on_a_slope_below_its_angle_of_friction() {
    for (level, mut world, _) in on_slope(20.0) {
        run(&mut world, &level, 30);
        let start = motion(&world, 0).position;
        run(&mut world, &level, 3600);
        assert_close(motion(&world, 0).position, start, 1e-3);
    }
}

#[test]
fn a_box_slides_down_a_steeper_slope_as_coulomb_says() {
    let (sine, cosine) = 30.0_f32.to_radians().sin_cos();
    let expected = G * (sine - 0.5 * cosine);
    for (level, mut world, downhill) in on_slope(30.0) {
        run(&mut world, &level, 30);
        for _ in 0..5 {
            let before = motion(&world, 0).velocity;
            run(&mut world, &level, 60);
            assert_close(motion(&world, 0).velocity - before, downhill * expected, 0.01 * expected);
        }
    }
}

pub fn stack(config: backspin::world::WorldConfig, masses: &[f32]) -> World<'static> {
    let (mut world, mut rng) = (World::new(config, 8).unwrap(), Rng::new(91));
    for (&mass, id) in masses.iter().zip(0..) {
        let at = v(rng.range(-0.05, 0.05), 0.5 + id as f32, rng.range(-0.05, 0.05));
        let start = Motion::at(at)
            .with_rotation(Quat::from_axis_angle(Vec3::Y, rng.range(0.0, 0.5) * (id % 2) as f32));
        world.insert(BodyId(id), cube().mass(mass), start).unwrap();
    }
    world
}

pub const STACKS: [&[f32]; 2] = [&[1.0; 5], &[1.0, 10.0]];

fn assert_stacks_stand(ticks: u32) {
    for masses in STACKS {
        let mut world = stack(awake(), masses);
        let placed: Vec<_> = world.bodies().map(|body| body.position()).collect();
        run(&mut world, &floor(), 120);
        let settled: Vec<_> = world.bodies().map(|body| body.position()).collect();
        run(&mut world, &floor(), ticks);
        for ((body, placed), settled) in world.bodies().zip(placed).zip(settled) {
            assert_close(body.position(), placed, 0.02);
            assert_close(body.position(), settled, 0.005);
        }
    }
}

#[test]
fn stacks_stand() {
    assert_stacks_stand(300);
}

#[test]
#[ignore = "slow: run in release"]
fn stacks_drift_under_five_millimetres_in_ten_minutes() {
    assert_stacks_stand(36_000);
}

#[test]
fn boxes_and_capsules_glide_over_seams() {
    let boxes: Vec<_> = (-8..8).map(|i| cuboid(v(i as f32, -0.5, 0.0), v(0.5, 0.5, 8.0))).collect();
    let upright = BodyBuilder::new().capsule(0.2, 0.3).lock_rotation([true; 3]).clone();
    let lying = (
        BodyBuilder::new().capsule(0.5, 0.7).clone(),
        Quat::from_axis_angle(Vec3::Z, std::f32::consts::FRAC_PI_2),
    );
    for level in [Mesh::grid(8, |_, _| 0.0).level(ICE), Level::new(&boxes).unwrap()] {
        for (mut body, rotation) in
            [(cube(), Quat::IDENTITY), (upright.clone(), Quat::IDENTITY), lying.clone()]
        {
            for velocity in [v(2.0, 0.0, 0.0), v(9.0, 0.0, 3.1), v(40.0, 0.0, -11.0)] {
                let start =
                    Motion::at(v(-6.0, 0.5, 0.0)).with_rotation(rotation).with_velocity(velocity);
                let mut world = lone(body.material(Material::new(0.9, 0.0)), start);
                for _ in 0..(12.0 / velocity.x / DT).min(120.0) as u32 {
                    world.step(&level);
                    assert_close(motion(&world, 0).velocity, velocity, 0.02);
                    assert_near(motion(&world, 0).position.y, 0.5, 1e-3);
                }
                assert_close(motion(&world, 0).velocity, velocity, 1e-3 * velocity.x);
            }
        }
    }
}

#[test]
fn a_box_that_lands_flat_bounces_flat() {
    for level in [Level::floor(ICE).unwrap(), Mesh::grid(2, |_, _| 0.0).level(ICE)] {
        let mut world =
            lone(cube().material(Material::new(0.6, 0.0)), Motion::at(v(0.2, 3.5, 0.1)));
        run(&mut world, &level, 55);
        let Motion { position, velocity, spin, .. } = motion(&world, 0);
        assert_near(
            position.to_vec3().y - 0.5 + velocity.y * velocity.y / (2.0 * G),
            0.36 * 3.0,
            0.005,
        );
        assert_close(spin, Vec3::ZERO, 0.01);
    }
}

#[test]
fn a_capsule_rolls_down_a_slope_on_its_side() {
    let (sine, cosine) = 0.2_f32.sin_cos();
    let start = Motion::at(v(sine, cosine, 0.0) * 0.4)
        .with_rotation(Quat::from_axis_angle(Vec3::X, std::f32::consts::FRAC_PI_2));
    let mut world = lone(BodyBuilder::new().capsule(0.4, 0.5), start);
    run(&mut world, &Level::new(&[Piece::plane(Vec3::ZERO, v(sine, cosine, 0.0))]).unwrap(), 180);
    let gyration = world.body(BALL).unwrap().mass_properties().inertia().diagonal().y / (0.4 * 0.4);
    let expected = 3.0 * G * sine / (1.0 + gyration);
    assert_near(motion(&world, 0).velocity.length(), expected, 0.005 * expected);
}

#[test]
fn a_box_tips_off_a_ledge_only_when_its_centre_is_over_it() {
    let ledge = Level::new(&[cuboid(v(-2.0, -1.0, 0.0), v(2.0, 1.0, 2.0))]).unwrap();
    for (x, falls) in [(-0.03, false), (0.03, true)] {
        let mut world = lone(&cube(), Motion::at(v(x, 0.5, 0.0)));
        run(&mut world, &ledge, 180);
        assert_eq!(motion(&world, 0).position.y < 0.49, falls);
    }
}

#[test]
fn tossed_shapes_come_to_rest_on_rough_ground() {
    let (ground, mut rng) = (
        Mesh::grid(12, |x, z| 0.1 * (x * 1.7).sin() * (z * 2.3).cos()).level(Material::DEFAULT),
        Rng::new(92),
    );
    for shape in [cube(), block(v(1.0, 0.05, 0.4)), hammer()] {
        let toss = |i: u32| {
            Motion::at(v(0.0, 2.0 + 2.3 * i as f32, 0.0))
                .with_rotation(rotation(&mut rng))
                .with_spin(rng.direction() * 5.0)
        };
        let mut world = world_of(
            backspin::world::WorldConfig::new(),
            &shape,
            &(0..4).map(toss).collect::<Vec<_>>(),
        );
        run(&mut world, &ground, 600);
        for body in world.bodies() {
            assert!(
                body.is_asleep() && body.position().y > -0.1,
                "{:?} {:?}",
                body.shape(),
                body.motion()
            );
        }
    }
}

#[test]
fn a_table_of_128_parts_stands_on_its_four_legs() {
    let tile = |i: u32| Pose::at(v((i % 31) as f32 * 0.2 - 3.0, 1.0, (i / 31) as f32 * 0.2 - 0.3));
    let top =
        (0..124).map(|i| Part::new(Shape::Cuboid { half_extents: Vec3::splat(0.1) }, tile(i), 1.0));
    let legs = [(-2.9, -0.3), (2.9, -0.3), (-2.9, 0.3), (2.9, 0.3)].map(|(x, z)| {
        Part::new(Shape::Capsule { radius: 0.1, half_height: 0.4 }, Pose::at(v(x, 0.5, z)), 1.0)
    });
    let mut world = lone(BodyBuilder::new().compound(top.chain(legs)), Motion::at(Vec3::Y * 0.2));
    world.insert(BodyId(1), &block(Vec3::splat(0.25)), Motion::at(v(1.0, 2.0, 0.0))).unwrap();
    run(&mut world, &floor(), 120);
    assert_eq!(world.body(BALL).unwrap().mass_properties().mass(), 128.0);
    assert_close(motion(&world, 0).position, Vec3::ZERO, 0.005);
    assert_close(motion(&world, 1).position, v(1.0, 1.35, 0.0), 0.01);
}

#[test]
fn locked_axes_ignore_contacts_and_torques_but_keep_a_given_spin() {
    let leaning = Motion::at(Vec3::Y * 2.0).with_rotation(Quat::from_axis_angle(Vec3::Z, 0.4));
    let mut world = lone(cube().lock_rotation([true, false, true]), leaning);
    run(&mut world, &floor(), 90);
    assert_close(motion(&world, 0).rotation * Vec3::Y * Vec3::Y, Vec3::Y * 0.4_f32.cos(), 1e-5);

    let mut world = world_of(
        weightless(),
        cube().mass(6.0).lock_rotation([true, false, true]),
        &[Motion::default()],
    );
    let mut body = world.body_mut(BALL).unwrap();
    body.apply_angular_impulse(Vec3::splat(2.0)).unwrap();
    body.add_spin(Vec3::Z * 0.5).unwrap();
    run(&mut world, &Level::empty(), 10);
    assert_close(motion(&world, 0).spin, v(0.0, 2.0, 0.5), 1e-5);
}

#[test]
fn a_shift_moves_a_body_without_speed_and_not_through_things() {
    for body in [BodyBuilder::new(), cube()] {
        let mut world = lone(&body, Motion::at(Vec3::Y * 0.5));
        for (shift, expected) in [
            (v(0.3, -0.2, 0.0), v(0.3, 0.5, 0.0)),
            (Vec3::Y * 0.2, v(0.3, 0.7, 0.0)),
            (Vec3::Y * -9.0, v(0.3, 0.5, 0.0)),
        ] {
            world.body_mut(BALL).unwrap().shift(shift).unwrap();
            world.step(&floor());
            assert_close(motion(&world, 0).position, expected, 2e-3);
            assert_close(motion(&world, 0).velocity, Vec3::ZERO, 0.02);
        }
    }
}

#[test]
fn tumbling_bodies_that_collide_keep_their_momentum() {
    let mut rng = Rng::new(93);
    for _ in 0..40 {
        let toss = |side: f32| {
            Motion::at(Vec3::X * side)
                .with_rotation(rotation(&mut rng))
                .with_velocity(Vec3::X * (-3.0 * side))
                .with_spin(rng.direction() * 3.0)
        };
        let mut world = world_of(
            weightless(),
            hammer().material(Material::new(0.5, 0.5)),
            &[-1.0, 1.0].map(toss),
        );
        let momenta = |world: &World<'_>| {
            let rigids = world
                .bodies()
                .map(|body| Rigid { motion: body.motion(), mass: *body.mass_properties() });
            rigids.fold([glam::DVec3::ZERO; 2], |[linear, angular], body| {
                [
                    linear + body.momentum(),
                    angular + body.spin_momentum() + body.center().cross(body.momentum()),
                ]
            })
        };
        let before = momenta(&world);
        run(&mut world, &Level::empty(), 60);
        let after = momenta(&world);
        assert!(
            after[0].distance(before[0]) < 1e-3 && after[1].distance(before[1]) < 0.1,
            "{before:?} {after:?}"
        );
    }
}

#[test]
#[ignore = "slow: run in release"]
fn nine_in_ten_heaps_of_mixed_shapes_are_asleep_after_ten_seconds() {
    let ground =
        Mesh::grid(12, |x, z| 0.1 * (x * 1.7).sin() * (z * 2.3).cos()).level(Material::DEFAULT);
    let shapes = [cube(), block(v(1.0, 0.05, 0.4)), hammer(), block(v(0.2, 0.3, 0.6))];
    let stays_awake = |&seed: &u64| {
        let (mut world, mut rng) = (
            World::new_with_parts(backspin::world::WorldConfig::new(), 6, 18).unwrap(),
            Rng::new(seed),
        );
        for id in 0..6 {
            let toss =
                Motion::at(Vec3::Y * (2.0 + 2.3 * id as f32)).with_rotation(rotation(&mut rng));
            world.insert(BodyId(id), &shapes[rng.below(4) as usize], toss).unwrap();
        }
        run(&mut world, &ground, 600);
        world.bodies().any(|body| !body.is_asleep())
    };
    let restless: Vec<_> = (0..100).filter(stays_awake).collect();
    // A plank that balances across a ridge really does rock for longer.
    assert!(restless.len() <= 10, "{restless:?}");
}
