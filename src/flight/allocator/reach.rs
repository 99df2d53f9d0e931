//! How far the engines can go in one direction.

use super::demand::{Demand, Start};
use super::gimbal::cone;
use super::layout::Layout;
use super::plan::Plan;
use super::wrench::{self, Wrench, dot, max, min, scaled};
use crate::math::Vec3;

/// Less than this fraction of the weakest engine's thrust is no authority. It is only what a small
/// misalignment leaves when engines work against each other.
const NEGLIGIBLE: f64 = 0.01;
/// The costs of a newton that is given up, and of one that strays from the direction.
const SHORTFALL_COST: f64 = 1e4;
const STRAY_COST: f64 = 1e9;

impl Layout {
    /// The multiple of `wish` that the engines would add to `base` if nothing else mattered. No exact
    /// multiple is greater. It takes no solve.
    pub(in crate::flight) fn upper_bound(&self, wish: &Wrench, base: &Wrench) -> f64 {
        if *wish == wrench::ZERO {
            return 0.0;
        }
        let mut along = self.columns.support(wish);
        for (index, engine, across) in self.gimbals() {
            let [u, v] = self.lateral_effects(engine, across).map(|effect| dot(&effect, wish));
            let (column, (sine, cosine)) = (self.columns.get(index), cone(engine.gimbal));
            let (axial, lateral) = (dot(&column.effect, wish), libm::sqrt(u * u + v * v));
            let is_in_cone = axial > 0.0 && lateral * cosine <= axial * sine;
            let swivelled = if is_in_cone {
                libm::sqrt(axial * axial + lateral * lateral)
            } else {
                axial * cosine + lateral * sine
            };
            along += (max(swivelled, 0.0) - max(axial, 0.0)) * column.high;
        }
        along -= dot(base, wish);
        if along > 0.0 { along / dot(wish, wish) } else { 0.0 }
    }

    /// The greatest multiple of `wish` that can be added to `base`, unless that is negligible. The
    /// engines must be able to give `base`.
    pub(in crate::flight) fn reach(&self, wish: &Wrench, base: &Wrench) -> Option<f32> {
        self.reach_within(wish, base, self.upper_bound(wish, base), &[])
    }

    /// Likewise, given the [upper bound](Self::upper_bound), and with any force along the directions
    /// of `drift`, which are across `wish`.
    pub(in crate::flight) fn reach_within(
        &self,
        wish: &Wrench,
        base: &Wrench,
        bound: f64,
        drift: &[Vec3],
    ) -> Option<f32> {
        self.seek(wish, base, bound, drift, &mut Plan::new())
    }

    /// The [reach](Self::reach) along the unit vector `direction`, or zero. Also a bound on the force
    /// along it with no torque, if any force across it is allowed.
    ///
    /// Such a force earns the same whatever the prices of torque, so any prices give a bound. Those
    /// of the reach's optimum give a tight one.
    pub(in crate::flight) fn reach_and_bound(&self, direction: Vec3, base: &Wrench) -> (f32, f32) {
        let (wish, mut plan) = (wrench::of_force(direction), Plan::new());
        let bound = self.upper_bound(&wish, base);
        let reach = self.seek(&wish, base, bound, &[], &mut plan).unwrap_or(0.0);
        let priced = plan.shortfall.as_ref().map_or(bound, |shortfall| {
            let [a, b, c] =
                shortfall.torque_prices.map(|it| it / (SHORTFALL_COST * wrench::size(&wish)));
            let prices = [wish[0], wish[1], wish[2], a, b, c];
            self.upper_bound(&prices, base) * dot(&prices, &prices)
        });
        (reach, min(priced, bound) as f32)
    }

    fn seek(
        &self,
        wish: &Wrench,
        base: &Wrench,
        bound: f64,
        drift: &[Vec3],
        plan: &mut Plan,
    ) -> Option<f32> {
        if self.is_negligible(wish, bound) {
            return None;
        }
        let mut demand = Demand::new(*base, STRAY_COST, STRAY_COST);
        let most = demand.add_part(&scaled(wish, bound), SHORTFALL_COST);
        demand.start = Start::WithFirstSlack(scaled(
            wish,
            SHORTFALL_COST * wrench::size(wish) / dot(wish, wish),
        ));
        drift.iter().for_each(|&axis| demand.tolerate(wrench::of_force(axis), 1.0));
        self.solve(&demand, None, plan);
        let multiple = bound * plan.share(most);
        (!self.is_negligible(wish, multiple)).then_some(multiple as f32)
    }

    /// Whether a `multiple` of `wish` is too little to count as authority.
    pub(in crate::flight) fn is_negligible(&self, wish: &Wrench, multiple: f64) -> bool {
        multiple * wrench::size(wish) < NEGLIGIBLE * self.weakest
    }

    /// The thrust of the weakest engine, in newtons, or 1 if there is none.
    pub(in crate::flight) fn weakest_thrust(&self) -> f32 {
        self.weakest as f32
    }
}
