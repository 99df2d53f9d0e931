//! Joining, leaving, and the game's own messages.

use backspin::game::{Control, Game};
use backspin::math::{Rng, Vec3};
use backspin::net::*;
use backspin::world::{BodyBuilder, WorldConfig};

use crate::bad_datagrams::resealed;
use crate::marbles::Kind;
use crate::rig::*;

/// A game with nothing but an identity.
struct Edition(u64);

impl Game for Edition {
    type Input = ();
    type State = ();
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), _: &(), _: &mut BodyBuilder) {}

    fn control(&self, _: &mut Control<Self>, _: &(), _: &mut (), _: ()) {}

    fn identity(&self) -> u64 {
        self.0
    }
}

#[test]
fn a_client_that_differs_is_refused_by_name_and_told_why() {
    let world = WorldConfig::new();
    for (cause, edition, world, width) in [
        (Mismatch::Revision, 1, world, 30.0),
        (Mismatch::Game, 2, world, 30.0),
        (Mismatch::TickRate, 1, world.with_tick_rate(64), 30.0),
        (Mismatch::WorldConfig, 1, world.with_gravity(Vec3::ZERO), 30.0),
        (Mismatch::Level, 1, world, 30.5),
    ] {
        let mut server = Server::new(Edition(1), ServerConfig::new(), Capacity::new()).unwrap();
        let config = ClientConfig::new().with_world(world);
        let mut client = Client::new(Edition(edition), config, Capacity::new()).unwrap();
        let (peer, mut buffer) = (server.add_peer().unwrap(), [0; MAX_DATAGRAM]);
        server.advance(ms(0), &room(30.0));
        client.advance(ms(0), &room(width), |_| ()).unwrap();
        let mut hello = client.poll_transmit(&mut buffer).unwrap().to_vec();
        // The revision follows the envelope and the stamp.
        hello[10] ^= if cause == Mismatch::Revision { 0x40 } else { 0 };
        let hello = resealed(hello);

        for _ in 0..1000 {
            assert_eq!(
                server.handle_packet(ms(0), peer, &hello),
                Err(PacketError::Mismatch(cause))
            );
        }
        assert_eq!(
            (server.poll_event(), server.peer_stats(peer)),
            (None, Some(PeerStats::default()))
        );
        server.advance(ms(100), &room(30.0));
        let (_, answer) = server.poll_transmit(&mut buffer).unwrap();
        assert!(answer.len() < hello.len());
        client.handle_packet(ms(100), answer).unwrap();
        assert_eq!(client.disconnection(), Some(Disconnect::Refused(cause)));
        assert!(server.poll_transmit(&mut buffer).is_none());
        client.advance(ms(200), &room(width), |_| ()).unwrap();
        assert!(client.poll_transmit(&mut buffer).is_none());
    }
}

#[test]
fn a_client_of_another_protocol_is_told_so_in_the_envelope_that_all_protocols_share() {
    // The protocol follows the checksum. Each side is shown the other's datagrams as protocol 9.
    let foreign = |datagram: &[u8]| resealed([&datagram[..4], &[9], &datagram[5..]].concat());
    let mut server = Server::new(Edition(1), ServerConfig::new(), Capacity::new()).unwrap();
    let mut client = Client::new(Edition(1), ClientConfig::new(), Capacity::new()).unwrap();
    let (peer, mut buffer) = (server.add_peer().unwrap(), [0; MAX_DATAGRAM]);
    client.advance(ms(0), &room(30.0), |_| ()).unwrap();
    let hello = foreign(client.poll_transmit(&mut buffer).unwrap());
    assert_eq!(server.handle_packet(ms(0), peer, &hello), Err(PacketError::Protocol(9)));

    let answer = server.poll_transmit(&mut buffer).unwrap().1.to_vec();
    assert_eq!(answer, resealed(vec![0, 0, 0, 0, 3]));
    client.handle_packet(ms(0), &foreign(&answer)).unwrap();
    assert_eq!(client.disconnection(), Some(Disconnect::Refused(Mismatch::Protocol)));

    // A refusal is never answered, and does not end a match that has begun.
    assert!(server.handle_packet(ms(0), peer, &foreign(&answer)).is_err());
    assert!(server.poll_transmit(&mut buffer).is_none() && server.poll_event().is_none());
    let mut rig = Rig::new();
    rig.join(round_trip(0), Kind::default(), on_floor(0.0, 0.0));
    rig.run(0.3, idle);
    let late = rig.players[0].client.handle_packet(ms(0), &foreign(&answer));
    assert_eq!((late, rig.client().disconnection()), (Err(PacketError::Protocol(9)), None));
}

#[test]
fn questions_about_a_peer_or_body_that_is_gone_give_nothing() {
    let mut rig = Rig::new();
    let body = rig.join(round_trip(0), Kind::default(), on_floor(0.0, 0.0));
    rig.run(0.3, idle);
    let (server, peer) = (&mut rig.server, rig.players[0].peer);
    assert_eq!((server.body_of(peer), server.peer_of(body)), (Some(body), Some(peer)));
    assert_eq!(server.relevance(peer, body), Relevance::Predicted);

    server.remove_peer(peer).unwrap();
    assert_eq!((server.body_of(peer), server.peer_of(body)), (None, None));
    assert_eq!(server.relevance(peer, body), Relevance::Hidden);
    assert!(server.peer_stats(peer).is_none() && server.rewind(peer).is_none());
    server.despawn(body).unwrap();
    assert!(server.state(body).is_none() && server.kind(body).is_none());
}

#[test]
fn either_side_can_end_a_connection_and_the_other_hears_of_it() {
    for reason in [Disconnect::ByClient, Disconnect::ByServer] {
        let mut rig = Rig::new();
        let body = rig.join(bad_link().with_loss(0.2), Kind::default(), on_floor(0.0, 0.0));
        let peer = rig.players[0].peer;
        rig.run(1.5, restless);
        assert_eq!(rig.server_events(), [ServerEvent::Connected(peer)]);
        match reason {
            Disconnect::ByClient => rig.players[0].client.disconnect(),
            _ => rig.server.disconnect(peer).unwrap(),
        }
        rig.run(1.0, restless);
        assert_eq!(rig.server_events(), [ServerEvent::Disconnected(peer, reason)]);
        assert_eq!(rig.client().disconnection(), Some(reason));

        let totals = |rig: &Rig| {
            (rig.stats().bytes_sent, rig.peer_stats().bytes_sent, rig.state(body).driven)
        };
        let before = totals(&rig);
        rig.run(1.0, restless);
        assert_eq!((totals(&rig), rig.server.body_of(peer)), (before, Some(body)));
        assert_eq!(rig.server.send_message(peer, b"late"), Err(MessageError::Closed));
        assert_eq!(rig.players[0].client.send_message(b"late"), Err(MessageError::Closed));
    }
}

#[test]
fn silence_times_out_on_both_sides_and_a_stranger_is_sent_nothing() {
    let mut rig = Rig::with(ServerConfig::new().with_timeout(ms(2000)), Capacity::new());
    rig.client_config = rig.client_config.with_timeout(ms(2000));
    let [peer, stranger] = [0.0, 1.0].map(|loss| rig.watch(round_trip(100).with_loss(loss)));
    rig.run(1.0, idle);
    rig.players[0].set_link(round_trip(100).with_loss(1.0));
    rig.run(1.9, idle);
    let timed_out = |peer| ServerEvent::Disconnected(peer, Disconnect::TimedOut);
    assert_eq!(rig.server_events(), [ServerEvent::Connected(peer), timed_out(stranger)]);
    assert_eq!(rig.client().disconnection(), None);
    rig.run(0.3, idle);
    assert_eq!(rig.server_events(), [timed_out(peer)]);
    assert!(rig.players.iter().all(|it| it.client.disconnection() == Some(Disconnect::TimedOut)));
    assert!(rig.players[1].sent.is_empty());
}

#[test]
fn a_flood_earns_no_more_datagrams_and_changes_no_result() {
    let play = |copies| {
        let mut rig = Rig::new();
        rig.join(round_trip(0), Kind::bouncy(), on_floor(0.0, 0.0));
        for _ in 0..60 {
            rig.run_server();
            let (time, player) = (rig.client_time(), &mut rig.players[0]);
            player.receive(rig.now);
            player.client.advance(time, &rig.level, |tick| restless(0, tick)).unwrap();
            while let Some(bytes) = player.client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
                (0..copies)
                    .for_each(|_| rig.server.handle_packet(rig.now, player.peer, bytes).unwrap());
            }
        }
        (rig.server.digest(), rig.players.remove(0).sent)
    };
    assert!(play(1) == play(200));
}

#[test]
fn messages_of_any_length_arrive_once_and_in_order_both_ways() {
    let mut rig = Rig::new();
    rig.join(bad_link().with_loss(0.2), Kind::default(), on_floor(0.0, 0.0));
    let (peer, mut dice) = (rig.players[0].peer, Rng::new(1));
    let lengths = [0, 1, MAX_MESSAGE_LEN, 7, 1200, 30].into_iter().cycle().take(18);
    let sent: Vec<Vec<u8>> =
        lengths.map(|len| (0..len).map(|_| dice.next_u64() as u8).collect()).collect();
    let (mut queued, mut received) = ([0; 2], [Vec::new(), Vec::new()]);
    for _ in 0..900 {
        let (server, client) = (&mut rig.server, &mut rig.players[0].client);
        queued[0] +=
            usize::from(sent.get(queued[0]).is_some_and(|it| client.send_message(it).is_ok()));
        queued[1] += usize::from(
            sent.get(queued[1]).is_some_and(|it| server.send_message(peer, it).is_ok()),
        );
        while let Some((from, message)) = server.poll_message(&mut [0; MAX_MESSAGE_LEN]) {
            assert_eq!(from, peer);
            received[0].push(message.to_vec());
        }
        while let Some(message) = client.poll_message(&mut [0; MAX_MESSAGE_LEN]) {
            received[1].push(message.to_vec());
        }
        rig.run_frame(idle);
    }
    assert!(received == [sent.clone(), sent]);
    assert_eq!(
        rig.server.send_message(peer, &[0; MAX_MESSAGE_LEN + 1]),
        Err(MessageError::TooLong)
    );
}

#[test]
fn unread_messages_hold_up_only_further_messages() {
    let mut rig = Rig::new();
    rig.join(round_trip(50), Kind::default(), on_floor(0.0, 0.0));
    let (peer, mut count) = (rig.players[0].peer, 0u8);
    for _ in 0..120 {
        count += u8::from(rig.server.send_message(peer, &[count; 500]).is_ok());
        rig.run_frame(idle);
    }
    assert_eq!(rig.server.send_message(peer, &[0; 500]), Err(MessageError::Full));
    let newcomer = rig.spawn(Kind::bouncy(), on_floor(5.0, 0.0));
    rig.run(0.3, idle);
    assert_eq!(rig.client().relevance(newcomer), Relevance::Predicted);

    let mut received = Vec::new();
    for _ in 0..90 {
        while let Some(message) = rig.players[0].client.poll_message(&mut [0; MAX_MESSAGE_LEN]) {
            received.push(message[0]);
        }
        rig.run_frame(idle);
    }
    assert_eq!(received, (0..count).collect::<Vec<_>>());
}
