//! A client's estimate of how far ahead to run.

use core::time::Duration;

use super::{Echo, Ping, TickTime, age_of, checked_tick_rate, stamp};
use crate::math::{clamp, max, min};
use crate::{InvalidValue, Tick};

/// The weight of a new sample in the mean arrival time.
const GAIN: f32 = 0.1;
/// Its mean deviation is over this many samples at first, and that many in the end.
const DEVIATION_MEMORY: [u8; 2] = [4, 40];
/// The lead covers the longest pause of the link in the last one to two spans of this many seconds.
const PAUSE_MEMORY: f32 = 5.0;
/// The jitter assumed until it has been measured, in ticks.
const FIRST_DEVIATION: f32 = 0.75;
/// The lead covers this many mean deviations of the arrival time.
const DEVIATIONS_COVERED: f32 = 4.0;
/// A sample this far off, in seconds, is either a stray or the start of a new regime.
const OUTLIER: f32 = 0.2;
/// This many outliers in a row are a new regime.
const OUTLIERS_TO_RESET: u8 = 3;
/// The lead changes by running the client this much fast or slow, which no player notices.
const DRIFT: f32 = 0.015;
/// It runs this much fast or slow if the lead is too short or too long by these many ticks, and by this many
/// deviations more. It also does for this many seconds after a jump.
const SLEW: f32 = 0.1;
const TOLERANCE: [f32; 2] = [1.5, 2.5];
const TOLERATED_DEVIATIONS: f32 = 2.0;
const SETTLING_TIME: f32 = 2.0;
/// A lead further off than this, in seconds, is set at once.
const LONGEST_SLEW: f32 = 0.15;
/// Under this lead, in ticks, the newest input would be late, so the lead is set at once.
const LEAST_LEAD: f32 = 1.5;
/// The lead in ticks stays within what the server's input buffer holds.
const GREATEST_LEAD: f32 = 48.0;
/// The lead allows for frames up to this long, in seconds.
const LONGEST_FRAME: f32 = 0.125;
/// The allowance for a long frame fades by this much a tick.
const FRAME_DECAY: f32 = 0.02;
/// An input that would land less than this before its step, in ticks, is not worth giving.
const LEAST_SLACK: f32 = 0.5;
/// A clock that goes back by more than this many ticks has jumped.
const LEAST_JUMP: i32 = 2;
/// Each of these losses costs one more copy of every input. With `n` copies in time a share
/// `lossⁿ` is missed, and these keep that near 0.2%, starting from two copies.
const LOSS_STEPS: [f32; 3] = [0.04, 0.125, 0.21];

/// Which ticks a client should have run by now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schedule {
    /// The tick during which a datagram sent now is expected at the server.
    pub landing: Tick,
    /// Input for an earlier tick would come too late.
    pub first_input: Tick,
    /// Input should have been given for every tick before this one.
    pub target: Tick,
}

impl Schedule {
    /// Whether the clock has jumped back since it gave `last`, as when the server has stalled.
    pub(crate) fn is_jump_back_from(&self, last: &Self) -> bool {
        last.target.since(self.target) > LEAST_JUMP
    }
}

/// Keeps a client just far enough ahead of its server that each input arrives before its tick.
///
/// The lead covers a margin, the longest recent frame, jitter, pauses and loss. The clock keeps it by
/// running up to 1.5% fast or slow, or 10% when it is well out. It jumps when it is over 150 ms out or
/// about to be late.
///
/// ```
/// use backspin::Tick;
/// use backspin::net::{ClientClock, Echo, ServerClock};
/// use core::time::Duration;
///
/// let ms = Duration::from_millis;
/// let (mut server, mut client) = (ServerClock::new(60)?, ClientClock::new(60, 1)?);
/// // The two clocks need not agree. Each way takes 50 ms, and the server answers after 10.
/// let stamp = ClientClock::stamp(ms(7000));
/// let arrival = server.time(ms(50), Tick(600));
/// client.observe(ms(7110), &Echo::new(stamp, arrival, ms(10)));
///
/// assert_eq!(client.ping(), ms(100));
/// let schedule = client.update(ms(7110)).unwrap();
/// assert!(schedule.landing == Tick(607) && schedule.target.is_after(schedule.landing));
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Debug)]
pub struct ClientClock {
    tick_rate: u16,
    /// The part of the lead that the host chose, in ticks.
    margin: f32,
    /// How many more frames early an input goes, because of loss.
    spare_copies: f32,
    /// The mean of the server's tick time at a datagram's arrival, less our time at its sending.
    transit: Option<TickTime>,
    /// The mean deviation of that, in ticks.
    deviation: f32,
    deviation_samples: u8,
    /// The longest pause in this span and in the last, and how long this one has lasted, in ticks.
    pauses: ([f32; 2], f32),
    /// For how many more ticks it slews, whatever the error.
    settling: f32,
    is_slewing: bool,
    outliers: u8,
    last_stamp: Option<u32>,
    last_sample: Option<TickTime>,
    ping: Ping,
    /// The longest recent frame, in ticks: an input may wait this long to be sent.
    frame: f32,
    last_update: Option<TickTime>,
    /// The client's tick time less our time, and the schedule that it last gave.
    running: Option<(TickTime, Schedule)>,
}

impl ClientClock {
    /// A clock for `tick_rate` ticks a second, whose inputs arrive `margin` ticks early.
    ///
    /// # Errors
    /// If the rate is not from 20 to 240, or the margin not from 1 to 16.
    pub fn new(tick_rate: u16, margin: u32) -> Result<Self, InvalidValue> {
        InvalidValue::require((1..=16).contains(&margin), "input margin", "from 1 to 16 ticks")?;
        Ok(Self {
            tick_rate: checked_tick_rate(tick_rate)?,
            margin: margin as f32,
            spare_copies: 0.0,
            transit: None,
            deviation: FIRST_DEVIATION,
            deviation_samples: DEVIATION_MEMORY[0],
            pauses: ([0.0; 2], 0.0),
            settling: 0.0,
            is_slewing: false,
            outliers: 0,
            last_stamp: None,
            last_sample: None,
            ping: Ping::NEW,
            frame: 1.0,
            last_update: None,
            running: None,
        })
    }

    /// What to put in a datagram that is sent at `now`, for the server to echo.
    pub const fn stamp(now: Duration) -> u32 {
        stamp(now)
    }

    /// The mean round trip, without the time for which the server held its answer.
    pub fn ping(&self) -> Duration {
        self.ping.mean()
    }

    /// The mean deviation of the round trip.
    pub(crate) fn jitter(&self) -> Duration {
        self.ping.jitter()
    }

    /// Sets the share of the client's datagrams that the server misses. A host that repeats its
    /// inputs then gets up to three more copies of each there in time.
    pub fn set_loss(&mut self, loss: f32) {
        self.spare_copies = LOSS_STEPS.iter().filter(|&&step| loss > step).count() as f32;
    }

    /// What the last [`update`](Self::update) gave.
    pub(crate) fn schedule(&self) -> Option<Schedule> {
        self.running.map(|(_, schedule)| schedule)
    }

    /// The client's tick time at `now`, whose whole part is the schedule's target.
    pub fn time(&self, now: Duration) -> Option<TickTime> {
        self.running.map(|(offset, _)| TickTime::of(now, self.tick_rate).plus(offset))
    }

    /// Takes a sample from an echo that came in at `now`. One that is repeated, or over ten seconds
    /// old, is ignored.
    pub fn observe(&mut self, now: Duration, echo: &Echo) {
        let Some(age) = age_of(echo.stamp, now) else { return };
        if self.last_stamp.replace(echo.stamp) == Some(echo.stamp) {
            return;
        }
        let sample = echo.arrival.minus(TickTime::of(now.saturating_sub(age), self.tick_rate));
        let round_trip = age.saturating_sub(echo.held);
        let step = sample.ticks_since(self.last_sample.replace(sample).unwrap_or(sample));
        if let Some(transit) = self.transit {
            let error = sample.ticks_since(transit);
            if error.abs() <= self.ticks_in(OUTLIER) {
                self.outliers = 0;
                self.transit = Some(transit.shifted(GAIN * error));
                self.deviation_samples = (self.deviation_samples + 1).min(DEVIATION_MEMORY[1]);
                // A link that has got quicker gives early samples until the mean has followed, and no risk.
                let spread = if error < 0.0 { min(-error, step.abs()) } else { error };
                self.deviation += (spread - self.deviation) / f32::from(self.deviation_samples);
                self.ping.observe(round_trip);
                return;
            }
            self.outliers += 1;
            if self.outliers < OUTLIERS_TO_RESET {
                return;
            }
        }
        (self.transit, self.ping, self.outliers) = (Some(sample), Ping::NEW, 0);
        self.ping.observe(round_trip);
        self.deviation = max(self.deviation, FIRST_DEVIATION);
        self.deviation_samples = DEVIATION_MEMORY[0];
    }

    /// Takes how much longer than the datagram of the last echo the slowest one since the echo before took, of
    /// those that no other overtook. A link that pauses and then delivers a batch shows only in that.
    pub fn observe_slowest(&mut self, delay: Duration) {
        if let (Some(sample), Some(transit), 0) = (self.last_sample, self.transit, self.outliers) {
            // A link that has just got quicker has not paused.
            let pause = self.ticks_in(min(delay.as_secs_f32(), OUTLIER));
            self.pauses.0[0] = max(self.pauses.0[0], pause + min(sample.ticks_since(transit), 0.0));
        }
    }

    /// Moves the schedule on to `now`. There is none until the server has answered.
    pub fn update(&mut self, now: Duration) -> Option<Schedule> {
        let local = TickTime::of(now, self.tick_rate);
        let last = self.last_update.replace(local).unwrap_or(local);
        let elapsed = max(local.ticks_since(last), 0.0);
        let frame = min(elapsed, self.ticks_in(LONGEST_FRAME));
        self.frame = max(max(frame, 1.0), self.frame - FRAME_DECAY * elapsed);

        let ([pause, earlier_pause], span) = self.pauses;
        let is_span_over = span + elapsed > self.ticks_in(PAUSE_MEMORY);
        self.pauses =
            if is_span_over { ([0.0, pause], 0.0) } else { (self.pauses.0, span + elapsed) };

        let transit = self.transit?;
        let lead = self.margin
            + self.frame * (1.0 + self.spare_copies)
            + max(DEVIATIONS_COVERED * self.deviation, max(pause, earlier_pause));
        let wanted = transit.shifted(min(lead, GREATEST_LEAD));
        let landing = local.plus(transit);
        let can_slew = |&(offset, _): &(TickTime, Schedule)| {
            wanted.ticks_since(offset).abs() <= self.ticks_in(LONGEST_SLEW)
                && offset.ticks_since(transit) >= LEAST_LEAD
        };
        let (offset, first_input) = match self.running.filter(can_slew) {
            Some((offset, last)) => {
                let change = self.correction(wanted.ticks_since(offset), elapsed);
                (
                    offset.shifted(change),
                    last.first_input.later(landing.shifted(LEAST_SLACK).tick()),
                )
            }
            // After a jump the estimate is young, so input starts with the whole lead in hand.
            None => {
                self.settling = self.ticks_in(SETTLING_TIME);
                (wanted, local.plus(wanted).tick() - 1)
            }
        };
        let target = local.plus(offset).tick();
        self.running = Some((offset, Schedule { landing: landing.tick(), first_input, target }));
        self.schedule()
    }

    /// How much of an `error` in the lead to make up over `elapsed` ticks.
    fn correction(&mut self, error: f32, elapsed: f32) -> f32 {
        let [short, long] = TOLERANCE.map(|ticks| ticks + TOLERATED_DEVIATIONS * self.deviation);
        self.settling = max(self.settling - elapsed, 0.0);
        // Once it slews, it goes on until half of the error is gone.
        let share = if self.is_slewing { 0.5 } else { 1.0 };
        self.is_slewing = error > short * share || -error > long * share;
        let most = elapsed * if self.is_slewing || self.settling > 0.0 { SLEW } else { DRIFT };
        clamp(error, -most, most)
    }

    fn ticks_in(&self, seconds: f32) -> f32 {
        seconds * f32::from(self.tick_rate)
    }
}
