//! The mass properties of a body that is made of parts.
//!
//! By the parallel-axis theorem, a part of mass `m` at `r`, with the tensor `I` about its own
//! centre, adds `I + m (r·r 1 - r rᵀ)` about the origin. The sum less the same term for the whole
//! mass at its centre is the tensor about that centre. The sums are kept in `f64`, so that this
//! subtraction loses nothing on a body that is far from its origin.

use core::array;

use super::{MassProperties, Motion};
use crate::InvalidValue;
use crate::math::{Mat3, Pose, Vec3};

/// One part's mass properties in the frame of the whole body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PlacedMass {
    mass: f32,
    center: Vec3,
    /// The tensor's entries in the order of [`ENTRIES`].
    inertia: [f32; 6],
}

/// The row and column of each distinct entry of a symmetric tensor.
const ENTRIES: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];

impl PlacedMass {
    pub(crate) fn new(pose: &Pose, part: &MassProperties) -> Result<Self, InvalidValue> {
        pose.check()?;
        let pose = Pose::new(pose.position, pose.rotation.renormalized());
        let tensor =
            if part.is_round() { part.inertia() } else { part.inertia().rotated(pose.rotation) };
        let columns = [tensor.x_axis, tensor.y_axis, tensor.z_axis].map(Vec3::to_array);
        let inertia = ENTRIES.map(|(row, column)| columns[column][row]);
        Ok(Self { mass: part.mass(), center: part.world_center(&pose), inertia })
    }

    pub(crate) const fn mass(&self) -> f32 {
        self.mass
    }
}

/// The moments of some parts about their body's origin.
#[derive(Default)]
pub(crate) struct MassSum {
    mass: f64,
    first_moment: [f64; 3],
    inertia: [f64; 6],
}

impl MassSum {
    #[inline]
    pub(crate) fn add(&mut self, part: &PlacedMass) {
        let (mass, center) = (f64::from(part.mass), part.center.to_array().map(f64::from));
        let offset = point_inertia(mass, center);
        self.mass += mass;
        self.first_moment = array::from_fn(|k| self.first_moment[k] + mass * center[k]);
        self.inertia = array::from_fn(|k| self.inertia[k] + offset[k] + f64::from(part.inertia[k]));
    }

    pub(crate) fn total(&self) -> Result<MassProperties, InvalidValue> {
        InvalidValue::require(self.mass > 0.0, "parts", "at least one")?;
        let center = self.first_moment.map(|moment| moment / self.mass);
        let offset = point_inertia(self.mass, center);
        let [xx, yy, zz, xy, xz, yz] = array::from_fn(|k| (self.inertia[k] - offset[k]) as f32);
        let inertia =
            Mat3::from_cols(Vec3::new(xx, xy, xz), Vec3::new(xy, yy, yz), Vec3::new(xz, yz, zz));
        let [x, y, z] = center.map(|value| value as f32);
        MassProperties::new(self.mass as f32, Vec3::new(x, y, z), inertia)
    }
}

#[inline]
fn point_inertia(mass: f64, [x, y, z]: [f64; 3]) -> [f64; 6] {
    [y * y + z * z, x * x + z * z, x * x + y * y, -x * y, -x * z, -y * z].map(|entry| mass * entry)
}

impl MassProperties {
    /// The mass properties of `parts` joined rigidly, each at its pose in the body's frame.
    ///
    /// # Errors
    /// If there is no part, a pose is not valid, or the result is outside the ranges of
    /// [`MassProperties::new`].
    ///
    /// ```
    /// use backspin::dynamics::MassProperties;
    /// use backspin::math::{Pose, Vec3};
    ///
    /// let (heavy, light) = (MassProperties::sphere(3.0, 0.5)?, MassProperties::sphere(1.0, 0.5)?);
    /// let both = MassProperties::combine([(Pose::IDENTITY, heavy), (Pose::at(Vec3::X * 4.0), light)])?;
    /// assert_eq!((both.mass(), both.center()), (4.0, Vec3::X));
    /// # Ok::<(), backspin::InvalidValue>(())
    /// ```
    pub fn combine(parts: impl IntoIterator<Item = (Pose, Self)>) -> Result<Self, InvalidValue> {
        let mut sum = MassSum::default();
        for (pose, part) in parts {
            sum.add(&PlacedMass::new(&pose, &part)?);
        }
        sum.total()
    }
}

impl Motion {
    /// This motion for a body that has gained or lost parts, so that its mass properties have gone
    /// from `before` to `after`. Every point of the body keeps its position and its velocity.
    ///
    /// ```
    /// use backspin::dynamics::{MassProperties, Motion};
    /// use backspin::math::{Pose, Vec3};
    ///
    /// let ends = [Vec3::X, -Vec3::X].map(|at| (Pose::at(at), MassProperties::sphere(1.0, 0.5).unwrap()));
    /// let (whole, half) = (MassProperties::combine(ends)?, MassProperties::combine([ends[0]])?);
    /// let spinning = Motion::at(Vec3::ZERO).with_spin(Vec3::Z);
    /// assert_eq!(spinning.rebalanced(&whole, &half).velocity, Vec3::Y);
    /// # Ok::<(), backspin::InvalidValue>(())
    /// ```
    #[must_use]
    pub fn rebalanced(self, before: &MassProperties, after: &MassProperties) -> Self {
        let shift = self.rotation * (after.center() - before.center());
        self.with_velocity(self.velocity + self.spin.cross(shift))
    }
}
