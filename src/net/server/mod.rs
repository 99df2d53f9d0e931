//! The authority: it steps the world with one input for each player, and tells each what happened.

mod audience;
mod batch;
mod births;
mod config;
mod connections;
mod doors;
mod edits;
mod ended;
mod error;
mod event;
mod event_ring;
mod forecast;
mod framing;
mod graves;
mod history;
mod journal;
mod known_body;
mod membership;
mod memory;
mod moment;
mod notices;
mod past;
mod peer;
mod peer_histories;
mod peer_id;
mod pending_events;
mod publish;
mod recording;
mod rewind;
mod ruling;
mod saved;
mod saving;
mod seen;
mod selection;
mod session;
mod sight;
mod snapshot;
mod table;
mod tables;
mod touched;
mod transmit;
mod view;
mod workers;

use core::fmt;
use core::time::Duration;

use self::peer::Peer;
use super::ServerClock;
use crate::Tick;
use crate::game::{Game, LastInput, Simulation};
use crate::geometry::Level;
use crate::math::WorldPose;
use crate::replay::{Recorder, SelfCheck};
use crate::world::{BodyId, Shown, World, WorldError, between_ticks};
use batch::Spread;
use ended::EndedBody;
use tables::Tables;

pub use config::ServerConfig;
pub use error::ServerError;
pub use event::ServerEvent;
pub use memory::ServerMemory;
pub use peer::PeerStats;
pub use peer_id::PeerId;
pub use rewind::Rewind;
pub use saved::SavedServer;
pub use workers::{Job, Workers};

/// The authoritative side of a match.
///
/// It takes only inputs from clients, one for each tick. `now` is always the host's time since any
/// fixed moment; a time that goes backward counts as standing still.
///
/// A question about a body or a peer that is not there gives `None` or nothing, as on a
/// [`Client`](super::Client). A change to one gives an error.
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
    tables: Tables<'a, G>,
    config: ServerConfig,
    clock: ServerClock,
    now: Duration,
    /// The digests of the level that was last given, and of the one before.
    levels: Option<[u64; 2]>,
    ticks_since_snapshot: u32,
    has_unpublished_ticks: bool,
    workers: Option<(&'a dyn Workers, Spread<G>)>,
    /// Where each search of the peers goes on from.
    next_to_poll: usize,
    next_event: usize,
    next_message: usize,
    peers_added: u64,
    next_id: BodyId,
    /// The [salt](Self::salt) of the server whose match it has restored.
    saved_salt: u64,
    recorder: Option<Recorder<'a>>,
    self_check: Option<SelfCheck<'a>>,
}

impl<'a, G: Game> Server<'a, G> {
    /// Runs the ticks that are due by `now`, and returns how many. The clock starts at the first
    /// `now` that the server is given. At most a quarter of a second is made up; the rest is lost.
    ///
    /// The [`world`](Self::world)'s events are then those of all these ticks, and none if there were
    /// none. `Stayed` comes for the last tick only. [`kind`](Self::kind), [`state`](Self::state) and
    /// [`spawner_of`](Self::spawner_of) still answer for the bodies that have ended in those ticks. If the events would
    /// pass four for each body of the capacity, or the ends one, the remaining ticks wait for the next call, so that
    /// nothing is lost.
    ///
    /// To change the map, give another `level`. Each client [waits](super::Client::awaited_level) until it has that.
    pub fn advance(&mut self, now: Duration, level: &Level<'_>) -> u32 {
        self.begin_call(now, level);
        let mut ticks = 0;
        while self.is_tick_due() && self.has_room_for_ends() && self.simulation.world.keep_events()
        {
            self.run_tick(level);
            ticks += 1;
        }
        self.publish(level);
        ticks
    }

    /// As [`advance`](Self::advance), one tick at a time: it runs the next tick if that is due by
    /// `now`, and returns whether it did. Call it until it returns false, which prepares the
    /// snapshots. Between calls, read the world's events, make edits and give AIs their inputs.
    ///
    /// ```
    /// # use backspin::{dynamics::Motion, game::Game, geometry::Level, math::Vec3};
    /// # use backspin::{net::{Server, ServerError}, world::BodyId};
    /// # fn frame<G: Game>(server: &mut Server<G>, now: core::time::Duration, level: &Level, ball: BodyId)
    /// # -> Result<(), ServerError> {
    /// while server.step_if_due(now, level) {
    ///     if server.world().body(ball)?.position().y < -10.0 {
    ///         server.teleport(ball, Motion::at(Vec3::Y))?;
    ///     }
    /// }
    /// # Ok(())
    /// # }
    /// ```
    #[must_use = "no snapshot is sent until it has returned false"]
    pub fn step_if_due(&mut self, now: Duration, level: &Level<'_>) -> bool {
        self.begin_call(now, level);
        let is_due = self.is_tick_due();
        if is_due {
            self.run_tick(level);
        } else {
            self.publish(level);
        }
        is_due
    }

    /// Runs exactly one tick, for a host whose own fixed loop runs at the tick rate.
    pub fn step(&mut self, now: Duration, level: &Level<'_>) {
        self.begin_call(now, level);
        self.run_tick(level);
        self.publish(level);
        self.clock.align(self.now, self.tick());
    }

    fn begin_call(&mut self, now: Duration, level: &Level<'_>) {
        self.now = self.now.max(now);
        self.simulation.world.forget_events();
        self.tables.ended.clear();
        let [present, _] = *self.levels.get_or_insert([level.digest(); 2]);
        if present != level.digest() {
            self.levels = Some([level.digest(), present]);
            // No frame spans two levels, and a restart names the new one.
            for peer in self.tables.peers.iter_mut() {
                (peer.framing.tick, peer.stats.is_loading) = (None, true);
            }
        }
    }

    fn is_tick_due(&mut self) -> bool {
        self.clock.ticks_due(self.now, self.tick()) > 0
    }

    /// Whether it can remember the bodies that end as the next tick begins.
    fn has_room_for_ends(&self) -> bool {
        let (room, next) = (self.tables.ended.room(), |start| self.simulation.next_ended(start));
        room >= self.world().len()
            || core::iter::successors(next(0), |&index| next(index + 1)).nth(room).is_none()
    }

    fn run_tick(&mut self, level: &Level<'_>) {
        self.note_level(level);
        let mut index = 0;
        while let Some(ended) = self.simulation.next_ended(index) {
            let actor = self.simulation.actor(ended);
            self.tables.ended.push(EndedBody {
                id: self.simulation.world.body_at(ended).id(),
                kind: self.simulation.kinds.serial(actor.kind) as u32,
                state: actor.state.clone(),
                spawner: self.tables.journal.entries[ended].history.parent,
            });
            self.take_out(ended, true);
            index = ended;
        }
        self.feed_inputs();
        self.tables.past.begin_tick(self.simulation.world.bodies());
        self.simulate(level);
        self.tables.journal.end_tick(&self.simulation);
        self.tables.note_events(&self.simulation.world);
        self.tend_peers();
        self.has_unpublished_ticks = true;
    }

    fn feed_inputs(&mut self) {
        let tick = self.tick();
        for peer in self.tables.peers.iter_mut().filter(|peer| peer.is_connected()) {
            let body = peer.body.and_then(|id| self.simulation.world.index_of(id));
            if let (Some(input), Some(index)) = (peer.take_input(tick), body) {
                self.simulation.actor_mut(index).last_input = Some(LastInput { input, tick });
            }
        }
    }

    /// Where to draw every body in the frame at `now`, in id order: between its last two ticks.
    ///
    /// It serves a player on the server itself, who needs no peer and no client. Give that player's
    /// body its input with [`set_input`](Self::set_input), and it acts on the very next tick.
    pub fn poses(&self, now: Duration) -> impl Iterator<Item = (BodyId, WorldPose)> {
        let time = self.clock.clone().time(self.now.max(now), self.tick());
        let fraction = time.ticks_since(self.tick().into());
        self.world().bodies().enumerate().map(move |(index, body)| {
            (
                body.id(),
                between_ticks(
                    self.tables.past.sample_rings[index].previous,
                    Shown::of(body),
                    fraction,
                )
                .pose,
            )
        })
    }

    /// The true world. Its events are those of the last call to [`advance`](Self::advance),
    /// [`step_if_due`](Self::step_if_due) or [`step`](Self::step), so each is read once.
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

    /// A body's game state, if there is such a body or it ended in the ticks that were just run.
    pub fn state(&self, id: BodyId) -> Option<&G::State> {
        self.simulation.state(id).or_else(|| Some(&self.tables.ended.get(id)?.state))
    }

    /// A body's kind, if there is such a body or it ended in the ticks that were just run.
    pub fn kind(&self, id: BodyId) -> Option<&G::Kind> {
        let of_ended = || self.simulation.kinds.with_serial(self.tables.ended.get(id)?.kind);
        self.simulation.kind(id).or_else(of_ended)
    }

    /// The body whose rules spawned this one, which may since have gone. It says whose shot has hit.
    pub fn spawner_of(&self, id: BodyId) -> Option<BodyId> {
        match self.world().index_of(id) {
            Some(index) => self.tables.journal.entries[index].history.parent,
            None => self.tables.ended.get(id)?.spawner,
        }
    }

    /// A hash of the world, every game state and the shared data. It is the same on every platform.
    pub fn digest(&self) -> u64 {
        self.simulation.digest()
    }

    /// How often the rules left a state that was too long or gave an invalid body, and the change
    /// was undone. It also counts each snapshot that left out a state, because [`Game::redact`] made
    /// that too long. Anything but zero is a fault in the game.
    pub fn undone_changes(&self) -> u64 {
        self.simulation.undone.count
    }

    /// The body of the latest of the [`undone_changes`](Self::undone_changes), and what was wrong.
    pub fn last_undone_change(&self) -> Option<(BodyId, WorldError)> {
        self.simulation.undone.last
    }

    /// Every peer that has been added or restored and not removed, in the order of their indices.
    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.tables.peers.iter().filter_map(|peer| peer.id)
    }

    /// The body that a peer drives, if there is such a peer and it has one.
    pub fn body_of(&self, peer: PeerId) -> Option<BodyId> {
        self.peer(peer).ok()?.body
    }

    /// The peer that drives a body, if any does.
    pub fn peer_of(&self, id: BodyId) -> Option<PeerId> {
        self.tables.peers.iter().filter(|peer| peer.body == Some(id)).find_map(|peer| peer.id)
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
