//! Movers and belts that carry a walker.

use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::{Pose, Vec3};
use backspin::world::Mover;

use super::yard::*;

#[test]
fn on_a_mover_it_drifts_under_a_centimetre_a_minute() {
    for mover in rides() {
        let mut yard = Yard::new(Level::empty(), Vec3::Z * 2.0);
        let id = yard.add(&platform(&mover), Motion::default());
        let aboard = |yard: &Yard| {
            let (deck, own) = (yard.world.body(id).unwrap().pose(), yard.body().pose());
            (deck.to_local(own.position), deck.rotation.inverse() * own.rotation * Vec3::Z)
        };
        yard.run(1.0, STAND);
        let (place, heading) = aboard(&yard);
        yard.watch(60.0, STAND, |yard| {
            assert_close(aboard(yard).0, place, 0.01);
            assert!(yard.state.is_grounded() && yard.state.speed() == 0.0);
        });
        assert_close(aboard(&yard).1, heading, 0.01);
    }
}

#[test]
fn a_jump_from_a_moving_platform_keeps_its_velocity() {
    let belt = Mover::lift(Pose::at(Vec3::Y * -0.25), Vec3::X * 40.0, 1200, 0);
    let mut yard = Yard::new(Level::empty(), Vec3::ZERO);
    let id = yard.add(&platform(&belt), Motion::default());
    yard.run(9.5, STAND);
    yard.run(1.5, JUMP);
    assert_near(yard.position().x, yard.world.body(id).unwrap().position().x, 0.02);
}

#[test]
fn it_walks_against_a_belt_at_the_difference_of_their_speeds() {
    let belt = floor().with_conveyor(Vec3::Z * -2.0);
    let mut yard = Yard::new(Level::new(&[belt]).unwrap(), Vec3::ZERO);
    yard.run(1.0, STAND);
    assert_close(yard.velocity(), Vec3::Z * -2.0, 1e-3);
    yard.run(1.0, RUN);
    assert_close(yard.velocity(), Vec3::Z * 3.0, 1e-3);
}
