//! One walker in a plain world or on its collision.

use backspin::control::{WalkerController, WalkerInput, WalkerState};
use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::world::{
    Body, BodyBuilder, BodyId, BodyView, EventKind, Filter, Sweeper, SweptBody, World, WorldConfig,
};

pub use crate::scenery::*;

pub const RADIUS: f32 = 0.35;
/// The height of a standing walker's origin.
pub const WAIST: f32 = 0.9;
pub const WALKER: BodyId = BodyId(0);
pub const DEFAULTS: WalkerController = WalkerController::new();

pub const STAND: WalkerInput =
    WalkerInput { stick: [0; 2], facing: [0; 3], jump: false, crouch: false };
/// Along +z.
pub const RUN: WalkerInput = WalkerInput { stick: [0, 127], facing: [0, 0, 127], ..STAND };
pub const JUMP: WalkerInput = WalkerInput { jump: true, ..STAND };
pub const CROUCH: WalkerInput = WalkerInput { crouch: true, ..STAND };

pub struct Yard {
    pub world: World<'static>,
    pub level: Level<'static>,
    pub state: WalkerState,
    /// All that has happened to the walker.
    pub events: Vec<EventKind>,
    /// The walker, if the world is only what its rays and sweeps find.
    swept: Option<(Sweeper<'static>, SweptBody)>,
}

impl Yard {
    /// A walker whose feet are at `feet`.
    pub fn new(level: Level<'static>, feet: Vec3) -> Self {
        Self::with(WorldConfig::new(), level, Motion::at(feet + Vec3::Y * WAIST))
    }

    pub fn with(config: WorldConfig, level: Level<'static>, motion: Motion) -> Self {
        let (mut world, state) =
            (World::new_with_parts(config, 8, 128).unwrap(), WalkerState::default());
        let (body, mut swept) = (DEFAULTS.body(&state, &mut BodyBuilder::new()).clone(), None);
        if super::IS_HOSTED {
            swept = Sweeper::new(config, 1).ok().zip(SweptBody::new(WALKER, &body, motion).ok());
        } else {
            world.insert(WALKER, &body, motion).unwrap();
        }
        Self { world, level, state, events: Vec::new(), swept }
    }

    pub fn add(&mut self, body: &BodyBuilder, motion: Motion) -> BodyId {
        let id = BodyId(self.world.len() as u32 + u32::from(super::IS_HOSTED));
        self.world.insert(id, body, motion).unwrap();
        id
    }

    pub fn tick(&mut self, input: WalkerInput) {
        let mut body = BodyBuilder::new();
        if let Some((sweeper, walker)) = &mut self.swept {
            let collision = self.world.collision(&self.level, Filter::ALL);
            let drive = |_, view: &mut BodyView| DEFAULTS.drive(view, &mut self.state, input);
            sweeper.advance(&collision, &mut [&mut *walker], drive).unwrap();
            walker.redefine(DEFAULTS.body(&self.state, &mut body)).unwrap();
            self.events.extend(sweeper.events().map(|event| event.kind));
            drop(collision);
            return self.world.step(&self.level);
        }
        let mut view = self.world.view(WALKER, &self.level, DEFAULTS.reach()).unwrap();
        DEFAULTS.drive(&mut view, &mut self.state, input).unwrap();
        self.world.redefine(WALKER, DEFAULTS.body(&self.state, &mut body)).unwrap();
        self.world.step(&self.level);
        self.events.extend(self.world.events_of(WALKER).map(|event| event.kind));
    }

    pub fn run(&mut self, seconds: f32, input: WalkerInput) {
        self.watch(seconds, input, |_| {});
    }

    /// Calls `check` after each tick.
    pub fn watch(&mut self, seconds: f32, input: WalkerInput, mut check: impl FnMut(&Self)) {
        for _ in 0..(seconds / self.world.config().dt()).round() as u32 {
            self.tick(input);
            check(self);
        }
    }

    /// Checks that for a second it moves under a millimetre a tick, and is on its feet.
    #[track_caller]
    pub fn assert_settled(&mut self, input: WalkerInput, case: &str) {
        for _ in 0..60 {
            let last = self.position();
            self.tick(input);
            let is_settled = self.position().distance(last) < 1e-3 && self.state.is_grounded();
            assert!(is_settled, "{case}: from {last:?} to {:?}, {:?}", self.position(), self.state);
        }
    }

    pub fn body(&self) -> &Body {
        self.swept.as_ref().map_or_else(|| self.world.body(WALKER).unwrap(), |(_, walker)| walker)
    }

    pub fn position(&self) -> Vec3 {
        self.body().position().to_vec3()
    }

    pub fn velocity(&self) -> Vec3 {
        self.body().velocity()
    }
}
