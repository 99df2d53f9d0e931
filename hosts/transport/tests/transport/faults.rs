//! Junk and socket errors, which must leave the other players alone.

use std::io;

use backspin::math::Rng;
use backspin_transport::{Connection, ListenerEvent};

use crate::pair::*;

#[test]
fn junk_of_any_length_and_damaged_or_repeated_packets_deliver_nothing() {
    let (mut listener, socket) = (listener(), Rigged::new());
    let mut client = socket.connect(&mut listener, 1);
    client.send(b"once").unwrap();
    until(|| listener.receive() == [ListenerEvent::Datagram(1, b"once".into())]);

    let (real, stranger, mut rng) = (socket.rig().sent.clone(), loopback(), Rng::new(1));
    for round in 0..3000 {
        let mut packet = real[round % real.len()].clone();
        let at = rng.below(packet.len() as u32) as usize;
        match rng.below(4) {
            0 => packet = (0..round).map(|_| rng.below(256) as u8).collect(),
            1 => packet[at] ^= 1 << rng.below(8),
            2 => packet.truncate(at),
            _ => {}
        }
        stranger.send_to(&packet, listener.address()).unwrap();
        socket.rig().socket.send_to(&packet, listener.address()).unwrap();
        assert_eq!(listener.receive(), []);
    }
    assert!(listener.stats().refused > 1000);
    exchange(&mut listener, &mut client, 1);
    let mut newcomer = connect(&mut listener, 2);
    exchange(&mut listener, &mut newcomer, 2);
}

#[test]
fn errors_from_receiving_hide_none_of_the_packets_behind_them() {
    let socket = Rigged::new();
    let mut listener = socket.listener();
    let mut client = connect(&mut listener, 1);
    client.send(b"behind").unwrap();
    until(|| socket.rig().socket.peek_from(&mut [0; 2048]).is_ok());

    // EPERM, ENETDOWN, ECONNRESET and ENOBUFS, then WSAEMSGSIZE, WSAENETRESET and WSAECONNRESET.
    let codes = [1, 100, 104, 105, 10040, 10052, 10054];
    socket.rig().receive_errors.extend(codes.map(io::Error::from_raw_os_error));
    assert_eq!(listener.receive(), [ListenerEvent::Datagram(1, b"behind".into())]);
    assert_eq!(listener.stats().errors, 7);
    assert_eq!(listener.stats().last_error.as_ref().unwrap().raw_os_error(), Some(10054));
}

#[test]
fn a_player_who_cannot_be_sent_to_costs_the_others_nothing_and_comes_back() {
    let socket = Rigged::new();
    let mut listener = socket.listener();
    let [mut unlucky, mut other] = [1, 2].map(|player| connect(&mut listener, player));
    socket.rig().unreachable = listener.address_of(1);
    for _ in 0..20 {
        listener.send(1, b"lost").unwrap();
        exchange(&mut listener, &mut other, 2);
    }
    assert!(listener.stats().errors >= 20);
    assert_eq!(unlucky.receive().count(), 0);
    socket.rig().unreachable = None;
    exchange(&mut listener, &mut unlucky, 1);
}

#[test]
fn a_player_who_floods_is_held_to_the_rate() {
    let mut listener = listener();
    let [mut flooder, mut other] = [1, 2].map(|player| connect(&mut listener, player));
    let (started, mut delivered) = (std::time::Instant::now(), 0);
    for _ in 0..100 {
        (0..100).for_each(|_| flooder.send(b"again").unwrap());
        delivered += listener.receive().len();
        flooder.receive().for_each(drop);
    }
    let allowed = 1001.0 + 2000.0 * started.elapsed().as_secs_f64();
    assert!((1000..=allowed as usize).contains(&delivered), "{delivered} of {allowed}");
    exchange(&mut listener, &mut other, 2);
}

#[test]
fn hundreds_of_players_behind_one_address_all_get_in_at_once() {
    // Enough for two to draw the same id of two bytes, and for some to be kept waiting.
    const PLAYERS: u64 = 400;
    let mut listener = listener();
    let open = |player| Connection::open(listener.address(), &token(&listener, player)).unwrap();
    let (mut clients, mut connected): (Vec<_>, _) = ((0..PLAYERS).map(open).collect(), 0);
    until(|| {
        clients.iter_mut().for_each(|client| client.receive().for_each(drop));
        for event in listener.receive() {
            assert!(matches!(event, ListenerEvent::Connected(_)), "{event:?}");
            connected += 1;
        }
        connected == PLAYERS
    });
}
