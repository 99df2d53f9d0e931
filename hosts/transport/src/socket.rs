//! The UDP socket, on which no error is worse than a lost packet.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use socket2::SockRef;

/// A frame's worth of packets from a full server's players. The system may grant less.
const RECEIVE_BUFFER: usize = 4 << 20;

/// What carries the packets: a [`UdpSocket`], a relay, or a test's bad link. Neither call may block.
pub trait Socket: Send + Sync {
    /// Sends one packet.
    ///
    /// # Errors
    /// Any error counts as the loss of that packet.
    fn send_to(&mut self, packet: &[u8], address: SocketAddr) -> io::Result<usize>;

    /// Takes the next packet, and gives its length and its sender.
    ///
    /// # Errors
    /// [`ErrorKind::WouldBlock`] if there is none. After any other error it is called again.
    fn recv_from(&mut self, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr)>;
}

/// It must have been set to be non-blocking.
impl Socket for UdpSocket {
    fn send_to(&mut self, packet: &[u8], address: SocketAddr) -> io::Result<usize> {
        Self::send_to(self, packet, address)
    }

    fn recv_from(&mut self, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr)> {
        Self::recv_from(self, buffer)
    }
}

pub(crate) fn bind(address: impl ToSocketAddrs) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(address)?;
    socket.set_nonblocking(true)?;
    // macOS refuses a size past its limit, where Linux lowers it. Either way the socket works.
    _ = SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER);
    Ok(socket)
}

/// What has gone wrong on a socket. None of it ends a connection.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SocketStats {
    /// Packets that belonged to no connection and began none, and datagrams past a player's rate limit.
    pub refused: u64,
    /// Sends and receives that failed.
    pub errors: u64,
    /// The latest of those failures.
    pub last_error: Option<io::Error>,
}

/// A socket whose errors are counted and passed over.
///
/// All players share a server's socket, and most of its errors concern one of them or one moment: Windows reports an ICMP
/// message as `WSAECONNRESET` or `WSAENETRESET` on the next receive, and Linux fails a send with `EPERM`, `ENOBUFS` or
/// `ENETDOWN`. No list of those is complete, and a socket that stays broken shows as timeouts.
pub(crate) struct Wire {
    socket: Box<dyn Socket>,
    pub(crate) stats: SocketStats,
}

impl Wire {
    pub(crate) fn new(socket: impl Socket + 'static) -> Self {
        Self { socket: Box::new(socket), stats: SocketStats::default() }
    }

    pub(crate) fn send(&mut self, packet: &[u8], address: SocketAddr) {
        if let Err(error) = self.socket.send_to(packet, address) {
            self.note(error);
        }
    }

    /// The next packet's length and sender. Each try takes one from `tries`, so that a flood cannot stop the caller's clock.
    pub(crate) fn receive(
        &mut self,
        buffer: &mut [u8],
        tries: &mut usize,
    ) -> Option<(usize, SocketAddr)> {
        loop {
            *tries = tries.checked_sub(1)?;
            match self.socket.recv_from(buffer) {
                Ok(packet) => return Some(packet),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return None,
                Err(error) => self.note(error),
            }
        }
    }

    fn note(&mut self, error: io::Error) {
        self.stats.errors += 1;
        self.stats.last_error = Some(error);
    }
}
