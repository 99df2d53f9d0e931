//! The authority: it steps the world with one input for each player, and tells each what happened.

mod config;
mod edits;
mod error;
mod inputs;
mod islands;
mod memory;
mod peer;
mod selection;
mod transmit;
mod view;

use core::fmt;
use core::time::Duration;

pub use config::ServerConfig;
pub use error::ServerError;
pub use memory::ServerMemory;
pub use peer::{PeerId, PeerStats};

use self::memory::Tables;
use self::peer::Peer;
use self::view::KnownKind;
use super::PacketError;
use super::clock::Pacer;
use super::packet::Upward;
use crate::Tick;
use crate::game::{Feed, Game, Simulation};
use crate::geometry::Level;
use crate::world::{BodyId, World};

/// The authoritative side of a match.
///
/// It takes only inputs from clients, one for each tick. `now` is always the host's time since any
/// fixed moment; a time that goes backward counts as standing still.
///
/// ```
/// # use backspin::{game::{Control, Game}, world::BodyBuilder};
/// # struct Marbles;
/// # impl Game for Marbles {
/// #     type Input = (); type State = (); type Kind = (); type Shared = ();
/// #     fn body(&self, _: &(), _: &(), out: &mut BodyBuilder) { out.sphere(0.5).mass(1.0); }
/// #     fn control(&self, _: &mut Control<Self>, _: &(), _: &mut (), _: ()) {}
/// # }
/// use backspin::net::{MAX_DATAGRAM, Server, ServerConfig, ServerMemory};
/// use backspin::{dynamics::Motion, geometry::Level, math::Vec3};
/// use core::time::Duration;
///
/// let mut memory = ServerMemory::<Marbles, 8, 2>::new();
/// let mut server = Server::new_in(Marbles, ServerConfig::new(), &mut memory)?;
/// let peer = server.add_peer()?;
/// let marble = server.spawn((), (), Motion::at(Vec3::Y))?;
/// server.assign(peer, Some(marble))?;
///
/// for now in [0, 100].map(Duration::from_millis) {
///     // Call `server.handle_packet(now, peer, bytes)` for each datagram that came in.
///     server.advance(now, &Level::empty());
///     while let Some((peer, bytes)) = server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
///         // Send `bytes` to `peer`.
///     }
/// }
/// assert_eq!(server.tick().0, 6);
/// # Ok::<(), backspin::net::ServerError>(())
/// ```
pub struct Server<'a, G: Game> {
    simulation: Simulation<'a, G>,
    tables: Tables<'a, G::Input>,
    pacer: Pacer,
    now: Duration,
    snapshot_interval: u32,
    ticks_since_snapshot: u32,
    are_islands_fresh: bool,
    next_to_poll: usize,
    peers_added: u64,
    next_id: Option<u32>,
}

impl<'a, G: Game> Server<'a, G> {
    /// Admits a connection that the host's transport has accepted. Each peer serves one
    /// [`Client`](super::Client) for its life: a client that starts again needs a new peer.
    ///
    /// # Errors
    /// If every peer slot is in use.
    pub fn add_peer(&mut self) -> Result<PeerId, ServerError> {
        let free = self.tables.peers.iter().position(|peer| peer.id.is_none());
        let id = PeerId { index: free.ok_or(ServerError::TooManyPeers)?, serial: self.peers_added };
        self.peers_added += 1;
        self.tables.peers[id.index].open(id);
        let share = self.tables.share_of(id.index);
        self.tables.known_kinds[share].fill(KnownKind::EMPTY);
        Ok(id)
    }

    /// Ends a connection. The peer's body stays, and gets no input.
    ///
    /// # Errors
    /// If there is no such peer.
    pub fn remove_peer(&mut self, peer: PeerId) -> Result<(), ServerError> {
        self.assign(peer, None)?;
        self.tables.peers[peer.index].id = None;
        Ok(())
    }

    /// Takes in a datagram from `peer`. One that is late or repeated is accepted, and does no harm.
    ///
    /// # Errors
    /// If the datagram is refused, which changes nothing.
    pub fn handle_packet(
        &mut self,
        now: Duration,
        peer: PeerId,
        datagram: &[u8],
    ) -> Result<(), PacketError> {
        let tick = self.tick();
        let sender = self.peer(peer).or(Err(PacketError::UnknownPeer))?;
        let packet = Upward::read(datagram)?;
        sender.check(&packet, tick)?;

        self.now = self.now.max(now);
        let sender = &mut self.tables.peers[peer.index];
        sender.accept(&packet, tick, self.pacer.time(self.now, tick));
        sender.stats.bytes_received += datagram.len() as u64;
        sender.stats.last_heard = Some(self.now);
        Ok(())
    }

    /// Runs the ticks that are due by `now`, and returns how many. The clock starts at the first
    /// `now` that the server is given. At most a quarter of a second is made up; the rest is lost.
    pub fn advance(&mut self, now: Duration, level: &Level<'_>) -> u32 {
        self.advance_with(now, level, |_| {})
    }

    /// As [`advance`](Self::advance), calling `after_tick` after each tick: the place to read the
    /// world's events, make edits and give AIs their next inputs.
    pub fn advance_with(
        &mut self,
        now: Duration,
        level: &Level<'_>,
        mut after_tick: impl FnMut(&mut Self),
    ) -> u32 {
        self.now = self.now.max(now);
        let due = self.pacer.ticks_due(self.now, self.tick());
        for _ in 0..due {
            self.run_tick(level);
            after_tick(self);
        }
        due
    }

    /// Runs exactly one tick, for a host whose own fixed loop runs at the tick rate.
    pub fn step(&mut self, now: Duration, level: &Level<'_>) {
        self.now = self.now.max(now);
        self.run_tick(level);
        self.pacer.align(self.now, self.tick());
    }

    fn run_tick(&mut self, level: &Level<'_>) {
        self.feed_inputs();
        self.edit().tick(level);
        self.schedule_datagrams();
    }

    fn feed_inputs(&mut self) {
        let tick = self.tick();
        for peer in self.tables.peers.iter_mut().filter(|peer| peer.id.is_some()) {
            let body = peer.body.and_then(|id| self.simulation.world.index_of(id));
            if let (Some(input), Some(index)) = (peer.take_input(tick), body) {
                self.simulation.actor_mut(index).feed = Some(Feed { input, tick });
            }
        }
    }

    fn schedule_datagrams(&mut self) {
        self.ticks_since_snapshot = (self.ticks_since_snapshot + 1) % self.snapshot_interval;
        for peer in self.tables.peers.iter_mut() {
            peer.is_snapshot_due |= self.ticks_since_snapshot == 0;
            peer.may_stream = true;
        }
    }

    /// The true world, with the events of the last tick.
    pub fn world(&self) -> &World<'a> {
        &self.simulation.world
    }

    /// The next tick to be run.
    pub fn tick(&self) -> Tick {
        self.simulation.world.tick()
    }

    /// The rules.
    pub fn game(&self) -> &G {
        &self.simulation.game
    }

    /// The data of the whole match.
    pub fn shared(&self) -> &G::Shared {
        &self.simulation.shared
    }

    /// A body's game state.
    ///
    /// # Errors
    /// If there is no such body.
    pub fn state(&self, id: BodyId) -> Result<&G::State, ServerError> {
        Ok(&self.simulation.actor(self.simulation.index_of(id)?).state)
    }

    /// A body's kind.
    ///
    /// # Errors
    /// If there is no such body.
    pub fn kind(&self, id: BodyId) -> Result<&G::Kind, ServerError> {
        Ok(self.simulation.kind_at(self.simulation.index_of(id)?))
    }

    /// A hash of the world, every game state and the shared data. It is the same on every platform.
    pub fn digest(&self) -> u64 {
        self.simulation.digest()
    }

    /// How often the rules left a state that was too long or gave an invalid body, and the change
    /// was undone. Anything but zero is a fault in the game.
    pub fn undone_changes(&self) -> u64 {
        self.simulation.undone_changes()
    }

    /// The body that a peer drives.
    ///
    /// # Errors
    /// If there is no such peer.
    pub fn body_of(&self, peer: PeerId) -> Result<Option<BodyId>, ServerError> {
        Ok(self.peer(peer)?.body)
    }

    /// A peer's running totals.
    ///
    /// # Errors
    /// If there is no such peer.
    pub fn peer_stats(&self, peer: PeerId) -> Result<PeerStats, ServerError> {
        Ok(self.peer(peer)?.stats)
    }

    fn peer(&self, id: PeerId) -> Result<&Peer<G::Input>, ServerError> {
        let slot = self.tables.peers.get(id.index);
        slot.filter(|peer| peer.id == Some(id)).ok_or(ServerError::UnknownPeer)
    }
}

impl<G: Game> fmt::Debug for Server<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("tick", &self.tick()).finish_non_exhaustive()
    }
}
