//! How hard a ship can push and turn.

use super::assembly::Ship;
use crate::InvalidValue;
use crate::flight::allocator::wrench;
use crate::math::Vec3;

/// One of a ship's six degrees of freedom, along or about an axis of its own frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// Force along x.
    ForceX,
    /// Force along y.
    ForceY,
    /// Force along z.
    ForceZ,
    /// Torque about x.
    TorqueX,
    /// Torque about y.
    TorqueY,
    /// Torque about z.
    TorqueZ,
}

impl Axis {
    /// All six, in order.
    pub const ALL: [Self; 6] =
        [Self::ForceX, Self::ForceY, Self::ForceZ, Self::TorqueX, Self::TorqueY, Self::TorqueZ];
}

/// What a ship can do on each axis while doing nothing on the other five.
///
/// ```
/// use backspin::dynamics::MassProperties;
/// use backspin::flight::{Axis, Engine, Ship};
/// use backspin::math::Vec3;
///
/// let engine = |x| Engine::new(Vec3::X * x, Vec3::Z, 100.0).with_min_throttle(-0.5);
/// let boat = Ship::new(MassProperties::sphere(50.0, 1.0)?, &[engine(-1.0), engine(1.0)])?;
/// let authority = boat.authority();
/// assert_eq!(authority.range(Axis::ForceZ), (-100.0, 200.0));
/// assert!(authority.uncontrolled().all(|axis| axis != Axis::TorqueY));
/// assert_eq!(authority.uncontrolled().count(), 4);
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Authority {
    ranges: [(f32, f32); 6],
}

impl Authority {
    /// The least and the greatest force in newtons, or torque in N m.
    pub fn range(&self, axis: Axis) -> (f32, f32) {
        self.ranges[axis as usize]
    }

    /// Whether the ship can act both ways on `axis`.
    pub(crate) fn controls(&self, axis: Axis) -> bool {
        let (least, greatest) = self.range(axis);
        least < 0.0 && greatest > 0.0
    }

    /// The axes on which the ship can act one way at most.
    pub fn uncontrolled(&self) -> impl Iterator<Item = Axis> + use<> {
        let authority = *self;
        Axis::ALL.into_iter().filter(move |&axis| !authority.controls(axis))
    }
}

/// Directions are in the ship's frame, and may have any length but zero. A force or torque worth
/// under 1% of the weakest engine's thrust is reported as zero.
impl Ship {
    /// The greatest force along `direction`, in newtons, with no other force and no torque.
    ///
    /// # Errors
    /// If the direction is zero or not finite.
    pub fn max_force(&self, direction: Vec3) -> Result<f32, InvalidValue> {
        Ok(self.multiple(direction.checked_direction("direction")?, Vec3::ZERO))
    }

    /// The greatest torque about `axis`, in N m, with no other torque and no force.
    ///
    /// # Errors
    /// If the axis is zero or not finite.
    pub fn max_torque(&self, axis: Vec3) -> Result<f32, InvalidValue> {
        Ok(self.multiple(Vec3::ZERO, axis.checked_direction("axis")?))
    }

    /// The greatest angular acceleration from rest about exactly `axis`, in rad/s², with no force.
    ///
    /// # Errors
    /// If the axis is zero or not finite.
    pub fn max_angular_acceleration(&self, axis: Vec3) -> Result<f32, InvalidValue> {
        let torque = self.mass_properties().inertia() * axis.checked_direction("axis")?;
        Ok(self.multiple(Vec3::ZERO, torque))
    }

    /// The range on all six axes. It costs twelve allocations, so it is for editors and not for ticks.
    pub fn authority(&self) -> Authority {
        let range = |axis: Axis| {
            let [x, y, z, a, b, c] = Axis::ALL.map(|it| f32::from(it == axis));
            let (force, torque) = (Vec3::new(x, y, z), Vec3::new(a, b, c));
            (0.0 - self.multiple(-force, -torque), self.multiple(force, torque))
        };
        Authority { ranges: Axis::ALL.map(range) }
    }

    fn multiple(&self, force: Vec3, torque: Vec3) -> f32 {
        let layout = self.layout();
        layout.reach(&layout.wrench(force, torque), &wrench::ZERO).unwrap_or(0.0)
    }
}
