//! Which bodies and kinds a peer knows, kept in step with what it may see by notices in its frames.
//!
//! Notices are made from the difference between the two, whenever a frame has room. So no amount of
//! spawning can overflow a queue, and a body that comes and goes while they are full is never mentioned.

use core::cmp::Ordering;

use super::membership::Member;
use super::past::details_of;
use super::publish::Moment;
use super::seen::Progress;
use super::selection::Choice;
use super::sight::sight_of;
use crate::Tick;
use crate::format::{NoRoom, Writer};
use crate::game::{Game, MAX_KIND_LEN, PartBudget, Simulation};
use crate::interest::Watch;
use crate::math::{Position, max};
use crate::net::replication::frame::Notice;
use crate::net::replication::seen::{MAX_DETAILS_LEN, Sample};
use crate::net::transport::packet::ClientRoom;
use crate::world::BodyId;

/// A body that is known, or is predicted, counts as this share of its distance when it competes to
/// stay so. Thus neither edge flickers.
pub(super) const STICKINESS: f32 = 0.8;

/// The peer's own body counts as this far away, in metres, and an always relevant one as at least -1.
const OWN_DISTANCE: f32 = -2.0;

/// This many spare part slots are more than any one body can take.
const AMPLE_PARTS: usize = 256;

/// The bytes that an update of a seen body is taken to need, until one has been written.
const FIRST_UPDATE_LEN: f32 = 16.0;
/// The notices of bodies that leave may take this many bytes beyond a frame's room for notices.
const LEAVING_LEN: usize = 512;

/// A body that the peer has been told of.
#[derive(Clone, Copy)]
pub(super) struct KnownBody {
    pub(super) id: BodyId,
    kind_slot: u32,
    /// Its index in the world at the last update, unless it is only waiting to be forgotten.
    pub(super) index: Option<u32>,
    /// From the peer's focus to its surface, in metres.
    pub(super) distance: f32,
    pub(super) despawned_at: Option<Tick>,
    pub(super) member: Member,
    pub(super) choice: Choice,
    pub(super) progress: Progress,
}

impl KnownBody {
    pub(super) const EMPTY: Self = Self {
        id: BodyId(0),
        kind_slot: 0,
        index: None,
        distance: 0.0,
        despawned_at: None,
        member: Member::NEW,
        choice: Choice::Open,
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
    /// The less these are, in this order, the more it matters.
    pub(super) class: u16,
    pub(super) distance: f32,
}

impl Rank {
    pub(super) const EMPTY: Self = Self { index: 0, place: None, class: 0, distance: 0.0 };

    pub(super) fn stronger_first(a: &Self, b: &Self) -> Ordering {
        a.class.cmp(&b.class).then(a.distance.total_cmp(&b.distance)).then(a.index.cmp(&b.index))
    }

    /// The `count` of `ranks` that matter most, in no set order.
    pub(super) fn nearest(ranks: &mut [Self], count: usize) -> &mut [Self] {
        if count >= ranks.len() {
            return ranks;
        }
        ranks.select_nth_unstable_by(count, Self::stronger_first).0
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
    pub(super) room: ClientRoom,
    /// Where the peer's body is or last was, or where the host put it.
    pub(super) focus: Position,
    /// How many bodies it may see, and has no room for.
    pub(super) crowded_out: u32,
    /// The mean bytes of a seen body in the last update that had any.
    pub(super) usual_len: f32,
    /// The serial of a kind that has been sent in part, and how many bytes of it.
    kind_underway: Option<(u64, usize)>,
}

impl ViewState {
    pub(super) const NEW: Self = Self {
        len: 0,
        room: ClientRoom { bodies: 0, predicted: 0, kinds: 0, parts: 0, datagram: 0 },
        focus: Position::ORIGIN,
        crowded_out: 0,
        usual_len: FIRST_UPDATE_LEN,
        kind_underway: None,
    };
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
    pub(super) fn part_limit<G: Game>(
        &self,
        simulation: &Simulation<'_, G>,
        is_predicted: impl Fn(&KnownBody) -> bool,
    ) -> Option<u32> {
        let PartBudget { limit, claimed } = simulation.parts;
        let (mut predicted, mut others) = (0, 0);
        // Otherwise the sums cannot change the answer.
        if claimed > 0 && limit.saturating_sub(claimed) < AMPLE_PARTS {
            for known in self.known() {
                let claim = known.index.map_or(0, |index| simulation.actor(index as usize).claim);
                *if is_predicted(known) { &mut predicted } else { &mut others } += claim;
            }
        }
        let limit = limit.saturating_sub(others);
        u32::try_from(limit).ok().filter(|_| limit.saturating_sub(predicted) < AMPLE_PARTS)
    }

    /// Notes which known bodies the peer still sees and has room for. Puts those that it has yet to be told
    /// of at the front of `scratch`, and counts them.
    pub(super) fn update<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        watch: &Watch<'_>,
        own: Option<BodyId>,
        scratch: &mut [Rank],
    ) -> usize {
        let focus = self.state.focus;
        let distance_to = |index: usize| {
            let body = simulation.world.body_at(index);
            let gap = max(body.position().distance(focus) - body.bounding_radius(), 0.0);
            if Some(body.id()) == own { OWN_DISTANCE } else { gap }
        };
        let (known, mut next) = (self.known(), 0);
        let ranks = watch.visible().map(BodyId).filter_map(|id| {
            next += known[next..].iter().take_while(|known| known.id < id).count();
            let place = known.get(next).is_some_and(|known| known.id == id).then_some(next);
            let index = simulation.world.index_of(id)?;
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
            .for_each(|known| known.member.is_spoilt |= known.index.is_none());
        // The wanted are at the front of the scratch.
        newcomers
    }

    /// Tells the peer of the bodies that have left, and of `newcomers` until `room` bytes are used. Its last
    /// frame was at the tick `previous`.
    pub(super) fn write_notices<G: Game>(
        &mut self,
        moment: &Moment<'_, '_, G>,
        newcomers: &mut [Rank],
        (room, previous): (usize, Option<Tick>),
        out: &mut Writer<'_>,
    ) {
        let (simulation, end) = (moment.simulation, out.len() + room);
        if self.forget(moment.tick(), previous, end + LEAVING_LEN, out).is_err() {
            return;
        }
        put_always_relevant_first(simulation, newcomers);
        // Two long kinds must not keep taking each other's turn.
        let underway = self.state.kind_underway.map(|(serial, _)| serial);
        for rank in newcomers.iter_mut() {
            let serial = simulation.kinds.serial(simulation.actor(rank.index).kind);
            rank.class = u16::from(rank.distance > OWN_DISTANCE && underway != Some(serial));
        }
        newcomers.sort_unstable_by(Rank::stronger_first);
        let _ = newcomers.iter().try_for_each(|rank| self.introduce(moment, rank.index, end, out));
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
        ranks.sort_unstable_by(Rank::stronger_first);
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

    pub(super) fn known_mut(&mut self) -> &mut [KnownBody] {
        &mut self.bodies[..self.state.len]
    }

    /// Fails if some must wait for the next frame, since `out` has reached `end`.
    fn forget(
        &mut self,
        now: Tick,
        previous: Option<Tick>,
        end: usize,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        let (mut kept, mut result) = (0, Ok(()));
        for place in 0..self.state.len {
            let KnownBody { id, kind_slot, index, despawned_at, .. } = self.bodies[place];
            if index.is_none() && out.len() < end {
                let age = now.since(despawned_at.or(previous).unwrap_or(now));
                out.put(&Notice::Leave { id, age: u8::try_from(age).unwrap_or(u8::MAX) });
                self.kinds[kind_slot as usize].users -= 1;
                continue;
            }
            result = result.and(index.map(drop).ok_or(NoRoom));
            if kept != place {
                self.bodies[kept] = self.bodies[place];
            }
            kept += 1;
        }
        self.state.len = kept;
        result
    }

    /// There is room for each body that is wanted, because all others have been forgotten.
    fn introduce<G: Game>(
        &mut self,
        moment: &Moment<'_, '_, G>,
        index: usize,
        end: usize,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        let Moment { simulation, past, journal, .. } = moment;
        let body = simulation.world.body_at(index);
        (out.len() < end).then_some(()).ok_or(NoRoom)?;
        let Some(slot) = self.provide_kind(simulation, index, end, out)? else { return Ok(()) };
        let age = u8::try_from(moment.tick().since(journal.entries[index].born)).ok();
        // When an older body was spawned is no business of a peer that could not see it then.
        let age = age.filter(|&age| u32::from(age) <= moment.tick_rate() / 4);
        out.put(&Notice::Enter { id: body.id(), slot, age, sample: Sample::of(body) });
        let mut buffer = [0; MAX_DETAILS_LEN];
        out.section(|out| {
            out.bytes(details_of(simulation, index, &mut buffer).unwrap_or_default())
        });

        let place = self.known().partition_point(|known| known.id < body.id());
        self.bodies.copy_within(place..self.state.len, place + 1);
        self.bodies[place] = KnownBody {
            id: body.id(),
            kind_slot: slot,
            index: Some(index as u32),
            distance: max(body.position().distance(self.state.focus) - body.bounding_radius(), 0.0),
            progress: Progress::new(past.newest),
            ..KnownBody::EMPTY
        };
        self.kinds[slot as usize].users += 1;
        self.state.len += 1;
        Ok(())
    }

    /// The client's slot for the kind of the body at `index`, which is sent if it is not there. `None` if
    /// every slot is in use. It fails if only a piece fitted.
    fn provide_kind<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        index: usize,
        end: usize,
        out: &mut Writer<'_>,
    ) -> Result<Option<u32>, NoRoom> {
        let serial = simulation.kinds.serial(simulation.actor(index).kind);
        let mut slots = (0..self.state.room.kinds).zip(self.kinds.iter());
        let unused = slots.clone().filter(|(_, known)| known.users == 0);
        if let Some((slot, _)) = slots.find(|(_, known)| known.serial == serial) {
            return Ok(Some(slot));
        }
        let Some((slot, _)) = unused.min_by_key(|(_, known)| known.serial) else { return Ok(None) };
        self.send_kind((serial, simulation.kind_at(index)), slot, end, out).map(|()| Some(slot))
    }

    #[inline(never)]
    fn send_kind(
        &mut self,
        (serial, kind): (u64, &impl serde::Serialize),
        slot: u32,
        end: usize,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        let mut buffer = [0; MAX_KIND_LEN];
        let bytes = &*postcard::to_slice(kind, &mut buffer).or(Err(NoRoom))?;
        let underway = self.state.kind_underway.take().filter(|&(other, _)| other == serial);
        let offset = underway.map_or(0, |(_, sent)| sent.min(bytes.len()));
        let piece = &bytes[offset..bytes.len().min(offset + end - out.len())];
        let is_last = offset + piece.len() == bytes.len();
        out.put(&Notice::Kind { offset: offset as u32, slot: is_last.then_some(slot) });
        out.section(|out| out.bytes(piece));
        if is_last {
            self.kinds[slot as usize].serial = serial;
        } else {
            self.state.kind_underway = Some((serial, offset + piece.len()));
        }
        is_last.then_some(()).ok_or(NoRoom)
    }

    fn body_limit(&self) -> usize {
        (self.state.room.bodies as usize).min(self.bodies.len())
    }

    pub(super) fn known(&self) -> &[KnownBody] {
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
