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
//! The search always starts from zero prices, so that the answer depends on the program alone.

use core::array;

use super::MAX_ENGINES;
use super::market::{Level, Market};
use super::wrench::{self, Inverse, ROWS, Wrench, add_scaled, dot, max, min, scaled};

/// How many parts of a demand can be scaled down separately.
pub(super) const MAX_PARTS: usize = 3;
pub(super) const MAX_VARIABLES: usize = ROWS + MAX_PARTS + MAX_ENGINES;

/// About four times the most steps that any craft has been seen to need without stalling.
pub(super) const MAX_STEPS: u32 = 128;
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

/// One column of the program. Its `effect` should have a length near 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Variable {
    pub(super) effect: Wrench,
    pub(super) cost: f64,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Variable {
    #[inline]
    fn value_at(&self, level: Level) -> f64 {
        [self.low, 0.0, self.high][level as usize]
    }
}

/// A member of the basis, which is free to take any value between two levels.
#[derive(Clone, Copy)]
struct Basic {
    index: usize,
    levels: [Level; 2],
    range: [f64; 2],
    earnings: f64,
}

/// The member of the basis that is to leave it, and its direction: +1 if it is too high, or -1.
struct Leaving {
    row: usize,
    sign: f64,
    excess: f64,
    row_length: f64,
}

pub(super) struct Simplex {
    variables: heapless::Vec<Variable, MAX_VARIABLES>,
    market: Market,
    basis: [Basic; ROWS],
    inverse: Inverse,
    /// The target less the effect of all that is outside the basis.
    remainder: Wrench,
    tolerance: f64,
    is_ill_conditioned: bool,
}

impl Simplex {
    #[inline]
    pub(super) fn new() -> Self {
        // The first basis is the six misses, pinned to zero at no price until they first leave it.
        let pinned =
            |index| Basic { index, levels: [Level::Off; 2], range: [0.0; 2], earnings: 0.0 };
        Self {
            variables: heapless::Vec::new(),
            market: Market::new(),
            basis: array::from_fn(pinned),
            inverse: Inverse::identity(),
            remainder: wrench::ZERO,
            tolerance: 0.0,
            is_ill_conditioned: false,
        }
    }

    /// Begins the program with six unbounded variables that measure how far each row is missed.
    /// They make every target feasible.
    pub(super) fn set_target(&mut self, target: &Wrench, miss_costs: &Wrench) {
        self.remainder = *target;
        self.tolerance = RANGE_TOLERANCE * wrench::size(target);
        let (low, high) = (f64::NEG_INFINITY, f64::INFINITY);
        let miss = |row| Variable { effect: wrench::unit(row), cost: miss_costs[row], low, high };
        self.add(&array::from_fn::<_, ROWS, _>(miss));
    }

    #[inline]
    pub(super) fn add(&mut self, variables: &[Variable]) {
        let added = self.variables.extend_from_slice(variables);
        debug_assert!(added.is_ok(), "the capacity covers every part and engine");
    }

    /// Whether the optimum was reached within `max_steps`.
    pub(super) fn solve(&mut self, max_steps: u32) -> bool {
        self.market.open(&self.variables);
        for row in 0..ROWS {
            self.market.withdraw(row);
        }
        for step in 0..max_steps {
            if step >= STALLED_STEPS {
                self.tolerance *= STALLED_GROWTH;
            }
            let Some(leaving) = self.steepest_edge() else { return true };
            if self.step(&leaving).is_none() {
                return false;
            }
        }
        false
    }

    /// Calls `visit` with the position in order of addition and the value of each variable that
    /// is not zero. Values are within their bounds even if the search was cut short.
    #[inline]
    pub(super) fn for_each_value(&self, mut visit: impl FnMut(usize, f64)) {
        let added = self.variables.iter().zip(self.market.levels()).skip(ROWS);
        for (position, (variable, &level)) in added.enumerate() {
            if level != Level::Off {
                visit(position, variable.value_at(level));
            }
        }
        for (basic, value) in self.basis.iter().zip(self.basic_values()) {
            let value = min(max(value, basic.range[0]), basic.range[1]);
            if basic.index >= ROWS && value.abs() > self.tolerance {
                visit(basic.index - ROWS, value);
            }
        }
    }

    #[inline]
    fn basic_values(&self) -> Wrench {
        let values = array::from_fn(|row| dot(&self.inverse.0[row], &self.remainder));
        if self.is_ill_conditioned { self.refined(values) } else { values }
    }

    /// Solves again for what `values` leave over, which a large inverse makes far from nothing.
    #[cold]
    fn refined(&self, values: Wrench) -> Wrench {
        let mut left_over = self.remainder;
        for (basic, value) in self.basis.iter().zip(values) {
            add_scaled(&mut left_over, &self.variables[basic.index].effect, -value);
        }
        array::from_fn(|row| values[row] + dot(&self.inverse.0[row], &left_over))
    }

    #[inline]
    fn steepest_edge(&self) -> Option<Leaving> {
        let values = self.basic_values();
        let (mut best, mut steepest) = (None, 0.0);
        for (index, (basic, row)) in self.basis.iter().zip(&self.inverse.0).enumerate() {
            let value = values[index];
            let excess = max(basic.range[0] - value, value - basic.range[1]);
            let counted = if excess > self.tolerance { excess } else { 0.0 };
            let steepness = counted * counted / dot(row, row);
            if steepness > steepest {
                (best, steepest) = (Some(index), steepness);
            }
        }
        let row = best?;
        let (direction, [low, high]) = (&self.inverse.0[row], self.basis[row].range);
        let value = values[row];
        Some(Leaving {
            row,
            sign: if value > high { 1.0 } else { -1.0 },
            excess: max(low - value, value - high),
            row_length: libm::sqrt(dot(direction, direction)),
        })
    }

    /// Moves the prices to the highest point along one edge. Fails only if rounding has ruined
    /// the basis, since the unbounded misses end every edge.
    #[inline]
    fn step(&mut self, leaving: &Leaving) -> Option<()> {
        let Basic { index, levels, .. } = self.basis[leaving.row];
        self.change_level(index, Level::Off, levels[usize::from(leaving.sign > 0.0)]);

        let direction = scaled(&self.inverse.0[leaving.row], leaving.sign);
        self.market.aim(&direction, LEAST_PIVOT * leaving.row_length);
        let mut slope = leaving.excess;
        loop {
            let crossing = self.market.next_crossing()?;
            let (index, from, to) = (crossing.index, crossing.from, crossing.to);
            let variable = &self.variables[index];
            slope -= crossing.rate * (variable.value_at(to) - variable.value_at(from));
            if slope <= self.tolerance {
                self.market.advance_to(index);
                self.is_ill_conditioned |= crossing.rate.abs() < SAFE_PIVOT * leaving.row_length;
                return self.enter(leaving.row, index, from, to);
            }
            self.change_level(index, from, to);
            self.market.requeue(index);
        }
    }

    #[inline]
    fn change_level(&mut self, index: usize, from: Level, to: Level) {
        let variable = &self.variables[index];
        let fall = variable.value_at(from) - variable.value_at(to);
        add_scaled(&mut self.remainder, &variable.effect, fall);
        self.market.set_level(index, variable, to);
    }

    /// Puts into the basis a variable that has stopped on its way between two levels.
    #[inline]
    fn enter(&mut self, row: usize, index: usize, from: Level, to: Level) -> Option<()> {
        let variable = &self.variables[index];
        add_scaled(&mut self.remainder, &variable.effect, variable.value_at(from));
        self.market.withdraw(index);
        let (levels, earnings) = if from == Level::Low || to == Level::Low {
            ([Level::Low, Level::Off], -variable.cost)
        } else {
            ([Level::Off, Level::High], variable.cost)
        };
        let range = levels.map(|level| variable.value_at(level));
        self.basis[row] = Basic { index, levels, range, earnings };
        if self.is_ill_conditioned {
            return self.recompute();
        }
        self.inverse.replace_column(row, &variable.effect);
        Some(())
    }

    /// Derives the inverse and the prices afresh from the basis, shedding their rounding errors.
    #[cold]
    fn recompute(&mut self) -> Option<()> {
        self.inverse = Inverse::of(&self.basis.map(|basic| self.variables[basic.index].effect))?;
        let mut prices = wrench::ZERO;
        for (basic, row) in self.basis.iter().zip(&self.inverse.0) {
            add_scaled(&mut prices, row, basic.earnings);
        }
        self.market.set_prices(&prices);
        Some(())
    }
}
