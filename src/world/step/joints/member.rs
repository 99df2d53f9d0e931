//! One body of an assembly.

use bytemuck::{Pod, Zeroable};

use crate::math::{Quat, Vec3A, Vec3D};
use crate::world::inverse_mass::InverseMass;
use crate::world::step::twist::Twist;

/// Where a member is: how far its centre of mass has come, and its rotation.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Placement {
    pub(super) offset: Vec3A,
    rotation: [f32; 4],
}

/// A body, or the level.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in crate::world::step) struct Member {
    /// Its centre of mass as the present stage began. The level's is at the joint.
    pub(super) center: Vec3D,
    /// The shares of its inverse mass and of its inverse inertia that it has in this tick.
    pub(super) ease: [f32; 2],
    /// As the stage began, and at the end of its move.
    pub(super) placements: [Placement; 2],
    pub(super) inverse_mass: InverseMass,
    /// The twist that the stage started from, and what has been added to that. Working with changes keeps a fast
    /// assembly as precise as a slow one.
    pub(super) twist: Twist,
    pub(in crate::world::step) change: Twist,
    /// An impulse and its moment, which wait for the end of the tick.
    pub(super) deferred: Twist,
    pub(in crate::world::step) slot: u32,
    /// None unless it can be moved.
    pub(super) node: u32,
    pub(super) newly_broken: u32,
    /// The first tie that it is in.
    pub(super) first_tie: u32,
    /// As [`Assembly::measure_flutter`] found it, for moving and for turning.
    pub(super) flutter: [f32; 2],
    padding: [u32; 2],
}

impl Placement {
    #[inline]
    pub(super) fn new(offset: Vec3A, rotation: Quat) -> Self {
        Self { offset, rotation: rotation.to_array() }
    }

    #[inline]
    pub(super) const fn rotation(&self) -> Quat {
        let [x, y, z, w] = self.rotation;
        Quat::from_xyzw(x, y, z, w)
    }
}

impl Member {
    #[inline]
    pub(in crate::world::step) const fn is_free(&self) -> bool {
        self.node != u32::MAX
    }

    /// Adds what an impulse and its moment do.
    #[inline]
    pub(super) fn take(&mut self, impulse: &Twist) {
        self.change.velocity += self.inverse_mass.velocity_change(impulse.velocity);
        self.change.spin += self.inverse_mass.angular * impulse.spin;
    }

    /// Sets where it ends up after `duration` seconds with this twist.
    #[inline]
    pub(super) fn foresee(&mut self, twist: Twist, duration: f32) {
        let from = self.placements[0].rotation();
        let is_turning = !twist.spin.is_within(0.0);
        let rotation =
            if is_turning { from.turned((twist.spin * duration).packed()) } else { from };
        self.placements[1] = Placement::new(twist.velocity * duration, rotation);
    }
}
