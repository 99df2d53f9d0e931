//! The nodes that follow a match's bodies.

use std::collections::BTreeMap;

use backspin::math::WorldPose;
use backspin::world::{Body, BodyId};
use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;

use super::definition::thrusters_of;
use crate::classes::{BackspinBody, BackspinThruster, Status};
use crate::convert::{stretch, transform, vec3};
use crate::rules::{Pilot, State};

struct Puppet {
    node: Gd<BackspinBody>,
    /// The scale and any mirror that the node came with.
    stretch: Basis,
    thrusters: Vec<Gd<BackspinThruster>>,
}

/// A script may free any node at any time, so each is checked before it is used.
#[derive(Default)]
pub struct Puppets(BTreeMap<BodyId, Puppet>);

impl Puppets {
    pub fn attach(&mut self, id: BodyId, mut node: Gd<BackspinBody>) {
        // The poses are already blended for each frame.
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        node.bind_mut().status.id = Some(id);
        let frame =
            if node.is_inside_tree() { node.get_global_transform() } else { node.get_transform() };
        let stretch = stretch(frame.basis);
        self.0.insert(id, Puppet { thrusters: thrusters_of(&node), stretch, node });
    }

    pub fn detach(&mut self, id: BodyId) -> Option<Gd<BackspinBody>> {
        let mut node = self.0.remove(&id).map(|it| it.node).filter(Gd::is_instance_valid)?;
        node.bind_mut().status.id = None;
        Some(node)
    }

    pub fn ids(&self) -> Vec<BodyId> {
        self.0.keys().copied().collect()
    }

    /// `None` if the node has been freed, or taken out of the tree.
    pub fn node(&self, id: BodyId) -> Option<Gd<BackspinBody>> {
        self.0
            .get(&id)
            .map(|it| &it.node)
            .filter(|it| it.is_instance_valid() && it.is_inside_tree())
            .cloned()
    }

    /// The body of `node`, if it is one of these.
    pub fn id_of(&self, node: &Gd<BackspinBody>) -> Option<BodyId> {
        let is_it = |id: &BodyId| {
            self.0.get(id).is_some_and(|it| it.node.instance_id_unchecked() == node.instance_id())
        };
        node.bind().status.id.filter(is_it)
    }

    /// Draws a body, `elapsed` seconds after the last time. `body` is missing on a client that does not predict it.
    pub fn draw(
        &mut self,
        id: BodyId,
        pose: WorldPose,
        body: Option<&Body>,
        state: Option<&State>,
        elapsed: f32,
    ) {
        let Some(puppet) = self.0.get_mut(&id).filter(|it| it.node.is_instance_valid()) else {
            return;
        };
        let (node, drawn) = (&mut puppet.node, transform(pose));
        let drawn = Transform3D { basis: drawn.basis * puppet.stretch, ..drawn };
        if !node.is_inside_tree() {
            return node.set_transform(drawn);
        }
        let (before, last_velocity) = (node.get_global_transform(), node.bind().status.velocity);
        if before != drawn {
            node.set_global_transform(drawn);
        }
        let seen_velocity = if elapsed > 0.0 {
            vec3(drawn.origin - before.origin) / elapsed
        } else {
            last_velocity
        };
        let stands = state.and_then(|state| state.pilot.stands());
        node.bind_mut().status = Status {
            id: Some(id),
            velocity: body.map_or(seen_velocity, Body::velocity),
            is_grounded: stands.unwrap_or(body.is_some_and(|body| body.ground().is_some())),
            state: state.cloned(),
        };
        if let Some(Pilot::Ship(throttles)) = state.map(|state| &state.pilot) {
            for (thruster, &throttle) in puppet.thrusters.iter_mut().zip(throttles) {
                if thruster.is_instance_valid() {
                    thruster.bind_mut().throttle = f32::from(throttle) / 127.0;
                }
            }
        }
    }
}
