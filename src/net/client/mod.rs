//! The player's side: it acts on input at once, and replays when the server disagrees.

mod commands;
mod config;
mod connection;
mod datagrams;
mod drawing;
mod error;
mod events;
mod memory;
mod outcome;
mod overrun;
mod prediction;
mod roster;
mod stats;
mod track;

use core::fmt;
use core::time::Duration;

pub use config::ClientConfig;
pub use error::ClientError;
pub use memory::ClientMemory;
pub use roster::ViewEvent;
pub use stats::ClientStats;

use self::commands::Commands;
use self::connection::Connection;
use self::memory::Inbox;
use self::overrun::Overrun;
use self::prediction::{Moves, Prediction};
use self::roster::Roster;
use super::packet::Command;
use super::{ClientClock, TickTime, Timeline};
use crate::Tick;
use crate::game::{Game, check_input};
use crate::geometry::Level;
use crate::storage::Storage;
use crate::world::{BodyId, Event, World};

/// The input delay follows the round trip only once that is this many ticks past it, so that it does
/// not waver.
const DELAY_HYSTERESIS: f32 = 0.25;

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
    moves: Moves<'a, G::Input>,
    commands: Commands<G::Input>,
    roster: Roster<'a, G::State>,
    /// Exactly one.
    inbox: Storage<'a, Inbox>,
    connection: Connection,
    clock: ClientClock,
    timeline: Timeline,
    now: Duration,
    /// The time of the frame before this one and of this one, with the view time of each.
    frames: [Option<(Duration, TickTime)>; 2],
    /// The input delay that the host chose, and the part of it in use, in ticks.
    wanted_delay: u32,
    input_delay: u32,
    /// The tick of the snapshot that the prediction starts from.
    reconciled: Option<Tick>,
    /// How many of the newest commands no report has carried.
    unsent_inputs: usize,
    /// The first thing that has gone wrong since the last advance.
    fault: Option<ClientError>,
    /// The most part slots that the server has asked for, and that the host has been told of.
    parts_needed: usize,
    parts_reported: usize,
    overrun: Overrun,
    stats: ClientStats,
}

impl<'a, G: Game> Client<'a, G> {
    /// Takes in what the server has said, replaying at most once, and then predicts the ticks that
    /// are due by `now`. It calls `input` for each of those, with the tick on which that input will
    /// act, and returns how many there were.
    ///
    /// After a stall, ticks whose input could not reach the server in time run on the server's own
    /// guess, without a call. Prediction waits once it is as far past the last snapshot as the client
    /// has room for: at least 2 s, or the `MOVES` of a [`ClientMemory`].
    ///
    /// # Errors
    /// If an input is too long; its tick is then not run. Or if something from the server does not
    /// fit this game or this client's memory, or the round trip is too long; the rest of the call
    /// is then done.
    pub fn advance(
        &mut self,
        now: Duration,
        level: &Level<'_>,
        mut input: impl FnMut(Tick) -> G::Input,
    ) -> Result<u32, ClientError> {
        self.connection.level = Some(level.digest());
        let due = self.ticks_due(now);
        self.catch_up(level);
        for _ in 0..due {
            let Some(tick) = self.next_input() else { break };
            let input = input(tick);
            check_input(&input)?;
            self.act(level, tick, input);
        }
        self.take_fault().map_or(Ok(due), Err)
    }

    /// How many inputs [`advance`](Self::advance) would take at `now`. A host with its own fixed
    /// loop calls [`step`](Self::step) this many times, which is nearly always once a tick.
    /// Before the first step it is one, since the client cannot join until it has seen its level.
    pub fn ticks_due(&mut self, now: Duration) -> u32 {
        self.now = self.now.max(now);
        self.connection.wait_until(self.now, &self.inbox[0].mailbox);
        let Some((schedule, next)) = self.clock.update(self.now).zip(self.next_input()) else {
            return self.connection.level.is_none().into();
        };
        let room = self.last_possible_input().map_or(0, |last| (last + 1).since(next));
        schedule.target.since(next).min(room).max(0) as u32
    }

    /// As [`advance`](Self::advance), but takes one `input` whether or not it is due. Returns false
    /// if it could not: while not connected, or while prediction waits for a snapshot.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance).
    pub fn step(
        &mut self,
        now: Duration,
        level: &Level<'_>,
        input: G::Input,
    ) -> Result<bool, ClientError> {
        check_input(&input)?;
        self.connection.level = Some(level.digest());
        self.ticks_due(now);
        self.catch_up(level);
        let tick = self.next_input().inspect(|&tick| self.act(level, tick, input));
        self.take_fault().map_or(Ok(tick.is_some()), Err)
    }

    /// One thing that has gone wrong. A shortage that has to wait its turn is given by a later call.
    fn take_fault(&mut self) -> Option<ClientError> {
        self.fault.take().or_else(|| {
            if self.parts_needed > self.parts_reported {
                self.parts_reported = self.parts_needed;
                let capacity = self.world().part_capacity();
                return Some(ClientError::TooFewParts { needed: self.parts_needed, capacity });
            }
            let limit = Duration::from_secs(self.prediction.move_capacity().into())
                / self.world().config().tick_rate().into();
            self.overrun.take_report(self.now).then_some(ClientError::RoundTripTooLong { limit })
        })
    }

    /// The tick that the next input is for, if one can be taken.
    fn next_input(&self) -> Option<Tick> {
        let (newest, last) = (self.newest_snapshot()?, self.last_possible_input()?);
        let timely = self.clock.schedule().map(|schedule| schedule.first_input);
        let unused = self.commands.newest().map(|newest| newest + 1);
        let unpredicted = self.is_joined().then(|| self.tick());
        // Each is compared with the snapshot, since ticks have no order of their own.
        let past = [timely, unused, unpredicted].into_iter().flatten().map(|it| it.since(newest));
        let next = newest + past.fold(0, i32::max) as u32;
        (self.connection.parting.is_none() && !next.is_after(last)).then_some(next)
    }

    fn last_possible_input(&self) -> Option<Tick> {
        Some(self.newest_snapshot()? + (self.prediction.move_capacity() - 1))
    }

    fn newest_snapshot(&self) -> Option<Tick> {
        self.inbox[0].snapshots.newest().map(|snapshot| snapshot.tick)
    }

    /// Brings the prediction to where the next input finds it.
    fn catch_up(&mut self, level: &Level<'_>) {
        self.note_frame();
        self.prediction.events.begin(self.reconciled.unwrap_or(self.tick()));
        if self.connection.parting.is_some() {
            return;
        }
        // On joining there is no earlier picture to glide from.
        let has_news = self.is_joined() && self.newest_snapshot() != self.reconciled;
        let picture = if has_news { self.picture() } else { <_>::default() };
        self.reconcile(level);
        if let Some(schedule) = self.clock.schedule() {
            self.predict_until(level, schedule.first_input - self.input_delay);
        }
        self.smooth_from(&picture);
    }

    fn note_frame(&mut self) {
        let frame = self.timeline.time(self.now).map(|time| (self.now, time));
        if self.frames[1].is_some_and(|(then, _)| then != self.now) {
            self.frames[0] = self.frames[1];
        }
        self.frames[1] = frame;
    }

    fn reconcile(&mut self, level: &Level<'_>) {
        let newest = self.inbox[0].snapshots.newest();
        let Some(snapshot) = newest.filter(|newest| Some(newest.tick) != self.reconciled) else {
            return;
        };
        self.input_delay = self.fitting_delay();
        let earlier = self.reconciled.replace(snapshot.tick);
        let reach = earlier.unwrap_or(snapshot.tick) + self.prediction.move_capacity();
        // The clock has no schedule if every echo is too old.
        let is_late = self.clock.schedule().is_none_or(|it| it.target.is_after(reach));
        self.overrun.observe(self.now, is_late);
        let mut trusted = snapshot.tick;
        if let Some(comparison) = self.prediction.compare(snapshot, &self.roster, &self.moves) {
            self.stats.count_comparison(self.now, comparison.error);
            if comparison.is_settled {
                self.moves.approve(snapshot.tick - 1);
                return;
            }
            // The prediction went wrong at some time since the snapshot before.
            trusted = comparison.error.and(earlier).unwrap_or(trusted);
        }
        self.prediction.events.undo_after(trusted);
        let replayed =
            self.prediction.rewind_and_replay(snapshot, &self.roster, &mut self.moves, level);
        self.fault = self.fault.or(replayed.err());
    }

    /// A delay beyond the round trip would leave the world behind the snapshots.
    fn fitting_delay(&self) -> u32 {
        let ping = self.clock.ping().as_secs_f32() / self.world().config().dt();
        let [least, most] = [-DELAY_HYSTERESIS, DELAY_HYSTERESIS].map(|edge| (ping + edge) as u32);
        self.input_delay.clamp(least, most).min(self.wanted_delay)
    }

    /// Takes the input for `tick`, which answers what the player saw in the frame before.
    fn act(&mut self, level: &Level<'_>, tick: Tick, input: G::Input) {
        let shown = self.frames[0].or(self.frames[1]).map_or(tick.into(), |(_, time)| time);
        self.commands.push(tick, Command::new(input, tick, shown));
        self.unsent_inputs = self.unsent_inputs.saturating_add(1);
        self.predict_until(level, tick + 1 - self.input_delay);
    }

    /// Runs new moves up to `end`, while there is a world to run and room to remember them.
    fn predict_until(&mut self, level: &Level<'_>, end: Tick) {
        while self.is_joined() && !self.moves.is_full() && end.is_after(self.tick()) {
            let (tick, input) = (self.tick(), self.commands.input_for(self.tick()));
            if self.moves.push(tick, input, self.prediction.run(level, input)).is_err() {
                break;
            }
        }
    }

    /// Whether prediction has begun.
    pub fn is_joined(&self) -> bool {
        self.reconciled.is_some()
    }

    /// The next tick to be predicted.
    pub fn tick(&self) -> Tick {
        self.world().tick()
    }

    /// The body that this client's inputs drive, once it is being predicted. There is none until the
    /// server has called [`assign`](super::Server::assign).
    pub fn body(&self) -> Option<BodyId> {
        self.prediction.own.filter(|&id| self.world().index_of(id).is_some())
    }

    /// The predicted bodies, at [`tick`](Self::tick). Take events from [`events`](Self::events),
    /// since the world has only those of its last step.
    pub fn world(&self) -> &World<'a> {
        &self.prediction.simulation.world
    }

    /// The events of predicted bodies that the last advance or step found. A replay does not repeat
    /// one that was reported before, even if a correction has moved it by up to 150 ms.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.prediction.events.new_events()
    }

    /// The game state of a predicted body, or the newest [redacted](Game::redact) state of one that
    /// is only seen.
    pub fn state(&self, id: BodyId) -> Option<&G::State> {
        self.prediction.simulation.state(id).or_else(|| self.reported_state(id))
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
            jitter: self.clock.jitter(),
            loss: self.connection.updates.loss,
            interpolation_delay: self.timeline.delay(),
            ticks_ahead: self.moves.len() as u32,
            ticks_replayed: self.prediction.ticks_replayed,
            events_dropped: self.prediction.events.dropped,
            undelivered_messages: self.inbox[0].mailbox.outgoing.message_count(),
            ..self.stats
        }
    }
}

impl<G: Game> fmt::Debug for Client<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("tick", &self.tick()).finish_non_exhaustive()
    }
}
