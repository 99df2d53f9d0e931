//! Shapes, and the static level that bodies collide with.
//!
//! Describe a level as a list of [`Piece`]s and build a [`Level`] from it once. A world that is too large
//! for that is a [`ChunkedLevel`], and terrain that changes can come through a [`TriangleSource`]. An engine that has its own collision gives that as
//! a [`Collision`].

mod aabb;
mod advance;
mod build;
mod bvh;
mod by_piece;
mod cache;
mod cast;
mod chunks;
mod collider;
mod collision;
mod convex;
mod conveyor;
mod dip;
mod distance;
mod error;
mod feature;
mod field;
mod field_search;
mod file;
mod flat_spot;
mod form;
mod gjk;
mod height_field;
mod hull;
mod layers;
mod layout;
mod level;
mod level_size;
mod manifold;
mod packet;
mod part;
mod piece;
mod proximity;
mod record;
mod region;
mod rest;
mod scenery;
mod search;
mod separating_axis;
mod separation;
mod shape;
mod simplex;
mod slot;
mod solid;
mod source;
mod stored_colliders;
mod triangle;
mod vantage;
mod volume;
mod zone;

pub use aabb::Aabb;
pub use cast::LevelHit;
pub use chunks::{ChunkEntry, ChunkedLevel};
pub use collision::{Collision, SurfaceHit};
pub(crate) use dip::DipTest;
pub use error::LevelError;
pub(crate) use feature::TouchingPoints;
pub use height_field::HeightField;
pub use hull::Hull;
pub use layers::Layers;
pub use level::Level;
pub use part::Part;
pub use piece::Piece;
pub use shape::Shape;
pub use slot::LevelSlot;
pub use source::{TriangleSink, TriangleSource};
pub use volume::Volume;
pub use zone::ZoneEffect;

use separation::Separation;

pub(crate) use aabb::FAR;
pub(crate) use advance::{Sweep, TimeOfImpact};
pub(crate) use cache::LevelCache;
pub(crate) use chunks::ChunkSet;
pub(crate) use collider::{Collider, Surface};
pub(crate) use convex::Convex;
pub(crate) use hull::{Corners, Polytope};
pub(crate) use proximity::{Proximity, approach};
pub(crate) use region::Region;
pub(crate) use rest::{Obstacle, Supports};
pub(crate) use scenery::{Scenery, fan};
pub(crate) use solid::Solid;
pub(crate) use vantage::Vantage;
pub(crate) use zone::Zone;
