//! What a server reports of its peers.

use super::PeerId;
use crate::net::Disconnect;

/// A change in a connection, from [`Server::poll_event`](super::Server::poll_event).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ServerEvent {
    /// The peer's client has passed the handshake.
    Connected(PeerId),
    /// The connection has ended. The peer keeps its slot and its body, which gets no more input,
    /// until [`Server::remove_peer`](super::Server::remove_peer). This comes after [`Server::poll_message`](super::Server::poll_message) has given the peer's
    /// last message, unless the host leaves that unread for a second.
    Disconnected(PeerId, Disconnect),
}
