//! Which bodies and kinds a peer knows, and which of those that it may see it has room for.

use super::known_body::KnownBody;
use super::moment::{Moment, sight_of};
use crate::game::{Game, PartBudget, Simulation, is_child};
use crate::interest::Watch;
use crate::math::{Position, max};
use crate::net::replication::kinds::{KindUnderway, KnownKinds};
use crate::net::replication::rank::{Rank, STICKINESS};
use crate::net::replication::seen::Packing;
use crate::net::transport::packet::ClientRoom;
use crate::world::BodyId;

/// The peer's own body counts as this far away, in metres, and an always relevant one as at least -1.
pub(super) const OWN_DISTANCE: f32 = -2.0;

/// This many spare part slots are more than any one body can take.
const AMPLE_PARTS: usize = 1024;

pub(super) struct ViewState {
    /// How many bodies are known.
    pub(super) len: usize,
    pub(super) room: ClientRoom,
    /// Where the peer's body is or last was, or where the host put it.
    pub(super) focus: Position,
    /// How many bodies it may see, and has no room for.
    pub(super) crowded_out: u32,
    pub(super) packing: Packing,
    pub(super) kind_underway: KindUnderway,
    /// How many more children its own body could have alive.
    headroom: usize,
}

impl ViewState {
    pub(super) const NEW: Self = Self {
        len: 0,
        room: ClientRoom { bodies: 0, predicted: 0, kinds: 0, parts: 0, datagram: 0 },
        focus: Position::ORIGIN,
        crowded_out: 0,
        packing: Packing::NEW,
        kind_underway: KindUnderway::NONE,
        headroom: 0,
    };

    /// How many of a client's `places` may be filled. Its own shots need the others before the server knows.
    pub(super) fn less_headroom(&self, places: usize) -> usize {
        places - self.headroom.min(places / 2)
    }
}

/// A peer's view, with its share of the server's tables.
pub(super) struct View<'v> {
    pub(super) state: &'v mut ViewState,
    /// The first `state.len` are in use, in id order.
    pub(super) bodies: &'v mut [KnownBody],
    pub(super) kinds: KnownKinds<'v>,
}

impl View<'_> {
    /// How many part slots the predicted bodies can have in all, unless there are ample to spare. Hiding
    /// wins over predicting, so the claims of bodies that the peer does not know are not counted.
    pub(super) fn part_limit<G: Game>(
        &self,
        simulation: &Simulation<'_, G>,
        is_predicted: impl Fn(&KnownBody) -> bool,
    ) -> Option<u32> {
        let PartBudget { limit, claimed, reserved } = simulation.parts;
        let (mut predicted, mut others) = (0, 0);
        // Otherwise the sums cannot change the answer.
        if claimed + reserved > 0 && limit.saturating_sub(claimed + reserved) < AMPLE_PARTS {
            // A child reserves room only once its spawner has gone, and that one may be hidden.
            for known in self.known().iter().filter(|known| !is_child(known.id)) {
                let Some(actor) = known.index.map(|it| simulation.actor(it as usize)) else {
                    continue;
                };
                *if is_predicted(known) { &mut predicted } else { &mut others } += actor.claim;
                others += actor.reserved.parts as usize;
            }
        }
        let limit = limit.saturating_sub(others);
        u32::try_from(limit).ok().filter(|_| limit.saturating_sub(predicted) < AMPLE_PARTS)
    }

    /// Notes which known bodies the peer still sees and has room for. Puts those that it has yet to be told
    /// of at the front of `scratch`, and counts them.
    pub(super) fn update<G: Game>(
        &mut self,
        moment: &Moment<'_, '_, G>,
        watch: &Watch<'_>,
        own: Option<BodyId>,
        scratch: &mut [Rank],
    ) -> usize {
        let (simulation, focus) = (moment.simulation, self.state.focus);
        self.state.headroom = self.headroom(moment, own);
        let distance_to = |index: usize| {
            let body = simulation.world.body_at(index);
            let gap = max(body.position().distance(focus) - body.bounding_radius(), 0.0);
            if Some(body.id()) == own { OWN_DISTANCE } else { gap }
        };
        let (known, mut next) = (self.known(), 0);
        let ranks = watch.visible().map(BodyId).filter_map(|id| {
            next += known[next..].iter().take_while(|known| known.id < id).count();
            let place = known.get(next).is_some_and(|known| known.id == id).then_some(next);
            // One that has to leave is not yet the body that has its id now.
            let is_leaving = place.is_some_and(|place| known[place].despawned_at.is_some());
            let index = simulation.world.index_of(id).filter(|_| !is_leaving)?;
            let weight = if place.is_some() { STICKINESS } else { 1.0 };
            Some(Rank { index, place, class: 0, distance: distance_to(index) * weight })
        });
        let ranks = Rank::collect(ranks, scratch);
        let count = ranks.len();
        let wanted = self.admit(simulation, ranks);
        self.state.crowded_out = (count - wanted.len()) as u32;

        self.known_mut().iter_mut().for_each(|known| known.index = None);
        let mut newcomers = 0;
        for turn in 0..wanted.len() {
            let rank = wanted[turn];
            if let Some(known) = rank.place.map(|place| &mut self.bodies[place]) {
                (known.index, known.distance) = (Some(rank.index as u32), distance_to(rank.index));
            } else {
                wanted[newcomers] = Rank { distance: distance_to(rank.index), ..rank };
                newcomers += 1;
            }
        }
        self.known_mut()
            .iter_mut()
            .for_each(|known| known.member.is_spoilt |= !known.has_history());
        // The wanted are at the front of the scratch.
        newcomers
    }

    /// Those of `ranks` that the client has room for, with their kinds: its own body, the always
    /// relevant, and then the nearest.
    fn admit<'r, G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        ranks: &'r mut [Rank],
    ) -> &'r mut [Rank] {
        let limit = self.state.less_headroom(self.body_limit());
        let kinds = simulation.kinds.capacity() - simulation.kinds.listed_count();
        let do_kinds_fit = kinds.min(ranks.len()).min(limit) <= self.kinds.len();
        if do_kinds_fit && ranks.len() <= limit {
            return ranks;
        }
        put_always_relevant_first(simulation, ranks);
        if do_kinds_fit {
            return Rank::nearest(ranks, limit);
        }
        ranks.sort_unstable_by(Rank::stronger_first);
        let (mut len, mut kinds) = (0, 0);
        for place in 0..ranks.len() {
            if len < limit
                && self.kinds.admit(simulation.actor(ranks[place].index).kind, &mut kinds)
            {
                ranks[len] = ranks[place];
                len += 1;
            }
        }
        &mut ranks[..len]
    }

    pub(super) fn known_mut(&mut self) -> &mut [KnownBody] {
        &mut self.bodies[..self.state.len]
    }

    /// The place of a known body, or else where it would go.
    pub(super) fn place_of(&self, id: BodyId) -> Result<usize, usize> {
        self.known().binary_search_by_key(&id, |known| known.id)
    }

    /// There is room for it, and `place` keeps the order.
    pub(super) fn insert(&mut self, place: usize, body: KnownBody) {
        self.bodies.copy_within(place..self.state.len, place + 1);
        self.bodies[place] = body;
        self.kinds.add_users(body.kind_slot, 1);
        self.state.len += 1;
    }

    pub(super) fn retain(&mut self, mut is_kept: impl FnMut(&mut KnownBody) -> bool) {
        let mut kept = 0;
        for place in 0..self.state.len {
            if !is_kept(&mut self.bodies[place]) {
                self.kinds.add_users(self.bodies[place].kind_slot, -1);
                continue;
            }
            if kept != place {
                self.bodies[kept] = self.bodies[place];
            }
            kept += 1;
        }
        self.state.len = kept;
    }

    pub(super) fn body_limit(&self) -> usize {
        (self.state.room.bodies as usize).min(self.bodies.len())
    }

    pub(super) fn known(&self) -> &[KnownBody] {
        &self.bodies[..self.state.len]
    }
}

/// Ranks those bodies after the peer's own and before all others, and still by their distances.
pub(super) fn put_always_relevant_first<G: Game>(
    simulation: &Simulation<'_, G>,
    ranks: &mut [Rank],
) {
    for rank in ranks.iter_mut().filter(|rank| rank.distance >= 0.0) {
        if sight_of(simulation, rank.index).is_always_relevant {
            rank.distance = -1.0 / (1.0 + rank.distance);
        }
    }
}
