//! One pass over all observers.

use core::time::Duration;

use super::pair::Pair;
use super::scan::{Scan, Surroundings, Watch};
use super::slots::ObserverSlot;
use super::{Entity, Interest, InterestEvent, InterestStats, Ruling};
use crate::geometry::{Collision, Scenery};

impl Interest<'_> {
    /// Works out what each observer sees at `now`, a time since any fixed moment, and calls
    /// `report` with each change. A time earlier than the last counts as no time passing.
    /// `level` may be the host's own collision, of which only rays are cast.
    ///
    /// Changes of cell come first. All entities leave a cell before any enters one.
    pub fn update(
        &mut self,
        now: Duration,
        level: &impl Collision,
        report: impl FnMut(InterestEvent),
    ) -> InterestStats {
        self.update_with(now, level, |_, _| Ruling::Usual, report)
    }

    /// As [`update`](Self::update), with the game's own `rule`. It is given each observer's index
    /// with each entity that is in its range or always relevant, other than its own.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use backspin::geometry::Level;
    /// use backspin::interest::{Entity, Interest, InterestConfig, Observer, Ruling};
    /// use backspin::math::Vec3;
    ///
    /// let mut interest = Interest::new(InterestConfig::new(), 2, 1, 2)?;
    /// interest.set_observer(0, Observer::new(Vec3::ZERO))?;
    /// interest.set_entity(Entity::new(1, Vec3::X))?;
    /// interest.set_entity(Entity::new(2, -Vec3::Y))?;
    ///
    /// let murky_water = |_, entity: &Entity| {
    ///     if entity.position().y < 0.0 { Ruling::Hide } else { Ruling::Usual }
    /// };
    /// interest.update_with(Duration::ZERO, &Level::empty(), murky_water, |_| {});
    /// assert!(interest.visible(0).eq([1]));
    /// # Ok::<(), backspin::interest::InterestError>(())
    /// ```
    pub fn update_with(
        &mut self,
        now: Duration,
        level: &impl Collision,
        mut rule: impl FnMut(usize, &Entity) -> Ruling,
        mut report: impl FnMut(InterestEvent),
    ) -> InterestStats {
        self.grid.report_moves(&self.entities, &mut report);
        self.survey(now);
        let level = Scenery::of(level);
        let (first, count, mut rays) =
            (self.first_observer, self.observers.len(), self.config.ray_budget);
        let (mut stats, mut first_deferred) = (InterestStats::default(), None);
        for index in (first..count).chain(0..first) {
            let (surroundings, mut watches, mut scan) = self.split();
            let Some(mut watch) = watches.get(index) else { continue };
            let rule = |entity: &Entity| rule(index, entity);
            let found = scan.update(
                (&surroundings, &level, None),
                &mut watch,
                &mut rays,
                rule,
                &mut report,
            );
            first_deferred = first_deferred.or((found.deferred > 0).then_some(index));
            stats = stats.plus(found);
        }
        // Whoever went without goes first next time, unless it has just had the whole budget.
        let next =
            first_deferred.map(|index| if index == first { (index + 1) % count } else { index });
        self.first_observer = next.unwrap_or(first);
        InterestStats { fault: level.fault(), ..stats }
    }

    /// Does the part of an update that all observers share.
    pub(crate) fn survey(&mut self, now: Duration) {
        let elapsed = now.saturating_sub(self.updated_at.replace(now).unwrap_or(now));
        self.updates += 1;
        let (update, seconds, acceleration) =
            (self.updates, elapsed.as_secs_f32(), self.config.acceleration);
        self.grid.refile(&mut self.entities, |slot| {
            slot.last_course.extend(slot.entity.course, update, seconds, acceleration);
        });
    }

    /// After a [survey](Self::survey), what it takes to update any observers, on any threads.
    pub(crate) fn split(&mut self) -> (Surroundings<'_>, Watches<'_>, Scan<'_>) {
        let surroundings = Surroundings {
            config: &self.config,
            entities: &self.entities,
            order: &self.order,
            grid: &self.grid,
            update: (self.updates, self.updated_at.unwrap_or_default()),
        };
        let (slots, pairs) = (&mut *self.observers, &mut *self.pairs);
        let watches = Watches { first: 0, slots, pairs, nearby: self.nearby };
        (surroundings, watches, Scan::new(&mut self.candidates))
    }
}

/// What some observers in a row remember.
pub(crate) struct Watches<'w> {
    /// The index of the first.
    first: usize,
    slots: &'w mut [ObserverSlot],
    pairs: &'w mut [Pair],
    nearby: usize,
}

impl Watches<'_> {
    /// Takes off the first `count`.
    pub(crate) fn split_off(&mut self, count: usize) -> Option<Self> {
        let slots = self.slots.split_off_mut(..count)?;
        let pairs = self.pairs.split_off_mut(..count * self.nearby)?;
        self.first += count;
        Some(Self { first: self.first - count, slots, pairs, nearby: self.nearby })
    }

    pub(crate) fn get(&mut self, index: usize) -> Option<Watch<'_>> {
        let place = index.checked_sub(self.first)?;
        let slot = self.slots.get_mut(place)?;
        Some(Watch { index, slot, pairs: &mut self.pairs[place * self.nearby..][..self.nearby] })
    }
}
