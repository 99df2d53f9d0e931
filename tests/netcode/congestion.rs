//! Links that carry little: short datagrams, a slow line, and loss.

use std::time::Duration;

use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::WorldConfig;

use crate::marbles::{Kind, Marbles, State};
use crate::rig::*;

#[test]
fn no_datagram_passes_the_limit_of_either_side_and_the_match_converges() {
    let cases = [(1024, 256, 30), (512, 256, 30), (512, 16, 60), (512, 5000, 5), (1158, 64, 10)];
    for (case, (limit, budget, rate)) in cases.into_iter().enumerate() {
        let config = ServerConfig::new().with_budget(budget).with_snapshot_rate(rate);
        let [ours, theirs] = if case % 2 == 0 { [limit, 1200] } else { [1200, limit] };
        let mut rig = Rig::with(config.with_max_datagram(ours), Capacity::new());
        rig.client_config = ClientConfig::new().with_max_datagram(theirs);
        let heavy = Kind { cargo: vec![7; 3000], ..Kind::default() };
        let own = rig.join(round_trip(100).with_loss(0.02), heavy, on_floor(0.0, 0.0));
        rig.server.set_state(own, State { banner: vec![9; 200], ..State::default() }).unwrap();
        for step in 1..20 {
            let rolling = on_floor(step as f32, 9.0).with_velocity(Vec3::Z);
            rig.spawn(Kind::default(), rolling);
        }
        let player = &mut rig.players[0];
        for gate in [&mut player.up_gate, &mut player.down_gate] {
            gate.set(move |bytes, now| {
                assert!(bytes.len() <= limit, "{} bytes in case {case}", bytes.len());
                Some(now)
            });
        }
        player.client.send_message(&[1; MAX_MESSAGE_LEN]).unwrap();
        rig.server.send_message(player.peer, &[2; MAX_MESSAGE_LEN]).unwrap();
        rig.run(8.0, restless);
        rig.run(1.5, idle);
        assert_eq!(rig.messages(), [[[1; MAX_MESSAGE_LEN]], [[2; MAX_MESSAGE_LEN]]], "{case}");
        assert_eq!(rig.client().body(), Some(own), "{case}");
        rig.assert_converged();
    }
}

#[test]
fn a_datagram_over_the_limit_and_a_limit_out_of_range_are_refused_by_name() {
    let mut rig = Rig::with(ServerConfig::new().with_max_datagram(600), Capacity::new());
    let peer = rig.watch(round_trip(0));
    assert_eq!(rig.server.handle_packet(rig.now, peer, &[0; 601]), Err(PacketError::TooLong));
    for limit in [511, 1201] {
        let (ours, theirs) = (ServerConfig::new(), ClientConfig::new());
        let server = Server::new(Marbles, ours.with_max_datagram(limit), Capacity::new());
        let client = Client::new(Marbles, theirs.with_max_datagram(limit), Capacity::new());
        let causes = [server.unwrap_err().to_string(), client.unwrap_err().to_string()];
        assert!(causes.iter().all(|cause| cause.contains("from 512 to 1,200")), "{causes:?}");
    }
}

/// Plays with restless AIs. Returns the rate in kbit/s, the greatest ping, and the inputs missed.
fn play(rig: &mut Rig, seconds: u32) -> (u64, Duration, u64) {
    let (before, mut ping) = (rig.peer_stats(), Duration::ZERO);
    let ais: Vec<_> = rig.server.world().bodies().skip(1).map(|body| body.id()).collect();
    for _ in 0..seconds * 60 {
        for &id in &ais {
            rig.server.set_input(id, restless(id.0 as usize, rig.server.tick())).unwrap();
        }
        rig.run_frame(restless);
        ping = ping.max(rig.stats().ping);
    }
    let after = rig.peer_stats();
    let kbit_s = (after.bytes_sent - before.bytes_sent) * 8 / 1000 / u64::from(seconds);
    (kbit_s, ping, after.inputs_missed - before.inputs_missed)
}

#[test]
fn a_slow_line_with_a_long_queue_is_sent_less_and_the_rate_comes_back_when_it_clears() {
    let mut rig = Rig { level: room(500.0), ..Rig::new() };
    rig.join(round_trip(60), Kind::default(), on_floor(-20.0, 0.0));
    for step in 0..120 {
        rig.spawn(Kind::default(), on_floor((step / 10 * 5) as f32, (step % 10 * 5) as f32));
    }
    play(&mut rig, 3);
    let (free_rate, idle_ping, _) = play(&mut rig, 2);
    assert!(free_rate > 200, "{free_rate} kbit/s would not fill the line");

    for line in [200, 100] {
        rig.players[0].down_gate.throttle(line, ms(3000));
        let (_, first_ping, first_missed) = play(&mut rig, 4);
        let (rate, ping, missed) = play(&mut rig, 12);
        // On the slower line a datagram alone takes 80 ms.
        assert!(ping < idle_ping + ms(150) * 200 / line, "{ping:?} at {line} kbit/s");
        assert!(line < 200 || first_ping < idle_ping + ms(150), "{first_ping:?}");
        assert!(rate > u64::from(line) * 6 / 10, "{rate} of {line} kbit/s");
        assert_eq!(first_missed + missed, 0);

        rig.players[0].down_gate.set(|_, now| Some(now));
        play(&mut rig, 4);
        let (rate, ..) = play(&mut rig, 1);
        assert!(rate > free_rate * 9 / 10 && rig.peer_stats().budget == 256, "{rate} kbit/s");
    }
}

#[test]
fn jitter_and_loss_are_not_taken_for_each_other_or_for_congestion() {
    let mut rig = Rig::new();
    let jittery = round_trip(250).with_jitter(ms(100));
    rig.join(jittery, Kind::default(), on_floor(0.0, 0.0));
    // What the client and the server read in each frame of 5 s, so many seconds after a change.
    let mut readings = |link: LinkConfig, seconds| {
        rig.players[0].set_link(link);
        rig.run(seconds, restless);
        let read = |_| {
            rig.run_frame(restless);
            assert!(rig.peer_stats().budget > 200 || !rig.client().is_joined());
            [rig.stats().loss, rig.peer_stats().loss]
        };
        (0..300).map(read).collect::<Vec<_>>()
    };
    assert!(readings(jittery, 0.0).as_flattened().iter().all(|&loss| loss < 0.02));
    // It takes some 300 datagrams to know a share of 20% to within 5.
    let lossy = readings(jittery.with_loss(0.2), 10.0);
    for side in 0..2 {
        let mean = lossy.iter().map(|losses| losses[side]).sum::<f32>() / 300.0;
        assert!((0.15..0.25).contains(&mean), "{mean}");
    }
    assert!(readings(jittery, 5.0).as_flattened().iter().all(|&loss| loss < 0.02));
}

#[test]
fn a_snapshot_waits_if_its_bytes_were_spent_after_it_fell_due() {
    let config = ServerConfig::new().with_budget(16).with_prediction_range(0.0);
    let mut rig = Rig::with(config, Capacity::new());
    let peer = rig.watch(round_trip(50));
    rig.spawn(Kind::default(), on_floor(9.0, 0.0));
    rig.run(1.0, idle);

    let other = ClientConfig::new().with_world(WorldConfig::new().with_tick_rate(50));
    let mut stranger = Client::new(Marbles, other, Capacity::new()).unwrap();
    stranger.advance(rig.now, &rig.level, |_| Default::default()).unwrap();
    let hello = stranger.poll_transmit(&mut [0; MAX_DATAGRAM]).unwrap().to_vec();
    // One of the two comes after a tick that makes a snapshot due.
    for _ in 0..2 {
        (0..120).for_each(|_| rig.run_frame(idle));
        rig.now += rig.frame;
        while rig.server.step_if_due(rig.now, &rig.level) {
            for _ in 0..20 {
                rig.server.handle_packet(rig.now, peer, &hello).unwrap_err();
                while rig.server.poll_transmit(&mut [0; MAX_DATAGRAM]).is_some() {}
            }
        }
    }
    rig.run(3.0, idle);
    rig.assert_converged();
}

#[test]
fn lost_frames_are_made_good_on_the_least_budget_beside_a_stream_of_messages() {
    let config = ServerConfig::new().with_budget(16).with_prediction_range(0.0);
    let mut rig = Rig::with(config, Capacity::new());
    rig.join(round_trip(50), Kind::default(), on_floor(0.0, 0.0));
    rig.spawn(Kind::default(), on_floor(25.0, 25.0));
    let chat = |rig: &mut Rig, frames| {
        for _ in 0..frames {
            let _ = rig.server.send_message(rig.players[0].peer, &[0; 100]);
            rig.run_frame(restless);
            rig.messages();
        }
    };
    chat(&mut rig, 120);
    rig.players[0].down_gate.set(|_, _| None);
    chat(&mut rig, 30);
    rig.players[0].down_gate.set(|_, now| Some(now));
    chat(&mut rig, 300);
    let behind = rig.server.tick().since(rig.client().confirmed_tick());
    assert!(behind < 30, "{behind} ticks");
}
