//! What comes from one peer: its inputs, and the times at which its datagrams arrive.

use core::time::Duration;

use crate::Tick;
use crate::math::{max, min};
use crate::net::transport::receipts::Receipts;
use crate::net::transport::report::{Command, Moves};
use crate::net::{Echo, TickTime};

/// How far ahead of the server an input may be: a client's greatest lead, and the ticks that a slow
/// frame of the server has yet to make up. A power of two, so that it divides the range of a tick.
const TICKS_AHEAD: usize = 128;
/// A client's frame is taken to last as long as the gap between its reports, up to this many seconds.
const LONGEST_FRAME: f32 = 0.125;

/// When a datagram came.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    /// The host's time, and the server's.
    pub(crate) now: Duration,
    pub(crate) time: TickTime,
    /// The next tick to be run, which may be overdue.
    pub(crate) tick: Tick,
    pub(crate) tick_rate: f32,
}

/// It holds one input for each tick, and the server takes one each tick. So sending more, or sooner, gains
/// a client nothing.
pub(crate) struct Uplink<Input> {
    pub(crate) reports: Receipts,
    pub(crate) silent_ticks: u32,
    /// How many ticks before its last input the player saw the other bodies.
    pub(crate) lag: f32,
    /// How many ticks before it the player saw the bodies that it predicts.
    pub(crate) input_delay: u8,
    /// The stamp and arrival of the last datagram.
    last: Option<(u32, Arrival)>,
    /// The stamp of the slowest since the last echo, and the time from which its inputs could count.
    slowest: Option<(u32, TickTime)>,
    rewinds: u8,
    commands: [Option<Command<Input>>; TICKS_AHEAD],
}

impl<Input: Copy> Uplink<Input> {
    pub(crate) const NEW: Self = Self {
        reports: Receipts::NEW,
        silent_ticks: 0,
        lag: 0.0,
        input_delay: 0,
        last: None,
        slowest: None,
        rewinds: 0,
        commands: [None; TICKS_AHEAD],
    };

    pub(crate) fn hear(&mut self, stamp: u32, arrival: Arrival) {
        (self.last, self.silent_ticks) = (Some((stamp, arrival)), 0);
    }

    /// Takes in a report, and returns whether it is the newest. A player's picture is no more than
    /// `view_delay` seconds older than a report's arrival, besides its own frame.
    pub(crate) fn accept(
        &mut self,
        report: &Moves<Input>,
        arrival: Arrival,
        view_delay: f32,
    ) -> bool {
        let is_newest = self.reports.record(report.number);
        if is_newest {
            self.note_slowness(report.stamp, arrival);
            if core::mem::replace(&mut self.rewinds, report.rewinds) != report.rewinds {
                let oldest = report.newest_input + 1 - report.commands.len() as u32;
                let kept = oldest.since(arrival.tick).max(0) as u32;
                (kept..TICKS_AHEAD as u32)
                    .for_each(|ahead| *self.slot(arrival.tick + ahead) = None);
            }
        }
        let gap = self.last.map_or(0, |(last, _)| report.stamp.wrapping_sub(last)) as f32 * 1e-6;
        let delay = (view_delay + min(gap, LONGEST_FRAME)) * arrival.tick_rate;
        let is_current = report.rewinds == self.rewinds;
        for (age, command) in (0..).zip(&report.commands).filter(|_| is_current) {
            let tick = report.newest_input - age;
            if (0..TICKS_AHEAD as i32).contains(&tick.since(arrival.tick)) {
                let early = TickTime::from(tick + 1).ticks_since(arrival.time);
                self.slot(tick).get_or_insert(command.with_lag_within(max(early, 0.0) + delay));
            }
        }
        self.hear(report.stamp, arrival);
        is_newest
    }

    fn note_slowness(&mut self, stamp: u32, arrival: Arrival) {
        // A datagram that waited for a late frame of the server was in time for that frame's ticks.
        let overdue = max(arrival.time.ticks_since((arrival.tick + 1).into()), 0.0);
        let ours = (stamp, arrival.time.shifted(-overdue));
        let is_slower = |&theirs: &(u32, TickTime)| slowness(theirs, ours, arrival.tick_rate) > 0.0;
        self.slowest = self.slowest.filter(is_slower).or(Some(ours));
    }

    /// The answer to the last datagram, and how many milliseconds longer the slowest since the last answer took.
    pub(crate) fn echo(&mut self, now: Duration) -> Option<(Echo, u8)> {
        let (stamp, arrival) = self.last?;
        let slowness = |slowest| slowness(slowest, (stamp, arrival.time), arrival.tick_rate);
        let slowest = self.slowest.take().map_or(0.0, slowness);
        let echo = Echo::new(stamp, arrival.time, now.saturating_sub(arrival.now));
        Some((echo, (slowest * 1e3) as u8))
    }

    /// The input for `tick`, if it came in time. Call it for every tick, in order.
    pub(crate) fn take(&mut self, tick: Tick) -> Option<Input> {
        let command = self.slot(tick).take()?;
        self.lag = command.lag();
        Some(command.input)
    }

    /// The input for a tick that is soon to be run, if it has come.
    pub(crate) fn peek(&self, tick: Tick) -> Option<Input> {
        self.commands[place_of(tick)].map(|command| command.input)
    }

    fn slot(&mut self, tick: Tick) -> &mut Option<Command<Input>> {
        &mut self.commands[place_of(tick)]
    }
}

/// How many seconds longer one datagram took than another, from their stamps and arrivals.
fn slowness(one: (u32, TickTime), other: (u32, TickTime), tick_rate: f32) -> f32 {
    one.1.ticks_since(other.1) / tick_rate - one.0.wrapping_sub(other.0) as i32 as f32 * 1e-6
}

const fn place_of(tick: Tick) -> usize {
    tick.0 as usize % TICKS_AHEAD
}
