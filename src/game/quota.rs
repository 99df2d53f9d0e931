//! How many bodies a body may spawn.

use crate::InvalidValue;

/// A body has quotas for at most this many kinds.
pub(super) const MAX_QUOTAS: usize = 8;
const MAX_COUNT: u32 = 4096;
/// Over an hour at any tick rate. Its product with [`MAX_COUNT`] fits 32 bits.
const MAX_TICKS: u32 = 1_000_000;
pub(crate) const MAX_GENERATIONS: u8 = 4;

/// How many bodies of one kind a body may spawn. [`Game::quota`](super::Game::quota) gives it.
///
/// A quota is a token bucket: it starts full, each spawn takes one from it, and one comes back at each
/// [interval](Self::with_interval). So whether a spawn is allowed depends on the spawner alone, and never on
/// how full the world is or on what has become of its earlier children.
///
/// When the host spawns a body, the server reserves room for as many children as can be alive at once: the
/// count, and one more for each interval in a lifetime.
///
/// ```
/// use backspin::game::Quota;
///
/// // Two barrels, ten rounds a second between them, each of which flies for 2 s. It reserves 21 bodies.
/// let gun = Quota::new(2).with_interval(6).with_lifetime(120);
/// // A rock that breaks in two, as do its halves and quarters. It reserves 14.
/// let rock = Quota::new(2).with_generations(3);
/// assert_ne!(gun, rock);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    pub(super) count: u32,
    pub(super) interval: Option<u32>,
    pub(super) lifetime: Option<u32>,
    pub(super) generations: u8,
}

impl Quota {
    /// No spawns.
    pub const NONE: Self = Self::new(0);

    /// So many children in all, up to 4,096. They live until they are despawned, and spawn nothing.
    pub const fn new(count: u32) -> Self {
        Self { count, interval: None, lifetime: None, generations: 1 }
    }

    /// Gives back one spawn every so many `ticks`, from 1 to 1,000,000, up to the count. The children then need
    /// a [lifetime](Self::with_lifetime).
    #[must_use]
    pub const fn with_interval(self, ticks: u32) -> Self {
        Self { interval: Some(ticks), ..self }
    }

    /// Despawns each child after so many `ticks`, from 1 to 1,000,000, counting the one that it is spawned in.
    #[must_use]
    pub const fn with_lifetime(self, ticks: u32) -> Self {
        Self { lifetime: Some(ticks), ..self }
    }

    /// Sets how many generations, from 1 to 4, may follow from a spawn. With 2 the children can use their own
    /// kinds' quotas, as a shell that bursts does.
    #[must_use]
    pub const fn with_generations(self, generations: u8) -> Self {
        Self { generations, ..self }
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        InvalidValue::require(self.count <= MAX_COUNT, "a quota's count", "at most 4,096")?;
        for (ticks, name) in
            [(self.interval, "a quota's interval"), (self.lifetime, "a quota's lifetime")]
        {
            let is_in_range = ticks.is_none_or(|ticks| (1..=MAX_TICKS).contains(&ticks));
            InvalidValue::require(is_in_range, name, "from 1 to 1,000,000 ticks")?;
        }
        let is_in_range = (1..=MAX_GENERATIONS).contains(&self.generations);
        InvalidValue::require(is_in_range, "a quota's generations", "from 1 to 4")
    }

    /// How many generations a child may have after it, if its parent may have so many.
    pub(super) fn generations_of_child(&self, of_parent: u8) -> u8 {
        of_parent.min(self.generations).saturating_sub(1)
    }

    /// The most spawns within so many ticks in a row, or for `None` ever.
    pub(super) fn most_within(&self, ticks: Option<u32>) -> Result<u32, InvalidValue> {
        let Some(interval) = self.interval else { return Ok(self.count) };
        let rule = "set with `with_lifetime`, on a quota that has `with_interval` and on those of its children";
        Ok(self.count + (ticks.ok_or(InvalidValue::new("a lifetime", rule))? - 1) / interval)
    }
}
