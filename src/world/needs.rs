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

/// The bodies that one has needed so far in a tick, in a form that does not show the order in which they were found.
/// That order is the broad phase's, in which bodies anywhere in the world have a say, and [`Needs`] merges by it.
///
/// It is exact for a dozen. Past that, ids share a run if they differ only in their lowest bits, as few as will do.
pub(crate) struct TickNeeds {
    /// The first and last id of each, in order.
    runs: heapless::Vec<[BodyId; 2], LEN, u8>,
    ignored_bits: u8,
}

impl TickNeeds {
    pub(crate) const NONE: Self = Self { runs: heapless::Vec::new(), ignored_bits: 0 };

    pub(crate) fn note(&mut self, id: BodyId) {
        // With 29 bits ignored there are only eight runs, so this ends.
        loop {
            let bits = self.ignored_bits;
            match self.runs.binary_search_by_key(&(id.0 >> bits), |[first, _]| first.0 >> bits) {
                Ok(place) => {
                    let [first, last] = self.runs[place];
                    self.runs[place] = [first.min(id), last.max(id)];
                    return;
                }
                Err(place) if self.runs.insert(place, [id; 2]).is_ok() => return,
                Err(_) => self.coarsen(),
            }
        }
    }

    fn coarsen(&mut self) {
        self.ignored_bits += 1;
        for place in (1..self.runs.len()).rev() {
            let (earlier, [_, last]) = (self.runs[place - 1][0], self.runs[place]);
            if earlier.0 >> self.ignored_bits == last.0 >> self.ignored_bits {
                self.runs[place - 1][1] = last;
                self.runs.remove(place);
            }
        }
    }

    /// Ends `tick`, and leaves this empty for the next.
    #[inline]
    pub(crate) fn move_to(&mut self, needs: &mut Needs, tick: Tick) {
        self.runs.iter().for_each(|&[first, last]| needs.note(first..=last, tick));
        self.runs.clear();
        self.ignored_bits = 0;
    }
}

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
    use std::vec::Vec;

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

    #[test]
    fn the_order_of_a_ticks_needs_does_not_show_and_none_is_left_out() {
        let mut dice = Rng::new(2);
        for variety in [12, 13, 40, u32::MAX] {
            let mut both = [Needs::NONE, Needs::NONE];
            for tick in (0..200).map(Tick) {
                let mut ids: Vec<_> =
                    (0..dice.below(30)).map(|_| BodyId(dice.below(variety))).collect();
                let runs = both.each_mut().map(|needs| {
                    let mut found = TickNeeds::NONE;
                    ids.reverse();
                    ids.iter().for_each(|&id| found.note(id));
                    found.move_to(needs, tick);
                    [tick, tick - 2, tick - 50].map(|it| needs.since(it).collect::<Vec<_>>())
                });
                assert_eq!(runs[0], runs[1]);
                assert!(ids.iter().all(|id| runs[0][0].iter().any(|run| run.contains(id))));
                assert!(variety > 12 || runs[0][0].iter().all(|run| run.start() == run.end()));
            }
        }
    }
}
