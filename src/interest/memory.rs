//! Where the memory of an area of interest comes from.

use core::fmt;

use super::grid::{Grid, GridEntry};
use super::pair::Pair;
use super::slots::{EntitySlot, ObserverSlot};
use super::{Interest, InterestConfig, InterestError};
use crate::InvalidValue;
use crate::order::Order;
use crate::storage::{Source, Storage};

/// All the memory of an [`Interest`], for a host without a heap. The three sizes are those of
/// [`Interest::new`]. [`new`](Self::new) is `const`, so that it can be a static.
pub struct InterestMemory<const ENTITIES: usize, const OBSERVERS: usize, const NEARBY: usize> {
    entities: [EntitySlot; ENTITIES],
    order: [(u32, u32); ENTITIES],
    grid_entrys: [[GridEntry; ENTITIES]; 2],
    candidates: [Pair; ENTITIES],
    observers: [ObserverSlot; OBSERVERS],
    pairs: [[Pair; NEARBY]; OBSERVERS],
}

impl<const E: usize, const O: usize, const N: usize> InterestMemory<E, O, N> {
    /// Unused memory.
    pub const fn new() -> Self {
        Self {
            entities: [EntitySlot::EMPTY; E],
            order: [(0, 0); E],
            grid_entrys: [[GridEntry::EMPTY; E]; 2],
            candidates: [Pair::UNTESTED; E],
            observers: [ObserverSlot::EMPTY; O],
            pairs: [[Pair::UNTESTED; N]; O],
        }
    }
}

impl<const E: usize, const O: usize, const N: usize> Default for InterestMemory<E, O, N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const E: usize, const O: usize, const N: usize> fmt::Debug for InterestMemory<E, O, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InterestMemory").finish_non_exhaustive()
    }
}

#[cfg(feature = "alloc")]
impl Interest<'static> {
    /// Room for so many `entities` and `observers`. It allocates now, and never again: about 300
    /// bytes for each entity, 210 for each observer, and 24 for each entity `nearby` to each observer.
    ///
    /// `nearby` is how many entities in range one observer keeps track of, the occluded included.
    /// Where there are more it keeps its own, the always relevant, those that the game's rule
    /// shows, and then the nearest. The rest are hidden from it.
    ///
    /// # Errors
    /// If a setting is out of range, `entities` or `observers` times `nearby` is 2³² or more, or
    /// there is no memory.
    pub fn new(
        config: InterestConfig,
        entities: usize,
        observers: usize,
        nearby: usize,
    ) -> Result<Self, InterestError> {
        Self::from_source(config, entities, observers, nearby, &mut crate::storage::Heap)
    }
}

impl<'a> Interest<'a> {
    /// Room for so many `entities` and `observers`, who each keep track of `nearby` entities, from
    /// a lender.
    ///
    /// # Errors
    /// If a setting is out of range, a table has 2³² places or more, or the lender has no room.
    pub fn new_from(
        config: InterestConfig,
        entities: usize,
        observers: usize,
        nearby: usize,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, InterestError> {
        Self::from_source(config, entities, observers, nearby, lender)
    }

    pub(crate) fn from_source(
        config: InterestConfig,
        entities: usize,
        observers: usize,
        nearby: usize,
        source: &mut impl Source<'a>,
    ) -> Result<Self, InterestError> {
        use InterestError::OutOfMemory;
        let (config, nearby) = (config.checked()?, nearby.min(entities));
        check_sizes(entities, observers, nearby)?;
        let mut grid_entrys = || source.take(entities, || GridEntry::EMPTY).ok_or(OutOfMemory);
        Ok(Self {
            grid: Grid::new(&config, [grid_entrys()?, grid_entrys()?]),
            config,
            entities: source.take(entities, || EntitySlot::EMPTY).ok_or(OutOfMemory)?,
            order: Order::new(source.take(entities, || (0, 0)).ok_or(OutOfMemory)?),
            observers: source.take(observers, || ObserverSlot::EMPTY).ok_or(OutOfMemory)?,
            pairs: source.take(observers * nearby, || Pair::UNTESTED).ok_or(OutOfMemory)?,
            nearby,
            candidates: source.take(entities, || Pair::UNTESTED).ok_or(OutOfMemory)?,
            updated_at: None,
            updates: 0,
            first_observer: 0,
        })
    }

    /// An area of interest with no entities and no observers in `memory`, whose old contents are
    /// dropped.
    ///
    /// # Errors
    /// If a setting is out of range, or a table has 2³² places or more.
    ///
    /// ```
    /// use backspin::interest::{Interest, InterestConfig, InterestMemory};
    ///
    /// let mut memory = InterestMemory::<64, 8, 16>::new();
    /// let interest = Interest::new_in(InterestConfig::new(), &mut memory)?;
    /// assert_eq!(interest.visible(0).count(), 0);
    /// # Ok::<(), backspin::interest::InterestError>(())
    /// ```
    pub fn new_in<const E: usize, const O: usize, const N: usize>(
        config: InterestConfig,
        memory: &'a mut InterestMemory<E, O, N>,
    ) -> Result<Self, InterestError> {
        let config = config.checked()?;
        check_sizes(E, O, N)?;
        memory.observers.fill(ObserverSlot::EMPTY);
        memory.entities.fill(EntitySlot::EMPTY);
        Ok(Self {
            grid: Grid::new(&config, memory.grid_entrys.each_mut().map(|it| Storage::Borrowed(it))),
            config,
            entities: Storage::Borrowed(&mut memory.entities),
            order: Order::new(Storage::Borrowed(&mut memory.order)),
            observers: Storage::Borrowed(&mut memory.observers),
            pairs: Storage::Borrowed(memory.pairs.as_flattened_mut()),
            nearby: N,
            candidates: Storage::Borrowed(&mut memory.candidates),
            updated_at: None,
            updates: 0,
            first_observer: 0,
        })
    }
}

/// Indices and counts are `u32`s.
fn check_sizes(entities: usize, observers: usize, nearby: usize) -> Result<(), InvalidValue> {
    let fits = |count: Option<usize>| count.is_some_and(|count| u32::try_from(count).is_ok());
    InvalidValue::require(fits(Some(entities)), "entities", "fewer than 2³²")?;
    InvalidValue::require(
        fits(observers.checked_mul(nearby)),
        "observers times nearby",
        "under 2³²",
    )
}
