//! The impacts that are yet to be resolved, earliest first: a binary heap with at most one impact
//! for each body, laid out across the slots.

use crate::geometry::Surface;
use crate::math::Vec3;
use crate::world::BodySlot;

/// The first thing that a body will hit if nothing changes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Impact {
    /// Seconds into the tick.
    pub(super) time: f32,
    pub(super) obstacle: Obstacle,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Obstacle {
    /// The normal points towards the body. The gap is negative if they already overlap. The
    /// material is the pair's.
    Level { normal: Vec3, gap: f32, surface: Surface },
    /// The impact is out of date if that body has had more `impacts` since.
    Body { index: u32, impacts: u8 },
}

impl Impact {
    /// Orders impacts by time and then by their bodies' ids, whichever of the two holds the impact.
    #[inline]
    pub(super) fn key(&self, holder: u32) -> (f32, u32, u32) {
        match self.obstacle {
            Obstacle::Level { .. } => (self.time, holder, holder),
            Obstacle::Body { index, .. } => (self.time, holder.min(index), holder.max(index)),
        }
    }
}

pub(super) struct Queue {
    len: usize,
}

impl Queue {
    pub(super) const fn new() -> Self {
        Self { len: 0 }
    }

    /// Replaces whatever impact `body` holds.
    #[inline]
    pub(super) fn set(&mut self, slots: &mut [BodySlot], body: usize, impact: Option<Impact>) {
        if let Some((row, _)) = slots[body].scratch.queued.take() {
            self.len -= 1;
            if (row as usize) < self.len {
                self.settle(slots, row as usize, slots[self.len].queued);
            }
        }
        if let Some(impact) = impact {
            slots[body].scratch.queued = Some((self.len as u32, impact));
            self.len += 1;
            self.settle(slots, self.len - 1, body as u32);
        }
    }

    /// Takes the earliest impact, with the body that held it.
    pub(super) fn pop(&mut self, slots: &mut [BodySlot]) -> Option<(usize, Impact)> {
        let body = slots[..self.len].first()?.queued as usize;
        let (_, impact) = slots[body].scratch.queued?;
        self.set(slots, body, None);
        Some((body, impact))
    }

    /// Fills the vacant `row` with `body`, moving it up or down to where it belongs.
    fn settle(&self, slots: &mut [BodySlot], mut row: usize, body: u32) {
        let key = |slots: &[BodySlot], body: u32| {
            slots[body as usize].scratch.queued.map(|(_, impact)| impact.key(body))
        };
        let row_key = |slots: &[BodySlot], row: usize| key(slots, slots[row].queued);
        let own = key(slots, body);
        while row > 0 && own < row_key(slots, (row - 1) / 2) {
            place(slots, row, slots[(row - 1) / 2].queued);
            row = (row - 1) / 2;
        }
        while 2 * row + 1 < self.len {
            let (left, right) = (2 * row + 1, 2 * row + 2);
            let child = if right < self.len && row_key(slots, right) < row_key(slots, left) {
                right
            } else {
                left
            };
            if own <= row_key(slots, child) {
                break;
            }
            place(slots, row, slots[child].queued);
            row = child;
        }
        place(slots, row, body);
    }
}

fn place(slots: &mut [BodySlot], row: usize, body: u32) {
    slots[row].queued = body;
    if let Some((place, _)) = &mut slots[body as usize].scratch.queued {
        *place = row as u32;
    }
}
