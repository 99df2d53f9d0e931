//! Which of many things matter most to a peer.

use core::cmp::Ordering;

/// A body that is known, or is predicted, counts as this share of its distance when it competes to
/// stay so. Thus neither edge flickers.
pub(crate) const STICKINESS: f32 = 0.8;

/// A body, as it matters to the peer in hand.
#[derive(Clone, Copy)]
pub(crate) struct Rank {
    pub(crate) index: usize,
    /// Its place among the known bodies.
    pub(crate) place: Option<usize>,
    /// The less these are, in this order, the more it matters.
    pub(crate) class: u16,
    pub(crate) distance: f32,
}

impl Rank {
    pub(crate) const EMPTY: Self = Self { index: 0, place: None, class: 0, distance: 0.0 };

    pub(crate) fn stronger_first(a: &Self, b: &Self) -> Ordering {
        a.class.cmp(&b.class).then(a.distance.total_cmp(&b.distance)).then(a.index.cmp(&b.index))
    }

    /// The `count` of `ranks` that matter most, in no set order.
    pub(crate) fn nearest(ranks: &mut [Self], count: usize) -> &mut [Self] {
        if count >= ranks.len() {
            return ranks;
        }
        ranks.select_nth_unstable_by(count, Self::stronger_first).0
    }

    /// Writes `ranks` to the front of `scratch`, which has room for them.
    pub(crate) fn collect(ranks: impl Iterator<Item = Self>, scratch: &mut [Self]) -> &mut [Self] {
        let len = scratch.iter_mut().zip(ranks).map(|(slot, rank)| *slot = rank).count();
        &mut scratch[..len]
    }
}
