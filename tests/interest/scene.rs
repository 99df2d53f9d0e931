//! An area of interest with a level and a clock.

use std::time::Duration;

use backspin::geometry::{Level, Piece, Shape};
use backspin::interest::*;
use backspin::math::{Pose, Vec3};

/// Updates come at 30 Hz.
pub const STEP: Duration = Duration::from_nanos(33_333_333);

pub struct Scene {
    pub interest: Interest<'static>,
    pub level: Level<'static>,
    pub now: Duration,
    pub stats: InterestStats,
}

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A point 1 m above the floor.
pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 1.0, z)
}

pub fn person(id: u32, position: Vec3) -> Entity {
    Entity::new(id, position).with_radius(0.5)
}

pub fn floor() -> Piece<'static> {
    Piece::plane(Vec3::ZERO, Vec3::Y)
}

pub fn block(min: [f32; 3], max: [f32; 3]) -> Piece<'static> {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    Piece::solid(Shape::Cuboid { half_extents: (max - min) * 0.5 }, Pose::at(min.lerp(max, 0.5)))
}

/// A tall, thin wall across the x axis at x = 10, from one z to another.
pub fn wall(from_z: f32, to_z: f32) -> Piece<'static> {
    block([10.0, -1.0, from_z], [10.2, 30.0, to_z])
}

pub fn entered(entity: u32) -> InterestEvent {
    InterestEvent::Entered { observer: 0, entity }
}

pub fn left(entity: u32) -> InterestEvent {
    InterestEvent::Left { observer: 0, entity }
}

impl Scene {
    /// With observer 0 at the origin, and room for 64 of everything.
    pub fn new(config: InterestConfig, pieces: &[Piece<'_>]) -> Self {
        let mut scene = Self::around(Interest::new(config, 64, 64, 64).unwrap(), pieces);
        scene.look(Observer::new(at(0.0, 0.0)));
        scene
    }

    pub fn around(interest: Interest<'static>, pieces: &[Piece<'_>]) -> Self {
        let level = Level::new(pieces).unwrap();
        Self { interest, level, now: Duration::ZERO, stats: InterestStats::default() }
    }

    pub fn look(&mut self, observer: Observer) {
        self.interest.set_observer(0, observer).unwrap();
    }

    pub fn put(&mut self, entity: Entity) {
        self.interest.set_entity(entity).unwrap();
    }

    /// Runs an update, and returns who entered and left views.
    pub fn step(&mut self) -> Vec<InterestEvent> {
        self.step_with(|_, _| Ruling::Usual)
    }

    pub fn step_with(&mut self, rule: impl FnMut(usize, &Entity) -> Ruling) -> Vec<InterestEvent> {
        let mut events = Vec::new();
        self.now += STEP;
        self.stats = self.interest.update_with(self.now, &self.level, rule, |event| {
            if matches!(event, InterestEvent::Entered { .. } | InterestEvent::Left { .. }) {
                events.push(event);
            }
        });
        events
    }

    pub fn visible(&self) -> Vec<u32> {
        self.interest.visible(0).collect()
    }
}
