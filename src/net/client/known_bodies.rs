//! The bodies that a client has been told of.

use super::track::{Moments, Track};
use crate::Tick;
use crate::game::{CHILD_IDS, Game, Population, is_child};
use crate::net::Smoother;
use crate::net::replication::kinds::KindBytes;
use crate::storage::Storage;
use crate::world::BodyId;

/// A change in which bodies a client can draw, from [`poll_view_event`].
///
/// [`poll_view_event`]: super::Client::poll_view_event
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ViewEvent {
    /// The body has a kind and a pose: it was spawned, or has come into view.
    Entered(BodyId),
    /// It is gone: despawned, hidden, or predicted and never spawned. One that was wrongly predicted to be
    /// despawned enters again.
    Left(BodyId),
    /// It has [another kind](crate::net::Server::set_kind).
    Refitted(BodyId),
}

/// A row of each of two lists.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The first rows are the known bodies, in id order. The slots of the others are free.
    id: BodyId,
    slot: usize,
    /// Whether the host has been told that the body entered.
    is_announced: bool,
    /// It has had another kind since then, and the host has yet to be told.
    is_refitted: bool,
    /// The first rows are the announced bodies that have since left. Those are polled before any
    /// other body is announced, so there is always room.
    departed: BodyId,
}

impl Row {
    pub(super) const EMPTY: Self = Self {
        id: BodyId(0),
        slot: 0,
        is_announced: false,
        is_refitted: false,
        departed: BodyId(0),
    };
}

pub(super) struct KnownBodies<'a, State> {
    rows: Storage<'a, Row>,
    /// They are large, so they stay in place.
    tracks: Storage<'a, Track<State>>,
    len: usize,
    departures: usize,
    /// What each new body starts with.
    smoother: Smoother,
    /// Whether any body may be waiting for the picture to reach its spawn or its end.
    is_waiting: bool,
    /// Exactly one.
    pub(super) kind_bytes: Storage<'a, KindBytes>,
}

impl<'a, State> KnownBodies<'a, State> {
    /// There are as many rows as tracks.
    pub(super) fn new(
        mut rows: Storage<'a, Row>,
        tracks: Storage<'a, Track<State>>,
        mut kind_bytes: Storage<'a, KindBytes>,
        smoother: Smoother,
    ) -> Self {
        kind_bytes[0].clear();
        rows.iter_mut().enumerate().for_each(|(slot, row)| row.slot = slot);
        Self { rows, tracks, len: 0, departures: 0, smoother, is_waiting: false, kind_bytes }
    }

    pub(super) fn capacity(&self) -> usize {
        self.rows.len()
    }

    /// In id order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (BodyId, &Track<State>)> {
        self.rows[..self.len].iter().map(|row| (row.id, &self.tracks[row.slot]))
    }

    pub(super) fn for_each_mut(&mut self, mut visit: impl FnMut(BodyId, &mut Track<State>)) {
        self.rows[..self.len].iter().for_each(|row| visit(row.id, &mut self.tracks[row.slot]));
    }

    pub(super) fn get(&self, id: BodyId) -> Option<&Track<State>> {
        self.place_of(id).ok().map(|place| &self.tracks[self.rows[place].slot])
    }

    pub(super) fn get_mut(&mut self, id: BodyId) -> Option<&mut Track<State>> {
        self.place_of(id).ok().map(|place| &mut self.tracks[self.rows[place].slot])
    }

    /// Gives every body this smoother, from now on.
    pub(super) fn set_smoother(&mut self, smoother: Smoother) {
        self.smoother = smoother;
        self.tracks.iter_mut().for_each(|track| track.smoother = smoother);
    }

    pub(super) fn poll_event(&mut self) -> Option<ViewEvent> {
        if let Some(last) = self.departures.checked_sub(1) {
            self.departures = last;
            return Some(ViewEvent::Left(self.rows[last].departed));
        }
        let mut rows = self.rows[..self.len].iter_mut();
        let row = rows.find(|row| {
            (!row.is_announced || row.is_refitted) && self.tracks[row.slot].is_drawn()
        })?;
        let event = if row.is_announced { ViewEvent::Refitted } else { ViewEvent::Entered };
        (row.is_announced, row.is_refitted) = (true, false);
        Some(event(row.id))
    }

    /// Gives a known body the kind in another slot.
    pub(super) fn refit(&mut self, id: BodyId, kind: usize) -> Option<&mut Track<State>> {
        let place = self.place_of(id).ok()?;
        let row = &mut self.rows[place];
        let track = &mut self.tracks[row.slot];
        track.is_known().then_some(())?;
        (row.is_refitted, track.kind) = (true, kind);
        Some(track)
    }

    /// Makes the bodies that are drawn follow the births and ends in the `predicted` world. `is_member` says
    /// whether a body is in any pending move.
    pub(super) fn follow_cast<G: Game<State = State>>(
        &mut self,
        predicted: &Population<'_, G>,
        is_member: impl Fn(BodyId) -> bool,
    ) {
        for place in (0..self.len).rev() {
            let Row { id, slot, .. } = self.rows[place];
            let (track, is_there) =
                (&mut self.tracks[slot], predicted.world.index_of(id).is_some());
            track.is_foreseen_gone = !is_there && is_member(id);
            if track.is_unconfirmed && !is_there {
                self.remove(place);
            } else if track.is_foreseen_gone {
                track.has_been_drawn = false;
                self.announce_departure(place);
            }
        }
        for index in predicted.world.indices_of(&CHILD_IDS) {
            let (id, kind) = (predicted.world.body_at(index).id(), predicted.actor(index).kind);
            if let Ok(place) = self.place_of(id) {
                if self.tracks[self.rows[place].slot].is_unconfirmed {
                    self.set_kind(place, kind);
                }
            } else if self.make_room(Track::has_left)
                && let Some(track) = self.enter(id, kind, None)
            {
                track.is_unconfirmed = true;
            }
        }
        self.is_waiting = true;
    }

    /// A piece that was predicted has its parent's kind, which may turn out to have been refitted first.
    fn set_kind(&mut self, place: usize, kind: usize) -> &mut Track<State> {
        let row = &mut self.rows[place];
        let track = &mut self.tracks[row.slot];
        row.is_refitted |= core::mem::replace(&mut track.kind, kind) != kind && row.is_announced;
        track
    }

    /// Frees a place if there is none, by dropping a track that `can_go`. Returns whether there now is one.
    fn make_room(&mut self, can_go: impl Fn(&Track<State>) -> bool) -> bool {
        if self.len == self.capacity() {
            (0..self.len)
                .find(|&it| can_go(&self.tracks[self.rows[it].slot]))
                .inspect(|&it| self.remove(it));
        }
        self.len < self.capacity()
    }

    /// Starts the track of a body that was `born` at some tick, if that is recent. If it must, it takes the place
    /// of one that has left and is still drawn, or else of one that only the prediction has spawned.
    pub(super) fn enter(
        &mut self,
        id: BodyId,
        kind: usize,
        born: Option<Tick>,
    ) -> Option<&mut Track<State>> {
        let place = match self.place_of(id) {
            Ok(place) if self.tracks[self.rows[place].slot].is_unconfirmed => {
                let track = self.set_kind(place, kind);
                track.is_unconfirmed = false;
                return Some(track);
            }
            Ok(place) => Some(place).filter(|&it| self.tracks[self.rows[it].slot].has_left())?,
            Err(_) => {
                (self.make_room(Track::has_left) || self.make_room(|it| it.is_unconfirmed))
                    .then_some(())?;
                let place = self.place_of(id).err()?;
                (self.rows[self.len].id, self.rows[self.len].is_announced) = (id, false);
                (place..self.len).rev().for_each(|lower| self.swap_with_next(lower));
                self.len += 1;
                place
            }
        };
        let Row { slot, is_announced, .. } = self.rows[place];
        self.rows[place].is_refitted |= is_announced && self.tracks[slot].kind != kind;
        self.tracks[slot] = Track::new(kind, self.smoother);
        (self.tracks[slot].unborn_until, self.is_waiting) = (born.filter(|_| !is_announced), true);
        Some(&mut self.tracks[slot])
    }

    /// Ends a body's track, once the picture has reached `end`. Returns whether it had one.
    pub(super) fn leave(&mut self, id: BodyId, end: Option<Tick>) -> bool {
        let Ok(place) = self.place_of(id) else { return false };
        (self.tracks[self.rows[place].slot].left_at, self.is_waiting) = (end, true);
        if end.is_none() {
            self.remove(place);
        }
        true
    }

    /// Ends the tracks of all bodies that rules have spawned, once the picture has reached `end`.
    pub(super) fn leave_children(&mut self, end: Tick) {
        self.for_each_mut(|id, track| {
            track.left_at =
                track.left_at.or(Some(end).filter(|_| is_child(id) && track.is_known()));
        });
        self.is_waiting = true;
    }

    /// Shows the bodies whose spawns the picture has reached, and drops those whose ends it has passed.
    pub(super) fn keep_up(&mut self, moments: &Moments, is_predicted: impl Fn(BodyId) -> bool) {
        if !core::mem::take(&mut self.is_waiting) {
            return;
        }
        let mut is_waiting = false;
        self.remove_where(|it| {
            it.left_at.is_some_and(|end| it.time(moments).ticks_since(end.into()) > 0.0)
        });
        self.for_each_mut(|id, track| {
            let tick = track.time(moments).tick();
            track.unborn_until.take_if(|born| is_predicted(id) || !born.is_after(tick));
            track.has_been_drawn = track.is_drawn();
            is_waiting |= !track.is_drawn() || track.has_left();
        });
        self.is_waiting = is_waiting;
    }

    pub(super) fn remove_where(&mut self, is_gone: impl Fn(&Track<State>) -> bool) {
        for place in (0..self.len).rev() {
            if is_gone(&self.tracks[self.rows[place].slot]) {
                self.remove(place);
            }
        }
    }

    fn announce_departure(&mut self, place: usize) {
        if core::mem::take(&mut self.rows[place].is_announced) {
            self.rows[self.departures].departed = self.rows[place].id;
            self.departures += 1;
        }
    }

    fn remove(&mut self, place: usize) {
        self.announce_departure(place);
        self.len -= 1;
        (place..self.len).for_each(|lower| self.swap_with_next(lower));
    }

    /// Swaps two bodies, and leaves the departures where they are.
    fn swap_with_next(&mut self, lower: usize) {
        let (first, second) = (self.rows[lower], self.rows[lower + 1]);
        self.rows[lower] = Row { departed: first.departed, ..second };
        self.rows[lower + 1] = Row { departed: second.departed, ..first };
    }

    fn place_of(&self, id: BodyId) -> Result<usize, usize> {
        self.rows[..self.len].binary_search_by_key(&id, |row| row.id)
    }
}
