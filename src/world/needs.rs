//! Which other bodies a body's results have depended on, and when.

use core::ops::RangeInclusive;

use super::BodyId;
use crate::Tick;

/// As many equal balls as can touch one.
const LEN: usize = 12;

/// A run of ids, and the last tick in which some of those bodies mattered.
#[derive(Clone, Copy)]
struct Need {
    first: BodyId,
    last: BodyId,
    tick: Tick,
}

/// The bodies that have touched or pushed one, or that its rules have read. A world without them would
/// have stepped it to other bits.
///
/// It is exact for a dozen. Past that, ids are merged into runs, the oldest first. A run may take in
/// bodies that did not matter, and never leaves out one that did.
#[derive(Clone)]
pub(crate) struct Needs(heapless::Vec<Need, LEN, u8>);

impl Need {
    /// How many ids would be added by covering `other` too.
    fn distance_to(&self, other: &Self) -> u32 {
        other.last.0.saturating_sub(self.last.0).max(self.first.0.saturating_sub(other.first.0))
    }

    fn cover(&mut self, other: &Self) {
        (self.first, self.last) = (self.first.min(other.first), self.last.max(other.last));
    }
}

impl Needs {
    pub(crate) const NONE: Self = Self(heapless::Vec::new());

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `tick` is no earlier than any before.
    pub(crate) fn note(&mut self, ids: RangeInclusive<BodyId>, tick: Tick) {
        let new = Need { first: *ids.start(), last: *ids.end(), tick };
        let is_same = |old: &&mut Need| {
            (old.first, old.last) == (new.first, new.last)
                || (old.tick == tick && old.distance_to(&new) == 0)
        };
        if let Some(old) = self.0.iter_mut().find(is_same) {
            old.tick = tick;
        } else if (self.0.is_full() && !self.merge_oldest(tick)) || self.0.push(new).is_err() {
            let current = self.0.iter_mut().filter(|old| old.tick == tick);
            current
                .min_by_key(|old| old.distance_to(&new))
                .into_iter()
                .for_each(|it| it.cover(&new));
        }
    }

    /// Frees a place, unless fewer than two runs are from before `now`.
    fn merge_oldest(&mut self, now: Tick) -> bool {
        let places = || (0..self.0.len()).filter(|&place| self.0[place].tick != now);
        let age = |place: usize| self.0[place].tick.since(now);
        let Some(oldest) = places().min_by_key(|&place| age(place)) else { return false };
        let gone = self.0[oldest];
        let others = places().filter(|&place| place != oldest);
        let Some(heir) = others.min_by_key(|&it| (age(it), self.0[it].distance_to(&gone))) else {
            return false;
        };
        self.0[heir].cover(&gone);
        self.0.swap_remove(oldest);
        true
    }

    /// The runs that have mattered in `tick` or later, in no set order.
    pub(crate) fn since(&self, tick: Tick) -> impl Iterator<Item = RangeInclusive<BodyId>> {
        self.0.iter().filter(move |need| !tick.is_after(need.tick)).map(|it| it.first..=it.last)
    }

    /// Each run of several ids, with its tick.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (RangeInclusive<BodyId>, Tick)> {
        let runs = self.0.iter().filter(|need| need.first != need.last);
        runs.map(|need| (need.first..=need.last, need.tick))
    }

    #[inline]
    pub(crate) fn forget_before(&mut self, tick: Tick) {
        self.0.retain(|need| !tick.is_after(need.tick));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::math::Rng;

    #[test]
    fn no_need_is_ever_left_out_and_a_dozen_are_exact() {
        let mut dice = Rng::new(1);
        for variety in [12, 13, 40, 1000] {
            let (mut needs, mut truth) = (Needs::NONE, BTreeMap::new());
            for tick in (0..200).map(|count| Tick(0) - 100 + count) {
                for _ in 0..dice.below(20) {
                    let id = BodyId(3 * dice.below(variety));
                    needs.note(id..=id, tick);
                    truth.insert(id, tick);
                }
                for (id, &last) in &truth {
                    assert!(needs.since(last).any(|ids| ids.contains(id)));
                    assert!(variety > 12 || !needs.since(last + 1).any(|ids| ids.contains(id)));
                }
            }
        }
    }
}
