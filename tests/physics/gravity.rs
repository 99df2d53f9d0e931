//! Bodies that have a gravity of their own.

use backspin::control::{BallController, BallInput, BallState};
use backspin::control::{SkaterController, SkaterInput, SkaterState};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Part, Piece, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, Mover, World};

use crate::compounds::cubes;
use crate::scene::*;

/// Towards the origin, by the inverse square, and the Earth's at this `radius`.
fn pull(place: Vec3, radius: f32) -> Vec3 {
    place * (-G * radius * radius / place.length().powi(3))
}

fn run_on_planet(world: &mut World<'_>, level: &Level<'_>, radius: f32, ticks: u32) {
    for _ in 0..ticks {
        let mut body = world.body_mut(BALL).unwrap();
        body.set_gravity(pull(body.position().to_vec3(), radius)).unwrap();
        world.step(level);
    }
}

/// A wall that faces along x.
fn wall(material: Material) -> Level<'static> {
    Level::new(&[Piece::plane(Vec3::ZERO, Vec3::X).with_material(material)]).unwrap()
}

fn pulled_to_wall(body: &BodyBuilder, motion: Motion) -> World<'static> {
    let mut world = lone(body, motion);
    world.body_mut(BALL).unwrap().set_gravity(Vec3::X * -G).unwrap();
    world
}

#[test]
fn a_bodys_own_gravity_replaces_the_worlds_until_it_is_taken_back() {
    let (mut world, level) = (lone(cube().gravity_scale(2.0), Motion::default()), Level::empty());
    let other = add(&mut world, &cube(), Motion::at(Vec3::Z * 9.0));
    let mut body = world.body_mut(BALL).unwrap();
    body.set_gravity(Vec3::X * 3.0).unwrap();
    assert_eq!((body.gravity(), body.up()), (Vec3::X * 6.0, -Vec3::X));
    run(&mut world, &level, 30);
    world.teleport(BALL, Motion::default()).unwrap();
    run(&mut world, &level, 60);
    assert_close(motion(&world, 0).position, Vec3::X * 3.0, 1e-4);
    assert_close(world.body(other).unwrap().velocity(), Vec3::Y * -1.5 * G, 1e-3);

    world.body_mut(BALL).unwrap().set_gravity(None).unwrap();
    run(&mut world, &level, 60);
    assert_close(motion(&world, 0).velocity, v(6.0, -2.0 * G, 0.0), 1e-3);
}

#[test]
fn a_bad_gravity_is_refused_by_name() {
    let mut world = lone(&cube(), Motion::default());
    let before = world.digest();
    for bad in [f32::NAN, f32::INFINITY, 1.1e4] {
        let refusal = world.body_mut(BALL).unwrap().set_gravity(Vec3::X * bad).unwrap_err();
        assert_eq!((refusal.name(), world.digest()), ("gravity", before));
    }
}

#[test]
fn a_ship_that_lands_on_a_planet_sleeps_until_its_gravity_really_changes() {
    let mut rng = Rng::new(1);
    for (radius, form) in
        [20.0, 300.0, 2000.0].into_iter().flat_map(|it| [0, 1, 2].map(|n| (it, n)))
    {
        let globe = Shape::Sphere { radius };
        let mut world = World::new_with_parts(weightless(), 2, 64).unwrap();
        let mut planet = BodyBuilder::new();
        planet.shape(globe).mass(1e9);
        let level = match form {
            0 => Level::new(&[Piece::solid(globe, Pose::IDENTITY)]).unwrap(),
            _ => {
                if form == 2 {
                    planet.mover(&Mover::path(Pose::IDENTITY).wait(60));
                }
                world.insert(BodyId(1), &planet, Motion::default()).unwrap();
                Level::empty()
            }
        };
        let foot = |[x, z]: [f32; 2]| {
            let mut part = cubes(1).next().unwrap();
            part.pose.position = v(x, 0.0, z);
            part
        };
        let feet = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(foot);
        let rotation = rotation(&mut rng);
        let start = Motion::at(rotation * Vec3::Y * (radius + 1.0)).with_rotation(rotation);
        world.insert(BALL, BodyBuilder::new().compound(feet), start).unwrap();

        run_on_planet(&mut world, &level, radius, 300);
        let case = format!("a planet of {radius} m, in form {form}");
        // It stands on the inner corners of its feet, which are under a metre from its axis.
        let ground = world.body(BALL).unwrap().ground().expect(&case);
        assert_close(ground, rotation * Vec3::Y, 1.0 / radius + 1e-3);
        for _ in 0..40 {
            assert!(world.body(BALL).unwrap().is_asleep(), "{case}");
            run_on_planet(&mut world, &level, radius, 1);
        }
        world.body_mut(BALL).unwrap().set_gravity(rotation * Vec3::Y * G).unwrap();
        run(&mut world, &level, 60);
        assert_close(motion(&world, 0).velocity, rotation * Vec3::Y * G, 0.01);
    }
}

/// A flat hull touches a sphere at one point, on which it could rock for ever.
#[test]
fn a_flat_hull_that_lands_askew_on_a_planet_comes_to_rest_on_it() {
    let mut rng = Rng::new(2);
    let tile = |index: u32| {
        let place = v((index % 4) as f32 - 1.5, 0.0, (index / 4) as f32 - 1.5);
        Part::new(Shape::Cuboid { half_extents: Vec3::splat(0.5) }, Pose::at(place), 10.0)
    };
    let (slab, mut raft) = (block(v(1.0, 0.5, 2.0)), BodyBuilder::new());
    raft.compound((0..16).map(tile));
    for radius in [30.0, 100.0, 1000.0, 5000.0] {
        let level = Level::new(&[Piece::solid(Shape::Sphere { radius }, Pose::IDENTITY)]).unwrap();
        for hull in [&slab, &raft] {
            let (upright, tilt) =
                (rotation(&mut rng), Quat::from_scaled_axis(rng.direction() * 0.15));
            let start =
                Motion::at(upright * Vec3::Y * (radius + 2.0)).with_rotation(upright * tilt);
            let mut world = lone(hull, start);
            run_on_planet(&mut world, &level, radius, 480);
            let landed = world.body(BALL).unwrap();
            assert!(landed.is_asleep(), "it rocks on a planet of {radius} m");
            assert_near(place(landed).length(), radius + 0.5, 3e-3);
        }
    }
}

#[test]
fn a_gravity_that_creeps_wakes_a_sleeper_in_the_end() {
    let mut world = pulled_to_wall(&cube(), Motion::at(Vec3::X * 0.5));
    run(&mut world, &wall(Material::DEFAULT), 40);
    let woken_at = (0..100).find(|&tick| {
        let gravity = Vec3::X * -G * (1.0 + 3e-4 * tick as f32);
        world.body_mut(BALL).unwrap().set_gravity(gravity).unwrap();
        world.step(&wall(Material::DEFAULT));
        !world.body(BALL).unwrap().is_asleep()
    });
    assert_eq!(woken_at, Some(7));
}

#[test]
fn an_elastic_ball_keeps_its_energy_under_its_own_gravity() {
    let mut world = pulled_to_wall(&ball(0.5, ELASTIC), Motion::at(Vec3::X * 3.0));
    run(&mut world, &wall(ELASTIC), 1200);
    let Motion { position, velocity, .. } = motion(&world, 0);
    assert_near(position.x as f32 + velocity.length_squared() / (2.0 * G), 3.0, 0.01);
}

#[test]
fn a_driven_ball_jumps_against_its_own_gravity() {
    let mut world = pulled_to_wall(&BodyBuilder::new(), Motion::at(Vec3::X * 0.5));
    let (level, mut state) = (wall(Material::DEFAULT), BallState::default());
    let controller = BallController::new().with_jump_speed(5.0);
    for jump in [false, false, true] {
        let input = BallInput { jump, ..BallInput::default() };
        controller.drive(&mut world.body_mut(BALL).unwrap(), &mut state, input).unwrap();
        world.step(&level);
    }
    assert_close(motion(&world, 0).velocity, Vec3::X * (5.0 - G * DT), 1e-3);
}

#[test]
fn a_skater_stands_along_its_own_gravity() {
    let (skater, level) = (SkaterController::new(), wall(Material::DEFAULT));
    let leaning = Motion::at(Vec3::X * 1.2).with_rotation(Quat::from_axis_angle(Vec3::Z, -1.2));
    let mut world = pulled_to_wall(skater.body(&mut BodyBuilder::new()), leaning);
    let mut state = SkaterState::default();
    for _ in 0..120 {
        let mut view = world.view(BALL, &level, skater.reach()).unwrap();
        skater.drive(&mut view, &mut state, SkaterInput::default()).unwrap();
        world.step(&level);
    }
    assert!(state.is_grounded());
    assert_close(motion(&world, 0).rotation * Vec3::Y, Vec3::X, 0.01);
    assert_close(motion(&world, 0).velocity, Vec3::ZERO, 0.01);
}

#[test]
fn a_bodys_gravity_is_saved_hashed_and_compared() {
    let mut world = lone(&cube(), Motion::default());
    let (digest, mut saved) = (world.digest(), [0; 512]);
    world.body_mut(BALL).unwrap().set_gravity(Vec3::ZERO).unwrap();
    assert_ne!(world.digest(), digest);
    let len = world.save(&mut saved).unwrap();

    world.body_mut(BALL).unwrap().set_gravity(Vec3::X).unwrap();
    let mut found = Vec::new();
    world.diff(&saved[..len], |it| found.push(it.to_string())).unwrap();
    assert_eq!(found, ["gravity of body 0"]);
    world.restore(&saved[..len]).unwrap();
    assert_eq!(world.body(BALL).unwrap().own_gravity(), Some(Vec3::ZERO));
}
