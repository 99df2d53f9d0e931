//! Where a server's memory comes from.

use core::fmt;
use core::time::Duration;

use super::ended::{EndedBodies, EndedBody};
use super::event_ring::EVENTS_PER_BODY;
use super::graves::Graves;
use super::journal::{Entry, Journal, SharedChange, TICKS};
use super::known_body::KnownBody;
use super::past::{BodyPast, Past};
use super::peer::Peer;
use super::ruling::FormerBody;
use super::table::BodyTable;
use super::tables::Tables;
use super::workers::MAX_THREADS;
use super::{Server, ServerConfig, ServerError};
use crate::InvalidValue;
use crate::game::{
    Actor, Game, KindSlot, Kinds, MAX_INPUT_LEN, MAX_SHARED_LEN, Population, Simulation,
    check_encoding, check_input, check_shared,
};
use crate::interest::{Interest, InterestMemory, Pair};
use crate::net::replication::kinds::KnownKind;
use crate::net::replication::rank::Rank;
use crate::net::{Capacity, ServerClock};
use crate::storage::{Source, Storage};
use crate::world::{BACKLOG_PER_BODY, BodyId, Event, World, WorldMemory};

/// All the memory of a [`Server`], for a host without a heap. It holds `BODIES` bodies of `KINDS`
/// different kinds, and `PEERS` peers that each know the nearest `VISIBLE` bodies. Compounds and
/// movers take `PARTS` slots between them.
///
/// It is large, about 89 kB a peer and 6 kB a body. [`new`](Self::new) is `const`, so that it can be a static.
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
    ranks: [Rank; VISIBLE],
    queue: [u32; VISIBLE],
    sample_rings: [BodyPast; BODIES],
    sample_ring_slots: [u32; BODIES],
    entries: [Entry<G::Input>; BODIES],
    entry_slots: [u32; BODIES],
    events: [[Option<Event>; EVENTS_PER_BODY]; BODIES],
    shared: [SharedChange; TICKS],
    interest: InterestMemory<BODIES, PEERS, VISIBLE>,
    backlog: [[Option<Event>; BACKLOG_PER_BODY]; BODIES],
    peers: [Peer<G::Input>; PEERS],
    former_bodies: [FormerBody<G>; PEERS],
    graves: [Graves; PEERS],
    ended: [Option<EndedBody<G>>; BODIES],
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
            ranks: [Rank::EMPTY; VISIBLE],
            queue: [0; VISIBLE],
            sample_rings: [BodyPast::EMPTY; BODIES],
            sample_ring_slots: [0; BODIES],
            entries: [Entry::EMPTY; BODIES],
            entry_slots: [0; BODIES],
            events: [[None; EVENTS_PER_BODY]; BODIES],
            shared: [SharedChange::NONE; TICKS],
            interest: InterestMemory::new(),
            backlog: [[None; BACKLOG_PER_BODY]; BODIES],
            peers: [Peer::FREE; PEERS],
            former_bodies: [const { None }; PEERS],
            graves: [Graves::NONE; PEERS],
            ended: [const { None }; BODIES],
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

#[cfg(feature = "alloc")]
impl<G: Game> Server<'static, G> {
    /// A server with an empty world and no peers. It allocates now, and never again.
    ///
    /// # Errors
    /// If a setting is out of range, the default `Shared` or `Input` cannot be sent, or there is no memory.
    pub fn new(game: G, config: ServerConfig, capacity: Capacity) -> Result<Self, ServerError> {
        Self::from_source(game, config, capacity, &mut crate::storage::Heap)
    }
}

impl<'a, G: Game> Server<'a, G> {
    /// A server with an empty world and no peers, in `memory`, whose old contents are dropped.
    ///
    /// # Errors
    /// If a setting is out of range, or the default `Shared` or `Input` cannot be sent.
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
            graves: Storage::Borrowed(&mut memory.graves),
            ended: EndedBodies::new(Storage::Borrowed(&mut memory.ended)),
            visible: VISIBLE,
            known_bodies: Storage::Borrowed(memory.known_bodies.as_flattened_mut()),
            known_kinds: Storage::Borrowed(memory.known_kinds.as_flattened_mut()),
            ranks: Storage::Borrowed(&mut memory.ranks),
            threads: 1,
            queues: Storage::Borrowed(&mut memory.queue),
            candidates: Storage::Borrowed(&mut []),
            journal: Journal::new(
                BodyTable::new(
                    Storage::Borrowed(&mut memory.entries),
                    Storage::Borrowed(&mut memory.entry_slots),
                ),
                Storage::Borrowed(memory.events.as_flattened_mut()),
                Storage::Borrowed(&mut memory.shared),
                config.first_tick,
            ),
            past: Past::new(BodyTable::new(
                Storage::Borrowed(&mut memory.sample_rings),
                Storage::Borrowed(&mut memory.sample_ring_slots),
            )),
            interest: Interest::new_in(config.interest, &mut memory.interest)
                .map_err(ServerError::of_interest)?,
        };
        let actors = Storage::Borrowed(&mut memory.actors);
        let kinds = Kinds::new(Storage::Borrowed(&mut memory.kinds));
        Self::assemble(
            &config,
            Simulation::new(game, Population::new(world, actors), kinds)?,
            tables,
        )
    }

    /// A server with an empty world and no peers, in memory from a lender.
    ///
    /// # Errors
    /// If a setting is out of range, the default `Shared` or `Input` cannot be sent, or the lender has no room.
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
        let Capacity { bodies, threads, .. } = capacity;
        InvalidValue::require((1..=MAX_THREADS).contains(&threads), "threads", "from 1 to 64")?;
        let mut simulation = Simulation::from_source(game, config.world, capacity, source)?;
        let backlog = source.take(BACKLOG_PER_BODY * capacity.bodies, || None);
        simulation.world.set_backlog(backlog.ok_or(OutOfMemory)?);
        let visible = capacity.visible.min(capacity.bodies);
        let known = visible.saturating_mul(capacity.peers);
        let tables = Tables {
            peers: source.take(capacity.peers, || Peer::FREE).ok_or(OutOfMemory)?,
            former_bodies: source.take(capacity.peers, || None).ok_or(OutOfMemory)?,
            graves: source.take(capacity.peers, || Graves::NONE).ok_or(OutOfMemory)?,
            ended: EndedBodies::new(source.take(bodies, || None).ok_or(OutOfMemory)?),
            visible,
            known_bodies: source.take(known, || KnownBody::EMPTY).ok_or(OutOfMemory)?,
            known_kinds: source.take(known, || KnownKind::EMPTY).ok_or(OutOfMemory)?,
            threads,
            ranks: source.take(threads * visible, || Rank::EMPTY).ok_or(OutOfMemory)?,
            queues: source.take(threads * visible, || 0).ok_or(OutOfMemory)?,
            candidates: source
                .take((threads - 1) * bodies.max(1), || Pair::UNTESTED)
                .ok_or(OutOfMemory)?,
            journal: Journal::new(
                BodyTable::from_source(bodies, || Entry::EMPTY, source).ok_or(OutOfMemory)?,
                source.take(EVENTS_PER_BODY * bodies, || None).ok_or(OutOfMemory)?,
                source.take(TICKS, || SharedChange::NONE).ok_or(OutOfMemory)?,
                config.first_tick,
            ),
            past: Past::new(
                BodyTable::from_source(bodies, || BodyPast::EMPTY, source).ok_or(OutOfMemory)?,
            ),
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
        let (world, kinds) = (self.world(), &self.simulation.kinds);
        Capacity {
            bodies: world.capacity(),
            peers: self.tables.peers.len(),
            visible: self.tables.visible,
            threads: self.tables.threads,
            kinds: kinds.capacity(),
            parts: world.part_capacity(),
            ..Capacity::new()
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
        let allowance =
            Capacity::new().with_parts(simulation.world.part_capacity()).long_kind_bytes();
        let kinds = &simulation.kinds;
        kinds.in_use().try_for_each(|(_, kind)| kinds.check_allowance(kind, allowance))?;
        check_shared(&simulation.shared)?;
        check_encoding::<_, MAX_SHARED_LEN>(&simulation.shared, "shared data")?;
        check_input(&G::Input::default())?;
        check_encoding::<_, MAX_INPUT_LEN>(&G::Input::default(), "input")?;
        simulation.world.set_tick(config.first_tick);
        simulation.body_limit = simulation.world.capacity();
        Ok(Self {
            simulation,
            tables,
            config: *config,
            clock: ServerClock::new(config.world.tick_rate())?,
            now: Duration::ZERO,
            levels: None,
            ticks_since_snapshot: 0,
            has_unpublished_ticks: false,
            workers: None,
            next_to_poll: 0,
            next_event: 0,
            next_message: 0,
            peers_added: 0,
            next_id: BodyId(0),
            saved_salt: 0,
            recorder: None,
            self_check: None,
        })
    }
}
