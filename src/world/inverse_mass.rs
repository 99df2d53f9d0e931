//! How a body answers an impulse, in the world frame.

use bytemuck::{Pod, Zeroable};

use super::Body;
use super::definition::BodyClass;
use super::locks::Locks;
use crate::math::{Mat3, Mat3A, Vec3, Vec3A};

/// The inverses of a body's mass and inertia.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct InverseMass {
    /// Along each of the world's axes.
    pub(super) linear: Vec3A,
    pub(super) angular: Mat3A,
}

impl InverseMass {
    /// That of the level, or of a kinematic body.
    pub(super) const FIXED: Self = Self::unturning(0.0);

    /// That of something that no impulse turns.
    pub(super) const fn unturning(linear: f32) -> Self {
        Self { linear: Vec3::splat(linear).aligned(), angular: Mat3::ZERO.aligned() }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn velocity_change(&self, impulse: Vec3A) -> Vec3A {
        Vec3A::from_lanes(impulse.lanes() * self.linear.lanes())
    }

    /// With these shares of its two parts.
    #[inline]
    pub(super) fn scaled(&self, [linear, angular]: [f32; 2]) -> Self {
        Self { linear: self.linear * linear, angular: self.angular.scaled(angular) }
    }

    /// How an impulse at `lever_arm` from the centre of mass changes the velocity of that point.
    #[inline]
    pub(super) fn response(&self, lever_arm: Vec3A, impulse: Vec3A) -> Vec3A {
        self.velocity_change(impulse) + (self.angular * lever_arm.cross(impulse)).cross(lever_arm)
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
                let locked = self.definition.def.locks.rotation();
                inverse_on_free_axes(mass.inertia().rotated(rotation), locked).aligned()
            }
            BodyClass::Steered | BodyClass::Kinematic => Mat3::ZERO.aligned(),
        };
        let locks = self.definition.def.locks.translation_bits();
        InverseMass { linear: Locks::along_axes(locks, mass.inverse_mass()), angular }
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
