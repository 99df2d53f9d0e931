//! One element of the level.

use super::{Convex, Proximity, Vantage};
use crate::dynamics::Material;
use crate::math::Vec3;

/// What a search has found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider<'a> {
    /// In the frame of its level or chunk, where the search was made from `vantage`.
    pub(super) convex: Convex<'a>,
    pub(super) vantage: Vantage,
    pub(crate) surface: Surface,
    /// Its index in a mesh or a height field, or zero.
    pub(crate) triangle: u32,
}

impl<'a> Collider<'a> {
    /// Its shape, about the position that the search was made from.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn convex(&self) -> Convex<'a> {
        self.convex.seen_from(self.vantage)
    }

    /// As seen from that position.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn proximity(&self) -> Proximity {
        self.convex.proximity(self.vantage.nearest, self.vantage.rest)
    }

    /// As seen from `offset` beside that position.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn proximity_at(&self, offset: Vec3) -> Proximity {
        self.convex.proximity(self.vantage.nearest, self.vantage.rest + offset)
    }
}

/// What a collision needs to know of a piece of the level, besides its shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Surface {
    pub(crate) material: Material,
    /// The least speed at which things leave it, in m/s.
    pub(crate) kick: f32,
    /// The piece's index, or [`Self::HOST_PIECE`].
    pub(super) piece: u32,
}

impl Surface {
    /// The piece of the triangles that come from a [`super::TriangleSource`], and of a chunk that is not loaded.
    const HOST_PIECE: u32 = u32::MAX;

    /// A surface that belongs to no piece.
    pub(crate) const fn plain(material: Material) -> Self {
        Self { material, kick: 0.0, piece: Self::HOST_PIECE }
    }

    #[inline]
    pub(crate) fn piece(&self) -> Option<u32> {
        (self.piece != Self::HOST_PIECE).then_some(self.piece)
    }

    /// Breaks ties between surfaces that are equally near.
    pub(crate) fn key(&self) -> [u32; 3] {
        [self.piece, self.material.restitution().to_bits(), self.material.friction().to_bits()]
    }
}
