//! The server's side.

use std::collections::HashMap;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::time::{Duration, Instant};

use quinn_proto::{ConnectionHandle, Dir, Event, StreamId};

use crate::endpoint::{Arrival, Endpoint, Link};
use crate::lobby::Lobby;
use crate::rate_limit::RateLimit;
use crate::token::Secret;
use crate::{Ending, Issuer, Socket, SocketStats, TooLong, settings, socket};

/// The most players that one [`Listener`] serves.
pub const MAX_PLAYERS: usize = 2048;
/// How long a newcomer has to show its token.
const PATIENCE: Duration = Duration::from_secs(10);
/// The most packets that one frame reads.
const PACKETS_PER_FRAME: usize = 8 * MAX_PLAYERS;

/// What [`Listener::receive`] found. Each names the player that its token was issued for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ListenerEvent {
    /// The player has shown a good token.
    Connected(u64),
    /// A datagram that only this player can have sent. It comes at most once.
    Datagram(u64, Vec<u8>),
    /// The connection has ended, other than by [`Listener::close`].
    Disconnected(u64, Ending),
}

/// A server's socket and its connections. Dropping it closes them, and tells the players.
///
/// For a backspin [`Server`](backspin::net::Server), hand it to a [`Gateway`](crate::Gateway).
pub struct Listener {
    endpoint: Endpoint,
    address: SocketAddr,
    issuer: Issuer,
    lobby: Lobby,
    callers: HashMap<ConnectionHandle, Caller>,
    players: HashMap<u64, ConnectionHandle>,
    events: Vec<ListenerEvent>,
}

struct Caller {
    link: Link,
    stage: Stage,
}

enum Stage {
    Stranger { since: Instant, stream: Option<StreamId>, secret: Vec<u8> },
    Player { player: u64, limit: RateLimit },
    Closing,
}

impl Listener {
    /// Listens on `address`, under a new key. With port 0 the system picks one.
    ///
    /// # Errors
    /// If the address cannot be bound.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let socket = socket::bind(address)?;
        let address = socket.local_addr()?;
        Self::on(socket, address)
    }

    /// As [`bind`](Self::bind), on a socket of your own that is at `address`.
    ///
    /// # Errors
    /// If the system has no random numbers for a key.
    pub fn on(socket: impl Socket + 'static, address: SocketAddr) -> io::Result<Self> {
        let (config, certificate) = settings::server()?;
        Ok(Self {
            endpoint: Endpoint::new(socket, Some(config)),
            address,
            issuer: Issuer::new(certificate),
            lobby: Lobby::default(),
            callers: HashMap::new(),
            players: HashMap::new(),
            events: Vec::new(),
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The source of this listener's tokens.
    pub fn issuer(&self) -> &Issuer {
        &self.issuer
    }

    /// Where a player is connected from. It follows a player who moves to another network.
    pub fn address_of(&self, player: u64) -> Option<SocketAddr> {
        Some(self.callers.get(self.players.get(&player)?)?.link.quic.remote_address())
    }

    /// What has gone wrong on the socket.
    pub fn stats(&self) -> &SocketStats {
        &self.endpoint.wire.stats
    }

    /// Reads the socket, keeps the connections alive, and gives what has happened, in order. Call it once in each frame.
    pub fn receive(&mut self) -> Vec<ListenerEvent> {
        let now = Instant::now();
        // The last frame's leftovers go first. This frame's acknowledgements can then ride with its datagrams.
        self.callers.retain(|_, caller| {
            self.endpoint.flush(now, &mut caller.link);
            !(caller.link.quic.is_drained() && matches!(caller.stage, Stage::Closing))
        });
        let strangers =
            self.callers.values().filter(|it| !matches!(it.stage, Stage::Player { .. }));
        self.lobby.recount(strangers.map(|it| it.link.quic.remote_address()));
        let mut tries = PACKETS_PER_FRAME;
        while let Some(arrival) = self.endpoint.receive(now, &mut tries) {
            match arrival {
                Arrival::For(handle, event) => {
                    if let Some(caller) = self.callers.get_mut(&handle) {
                        caller.link.quic.handle_event(event);
                    }
                }
                Arrival::Newcomer(incoming) => self.lobby.enter(&mut self.endpoint, incoming),
            }
        }
        for link in self.lobby.accept_some(&mut self.endpoint, now) {
            let stage = Stage::Stranger { since: now, stream: None, secret: Vec::new() };
            self.callers.insert(link.handle, Caller { link, stage });
        }
        let handles: Vec<_> = self.callers.keys().copied().collect();
        for handle in handles {
            self.check_token(now, handle);
            self.collect(now, handle);
        }
        std::mem::take(&mut self.events)
    }

    /// Sends a datagram at once. Like any, it may be lost or reordered, and it is lost if the player is not connected.
    ///
    /// # Errors
    /// If it is over 1,200 bytes.
    pub fn send(&mut self, player: u64, datagram: &[u8]) -> Result<(), TooLong> {
        let caller = self.players.get(&player).and_then(|handle| self.callers.get_mut(handle));
        caller.map_or(Ok(()), |caller| self.endpoint.send(&mut caller.link, datagram))
    }

    /// Ends a player's connection. The player is told [`Ending::Full`] if that is the `ending`, and so for the refusals of a
    /// token and [`Ending::Replaced`]. Any other is told as [`Ending::Closed`].
    pub fn close(&mut self, player: u64, ending: Ending) {
        if let Some(handle) = self.players.remove(&player) {
            self.hang_up(handle, ending);
        }
    }

    fn hang_up(&mut self, handle: ConnectionHandle, ending: Ending) {
        if let Some(caller) = self.callers.get_mut(&handle) {
            self.endpoint.close(&mut caller.link, ending);
            caller.stage = Stage::Closing;
        }
    }

    /// Admits or refuses a stranger whose token has come, or whose time is up.
    fn check_token(&mut self, now: Instant, handle: ConnectionHandle) {
        let Some(Caller { link, stage: Stage::Stranger { since, stream, secret } }) =
            self.callers.get_mut(&handle)
        else {
            return;
        };
        read_secret(link, stream, secret);
        if secret.len() == size_of::<Secret>() {
            match self.issuer.redeem(secret) {
                Ok(player) => self.admit(now, handle, player),
                Err(refusal) => self.hang_up(handle, refusal),
            }
        } else if now - *since > PATIENCE {
            self.hang_up(handle, Ending::Closed);
        }
    }

    fn admit(&mut self, now: Instant, handle: ConnectionHandle, player: u64) {
        if self.players.contains_key(&player) {
            self.close(player, Ending::Replaced);
            self.events.push(ListenerEvent::Disconnected(player, Ending::Replaced));
        }
        if self.players.len() == MAX_PLAYERS {
            self.hang_up(handle, Ending::Full);
        } else if let Some(caller) = self.callers.get_mut(&handle) {
            caller.stage = Stage::Player { player, limit: RateLimit::new(now) };
            self.players.insert(player, handle);
            self.events.push(ListenerEvent::Connected(player));
        }
    }

    /// Takes a connection's datagrams, and then any news of its end. A stranger's datagrams are dropped.
    fn collect(&mut self, now: Instant, handle: ConnectionHandle) {
        let Some(Caller { link, stage }) = self.callers.get_mut(&handle) else { return };
        while let Some(datagram) = link.quic.datagrams().recv() {
            if let Stage::Player { player, limit } = stage {
                match limit.admit(now) {
                    true => self.events.push(ListenerEvent::Datagram(*player, datagram.into())),
                    false => self.endpoint.wire.stats.refused += 1,
                }
            }
        }
        while let Some(event) = link.quic.poll() {
            if let Event::ConnectionLost { reason } = event
                && let Stage::Player { player, .. } = std::mem::replace(stage, Stage::Closing)
            {
                self.players.remove(&player);
                self.events.push(ListenerEvent::Disconnected(player, Ending::of(&reason)));
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        for caller in self.callers.values_mut() {
            self.endpoint.close(&mut caller.link, Ending::Closed);
        }
    }
}

/// Adds to `secret` what has come of it on the connection's one stream.
fn read_secret(link: &mut Link, stream: &mut Option<StreamId>, secret: &mut Vec<u8>) {
    *stream = stream.or_else(|| link.quic.streams().accept(Dir::Uni));
    let Some(id) = *stream else { return };
    let mut stream = link.quic.recv_stream(id);
    let Ok(mut chunks) = stream.read(true) else { return };
    while secret.len() < size_of::<Secret>()
        && let Ok(Some(chunk)) = chunks.next(size_of::<Secret>() - secret.len())
    {
        secret.extend_from_slice(&chunk.bytes);
    }
    _ = chunks.finalize();
}
