//! The client's side.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant};

use backspin::game::Game;
use backspin::net::{Client, MAX_DATAGRAM};
use quinn_proto::{Dir, Event};

use crate::endpoint::{Arrival, Endpoint, Link};
use crate::token::Secret;
use crate::{Ending, Socket, SocketStats, Token, TooLong, settings, socket};

/// The most packets that one frame reads.
const PACKETS_PER_FRAME: usize = 1024;

/// A client's connection to a [`Listener`](crate::Listener). Dropping it closes it, and tells the server.
///
/// In each frame call [`receive`](Self::receive), and then [`send`](Self::send) for each datagram. For a [`Client`],
/// [`deliver`](Self::deliver) and [`transmit`](Self::transmit) do those.
pub struct Connection {
    endpoint: Endpoint,
    link: Link,
    /// It is taken when it is sent.
    secret: Option<Secret>,
    ending: Option<Ending>,
}

impl Connection {
    /// Starts to connect to the server at `address`. That takes two round trips, in which datagrams are lost.
    ///
    /// # Errors
    /// If no socket can be opened, or nothing can be sent to `address`, such as port 0. A refusal comes later, as
    /// [`ending`](Self::ending).
    pub fn open(address: SocketAddr, token: &Token) -> io::Result<Self> {
        let local: IpAddr = match address.ip() {
            IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(ip) if ip.is_loopback() => Ipv6Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        Self::open_on(socket::bind((local, 0))?, address, token)
    }

    /// As [`open`](Self::open), on a socket of your own.
    ///
    /// # Errors
    /// If nothing can be sent to `address`.
    pub fn open_on(
        socket: impl Socket + 'static,
        address: SocketAddr,
        token: &Token,
    ) -> io::Result<Self> {
        let mut endpoint = Endpoint::new(socket, None);
        let link = endpoint.connect(settings::client(token)?, address)?;
        Ok(Self { endpoint, link, secret: Some(token.secret), ending: None })
    }

    /// Reads the socket, keeps the connection alive, and gives each datagram that has come.
    pub fn receive(&mut self) -> impl Iterator<Item = Vec<u8>> {
        let (now, mut tries) = (Instant::now(), PACKETS_PER_FRAME);
        // The last frame's leftovers go first. This frame's acknowledgements can then ride with its datagrams.
        self.endpoint.flush(now, &mut self.link);
        while let Some(arrival) = self.endpoint.receive(now, &mut tries) {
            match arrival {
                Arrival::For(_, event) => self.link.quic.handle_event(event),
                Arrival::Newcomer(incoming) => self.endpoint.ignore(incoming),
            }
        }
        while let Some(event) = self.link.quic.poll() {
            match event {
                Event::Connected => self.present_token(),
                Event::ConnectionLost { reason } => self.ending = Some(Ending::of(&reason)),
                _ => {}
            }
        }
        std::iter::from_fn(|| self.link.quic.datagrams().recv().map(Vec::from))
    }

    /// Sends a datagram at once. Like any, it may be lost or reordered.
    ///
    /// # Errors
    /// If it is over 1,200 bytes.
    pub fn send(&mut self, datagram: &[u8]) -> Result<(), TooLong> {
        self.endpoint.send(&mut self.link, datagram)
    }

    /// Hands `client` the datagrams that have come. Call it before [`Client::advance`].
    pub fn deliver<G: Game>(&mut self, client: &mut Client<'_, G>, now: Duration) {
        for datagram in self.receive() {
            // One that is refused changes nothing, so it counts as lost.
            _ = client.handle_packet(now, &datagram);
        }
    }

    /// Sends all that `client` has to send. Call it after [`Client::advance`].
    pub fn transmit<G: Game>(&mut self, client: &mut Client<'_, G>) {
        let mut buffer = [0; MAX_DATAGRAM];
        while let Some(datagram) = client.poll_transmit(&mut buffer) {
            _ = self.send(datagram);
        }
    }

    /// Whether the server has proved who it is and has been sent the token. Until then the token is unused.
    pub fn has_presented_token(&self) -> bool {
        self.secret.is_none()
    }

    /// Why the connection has ended or was refused, once it has.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// What has gone wrong on the socket.
    pub fn stats(&self) -> &SocketStats {
        &self.endpoint.wire.stats
    }

    /// The handshake has shown that the server holds the key of the token's certificate, so the secret is safe with it.
    fn present_token(&mut self) {
        let presented = self.secret.take().and_then(|secret| {
            let id = self.link.quic.streams().open(Dir::Uni)?;
            let mut stream = self.link.quic.send_stream(id);
            stream.write(&secret).ok().filter(|&len| len == secret.len())?;
            stream.finish().ok()
        });
        if presented.is_none() {
            self.endpoint.close(&mut self.link, Ending::Closed);
            self.ending = Some(Ending::Broken);
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.endpoint.close(&mut self.link, Ending::Closed);
    }
}
