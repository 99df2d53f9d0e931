//! What a query found.

use crate::dynamics::Material;
use crate::geometry::LevelHit;
use crate::math::{Position, Vec3};
use crate::world::BodyId;

/// A surface that a query found, in the world frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// How far the ray or shape travelled, in metres. For an overlap it is minus the depth.
    pub distance: f32,
    /// The point of the surface.
    pub point: Position,
    /// The surface's unit normal, on the query's side.
    pub normal: Vec3,
    /// The surface's material.
    pub material: Material,
    /// Whose surface it is.
    pub target: Target,
}

/// What a [`Hit`] is on. Of hits at the same distance, a query gives the one with the least target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Target {
    /// The level.
    Level {
        /// The index of the piece, or `None` for a triangle of a
        /// [`TriangleSource`](crate::geometry::TriangleSource).
        piece: Option<u32>,
        /// The index of the triangle in its mesh, or zero.
        triangle: u32,
    },
    /// A body.
    Body {
        /// Which body.
        id: BodyId,
        /// The index of the part in a compound, or zero.
        part: u32,
    },
}

impl Hit {
    /// The body that was hit, or `None` for the level.
    pub fn body(&self) -> Option<BodyId> {
        match self.target {
            Target::Body { id, .. } => Some(id),
            Target::Level { .. } => None,
        }
    }

    /// The nearer of two. Ties go by value, so that the order of finding does not matter.
    #[inline]
    pub(crate) fn first(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
        let is_first = a.distance < b.distance || (a.distance == b.distance && a.key() <= b.key());
        Some(if is_first { a } else { b })
    }

    #[cold]
    fn key(&self) -> impl Ord + use<> {
        let material = [self.material.restitution(), self.material.friction()].map(f32::to_bits);
        (self.target, self.normal.to_bits(), self.point.to_bits(), material)
    }

    pub(super) const fn of_level(hit: LevelHit) -> Self {
        let LevelHit { distance, point, normal, material, piece, triangle } = hit;
        Self { distance, point, normal, material, target: Target::Level { piece, triangle } }
    }
}
