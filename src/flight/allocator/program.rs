//! Programs whose variables are made for the occasion: for gimbals, for throttles that are held near
//! where they were, and for a price on power.

use super::columns::{Column, Columns};
use super::demand::Demand;
use super::gimbal::{self, Gimbal, cone};
use super::layout::{Layout, Window};
use super::plan::Plan;
use super::ratio_test::ENGINE_BLOCKS;
use super::wrench::{add_scaled, max, min};
use crate::flight::engine::MAX_ENGINES;

/// What holds for one solve, besides the layout.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    /// The range of each throttle, if not its whole one.
    pub(super) window: Option<Window<'a>>,
    /// The cost of a watt.
    pub(super) power_price: f64,
}

impl Layout {
    /// The best plan on these terms, whatever power it draws.
    ///
    /// Each thrust is measured from the point of its range that is nearest to zero. Each gimbal is
    /// first given the box around its cone. If the answer lies in every cone, it is the optimum.
    #[inline(never)]
    pub(super) fn solve_on_terms(&self, demand: &Demand, terms: Terms<'_>, plan: &mut Plan) {
        let (mut columns, mut target) = (Columns::<ENGINE_BLOCKS>::new(), demand.target);
        let mut offsets = [0.0; MAX_ENGINES];
        for (index, offset) in offsets[..self.mounts.len()].iter_mut().enumerate() {
            let column = self.column_on_terms(index, terms);
            *offset = min(max(column.low, 0.0), column.high);
            add_scaled(&mut target, &column.effect, -*offset);
            columns.push(&Column {
                low: column.low - *offset,
                high: column.high - *offset,
                ..column
            });
        }
        let mut gimbals = heapless::Vec::<_, MAX_ENGINES>::new();
        gimbals.extend(self.gimbals().map(|(index, engine, across)| {
            let (axial, (sine, cosine)) = (columns.get(index), cone(engine.gimbal));
            let (least, most) = (offsets[index], offsets[index] + axial.high);
            // Swivelling by the whole angle adds about this much thrust for each lateral newton.
            let cost = axial.cost * sine / (1.0 + cosine);
            for effect in self.lateral_effects(engine, across) {
                columns.push(&Column { effect, cost, low: -most * sine, high: most * sine });
            }
            Gimbal { index, least, most, sine, cosine }
        }));

        plan.solve(demand, &target, columns.blocks());
        let laterals = gimbals.iter().zip(plan.laterals(self));
        if laterals.into_iter().any(|(it, &[u, v])| !it.allows([plan.thrusts[it.index], u, v])) {
            gimbal::solve(demand, &target, &columns, &gimbals, plan);
        }
        if plan.shortfall.is_some() {
            let thrusts = plan.thrusts.iter_mut().zip(&offsets[..self.mounts.len()]);
            thrusts.for_each(|(thrust, offset)| *thrust += offset);
        }
    }

    /// Its range need not hold zero.
    fn column_on_terms(&self, index: usize, terms: Terms<'_>) -> Column {
        let (mount, column) = (&self.mounts[index], self.columns.get(index));
        let (low, high) = terms.window.map_or((mount.engine.min_throttle, 1.0), |it| it(mount));
        Column {
            effect: column.effect,
            cost: column.cost + terms.power_price * f64::from(mount.engine.power) / column.high,
            low: column.high * f64::from(low),
            high: column.high * f64::from(high),
        }
    }
}
