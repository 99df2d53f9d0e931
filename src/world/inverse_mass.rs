//! How a body answers an impulse, in the world frame.

use super::Body;
use super::definition::BodyClass;
use crate::math::{Mat3, Mat3A, Vec3A};

/// The inverses of a body's mass and inertia.
#[derive(Clone, Copy, Debug)]
pub(super) struct InverseMass {
    pub(super) linear: f32,
    pub(super) angular: Mat3A,
}

impl InverseMass {
    /// That of the level, or of a kinematic body.
    pub(super) const FIXED: Self = Self::unturning(0.0);

    /// That of something that no impulse turns.
    pub(super) const fn unturning(linear: f32) -> Self {
        Self { linear, angular: Mat3::ZERO.aligned() }
    }

    /// How an impulse at `lever_arm` from the centre of mass changes the velocity of that point.
    #[inline]
    pub(super) fn response(&self, lever_arm: Vec3A, impulse: Vec3A) -> Vec3A {
        impulse * self.linear + (self.angular * lever_arm.cross(impulse)).cross(lever_arm)
    }
}

impl Body {
    #[inline]
    pub(super) fn inverse_mass(&self) -> InverseMass {
        let (mass, rotation) = (&self.definition.mass, self.state.motion.rotation);
        let angular = match self.definition.class {
            BodyClass::Ball | BodyClass::Round => mass.inverse_inertia().aligned(),
            BodyClass::Tumbling => mass.inverse_inertia().aligned().rotated(rotation),
            BodyClass::PartlyLocked => {
                let locked = self.definition.def.locked_axes;
                inverse_on_free_axes(mass.inertia().rotated(rotation), locked).aligned()
            }
            BodyClass::Steered | BodyClass::Kinematic => Mat3::ZERO.aligned(),
        };
        InverseMass { linear: mass.inverse_mass(), angular }
    }

    /// The change of spin that an angular impulse causes.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn spin_change(&self, angular_impulse: Vec3A) -> Vec3A {
        let (mass, rotation) = (&self.definition.mass, self.state.motion.rotation);
        match self.definition.class {
            BodyClass::Ball => angular_impulse * mass.inverse_inertia().x_axis.x,
            BodyClass::Round | BodyClass::Tumbling => {
                mass.spin_change(rotation, angular_impulse.packed()).aligned()
            }
            BodyClass::PartlyLocked => self.inverse_mass().angular * angular_impulse,
            BodyClass::Steered | BodyClass::Kinematic => Vec3A::ZERO,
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
