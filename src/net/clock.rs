//! Ticks against time: the server's pace, and a client's estimate of how far ahead to run.
//!
//! A client stamps each datagram with its time. The server echoes the stamp with its own tick time
//! at the arrival. Their difference says on which tick a datagram sent now will land, whatever the
//! two clocks read and however unequal the two directions are. It does not depend on the tick that
//! the client chose to run, so there is no feedback loop to ring.

use core::time::Duration;

use super::wire::{NoRoom, PacketError, Reader, Writer};
use crate::Tick;
use crate::math::{clamp, max, min};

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
/// An echo of a stamp older than this says nothing about the link as it is now.
const OLDEST_ECHO: Duration = Duration::from_secs(10);

/// A moment in ticks, in 32.32 fixed point, which wraps with [`Tick`]. The step of tick `n` is due
/// at the time `n + 1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct TickTime(u64);

impl TickTime {
    const ONE: f32 = (1u64 << 32) as f32;

    fn start_of(tick: Tick) -> Self {
        Self(u64::from(tick.0) << 32)
    }

    fn of(time: Duration, tick_rate: u32) -> Self {
        let whole = time.as_secs().wrapping_mul(tick_rate.into()) << 32;
        let part = (u128::from(time.subsec_nanos()) * u128::from(tick_rate)) << 32;
        Self(whole.wrapping_add((part / 1_000_000_000) as u64))
    }

    fn tick(self) -> Tick {
        Tick((self.0 >> 32) as u32)
    }

    fn plus(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }

    fn minus(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }

    fn shifted(self, ticks: f32) -> Self {
        Self(self.0.wrapping_add_signed((ticks * Self::ONE) as i64))
    }

    fn ticks_since(self, earlier: Self) -> f32 {
        self.minus(earlier).0 as i64 as f32 / Self::ONE
    }
}

/// A time in microseconds, which wraps every 71 minutes.
pub(super) fn stamp(time: Duration) -> u32 {
    time.as_micros() as u32
}

/// The server's report on the last datagram that it got from a client.
#[derive(Clone, Copy, Debug)]
pub(super) struct Echo {
    pub(super) stamp: u32,
    pub(super) arrival: TickTime,
    /// From that arrival to the sending of this report.
    pub(super) held: Duration,
}

impl Echo {
    pub(super) fn write(&self, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        out.u32(self.stamp)?;
        out.u32(self.arrival.tick().0)?;
        out.u8((self.arrival.0 >> 24) as u8)?;
        out.value(&stamp(self.held.min(OLDEST_ECHO)))
    }

    pub(super) fn read(from: &mut Reader<'_>) -> Result<Self, PacketError> {
        let stamp = from.u32()?;
        let arrival = TickTime::start_of(from.tick()?).plus(TickTime(u64::from(from.u8()?) << 24));
        let held = Duration::from_micros(from.value::<u32>("hold time")?.into());
        Ok(Self { stamp, arrival, held })
    }
}

/// The server's fixed-step accumulator.
#[derive(Debug)]
pub(super) struct Pacer {
    tick_rate: u32,
    /// Tick time less the host's time.
    offset: Option<TickTime>,
}

impl Pacer {
    pub(super) const fn new(tick_rate: u32) -> Self {
        Self { tick_rate, offset: None }
    }

    /// The tick time at `now`, for a world that stands at `tick`. A server that has fallen over a
    /// quarter of a second behind gives up the rest, so that a slow one cannot spiral.
    pub(super) fn time(&mut self, now: Duration, tick: Tick) -> TickTime {
        let local = TickTime::of(now, self.tick_rate);
        // Mid-tick, so that a host which calls once a tick is not on the edge between 0 and 2 steps.
        let behind_by = |ticks: u32| TickTime::start_of(tick + ticks).shifted(0.5).minus(local);
        let most = self.tick_rate / 4;
        let offset = self.offset.unwrap_or(behind_by(0));
        let offset = match u32::try_from(local.plus(offset).tick().since(tick)) {
            Ok(due) if due <= most => offset,
            Ok(_) => behind_by(most),
            Err(_) => behind_by(0),
        };
        self.offset = Some(offset);
        local.plus(offset)
    }

    pub(super) fn ticks_due(&mut self, now: Duration, tick: Tick) -> u32 {
        self.time(now, tick).tick().0.wrapping_sub(tick.0)
    }

    /// Notes that the host's own loop reached `tick` at `now`.
    pub(super) fn align(&mut self, now: Duration, tick: Tick) {
        self.offset = Some(TickTime::start_of(tick).minus(TickTime::of(now, self.tick_rate)));
    }
}

/// Which ticks a client should have run by now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    /// The tick during which a datagram sent now is expected at the server.
    pub(super) landing: Tick,
    /// Input for an earlier tick would come too late, so those ticks run on the server's guess.
    pub(super) first_input: Tick,
    /// The tick that the client's world should stand at.
    pub(super) target: Tick,
}

/// A client's view of the server's time.
#[derive(Debug)]
pub(super) struct Clock {
    tick_rate: u32,
    /// The part of the lead that the host chose, in ticks.
    margin: f32,
    /// The mean of the server's tick time at a datagram's arrival, less our time at its sending.
    transit: Option<TickTime>,
    /// The mean deviation of that, in ticks.
    deviation: f32,
    outliers: u8,
    last_stamp: Option<u32>,
    ping: Duration,
    /// The longest recent frame, in ticks: an input may wait this long to be sent.
    frame: f32,
    last_update: Option<TickTime>,
    /// The client's tick time less our time, and the schedule that it last gave.
    running: Option<(TickTime, Schedule)>,
}

impl Clock {
    pub(super) const fn new(tick_rate: u32, margin: u32) -> Self {
        Self {
            tick_rate,
            margin: margin as f32,
            transit: None,
            deviation: FIRST_DEVIATION,
            outliers: 0,
            last_stamp: None,
            ping: Duration::ZERO,
            frame: 1.0,
            last_update: None,
            running: None,
        }
    }

    pub(super) const fn ping(&self) -> Duration {
        self.ping
    }

    pub(super) const fn has_started(&self) -> bool {
        self.last_update.is_some()
    }

    pub(super) fn schedule(&self) -> Option<Schedule> {
        self.running.map(|(_, schedule)| schedule)
    }

    /// Takes a sample from an echo that came in at `now`.
    pub(super) fn observe(&mut self, now: Duration, echo: &Echo) {
        let age = Duration::from_micros(stamp(now).wrapping_sub(echo.stamp).into());
        if age >= OLDEST_ECHO || self.last_stamp.replace(echo.stamp) == Some(echo.stamp) {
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
                self.ping = (self.ping * 7 + round_trip) / 8;
                return;
            }
            self.outliers += 1;
            if self.outliers < OUTLIERS_TO_RESET {
                return;
            }
        }
        (self.transit, self.ping, self.outliers) = (Some(sample), round_trip, 0);
        self.deviation = max(self.deviation, FIRST_DEVIATION);
    }

    /// Moves the schedule on to `now`. There is none until the server has answered.
    pub(super) fn update(&mut self, now: Duration) -> Option<Schedule> {
        let local = TickTime::of(now, self.tick_rate);
        let last = self.last_update.replace(local).unwrap_or(local);
        let elapsed = max(local.ticks_since(last), 0.0);
        let frame = min(elapsed, self.ticks_in(LONGEST_FRAME));
        self.frame = max(max(frame, 1.0), self.frame - FRAME_DECAY * elapsed);

        let transit = self.transit?;
        let lead = self.margin + self.frame + DEVIATIONS_COVERED * self.deviation;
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
        seconds * self.tick_rate as f32
    }
}

impl Tick {
    /// Whichever of the two comes later.
    pub(super) const fn later(self, other: Self) -> Self {
        if self.is_after(other) { self } else { other }
    }
}
