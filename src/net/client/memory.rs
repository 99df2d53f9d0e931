//! Where a client's memory comes from.

use core::fmt;

use super::allowance::Allowance;
use super::confirmed::Confirmed;
use super::connection::{Connection, Inbox};
use super::desync::Audit;
use super::events::{EVENTS_PER_BODY, EventLog, Logged};
use super::known_bodies::{KnownBodies, Row};
use super::marks::{Mark, Marks};
use super::members::{Member, Members};
use super::overrun::Overrun;
use super::pace::Pace;
use super::prediction::{MoveSlot, Moves, Prediction};
use super::track::Track;
use super::{Client, ClientConfig, ClientError, ClientStats};
use crate::game::{Actor, Game, KindSlot, Kinds, Population, Simulation};
use crate::math::Position;
use crate::net::replication::kinds::KindBytes;
use crate::net::transport::commands::Commands;
use crate::net::{Capacity, Smoother};
use crate::storage::{Source, Storage};
use crate::world::{BodyId, World, WorldError, WorldMemory};
use crate::{InvalidValue, Tick};

/// A client that sizes its own memory can predict this many seconds, and at least this many ticks.
const PREDICTED_SECONDS: usize = 2;
const LEAST_MOVES: usize = 128;

/// All the memory of a [`Client`], for a host without a heap. It knows `VISIBLE` bodies of `KINDS`
/// different kinds, and predicts `PREDICTED` of them. The compounds and movers among those take `PARTS`
/// slots between them.
///
/// It predicts up to `MOVES` ticks past a snapshot. That is a power of two from 32 to 1,024. Twice the
/// tick rate, which [`Client::new_from`] takes, covers a round trip of well over a second.
///
/// It is large: about 120 kB, 800 bytes for each visible body, and 13.5 kB for each predicted one.
/// [`new`](Self::new) is `const`, so that it can be a static.
pub struct ClientMemory<
    G: Game,
    const VISIBLE: usize,
    const KINDS: usize = VISIBLE,
    const PARTS: usize = 0,
    const MOVES: usize = 128,
    const PREDICTED: usize = VISIBLE,
> {
    /// The confirmed world, the predicted one, and the two with which moves are replayed.
    worlds: [WorldMemory<PREDICTED, PARTS>; 4],
    actors: [[Option<Actor<G>>; PREDICTED]; 4],
    members: [Member<G::Input>; PREDICTED],
    places: [usize; PREDICTED],
    suspects: [(BodyId, Tick); PREDICTED],
    events: [[Logged; EVENTS_PER_BODY]; PREDICTED],
    marks: [[Mark; PREDICTED]; MOVES],
    origins: [Position; MOVES],
    moves: [MoveSlot<G::Input>; MOVES],
    kinds: [KindSlot<G::Kind>; KINDS],
    kind_bytes: [KindBytes; 1],
    rows: [Row; VISIBLE],
    tracks: [Track<G::State>; VISIBLE],
    inbox: [Inbox; 1],
}

impl<G: Game, const V: usize, const K: usize, const P: usize, const M: usize, const N: usize>
    ClientMemory<G, V, K, P, M, N>
{
    /// Unused memory.
    pub const fn new() -> Self {
        Self {
            worlds: [const { WorldMemory::new() }; 4],
            actors: [const { [const { None }; N] }; 4],
            members: [Member::NEW; N],
            places: [0; N],
            suspects: [(BodyId(0), Tick(0)); N],
            events: [[Logged::EMPTY; EVENTS_PER_BODY]; N],
            marks: [[Mark::ABSENT; N]; M],
            origins: [Position::ORIGIN; M],
            moves: [None; M],
            kinds: [KindSlot::EMPTY; K],
            kind_bytes: [KindBytes::new()],
            rows: [Row::EMPTY; V],
            tracks: [Track::EMPTY; V],
            inbox: [Inbox::EMPTY],
        }
    }
}

impl<G: Game, const V: usize, const K: usize, const P: usize, const M: usize, const N: usize>
    Default for ClientMemory<G, V, K, P, M, N>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game, const V: usize, const K: usize, const P: usize, const M: usize, const N: usize>
    fmt::Debug for ClientMemory<G, V, K, P, M, N>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientMemory").finish_non_exhaustive()
    }
}

/// The parts of a client that hold its memory.
struct Parts<'a, G: Game> {
    confirmed: Confirmed<'a, G>,
    prediction: Prediction<'a, G>,
    events: Storage<'a, Logged>,
    known_bodies: KnownBodies<'a, G::State>,
    inbox: Storage<'a, Inbox>,
}

#[cfg(feature = "alloc")]
impl<G: Game> Client<'static, G> {
    /// A client that has not yet joined. It allocates now, and never again.
    ///
    /// # Errors
    /// If a setting is out of range, or there is no memory.
    pub fn new(game: G, config: ClientConfig, capacity: Capacity) -> Result<Self, ClientError> {
        Self::from_source(game, config, capacity, &mut crate::storage::Heap)
    }
}

impl<'a, G: Game> Client<'a, G> {
    /// A client that has not yet joined, in `memory`, whose old contents are dropped.
    ///
    /// # Errors
    /// If a setting or `MOVES` is out of range.
    pub fn new_in<
        const VISIBLE: usize,
        const KINDS: usize,
        const PARTS: usize,
        const MOVES: usize,
        const PREDICTED: usize,
    >(
        game: G,
        config: ClientConfig,
        memory: &'a mut ClientMemory<G, VISIBLE, KINDS, PARTS, MOVES, PREDICTED>,
    ) -> Result<Self, ClientError> {
        let is_usable = MOVES.is_power_of_two() && (32..=1024).contains(&MOVES);
        InvalidValue::require(is_usable, "MOVES", "a power of two from 32 to 1,024")?;
        use Storage::Borrowed;
        let mut actors = memory.actors.iter_mut();
        let [confirmed, predicted, replay, parked] = memory.worlds.each_mut().map(|world| {
            let (world, actors) = (World::new_in(config.world, world), actors.next());
            world
                .map_err(refusal)
                .map(|world| Population::new(world, Borrowed(actors.map_or(&mut [], |it| it))))
        });
        let [inbox] = &mut memory.inbox;
        inbox.frames.reset();
        inbox.mailbox.reset();
        inbox.forecast.1.clear();
        let simulation =
            Simulation::new(game, confirmed?, Kinds::new(Borrowed(&mut memory.kinds)))?;
        let parts = Parts {
            confirmed: Confirmed::new(simulation, Audit::new(Borrowed(&mut memory.suspects))),
            prediction: Prediction::new(
                [predicted?, replay?, parked?],
                Allowance::new(config.replay_rate, config.world.tick_rate()),
                Members::new(Borrowed(&mut memory.members), Borrowed(&mut memory.places)),
                Marks::new(
                    Borrowed(memory.marks.as_flattened_mut()),
                    Borrowed(&mut memory.origins),
                ),
                Moves::new_in(Borrowed(&mut memory.moves)),
            ),
            events: Borrowed(memory.events.as_flattened_mut()),
            known_bodies: KnownBodies::new(
                Borrowed(&mut memory.rows),
                Borrowed(&mut memory.tracks),
                Borrowed(&mut memory.kind_bytes),
                Smoother::new(config.smoothing),
            ),
            inbox: Borrowed(&mut memory.inbox),
        };
        Self::assemble(&config, parts)
    }

    /// A client that has not yet joined, in memory from a lender.
    ///
    /// # Errors
    /// If a setting is out of range, or the lender has no room.
    pub fn new_from(
        game: G,
        config: ClientConfig,
        capacity: Capacity,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, ClientError> {
        Self::from_source(game, config, capacity, lender)
    }

    fn from_source(
        game: G,
        config: ClientConfig,
        capacity: Capacity,
        source: &mut impl Source<'a>,
    ) -> Result<Self, ClientError> {
        let capacity = capacity.with_bodies(capacity.predicted.min(capacity.visible));
        let simulation =
            Simulation::from_source(game, config.world, capacity, source).map_err(refusal)?;
        let mut population =
            || Population::from_source(config.world, capacity, source).map_err(refusal);
        let populations = [population()?, population()?, population()?];
        let parts = Parts::take((simulation, populations), &config, capacity.visible, source);
        Self::assemble(&config, parts.ok_or(ClientError::OutOfMemory)?)
    }

    fn assemble(config: &ClientConfig, parts: Parts<'a, G>) -> Result<Self, ClientError> {
        let Parts { confirmed, prediction, events, known_bodies, inbox } = parts;
        config.check()?;
        Capacity::check_room(known_bodies.capacity(), confirmed.simulation.kinds.capacity())?;
        let can_predict = confirmed.simulation.world.capacity() > 0;
        InvalidValue::require(can_predict, "the capacity for predicted bodies", "at least 1")?;
        Ok(Self {
            confirmed,
            prediction,
            events: EventLog::new(events, config.world.tick_rate()),
            known_bodies,
            commands: Commands::NEW,
            inbox,
            connection: Connection::new(config.timeout, config.max_datagram),
            levels: Default::default(),
            pace: Pace::new(config)?,
            has_rewound: false,
            fault: None,
            parts_needed: 0,
            parts_reported: 0,
            overrun: Overrun::default(),
            stats: ClientStats::default(),
        })
    }
}

impl<'a, G: Game> Parts<'a, G> {
    fn take(
        (simulation, populations): (Simulation<'a, G>, [Population<'a, G>; 3]),
        config: &ClientConfig,
        visible: usize,
        source: &mut impl Source<'a>,
    ) -> Option<Self> {
        let predicted = simulation.world.capacity();
        let moves = PREDICTED_SECONDS * usize::from(config.world.tick_rate());
        let moves = moves.next_power_of_two().max(LEAST_MOVES);
        Some(Self {
            confirmed: Confirmed::new(
                simulation,
                Audit::new(source.take(predicted, Default::default)?),
            ),
            prediction: Prediction::new(
                populations,
                Allowance::new(config.replay_rate, config.world.tick_rate()),
                Members::new(
                    source.take(predicted, || Member::NEW)?,
                    source.take(predicted, || 0)?,
                ),
                Marks::new(
                    source.take(moves * predicted, || Mark::ABSENT)?,
                    source.take(moves, || Position::ORIGIN)?,
                ),
                Moves::new_in(source.take(moves, || None)?),
            ),
            events: source.take(EVENTS_PER_BODY * predicted, || Logged::EMPTY)?,
            known_bodies: KnownBodies::new(
                source.take(visible, || Row::EMPTY)?,
                source.take(visible, || Track::EMPTY)?,
                source.take(1, KindBytes::new)?,
                Smoother::new(config.smoothing),
            ),
            inbox: source.take(1, || Inbox::EMPTY)?,
        })
    }
}

/// An empty world is refused only for its settings or for lack of memory.
fn refusal(cause: WorldError) -> ClientError {
    match cause {
        WorldError::Invalid(cause) => ClientError::Invalid(cause),
        _ => ClientError::OutOfMemory,
    }
}
