//! The server's answer to a time stamp.

use core::time::Duration;

use serde::{Deserialize, Serialize};

use super::TickTime;
use crate::Tick;
use crate::format::{Reader, Writer};
use crate::net::PacketError;

/// An echo of a stamp older than this says nothing about the link as it is now.
const OLDEST_ECHO: Duration = Duration::from_secs(10);
/// A host's clock may be this coarse.
const CLOCK_STEP: Duration = Duration::from_millis(1);

/// The server's report on the last datagram that it got from a client. See [`ClientClock`].
///
/// [`ClientClock`]: super::ClientClock
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Echo {
    pub(super) stamp: u32,
    pub(super) arrival: TickTime,
    pub(super) held: Duration,
}

impl Echo {
    /// Says that the datagram with `stamp` came in at the server's time `arrival`, which was `held`
    /// before this is sent.
    pub const fn new(stamp: u32, arrival: TickTime, held: Duration) -> Self {
        Self { stamp, arrival, held }
    }

    /// The server's tick at the arrival.
    pub(crate) const fn tick(&self) -> Tick {
        self.arrival.tick()
    }

    /// Whether the server claims to have held the stamp for longer than it has existed by `now`,
    /// allowing for clocks that run at different rates.
    pub(crate) fn is_premature(&self, now: Duration) -> bool {
        age_of(self.stamp, now).is_some_and(|age| self.held > age + age / 8 + CLOCK_STEP)
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        out.u32(self.stamp);
        out.u32(self.tick().0);
        out.put(&((self.arrival.0 >> 24) as u8, stamp(self.held.min(OLDEST_ECHO))));
    }

    pub(crate) fn read(from: &mut Reader<'_>) -> Result<Self, PacketError> {
        let stamp = from.u32()?;
        let arrival = TickTime::from(from.tick()?).plus(TickTime(u64::from(from.u8()?) << 24));
        let held = Duration::from_micros(from.value::<u32>("hold time")?.into());
        Ok(Self { stamp, arrival, held })
    }
}

/// A time in microseconds, which wraps every 71 minutes.
pub(crate) const fn stamp(time: Duration) -> u32 {
    time.as_micros() as u32
}

/// How long before `now` a stamp was made, unless that is too long ago to be of use.
pub(crate) fn age_of(then: u32, now: Duration) -> Option<Duration> {
    Some(Duration::from_micros(stamp(now).wrapping_sub(then).into())).filter(|&it| it < OLDEST_ECHO)
}
