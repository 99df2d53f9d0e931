//! A collider while the tree is built.

use bytemuck::{Pod, Zeroable};

use super::Bounds;
use crate::math::Lanes;

/// A collider's box, with two labels in its spare lanes. They are below 2²⁴, so a float holds them
/// exactly. The sign of the first marks the item that starts a leaf.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(in crate::geometry) struct Item(Bounds);

impl Item {
    #[inline]
    pub(in crate::geometry) fn new(bounds: Bounds, [first, second]: [u32; 2]) -> Self {
        let min = bounds.min.with_last_of(Lanes::splat(first as f32));
        Self(Bounds { min, max: bounds.max.with_last_of(Lanes::splat(second as f32)) })
    }

    #[inline]
    pub(in crate::geometry) fn labels(&self) -> [u32; 2] {
        [self.0.min.to_array()[3].abs() as u32, self.0.max.to_array()[3] as u32]
    }

    #[inline]
    pub(in crate::geometry) fn starts_leaf(&self) -> bool {
        self.0.min.to_array()[3].is_sign_negative()
    }

    /// The greatest size of any coordinate of its box.
    #[inline]
    pub(in crate::geometry) fn furthest(&self) -> f32 {
        self.0.furthest().to_array()[0]
    }

    pub(super) fn start_leaf(&mut self) {
        let [x, y, z, label] = self.0.min.to_array();
        self.0.min = Lanes::new([x, y, z, -label]);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn bounds(&self) -> Bounds {
        self.0
    }

    /// Twice the centre, which orders just as well.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn center(&self) -> Lanes {
        self.0.min + self.0.max
    }
}
