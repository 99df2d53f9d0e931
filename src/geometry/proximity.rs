//! The distance from a point to a convex thing, and the sweep that is built on it.

use crate::math::{Vec3, min};

/// A point this close to being over a face, in metres, counts as over it. That closes the cracks
/// that rounding and unwelded vertices leave between faces, where an edge's normal would lean.
const SEAM_WIDTH: f32 = 5e-4;
/// For points near the surface, the seam narrows to this fraction of their height above it.
const SEAM_SLOPE: f32 = 0.02;
/// A sweep has arrived when it is this close, in metres.
const ARRIVAL: f32 = 1e-5;
/// Convergence is quadratic, except for a path that just grazes, whose gap falls fourfold a step.
const MAX_STEPS: u32 = 24;

/// Where a convex thing is, as seen from a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Proximity {
    /// From the nearest point of its surface. Negative inside.
    pub(crate) distance: f32,
    /// The outward unit normal there.
    pub(crate) normal: Vec3,
    /// Whether the surface is flat there, rather than an edge, a corner or a curve.
    pub(crate) is_face: bool,
}

/// How far beside a face a point at `height` above it may be, and still count as over it.
#[inline]
pub(super) fn seam_width(height: f32) -> f32 {
    min(SEAM_WIDTH, SEAM_SLOPE * height)
}

/// Moves a point along `path` from the fraction `start`, until `gap_at(offset)` says that it has
/// arrived at a convex thing. Gives the fraction and the proximity there, or `None` if the point
/// passes by or would arrive after the fraction `limit`.
///
/// The distance to a convex thing is a convex function along a line, so Newton's method never
/// overshoots: each step goes to the plane that separates the two, and a face takes just one.
#[inline]
pub(crate) fn approach(
    path: Vec3,
    start: f32,
    limit: f32,
    gap_at: impl Fn(Vec3) -> Proximity,
) -> Option<(f32, Proximity)> {
    let mut fraction = start;
    let (mut steps, mut last_normal) = (0, None);
    loop {
        let near = gap_at(path * fraction);
        let closing = -near.normal.dot(path);
        if near.distance <= ARRIVAL || steps == MAX_STEPS {
            // Rounding can leave the point just past a sharp edge, where the normal faces away.
            let normal = last_normal.filter(|_| closing < 0.0).unwrap_or(near.normal);
            return Some((fraction, Proximity { normal, ..near }));
        }
        if closing <= 0.0 {
            return None;
        }
        let next = fraction + near.distance / closing;
        if next > limit {
            return None;
        }
        // On a long path, the last step can be too small for the fraction to show.
        steps = if next > fraction { steps + 1 } else { MAX_STEPS };
        (fraction, last_normal) = (next, Some(near.normal));
    }
}
