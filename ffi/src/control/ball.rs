//! The ball controller

use std::f32::consts::FRAC_PI_3;

use backspin::control::{BallController, BallInput};
use backspin::world::{BodyId, BodyMut};

use crate::boundary::*;
use crate::bytes::repack;
use crate::net::game::BsView;
use crate::world::handle::BsWorld;

/// The settings of a ball that is driven by torque. Null stands for the defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsBall {
    /// The size of this struct.
    pub size: u32,
    /// The speed past which pushing adds no more, up to 1,000 m/s: 12.
    pub top_speed: f32,
    /// At full tilt, up to 1e4 m/s^2: 9.
    pub acceleration: f32,
    /// The brake's deceleration, up to 1e4 m/s^2: 18.
    pub braking: f32,
    /// At full tilt in the air, up to 1e4 m/s^2: 3.
    pub air_acceleration: f32,
    /// The upward speed that a jump adds, up to 1,000 m/s: 5.
    pub jump_speed: f32,
    /// How long after leaving the ground a jump still works, up to 1 s: 0.1.
    pub jump_grace: f32,
    /// The steepest slope that is ground, up to pi/2 radians: pi/3.
    pub max_slope: f32,
}

impl Growable for BsBall {}

impl Default for BsBall {
    fn default() -> Self {
        Self {
            size: 0,
            top_speed: 12.0,
            acceleration: 9.0,
            braking: 18.0,
            air_acceleration: 3.0,
            jump_speed: 5.0,
            jump_grace: 0.1,
            max_slope: FRAC_PI_3,
        }
    }
}

impl In<BsBall> {
    pub(crate) fn to_rust(self) -> Outcome<BallController> {
        let given = self.read_or_default()?;
        Ok(BallController::new()
            .with_top_speed(given.top_speed)
            .with_acceleration(given.acceleration)
            .with_braking(given.braking)
            .with_air_acceleration(given.air_acceleration)
            .with_jump_speed(given.jump_speed)
            .with_jump_grace(given.jump_grace)
            .with_max_slope(given.max_slope))
    }
}

/// One tick of a ball's controls. Every value is valid.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsBallInput {
    /// Where to roll along the world's x, with 127 for full tilt.
    pub stick_x: i8,
    /// Likewise along z, or along y in a world whose up is z.
    pub stick_z: i8,
    /// Not zero while the button is down. Holding it jumps once.
    pub jump: u8,
    /// Not zero while the brake is on.
    pub brake: u8,
}

impl From<BallInput> for BsBallInput {
    fn from(BallInput { stick: [stick_x, stick_z], jump, brake }: BallInput) -> Self {
        Self { stick_x, stick_z, jump: jump.into(), brake: brake.into() }
    }
}

/// What the controller remembers about one ball. Roll it back with the ball.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsBallState {
    /// Start with zeros.
    pub opaque: [u8; 4],
}

fn drive(
    mut body: BodyMut<'_>,
    ball: In<BsBall>,
    state: InOut<BsBallState>,
    input: In<BsBallInput>,
) -> Outcome {
    let (ball, BsBallInput { stick_x, stick_z, jump, brake }) = (ball.to_rust()?, input.read()?);
    let input = BallInput { stick: [stick_x, stick_z], jump: jump != 0, brake: brake != 0 };
    state.update(|state| {
        repack(&mut state.opaque, "BsBallState", |state| Ok(ball.drive(&mut body, state, input)?))
    })
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_ball_init(ball: Out<BsBall>, size: u32) -> BsStatus {
    ball.init(size)
}

/// The stick tilted by `x` and `z`, each from -1 to 1, with no button down.
#[unsafe(no_mangle)]
pub extern "C" fn bs_ball_input(x: f32, z: f32) -> BsBallInput {
    BallInput::tilted(x, z).into()
}

/// Queues one tick's pushes on a ball. Call it once before each step.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_drive_ball(
    world: Mut<BsWorld>,
    id: BodyId,
    ball: In<BsBall>,
    state: InOut<BsBallState>,
    input: In<BsBallInput>,
) -> BsStatus {
    guard(|| drive(world.write()?.body_mut(id)?, ball, state, input))
}

/// As `bs_world_drive_ball`, in a game's `control`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_drive_ball(
    view: Mut<BsView>,
    ball: In<BsBall>,
    state: InOut<BsBallState>,
    input: In<BsBallInput>,
) -> BsStatus {
    guard(|| drive(view.write()?.body_mut(), ball, state, input))
}
