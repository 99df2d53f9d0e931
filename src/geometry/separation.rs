//! The gap or overlap between a solid and anything convex.
//!
//! A sphere is a point with a radius and a capsule is a segment with one, so their gaps are exact
//! distances from that core. A box, or a core that is inside the other thing, has no such nearest
//! point. There we take the axis along which the two are furthest apart. That is exact for overlaps
//! and for faces and edges, and otherwise a lower bound, which is all that a sweep needs.
//! Hulls and cylinders go to [`gjk`].

use super::Proximity;
use crate::math::Vec3;

/// Where something convex is, as seen from a solid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// The distance is between their surfaces, and the normal points towards the solid.
    pub(crate) near: Proximity,
    /// The nearest point of the other thing's surface, where there is just one.
    pub(crate) point: Option<Vec3>,
}

impl Separation {
    /// For a round solid whose core is nearest at `core`, from where the other thing is `near`.
    #[inline]
    pub(super) fn of_round(core: Vec3, radius: f32, near: Proximity) -> Self {
        let point = Some(core - near.normal * near.distance);
        Self { near: Proximity { distance: near.distance - radius, ..near }, point }
    }
}
