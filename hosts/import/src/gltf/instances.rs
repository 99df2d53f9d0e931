//! The copies of a node's mesh that `EXT_mesh_gpu_instancing` asks for. Without it there is one.

use super::accessor::{Accessor, count_of};
use super::document::{Document, Node};
use super::source::Source;
use super::transform::Transform;
use crate::error::Result;

pub(super) struct Instances<'a> {
    pub(super) count: usize,
    translations: Option<Accessor<'a, 3>>,
    rotations: Option<Accessor<'a, 4>>,
    scales: Option<Accessor<'a, 3>>,
}

impl<'a> Instances<'a> {
    /// Reads no buffer.
    pub(super) fn count(document: &Document, node: &Node) -> Result<usize> {
        let any = node.extensions.instancing.as_ref().and_then(|it| it.attributes.values().next());
        any.map_or(Ok(1), |&accessor| count_of(document, accessor))
    }

    pub(super) fn of(source: &'a Source, node: &Node) -> Result<Self> {
        let count = Self::count(source.document, node)?;
        Ok(Self {
            count,
            translations: attribute(source, node, "TRANSLATION", count)?,
            rotations: attribute(source, node, "ROTATION", count)?,
            scales: attribute(source, node, "SCALE", count)?,
        })
    }

    /// From each instance to its node.
    pub(super) fn transforms(&self) -> impl Iterator<Item = Transform> {
        (0..self.count).map(|index| {
            Transform::from_parts(
                self.translations.as_ref().map(|all| all.get(index)),
                self.rotations.as_ref().map(|all| all.get(index)),
                self.scales.as_ref().map(|all| all.get(index)),
            )
        })
    }
}

fn attribute<'a, const N: usize>(
    source: &'a Source,
    node: &Node,
    name: &str,
    count: usize,
) -> Result<Option<Accessor<'a, N>>> {
    let id = node.extensions.instancing.as_ref().and_then(|it| it.attributes.get(name));
    id.map(|&id| Accessor::open_with_count(source, id, count)).transpose()
}
