//! One element of the level.

use super::Convex;
use crate::dynamics::Material;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider<'a> {
    pub(crate) convex: Convex<'a>,
    pub(crate) surface: Surface,
    /// Its index in a mesh, or zero.
    pub(crate) triangle: u32,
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
    /// The piece of the triangles that come from a [`super::TriangleSource`].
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
