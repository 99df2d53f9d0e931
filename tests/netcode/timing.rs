//! Ping, and keeping the client just far enough ahead.

use std::time::Duration;

use backspin::net::{Capacity, MAX_DATAGRAM, ServerConfig};
use backspin::world::WorldConfig;

use crate::marbles::Kind;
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
fn a_client_frozen_for_seconds_resumes_without_a_correction() {
    let mut rig = Rig::new();
    rig.join(round_trip(200), Kind::bouncy(), on_floor(0.0, 0.0));
    rig.run(1.0, restless);
    rig.players[0].is_frozen = true;
    rig.run(12.0, restless);
    rig.players[0].is_frozen = false;
    rig.run(0.5, restless);
    let missed = rig.peer_stats().inputs_missed;
    rig.assert_predictions_come_true(restless);
    assert_eq!((rig.stats().corrections, rig.peer_stats().inputs_missed), (0, missed));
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
            assert!(player.client.step(player.time(now), level, input).unwrap());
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
