//! Walking the scene tree.

use godot::classes::{CollisionObject3D, Shape3D};
use godot::prelude::*;

/// Visits `root` and all below it in tree order, but nothing below a node for which `visit` gives false.
pub fn walk<E>(
    root: Gd<Node>,
    mut visit: impl FnMut(&Gd<Node>) -> Result<bool, E>,
) -> Result<(), E> {
    let mut stack = vec![root];
    while let Some(node) = stack.pop() {
        if !node.is_queued_for_deletion() && visit(&node)? {
            let children: Vec<_> = node.get_children().iter_shared().collect();
            stack.extend(children.into_iter().rev());
        }
    }
    Ok(())
}

/// Each enabled shape of `object`, with its transform from `object`. Those of a `CollisionPolygon3D` are among them.
pub fn shapes_of(object: &Gd<CollisionObject3D>) -> Vec<(Gd<Shape3D>, Transform3D)> {
    let owners = object.clone().get_shape_owners().to_vec();
    let owners =
        owners.into_iter().map(|it| it as u32).filter(|&it| !object.is_shape_owner_disabled(it));
    let shapes_of_owner = |owner| {
        let transform = object.shape_owner_get_transform(owner);
        let indices = 0..object.shape_owner_get_shape_count(owner);
        indices
            .filter_map(move |index| Some((object.shape_owner_get_shape(owner, index)?, transform)))
    };
    owners.flat_map(shapes_of_owner).collect()
}
