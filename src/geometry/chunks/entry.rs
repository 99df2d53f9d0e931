//! What is known of a chunk whether or not it is loaded.

use serde::{Deserialize, Serialize};

use crate::InvalidValue;
use crate::geometry::Aabb;
use crate::geometry::bvh::MAX_COLLIDERS;
use crate::math::{Digest, Position, Vec3};

/// A chunk with a plane reaches this far from its origin, in metres, and so to every position.
pub(super) const ENDLESS: f32 = 8.1e8;
/// No other reaches further, with its zones and their padding.
const FURTHEST: f32 = 2e6;

/// One line of a [`ChunkedLevel`](super::ChunkedLevel)'s manifest: where a chunk lies, and its digest.
///
/// Make the entries when you bake the chunks, and ship them with serde. Each takes under 70 bytes in postcard.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChunkEntry {
    pub(super) origin: Position,
    /// Around all its pieces, about the origin. It is inside out if there are none.
    pub(super) extent: Aabb,
    pub(super) pieces: u32,
    pub(super) digest: u64,
}

impl ChunkEntry {
    /// The chunk's origin.
    pub const fn origin(&self) -> Position {
        self.origin
    }

    /// The chunk's [digest](crate::geometry::Level::digest).
    pub const fn digest(&self) -> u64 {
        self.digest
    }

    /// How far `point` is from the box around the chunk's pieces, in metres. It is zero inside the box, and
    /// everywhere if the chunk has a plane.
    pub fn distance(&self, point: impl Into<Position>) -> f32 {
        let local = point.into() - self.origin;
        (self.extent.min - local).max(local - self.extent.max).max(Vec3::ZERO).length()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.extent == Aabb::NOTHING
    }

    pub(super) fn is_endless(&self) -> bool {
        self.extent == Aabb::around(Vec3::ZERO, ENDLESS)
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        self.origin.check("a chunk's origin")?;
        let Aabb { min, max } = self.extent;
        let is_box =
            min.is_within(FURTHEST) && max.is_within(FURTHEST) && (max - min).min_element() >= 0.0;
        let is_sound = (is_box || self.is_empty() || self.is_endless())
            && self.pieces as usize <= MAX_COLLIDERS;
        InvalidValue::require(is_sound, "a chunk's entry", "one that `ChunkEntry::of` made")
    }

    pub(super) fn hash(&self, digest: &mut Digest) {
        digest.write_u64(self.digest).write_u32(self.pieces).write_position(self.origin);
        digest.write_vec3(self.extent.min).write_vec3(self.extent.max);
    }
}
