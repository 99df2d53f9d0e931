//! One limit on the power that all engines share, by Lagrangian relaxation.
//!
//! The limit would be a seventh row. Instead each watt gets a price `μ`. A plan of cost `c` that draws
//! `P` then costs `c + μ P`, which is a line in `μ`. Take one plan over the limit and one under it,
//! and solve at the price where their lines cross. A better plan there replaces the one on its side.
//! If there is none, both are optimal at that price, and so is the blend that draws just the limit.

use super::demand::Demand;
use super::layout::{Layout, Mount, Window};
use super::plan::Plan;
use super::program::Terms;
use super::wrench::{max, min};
use crate::math::clamp;

/// The search seldom takes half as many. The blend keeps the limit wherever it stops.
const MAX_PRICES: usize = 24;
/// A plan that is better by less than this share of the cost is the same plan but for rounding.
const LEAST_GAIN: f64 = 1e-11;

impl Layout {
    /// The best plan within the power limit. `window` gives the least and the greatest throttle of
    /// each mount, if they are not its whole range.
    #[inline]
    pub(in crate::flight) fn solve(
        &self,
        demand: &Demand,
        window: Option<Window<'_>>,
        plan: &mut Plan,
    ) {
        let terms = Terms { window, power_price: 0.0 };
        if self.gimbal_count == 0 && window.is_none() {
            plan.solve(demand, &demand.target, self.columns.blocks());
        } else {
            self.solve_on_terms(demand, terms, plan);
        }
        if self.power_limit.is_finite() && plan.power(self) > f64::from(self.power_limit) {
            self.ration(demand, terms, plan);
        }
    }

    /// Brings a plan that is `over` the limit down to it, or as near as the windows allow.
    #[inline(never)]
    fn ration(&self, demand: &Demand, terms: Terms<'_>, over: &mut Plan) {
        let limit = f64::from(self.power_limit);
        let least_power = |mount: &Mount| {
            let (low, high) = terms.window.map_or((mount.engine.min_throttle, 1.0), |it| it(mount));
            let idle = clamp(0.0, low, high);
            if mount.engine.power > 0.0 { (idle, idle) } else { (low, high) }
        };
        let (mut under, mut trial) = (Plan::new(), Plan::new());
        self.solve_on_terms(demand, Terms { window: Some(&least_power), ..terms }, &mut under);
        let line = |plan: &Plan| Line { cost: plan.cost(self, demand), power: plan.power(self) };
        let (mut high, mut low) = (line(over), line(&under));
        for _ in 0..MAX_PRICES {
            let power_price = (low.cost - high.cost) / (high.power - low.power);
            if !(low.power < limit && power_price > 0.0 && power_price.is_finite()) {
                break;
            }
            self.solve_on_terms(demand, Terms { power_price, ..terms }, &mut trial);
            let found = line(&trial);
            if found.at(power_price) >= low.at(power_price) * (1.0 - LEAST_GAIN) {
                break;
            }
            let (plan, line) =
                if found.power > limit { (&mut *over, &mut high) } else { (&mut under, &mut low) };
            plan.clone_from(&trial);
            *line = found;
        }
        under.blend(over, min(max((limit - low.power) / (high.power - low.power), 0.0), 1.0));
        over.clone_from(&under);
    }
}

#[derive(Clone, Copy)]
struct Line {
    cost: f64,
    power: f64,
}

impl Line {
    fn at(self, price: f64) -> f64 {
        self.cost + price * self.power
    }
}
