//! What the allocator is asked, and what it answers.

use core::fmt;

use serde::{Deserialize, Serialize};

use super::MAX_MODULES;
use crate::math::Vec3;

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
pub struct Allocation {
    pub(super) throttles: [f32; MAX_MODULES],
    pub(super) len: usize,
    pub(super) force: Vec3,
    pub(super) torque: Vec3,
    pub(super) wanted_force: Vec3,
    pub(super) wanted_torque: Vec3,
    pub(super) force_scale: f32,
    pub(super) torque_scale: f32,
    pub(super) fuel: f32,
    pub(super) is_optimal: bool,
}

impl Allocation {
    /// One throttle per engine, in order, each from its least throttle to 1.
    pub fn throttles(&self) -> &[f32] {
        &self.throttles[..self.len]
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

    /// The sum of all engines' thrust, in newtons, which is in proportion to the fuel they burn.
    pub fn fuel(&self) -> f32 {
        self.fuel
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
