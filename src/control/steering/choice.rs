//! From the maps to one direction and speed.

use serde::{Deserialize, Serialize};

use super::{Bearing, ContextMap, Course};
use crate::math::{Mat3, Vec3, max, min, sqrt, tan};

/// A blended direction stays within this many spacings of its slot. No point of a sphere is further
/// than that from its nearest slot.
const MAX_BLEND: f32 = 0.8;
/// An agent may drift this share of its radius into a danger without braking, so that it can slide
/// along a wall.
const GRAZE: f32 = 0.1;

/// The way that an agent has committed to, in at most two bytes. Start from the default. Every
/// value is valid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SteeringState {
    slot: Option<u8>,
}

impl ContextMap {
    /// Chooses the direction with the best [`score`](Bearing::score), blended with its neighbours,
    /// and a speed from which the agent can stop in the room that there is.
    ///
    /// The agent stays with the peak of the scores that it took last time, wherever that has moved,
    /// until another is better by the hysteresis, or by more if that one is a detour too. With no
    /// interest, or no way open, it stops.
    pub fn choose(&self, state: &mut SteeringState) -> Course {
        let score = |slot: usize| self.bearings[slot].score();
        let best = self.best_of(0, 0..self.bearings.len());
        let last = state.slot.map(usize::from).filter(|&slot| slot < self.bearings.len());
        let bar = score(best) * self.directness(best) / (1.0 + self.steering.hysteresis);
        let is_good_enough = |&held: &usize| score(held) > bar;
        let slot = last.map(|slot| self.peak_above(slot)).filter(is_good_enough).unwrap_or(best);

        let (speed, clearance) = (self.bearings[slot].speed, self.bearings[slot].clearance());
        let is_open = score(slot) > 0.0;
        state.slot = is_open.then_some(slot as u8);
        let speed = min(speed, sqrt(2.0 * self.steering.braking * clearance)) * self.caution();
        let (direction, speed) =
            if is_open && speed > 0.0 { (self.blend(slot), speed) } else { (Vec3::ZERO, 0.0) };
        let up = self.steering.compass.up.unwrap_or(Vec3::Y);
        Course { direction, speed, present_velocity: self.velocity, up }
    }

    /// 1 for the most interesting slot, and less for a detour. Giving up one detour for another
    /// would have an agent pace up and down before a wall.
    fn directness(&self, slot: usize) -> f32 {
        let most = self.bearings.iter().map(Bearing::interest).fold(0.0, max);
        let share = self.bearings[slot].interest / most;
        share * share
    }

    /// The share of its speed that the agent asks for, given where its momentum is taking it. As the
    /// room to stop in runs out, it gives up turning for braking.
    fn caution(&self) -> f32 {
        let along = |bearing: &&Bearing| bearing.direction.dot(self.velocity);
        let drift = self.bearings.iter().max_by(|a, b| along(a).total_cmp(&along(b)));
        let room = drift.map_or(0.0, Bearing::clearance) + GRAZE * self.steering.radius;
        let stopping_distance = self.velocity.length_squared() / (2.0 * self.steering.braking);
        min(room / stopping_distance, 1.0)
    }

    /// `first`, unless one of the others is better.
    fn best_of(&self, first: usize, others: impl Iterator<Item = usize>) -> usize {
        let score = |slot: usize| self.bearings[slot].score();
        others.fold(first, |best, slot| if score(slot) > score(best) { slot } else { best })
    }

    /// A slot and its neighbours.
    fn around(&self, slot: usize) -> impl Iterator<Item = usize> + Clone {
        let (middle, least) =
            (self.bearings[slot].direction, self.steering.compass.neighbour_cosine());
        (0..self.bearings.len()).filter(move |&i| self.bearings[i].direction.dot(middle) >= least)
    }

    /// Climbs the scores from `slot`. Each step is to a better one, so it ends.
    fn peak_above(&self, mut slot: usize) -> usize {
        loop {
            let next = self.best_of(slot, self.around(slot));
            if next == slot {
                return slot;
            }
            slot = next;
        }
    }

    /// The direction between slots at which the peak at `slot` really lies.
    ///
    /// It fits `score = c + g · direction` to the slot and its neighbours by least squares, and the
    /// peak of that is along `g`. A lone goal's interest has just this form, so in the open the
    /// direction is exact. A blocked neighbour tilts it away.
    fn blend(&self, slot: usize) -> Vec3 {
        let Bearing { direction: middle, .. } = self.bearings[slot];
        let (peak, spacing) = (self.bearings[slot].score(), self.steering.compass.spacing());
        let (side, top) = match self.steering.compass.up {
            Some(up) => (up.cross(middle), Vec3::ZERO),
            None => middle.perpendiculars(),
        };
        // In the slot's frame, with each axis scaled to about 1, the fit is well conditioned.
        let samples = self.around(slot).map(|near| {
            let step = (self.bearings[near].direction - middle) / spacing;
            let place = Vec3::new(step.dot(side), step.dot(top), -0.5 * step.length_squared());
            (place, self.bearings[near].score() / peak - 1.0)
        });
        // A ring has no second axis, and this keeps its matrix regular.
        let unused = if top == Vec3::ZERO { Vec3::Y } else { Vec3::ZERO };
        let (mut moments, mut gains) = (Mat3::from_diagonal(unused), Vec3::ZERO);
        for (place, gain) in samples {
            moments = moments + Mat3::from_cols(place * place.x, place * place.y, place * place.z);
            gains += place * gain;
        }
        let Some(fit) = moments.try_inverse().map(|inverse| inverse * gains) else { return middle };
        let (tilt, limit) = ((side * fit.x + top * fit.y) * spacing, tan(MAX_BLEND * spacing));
        let is_near = tilt.length() < limit * fit.z;
        let lean = if is_near { tilt / fit.z } else { tilt.normalize_or(Vec3::ZERO) * limit };
        (middle + lean).normalize_or(middle)
    }
}
