//! The simplex's ratio test: what each variable earns, and which crosses a threshold next as the
//! prices move along a line.
//!
//! This is the only work that grows with the number of engines. It has no branch per variable.

use super::columns::{Block, Column, LANES};
use super::demand::{MAX_SLACKS, MISS_BLOCKS};
use super::packed::Packed;
use super::wrench::{max, min};
use crate::flight::engine::MAX_ENGINES;
use crate::math::Pair;

/// A gimballed engine takes three variables.
pub(super) const ENGINE_BLOCKS: usize = 3 * MAX_ENGINES / LANES;
const MAX_BLOCKS: usize = MISS_BLOCKS + MAX_SLACKS / LANES + ENGINE_BLOCKS;
/// Distances are searched this many blocks at a time.
const STRIDE: usize = 4;

/// A distance's lowest bits are replaced by its variable's index, so that one minimum finds both.
const INDEX_BITS: u64 = 0x1ff;
const _: () = assert!(MAX_BLOCKS * LANES <= INDEX_BITS as usize);
/// Distances are kept between these, where an index cannot make them subnormal or NaN.
const AT_ONCE: f64 = 1e-200;
const NEVER: f64 = 1e200;
const LANE_MASKS: [Pair; LANES] = [Pair::from_bits([u64::MAX, 0]), Pair::from_bits([0, u64::MAX])];

/// The state of one block of variables.
#[derive(Clone, Copy)]
struct BlockState {
    /// Each variable's lower bound, zero or upper bound. Members of the basis count as zero.
    levels: Pair,
    earnings: Pair,
    /// The earnings at which each variable next changes level, or infinities.
    falls_at: Pair,
    rises_at: Pair,
    /// The change of earnings for each unit of distance.
    rates: Pair,
    /// Each variable's index, as bits.
    indices: Pair,
}

impl BlockState {
    /// How far the prices can move before each variable changes level.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn distances(&self) -> Pair {
        (Pair::ZERO.lt(self.rates).select(self.rises_at, self.falls_at) - self.earnings)
            / self.rates
    }

    /// Those distances with their indices. A variable for which `is_still` is set never crosses.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn tagged_distances(&self, is_still: Pair) -> Pair {
        // A mask that is set is a NaN, to which the minimum prefers its other argument.
        let distances =
            (self.distances().max(Pair::splat(AT_ONCE)) | is_still).min(Pair::splat(NEVER));
        distances & Pair::from_bits([!INDEX_BITS; 2]) | self.indices
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn aim(&mut self, moved: Pair, rates: Pair, least_rate: Pair) -> Pair {
        (self.earnings, self.rates) = (self.earnings + moved * self.rates, rates);
        self.tagged_distances(rates.abs().le(least_rate))
    }
}

/// A variable that reaches a threshold.
pub(super) struct Crossing {
    pub(super) index: usize,
    pub(super) level: f64,
    pub(super) rate: f64,
}

/// Its variables are the misses, then the slacks, then the engines.
pub(super) struct RatioTest {
    blocks: heapless::Vec<BlockState, MAX_BLOCKS>,
    distances: heapless::Vec<[Pair; STRIDE], { MAX_BLOCKS.div_ceil(STRIDE) }>,
    /// How far the prices have moved along the last direction. [`Self::aim`] updates the earnings.
    moved: f64,
}

impl RatioTest {
    #[inline]
    pub(super) fn new() -> Self {
        Self { blocks: heapless::Vec::new(), distances: heapless::Vec::new(), moved: 0.0 }
    }

    /// Starts at zero prices, where every variable is off.
    #[inline]
    pub(super) fn open(&mut self, columns: [&[Block]; 3]) {
        for blocks in columns {
            let first = self.blocks.len() as u64;
            self.blocks.extend(blocks.iter().zip(first..).map(|(block, index)| {
                BlockState {
                    levels: Pair::ZERO,
                    earnings: Pair::ZERO,
                    falls_at: block
                        .lows
                        .lt(Pair::ZERO)
                        .select(Pair::ZERO - block.costs, Pair::splat(f64::NEG_INFINITY)),
                    rises_at: Pair::ZERO
                        .lt(block.highs)
                        .select(block.costs, Pair::splat(f64::INFINITY)),
                    rates: Pair::ZERO,
                    indices: Pair::from_bits([2 * index, 2 * index + 1]),
                }
            }));
        }
        let strides = self.blocks.len().div_ceil(STRIDE);
        self.distances.extend((0..strides).map(|_| [Pair::splat(NEVER); STRIDE]));
    }

    /// Jumps from zero to `prices`, and gives the effect of the engines at their new levels. No miss
    /// or slack may pass its threshold on the way.
    #[inline]
    pub(super) fn jump(&mut self, prices: Packed, columns: [&[Block]; 3]) -> Packed {
        self.set_prices(prices, [columns[0], columns[1], &[]]);
        let prices = prices.spread();
        let (engines, infinity) = (columns[2], Pair::splat(f64::INFINITY));
        let (first, mut sums) = (self.blocks.len() - engines.len(), [Pair::ZERO; 6]);
        for (state, block) in self.blocks[first..].iter_mut().zip(engines) {
            state.earnings = block.dot(&prices);
            let BlockState { earnings, falls_at, rises_at, .. } = *state;
            let (is_low, is_high) = (earnings.lt(falls_at), rises_at.lt(earnings));
            state.levels = is_low & block.lows | is_high & block.highs;
            state.falls_at =
                is_high.select(rises_at, is_low.select(Pair::ZERO - infinity, falls_at));
            state.rises_at = is_low.select(falls_at, is_high.select(infinity, rises_at));
            block.add_effects(state.levels, &mut sums);
        }
        Block::total(sums)
    }

    /// The levels of the variables from the block at `first` on.
    #[inline]
    pub(super) fn levels(&self, first: usize) -> impl Iterator<Item = [f64; LANES]> {
        self.blocks[first..].iter().map(|block| block.levels.0)
    }

    /// Rests a variable at zero or at one of its bounds.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn set_level(&mut self, index: usize, column: &Column, level: f64) {
        let falls_at = if column.low < 0.0 { -column.cost } else { f64::NEG_INFINITY };
        let rises_at = if column.high > 0.0 { column.cost } else { f64::INFINITY };
        let ladder = [f64::NEG_INFINITY, falls_at, rises_at, f64::INFINITY];
        let rung = usize::from(level >= 0.0) + usize::from(level > 0.0);
        self.set(index, level, ladder[rung], ladder[rung + 1]);
    }

    /// Stops watching a variable that has joined the basis.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn withdraw(&mut self, index: usize) {
        self.set(index, 0.0, f64::NEG_INFINITY, f64::INFINITY);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn set(&mut self, index: usize, level: f64, falls_at: f64, rises_at: f64) {
        let (block, lane) = (&mut self.blocks[index / LANES], index % LANES);
        (block.levels.0[lane], block.falls_at.0[lane], block.rises_at.0[lane]) =
            (level, falls_at, rises_at);
    }

    /// The price of a row, which is what its miss earns.
    pub(super) fn price(&self, row: usize) -> f64 {
        let (block, lane) = (&self.blocks[row / LANES], row % LANES);
        block.earnings.0[lane] + self.moved * block.rates.0[lane]
    }

    pub(super) fn set_prices(&mut self, prices: Packed, columns: [&[Block]; 3]) {
        let (prices, mut states) = (prices.spread(), self.blocks.iter_mut());
        for blocks in columns {
            blocks
                .iter()
                .zip(&mut states)
                .for_each(|(block, state)| state.earnings = block.dot(&prices));
        }
        self.moved = 0.0;
    }

    /// Chooses the direction in which the prices move. Rates under `least_rate` count as zero.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn aim(&mut self, direction: Packed, least_rate: f64, columns: [&[Block]; 2]) {
        let (moved, least_rate, spread) =
            (Pair::splat(self.moved), Pair::splat(least_rate), direction.spread());
        let (states, distances) = (&mut self.blocks[..], self.distances.as_flattened_mut());
        for block in 0..MISS_BLOCKS {
            distances[block] = states[block].aim(moved, direction.0[block], least_rate);
        }
        let mut first = MISS_BLOCKS;
        for blocks in columns {
            let (states, distances) =
                (&mut states[first..][..blocks.len()], &mut distances[first..][..blocks.len()]);
            for index in 0..blocks.len() {
                distances[index] = states[index].aim(moved, blocks[index].dot(&spread), least_rate);
            }
            first += blocks.len();
        }
    }

    /// The nearest crossing along the direction.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn next_crossing(&self) -> Option<Crossing> {
        let least = |least: Pair, &[a, b, c, d]: &[Pair; STRIDE]| least.min(a.min(b).min(c.min(d)));
        let Pair([even, odd]) = self.distances.iter().fold(Pair::splat(NEVER), least);
        let nearest = min(even, odd);
        let index = (nearest.to_bits() & INDEX_BITS) as usize;
        let (block, lane) = (self.blocks.get(index / LANES)?, index % LANES);
        (nearest < 0.5 * NEVER).then(|| Crossing {
            index,
            level: block.levels.0[lane],
            rate: block.rates.0[lane],
        })
    }

    /// Finds the next crossing of a variable that has just changed level. Only one that can reverse has any.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn requeue(&mut self, index: usize, column: &Column) {
        let next = if column.low < 0.0 {
            self.blocks[index / LANES].tagged_distances(Pair::ZERO)
        } else {
            Pair::splat(NEVER)
        };
        // The whole pair is stored, since the search that follows would stall on half of one.
        let distances = &mut self.distances.as_flattened_mut()[index / LANES];
        *distances = LANE_MASKS[index % LANES].select(next, *distances);
    }

    /// Moves the prices to where a variable crosses.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn advance_to(&mut self, index: usize) {
        self.moved = max(self.blocks[index / LANES].distances().0[index % LANES], 0.0);
    }
}
