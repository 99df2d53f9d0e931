//! One box of a compound's tree, as it is stored beside a part.

use bytemuck::{Pod, Zeroable};

use super::tolerance::SLOP;
use crate::geometry::Aabb;
use crate::math::{Vec3, Vec3A};

/// A box is grown by the slop, and by this fraction of its coordinates for rounding.
const RELATIVE_PADDING: f32 = 1e-5;

/// A box along the body's axes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PartBox {
    center: Vec3,
    half_extents: Vec3,
}

/// What the tree keeps at one place in its order.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TreeEntry {
    /// The index of the part that has this place, and its box.
    pub(super) part: u32,
    pub(super) leaf: PartBox,
    /// The box of the node whose second half starts here.
    pub(super) node: PartBox,
}

impl PartBox {
    pub(super) fn around(bounds: &Aabb) -> Self {
        let padding = SLOP + RELATIVE_PADDING * bounds.max.max(-bounds.min).max_element();
        let half_extents = (bounds.max - bounds.min) * 0.5 + Vec3::splat(padding);
        Self { center: bounds.center(), half_extents }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn center(&self) -> Vec3A {
        self.center.aligned()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn half_extents(&self) -> Vec3A {
        self.half_extents.aligned()
    }
}
