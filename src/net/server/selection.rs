//! The choice of the bodies that a peer predicts.
//!
//! Bodies are taken in order of their claims, each with its island: all that has lately affected it. An
//! island that does not fit is not predicted, since its edge would go wrong in every frame. The exception
//! is a body that the peer's own is about to meet. There, a cut is better than passing through it.

use super::known_body::{Choice, Fit, KnownBody};
use super::membership::places_of;
use super::moment::{Moment, Scratch, sight_of};
use crate::game::{Game, MAX_INPUT_LEN, gap};
use crate::math::{clamp, max};
use crate::net::replication::rank::{Rank, STICKINESS};
use crate::world::BodyId;

/// The classes of claim, from the strongest. After them come the priorities, from the highest.
const OWN: u16 = 0;
/// It joined the set less than a second ago.
const NEWCOMER: u16 = 1;
/// The player's own shots count as such too.
const IN_THE_WAY: u16 = 2;
const HIGHEST_PRIORITY: u16 = 3;

/// An island holds what has affected its bodies within this many seconds.
const ISLAND_SECONDS: f32 = 0.25;
/// A body that has needed its state in this many of the last four frames is taken to need it in each.
const RESTLESS_FRAMES: u32 = 3;
/// Any body is taken to stray this many metres off its course within a lead. One that is driven strays as
/// if at this many m/s² too, and any course is uncertain by this share of its length.
const SWERVE: f32 = 0.5;
const AGILITY: f32 = 20.0;
const SPREAD: f32 = 0.1;

/// What some bodies take.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub(super) bodies: usize,
    pub(super) parts: usize,
    /// The bytes of every frame, with their copies.
    pub(super) steady: f32,
    /// The bytes of the states in this one.
    pub(super) burst: usize,
}

/// What the choice depends on, for one peer at one tick.
pub(super) struct Selection<'s, 'm, 'a, G: Game> {
    pub(super) moment: &'s Moment<'m, 'a, G>,
    /// The index of the peer's body.
    pub(super) own: Option<usize>,
    /// How far ahead the peer predicts, in seconds.
    pub(super) lead: f32,
    /// How many times a state that is sent in every frame counts, since it is repeated against loss.
    pub(super) state_copies: f32,
    pub(super) limit: Load,
    /// Bystanders leave this many of the steady bytes for the seen bodies and the messages.
    pub(super) reserve: f32,
    /// The states of bystanders that join must fit this many bytes, or that many if they are one island.
    pub(super) bystander_burst: [usize; 2],
}

/// Some bodies that have lately affected each other. Their places are at the front of the queue.
struct Island {
    len: usize,
    /// It cannot be stepped, frame after frame.
    is_restless: bool,
    has_members: bool,
}

impl<G: Game> Selection<'_, '_, '_, G> {
    /// Marks the bodies that are chosen. Returns the part slots that the client would need for a body in
    /// its way that was refused for lack of them, or zero.
    pub(super) fn choose(&self, known: &mut [KnownBody], scratch: &mut Scratch<'_>) -> usize {
        known.iter_mut().for_each(|known| known.choice = Choice::Open);
        let claims = known.iter().enumerate().filter_map(|(place, known)| self.claim(place, known));
        let claims = Rank::collect(claims, scratch.ranks);
        claims.sort_unstable_by(Rank::stronger_first);

        let (mut load, mut parts_needed) = (Load::default(), 0);
        for &Rank { place, class, .. } in claims.iter() {
            let Some(place) = place.filter(|&it| known[it].choice != Choice::Chosen) else {
                continue;
            };
            if load.bodies == self.limit.bodies {
                break;
            }
            let is_urgent = class <= IN_THE_WAY;
            if known[place].choice == Choice::Open {
                load = self.try_island(known, (place, is_urgent), load, scratch.queue);
            }
            let body = &known[place];
            if body.choice == Choice::Refused && (is_urgent || body.member.is_stepped) {
                let alone = self.plus(load, body, !body.member.is_stepped);
                // The peer's own body goes whatever the budget.
                if self.fits(&alone, is_urgent) || (class == OWN && alone.parts <= self.limit.parts)
                {
                    (load, known[place].choice) = (alone, Choice::Chosen);
                } else if is_urgent && alone.parts > self.limit.parts {
                    parts_needed = parts_needed.max(alone.parts);
                }
            }
        }
        parts_needed
    }

    /// A known body's claim to be predicted, if it has one.
    fn claim(&self, place: usize, known: &KnownBody) -> Option<Rank> {
        let (index, member) = (known.index? as usize, &known.member);
        let distance = known.distance * if member.is_predicted { STICKINESS } else { 1.0 };
        let class = if Some(index) == self.own {
            OWN
        } else if member.is_predicted && member.changed_at.is_some() {
            NEWCOMER
        } else if known.fit == Fit::Outdated && !member.is_predicted {
            // The client has no state that goes with its old kind.
            return None;
        } else if self.is_own_child(index) || self.is_in_the_way(index, member.is_predicted) {
            IN_THE_WAY
        } else if distance <= self.moment.config.prediction_range_in(self.moment.level)
            && member.changed_at.is_none()
        {
            let priority = sight_of(self.moment.simulation, index).priority;
            let priority = priority.unwrap_or(self.is_driven(index).into());
            HIGHEST_PRIORITY + u16::from(i8::MAX.abs_diff(priority))
        } else {
            return None;
        };
        Some(Rank { index, place: Some(place), class, distance })
    }

    fn is_own_child(&self, index: usize) -> bool {
        let (entries, parent) = (&self.moment.journal.entries, self.own);
        entries[index]
            .history
            .parent
            .is_some_and(|id| parent.is_some_and(|own| entries[own].history.id == id))
    }

    fn is_driven(&self, index: usize) -> bool {
        self.moment.journal.entries[index].last_input.is_some()
    }

    /// Whether a body may come within reach of the peer's own within the lead. Only their motion relative to
    /// each other counts, so ships that fly abreast are no nearer for being fast.
    fn is_in_the_way(&self, index: usize, is_predicted: bool) -> bool {
        let (Some(own), simulation) = (self.own, self.moment.simulation) else { return false };
        let [ours, theirs] = [own, index].map(|index| simulation.world.body_at(index));
        let (offset, drift) =
            (theirs.position() - ours.position(), theirs.velocity() - ours.velocity());
        // With no drift this is NaN, which `clamp` makes zero.
        let travel = drift * clamp(-offset.dot(drift) / drift.length_squared(), 0.0, self.lead);
        let nearest = gap(ours, theirs) - offset.length() + (offset + travel).length();
        let drivers = if theirs.is_mover() || self.is_driven(index) { 2.0 } else { 1.0 };
        let swerve =
            SWERVE + SPREAD * travel.length() + drivers * 0.5 * AGILITY * self.lead * self.lead;
        let reach = max(simulation.reach_at(own), simulation.reach_at(index));
        nearest * if is_predicted { STICKINESS } else { 1.0 } < reach + swerve
    }

    /// Chooses or refuses the island of the body at `place`, and returns the load with it.
    fn try_island(
        &self,
        known: &mut [KnownBody],
        (place, is_urgent): (usize, bool),
        load: Load,
        queue: &mut [u32],
    ) -> Load {
        let (island, is_whole) = self.gather(known, place, queue);
        let places = || queue[..island.len].iter().map(|&place| place as usize);
        let whole = places().fold(load, |load, it| self.plus(load, &known[it], island.is_restless));
        let [many, one] = self.bystander_burst;
        let can_join = whole.burst == load.burst
            || whole.burst <= many
            || (load.burst <= many / 2 && whole.burst - load.burst > many && whole.burst <= one);
        let is_chosen = is_whole
            && self.fits(&whole, is_urgent)
            && (is_urgent || island.has_members || can_join);
        let choice = if is_chosen { Choice::Chosen } else { Choice::Refused };
        places().for_each(|place| known[place].choice = choice);
        if is_chosen { whole } else { load }
    }

    /// Puts on trial the body at `place` and all that it needs, besides those that are chosen. Also returns
    /// whether none of them has been refused.
    fn gather(&self, known: &mut [KnownBody], place: usize, queue: &mut [u32]) -> (Island, bool) {
        let (moment, own) = (self.moment, self.own);
        let (now, interval) = (moment.tick(), moment.config.snapshot_interval());
        let memory = interval.max((ISLAND_SECONDS * moment.tick_rate() as f32) as u32);
        let mut island = Island { len: 1, is_restless: false, has_members: false };
        let (mut is_whole, mut is_open, mut has_been_left_out) = (true, false, false);
        (queue[0], known[place].choice) = (place as u32, Choice::OnTrial);
        let mut turn = 0;
        while turn < island.len {
            let KnownBody { index: Some(index), member, .. } = known[queue[turn] as usize] else {
                break;
            };
            let history = &moment.journal.entries[index as usize].history;
            let is_own = own == Some(index as usize);
            island.has_members |= member.is_predicted;
            island.is_restless |= member.is_distrusted(now, moment.tick_rate())
                || history.irregular_ticks(is_own, 4 * interval) >= RESTLESS_FRAMES;
            has_been_left_out |= (member.left_out & 0b1111).count_ones() >= RESTLESS_FRAMES;
            let is_known = |ids| moment.are_all(known, &ids, |it| it.index.is_some());
            is_open |= !history.needs.since(now - interval).all(is_known);
            for ids in history.needs.since(now - memory) {
                for other in places_of(known, &ids) {
                    is_whole &= known[other].choice != Choice::Refused;
                    if known[other].choice == Choice::Open && known[other].index.is_some() {
                        (queue[island.len], known[other].choice) = (other as u32, Choice::OnTrial);
                        island.len += 1;
                    }
                }
            }
            turn += 1;
        }
        island.is_restless |= is_open && (has_been_left_out || !island.has_members);
        (island, is_whole)
    }

    /// `load` with one more body, whose state goes in every frame if it `is_restless`.
    fn plus(&self, load: Load, known: &KnownBody, is_restless: bool) -> Load {
        let Some(index) = known.index.map(|index| index as usize) else { return load };
        let (entry, member) = (&self.moment.journal.entries[index], &known.member);
        let feed_len =
            if entry.last_input.is_some() { size_of::<G::Input>().min(MAX_INPUT_LEN) } else { 0 };
        let state_len = usize::from(entry.state_len) + size_of::<BodyId>() + feed_len;
        // Each input is sent twice at least. More copies, and forecasts, take what is left.
        let inputs = 2.0 * entry.input_bits / 8.0 * self.moment.config.snapshot_interval() as f32;
        Load {
            bodies: load.bodies + 1,
            parts: load.parts + known.parts(&entry.history),
            steady: load.steady
                + if is_restless { self.state_copies * state_len as f32 } else { inputs },
            burst: load.burst
                + if member.is_stepped && !member.needs_repair { 0 } else { state_len },
        }
    }

    fn fits(&self, load: &Load, is_urgent: bool) -> bool {
        let Load { bodies, parts, steady, burst } = self.limit;
        let steady = if is_urgent { steady } else { steady - self.reserve };
        load.bodies <= bodies && load.parts <= parts && load.steady <= steady && load.burst <= burst
    }
}
