//! How a body answers an impulse, in the world frame.

use super::Body;
use crate::math::{Mat3, Mat3A, Vec3A};

/// The inverses of a body's mass and inertia.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mobility {
    pub(super) linear: f32,
    pub(super) angular: Mat3A,
    /// No push along a contact's normal turns it: it is a ball, or cannot turn at all.
    pub(super) is_central: bool,
}

impl Mobility {
    /// That of the level, or of a mover.
    pub(super) const FIXED: Self =
        Self { linear: 0.0, angular: Mat3::ZERO.aligned(), is_central: true };

    /// How an impulse at `arm` from the centre of mass changes the velocity of that point.
    #[inline]
    pub(super) fn response(&self, arm: Vec3A, impulse: Vec3A) -> Vec3A {
        impulse * self.linear + (self.angular * arm.cross(impulse)).cross(arm)
    }
}

impl Body {
    pub(super) fn mobility(&self) -> Mobility {
        let (mass, rotation) = (&self.definition.mass, self.state.motion.rotation);
        let angular = match self.definition.def.locked_axes {
            [false, false, false] if mass.is_round() => *mass.inverse_inertia(),
            [false, false, false] => mass.inverse_inertia().rotated(rotation),
            _ if self.is_mover() => Mat3::ZERO,
            [true, true, true] => Mat3::ZERO,
            locked => inverse_on_free_axes(mass.inertia().rotated(rotation), locked),
        };
        let is_central = self.definition.is_ball || self.definition.def.locked_axes == [true; 3];
        Mobility { linear: mass.inverse_mass(), angular: angular.aligned(), is_central }
    }

    /// The change of spin that an angular impulse causes.
    #[inline(always)]
    pub(super) fn spin_change(&self, angular_impulse: Vec3A) -> Vec3A {
        if self.definition.is_ball {
            angular_impulse * self.definition.mass.inverse_inertia().x_axis.x
        } else if self.definition.def.locked_axes == [false; 3] {
            let rotation = self.state.motion.rotation;
            self.definition.mass.spin_change(rotation, angular_impulse.packed()).aligned()
        } else {
            self.mobility().angular * angular_impulse
        }
    }
}

/// A lock supplies whatever torque keeps its axis still, so only the free axes' block is inverted.
fn inverse_on_free_axes(inertia: Mat3, locked: [bool; 3]) -> Mat3 {
    let free =
        Mat3::from_diagonal(locked.map(|is_locked| if is_locked { 0.0 } else { 1.0 }).into());
    let filled = free * inertia * free + (Mat3::IDENTITY - free) * inertia.largest_entry();
    free * filled.try_inverse().unwrap_or(Mat3::ZERO) * free
}
