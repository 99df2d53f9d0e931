//! The simplex's ratio test: what each variable earns, and which crosses a threshold next as the
//! prices move along a line.
//!
//! This is the only work that grows with the number of engines. It has no branch per variable.

use core::array;

use super::columns::{Block, Column, LANES, Lanes};
use super::demand::{MAX_SLACKS, MISS_BLOCKS};
use super::wrench::{ROWS, Wrench, max, min};
use crate::flight::engine::MAX_ENGINES;

/// A gimballed engine takes three variables.
pub(super) const ENGINE_BLOCKS: usize = 3 * MAX_ENGINES / LANES;
const MAX_BLOCKS: usize = MISS_BLOCKS + MAX_SLACKS / LANES + ENGINE_BLOCKS;

/// A distance's lowest bits are replaced by its variable's index, so that one minimum finds both.
const INDEX_MASK: u64 = 0x1ff;
const _: () = assert!(MAX_BLOCKS * LANES <= INDEX_MASK as usize);
/// The least distance, at which an index cannot make it subnormal.
const AT_ONCE: f64 = 1e-200;

/// The state of one block of variables.
#[derive(Clone, Copy)]
#[repr(align(16))]
struct BlockState {
    /// Each variable's lower bound, zero or upper bound. Members of the basis count as zero.
    levels: Lanes,
    earnings: Lanes,
    /// The earnings at which each variable next changes level, or infinities.
    falls_at: Lanes,
    rises_at: Lanes,
    /// The change of earnings for each unit of distance.
    rates: Lanes,
    /// How far the prices can move before each variable changes level, tagged with its index. It is
    /// infinite or NaN for one that never does, and neither is ever the least.
    distances: Lanes,
    indices: [u64; LANES],
}

impl BlockState {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn distance(&self, lane: usize) -> f64 {
        let (rate, falls_at, rises_at) =
            (self.rates[lane], self.falls_at[lane], self.rises_at[lane]);
        (if rate > 0.0 { rises_at } else { falls_at } - self.earnings[lane]) / rate
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn tagged_distance(&self, lane: usize) -> u64 {
        max(self.distance(lane), AT_ONCE).to_bits() & !INDEX_MASK | self.indices[lane]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn aim(&mut self, moved: f64, rates: Lanes, least_rate: f64) {
        self.earnings = array::from_fn(|lane| self.earnings[lane] + moved * self.rates[lane]);
        self.rates = rates;
        self.distances = array::from_fn(|lane| {
            let never = if rates[lane].abs() <= least_rate { u64::MAX } else { 0 };
            f64::from_bits(self.tagged_distance(lane) | never)
        });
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
    /// How far the prices have moved along the last direction. [`Self::aim`] updates the earnings.
    moved: f64,
}

impl RatioTest {
    #[inline]
    pub(super) const fn new() -> Self {
        Self { blocks: heapless::Vec::new(), moved: 0.0 }
    }

    /// Adds variables at zero prices, where all are off.
    #[inline]
    pub(super) fn add(&mut self, blocks: &[Block]) {
        let first = self.blocks.len();
        self.blocks.extend(blocks.iter().zip(first..).map(|(block, index)| {
            let threshold = |lane: usize, range: f64| {
                if range > 0.0 { block.costs[lane] } else { f64::INFINITY }
            };
            BlockState {
                levels: [0.0; LANES],
                earnings: [0.0; LANES],
                falls_at: array::from_fn(|lane| -threshold(lane, -block.lows[lane])),
                rises_at: array::from_fn(|lane| threshold(lane, block.highs[lane])),
                rates: [0.0; LANES],
                distances: [0.0; LANES],
                indices: array::from_fn(|lane| (index * LANES + lane) as u64),
            }
        }));
    }

    /// The levels of the variables from the block at `first` on.
    #[inline]
    pub(super) fn levels(&self, first: usize) -> impl Iterator<Item = &Lanes> {
        self.blocks[first..].iter().map(|block| &block.levels)
    }

    /// Rests a variable at zero or at one of its bounds.
    #[inline]
    pub(super) fn set_level(&mut self, index: usize, column: &Column, level: f64) {
        let falls_at = if column.low < 0.0 { -column.cost } else { f64::NEG_INFINITY };
        let rises_at = if column.high > 0.0 { column.cost } else { f64::INFINITY };
        let ladder = [f64::NEG_INFINITY, falls_at, rises_at, f64::INFINITY];
        let rung = usize::from(level >= 0.0) + usize::from(level > 0.0);
        self.set(index, level, ladder[rung], ladder[rung + 1]);
    }

    /// Stops watching a variable that has joined the basis.
    #[inline]
    pub(super) fn withdraw(&mut self, index: usize) {
        self.set(index, 0.0, f64::NEG_INFINITY, f64::INFINITY);
    }

    #[inline]
    fn set(&mut self, index: usize, level: f64, falls_at: f64, rises_at: f64) {
        let (block, lane) = (&mut self.blocks[index / LANES], index % LANES);
        (block.levels[lane], block.falls_at[lane], block.rises_at[lane]) =
            (level, falls_at, rises_at);
    }

    /// The price of a row, which is what its miss earns.
    pub(super) fn price(&self, row: usize) -> f64 {
        let (block, lane) = (&self.blocks[row / LANES], row % LANES);
        block.earnings[lane] + self.moved * block.rates[lane]
    }

    pub(super) fn set_prices(&mut self, prices: &Wrench, columns: [&[Block]; 3]) {
        for (block, columns) in self.blocks.iter_mut().zip(columns.into_iter().flatten()) {
            block.earnings = columns.dot(prices);
        }
        self.moved = 0.0;
    }

    /// Chooses the direction in which the prices move. Rates under `least_rate` count as zero.
    #[inline]
    pub(super) fn aim(&mut self, direction: &Wrench, least_rate: f64, columns: [&[Block]; 2]) {
        let (misses, mut rest) = self.blocks.split_at_mut(MISS_BLOCKS);
        for (index, block) in misses.iter_mut().enumerate() {
            let rate = |row: usize| if row < ROWS { direction[row] } else { 0.0 };
            block.aim(self.moved, array::from_fn(|lane| rate(index * LANES + lane)), least_rate);
        }
        for columns in columns {
            let blocks;
            (blocks, rest) = rest.split_at_mut(columns.len());
            aim_blocks(blocks, columns, self.moved, direction, least_rate);
        }
    }

    /// The nearest crossing along the direction.
    #[inline]
    pub(super) fn next_crossing(&self) -> Option<Crossing> {
        let nearest = self.blocks.iter().fold([f64::INFINITY; LANES], |nearest, block| {
            array::from_fn(|lane| min(block.distances[lane], nearest[lane]))
        });
        let nearest = min(min(nearest[0], nearest[2]), min(nearest[1], nearest[3]));
        let index = (nearest.to_bits() & INDEX_MASK) as usize;
        let (block, lane) = (self.blocks.get(index / LANES)?, index % LANES);
        (nearest < f64::INFINITY).then(|| Crossing {
            index,
            level: block.levels[lane],
            rate: block.rates[lane],
        })
    }

    /// Finds the next crossing of a variable that has just changed level.
    #[inline]
    pub(super) fn requeue(&mut self, index: usize, column: &Column) {
        let (block, lane) = (&mut self.blocks[index / LANES], index % LANES);
        let is_reversible = column.low < 0.0;
        block.distances[lane] =
            if is_reversible { f64::from_bits(block.tagged_distance(lane)) } else { f64::INFINITY };
    }

    /// Moves the prices to where a variable crosses.
    #[inline]
    pub(super) fn advance_to(&mut self, index: usize) {
        self.moved = max(self.blocks[index / LANES].distance(index % LANES), 0.0);
    }
}

#[inline]
fn aim_blocks(
    blocks: &mut [BlockState],
    columns: &[Block],
    moved: f64,
    direction: &Wrench,
    least_rate: f64,
) {
    for (block, columns) in blocks.iter_mut().zip(columns) {
        block.aim(moved, columns.dot(direction), least_rate);
    }
}
