//! One named surface of a model.

use std::sync::Arc;

use backspin::geometry::Piece;
use backspin::math::{Position, Vec3};

use crate::point::area_vector;

/// Triangles with one name and one material, at their place in the model.
///
/// In glTF it is one primitive of one node, with all of that node's GPU instances. In OBJ it is the faces
/// from one `o`, `g` or `usemtl` statement to the next.
#[derive(Clone, Debug)]
pub struct Mesh {
    label: Label,
    positions: Vec<Position>,
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

/// Shared, since a file can give one long name to many meshes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    pub(crate) name: Arc<str>,
    pub(crate) material: Arc<str>,
}

impl Mesh {
    /// Leaves out the triangles that have no area, and gives `None` if that is all of them.
    pub(crate) fn new(
        label: Label,
        positions: Vec<Position>,
        mut triangles: Vec<[u32; 3]>,
    ) -> Option<Self> {
        let point = |corner: u32| positions[corner as usize].to_array();
        triangles.retain(|corners| area_vector(corners.map(point)) != [0.0; 3]);
        let vertices = positions.iter().map(|position| position.to_vec3()).collect();
        (!triangles.is_empty()).then_some(Self { label, positions, vertices, triangles })
    }

    /// The name of its glTF node or else of that node's mesh, or of its OBJ object or group. It may be
    /// empty, and need not be unique.
    pub fn name(&self) -> &str {
        &self.label.name
    }

    /// The name of its material in the file, which may be empty.
    pub fn material_name(&self) -> &str {
        &self.label.material
    }

    /// Its vertices at full precision, with every transform applied.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// The [positions](Self::positions) rounded to `f32`, as a level holds them.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Indices of vertices, anticlockwise as seen from the front, even under a node that mirrors.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The mesh as a piece of a level, with the default material.
    pub fn piece(&self) -> Piece<'_> {
        Piece::mesh(&self.vertices, &self.triangles)
    }

    pub(crate) fn map_positions(&mut self, change: &impl Fn(Position) -> Position) {
        for (position, vertex) in self.positions.iter_mut().zip(&mut self.vertices) {
            *position = change(*position);
            *vertex = position.to_vec3();
        }
    }
}
