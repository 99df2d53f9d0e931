//! The colliders that a level's planes and solids stand for.

use super::record::{PlaneRecord, SolidRecord};
use super::slot::cells;
use super::{Collider, Convex, Level, LevelSlot, Vantage};
use crate::math::{Position, Vec3};

impl Level<'_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn vantage(&self, position: Position) -> Vantage {
        Vantage::new(position, self.origin)
    }

    /// A plane is endless, so the height of `from` over it is found in `f64`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn plane_collider(&self, plane: &PlaneRecord, from: Position) -> Collider<'static> {
        let (local, normal) =
            (from.measured_from(self.origin).to_array(), Vec3::from(plane.normal));
        let part = |axis: usize| {
            (local[axis] - f64::from(plane.point[axis])) * f64::from(plane.normal[axis])
        };
        let nearest = normal * (part(0) + part(1) + part(2)) as f32;
        Collider {
            convex: Convex::HalfSpace { point: Vec3::ZERO, normal },
            vantage: Vantage { nearest, rest: Vec3::ZERO },
            surface: plane.surface.of(self.first_piece),
            triangle: 0,
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn solid_collider<'c>(
        &self,
        slots: &'c [LevelSlot],
        solid: &SolidRecord,
        vantage: Vantage,
    ) -> Collider<'c> {
        let (convex, surface) =
            (Convex::Solid(solid.solid(cells(slots))), solid.surface.of(self.first_piece));
        Collider { convex, vantage, surface, triangle: 0 }
    }
}
