//! What an area of interest is told

use backspin::interest::{Entity, InterestConfig, Observer};
use backspin::math::{Position, Vec3};

use crate::boundary::*;

/// Who sees how far, and through what. docs/interest.md explains each setting.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsInterestConfig {
    /// The size of this struct.
    pub size: u32,
    /// How near an entity comes to be seen: 80 m.
    pub enter_distance: f32,
    /// How far it goes to be lost again, up to 2e9 m: 96.
    pub leave_distance: f32,
    /// The side of a cell in metres, over the leave distance, or 0 to have it chosen.
    pub cell_size: f32,
    /// The layers of the level that block sight: all.
    pub occluders: u32,
    /// The direction in which walls stand: +y.
    pub up: Vec3,
    /// How long a test that finds cover is trusted, up to 10 s: 100 ms.
    pub refresh: BsTime,
    /// How long an entity stays visible once it is covered, up to 10 s: 250 ms.
    pub linger: BsTime,
    /// The most latency that is looked ahead for, up to 10 s: 500 ms.
    pub max_latency: BsTime,
    /// The hardest change of course that is foreseen, up to 1e4 m/s^2: 10.
    pub acceleration: f32,
    /// The most rays in one update, at least 64: 100,000.
    pub ray_budget: u32,
}

impl Growable for BsInterestConfig {}

impl Default for BsInterestConfig {
    fn default() -> Self {
        Self {
            size: 0,
            enter_distance: 80.0,
            leave_distance: 96.0,
            cell_size: 0.0,
            occluders: BS_ALL_LAYERS,
            up: Vec3::Y,
            refresh: 100 * BS_MILLISECOND,
            linger: 250 * BS_MILLISECOND,
            max_latency: 500 * BS_MILLISECOND,
            acceleration: 10.0,
            ray_budget: 100_000,
        }
    }
}

impl BsInterestConfig {
    pub(crate) fn to_rust(self) -> InterestConfig {
        let config = InterestConfig::new()
            .with_view_distance(self.enter_distance, self.leave_distance)
            .with_occluders(self.occluders)
            .with_up(self.up)
            .with_refresh(duration(self.refresh))
            .with_linger(duration(self.linger))
            .with_max_latency(duration(self.max_latency))
            .with_acceleration(self.acceleration)
            .with_ray_budget(self.ray_budget);
        if self.cell_size == 0.0 { config } else { config.with_cell_size(self.cell_size) }
    }
}

/// A thing that can be seen: a sphere or an upright capsule in the world frame. The default is a point at rest.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsEntity {
    /// The size of this struct.
    pub size: u32,
    /// Unused.
    pub padding: u32,
    /// Its centre, in metres.
    pub position: Position,
    /// In m/s.
    pub velocity: Vec3,
    /// In metres.
    pub radius: f32,
    /// Its team, which sees it through walls and stealth, or the default of `BS_NO_ID`.
    pub team: u32,
    /// Whether it is seen only within an observer's detection range.
    pub is_stealthed: BsBool,
    /// Whether everyone sees it.
    pub is_always_relevant: BsBool,
    /// For a capsule, how far the centres of its caps are above and below its own, in metres.
    pub half_height: f32,
    /// From how many times the view distance it is seen. The default is 1.
    pub view_scale: f32,
    /// Zero. Later releases may give it a meaning.
    pub reserved: u32,
}

impl Growable for BsEntity {}

impl Default for BsEntity {
    fn default() -> Self {
        Self {
            size: 0,
            padding: 0,
            position: Position::ORIGIN,
            velocity: Vec3::ZERO,
            radius: 0.0,
            team: BS_NO_ID,
            is_stealthed: 0,
            is_always_relevant: 0,
            half_height: 0.0,
            view_scale: 1.0,
            reserved: 0,
        }
    }
}

impl BsEntity {
    pub(crate) fn to_rust(self, id: u32) -> Entity {
        Entity::new(id, self.position)
            .with_velocity(self.velocity)
            .with_radius(self.radius)
            .with_half_height(self.half_height)
            .with_view_scale(self.view_scale)
            .with_team(optional_id(self.team))
            .with_stealth(self.is_stealthed != 0)
            .with_always_relevant(self.is_always_relevant != 0)
    }
}

/// A point of view in the world frame. The default is an eye at rest, with no latency.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsObserver {
    /// The size of this struct.
    pub size: u32,
    /// Unused.
    pub padding: u32,
    /// In metres.
    pub eye: Position,
    /// In m/s.
    pub velocity: Vec3,
    /// How far the camera may be from the eye, in metres.
    pub radius: f32,
    /// Its own entity, which nothing hides from it, or the default of `BS_NO_ID`.
    pub entity: u32,
    /// Its team, or the default of `BS_NO_ID`.
    pub team: u32,
    /// How near it sees stealthed entities, in metres.
    pub detection_range: f32,
    /// Whether nothing is hidden from it.
    pub is_all_seeing: BsBool,
    /// How far ahead sight is tested: the round trip and the buffers.
    pub latency: BsTime,
}

impl Growable for BsObserver {}

impl Default for BsObserver {
    fn default() -> Self {
        Self {
            size: 0,
            padding: 0,
            eye: Position::ORIGIN,
            velocity: Vec3::ZERO,
            radius: 0.0,
            entity: BS_NO_ID,
            team: BS_NO_ID,
            detection_range: 0.0,
            is_all_seeing: 0,
            latency: 0,
        }
    }
}

impl BsObserver {
    pub(crate) fn to_rust(self) -> Observer {
        Observer::new(self.eye)
            .with_velocity(self.velocity)
            .with_radius(self.radius)
            .with_entity(optional_id(self.entity))
            .with_team(optional_id(self.team))
            .with_detection_range(self.detection_range)
            .with_all_seeing(self.is_all_seeing != 0)
            .with_latency(duration(self.latency))
    }
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interest_config_init(config: Out<BsInterestConfig>, size: u32) -> BsStatus {
    config.init(size)
}

/// Sets the defaults.
#[unsafe(export_name = "bs_entity_init_abi2")]
pub extern "C" fn bs_entity_init(entity: Out<BsEntity>, size: u32) -> BsStatus {
    entity.init(size)
}

/// Sets the defaults.
#[unsafe(export_name = "bs_observer_init_abi2")]
pub extern "C" fn bs_observer_init(observer: Out<BsObserver>, size: u32) -> BsStatus {
    observer.init(size)
}
