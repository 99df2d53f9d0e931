//! Where a box stands on a far larger sphere, such as a planet.
//!
//! They touch at one point, which a tilt of `t` moves by `R t`. On that point alone the box would rock for
//! ever. But within `sqrt(2 R d)` of it the sphere is no more than `d` below its tangent plane, so there it
//! is taken to be flat.

use super::{Convex, Solid, TouchingPoints};
use crate::math::{Lanes, Vec3, sqrt};

/// A sphere has a flat spot under a box if its radius is this many times the box's outer radius.
const LEAST_RATIO: f32 = 4.0;

impl Convex<'_> {
    /// If this is such a sphere and `solid` is a box, widens their one point in `points` to the corners of the
    /// spot that is flat to within `depth`, and corrects its `normal`. Corners with gaps over `margin` are
    /// left out.
    #[inline]
    pub(crate) fn widen_to_flat_spot(
        &self,
        solid: &Solid<'_>,
        (depth, margin): (f32, f32),
        normal: &mut Vec3,
        points: &mut TouchingPoints,
    ) {
        if let Self::Solid(sphere) = self
            && sphere.is_sphere()
            && !solid.is_round()
            && solid.is_rounded_box()
            && sphere.radius > LEAST_RATIO * solid.outer_radius()
        {
            widen(sphere, solid, (depth, margin), normal, points);
        }
    }
}

#[inline(never)]
fn widen(
    sphere: &Solid<'_>,
    solid: &Solid<'_>,
    (depth, margin): (f32, f32),
    normal: &mut Vec3,
    points: &mut TouchingPoints,
) {
    let Some([x, y, z, gap]) = points.first().map(|point| point.to_array()) else { return };
    // A square of this half side has its corners on the spot's rim.
    let half_side = sqrt(sphere.radius * depth);
    let (axes, sizes) = (solid.axes(), solid.half_extents());
    let (lean, within) = (axes.transpose_mul(*normal), |local: Vec3| local.max(-sizes).min(sizes));
    let [axis, u, v] = match lean.abs() {
        it if it.y >= it.max_element() => [Vec3::Y, Vec3::Z, Vec3::X],
        it if it.z >= it.x => [Vec3::Z, Vec3::X, Vec3::Y],
        _ => [Vec3::X, Vec3::Y, Vec3::Z],
    };
    // The lowest face meets the spot under its plane, even if the middle of that is beyond its edge. So the
    // flush faces of a compound share one spot.
    let (inward, thickness) = (axis * 1.0_f32.copysign(lean.dot(axis)), sizes.dot(axis));
    let foot =
        axes.transpose_mul(sphere.center() - solid.center()).reject_from(axis) - inward * thickness;
    let (middle, rise, gap, margin) = if (foot - within(foot)).is_within(half_side) {
        (foot, inward, clearance(sphere, solid.center(), axes * inward, thickness), margin)
    } else {
        // An edge is widened only once it has closed. Otherwise the parts around the spot would take its corners'
        // places in the outline of the patch.
        (
            within(axes.transpose_mul(Vec3::new(x, y, z) + *normal * gap - solid.center())),
            lean,
            gap,
            0.25 * depth,
        )
    };

    let up = axes * rise;
    let corners = [u + v, v - u, -u - v, u - v].into_iter().filter_map(|way| {
        let corner = within(middle + way * half_side);
        let gap = gap + (corner - middle).dot(rise);
        let Vec3 { x, y, z } = solid.center() + axes * corner - up * gap;
        (gap <= margin).then(|| Lanes::new([x, y, z, gap]))
    });
    let corners: TouchingPoints = corners.collect();
    if corners.is_empty() && gap <= depth {
        points.truncate(1);
    } else {
        (*points, *normal) = (corners, up);
    }
}

/// The gap from a sphere to the plane that is `thickness` below `center` along `up`. In `f32`, rounding would
/// give flush faces different gaps over a planet.
fn clearance(sphere: &Solid<'_>, center: Vec3, up: Vec3, thickness: f32) -> f32 {
    let [from, to, up] = [sphere.center(), center, up].map(|it| it.to_array().map(f64::from));
    let dot = |a: [f64; 3]| a[0] * up[0] + a[1] * up[1] + a[2] * up[2];
    // This divides by the length of `up`, which is within rounding of one.
    let height = dot([0, 1, 2].map(|axis| to[axis] - from[axis])) * (1.5 - 0.5 * dot(up));
    (height - f64::from(sphere.radius) - f64::from(thickness)) as f32
}
