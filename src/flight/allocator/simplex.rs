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
//! The search always starts from zero prices, so that the answer depends on the program alone. The
//! first basis is six *artificial* variables whose range is zero. Nothing holds their earnings, so
//! while several remain, the prices move along all of their rows at once, up the gradient.

use core::array;

use super::columns::{Block, Column, LANES};
use super::demand::{Demand, MAX_SLACKS, MISS_BLOCKS};
use super::inverse::Inverse;
use super::ratio_test::RatioTest;
use super::wrench::{self, ROWS, Wrench, add_scaled, dot, max, min, scaled};

/// About four times the most steps that any craft has been seen to need without stalling.
const MAX_STEPS: u32 = 128;
/// A variable is in range if it is out by less than this fraction of the target's size.
const RANGE_TOLERANCE: f64 = 1e-10;
/// A search this long is circling over an excess that is only rounding. The tolerance then grows
/// on each step until it covers that, to at most about 1e-6.
const STALLED_STEPS: u32 = 64;
const STALLED_GROWTH: f64 = 1.15;
/// A column whose cosine with the price direction is below this is perpendicular but for rounding.
const LEAST_PIVOT: f64 = 1e-13;
/// Below this cosine a pivot costs so many digits that updating gives way to recomputing.
const SAFE_PIVOT: f64 = 1e-4;
/// The index of an artificial variable.
const ARTIFICIAL: usize = usize::MAX;

/// The values of the imaginary engines at an optimum.
#[derive(Clone, Copy)]
pub(super) struct Shortfall {
    pub(super) misses: Wrench,
    pub(super) slacks: [f64; MAX_SLACKS],
}

/// Solves for `target`, with the misses and slacks of `demand`. The engines' values are written to
/// `values`, as far as it has room. `None` if the search ran out of steps.
pub(super) fn solve(
    demand: &Demand,
    target: &Wrench,
    engines: &[Block],
    values: &mut [f64],
) -> Option<Shortfall> {
    let misses = demand.misses();
    let mut ratio_test = RatioTest::new();
    let mut simplex =
        Simplex::new(target, [&misses, demand.slacks.blocks(), engines], &mut ratio_test);
    simplex.search(MAX_STEPS)?;
    Some(simplex.read(values))
}

/// A direction in which the dual function rises.
struct Edge {
    direction: Wrench,
    length: f64,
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
    lows: Wrench,
    highs: Wrench,
    /// 1 for each row whose member is artificial, and 0 for the others.
    artificial: Wrench,
    inverse: Inverse,
    /// The target less the effect of all that is outside the basis.
    remainder: Wrench,
    tolerance: f64,
    is_ill_conditioned: bool,
}

impl<'a> Simplex<'a> {
    #[inline]
    fn new(target: &Wrench, columns: [&'a [Block]; 3], ratio_test: &'a mut RatioTest) -> Self {
        columns.iter().for_each(|blocks| ratio_test.add(blocks));
        Self {
            columns,
            ratio_test,
            basis: [ARTIFICIAL; ROWS],
            lows: wrench::ZERO,
            highs: wrench::ZERO,
            artificial: [1.0; ROWS],
            inverse: Inverse::identity(),
            remainder: *target,
            tolerance: RANGE_TOLERANCE * wrench::size(target),
            is_ill_conditioned: false,
        }
    }

    #[inline]
    fn search(&mut self, max_steps: u32) -> Option<()> {
        for step in 0..max_steps {
            if step >= STALLED_STEPS {
                self.tolerance *= STALLED_GROWTH;
            }
            let Some(edge) = self.choose_edge() else { return Some(()) };
            self.climb(&edge)?;
        }
        None
    }

    #[inline]
    fn read(&self, values: &mut [f64]) -> Shortfall {
        let mut shortfall = Shortfall { misses: wrench::ZERO, slacks: [0.0; MAX_SLACKS] };
        let first_engine = MISS_BLOCKS + self.columns[1].len();
        let slacks = &mut shortfall.slacks[..self.columns[1].len() * LANES];
        for (first, values) in [(MISS_BLOCKS, &mut *slacks), (first_engine, &mut *values)] {
            let (chunks, _) = values.as_chunks_mut();
            chunks.iter_mut().zip(self.ratio_test.levels(first)).for_each(|(to, from)| *to = *from);
        }
        for (row, value) in self.basic_values().into_iter().enumerate() {
            let value = min(max(value, self.lows[row]), self.highs[row]);
            let place = match self.basis[row] {
                index if index >= first_engine * LANES => {
                    values.get_mut(index - first_engine * LANES)
                }
                index if index >= MISS_BLOCKS * LANES => {
                    slacks.get_mut(index - MISS_BLOCKS * LANES)
                }
                index => shortfall.misses.get_mut(index),
            };
            if let Some(place) = place {
                *place = if value.abs() > self.tolerance { value } else { 0.0 };
            }
        }
        shortfall
    }

    #[inline]
    fn column(&self, index: usize) -> Column {
        let [misses, slacks, engines] = self.columns;
        let (block, first_engine) = (index / LANES, MISS_BLOCKS + slacks.len());
        let block = match block.checked_sub(first_engine) {
            Some(block) => &engines[block],
            None => misses.get(block).unwrap_or_else(|| &slacks[block - MISS_BLOCKS]),
        };
        block.column(index % LANES)
    }

    #[inline]
    fn basic_values(&self) -> Wrench {
        let values = self.inverse.times(&self.remainder);
        if self.is_ill_conditioned { self.refined(values) } else { values }
    }

    /// Solves again for what `values` leave over, which a large inverse makes far from nothing.
    #[cold]
    fn refined(&self, mut values: Wrench) -> Wrench {
        let mut left_over = self.remainder;
        for (effect, value) in self.basic_effects().iter().zip(values) {
            add_scaled(&mut left_over, effect, -value);
        }
        add_scaled(&mut values, &self.inverse.times(&left_over), 1.0);
        values
    }

    fn basic_effects(&self) -> [Wrench; ROWS] {
        array::from_fn(|row| match self.basis[row] {
            ARTIFICIAL => array::from_fn(|other| f64::from(other == row)),
            index => self.column(index).effect,
        })
    }

    /// The steepest edge, with its member taken out of the basis. There is none at the optimum.
    #[inline]
    fn choose_edge(&mut self) -> Option<Edge> {
        let (values, squared_lengths) = (self.basic_values(), self.inverse.squared_row_lengths());
        let excesses: Wrench = array::from_fn(|row| {
            let excess = values[row] - min(max(values[row], self.lows[row]), self.highs[row]);
            if excess.abs() > self.tolerance { excess } else { 0.0 }
        });
        let weights: Wrench = array::from_fn(|row| excesses[row] / squared_lengths[row]);

        let free_weights = array::from_fn(|row| weights[row] * self.artificial[row]);
        let slope = dot(&free_weights, &excesses);
        if slope > 0.0 && !self.is_ill_conditioned {
            let scale = 1.0 / wrench::size(&free_weights);
            let direction = scaled(&self.inverse.rows_times(&free_weights), scale);
            let length = libm::sqrt(dot(&direction, &direction));
            return Some(Edge { direction, length, slope: slope * scale, row: None });
        }

        let row = greatest(&array::from_fn(|row| weights[row] * excesses[row]))?;
        let (index, excess) = (self.basis[row], excesses[row]);
        if index != ARTIFICIAL {
            let level = if excess > 0.0 { self.highs[row] } else { self.lows[row] };
            self.change_level(index, &self.column(index), 0.0, level);
        }
        Some(Edge {
            direction: scaled(&self.inverse.row(row), 1f64.copysign(excess)),
            length: libm::sqrt(squared_lengths[row]),
            slope: excess.abs(),
            row: Some(row),
        })
    }

    /// Moves the prices to the highest point along an edge. Fails only if rounding has ruined the
    /// basis, since the unbounded misses end every edge.
    #[inline]
    fn climb(&mut self, edge: &Edge) -> Option<()> {
        let [_, slacks, engines] = self.columns;
        self.ratio_test.aim(&edge.direction, LEAST_PIVOT * edge.length, [slacks, engines]);
        let mut slope = edge.slope;
        loop {
            let crossing = self.ratio_test.next_crossing()?;
            let (index, from, column) =
                (crossing.index, crossing.level, self.column(crossing.index));
            let bound = if crossing.rate > 0.0 { column.high } else { column.low };
            let to = if from == 0.0 { bound } else { 0.0 };
            slope -= crossing.rate * (to - from);
            if slope <= self.tolerance {
                self.ratio_test.advance_to(index);
                self.is_ill_conditioned |= crossing.rate.abs() < SAFE_PIVOT * edge.length;
                return self.enter(edge.row, index, &column, [from, to]);
            }
            self.change_level(index, &column, from, to);
            self.ratio_test.requeue(index, &column);
        }
    }

    #[inline]
    fn change_level(&mut self, index: usize, column: &Column, from: f64, to: f64) {
        add_scaled(&mut self.remainder, &column.effect, from - to);
        self.ratio_test.set_level(index, column, to);
    }

    /// Puts into the basis a variable that has stopped on its way between two levels.
    #[inline]
    fn enter(
        &mut self,
        row: Option<usize>,
        index: usize,
        column: &Column,
        [from, to]: [f64; 2],
    ) -> Option<()> {
        add_scaled(&mut self.remainder, &column.effect, from);
        self.ratio_test.withdraw(index);
        let solved = self.inverse.times(&column.effect);
        let row = row.or_else(|| {
            greatest(&array::from_fn(|row| solved[row].abs() * self.artificial[row]))
        })?;
        (self.basis[row], self.artificial[row]) = (index, 0.0);
        (self.lows[row], self.highs[row]) = (min(from, to), max(from, to));
        if self.is_ill_conditioned {
            return self.recompute();
        }
        self.inverse.pivot(row, &solved);
        Some(())
    }

    /// Derives the inverse and the prices afresh from the basis, shedding their rounding errors.
    #[cold]
    fn recompute(&mut self) -> Option<()> {
        self.inverse = Inverse::of(&self.basic_effects())?;
        let earnings = array::from_fn(|row| match self.basis[row] {
            ARTIFICIAL => self.ratio_test.price(row),
            index if self.lows[row] < 0.0 => -self.column(index).cost,
            index => self.column(index).cost,
        });
        self.ratio_test.set_prices(&self.inverse.rows_times(&earnings), self.columns);
        Some(())
    }
}

/// The row of the greatest score, unless none is positive. Scores are compared as integers whose
/// lowest bits are their rows, which takes no branch.
#[inline]
fn greatest(scores: &Wrench) -> Option<usize> {
    const ROW_MASK: i64 = 7;
    let tagged = |row: usize| scores[row].to_bits() as i64 & !ROW_MASK | row as i64;
    let best = (0..ROWS).map(tagged).fold(0, i64::max);
    (best > ROW_MASK).then_some(((best & ROW_MASK) as usize).min(ROWS - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn search_that_runs_out_of_steps_gives_no_answer() {
        let demand = Demand::new([0.5, 0.5, 0.5, 0.0, 0.0, 0.0], 1e5, 1e5);
        let mut engines = Block::SPARE;
        for axis in 0..3 {
            let effect = array::from_fn(|row| f64::from(row == axis));
            engines.set(axis, &Column { effect, cost: 1.0, low: 0.0, high: 1.0 });
        }
        let (misses, engines) = (demand.misses(), [engines]);
        let search = |steps| {
            Simplex::new(&demand.target, [&misses, &[], &engines], &mut RatioTest::new())
                .search(steps)
        };
        assert_eq!([3, 4].map(search), [None, Some(())]);
    }
}
