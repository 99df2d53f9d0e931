//! Poses between ticks.

use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::{Quat, Vec3, WorldPose};
use backspin::world::{BodyBuilder, Mover, World};

use crate::scene::*;

/// A ball that has flown and spun steadily for three ticks.
fn flying() -> World<'static> {
    let motion = Motion::at(Vec3::ZERO).with_velocity(Vec3::X * 6.0).with_spin(Vec3::Z * 30.0);
    let mut world = world_of(weightless(), &ball(0.5, ICE), &[motion]);
    run(&mut world, &Level::empty(), 3);
    world
}

fn drawn(world: &World<'_>, fraction: f32) -> WorldPose {
    world.body(BALL).unwrap().interpolated_pose(fraction)
}

#[test]
fn a_steady_body_is_drawn_where_it_was_at_that_moment() {
    let world = flying();
    for fraction in [0.0, 0.3, 0.99, 1.0] {
        let (pose, time) = (drawn(&world, fraction), (2.0 + fraction) * DT);
        assert_close(pose.position, Vec3::X * 6.0 * time, 1e-6);
        assert!(pose.rotation.angle_between(Quat::from_axis_angle(Vec3::Z, 30.0 * time)) < 1e-5);
    }
}

#[test]
fn a_fraction_out_of_range_gives_an_end_of_the_step() {
    let world = flying();
    assert_eq!(drawn(&world, f32::NEG_INFINITY), drawn(&world, 0.0));
    for fraction in [1.0, 7.0, f32::INFINITY, f32::NAN] {
        assert_eq!(drawn(&world, fraction), motion(&world, 0).pose());
    }
}

#[test]
fn a_body_that_was_put_somewhere_does_not_glide_there() {
    let there = Motion::at(Vec3::Y * 9.0);
    let mut saved = [0; 256];
    let len = lone(&ball(0.5, ICE), there).save(&mut saved).unwrap();
    let lift = Mover::lift(there.pose(), Vec3::Y, 10, 10);
    let ways: [&dyn Fn(&mut World<'_>) -> _; 4] = [
        &|world| world.teleport(BALL, there),
        &|world| world.restore(&saved[..len]),
        &|world| world.redefine(BALL, BodyBuilder::new().mover(&lift)),
        &|world| world.remove(BALL).and_then(|()| world.insert(BALL, &BodyBuilder::new(), there)),
    ];
    for put in ways {
        let mut world = flying();
        put(&mut world).unwrap();
        assert_eq!(drawn(&world, 0.5), there.pose());
    }
}
