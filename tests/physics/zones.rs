//! Zones and bumpers.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Layers, Level, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::EventKind::{self, Entered, Left, Stayed};
use backspin::world::{BodyBuilder, World};

use crate::scene::*;

/// A zone from x = 10 to 11.
fn tile(effect: ZoneEffect) -> Piece<'static> {
    Piece::zone(Shape::Cuboid { half_extents: v(0.5, 0.05, 0.5) }, Pose::at(Vec3::X * 10.5), effect)
}

fn thrown(body: &BodyBuilder, x: f32, speed: f32) -> World<'static> {
    world_of(weightless(), body, &[Motion::at(Vec3::X * x).with_velocity(Vec3::X * speed)])
}

fn kinds(world: &mut World<'_>, level: &Level<'_>, ticks: u32) -> Vec<EventKind> {
    collect(world, level, ticks).iter().map(|event| event.kind).collect()
}

#[test]
fn a_body_enters_stays_in_and_leaves_a_zone() {
    let level =
        Level::new(&[Piece::plane(Vec3::Y * -9.0, Vec3::Y), tile(ZoneEffect::None)]).unwrap();
    for body in [BodyBuilder::new(), cube()] {
        let mut world = thrown(&body, 9.25, 30.0);
        assert_eq!(kinds(&mut world, &level, 2), [Entered(1), Stayed(1)]);
        assert_eq!(world.body(BALL).unwrap().zones(), [1]);
        assert_eq!(kinds(&mut world, &level, 9), [Stayed(1), Stayed(1), Left(1)]);
    }
    assert_eq!(level.cast_ray(Vec3::ZERO, Vec3::X * 20.0, Layers::ALL), Ok(None));
}

#[test]
fn a_boost_fires_once_however_fast_it_is_crossed() {
    let (level, mut rng) =
        (Level::new(&[tile(ZoneEffect::Boost(Vec3::X * 7.0))]).unwrap(), Rng::new(101));
    for (body, speed) in
        [ball(0.1, ICE), hammer()].iter().flat_map(|body| [5.0, 100.0, 900.0].map(|s| (body, s)))
    {
        let mut world = thrown(body, rng.range(6.0, 9.0), speed);
        let mut events = kinds(&mut world, &level, 90);
        events.retain(|&kind| kind != Stayed(0));
        assert_eq!(
            (events, motion(&world, 0).velocity),
            (vec![Entered(0), Left(0)], Vec3::X * (speed + 7.0))
        );
    }
}

#[test]
fn a_zone_is_found_between_two_bounces_of_one_tick() {
    let level =
        Level::new(&[tile(ZoneEffect::None), Piece::plane(Vec3::X * 12.0, -Vec3::X)]).unwrap();
    assert_eq!(
        kinds(&mut thrown(&ball(0.1, ELASTIC), 8.0, 480.0), &level, 1)
            .iter()
            .filter(|kind| matches!(kind, Entered(0) | Left(0)))
            .count(),
        2
    );
}

#[test]
fn mud_slows_exponentially_and_only_its_own_layers() {
    let bog = Piece::zone(Shape::Sphere { radius: 50.0 }, Pose::IDENTITY, ZoneEffect::Mud(2.0))
        .with_layers(2);
    for (mask, expected) in [(2, 8.0 * (-2.0_f32).exp()), (1, 8.0)] {
        let mut world = thrown(BodyBuilder::new().layers(Layers::new(1, mask)), 0.0, 8.0);
        run(&mut world, &Level::new(&[bog]).unwrap(), 60);
        assert_near(motion(&world, 0).velocity.x, expected, 1e-4);
    }
}

#[test]
fn a_teleport_leaves_a_zone_and_crosses_none() {
    let level = Level::new(&[tile(ZoneEffect::None)]).unwrap();
    let mut world = thrown(&BodyBuilder::new(), 10.5, 0.0);
    assert_eq!(kinds(&mut world, &level, 1), [Entered(0)]);
    for (x, expected) in [(0.0, &[Left(0)][..]), (20.0, &[])] {
        world.teleport(BALL, Motion::at(Vec3::X * x)).unwrap();
        assert_eq!(kinds(&mut world, &level, 1), expected);
    }
}

#[test]
fn a_bumper_kicks_however_gently_it_is_met_and_says_which_it_was() {
    let bumper = cuboid(Vec3::X * 2.0, Vec3::splat(1.0))
        .with_material(Material::new(0.5, 0.0))
        .with_kick(6.0);
    let level = Level::new(&[tile(ZoneEffect::None), bumper]).unwrap();
    for body in [BodyBuilder::new(), cube()] {
        for (speed, expected) in [(0.02, 6.0), (0.2, 6.0), (3.0, 6.0), (40.0, 20.0)] {
            let mut world = thrown(&body, 0.49, speed);
            let mut hits = kinds(&mut world, &level, 40);
            hits.retain(|kind| matches!(kind, EventKind::Hit { .. }));
            assert!(
                matches!(hits[..], [EventKind::Hit { piece: Some(1), .. }]),
                "{speed}: {hits:?}"
            );
            assert_close(motion(&world, 0).velocity, Vec3::X * -expected, 0.01);
        }
    }
}
