//! Where a client's memory comes from.

use core::fmt;
use core::time::Duration;

use super::events::{EVENT_SLOTS, EventLog};
use super::outcome::Outcome;
use super::prediction::{MAX_MOVES, Moves, Prediction};
use super::roster::{Entry, Roster};
use super::{Client, ClientConfig, ClientError, ClientStats};
use crate::game::{Actor, Game, KindSlot, Kinds, Simulation};
use crate::net::channel::Receiver;
use crate::net::clock::Clock;
use crate::net::snapshot::{History, MAX_PREDICTED};
use crate::storage::Storage;
use crate::world::{BodySlot, Event, PartSlot, World, WorldError};

/// What has come from the server and awaits the next advance.
pub(super) struct Inbox {
    pub(super) stream: Receiver,
    pub(super) snapshots: History,
}

impl Inbox {
    const EMPTY: Self = Self { stream: Receiver::NEW, snapshots: History::NEW };
}

/// All the memory of a [`Client`], for a host without a heap. It knows `VISIBLE` bodies of `KINDS`
/// different kinds. The compounds and movers that it predicts take `PARTS` slots between them.
///
/// It is large, about 190 kB. [`new`](Self::new) is `const`, so that it can be a static.
pub struct ClientMemory<
    G: Game,
    const VISIBLE: usize,
    const KINDS: usize = VISIBLE,
    const PARTS: usize = 0,
> {
    bodies: [BodySlot; MAX_PREDICTED],
    parts: [PartSlot; PARTS],
    actors: [Option<Actor<G>>; MAX_PREDICTED],
    kinds: [KindSlot<G::Kind>; KINDS],
    roster: [Entry; VISIBLE],
    outcomes: [Outcome; MAX_MOVES],
    events: [Option<Event>; EVENT_SLOTS],
    inbox: [Inbox; 1],
}

impl<G: Game, const VISIBLE: usize, const KINDS: usize, const PARTS: usize>
    ClientMemory<G, VISIBLE, KINDS, PARTS>
{
    /// Unused memory.
    pub const fn new() -> Self {
        Self {
            bodies: [BodySlot::EMPTY; MAX_PREDICTED],
            parts: [PartSlot::EMPTY; PARTS],
            actors: [const { None }; MAX_PREDICTED],
            kinds: [KindSlot::EMPTY; KINDS],
            roster: [Entry::EMPTY; VISIBLE],
            outcomes: [Outcome::EMPTY; MAX_MOVES],
            events: [None; EVENT_SLOTS],
            inbox: [Inbox::EMPTY],
        }
    }
}

impl<G: Game, const VISIBLE: usize, const KINDS: usize, const PARTS: usize> Default
    for ClientMemory<G, VISIBLE, KINDS, PARTS>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game, const VISIBLE: usize, const KINDS: usize, const PARTS: usize> fmt::Debug
    for ClientMemory<G, VISIBLE, KINDS, PARTS>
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
        fn allocate<T>(count: usize, empty: fn() -> T) -> Result<Storage<'static, T>, ClientError> {
            Storage::allocate(count, empty).ok_or(ClientError::OutOfMemory)
        }
        let world =
            World::with_parts(config.world, MAX_PREDICTED, capacity.parts).map_err(refusal)?;
        let kinds = Kinds::new(allocate(capacity.kinds, || KindSlot::EMPTY)?);
        let prediction = Prediction::new(
            Simulation::new(game, world, allocate(MAX_PREDICTED, || None)?, kinds),
            EventLog::new(allocate(EVENT_SLOTS, || None)?),
            allocate(MAX_MOVES, || Outcome::EMPTY)?,
        );
        let roster = Roster::new(allocate(capacity.visible, || Entry::EMPTY)?);
        Self::assemble(&config, prediction, roster, allocate(1, || Inbox::EMPTY)?)
    }
}

impl<'a, G: Game> Client<'a, G> {
    /// A client that has not yet joined, in `memory`, whose old contents are dropped.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn new_in<const VISIBLE: usize, const KINDS: usize, const PARTS: usize>(
        game: G,
        config: ClientConfig,
        memory: &'a mut ClientMemory<G, VISIBLE, KINDS, PARTS>,
    ) -> Result<Self, ClientError> {
        let world = World::with_parts_in(config.world, &mut memory.bodies, &mut memory.parts)
            .map_err(refusal)?;
        let kinds = Kinds::new(Storage::Borrowed(&mut memory.kinds));
        let prediction = Prediction::new(
            Simulation::new(game, world, Storage::Borrowed(&mut memory.actors), kinds),
            EventLog::new(Storage::Borrowed(&mut memory.events)),
            Storage::Borrowed(&mut memory.outcomes),
        );
        let roster = Roster::new(Storage::Borrowed(&mut memory.roster));
        let [inbox] = &mut memory.inbox;
        inbox.stream.reset();
        inbox.snapshots.clear();
        Self::assemble(&config, prediction, roster, Storage::Borrowed(&mut memory.inbox))
    }

    fn assemble(
        config: &ClientConfig,
        prediction: Prediction<'a, G>,
        roster: Roster<'a>,
        inbox: Storage<'a, Inbox>,
    ) -> Result<Self, ClientError> {
        Ok(Self {
            prediction,
            moves: Moves::new(),
            roster,
            inbox,
            clock: Clock::new(config.world.tick_rate().into(), config.input_margin()?),
            now: Duration::ZERO,
            session: None,
            reconciled: None,
            has_new_input: false,
            last_sent: None,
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
