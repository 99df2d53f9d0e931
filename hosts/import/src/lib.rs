//! Turns glTF, GLB and OBJ files into [`backspin`] levels.
//!
//! An [`Importer`] reads a file or its bytes into a [`Model`], which is a list of named [`Mesh`]es in the
//! file's own axes and units. [`Model::level`] makes a level of them all. To set materials or add
//! pieces, pass each [`Mesh::piece`] to [`Level::new`](backspin::geometry::Level::new) yourself.
//!
//! ```
//! use backspin::geometry::Layers;
//! use backspin::math::Vec3;
//! use backspin_import::Importer;
//!
//! let floor = b"v -5 0 -5\nv -5 0 5\nv 5 0 5\nv 5 0 -5\nf 1 2 3 4\n";
//! let level = Importer::new().read(floor)?.level()?;
//! let hit = level.cast_ray(Vec3::new(1.0, 2.0, 0.0), Vec3::new(1.0, -2.0, 0.0), Layers::ALL)?;
//! assert_eq!(hit.unwrap().distance, 2.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A file gives the same bits, and so the same level digest, on every CPU.

#![forbid(unsafe_code)]
#![warn(missing_docs, unreachable_pub)]

mod error;
mod folder;
mod gltf;
mod importer;
mod limits;
mod mesh;
mod model;
mod obj;
mod point;
mod renumber;

pub use error::{ErrorKind, ImportError};
pub use importer::Importer;
pub use mesh::Mesh;
pub use model::Model;

/// Compiles and runs the code in the guide.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Guide;
