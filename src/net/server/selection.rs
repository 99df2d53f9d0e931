//! The choice of the bodies that a peer predicts.

use super::islands::{Island, margin};
use super::view::Rank;
use crate::game::{Game, Simulation, gap};
use crate::math::{clamp, max};
use crate::net::record::{MAX_RECORD_LEN, write_record};
use crate::net::snapshot::{CAPACITY, CODED_CAPACITY, Cost, MAX_PREDICTED, Snapshot};
use crate::net::wire::Writer;

/// Only this many of the nearest bodies are considered.
const CANDIDATES: usize = 32;
/// Bystanders fill a datagram only to here, which leaves a third of it for poses and messages.
const BYSTANDER_CAPACITY: usize = 760;
/// How far two bodies are taken to steer off their courses within a lead, in metres.
const SWERVE: f32 = 0.5;

/// What the choice depends on, for one peer at one tick.
pub(super) struct Selection<'s, 'a, G: Game> {
    pub(super) simulation: &'s Simulation<'a, G>,
    pub(super) islands: &'s [Island],
    pub(super) baseline: Option<&'s Snapshot>,
    /// The index of the peer's body.
    pub(super) own: Option<usize>,
    /// How far ahead the peer predicts, in seconds.
    pub(super) lead: f32,
}

impl<G: Game> Selection<'_, '_, G> {
    /// The indices, in rising order, of bodies that fit a snapshot of which `spent` is used.
    ///
    /// Islands are taken whole, nearest first. One that does not fit is left out, since its edge
    /// would be mispredicted. The exception is a body that the peer's own is about to meet: there,
    /// a cut is better than passing through it.
    pub(super) fn choose(
        &self,
        nearest_first: &[Rank],
        mut spent: Cost,
    ) -> heapless::Vec<usize, MAX_PREDICTED> {
        let known = nearest_first.iter().filter(|rank| rank.is_known).take(CANDIDATES);
        let candidates: heapless::Vec<(usize, Cost), CANDIDATES> =
            known.map(|rank| (rank.index, self.cost_of(rank.index))).collect();

        let mut chosen = heapless::Vec::<usize, MAX_PREDICTED>::new();
        // What concerns the peer goes first, so that no bystander takes its room.
        for (is_concern, coded_limit) in [(true, CODED_CAPACITY), (false, BYSTANDER_CAPACITY)] {
            let fits = |total: Cost| total.stored <= CAPACITY && total.coded <= coded_limit;
            for &(index, cost) in &candidates {
                if chosen.contains(&index) || self.concerns_own(index) != is_concern {
                    continue;
                }
                let root = self.islands[index].parent;
                let island =
                    candidates.iter().filter(|(other, _)| self.islands[*other].parent == root);
                let with_island = island.clone().fold(spent, |total, (_, cost)| total.plus(*cost));
                let members = self.islands[root].members;
                let is_whole =
                    island.clone().filter(|(other, _)| !chosen.contains(other)).count() == members;
                if is_whole && fits(with_island) && chosen.len() + members <= MAX_PREDICTED {
                    chosen.extend(island.map(|&(member, _)| member));
                    spent = with_island;
                } else if is_concern
                    && self.is_in_the_way(index)
                    && fits(spent.plus(cost))
                    && chosen.push(index).is_ok()
                {
                    spent = spent.plus(cost);
                }
            }
        }
        chosen.sort_unstable();
        chosen
    }

    /// Whether a body is on the island of the peer's own, or could meet it within the lead.
    fn concerns_own(&self, index: usize) -> bool {
        let world = &self.simulation.world;
        let margin = |index| margin(self.simulation, index, self.lead);
        self.own.is_some_and(|own| {
            self.islands[own].parent == self.islands[index].parent
                || gap(world.body_at(own), world.body_at(index)) < margin(own) + margin(index)
        })
    }

    /// Whether a body is on the island of the peer's own, or will come near it within the lead if
    /// both keep their velocities.
    fn is_in_the_way(&self, index: usize) -> bool {
        self.own.is_some_and(|own| {
            let [ours, theirs] = [own, index].map(|index| self.simulation.world.body_at(index));
            let offset = theirs.position() - ours.position();
            let drift = theirs.velocity() - ours.velocity();
            // With no drift this is NaN, which `clamp` makes zero.
            let nearest_at = clamp(-offset.dot(drift) / drift.length_squared(), 0.0, self.lead);
            let closing = offset.length() - (offset + drift * nearest_at).length();
            let reach = max(self.simulation.reach_at(own), self.simulation.reach_at(index));
            self.islands[own].parent == self.islands[index].parent
                || gap(ours, theirs) - closing < reach + SWERVE
        })
    }

    fn cost_of(&self, index: usize) -> Cost {
        let mut record = [0; MAX_RECORD_LEN];
        let mut out = Writer::new(&mut record);
        let old = Snapshot::old_record(self.baseline, self.simulation.world.body_at(index).id());
        match write_record(self.simulation, index, &mut out) {
            Ok(()) => Cost::of(out.written(), old),
            // Only a type that serialises differently each time gets here. It is never chosen.
            Err(_) => Cost { stored: CAPACITY + 1, coded: 0 },
        }
    }
}
