//! Shapes, and the static level that bodies collide with.
//!
//! Describe a level as a list of [`Piece`]s and build a [`Level`] from it once. Terrain that is
//! streamed or generated can come through a [`TriangleSource`].

mod aabb;
mod bvh;
mod cast;
mod collider;
mod layers;
mod level;
mod piece;
mod proximity;
mod shape;
mod solid;
mod source;
mod triangle;

pub use aabb::Aabb;
pub use bvh::LevelSlot;
pub use cast::LevelHit;
pub use layers::Layers;
pub use level::{Level, LevelError};
pub use piece::Piece;
pub use shape::Shape;
pub use source::{TriangleSink, TriangleSource};

pub(crate) use collider::Collider;
pub(crate) use proximity::{Proximity, approach};
