//! The pieces that come off a ship. Each has the ship's kind, and a state that says which modules it is.

use backspin::flight::{Module, ModuleSet};
use backspin::game::{Control, Quota};
use backspin::geometry::Layers;
use backspin::math::Vec3;

use super::blueprint::{HULL, JOINT_GAP};
use super::layers;
use super::types::{Debris, Kind, Ships, State};

/// A ship can shed this many pieces at once, and one more at each interval.
const BURST: u32 = 4;
const INTERVAL_TICKS: u32 = 30;
const LIFE_TICKS: u32 = 240;
pub(super) const QUOTA: Quota =
    Quota::new(BURST).with_interval(INTERVAL_TICKS).with_lifetime(LIFE_TICKS);
pub(super) const MOST_ALIVE: usize = (BURST + (LIFE_TICKS - 1) / INTERVAL_TICKS) as usize;

/// The blast throws a piece away from the hull at this many m/s.
const BLAST_SPEED: f32 = 3.0;
/// Modules overlap, so a new piece passes through other bodies for this long.
const CLEARING_TICKS: u8 = 60;

impl Debris {
    /// Which of the [`Blueprint`](super::Blueprint)'s modules it is made of.
    pub const fn attached(&self) -> ModuleSet {
        self.attached
    }

    pub(super) const fn layers(&self) -> Layers {
        if self.age < CLEARING_TICKS { layers::FRESH_SCRAP } else { layers::SCRAP }
    }

    pub(super) fn drift(&mut self, cx: &mut Control<Ships>) {
        if self.age == 0 {
            // A piece keeps its ship's frame, whose origin is in the hull.
            let (rotation, mass) = (cx.body().pose().rotation, cx.body().mass_properties());
            let away = rotation * mass.center().normalize_or(Vec3::Y);
            let impulse = away * (BLAST_SPEED * mass.mass());
            _ = cx.body_mut().apply_impulse(impulse);
        }
        self.age = self.age.saturating_add(1).min(CLEARING_TICKS);
    }
}

/// Breaks the `struck` module off a ship, with all that it alone held to the hull, and returns what the
/// ship keeps.
///
/// No module ever vanishes. Pieces that the quota has no room for leave as one body with the struck module,
/// and while it is empty the ship holds together.
pub(super) fn break_off(
    cx: &mut Control<Ships>,
    (kind, modules): (&Kind, &[Module]),
    attached: ModuleSet,
    struck: usize,
) -> ModuleSet {
    let Ok(pieces) = attached.without(struck).pieces(modules, JOINT_GAP) else { return attached };
    let (mut kept, mut remainder) = (attached, ModuleSet::NONE.with(struck));
    for severed in pieces.filter(|piece| !piece.contains(HULL)) {
        if cx.spawns_left(kind) > 1 && shed(cx, severed) {
            kept = kept.difference(severed);
        } else {
            remainder = remainder.union(severed);
        }
    }
    if shed(cx, remainder) { kept.difference(remainder) } else { kept }
}

/// Returns whether the piece became a body.
fn shed(cx: &mut Control<Ships>, attached: ModuleSet) -> bool {
    cx.split(State::Debris(Debris { attached, age: 0 })).is_ok()
}
