//! Kinematic obstacles follow their paths, and push, carry and crush other bodies.

use std::f32::consts::{FRAC_PI_2, TAU};

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Part, Shape};
use backspin::math::{Pose, Quat, Vec3};
use backspin::world::{BodyBuilder, BodyId, Easing, EventKind, Mover, World};

use crate::scene::*;

const MOVER: BodyId = BodyId(1);

fn with_mover(
    body: &BodyBuilder,
    at: Vec3,
    mut obstacle: BodyBuilder,
    mover: &Mover,
) -> World<'static> {
    let mut world = lone(body, Motion::at(at));
    world.insert(MOVER, obstacle.mover(mover), Motion::default()).unwrap();
    world
}

fn upright() -> BodyBuilder {
    BodyBuilder::new().capsule(0.3, 0.2).lock_rotation([true; 3]).clone()
}

#[test]
fn a_mover_keeps_to_its_path_whatever_it_meets() {
    let corner = Pose::new(v(4.0, 0.5, 0.0), Quat::from_axis_angle(Vec3::Y, 1.0));
    let start = Pose::at(Vec3::Y * 0.5);
    let path = Mover::path(start)
        .to(corner, 40, Easing::Steady)
        .wait(10)
        .to(start, 20, Easing::Falling)
        .with_phase(70 + 10);
    let mut world = with_mover(cube().mass(1e6), v(3.0, 0.5, 0.0), cube(), &path);
    for (ticks, x) in [(0, 1.0), (10, 2.0), (25, 4.0), (15, 3.0), (10, 0.0), (70, 0.0)] {
        run(&mut world, &floor(), ticks);
        assert_close(motion(&world, 1).position, v(x, 0.5, 0.0), 1e-6);
        assert_near(motion(&world, 1).rotation.angle_between(Quat::IDENTITY), x / 4.0, 1e-5);
    }
    assert!(motion(&world, 0).position.distance(v(3.0, 0.5, 0.0)) > 1.0);
    assert!(world.teleport(MOVER, Motion::default()).unwrap_err().to_string().contains("mover"));
}

#[test]
fn riders_stay_put_on_a_shuttle_a_lift_and_a_turntable() {
    let movers = [
        Mover::lift(Pose::IDENTITY, Vec3::X * 4.0, 180, 0),
        Mover::lift(Pose::IDENTITY, Vec3::Y * 4.0, 150, 20),
        Mover::turntable(Pose::IDENTITY, Vec3::Y, 377),
    ];
    for (mover, rider) in movers.iter().flat_map(|mover| [(mover, cube()), (mover, upright())]) {
        let mut world = with_mover(&rider, v(2.5, 1.0, 0.0), block(v(5.0, 0.5, 5.0)), mover);
        let place = |world: &World<'_>| motion(world, 1).pose().to_local(motion(world, 0).position);
        run(&mut world, &Level::empty(), 180);
        let start = place(&world);
        run(&mut world, &Level::empty(), 1200);
        assert_close(place(&world), start, 0.01 / 3.0);
    }
}

#[test]
fn a_flipper_waits_for_its_trigger_and_bats_a_ball_away() {
    let bat = Part::new(
        Shape::Capsule { radius: 0.2, half_height: 1.0 },
        Pose::new(Vec3::X, Quat::from_axis_angle(Vec3::Z, FRAC_PI_2)),
        1.0,
    );
    let flipper = Mover::flipper(Pose::at(Vec3::Y * 0.5), Vec3::Y, TAU / 6.0, 4, 10);
    let mut world = with_mover(
        &ball(0.5, ELASTIC),
        v(1.5, 0.5, -0.72),
        BodyBuilder::new().compound([bat]).clone(),
        &flipper,
    );
    run(&mut world, &floor(), 60);
    assert_eq!(
        (motion(&world, 1).rotation, motion(&world, 0).velocity),
        (Quat::IDENTITY, Vec3::ZERO)
    );

    for _ in 0..4 {
        world.body_mut(MOVER).unwrap().trigger();
        world.step(&floor());
    }
    // Something of endless mass sends an elastic ball off at twice its own speed.
    let expected = 2.0 * 1.5 * TAU / 6.0 / (4.0 * DT);
    assert_near(motion(&world, 0).velocity.length(), expected, 0.02 * expected);
    run(&mut world, &floor(), 60);
    assert_eq!(motion(&world, 1).rotation, Quat::IDENTITY);
}

#[test]
fn a_sweeping_arm_herds_things_without_passing_through_them() {
    for (body, ticks_per_turn) in [BodyBuilder::new(), cube(), upright()]
        .iter()
        .flat_map(|body| [20, 60, 600].map(|t| (body, t)))
    {
        let arm = Mover::turntable(Pose::at(Vec3::Y * 0.5), Vec3::Y, ticks_per_turn);
        let mut world = with_mover(body, v(1.0, 0.5, -1.0), block(v(6.0, 2.0, 0.03)), &arm);
        for _ in 0..200 {
            world.step(&floor());
            let local = motion(&world, 1).pose().to_local(motion(&world, 0).position);
            if local.length() > 6.0 {
                break;
            }
            assert!(
                local.z < -0.25,
                "{:?}, {ticks_per_turn} ticks a turn: {local:?}",
                world.body(BALL).unwrap().shape()
            );
        }
    }
}

#[test]
fn a_crusher_reports_a_crush_once_and_pushes_nothing_through_the_floor() {
    let ground = Mesh::grid(3, |_, _| 0.0).level(Material::DEFAULT);
    for (body, fall_ticks) in [BodyBuilder::new(), cube(), upright()]
        .iter()
        .flat_map(|body| [6, 30, 300].map(|t| (body, t)))
    {
        let crusher = Mover::crusher(Pose::at(Vec3::Y * 4.0), Vec3::Y * -2.9, fall_ticks, 20, 40);
        let mut world = with_mover(body, v(0.2, 0.5, 0.1), block(v(2.0, 1.0, 2.0)), &crusher);
        run(&mut world, &ground, 60);
        world.body_mut(MOVER).unwrap().trigger();
        let mut crushes = Vec::new();
        for _ in 0..fall_ticks + 90 {
            crushes.extend(
                collect(&mut world, &ground, 1)
                    .into_iter()
                    .filter(|event| event.kind == EventKind::Crushed),
            );
            assert!(
                (0.47..0.6).contains(&motion(&world, 0).position.y),
                "{fall_ticks}: {:?}",
                motion(&world, 0)
            );
        }
        assert_eq!(
            crushes.iter().map(|event| (event.body, event.other)).collect::<Vec<_>>(),
            [(BALL, Some(MOVER))]
        );
        assert_close(motion(&world, 0).position, v(0.2, 0.5, 0.1), 0.05);
        assert!(!world.body(BALL).unwrap().is_crushed());
    }
}

#[test]
fn a_thin_crusher_that_engulfs_a_body_leaves_it_below() {
    let person = BodyBuilder::new().capsule(0.4, 0.5).lock_rotation([true; 3]).clone();
    for (body, fall_ticks) in [person, block(v(0.4, 0.9, 0.4)), ball(0.9, ICE)]
        .iter()
        .flat_map(|body| [5, 20, 200].map(|t| (body, t)))
    {
        let crusher = Mover::crusher(Pose::at(Vec3::Y * 4.0), Vec3::Y * -3.7, fall_ticks, 30, 60);
        let mut world = with_mover(body, Vec3::Y * 0.9, block(v(2.0, 0.2, 2.0)), &crusher);
        world.body_mut(MOVER).unwrap().trigger();
        run(&mut world, &floor(), fall_ticks + 120);
        assert_close(motion(&world, 0).position, Vec3::Y * 0.9, 0.05);
    }
}

#[test]
fn a_mover_with_locked_axes_still_has_its_speed_and_pushes() {
    let path =
        Mover::path(Pose::at(Vec3::Y * 0.5)).to(Pose::at(v(6.0, 0.5, 0.0)), 60, Easing::Steady);
    let path = path.to(Pose::at(Vec3::Y * 0.5), 60, Easing::Steady);
    let locked = cube().lock_translation([true; 3]).clone();
    let mut world = with_mover(&cube(), v(2.0, 0.5, 0.0), locked, &path);
    run(&mut world, &floor(), 30);
    assert_close(motion(&world, 1).velocity, Vec3::X * 6.0, 1e-3);
    assert!(motion(&world, 0).position.x > 3.95, "{:?}", motion(&world, 0));
}
