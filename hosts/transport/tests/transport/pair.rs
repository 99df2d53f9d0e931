//! A listener and its clients in one thread, and sockets that misbehave.

use std::collections::VecDeque;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use backspin_transport::{Connection, Ending, Listener, ListenerEvent, Socket, Token};

pub const HOUR: Duration = Duration::from_secs(3600);

/// Runs frames until `is_done`. The deadline only turns a hang into a failure.
#[track_caller]
pub fn until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_micros(200));
    }
}

pub fn listener() -> Listener {
    Listener::bind("127.0.0.1:0").unwrap()
}

pub fn token(listener: &Listener, player: u64) -> Token {
    listener.issuer().issue(player, HOUR).unwrap()
}

/// Runs both sides until `player` has connected, and returns the events up to then.
pub fn admit(listener: &mut Listener, client: &mut Connection, player: u64) -> Vec<ListenerEvent> {
    let mut events = Vec::new();
    until(|| {
        client.receive().for_each(drop);
        assert_eq!(client.ending(), None);
        events.extend(listener.receive());
        events.contains(&ListenerEvent::Connected(player))
    });
    events
}

pub fn connect(listener: &mut Listener, player: u64) -> Connection {
    let mut client = Connection::open(listener.address(), &token(listener, player)).unwrap();
    admit(listener, &mut client, player);
    client
}

/// Why `token` is refused. The client sends all the while, and the server's host must hear nothing.
pub fn refusal(listener: &mut Listener, token: &Token) -> Ending {
    let mut client = Connection::open(listener.address(), token).unwrap();
    until(|| {
        assert_eq!(client.receive().count(), 0);
        client.send(b"let me in").unwrap();
        assert_eq!(listener.receive(), []);
        client.ending().is_some()
    });
    client.ending().unwrap()
}

/// Sends a datagram each way until both have come.
pub fn exchange(listener: &mut Listener, client: &mut Connection, player: u64) {
    let (mut came_up, mut came_down) = (false, false);
    until(|| {
        client.send(b"up").unwrap();
        listener.send(player, b"down").unwrap();
        came_up |= listener.receive().contains(&ListenerEvent::Datagram(player, b"up".into()));
        came_down |= client.receive().any(|datagram| datagram == b"down");
        came_up && came_down
    });
}

/// What a [`Rigged`] socket does wrong, and what it has sent.
pub struct Rig {
    pub socket: UdpSocket,
    pub sent: Vec<Vec<u8>>,
    /// Each is given by one receive, ahead of the packets that wait.
    pub receive_errors: VecDeque<io::Error>,
    /// Sends to this address fail.
    pub unreachable: Option<SocketAddr>,
    /// Every packet with a multiple of this as its number is lost.
    pub lose_every: usize,
}

#[derive(Clone)]
pub struct Rigged(Arc<Mutex<Rig>>);

pub fn loopback() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

impl Rigged {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Rig {
            socket: loopback(),
            sent: Vec::new(),
            receive_errors: VecDeque::new(),
            unreachable: None,
            lose_every: usize::MAX,
        })))
    }

    pub fn rig(&self) -> std::sync::MutexGuard<'_, Rig> {
        self.0.lock().unwrap()
    }

    pub fn listener(&self) -> Listener {
        let address = self.rig().socket.local_addr().unwrap();
        Listener::on(self.clone(), address).unwrap()
    }

    pub fn connect(&self, listener: &mut Listener, player: u64) -> Connection {
        let token = token(listener, player);
        let mut client = Connection::open_on(self.clone(), listener.address(), &token).unwrap();
        admit(listener, &mut client, player);
        client
    }
}

impl Socket for Rigged {
    fn send_to(&mut self, packet: &[u8], address: SocketAddr) -> io::Result<usize> {
        let mut rig = self.rig();
        rig.sent.push(packet.into());
        if rig.unreachable == Some(address) {
            Err(io::ErrorKind::PermissionDenied.into())
        } else if rig.sent.len().is_multiple_of(rig.lose_every) {
            Ok(packet.len())
        } else {
            rig.socket.send_to(packet, address)
        }
    }

    fn recv_from(&mut self, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr)> {
        let mut rig = self.rig();
        rig.receive_errors.pop_front().map_or_else(|| rig.socket.recv_from(buffer), Err)
    }
}
