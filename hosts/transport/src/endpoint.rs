//! quinn's state machines, joined to a socket.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use backspin::net::MAX_DATAGRAM;
use bytes::Bytes;
use quinn_proto::{
    ClientConfig, ConnectionEvent, ConnectionHandle, DatagramEvent, Incoming, ServerConfig,
    Transmit,
};

use crate::connection_ids::ConnectionIds;
use crate::socket::Wire;
use crate::{Ending, Socket, settings};

/// Above the longest packet that quinn lets the other side send.
const PACKET_BUFFER: usize = 2048;

/// What a packet turned out to be.
pub(crate) enum Arrival {
    For(ConnectionHandle, ConnectionEvent),
    Newcomer(Incoming),
}

/// One QUIC connection of an [`Endpoint`].
pub(crate) struct Link {
    pub(crate) handle: ConnectionHandle,
    pub(crate) quic: quinn_proto::Connection,
}

pub(crate) struct Endpoint {
    quic: quinn_proto::Endpoint,
    ids: ConnectionIds,
    pub(crate) wire: Wire,
    /// The packet that is being written.
    outgoing: Vec<u8>,
}

impl Endpoint {
    pub(crate) fn new(socket: impl Socket + 'static, server: Option<ServerConfig>) -> Self {
        let ids = ConnectionIds::default();
        let config = Arc::new(settings::endpoint(ids.clone()));
        let quic = quinn_proto::Endpoint::new(config, server.map(Arc::new), false, None);
        Self { quic, ids, wire: Wire::new(socket), outgoing: Vec::new() }
    }

    pub(crate) fn connect(&mut self, config: ClientConfig, server: SocketAddr) -> io::Result<Link> {
        let connecting = self.quic.connect(Instant::now(), config, server, settings::SERVER_NAME);
        let (handle, quic) = connecting.map_err(io::Error::other)?;
        Ok(Link { handle, quic })
    }

    /// Reads packets until one needs the caller, the socket is empty or `tries` have run out.
    pub(crate) fn receive(&mut self, now: Instant, tries: &mut usize) -> Option<Arrival> {
        let mut buffer = [0; PACKET_BUFFER];
        loop {
            let (len, sender) = self.wire.receive(&mut buffer, tries)?;
            let packet = buffer[..len].into();
            match self.quic.handle(now, sender, None, None, packet, &mut self.outgoing) {
                Some(DatagramEvent::ConnectionEvent(handle, event)) => {
                    return Some(Arrival::For(handle, event));
                }
                Some(DatagramEvent::NewConnection(incoming)) => {
                    return Some(Arrival::Newcomer(incoming));
                }
                Some(DatagramEvent::Response(refusal)) => self.emit(Some(refusal)),
                None => self.emit(None),
            }
            self.wire.stats.refused += 1;
        }
    }

    /// Sends a Retry packet, which only the owner of the address can answer.
    pub(crate) fn ask_for_proof(&mut self, incoming: Incoming) {
        match self.ids.for_retry(|| self.quic.retry(incoming, &mut self.outgoing)) {
            Ok(retry) => self.emit(Some(retry)),
            Err(error) => self.ignore(error.into_incoming()),
        }
    }

    pub(crate) fn accept(&mut self, now: Instant, incoming: Incoming) -> Option<Link> {
        let accepted = self.quic.accept(incoming, now, &mut self.outgoing, None);
        let (handle, quic) = accepted.map_err(|error| self.emit(error.response)).ok()?;
        Some(Link { handle, quic })
    }

    /// A real client tries again by itself.
    pub(crate) fn ignore(&mut self, incoming: Incoming) {
        self.quic.ignore(incoming);
        self.wire.stats.refused += 1;
    }

    /// Runs the timers of `link`, and sends all that it has to send.
    pub(crate) fn flush(&mut self, now: Instant, link: &mut Link) {
        if link.quic.poll_timeout().is_some_and(|deadline| deadline <= now) {
            link.quic.handle_timeout(now);
        }
        while let Some(event) = link.quic.poll_endpoint_events() {
            if let Some(answer) = self.quic.handle_event(link.handle, event) {
                link.quic.handle_event(answer);
            }
        }
        while let Some(transmit) = link.quic.poll_transmit(now, 1, &mut self.outgoing) {
            self.emit(Some(transmit));
        }
    }

    /// Sends a datagram at once. One that cannot go is lost.
    pub(crate) fn send(&mut self, link: &mut Link, datagram: &[u8]) -> Result<(), TooLong> {
        if datagram.len() > MAX_DATAGRAM {
            return Err(TooLong(datagram.len()));
        }
        if !link.quic.is_handshaking() && !link.quic.is_closed() {
            _ = link.quic.datagrams().send(Bytes::copy_from_slice(datagram), true);
            self.flush(Instant::now(), link);
        }
        Ok(())
    }

    /// The other side is told at once, and again if it goes on sending.
    pub(crate) fn close(&mut self, link: &mut Link, ending: Ending) {
        let now = Instant::now();
        link.quic.close(now, ending.code(), Bytes::new());
        self.flush(now, link);
    }

    fn emit(&mut self, transmit: Option<Transmit>) {
        if let Some(transmit) = transmit {
            self.wire.send(&self.outgoing[..transmit.size], transmit.destination);
        }
        self.outgoing.clear();
    }
}

/// A datagram of this many bytes, which is over [`MAX_DATAGRAM`]. backspin never makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLong(pub usize);

impl std::fmt::Display for TooLong {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a datagram of {} bytes is over the limit of {MAX_DATAGRAM}", self.0)
    }
}

impl std::error::Error for TooLong {}
