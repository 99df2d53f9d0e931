//! The server's pace.

use core::time::Duration;

use super::{TickTime, checked_tick_rate};
use crate::{InvalidValue, Tick};

/// At most one in this many of a second's ticks are made up at once.
const CATCH_UP_SHARE: u16 = 4;

/// A server's fixed-step accumulator. It starts at the first `now` that it is given. One that has
/// fallen over a quarter of a second behind gives up the rest, so that a slow server cannot spiral.
///
/// [`ClientClock`](super::ClientClock) has an example of the two together.
#[derive(Clone, Debug)]
pub struct ServerClock {
    tick_rate: u16,
    /// Tick time less the host's time.
    offset: Option<TickTime>,
}

impl ServerClock {
    /// A clock for `tick_rate` ticks a second.
    ///
    /// # Errors
    /// If the rate is not from 20 to 240.
    pub fn new(tick_rate: u16) -> Result<Self, InvalidValue> {
        Ok(Self { tick_rate: checked_tick_rate(tick_rate)?, offset: None })
    }

    /// The tick time at `now`, for a world that stands at `tick`.
    pub fn time(&mut self, now: Duration, tick: Tick) -> TickTime {
        let local = TickTime::of(now, self.tick_rate);
        // Mid-tick, so that a host which calls once a tick is not on the edge between 0 and 2 steps.
        let behind_by = |ticks: u32| TickTime::from(tick + ticks).shifted(0.5).minus(local);
        let most = u32::from(self.tick_rate / CATCH_UP_SHARE);
        let offset = self.offset.unwrap_or(behind_by(0));
        let offset = match u32::try_from(local.plus(offset).tick().since(tick)) {
            Ok(due) if due <= most => offset,
            Ok(_) => behind_by(most),
            Err(_) => behind_by(0),
        };
        self.offset = Some(offset);
        local.plus(offset)
    }

    /// How many steps a world that stands at `tick` should take at `now`.
    pub fn ticks_due(&mut self, now: Duration, tick: Tick) -> u32 {
        self.time(now, tick).tick().0.wrapping_sub(tick.0)
    }

    /// Notes that the host's own loop reached `tick` at `now`.
    pub fn align(&mut self, now: Duration, tick: Tick) {
        self.offset = Some(TickTime::from(tick).minus(TickTime::of(now, self.tick_rate)));
    }
}
