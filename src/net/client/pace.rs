//! A client's sense of time: which ticks are due, and which moments a frame shows.

use core::time::Duration;

use super::ClientConfig;
use super::track::Moments;
use crate::net::{ClientClock, Schedule, TickTime, Timeline};
use crate::{InvalidValue, Tick};

/// The input delay follows the round trip only once that is this many ticks past it, so that it does
/// not waver.
const DELAY_HYSTERESIS: f32 = 0.25;

pub(super) struct Pace {
    pub(super) now: Duration,
    pub(super) clock: ClientClock,
    pub(super) timeline: Timeline,
    /// The tick of the newest update.
    pub(super) newest_snapshot: Option<Tick>,
    /// The part of the host's input delay that is in use, in ticks.
    pub(super) input_delay: u32,
    wanted_delay: u32,
    pub(super) is_extrapolating: bool,
    /// The time of the frame before this one and of this one, with the view time of each.
    frames: [Option<(Duration, TickTime)>; 2],
    dt: f32,
}

impl Pace {
    pub(super) fn new(config: &ClientConfig) -> Result<Self, InvalidValue> {
        Ok(Self {
            now: Duration::ZERO,
            clock: ClientClock::new(config.world.tick_rate(), config.input_margin)?,
            timeline: Timeline::new(config.world.tick_rate())?,
            newest_snapshot: None,
            input_delay: 0,
            wanted_delay: config.input_delay,
            is_extrapolating: config.is_extrapolating,
            frames: [None; 2],
            dt: config.world.dt(),
        })
    }

    /// Moves on to `now`. Also returns whether the clock has jumped back, as when the server has stalled.
    pub(super) fn update(&mut self, now: Duration) -> Option<(Schedule, bool)> {
        self.now = self.now.max(now);
        let (last, schedule) = (self.clock.schedule(), self.clock.update(self.now)?);
        Some((schedule, last.is_some_and(|last| schedule.is_jump_back_from(&last))))
    }

    /// A delay beyond the round trip would leave the world behind the snapshots.
    pub(super) fn fit_delay(&mut self) {
        let ping = self.clock.ping().as_secs_f32() / self.dt;
        let [least, most] = [-DELAY_HYSTERESIS, DELAY_HYSTERESIS].map(|edge| (ping + edge) as u32);
        self.input_delay = self.input_delay.clamp(least, most).min(self.wanted_delay);
    }

    pub(super) fn note_frame(&mut self) {
        if self.frames[1].is_some_and(|(then, _)| then != self.now) {
            self.frames[0] = self.frames[1];
        }
        self.frames[1] = self.view_time(self.now).map(|time| (self.now, time));
    }

    /// The view time of the frame that the player has last seen.
    pub(super) fn last_shown(&self) -> Option<TickTime> {
        self.frames[0].or(self.frames[1]).map(|(_, time)| time)
    }

    /// The moment at which predicted bodies are drawn, which is within their last tick.
    fn present(&self, now: Duration) -> Option<TickTime> {
        self.clock.time(now).map(|time| time.shifted(-((self.input_delay + 1) as f32)))
    }

    pub(super) fn view_time(&self, now: Duration) -> Option<TickTime> {
        let now = self.now.max(now);
        self.present(now).filter(|_| self.is_extrapolating).or(self.timeline.time(now))
    }

    /// `tick` stands in for what is not yet known.
    pub(super) fn moments(&self, now: Duration, tick: Tick) -> Moments {
        let now = self.now.max(now);
        let times = [self.present(now), self.timeline.time(now), self.view_time(now)];
        let [present, past, seen] = times.map(|time| time.unwrap_or(tick.into()));
        Moments { now, present, past, seen, dt: self.dt }
    }
}
