//! The impacts that are yet to be resolved, earliest first: a binary heap with at most one impact
//! for each body.

use bytemuck::{Pod, Zeroable};

use crate::math::Vec3;
use crate::world::step::context::LEVEL;
use crate::world::step::narrow_phase::PairSurface;

const NOT_QUEUED: u32 = u32::MAX;

/// What a body last gave way to. The normals point towards it, and are zero if there is nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Backing {
    pub(super) level_normal: Vec3,
    pub(super) normal: Vec3,
    pub(super) backer: Resistance,
}

/// The first thing that a body will hit if nothing changes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Impact {
    /// Seconds into the tick.
    pub(super) time: f32,
    /// The lesser and the greater id of its bodies. With the level, both are the body's.
    pub(super) ids: [u32; 2],
    /// The other body's slot, or the level's.
    pub(super) other: u32,
    /// The impact is out of date if that body has had more changes of course since.
    pub(super) course_changes: u32,
    /// For a ball that hits the level.
    pub(super) touch: LevelTouch,
}

/// Where a sweep met the level.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LevelTouch {
    /// Towards the body.
    pub(super) normal: Vec3,
    /// Negative if they already overlap.
    pub(super) gap: f32,
    pub(super) surface: PairSurface,
}

/// What continuous collision keeps for a body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Watch {
    impact: Impact,
    /// Its place in the heap.
    place: u32,
    pub(super) backing: Backing,
}

pub(super) struct Queue<'q> {
    /// By slot. Only those of bodies that have been [`admit`](Self::admit)ted mean anything.
    pub(super) watches: &'q mut [Watch],
    heap: &'q mut [u32],
    len: usize,
}

impl Impact {
    pub(super) fn with_level(time: f32, id: u32, touch: LevelTouch) -> Self {
        Self { time, ids: [id; 2], other: LEVEL, course_changes: 0, touch }
    }

    /// Orders impacts by time and then by their bodies' ids, whichever of the two holds the impact.
    #[inline]
    pub(super) fn is_before(&self, other: &Self) -> bool {
        (self.time, self.ids) < (other.time, other.ids)
    }
}

impl<'q> Queue<'q> {
    pub(super) const fn new(watches: &'q mut [Watch], heap: &'q mut [u32]) -> Self {
        Self { watches, heap, len: 0 }
    }

    /// Starts a body's watch, with no impact and no backing.
    pub(super) fn admit(&mut self, slot: usize) {
        (self.watches[slot].place, self.watches[slot].backing) = (NOT_QUEUED, Backing::zeroed());
    }

    /// Replaces whatever impact the body in `slot` holds.
    pub(super) fn set(&mut self, slot: usize, impact: Option<Impact>) {
        let place = core::mem::replace(&mut self.watches[slot].place, NOT_QUEUED);
        if place != NOT_QUEUED {
            self.len -= 1;
            if (place as usize) < self.len {
                self.settle(place as usize, self.heap[self.len]);
            }
        }
        if let Some(impact) = impact {
            self.watches[slot].impact = impact;
            self.len += 1;
            self.settle(self.len - 1, slot as u32);
        }
    }

    /// Takes the earliest impact, with the slot of the body that held it.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<(usize, Impact)> {
        let slot = *self.heap[..self.len].first()? as usize;
        self.set(slot, None);
        Some((slot, self.watches[slot].impact))
    }

    /// Fills the vacant `place` with `slot`, moving it up or down to where it belongs.
    fn settle(&mut self, mut place: usize, slot: u32) {
        while place > 0 && self.is_before(slot, self.heap[(place - 1) / 2]) {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        while 2 * place + 1 < self.len {
            let (left, right) = (2 * place + 1, 2 * place + 2);
            let is_right = right < self.len && self.is_before(self.heap[right], self.heap[left]);
            let child = if is_right { right } else { left };
            if !self.is_before(self.heap[child], slot) {
                break;
            }
            self.put(place, self.heap[child]);
            place = child;
        }
        self.put(place, slot);
    }

    fn is_before(&self, a: u32, b: u32) -> bool {
        self.watches[a as usize].impact.is_before(&self.watches[b as usize].impact)
    }

    fn put(&mut self, place: usize, slot: u32) {
        (self.heap[place], self.watches[slot as usize].place) = (slot, place as u32);
    }
}

/// How firmly a body resists a push.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Resistance {
    /// Its own and that of all behind it, in kg.
    pub(super) mass: f32,
    /// The slot of the body at the far end, which takes the impulse.
    pub(super) root: u32,
}
