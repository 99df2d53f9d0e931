//! Mass properties that the host sets, locked axes, and conveyors.

use backspin::dynamics::{MassProperties, Material, Motion};
use backspin::geometry::{Level, Piece};
use backspin::math::{Mat3, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, Filter, Sweeper, SweptBody, World, WorldConfig};

use crate::scene::*;

#[test]
fn a_hollow_ball_rolls_at_three_fifths_of_the_pull() {
    let (angle, grippy) = (0.3_f32, Material::new(0.0, 1.0));
    let shell =
        MassProperties::new(3.0, Vec3::ZERO, Mat3::IDENTITY * (2.0 / 3.0 * 3.0 * 0.25)).unwrap();
    let normal = v(angle.sin(), angle.cos(), 0.0);
    let mut world = lone(ball(0.5, grippy).mass_properties(shell), Motion::at(normal * 0.5));
    world = restored(&world);
    run(
        &mut world,
        &Level::new(&[Piece::plane(Vec3::ZERO, normal).with_material(grippy)]).unwrap(),
        60,
    );
    assert_near(motion(&world, 0).velocity.length(), 0.6 * G * angle.sin(), 1e-3);
}

#[test]
fn a_ball_with_a_low_centre_of_mass_rocks_at_its_closed_form() {
    let (radius, drop, inertia, grippy) = (0.5, 0.2, 0.08, Material::new(0.0, 1.0));
    let mass = MassProperties::new(1.0, Vec3::Y * -drop, Mat3::IDENTITY * inertia).unwrap();
    let start = Motion::at(Vec3::Y * radius).with_rotation(Quat::from_axis_angle(Vec3::Z, 0.1));
    let mut world = world_of(awake(), ball(radius, grippy).mass_properties(mass), &[start]);
    let period = std::f32::consts::TAU * ((inertia + (radius - drop).powi(2)) / (G * drop)).sqrt();
    run(&mut world, &Level::floor(grippy).unwrap(), (0.25 * period / DT).round() as u32);
    assert_near(motion(&world, 0).spin.z, -0.1 * std::f32::consts::TAU / period, 0.005);
    assert_near(motion(&world, 0).rotation.to_scaled_axis().z, 0.0, 0.005);
}

#[test]
fn a_body_stays_in_the_plane_that_it_is_locked_to() {
    let (rng, level) = (&mut Rng::new(1), room(3.0, Material::new(0.5, 0.5)));
    let mut world = World::new(WorldConfig::new(), 12).unwrap();
    for id in 0..12 {
        let mut body = if id % 2 == 0 { cube() } else { BodyBuilder::new() };
        let at = v(
            (id % 4) as f32 * 1.4 - 2.1,
            1.0 + (id / 4) as f32 * 1.8,
            if id < 8 { 0.25 } else { 0.6 },
        );
        add(
            &mut world,
            body.lock_translation([false, false, id < 8]),
            Motion::at(at).with_velocity(rng.direction() * 9.0),
        );
    }
    for _ in 0..300 {
        world.step(&level);
        assert!(world.bodies().take(8).all(|it| it.position().z == 0.25 && it.velocity().z == 0.0));
    }
    assert!(world.bodies().all(|it| it.position().y > 0.49 && top_speed(it) < 9.0));
}

#[test]
fn a_locked_axis_is_a_wall_to_what_hits_along_it() {
    // The ball meets the bead at 45 degrees. The bead gives only along x, so it has half its inverse mass that way.
    let mut world = world_of(
        weightless(),
        ball(0.5, ELASTIC).lock_translation([false, true, true]),
        &[Motion::default()],
    );
    let way = v(1.0, 1.0, 0.0) / 2_f32.sqrt();
    add(&mut world, &ball(0.5, ELASTIC), Motion::at(way * -1.5).with_velocity(way * 6.0));
    run(&mut world, &Level::empty(), 10);
    let impulse = 2.0 * 6.0 / 1.5;
    assert_close(motion(&world, 0).velocity, Vec3::X * impulse * way.x, 0.01);
    assert_close(motion(&world, 1).velocity, way * (6.0 - impulse), 0.01);

    // One that cannot fall is a shelf.
    let mut world = lone(
        cube().lock_translation([false, true, false]).lock_rotation([true; 3]),
        Motion::default(),
    );
    let load = add(&mut world, cube().mass(10.0), Motion::at(Vec3::Y * 1.2));
    run(&mut world, &Level::empty(), 120);
    assert_close(place_of(&world, load), Vec3::Y, 2e-3);
}

#[test]
fn a_speed_that_is_given_along_a_locked_axis_pushes_nothing() {
    for speed in [0.05, 0.5, 50.0] {
        let thrown = Motion::default().with_velocity(Vec3::X * speed);
        let mut world = World::new(weightless(), 4).unwrap();
        add(&mut world, cube().lock_translation([true, false, false]), thrown);
        for place in 1..=3 {
            add(&mut world, &cube(), Motion::at(Vec3::X * place as f32));
        }
        run(&mut world, &Level::empty(), 3);
        for (place, body) in world.bodies().enumerate() {
            assert_close(body.velocity(), Vec3::ZERO, 1e-6);
            assert_close(body.position(), Vec3::X * place as f32, 1e-6);
        }
    }
}

/// A plane, a mesh and a box whose tops run at `velocity`.
fn belts(velocity: Vec3) -> [Level<'static>; 3] {
    let mesh = Mesh::flat(0.8, 16.0);
    [Piece::plane(Vec3::ZERO, Vec3::Y), mesh.piece(), cuboid(-Vec3::Y, v(16.0, 1.0, 16.0))].map(
        |piece| {
            Level::new(&[piece.with_material(Material::new(0.0, 0.5)).with_conveyor(velocity)])
                .unwrap()
        },
    )
}

#[test]
fn a_crate_reaches_the_speed_of_a_belt_as_friction_says() {
    let (belt, grip) = (v(2.4, 0.0, 1.8), Material::new(0.0, 0.5));
    // The part that points out of the belt does nothing.
    for level in belts(belt + Vec3::Y) {
        let mut world = lone(cube().material(grip), Motion::at(Vec3::Y * 0.5));
        for tick in 1..=120 {
            world.step(&level);
            assert_close(
                motion(&world, 0).velocity,
                belt * (0.5 * G * tick as f32 * DT / 3.0).min(1.0),
                0.05,
            );
        }
        // A ball ends up rolling, at two sevenths of it, whether it was laid there or dropped.
        for height in [0.5, 2.0] {
            let mut world = lone(&ball(0.5, grip), Motion::at(Vec3::Y * height));
            run(&mut world, &level, 90);
            assert_close(motion(&world, 0).velocity, belt * (2.0 / 7.0), 0.01);
        }
    }
}

#[test]
fn a_slow_belt_never_lets_its_load_sleep_and_hands_it_to_the_floor() {
    let mut world = lone(&cube(), Motion::at(Vec3::Y * 0.5));
    run(&mut world, &belts(Vec3::X * 0.01)[0], 600);
    assert_near(place_of(&world, BALL).x, 0.1, 1e-3);

    let [belt, floor] = [-3.0, 3.0].map(|x| cuboid(v(x, -1.0, 0.0), v(3.0, 1.0, 3.0)));
    let mut world = lone(&block(v(0.5, 0.1, 0.5)), Motion::at(v(-2.0, 0.1, 0.0)));
    run(&mut world, &Level::new(&[belt.with_conveyor(Vec3::X), floor]).unwrap(), 300);
    // It stops about where the floor bears as much of it as the belt does.
    assert!(
        top_speed(world.body(BALL).unwrap()) < 0.05 && place_of(&world, BALL).x.abs() < 0.45,
        "{:?}",
        motion(&world, 0)
    );
}

#[test]
fn a_belt_carries_a_swept_body_and_has_its_own_digest() {
    let ([_, level, _], world) = (belts(Vec3::X * 2.0), World::new(WorldConfig::new(), 1).unwrap());
    let mut body = SweptBody::new(BALL, &cube(), Motion::at(Vec3::Y * 0.5)).unwrap();
    let (collision, mut sweeper) =
        (world.collision(&level, Filter::ALL), Sweeper::new(WorldConfig::new(), 1).unwrap());
    (0..60).for_each(|_| sweeper.advance(&collision, &mut [&mut body], |_, _| Ok(())).unwrap());
    assert_close(body.velocity(), Vec3::X * 2.0, 0.01);
    assert_ne!(level.digest(), belts(Vec3::X)[1].digest());
    let error = Level::new(&[Piece::plane(Vec3::ZERO, Vec3::Y).with_conveyor(Vec3::X * f32::NAN)])
        .unwrap_err();
    assert!(error.to_string().contains("a conveyor's velocity"));
}
