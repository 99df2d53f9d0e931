//! Where the nodes of a scene are.

use super::document::{Document, Node, item};
use super::transform::Transform;
use crate::error::ErrorKind::Invalid;
use crate::error::{ImportError, Result, quoted};

pub(super) struct Hierarchy {
    /// The scene's nodes in the file's order, each before its children.
    pub(super) order: Vec<usize>,
    /// For every node of the file, its transform to the world if it is in the scene.
    transforms: Vec<Option<Transform>>,
}

impl Hierarchy {
    pub(super) fn of(document: &Document, roots: &[usize]) -> Result<Self> {
        let mut hierarchy =
            Self { order: Vec::new(), transforms: vec![None; document.nodes.len()] };
        // A chain of nodes may be longer than the call stack allows.
        let mut waiting: Vec<_> = roots.iter().rev().map(|&root| (root, None)).collect();
        while let Some((index, parent)) = waiting.pop() {
            let node = item(&document.nodes, "node", index)?;
            let place = |error: ImportError| error.at(describe(document, index));
            if hierarchy.transforms[index].is_some() {
                let cause = "it is part of a cycle, or has two parents";
                return Err(place(Invalid.because(cause)));
            }
            let outer = parent.map_or(Ok(Transform::IDENTITY), |node| hierarchy.transform(node))?;
            hierarchy.transforms[index] = Some(outer.after(&local_transform(node).map_err(place)?));
            hierarchy.order.push(index);
            waiting.extend(node.children.iter().rev().map(|&child| (child, Some(index))));
        }
        Ok(hierarchy)
    }

    pub(super) fn transform(&self, node: usize) -> Result<Transform> {
        let transform = self.transforms.get(node).copied().flatten();
        transform.ok_or_else(|| Invalid.because(format!("node {node} is not in the scene")))
    }
}

fn local_transform(node: &Node) -> Result<Transform> {
    match (node.matrix, node.translation, node.rotation, node.scale) {
        (None, _, Some([0.0, 0.0, 0.0, 0.0]), _) => {
            Err(Invalid.because("its rotation is all zeros"))
        }
        (None, translation, rotation, scale) => {
            Ok(Transform::from_parts(translation, rotation, scale))
        }
        // A matrix that was written row by row has its translation here.
        (Some(matrix), ..) if [3, 7, 11].iter().any(|&at| matrix[at].abs() > 1e-4) => {
            Err(Invalid.because("its matrix is not affine, or is not in column order"))
        }
        (Some(matrix), None, None, None) => Ok(Transform::from_matrix(matrix)),
        _ => Err(Invalid.because("it has both a matrix and a translation, rotation or scale")),
    }
}

/// What a message calls a node.
pub(super) fn describe(document: &Document, node: usize) -> String {
    match &*document.nodes[node].name {
        "" => format!("node {node}"),
        name => format!("node {node} ({})", quoted(name)),
    }
}
