//! The interest and danger of each direction.

use super::Steering;
use super::compass::MAX_SLOTS;
use super::settings::{BRAKING, HYSTERESIS, LENGTH, LOOK_AHEAD, RADIUS, SLOPE, SPEED};
use crate::InvalidValue;
use crate::dynamics::MAX_SPEED;
use crate::math::{Position, Vec3, clamp, max, min};

/// No agent looks further than this, in metres, which bounds the cost of a sweep.
const MAX_HORIZON: f32 = 1e4;

/// One direction of a [`ContextMap`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bearing {
    pub(super) direction: Vec3,
    pub(super) interest: f32,
    /// How far the agent means to go this way, in metres, at most to the horizon.
    pub(super) range: f32,
    /// How fast it means to, in m/s.
    pub(super) speed: f32,
    /// How far it can go with its margin, and without.
    clearance: f32,
    tight_clearance: f32,
}

impl Bearing {
    /// The unit vector, in the world frame.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// How much the agent wants to go this way: from 0 to the greatest weight of a behaviour.
    pub fn interest(&self) -> f32 {
        self.interest
    }

    /// How far the agent can go this way, in metres. It is infinite if nothing is in sight. The agent keeps
    /// its margin, unless giving that up gets it to its goal.
    pub fn clearance(&self) -> f32 {
        if self.range <= self.tight_clearance { self.tight_clearance } else { self.clearance }
    }

    /// From 1 if the way is blocked at once, to 0 if it is clear as far as the goal or the horizon.
    pub fn danger(&self) -> f32 {
        1.0 - clamp(self.clearance() / self.range, 0.0, 1.0)
    }

    /// What the choice goes by: `interest * (1 - danger)²`.
    pub fn score(&self) -> f32 {
        let safety = 1.0 - self.danger();
        self.interest * safety * safety
    }

    /// Keeps the greater interest. Ties go by value, so that the order of behaviours is no matter.
    pub(super) fn offer(&mut self, interest: f32, range: f32, speed: f32) {
        if interest > 0.0 && (interest, speed, range) > (self.interest, self.speed, self.range) {
            *self = Self { interest, range, speed, ..*self };
        }
    }

    /// Keeps the nearer danger.
    pub(super) fn block(&mut self, distance: f32) {
        self.block_softly(distance, distance);
    }

    /// As [`Self::block`], where the agent could go on to `tight` without its margin.
    pub(super) fn block_softly(&mut self, distance: f32, tight: f32) {
        self.clearance = min(self.clearance, distance);
        self.tight_clearance = min(self.tight_clearance, tight);
    }
}

/// One agent's interest and danger maps for one decision, from [`Steering::map`]. It is 4 kB.
///
/// Behaviours may run in any order. Each direction keeps the greatest interest and the nearest
/// danger that it is given. Points are in metres and velocities in m/s, in the world frame.
///
/// A behaviour fails, and changes nothing, if a point is over 4e8 m from the origin on some axis, a
/// velocity is over 1e4 m/s on some axis, or a weight or a distance is not from 0 to 1e6.
///
/// ```
/// use backspin::control::Steering;
/// use backspin::math::Vec3;
///
/// let mut map = Steering::ring(Vec3::Y).map(Vec3::ZERO, Vec3::ZERO)?;
/// map.seek(Vec3::X * 20.0, 1.0)?.avoid_neighbour(Vec3::X * 2.0, Vec3::ZERO, 0.5)?;
/// let ahead = map.bearings().iter().find(|bearing| bearing.direction().x > 0.99).unwrap();
/// assert!(ahead.interest() > 0.99 && ahead.danger() > 0.8);
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ContextMap {
    pub(super) steering: Steering,
    pub(super) position: Position,
    pub(super) velocity: Vec3,
    pub(super) horizon: f32,
    pub(super) bearings: heapless::Vec<Bearing, MAX_SLOTS>,
    pub(super) fault: Option<InvalidValue>,
}

impl ContextMap {
    /// `steering` has been checked.
    pub(super) fn new(
        steering: Steering,
        position: Position,
        velocity: Vec3,
    ) -> Result<Self, InvalidValue> {
        position.check("position")?;
        check_velocity("velocity", velocity)?;
        let Steering { compass, top_speed, braking, look_ahead, .. } = steering;
        let velocity = compass.flatten(velocity);
        let fastest = max(top_speed, velocity.length());
        let stopping_distance = fastest * fastest / (2.0 * braking);
        let horizon = min(stopping_distance + top_speed * look_ahead, MAX_HORIZON);
        let bearings = compass.directions().map(|direction| Bearing {
            direction,
            interest: 0.0,
            range: horizon,
            speed: 0.0,
            clearance: f32::INFINITY,
            tight_clearance: f32::INFINITY,
        });
        Ok(Self {
            steering,
            position,
            velocity,
            horizon,
            bearings: bearings.collect(),
            fault: None,
        })
    }

    /// Every direction, in a fixed order, for drawing. A ring's go round it.
    pub fn bearings(&self) -> &[Bearing] {
        &self.bearings
    }

    /// How far the agent looks, in metres: its stopping distance and its look-ahead, up to 10 km.
    pub fn horizon(&self) -> f32 {
        self.horizon
    }

    /// The way from the agent to `point`, without its height on a ring.
    pub(super) fn offset_to(&self, point: Position) -> Vec3 {
        self.steering.compass.flatten(point - self.position)
    }
}

pub(super) fn check_velocity(name: &'static str, velocity: Vec3) -> Result<(), InvalidValue> {
    InvalidValue::require(velocity.is_within(MAX_SPEED), name, "finite and within 1e4 m/s")
}

impl Steering {
    /// Empty maps for an agent whose sphere is centred at `position`, in metres, and has
    /// `velocity`, in m/s, both in the world frame. For a tall agent, give the centre of its lowest
    /// sphere, or it overlooks what is below that.
    ///
    /// # Errors
    /// If a setting is out of range, the position is over 4e8 m from the origin on some axis, or
    /// the velocity is over 1e4 m/s on some axis.
    pub fn map(
        &self,
        position: impl Into<Position>,
        velocity: Vec3,
    ) -> Result<ContextMap, InvalidValue> {
        RADIUS.check("radius", self.radius)?;
        LENGTH.check("margin", self.margin)?;
        SPEED.check("top speed", self.top_speed)?;
        BRAKING.check("braking", self.braking)?;
        LOOK_AHEAD.check("look-ahead", self.look_ahead)?;
        HYSTERESIS.check("hysteresis", self.hysteresis)?;
        SLOPE.check("max slope", self.max_slope)?;
        LENGTH.check("max drop", self.max_drop)?;
        ContextMap::new(
            Self { compass: self.compass.checked()?, ..*self },
            position.into(),
            velocity,
        )
    }
}
