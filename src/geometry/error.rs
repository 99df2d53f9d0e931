//! What can be wrong with the description of a level.

use core::fmt;

use super::bvh::MAX_COLLIDERS;
use super::height_field::MAX_HEIGHTS;
use crate::{FormatError, InvalidValue};

/// Why a level could not be built, loaded or saved. Pieces, triangles and vertices are counted from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LevelError {
    /// A piece's size, pose, normal or material is out of range.
    InvalidPiece {
        /// Which piece.
        piece: usize,
        /// Which value.
        cause: InvalidValue,
    },
    /// A triangle uses a vertex that is not finite, or is over 1e6 m from the origin on some axis.
    InvalidVertex {
        /// Which piece.
        piece: usize,
        /// Which vertex.
        vertex: u32,
    },
    /// A triangle names a vertex past the end of its mesh's vertices.
    MissingVertex {
        /// Which piece.
        piece: usize,
        /// Which triangle.
        triangle: usize,
        /// The index that it gave.
        vertex: u32,
    },
    /// There are over 2²⁴ triangles and shapes, 2²⁴ pieces or 2²⁷ heights.
    TooLarge,
    /// Too few slots were given, or the allocator had no room.
    NoRoom {
        /// How many slots the level takes.
        needed: usize,
    },
    /// An origin or a manifest is out of range, or the level is a view that cannot be used so.
    Invalid(InvalidValue),
    /// The file is damaged, or is not a level's.
    Format(FormatError),
    /// The buffer cannot hold the level's file.
    BufferTooShort {
        /// The length that it needs, in bytes.
        needed: usize,
    },
    /// A chunk has other pieces or another origin than its entry in the manifest, or there is no such entry.
    WrongChunk {
        /// Where it was to be loaded.
        index: usize,
    },
}

impl From<InvalidValue> for LevelError {
    fn from(cause: InvalidValue) -> Self {
        Self::Invalid(cause)
    }
}

impl From<FormatError> for LevelError {
    fn from(cause: FormatError) -> Self {
        Self::Format(cause)
    }
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidPiece { piece, cause } => write!(f, "piece {piece}: {cause}"),
            Self::InvalidVertex { piece, vertex } => {
                write!(f, "piece {piece}: vertex {vertex} must be finite and within 1e6 m")
            }
            Self::MissingVertex { piece, triangle, vertex } => {
                write!(
                    f,
                    "piece {piece}: triangle {triangle} uses vertex {vertex}, which is missing"
                )
            }
            Self::TooLarge => {
                write!(
                    f,
                    "a level holds at most {MAX_COLLIDERS} triangles and shapes, and {MAX_HEIGHTS} heights"
                )
            }
            Self::NoRoom { needed } => write!(f, "no room for the level's {needed} slots"),
            Self::Invalid(cause) => cause.fmt(f),
            Self::Format(cause) => write!(f, "cannot read the level: {cause}"),
            Self::BufferTooShort { needed } => write!(f, "the buffer needs {needed} bytes"),
            Self::WrongChunk { index } => write!(f, "this is not chunk {index} of the manifest"),
        }
    }
}

impl core::error::Error for LevelError {}
