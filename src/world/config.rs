//! The settings of a world.

use crate::InvalidValue;
use crate::geometry::Aabb;
use crate::invalid::Allowed;
use crate::math::{Digest, Vec3};

const BOUNCE_THRESHOLD: Allowed = Allowed(0.0..=100.0, "from 0 to 100 m/s");
/// In m/s² on each axis: a thousand times the Earth's.
pub(super) const MAX_GRAVITY: f32 = 1e4;
/// A body can overshoot the bounds by one move, and must still have valid coordinates.
const MAX_BOUND: f32 = 3.99e8;

/// The settings of a [`World`](super::World), which checks them. They are saved with its state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldConfig {
    pub(super) tick_rate: u16,
    pub(super) gravity: Vec3,
    pub(super) up: Vec3,
    pub(super) bounds: Aabb,
    pub(super) bounce_threshold: f32,
    pub(super) sleeping: bool,
}

impl WorldConfig {
    /// 60 ticks a second, y up, the Earth's gravity, and bounds 10 km from the origin.
    pub const fn new() -> Self {
        Self {
            tick_rate: 60,
            gravity: Vec3::new(0.0, -9.81, 0.0),
            up: Vec3::Y,
            bounds: Aabb::new(Vec3::splat(-1e4), Vec3::splat(1e4)),
            bounce_threshold: 0.25,
            sleeping: true,
        }
    }

    /// Sets the ticks per second, from 20 to 240. Cost rises in proportion, and stacks stiffen.
    #[must_use]
    pub const fn with_tick_rate(self, tick_rate: u16) -> Self {
        Self { tick_rate, ..self }
    }

    /// Sets gravity, in m/s², up to 1e4 on each axis. It does not change which way is up. A body can be
    /// [given its own](super::BodyMut::set_gravity) instead.
    #[must_use]
    pub const fn with_gravity(self, gravity: Vec3) -> Self {
        Self { gravity: gravity.const_flushed(), ..self }
    }

    /// Sets the unit vector by which ground is told from walls, and along which controllers jump.
    #[must_use]
    pub const fn with_up(self, up: Vec3) -> Self {
        Self { up: up.const_flushed(), ..self }
    }

    /// Sets the box that bodies stay in, within 399,000 km of the origin. One that leaves it is
    /// reported once, and stops.
    #[must_use]
    pub const fn with_bounds(self, bounds: Aabb) -> Self {
        Self { bounds, ..self }
    }

    /// Sets the closing speed, from 0 to 100 m/s, below which surfaces do not bounce and report no
    /// hit. The default is 0.25. Whatever is set, an approach of under 2 mm a tick does not bounce.
    #[must_use]
    pub const fn with_bounce_threshold(self, bounce_threshold: f32) -> Self {
        Self { bounce_threshold, ..self }
    }

    /// Sets whether bodies may sleep, as they do by default. A group of touching bodies that has
    /// been still for half a second stops, and costs little until something pushes or touches it or
    /// a neighbour goes. Nothing sleeps in a level with a
    /// [`TriangleSource`](crate::geometry::TriangleSource), since that may change under it.
    #[must_use]
    pub const fn with_sleeping(self, sleeping: bool) -> Self {
        Self { sleeping, ..self }
    }

    /// Ticks per second.
    pub const fn tick_rate(&self) -> u16 {
        self.tick_rate
    }

    /// The length of a tick, in seconds.
    #[inline]
    pub const fn dt(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    /// Gravity, in m/s².
    pub const fn gravity(&self) -> Vec3 {
        self.gravity
    }

    /// The unit vector that points up.
    pub const fn up(&self) -> Vec3 {
        self.up
    }

    /// The box that bodies stay in.
    pub const fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// A hash of every setting.
    pub(crate) fn digest(&self) -> u64 {
        let Self { tick_rate, gravity, up, bounds, bounce_threshold, sleeping } = *self;
        let mut digest = Digest::new();
        digest.write_u32(tick_rate.into()).write_f32(bounce_threshold).write_u32(sleeping.into());
        digest.write_vec3(gravity).write_vec3(up).write_vec3(bounds.min).write_vec3(bounds.max);
        digest.finish()
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        InvalidValue::require((20..=240).contains(&self.tick_rate), "tick rate", "from 20 to 240")?;
        InvalidValue::require(
            self.gravity.is_within(MAX_GRAVITY),
            "gravity",
            "finite and within 1e4 m/s²",
        )?;
        InvalidValue::require(self.up.is_unit(), "up", "a unit vector")?;
        let Aabb { min, max } = self.bounds;
        InvalidValue::require(
            min.is_within(MAX_BOUND) && max.is_within(MAX_BOUND) && (max - min).min_element() > 0.0,
            "bounds",
            "a box with some volume, within 399,000 km of the origin",
        )?;
        BOUNCE_THRESHOLD.check("bounce threshold", self.bounce_threshold)
    }
}

impl Default for WorldConfig {
    fn default() -> Self {
        Self::new()
    }
}
