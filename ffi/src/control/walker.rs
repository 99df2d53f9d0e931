//! The walker controller

use std::f32::consts::FRAC_PI_4;

use backspin::control::{WalkerController, WalkerInput, WalkerState};
use backspin::math::Vec3;
use backspin::world::{BodyId, BodyView};

use crate::boundary::*;
use crate::bytes::{repack, unpack};
use crate::net::game::BsView;
use crate::world::builder::{BsBuilder, edit};
use crate::world::handle::BsWorld;
use crate::world::level::BsLevel;

/// The settings of a walker: a capsule on foot whose head is its +y, and which faces along its +z. Null stands for
/// the defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsWalker {
    /// The size of this struct.
    pub size: u32,
    /// From 0.05 to 10 m: 0.35.
    pub radius: f32,
    /// The whole height when it stands, from twice the radius to 100 m: 1.8.
    pub height: f32,
    /// The same when it crouches, up to 100 m, and kept between twice the radius and `height`: 1.1.
    pub crouch_height: f32,
    /// From 1e-4 to 1e9 kg: 75.
    pub mass: f32,
    /// Its level speed at full tilt, up to 1,000 m/s: 5.
    pub top_speed: f32,
    /// The same when it crouches: 2.
    pub crouch_speed: f32,
    /// How fast it gains speed, up to 1e4 m/s^2: 25.
    pub acceleration: f32,
    /// How fast it loses speed, up to 1e4 m/s^2: 40.
    pub braking: f32,
    /// How fast it steers in the air, up to 1e4 m/s^2: 6.
    pub air_acceleration: f32,
    /// How fast its body turns to its facing, up to 50 rad/s: 20.
    pub turn_rate: f32,
    /// The upward speed of a jump, up to 1,000 m/s: 5.
    pub jump_speed: f32,
    /// How long after leaving the ground a jump still works, up to 1 s: 0.1.
    pub jump_grace: f32,
    /// The steepest slope that it can stand on, up to 1.5 radians: pi/4.
    pub max_slope: f32,
    /// The highest step that it walks up, up to 10 m, of which at most 0.9 of the radius counts: 0.3.
    pub step_height: f32,
    /// How far the ground may drop away before it falls, up to 10 m: 0.35.
    pub ground_snap: f32,
}

impl Growable for BsWalker {}

impl Default for BsWalker {
    fn default() -> Self {
        Self {
            size: 0,
            radius: 0.35,
            height: 1.8,
            crouch_height: 1.1,
            mass: 75.0,
            top_speed: 5.0,
            crouch_speed: 2.0,
            acceleration: 25.0,
            braking: 40.0,
            air_acceleration: 6.0,
            turn_rate: 20.0,
            jump_speed: 5.0,
            jump_grace: 0.1,
            max_slope: FRAC_PI_4,
            step_height: 0.3,
            ground_snap: 0.35,
        }
    }
}

impl In<BsWalker> {
    pub(crate) fn to_rust(self) -> Outcome<WalkerController> {
        let given = self.read_or_default()?;
        Ok(WalkerController::new()
            .with_radius(given.radius)
            .with_height(given.height)
            .with_crouch_height(given.crouch_height)
            .with_mass(given.mass)
            .with_top_speed(given.top_speed)
            .with_crouch_speed(given.crouch_speed)
            .with_acceleration(given.acceleration)
            .with_braking(given.braking)
            .with_air_acceleration(given.air_acceleration)
            .with_turn_rate(given.turn_rate)
            .with_jump_speed(given.jump_speed)
            .with_jump_grace(given.jump_grace)
            .with_max_slope(given.max_slope)
            .with_step_height(given.step_height)
            .with_ground_snap(given.ground_snap))
    }
}

/// One tick of a walker's controls. Every value is valid.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsWalkerInput {
    /// How fast to go to its right, with 127 for its top speed.
    pub stick_right: i8,
    /// Likewise forward.
    pub stick_forward: i8,
    /// The x, y and z of the direction in the world that is forward. Only its level part counts. With none, the
    /// walker goes on facing as it does.
    pub facing: [i8; 3],
    /// Not zero while the button is down. Holding it jumps once.
    pub jump: u8,
    /// Not zero to crouch. Once this is zero, the walker stands up as soon as it has room.
    pub crouch: u8,
    /// Not used.
    pub padding: u8,
}

impl From<WalkerInput> for BsWalkerInput {
    fn from(input: WalkerInput) -> Self {
        let WalkerInput { stick: [stick_right, stick_forward], facing, jump, crouch } = input;
        Self {
            stick_right,
            stick_forward,
            facing,
            jump: jump.into(),
            crouch: crouch.into(),
            padding: 0,
        }
    }
}

/// What the controller remembers about one walker. Roll it back with the walker.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsWalkerState {
    /// Start with zeros.
    pub opaque: [u8; 48],
}

const STATE_NAME: &str = "BsWalkerState";

impl In<BsWalkerState> {
    fn to_rust(self) -> Outcome<WalkerState> {
        unpack(&self.read()?.opaque, STATE_NAME)
    }
}

/// What animation needs to know of a walker.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsWalkerStance {
    /// The size of this struct.
    pub size: u32,
    /// Whether its feet are on something.
    pub is_grounded: BsBool,
    /// Its level speed over the ground that it stands on or last stood on, in m/s.
    pub speed: f32,
    /// How far it has crouched, from 0 to 1.
    pub crouch: f32,
}

impl Growable for BsWalkerStance {}

fn drive(
    view: &mut BodyView<'_, '_>,
    walker: WalkerController,
    state: InOut<BsWalkerState>,
    input: In<BsWalkerInput>,
) -> Outcome {
    let BsWalkerInput { stick_right, stick_forward, facing, jump, crouch, .. } = input.read()?;
    let stick = [stick_right, stick_forward];
    let input = WalkerInput { stick, facing, jump: jump != 0, crouch: crouch != 0 };
    state.update(|state| {
        repack(&mut state.opaque, STATE_NAME, |state| Ok(walker.drive(view, state, input)?))
    })
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_walker_init(walker: Out<BsWalker>, size: u32) -> BsStatus {
    walker.init(size)
}

/// The stick tilted to the walker's `right` and `forward`, each from -1 to 1. `facing` may have any length, and is
/// zero for none.
#[unsafe(no_mangle)]
pub extern "C" fn bs_walker_input(right: f32, forward: f32, facing: Vec3) -> BsWalkerInput {
    WalkerInput::tilted(right, forward).with_facing(facing).into()
}

/// The least that a game's `reach` must give for a walker, in metres.
#[unsafe(no_mangle)]
pub extern "C" fn bs_walker_reach(walker: In<BsWalker>, reach: Out<f32>) -> BsStatus {
    guard(|| reach.fill(|| Ok(walker.to_rust()?.reach())))
}

/// Reads a walker's state.
#[unsafe(no_mangle)]
pub extern "C" fn bs_walker_stance(
    state: In<BsWalkerState>,
    stance: Out<BsWalkerStance>,
    size: u32,
) -> BsStatus {
    guard(|| {
        let state = state.to_rust()?;
        let (is_grounded, speed, crouch) =
            (state.is_grounded().into(), state.speed(), state.crouch());
        stance.fill_sized(size, || Ok(BsWalkerStance { size, is_grounded, speed, crouch }))
    })
}

/// Makes the body the capsule of a walker that is in this `state`, which is shorter as it crouches.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_walker(
    builder: Mut<BsBuilder>,
    walker: In<BsWalker>,
    state: In<BsWalkerState>,
) -> BsStatus {
    edit(builder, |body| Ok(walker.to_rust()?.body(&state.to_rust()?, body)))
}

/// Queues one tick's pushes on a walker. Call it once before each step, and then redefine the body from
/// `bs_builder_walker`, so that its capsule follows a crouch.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_drive_walker(
    world: Mut<BsWorld>,
    id: BodyId,
    level: Ref<BsLevel>,
    walker: In<BsWalker>,
    state: InOut<BsWalkerState>,
    input: In<BsWalkerInput>,
) -> BsStatus {
    guard(|| {
        let walker = walker.to_rust()?;
        drive(&mut world.write()?.view(id, &*level.read()?, walker.reach())?, walker, state, input)
    })
}

/// As `bs_world_drive_walker`, in a game's `control` or a swept move's. A game's `body` follows the state by
/// itself, and a swept body needs `bs_swept_body_redefine` after each move.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_drive_walker(
    view: Mut<BsView>,
    walker: In<BsWalker>,
    state: InOut<BsWalkerState>,
    input: In<BsWalkerInput>,
) -> BsStatus {
    guard(|| drive(&mut *view.write()?, walker.to_rust()?, state, input))
}
