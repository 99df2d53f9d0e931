//! The server's rewound queries hit what the shooter saw.

use std::time::Duration;

use backspin::geometry::Shape;
use backspin::math::{Pose, Vec3};
use backspin::net::*;
use backspin::world::{BodyId, Filter};

use crate::bad_datagrams::resealed;
use crate::marbles::{Input, Kind};
use crate::rig::*;

/// A shooter at the origin, and a target that crosses 20 m away at 10 m/s.
fn range(config: ServerConfig, link: LinkConfig) -> (Rig, BodyId, BodyId) {
    range_for(ClientConfig::new(), config, link)
}

fn range_for(
    client: ClientConfig,
    config: ServerConfig,
    link: LinkConfig,
) -> (Rig, BodyId, BodyId) {
    let mut rig = Rig::with(config, Capacity::new());
    rig.client_config = client;
    (rig.level, rig.frame) = (room(100.0), Duration::from_secs(1) / 144);
    let own = rig.join(link, Kind::default(), on_floor(0.0, 0.0));
    let crossing = on_floor(-25.0, 20.0).with_velocity(Vec3::X * 10.0).with_spin(Vec3::Z * -20.0);
    let target = rig.spawn(Kind::default(), crossing);
    rig.run(2.0, idle);
    (rig, own, target)
}

/// Presses once, and plays on until the server has run that tick. Returns where the target was on the
/// shooter's screen.
fn shoot(rig: &mut Rig, own: BodyId, target: BodyId) -> Vec3 {
    let (presses, mut aim) = (rig.state(own).presses, None);
    while rig.state(own).presses == presses {
        let on_screen = rig.drawn(target).unwrap().position;
        rig.run_frame(|_, _| {
            let is_first = aim.is_none();
            aim.get_or_insert(on_screen);
            Input::pressed(is_first)
        });
    }
    aim.unwrap().to_vec3()
}

#[test]
fn a_shot_at_an_interpolated_target_hits_where_the_shooter_saw_it() {
    let link = round_trip(200).with_jitter(ms(10)).with_loss(0.02);
    let (mut rig, own, target) = range(ServerConfig::new().with_prediction_range(0.0), link);
    for _ in 0..8 {
        let aim = shoot(&mut rig, own, target);
        let (eye, others) = (Vec3::Y * 0.5, Filter::ALL.ignoring(own).bodies_only());
        let (far, then) =
            (eye + (aim - eye) * 2.0, rig.server.rewind(rig.players[0].peer).unwrap());
        assert!(then.pose(target).unwrap().position.distance(aim) < 0.02);

        let ray = then.cast_ray(&rig.level, eye, far, others).unwrap().unwrap();
        let ball =
            then.sweep(&rig.level, &Shape::Sphere { radius: 0.25 }, Pose::at(eye), far, others);
        for (hit, gap) in [(ray, 0.5), (ball.unwrap().unwrap(), 0.75)] {
            assert_eq!(hit.body(), Some(target));
            assert!((hit.distance - (aim.distance(eye) - gap)).abs() < 0.02);
        }
        assert_eq!(rig.server.world().cast_ray(&rig.level, eye, far, others), Ok(None));
    }
}

#[test]
fn a_predicted_target_is_rewound_by_the_shooters_input_delay() {
    let misses = [0, 6].map(|delay| {
        let (mut rig, own, target) = range_for(
            ClientConfig::new().with_input_delay(delay),
            ServerConfig::new(),
            round_trip(200),
        );
        assert_eq!(rig.client().relevance(target), Relevance::Predicted);
        let aim = shoot(&mut rig, own, target);
        let then = rig.server.rewind(rig.players[0].peer).unwrap();
        then.pose(target).unwrap().position.distance(aim)
    });
    // The target moves 0.17 m in a tick, and a frame is drawn up to a tick before the one that its input is for.
    assert!(misses.iter().all(|&miss| miss < 0.25), "{misses:?}");
}

#[test]
fn rewind_is_capped() {
    let config = ServerConfig::new().with_prediction_range(0.0).with_max_rewind(ms(100));
    let (mut rig, own, target) = range(config, round_trip(400));
    shoot(&mut rig, own, target);
    let then = rig.server.rewind(rig.players[0].peer).unwrap();
    assert!((then.time().ticks_since((rig.server.tick() - 1).into()) + 6.0).abs() < 1e-3);
    let truth = rig.true_position(target, then.time());
    assert!(then.pose(target).unwrap().position.distance(truth) < 0.005);
}

/// Makes a report say that its player saw the others half a second before each input.
fn claim_lag(report: &mut Vec<u8>) {
    const LAG: i16 = 30 * 32;
    // The envelope, type, session, stamp and tick; the number; the rewinds, two counts and the first input.
    type Head = ([u8; 16], u32, [u8; 3], Input);
    if let Ok((_, rest)) = postcard::take_from_bytes::<Head>(report)
        && let Ok((_, tail)) = postcard::take_from_bytes::<i16>(rest)
    {
        let head = &report[..report.len() - rest.len()];
        *report = resealed([head, postcard::to_slice(&LAG, &mut [0; 3]).unwrap(), tail].concat());
    }
}

#[test]
fn a_claim_of_more_lag_than_the_link_has_is_held_to_its_measured_delay() {
    let (mut rig, ..) = range(ServerConfig::new().with_prediction_range(0.0), round_trip(10));
    let seconds_back = |rig: &mut Rig| {
        rig.run(0.5, |_, _| Input::braking());
        let then = rig.server.rewind(rig.players[0].peer).unwrap().time();
        TickTime::from(rig.server.tick() - 1).ticks_since(then) / 60.0
    };
    let honest = seconds_back(&mut rig);
    rig.players[0].up_gate.set(|report, now| {
        claim_lag(report);
        Some(now)
    });
    let claimed = seconds_back(&mut rig);
    assert!(honest < claimed && claimed < honest + 0.13 && claimed < 0.25, "{honest}, {claimed}");
}

#[test]
fn a_predicted_target_is_tested_at_the_tick_of_the_input() {
    let (mut rig, own, target) = range(ServerConfig::new(), round_trip(200));
    shoot(&mut rig, own, target);
    assert_eq!(rig.client().relevance(target), Relevance::Predicted);
    let then = rig.server.rewind(rig.players[0].peer).unwrap().pose(target).unwrap();
    assert_eq!(then.position, rig.true_position(target, (rig.server.tick() - 1).into()));
}
