//! Six-vectors of force and torque.

use core::array;

use crate::math::Vec3;

/// The degrees of freedom of a rigid body, and so the rows of the linear program.
pub(in crate::flight) const ROWS: usize = 6;

/// A force, then a torque divided by the craft's length. All six are in newtons.
pub(in crate::flight) type Wrench = [f64; ROWS];

pub(in crate::flight) const ZERO: Wrench = [0.0; ROWS];

/// A force with no torque.
#[inline]
pub(in crate::flight) fn of_force(force: Vec3) -> Wrench {
    [force.x.into(), force.y.into(), force.z.into(), 0.0, 0.0, 0.0]
}

#[inline]
pub(in crate::flight) fn force(wrench: &Wrench) -> Vec3 {
    Vec3::new(wrench[0] as f32, wrench[1] as f32, wrench[2] as f32)
}

/// Sums even and odd terms apart, which is the order that two-lane SIMD is fastest in.
#[inline]
pub(in crate::flight) fn dot(a: &Wrench, b: &Wrench) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

#[inline]
pub(in crate::flight) fn scaled(a: &Wrench, scale: f64) -> Wrench {
    array::from_fn(|k| a[k] * scale)
}

/// `sum += a * scale`.
#[inline]
pub(in crate::flight) fn add_scaled(sum: &mut Wrench, a: &Wrench, scale: f64) {
    *sum = array::from_fn(|k| sum[k] + a[k] * scale);
}

/// The sum of the magnitudes.
#[inline]
pub(in crate::flight) fn size(a: &Wrench) -> f64 {
    a.iter().map(|value| value.abs()).sum()
}

/// The lesser value, or `b` if they are equal or unordered.
#[inline]
pub(super) fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The greater value, or `b` if they are equal or unordered.
#[inline]
pub(super) fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
