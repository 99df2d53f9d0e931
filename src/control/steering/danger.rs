//! The behaviours that keep an agent clear of things that move.

use super::ContextMap;
use super::interest::DISTANCE;
use super::map::check_velocity;
use crate::InvalidValue;
use crate::math::{Position, Vec3, max, sqrt};
use crate::world::Body;

#[allow(clippy::missing_errors_doc, reason = "stated once, on the type")]
impl ContextMap {
    /// Keeps clear of a sphere of `radius` metres that holds its velocity. A direction is blocked
    /// where the agent, taking it at top speed, would meet the sphere.
    pub fn avoid_neighbour(
        &mut self,
        position: impl Into<Position>,
        velocity: Vec3,
        radius: f32,
    ) -> Result<&mut Self, InvalidValue> {
        let position = position.into().checked("neighbour")?;
        check_velocity("neighbour's velocity", velocity)?;
        DISTANCE.check("neighbour's radius", radius)?;
        self.dodge(position, velocity, radius);
        Ok(self)
    }

    /// Keeps clear of each body's bounding sphere, as [`avoid_neighbour`](Self::avoid_neighbour)
    /// does. Leave out the agent's own body, its quarry, and what it means to ride. Sensors are ignored.
    pub fn avoid_bodies<'b>(&mut self, bodies: impl IntoIterator<Item = &'b Body>) -> &mut Self {
        for body in bodies {
            let is_solid = !(body.is_sensor() || body.is_out_of_bounds());
            if is_solid && body.layers().member_of & self.steering.layers != 0 {
                self.dodge(body.position(), body.velocity(), body.bounding_radius());
            }
        }
        self
    }

    /// A behaviour of the host's own, such as a query of its own collision world: `clearance` gives
    /// the metres that the agent can go in each unit direction, or `None` if the way is clear as far
    /// as the [`horizon`](Self::horizon).
    pub fn add_danger(
        &mut self,
        mut clearance: impl FnMut(Vec3) -> Option<f32>,
    ) -> Result<&mut Self, InvalidValue> {
        let mut bearings = self.bearings.clone();
        for bearing in &mut bearings {
            if let Some(distance) = clearance(bearing.direction) {
                DISTANCE.check("clearance", distance)?;
                bearing.block(distance);
            }
        }
        self.bearings = bearings;
        Ok(self)
    }

    fn dodge(&mut self, position: Position, velocity: Vec3, radius: f32) {
        let apart = self.steering.radius + self.steering.margin + radius;
        let velocity = self.steering.compass.flatten(velocity);
        self.block_sphere(position - self.position, velocity, apart);
    }

    /// Blocks each direction at the point where the agent's centre would enter a moving sphere.
    /// From inside it, those that lead no deeper stay open.
    pub(super) fn block_sphere(&mut self, offset: Vec3, velocity: Vec3, radius: f32) {
        let (speed, horizon) = (self.steering.top_speed, self.horizon);
        if offset.length() - radius > horizon * (1.0 + velocity.length() / speed) {
            return;
        }
        let outside = max(offset.length_squared() - radius * radius, 0.0);
        for bearing in &mut self.bearings {
            // The least t with |offset - closing t| = radius.
            let closing = bearing.direction * speed - velocity;
            let approach = offset.dot(closing);
            let discriminant = approach * approach - closing.length_squared() * outside;
            if approach > 0.0 && discriminant > 0.0 {
                let distance = speed * outside / (approach + sqrt(discriminant));
                if distance < horizon {
                    bearing.block(distance);
                }
            }
        }
    }
}
