//! Where a client's memory comes from.

use core::fmt;
use core::time::Duration;

use super::commands::Commands;
use super::connection::Connection;
use super::events::{EVENT_SLOTS, EventLog, Logged};
use super::outcome::Outcome;
use super::overrun::Overrun;
use super::prediction::{MoveSlot, Moves, Prediction};
use super::roster::{Roster, Row};
use super::track::Track;
use super::{Client, ClientConfig, ClientError, ClientStats};
use crate::InvalidValue;
use crate::game::{Actor, Game, KindSlot, Kinds, Simulation};
use crate::net::channel::Receiver;
use crate::net::mailbox::Mailbox;
use crate::net::snapshot::{History, MAX_PREDICTED};
use crate::net::{ClientClock, Smoother, Timeline};
use crate::storage::{Source, Storage};
use crate::world::{World, WorldError, WorldMemory};

/// A client that sizes its own memory can predict this many seconds, and at least this many ticks.
const PREDICTED_SECONDS: usize = 2;
const LEAST_MOVES: usize = 128;

/// The large buffers of the connection.
pub(super) struct Inbox {
    pub(super) roster: Receiver,
    pub(super) mailbox: Mailbox,
    pub(super) snapshots: History,
}

impl Inbox {
    const EMPTY: Self =
        Self { roster: Receiver::NEW, mailbox: Mailbox::NEW, snapshots: History::NEW };
}

/// All the memory of a [`Client`], for a host without a heap. It knows `VISIBLE` bodies of `KINDS`
/// different kinds. The compounds and movers that it predicts take `PARTS` slots between them.
///
/// It predicts up to `MOVES` ticks past a snapshot, at about 630 bytes each. That is a power of two
/// from 32 to 1,024. Twice the tick rate, which [`Client::new_from`] takes, covers a round trip of
/// well over a second.
///
/// It is large, about 235 kB and 700 bytes a body. [`new`](Self::new) is `const`, so that it can
/// be a static.
pub struct ClientMemory<
    G: Game,
    const VISIBLE: usize,
    const KINDS: usize = VISIBLE,
    const PARTS: usize = 0,
    const MOVES: usize = 128,
> {
    world: WorldMemory<MAX_PREDICTED, PARTS>,
    actors: [Option<Actor<G>>; MAX_PREDICTED],
    kinds: [KindSlot<G::Kind>; KINDS],
    rows: [Row; VISIBLE],
    tracks: [Track<G::State>; VISIBLE],
    moves: [MoveSlot<G::Input>; MOVES],
    outcomes: [Outcome; MOVES],
    events: [Option<Logged>; EVENT_SLOTS],
    inbox: [Inbox; 1],
}

impl<G: Game, const VISIBLE: usize, const KINDS: usize, const PARTS: usize, const MOVES: usize>
    ClientMemory<G, VISIBLE, KINDS, PARTS, MOVES>
{
    /// Unused memory.
    pub const fn new() -> Self {
        Self {
            world: WorldMemory::new(),
            actors: [const { None }; MAX_PREDICTED],
            kinds: [KindSlot::EMPTY; KINDS],
            rows: [Row::EMPTY; VISIBLE],
            tracks: [Track::EMPTY; VISIBLE],
            moves: [None; MOVES],
            outcomes: [Outcome::EMPTY; MOVES],
            events: [None; EVENT_SLOTS],
            inbox: [Inbox::EMPTY],
        }
    }
}

impl<G: Game, const VISIBLE: usize, const KINDS: usize, const PARTS: usize, const MOVES: usize>
    Default for ClientMemory<G, VISIBLE, KINDS, PARTS, MOVES>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game, const VISIBLE: usize, const KINDS: usize, const PARTS: usize, const MOVES: usize>
    fmt::Debug for ClientMemory<G, VISIBLE, KINDS, PARTS, MOVES>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientMemory").finish_non_exhaustive()
    }
}

#[cfg(feature = "alloc")]
impl<G: Game> Client<'static, G> {
    /// A client that has not yet joined. It allocates now, and never again.
    ///
    /// # Errors
    /// If a setting is out of range, or there is no memory.
    pub fn new(
        game: G,
        config: ClientConfig,
        capacity: crate::net::Capacity,
    ) -> Result<Self, ClientError> {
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
    >(
        game: G,
        config: ClientConfig,
        memory: &'a mut ClientMemory<G, VISIBLE, KINDS, PARTS, MOVES>,
    ) -> Result<Self, ClientError> {
        let is_usable = MOVES.is_power_of_two() && (32..=1024).contains(&MOVES);
        InvalidValue::require(is_usable, "MOVES", "a power of two from 32 to 1,024")?;
        let world = World::new_in(config.world, &mut memory.world).map_err(refusal)?;
        let kinds = Kinds::new(Storage::Borrowed(&mut memory.kinds));
        let prediction = Prediction::new(
            Simulation::new(game, world, Storage::Borrowed(&mut memory.actors), kinds),
            EventLog::new(Storage::Borrowed(&mut memory.events), config.world.tick_rate()),
            Storage::Borrowed(&mut memory.outcomes),
        );
        let roster = Roster::new(
            Storage::Borrowed(&mut memory.rows),
            Storage::Borrowed(&mut memory.tracks),
            Smoother::new(config.smoothing),
        );
        let [inbox] = &mut memory.inbox;
        inbox.roster.reset();
        inbox.mailbox.reset();
        inbox.snapshots.clear();
        let moves = Moves::new_in(Storage::Borrowed(&mut memory.moves));
        Self::assemble(&config, prediction, moves, roster, Storage::Borrowed(&mut memory.inbox))
    }

    /// A client that has not yet joined, in memory from a lender.
    ///
    /// # Errors
    /// If a setting is out of range, or the lender has no room.
    pub fn new_from(
        game: G,
        config: ClientConfig,
        capacity: crate::net::Capacity,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, ClientError> {
        Self::from_source(game, config, capacity, lender)
    }

    fn from_source(
        game: G,
        config: ClientConfig,
        capacity: crate::net::Capacity,
        source: &mut impl Source<'a>,
    ) -> Result<Self, ClientError> {
        use ClientError::OutOfMemory;
        let simulation = Simulation::from_source(
            game,
            config.world,
            capacity.with_bodies(MAX_PREDICTED),
            source,
        );
        let moves = PREDICTED_SECONDS * usize::from(config.world.tick_rate());
        let moves = moves.next_power_of_two().max(LEAST_MOVES);
        let prediction = Prediction::new(
            simulation.map_err(refusal)?,
            EventLog::new(
                source.take(EVENT_SLOTS, || None).ok_or(OutOfMemory)?,
                config.world.tick_rate(),
            ),
            source.take(moves, || Outcome::EMPTY).ok_or(OutOfMemory)?,
        );
        let roster = Roster::new(
            source.take(capacity.visible, || Row::EMPTY).ok_or(OutOfMemory)?,
            source.take(capacity.visible, || Track::EMPTY).ok_or(OutOfMemory)?,
            Smoother::new(config.smoothing),
        );
        Self::assemble(
            &config,
            prediction,
            Moves::new_in(source.take(moves, || None).ok_or(OutOfMemory)?),
            roster,
            source.take(1, || Inbox::EMPTY).ok_or(OutOfMemory)?,
        )
    }

    fn assemble(
        config: &ClientConfig,
        prediction: Prediction<'a, G>,
        moves: Moves<'a, G::Input>,
        roster: Roster<'a, G::State>,
        inbox: Storage<'a, Inbox>,
    ) -> Result<Self, ClientError> {
        config.check()?;
        crate::net::Capacity::check_room(
            roster.capacity(),
            prediction.simulation.kinds.capacity(),
        )?;
        Ok(Self {
            prediction,
            moves,
            commands: Commands::NEW,
            roster,
            inbox,
            connection: Connection::new(config.timeout),
            clock: ClientClock::new(config.world.tick_rate(), config.input_margin)?,
            timeline: Timeline::new(config.world.tick_rate())?,
            now: Duration::ZERO,
            frames: [None; 2],
            wanted_delay: config.input_delay,
            input_delay: 0,
            reconciled: None,
            unsent_inputs: 0,
            fault: None,
            parts_needed: 0,
            parts_reported: 0,
            overrun: Overrun::default(),
            stats: ClientStats::default(),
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
