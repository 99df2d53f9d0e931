//! The moment in the past at which remote bodies are drawn.

use core::time::Duration;

use crate::math::{clamp, max, min};
use crate::net::TickTime;
use crate::net::parts::time::checked_tick_rate;
use crate::{InvalidValue, Tick};

/// The weight of a new sample in the running means.
const GAIN: f32 = 0.05;
/// The delay covers this many gaps between snapshots, so that one may be lost.
const GAPS_COVERED: f32 = 2.0;
/// And this many mean deviations of their arrival times.
const DEVIATIONS_COVERED: f32 = 2.5;
/// The gap that is assumed until there are two snapshots, in seconds.
const FIRST_GAP: f32 = 1.0 / 30.0;
/// A gap counts as at most this many of the mean, so that a blackout does not lengthen the delay.
const GREATEST_GAP_RATIO: f32 = 4.0;
/// The time runs at most this much fast or slow.
const SLEW: f32 = 0.1;
/// It aims to make up an error in this many seconds.
const SETTLING_TIME: f32 = 0.5;
/// A snapshot this far from its expected time, in seconds, starts the timeline afresh.
const LONGEST_SLEW: f32 = 0.25;

/// The time at which to draw remote bodies: just far enough behind the newest snapshot that the
/// next one has nearly always come.
///
/// The delay adapts to the snapshot rate, loss and jitter, by running up to 10% fast or slow. The
/// time goes backward only if the server's does, or the link slows by over 250 ms at once.
///
/// ```
/// use backspin::{Tick, net::Timeline};
/// use core::time::Duration;
///
/// let mut timeline = Timeline::new(60)?;
/// let at = |tick: u32| Duration::from_secs(tick.into()) / 60;
/// (0..=300).step_by(3).for_each(|tick| timeline.observe(at(tick), Tick(tick)));
/// // Two snapshots behind.
/// assert!((timeline.time(at(300)).unwrap().ticks_since(Tick(294).into())).abs() < 0.1);
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Debug)]
pub struct Timeline {
    tick_rate: u16,
    latest: Option<Estimate>,
    /// The estimate before the latest. Of snapshots that are handed in together only the newest
    /// counts, because the others have waited in the host's queue.
    earlier: Option<Estimate>,
}

/// All in ticks.
#[derive(Clone, Copy, Debug)]
struct Estimate {
    /// The last snapshot, and our time at its arrival.
    tick: Tick,
    local: TickTime,
    /// The mean of a snapshot's tick less our time at its arrival.
    arrival: TickTime,
    deviation: f32,
    gap: f32,
    /// The drawn time at `local`, and how much faster than ours it runs from there.
    drawn: TickTime,
    slew: f32,
}

impl Estimate {
    fn delay(&self) -> f32 {
        GAPS_COVERED * self.gap + DEVIATIONS_COVERED * self.deviation
    }

    fn wanted(&self) -> TickTime {
        self.local.plus(self.arrival).shifted(-self.delay())
    }

    fn time(&self, local: TickTime, settling: f32) -> TickTime {
        let elapsed = clamp(local.ticks_since(self.local), -settling, settling);
        self.drawn.plus(local.minus(self.local)).shifted(self.slew * elapsed)
    }
}

impl Timeline {
    /// One that has seen no snapshot, for `tick_rate` ticks a second.
    ///
    /// # Errors
    /// If the rate is not from 20 to 240.
    pub fn new(tick_rate: u16) -> Result<Self, InvalidValue> {
        Ok(Self { tick_rate: checked_tick_rate(tick_rate)?, latest: None, earlier: None })
    }

    /// Notes that the snapshot of `tick` came in at `now`. One no later than the newest is ignored.
    pub fn observe(&mut self, now: Duration, tick: Tick) {
        let local = TickTime::of(now, self.tick_rate);
        if self.latest.is_some_and(|latest| !tick.is_after(latest.tick)) {
            return;
        }
        if self.latest.is_some_and(|latest| latest.local != local) {
            self.earlier = self.latest;
        }
        let arrival = TickTime::from(tick).minus(local);
        let gap = self.earlier.map_or(max(self.ticks_in(FIRST_GAP), 1.0), |last| last.gap);
        let mut next =
            Estimate { tick, local, arrival, deviation: 0.0, gap, drawn: local, slew: 0.0 };
        let is_near = |last: &Estimate| {
            arrival.ticks_since(last.arrival).abs() <= self.ticks_in(LONGEST_SLEW)
        };
        if let Some(last) = self.earlier.filter(is_near) {
            let (error, settling) =
                (arrival.ticks_since(last.arrival), self.ticks_in(SETTLING_TIME));
            next.arrival = last.arrival.shifted(GAIN * error);
            next.deviation = last.deviation + GAIN * (error.abs() - last.deviation);
            next.gap += GAIN * (min(tick.since(last.tick) as f32, GREATEST_GAP_RATIO * gap) - gap);
            next.drawn = last.time(local, settling);
            next.slew = clamp(next.wanted().ticks_since(next.drawn) / settling, -SLEW, SLEW);
        } else {
            next.drawn = next.wanted();
        }
        self.latest = Some(next);
    }

    /// The moment to draw in the frame at `now`, once there has been a snapshot.
    pub fn time(&self, now: Duration) -> Option<TickTime> {
        Some(self.latest?.time(TickTime::of(now, self.tick_rate), self.ticks_in(SETTLING_TIME)))
    }

    /// How far behind the arriving snapshots it aims to be.
    pub(crate) fn delay(&self) -> Duration {
        let ticks = self.latest.map_or(0.0, |latest| latest.delay());
        Duration::from_micros((ticks / self.ticks_in(1e-6)) as u64)
    }

    fn ticks_in(&self, seconds: f32) -> f32 {
        seconds * f32::from(self.tick_rate)
    }
}
