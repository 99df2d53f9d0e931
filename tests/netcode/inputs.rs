//! What the server does with inputs that are lost, late, early or too many.

use std::collections::BTreeSet;

use backspin::Tick;
use backspin::net::{ClientConfig, Link, MAX_DATAGRAM, PacketError, ServerError};

use crate::marbles::{Input, Kind};
use crate::rig::*;

fn forward(_: usize, _: Tick) -> Input {
    Input::tilted(0.1, 0.0)
}

#[test]
fn a_press_fires_once_if_any_copy_is_in_time_and_never_twice() {
    let mut rig = Rig::new();
    rig.client_config = ClientConfig::new().with_input_margin(2);
    let ball = rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    rig.run(1.0, idle);
    rig.players[0].down.set_config(round_trip(100).with_loss(0.2).with_burst(3.0)).unwrap();
    // The test carries the uplink itself, to know which copies came in time.
    let lossy = round_trip(100).with_loss(0.2).with_burst(3.0).with_duplication(0.1).with_seed(5);
    let mut up = Link::new(lossy).unwrap();
    let (mut pressed, mut in_time) = (BTreeSet::new(), BTreeSet::new());
    for frame in 0..900 {
        let (next, peer) = (rig.now + rig.frame, rig.players[0].peer);
        while let Some(bytes) = up.receive(next) {
            let (datagram, newest) = bytes.split_last_chunk().unwrap();
            in_time.extend(rig.server.tick().0..u32::from_le_bytes(*newest));
            rig.server.handle_packet(next, peer, datagram).unwrap();
        }
        rig.run_server();
        let player = &mut rig.players[0];
        player.receive(rig.now);
        let input = |tick: Tick| {
            Input::pressed(
                tick.0.is_multiple_of(8) && pressed.len() < 100 && pressed.insert(tick.0),
            )
        };
        player.client.advance(player.time(rig.now), &rig.level, input).unwrap();
        while let Some(bytes) = player.client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            up.send(rig.now, &[bytes, &player.client.tick().0.to_le_bytes()].concat());
        }
        assert!(frame < 899 || pressed.len() == 100);
    }

    let count_at = |tick: u32| rig.truth[&Tick(tick)][&ball].1.presses;
    let ticks = 60..rig.server.tick().0;
    let fired: BTreeSet<_> = ticks.filter(|&tick| count_at(tick + 1) > count_at(tick)).collect();
    assert_eq!(fired, &pressed & &in_time);
    assert_eq!(rig.state(ball).presses as usize, fired.len());
    assert!((85..100).contains(&fired.len()), "{} fired", fired.len());
}

#[test]
fn held_input_lapses_in_a_blackout_and_counts_again_after_it() {
    let mut rig = Rig::new();
    let ball = rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    rig.run(1.0, forward);
    rig.players[0].set_link(round_trip(100).with_loss(1.0));
    rig.run(4.0, forward);
    assert_eq!(u64::from(rig.state(ball).driven), rig.peer_stats().inputs_used + 30);

    rig.players[0].set_link(round_trip(100));
    rig.run(0.5, forward);
    let missed = rig.peer_stats().inputs_missed;
    rig.run(1.0, forward);
    assert_eq!(rig.peer_stats().inputs_missed, missed);
    rig.assert_converged();
}

#[test]
fn twenty_inputs_a_tick_gain_nothing() {
    let mut rig = Rig::new();
    let ball = rig.join(round_trip(50), Kind::default(), on_floor(0.0, 0.0));
    let mut sent = 0;
    for _ in 0..120 {
        rig.run_server();
        let player = &mut rig.players[0];
        player.receive(rig.now);
        for _ in 0..20 {
            let input = Input::pressed(true);
            sent += u32::from(player.client.step(player.time(rig.now), &rig.level, input).unwrap());
            player.transmit(rig.now);
        }
    }
    let ticks = rig.server.tick().0;
    assert_eq!(ticks, 119);
    assert!(sent > 200 && (1..=ticks).contains(&rig.state(ball).presses));
}

#[test]
fn a_fast_clock_gains_nothing() {
    let mut rig = Rig::new();
    let balls = [0.0, 5.0].map(|z| rig.join(round_trip(100), Kind::default(), on_floor(-25.0, z)));
    rig.players[1].clock_rate = 1.1;
    let input = |_, tick: Tick| if tick.0 >= 60 { forward(0, tick) } else { Input::default() };
    rig.run(6.0, input);
    let [honest, fast] = balls.map(|ball| rig.server.world().body(ball).unwrap().position().x);
    assert!(honest > -20.0 && fast <= honest, "{honest} and {fast}");
    assert_eq!(rig.state(balls[0]).driven, rig.server.tick().0 - 60);
}

#[test]
fn a_client_can_drive_only_its_own_body() {
    let mut rig = Rig::new();
    let balls = [0.0, 5.0].map(|z| rig.join(round_trip(0), Kind::default(), on_floor(0.0, z)));
    let [first, second] = [0, 1].map(|index| rig.players[index].peer);
    rig.run(0.5, idle);
    assert_eq!(rig.server.assign(first, Some(balls[1])), Err(ServerError::AlreadyAssigned(second)));

    // Inputs name no body, so the nearest thing is a datagram handed in as another peer's.
    let player = &mut rig.players[0];
    player.client.step(player.time(rig.now), &rig.level, Input::pressed(true)).unwrap();
    let bytes = player.client.poll_transmit(&mut [0; MAX_DATAGRAM]).unwrap().to_vec();
    assert_eq!(rig.server.handle_packet(rig.now, second, &bytes), Err(PacketError::WrongSession));
    rig.run(0.5, idle);
    assert_eq!(balls.map(|ball| rig.state(ball).presses), [1, 0]);
}

#[test]
fn an_honest_client_is_not_penalised_after_a_gap() {
    let mut rig = Rig::new();
    rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    rig.run(2.0, restless);
    rig.players[0].is_frozen = true;
    rig.run(0.25, restless);
    rig.players[0].is_frozen = false;
    let used = rig.peer_stats().inputs_used;
    let mut given = BTreeSet::new();
    rig.run(1.0, |player, tick| {
        given.insert(tick.0);
        restless(player, tick)
    });
    // Every input that it was asked for counted, and the ticks it missed were guessed alike.
    let due = given.range(..rig.server.tick().0).count() as u64;
    assert_eq!(rig.peer_stats().inputs_used - used, due);
    assert!(rig.peer_stats().inputs_missed <= 15);
    assert_eq!(rig.stats().corrections, 0);
}
