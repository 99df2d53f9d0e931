//! A solution: every engine's thrust, and what is given up.

use super::columns::{Block, LANES};
use super::demand::{Demand, Part};
use super::layout::Layout;
use super::ratio_test::ENGINE_BLOCKS;
use super::simplex::{self, Shortfall};
use super::wrench::{self, ROWS, Wrench, add_scaled};
use crate::math::Pair;

#[derive(Clone)]
pub(in crate::flight) struct Plan {
    /// Each mount's thrust along its own direction, then the two lateral thrusts of each gimbal.
    /// Zeros fill the last block.
    pub(super) thrusts: heapless::Vec<f64, { ENGINE_BLOCKS * LANES }>,
    /// `None` if the solver ran out of steps. Every engine is then off, because a dual method is
    /// infeasible until it ends, and its thrusts could push any way at all.
    pub(super) shortfall: Option<Shortfall>,
}

impl Plan {
    #[inline]
    pub(in crate::flight) fn new() -> Self {
        Self { thrusts: heapless::Vec::new(), shortfall: None }
    }

    /// Solves one linear program, whose variables become the thrusts.
    #[inline]
    pub(super) fn solve(&mut self, demand: &Demand, target: &Wrench, engines: &[Block]) {
        self.thrusts.clear();
        let resized = self.thrusts.resize(engines.len() * LANES, 0.0);
        debug_assert!(resized.is_ok(), "the capacity covers every variable");
        self.shortfall = simplex::solve(demand, target, engines, &mut self.thrusts);
    }

    /// The share of a part of the demand that is met.
    pub(in crate::flight) fn share(&self, part: Part) -> f64 {
        let lost =
            |it: &Shortfall| if part.size > 0.0 { it.slacks[part.slack] / part.size } else { 0.0 };
        self.shortfall.as_ref().map_or(0.0, |it| 1.0 - lost(it))
    }

    /// The force and torque that the thrusts give.
    pub(in crate::flight) fn wrench(&self, layout: &Layout) -> Wrench {
        let (thrusts, _) = self.thrusts.as_chunks::<LANES>();
        let mut sums = [Pair::ZERO; ROWS];
        for (block, &thrusts) in layout.columns.blocks().iter().zip(thrusts) {
            block.add_effects(Pair(thrusts), &mut sums);
        }
        let mut sum = *Block::total(sums).rows();
        for ((_, engine, across), lateral) in layout.gimbals().zip(self.laterals(layout)) {
            for (effect, &thrust) in layout.lateral_effects(engine, across).iter().zip(lateral) {
                add_scaled(&mut sum, effect, thrust);
            }
        }
        sum
    }

    pub(super) fn laterals(&self, layout: &Layout) -> &[[f64; 2]] {
        self.thrusts[layout.mounts.len()..].as_chunks().0
    }

    /// Each mount's thrust, which for a gimbal is the length of its vector.
    #[inline]
    pub(super) fn magnitudes<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = f64> + 'a {
        let mut laterals = self.laterals(layout).iter();
        layout.mounts.iter().zip(&self.thrusts).map(move |(mount, &axial)| {
            let lateral = if mount.engine.gimbal > 0.0 { laterals.next() } else { None };
            lateral.map_or(axial, |[u, v]| libm::sqrt(axial * axial + u * u + v * v))
        })
    }

    /// The power that the thrusts draw, in watts.
    pub(super) fn power(&self, layout: &Layout) -> f64 {
        let draw = |(index, thrust): (usize, f64)| {
            f64::from(layout.mounts[index].engine.power) * thrust.abs()
                / layout.columns.get(index).high
        };
        self.magnitudes(layout).enumerate().map(draw).sum()
    }

    /// The program's objective: the fuel, and the cost of all that is given up.
    pub(super) fn cost(&self, layout: &Layout, demand: &Demand) -> f64 {
        let Some(Shortfall { misses, slacks, .. }) = &self.shortfall else { return f64::INFINITY };
        let fuel = self.magnitudes(layout).enumerate();
        let fuel = fuel.map(|(index, thrust)| layout.columns.get(index).cost * thrust.abs());
        let given_up =
            (0..demand.slacks.len()).map(|at| demand.slacks.get(at).cost * slacks[at].abs());
        fuel.chain(given_up).sum::<f64>() + wrench::dot(&misses.map(f64::abs), &demand.miss_costs)
    }

    /// Moves `share` of the way to `other`. Every limit is convex, so it holds between two plans.
    pub(super) fn blend(&mut self, other: &Self, share: f64) {
        let blend = |ours: &mut [f64], theirs: &[f64]| {
            ours.iter_mut()
                .zip(theirs)
                .for_each(|(ours, theirs)| *ours += (theirs - *ours) * share);
        };
        if let (Some(ours), Some(theirs)) = (&mut self.shortfall, &other.shortfall) {
            blend(&mut ours.misses, &theirs.misses);
            blend(&mut ours.slacks, &theirs.slacks);
            blend(&mut self.thrusts, &other.thrusts);
        }
    }
}
