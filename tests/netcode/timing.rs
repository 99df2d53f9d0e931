//! Ping, and keeping the client just far enough ahead.

use std::time::Duration;

use backspin::Tick;
use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::WorldConfig;

use crate::marbles::{Input, Kind};
use crate::rig::*;

#[test]
fn ping_leaves_out_the_hold_time_and_the_lead_is_just_enough() {
    for millis in [0, 50, 400] {
        let mut rig = Rig::new();
        rig.frame = ms(1);
        rig.join(round_trip(millis), Kind::default(), on_floor(0.0, 0.0));
        rig.run(3.0, restless);
        assert!(rig.stats().ping.abs_diff(ms(millis)) <= ms(2), "{:?}", rig.stats());
        let lead = f64::from(rig.client().tick().since(rig.server.tick()));
        let spare = lead - millis as f64 / 2.0 * 0.06;
        assert!((1.0..=3.5).contains(&spare), "{spare} ticks spare at {millis} ms");
    }
}

#[test]
fn no_frame_rate_or_tick_rate_causes_a_correction() {
    for (tick_rate, frames_a_second) in
        [(60, 10), (60, 30), (60, 59), (60, 144), (20, 60), (120, 30), (240, 60)]
    {
        let world = WorldConfig::new().with_tick_rate(tick_rate);
        let mut rig = Rig::with(ServerConfig::new().with_world(world), Capacity::new());
        rig.client_config = rig.client_config.with_world(world);
        rig.frame = Duration::from_secs(1) / frames_a_second;
        rig.join(round_trip(310), Kind::bouncy(), on_floor(0.0, 0.0));
        rig.run(4.0, restless);
        let (stats, peer) = (rig.stats(), rig.peer_stats());
        let case = format!("{tick_rate} Hz at {frames_a_second} fps: {stats:?} {peer:?}");
        assert_eq!((stats.corrections, peer.inputs_missed), (0, 0), "{case}");
        assert!(peer.inputs_used > 3 * u64::from(tick_rate), "{case}");
    }
}

#[test]
fn jitter_makes_few_inputs_late() {
    let mut rig = Rig::new();
    rig.join(round_trip(200).with_jitter(ms(50)), Kind::default(), on_floor(0.0, 0.0));
    rig.run(10.0, restless);
    let peer = rig.peer_stats();
    assert!(peer.inputs_missed * 100 < peer.inputs_used, "{peer:?}");
}

#[test]
fn inputs_count_again_soon_after_the_round_trip_steps() {
    for (before, after) in [(50, 300), (300, 50), (0, 900), (900, 0)] {
        let mut rig = Rig::new();
        rig.join(round_trip(before), Kind::default(), on_floor(0.0, 0.0));
        rig.run(2.5, restless);
        rig.players[0].set_link(round_trip(after));
        rig.run(2.0, restless);
        let missed = rig.peer_stats().inputs_missed;
        rig.run(2.0, restless);
        assert_eq!(rig.peer_stats().inputs_missed, missed, "from {before} to {after} ms");
        let lead = rig.client().tick().since(rig.server.tick());
        assert!(lead <= (after * 3 / 100 + 5) as i32, "{lead} ticks ahead at {after} ms");
        rig.assert_converged();
    }
}

#[test]
#[ignore = "slow: run in release"]
fn ping_is_steady_under_jitter_on_both_sides_and_follows_a_step() {
    for (before, after, jitter) in [(20, 20, 3), (100, 100, 15), (400, 400, 30), (50, 300, 10)] {
        let mut rig = Rig::new();
        rig.frame = Duration::from_micros(500);
        rig.join(round_trip(before).with_jitter(ms(jitter)), Kind::default(), on_floor(0.0, 0.0));
        rig.run(1.0, idle);
        rig.players[0].set_link(round_trip(after).with_jitter(ms(jitter)));
        rig.run(4.0, idle);
        for ping in [rig.stats().ping, rig.peer_stats().ping] {
            assert!(ping.abs_diff(ms(after)) <= ms((after / 20).max(2)), "{ping:?} for {after} ms");
        }
        // Two uniform errors of ±j have a mean deviation of 2j/3.
        assert!((ms(jitter) / 4..ms(jitter) * 5 / 4).contains(&rig.stats().jitter));
    }
}

#[test]
#[ignore = "slow: run in release"]
fn under_one_input_in_a_hundred_is_late_at_a_loss_of_a_tenth() {
    for link in [round_trip(0), round_trip(100).with_jitter(ms(20)), round_trip(400)] {
        let mut rig = Rig::new();
        rig.join(link.with_loss(0.1), Kind::default(), on_floor(0.0, 0.0));
        rig.run(4.0, idle);
        let before = rig.peer_stats();
        rig.run(20.0, idle);
        let after = rig.peer_stats();
        assert!(after.inputs_missed - before.inputs_missed < 12, "{after:?}");
        for loss in [after.loss, rig.stats().loss] {
            assert!((0.04..0.18).contains(&loss), "{loss}");
        }
    }
}

/// Runs the stand-alone clocks over a round trip of six frames, and gives `check` each frame's number
/// and the ticks by which an input sent then is early.
fn run_clocks(
    frames: u32,
    server_rate: impl Fn(u32) -> f64,
    drift: f64,
    mut check: impl FnMut(u32, f32),
) {
    let (mut server, mut client) =
        (ServerClock::new(60).unwrap(), ClientClock::new(60, 1).unwrap());
    let (mut ticks, mut up, mut down) = (0.0, [None; 3], [None; 3]);
    for frame in 0..frames {
        let now = Duration::from_secs(frame.into()) / 60;
        let (local, slot) = (now.mul_f64(1.0 + drift), frame as usize % 3);
        ticks += server_rate(frame) / 60.0;
        let tick = Tick(ticks as u32);
        server.align(now, tick);
        let arrival = server.time(now, tick);
        let echo = up[slot].map(|(stamp, _)| Echo::new(stamp, arrival, Duration::ZERO));
        if let Some((_, Some(time))) = up[slot] {
            check(frame, TickTime::ticks_since(time, arrival));
        }
        if let Some(echo) = std::mem::replace(&mut down[slot], echo) {
            client.observe(local, &echo);
        }
        client.update(local);
        up[slot] = Some((ClientClock::stamp(local), client.time(local)));
    }
}

#[test]
fn the_lead_stays_bounded_with_a_slow_server_and_then_returns() {
    // The target is a tick of margin and a tick of frame.
    let rate = |frame| if (300..2100).contains(&frame) { 55.0 } else { 60.0 };
    run_clocks(2400, rate, 0.0, |frame, lead| {
        let most = if frame < 2280 { 10.0 } else { 4.0 };
        assert!((1.0..most).contains(&lead), "{lead} in frame {frame}");
    });
}

#[test]
#[ignore = "slow: run in release"]
fn a_clock_that_is_200_ppm_off_keeps_its_lead_for_an_hour() {
    for drift in [-2e-4, 2e-4] {
        run_clocks(
            216_000,
            |_| 60.0,
            drift,
            |frame, lead| {
                assert!(frame < 120 || (lead - 2.0).abs() < 0.5, "{lead} in frame {frame}");
            },
        );
    }
}

#[test]
#[ignore = "slow: run in release"]
fn a_frozen_client_resumes_at_once_with_little_work_and_no_correction() {
    for seconds in [0.5, 5.0, 120.0] {
        let mut rig = Rig::with(ServerConfig::new().with_timeout(ms(200_000)), Capacity::new());
        rig.join(round_trip(200), Kind::bouncy(), on_floor(0.0, 0.0));
        rig.run(1.0, restless);
        rig.players[0].is_frozen = true;
        rig.run(seconds, restless);
        rig.players[0].is_frozen = false;
        for _ in 0..60 {
            let (replayed, mut asked) = (rig.stats().ticks_replayed, 0);
            rig.run_frame(|player, tick| {
                asked += 1;
                restless(player, tick)
            });
            assert!(asked <= 16 && rig.stats().ticks_replayed - replayed <= 128);
        }
        let missed = rig.peer_stats().inputs_missed;
        rig.assert_predictions_come_true(restless);
        assert_eq!((rig.stats().corrections, rig.peer_stats().inputs_missed), (0, missed));
    }
}

#[test]
fn input_delay_shortens_the_prediction_by_as_much_but_not_past_the_round_trip() {
    let play = |delay, millis| {
        let mut rig = Rig::new();
        rig.client_config = rig.client_config.with_input_delay(delay);
        rig.join(round_trip(millis), Kind::bouncy(), on_floor(0.0, 0.0));
        rig.run(3.0, restless);
        rig.assert_predictions_come_true(restless);
        rig.assert_converged();
        assert_eq!((rig.stats().corrections, rig.peer_stats().inputs_missed), (0, 0));
        rig.client().tick().since(rig.server.tick())
    };
    assert_eq!(play(0, 300) - play(5, 300), 5);
    assert!((3..=4).contains(&(play(0, 50) - play(16, 50))));
}

#[test]
fn a_player_on_the_server_acts_on_the_next_tick_and_is_drawn_between_ticks() {
    let mut rig = Rig::new();
    let rolling = on_floor(0.0, 0.0).with_velocity(Vec3::X * 6.0).with_spin(Vec3::Z * -12.0);
    let own = rig.spawn(Kind::default(), rolling);
    rig.frame = ms(5);
    rig.run(0.1, idle);
    let drawn = |rig: &Rig| rig.server.poses(rig.now).next().unwrap().1.position.x;
    for _ in 0..20 {
        let before = drawn(&rig);
        rig.run_frame(idle);
        assert!((drawn(&rig) - before - 0.03).abs() < 1e-3);
    }
    rig.server.set_input(own, Input::pressed(true)).unwrap();
    rig.server.step(rig.now, &rig.level);
    assert_eq!(rig.state(own).presses, 1);
}

#[test]
fn a_stalled_server_makes_up_a_quarter_of_a_second_and_its_client_follows() {
    let mut rig = Rig::new();
    rig.join(round_trip(100), Kind::bouncy(), on_floor(0.0, 0.0));
    rig.run(1.0, restless);
    let tick = rig.server.tick();
    rig.now += Duration::from_secs(60);
    rig.run_frame(restless);
    assert_eq!(rig.server.tick(), tick + 15);
    rig.run(3.5, restless);
    let missed = rig.peer_stats().inputs_missed;
    rig.assert_predictions_come_true(restless);
    assert_eq!(rig.peer_stats().inputs_missed, missed);
}

#[test]
fn hosts_with_their_own_fixed_loops_stay_in_step() {
    let mut rig = Rig::new();
    rig.join(round_trip(150), Kind::bouncy(), on_floor(0.0, 0.0));
    let Rig { server, players, level, frame, .. } = &mut rig;
    let player = &mut players[0];
    for now in (0..240).map(|count| *frame * count) {
        while let Some(bytes) = player.up.receive(now) {
            server.handle_packet(now, player.peer, bytes).unwrap();
        }
        server.step(now, level);
        while let Some((_, bytes)) = server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            player.down.send(now, bytes);
        }
        player.receive(now);
        for _ in 0..player.client.ticks_due(player.time(now)) {
            let input = restless(0, server.tick());
            let has_stepped = player.client.step(player.time(now), level, input).unwrap();
            assert_eq!(has_stepped, !now.is_zero());
        }
        player.transmit(now);
    }
    assert_eq!(rig.server.tick().0, 240);
    assert!(rig.peer_stats().inputs_used > 210 && rig.stats().approvals > 100);
    assert_eq!((rig.stats().corrections, rig.peer_stats().inputs_missed), (0, 0));
}

#[test]
fn time_may_go_backward_or_to_its_end() {
    let mut rig = Rig::new();
    rig.join(round_trip(0), Kind::default(), on_floor(0.0, 0.0));
    rig.run(1.0, idle);
    let client = &mut rig.players[0].client;
    for (now, most) in [(Duration::ZERO, 0), (Duration::MAX, 15), (ms(1), 0)] {
        assert!(rig.server.advance(now, &rig.level) <= most);
        assert!(client.advance(now, &rig.level, |tick| idle(0, tick)).unwrap() <= most);
    }
}
