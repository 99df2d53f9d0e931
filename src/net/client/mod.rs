//! The player's side: it acts on input at once, and replays when the server disagrees.

mod config;
mod datagrams;
mod error;
mod events;
mod memory;
mod outcome;
mod prediction;
mod roster;
mod stats;

use core::fmt;
use core::time::Duration;

pub use config::ClientConfig;
pub use error::ClientError;
pub use memory::ClientMemory;
pub use stats::ClientStats;

use self::memory::Inbox;
use self::prediction::{MAX_MOVES, Moves, Prediction};
use self::roster::Roster;
use super::clock::Clock;
use crate::game::{Game, MAX_INPUT_LEN, fits};
use crate::geometry::Level;
use crate::math::Pose;
use crate::storage::Storage;
use crate::world::{BodyId, Event, World};
use crate::{InvalidValue, Tick};

/// One player's side of a match.
///
/// It predicts the player's body and those near it, far enough ahead of the server that each input
/// arrives just before its tick. `now` is always the host's time since any fixed moment, which need
/// not be the server's; a time that goes backward counts as standing still.
///
/// ```
/// # use backspin::{game::{Control, Game}, world::BodyBuilder};
/// # struct Marbles;
/// # impl Game for Marbles {
/// #     type Input = i8; type State = (); type Kind = (); type Shared = ();
/// #     fn body(&self, _: &(), _: &(), out: &mut BodyBuilder) { out.sphere(0.5).mass(1.0); }
/// #     fn control(&self, _: &mut Control<Self>, _: &(), _: &mut (), _: i8) {}
/// # }
/// # let (now, level, stick) = (core::time::Duration::ZERO, backspin::geometry::Level::empty(), 0);
/// use backspin::net::{Client, ClientConfig, ClientMemory, MAX_DATAGRAM};
///
/// let mut memory = ClientMemory::<Marbles, 8>::new();
/// let mut client = Client::new_in(Marbles, ClientConfig::new(), &mut memory)?;
///
/// // In each frame, after `client.handle_packet(now, bytes)` for each datagram that came in:
/// client.advance(now, &level, |_tick| stick)?;
/// while let Some(bytes) = client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
///     // Send `bytes` to the server.
/// }
/// for (id, pose) in client.poses(now) {
///     // Draw the body.
/// }
/// assert!(client.stats().bytes_sent > 0 && !client.is_joined());
/// # Ok::<(), backspin::net::ClientError>(())
/// ```
pub struct Client<'a, G: Game> {
    prediction: Prediction<'a, G>,
    /// One for each tick from `reconciled` up to the world's.
    moves: Moves<G::Input>,
    roster: Roster<'a>,
    /// Exactly one.
    inbox: Storage<'a, Inbox>,
    clock: Clock,
    now: Duration,
    session: Option<u16>,
    /// The tick of the snapshot that the prediction starts from.
    reconciled: Option<Tick>,
    has_new_input: bool,
    last_sent: Option<Duration>,
    stats: ClientStats,
}

impl<'a, G: Game> Client<'a, G> {
    /// Takes in what the server has said, replaying at most once, and then predicts the ticks that
    /// are due by `now`. It calls `input` for each of those, and returns how many there were.
    ///
    /// After a stall, ticks whose input could not reach the server in time run on the server's own
    /// guess, without a call. Prediction waits once it is 128 ticks past the last snapshot.
    ///
    /// # Errors
    /// If an input is too long; its tick is then not run. Or if something from the server does not
    /// fit this game; it is skipped, and the client carries on at the next call.
    pub fn advance(
        &mut self,
        now: Duration,
        level: &Level<'_>,
        mut input: impl FnMut(Tick) -> G::Input,
    ) -> Result<u32, ClientError> {
        let due = self.ticks_due(now);
        self.catch_up(level)?;
        for _ in 0..due {
            self.predict(level, Some(checked(input(self.tick()))?));
        }
        Ok(due)
    }

    /// How many inputs [`advance`](Self::advance) would take at `now`. A host with its own fixed
    /// loop calls [`step`](Self::step) this many times, which is nearly always once a tick.
    pub fn ticks_due(&mut self, now: Duration) -> u32 {
        self.now = self.now.max(now);
        let newest = self.inbox[0].snapshots.newest().map(|snapshot| snapshot.tick);
        let (Some(schedule), Some(newest)) = (self.clock.update(self.now), newest) else {
            return 0;
        };
        // In ticks past the newest snapshot, from which the next prediction will start.
        let past = |tick: Tick| tick.since(newest).clamp(0, MAX_MOVES as i32) as u32;
        let predicted = if self.is_joined() { past(self.tick()) } else { 0 };
        past(schedule.target).saturating_sub(predicted.max(past(schedule.first_input)))
    }

    /// As [`advance`](Self::advance), but predicts one tick with `input` whether or not it is due.
    /// Returns false if it could not: before joining, or 128 ticks past the last snapshot.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance).
    pub fn step(
        &mut self,
        now: Duration,
        level: &Level<'_>,
        input: G::Input,
    ) -> Result<bool, ClientError> {
        let input = checked(input)?;
        self.ticks_due(now);
        self.catch_up(level)?;
        Ok(self.predict(level, Some(input)))
    }

    /// Brings the prediction to the first tick that needs input.
    fn catch_up(&mut self, level: &Level<'_>) -> Result<(), ClientError> {
        let newest = self.inbox[0].snapshots.newest();
        self.prediction.events.begin(newest.map_or(self.tick(), |snapshot| snapshot.tick));
        let messages = self.apply_messages();
        let bodies = self.reconcile(level);
        if let Some(schedule) = self.clock.schedule() {
            while schedule.first_input.is_after(self.tick()) && self.predict(level, None) {}
        }
        messages.and(bodies)
    }

    fn apply_messages(&mut self) -> Result<(), ClientError> {
        let mut result = Ok(());
        self.inbox[0].stream.drain(|message| {
            result = result.and(self.roster.apply(message, &mut self.prediction.simulation));
        });
        result
    }

    fn reconcile(&mut self, level: &Level<'_>) -> Result<(), ClientError> {
        let newest = self.inbox[0].snapshots.newest();
        let Some(snapshot) = newest.filter(|newest| Some(newest.tick) != self.reconciled) else {
            return Ok(());
        };
        self.reconciled = Some(snapshot.tick);
        if let Some(comparison) = self.prediction.compare(snapshot, &self.roster, &self.moves) {
            self.stats.count_comparison(self.now, comparison.error);
            if comparison.is_settled {
                self.moves.approve(snapshot.tick - 1);
                return Ok(());
            }
        }
        self.prediction.rewind_and_replay(snapshot, &self.roster, &mut self.moves, level)
    }

    /// Runs one new move, if there is a world to run and room to remember it.
    fn predict(&mut self, level: &Level<'_>, input: Option<G::Input>) -> bool {
        if !self.is_joined() || self.moves.is_full() {
            return false;
        }
        let tick = self.tick();
        self.has_new_input |= input.is_some();
        self.moves.push(tick, input, self.prediction.run(level, input)).is_ok()
    }

    /// Whether prediction has begun.
    pub fn is_joined(&self) -> bool {
        self.reconciled.is_some()
    }

    /// The next tick to be predicted.
    pub fn tick(&self) -> Tick {
        self.world().tick()
    }

    /// The body that this client's inputs drive, once it is being predicted.
    pub fn body(&self) -> Option<BodyId> {
        self.prediction.own.filter(|&id| self.world().index_of(id).is_some())
    }

    /// The predicted bodies, at [`tick`](Self::tick). Take events from [`events`](Self::events),
    /// since the world has only those of its last step.
    pub fn world(&self) -> &World<'a> {
        &self.prediction.simulation.world
    }

    /// Where to draw each known body in the frame at `now`, in id order. A predicted body is at its
    /// latest tick, and any other is where the server last put it. Nothing is interpolated.
    pub fn poses(&self, now: Duration) -> impl Iterator<Item = (BodyId, Pose)> {
        let _ = now;
        self.roster.entries().iter().filter_map(|entry| {
            let predicted = self.world().body(entry.id).ok().map(|body| body.pose());
            Some((entry.id, predicted.or(entry.pose)?))
        })
    }

    /// The events of predicted bodies that the last advance or step found. A replay reports only
    /// those that differ in tick, bodies or kind from all that were reported before.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.prediction.events.new_events()
    }

    /// The game state of a predicted body.
    pub fn state(&self, id: BodyId) -> Option<&G::State> {
        Some(&self.prediction.simulation.actor(self.world().index_of(id)?).state)
    }

    /// The kind of a known body.
    pub fn kind(&self, id: BodyId) -> Option<&G::Kind> {
        self.prediction.simulation.kinds.get(self.roster.get(id)?.kind)
    }

    /// The data of the whole match, as of the last snapshot.
    pub fn shared(&self) -> &G::Shared {
        &self.prediction.simulation.shared
    }

    /// The rules.
    pub fn game(&self) -> &G {
        &self.prediction.simulation.game
    }

    /// The running totals.
    pub fn stats(&self) -> ClientStats {
        ClientStats {
            ping: self.clock.ping(),
            ticks_replayed: self.prediction.ticks_replayed,
            events_dropped: self.prediction.events.dropped,
            ..self.stats
        }
    }
}

fn checked<Input: serde::Serialize>(input: Input) -> Result<Input, InvalidValue> {
    InvalidValue::require(fits(&input, MAX_INPUT_LEN), "input", "at most 32 bytes in postcard")?;
    Ok(input)
}

impl<G: Game> fmt::Debug for Client<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("tick", &self.tick()).finish_non_exhaustive()
    }
}
