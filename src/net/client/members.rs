//! What the prediction keeps for each body that is in any of its pending moves.
//!
//! Those are the confirmed world's bodies, some of which may since have ended, and the ones that rules have
//! spawned in those moves.

use core::ops::{Deref, DerefMut, Range, RangeInclusive};

use super::forecast::Forecast;
use super::marks::Footprint;
use crate::Tick;
use crate::storage::Storage;
use crate::world::{BodyId, Needs, World};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MemberState {
    /// Its pending moves stand.
    Right,
    Mispredicted,
    /// The replay will give its moves, or find that it was never spawned.
    Replaying,
}

pub(super) struct Member<Input> {
    pub(super) id: BodyId,
    /// Which of each tick's marks is its own.
    pub(super) slot: usize,
    pub(super) status: MemberState,
    /// The last tick in which a prediction has spawned it.
    pub(super) born: Option<Tick>,
    /// Its bounding radius in its last move.
    pub(super) radius: f32,
    /// What it has depended on in its pending moves.
    pub(super) needs: Needs,
    pub(super) footprint: Footprint,
    /// What those moves ran on, and what is now expected.
    pub(super) forecast: Forecast<Input>,
    pub(super) next_forecast: Forecast<Input>,
}

impl<Input: Copy> Member<Input> {
    pub(super) const NEW: Self = Self {
        id: BodyId(0),
        slot: 0,
        status: MemberState::Mispredicted,
        born: None,
        radius: 0.0,
        needs: Needs::NONE,
        footprint: Footprint::NONE,
        forecast: Forecast::NONE,
        next_forecast: Forecast::NONE,
    };
}

/// It dereferences to the members, in id order. A member's *place* is its index among those.
pub(super) struct Members<'a, Input> {
    slots: Storage<'a, Member<Input>>,
    len: usize,
    /// For each body of the world that was last [matched](Self::match_with), the place of its member.
    pub(super) places: Storage<'a, usize>,
}

impl<'a, Input: Copy> Members<'a, Input> {
    /// The two have the same length.
    pub(super) fn new(mut slots: Storage<'a, Member<Input>>, places: Storage<'a, usize>) -> Self {
        slots.iter_mut().enumerate().for_each(|(slot, member)| member.slot = slot);
        Self { slots, len: 0, places }
    }

    pub(super) fn capacity(&self) -> usize {
        self.slots.len()
    }

    /// The place of a body's member, or else where it would go.
    pub(super) fn place_of(&self, id: BodyId) -> Result<usize, usize> {
        self.binary_search_by_key(&id, |member| member.id)
    }

    pub(super) fn places_of(&self, ids: &RangeInclusive<BodyId>) -> Range<usize> {
        self.partition_point(|it| it.id < *ids.start())
            ..self.partition_point(|it| it.id <= *ids.end())
    }

    pub(super) fn is_replaying(&self, id: BodyId) -> bool {
        self.place_of(id).is_ok_and(|place| self[place].status == MemberState::Replaying)
    }

    pub(super) fn any_is(&self, status: MemberState) -> bool {
        self.iter().any(|member| member.status == status)
    }

    pub(super) fn set_all(&mut self, status: MemberState) {
        self.iter_mut().for_each(|member| member.status = status);
    }

    /// There is room for it, and `place` keeps the order.
    pub(super) fn insert(&mut self, place: usize, id: BodyId) -> &mut Member<Input> {
        self.len += 1;
        self[place..].rotate_right(1);
        self[place] = Member { id, slot: self[place].slot, ..Member::NEW };
        &mut self[place]
    }

    pub(super) fn remove(&mut self, place: usize) {
        self[place..].rotate_left(1);
        self.len -= 1;
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Fills the [`places`](Self::places) for a world, all of whose bodies are members.
    pub(super) fn match_with(&mut self, world: &World<'_>) {
        let mut members = self.slots[..self.len].iter().enumerate();
        for (place, body) in self.places.iter_mut().zip(world.bodies()) {
            *place =
                members.find(|(_, member)| member.id == body.id()).map_or(0, |(place, _)| place);
        }
    }

    /// The member of the body at `index` in that world.
    pub(super) fn of(&mut self, index: usize) -> &mut Member<Input> {
        &mut self.slots[self.places[index]]
    }

    /// Marks each body that a mispredicted one has needed since `start`, or has been needed by. A child needs
    /// its parent, so one that the confirmed world lacks is always replayed with that.
    pub(super) fn spread_doubt(&mut self, start: Tick) {
        let mut has_spread = true;
        while core::mem::take(&mut has_spread) {
            for place in 0..self.len {
                let (status, needs) = (self[place].status, self[place].needs.clone());
                for ids in needs.since(start) {
                    for other in self.places_of(&ids) {
                        let doubted = match (status, self[other].status) {
                            (MemberState::Mispredicted, MemberState::Right) => other,
                            (MemberState::Right, MemberState::Mispredicted) => place,
                            _ => continue,
                        };
                        (self[doubted].status, has_spread) = (MemberState::Mispredicted, true);
                    }
                }
            }
        }
    }
}

impl<Input> Deref for Members<'_, Input> {
    type Target = [Member<Input>];

    fn deref(&self) -> &Self::Target {
        &self.slots[..self.len]
    }
}

impl<Input> DerefMut for Members<'_, Input> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.slots[..self.len]
    }
}
