//! Shares the engines among lift, torque and force. Vectors are in the ship's frame.
//!
//! The torque is first cut down to one that the ship can give, so that it can be met exactly or
//! scaled. A torque that nobody asked for is never accepted. The force is met as nearly as it can be
//! on each axis, so an engine that is askew is still used, and a weak axis does not starve a strong one.

use super::hover::Hover;
use crate::flight::allocator::{Allocation, Demand, Plan, Start, Window, wrench};
use crate::flight::ship::Ship;
use crate::math::{Vec3, clamp, min, sqrt};

/// The cost of each newton, from the last goal to the first: an error in the force, weight beyond the
/// lift that is set aside, torque that is given up, that lift, and torque that was not asked for.
const FORCE_COST: f64 = 1e3;
const WEIGHT_COST: f64 = 1e4;
const TURN_COST: f64 = 3e5;
const LIFT_COST: f64 = 1e7;
const STRAY_COST: f64 = 3e8;
/// The share of its greatest torque that a ship uses while it also pushes. The last of the torque
/// would take every engine, and cut the thrust whenever the pilot turned hard.
const TURNING_SHARE: f32 = 0.9;
/// A ship turns by pure torque if that is at least this share of what its engines could give about
/// the axis. Otherwise it accepts the force that comes with the torque.
const PURE_SHARE: f64 = 0.02;
/// A torque is moderate if the engines could give this many times as much, were nothing else to
/// matter. A force is likely to saturate them if they could not give this many times as much.
const MODERATE_BOUND: f64 = 1.5;
const SATURATED_BOUND: f64 = 2.0;
/// The error, as a share of the force, that is only rounding.
const FORCE_ROUNDING: f32 = 1e-5;

#[derive(Clone, Copy)]
pub(super) struct Mixer<'a> {
    pub(super) ship: &'a Ship,
    pub(super) hover: Option<&'a Hover>,
}

impl Mixer<'_> {
    /// Fills in `out` for a `force`, which includes the hover's, and a `torque`.
    pub(super) fn mix(
        &self,
        force: Vec3,
        torque: Vec3,
        window: Option<Window<'_>>,
        out: &mut Allocation,
    ) {
        let (layout, mut plan) = (self.ship.layout(), Plan::new());
        let (torque_bound, force_bound) = (self.torque_bound(torque), self.force_bound(force));
        let is_saturated = force_bound < SATURATED_BOUND;
        // A moderate torque can nearly always be had. Trying it saves the solve that would limit it.
        let is_met = (torque == Vec3::ZERO || torque_bound > MODERATE_BOUND)
            && self.solve(force, torque, is_saturated, window, &mut plan) == 1.0
            && (torque == Vec3::ZERO
                || PURE_SHARE * torque_bound >= 1.0
                || is_unharmed(force, force_bound, wrench::force(&plan.wrench(layout))));
        if !is_met {
            let torque = self.feasible(torque, torque_bound, force != Vec3::ZERO);
            self.solve(force, torque, is_saturated, window, &mut plan);
        }
        out.fill(layout, &plan);
        out.force_scale = share_along(force, out.force());
        out.torque_scale = share_along(torque, out.torque());
    }

    /// Returns the share of the torque that is met.
    fn solve(
        &self,
        force: Vec3,
        torque: Vec3,
        is_saturated: bool,
        window: Option<Window<'_>>,
        plan: &mut Plan,
    ) -> f64 {
        let layout = self.ship.layout();
        let mut demand = match self.hover {
            None => Demand::new(wrench::of_force(force), FORCE_COST, STRAY_COST),
            Some(hover) => {
                let (up, climb) = (wrench::of_force(hover.up), force.dot(hover.up));
                let mut firm = wrench::of_force(force);
                wrench::add_scaled(&mut firm, &up, f64::from(hover.lift) - f64::from(climb));
                let mut demand = Demand::new(firm, LIFT_COST, STRAY_COST);
                let carried = f64::from(clamp(climb, hover.lift, hover.weight));
                demand.add_part(&wrench::scaled(&up, carried - f64::from(hover.lift)), WEIGHT_COST);
                demand.add_part(&wrench::scaled(&up, f64::from(climb) - carried), FORCE_COST);
                hover.tolerate_drift(&mut demand, FORCE_COST);
                demand
            }
        };
        let turn = demand.add_part(&layout.wrench(Vec3::ZERO, torque), TURN_COST);
        if let Some(way) = force.try_normalize().filter(|_| is_saturated) {
            demand.start = Start::At(wrench::scaled(&wrench::of_force(way), 0.5 * FORCE_COST));
        }
        layout.solve(&demand, window, plan);
        plan.share(turn)
    }

    /// The torque to give in place of `torque`, which may be out of reach.
    fn feasible(&self, torque: Vec3, bound: f64, is_pushing: bool) -> Vec3 {
        let share = if is_pushing { TURNING_SHARE } else { 1.0 };
        match self.pure_reach(torque, bound) {
            Some(most) => torque * min(share * most, 1.0),
            None => self.nearest(torque),
        }
    }

    /// The multiple of `force` that the engines could give if nothing else mattered.
    fn force_bound(&self, force: Vec3) -> f64 {
        self.ship.layout().upper_bound(&wrench::of_force(force), &wrench::ZERO)
    }

    /// Likewise for a torque, besides the hover.
    pub(super) fn torque_bound(&self, torque: Vec3) -> f64 {
        let layout = self.ship.layout();
        layout.upper_bound(&layout.wrench(Vec3::ZERO, torque), Hover::base(self.hover))
    }

    /// The greatest multiple of `torque` that comes with no force, if that is worth having. It must
    /// also leave the lift, but it may take the engines that were cancelling a hover's drift.
    /// `bound` is its [`torque_bound`](Self::torque_bound).
    pub(super) fn pure_reach(&self, torque: Vec3, bound: f64) -> Option<f32> {
        let layout = self.ship.layout();
        let wish = layout.wrench(Vec3::ZERO, torque);
        let mut most = layout.reach_within(
            &wish,
            Hover::base(self.hover),
            bound,
            self.hover.map_or(&[], |it| &it.level),
        )?;
        if self.hover.is_some() {
            most = min(most, layout.reach(&wish, &wrench::ZERO)?);
        }
        (f64::from(most) >= PURE_SHARE * bound).then_some(most)
    }

    /// The nearest torque `t` to `wanted` that keeps the lift, whatever other force it brings.
    ///
    /// It is scaled so that `t · I⁻¹ (wanted - t) >= 0`. Then, measured as kinetic energy, it always
    /// brings the spin nearer to the one that `wanted` was to reach.
    pub(super) fn nearest(&self, wanted: Vec3) -> Vec3 {
        let (layout, mass) = (self.ship.layout(), self.ship.mass_properties());
        let mut target = layout.wrench(Vec3::ZERO, wanted);
        wrench::add_scaled(&mut target, Hover::base(self.hover), 1.0);
        let mut demand =
            Demand::new(target, if self.hover.is_some() { LIFT_COST } else { 1.0 }, FORCE_COST);
        if let Some(hover) = self.hover {
            hover.tolerate_drift(&mut demand, 1.0);
        }
        let moments = mass.inertia().diagonal();
        demand.weigh_torque(moments.to_array().map(|moment| sqrt(moments.max_element() / moment)));
        let mut plan = Plan::new();
        layout.solve(&demand, None, &mut plan);

        let torque = layout.torque(&plan.wrench(layout));
        let acceleration =
            (mass.inverse_inertia() * torque.normalize_or(Vec3::ZERO)).normalize_or(Vec3::ZERO);
        let (ours, whole) = (acceleration.dot(torque), acceleration.dot(wanted));
        if ours > 0.0 { torque * clamp(whole / ours, 0.0, 1.0) } else { Vec3::ZERO }
    }
}

/// Whether a turn has left the ship its share of the `wanted` force, and added none that was not
/// wanted. `bound` is the multiple of that force which the engines could give.
fn is_unharmed(wanted: Vec3, bound: f64, achieved: Vec3) -> bool {
    let unwanted = achieved - achieved.max(wanted.min(Vec3::ZERO)).min(wanted.max(Vec3::ZERO));
    unwanted.length() <= FORCE_ROUNDING * (achieved.length() + 1.0)
        && share_along(wanted, achieved) >= (1.0 - TURNING_SHARE) * min(bound as f32, 1.0)
}

/// How much of `wanted` is in `achieved`, from 0 to 1.
fn share_along(wanted: Vec3, achieved: Vec3) -> f32 {
    wanted.try_normalize().map_or(1.0, |way| clamp(achieved.dot(way) / wanted.dot(way), 0.0, 1.0))
}
