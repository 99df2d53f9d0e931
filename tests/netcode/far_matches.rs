//! A match far from the origin is as exact as one at it: on the wire, in interest, and in its recording.

use backspin::dynamics::Motion;
use backspin::geometry::Aabb;
use backspin::interest::InterestConfig;
use backspin::math::{Position, Vec3};
use backspin::net::{Capacity, ClientConfig, ServerConfig};
use backspin::replay::{Ghost, Playback, Recorder, RecorderConfig, Recording};
use backspin::world::WorldConfig;

use crate::marbles::{Kind, Marbles};
use crate::rig::*;

/// The last is where both the wire's grid and the pose track's pass into another sector.
const PLACES: [Position; 3] = [
    Position::new(500_000.01, 0.0, 0.3),
    Position::new(0.3, 1e8 + 1.7, -3e7),
    Position::new(-3.9e8, 2_097_152.0 - 0.6, 4_194_304.0),
];

fn far_rig(place: Position, config: ServerConfig) -> Rig {
    let world = WorldConfig::new().with_bounds(Aabb::around(Vec3::ZERO, 3.99e8));
    Rig {
        level: room(300.0).with_origin(place).unwrap(),
        client_config: ClientConfig::new().with_world(world),
        ..Rig::with(config.with_world(world), Capacity::new())
    }
}

#[test]
fn players_who_collide_are_predicted_exactly_and_recorded_within_half_a_millimetre() {
    for place in PLACES {
        let mut rig = far_rig(place, ServerConfig::new());
        let at = |x: f32| Motion::at(place + Vec3::new(x, 0.5, 0.0));
        let [first, _] = [0.0, 1.2].map(|x| rig.join(round_trip(150), Kind::bouncy(), at(x)));
        let recorder = Recorder::new(RecorderConfig::new(), rig.server.capacity()).unwrap();
        rig.server.start_recording(recorder, &rig.level).unwrap();
        rig.run(4.0, restless);
        rig.run(1.0, idle);
        rig.assert_predictions_come_true(idle);

        rig.server.stop_recording();
        let file = rig.server.poll_recording().unwrap().unwrap().to_vec();
        let recording = Recording::open(&file[..]).unwrap();
        let mut ghost = Ghost::new(recording.clone(), first).unwrap();
        for tick in (6..300).step_by(6).map(|ticks| recording.first_tick() + ticks) {
            let shown = ghost.pose(std::time::Duration::from_secs(tick.0.into()) / 60).unwrap();
            assert!(
                (shown.position - rig.true_position(first, tick.into())).abs().max_element()
                    <= 5e-4
            );
        }
        let mut playback = Playback::new(Marbles, recording, &rig.level, Capacity::new()).unwrap();
        assert_eq!(playback.verify(&rig.level, |_| {}), Ok(()));
    }
}

#[test]
fn a_body_is_seen_to_the_millimetre_and_only_within_the_view_distance() {
    let config =
        ServerConfig::new().with_prediction_range(0.0).with_interest(InterestConfig::new());
    for place in PLACES {
        let mut rig = far_rig(place, config);
        let at = |x: f32, z: f32| Motion::at(place + Vec3::new(x, 0.5, z));
        let own = rig.join(round_trip(50), Kind::default(), at(0.0, 0.0));
        let [seen, _] = [79.3, -83.0].map(|x| rig.spawn(Kind::default(), at(x, 0.0)));
        let crossing = rig.spawn(Kind::default(), at(30.0, -2.0).with_velocity(Vec3::Z * 1.4));
        rig.run(4.0, idle);
        assert_eq!(rig.players[0].known_bodies(), [own, seen, crossing]);
        assert!(rig.drawn(seen).unwrap().position.distance(at(79.3, 0.0).position) < 2e-3);
        let lag = rig.server.world().body(crossing).unwrap().position()
            - rig.drawn(crossing).unwrap().position;
        assert!(lag.x.abs() < 1e-3 && (0.0..0.3).contains(&lag.z), "{lag:?}");
    }
}

#[test]
fn by_default_a_spectator_sees_from_one_end_of_the_world_to_the_other() {
    let mut rig = far_rig(Position::ORIGIN, ServerConfig::new());
    rig.level = backspin::geometry::Level::empty();
    let peer = rig.watch(round_trip(0));
    rig.server.set_focus(peer, Vec3::splat(-3.9e8)).unwrap();
    let body = rig.spawn(Kind::default(), Motion::at(Vec3::splat(3.9e8)));
    rig.run(0.5, idle);
    assert_eq!(rig.players[0].known_bodies(), [body]);
}
