//! Divides a group of colliders in two, by the binned surface area heuristic.

use super::{Bounds, Item};
use crate::math::Lanes;

const BINS: usize = 16;
/// A large group is judged by about this many of its items.
const SAMPLES: usize = 256;
/// Adding 1.5 × 2²³ to a small number rounds it to a whole one, which is then in the lowest bits.
const ROUNDER: f32 = 12_582_912.0;
/// Centres that span less than this, in metres, coincide.
const LEAST_SPAN: f32 = 1e-9;

/// Partitions the items at the cheapest boundary between bins on any axis, and returns how many
/// come first. `None` if no boundary divides them. `centers` is the box around their centres.
#[inline(never)]
pub(super) fn by_area(items: &mut [Item], centers: &Bounds, per_leaf: usize) -> Option<usize> {
    // Trying a boundary costs as much as binning an item, so a few items get few bins.
    let used = (items.len() / 2 + 1).min(BINS);
    let span = centers.max - centers.min;
    let scale = Lanes::splat((used - 1) as f32) / span;
    let scale = Lanes::splat(LEAST_SPAN).lt(span).select(scale, Lanes::ZERO);
    let places = |item: &Item| (item.center() - centers.min) * scale + Lanes::splat(ROUNDER);

    let mut bins = [[Bin::EMPTY; BINS]; 3];
    // An odd stride does not fall in step with the pairs of triangles that make up quads.
    for item in items.iter().step_by((items.len() / SAMPLES) | 1) {
        for (bins, place) in bins.iter_mut().zip(places(item).to_array()) {
            let bin = &mut bins[place.to_bits() as usize % BINS];
            *bin = bin.merged(&Bin { bounds: item.bounds(), count: 1 });
        }
    }

    let (mut best, mut least_cost) = (None, f32::MAX);
    for (axis, bins) in bins.iter().enumerate() {
        let (mut costs_above, mut above, mut below) = ([0.0; BINS], Bin::EMPTY, Bin::EMPTY);
        for boundary in (1..used).rev() {
            above = above.merged(&bins[boundary]);
            costs_above[boundary] = above.cost(per_leaf);
        }
        for boundary in 1..used {
            below = below.merged(&bins[boundary - 1]);
            let cost = below.cost(per_leaf) + costs_above[boundary];
            if cost < least_cost && bins[boundary].count > 0 {
                (best, least_cost) = (Some((axis, boundary)), cost);
            }
        }
    }

    let (axis, boundary) = best?;
    let (mut count, boundary) = (0, Lanes::splat(ROUNDER + boundary as f32));
    for index in 0..items.len() {
        // Swapping every item takes no branch, which would be mispredicted half the time.
        let is_below = places(&items[index]).lt(boundary).test(axis);
        items.swap(count, index);
        count += usize::from(is_below);
    }
    (1..items.len()).contains(&count).then_some(count)
}

/// Moves a partition from `count` to the nearest multiple of `per_leaf` that leaves items on both
/// sides, and returns that. The items that change sides are those that enlarge their new side least.
pub(super) fn to_whole_leaves(items: &mut [Item], mut count: usize, per_leaf: usize) -> usize {
    let most = items.len().div_ceil(per_leaf) - 1;
    let wanted = ((count + per_leaf / 2) / per_leaf).clamp(1, most) * per_leaf;
    while count != wanted {
        let (below, above) = items.split_at_mut(count);
        if count < wanted {
            above.swap(0, best_fit(above, below));
            count += 1;
        } else {
            below.swap(count - 1, best_fit(below, above));
            count -= 1;
        }
    }
    count
}

/// The index of the candidate that makes the smallest box together with `group`.
fn best_fit(candidates: &[Item], group: &[Item]) -> usize {
    let bounds = group.iter().fold(Bounds::NOTHING, |all, item| all.union(&item.bounds()));
    // The bits of positive floats order as their values do.
    let area = |item: &Item| bounds.union(&item.bounds()).half_area().to_bits();
    candidates.iter().enumerate().min_by_key(|(_, item)| area(item)).map_or(0, |(index, _)| index)
}

/// The items whose centres fall in one slice of space.
#[derive(Clone, Copy)]
struct Bin {
    bounds: Bounds,
    count: u32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Bounds::NOTHING, count: 0 };

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn merged(&self, other: &Self) -> Self {
        Self { bounds: self.bounds.union(&other.bounds), count: self.count + other.count }
    }

    /// A search's chance of entering the box, times the leaves inside. `per_leaf` is a power of two.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn cost(&self, per_leaf: usize) -> f32 {
        let spare = per_leaf as u32 - 1;
        self.bounds.half_area() * ((self.count + spare) & !spare) as f32
    }
}
