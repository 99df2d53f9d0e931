//! The behaviours that make directions interesting.

use super::ContextMap;
use super::map::check_velocity;
use crate::InvalidValue;
use crate::invalid::Allowed;
use crate::math::{Position, Vec3, clamp, max, min, sqrt};

const WEIGHT: Allowed = Allowed(0.0..=1e6, "from 0 to 1e6");
pub(super) const DISTANCE: Allowed = Allowed(0.0..=1e6, "from 0 to 1e6 m");
/// The last of the way to a stop is closed at this rate, per second. Braking at a constant rate
/// right up to the point would hunt about it.
const ARRIVAL_RATE: f32 = 2.0;
/// An agent this near to where it wants to stop, in metres, is there.
const ARRIVED: f32 = 0.02;
/// The furthest that a pursuer aims ahead of its quarry, in seconds.
const MAX_LEAD: f32 = 3.0;

#[allow(clippy::missing_errors_doc, reason = "stated once, on the type")]
impl ContextMap {
    /// Heads for `point` at top speed. Of several goals, the one with more `weight` is preferred.
    pub fn seek(
        &mut self,
        point: impl Into<Position>,
        weight: f32,
    ) -> Result<&mut Self, InvalidValue> {
        let point = point.into().checked("goal")?;
        WEIGHT.check("weight", weight)?;
        Ok(self.attract(self.offset_to(point), self.steering.top_speed, weight))
    }

    /// Heads for `point`, and brakes in time to stop there.
    pub fn arrive(
        &mut self,
        point: impl Into<Position>,
        weight: f32,
    ) -> Result<&mut Self, InvalidValue> {
        self.keep_distance(point, 0.0, weight)
    }

    /// Closes in on `point`, or backs off, and stops `distance` metres from it.
    pub fn keep_distance(
        &mut self,
        point: impl Into<Position>,
        distance: f32,
        weight: f32,
    ) -> Result<&mut Self, InvalidValue> {
        let point = point.into().checked("goal")?;
        DISTANCE.check("distance", distance)?;
        WEIGHT.check("weight", weight)?;
        let offset = self.offset_to(point);
        let excess = offset.length() - distance;
        let left = max(excess.abs() - ARRIVED, 0.0);
        let speed = min(sqrt(2.0 * self.steering.braking * left), ARRIVAL_RATE * left);
        let way = self.heading_of(offset) * max(excess.abs(), ARRIVED).copysign(excess);
        Ok(self.attract(way, min(speed, self.steering.top_speed), weight))
    }

    /// Heads at top speed for where it can meet a quarry that keeps its velocity, at most 3 s ahead
    /// of it.
    pub fn pursue(
        &mut self,
        position: impl Into<Position>,
        velocity: Vec3,
        weight: f32,
    ) -> Result<&mut Self, InvalidValue> {
        let position = position.into().checked("quarry")?;
        check_velocity("quarry's velocity", velocity)?;
        WEIGHT.check("weight", weight)?;
        let (offset, speed) = (self.offset_to(position), self.steering.top_speed);
        let velocity = self.steering.compass.flatten(velocity);
        // The least t > 0 with |offset + velocity t| = speed t, in the form that stays finite when
        // the speeds are equal. There is none if the quarry can get away.
        let (receding, squared) = (offset.dot(velocity), offset.length_squared());
        let spare = speed * speed - velocity.length_squared();
        let divisor = sqrt(receding * receding + spare * squared) - receding;
        let lead = if divisor > 0.0 { squared / divisor } else { offset.length() / speed };
        Ok(self.attract(offset + velocity * min(lead, MAX_LEAD), speed, weight))
    }

    /// Runs from `point` at top speed while within `range` metres of it. The interest falls from
    /// `weight` at the point to nothing at that range.
    pub fn flee(
        &mut self,
        point: impl Into<Position>,
        range: f32,
        weight: f32,
    ) -> Result<&mut Self, InvalidValue> {
        let point = point.into().checked("threat")?;
        DISTANCE.check("range", range)?;
        WEIGHT.check("weight", weight)?;
        let offset = self.offset_to(point);
        let urgency = clamp(1.0 - offset.length() / range, 0.0, 1.0);
        let away = self.heading_of(offset) * -self.horizon;
        Ok(self.attract(away, self.steering.top_speed, weight * urgency))
    }

    /// A behaviour of the host's own: `interest` gives a weight for each unit direction, to be
    /// taken at top speed.
    pub fn add_interest(
        &mut self,
        mut interest: impl FnMut(Vec3) -> f32,
    ) -> Result<&mut Self, InvalidValue> {
        let mut bearings = self.bearings.clone();
        for bearing in &mut bearings {
            let weight = interest(bearing.direction);
            WEIGHT.check("interest", weight)?;
            bearing.offer(weight, self.horizon, self.steering.top_speed);
        }
        self.bearings = bearings;
        Ok(self)
    }

    /// The direction of `offset`. Any serves for a point that the agent is on.
    fn heading_of(&self, offset: Vec3) -> Vec3 {
        offset.normalize_or(self.bearings[0].direction)
    }

    /// Interest falls to zero only straight away from the goal, so that an agent which is blocked
    /// still has a way to go. It is linear in the direction, which blending relies on.
    fn attract(&mut self, way: Vec3, speed: f32, weight: f32) -> &mut Self {
        let Some(heading) = way.try_normalize() else { return self };
        let range = min(way.length(), self.horizon);
        for bearing in &mut self.bearings {
            bearing.offer(weight * 0.5 * (1.0 + bearing.direction.dot(heading)), range, speed);
        }
        self
    }
}
