//! The level file, which loads with no tree to build. `docs/formats.md` gives the layout.
//!
//! It holds each piece as the level keeps it, the triangles in the order of the tree's leaves, and the shapes of
//! the trees. All is checked as it is read, and every box in a tree is worked out afresh.

mod read;
mod triangles;
mod write;

use serde::{Deserialize, Serialize};

use crate::format::Tag;

const MAGIC: Tag = *b"BSLV";
const VERSION: u16 = 1;
/// The origin, the digest and the counts.
const HEAD: Tag = *b"HEAD";
const PIECES: Tag = *b"PIEC";
const TREES: Tag = *b"TREE";

/// The stored types are made of numbers alone, so that no change to the crate's own types can change the file.
#[derive(Serialize, Deserialize)]
struct Head {
    origin: [f64; 3],
    /// The digest of the pieces, without the origin.
    digest: [u8; 8],
    pieces: u32,
    /// How many leaves the triangles fill.
    leaves: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredSurface {
    restitution: f32,
    friction: f32,
    kick: f32,
    layers: u32,
    belt: Option<[f32; 3]>,
}

/// The order of the variants is part of the format.
#[derive(Serialize, Deserialize)]
enum StoredPiece {
    /// A mesh with no triangles.
    Nothing,
    /// `triangles` counts those with no area, which are not stored.
    Mesh {
        surface: StoredSurface,
        triangles: u32,
        min: [f32; 3],
        max: [f32; 3],
    },
    /// Its palette follows, and its heights and cells are in the bulk.
    Field {
        surface: StoredSurface,
        grid: StoredGrid,
        materials: u8,
        has_cells: bool,
    },
    Plane {
        surface: StoredSurface,
        point: [f32; 3],
        normal: [f32; 3],
    },
    /// `leaf` is its place in the tree of the solids, or in that of the zones if it has an effect. A hull's corners
    /// follow.
    Solid {
        surface: StoredSurface,
        leaf: u32,
        center: [f32; 3],
        axes: [[f32; 3]; 3],
        form: StoredForm,
        effect: Option<StoredEffect>,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct StoredGrid {
    corner: [f32; 3],
    spacing: [f32; 2],
    size: [u32; 2],
    flags: u8,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum StoredForm {
    Sphere { radius: f32 },
    Capsule { radius: f32, half_height: f32 },
    Cuboid { half_extents: [f32; 3] },
    Cylinder { radius: f32, half_height: f32 },
    Hull { corners: u8 },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum StoredEffect {
    None,
    Boost([f32; 3]),
    Mud(f32),
}

/// The checksum of the bulk: the triangles and the fields. CRC-32C would take most of the time of a load.
fn bulk_checksum(bulk: &[u8]) -> [u8; 8] {
    xxhash_rust::xxh64::xxh64(bulk, 0).to_le_bytes()
}
