//! What an agent is like.

use super::compass::Compass;
use crate::geometry::Layers;
use crate::invalid::Allowed;
use crate::math::Vec3;

pub(super) const RADIUS: Allowed = Allowed(0.02..=1e3, "from 0.02 to 1,000 m");
pub(super) const LENGTH: Allowed = Allowed(0.0..=1e3, "from 0 to 1,000 m");
pub(super) const SPEED: Allowed = Allowed(0.01..=1e3, "from 0.01 to 1,000 m/s");
pub(super) const BRAKING: Allowed = Allowed(0.01..=1e4, "from 0.01 to 1e4 m/s²");
pub(super) const LOOK_AHEAD: Allowed = Allowed(0.01..=60.0, "from 0.01 to 60 s");
pub(super) const HYSTERESIS: Allowed = Allowed(0.0..=10.0, "from 0 to 10");
pub(super) const SLOPE: Allowed = Allowed(0.0..=1.4, "from 0 to 1.4 radians");

/// The settings of an AI that steers by context. One value serves any number of agents.
///
/// For each decision, make a [`ContextMap`](super::ContextMap), run behaviours on it, and let it choose a
/// [`Course`](super::Course). That needs no world and no heap, and gives the same bits everywhere.
///
/// ```
/// use backspin::control::{BallInput, Steering, SteeringState};
/// use backspin::geometry::{Level, Piece, Shape};
/// use backspin::math::{Pose, Vec3};
///
/// let pillar = Shape::Capsule { radius: 1.0, half_height: 3.0 };
/// let level = Level::new(&[
///     Piece::plane(Vec3::ZERO, Vec3::Y),
///     Piece::solid(pillar, Pose::at(Vec3::X * 3.0)),
/// ])?;
/// let (steering, mut state) = (Steering::ring(Vec3::Y), SteeringState::default());
///
/// let mut map = steering.map(Vec3::Y * 0.5, Vec3::ZERO)?;
/// map.seek(Vec3::X * 10.0, 1.0)?.avoid_obstacles(&level).avoid_ledges(&level);
/// let course = map.choose(&mut state);
/// assert!(course.direction().x > 0.5 && course.direction().z.abs() > 0.5);
/// assert_ne!(BallInput::following(&course).stick, [0, 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steering {
    pub(super) compass: Compass,
    pub(super) radius: f32,
    pub(super) margin: f32,
    pub(super) top_speed: f32,
    pub(super) braking: f32,
    pub(super) look_ahead: f32,
    pub(super) hysteresis: f32,
    pub(super) max_slope: f32,
    pub(super) max_drop: f32,
    pub(super) layers: u32,
}

impl Steering {
    /// For an agent on the ground: 24 directions across `up`, which may have any length but zero.
    /// Heights along `up` do not count in the distance to a goal.
    pub const fn ring(up: Vec3) -> Self {
        Self::over(Compass { up: Some(up), slots: 24 })
    }

    /// For an agent that flies: 96 directions over a sphere.
    pub const fn sphere() -> Self {
        Self::over(Compass { up: None, slots: 96 })
    }

    const fn over(compass: Compass) -> Self {
        Self {
            compass,
            radius: 0.5,
            margin: 0.2,
            top_speed: 5.0,
            braking: 4.0,
            look_ahead: 1.0,
            hysteresis: 0.2,
            max_slope: core::f32::consts::FRAC_PI_4,
            max_drop: 0.5,
            layers: Layers::ALL,
        }
    }

    /// Sets the number of directions: 8 to 128 on a ring, and 24 to 128 on a sphere. More find
    /// narrower gaps, and cost more in proportion.
    #[must_use]
    pub const fn with_slots(self, slots: u8) -> Self {
        Self { compass: Compass { slots, ..self.compass }, ..self }
    }

    /// Sets the radius of the sphere that stands for the agent, from 0.02 to 1,000 m. The default
    /// is 0.5.
    #[must_use]
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets the gap that the agent leaves to obstacles and neighbours, up to 1,000 m. The default
    /// is 0.2. It does not enter an opening that is too narrow for that.
    #[must_use]
    pub const fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Sets the speed in the open, from 0.01 to 1,000 m/s. The default is 5.
    #[must_use]
    pub const fn with_top_speed(self, top_speed: f32) -> Self {
        Self { top_speed, ..self }
    }

    /// Sets the deceleration that the agent counts on, from 0.01 to 1e4 m/s². The default is 4.
    /// Give about half of what its body can do, since turning takes some too.
    #[must_use]
    pub const fn with_braking(self, braking: f32) -> Self {
        Self { braking, ..self }
    }

    /// Sets how much further than its stopping distance the agent looks, as a time at top speed
    /// from 0.01 to 60 s. The default is 1. With more, it turns earlier and shuns tight places.
    #[must_use]
    pub const fn with_look_ahead(self, look_ahead: f32) -> Self {
        Self { look_ahead, ..self }
    }

    /// Sets by what share, up to 10, another way must be better before the agent leaves the one
    /// that it has taken. The default is 0.2.
    #[must_use]
    pub const fn with_hysteresis(self, hysteresis: f32) -> Self {
        Self { hysteresis, ..self }
    }

    /// Sets the steepest slope that is ground to a ring, up to 1.4 radians. The default is 45
    /// degrees.
    #[must_use]
    pub const fn with_max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Sets the deepest step down that is not a ledge, up to 1,000 m. The default is 0.5.
    #[must_use]
    pub const fn with_max_drop(self, max_drop: f32) -> Self {
        Self { max_drop, ..self }
    }

    /// Sets the layers of the pieces and bodies that the agent heeds. By default it heeds all.
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }
}
