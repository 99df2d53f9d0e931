//! Groups of bodies that may touch each other soon.
//!
//! A client can predict a body exactly only together with all that it meets. Each snapshot restarts
//! the prediction, so a group has to stay closed only until the next one arrives.

use crate::game::{Game, Simulation, gap};
use crate::geometry::Aabb;

/// How far a body may stray from its present speed's path before the next snapshot, in metres. It
/// covers a fall from rest for 140 ms.
const SLACK: f32 = 0.1;

/// One body's node in a disjoint-set forest.
#[derive(Clone, Copy)]
pub(super) struct Island {
    pub(super) parent: usize,
    /// How near another body's margin must come to join this one, in metres.
    margin: f32,
    /// In a root, the number of bodies on the island.
    pub(super) members: usize,
}

impl Island {
    pub(super) const EMPTY: Self = Self { parent: 0, margin: 0.0, members: 0 };
}

/// Joins the bodies that could meet or reach each other within `horizon` seconds. Afterwards each
/// node's parent is its root.
pub(super) fn find_islands<G: Game>(
    simulation: &mut Simulation<'_, G>,
    horizon: f32,
    nodes: &mut [Island],
) {
    simulation.world.refresh_index();
    let world = &simulation.world;
    let nodes = &mut nodes[..world.len()];
    for (index, node) in nodes.iter_mut().enumerate() {
        let margin = margin(simulation, index, horizon);
        *node = Island { parent: index, margin, members: 1 };
    }
    for (index, body) in world.bodies().enumerate() {
        // Twice its own margin, so that of each close pair the one with the wider finds the other.
        let around =
            Aabb::around(body.position(), body.bounding_radius() + 2.0 * nodes[index].margin);
        world.for_each_near(&around, |other| {
            if gap(body, world.body_at(other)) < nodes[index].margin + nodes[other].margin {
                join(nodes, index, other);
            }
        });
    }
    for index in 0..nodes.len() {
        nodes[index].parent = root(nodes, index);
    }
}

/// How far the body at `index` may get or reach within `horizon` seconds, in metres.
pub(super) fn margin<G: Game>(simulation: &Simulation<'_, G>, index: usize, horizon: f32) -> f32 {
    let speed = simulation.world.body_at(index).velocity().length();
    simulation.reach_at(index) + speed * horizon + SLACK
}

/// The smaller tree goes under the larger, which keeps every path logarithmic.
fn join(nodes: &mut [Island], a: usize, b: usize) {
    let (a, b) = (root(nodes, a), root(nodes, b));
    if a != b {
        let (small, large) = if nodes[a].members < nodes[b].members { (a, b) } else { (b, a) };
        nodes[small].parent = large;
        nodes[large].members += nodes[small].members;
    }
}

fn root(nodes: &[Island], mut index: usize) -> usize {
    while nodes[index].parent != index {
        index = nodes[index].parent;
    }
    index
}
