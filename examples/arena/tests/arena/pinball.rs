//! The table's flippers and bumpers.

use arena::Sample;
use arena::pinball::{Pinball, Toy};
use backspin::control::BallInput;
use backspin::dynamics::Motion;
use backspin::math::Vec3;
use backspin::world::{BodyId, EventKind};

use crate::duo::Duo;

/// Nudges a ball along x, and returns its greatest speed the other way.
fn rebound(x: f32, z: f32, tilt: f32) -> (Duo<Pinball>, f32) {
    let mut duo = Duo::new(Pinball::CENTRED, Pinball::CENTRED.props());
    let ball = duo.server.spawn(Toy::Ball, <_>::default(), Motion::at(Vec3::new(x, 0.5, z)));
    let ball = ball.unwrap();
    let speeds = (1..300).map(|tick| {
        duo.play(ball, tick, BallInput::tilted(tilt, 0.0));
        duo.server.world().body(ball).unwrap().velocity().x * -tilt.signum()
    });
    let fastest = speeds.fold(0.0, f32::max);
    (duo, fastest)
}

#[test]
fn a_bumper_kicks_a_slow_ball_away_and_the_client_foresees_it() {
    let (duo, speed) = rebound(8.0, 0.0, 0.1);
    assert!((speed - 8.0).abs() < 0.2, "{speed}");
    duo.assert_foresaw(|event| matches!(event.kind, EventKind::Hit { .. }));
}

#[test]
fn each_flipper_bats_a_ball_up_the_table_and_the_client_foresees_it() {
    for (flipper, z) in [(BodyId(0), 1.2), (BodyId(1), -1.2)] {
        let (duo, speed) = rebound(-7.0, z, -0.5);
        assert!(speed > 6.0, "{speed}");
        duo.assert_foresaw(|event| event.body == flipper || event.other == Some(flipper));
    }
}
