//! A bot's walk over the bridge, the see-saw or the conveyor of the built-in yard.

use backspin::math::{Rng, Vec3};

use super::see_saw;
use super::types::Input;
use super::yard::{BELT_ENDS, BELT_X, DECK_Z, FOOT};
use crate::View;

// In metres.
/// It lines up this far before the start, and leaves as far after the end.
const RUN_UP: f32 = 1.2;
/// It comes to the line from the middle of the yard, by a point this far to the side.
const DETOUR: f32 = 2.5;
/// It heads for the point of the line that is this far ahead.
const LOOK_AHEAD: f32 = 1.5;
const NEAR_ENOUGH: f32 = 0.6;

/// A straight line to walk along, seen from above.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tour {
    start: Vec3,
    end: Vec3,
    /// How many it has passed of the detour and the start.
    passed: usize,
}

impl Tour {
    /// There is none on a level without the see-saw.
    pub(super) fn choose(view: &View, rng: &mut Rng) -> Option<Self> {
        let is_hinged = |id| {
            view.world.joints(id).is_ok_and(|mut it| it.any(|joint| joint.partner().is_none()))
        };
        let board = view.world.body(see_saw::ID).ok().filter(|it| is_hinged(it.id()))?;
        let either_way = if rng.chance(0.5) { 1.0 } else { -1.0 };
        let (middle, half) = match rng.below(5) {
            0 | 1 => (Vec3::Z * DECK_Z, Vec3::X * (either_way * FOOT)),
            2 | 3 => {
                let uphill = if (board.pose().rotation * Vec3::X).y > 0.0 { 1.0 } else { -1.0 };
                (level(see_saw::PIVOT), Vec3::X * (uphill * see_saw::HALF_EXTENTS.x))
            }
            _ => {
                let [from, to] = BELT_ENDS;
                (
                    Vec3::new(BELT_X, 0.0, (from + to) / 2.0),
                    Vec3::Z * (either_way * (to - from) / 2.0),
                )
            }
        };
        let half = half + half.normalize_or(Vec3::X) * RUN_UP;
        Some(Self { start: middle - half, end: middle + half, passed: 0 })
    }

    /// The controls that take the bot on, or none at the end.
    pub(super) fn walk(&mut self, view: &View) -> Option<Input> {
        let here = level(view.place());
        let along = (self.end - self.start).normalize_or(Vec3::X);
        let inward = -self.start.reject_from(along).normalize_or(Vec3::Z);
        let goal = match [self.start + inward * DETOUR, self.start].get(self.passed) {
            Some(&corner) => {
                self.passed += usize::from(here.distance(corner) < NEAR_ENOUGH);
                corner
            }
            None if (self.end - here).dot(along) < 0.0 => return None,
            None => self.start + along * ((here - self.start).dot(along) + LOOK_AHEAD),
        };
        Some(Input::towards(goal - here))
    }
}

fn level(point: Vec3) -> Vec3 {
    Vec3 { y: 0.0, ..point }
}
