//! A world's settings.

use backspin::geometry::Aabb;
use backspin::math::Vec3;
use backspin::world::WorldConfig;

use crate::boundary::*;

/// A world's settings. They are saved with its state.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsWorldConfig {
    /// The size of this struct.
    pub size: u32,
    /// Ticks per second, from 20 to 240: 60.
    pub tick_rate: u32,
    /// In m/s^2: 9.81 along -y.
    pub gravity: Vec3,
    /// The unit vector by which ground is told from walls: +y.
    pub up: Vec3,
    /// The box that bodies stay in, within 990 km of the origin: 10 km each way.
    pub bounds: Aabb,
    /// The closing speed below which nothing bounces or reports a hit, up to 100 m/s: 0.25.
    pub bounce_threshold: f32,
    /// Whether bodies may sleep: true.
    pub sleeping: BsBool,
}

impl Growable for BsWorldConfig {}

impl Default for BsWorldConfig {
    fn default() -> Self {
        let config = WorldConfig::new();
        Self {
            size: 0,
            tick_rate: config.tick_rate().into(),
            gravity: config.gravity(),
            up: config.up(),
            bounds: config.bounds(),
            bounce_threshold: 0.25,
            sleeping: 1,
        }
    }
}

impl In<BsWorldConfig> {
    pub(crate) fn to_rust(self) -> Outcome<WorldConfig> {
        let config = self.read_or_default()?;
        Ok(WorldConfig::new()
            .with_tick_rate(narrow(config.tick_rate, "the tick rate")?)
            .with_gravity(config.gravity)
            .with_up(config.up)
            .with_bounds(config.bounds)
            .with_bounce_threshold(config.bounce_threshold)
            .with_sleeping(config.sleeping != 0))
    }
}
