//! The bodies that a client has been told of.

use super::notices::KindBytes;
use super::track::{Moments, Track};
use crate::Tick;
use crate::net::Smoother;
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
    /// It is gone: despawned, or hidden.
    Left(BodyId),
}

/// A row of each of two lists.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The first rows are the known bodies, in id order. The slots of the others are free.
    id: BodyId,
    slot: usize,
    /// Whether the host has been told that the body entered.
    is_announced: bool,
    /// The first rows are the announced bodies that have since left. Those are polled before any
    /// other body is announced, so there is always room.
    departed: BodyId,
}

impl Row {
    pub(super) const EMPTY: Self =
        Self { id: BodyId(0), slot: 0, is_announced: false, departed: BodyId(0) };
}

pub(super) struct Roster<'a, State> {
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

impl<'a, State> Roster<'a, State> {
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
        let row = rows.find(|row| !row.is_announced && self.tracks[row.slot].is_drawn())?;
        row.is_announced = true;
        Some(ViewEvent::Entered(row.id))
    }

    /// Starts the track of a body that was `born` at some tick, if that is recent. It takes the place of one
    /// that has left and is still drawn, if it must.
    pub(super) fn enter(
        &mut self,
        id: BodyId,
        kind: usize,
        born: Option<Tick>,
    ) -> Option<&mut Track<State>> {
        let has_left = |place: &usize| self.tracks[self.rows[*place].slot].has_left();
        let place = match self.place_of(id) {
            Ok(place) => Some(place).filter(has_left)?,
            Err(_) => {
                if self.len == self.capacity() {
                    self.remove((0..self.len).find(has_left)?);
                }
                let place = self.place_of(id).err()?;
                (self.rows[self.len].id, self.rows[self.len].is_announced) = (id, false);
                (place..self.len).rev().for_each(|lower| self.swap_with_next(lower));
                self.len += 1;
                place
            }
        };
        let Row { slot, is_announced, .. } = self.rows[place];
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

    fn remove(&mut self, place: usize) {
        if self.rows[place].is_announced {
            self.rows[self.departures].departed = self.rows[place].id;
            self.departures += 1;
        }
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
