//! One skater in a plain world or on its collision.

use backspin::control::{SkaterController, SkaterInput, SkaterState};
use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::{Quat, Vec3};
use backspin::world::{
    Body, BodyBuilder, BodyId, BodyView, EventKind, Filter, Sweeper, SweptBody, World, WorldConfig,
};

pub use crate::scenery::*;

pub const RADIUS: f32 = 0.4;
/// The height of a standing skater's origin.
pub const WAIST: f32 = 0.9;
pub const SKATER: BodyId = BodyId(0);
pub const DEFAULTS: SkaterController = SkaterController::new();
pub const NO_DRAG: SkaterController = DEFAULTS.with_drag(0.0);

pub const COAST: SkaterInput = SkaterInput { stick: [0; 2], push: 0, jump: false, brake: false };
pub const PUSH: SkaterInput = SkaterInput { push: 255, ..COAST };
pub const BRAKE: SkaterInput = SkaterInput { brake: true, ..COAST };
pub const JUMP: SkaterInput = SkaterInput { jump: true, ..COAST };

/// Standing at `point` on ground with this normal, and rolling along `heading` at `speed`.
pub fn standing(point: Vec3, normal: Vec3, heading: Vec3, speed: f32) -> Motion {
    let tilt = Quat::from_rotation_arc(Vec3::Y, normal);
    let level = tilt.inverse() * heading;
    let rotation = tilt * Quat::from_axis_angle(Vec3::Y, level.x.atan2(level.z));
    Motion::at(point + normal * WAIST).with_rotation(rotation).with_velocity(heading * speed)
}

/// On a floor at y = 0, rolling along +z.
pub fn rolling(z: f32, speed: f32) -> Motion {
    standing(Vec3::Z * z, Vec3::Y, Vec3::Z, speed)
}

pub struct Rink {
    pub world: World<'static>,
    pub level: Level<'static>,
    pub controller: SkaterController,
    pub state: SkaterState,
    /// All that has happened to the skater.
    pub events: Vec<EventKind>,
    /// The skater, if the world is only what its rays and sweeps find.
    swept: Option<(Sweeper<'static>, SweptBody)>,
}

impl Rink {
    pub fn new(controller: SkaterController, level: Level<'static>, motion: Motion) -> Self {
        Self::with(WorldConfig::new(), controller, level, motion)
    }

    pub fn with(
        config: WorldConfig,
        controller: SkaterController,
        level: Level<'static>,
        motion: Motion,
    ) -> Self {
        let mut world = World::new_with_parts(config, 4, 16).unwrap();
        let (body, mut swept) = (controller.body(&mut BodyBuilder::new()).clone(), None);
        if super::IS_HOSTED {
            swept = Sweeper::new(config, 1).ok().zip(SweptBody::new(SKATER, &body, motion).ok());
        } else {
            world.insert(SKATER, &body, motion).unwrap();
        }
        Self { world, level, controller, state: SkaterState::default(), events: Vec::new(), swept }
    }

    pub fn add(&mut self, body: &BodyBuilder, motion: Motion) -> BodyId {
        let id = BodyId(self.world.len() as u32 + u32::from(super::IS_HOSTED));
        self.world.insert(id, body, motion).unwrap();
        id
    }

    pub fn tick(&mut self, input: SkaterInput) {
        if let Some((sweeper, skater)) = &mut self.swept {
            let collision = self.world.collision(&self.level, Filter::ALL);
            let drive =
                |_, view: &mut BodyView| self.controller.drive(view, &mut self.state, input);
            sweeper.advance(&collision, &mut [skater], drive).unwrap();
            self.events.extend(sweeper.events().map(|event| event.kind));
            drop(collision);
            return self.world.step(&self.level);
        }
        let mut view = self.world.view(SKATER, &self.level, self.controller.reach()).unwrap();
        self.controller.drive(&mut view, &mut self.state, input).unwrap();
        self.world.step(&self.level);
        self.events.extend(self.world.events_of(SKATER).map(|event| event.kind));
    }

    pub fn run(&mut self, seconds: f32, input: SkaterInput) {
        self.watch(seconds, input, |_| {});
    }

    /// Calls `check` after each tick.
    pub fn watch(&mut self, seconds: f32, input: SkaterInput, mut check: impl FnMut(&Self)) {
        for _ in 0..(seconds / self.world.config().dt()).round() as u32 {
            self.tick(input);
            check(self);
        }
    }

    /// Runs until `is_done`, which must be within 20 s.
    #[track_caller]
    pub fn run_until(&mut self, input: SkaterInput, mut is_done: impl FnMut(&Self) -> bool) {
        let finished = (0..20 * self.world.config().tick_rate()).any(|_| {
            self.tick(input);
            is_done(self)
        });
        assert!(finished, "it got only to {:?}", self.body().motion());
    }

    pub fn body(&self) -> &Body {
        self.swept.as_ref().map_or_else(|| self.world.body(SKATER).unwrap(), |(_, skater)| skater)
    }

    pub fn position(&self) -> Vec3 {
        self.body().position().to_vec3()
    }

    pub fn velocity(&self) -> Vec3 {
        self.body().velocity()
    }

    pub fn axis(&self) -> Vec3 {
        self.body().pose().rotation * Vec3::Y
    }

    pub fn heading(&self) -> Vec3 {
        self.body().pose().rotation * Vec3::Z
    }

    pub fn hits(&self) -> usize {
        self.events.iter().filter(|kind| matches!(kind, EventKind::Hit { .. })).count()
    }
}
