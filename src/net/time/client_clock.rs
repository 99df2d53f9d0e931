//! A client's estimate of how far ahead to run.

use core::time::Duration;

use super::{Echo, Ping, TickTime, age_of, checked_tick_rate, stamp};
use crate::math::{clamp, max, min};
use crate::{InvalidValue, Tick};

/// The weight of a new sample in the running means.
const GAIN: f32 = 0.1;
/// The jitter assumed until it has been measured, in ticks.
const FIRST_DEVIATION: f32 = 0.75;
/// The lead covers this many mean deviations of the arrival time.
const DEVIATIONS_COVERED: f32 = 4.0;
/// A sample this far off, in seconds, is either a stray or the start of a new regime.
const OUTLIER: f32 = 0.2;
/// This many outliers in a row are a new regime.
const OUTLIERS_TO_RESET: u8 = 3;
/// The lead changes by running the client at most this much fast or slow.
const SLEW: f32 = 0.1;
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

/// Keeps a client just far enough ahead of its server that each input arrives before its tick.
///
/// The lead covers a margin, the longest recent frame, jitter and loss. The clock reaches it by
/// running up to 10% fast or slow, and jumps when it is over 150 ms out or about to be late.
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
    outliers: u8,
    last_stamp: Option<u32>,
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
            outliers: 0,
            last_stamp: None,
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
    pub fn jitter(&self) -> Duration {
        self.ping.jitter()
    }

    /// Sets the share of the client's datagrams that the server misses. A host that repeats its
    /// inputs then gets up to three more copies of each there in time.
    pub fn set_loss(&mut self, loss: f32) {
        self.spare_copies = LOSS_STEPS.iter().filter(|&&step| loss > step).count() as f32;
    }

    /// What the last [`update`](Self::update) gave.
    pub fn schedule(&self) -> Option<Schedule> {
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
        if let Some(transit) = self.transit {
            let error = sample.ticks_since(transit);
            if error.abs() <= self.ticks_in(OUTLIER) {
                self.outliers = 0;
                self.transit = Some(transit.shifted(GAIN * error));
                self.deviation += GAIN * (error.abs() - self.deviation);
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
    }

    /// Moves the schedule on to `now`. There is none until the server has answered.
    pub fn update(&mut self, now: Duration) -> Option<Schedule> {
        let local = TickTime::of(now, self.tick_rate);
        let last = self.last_update.replace(local).unwrap_or(local);
        let elapsed = max(local.ticks_since(last), 0.0);
        let frame = min(elapsed, self.ticks_in(LONGEST_FRAME));
        self.frame = max(max(frame, 1.0), self.frame - FRAME_DECAY * elapsed);

        let transit = self.transit?;
        let lead = self.margin
            + self.frame * (1.0 + self.spare_copies)
            + DEVIATIONS_COVERED * self.deviation;
        let wanted = transit.shifted(min(lead, GREATEST_LEAD));
        let landing = local.plus(transit);
        let can_slew = |&(offset, _): &(TickTime, Schedule)| {
            wanted.ticks_since(offset).abs() <= self.ticks_in(LONGEST_SLEW)
                && offset.ticks_since(transit) >= LEAST_LEAD
        };
        let (offset, first_input) = match self.running.filter(can_slew) {
            Some((offset, last)) => {
                let change = clamp(wanted.ticks_since(offset), -SLEW * elapsed, SLEW * elapsed);
                (
                    offset.shifted(change),
                    last.first_input.later(landing.shifted(LEAST_SLACK).tick()),
                )
            }
            // After a jump the estimate is young, so input starts with the whole lead in hand.
            None => (wanted, local.plus(wanted).tick() - 1),
        };
        let target = local.plus(offset).tick();
        self.running = Some((offset, Schedule { landing: landing.tick(), first_input, target }));
        self.schedule()
    }

    fn ticks_in(&self, seconds: f32) -> f32 {
        seconds * f32::from(self.tick_rate)
    }
}
