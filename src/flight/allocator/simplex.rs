//! A bounded-variable dual simplex for programs of six rows:
//!
//! ```text
//! minimise  Σ cⱼ |xⱼ|    subject to   Σ aⱼ xⱼ = b,    lowⱼ <= xⱼ <= highⱼ,    lowⱼ <= 0 <= highⱼ
//! ```
//!
//! Put a price `y` on the six rows, so that a unit of variable `j` earns `pⱼ = y · aⱼ`. Left to
//! itself, each variable then has an obvious best level:
//!
//! ```text
//! xⱼ = lowⱼ  if pⱼ < -cⱼ,      xⱼ = 0  if |pⱼ| < cⱼ,      xⱼ = highⱼ  if pⱼ > cⱼ
//! ```
//!
//! and one whose earnings sit on a threshold `±cⱼ` is content anywhere between two levels. The
//! program is solved by prices at which these choices add up to `b`. Those prices maximise the
//! dual function, which is concave and piecewise linear, with the gradient `b - Σ aⱼ xⱼ`.
//!
//! The method holds six variables, the *basis*, on their thresholds, and lets them make up what the
//! others leave over: `x_B = B⁻¹ (b - Σ aⱼ xⱼ)`. If all six are within their ranges, that is the
//! optimum. Otherwise:
//!
//! 1. One that is out of range leaves the basis. The prices move along its row of `B⁻¹`, which
//!    changes its earnings and not those of the other five. The dual rises at a slope equal to its
//!    excess, so the steepest edge has the greatest excess per length of row.
//! 2. As the prices move, other variables cross thresholds and change level, and each lowers the
//!    slope. The one that would take the slope below zero stops on its threshold and joins the basis.
//!
//! One such step can switch any number of engines, so the count of steps barely grows with theirs.
//!
//! The search never starts from an earlier answer, so that its bits depend on the program alone. The
//! first basis is six *artificial* variables whose range is zero. Nothing holds their earnings, so
//! while several remain, the prices move along all of their rows at once, up the gradient.

use core::array;

use super::columns::{Block, Column, LANES};
use super::demand::{Demand, MAX_SLACKS, MISS_BLOCKS, Start};
use super::inverse::Inverse;
use super::packed::{Packed, ROW_MASKS};
use super::ratio_test::RatioTest;
use super::wrench::{self, ROWS, Wrench, max, min};
use crate::math::Pair;

/// About four times the most steps that any craft has been seen to need without stalling.
const MAX_STEPS: u32 = 128;
/// A variable is in range if it is out by less than this fraction of the target's size.
const RANGE_TOLERANCE: f64 = 1e-10;
/// At this price, an excess that is within that tolerance is worth 1e-5 of the target in fuel.
const CHEAP_PRICE: f64 = 1e5;
/// A search this long is circling over an excess that is only rounding. The tolerance then grows
/// on each step until it covers that, to at most about 1e-6.
const STALLED_STEPS: u32 = 64;
const STALLED_GROWTH: f64 = 1.15;
/// A column whose cosine with the price direction is below the first of these is perpendicular but for rounding. Engines
/// that nearly line up can leave more rounding than that, so a search that fails starts again with the next.
const LEAST_PIVOTS: [f64; 3] = [1e-13, 1e-10, 1e-7];
/// Below this cosine a pivot costs so many digits that updating gives way to recomputing.
const SAFE_PIVOT: f64 = 1e-4;
/// The index of an artificial variable.
const ARTIFICIAL: usize = usize::MAX;
const FIRST_SLACK: usize = MISS_BLOCKS * LANES;

/// The values of the imaginary engines at an optimum.
#[derive(Clone, Copy)]
pub(super) struct Shortfall {
    pub(super) misses: Wrench,
    pub(super) slacks: [f64; MAX_SLACKS],
    /// The prices of the three rows of torque, or zeros if they are not known.
    pub(super) torque_prices: [f64; 3],
}

/// Solves for `target`, with the misses and slacks of `demand`. The engines' values are written to
/// `values`, as far as it has room. `None` if every search failed.
pub(super) fn solve(
    demand: &Demand,
    target: &Wrench,
    engines: &[Block],
    values: &mut [f64],
) -> Option<Shortfall> {
    let misses = demand.misses();
    LEAST_PIVOTS.into_iter().find_map(|least_pivot| {
        let mut ratio_test = RatioTest::new();
        let mut simplex =
            Simplex::new(target, [&misses, demand.slacks.blocks(), engines], &mut ratio_test);
        simplex.start(demand.start)?;
        simplex.search(MAX_STEPS, least_pivot)?;
        Some(simplex.read(values))
    })
}

/// A direction in which the dual function rises.
struct Edge {
    direction: Packed,
    /// The slope of the dual, less what counts as none.
    slope: f64,
    /// The row that has left the basis, or `None` if the artificial ones move together.
    row: Option<usize>,
}

struct Simplex<'a> {
    /// The misses, the slacks and the engines.
    columns: [&'a [Block]; 3],
    ratio_test: &'a mut RatioTest,
    /// The members of the basis, each of which is free to take any value in a range.
    basis: [usize; ROWS],
    lows: Packed,
    highs: Packed,
    /// The mask of the rows whose members are artificial.
    artificial: Packed,
    inverse: Inverse,
    target: &'a Wrench,
    /// The target less the effect of all that is outside the basis.
    remainder: Packed,
    /// The greatest change of level that the remainder has taken, which sets its rounding.
    greatest_change: f64,
    tolerance: f64,
    is_ill_conditioned: bool,
}

impl<'a> Simplex<'a> {
    #[inline]
    fn new(target: &'a Wrench, columns: [&'a [Block]; 3], ratio_test: &'a mut RatioTest) -> Self {
        ratio_test.open(columns);
        Self {
            columns,
            ratio_test,
            basis: [ARTIFICIAL; ROWS],
            lows: Packed::ZERO,
            highs: Packed::ZERO,
            artificial: Packed([Pair::from_bits([u64::MAX; 2]); 3]),
            inverse: Inverse::identity(),
            target,
            remainder: Packed::new(*target),
            greatest_change: 0.0,
            tolerance: RANGE_TOLERANCE * wrench::size(target),
            is_ill_conditioned: false,
        }
    }

    #[inline]
    fn start(&mut self, start: Start) -> Option<()> {
        let (Start::At(prices) | Start::WithFirstSlack(prices)) = start else { return Some(()) };
        self.remainder = self.remainder - self.ratio_test.jump(Packed::new(prices), self.columns);
        if let Start::WithFirstSlack(_) = start {
            let slack = self.column(FIRST_SLACK);
            return self.enter(None, FIRST_SLACK, &slack, [0.0, slack.high]);
        }
        Some(())
    }

    #[inline]
    fn search(&mut self, max_steps: u32, least_pivot: f64) -> Option<()> {
        for step in 0..max_steps {
            if step >= STALLED_STEPS {
                self.tolerance *= STALLED_GROWTH;
            }
            if let Some(edge) = self.choose_edge() {
                self.climb(&edge, least_pivot)?;
            } else if self.greatest_change * f64::EPSILON > self.tolerance && step < STALLED_STEPS {
                self.recount();
            } else {
                return Some(());
            }
        }
        None
    }

    #[inline]
    fn read(&self, values: &mut [f64]) -> Shortfall {
        let torque_prices = [3, 4, 5].map(|row| self.ratio_test.price(row));
        let mut shortfall =
            Shortfall { misses: wrench::ZERO, slacks: [0.0; MAX_SLACKS], torque_prices };
        let first_engine = FIRST_SLACK + self.columns[1].len() * LANES;
        let slacks = &mut shortfall.slacks[..first_engine - FIRST_SLACK];
        for (first, values) in [(FIRST_SLACK, &mut *slacks), (first_engine, &mut *values)] {
            let (chunks, _) = values.as_chunks_mut();
            chunks
                .iter_mut()
                .zip(self.ratio_test.levels(first / LANES))
                .for_each(|(to, from)| *to = from);
        }
        let basic_values = self.significant(self.within_range(self.basic_values()));
        for (&index, &value) in self.basis.iter().zip(basic_values.rows()) {
            let place = match index {
                _ if index >= first_engine => values.get_mut(index - first_engine),
                FIRST_SLACK.. => slacks.get_mut(index - FIRST_SLACK),
                _ => shortfall.misses.get_mut(index),
            };
            if let Some(place) = place {
                *place = value;
            }
        }
        shortfall
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn column(&self, index: usize) -> Column {
        let [misses, slacks, engines] = self.columns;
        let (block, first_engine) = (index / LANES, MISS_BLOCKS + slacks.len());
        let block = match block.checked_sub(first_engine) {
            Some(block) => &engines[block],
            None => misses.get(block).unwrap_or_else(|| &slacks[block - MISS_BLOCKS]),
        };
        block.column(index % LANES)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn basic_values(&self) -> Packed {
        let values = self.inverse.times(self.remainder);
        if self.is_ill_conditioned { self.refined(values) } else { values }
    }

    /// Solves again for what `values` leave over, which a large inverse makes far from nothing.
    #[cold]
    fn refined(&self, values: Packed) -> Packed {
        let effects = self.basic_effects().into_iter().zip(values.spread());
        let left_over = effects
            .fold(self.remainder, |left, (effect, value)| left - Packed::new(effect).scaled(value));
        values + self.inverse.times(left_over)
    }

    fn basic_effects(&self) -> [Wrench; ROWS] {
        array::from_fn(|row| match self.basis[row] {
            ARTIFICIAL => array::from_fn(|other| f64::from(other == row)),
            index => self.column(index).effect,
        })
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn within_range(&self, values: Packed) -> Packed {
        values.zip(self.lows, Pair::max).zip(self.highs, Pair::min)
    }

    /// `values`, with zero for any that is within the tolerance of it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn significant(&self, values: Packed) -> Packed {
        values.masked(Packed::splat(self.tolerance).zip(values.abs(), Pair::lt))
    }

    /// The steepest edge, with its member taken out of the basis. There is none at the optimum.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn choose_edge(&mut self) -> Option<Edge> {
        let values = self.basic_values();
        let excesses = self.significant(values - self.within_range(values));

        let free = excesses.masked(self.artificial);
        let slope = (free * free).sum();
        if slope > 0.0 && !self.is_ill_conditioned {
            let slope = slope - self.tolerance * free.abs().sum();
            return Some(Edge { direction: self.inverse.rows_times(free), slope, row: None });
        }

        let row = (excesses * excesses)
            .zip(self.inverse.squared_row_lengths(), |excess, length| excess / length)
            .greatest();
        let Some(row) = row else {
            return self.is_ill_conditioned.then(|| self.dear_edge(values))?;
        };
        let (index, excess) = (self.basis[row], excesses.rows()[row]);
        if index != ARTIFICIAL {
            let level = self.within_range(values).rows()[row];
            self.change_level(index, &self.column(index), 0.0, level);
        }
        let direction = self.inverse.row(row).scaled(Pair::splat(1f64.copysign(excess)));
        Some(Edge { direction, slope: excess.abs() - self.tolerance, row: Some(row) })
    }

    /// The edge of an artificial variable whose excess is within the tolerance, but is worth fuel at its row's price.
    /// Engines that nearly line up can make that price a hundred million.
    #[cold]
    fn dear_edge(&self, values: Packed) -> Option<Edge> {
        let worth = |row: usize| (values.rows()[row] * self.ratio_test.price(row)).abs();
        let is_dear = |&row: &usize| {
            self.basis[row] == ARTIFICIAL && worth(row) > CHEAP_PRICE * self.tolerance
        };
        let row = (0..ROWS).find(is_dear)?;
        let excess = values.rows()[row];
        let direction = self.inverse.row(row).scaled(Pair::splat(1f64.copysign(excess)));
        Some(Edge { direction, slope: excess.abs(), row: Some(row) })
    }

    /// Moves the prices to the highest point along an edge. Fails only if rounding has ruined the
    /// basis, since the unbounded misses end every edge.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn climb(&mut self, edge: &Edge, least_pivot: f64) -> Option<()> {
        let [_, slacks, engines] = self.columns;
        let length = edge.direction.abs().sum();
        self.ratio_test.aim(edge.direction, least_pivot * length, [slacks, engines]);
        let mut slope = edge.slope;
        loop {
            let crossing = self.ratio_test.next_crossing()?;
            let (index, from, column) =
                (crossing.index, crossing.level, self.column(crossing.index));
            let bound = if crossing.rate > 0.0 { column.high } else { column.low };
            let to = if from == 0.0 { bound } else { 0.0 };
            slope -= crossing.rate * (to - from);
            if slope <= 0.0 {
                self.ratio_test.advance_to(index);
                self.is_ill_conditioned |= crossing.rate.abs() < SAFE_PIVOT * length;
                return self.enter(edge.row, index, &column, [from, to]);
            }
            self.change_level(index, &column, from, to);
            self.ratio_test.requeue(index, &column);
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn change_level(&mut self, index: usize, column: &Column, from: f64, to: f64) {
        self.give_back(Packed::new(column.effect), from - to);
        self.ratio_test.set_level(index, column, to);
    }

    /// Adds to the remainder what a variable with this `effect` no longer supplies, once it has fallen by `amount`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn give_back(&mut self, effect: Packed, amount: f64) {
        self.remainder = self.remainder + effect.scaled(Pair::splat(amount));
        self.greatest_change = max(self.greatest_change, amount.abs());
    }

    /// Puts into the basis a variable that has stopped on its way between two levels. Without a
    /// `row`, it replaces the artificial variable that gives the firmest pivot.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn enter(
        &mut self,
        row: Option<usize>,
        index: usize,
        column: &Column,
        [from, to]: [f64; 2],
    ) -> Option<()> {
        let effect = Packed::new(column.effect);
        self.give_back(effect, from);
        self.ratio_test.withdraw(index);
        let solved = self.inverse.times(effect);
        let row = match row {
            Some(row) => row,
            None => solved.abs().masked(self.artificial).greatest()?,
        };
        let mask = ROW_MASKS[row];
        (self.basis[row], self.artificial) = (index, mask.zip(self.artificial, Pair::clear));
        (self.lows, self.highs) =
            (self.lows.with(mask, min(from, to)), self.highs.with(mask, max(from, to)));
        if self.is_ill_conditioned {
            return self.recompute();
        }
        self.inverse.pivot(row, solved);
        Some(())
    }

    /// Derives the remainder afresh. An engine that dwarfs the target leaves more than the tolerance in it, just by being
    /// switched on and off.
    #[cold]
    fn recount(&mut self) {
        let mut sums = [Pair::ZERO; ROWS];
        for (block, levels) in self.columns.into_iter().flatten().zip(self.ratio_test.levels(0)) {
            block.add_effects(Pair(levels), &mut sums);
        }
        (self.remainder, self.greatest_change) =
            (Packed::new(*self.target) - Block::total(sums), 0.0);
    }

    /// Derives the inverse and the prices afresh from the basis, shedding their rounding errors.
    #[cold]
    fn recompute(&mut self) -> Option<()> {
        self.inverse = Inverse::of(&self.basic_effects())?;
        let earnings = array::from_fn(|row| match self.basis[row] {
            ARTIFICIAL => self.ratio_test.price(row),
            index if self.lows.rows()[row] < 0.0 => -self.column(index).cost,
            index => self.column(index).cost,
        });
        self.ratio_test.set_prices(self.inverse.rows_times(Packed::new(earnings)), self.columns);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flight::allocator::columns::Columns;

    #[test]
    fn search_that_runs_out_of_steps_gives_no_answer() {
        let demand = Demand::new([0.5, 0.5, 0.5, 0.0, 0.0, 0.0], 1e5, 1e5);
        let mut engines = Columns::<2>::new();
        for axis in 0..3 {
            let effect = array::from_fn(|row| f64::from(row == axis));
            engines.push(&Column { effect, cost: 1.0, low: 0.0, high: 1.0 });
        }
        let misses = demand.misses();
        let search = |steps| {
            Simplex::new(&demand.target, [&misses, &[], engines.blocks()], &mut RatioTest::new())
                .search(steps, LEAST_PIVOTS[0])
        };
        assert_eq!([3, 4].map(search), [None, Some(())]);
    }
}
