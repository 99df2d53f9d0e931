//! A skater who weaves through the pack.

use backspin::control::SkaterInput;
use backspin::math::{Rng, Vec3};

use super::track::{LANES, radius_of};
use crate::{Bot, View};

/// Twice a second.
const TICKS_IN_LANE: u32 = 30;
/// It heads for the point of its new lane that is this many metres ahead.
const LOOK_AHEAD: f32 = 8.0;

/// Laps the ring flat out. Twice a second it turns its stick towards a neighbouring lane, and holds it there.
#[derive(Clone, Debug)]
pub struct Racer {
    rng: Rng,
    held: Option<SkaterInput>,
    ticks_to_hold: u32,
}

impl Bot for Racer {
    type Input = SkaterInput;

    fn new(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        Self { ticks_to_hold: 1 + rng.below(TICKS_IN_LANE), held: None, rng }
    }

    fn play(&mut self, view: &View) -> SkaterInput {
        if self.ticks_to_hold == 0 {
            (self.held, self.ticks_to_hold) = (None, TICKS_IN_LANE);
        }
        self.ticks_to_hold -= 1;
        *self.held.get_or_insert_with(|| change_lane(view, &mut self.rng))
    }
}

fn change_lane(view: &View, rng: &mut Rng) -> SkaterInput {
    let place = Vec3 { y: 0.0, ..view.place() };
    let (radius, outward) = (place.length(), place.normalize_or(Vec3::X));
    let passed = (1..LANES).filter(|&it| radius_of(it - 1) + radius_of(it) < 2.0 * radius);
    let lane = passed.count() as u32;
    let goes_out = lane == 0 || (lane < LANES - 1 && rng.chance(0.5));
    let shift = radius_of(if goes_out { lane + 1 } else { lane - 1 }) - radius;
    let way = (outward.cross(Vec3::Y) * LOOK_AHEAD + outward * shift).normalize_or(Vec3::Z);
    SkaterInput::tilted(way.x, way.z)
}
