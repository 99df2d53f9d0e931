//! Which bodies and kinds a peer knows, kept in step with what it may see by reliable messages.
//!
//! Messages are made from the difference between the two, whenever the stream has room. So no amount
//! of spawning can overflow a queue, and a body that comes and goes while the stream is full is
//! never mentioned.

use core::cmp::Ordering;

use super::sight::sight_of;
use super::sightings::Progress;
use crate::game::{Game, PartBudget, Simulation};
use crate::math::{Position, max};
use crate::net::channel::Sender;
use crate::net::packet::{Room, RosterMessage};
use crate::net::wire::NoRoom;
use crate::world::BodyId;

/// A body that is known, or is predicted, counts as this share of its distance when it competes to
/// stay so. Thus neither edge flickers.
const STICKINESS: f32 = 0.8;

/// The peer's own body counts as this far away, in metres, and an always relevant one as at least -1.
const OWN_DISTANCE: f32 = -2.0;

/// This many spare part slots are more than any one body can take.
const AMPLE_PARTS: usize = 256;

/// A body that the peer has been told of.
#[derive(Clone, Copy)]
pub(super) struct KnownBody {
    pub(super) id: BodyId,
    kind_slot: u32,
    /// Its index in the world at the last update, unless it is only waiting to be forgotten.
    pub(super) index: Option<u32>,
    /// From the peer's focus to its surface, in metres.
    pub(super) distance: f32,
    pub(super) is_predicted: bool,
    pub(super) progress: Progress,
}

impl KnownBody {
    pub(super) const EMPTY: Self = Self {
        id: BodyId(0),
        kind_slot: 0,
        index: None,
        distance: 0.0,
        is_predicted: false,
        progress: Progress::new(0),
    };
}

/// What one slot of the client's pool of kinds holds.
#[derive(Clone, Copy)]
pub(super) struct KnownKind {
    serial: u64,
    users: u32,
    /// Scratch that has nothing to do with this slot: one of the server's kinds that is being admitted.
    admitted: u32,
}

impl KnownKind {
    pub(super) const EMPTY: Self = Self { serial: 0, users: 0, admitted: 0 };
}

/// One of the world's bodies, as it matters to the peer in hand.
#[derive(Clone, Copy)]
pub(super) struct Rank {
    pub(super) index: usize,
    /// Its place among the known bodies.
    pub(super) place: Option<usize>,
    /// The less, the more it matters.
    pub(super) distance: f32,
}

impl Rank {
    pub(super) const EMPTY: Self = Self { index: 0, place: None, distance: 0.0 };

    fn nearer_first(a: &Self, b: &Self) -> Ordering {
        a.distance.total_cmp(&b.distance).then(a.index.cmp(&b.index))
    }

    /// The `count` of `ranks` that matter most, in no set order.
    pub(super) fn nearest(ranks: &mut [Self], count: usize) -> &mut [Self] {
        if count >= ranks.len() {
            return ranks;
        }
        ranks.select_nth_unstable_by(count, Self::nearer_first).0
    }

    /// Writes `ranks` to the front of `scratch`, which has room for them.
    pub(super) fn collect(ranks: impl Iterator<Item = Self>, scratch: &mut [Self]) -> &mut [Self] {
        let len = scratch.iter_mut().zip(ranks).map(|(slot, rank)| *slot = rank).count();
        &mut scratch[..len]
    }
}

pub(super) struct ViewState {
    /// How many bodies are known.
    pub(super) len: usize,
    pub(super) room: Room,
    /// Where the peer's body is or last was, or where the host put it.
    pub(super) focus: Position,
}

impl ViewState {
    pub(super) const NEW: Self =
        Self { len: 0, room: Room { bodies: 0, kinds: 0, parts: 0 }, focus: Position::ORIGIN };
}

/// A peer's view, with its share of the server's tables.
pub(super) struct View<'v> {
    pub(super) state: &'v mut ViewState,
    /// The first `state.len` are in use, in id order.
    pub(super) bodies: &'v mut [KnownBody],
    pub(super) kinds: &'v mut [KnownKind],
}

impl View<'_> {
    /// How many part slots the predicted bodies can have in all, unless there are ample to spare. Hiding
    /// wins over predicting, so the claims of bodies that the peer does not know are not counted.
    pub(super) fn part_limit<G: Game>(&self, simulation: &Simulation<'_, G>) -> Option<u32> {
        let PartBudget { limit, claimed } = simulation.parts;
        let (mut predicted, mut others) = (0, 0);
        // Otherwise the sums cannot change the answer.
        if claimed > 0 && limit.saturating_sub(claimed) < AMPLE_PARTS {
            for known in self.known() {
                let claim = known.index.map_or(0, |index| simulation.actor(index as usize).claim);
                *if known.is_predicted { &mut predicted } else { &mut others } += claim;
            }
        }
        let limit = limit.saturating_sub(others);
        u32::try_from(limit).ok().filter(|_| limit.saturating_sub(predicted) < AMPLE_PARTS)
    }

    /// Brings the view as near to the `visible` bodies, which come in id order, as the client and
    /// `stream` have room for. `scratch` has room for every body. Returns how many the client has no
    /// room for.
    pub(super) fn update<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        visible: impl Iterator<Item = BodyId>,
        own: Option<usize>,
        stream: &mut Sender,
        scratch: &mut [Rank],
    ) -> u32 {
        let focus = self.state.focus;
        let distance_to = |index: usize| {
            let body = simulation.world.body_at(index);
            let gap = max(body.position().distance(focus) - body.bounding_radius(), 0.0);
            if Some(index) == own { OWN_DISTANCE } else { gap }
        };
        let (known, mut next) = (self.known(), 0);
        let ranks = visible.filter_map(|id| {
            next += known[next..].iter().take_while(|known| known.id < id).count();
            let place = known.get(next).is_some_and(|known| known.id == id).then_some(next);
            let index = simulation.world.index_of(id)?;
            let weight = if place.is_some() { STICKINESS } else { 1.0 };
            Some(Rank { index, place, distance: distance_to(index) * weight })
        });
        let ranks = Rank::collect(ranks, scratch);
        let count = ranks.len();
        let wanted = self.admit(simulation, ranks);
        let crowded_out = (count - wanted.len()) as u32;

        self.known_mut().iter_mut().for_each(|known| known.index = None);
        let mut newcomers = 0;
        for turn in 0..wanted.len() {
            let rank = wanted[turn];
            if let Some(known) = rank.place.map(|place| &mut self.bodies[place]) {
                (known.index, known.distance) = (Some(rank.index as u32), distance_to(rank.index));
            } else {
                wanted[newcomers] = rank;
                newcomers += 1;
            }
        }
        let newcomers = &mut wanted[..newcomers];
        put_always_relevant_first(simulation, newcomers);
        newcomers.sort_unstable_by(Rank::nearer_first);
        // A full stream only puts the rest off until the next snapshot.
        let _ = self.forget(stream).and_then(|()| {
            let mut indices = newcomers.iter().map(|rank| rank.index);
            indices
                .try_for_each(|index| self.introduce(simulation, index, distance_to(index), stream))
        });
        crowded_out
    }

    /// Those of `ranks` that the client has room for, with their kinds: its own body, the always
    /// relevant, and then the nearest.
    fn admit<'r, G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        ranks: &'r mut [Rank],
    ) -> &'r mut [Rank] {
        let (limit, kind_limit) =
            (self.body_limit(), (self.state.room.kinds as usize).min(self.kinds.len()));
        let do_kinds_fit = simulation.kinds.capacity().min(ranks.len()).min(limit) <= kind_limit;
        if do_kinds_fit && ranks.len() <= limit {
            return ranks;
        }
        put_always_relevant_first(simulation, ranks);
        if do_kinds_fit {
            return Rank::nearest(ranks, limit);
        }
        ranks.sort_unstable_by(Rank::nearer_first);
        let (mut len, mut kinds) = (0, 0);
        for place in 0..ranks.len() {
            let kind = simulation.actor(ranks[place].index).kind as u32;
            let is_new = self.kinds[..kinds].iter().all(|it| it.admitted != kind);
            if len < limit && (!is_new || kinds < kind_limit) {
                if is_new {
                    self.kinds[kinds].admitted = kind;
                    kinds += 1;
                }
                ranks[len] = ranks[place];
                len += 1;
            }
        }
        &mut ranks[..len]
    }

    /// The `count` known bodies that are most worth predicting, nearest first.
    pub(super) fn nearest<'r>(&self, count: usize, scratch: &'r mut [Rank]) -> &'r [Rank] {
        let ranks = self.known().iter().enumerate().filter_map(|(place, known)| {
            let distance = known.distance * if known.is_predicted { STICKINESS } else { 1.0 };
            Some(Rank { index: known.index? as usize, place: Some(place), distance })
        });
        let nearest = Rank::nearest(Rank::collect(ranks, scratch), count);
        nearest.sort_unstable_by(Rank::nearer_first);
        nearest
    }

    pub(super) fn known_mut(&mut self) -> &mut [KnownBody] {
        &mut self.bodies[..self.state.len]
    }

    fn forget(&mut self, stream: &mut Sender) -> Result<(), NoRoom> {
        let (mut kept, mut result) = (0, Ok(()));
        for place in 0..self.state.len {
            let KnownBody { id, kind_slot, index, .. } = self.bodies[place];
            if index.is_none() {
                let leave = RosterMessage::<()>::Leave { id: id.0 };
                result = result.and_then(|()| stream.push(|out| out.value(&leave)));
                if result.is_ok() {
                    self.kinds[kind_slot as usize].users -= 1;
                    continue;
                }
            }
            self.bodies.swap(kept, place);
            kept += 1;
        }
        self.state.len = kept;
        result
    }

    /// There is room for each body that is wanted, because all others have been forgotten.
    fn introduce<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        index: usize,
        distance: f32,
        stream: &mut Sender,
    ) -> Result<(), NoRoom> {
        let id = simulation.world.body_at(index).id();
        let Some(slot) = self.provide_kind(simulation, index, stream)? else { return Ok(()) };
        stream.push(|out| out.value(&RosterMessage::<()>::Enter { id: id.0, slot }))?;
        let place = self.known().partition_point(|known| known.id < id);
        self.bodies.copy_within(place..self.state.len, place + 1);
        self.bodies[place] = KnownBody {
            id,
            kind_slot: slot,
            index: Some(index as u32),
            distance,
            is_predicted: false,
            progress: Progress::new(stream.end()),
        };
        self.kinds[slot as usize].users += 1;
        self.state.len += 1;
        Ok(())
    }

    /// The client's slot for the kind of the body at `index`, which is sent if it is not there.
    /// `None` if every slot is in use.
    fn provide_kind<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        index: usize,
        stream: &mut Sender,
    ) -> Result<Option<u32>, NoRoom> {
        let serial = simulation.kinds.serial(simulation.actor(index).kind);
        let mut slots = (0..self.state.room.kinds).zip(self.kinds.iter());
        let unused = slots.clone().filter(|(_, known)| known.users == 0);
        if let Some((slot, _)) = slots.find(|(_, known)| known.serial == serial) {
            return Ok(Some(slot));
        }
        let Some((slot, _)) = unused.min_by_key(|(_, known)| known.serial) else { return Ok(None) };
        let kind = simulation.kind_at(index);
        stream.push(|out| out.value(&RosterMessage::Kind { slot, kind }))?;
        self.kinds[slot as usize].serial = serial;
        Ok(Some(slot))
    }

    fn body_limit(&self) -> usize {
        (self.state.room.bodies as usize).min(self.bodies.len())
    }

    fn known(&self) -> &[KnownBody] {
        &self.bodies[..self.state.len]
    }
}

/// Ranks those bodies after the peer's own and before all others, and still by their distances.
fn put_always_relevant_first<G: Game>(simulation: &Simulation<'_, G>, ranks: &mut [Rank]) {
    for rank in ranks.iter_mut().filter(|rank| rank.distance >= 0.0) {
        if sight_of(simulation, rank.index).is_always_relevant {
            rank.distance = -1.0 / (1.0 + rank.distance);
        }
    }
}
