//! The simplex's ratio test: what each variable earns, and which crosses a threshold next as the
//! prices move along a line.
//!
//! This is the only work that grows with the number of engines. It is laid out in blocks of four
//! variables, with no branch per variable, so that it compiles to SIMD.

use core::array;

use super::simplex::{MAX_VARIABLES, Variable};
use super::wrench::{ROWS, Wrench, max, min};

const LANES: usize = 4;
const MAX_BLOCKS: usize = MAX_VARIABLES.div_ceil(LANES);
type Lanes = [f64; LANES];

/// A distance's lowest bits are replaced by its variable's index, so that one minimum finds both.
const INDEX_MASK: u64 = 0xff;
const _: () = assert!(MAX_BLOCKS * LANES <= INDEX_MASK as usize);
/// Distances are kept between these, where an index cannot make them subnormal or NaN.
const AT_ONCE: f64 = 1e-200;
const NEVER: f64 = 1e200;

/// Where a variable outside the basis rests: at its lower bound, at zero or at its upper bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Level {
    Low,
    Off,
    High,
}

/// A variable that reaches a threshold.
pub(super) struct Crossing {
    pub(super) index: usize,
    pub(super) from: Level,
    pub(super) to: Level,
    /// The change of its earnings per unit of distance.
    pub(super) rate: f64,
}

#[derive(Clone, Copy)]
#[repr(align(16))]
struct Block {
    effects: [Lanes; ROWS],
    earnings: Lanes,
    /// The earnings at which each variable next changes level, or infinities.
    falls_at: Lanes,
    rises_at: Lanes,
    rates: Lanes,
    /// How far the prices can move before each variable changes level, tagged with its index.
    distances: Lanes,
    indices: [u64; LANES],
}

impl Block {
    #[inline]
    fn dot(&self, with: &Wrench) -> Lanes {
        let term = |row: usize, lane: usize| self.effects[row][lane] * with[row];
        array::from_fn(|lane| (1..ROWS).fold(term(0, lane), |sum, row| sum + term(row, lane)))
    }

    #[inline]
    fn distance(&self, lane: usize) -> f64 {
        let rate = self.rates[lane];
        let (falls_at, rises_at) = (self.falls_at[lane], self.rises_at[lane]);
        (if rate > 0.0 { rises_at } else { falls_at } - self.earnings[lane]) / rate
    }

    #[inline]
    fn tagged(&self, lane: usize, distance: f64) -> f64 {
        let bits = max(min(distance, NEVER), AT_ONCE).to_bits();
        f64::from_bits(bits & !INDEX_MASK | self.indices[lane])
    }
}

pub(super) struct Market {
    blocks: heapless::Vec<Block, MAX_BLOCKS>,
    levels: [Level; MAX_BLOCKS * LANES],
    /// How far the prices have moved along the last direction. [`Self::aim`] updates the earnings.
    moved: f64,
}

impl Market {
    #[inline]
    pub(super) fn new() -> Self {
        Self { blocks: heapless::Vec::new(), levels: [Level::Off; MAX_BLOCKS * LANES], moved: 0.0 }
    }

    /// Starts at zero prices, where every variable is off.
    pub(super) fn open(&mut self, variables: &[Variable]) {
        // Spare lanes have no effect, so their earnings never move.
        const SPARE: Variable = Variable { effect: [0.0; ROWS], cost: 1.0, low: 0.0, high: 0.0 };
        self.blocks.extend(variables.chunks(LANES).enumerate().map(|(block, chunk)| {
            let four: [_; LANES] = array::from_fn(|lane| chunk.get(lane).unwrap_or(&SPARE));
            Block {
                effects: array::from_fn(|row| array::from_fn(|lane| four[lane].effect[row])),
                earnings: [0.0; LANES],
                falls_at: array::from_fn(|lane| thresholds(four[lane], Level::Off).0),
                rises_at: array::from_fn(|lane| thresholds(four[lane], Level::Off).1),
                rates: [0.0; LANES],
                distances: [0.0; LANES],
                indices: array::from_fn(|lane| (block * LANES + lane) as u64),
            }
        }));
    }

    /// Each variable's level. Members of the basis count as off.
    #[inline]
    pub(super) fn levels(&self) -> &[Level] {
        &self.levels
    }

    #[inline]
    pub(super) fn set_level(&mut self, index: usize, variable: &Variable, level: Level) {
        self.set(index, level, thresholds(variable, level));
    }

    /// Stops watching a variable that has joined the basis.
    #[inline]
    pub(super) fn withdraw(&mut self, index: usize) {
        self.set(index, Level::Off, (f64::NEG_INFINITY, f64::INFINITY));
    }

    #[inline]
    fn set(&mut self, index: usize, level: Level, thresholds: (f64, f64)) {
        let (block, lane) = (&mut self.blocks[index / LANES], index % LANES);
        (block.falls_at[lane], block.rises_at[lane]) = thresholds;
        self.levels[index] = level;
    }

    pub(super) fn set_prices(&mut self, prices: &Wrench) {
        for block in &mut self.blocks {
            block.earnings = block.dot(prices);
        }
        self.moved = 0.0;
    }

    /// Chooses the direction in which the prices move. Rates under `least_rate` count as zero.
    #[inline]
    pub(super) fn aim(&mut self, direction: &Wrench, least_rate: f64) {
        let moved = self.moved;
        for block in &mut self.blocks {
            block.earnings =
                array::from_fn(|lane| block.earnings[lane] + moved * block.rates[lane]);
            block.rates = block.dot(direction);
            block.distances = array::from_fn(|lane| {
                let distance = block.distance(lane);
                let is_moving = block.rates[lane].abs() > least_rate;
                block.tagged(lane, max(distance, if is_moving { 0.0 } else { NEVER }))
            });
        }
    }

    /// The nearest crossing along the direction.
    #[inline]
    pub(super) fn next_crossing(&self) -> Option<Crossing> {
        let nearest = self.blocks.iter().fold([NEVER; LANES], |nearest, block| {
            array::from_fn(|lane| min(nearest[lane], block.distances[lane]))
        });
        let nearest = min(min(nearest[0], nearest[2]), min(nearest[1], nearest[3]));
        if nearest > 0.5 * NEVER {
            return None;
        }
        let index = (nearest.to_bits() & INDEX_MASK) as usize;
        let (from, rate) = (self.levels[index], self.blocks[index / LANES].rates[index % LANES]);
        let outward = if rate > 0.0 { Level::High } else { Level::Low };
        let to = if from == Level::Off { outward } else { Level::Off };
        Some(Crossing { index, from, to, rate })
    }

    /// Finds the next crossing of a variable that has just changed level.
    #[inline]
    pub(super) fn requeue(&mut self, index: usize) {
        let (block, lane) = (&mut self.blocks[index / LANES], index % LANES);
        block.distances[lane] = block.tagged(lane, block.distance(lane));
    }

    /// Moves the prices to where a variable crosses.
    #[inline]
    pub(super) fn advance_to(&mut self, index: usize) {
        self.moved = max(self.blocks[index / LANES].distance(index % LANES), 0.0);
    }
}

/// The earnings below and above which a variable leaves `level`.
#[inline]
fn thresholds(variable: &Variable, level: Level) -> (f64, f64) {
    let reverses_at = if variable.low < 0.0 { -variable.cost } else { f64::NEG_INFINITY };
    let ladder = [f64::NEG_INFINITY, reverses_at, variable.cost, f64::INFINITY];
    (ladder[level as usize], ladder[level as usize + 1])
}
