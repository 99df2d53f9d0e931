//! One pass over all observers.

use core::time::Duration;

use super::pair::{Pair, microseconds};
use super::tester::Tester;
use super::{Entity, Interest, InterestEvent, InterestStats, Observer, Ruling, Visibility};
use crate::geometry::Level;
use crate::math::max;

/// The next update is taken to come as soon as this one did, but no later than this. A stall of the
/// host is no reason to see further.
const LONGEST_INTERVAL: Duration = Duration::from_millis(250);
/// When room runs out, a visible entity counts as this share of its distance, so that the edge of
/// the view does not flicker.
const STICKINESS: f32 = 0.8;
/// Ranks that go before any distance. Among equals, the nearer gains up to one more.
const OWN_RANK: f32 = -5.0;
const ALWAYS_RELEVANT_RANK: f32 = -3.0;
const SHOWN_RANK: f32 = -1.0;

impl Interest<'_> {
    /// Works out what each observer sees at `now`, a time since any fixed moment, and calls
    /// `report` with each change. A time earlier than the last counts as no time passing.
    ///
    /// Changes of cell come first. All entities leave a cell before any enters one.
    pub fn update(
        &mut self,
        now: Duration,
        level: &Level<'_>,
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
        level: &Level<'_>,
        mut rule: impl FnMut(usize, &Entity) -> Ruling,
        mut report: impl FnMut(InterestEvent),
    ) -> InterestStats {
        let elapsed = now.saturating_sub(self.updated_at.replace(now).unwrap_or(now));
        let mut stats = InterestStats::default();
        self.extend_trails(elapsed.as_secs_f32());
        self.grid.rebuild(&self.entities[..self.entity_count], &mut report);
        let mut tester = Tester::new(self.config, level, now, elapsed.min(LONGEST_INTERVAL));
        for index in 0..self.observers.len() {
            let Some(observer) = self.observers[index].observer else { continue };
            let found = self.find_candidates(&observer);
            let admitted = self.admit(index, &observer, found, microseconds(elapsed), &mut rule);
            let crowded_out = self.keep_nearest((index, &observer), admitted, &mut tester);
            stats.crowded_out = stats.crowded_out.saturating_add(crowded_out as u32);
            self.replace_pairs(index, admitted.min(self.nearby), &mut report);
        }
        self.test_sight(&mut tester, &mut stats);
        self.publish(&mut stats, &mut report);
        stats
    }

    fn extend_trails(&mut self, seconds: f32) {
        let acceleration = self.config.acceleration;
        for slot in &mut self.entities[..self.entity_count] {
            slot.trail.extend(slot.entity.course, seconds, acceleration);
        }
        for slot in self.observers.iter_mut() {
            if let Some(observer) = &slot.observer {
                slot.trail.extend(observer.course, seconds, acceleration);
            }
        }
    }

    /// Sets the `index` of the first candidates to the entities that may concern `observer`, in
    /// rising order, and counts them.
    fn find_candidates(&mut self, observer: &Observer) -> usize {
        let own = observer.entity.and_then(|id| self.place_of(id).ok()).map(|place| place as u32);
        let mut count = 0;
        let mut add = |index: u32| {
            self.candidates[count].index = index;
            count += 1;
        };
        if observer.is_all_seeing {
            (0..self.entity_count as u32).for_each(add);
            return count;
        }
        let (eye, leave) = (observer.course.position, self.config.leave);
        let (entities, landmarks) = (&*self.entities, self.grid.landmarks());
        self.grid.around(self.grid.cell_at(eye)).for_each(|resident| {
            let index = resident.index;
            if entities[index as usize].entity.course.gap_from(eye) <= leave
                && Some(index) != own
                && landmarks.binary_search(&index).is_err()
            {
                add(index);
            }
        });
        landmarks.iter().copied().filter(|&index| Some(index) != own).chain(own).for_each(add);
        self.candidates[..count].sort_unstable_by_key(|pair| pair.index);
        count
    }

    /// Applies every rule that needs no ray to the first `found` candidates. Those that pass move
    /// to the front with what the observer remembers of them, and are counted.
    fn admit(
        &mut self,
        viewer: usize,
        observer: &Observer,
        found: usize,
        elapsed: u32,
        rule: &mut impl FnMut(usize, &Entity) -> Ruling,
    ) -> usize {
        let own_slot = &self.observers[viewer];
        let mut remembered = self.pairs[viewer * self.nearby..][..own_slot.len].iter().peekable();
        let mut count = 0;
        for place in 0..found {
            let index = self.candidates[place].index;
            let slot = &self.entities[index as usize];
            let entity = &slot.entity;
            while remembered.next_if(|pair| pair.id < entity.id).is_some() {}
            let old = *remembered.next_if(|pair| pair.id == entity.id).unwrap_or(&Pair::UNTESTED);

            let gap = entity.course.gap_from(observer.course.position);
            let nearness = max(gap, 0.0) * if old.is_visible { STICKINESS } else { 1.0 };
            let lead = || 1.0 / (1.0 + nearness);
            let (pair, rank) = match observer.regard(entity, gap, old.is_visible, &self.config) {
                Some(Visibility::OutOfRange) => continue,
                _ if observer.entity == Some(entity.id) => (old.exempt(), OWN_RANK),
                regard => match (rule(viewer, entity), regard) {
                    (Ruling::Hide, _) => continue,
                    _ if entity.is_always_relevant => (old.exempt(), ALWAYS_RELEVANT_RANK - lead()),
                    (Ruling::Show, _) => (old.exempt(), SHOWN_RANK - lead()),
                    (_, Some(Visibility::Visible)) => (old.exempt(), nearness),
                    (_, Some(_)) => continue,
                    (_, None) => {
                        let departure = slot.trail.departure.max(own_slot.trail.departure);
                        (old.aged(elapsed, departure), nearness)
                    }
                },
            };
            self.candidates[count] = pair.of(entity.id, index, rank);
            count += 1;
        }
        count
    }

    /// Moves those of the first `count` candidates that an observer has room for to the front, and
    /// returns how many others it may have seen.
    ///
    /// What a wall hides must not take the place of what is in plain view. So the pairs are tested
    /// here, nearest first, and the covered ones get only the places that are left.
    fn keep_nearest(
        &mut self,
        observer: (usize, &Observer),
        count: usize,
        tester: &mut Tester<'_>,
    ) -> usize {
        if count <= self.nearby {
            return 0;
        }
        let by_rank = |a: &Pair, b: &Pair| a.rank.total_cmp(&b.rank).then(a.id.cmp(&b.id));
        let (candidates, mut seen, mut tried) = (&mut self.candidates[..count], 0, 0);
        if self.config.occluders == 0 {
            candidates.select_nth_unstable_by(self.nearby, by_rank);
        } else {
            candidates.sort_unstable_by(by_rank);
        }
        while seen < self.nearby && tried < count {
            let pair = &mut candidates[tried];
            if pair.is_due() {
                tester.test(observer, pair, &self.entities[pair.index as usize].entity.course);
            }
            if pair.should_be_visible() {
                candidates.swap(seen, tried);
                seen += 1;
            }
            tried += 1;
        }
        candidates[seen..].select_nth_unstable_by(self.nearby - seen, by_rank);
        candidates[..self.nearby].sort_unstable_by_key(|pair| pair.id);
        count - tried
    }

    /// Makes the first `count` candidates the observer's pairs. Visible ones not among them leave.
    fn replace_pairs(
        &mut self,
        observer: usize,
        count: usize,
        report: &mut impl FnMut(InterestEvent),
    ) {
        let (pairs, new) = (&mut self.pairs[observer * self.nearby..], &self.candidates[..count]);
        let old_count = core::mem::replace(&mut self.observers[observer].len, count);
        let mut staying = new.iter().peekable();
        for old in pairs[..old_count].iter().filter(|pair| pair.is_visible) {
            while staying.next_if(|pair| pair.id < old.id).is_some() {}
            if staying.peek().is_none_or(|pair| pair.id != old.id) {
                report(InterestEvent::Left { observer, entity: old.id });
            }
        }
        pairs[..count].copy_from_slice(new);
    }

    /// Tests the pairs that are due, going once round them all from where the budget last ran out.
    fn test_sight(&mut self, tester: &mut Tester<'_>, stats: &mut InterestStats) {
        let ((first, first_id), count) = (self.next_test, self.observers.len());
        let turns = (0..count).map(|turn| ((first + turn) % count, turn > 0, true));
        // The first observer's lower ids come last of all.
        for (index, takes_lower, takes_rest) in turns.chain([(first, true, false)]) {
            let Some(slot) = self.observers.get(index) else { continue };
            let Some(observer) = &slot.observer else { continue };
            let pairs = self.pairs[index * self.nearby..][..slot.len].iter_mut();
            let is_taken = |id: u32| if id < first_id { takes_lower } else { takes_rest };
            for pair in pairs.filter(|pair| pair.is_due() && is_taken(pair.id)) {
                let target = &self.entities[pair.index as usize].entity.course;
                if !tester.test((index, observer), pair, target) {
                    if stats.deferred == 0 {
                        self.next_test = (index, pair.id);
                    }
                    stats.deferred += 1;
                }
            }
        }
        (stats.tests, stats.rays) = tester.totals();
    }

    fn publish(&mut self, stats: &mut InterestStats, report: &mut impl FnMut(InterestEvent)) {
        for (observer, slot) in self.observers.iter().enumerate() {
            for pair in &mut self.pairs[observer * self.nearby..][..slot.len] {
                let (entity, is_visible) = (pair.id, pair.should_be_visible());
                match (core::mem::replace(&mut pair.is_visible, is_visible), is_visible) {
                    (false, true) => report(InterestEvent::Entered { observer, entity }),
                    (true, false) => report(InterestEvent::Left { observer, entity }),
                    _ => {}
                }
                stats.nearby += 1;
                stats.visible += u32::from(is_visible);
            }
        }
    }
}
