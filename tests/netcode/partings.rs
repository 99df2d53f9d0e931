//! What becomes of the game's last messages when a connection ends.

use backspin::net::*;

use crate::marbles::Kind;
use crate::rig::*;

fn joined(link: LinkConfig, seed: u64) -> Rig {
    let mut rig = Rig::new();
    rig.join(round_trip(0), Kind::default(), on_floor(0.0, 0.0));
    rig.run(0.2, idle);
    let player = &mut rig.players[0];
    player.up = Link::new(link.with_seed(2 * seed)).unwrap();
    player.down = Link::new(link.with_seed(2 * seed + 1)).unwrap();
    rig.server_events();
    rig
}

fn disconnect(rig: &mut Rig, reason: Disconnect) {
    match reason {
        Disconnect::ByClient => rig.players[0].client.disconnect(),
        _ => rig.server.disconnect(rig.players[0].peer).unwrap(),
    }
}

/// Plays as hosts that stop at the news of the end, and look for that before they read messages.
/// Returns what the server and the client read, and how many each could not deliver.
fn part(rig: &mut Rig, reason: Disconnect, seconds: u64) -> ([Vec<Vec<u8>>; 2], [u32; 2]) {
    let (peer, deadline) = (rig.players[0].peer, rig.now + ms(1000 * seconds));
    let (mut read, mut undelivered) = ([Vec::new(), Vec::new()], [None; 2]);
    rig.players[0].expects_strays = true;
    while undelivered.contains(&None) {
        assert!(rig.now < deadline, "{undelivered:?}");
        rig.run_frame(idle);
        if rig.server_events().contains(&ServerEvent::Disconnected(peer, reason)) {
            undelivered[0] = Some(rig.peer_stats().undelivered_messages);
            rig.server.remove_peer(peer).unwrap();
        }
        read.iter_mut().zip(rig.messages()).for_each(|(all, new)| all.extend(new));
        if let Some(theirs) = rig.client().disconnection() {
            assert_eq!(theirs, reason);
            undelivered[1] = Some(rig.stats().undelivered_messages);
            rig.players[0].is_frozen = true;
        }
    }
    (read, undelivered.map(Option::unwrap))
}

#[test]
fn messages_queued_on_either_side_arrive_before_the_end_is_reported() {
    let lossy = (0..8).map(|seed| (bad_link().with_loss(0.2), seed, 2));
    for (link, seed, seconds) in lossy.chain([(round_trip(0), 0, 1), (round_trip(0), 1, 1)]) {
        for reason in [Disconnect::ByClient, Disconnect::ByServer] {
            let mut rig = joined(link, seed);
            let last = vec![7; if seed % 2 == 0 { 15 } else { MAX_MESSAGE_LEN }];
            let sent = vec![b"first".to_vec(), last];
            for message in &sent {
                rig.server.send_message(rig.players[0].peer, message).unwrap();
                rig.players[0].client.send_message(message).unwrap();
            }
            let waiting = [rig.peer_stats().undelivered_messages, rig.stats().undelivered_messages];
            assert_eq!(waiting, [2, 2]);
            disconnect(&mut rig, reason);
            let outcome = part(&mut rig, reason, seconds);
            assert!(outcome == ([sent.clone(), sent], [0, 0]), "{reason:?}, seed {seed}");
        }
    }
}

#[test]
fn a_message_sent_before_the_handshake_outlives_a_disconnect() {
    for reason in [Disconnect::ByClient, Disconnect::ByServer] {
        let mut rig = Rig::new();
        let peer = rig.watch(round_trip(100).with_loss(0.2));
        let mut expected = [vec![], vec![b"bye".to_vec()]];
        if reason == Disconnect::ByClient {
            rig.players[0].client.send_message(b"bye").unwrap();
            expected.reverse();
        } else {
            rig.server.send_message(peer, b"bye").unwrap();
        }
        disconnect(&mut rig, reason);
        assert_eq!(part(&mut rig, reason, 1), (expected, [0, 0]));
    }
}

#[test]
fn a_client_that_only_sends_its_first_goodbyes_still_delivers_on_a_clean_link() {
    let mut rig = joined(round_trip(100), 0);
    let player = &mut rig.players[0];
    player.client.send_message(&[7; MAX_MESSAGE_LEN]).unwrap();
    player.client.disconnect();
    player.transmit(rig.now);
    player.is_frozen = true;
    rig.run(0.1, idle);
    assert_eq!(rig.messages()[0], [[7; MAX_MESSAGE_LEN]]);
    let left = ServerEvent::Disconnected(rig.players[0].peer, Disconnect::ByClient);
    assert_eq!(rig.server_events(), [left]);
}

#[test]
fn a_sender_that_is_not_answered_gives_up_after_five_seconds_and_can_tell() {
    let mut rig = joined(round_trip(100), 0);
    let peer = rig.players[0].peer;
    for is_lost in [false, true] {
        rig.players[0].set_link(round_trip(100).with_loss(f32::from(is_lost)));
        rig.server.send_message(peer, b"news").unwrap();
        rig.players[0].client.send_message(b"news").unwrap();
        rig.run(0.3, idle);
    }
    rig.messages();
    disconnect(&mut rig, Disconnect::ByClient);
    disconnect(&mut rig, Disconnect::ByServer);
    rig.run(4.9, idle);
    assert_eq!((rig.server_events(), rig.client().disconnection()), (vec![], None));
    rig.run(0.2, idle);
    assert_eq!(rig.server_events(), [ServerEvent::Disconnected(peer, Disconnect::ByServer)]);
    assert_eq!(rig.client().disconnection(), Some(Disconnect::ByClient));
    assert_eq!([rig.peer_stats().undelivered_messages, rig.stats().undelivered_messages], [1, 1]);
}

#[test]
fn a_host_that_reads_no_messages_still_hears_of_the_end() {
    let mut rig = joined(round_trip(0), 0);
    rig.players[0].client.send_message(b"unread").unwrap();
    disconnect(&mut rig, Disconnect::ByClient);
    rig.run(1.1, idle);
    let left = ServerEvent::Disconnected(rig.players[0].peer, Disconnect::ByClient);
    assert_eq!(rig.server_events(), [left]);
}

#[test]
fn a_dropped_peer_is_out_of_the_match_at_once_and_its_goodbyes_keep_to_the_budget() {
    let mut rig = Rig::with(ServerConfig::new().with_budget(64), Capacity::new());
    rig.join(round_trip(0), Kind::default(), on_floor(0.0, 0.0));
    rig.run(0.5, restless);
    rig.players[0].down.set_config(round_trip(0).with_loss(1.0)).unwrap();
    rig.server.send_message(rig.players[0].peer, &[7; MAX_MESSAGE_LEN]).unwrap();
    disconnect(&mut rig, Disconnect::ByServer);
    let before = rig.peer_stats();
    rig.run(4.0, restless);
    let after = rig.peer_stats();
    assert_eq!(after.inputs_used, before.inputs_used);
    assert!((24_000..=33_000).contains(&(after.bytes_sent - before.bytes_sent)), "{after:?}");
}
