//! The player's side: it acts on input at once, and replays when the server disagrees.

mod allowance;
mod births;
mod config;
mod confirmed;
mod connection;
mod datagrams;
mod desync;
mod drawing;
mod error;
mod events;
mod forecast;
mod known_bodies;
mod levels;
mod marks;
mod members;
mod memory;
mod messages;
mod notices;
mod overrun;
mod pace;
mod prediction;
mod rebase;
mod replay;
mod stats;
mod track;
mod tracker;

use core::fmt;
use core::time::Duration;

use self::confirmed::{Confirmed, Followers};
use self::connection::Connection;
use self::events::EventLog;
use self::known_bodies::KnownBodies;
use self::levels::LevelCheck;
use self::overrun::Overrun;
use self::pace::Pace;
use self::prediction::Prediction;
use self::track::Track;
use super::transport::report::Command;
use crate::Tick;
use crate::game::{Game, check_input};
use crate::geometry::Level;
use crate::net::transport::commands::Commands;
use crate::storage::Storage;
use crate::world::{BodyId, Event, World};
use connection::Inbox;

pub use config::ClientConfig;
pub use desync::Desync;
pub use error::ClientError;
pub use known_bodies::ViewEvent;
pub use memory::ClientMemory;
pub use stats::ClientStats;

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
    confirmed: Confirmed<'a, G>,
    prediction: Prediction<'a, G>,
    events: EventLog<'a>,
    known_bodies: KnownBodies<'a, G::State>,
    commands: Commands<G::Input>,
    /// Exactly one.
    inbox: Storage<'a, Inbox>,
    connection: Connection,
    levels: LevelCheck,
    pace: Pace,
    /// Moves have been withdrawn since the last advance.
    has_rewound: bool,
    /// The first thing that has gone wrong since the last advance.
    fault: Option<ClientError>,
    /// The most part slots that the server has asked for, and that the host has been told of.
    parts_needed: usize,
    parts_reported: usize,
    overrun: Overrun,
    stats: ClientStats,
}

impl<'a, G: Game> Client<'a, G> {
    /// Takes in what the server has said, replays what that has proved wrong, and then predicts the ticks that
    /// are due by `now`. It calls `input` for each of those, with the tick on which that input will
    /// act, and returns how many there were.
    ///
    /// After a stall, ticks whose input could not reach the server in time run on the server's own
    /// guess, without a call. If the server has stalled, the client goes back and asks for the same ticks
    /// again. Prediction waits once it is as far past the last snapshot as the client
    /// has room for: at least 2 s, or the `MOVES` of a [`ClientMemory`].
    ///
    /// # Errors
    /// If an input is too long; its tick is then not run. Or if something from the server does not
    /// fit this game or this client's memory, the round trip is too long, or the level is the wrong
    /// one or lacks a chunk; the rest of the call is then done.
    pub fn advance(
        &mut self,
        now: Duration,
        level: &Level<'_>,
        mut input: impl FnMut(Tick) -> G::Input,
    ) -> Result<u32, ClientError> {
        self.levels.given = Some(level.digest());
        let (due, mut taken) = (self.ticks_due(now), 0);
        self.catch_up(level);
        while let Some(tick) = self.next_input().filter(|_| taken < due) {
            let input = input(tick);
            check_input(&input)?;
            self.act(level, tick, input);
            taken += 1;
        }
        self.take_fault(level).map_or(Ok(taken), Err)
    }

    /// How many inputs [`advance`](Self::advance) would take at `now`. A host with its own fixed
    /// loop calls [`step`](Self::step) this many times, which is nearly always once a tick.
    /// It is one before the first step and while a [level is awaited](Self::awaited_level), since only a step
    /// shows the client its level.
    pub fn ticks_due(&mut self, now: Duration) -> u32 {
        let update = self.pace.update(now);
        self.connection.wait_until(self.pace.now, &self.inbox[0].mailbox);
        if let Some((schedule, true)) = update {
            self.commands.withdraw(schedule.first_input);
            self.prediction.withdraw(schedule.first_input - self.pace.input_delay);
            self.has_rewound = true;
        }
        let Some(((schedule, _), next)) = update.zip(self.next_input()) else {
            let is_waiting = self.awaited_level().is_some() && self.connection.parting.is_none();
            return (self.levels.given.is_none() || is_waiting).into();
        };
        let room = self.last_possible_input().map_or(0, |last| (last + 1).since(next));
        schedule.target.since(next).min(room).max(0) as u32
    }

    /// As [`advance`](Self::advance), but takes one `input` whether or not it is due. Returns false
    /// if it could not: while not connected, or while prediction waits for a snapshot or a level.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance).
    pub fn step(
        &mut self,
        now: Duration,
        level: &Level<'_>,
        input: G::Input,
    ) -> Result<bool, ClientError> {
        check_input(&input).inspect_err(|_| self.events.begin())?;
        self.levels.given = Some(level.digest());
        self.ticks_due(now);
        self.catch_up(level);
        let tick = self.next_input().inspect(|&tick| self.act(level, tick, input));
        self.take_fault(level).map_or(Ok(tick.is_some()), Err)
    }

    /// One thing that has gone wrong. A shortage that has to wait its turn is given by a later call.
    fn take_fault(&mut self, level: &Level<'_>) -> Option<ClientError> {
        self.fault.take().or_else(|| self.level_fault(level)).or_else(|| {
            if self.parts_needed > self.parts_reported {
                self.parts_reported = self.parts_needed;
                let capacity = self.world().part_capacity();
                return Some(ClientError::TooFewParts { needed: self.parts_needed, capacity });
            }
            let limit = Duration::from_secs(self.prediction.marks.ticks().into())
                / self.world().config().tick_rate().into();
            self.overrun
                .take_report(self.pace.now)
                .then_some(ClientError::RoundTripTooLong { limit })
        })
    }

    /// The tick that the next input is for, if one can be taken.
    fn next_input(&self) -> Option<Tick> {
        let (newest, last) = (self.pace.newest_snapshot?, self.last_possible_input()?);
        let timely = self.pace.clock.schedule().map(|schedule| schedule.first_input);
        let unused = self.commands.newest().map(|newest| newest + 1);
        let unpredicted = self.prediction.end();
        // Each is compared with the snapshot, since ticks have no order of their own.
        let past = [timely, unused, unpredicted].into_iter().flatten().map(|it| it.since(newest));
        let next = newest + past.fold(0, i32::max) as u32;
        let is_playing = self.connection.parting.is_none() && self.awaited_level().is_none();
        (is_playing && !next.is_after(last)).then_some(next)
    }

    fn last_possible_input(&self) -> Option<Tick> {
        Some(self.pace.newest_snapshot? + (self.prediction.marks.ticks() - 1))
    }

    /// Brings the prediction to where the next input finds it.
    fn catch_up(&mut self, level: &Level<'_>) {
        self.pace.note_frame();
        self.events.begin();
        if self.connection.parting.is_some() {
            return;
        }
        let has_rewound = core::mem::take(&mut self.has_rewound);
        let (prediction, kinds) = (&mut self.prediction, &mut self.confirmed.simulation.kinds);
        if has_rewound {
            prediction.end_replay(kinds);
        }
        let awake = prediction.population.waking_count().max(prediction.replay.waking_count());
        prediction.allowance.renew(self.pace.now, prediction.moves.len(), awake);
        let has_frames = !prediction.is_replaying() && self.follow_frames(level);
        let has_news = (has_rewound || has_frames) && self.confirmed.has_begun;
        let may_jump = has_news || self.prediction.is_replaying();
        if may_jump {
            self.remember_picture();
        }
        if has_news {
            self.reconcile(has_rewound);
        }
        self.prediction.replay(&mut self.confirmed.simulation, level, &mut self.events);
        if let Some(schedule) = self.pace.clock.schedule() {
            self.predict_until(level, schedule.first_input - self.pace.input_delay);
        }
        self.follow_cast();
        if may_jump {
            self.glide_from_picture();
        }
        self.keep_up_picture();
    }

    /// Steps the confirmed world, and returns whether there was anything to step it with.
    fn follow_frames(&mut self, level: &Level<'_>) -> bool {
        let Self { known_bodies, prediction, events, fault, .. } = self;
        let others = &mut Followers { level, known_bodies, prediction, events, fault };
        self.confirmed.follow(&mut self.inbox[0].frames, others)
    }

    /// Starts the prediction from the confirmed world, and begins a replay of the bodies that it had wrong.
    fn reconcile(&mut self, has_rewound: bool) {
        let (now, tick) = (self.pace.now, self.confirmed.tick());
        self.pace.fit_delay();
        self.parts_needed = self.parts_needed.max(self.confirmed.settings.parts_needed as usize);
        let reach = self.prediction.start.unwrap_or(tick) + self.prediction.marks.ticks();
        // The clock has no schedule if every echo is too old.
        self.overrun
            .observe(now, self.pace.clock.schedule().is_none_or(|it| it.target.is_after(reach)));

        let is_urgent = has_rewound
            || core::mem::take(&mut self.confirmed.has_refit)
            || !self.prediction.has_foreseen(&self.confirmed.simulation.world);
        if let Some(error) = self.prediction.rebase(&mut self.confirmed) {
            self.stats.count_comparison(now, error);
        }
        let simulation = &mut self.confirmed.simulation;
        let (forecast_tick, forecast) = &self.inbox[0].forecast;
        let is_usable = *forecast_tick == tick && self.confirmed.broken_at.is_none();
        let taken =
            self.prediction.take_forecast(simulation, if is_usable { forecast } else { &[] });
        self.fault = self.fault.or(taken.err().map(ClientError::of_frame));

        let is_known = |id| self.known_bodies.get(id).is_some_and(Track::is_known);
        self.events.settle(tick, |id| is_known(id) && simulation.world.index_of(id).is_none());
        self.prediction.begin_replay(tick, is_urgent);
    }

    /// Takes the input for `tick`, which answers what the player saw in the frame before.
    fn act(&mut self, level: &Level<'_>, tick: Tick, input: G::Input) {
        let shown = self.pace.last_shown().unwrap_or(tick.into());
        self.commands.push(tick, Command::new(input, tick, shown));
        self.predict_until(level, tick + 1 - self.pace.input_delay);
        self.follow_cast();
    }

    /// Runs new moves up to `end`, while there is a world to run and room to remember them.
    fn predict_until(&mut self, level: &Level<'_>, end: Tick) {
        while let Some(tick) = self.prediction.end().filter(|&tick| end.is_after(tick)) {
            let step = (level, self.commands.input_for(tick));
            if !self.prediction.advance(&mut self.confirmed.simulation, step, &mut self.events) {
                break;
            }
        }
    }

    /// Whether prediction has begun.
    pub fn is_joined(&self) -> bool {
        self.prediction.start.is_some()
    }

    /// The next tick to be predicted.
    pub fn tick(&self) -> Tick {
        self.world().tick()
    }

    /// The tick of the confirmed world. Up to here the client has the predicted bodies as the server had
    /// them, so an [event](Self::events) that is 150 ms older and has not been withdrawn is certain,
    /// as long as one of its bodies is still predicted.
    pub fn confirmed_tick(&self) -> Tick {
        self.confirmed.tick()
    }

    /// The body that this client's inputs drive, once it is being predicted. There is none until the
    /// server has called [`assign`](super::Server::assign).
    pub fn body(&self) -> Option<BodyId> {
        self.prediction.settings.own.filter(|&id| self.world().index_of(id).is_some())
    }

    /// The predicted bodies, at [`tick`](Self::tick). Take events from [`events`](Self::events),
    /// since the world has only those of its last step.
    pub fn world(&self) -> &World<'a> {
        &self.prediction.population.world
    }

    /// The events of predicted bodies that the last advance or step found.
    ///
    /// Each that happens on the server is reported once: when it is predicted, or else when it is confirmed.
    /// Corrections may move it by up to 150 ms in all without its being reported again. `Stayed` comes only with
    /// each newly predicted tick.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.events.reported()
    }

    /// The [`events`](Self::events), as they were reported, that the last advance or step found not to have
    /// happened. Take back what they caused, such as a decal or a mark on a scoreboard.
    pub fn withdrawn_events(&self) -> impl Iterator<Item = Event> {
        self.events.withdrawn()
    }

    /// The next sign that the game's rules are not deterministic. The first 64 wait to be polled.
    pub fn poll_desync(&mut self) -> Option<Desync> {
        self.confirmed.audit.reports.pop_front()
    }

    /// The game state of a predicted body, [concealed](Game::conceal) unless it is the player's, or the
    /// newest [redacted](Game::redact) state of one that
    /// is only seen.
    pub fn state(&self, id: BodyId) -> Option<&G::State> {
        self.prediction.population.state(id).or_else(|| self.reported_state(id))
    }

    /// The kind of a known body, or of one that has gone and is named by the present [`events`](Self::events) or
    /// [`withdrawn_events`](Self::withdrawn_events), such as a shot that has hit. A piece that was [split](crate::game::Control::split)
    /// off and ended before any snapshot could show it has none.
    pub fn kind(&self, id: BodyId) -> Option<&G::Kind> {
        let kinds = &self.confirmed.simulation.kinds;
        match self.known_bodies.get(id) {
            Some(track) => kinds.get(track.kind),
            None => kinds.with_serial(self.events.kind_of(id)?),
        }
    }

    /// The data of the whole match, as of the last snapshot.
    pub fn shared(&self) -> &G::Shared {
        &self.confirmed.simulation.shared
    }

    /// The rules.
    pub fn game(&self) -> &G {
        &self.confirmed.simulation.game
    }

    /// The running totals.
    pub fn stats(&self) -> ClientStats {
        ClientStats {
            ping: self.pace.clock.ping(),
            jitter: self.pace.clock.jitter(),
            loss: self.connection.updates.loss.share,
            interpolation_delay: self.pace.timeline.delay(),
            ticks_ahead: self.prediction.moves.len() as u32,
            crowded_out: self.confirmed.settings.crowded_out,
            ticks_replayed: self.prediction.ticks_replayed,
            moves_replayed: self.prediction.moves_replayed,
            wrong_hashes: self.confirmed.audit.wrong_hashes,
            events_dropped: self.events.dropped,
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

impl<G: Game> Client<'_, G> {
    /// The [digest](Level::digest) of the server's level, while this client is given another.
    ///
    /// The client then waits: it stays connected, messages and [`shared`](Self::shared) data still come, and it takes
    /// no input and predicts nothing. Go on with the calls of each frame, with the old level or
    /// [`Level::empty`], while the new one loads. Play goes on a round trip after that is given.
    pub fn awaited_level(&self) -> Option<u64> {
        self.confirmed.level.filter(|&server| Some(server) != self.levels.given)
    }

    /// What is wrong with the `level` that has just been given, if that is news.
    pub(super) fn level_fault(&mut self, level: &Level<'_>) -> Option<ClientError> {
        if self.connection.parting.is_some() {
            return None;
        }
        self.levels.judge(self.confirmed.level, self.pace.now).or_else(|| {
            let missing = self.world().awaited_chunks(level).next().map(|(_, chunk)| chunk);
            let reported = core::mem::replace(&mut self.levels.missing_chunk, missing);
            missing.filter(|_| reported != missing).map(|index| ClientError::MissingChunk { index })
        })
    }
}
