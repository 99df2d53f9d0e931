//! A test of a sweep against the planes of four triangles at once.
//!
//! A body that rests on a mesh is near several triangles on every move, and stays above nearly all of
//! them. This passes over those before any work is done on a single one.

use super::{Solid, Sweep, Vantage};
use crate::math::{Lanes, Mask, Vec3, Vec3A, Vec3x4};

/// A move of a point, or of a box with `N` half axes, with each vector in all four lanes.
pub(crate) struct DipTest<const N: usize> {
    /// The two add up to where the centre starts.
    center: [Vec3x4; 2],
    path: Vec3x4,
    /// As they start, and as they would end if their tips moved in straight lines. `None` for those
    /// of no length.
    half_axes: [Option<[Vec3x4; 2]>; N],
    /// The axis times the angle, and the furthest that turning takes any point.
    turn: Vec3x4,
    swing: Lanes,
    /// The least height above a plane that is of no interest. It may be negative.
    clearance: Lanes,
}

impl DipTest<0> {
    /// For a point that starts at the vantage.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn of_point(Vantage { nearest, rest }: Vantage, path: Vec3, clearance: f32) -> Self {
        Self {
            center: [nearest, rest].map(Vec3x4::splat),
            path: Vec3x4::splat(path),
            half_axes: [],
            turn: Vec3x4::splat(Vec3::ZERO),
            swing: Lanes::ZERO,
            clearance: Lanes::splat(clearance),
        }
    }
}

impl DipTest<3> {
    /// For a solid that may sink by `depth`. It and its sweep are relative to the vantage.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn of_solid(solid: &Solid<'_>, sweep: &Sweep, vantage: Vantage, depth: f32) -> Self {
        let (Vantage { nearest, rest }, turn) = (vantage, sweep.turn);
        let spread = |vector: Vec3A| Vec3x4::spread(vector.lanes());
        let half_axis = |axis: usize| {
            let start = solid.half_axes()[axis];
            (solid.half_extents().to_array()[axis] > 0.0)
                .then(|| [start, start + turn.cross(start)].map(spread))
        };
        Self {
            center: [nearest, rest + solid.center()].map(Vec3x4::splat),
            path: spread(sweep.path + turn.cross(solid.middle - sweep.pivot)),
            half_axes: [half_axis(0), half_axis(1), half_axis(2)],
            turn: spread(turn),
            swing: Lanes::splat(sweep.swing(solid)),
            clearance: Lanes::splat(solid.radius - depth),
        }
    }
}

impl<const N: usize> DipTest<N> {
    /// The planes that the move may come nearer to than the clearance. The normals may have any length.
    ///
    /// The bound on a corner's height is that of [`TimeOfImpact`](super::TimeOfImpact). It is concave
    /// in time, so it is least at the start or at the end.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn reaches(&self, points: &Vec3x4, normals: &Vec3x4) -> Mask {
        let height = normals.dot(&(self.center[0] - *points + self.center[1]));
        let later = height + normals.dot(&self.path);
        let (mut start, mut end) = (height.abs(), height.lt(Lanes::ZERO).select(-later, later));
        for [before, after] in self.half_axes.iter().flatten() {
            start -= normals.dot(before).abs();
            end -= normals.dot(after).abs();
        }
        if N > 0 {
            let tilt = normals.cross(&self.turn);
            end -= tilt.dot(&tilt).sqrt() * self.swing * Lanes::splat(0.5);
        }
        start.min(end).lt(self.clearance * normals.dot(normals).sqrt())
    }
}
