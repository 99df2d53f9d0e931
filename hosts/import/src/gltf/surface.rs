//! The primitives that are made of triangles.

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;

use super::accessor::{Accessor, AccessorId, count_of};
use super::document::Document;
use super::source::Source;
use crate::error::ErrorKind::Invalid;
use crate::error::Result;
use crate::point::Point;
use crate::renumber::Renumberer;

/// A primitive of triangles, as the JSON declares it.
pub(super) struct Surface<'a> {
    pub(super) primitive: &'a Primitive,
    pub(super) triangles: usize,
    positions: AccessorId,
    /// Where the corners of the nth triangle are in the primitive's sequence of vertices.
    corners: fn(usize) -> [usize; 3],
}

/// A surface's triangles and the vertices that they use, in the mesh's own frame.
pub(super) struct Patch {
    pub(super) points: Vec<Point>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// For each point, its element in the primitive's attributes.
    pub(super) elements: Vec<usize>,
    /// How many elements each attribute has.
    pub(super) attribute_count: usize,
}

impl<'a> Surface<'a> {
    /// `None` for points, lines, and a primitive with nothing to draw. It reads no buffer.
    pub(super) fn of(document: &Document, primitive: &'a Primitive) -> Result<Option<Self>> {
        let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else {
            return Ok(None);
        };
        let Valid(mode) = primitive.mode else {
            return Err(Invalid.because("a primitive's mode is not one of glTF's"));
        };
        let count = count_of(document, primitive.indices.unwrap_or(positions))?;
        let (triangles, corners): (_, fn(usize) -> _) = match mode {
            Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => return Ok(None),
            Mode::Triangles if count % 3 != 0 => {
                let cause = format!("{count} corners do not make a whole number of triangles");
                return Err(Invalid.because(cause));
            }
            Mode::Triangles => (count / 3, |n| [3 * n, 3 * n + 1, 3 * n + 2]),
            Mode::TriangleStrip => (count.saturating_sub(2), |n| [n, n + 1 + n % 2, n + 2 - n % 2]),
            Mode::TriangleFan => (count.saturating_sub(2), |n| [n + 1, n + 2, 0]),
        };
        Ok((triangles > 0).then_some(Self { primitive, triangles, positions, corners }))
    }

    pub(super) fn read(&self, source: &Source, renumberer: &mut Renumberer) -> Result<Patch> {
        let positions = Accessor::<3>::open(source, self.positions)?;
        if !positions.has_data() {
            return Err(source.lacks_data(format!("accessor {}", self.positions)));
        }
        let indices = self.primitive.indices.map(|id| open_indices(source, id)).transpose()?;
        let vertex = |at| indices.as_ref().map_or(at as u32, |indices| indices.get(at)[0] as u32);
        let mut triangles: Vec<_> =
            (0..self.triangles).map(|n| (self.corners)(n).map(vertex)).collect();

        let count = positions.count;
        if let Some(index) = triangles.as_flattened().iter().find(|&&index| index as usize >= count)
        {
            let cause = format!("a triangle uses vertex {index}, but its primitive has {count}");
            return Err(Invalid.because(cause));
        }
        let elements = renumberer.renumber(&mut triangles);
        let points = elements.iter().map(|&element| positions.get(element)).collect();
        Ok(Patch { points, triangles, elements, attribute_count: count })
    }
}

fn open_indices<'a>(source: &'a Source, id: AccessorId) -> Result<Accessor<'a, 1>> {
    let indices = Accessor::open(source, id)?;
    if !indices.has_data() {
        return Err(source.lacks_data(format!("accessor {id}")));
    }
    if !indices.holds_indices() {
        return Err(Invalid.because(format!("accessor {id}: indices must be unsigned integers")));
    }
    Ok(indices)
}
