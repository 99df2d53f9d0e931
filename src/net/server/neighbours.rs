//! For each body, the others that may act on it soon.
//!
//! A client can predict a body exactly only together with all that it meets. Each snapshot restarts
//! the prediction, so a group has to stay closed only until the next one arrives.

use crate::game::{Game, Simulation, gap};
use crate::geometry::Aabb;

/// How far a body may stray from its present speed's path before the next snapshot, in metres. It
/// covers a fall from rest for 140 ms.
const SLACK: f32 = 0.1;
/// As many equal balls as can touch one.
const MAX_NEIGHBOURS: usize = 12;

#[derive(Clone)]
pub(super) struct Neighbours {
    indices: heapless::Vec<u32, MAX_NEIGHBOURS, u8>,
    /// It has more than are listed.
    pub(super) is_crowded: bool,
    /// How near another body's margin must come, in metres.
    margin: f32,
}

impl Neighbours {
    pub(super) const NONE: Self =
        Self { indices: heapless::Vec::new(), is_crowded: false, margin: 0.0 };

    pub(super) fn indices(&self) -> impl Iterator<Item = usize> {
        self.indices.iter().map(|&index| index as usize)
    }

    fn add(&mut self, index: usize) {
        let index = index as u32;
        self.is_crowded |= !self.indices.contains(&index) && self.indices.push(index).is_err();
    }
}

/// Lists for each body those that could meet or reach it within `horizon` seconds.
pub(super) fn find_neighbours<G: Game>(
    simulation: &mut Simulation<'_, G>,
    horizon: f32,
    lists: &mut [Neighbours],
) {
    simulation.world.index_spheres();
    let (simulation, world) = (&*simulation, &simulation.world);
    for (index, list) in lists[..world.len()].iter_mut().enumerate() {
        *list = Neighbours { margin: margin(simulation, index, horizon), ..Neighbours::NONE };
    }
    for (index, body) in world.bodies().enumerate() {
        // Twice its own margin, so that of each close pair the one with the wider finds the other.
        let around = Aabb::around_position(
            body.position(),
            body.bounding_radius() + 2.0 * lists[index].margin,
        );
        world.for_each_near(&around, |other| {
            if are_near(simulation, lists, index, other) {
                for (ours, theirs) in [(index, other), (other, index)] {
                    if can_disturb(simulation, theirs, ours) {
                        lists[ours].add(theirs);
                    }
                }
            }
        });
    }
}

/// Whether the list of `subject` would hold `cause`, if it had room.
pub(super) fn may_disturb<G: Game>(
    simulation: &Simulation<'_, G>,
    lists: &[Neighbours],
    cause: usize,
    subject: usize,
) -> bool {
    are_near(simulation, lists, cause, subject) && can_disturb(simulation, cause, subject)
}

fn are_near<G: Game>(
    simulation: &Simulation<'_, G>,
    lists: &[Neighbours],
    a: usize,
    b: usize,
) -> bool {
    let world = &simulation.world;
    a != b && gap(world.body_at(a), world.body_at(b)) < lists[a].margin + lists[b].margin
}

/// How far the body at `index` may get or reach within `horizon` seconds, in metres.
pub(super) fn margin<G: Game>(simulation: &Simulation<'_, G>, index: usize, horizon: f32) -> f32 {
    simulation.reach_at(index) + simulation.world.top_speed(index) * horizon + SLACK
}

/// Riders need their mover, but it needs them only if it senses them or they can trigger it. So two
/// players on one lift do not have to predict each other.
fn can_disturb<G: Game>(simulation: &Simulation<'_, G>, cause: usize, subject: usize) -> bool {
    let body = simulation.world.body_at(subject);
    !body.is_mover()
        || simulation.reach_at(subject) > 0.0
        || (body.has_trigger() && simulation.reach_at(cause) > 0.0)
}
