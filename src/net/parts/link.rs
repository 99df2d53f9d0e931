//! A seeded model of a bad network, for tests.

use core::fmt;
use core::time::Duration;

use crate::InvalidValue;
use crate::invalid::Allowed;
use crate::math::{Rng, max};
use crate::net::MAX_DATAGRAM;
use crate::storage::Storage;

const PROBABILITY: Allowed = Allowed(0.0..=1.0, "from 0 to 1");
const BURST: Allowed = Allowed(1.0..=1e4, "from 1 to 1e4 datagrams");
const LONGEST_DELAY: Duration = Duration::from_secs(60);
/// A reordered datagram is held back this long, so that a few later ones pass it at game rates.
const REORDER_DELAY: Duration = Duration::from_millis(50);

/// How a [`Link`] mistreats datagrams. The default is a perfect link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkConfig {
    delay: Duration,
    jitter: Duration,
    loss: f32,
    burst: f32,
    duplication: f32,
    reordering: f32,
    seed: u64,
}

impl LinkConfig {
    /// A link that delivers everything at once, in order.
    pub const fn new() -> Self {
        Self {
            delay: Duration::ZERO,
            jitter: Duration::ZERO,
            loss: 0.0,
            burst: 1.0,
            duplication: 0.0,
            reordering: 0.0,
            seed: 0,
        }
    }

    /// Sets the one-way delay, which is half the round trip. At most 60 s.
    #[must_use]
    pub const fn with_delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Varies each delay evenly by up to this much either way, but not below zero. At most 60 s.
    #[must_use]
    pub const fn with_jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// Sets the share of datagrams that are lost, from 0 to 1.
    #[must_use]
    pub const fn with_loss(self, loss: f32) -> Self {
        Self { loss, ..self }
    }

    /// Bunches the losses into runs of this mean length, from 1 to 1e4, keeping their share. Runs
    /// are never shorter than chance alone makes them.
    #[must_use]
    pub const fn with_burst(self, mean_length: f32) -> Self {
        Self { burst: mean_length, ..self }
    }

    /// Sets the share of delivered datagrams that arrive twice, from 0 to 1.
    #[must_use]
    pub const fn with_duplication(self, duplication: f32) -> Self {
        Self { duplication, ..self }
    }

    /// Sets the share of datagrams that are held back by another 50 ms, from 0 to 1.
    #[must_use]
    pub const fn with_reordering(self, reordering: f32) -> Self {
        Self { reordering, ..self }
    }

    /// Sets the seed. Give each link its own, or they all lose the same datagrams.
    #[must_use]
    pub const fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn check(&self) -> Result<(), InvalidValue> {
        InvalidValue::require(self.delay <= LONGEST_DELAY, "delay", "at most 60 s")?;
        InvalidValue::require(self.jitter <= LONGEST_DELAY, "jitter", "at most 60 s")?;
        PROBABILITY.check("loss", self.loss)?;
        BURST.check("burst", self.burst)?;
        PROBABILITY.check("duplication", self.duplication)?;
        PROBABILITY.check("reordering", self.reordering)
    }

    /// Gilbert's two-state chain. Runs of mean length `b` go on with the chance `1 - 1 / b`, and
    /// the share `p` is kept if as many runs start as end: `(1 - p) start = p (1 - go_on)`.
    fn chance_of_loss(&self, after_a_loss: bool) -> f32 {
        let go_on = max(1.0 - 1.0 / self.burst, self.loss);
        if after_a_loss || self.loss == 1.0 {
            if self.loss == 0.0 { 0.0 } else { go_on }
        } else {
            self.loss * (1.0 - go_on) / (1.0 - self.loss)
        }
    }
}

impl Default for LinkConfig {
    fn default() -> Self {
        Self::new()
    }
}

/// Room for one datagram in flight on a [`Link`].
#[derive(Clone)]
pub struct LinkSlot {
    /// The time of arrival, and then the order of sending.
    due: Option<(Duration, u64)>,
    len: usize,
    bytes: [u8; MAX_DATAGRAM],
}

impl LinkSlot {
    /// An unused slot.
    pub const EMPTY: Self = Self { due: None, len: 0, bytes: [0; MAX_DATAGRAM] };
}

impl Default for LinkSlot {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl fmt::Debug for LinkSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinkSlot").field("due", &self.due).finish_non_exhaustive()
    }
}

/// One direction of a simulated network, with delay, jitter, loss, duplication and reordering.
///
/// Like a router, it drops a datagram that is over [`MAX_DATAGRAM`] or finds the queue full, and
/// counts it in [`overflowed`](Self::overflowed).
///
/// ```
/// use backspin::net::{Link, LinkConfig, LinkSlot};
/// use core::time::Duration;
///
/// let mut slots = [LinkSlot::EMPTY; 8];
/// let config = LinkConfig::new().with_delay(Duration::from_millis(100));
/// let mut link = Link::new_in(config, &mut slots)?;
/// link.send(Duration::ZERO, b"ping");
/// assert_eq!(link.receive(Duration::from_millis(99)), None);
/// assert_eq!(link.receive(Duration::from_millis(100)), Some(&b"ping"[..]));
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Debug)]
pub struct Link<'a> {
    config: LinkConfig,
    slots: Storage<'a, LinkSlot>,
    /// No slot from here on is in use, which keeps the search short on a quiet link.
    high_water: usize,
    rng: Rng,
    lost_last: bool,
    queued: u64,
    overflowed: u64,
}

#[cfg(feature = "alloc")]
impl Link<'static> {
    /// A link that holds 256 datagrams in flight.
    ///
    /// # Errors
    /// If a setting is out of range, or there is no memory.
    pub fn new(config: LinkConfig) -> Result<Self, InvalidValue> {
        config.check()?;
        let slots = Storage::allocate(256, || LinkSlot::EMPTY);
        let slots = slots.ok_or(InvalidValue::new("free memory", "enough for 256 datagrams"))?;
        Ok(Self::with_storage(config, slots))
    }
}

impl<'a> Link<'a> {
    /// A link that holds as many datagrams in flight as there are `slots`.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn new_in(config: LinkConfig, slots: &'a mut [LinkSlot]) -> Result<Self, InvalidValue> {
        config.check()?;
        slots.iter_mut().for_each(|slot| slot.due = None);
        Ok(Self::with_storage(config, Storage::Borrowed(slots)))
    }

    fn with_storage(config: LinkConfig, slots: Storage<'a, LinkSlot>) -> Self {
        let rng = Rng::new(config.seed);
        Self { config, slots, high_water: 0, rng, lost_last: false, queued: 0, overflowed: 0 }
    }

    /// The present conditions.
    pub fn config(&self) -> LinkConfig {
        self.config
    }

    /// Changes the conditions for datagrams sent from now on. The random numbers are not reseeded.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn set_config(&mut self, config: LinkConfig) -> Result<(), InvalidValue> {
        config.check()?;
        self.config = config;
        Ok(())
    }

    /// How many datagrams were dropped for being too long or finding no free slot.
    pub fn overflowed(&self) -> u64 {
        self.overflowed
    }

    /// Puts a datagram on the link at the time `now`.
    pub fn send(&mut self, now: Duration, datagram: &[u8]) {
        self.lost_last = self.rng.chance(self.config.chance_of_loss(self.lost_last));
        if self.lost_last {
            return;
        }
        self.enqueue(now, datagram);
        if self.rng.chance(self.config.duplication) {
            self.enqueue(now, datagram);
        }
    }

    /// The next datagram that has arrived by `now`. Call it until it returns `None`.
    pub fn receive(&mut self, now: Duration) -> Option<&[u8]> {
        let arrived = |slot: &&mut LinkSlot| slot.due.is_some_and(|(time, _)| time <= now);
        let in_use = self.slots.iter_mut().take(self.high_water);
        let first = in_use.filter(arrived).min_by_key(|slot| slot.due)?;
        first.due = None;
        Some(&first.bytes[..first.len])
    }

    fn enqueue(&mut self, now: Duration, datagram: &[u8]) {
        let arrival = now.saturating_add(self.draw_delay());
        let free = self.slots.iter().position(|slot| slot.due.is_none());
        let Some(index) = free.filter(|_| datagram.len() <= MAX_DATAGRAM) else {
            self.overflowed += 1;
            return;
        };
        let slot = &mut self.slots[index];
        slot.due = Some((arrival, self.queued));
        slot.len = datagram.len();
        slot.bytes[..datagram.len()].copy_from_slice(datagram);
        self.high_water = self.high_water.max(index + 1);
        self.queued += 1;
    }

    fn draw_delay(&mut self) -> Duration {
        let LinkConfig { delay, jitter, reordering, .. } = self.config;
        let spread = self.rng.below(2 * jitter.as_micros() as u32 + 1);
        let held = if self.rng.chance(reordering) { REORDER_DELAY } else { Duration::ZERO };
        (delay + Duration::from_micros(spread.into())).saturating_sub(jitter) + held
    }
}
