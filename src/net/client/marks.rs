//! What is remembered of each predicted body in each pending tick.
//!
//! A hash stands for its bits, to compare with the confirmed world's. A box stands for all that its move and
//! its rules covered, to tell whether a replay of other bodies can have reached it.

use crate::Tick;
use crate::geometry::Aabb;
use crate::math::{Position, Vec3};
use crate::storage::Storage;
use crate::world::{Body, SLOP};

/// What one body covers in the tick that is being run.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub(super) moved: Option<Aabb>,
    pub(super) searched: Option<Aabb>,
    pub(super) has_sensed: bool,
}

impl Footprint {
    pub(super) const NONE: Self = Self { moved: None, searched: None, has_sensed: false };
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// Where it ended the tick. A client keeps thousands of marks, so this is from the tick's origin.
    offset: Vec3,
    /// Of a box about that place.
    half_extents: Vec3,
    /// Its lowest bits are [`HAS_SENSED`] and [`IS_PRESENT`].
    hash: u32,
}

/// It would have noticed any bounding sphere in the box, and not just a shape.
const HAS_SENSED: u32 = 1;
/// It was in the world when the tick ended.
const IS_PRESENT: u32 = 2;
const FLAGS: u32 = HAS_SENSED | IS_PRESENT;

impl Mark {
    /// That of a body which is yet to be spawned, or is gone. It meets nothing.
    pub(super) const ABSENT: Self =
        Self { offset: Vec3::ZERO, half_extents: Vec3::splat(f32::NEG_INFINITY), hash: 0 };

    /// That of a body which is taken out as the tick begins, and wakes the sleepers that it touched.
    pub(super) fn of_end(body: &Body, origin: Position) -> Self {
        let half_extents = Vec3::splat(body.bounding_radius() + SLOP);
        Self { offset: body.position() - origin, half_extents, hash: 0 }
    }

    pub(super) fn new(
        body: &Body,
        (fingerprint, reach): (u64, f32),
        covered: &Footprint,
        origin: Position,
    ) -> Self {
        let centre = body.position();
        // The boxes' corners are rounded, which counts far from the origin.
        let rounding = centre.to_vec3().abs() * f32::EPSILON;
        let [moved, searched] = [covered.moved, covered.searched].map(|bounds| {
            let reach =
                |it: Aabb| (Position::from(it.max) - centre).max(centre - Position::from(it.min));
            bounds.map_or(Vec3::ZERO, |it| (reach(it) + rounding).max(Vec3::ZERO))
        });
        let in_reach = moved + Vec3::splat(body.bounding_radius() + reach);
        let has_sensed = covered.has_sensed || (searched - in_reach).max_element() > 0.0;
        Self {
            offset: body.position() - origin,
            half_extents: if has_sensed { in_reach } else { moved.max(searched) },
            hash: fingerprint as u32 & !FLAGS
                | IS_PRESENT
                | if has_sensed { HAS_SENSED } else { 0 },
        }
    }

    pub(super) fn is_present(&self) -> bool {
        self.hash & IS_PRESENT != 0
    }

    pub(super) fn has_fingerprint(&self, fingerprint: u64) -> bool {
        self.is_present() && (self.hash ^ fingerprint as u32) & !FLAGS == 0
    }

    pub(super) fn position(&self, origin: Position) -> Position {
        origin + self.offset
    }

    /// Whether either of two bodies may have had an effect on the other. Each is given with its bounding radius.
    #[inline]
    pub(super) fn may_meet(&self, radius: f32, other: &Self, other_radius: f32) -> bool {
        let sensed = (self.hash & HAS_SENSED) as f32 * other_radius
            + (other.hash & HAS_SENSED) as f32 * radius;
        let gaps = (self.offset - other.offset).abs() - (self.half_extents + other.half_extents);
        gaps.max_element() <= sensed + SLOP
    }
}

pub(super) struct Marks<'a> {
    /// For each tick's place, a mark for each slot.
    marks: Storage<'a, Mark>,
    /// Their number is a power of two, so that it divides the range of a tick.
    origins: Storage<'a, Position>,
}

impl<'a> Marks<'a> {
    pub(super) const fn new(marks: Storage<'a, Mark>, origins: Storage<'a, Position>) -> Self {
        Self { marks, origins }
    }

    /// How many ticks it has room for.
    pub(super) fn ticks(&self) -> u32 {
        self.origins.len() as u32
    }

    /// Makes the body with this `slot` absent from every tick.
    pub(super) fn clear(&mut self, slot: usize) {
        let slots = self.marks.len() / self.origins.len();
        self.marks.iter_mut().skip(slot).step_by(slots).for_each(|mark| *mark = Mark::ABSENT);
    }

    /// The origin and the marks of the move of `tick`.
    pub(super) fn of(&mut self, tick: Tick) -> (&mut Position, &mut [Mark]) {
        let (place, slots) =
            (tick.0 as usize % self.origins.len(), self.marks.len() / self.origins.len());
        (&mut self.origins[place], &mut self.marks[place * slots..][..slots])
    }
}
