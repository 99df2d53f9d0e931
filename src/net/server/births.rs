//! The births and ends that a peer finds for itself, by stepping the bodies that it predicts.
//!
//! They need no notice and no state. Before a frame is judged, the children that were born in it are put among
//! the known bodies. One that the peer has no room for, may not see or cannot step has its birth *cancelled*: the frame
//! names it, the client does not add it, and it can enter later like any other body.

use super::known_body::KnownBody;
use super::moment::Moment;
use super::peer_histories::Histories;
use super::view::View;
use crate::Tick;
use crate::game::{CHILD_IDS, Game, is_child};
use crate::net::replication::birth_hash::BirthHash;
use crate::net::replication::rank::Rank;
use crate::world::BodyId;

/// What a client's confirmed world has to spare.
struct Spare {
    bodies: usize,
    parts: usize,
}

impl View<'_> {
    /// How many more children the peer's `own` body could have alive than it knows of.
    pub(super) fn headroom<G: Game>(
        &self,
        moment: &Moment<'_, '_, G>,
        own: Option<BodyId>,
    ) -> usize {
        let Moment { simulation, journal, .. } = moment;
        let Some(index) = own.and_then(|id| simulation.world.index_of(id)) else { return 0 };
        let reserved = (simulation.actor(index).reserved.bodies as usize).saturating_sub(1);
        let first = self.place_of(*CHILD_IDS.start()).unwrap_or_else(|place| place);
        let alive = self.known()[first..].iter().filter_map(|it| simulation.world.index_of(it.id));
        reserved
            .saturating_sub(alive.filter(|&it| journal.entries[it].history.parent == own).count())
    }

    /// Adds the children that predicted bodies have spawned since `start`, as far as there is room, and those of
    /// the peer's `own` body first. One that is still alive must be among the `newcomers`.
    pub(super) fn expect_births<G: Game>(
        &mut self,
        moment: &Moment<'_, '_, G>,
        histories: &Histories<'_, '_, G>,
        (start, own): (Tick, Option<BodyId>),
        newcomers: &[Rank],
    ) {
        if moment.journal.last_birth.is_none_or(|tick| start.is_after(tick)) {
            return;
        }
        let (room, predicted) =
            (self.state.room, self.known().iter().filter(|it| it.member.is_predicted));
        let parts =
            predicted.clone().filter_map(|known| Some(known.parts(histories.of(known)?))).sum();
        let mut spare = Spare {
            bodies: (room.predicted as usize).saturating_sub(predicted.count()),
            parts: (room.parts as usize).saturating_sub(parts),
        };
        own.inspect(|&own| {
            self.expect_children(moment, histories, (start, own), newcomers, &mut spare)
        });
        let mut next = 0;
        while let Some(&KnownBody { id, member, .. }) = self.known().get(next) {
            if member.is_predicted && !member.is_newborn && Some(id) != own {
                self.expect_children(moment, histories, (start, id), newcomers, &mut spare);
            }
            // Children may have come before it.
            next += self.known()[next..].iter().take_while(|known| known.id <= id).count();
        }
    }

    fn expect_children<G: Game>(
        &mut self,
        moment: &Moment<'_, '_, G>,
        histories: &Histories<'_, '_, G>,
        (start, parent): (Tick, BodyId),
        newcomers: &[Rank],
        spare: &mut Spare,
    ) {
        let Moment { simulation, past, .. } = moment;
        let Some(parent) = self.place_of(parent).ok().map(|place| self.known()[place]) else {
            return;
        };
        let Some(history) = histories.of(&parent).filter(|_| parent.member.is_predicted) else {
            return;
        };
        for (grave, child) in histories.children(history, start).flatten() {
            let has_room = spare.bodies > 0
                && spare.parts >= child.parts as usize
                && self.known().len() < self.body_limit();
            let (Err(place), true) = (self.place_of(child.id), has_room) else { continue };
            let kind_slot = child.listed_kind.map_or(parent.kind_slot, u32::from);
            let mut known = KnownBody::new(child.id, kind_slot, past.samplings.newest);
            if child.ended.is_some() {
                (known.despawned_at, known.grave) = (child.ended, grave);
            } else {
                let index = simulation.world.index_of(child.id);
                let Some(rank) = newcomers.iter().find(|it| Some(it.index) == index) else {
                    continue;
                };
                (known.index, known.distance) = (Some(rank.index as u32), rank.distance);
            }
            known.member.note_birth(child.born);
            self.insert(place, known);
            (spare.bodies, spare.parts) = (spare.bodies - 1, spare.parts - child.parts as usize);
            // This goes no deeper than there are generations.
            self.expect_children(moment, histories, (start, child.id), newcomers, spare);
        }
    }

    /// Once the members have been judged, the births and ends that the peer should find.
    pub(super) fn birth_hash(&self) -> BirthHash {
        let mut birth_hash = BirthHash::NONE;
        for known in self.known().iter().filter(|known| known.member.is_stepped) {
            if known.member.is_newborn {
                birth_hash.count_birth(known.id);
            }
            if known.index.is_none() {
                birth_hash.count_end(known.id);
            }
        }
        birth_hash
    }

    /// The children that stepped bodies have spawned since `start`, and that are not stepped themselves.
    pub(super) fn cancelled_births<'s, G: Game>(
        &'s self,
        histories: &'s Histories<'_, '_, G>,
        start: Tick,
    ) -> impl Iterator<Item = BodyId> + 's {
        let has_births = histories.journal.last_birth.is_some_and(|tick| !start.is_after(tick));
        let stepped =
            self.known().iter().take_while(move |_| has_births).filter(|it| it.member.is_stepped);
        let ids = stepped
            .filter_map(|it| histories.of(it))
            .flat_map(move |parent| histories.children(parent, start))
            .flatten()
            .map(|(_, it)| it.id);
        ids.filter(|&id| {
            let member = self.place_of(id).map(|place| self.known()[place].member);
            !member.is_ok_and(|member| member.is_newborn && member.is_stepped)
        })
    }

    /// After the steps of a frame, forgets the cancelled births, and the children that the peer has seen end.
    pub(super) fn settle_births(&mut self) {
        self.retain(|KnownBody { id, index, member, .. }| {
            let is_cancelled_births = core::mem::take(&mut member.is_newborn) && !member.is_stepped;
            let has_ended = member.is_stepped && index.is_none();
            // One of the host's still gets its notice, which no restart of the frames can lose.
            (member.is_predicted, member.is_stepped) =
                (member.is_predicted && !has_ended, member.is_stepped && !has_ended);
            !(is_cancelled_births || (has_ended && is_child(*id)))
        });
    }

    /// At a restart. The client may have missed births and ends, so both sides start on the children afresh.
    pub(super) fn forget_children(&mut self) {
        self.retain(|known| !is_child(known.id));
    }
}
