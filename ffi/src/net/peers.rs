//! A server's connections

use std::ffi::c_void;

use backspin::math::Position;
use backspin::net::*;
use backspin::world::BodyId;

use super::config::BS_MAX_DATAGRAM;
use super::server::{BsPeerId, BsServer};
use crate::boundary::*;

/// The most bytes in one of a game's own messages.
pub const BS_MAX_MESSAGE_LEN: u32 = 4000;

const _: () = assert!(
    BS_MAX_DATAGRAM as usize == MAX_DATAGRAM && BS_MAX_MESSAGE_LEN as usize == MAX_MESSAGE_LEN
);

/// One of `BS_CONNECTION_*`. All but the first two say why it has ended, as does any later addition.
pub type BsConnection = u32;
/// The client has not yet begun to predict.
pub const BS_CONNECTION_JOINING: BsConnection = 0;
/// The client is in the match.
pub const BS_CONNECTION_JOINED: BsConnection = 1;
/// One side heard nothing for as long as its timeout.
pub const BS_CONNECTION_TIMED_OUT: BsConnection = 2;
/// The client left.
pub const BS_CONNECTION_CLOSED_BY_CLIENT: BsConnection = 3;
/// The server's host ended it.
pub const BS_CONNECTION_CLOSED_BY_SERVER: BsConnection = 4;
/// The two sides have different simulation revisions.
pub const BS_CONNECTION_WRONG_REVISION: BsConnection = 5;
/// Their games' identities differ.
pub const BS_CONNECTION_WRONG_GAME: BsConnection = 6;
/// Their tick rates differ.
pub const BS_CONNECTION_WRONG_TICK_RATE: BsConnection = 7;
/// Their worlds' other settings differ.
pub const BS_CONNECTION_WRONG_WORLD_CONFIG: BsConnection = 8;
/// Their levels differ.
pub const BS_CONNECTION_WRONG_LEVEL: BsConnection = 9;
/// Their releases lay datagrams out differently.
pub const BS_CONNECTION_WRONG_PROTOCOL: BsConnection = 10;
/// A new client has taken the place of the peer's own, or the client's address has a new peer.
pub const BS_CONNECTION_RESTARTED: BsConnection = 11;

pub(crate) const fn ended(cause: Disconnect) -> BsConnection {
    match cause {
        Disconnect::TimedOut => BS_CONNECTION_TIMED_OUT,
        Disconnect::ByClient => BS_CONNECTION_CLOSED_BY_CLIENT,
        Disconnect::ByServer => BS_CONNECTION_CLOSED_BY_SERVER,
        Disconnect::Restarted => BS_CONNECTION_RESTARTED,
        Disconnect::Refused(Mismatch::Revision) => BS_CONNECTION_WRONG_REVISION,
        Disconnect::Refused(Mismatch::Game) => BS_CONNECTION_WRONG_GAME,
        Disconnect::Refused(Mismatch::TickRate) => BS_CONNECTION_WRONG_TICK_RATE,
        Disconnect::Refused(Mismatch::WorldConfig) => BS_CONNECTION_WRONG_WORLD_CONFIG,
        Disconnect::Refused(Mismatch::Level) => BS_CONNECTION_WRONG_LEVEL,
        Disconnect::Refused(Mismatch::Protocol) => BS_CONNECTION_WRONG_PROTOCOL,
        _ => BS_UNKNOWN,
    }
}

/// One of `BS_RELEVANCE_*`: how much a peer knows of a body.
pub type BsRelevance = u32;
/// Nothing of it is sent.
pub const BS_RELEVANCE_HIDDEN: BsRelevance = 0;
/// The peer gets its quantised motion and redacted state, and draws it in the past.
pub const BS_RELEVANCE_SEEN: BsRelevance = 1;
/// The peer gets its state once and then its inputs, and simulates it.
pub const BS_RELEVANCE_PREDICTED: BsRelevance = 2;

pub(crate) const fn relevance(relevance: Relevance) -> BsRelevance {
    match relevance {
        Relevance::Hidden => BS_RELEVANCE_HIDDEN,
        Relevance::Seen => BS_RELEVANCE_SEEN,
        Relevance::Predicted => BS_RELEVANCE_PREDICTED,
        _ => BS_UNKNOWN,
    }
}

/// Running totals for one peer, and the state of its link.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsPeerStats {
    /// The size of this struct.
    pub size: u32,
    /// The recent share of the peer's datagrams that never came.
    pub loss: f32,
    /// The mean round trip.
    pub ping: BsTime,
    /// Its mean deviation.
    pub jitter: BsTime,
    /// When a datagram last came, or zero.
    pub last_heard: BsTime,
    /// Ticks for which the peer's input was there in time.
    pub inputs_used: u64,
    /// Ticks for which the server had to guess.
    pub inputs_missed: u64,
    /// Of datagrams to the peer.
    pub bytes_sent: u64,
    /// Of accepted datagrams from it.
    pub bytes_received: u64,
    /// How many bodies its last snapshot left out, because its client has no room for them.
    pub crowded_out: u64,
    /// The game's messages that the client has not acknowledged.
    pub undelivered_messages: u64,
    /// What it may be sent now, in kbit/s. It is under the host's budget while its link is congested.
    pub budget: u64,
    /// How often a body has been sent again because the client found its hash wrong.
    pub repairs: u64,
    /// Snapshots that may have lacked some events, because there were too many.
    pub snapshots_short_of_events: u64,
    /// Whether its client has yet to show that it has the server's level. It gives no input meanwhile.
    pub is_loading: BsBool,
    /// Not used.
    pub padding: u32,
}

impl Growable for BsPeerStats {}

impl From<PeerStats> for BsPeerStats {
    fn from(stats: PeerStats) -> Self {
        Self {
            size: 0,
            loss: stats.loss,
            ping: nanoseconds(stats.ping),
            jitter: nanoseconds(stats.jitter),
            last_heard: stats.last_heard.map_or(0, nanoseconds),
            inputs_used: stats.inputs_used,
            inputs_missed: stats.inputs_missed,
            bytes_sent: stats.bytes_sent,
            bytes_received: stats.bytes_received,
            crowded_out: stats.crowded_out.into(),
            undelivered_messages: stats.undelivered_messages.into(),
            budget: stats.budget.into(),
            repairs: stats.repairs,
            snapshots_short_of_events: stats.snapshots_short_of_events,
            is_loading: stats.is_loading.into(),
            padding: 0,
        }
    }
}

/// Admits a connection that the host's transport has accepted. It serves one client for its life.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_add_peer(server: Mut<BsServer>, peer: Out<BsPeerId>) -> BsStatus {
    guard(|| peer.fill(|| Ok(server.write()?.add_peer()?.into())))
}

/// Lists every peer that has been added or restored and not removed, in the order of their indices.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_peers(
    server: Ref<BsServer>,
    peers: Out<BsPeerId>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| peers.fill_list(capacity, count, server.read()?.peers().map(Into::into)))
}

/// Takes a peer out of the match. It keeps its slot and its body. `bs_server_poll_event` gives the end
/// once the queued messages of both sides are delivered, or after 5 s.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_disconnect(server: Mut<BsServer>, peer: BsPeerId) -> BsStatus {
    guard(|| Ok(server.write()?.disconnect(peer.into())?))
}

/// Frees a peer's slot, without a word to its client. Its body stays.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_remove_peer(server: Mut<BsServer>, peer: BsPeerId) -> BsStatus {
    guard(|| Ok(server.write()?.remove_peer(peer.into())?))
}

/// Makes a peer's inputs drive a body, or none for `BS_NO_ID`, from the next tick on.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_assign(server: Mut<BsServer>, peer: BsPeerId, id: BodyId) -> BsStatus {
    guard(|| Ok(server.write()?.assign(peer.into(), optional_body(id))?))
}

/// The body that a peer drives, or `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_body_of(
    server: Ref<BsServer>,
    peer: BsPeerId,
    id: Out<BodyId>,
) -> BsStatus {
    guard(|| {
        let server = server.read()?;
        id.fill(|| found(server.body_of(peer.on(&server)?)))
    })
}

/// The peer that drives a body, or `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_peer_of(
    server: Ref<BsServer>,
    id: BodyId,
    peer: Out<BsPeerId>,
) -> BsStatus {
    guard(|| peer.fill(|| found(server.read()?.peer_of(id).map(Into::into))))
}

/// The next peer that has joined or whose connection has ended, or `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_poll_event(
    server: Mut<BsServer>,
    peer: Out<BsPeerId>,
    connection: Out<BsConnection>,
) -> BsStatus {
    guard(|| {
        peer.check().and(connection.check())?;
        let mut server = server.write()?;
        let (who, what) =
            found(std::iter::from_fn(|| server.poll_event()).find_map(|event| match event {
                ServerEvent::Connected(peer) => Some((peer, BS_CONNECTION_JOINED)),
                ServerEvent::Disconnected(peer, cause) => Some((peer, ended(cause))),
                _ => None,
            }))?;
        peer.fill(|| Ok(who.into())).and(connection.fill(|| Ok(what)))
    })
}

/// Takes in a datagram from a peer. One that is refused changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_handle_packet(
    server: Mut<BsServer>,
    now: BsTime,
    peer: BsPeerId,
    datagram: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        Ok(server.write()?.handle_packet(
            duration(now),
            peer.into(),
            datagram.bytes(len, "datagram")?,
        )?)
    })
}

/// The next datagram and whom to send it to, or `BS_NONE`. `capacity` is at least `BS_MAX_DATAGRAM`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_poll_transmit(
    server: Mut<BsServer>,
    peer: Out<BsPeerId>,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        let (mut server, inbox) = (server.write()?, buffer.inbox(capacity, MAX_DATAGRAM, len)?);
        peer.fill(|| {
            let mut datagram = [0; MAX_DATAGRAM];
            let (peer, bytes) = found(server.poll_transmit(&mut datagram))?;
            inbox.deliver(bytes).map(|()| peer.into())
        })
    })
}

/// Queues one of the game's own messages for a peer. Messages arrive once and in order.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_send_message(
    server: Mut<BsServer>,
    peer: BsPeerId,
    message: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| Ok(server.write()?.send_message(peer.into(), message.bytes(len, "message")?)?))
}

/// The next message and who sent it, or `BS_NONE`. `capacity` is at least `BS_MAX_MESSAGE_LEN`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_poll_message(
    server: Mut<BsServer>,
    peer: Out<BsPeerId>,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        let (mut server, inbox) = (server.write()?, buffer.inbox(capacity, MAX_MESSAGE_LEN, len)?);
        peer.fill(|| {
            let mut message = [0; MAX_MESSAGE_LEN];
            let (peer, bytes) = found(server.poll_message(&mut message))?;
            inbox.deliver(bytes).map(|()| peer.into())
        })
    })
}

/// A peer's running totals.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_peer_stats(
    server: Ref<BsServer>,
    peer: BsPeerId,
    stats: Out<BsPeerStats>,
    size: u32,
) -> BsStatus {
    guard(|| {
        stats.fill_sized(size, || {
            Ok(server.read()?.peer_stats(peer.into()).ok_or(ServerError::UnknownPeer)?.into())
        })
    })
}

/// How much of a body a peer was told in its last snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_relevance(
    server: Ref<BsServer>,
    peer: BsPeerId,
    id: BodyId,
    relevance: Out<BsRelevance>,
) -> BsStatus {
    guard(|| {
        let server = server.read()?;
        relevance.fill(|| Ok(self::relevance(server.relevance(peer.on(&server)?, id))))
    })
}

/// Sets the point of the world from which a peer looks while it has no body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_set_focus(
    server: Mut<BsServer>,
    peer: BsPeerId,
    focus: Position,
) -> BsStatus {
    guard(|| Ok(server.write()?.set_focus(peer.into(), focus)?))
}

/// Sets whether a peer sees through distance, walls and stealth, as a trusted spectator may.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_set_all_seeing(
    server: Mut<BsServer>,
    peer: BsPeerId,
    is_all_seeing: BsBool,
) -> BsStatus {
    guard(|| Ok(server.write()?.set_all_seeing(peer.into(), is_all_seeing != 0)?))
}
