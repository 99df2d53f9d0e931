//! What is carried.

use backspin::net::MAX_DATAGRAM;
use backspin_transport::{Ending, ListenerEvent, TooLong};

use crate::pair::*;

#[test]
fn the_longest_datagram_goes_each_way_unreadable_in_a_packet_that_fits_any_path() {
    let (server_socket, client_socket) = (Rigged::new(), Rigged::new());
    let mut listener = server_socket.listener();
    let mut client = client_socket.connect(&mut listener, 1);
    let longest = vec![b'x'; MAX_DATAGRAM];

    client.send(&longest).unwrap();
    until(|| listener.receive() == [ListenerEvent::Datagram(1, longest.clone())]);
    listener.send(1, &longest).unwrap();
    until(|| client.receive().any(|datagram| datagram == longest));

    for packet in [server_socket, client_socket].iter().flat_map(|it| it.rig().sent.clone()) {
        // IPv6 carries 1,280 bytes, of which it and UDP take 48.
        assert!(packet.len() <= 1280 - 48);
        assert!(!packet.windows(8).any(|bytes| bytes == b"xxxxxxxx"));
    }
    assert_eq!(client.send(&[0; 1201]), Err(TooLong(1201)));
    assert_eq!(listener.send(1, &[0; 1201]), Err(TooLong(1201)));
}

#[test]
fn loss_holds_no_datagram_back() {
    let socket = Rigged::new();
    let mut listener = socket.listener();
    let mut client = connect(&mut listener, 1);
    socket.rig().lose_every = 3;
    for _ in 0..50 {
        let before = socket.rig().sent.len();
        (0..10).for_each(|_| listener.send(1, &[0; MAX_DATAGRAM]).unwrap());
        let full = socket.rig().sent[before..].iter().filter(|it| it.len() > MAX_DATAGRAM).count();
        assert_eq!(full, 10);
        exchange(&mut listener, &mut client, 1);
    }
}

#[test]
fn a_handshake_gets_through_a_link_that_loses_a_third() {
    let (server_socket, client_socket) = (Rigged::new(), Rigged::new());
    (server_socket.rig().lose_every, client_socket.rig().lose_every) = (3, 3);
    let mut listener = server_socket.listener();
    let mut client = client_socket.connect(&mut listener, 1);
    exchange(&mut listener, &mut client, 1);
}

#[test]
fn a_player_whose_address_changes_stays_connected() {
    let (mut listener, socket) = (listener(), Rigged::new());
    let mut client = socket.connect(&mut listener, 1);
    exchange(&mut listener, &mut client, 1);
    let _old = std::mem::replace(&mut socket.rig().socket, loopback());
    exchange(&mut listener, &mut client, 1);
    assert_eq!(listener.address_of(1), socket.rig().socket.local_addr().ok());
}

#[test]
fn a_server_that_goes_away_says_so_after_its_last_datagram() {
    let mut listener = listener();
    let mut client = connect(&mut listener, 1);
    listener.send(1, b"last").unwrap();
    drop(listener);
    let mut heard = Vec::new();
    until(|| {
        heard.extend(client.receive());
        client.ending().is_some()
    });
    assert_eq!((heard, client.ending()), (vec![b"last".to_vec()], Some(Ending::Closed)));
}
