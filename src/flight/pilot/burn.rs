//! What the flight controller answers.

use crate::dynamics::Forces;
use crate::flight::allocator::Allocation;
use crate::flight::ship::{ModuleSet, Spool};
use crate::math::{Quat, Vec3};

/// What a ship's engines do for one tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Burn {
    pub(super) allocation: Allocation,
    pub(super) carriers: ModuleSet,
    pub(super) spooling: ModuleSet,
    /// From the ship's frame to the world.
    pub(super) rotation: Quat,
}

impl Burn {
    /// One throttle per module, or per engine of a ship from [`Ship::new`](crate::flight::Ship::new).
    pub fn throttles(&self) -> &[f32] {
        self.allocation.throttles()
    }

    /// One throttle for each module that carries an engine, attached or not, in order. There are
    /// at most 128, so at a byte each they fit a game's state. [`ModuleSet::engines`] names the modules.
    pub fn engine_throttles(&self) -> impl Iterator<Item = f32> + Clone {
        self.carriers.iter().map(|index| self.throttles()[index])
    }

    /// Where this burn leaves the engines that take time to spool up. Keep it in the game's state,
    /// and give it to [`Ship::set_spool`](crate::flight::Ship::set_spool) on the next tick.
    pub fn spool(&self) -> Spool {
        Spool::of(self.spooling.iter().map(|index| self.throttles()[index]))
    }

    /// The force through the centre of mass, in newtons, in the world frame.
    pub fn force(&self) -> Vec3 {
        self.rotation * self.allocation.force()
    }

    /// The torque about the centre of mass, in N m, in the world frame.
    pub fn torque(&self) -> Vec3 {
        self.rotation * self.allocation.torque()
    }

    /// The force and torque, for [`integrate`](crate::dynamics::integrate). Gravity is not included.
    pub fn forces(&self) -> Forces {
        Forces::NONE.with_force(self.force()).with_torque(self.torque())
    }

    /// The fuel, the power, the gimbals' directions and the shortfalls, in the ship's frame.
    pub fn allocation(&self) -> &Allocation {
        &self.allocation
    }
}
