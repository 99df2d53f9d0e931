//! The axis-aligned box.

use serde::{Deserialize, Serialize};

use crate::math::{Position, Vec3};

/// Beyond every coordinate, and yet small enough that its square is finite.
pub(crate) const FAR: f32 = 1e9;

/// A box whose sides are parallel to the world's axes. Its faces belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// An inside-out box that overlaps nothing, and changes nothing in a union.
    pub(crate) const NOTHING: Self = Self::new(Vec3::splat(FAR), Vec3::splat(-FAR));

    /// The box between two corners.
    #[inline]
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// The cube that reaches `reach` each way from `center`.
    #[inline]
    pub fn around(center: Vec3, reach: f32) -> Self {
        Self::new(center, center).grown(reach)
    }

    /// This box with every face moved outward by `margin`.
    #[inline]
    #[must_use]
    pub fn grown(&self, margin: f32) -> Self {
        Self::new(self.min - Vec3::splat(margin), self.max + Vec3::splat(margin))
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.lanes().le(other.max.lanes()) & other.min.lanes().le(self.max.lanes()))
            .first_three()
    }

    /// Whether `point` is in the box.
    #[inline]
    pub fn contains(&self, point: impl Into<Position>) -> bool {
        let (point, min, max) = (point.into(), Position::from(self.min), Position::from(self.max));
        (min.x..=max.x).contains(&point.x)
            && (min.y..=max.y).contains(&point.y)
            && (min.z..=max.z).contains(&point.z)
    }

    /// The middle of the box.
    #[inline]
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// [`Self::around`] a position. Only the corners are rounded, which keeps their order, so two
    /// such boxes overlap whenever the exact cubes do.
    #[inline]
    pub(crate) fn around_position(center: Position, reach: f32) -> Self {
        let reach = Vec3::splat(reach);
        Self::new((center - reach).to_vec3(), (center + reach).to_vec3())
    }

    /// This box, which is given about `origin`, in the world. It is rounded as in [`Self::around_position`].
    #[inline]
    pub(crate) fn at(&self, origin: Position) -> Self {
        Self::new((origin + self.min).to_vec3(), (origin + self.max).to_vec3())
    }

    /// The smallest box that holds two points.
    #[inline]
    pub(crate) fn between(a: Vec3, b: Vec3) -> Self {
        Self::new(a.min(b), a.max(b))
    }
}
