//! The choice of the bodies that a peer predicts.

use super::neighbours::{Neighbours, margin, may_disturb};
use super::touched::{TOUCH, are_in_contact};
use super::view::Rank;
use crate::game::{Game, Simulation, gap};
use crate::geometry::Aabb;
use crate::interest::Interest;
use crate::math::{clamp, max};
use crate::net::record::{MAX_RECORD_LEN, write_record};
use crate::net::snapshot::{CAPACITY, CODED_CAPACITY, Cost, MAX_PREDICTED, Snapshot};
use crate::net::wire::{NoRoom, Writer};
use crate::world::{Body, BodyId};

/// Only this many of the nearest bodies are considered: one for each bit of a [`Set`].
pub(super) const CANDIDATES: usize = 32;
/// Bystanders fill a datagram only to here, which leaves a third of it for seen bodies and messages.
const BYSTANDER_CAPACITY: usize = 760;
/// The bytes that a datagram's headers and streams, and each seen body in it, are taken to need.
const OVERHEAD: usize = 112;
const SEEN_BODY_LEN: usize = 16;
/// How far two bodies are taken to steer off their courses within a lead, in metres.
const SWERVE: f32 = 0.5;

/// Some of the candidates, by their places in order of distance.
type Set = u32;

/// What the choice depends on, for one peer at one tick.
pub(super) struct Selection<'s, 'a, G: Game> {
    pub(super) simulation: &'s Simulation<'a, G>,
    pub(super) neighbours: &'s [Neighbours],
    pub(super) interest: &'s Interest<'a>,
    pub(super) peer: usize,
    pub(super) baseline: Option<&'s Snapshot>,
    /// Known bodies, nearest first, so the peer's own leads.
    pub(super) candidates: &'s [Rank],
    /// The index of the peer's body.
    pub(super) own: Option<usize>,
    /// How far ahead the peer predicts, in seconds.
    pub(super) lead: f32,
    /// How near a bystander must be, in metres.
    pub(super) range: f32,
    /// The bytes of the budget for this snapshot.
    pub(super) allowance: usize,
    /// How many bodies the peer knows, and how many part slots it has.
    pub(super) known: usize,
    pub(super) part_limit: usize,
}

/// Which candidates may act on which.
struct Ties {
    needs: [Set; CANDIDATES],
    /// Those on which a body that is no candidate may act.
    exposed: Set,
}

impl Ties {
    /// A candidate and all that it needs, directly or through others.
    fn island(&self, place: usize) -> Set {
        let (mut island, mut fresh) = (0, 1 << place);
        while fresh != 0 {
            island |= fresh;
            fresh = places(fresh).fold(0, |all, place| all | self.needs[place]) & !island;
        }
        island
    }
}

/// What has been chosen so far.
#[derive(Clone, Copy)]
struct Load {
    bodies: Set,
    cost: Cost,
    parts: usize,
}

impl<G: Game> Selection<'_, '_, G> {
    /// Adds the chosen bodies to `snapshot`, which holds the shared data. Returns the part slots that
    /// the client would need for a body in its way that was left out for lack of them, or zero.
    ///
    /// Islands are taken whole, nearest first. One that does not fit is left out, since its edge
    /// would be mispredicted. The exception is a body that the peer's own is about to meet: there,
    /// a cut is better than passing through it.
    pub(super) fn fill(&self, snapshot: &mut Snapshot) -> Result<usize, NoRoom> {
        let ties = self.ties();
        let has_own = self.own.is_some() && self.candidates.first().map(|it| it.index) == self.own;
        let own_island = if has_own { ties.island(0) } else { 0 };
        let shared = self.baseline.map_or(&[][..], Snapshot::shared);
        let cost = Cost::of(Default::default(), snapshot.shared(), shared);
        let (mut load, mut parts_needed) = (Load { bodies: 0, cost, parts: 0 }, 0);
        let mut costs = [None; CANDIDATES];
        let mut cost_of = |place: usize| *costs[place].get_or_insert_with(|| self.cost_of(place));

        // What concerns the peer goes first, so that no bystander takes its room.
        for (is_concern, limit) in [true, false].into_iter().zip(self.byte_limits(own_island)) {
            for (place, rank) in self.candidates.iter().enumerate() {
                let is_on_own_island = own_island >> place & 1 == 1;
                if load.bodies >> place & 1 == 1
                    || (is_on_own_island || self.could_meet_own(rank.index)) != is_concern
                    || (!is_concern && rank.distance > self.range)
                {
                    continue;
                }
                let island = ties.island(place);
                if island & ties.exposed == 0 {
                    let new = places(island & !load.bodies);
                    let whole = new.fold(load, |load, it| self.plus(load, it, cost_of(it)));
                    if self.fits(&whole, limit) {
                        load = whole;
                        continue;
                    }
                }
                if is_concern && (is_on_own_island || self.is_in_the_way(rank.index)) {
                    let alone = self.plus(load, place, cost_of(place));
                    // The peer's own body goes whatever the budget.
                    if self.fits(&alone, if has_own && place == 0 { CODED_CAPACITY } else { limit })
                    {
                        load = alone;
                    } else if alone.parts > self.part_limit {
                        parts_needed = parts_needed.max(alone.parts);
                    }
                }
            }
        }
        self.write(load.bodies, snapshot).map(|()| parts_needed)
    }

    /// The bytes on the wire for what concerns the peer, and for that with bystanders. Both get two
    /// thirds of the budget. The first also gets what the other known bodies could not use anyway.
    fn byte_limits(&self, own_island: Set) -> [usize; 2] {
        let share = self.allowance * 2 / 3;
        let others = self.known.saturating_sub(own_island.count_ones() as usize);
        let spare = self.allowance.saturating_sub(OVERHEAD + others * SEEN_BODY_LEN);
        [share.max(spare).min(CODED_CAPACITY), share.min(BYSTANDER_CAPACITY)]
    }

    fn write(&self, chosen: Set, snapshot: &mut Snapshot) -> Result<(), NoRoom> {
        let mut in_order: heapless::Vec<usize, CANDIDATES> = places(chosen).collect();
        in_order.sort_unstable_by_key(|&place| self.candidates[place].index);
        for place in in_order {
            let (index, body) = (self.candidates[place].index, self.body(place));
            snapshot
                .push(body.id(), |out| write_record(self.simulation, index, body.state(), out))?;
        }
        Ok(())
    }

    fn ties(&self) -> Ties {
        let mut ties = Ties { needs: [0; CANDIDATES], exposed: 0 };
        for (place, rank) in self.candidates.iter().enumerate() {
            let tie = |other: usize| match self.candidates.iter().position(|it| it.index == other) {
                Some(needed) => ties.needs[place] |= 1 << needed,
                None => ties.exposed |= Set::from(!self.is_secret(other, rank.index)) << place,
            };
            match &self.neighbours[rank.index] {
                list if list.is_crowded => self.for_each_unlisted(rank.index, tie),
                list => list.indices().for_each(tie),
            }
        }
        ties
    }

    /// Visits the neighbours of a body that has too many to list, or at least all that are no secret.
    /// Hidden bodies may be what fills its list, so that must decide nothing.
    fn for_each_unlisted(&self, index: usize, mut visit: impl FnMut(usize)) {
        let (world, pusher) = (&self.simulation.world, self.simulation.actor(index).pushed_by);
        let mut offer = |other: usize| {
            if may_disturb(self.simulation, self.neighbours, other, index) {
                visit(other);
            }
        };
        let known = self.interest.visible(self.peer).map(BodyId).chain(pusher);
        known.filter_map(|id| world.index_of(id)).for_each(&mut offer);
        let body = world.body_at(index);
        world.for_each_near(
            &Aabb::around_position(body.position(), body.bounding_radius() + TOUCH),
            offer,
        );
    }

    /// Whether the body at `index` must have no effect on the choice, though it is near `beside`.
    /// Dropping that from the predicted set would give it away.
    fn is_secret(&self, index: usize, beside: usize) -> bool {
        let id = self.simulation.world.body_at(index).id();
        !self.interest.is_visible(self.peer, id.0)
            && !are_in_contact(self.simulation, index, beside)
            && self.simulation.actor(beside).pushed_by != Some(id)
    }

    fn plus(&self, load: Load, place: usize, cost: Cost) -> Load {
        let parts = load.parts + self.simulation.actor(self.candidates[place].index).claim;
        Load { bodies: load.bodies | 1 << place, cost: load.cost.plus(cost), parts }
    }

    fn fits(&self, load: &Load, byte_limit: usize) -> bool {
        load.bodies.count_ones() as usize <= MAX_PREDICTED
            && load.cost.stored <= CAPACITY
            && load.cost.coded <= byte_limit
            && load.parts <= self.part_limit
    }

    /// Whether a body could meet the peer's own within the lead.
    fn could_meet_own(&self, index: usize) -> bool {
        let world = &self.simulation.world;
        let margin = |index| margin(self.simulation, index, self.lead);
        self.own.is_some_and(|own| {
            let [ours, theirs] = [own, index].map(|index| world.body_at(index));
            gap(ours, theirs) < margin(own) + margin(index) + SWERVE
        })
    }

    /// Whether a body is a mover, or will come near the peer's own within the lead if both keep
    /// their velocities.
    fn is_in_the_way(&self, index: usize) -> bool {
        self.own.is_some_and(|own| {
            let [ours, theirs] = [own, index].map(|index| self.simulation.world.body_at(index));
            let offset = theirs.position() - ours.position();
            let drift = theirs.velocity() - ours.velocity();
            // With no drift this is NaN, which `clamp` makes zero.
            let nearest_at = clamp(-offset.dot(drift) / drift.length_squared(), 0.0, self.lead);
            let closing = offset.length() - (offset + drift * nearest_at).length();
            let reach = max(self.simulation.reach_at(own), self.simulation.reach_at(index));
            theirs.is_mover() || gap(ours, theirs) - closing < reach + SWERVE
        })
    }

    fn cost_of(&self, place: usize) -> Cost {
        let mut record = [0; MAX_RECORD_LEN];
        let (mut out, body) = (Writer::new(&mut record), self.body(place));
        match write_record(self.simulation, self.candidates[place].index, body.state(), &mut out) {
            Ok(()) => {
                Cost::of(body.id(), out.written(), Snapshot::old_record(self.baseline, body.id()))
            }
            // Only a type that serialises differently each time gets here. It is never chosen.
            Err(_) => Cost { stored: CAPACITY + 1, coded: 0 },
        }
    }

    fn body(&self, place: usize) -> &Body {
        self.simulation.world.body_at(self.candidates[place].index)
    }
}

fn places(mut set: Set) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let place = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(place)
    })
}
