//! What one linear program asks of the engines.

use super::columns::{Block, Column, Columns, LANES};
use super::wrench::{self, ROWS, Wrench, add_scaled, scaled};
use crate::math::Pair;

const SLACK_BLOCKS: usize = 5;
pub(super) const MAX_SLACKS: usize = SLACK_BLOCKS * LANES;
pub(super) const MISS_BLOCKS: usize = ROWS.div_ceil(LANES);

/// A target, and the imaginary engines that make up what the real ones cannot, at a far higher cost:
///
/// - a *miss* on each of the six rows, without bounds, which makes every target feasible;
/// - any *slacks*, each of which is a way to fall short that the caller prefers to a miss.
///
/// Costs are in newtons of the dearest engine's thrust, and rank the goals. The ranking is steep but
/// not absolute: an absolute one would run two opposed engines flat out to gain the sliver of force
/// that rounding leaves between them.
pub(in crate::flight) struct Demand {
    pub(super) target: Wrench,
    pub(super) miss_costs: Wrench,
    pub(super) slacks: Columns<SLACK_BLOCKS>,
    pub(in crate::flight) start: Start,
}

/// The prices at which the search begins. A good guess saves steps, and leads to the same optimum.
/// No miss or slack may be worth more than its cost there.
#[derive(Clone, Copy)]
pub(in crate::flight) enum Start {
    Zero,
    At(Wrench),
    /// The first slack is worth just its cost, and is sure to be needed.
    WithFirstSlack(Wrench),
}

/// A part of a demand that may be scaled down.
#[derive(Clone, Copy)]
pub(in crate::flight) struct Part {
    pub(super) slack: usize,
    pub(super) size: f64,
}

impl Demand {
    /// Asks for `target`. Each newton of error in the force or the torque has its cost.
    #[inline]
    pub(in crate::flight) fn new(target: Wrench, force_miss: f64, torque_miss: f64) -> Self {
        let miss_costs =
            [force_miss, force_miss, force_miss, torque_miss, torque_miss, torque_miss];
        Self { target, miss_costs, slacks: Columns::new(), start: Start::Zero }
    }

    /// Asks for nothing yet. Each newton by which it strays from the parts that are added costs `miss`.
    #[inline]
    pub(in crate::flight) fn exact(miss: f64) -> Self {
        Self::new(wrench::ZERO, miss, miss)
    }

    /// Multiplies the cost of an error about each axis.
    pub(in crate::flight) fn weigh_torque(&mut self, weights: [f32; 3]) {
        (0..3).for_each(|axis| self.miss_costs[3 + axis] *= f64::from(weights[axis]));
    }

    /// Also asks for `part`, of which each newton may be given up at `cost`.
    #[inline]
    pub(in crate::flight) fn add_part(&mut self, part: &Wrench, cost: f64) -> Part {
        let (slack, size) = (self.slacks.len(), wrench::size(part));
        add_scaled(&mut self.target, part, 1.0);
        let effect = if size > 0.0 { scaled(part, 1.0 / size) } else { wrench::ZERO };
        self.slacks.push(&Column { effect, cost, low: 0.0, high: size });
        Part { slack, size }
    }

    /// Allows any error along `effect`, at `cost` for each unit.
    pub(in crate::flight) fn tolerate(&mut self, effect: Wrench, cost: f64) {
        self.slacks.push(&Column { effect, cost, low: f64::NEG_INFINITY, high: f64::INFINITY });
    }

    /// The miss on one row, as a variable.
    pub(super) fn miss(&self, row: usize) -> Column {
        let effect = core::array::from_fn(|other| f64::from(other == row));
        Column { effect, cost: self.miss_costs[row], low: f64::NEG_INFINITY, high: f64::INFINITY }
    }

    /// All the misses.
    #[inline]
    pub(super) fn misses(&self) -> [Block; MISS_BLOCKS] {
        core::array::from_fn(|block| {
            let mut effects = [Pair::ZERO; ROWS];
            (effects[2 * block], effects[2 * block + 1]) = (Pair([1.0, 0.0]), Pair([0.0, 1.0]));
            let costs = Pair([self.miss_costs[2 * block], self.miss_costs[2 * block + 1]]);
            Block {
                effects,
                costs,
                lows: Pair::splat(f64::NEG_INFINITY),
                highs: Pair::splat(f64::INFINITY),
            }
        })
    }
}
