//! The client's end of the loop.

use core::fmt;
use core::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::held::Held;
use super::verdict::VerdictHeader;
use super::{MAX_MOVE_INPUT_LEN, PredictionConfig};
use crate::game::check_len;
use crate::math::clamp;
use crate::net::transport::commands::{Commands, IDLE_INTERVAL};
use crate::net::transport::envelope::seal;
use crate::net::transport::report::{Command, MOVES_OVERHEAD};
use crate::net::transport::route::MOVES;
use crate::net::transport::session::Session;
use crate::net::{ClientClock, MAX_DATAGRAM, Move, MoveRing, PartError, Reconciliation};
use crate::storage::{Source, Storage};
use crate::{InvalidValue, Tick};

/// Which move a [`Predictor`] asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pass {
    /// The tick to simulate.
    pub tick: Tick,
    /// It has been simulated before, so its sounds and effects have been played.
    pub is_replay: bool,
}

/// The client's end of the loop of moves and verdicts. It runs the host's own simulation ahead of the server,
/// sends the inputs, and replays them whenever a verdict differs from what it predicted. In each frame:
///
/// 1. [`handle_packet`](Self::handle_packet) for every datagram that has come in,
/// 2. [`advance`](Self::advance),
/// 3. [`poll_transmit`](Self::poll_transmit) until it returns `None`.
///
/// ```
/// use backspin::net::{MoveAuthority, MAX_DATAGRAM, PartError, PredictionConfig, Predictor};
/// use core::time::Duration;
///
/// // The state is a position, and the input a stride.
/// let mut authority = MoveAuthority::<i8>::new(PredictionConfig::new(), 1)?;
/// let mut predictor = Predictor::<i8, i32>::new(PredictionConfig::new())?;
/// let (mut position, mut buffer) = (500, [0; MAX_DATAGRAM]);
/// authority.connect(0)?;
/// for frame in 0..100 {
///     let now = Duration::from_millis(10 * frame);
///     let stride = |_| if frame < 50 { 2 } else { 0 };
///     predictor.advance::<PartError>(now, stride, |position, stride, _| Ok(*position += i32::from(*stride)))?;
///     while let Some(datagram) = predictor.poll_transmit(&mut buffer) {
///         authority.handle_packet(now, 0, datagram)?;
///     }
///     while authority.next_tick(now).is_some() {
///         position += i32::from(authority.input(0));
///     }
///     if let Some(datagram) = authority.write_verdict(now, 0, &position, &mut buffer)? {
///         predictor.handle_packet(now, datagram)?;
///     }
/// }
/// assert!(position > 500 && predictor.state() == Some(&position));
/// # Ok::<(), PartError>(())
/// ```
pub struct Predictor<'a, Input, State> {
    config: PredictionConfig,
    session: Session,
    now: Duration,
    clock: ClientClock,
    commands: Commands<Input>,
    held: Held<Input>,
    last_sent: Option<Duration>,
    moves: MoveRing<Input, State, Storage<'a, Option<Move<Input, State>>>>,
    /// The newest verdict: a tick, and the state before it. The moves go on from there, one to a tick.
    verdict: Option<(Tick, State)>,
    /// A newer one, which the next advance takes.
    news: Option<(Tick, State)>,
    /// The state as this advance found it, and how many of the moves were there then, if it has corrected that.
    mistake: Option<(State, usize)>,
    must_replay: bool,
    /// No tick from this one on has been simulated.
    frontier: Option<Tick>,
}

#[cfg(feature = "alloc")]
impl<Input: Copy + Serialize, State> Predictor<'static, Input, State> {
    /// A predictor, which has no state until the first verdict has come.
    ///
    /// # Errors
    /// If a setting is out of range, or there is not enough memory.
    pub fn new(config: PredictionConfig) -> Result<Self, PartError> {
        Self::from_source(config, &mut crate::storage::Heap)
    }
}

impl<'a, Input: Copy + Serialize, State> Predictor<'a, Input, State> {
    /// As [`Predictor::new`], with memory from a lender.
    ///
    /// # Errors
    /// If a setting is out of range, or the lender has no room.
    pub fn new_from(
        config: PredictionConfig,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, PartError> {
        Self::from_source(config, lender)
    }

    fn from_source(
        config: PredictionConfig,
        source: &mut impl Source<'a>,
    ) -> Result<Self, PartError> {
        config.check()?;
        let clock = ClientClock::new(config.tick_rate, config.input_margin)?;
        let slots = source.take(config.horizon_ticks(), || None).ok_or(PartError::OutOfMemory)?;
        Ok(Self {
            config,
            session: Session::NONE,
            now: Duration::ZERO,
            clock,
            commands: Commands::NEW,
            held: Held(None),
            last_sent: None,
            moves: MoveRing::new_in(slots),
            verdict: None,
            news: None,
            mistake: None,
            must_replay: false,
            frontier: None,
        })
    }
}

impl<Input, State> Predictor<'_, Input, State>
where
    Input: Copy + Default + Serialize + DeserializeOwned,
    State: Clone + PartialEq + DeserializeOwned,
{
    /// Takes in a datagram from the authority. It acts on the state at the next advance. One that is late or
    /// repeated is accepted, and does no harm. The first of a new connection makes it start afresh.
    ///
    /// # Errors
    /// If the datagram is refused, which changes nothing.
    pub fn handle_packet(&mut self, now: Duration, datagram: &[u8]) -> Result<(), PartError> {
        let (header, state) = VerdictHeader::read(&self.config, datagram)?;
        if self.session.gives_way_to(header.session)? {
            self.start_over(header.session)?;
        }
        self.now = self.now.max(now);
        self.clock.observe(self.now, &header.echo);
        self.clock.observe_slowest(Duration::from_millis(header.slowest.into()));
        let newest = self.news.as_ref().or(self.verdict.as_ref());
        if newest.is_none_or(|&(tick, _)| header.tick.is_after(tick)) {
            self.clock.set_loss(f32::from(header.loss) / 255.0);
            self.news = Some((header.tick, state));
        }
        Ok(())
    }

    fn start_over(&mut self, session: Session) -> Result<(), InvalidValue> {
        self.clock = ClientClock::new(self.config.tick_rate, self.config.input_margin)?;
        (self.session, self.commands, self.held) = (session.taken(), Commands::NEW, Held(None));
        (self.verdict, self.news, self.mistake, self.frontier) = (None, None, None, None);
        self.moves.clear();
        Ok(())
    }

    /// Corrects the state by the newest verdict, and then makes the moves that are due at `now`. `input` gives the
    /// player's input for each of those. `simulate` runs one move, as the server does.
    ///
    /// # Errors
    /// The first that `simulate` gives, or that an input is over 128 bytes and was left out. The
    /// other moves are still made, and a later verdict puts right what went wrong.
    pub fn advance<Error: From<InvalidValue>>(
        &mut self,
        now: Duration,
        mut input: impl FnMut(Tick) -> Input,
        mut simulate: impl FnMut(&mut State, &Input, Pass) -> Result<(), Error>,
    ) -> Result<(), Error> {
        (self.now, self.mistake) = (self.now.max(now), None);
        let mut fault = None;
        let mut note = |outcome: Result<(), Error>| fault = fault.take().or(outcome.err());
        let last = self.clock.schedule();
        let Some(schedule) = self.clock.update(self.now) else { return Ok(()) };
        let has_jumped_back = last.is_some_and(|last| schedule.is_jump_back_from(&last));
        if self.news.is_some() || self.must_replay || has_jumped_back {
            let before = self.state().cloned();
            let is_withdrawn = has_jumped_back && self.withdraw(schedule.first_input);
            let is_corrected = self.reconcile(|state, tick, input| {
                note(simulate(state, input, Pass { tick, is_replay: true }));
            });
            self.mistake =
                before.filter(|_| is_corrected || is_withdrawn).map(|it| (it, self.moves.len()));
        }

        while let Some((tick, state)) = self.tick().zip(self.state())
            && schedule.target.is_after(tick)
            && !self.moves.is_full()
        {
            let mut state = state.clone();
            // An input for an earlier tick would come too late, and the authority will guess it as this does.
            if !schedule.first_input.is_after(tick) {
                note(self.give(tick, input(tick)).map_err(Error::from));
            }
            let input = self.held.input_at(tick, self.config.tick_rate);
            // After the clock has gone back, a tick comes round a second time.
            let is_replay = self.frontier.is_some_and(|frontier| frontier.is_after(tick));
            self.frontier = self.frontier.filter(|_| is_replay).or(Some(tick + 1));
            note(simulate(&mut state, &input, Pass { tick, is_replay }));
            if self.moves.push(tick, input, state).is_err() {
                break;
            }
        }
        fault.map_or(Ok(()), Err)
    }

    /// Takes back the moves from `tick` on, since the clock has gone back. Returns whether there were any.
    fn withdraw(&mut self, tick: Tick) -> bool {
        let count = self.moves.len();
        self.commands.withdraw(tick);
        self.moves.truncate(tick);
        self.held = Held(self.moves.iter().next_back().map(|it| (it.tick, it.input)));
        self.moves.len() < count
    }

    /// Returns whether the state had to be replaced.
    fn reconcile(&mut self, replay: impl FnMut(&mut State, Tick, &Input)) -> bool {
        let (is_news, must_replay) = (self.news.is_some(), core::mem::take(&mut self.must_replay));
        self.verdict = self.news.take().or(self.verdict.take());
        let Some((tick, state)) = &self.verdict else { return false };
        let outcome = match (must_replay, is_news) {
            (true, _) => self.moves.correct(*tick - 1, state.clone(), replay),
            (false, true) => self.moves.reconcile(*tick - 1, state.clone(), replay),
            (false, false) => Reconciliation::Stale,
        };
        matches!(outcome, Reconciliation::Corrected { .. })
    }

    fn give(&mut self, tick: Tick, input: Input) -> Result<(), InvalidValue> {
        check_len(&input, MAX_MOVE_INPUT_LEN, "a move's input", "at most 128 bytes in postcard")?;
        self.commands.push(tick, Command::new(input, tick, tick.into()));
        self.held = Held(Some((tick, input)));
        Ok(())
    }

    /// Makes the next advance replay every move since the last verdict. Call it when something outside the state
    /// has changed, such as a door in the host's collision.
    pub fn replay(&mut self) {
        self.must_replay = true;
    }

    /// Writes the next datagram for the authority into `buffer`. There is one for each advance that took input, or
    /// more if those do not fit one, and otherwise one every 50 ms.
    pub fn poll_transmit<'b>(&mut self, buffer: &'b mut [u8; MAX_DATAGRAM]) -> Option<&'b [u8]> {
        let is_idle =
            self.last_sent.is_none_or(|then| self.now.saturating_sub(then) >= IDLE_INTERVAL);
        (is_idle || self.commands.has_unsent()).then_some(())?;
        self.last_sent = Some(self.now);
        let landing = self.clock.schedule().map_or(Tick(0), |schedule| schedule.landing);
        let moves =
            self.commands.take_moves(self.now, landing, self.config.max_datagram - MOVES_OVERHEAD);
        seal(&mut buffer[..self.config.max_datagram], |out| {
            out.put(&MOVES);
            self.session.write(out);
            moves.write::<MAX_MOVE_INPUT_LEN>(out);
        })
    }

    /// The next tick to be predicted, once the first verdict has been taken.
    pub fn tick(&self) -> Option<Tick> {
        self.verdict.as_ref().map(|(tick, _)| *tick + self.moves.len() as u32)
    }

    /// The predicted state, before that tick.
    pub fn state(&self) -> Option<&State> {
        self.state_after(self.moves.len())
    }

    /// The state of the last verdict, with the tick before which it stood.
    pub fn verdict(&self) -> Option<(Tick, &State)> {
        self.verdict.as_ref().map(|(tick, state)| (*tick, state))
    }

    /// What a frame at `now` shows: the states before and after the last move, and how far it is from the first to the
    /// second, from 0 to 1.
    pub fn between_ticks(&self, now: Duration) -> Option<(&State, &State, f32)> {
        let fraction = self.clock.time(self.now.max(now))?.ticks_since(self.tick()?.into());
        let before = self.state_after(self.moves.len().saturating_sub(1))?;
        Some((before, self.state()?, clamp(fraction, 0.0, 1.0)))
    }

    /// If the last advance corrected the state, what that was and what it became, before any new move. Give each
    /// body's two poses to its [`Smoother`](crate::net::Smoother).
    pub fn correction(&self) -> Option<(&State, &State)> {
        let (before, moves) = self.mistake.as_ref()?;
        Some((before, self.state_after(*moves)?))
    }

    /// Whether it has run as far past the last verdict as it may, and waits for the next.
    pub fn is_waiting(&self) -> bool {
        self.moves.is_full()
    }

    /// Its clock, which knows the round trip.
    pub fn clock(&self) -> &ClientClock {
        &self.clock
    }

    /// The state after so many of the moves since the verdict.
    fn state_after(&self, moves: usize) -> Option<&State> {
        let (tick, state) = self.verdict.as_ref()?;
        if moves == 0 {
            Some(state)
        } else {
            Some(&self.moves.get(*tick + (moves as u32 - 1))?.end_state)
        }
    }
}

impl<Input, State> fmt::Debug for Predictor<'_, Input, State> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predictor").field("config", &self.config).finish_non_exhaustive()
    }
}
