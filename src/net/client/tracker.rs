//! Takes what a predicted tick says of its bodies to their members.

use core::ops::RangeInclusive;

use super::marks::{Footprint, Mark, Marks};
use super::members::{MemberState, Members};
use crate::Tick;
use crate::game::{Birth, Witness};
use crate::geometry::Aabb;
use crate::world::{Body, BodyId};

/// Other bodies' children leave one in this many of the members for the player's own.
const KEPT_FOR_OWN: usize = 8;

pub(super) struct Tracker<'t, 'a, Input> {
    /// They are matched with the world that runs, which has `len` bodies.
    pub(super) members: &'t mut Members<'a, Input>,
    pub(super) len: usize,
    pub(super) marks: &'t mut Marks<'a>,
    pub(super) own: Option<BodyId>,
    pub(super) tick: Tick,
    pub(super) is_replay: bool,
    /// It is set by a birth or an end.
    pub(super) has_new_cast: &'t mut bool,
}

impl<Input: Copy> Tracker<'_, '_, Input> {
    /// The place of a child's member, which is new unless an earlier prediction spawned it too.
    fn place_for(&mut self, id: BodyId, is_own: bool) -> Option<usize> {
        let members = &mut *self.members;
        let place = match members.place_of(id) {
            Ok(place) => return Some(place),
            Err(place) => place,
        };
        let kept = if is_own { 0 } else { members.capacity() / KEPT_FOR_OWN };
        if members.len() + kept >= members.capacity() {
            return None;
        }
        self.marks.clear(members.insert(place, id).slot);
        members.places[..self.len].iter_mut().for_each(|it| *it += usize::from(*it >= place));
        Some(place)
    }
}

impl<Input: Copy> Witness for Tracker<'_, '_, Input> {
    fn need(&mut self, index: usize, ids: RangeInclusive<BodyId>) {
        // What the old prediction of a replayed body does is of no account.
        let member = self.members.of(index);
        if self.is_replay || member.status == MemberState::Right {
            member.needs.note(ids, self.tick);
        }
    }

    fn cover(&mut self, index: usize, bounds: &Aabb) {
        self.members.of(index).footprint.moved = Some(*bounds);
    }

    fn search(&mut self, index: usize, bounds: &Aabb) {
        let searched = &mut self.members.of(index).footprint.searched;
        *searched = Some(searched.map_or(*bounds, |old| old.union(bounds)));
    }

    fn sense(&mut self, index: usize) {
        self.members.of(index).footprint.has_sensed = true;
    }

    fn birth(&mut self, Birth { index, body, parent_index, .. }: Birth<'_>) -> bool {
        let parent = self.members.of(parent_index - usize::from(parent_index > index));
        let (status, is_own) = (parent.status, Some(parent.id) == self.own);
        let Some(place) = self.place_for(body.id(), is_own) else { return false };
        self.members.places.copy_within(index..self.len, index + 1);
        (self.members.places[index], self.len, *self.has_new_cast) = (place, self.len + 1, true);
        let member = &mut self.members[place];
        (member.status, member.born) = (status, Some(self.tick));
        member.footprint = Footprint::NONE;
        true
    }

    fn end(&mut self, index: usize, body: &Body) {
        let (&mut origin, marks) = self.marks.of(self.tick);
        marks[self.members.of(index).slot] = Mark::of_end(body, origin);
        self.members.places.copy_within(index + 1..self.len, index);
        (self.len, *self.has_new_cast) = (self.len - 1, true);
    }
}
