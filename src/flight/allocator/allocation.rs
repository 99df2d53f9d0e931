//! What the allocator is asked, and what it answers.

use core::fmt;

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::plan::Plan;
use super::wrench;
use crate::flight::engine::MAX_ENGINES;
use crate::math::{Vec3, clamp};

/// A ship has a throttle for each of its modules.
pub(in crate::flight) const MAX_THROTTLES: usize = 512;

/// What to give up when the engines cannot meet a demand. Every mode then uses the least fuel.
///
/// Errors are sums of magnitudes over the craft's axes, with torque divided by its length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mode {
    /// The least error in force and torque together. It may spin an unbalanced craft.
    Closest,
    /// The greatest share of the whole demand that can be met exactly.
    KeepDirection,
    /// The least error in torque, and then in force. It suits craft that lack some axes.
    TorqueFirst,
    /// The greatest share of the torque, and then of the force, each in exactly its direction.
    #[default]
    SteerFirst,
}

/// Throttles, and what they achieve. Vectors are in the craft's frame.
#[derive(Clone, PartialEq)]
// With the lists side by side, the compiler clears all of the first in order to zero both lengths.
#[repr(C)]
pub struct Allocation {
    throttles: heapless::Vec<f32, MAX_THROTTLES>,
    force: Vec3,
    torque: Vec3,
    wanted_force: Vec3,
    wanted_torque: Vec3,
    pub(in crate::flight) force_scale: f32,
    pub(in crate::flight) torque_scale: f32,
    fuel: f32,
    power: f32,
    is_optimal: bool,
    gimbals: heapless::Vec<(u16, Vec3), MAX_ENGINES>,
}

impl Allocation {
    /// The answer to a demand, to be filled in.
    #[inline]
    pub(in crate::flight) fn new(wanted_force: Vec3, wanted_torque: Vec3) -> Self {
        Self {
            throttles: heapless::Vec::new(),
            gimbals: heapless::Vec::new(),
            force: Vec3::ZERO,
            torque: Vec3::ZERO,
            wanted_force,
            wanted_torque,
            force_scale: 1.0,
            torque_scale: 1.0,
            fuel: 0.0,
            power: 0.0,
            is_optimal: true,
        }
    }

    /// Takes the throttles of `plan`, and what they achieve.
    pub(in crate::flight) fn fill(&mut self, layout: &Layout, plan: &Plan) {
        self.throttles.clear();
        let resized = self.throttles.resize(layout.throttle_count, 0.0);
        debug_assert!(resized.is_ok(), "the caller has counted the throttles");
        let (mut fuel, mut power) = (0.0, 0.0);
        for ((mount, thrust), &high) in
            layout.mounts.iter().zip(plan.magnitudes(layout)).zip(layout.columns.highs())
        {
            let throttle = clamp((thrust / high) as f32, mount.engine.min_throttle, 1.0);
            self.throttles[usize::from(mount.slot)] = throttle;
            fuel += thrust.abs() * layout.fuel_cost(&mount.engine);
            power += throttle.abs() * mount.engine.power;
        }
        self.gimbals.clear();
        self.gimbals.extend(layout.gimbals().zip(plan.laterals(layout)).map(
            |((index, engine, across), &[u, v])| {
                let [axial, u, v] = [plan.thrusts[index], u, v]
                    .map(|it| (it / f64::from(engine.max_thrust)) as f32);
                let thrust = engine.direction * axial + across[0] * u + across[1] * v;
                (layout.mounts[index].slot, thrust.normalize_or(engine.direction))
            },
        ));
        let achieved = plan.wrench(layout);
        (self.force, self.torque) = (wrench::force(&achieved), layout.torque(&achieved));
        (self.fuel, self.power, self.is_optimal) = (fuel as f32, power, plan.shortfall.is_some());
    }

    /// One throttle per engine, in order, each from its least throttle to 1.
    pub fn throttles(&self) -> &[f32] {
        &self.throttles
    }

    /// Each gimballed engine's index among the throttles, and the unit direction of its thrust.
    pub fn gimbals(&self) -> impl Iterator<Item = (usize, Vec3)> + Clone {
        self.gimbals.iter().map(|&(slot, direction)| (slot.into(), direction))
    }

    /// The force achieved, in newtons.
    pub fn force(&self) -> Vec3 {
        self.force
    }

    /// The torque achieved about the centre of mass, in N m.
    pub fn torque(&self) -> Vec3 {
        self.torque
    }

    /// The force asked for less the force achieved, in newtons.
    pub fn force_shortfall(&self) -> Vec3 {
        self.wanted_force - self.force
    }

    /// The torque asked for less the torque achieved, in N m.
    pub fn torque_shortfall(&self) -> Vec3 {
        self.wanted_torque - self.torque
    }

    /// The share of the force, from 0 to 1, that was aimed at. [`Mode::Closest`] and
    /// [`Mode::TorqueFirst`] always aim at all of it; the other modes achieve what they aim at.
    pub fn force_scale(&self) -> f32 {
        self.force_scale
    }

    /// Likewise for the torque.
    pub fn torque_scale(&self) -> f32 {
        self.torque_scale
    }

    /// The fuel burnt in a second: the sum of each engine's thrust times its
    /// [`fuel_cost`](crate::flight::Engine::fuel_cost). By default that is the total thrust, in newtons.
    pub fn fuel(&self) -> f32 {
        self.fuel
    }

    /// The power that the engines draw, in watts.
    pub fn power(&self) -> f32 {
        self.power
    }

    /// False if the solver reached its limit of work, in which case every engine is off.
    pub fn is_optimal(&self) -> bool {
        self.is_optimal
    }
}

impl fmt::Debug for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Allocation")
            .field("throttles", &self.throttles())
            .field("force", &self.force)
            .field("torque", &self.torque)
            .field("force_scale", &self.force_scale)
            .field("torque_scale", &self.torque_scale)
            .field("is_optimal", &self.is_optimal)
            .finish_non_exhaustive()
    }
}
