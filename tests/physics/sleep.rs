//! Bodies fall asleep together, and wake when anything changes.

use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, Mover, World, WorldConfig};

use crate::boxes::{STACKS, stack};
use crate::scene::*;

fn sleeping(masses: &[f32]) -> World<'static> {
    let mut world = stack(WorldConfig::new(), masses);
    for _ in 0..180 {
        world.step(&floor());
        let asleep = world.bodies().filter(|body| body.is_asleep()).count();
        assert!(asleep == 0 || asleep == masses.len());
    }
    assert!(world.bodies().all(|body| body.is_asleep()));
    world
}

#[test]
fn a_stack_falls_asleep_as_one_and_then_does_not_change() {
    for masses in STACKS {
        let mut world = sleeping(masses);
        let (digest, tick) = (world.digest(), world.tick());
        assert_eq!(collect(&mut world, &floor(), 100), []);
        world.set_tick(tick);
        assert_eq!(world.digest(), digest);
    }
}

#[test]
fn a_stack_wakes_when_it_is_hit_or_pushed_and_does_not_sag() {
    for masses in STACKS {
        let (mut hit, mut pushed) = (sleeping(masses), sleeping(masses));
        let top = motion(&hit, masses.len() as u32 - 1).position;
        hit.insert(
            BodyId(7),
            BodyBuilder::new().sphere(0.1).mass(0.01),
            Motion::at(v(1.0, 0.7, 0.0)).with_velocity(Vec3::X * -9.0),
        )
        .unwrap();
        pushed.body_mut(BALL).unwrap().apply_force(Vec3::X).unwrap();
        for world in [&mut hit, &mut pushed] {
            run(world, &floor(), 6);
            assert!(world.bodies().all(|body| !body.is_asleep()));
            assert_near(motion(world, masses.len() as u32 - 1).position.y, top.y, 1e-3);
        }
    }
}

#[test]
fn bodies_fall_when_their_support_is_removed_or_moved() {
    let edits: [fn(&mut World<'_>, BodyId); 3] = [
        |world, id| world.remove(id).unwrap(),
        |world, id| world.teleport(id, Motion::at(v(9.0, 0.5, 0.0))).unwrap(),
        |world, id| world.redefine(id, &block(v(0.5, 0.1, 0.5))).unwrap(),
    ];
    // Either of the two may be the one that remembers the contact.
    for (edit, (below, above)) in
        edits.into_iter().flat_map(|edit| [(edit, (0, 1)), (edit, (1, 0))])
    {
        let mut world = World::new(WorldConfig::new(), 2).unwrap();
        world.insert(BodyId(below), &cube(), Motion::at(Vec3::Y * 0.5)).unwrap();
        world.insert(BodyId(above), &cube(), Motion::at(Vec3::Y * 1.5)).unwrap();
        run(&mut world, &floor(), 90);
        assert!(world.bodies().all(|body| body.is_asleep()));
        edit(&mut world, BodyId(below));
        run(&mut world, &floor(), 12);
        assert_near(motion(&world, above).position.y, 1.5 - 0.5 * G * 0.04, 0.005);
    }
}

#[test]
fn a_rider_sleeps_on_a_waiting_lift_and_wakes_when_it_leaves() {
    let mut world = lone(&cube(), Motion::at(Vec3::Y));
    let lift = Mover::lift(Pose::IDENTITY, Vec3::Y * -2.0, 120, 90);
    world.insert(BodyId(1), cube().mover(&lift), Motion::default()).unwrap();
    run(&mut world, &Level::empty(), 89);
    assert!(world.body(BALL).unwrap().is_asleep());
    for _ in 0..121 {
        world.step(&Level::empty());
        assert_close(motion(&world, 0).position, motion(&world, 1).position + Vec3::Y, 2e-3);
    }
}

#[test]
fn something_that_drifts_slowly_in_the_open_never_sleeps() {
    let mut world =
        world_of(weightless(), &cube(), &[Motion::default().with_velocity(Vec3::X * 1e-3)]);
    run(&mut world, &Level::empty(), 600);
    assert_near(motion(&world, 0).position.x, 0.01, 1e-6);
}
