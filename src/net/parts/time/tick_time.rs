//! Moments between ticks.

use core::time::Duration;

use serde::{Deserialize, Serialize};

use crate::world::WorldConfig;
use crate::{InvalidValue, Tick};

/// A moment in ticks, with a fraction. It wraps with [`Tick`]. The world stands at tick `n` at the
/// time `n`, so the step of that tick is due at the time `n + 1`.
///
/// ```
/// use backspin::{Tick, net::TickTime};
///
/// let time = TickTime::from(Tick(0)).shifted(-0.25);
/// assert_eq!((time.tick(), time.ticks_since(Tick(0).into())), (Tick(u32::MAX), -0.25));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TickTime(
    /// In 32.32 fixed point.
    pub(super) u64,
);

impl TickTime {
    const ONE: f32 = (1u64 << 32) as f32;

    /// The last whole tick at or before it.
    pub const fn tick(self) -> Tick {
        Tick((self.0 >> 32) as u32)
    }

    /// The moment that is `ticks` later. NaN counts as zero.
    #[must_use]
    pub fn shifted(self, ticks: f32) -> Self {
        Self(self.0.wrapping_add_signed((ticks * Self::ONE) as i64))
    }

    /// The ticks from `earlier` to `self`: negative if `self` comes first.
    pub fn ticks_since(self, earlier: Self) -> f32 {
        self.minus(earlier).0 as i64 as f32 / Self::ONE
    }

    /// A host's time, counted in ticks.
    pub(crate) fn of(time: Duration, tick_rate: u16) -> Self {
        let whole = time.as_secs().wrapping_mul(tick_rate.into()) << 32;
        let part = (u128::from(time.subsec_nanos()) * u128::from(tick_rate)) << 32;
        Self(whole.wrapping_add((part / 1_000_000_000) as u64))
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }

    pub(crate) fn minus(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl From<Tick> for TickTime {
    fn from(tick: Tick) -> Self {
        Self(u64::from(tick.0) << 32)
    }
}

impl Tick {
    /// Whichever of the two comes later.
    pub(crate) const fn later(self, other: Self) -> Self {
        if self.is_after(other) { self } else { other }
    }
}

pub(crate) fn checked_tick_rate(tick_rate: u16) -> Result<u16, InvalidValue> {
    WorldConfig::new().with_tick_rate(tick_rate).check()?;
    Ok(tick_rate)
}
