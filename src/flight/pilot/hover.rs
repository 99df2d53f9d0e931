//! The lift that a ship sets aside before it turns or travels. Vectors are in the ship's frame.

use crate::flight::allocator::wrench::{self, Wrench};
use crate::flight::allocator::{Demand, Layout, Plan};
use crate::math::{Quat, Vec3, min};

/// The share of its greatest lift that a ship may set aside. The rest is for it to steer with.
const LIFT_SHARE: f32 = 0.9;
/// The costs of a newton of drift, of lost lift and of torque, when the lift is measured.
const DRIFT_COST: f64 = 1e2;
const SINK_COST: f64 = 1e4;
const STRAY_COST: f64 = 1e9;

pub(super) struct Hover {
    pub(super) up: Vec3,
    /// Two unit vectors across `up`.
    pub(super) level: [Vec3; 2],
    /// In newtons.
    pub(super) weight: f32,
    /// The part of the weight that is carried whatever else is asked.
    pub(super) lift: f32,
    /// What the engines give to carry that part, with no torque and the least drift.
    pub(super) wrench: Wrench,
}

impl Hover {
    /// For a ship that must give `force` to hold its height, unless that is nothing.
    pub(super) fn new(layout: &Layout, force: Vec3) -> Option<Self> {
        let up = force.try_normalize()?;
        let (weight, level) = (force.dot(up), level_axes(up));
        let mut demand = Demand::new(wrench::of_force(force / LIFT_SHARE), STRAY_COST, STRAY_COST);
        demand.tolerate(wrench::of_force(up), SINK_COST);
        level.iter().for_each(|&axis| demand.tolerate(wrench::of_force(axis), DRIFT_COST));
        let mut plan = Plan::new();
        layout.solve(&demand, None, &mut plan);

        let most = plan.wrench(layout);
        let lift = wrench::force(&most).dot(up);
        // The less of its weight a ship can carry, the more it needs to turn to where it can.
        let share = LIFT_SHARE * min(lift / weight, 1.0);
        Some(Self {
            up,
            level,
            weight,
            lift: lift * share,
            wrench: wrench::scaled(&most, share.into()),
        })
    }

    /// What other forces and torques are added to.
    pub(super) fn base(hover: Option<&Self>) -> &Wrench {
        hover.map_or(&wrench::ZERO, |hover| &hover.wrench)
    }

    /// Lets `demand` drift across `up`, at `cost` for each newton.
    pub(super) fn tolerate_drift(&self, demand: &mut Demand, cost: f64) {
        self.level.iter().for_each(|&axis| demand.tolerate(wrench::of_force(axis), cost));
    }
}

/// The ship's other two axes, turned as its nearest one would be to lie along `up`. Most engines push
/// along the ship's axes, and errors that are measured along them let each do its own best.
fn level_axes(up: Vec3) -> [Vec3; 2] {
    let (axes, sizes) = ([Vec3::X, Vec3::Y, Vec3::Z], up.abs().to_array());
    let nearest = (1..3).fold(0, |best, axis| if sizes[axis] > sizes[best] { axis } else { best });
    let tilt = Quat::from_rotation_arc(axes[nearest] * 1f32.copysign(up.dot(axes[nearest])), up);
    [1, 2].map(|next| tilt * axes[(nearest + next) % 3])
}
