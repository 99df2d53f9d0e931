//! Morph targets and skins, in the pose that the file has before any animation.

use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked::Valid;

use super::accessor::Accessor;
use super::document::item;
use super::hierarchy::Hierarchy;
use super::source::Source;
use super::surface::Patch;
use super::transform::Transform;
use crate::error::ErrorKind::Invalid;
use crate::error::Result;
use crate::point::add_scaled;

/// Adds each target's displacements by its weight.
pub(super) fn morph(
    source: &Source,
    primitive: &Primitive,
    weights: &[f32],
    patch: &mut Patch,
) -> Result<()> {
    let targets = primitive.targets.iter().flatten().zip(weights);
    source.spend(1, primitive.targets.as_ref().map_or(0, Vec::len))?;
    let active = targets.filter(|(_, weight)| **weight != 0.0);
    source.spend(active.clone().count(), patch.points.len())?;
    for (target, &weight) in active {
        let Some(id) = target.positions else { continue };
        let displacements = Accessor::open_with_count(source, id, patch.attribute_count)?;
        for (point, &element) in patch.points.iter_mut().zip(&patch.elements) {
            *point = add_scaled(*point, displacements.get(element), weight.into());
        }
    }
    Ok(())
}

/// For each joint, the transform from the mesh to the world.
pub(super) struct Skin(Vec<Transform>);

impl Skin {
    pub(super) fn posed(source: &Source, hierarchy: &Hierarchy, index: usize) -> Result<Self> {
        let skin = item(&source.document.skins, "skin", index)?;
        source.spend(skin.joints.len(), 16)?;
        let binds = skin.inverse_bind_matrices.map(|id| Accessor::open(source, id)).transpose()?;
        if binds.as_ref().is_some_and(|binds| binds.count < skin.joints.len()) {
            let cause = format!("skin {index} has fewer inverse bind matrices than joints");
            return Err(Invalid.because(cause));
        }
        let mut joints = Vec::new();
        for (joint, node) in skin.joints.iter().enumerate() {
            let pose = hierarchy.transform(node.value());
            let pose = pose.map_err(|error| error.at(format_args!("skin {index}")))?;
            let bind = binds.as_ref().map(|binds| Transform::from_matrix(binds.get(joint)));
            joints.push(pose.after(&bind.unwrap_or(Transform::IDENTITY)));
        }
        Ok(Self(joints))
    }

    /// Moves each point to the weighted mean of where its joints put it in the world.
    pub(super) fn apply(
        &self,
        source: &Source,
        primitive: &Primitive,
        patch: &mut Patch,
    ) -> Result<()> {
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let sets = (0..).map_while(|set| {
            attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set)))
        });
        source.spend(4 * sets.clone().count(), patch.points.len())?;
        let mut sums = vec![([0.0; 3], 0.0); patch.points.len()];
        for (joints, weights) in sets {
            let joints = Accessor::<4>::open_with_count(source, joints, patch.attribute_count)?;
            let weights = Accessor::<4>::open_with_count(source, weights, patch.attribute_count)?;
            if !joints.holds_indices() {
                return Err(
                    Invalid.because("the joints of a skinned vertex must be unsigned integers")
                );
            }
            for (((sum, total), &point), &element) in
                sums.iter_mut().zip(&patch.points).zip(&patch.elements)
            {
                let influences = joints.get(element).into_iter().zip(weights.get(element));
                for (joint, weight) in influences.filter(|&(_, weight)| weight != 0.0) {
                    let moved = item(&self.0, "skin joint", joint as usize)?.apply(point);
                    (*sum, *total) = (add_scaled(*sum, moved, weight), *total + weight);
                }
            }
        }
        for (point, (sum, total)) in patch.points.iter_mut().zip(sums) {
            if total == 0.0 {
                return Err(Invalid.because("a skinned vertex has no joint with a weight"));
            }
            *point = sum.map(|value| value / total);
        }
        Ok(())
    }
}
