//! Which entities one peer knows, and the notices that keep that in step with what it may see.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::entity_table::EntityTable;
use super::fields::MAX_CHANGE_LEN;
use crate::format::{NoRoom, Writer};
use crate::math::Position;
use crate::net::replication::frame::Notice;
use crate::net::replication::kinds::{KindUnderway, KnownKinds};
use crate::net::replication::rank::{Rank, STICKINESS};
use crate::net::replication::seen::{Progress, SampleRing, Updates, Watched};
use crate::net::transport::acks::Sampling;
use crate::world::BodyId;

/// The notices of entities that leave may take this many bytes beyond the room for notices.
pub(super) const LEAVING_LEN: usize = 512;

/// An entity that a peer has been told of.
#[derive(Clone, Copy)]
pub(super) struct Known {
    ticket: u32,
    slot: u32,
    life: u64,
    kind_slot: u32,
    /// From the peer's focus, in metres. It is `None` while the entity only waits to be forgotten.
    distance: Option<f32>,
    progress: Progress,
}

impl Known {
    pub(super) const EMPTY: Self = Self {
        ticket: 0,
        slot: 0,
        life: 0,
        kind_slot: 0,
        distance: None,
        progress: Progress::new(0),
    };
}

/// What a snapshot has found out about an entity's slot. It counts only if it has that snapshot's number.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    snapshot: u64,
    place: Option<u32>,
    is_ranked: bool,
}

#[derive(Default)]
pub(super) struct ViewState {
    pub(super) len: usize,
    /// How many entities it may see, and has no room for.
    pub(super) crowded_out: usize,
    next_ticket: u32,
    kind_underway: KindUnderway,
}

/// A peer's view, with its share of the replicator's tables.
pub(super) struct Viewer<'v, 'a, Kind> {
    pub(super) entity_table: &'v EntityTable<'a, Kind>,
    pub(super) state: &'v mut ViewState,
    /// The first `state.len` are in use, in the order of their tickets.
    pub(super) known: &'v mut [Known],
    pub(super) kinds: KnownKinds<'v>,
    pub(super) change: [u8; MAX_CHANGE_LEN],
}

impl<Kind: PartialEq + Serialize + DeserializeOwned> Viewer<'_, '_, Kind> {
    /// Notes which known entities the peer still sees and has room for, and returns those that it has yet to be told
    /// of, nearest first. `marks` and `scratch` have room for every entity, and `snapshot` is a new number.
    pub(super) fn look<'r>(
        &mut self,
        (focus, visible): (Position, impl Iterator<Item = u32>),
        (marks, snapshot): (&mut [Mark], u64),
        scratch: &'r mut [Rank],
    ) -> &'r [Rank] {
        let entity_table = self.entity_table;
        for (place, known) in (0..).zip(&mut self.known[..self.state.len]) {
            // One that is waiting to be forgotten has missed updates, so it must enter afresh.
            let is_same =
                entity_table.sampled(known.slot as usize).is_some_and(|it| it.0.life == known.life);
            if known.distance.take().is_some() && is_same {
                marks[known.slot as usize] =
                    Mark { snapshot, place: Some(place), is_ranked: false };
            }
        }
        // When the tickets run out every entity leaves, and they start again.
        if self.state.next_ticket == u32::MAX {
            self.state.next_ticket = if self.state.len == 0 { 0 } else { u32::MAX };
            return &[];
        }
        let ranks = visible.filter_map(|id| {
            let index = entity_table.order.slot_of(id)? as usize;
            let old = Some(marks[index]).filter(|it| it.snapshot == snapshot).unwrap_or_default();
            marks[index] = Mark { snapshot, is_ranked: true, ..old };
            let entity = entity_table.sampled(index).filter(|_| !old.is_ranked)?.0;
            let weight = if old.place.is_some() { STICKINESS } else { 1.0 } / entity.importance;
            let distance = entity.motion.position.distance(focus) * weight;
            Some(Rank { index, place: old.place.map(|place| place as usize), class: 0, distance })
        });
        let ranks = Rank::collect(ranks, scratch);
        self.state.crowded_out = ranks.len().saturating_sub(self.known.len());
        let (wanted, mut newcomers) = (Rank::nearest(ranks, self.known.len()), 0);
        for turn in 0..wanted.len() {
            if let Some((place, (entity, _))) =
                wanted[turn].place.zip(entity_table.sampled(wanted[turn].index))
            {
                self.known[place].distance = Some(entity.motion.position.distance(focus));
            } else {
                wanted[newcomers] = wanted[turn];
                newcomers += 1;
            }
        }
        wanted[..newcomers].sort_unstable_by(Rank::stronger_first);
        &wanted[..newcomers]
    }

    /// Whether there are notices to write, if `newcomers` may take `room` bytes.
    pub(super) fn has_news(&self, newcomers: &[Rank], room: usize) -> bool {
        (room > 0 && !newcomers.is_empty())
            || self.known[..self.state.len].iter().any(|it| it.distance.is_none())
    }

    /// Tells the peer of the entities that have left, and then of `newcomers` until `room` bytes are used. What does
    /// not fit goes in a later snapshot.
    pub(super) fn write_notices(&mut self, newcomers: &[Rank], room: usize, out: &mut Writer<'_>) {
        let (end, mut kept, mut has_leavers) = (out.len() + room, 0, false);
        for place in 0..self.state.len {
            let known = self.known[place];
            if known.distance.is_none() && out.len() < end + LEAVING_LEN {
                out.put(&Notice::Leave { id: BodyId(known.ticket), age: 0 });
                self.kinds.add_users(known.kind_slot, -1);
            } else {
                has_leavers |= known.distance.is_none();
                self.known[kept] = known;
                kept += 1;
            }
        }
        self.state.len = kept;
        // Two long kinds must not keep taking each other's turn.
        let (entity_table, underway) = (self.entity_table, self.state.kind_underway.serial());
        let serial = |rank: &Rank| {
            entity_table.sampled(rank.index).map(|it| entity_table.kinds.serial(it.0.kind))
        };
        let first = newcomers.iter().filter(|rank| serial(rank) == underway);
        let mut all = first.chain(newcomers.iter().filter(|rank| serial(rank) != underway));
        if !has_leavers {
            let _ = all.try_for_each(|rank| self.introduce(rank.index, end, out));
        }
    }

    /// There is room for each that is wanted, because all others have been forgotten.
    fn introduce(&mut self, slot: usize, end: usize, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        let ticket = Some(self.state.next_ticket).filter(|&it| it < u32::MAX && out.len() < end);
        let (ticket, (entity, &sample)) =
            ticket.zip(self.entity_table.sampled(slot)).ok_or(NoRoom)?;
        let kind = (&self.entity_table.kinds, entity.kind);
        let Some(kind_slot) = self.kinds.provide(kind, &mut self.state.kind_underway, end, out)?
        else {
            return Ok(());
        };
        out.put(&Notice::Enter { id: BodyId(ticket), slot: kind_slot, age: None, sample });
        out.section(|out| {
            out.put(&entity.id);
            out.bytes(
                entity.tracked_fields.write_change(None, &mut self.change).unwrap_or_default(),
            );
        });
        let progress = Progress::new(self.entity_table.samplings.newest);
        self.known[self.state.len] = Known {
            ticket,
            slot: slot as u32,
            life: entity.life,
            kind_slot,
            distance: Some(0.0),
            progress,
        };
        self.kinds.add_users(kind_slot, 1);
        (self.state.len, self.state.next_ticket) = (self.state.len + 1, ticket + 1);
        Ok(())
    }

    /// Lets each entity gather priority, and returns those that are due. `scratch` has room for all that are known.
    pub(super) fn due<'r>(
        &mut self,
        updates: &Updates<'_>,
        scratch: &'r mut [Rank],
    ) -> &'r mut [Rank] {
        let due =
            self.known[..self.state.len].iter_mut().enumerate().filter_map(|(place, known)| {
                known.progress.advance(updates.acks, updates.frames, false);
                let (distance, (entity, _)) =
                    known.distance.zip(self.entity_table.sampled(known.slot as usize))?;
                let urgency = (distance, entity.importance);
                updates.gather_priority(
                    (place, place),
                    &mut known.progress,
                    entity.sample_ring.changed,
                    urgency,
                )
            });
        Rank::collect(due, scratch)
    }
}

impl<Kind> Watched for Viewer<'_, '_, Kind> {
    fn progress(&mut self, place: usize) -> &mut Progress {
        &mut self.known[place].progress
    }

    fn body(&self, _index: usize, place: usize) -> Option<(BodyId, &SampleRing)> {
        let Known { ticket, slot, .. } = self.known[place];
        Some((BodyId(ticket), &self.entity_table.sampled(slot as usize)?.0.sample_ring))
    }

    fn details(&mut self, _index: usize, place: usize, known: Sampling) -> Option<&[u8]> {
        let (entity, _) = self.entity_table.sampled(self.known[place].slot as usize)?;
        entity.tracked_fields.write_change(Some(known), &mut self.change)
    }
}
