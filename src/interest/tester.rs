//! Tests pairs for line of sight within one update's budget, and says how long each verdict holds.

use core::time::Duration;

use super::course::Course;
use super::pair::{Pair, microseconds};
use super::sight::{Doors, MAX_RAYS_PER_TEST, Sight};
use super::{InterestConfig, Observer};
use crate::geometry::Scenery;

/// Cover is trusted for this many refresh times beyond this share of the enter distance. Most pairs
/// are there, and an earlier reveal is worth least to a cheat.
const FAR_REFRESHES: u32 = 2;
const FAR_SHARE: f32 = 0.5;
/// A clear line is trusted for this many, since to keep showing an entity can never make it late.
const CLEAR_REFRESHES: u32 = 3;
/// 2³² over the golden ratio, whose multiples spread evenly however many are taken.
const GOLDEN_STRIDE: u32 = 0x9E37_79B9;

pub(super) struct Tester<'t> {
    config: &'t InterestConfig,
    sight: Sight<'t>,
    now: Duration,
    /// How soon the next update is taken to come.
    interval: Duration,
    tests: u32,
}

impl<'t> Tester<'t> {
    pub(super) fn new(
        config: &'t InterestConfig,
        (level, doors): (&'t Scenery<'t>, Option<&'t dyn Doors>),
        [now, interval]: [Duration; 2],
        ray_budget: u32,
    ) -> Self {
        let (occluders, up, acceleration) = (config.occluders, config.up, config.acceleration);
        let sight = Sight {
            level,
            doors,
            look_ahead: 0.0,
            has_met_door: false,
            occluders,
            up,
            acceleration,
            rays: 0,
            ray_budget,
            eyes: heapless::Vec::new(),
        };
        Self { config, sight, now, interval, tests: 0 }
    }

    /// Gives `pair` a new verdict. Returns false if the budget has no rays left for that.
    pub(super) fn test(
        &mut self,
        (index, observer): (usize, &Observer),
        pair: &mut Pair,
        target: &Course,
    ) -> bool {
        let config = self.config;
        if self.sight.ray_budget - self.sight.rays < MAX_RAYS_PER_TEST {
            return false;
        }
        let is_far = target.gap_from(observer.course.position) > FAR_SHARE * config.enter;
        let refresh = config.refresh * if is_far { FAR_REFRESHES } else { 1 };
        // Cover must hold until the first update after its verdict runs out.
        let look_ahead = observer.latency.min(config.max_latency) + refresh + self.interval;
        let is_clear = self.sight.is_clear(&observer.course, target, look_ahead.as_secs_f32());
        let period = if is_clear { config.refresh * CLEAR_REFRESHES } else { refresh };
        // A door may be opened without warning, so its cover is trusted only until the next update.
        let is_behind_door = !is_clear && self.sight.has_met_door;
        let trusted_for = if is_behind_door { 1 } else { term(self.now, period, index) };
        pair.record(is_clear, trusted_for, microseconds(config.linger));
        self.tests += 1;
        true
    }

    /// How many tests it has made, and how many rays they cast.
    pub(super) const fn totals(&self) -> (u32, u32) {
        (self.tests, self.sight.rays)
    }
}

/// The microseconds from `now` until an observer's verdicts run out. Each observer has its own
/// moment in the period, so that the rays spread evenly over the updates.
fn term(now: Duration, refresh: Duration, observer: usize) -> u32 {
    let period = u128::from(microseconds(refresh));
    let phase = (u128::from((observer as u32).wrapping_mul(GOLDEN_STRIDE)) * period) >> 32;
    (now.as_micros() + phase).checked_rem(period).map_or(0, |past| (period - past) as u32)
}
