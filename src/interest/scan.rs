//! The update of one observer. It writes nothing that another's reads.

use core::time::Duration;

use super::grid::Grid;
use super::pair::{Pair, microseconds};
use super::sight::Doors;
use super::slots::{EntitySlot, ObserverSlot};
use super::tester::Tester;
use super::{Entity, InterestConfig, InterestEvent, InterestStats, Observer, Ruling, Visibility};
use crate::InvalidValue;
use crate::geometry::Scenery;
use crate::math::max;
use crate::order::Order;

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

/// What all observers share in an update.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'s> {
    pub(super) config: &'s InterestConfig,
    pub(super) entities: &'s [EntitySlot],
    pub(super) order: &'s Order<'s>,
    pub(super) grid: &'s Grid<'s>,
    /// Its number and its time.
    pub(super) update: (u64, Duration),
}

/// What one observer remembers.
pub(crate) struct Watch<'w> {
    pub(super) index: usize,
    pub(super) slot: &'w mut ObserverSlot,
    /// The first `slot.len` are in use, in id order.
    pub(super) pairs: &'w mut [Pair],
}

/// The scratch memory of an update: a pair for each entity.
pub(crate) struct Scan<'s> {
    candidates: &'s mut [Pair],
}

impl<'s> Surroundings<'s> {
    /// The entity with this id, if it is near enough to enter an observer's view.
    pub(crate) fn in_range_of(&self, observer: &Observer, id: u32) -> Option<&'s Entity> {
        let entity = &self.entities[self.order.slot_of(id)? as usize].entity;
        (self.first_regard(observer, entity) != Some(Visibility::OutOfRange)).then_some(entity)
    }

    /// Whether an entity's stealth keeps it from entering an observer's view.
    pub(crate) fn is_stealthed_from(&self, observer: &Observer, entity: &Entity) -> bool {
        entity.is_stealthed
            && self.first_regard(observer, entity).is_some_and(|it| it != Visibility::Visible)
    }

    /// What the rules that need no ray make of an entity that is not yet in view.
    fn first_regard(&self, observer: &Observer, entity: &Entity) -> Option<Visibility> {
        let gap = entity.course.gap_from(observer.course.position);
        observer.regard(entity, gap, false, self.config)
    }
}

impl Watch<'_> {
    pub(crate) fn place(&mut self, observer: Observer) -> Result<(), InvalidValue> {
        observer.check().map(|()| self.slot.observer = Some(observer))
    }

    /// In rising order.
    pub(crate) fn visible(&self) -> impl Iterator<Item = u32> {
        self.pairs[..self.slot.len].iter().filter(|pair| pair.is_visible).map(|pair| pair.id)
    }

    pub(crate) fn is_visible(&self, id: u32) -> bool {
        let pairs = &self.pairs[..self.slot.len];
        pairs.binary_search_by_key(&id, |pair| pair.id).is_ok_and(|place| pairs[place].is_visible)
    }

    /// Takes `new` for its pairs. Visible ones leave if they are not among them, or are there afresh.
    fn replace_pairs(&mut self, new: &[Pair], report: &mut impl FnMut(InterestEvent)) {
        let old_count = core::mem::replace(&mut self.slot.len, new.len());
        let mut staying = new.iter().peekable();
        for old in self.pairs[..old_count].iter().filter(|pair| pair.is_visible) {
            while staying.next_if(|pair| pair.id < old.id).is_some() {}
            if staying.peek().is_none_or(|pair| pair.id != old.id || !pair.is_visible) {
                report(InterestEvent::Left { observer: self.index, entity: old.id });
            }
        }
        self.pairs[..new.len()].copy_from_slice(new);
    }

    /// Tests the pairs that are due, going once round them from where the rays last ran out. Returns how
    /// many had to wait.
    fn test_sight(
        &mut self,
        entities: &[EntitySlot],
        observer: &Observer,
        tester: &mut Tester<'_>,
    ) -> u32 {
        let pairs = &mut self.pairs[..self.slot.len];
        let (lower, rest) =
            pairs.split_at_mut(pairs.partition_point(|it| it.id < self.slot.next_test));
        let mut deferred = 0;
        for pair in rest.iter_mut().chain(lower).filter(|pair| pair.is_due()) {
            let target = &entities[pair.index as usize].entity.course;
            if !tester.test((self.index, observer), pair, target) {
                if deferred == 0 {
                    self.slot.next_test = pair.id;
                }
                deferred += 1;
            }
        }
        deferred
    }

    /// Tells the observer its verdicts, and counts the visible.
    fn publish(&mut self, report: &mut impl FnMut(InterestEvent)) -> u32 {
        let (observer, mut visible) = (self.index, 0);
        for pair in &mut self.pairs[..self.slot.len] {
            let (entity, is_visible) = (pair.id, pair.should_be_visible());
            match (core::mem::replace(&mut pair.is_visible, is_visible), is_visible) {
                (false, true) => report(InterestEvent::Entered { observer, entity }),
                (true, false) => report(InterestEvent::Left { observer, entity }),
                _ => {}
            }
            visible += u32::from(is_visible);
        }
        visible
    }
}

impl<'s> Scan<'s> {
    pub(crate) const fn new(candidates: &'s mut [Pair]) -> Self {
        Self { candidates }
    }

    /// Works out what an observer sees, if it is there. It takes the rays that it casts from `rays`.
    pub(crate) fn update(
        &mut self,
        (around, level, doors): (&Surroundings<'_>, &Scenery<'_>, Option<&dyn Doors>),
        watch: &mut Watch<'_>,
        rays: &mut u32,
        rule: impl FnMut(&Entity) -> Ruling,
        report: &mut impl FnMut(InterestEvent),
    ) -> InterestStats {
        let Some(observer) = watch.slot.observer else { return InterestStats::default() };
        let (number, now) = around.update;
        let (last, then) = watch.slot.updated.replace(around.update).unwrap_or((0, now));
        let elapsed = now.saturating_sub(then);
        let (seconds, acceleration) = (elapsed.as_secs_f32(), around.config.acceleration);
        watch.slot.last_course.extend(observer.course, number, seconds, acceleration);
        let interval = elapsed.min(LONGEST_INTERVAL);
        let mut tester = Tester::new(around.config, (level, doors), [now, interval], *rays);

        let (found, room) = (self.find_candidates(around, &observer), watch.pairs.len());
        let age = (last, microseconds(elapsed));
        let admitted = self.admit(around, (watch, &observer), found, age, rule);
        let viewer = (watch.index, &observer);
        let crowded_out = self.keep_nearest(around, viewer, (admitted, room), &mut tester) as u32;
        watch.replace_pairs(&self.candidates[..admitted.min(room)], report);
        let deferred = watch.test_sight(around.entities, &observer, &mut tester);
        let (tests, cast) = tester.totals();
        *rays -= cast;
        let (nearby, visible) = (watch.slot.len as u32, watch.publish(report));
        InterestStats { nearby, visible, tests, rays: cast, deferred, crowded_out, fault: None }
    }

    /// Sets the `id` and `index` of the first candidates to those of the entities that may concern `observer`,
    /// in id order, and counts them.
    fn find_candidates(&mut self, around: &Surroundings<'_>, observer: &Observer) -> usize {
        let Surroundings { order, grid, .. } = *around;
        let mut count = 0;
        let mut add = |(id, slot): (u32, u32)| {
            (self.candidates[count].id, self.candidates[count].index) = (id, slot);
            count += 1;
        };
        if observer.is_all_seeing {
            order.rows().iter().copied().for_each(add);
            return count;
        }
        let (cell, eye) =
            (grid.cell_at(observer.course.position), observer.course.position.to_vec3());
        let rounding = 0.5 + 2.0 * f32::EPSILON * eye.length();
        grid.for_each_around(cell, |grid_entry| {
            if grid_entry.may_be_seen_from(eye, rounding)
                && Some(grid_entry.id()) != observer.entity
            {
                add((grid_entry.id(), grid_entry.slot));
            }
        });
        observer.entity.and_then(|id| Some((id, order.slot_of(id)?))).into_iter().for_each(add);
        self.candidates[..count].sort_unstable_by_key(|pair| pair.id);
        count
    }

    /// Applies every rule that needs no ray to the first `found` candidates. Those that pass move
    /// to the front with what the observer remembers of them, and are counted.
    fn admit(
        &mut self,
        around: &Surroundings<'_>,
        (watch, observer): (&Watch<'_>, &Observer),
        found: usize,
        (last_update, elapsed): (u64, u32),
        mut rule: impl FnMut(&Entity) -> Ruling,
    ) -> usize {
        let own_departure = watch.slot.last_course.departure_since(last_update);
        let mut remembered = watch.pairs[..watch.slot.len].iter().peekable();
        let mut count = 0;
        for place in 0..found {
            let index = self.candidates[place].index;
            let slot = &around.entities[index as usize];
            let entity = &slot.entity;
            while remembered.next_if(|pair| pair.id < entity.id).is_some() {}
            let old = remembered.next_if(|pair| pair.id == entity.id);
            let old = *old
                .filter(|_| !slot.last_course.is_newer_than(last_update))
                .unwrap_or(&Pair::UNTESTED);

            let gap = entity.course.gap_from(observer.course.position);
            let nearness = max(gap, 0.0) * if old.is_visible { STICKINESS } else { 1.0 };
            let lead = || 1.0 / (1.0 + nearness);
            let (pair, rank) = match observer.regard(entity, gap, old.is_visible, around.config) {
                Some(Visibility::OutOfRange) => continue,
                _ if observer.entity == Some(entity.id) => (old.exempt(), OWN_RANK),
                regard => match (rule(entity), regard) {
                    (Ruling::Hide, _) => continue,
                    _ if entity.is_always_relevant => (old.exempt(), ALWAYS_RELEVANT_RANK - lead()),
                    (Ruling::Show, _) => (old.exempt(), SHOWN_RANK - lead()),
                    (_, Some(Visibility::Visible)) => (old.exempt(), nearness),
                    (_, Some(_)) => continue,
                    (_, None) => {
                        let departure =
                            slot.last_course.departure_since(last_update).max(own_departure);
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
        around: &Surroundings<'_>,
        observer: (usize, &Observer),
        (count, nearby): (usize, usize),
        tester: &mut Tester<'_>,
    ) -> usize {
        if count <= nearby {
            return 0;
        }
        let by_rank = |a: &Pair, b: &Pair| a.rank.total_cmp(&b.rank).then(a.id.cmp(&b.id));
        let (candidates, mut seen, mut tried) = (&mut self.candidates[..count], 0, 0);
        if around.config.occluders == 0 {
            candidates.select_nth_unstable_by(nearby, by_rank);
        } else {
            candidates.sort_unstable_by(by_rank);
        }
        while seen < nearby && tried < count {
            let pair = &mut candidates[tried];
            if pair.is_due() {
                tester.test(observer, pair, &around.entities[pair.index as usize].entity.course);
            }
            if pair.should_be_visible() {
                candidates.swap(seen, tried);
                seen += 1;
            }
            tried += 1;
        }
        candidates[seen..].select_nth_unstable_by(nearby - seen, by_rank);
        candidates[..nearby].sort_unstable_by_key(|pair| pair.id);
        count - tried
    }
}
