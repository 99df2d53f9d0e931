//! Where a server's memory comes from.

use core::fmt;
use core::ops::Range;
use core::time::Duration;

use super::neighbours::Neighbours;
use super::past::{Past, Trail};
use super::peer::Peer;
use super::ruling::FormerBody;
use super::transmit::Outbox;
use super::view::{KnownBody, KnownKind, Rank};
use super::{Server, ServerConfig, ServerError};

use crate::game::{Actor, Game, KindSlot, Kinds, Simulation, check_shared};
use crate::interest::{Interest, InterestMemory, InterestStats};
use crate::net::{Capacity, ServerClock};
use crate::storage::{Source, Storage};
use crate::world::{BACKLOG_PER_BODY, Event, World, WorldMemory};

/// All the memory of a [`Server`], for a host without a heap. It holds `BODIES` bodies of `KINDS`
/// different kinds, and `PEERS` peers that each know the nearest `VISIBLE` bodies. Compounds and
/// movers take `PARTS` slots between them.
///
/// It is large, about 59 kB a peer. [`new`](Self::new) is `const`, so that it can be a static.
pub struct ServerMemory<
    G: Game,
    const BODIES: usize,
    const PEERS: usize,
    const VISIBLE: usize = BODIES,
    const KINDS: usize = BODIES,
    const PARTS: usize = 0,
> {
    world: WorldMemory<BODIES, PARTS>,
    actors: [Option<Actor<G>>; BODIES],
    kinds: [KindSlot<G::Kind>; KINDS],
    ranks: [Rank; BODIES],
    neighbours: [Neighbours; BODIES],
    trails: [Trail; BODIES],
    interest: InterestMemory<BODIES, PEERS, VISIBLE>,
    backlog: [[Option<Event>; BACKLOG_PER_BODY]; BODIES],
    peers: [Peer<G::Input>; PEERS],
    former_bodies: [FormerBody<G>; PEERS],
    outboxes: [Outbox; PEERS],
    known_bodies: [[KnownBody; VISIBLE]; PEERS],
    known_kinds: [[KnownKind; VISIBLE]; PEERS],
}

impl<
    G: Game,
    const BODIES: usize,
    const PEERS: usize,
    const VISIBLE: usize,
    const KINDS: usize,
    const PARTS: usize,
> ServerMemory<G, BODIES, PEERS, VISIBLE, KINDS, PARTS>
{
    /// Unused memory.
    pub const fn new() -> Self {
        Self {
            world: WorldMemory::new(),
            actors: [const { None }; BODIES],
            kinds: [KindSlot::EMPTY; KINDS],
            ranks: [Rank::EMPTY; BODIES],
            neighbours: [Neighbours::NONE; BODIES],
            trails: [Trail::EMPTY; BODIES],
            interest: InterestMemory::new(),
            backlog: [[None; BACKLOG_PER_BODY]; BODIES],
            peers: [Peer::FREE; PEERS],
            former_bodies: [const { None }; PEERS],
            outboxes: [Outbox::EMPTY; PEERS],
            known_bodies: [[KnownBody::EMPTY; VISIBLE]; PEERS],
            known_kinds: [[KnownKind::EMPTY; VISIBLE]; PEERS],
        }
    }
}

impl<
    G: Game,
    const BODIES: usize,
    const PEERS: usize,
    const VISIBLE: usize,
    const KINDS: usize,
    const PARTS: usize,
> Default for ServerMemory<G, BODIES, PEERS, VISIBLE, KINDS, PARTS>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<
    G: Game,
    const BODIES: usize,
    const PEERS: usize,
    const VISIBLE: usize,
    const KINDS: usize,
    const PARTS: usize,
> fmt::Debug for ServerMemory<G, BODIES, PEERS, VISIBLE, KINDS, PARTS>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerMemory").finish_non_exhaustive()
    }
}

/// What replication needs beside the simulation.
pub(super) struct Tables<'a, G: Game> {
    pub(super) peers: Storage<'a, Peer<G::Input>>,
    /// One for each peer.
    pub(super) former_bodies: Storage<'a, FormerBody<G>>,
    pub(super) outboxes: Storage<'a, Outbox>,
    /// Each peer has this many of `known_bodies` and of `known_kinds`.
    visible: usize,
    pub(super) known_bodies: Storage<'a, KnownBody>,
    pub(super) known_kinds: Storage<'a, KnownKind>,
    /// Scratch, one for each body, shared by all peers.
    pub(super) ranks: Storage<'a, Rank>,
    pub(super) neighbours: Storage<'a, Neighbours>,
    pub(super) past: Past<'a>,
    pub(super) interest: Interest<'a>,
}

impl<G: Game> Tables<'_, G> {
    /// Which of `known_bodies` and `known_kinds` belong to the peer at `index`.
    pub(super) fn share_of(&self, index: usize) -> Range<usize> {
        index * self.visible..(index + 1) * self.visible
    }

    /// The index of a peer that `is_wanted`. The search goes on from `turn` and leaves it there, so
    /// that going through all such peers takes linear time.
    pub(super) fn next_peer(
        &mut self,
        turn: &mut usize,
        mut is_wanted: impl FnMut(&mut Peer<G::Input>) -> bool,
    ) -> Option<usize> {
        let mut in_turn = (*turn..self.peers.len()).chain(0..*turn);
        *turn =
            in_turn.find(|&it| self.peers[it].id.is_some() && is_wanted(&mut self.peers[it]))?;
        Some(*turn)
    }
}

#[cfg(feature = "alloc")]
impl<G: Game> Server<'static, G> {
    /// A server with an empty world and no peers. It allocates now, and never again.
    ///
    /// # Errors
    /// If a setting is out of range, the default `Shared` is too long, or there is no memory.
    pub fn new(game: G, config: ServerConfig, capacity: Capacity) -> Result<Self, ServerError> {
        Self::from_source(game, config, capacity, &mut crate::storage::Heap)
    }
}

impl<'a, G: Game> Server<'a, G> {
    /// A server with an empty world and no peers, in `memory`, whose old contents are dropped.
    ///
    /// # Errors
    /// If a setting is out of range, or the default `Shared` is too long.
    pub fn new_in<
        const BODIES: usize,
        const PEERS: usize,
        const VISIBLE: usize,
        const KINDS: usize,
        const PARTS: usize,
    >(
        game: G,
        config: ServerConfig,
        memory: &'a mut ServerMemory<G, BODIES, PEERS, VISIBLE, KINDS, PARTS>,
    ) -> Result<Self, ServerError> {
        let mut world = World::new_in(config.world, &mut memory.world)?;
        world.set_backlog(Storage::Borrowed(memory.backlog.as_flattened_mut()));
        memory.peers.iter_mut().for_each(|peer| peer.id = None);
        let tables = Tables {
            peers: Storage::Borrowed(&mut memory.peers),
            former_bodies: Storage::Borrowed(&mut memory.former_bodies),
            outboxes: Storage::Borrowed(&mut memory.outboxes),
            visible: VISIBLE,
            known_bodies: Storage::Borrowed(memory.known_bodies.as_flattened_mut()),
            known_kinds: Storage::Borrowed(memory.known_kinds.as_flattened_mut()),
            ranks: Storage::Borrowed(&mut memory.ranks),
            neighbours: Storage::Borrowed(&mut memory.neighbours),
            past: Past::new(Storage::Borrowed(&mut memory.trails)),
            interest: Interest::new_in(config.interest, &mut memory.interest)
                .map_err(ServerError::of_interest)?,
        };
        let actors = Storage::Borrowed(&mut memory.actors);
        let kinds = Kinds::new(Storage::Borrowed(&mut memory.kinds));
        Self::assemble(&config, Simulation::new(game, world, actors, kinds), tables)
    }

    /// A server with an empty world and no peers, in memory from a lender.
    ///
    /// # Errors
    /// If a setting is out of range, the default `Shared` is too long, or the lender has no room.
    pub fn new_from(
        game: G,
        config: ServerConfig,
        capacity: Capacity,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, ServerError> {
        Self::from_source(game, config, capacity, lender)
    }

    fn from_source(
        game: G,
        config: ServerConfig,
        capacity: Capacity,
        source: &mut impl Source<'a>,
    ) -> Result<Self, ServerError> {
        use ServerError::OutOfMemory;
        let mut simulation = Simulation::from_source(game, config.world, capacity, source)?;
        let backlog = source.take(BACKLOG_PER_BODY * capacity.bodies, || None);
        simulation.world.set_backlog(backlog.ok_or(OutOfMemory)?);
        let visible = capacity.visible.min(capacity.bodies);
        let known = visible.saturating_mul(capacity.peers);
        let tables = Tables {
            peers: source.take(capacity.peers, || Peer::FREE).ok_or(OutOfMemory)?,
            former_bodies: source.take(capacity.peers, || None).ok_or(OutOfMemory)?,
            outboxes: source.take(capacity.peers, || Outbox::EMPTY).ok_or(OutOfMemory)?,
            visible,
            known_bodies: source.take(known, || KnownBody::EMPTY).ok_or(OutOfMemory)?,
            known_kinds: source.take(known, || KnownKind::EMPTY).ok_or(OutOfMemory)?,
            ranks: source.take(capacity.bodies, || Rank::EMPTY).ok_or(OutOfMemory)?,
            neighbours: source.take(capacity.bodies, || Neighbours::NONE).ok_or(OutOfMemory)?,
            past: Past::new(source.take(capacity.bodies, || Trail::EMPTY).ok_or(OutOfMemory)?),
            interest: Interest::from_source(
                config.interest,
                capacity.bodies,
                capacity.peers,
                visible,
                source,
            )
            .map_err(ServerError::of_interest)?,
        };
        Self::assemble(&config, simulation, tables)
    }

    /// What it has room for, to give a recorder or a playback the same.
    pub fn capacity(&self) -> Capacity {
        let Simulation { world, kinds, .. } = &self.simulation;
        Capacity {
            bodies: world.capacity(),
            peers: self.tables.peers.len(),
            visible: self.tables.visible,
            kinds: kinds.capacity(),
            parts: world.part_capacity(),
        }
    }

    fn assemble(
        config: &ServerConfig,
        mut simulation: Simulation<'a, G>,
        tables: Tables<'a, G>,
    ) -> Result<Self, ServerError> {
        config.check()?;
        if simulation.world.capacity() > 0 {
            Capacity::check_room(tables.visible, simulation.kinds.capacity())?;
        }
        check_shared(&simulation.shared)?;
        simulation.world.set_tick(config.first_tick);
        Ok(Self {
            simulation,
            tables,
            config: *config,
            clock: ServerClock::new(config.world.tick_rate())?,
            now: Duration::ZERO,
            level: None,
            ticks_since_snapshot: 0,
            has_unpublished_ticks: false,
            has_unwritten_snapshots: false,
            are_neighbours_fresh: false,
            interest_stats: InterestStats::default(),
            next_to_poll: 0,
            next_event: 0,
            next_message: 0,
            peers_added: 0,
            next_id: Some(0),
            recorder: None,
            self_check: None,
        })
    }
}
