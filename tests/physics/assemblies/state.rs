//! Joints as state: restoring, missing partners, and which bodies collide.

use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, Joint, World, WorldConfig};

use super::{ragdoll, roomy};
use crate::joints::{POST, on};
use crate::scene::*;
use crate::state::saved;

fn digests(world: &mut World<'_>, level: &Level<'_>, ticks: usize) -> Vec<u64> {
    let step = |_| {
        world.step(level);
        world.digest()
    };
    (0..ticks).map(step).collect()
}

#[test]
fn joined_bodies_restore_exactly_and_depend_on_nothing_else() {
    let (rng, level) = (&mut Rng::new(5), floor());
    let mut bodies = ragdoll(10, Vec3::Y * 1.5, rng);
    bodies.push((BodyId(3), cube().mass(30.0).clone(), Motion::at(Vec3::Y * 3.5)));
    let build = |bodies: &[(BodyId, BodyBuilder, Motion)], spare: usize| {
        let parts = bodies.iter().map(|it| it.1.part_slots()).sum::<usize>();
        let mut world =
            World::new_with_parts(WorldConfig::new(), bodies.len() + spare, parts + spare).unwrap();
        bodies.iter().for_each(|(id, body, motion)| world.insert(*id, body, *motion).unwrap());
        world
    };
    let mut world = build(&bodies, 0);
    let expected = digests(&mut build(&bodies, 0), &level, 90);

    bodies.reverse();
    assert_eq!(digests(&mut build(&bodies, 77), &level, 90), expected);
    for tick in 0..9 {
        let mut copy = roomy(WorldConfig::new());
        copy.restore(&saved(&world)).unwrap();
        assert_eq!(digests(&mut copy, &level, 10), expected[10 * tick..][..10]);
        digests(&mut world, &level, 10);
    }

    let (mut alone, others) = (
        build(&bodies, 0),
        [ragdoll(20, v(90.0, 1.2, 0.0), rng), ragdoll(100, v(0.0, 1.0, 90.0), rng)],
    );
    let mut crowd = build(&[others.concat(), bodies].concat(), 0);
    for _ in 0..90 {
        [&mut alone, &mut crowd].into_iter().for_each(|world| world.step(&level));
        assert!(alone.bodies().all(|it| it.motion() == crowd.body(it.id()).unwrap().motion()));
    }
}

#[test]
fn a_missing_partner_frees_a_body_and_a_new_one_holds_it_again() {
    let hook = cube().joint(Joint::weld(Pose::IDENTITY, POST)).clone();
    let lamp = cube().joint(Joint::distance(Pose::IDENTITY, on(0, Vec3::ZERO), 0.0, 9.0)).clone();
    let mut world = world_of(WorldConfig::new(), &hook, &[Motion::default()]);
    let lamp = add(&mut world, &lamp, Motion::at(Vec3::Y * -9.0));
    run_to_sleep(&mut world, &Level::empty(), 60, "a lamp");
    world.remove(BALL).unwrap();
    run(&mut world, &Level::empty(), 30);
    assert_near(place_of(&world, lamp).y, -9.0 - 0.125 * G, 1e-3);
    world.insert(BALL, &hook, Motion::default()).unwrap();
    run_to_sleep(&mut world, &Level::empty(), 120, "a lamp");
    assert_near(place_of(&world, lamp).y, -9.0, 1e-3);
}

#[test]
fn joined_bodies_collide_only_if_asked_to() {
    for (collides, least) in [(false, 0.0), (true, 1.0)] {
        let mut world = world_of(weightless(), &cube(), &[Motion::default()]);
        let rope =
            Joint::distance(Pose::IDENTITY, on(0, Vec3::ZERO), 0.0, 3.0).with_collision(collides);
        let other = add(
            &mut world,
            cube().joint(rope),
            Motion::at(Vec3::X * 2.0).with_velocity(Vec3::X * -4.0),
        );
        run(&mut world, &Level::empty(), 30);
        assert_eq!(place_of(&world, other).distance(place_of(&world, BALL)) > 0.99, least > 0.0);
    }
}
