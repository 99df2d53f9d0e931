//! Where a search is made from, in the frame of a level or a chunk.

use super::Region;
use crate::math::{Position, Vec3, Vec3x4};

/// A place in a level's own `f32` frame, as the sum of the nearest point there and a small remainder.
/// Subtracting one and then the other from a nearby point loses no more than subtracting in `f64` would.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vantage {
    pub(super) nearest: Vec3,
    pub(super) rest: Vec3,
}

impl Vantage {
    /// `position`, in the frame whose origin is at `origin`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn new(position: Position, origin: Position) -> Self {
        let (nearest, rest) = position.measured_from(origin).split();
        Self { nearest, rest }
    }

    /// Four points of the level's frame, about this place.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn see(&self, points: &Vec3x4) -> Vec3x4 {
        *points - Vec3x4::splat(self.nearest) - Vec3x4::splat(self.rest)
    }

    /// A `region` that is given about this place, in the level's frame. A search's padding covers the remainder.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn place<const N: usize>(&self, region: &Region<N>) -> Region<N> {
        Region { origin: self.nearest + region.origin, ..*region }
    }
}
