//! A listener's players as the peers of a server.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use backspin::game::Game;
use backspin::net::{Disconnect, MAX_DATAGRAM, PeerId, Server, ServerEvent};
use backspin::world::BodyId;

use crate::{Ending, Listener, ListenerEvent};

/// A player's arrival or departure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GatewayEvent {
    /// The player's client has passed backspin's handshake. Give it a body with [`Server::assign`], unless it had one
    /// [reserved](Gateway::reserve).
    Joined {
        /// The number that its token was issued for.
        player: u64,
        /// Its peer, until it has left.
        peer: PeerId,
    },
    /// A player who had joined is gone, and its peer has been removed.
    Left {
        /// The number that its token was issued for.
        player: u64,
        /// The body that it had, which is still in the world.
        body: Option<BodyId>,
        /// [`Disconnect::Restarted`] if the player has connected again.
        cause: Disconnect,
    },
}

/// Gives each player of a [`Listener`] a peer of a [`Server`], and carries their datagrams.
///
/// It adds and removes the peers, and takes over [`Server::poll_event`]. In each frame call [`deliver`](Self::deliver),
/// [`Server::advance`], [`transmit`](Self::transmit), [`Server::poll_message`] and [`poll_event`](Self::poll_event), in
/// that order.
pub struct Gateway {
    listener: Listener,
    /// The peer of each player that is connected or expected.
    peers: HashMap<u64, PeerId>,
    guests: HashMap<PeerId, Guest>,
    /// Peers whose connections have ended. Each stays until the events are polled, so that its last messages can be read.
    lost: VecDeque<(PeerId, Disconnect)>,
    /// Players who connected in the last frame. They get their peers after that frame's losses have made room.
    arrivals: Vec<u64>,
}

struct Guest {
    player: u64,
    has_joined: bool,
}

impl Gateway {
    /// A gateway with no players yet.
    pub fn new(listener: Listener) -> Self {
        Self {
            listener,
            peers: HashMap::new(),
            guests: HashMap::new(),
            lost: VecDeque::new(),
            arrivals: Vec::new(),
        }
    }

    /// The listener, for its address and its tokens.
    pub fn listener(&self) -> &Listener {
        &self.listener
    }

    /// The player that a peer serves.
    pub fn player_of(&self, peer: PeerId) -> Option<u64> {
        Some(self.guests.get(&peer)?.player)
    }

    /// Keeps an existing peer for `player`, such as one of a server that has been [restored](Server::restore). If the
    /// player does not come before the server's timeout, that is reported as [`GatewayEvent::Left`].
    pub fn reserve(&mut self, player: u64, peer: PeerId) {
        self.peers.insert(player, peer);
        self.guests.insert(peer, Guest { player, has_joined: true });
    }

    /// Admits the players who have connected, and hands `server` the datagrams that have come.
    pub fn deliver<G: Game>(&mut self, server: &mut Server<'_, G>, now: Duration) {
        std::mem::take(&mut self.arrivals)
            .into_iter()
            .for_each(|player| self.admit(server, player));
        for event in self.listener.receive() {
            match event {
                ListenerEvent::Connected(player) => self.arrivals.push(player),
                ListenerEvent::Datagram(player, datagram) => {
                    if let Some(&peer) = self.peers.get(&player) {
                        // One that is refused changes nothing, and a client that cannot join is told why.
                        _ = server.handle_packet(now, peer, &datagram);
                    }
                }
                ListenerEvent::Disconnected(player, ending) => {
                    self.arrivals.retain(|&arrival| arrival != player);
                    self.lost
                        .extend(self.peers.remove(&player).map(|peer| (peer, cause_of(ending))));
                }
            }
        }
    }

    /// Sends all that `server` has to send.
    pub fn transmit<G: Game>(&mut self, server: &mut Server<'_, G>) {
        let mut buffer = [0; MAX_DATAGRAM];
        while let Some((peer, datagram)) = server.poll_transmit(&mut buffer) {
            if let Some(player) = self.player_served_by(peer) {
                _ = self.listener.send(player, datagram);
            }
        }
    }

    /// The next arrival or departure. Call it until it returns `None`.
    pub fn poll_event<G: Game>(&mut self, server: &mut Server<'_, G>) -> Option<GatewayEvent> {
        loop {
            // Losses go first, so that a player who has connected again leaves before joining.
            let lost =
                self.lost.pop_front().map(|(peer, cause)| ServerEvent::Disconnected(peer, cause));
            let event = match lost.or_else(|| server.poll_event())? {
                ServerEvent::Connected(peer) => self.guests.get_mut(&peer).map(|guest| {
                    guest.has_joined = true;
                    GatewayEvent::Joined { player: guest.player, peer }
                }),
                ServerEvent::Disconnected(peer, cause) => self.remove(server, peer, cause),
                _ => None,
            };
            if event.is_some() {
                return event;
            }
        }
    }

    /// Drops a player at once for want of room, with no event. To part in order, call [`Server::disconnect`].
    pub fn turn_away<G: Game>(&mut self, server: &mut Server<'_, G>, peer: PeerId) {
        if let Some(player) = self.player_served_by(peer) {
            self.listener.close(player, Ending::Full);
        }
        self.remove(server, peer, Disconnect::ByServer);
    }

    /// Closes every connection, with no event. Call it before this gateway serves another server, whose peers are not these.
    pub fn close_all(&mut self) {
        let players = self.peers.drain().map(|(player, _)| player).chain(self.arrivals.drain(..));
        players.for_each(|player| self.listener.close(player, Ending::Closed));
        self.guests.clear();
        self.lost.clear();
    }

    fn admit<G: Game>(&mut self, server: &mut Server<'_, G>, player: u64) {
        if self.peers.contains_key(&player) {
            return;
        }
        match server.add_peer() {
            Ok(peer) => {
                self.peers.insert(player, peer);
                self.guests.insert(peer, Guest { player, has_joined: false });
            }
            Err(_) => self.listener.close(player, Ending::Full),
        }
    }

    /// Nobody, if the peer's connection has ended.
    fn player_served_by(&self, peer: PeerId) -> Option<u64> {
        self.player_of(peer).filter(|player| self.peers.get(player) == Some(&peer))
    }

    fn remove<G: Game>(
        &mut self,
        server: &mut Server<'_, G>,
        peer: PeerId,
        cause: Disconnect,
    ) -> Option<GatewayEvent> {
        if let Some(player) = self.player_served_by(peer) {
            self.peers.remove(&player);
            self.listener.close(player, Ending::Closed);
        }
        let (guest, body) = (self.guests.remove(&peer), server.body_of(peer));
        // The host may have removed it already.
        _ = server.remove_peer(peer);
        guest.filter(|it| it.has_joined).map(|it| GatewayEvent::Left {
            player: it.player,
            body,
            cause,
        })
    }
}

fn cause_of(ending: Ending) -> Disconnect {
    match ending {
        Ending::Replaced => Disconnect::Restarted,
        Ending::TimedOut | Ending::Broken => Disconnect::TimedOut,
        _ => Disconnect::ByClient,
    }
}
