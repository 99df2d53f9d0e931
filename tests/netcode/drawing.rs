//! Poses at any frame rate: interpolated, smoothed, and without effect on the simulation.

use std::time::Duration;

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::{Quat, Vec3, atan2, sin_cos};
use backspin::net::*;
use backspin::world::BodyId;

use crate::marbles::Kind;
use crate::rig::*;

/// At 10 m/s on a circle of 10 m, high above the floor.
fn circling(seconds: f32) -> Motion {
    let (sine, cosine) = sin_cos(seconds);
    Motion::at(Vec3::new(cosine, 1.0, sine) * 10.0)
        .with_velocity(Vec3::new(-sine, 0.0, cosine) * 10.0)
}

fn seconds(time: TickTime) -> f32 {
    time.ticks_since(Tick(0).into()) / 60.0
}

/// Runs a frame, and keeps `target` on its circle.
fn circling_frame(rig: &mut Rig, target: BodyId) {
    rig.now += rig.frame;
    let (now, time, player) = (rig.now, rig.client_time(), &mut rig.players[0]);
    while let Some(bytes) = player.up.receive(now) {
        rig.server.handle_packet(now, player.peer, bytes).unwrap();
    }
    while rig.server.step_if_due(now, &rig.level) {
        rig.server.set_motion(target, circling(seconds(rig.server.tick().into()))).unwrap();
    }
    while let Some((_, bytes)) = rig.server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
        player.down.send(now, bytes);
    }
    player.receive(now);
    player.client.advance(time, &rig.level, |tick| idle(0, tick)).unwrap();
    player.transmit(now);
}

#[test]
fn a_circling_body_is_drawn_on_its_past_path_never_steps_back_and_coasts_only_so_far() {
    let mut rig = Rig::aloof();
    rig.frame = Duration::from_secs(1) / 144;
    let link = round_trip(100).with_jitter(ms(20)).with_loss(0.05);
    rig.join(link, Kind::default(), on_floor(-28.0, -28.0));
    let target = rig.spawn(Kind::default(), circling(0.0));
    (0..144).for_each(|_| circling_frame(&mut rig, target));

    let mut last = rig.drawn(target).unwrap().position;
    for _ in 0..144 * 20 {
        circling_frame(&mut rig, target);
        let (drawn, time) =
            (rig.drawn(target).unwrap().position, rig.client().view_time(rig.client_time()));
        let error = drawn.distance(circling(seconds(time.unwrap())).position);
        assert!(error < 0.02, "{error} m at {:?}", rig.now);
        let [from, to] = [last, drawn].map(|position| position.to_vec3());
        let angle = atan2(from.x * to.z - from.z * to.x, from.x * to.x + from.z * to.z);
        assert!((0.85..1.15).contains(&(angle * 144.0)), "{angle} rad at {:?}", rig.now);
        last = drawn;
    }
    assert!(rig.stats().interpolation_delay < ms(130), "{:?}", rig.stats());

    // What is in flight and in the buffer lasts 0.2 s at most, and then it coasts for 0.25 s.
    rig.players[0].set_link(link.with_loss(1.0));
    (0..144 * 3).for_each(|_| circling_frame(&mut rig, target));
    assert!((2.5..4.6).contains(&rig.drawn(target).unwrap().position.distance(last)));
    rig.players[0].set_link(link);
    (0..144 * 2).for_each(|_| circling_frame(&mut rig, target));
    let time = rig.client().view_time(rig.client_time()).unwrap();
    assert!(rig.drawn(target).unwrap().position.distance(circling(seconds(time)).position) < 0.02);
}

/// How far `id` is drawn from where it was the frame before, in each frame of the next `seconds`.
fn strides(rig: &mut Rig, id: BodyId, seconds: f64) -> Vec<f32> {
    let frames = (seconds / rig.frame.as_secs_f64()) as u32;
    let stride = |_| {
        let before = rig.drawn(id).unwrap().position;
        rig.run_frame(idle);
        rig.drawn(id).unwrap().position.distance(before)
    };
    (0..frames).map(stride).collect()
}

fn longest(strides: &[f32]) -> f32 {
    *strides.iter().max_by(|a, b| a.total_cmp(b)).unwrap()
}

#[test]
fn a_correction_glides_at_any_frame_rate_and_smoothing_leaves_the_simulation_alone() {
    for rate in [30, 60, 144] {
        let play = |smoothing| {
            let mut rig = Rig::new();
            rig.frame = Duration::from_secs(1) / rate;
            rig.client_config = rig.client_config.with_smoothing(smoothing);
            let own = rig.join(round_trip(200), Kind::default(), on_floor(0.0, 0.0));
            rig.run(1.0, idle);
            rig.server.set_motion(own, on_floor(0.5, 0.0)).unwrap();
            let longest = longest(&strides(&mut rig, own, 1.0));
            assert!((rig.drawn(own).unwrap().position.x - 0.5).abs() < 1e-3);
            (longest, (rig.client().world().digest(), rig.server.digest(), rig.stats().corrections))
        };
        let ((smooth, with), (abrupt, without)) = (play(ms(100)), play(Duration::ZERO));
        assert_eq!((with, with.2), (without, 1));
        // It starts at 0.5 m in 100 ms.
        assert!(smooth <= 5.0 / rate as f32 && (abrupt - 0.5).abs() < 1e-3, "{smooth} {abrupt}");
    }
}

#[test]
fn smoothing_can_be_switched_during_a_match_for_known_and_later_bodies() {
    let mut rig = Rig::new();
    rig.frame = Duration::from_secs(1) / 60;
    let own = rig.join(round_trip(200), Kind::default(), on_floor(0.0, 0.0));
    rig.run(1.0, idle);
    rig.players[0].client.set_smoothing(Duration::ZERO);
    let later = rig.spawn(Kind::default(), on_floor(0.0, 3.0));
    rig.run(1.0, idle);
    for (id, z) in [(own, 0.0), (later, 3.0)] {
        rig.server.set_motion(id, on_floor(0.5, z)).unwrap();
        assert!((longest(&strides(&mut rig, id, 1.0)) - 0.5).abs() < 1e-3);
    }
    rig.players[0].client.set_smoothing(ms(100));
    rig.server.set_motion(own, on_floor(0.0, 0.0)).unwrap();
    assert!((0.01..=5.0 / 60.0).contains(&longest(&strides(&mut rig, own, 1.0))));
}

#[test]
fn the_reported_pose_of_a_predicted_body_is_where_it_truly_was_at_the_view_time() {
    let mut rig = Rig::new();
    let rolling = on_floor(-25.0, 0.0).with_velocity(Vec3::X * 6.0).with_spin(Vec3::Z * -12.0);
    let own = rig.join(round_trip(200), Kind::default(), rolling);
    rig.run(3.0, idle);
    let (client, now) = (rig.client(), rig.client_time());
    let (id, reported) = client.reported_poses(now).next().unwrap();
    assert_eq!((id, client.relevance(own)), (own, Relevance::Predicted));
    let truth = rig.true_position(own, client.view_time(now).unwrap());
    assert!(reported.position.distance(truth) < 0.005, "{reported:?} {truth:?}");
    // At 6 m/s, the prediction is over a round trip ahead of it.
    assert!(rig.drawn(own).unwrap().position.x - reported.position.x > 1.2);
    assert!(client.reported_state(own).is_some() && client.reported_state(BodyId(9)).is_none());
}

#[test]
fn a_predicted_body_moves_evenly_between_ticks() {
    let mut rig = Rig::new();
    rig.frame = Duration::from_secs(1) / 144;
    let rolling = on_floor(-25.0, 0.0).with_velocity(Vec3::X * 6.0).with_spin(Vec3::Z * -12.0);
    let own = rig.join(round_trip(100), Kind::default(), rolling);
    rig.run(3.0, idle);
    for stride in strides(&mut rig, own, 1.0) {
        assert!((stride * 144.0 - 6.0).abs() < 0.65, "{stride}");
    }
}

#[test]
fn a_body_that_passes_from_seen_to_predicted_and_back_does_not_jump() {
    let mut rig = Rig::with(ServerConfig::new().with_prediction_range(6.0), Capacity::new());
    rig.frame = Duration::from_secs(1) / 144;
    rig.join(round_trip(200), Kind::default(), on_floor(0.0, 0.0));
    let rolling = on_floor(-16.0, 3.0).with_velocity(Vec3::X * 6.0).with_spin(Vec3::Z * -12.0);
    let passer = rig.spawn(Kind::default(), rolling);
    rig.run(1.0, idle);
    for relevance in [Relevance::Seen, Relevance::Predicted, Relevance::Seen] {
        assert_eq!(rig.client().relevance(passer), relevance);
        // The two ways of drawing are about 2 m apart, which fades at 20 m/s at first.
        assert!(longest(&strides(&mut rig, passer, 1.8)) < 28.0 / 144.0);
    }
}

#[test]
fn a_teleport_does_not_glide() {
    let mut rig = Rig::aloof();
    rig.frame = Duration::from_secs(1) / 144;
    let own = rig.join(round_trip(200), Kind::default(), on_floor(0.0, 0.0));
    let seen = rig.spawn(Kind::default(), on_floor(0.0, 20.0));
    rig.run(1.0, idle);
    for (id, z) in [(own, 0.0), (seen, 20.0)] {
        rig.server.teleport(id, on_floor(3.0, z)).unwrap();
        let moves: Vec<_> =
            strides(&mut rig, id, 1.0).into_iter().filter(|&it| it > 1e-3).collect();
        assert!(moves.len() == 1 && (moves[0] - 3.0).abs() < 1e-3, "{moves:?}");
    }
}

#[test]
fn a_seen_body_that_sets_off_after_a_long_rest_does_not_back_up_first() {
    let mut rig = Rig::aloof();
    rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    let sleeper = rig.spawn(Kind::default(), on_floor(0.0, 20.0));
    rig.run(5.0, idle);
    rig.server.shove(sleeper, Vec3::X * 8.0).unwrap();
    for _ in 0..40 {
        let before = rig.drawn(sleeper).unwrap().position.x;
        rig.run_frame(idle);
        assert!((0.0..0.15).contains(&(rig.drawn(sleeper).unwrap().position.x - before)));
    }
    assert!(rig.drawn(sleeper).unwrap().position.x > 2.0);
}

#[test]
fn the_interpolator_follows_a_spin_of_more_than_a_turn_between_snapshots() {
    let turned = |seconds: f32| Quat::from_axis_angle(Vec3::Y, 100.0 * seconds);
    let mut body = Interpolator::<4>::new(60).unwrap();
    let first = Tick(0) - 3;
    for (tick, seconds) in [(first, 0.0), (first + 6, 0.1), (first + 3, 9.0)] {
        let motion = Motion::default().with_rotation(turned(seconds)).with_spin(Vec3::Y * 100.0);
        body.push(tick, motion, 0).unwrap();
    }
    for ticks in [0.5, 3.0, 4.75, 7.0] {
        let pose = body.pose(TickTime::from(first).shifted(ticks)).unwrap();
        assert!(pose.rotation.angle_between(turned(ticks / 60.0)) < 1e-3);
    }
    assert!(body.push(first + 9, Motion::at(Vec3::splat(f32::NAN)), 0).is_err());
}

#[test]
fn a_seen_body_that_has_speed_and_gets_nowhere_is_drawn_where_it_is() {
    let mut rig = Rig::aloof();
    let held = on_floor(8.0, 0.0).with_velocity(Vec3::Z * 2.0);
    rig.join(round_trip(50), Kind::default(), on_floor(0.0, 0.0));
    let body = rig.spawn(Kind::default(), held);
    for frame in 0..240 {
        rig.server.set_motion(body, held).unwrap();
        rig.run_frame(idle);
        if frame > 60 {
            assert_eq!(rig.client().relevance(body), Relevance::Seen);
            let place = rig.server.world().body(body).unwrap().position();
            let error = rig.drawn(body).unwrap().position.distance(place);
            assert!(error < 0.04, "{error} m out in frame {frame}");
        }
    }
}
