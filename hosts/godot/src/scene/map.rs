//! A level node, baked.

use std::collections::BTreeMap;

use backspin::geometry::Level;
use backspin::math::Digest;
use godot::classes::Engine;
use godot::prelude::*;

use super::bake::Bakery;
use super::tree::walk;
use crate::classes::BackspinBody;

pub struct Map {
    pub level: Level<'static>,
    /// The node of each piece.
    pieces: Vec<Gd<Node3D>>,
    /// A digest of those nodes' paths. Two machines with the same one number their pieces alike, however they round.
    pub layout: u64,
    /// The bodies that stand in the level, by the digests of their paths.
    pub placed: BTreeMap<u64, Gd<BackspinBody>>,
}

impl Map {
    pub fn empty() -> Self {
        Self {
            level: Level::empty(),
            pieces: Vec::new(),
            layout: Digest::new().finish(),
            placed: BTreeMap::new(),
        }
    }

    fn bake(root: &Gd<Node>) -> Result<Self, String> {
        let key = |node: &Gd<Node>| key_of(node, root);
        let (mut bakery, mut placed, mut layout) =
            (Bakery::default(), BTreeMap::new(), Digest::new());
        walk(root.clone(), |node| {
            if let Ok(body) = node.clone().try_cast::<BackspinBody>() {
                for inner in body
                    .find_children_ex("*")
                    .type_("BackspinBody")
                    .owned(false)
                    .done()
                    .iter_shared()
                {
                    godot_warn!(
                        "{}: a BackspinBody below another is not added to the match.",
                        inner.get_path()
                    );
                }
                if !body.bind().is_instance {
                    placed.insert(key(node), body);
                }
                return Ok(false);
            }
            if ["AnimatableBody3D", "RigidBody3D", "CharacterBody3D"]
                .into_iter()
                .any(|it| node.is_class(it))
            {
                godot_warn!(
                    "{}: it is left out of the level, since Godot cannot rewind it.",
                    node.get_path()
                );
                return Ok(false);
            }
            let before = bakery.nodes.len();
            bakery.add(node).map_err(|cause| format!("{}: {cause}", node.get_path()))?;
            if bakery.nodes.len() > before {
                layout.write_u64(key(node)).write_u64(bakery.nodes.len() as u64);
            }
            Ok::<_, String>(true)
        })?;
        Ok(Self { level: bakery.level()?, pieces: bakery.nodes, layout: layout.finish(), placed })
    }

    pub fn node_of(&self, piece: u32) -> Option<Gd<Node3D>> {
        self.pieces.get(piece as usize).filter(|node| node.is_instance_valid()).cloned()
    }
}

/// A digest of the path from `root` to `node`, which is the same on every machine.
fn key_of(node: &Gd<Node>, root: &Gd<Node>) -> u64 {
    let mut key = Digest::new();
    for step in
        std::iter::successors(Some(node.clone()), |it| it.get_parent()).take_while(|it| it != root)
    {
        // Godot names a node that a script leaves unnamed with a number that differs between machines.
        match step.get_name().to_string() {
            name if name.starts_with('@') => key.write_u64(step.get_index() as u64),
            name => key.write_bytes(name.as_bytes()),
        };
    }
    key.finish()
}

/// Bakes a level node again whenever another takes its place.
#[derive(Default)]
pub struct MapLoader {
    /// The node that was last asked for, and the frame in which that was.
    wanted: Option<(Option<InstanceId>, u64)>,
    is_baked: bool,
}

impl MapLoader {
    /// The map of `root`, once. That is a frame after it is first given, since Godot builds CSG at the end of a frame.
    pub fn poll(&mut self, root: Option<&Gd<Node>>) -> Option<Result<Map, String>> {
        let (id, frame) =
            (root.map(Gd::instance_id_unchecked), Engine::singleton().get_process_frames());
        let Some((_, asked_in)) = self.wanted.filter(|&(wanted, _)| wanted == id) else {
            (self.wanted, self.is_baked) = (Some((id, frame)), false);
            return None;
        };
        let is_ready = root.is_none_or(|root| root.is_instance_valid() && root.is_inside_tree());
        if !is_ready {
            self.wanted = Some((id, frame));
        }
        if self.is_baked || !is_ready || frame == asked_in {
            return None;
        }
        self.is_baked = true;
        Some(root.map_or(Ok(Map::empty()), Map::bake))
    }

    /// Whether the node that was last given has been baked.
    pub fn is_current(&self) -> bool {
        self.is_baked
    }
}
