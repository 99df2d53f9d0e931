//! Free rotation of a body whose inertia differs between axes.
//!
//! In the body's frame, Euler's equation is `I dw/dt = (I w) x w`. The implicit midpoint rule
//!
//! ```text
//! w' = w + h I⁻¹ ((I m) x m),    m = (w + w') / 2
//! ```
//!
//! keeps both the energy and the length of `I w`, for any step `h`. It turns `I w` by the Cayley
//! rotation of `-h m`, so turning the body by the Cayley rotation of `h m` also keeps the angular
//! momentum's direction in the world. Explicit rules gain energy, and backward Euler loses it.
//!
//! A game may set moments that no real body has, such as ten times more about one axis than about the other two. Such a body
//! wobbles faster than it spins, so it takes more sub-steps. If those are too few, its wobble is slowed: the rule is taken
//! with a shorter `h`. That still keeps the energy and the length of `I w`, but not its direction.

use super::MassProperties;
use crate::math::{Quat, Vec3, ceil, clamp, max, sqrt};

/// The greatest angle of one sub-step, in radians. Real bodies' moments obey the triangle
/// inequality, so each round of the iteration then shrinks the error at least fourfold.
const SUBSTEP_ANGLE: f32 = 0.35;
const MAX_SUBSTEPS: f32 = 8.0;
/// The most that such a body turns in one move, in radians. Being under half a turn, the move can be
/// swept as one rotation about a fixed axis.
pub(crate) const MAX_TUMBLE: f32 = SUBSTEP_ANGLE * MAX_SUBSTEPS;
/// At fourfold a round, this many use up the 24 bits of an `f32`.
const MAX_ROUNDS: u32 = 12;
/// The iteration stops when the midpoint moves by less than this fraction of the spin.
const CONVERGED: f32 = 2e-8;

/// The rotation and world-frame spin after `dt` seconds with no torque.
///
/// The spin is first limited to [`MAX_TUMBLE`] in `dt`.
pub(crate) fn tumble(
    mass: &MassProperties,
    mut rotation: Quat,
    spin: Vec3,
    dt: f32,
) -> (Quat, Vec3) {
    let mut spin = spin.clamp_length(MAX_TUMBLE / dt);
    let wobble = wobble(mass);
    let substeps = clamp(ceil(wobble * spin.length() * dt / SUBSTEP_ANGLE), 1.0, MAX_SUBSTEPS);
    for _ in 0..substeps as u32 {
        let start = rotation.inverse() * spin;
        let step = stretched(dt / substeps, start);
        let slowing = match wobble > 1.0 {
            true => max(wobble * start.length() * (dt / substeps) / SUBSTEP_ANGLE, 1.0),
            false => 1.0,
        };
        let (middle, half_change) = midpoint(mass, start, step / slowing);
        let turn = Quat::from_parts(middle * (0.5 * step), 1.0).try_normalize().unwrap_or_default();
        // The turn leaves `middle` alone, so only the two half changes reach the world-frame spin.
        // Adding them, rather than converting the whole spin back, keeps rounding from building up.
        spin += rotation * (half_change + turn * half_change);
        rotation = (rotation * turn).renormalized();
    }
    (rotation, spin)
}

/// About how many times faster than a real body's its spin can wander. It is one for a real body.
///
/// Euler's equations have the factors `(I2 - I3) / I1` and so on, and for a real body none is beyond one. The sum of their
/// squares follows from the coefficients of the tensor's characteristic polynomial, with no need for its principal axes.
fn wobble(mass: &MassProperties) -> f32 {
    let tensor = mass.inertia();
    let ([xx, xy, xz], [_, yy, yz], zz) =
        (tensor.x_axis.wide().0, tensor.y_axis.wide().0, f64::from(tensor.z_axis.z));
    let minor = yy * zz - yz * yz;
    let (a, b) = (xx + yy + zz, minor + xx * (yy + zz) - xy * xy - xz * xz);
    let c = xx * minor - xy * (xy * zz - 2.0 * xz * yz) - xz * xz * yy;
    let sum = (b * b * (a * a - 4.0 * b) / c + a * (10.0 * b - 2.0 * a * a)) / c - 9.0;
    // A thin strip's sum is three, but for rounding.
    sqrt(max(sum as f32 / 3.1, 1.0))
}

/// A Cayley rotation of `a` turns by `2 atan(a / 2)`. This longer step makes it turn by `a`.
fn stretched(step: f32, spin: Vec3) -> f32 {
    let angle_squared = spin.length_squared() * step * step;
    step * (1.0 + angle_squared * (1.0 / 12.0 + angle_squared * (1.0 / 120.0)))
}

/// The body-frame spin halfway through a step, and how far that is from `start`.
fn midpoint(mass: &MassProperties, start: Vec3, step: f32) -> (Vec3, Vec3) {
    let size = start.length();
    let mut half_change = Vec3::ZERO;
    for _ in 0..MAX_ROUNDS {
        let middle = start + half_change;
        let torque = (mass.inertia() * middle).cross(middle);
        // The limit matters only where the moments are so far apart that rounding outweighs the least.
        let next = (mass.inverse_inertia() * torque * (0.5 * step)).clamp_length(size);
        let moved = (next - half_change).abs().max_element();
        half_change = next;
        if moved <= CONVERGED * size {
            break;
        }
    }
    (start + half_change, half_change)
}
