//! A new client or a new peer at the address of an old one.

use backspin::net::*;

use crate::marbles::{Input, Kind, Marbles};
use crate::rig::*;

/// Gives the first player a new client. With `is_same_clock` its time starts where the old one's did.
fn restart(rig: &mut Rig, is_same_clock: bool) {
    let player = &mut rig.players[0];
    player.client = Client::new(Marbles, rig.client_config, rig.client_capacity).unwrap();
    if is_same_clock {
        player.started = rig.now;
    }
    player.expects_strays = true;
}

/// Gives the first player's address a new peer, which drives the same body.
fn replace_peer(rig: &mut Rig) -> PeerId {
    let body = rig.server.body_of(rig.players[0].peer);
    rig.server.remove_peer(rig.players[0].peer).unwrap();
    let peer = rig.server.add_peer().unwrap();
    rig.server.assign(peer, body).unwrap();
    (rig.players[0].peer, rig.players[0].expects_strays) = (peer, true);
    peer
}

/// A match with a message on its way in each direction in every frame.
fn old_match(link: LinkConfig, frames: u32) -> Rig {
    let mut rig = Rig::new();
    rig.join(link, Kind::default(), on_floor(0.0, 0.0));
    for _ in 0..frames {
        rig.server.send_message(rig.players[0].peer, b"old").unwrap();
        rig.players[0].client.send_message(b"old").unwrap();
        rig.run_frame(|_, _| Input::pressed(true));
    }
    rig
}

/// Checks that the first player's new client and new peer play, and have only each other's messages.
#[track_caller]
fn assert_plays_afresh(rig: &mut Rig, case: &str) {
    let peer = rig.players[0].peer;
    let body = rig.server.body_of(peer).unwrap();
    rig.server.send_message(peer, b"new").unwrap();
    rig.players[0].client.send_message(b"new").unwrap();
    rig.run(1.5, idle);
    assert_eq!((rig.client().body(), rig.client().disconnection()), (Some(body), None), "{case}");
    assert_eq!(rig.server_events(), [ServerEvent::Connected(peer)], "{case}");
    assert_eq!(rig.messages(), [[b"new"], [b"new"]], "{case}");
    assert!(rig.peer_stats().inputs_used > 15, "{case}");
}

#[test]
fn a_restarted_client_ends_the_connection_and_plays_on_the_peer_that_replaces_it() {
    for (link, is_same_clock) in
        [(round_trip(0), true), (round_trip(100), false), (bad_link(), true)]
    {
        let mut rig = old_match(link, 90);
        let old = rig.players[0].peer;
        assert_eq!(rig.server_events(), [ServerEvent::Connected(old)]);
        restart(&mut rig, is_same_clock);
        let event = (0..45).find_map(|_| {
            rig.run_frame(idle);
            assert!(rig.messages()[1].is_empty() && !rig.client().is_joined());
            rig.server.poll_event()
        });
        assert_eq!(event, Some(ServerEvent::Disconnected(old, Disconnect::Restarted)));
        replace_peer(&mut rig);
        assert_plays_afresh(&mut rig, &format!("{link:?}"));
    }
}

#[test]
fn a_restarted_client_whose_peer_is_not_replaced_is_refused_by_name() {
    for has_left in [false, true] {
        let mut rig = old_match(round_trip(100), 60);
        if has_left {
            rig.players[0].client.disconnect();
        }
        rig.run(0.3, idle);
        rig.messages();
        restart(&mut rig, true);
        rig.run(0.3, idle);
        let used = rig.peer_stats().inputs_used;
        rig.run(1.2, restless);
        assert_eq!(rig.client().disconnection(), Some(Disconnect::Restarted));
        assert!(!rig.client().is_joined() && rig.peer_stats().inputs_used == used);
        let reason = if has_left { Disconnect::ByClient } else { Disconnect::Restarted };
        assert_eq!(rig.server_events()[1], ServerEvent::Disconnected(rig.players[0].peer, reason));
    }
}

#[test]
fn a_new_client_and_peer_take_nothing_from_datagrams_of_the_old_ones() {
    let shuffled = round_trip(100).with_jitter(ms(20)).with_duplication(0.3).with_reordering(0.2);
    let clean = (1..16).map(|frames| (round_trip(100), frames, false));
    let same_clock = (9..16).map(|frames| (round_trip(100), frames, true));
    let jumbled = (4..12).map(|frames| (shuffled, frames, false));
    for (link, frames, is_same_clock) in clean.chain(same_clock).chain(jumbled) {
        let mut rig = old_match(link, frames);
        restart(&mut rig, is_same_clock);
        replace_peer(&mut rig);
        let body = rig.server.body_of(rig.players[0].peer).unwrap();
        let presses = rig.state(body).presses;
        assert_plays_afresh(&mut rig, &format!("{frames} frames, {is_same_clock}, {link:?}"));
        // The guess holds the old client's last input for half a second.
        assert!(rig.state(body).presses <= presses + 30);
    }
}

#[test]
fn a_restart_at_any_moment_of_the_handshake_never_leaves_a_client_blind() {
    for (frames, is_same_clock) in (1..14).flat_map(|frames| [(frames, false), (frames, true)]) {
        let mut rig = old_match(round_trip(100), frames);
        restart(&mut rig, is_same_clock);
        for _ in 0..120 {
            rig.run_frame(idle);
            rig.messages();
        }
        let (client, peer) = (rig.client(), rig.players[0].peer);
        let plays = client.body().is_some() && client.disconnection().is_none();
        let is_refused = client.disconnection() == Some(Disconnect::Restarted);
        let is_reported =
            rig.server_events().contains(&ServerEvent::Disconnected(peer, Disconnect::Restarted));
        assert!(plays != is_refused && is_refused == is_reported, "{frames}, {is_same_clock}");
    }
}

#[test]
fn a_client_whose_peer_was_replaced_is_told_so() {
    let mut rig = old_match(round_trip(100), 60);
    replace_peer(&mut rig);
    rig.run(0.2, restless);
    assert_eq!(rig.client().disconnection(), Some(Disconnect::Restarted));
    assert_eq!((rig.server_events(), rig.peer_stats().inputs_used), (vec![], 0));
    assert!(rig.stats().undelivered_messages > 0);
}

#[test]
fn late_hellos_do_not_disturb_a_client_that_has_joined() {
    let mut rig = Rig::new();
    rig.join(round_trip(1600), Kind::default(), on_floor(0.0, 0.0));
    rig.run(0.8, idle);
    rig.players[0].set_link(round_trip(0));
    rig.run(0.3, idle);
    // The first hellos go on arriving while the client is silent.
    rig.players[0].is_frozen = true;
    rig.run(0.7, idle);
    rig.players[0].is_frozen = false;
    rig.run(0.5, idle);
    assert_eq!(rig.server_events(), [ServerEvent::Connected(rig.players[0].peer)]);
    assert!(rig.client().body().is_some() && rig.client().disconnection().is_none());
}
