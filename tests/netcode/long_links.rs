//! Round trips of up to a second at any tick rate, and what happens past the limit.

use std::time::Duration;

use backspin::net::*;
use backspin::world::WorldConfig;

use crate::marbles::{Kind, Marbles};
use crate::rig::*;

fn rig_at(tick_rate: u16, config: ServerConfig) -> Rig {
    let world = WorldConfig::new().with_tick_rate(tick_rate);
    let mut rig = Rig::with(config.with_world(world), Capacity::new());
    rig.client_config = rig.client_config.with_world(world);
    rig
}

/// Plays on, and returns the errors of the first player's client.
fn errors_in(rig: &mut Rig, seconds: u64) -> Vec<ClientError> {
    let (end, mut errors) = (rig.now + ms(1000 * seconds), Vec::new());
    while rig.now < end {
        rig.run_server();
        let player = &mut rig.players[0];
        player.receive(rig.now);
        errors.extend(
            player.client.advance(player.time(rig.now), &rig.level, |at| idle(0, at)).err(),
        );
        player.transmit(rig.now);
    }
    errors
}

#[test]
fn every_input_counts_at_a_round_trip_of_a_second_at_any_tick_rate() {
    for (tick_rate, millis) in [(240, 560), (240, 1000), (128, 1000), (64, 1000), (20, 1000)] {
        let mut rig = rig_at(tick_rate, ServerConfig::new());
        rig.join(round_trip(millis), Kind::bouncy(), on_floor(0.0, 0.0));
        rig.run(4.0, restless);
        let (stats, peer) = (rig.stats(), rig.peer_stats());
        let case = format!("{tick_rate} Hz at {millis} ms: {stats:?} {peer:?}");
        assert_eq!((stats.corrections, peer.inputs_missed), (0, 0), "{case}");
        assert!(peer.inputs_used > 2 * u64::from(tick_rate) && stats.approvals > 30, "{case}");
    }
}

#[test]
fn a_round_trip_past_the_limit_is_reported_once_and_play_resumes_when_it_falls() {
    let mut rig = Rig::new();
    rig.join(round_trip(2500), Kind::default(), on_floor(0.0, 0.0));
    for _ in 0..2 {
        rig.players[0].set_link(round_trip(2500));
        let errors: Vec<_> = errors_in(&mut rig, 8).iter().map(ToString::to_string).collect();
        assert_eq!(
            errors,
            ["the round trip is too long for the 2133 ms that the client can predict"]
        );
        rig.players[0].set_link(round_trip(100));
        assert_eq!(errors_in(&mut rig, 3), []);
        let used = rig.peer_stats().inputs_used;
        assert_eq!(errors_in(&mut rig, 1), []);
        assert!(rig.peer_stats().inputs_used >= used + 60);
    }
}

#[test]
fn a_round_trip_too_long_for_the_clock_is_reported() {
    let mut rig = rig_at(20, ServerConfig::new().with_timeout(ms(60_000)));
    (rig.client_config, rig.frame) = (rig.client_config.with_timeout(ms(60_000)), ms(100));
    rig.join(round_trip(11_000), Kind::default(), on_floor(0.0, 0.0));
    assert!(matches!(errors_in(&mut rig, 15)[..], [ClientError::RoundTripTooLong { .. }]));
}

#[test]
fn a_client_without_a_heap_predicts_as_far_as_its_moves() {
    fn play<const MOVES: usize>() -> Result<(Vec<ClientError>, u64), ClientError> {
        let mut rig = rig_at(240, ServerConfig::new());
        rig.join(round_trip(1000), Kind::default(), on_floor(0.0, 0.0));
        let memory = Box::leak(Box::new(ClientMemory::<Marbles, 4, 4, 0, MOVES>::new()));
        rig.players[0].client = Client::new_in(Marbles, rig.client_config, memory)?;
        Ok((errors_in(&mut rig, 4), rig.peer_stats().inputs_used))
    }
    let roomy_stack = std::thread::Builder::new().stack_size(16 << 20);
    let all = roomy_stack.spawn(|| (play::<512>(), play::<128>(), play::<100>()));
    let (enough, too_few, uneven) = all.unwrap().join().unwrap();
    assert!(enough.is_ok_and(|(errors, used)| errors.is_empty() && used > 480));
    assert!(matches!(too_few.unwrap().0[..], [ClientError::RoundTripTooLong { .. }]));
    assert!(uneven.unwrap_err().to_string().starts_with("MOVES must be"));
}

#[test]
fn the_server_measures_a_round_trip_that_holds_hundreds_of_snapshots() {
    let mut rig = rig_at(240, ServerConfig::new().with_snapshot_rate(240));
    rig.frame = Duration::from_secs(1) / 240;
    rig.join(round_trip(1000), Kind::default(), on_floor(0.0, 0.0));
    rig.run(3.0, idle);
    assert!(rig.peer_stats().ping.abs_diff(ms(1000)) < ms(20), "{:?}", rig.peer_stats());
}

#[test]
fn a_frame_with_more_inputs_than_one_datagram_holds_sends_them_all() {
    let mut rig = rig_at(240, ServerConfig::new());
    rig.client_config = rig.client_config.with_input_margin(16);
    rig.frame = ms(140);
    rig.join(round_trip(0), Kind::default(), on_floor(0.0, 0.0));
    rig.run(5.0, restless);
    let peer = rig.peer_stats();
    assert!(peer.inputs_missed == 0 && peer.inputs_used > 900, "{peer:?}");
}

#[test]
fn a_narrow_link_that_is_full_of_messages_recovers_from_a_long_outage() {
    let config = ServerConfig::new().with_budget(16).with_prediction_range(0.0);
    let mut rig = Rig::with(config, Capacity::new());
    rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    let far = rig.spawn(Kind::default(), on_floor(15.0, 0.0));
    let outage = ms(2000)..ms(9000);
    rig.players[0].down_gate.set(move |_, now| (!outage.contains(&now)).then_some(now));
    let (mut sent, mut received, peer) = (0, 0, rig.players[0].peer);
    for second in 0..30 {
        while second < 12 && rig.server.send_message(peer, &[0; 100]).is_ok() {
            sent += 1;
        }
        // The frames of the outage come through so slowly that they are late for some seconds.
        let errors = errors_in(&mut rig, 1);
        assert!(errors.is_empty() || (9..15).contains(&second), "{errors:?} at {second} s");
        while rig.players[0].client.poll_message(&mut [0; MAX_MESSAGE_LEN]).is_some() {
            received += 1;
        }
    }
    assert!(sent > 40 && received == sent, "{received} of {sent}");
    assert!(rig.drawn(far).is_some());
    let used = rig.peer_stats().inputs_used;
    assert_eq!(errors_in(&mut rig, 1), []);
    assert!(rig.peer_stats().inputs_used >= used + 60);
}
