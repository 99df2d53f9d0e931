//! Euler's equation, `torque = I a + w x I w`, in both directions.
//!
//! The second term is gyroscopic: it is the torque that keeps a lopsided body's spin `w` steady.

use super::{MassProperties, Motion};
use crate::math::Vec3;

/// These are plain arithmetic, like [`Vec3`]'s: what is not finite going in is not finite coming out.
impl MassProperties {
    /// The torque about the centre of mass, in N m, that gives a body in `motion` an
    /// `angular_acceleration`, in rad/s². Both are in the world frame. For the body's own frame, give
    /// a motion that has the spin in that frame and no rotation.
    ///
    /// ```
    /// use backspin::dynamics::{MassProperties, Motion};
    /// use backspin::math::Vec3;
    ///
    /// let plank = MassProperties::cuboid(12.0, Vec3::new(0.5, 0.1, 2.0))?;
    /// let tumbling = Motion::at(Vec3::ZERO).with_spin(Vec3::new(1.0, 0.0, 2.0));
    /// let torque = plank.torque_for(&tumbling, Vec3::Y);
    /// assert!(plank.angular_acceleration(&tumbling, torque).distance(Vec3::Y) < 1e-5);
    /// # Ok::<(), backspin::InvalidValue>(())
    /// ```
    pub fn torque_for(&self, motion: &Motion, angular_acceleration: Vec3) -> Vec3 {
        let to_body = motion.rotation.inverse();
        motion.rotation
            * self.local_torque_for(to_body * motion.spin, to_body * angular_acceleration)
    }

    /// The angular acceleration, in rad/s², that a `torque` about the centre of mass, in N m, gives
    /// a body in `motion`. Both are in the world frame.
    pub fn angular_acceleration(&self, motion: &Motion, torque: Vec3) -> Vec3 {
        let to_body = motion.rotation.inverse();
        motion.rotation * self.local_angular_acceleration(to_body * motion.spin, to_body * torque)
    }

    /// As [`torque_for`](Self::torque_for), with every vector in the body's frame. `spin` is in rad/s.
    #[inline]
    pub(crate) fn local_torque_for(&self, spin: Vec3, angular_acceleration: Vec3) -> Vec3 {
        self.inertia() * angular_acceleration + self.gyroscopic_torque(spin)
    }

    /// As [`angular_acceleration`](Self::angular_acceleration), with every vector in the body's
    /// frame. `spin` is in rad/s.
    #[inline]
    pub(crate) fn local_angular_acceleration(&self, spin: Vec3, torque: Vec3) -> Vec3 {
        self.inverse_inertia() * (torque - self.gyroscopic_torque(spin))
    }

    #[inline]
    fn gyroscopic_torque(&self, spin: Vec3) -> Vec3 {
        spin.cross(self.inertia() * spin)
    }
}
