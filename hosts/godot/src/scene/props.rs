//! The bodies that stand in a client's level, which are shown only while the server says that they are there.

use std::collections::BTreeMap;

use godot::classes::node::ProcessMode;
use godot::prelude::*;

use super::{Map, Outbox};
use crate::classes::BackspinBody;

/// A node, and how the scene had it.
#[derive(Clone)]
struct Prop {
    node: Gd<BackspinBody>,
    transform: Transform3D,
    is_visible: bool,
    process_mode: ProcessMode,
}

/// By their keys in [`Map::placed`].
#[derive(Default)]
pub struct Props(BTreeMap<u64, Prop>);

impl Props {
    /// Takes over the bodies of `map`, and hides them.
    pub fn replace(&mut self, map: &Map, outbox: &mut Outbox) {
        // Even to clone the handle of a freed node is a fault.
        self.0.retain(|_, prop| prop.node.is_instance_valid());
        let earlier: BTreeMap<_, _> =
            self.0.values().map(|it| (it.node.instance_id_unchecked(), it.clone())).collect();
        self.restore(outbox);
        for (&key, node) in &map.placed {
            let prop = earlier.get(&node.instance_id()).cloned().unwrap_or_else(|| Prop {
                node: node.clone(),
                transform: node.get_transform(),
                is_visible: node.is_visible(),
                process_mode: node.get_process_mode(),
            });
            hide(prop.node.clone(), outbox);
            self.0.insert(key, prop);
        }
    }

    pub fn node(&self, key: u64) -> Option<Gd<BackspinBody>> {
        self.living(key).map(|prop| prop.node)
    }

    pub fn show(&self, key: u64, outbox: &mut Outbox) {
        if let Some(Prop { node, is_visible, process_mode, .. }) = self.living(key) {
            switch(node, is_visible, process_mode, outbox);
        }
    }

    fn living(&self, key: u64) -> Option<Prop> {
        self.0.get(&key).filter(|prop| prop.node.is_instance_valid()).cloned()
    }

    /// Leaves each node as it was found, so that the same scene can join or serve another match.
    pub fn restore(&mut self, outbox: &mut Outbox) {
        for mut prop in
            std::mem::take(&mut self.0).into_values().filter(|it| it.node.is_instance_valid())
        {
            prop.node.set_transform(prop.transform);
            switch(prop.node, prop.is_visible, prop.process_mode, outbox);
        }
    }
}

/// It is also taken out of Godot's own physics, and its scripts rest.
pub fn hide(node: Gd<BackspinBody>, outbox: &mut Outbox) {
    switch(node, false, ProcessMode::DISABLED, outbox);
}

fn switch(mut node: Gd<BackspinBody>, is_visible: bool, mode: ProcessMode, outbox: &mut Outbox) {
    outbox.later(move || {
        if node.is_instance_valid() {
            node.set_visible(is_visible);
            node.set_process_mode(mode);
        }
    });
}
