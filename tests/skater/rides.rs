//! Platforms that carry a skater.

use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::{Pose, Vec3};
use backspin::world::Mover;

use super::rink::*;

#[test]
fn braked_on_a_mover_it_drifts_under_a_centimetre_a_minute() {
    for mover in rides() {
        let mut rink = Rink::new(DEFAULTS, Level::empty(), rolling(2.0, 0.0));
        let id = rink.add(&platform(&mover), Motion::default());
        let aboard = |rink: &Rink| {
            let deck = rink.world.body(id).unwrap().pose();
            (deck.to_local(rink.position()), deck.rotation.inverse() * rink.heading())
        };
        rink.run(1.0, BRAKE);
        let (place, heading) = aboard(&rink);
        rink.watch(60.0, BRAKE, |rink| {
            assert_close(aboard(rink).0, place, 0.01);
            assert!(rink.state.is_grounded() && rink.state.speed() == 0.0);
        });
        assert_close(aboard(&rink).1, heading, 0.01);
    }
}

#[test]
fn a_jump_from_a_moving_platform_keeps_its_velocity() {
    let belt = Mover::lift(Pose::at(Vec3::Y * -0.25), Vec3::X * 40.0, 1200, 0);
    let mut rink = Rink::new(DEFAULTS, Level::empty(), rolling(0.0, 0.0));
    let id = rink.add(&platform(&belt), Motion::default());
    rink.run(9.5, BRAKE);
    rink.run(1.5, JUMP);
    assert_near(rink.position().x, rink.world.body(id).unwrap().position().x, 0.02);
}
