//! The skater controller

use std::f32::consts::FRAC_PI_4;

use backspin::control::{SkaterController, SkaterInput, SkaterState};
use backspin::world::{BodyId, BodyView};

use crate::boundary::*;
use crate::bytes::{repack, unpack};
use crate::net::game::BsView;
use crate::world::builder::{BsBuilder, edit};
use crate::world::handle::BsWorld;
use crate::world::level::BsLevel;

/// The settings of a skater: a capsule whose head is its +y, and whose blades point along its +z. Null
/// stands for the defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsSkater {
    /// The size of this struct.
    pub size: u32,
    /// From 0.05 to 10 m: 0.4.
    pub radius: f32,
    /// The whole height, from twice the radius to 100 m: 1.8.
    pub height: f32,
    /// From 1e-4 to 1e9 kg: 75.
    pub mass: f32,
    /// The speed past which pushing adds no more, up to 1,000 m/s: 12.
    pub top_speed: f32,
    /// At full tilt, up to 1e4 m/s^2: 9.
    pub acceleration: f32,
    /// The brake's deceleration, up to 1e4 m/s^2: 14.
    pub braking: f32,
    /// The most sideways acceleration, up to 1e4 m/s^2: 20.
    pub grip: f32,
    /// The fastest turn, up to 20 rad/s: 6.
    pub turn_rate: f32,
    /// On the ground, up to 10 per second: 0.05.
    pub drag: f32,
    /// At full tilt in the air, up to 1e4 m/s^2: 3.
    pub air_acceleration: f32,
    /// The upward speed that a jump adds, up to 1,000 m/s: 5.
    pub jump_speed: f32,
    /// How long after leaving the ground a jump still works, up to 1 s: 0.1.
    pub jump_grace: f32,
    /// The steepest slope that it can push on, up to 1.5 radians: pi/4.
    pub max_slope: f32,
    /// The highest kerb that it rolls up, up to 10 m: 0.3.
    pub step_height: f32,
    /// How far the ground may drop away before it takes off, up to 10 m: 0.2.
    pub ground_snap: f32,
    /// The share of its speed into a wall with which it comes back off: 0.
    pub wall_bounce: f32,
}

impl Growable for BsSkater {}

impl Default for BsSkater {
    fn default() -> Self {
        Self {
            size: 0,
            radius: 0.4,
            height: 1.8,
            mass: 75.0,
            top_speed: 12.0,
            acceleration: 9.0,
            braking: 14.0,
            grip: 20.0,
            turn_rate: 6.0,
            drag: 0.05,
            air_acceleration: 3.0,
            jump_speed: 5.0,
            jump_grace: 0.1,
            max_slope: FRAC_PI_4,
            step_height: 0.3,
            ground_snap: 0.2,
            wall_bounce: 0.0,
        }
    }
}

impl In<BsSkater> {
    pub(crate) fn to_rust(self) -> Outcome<SkaterController> {
        let given = self.read_or_default()?;
        Ok(SkaterController::new()
            .with_radius(given.radius)
            .with_height(given.height)
            .with_mass(given.mass)
            .with_top_speed(given.top_speed)
            .with_acceleration(given.acceleration)
            .with_braking(given.braking)
            .with_grip(given.grip)
            .with_turn_rate(given.turn_rate)
            .with_drag(given.drag)
            .with_air_acceleration(given.air_acceleration)
            .with_jump_speed(given.jump_speed)
            .with_jump_grace(given.jump_grace)
            .with_max_slope(given.max_slope)
            .with_step_height(given.step_height)
            .with_ground_snap(given.ground_snap)
            .with_wall_bounce(given.wall_bounce))
    }
}

/// One tick of a skater's controls. Every value is valid.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsSkaterInput {
    /// Where to carve towards along the world's x, with 127 for full tilt.
    pub stick_x: i8,
    /// Likewise along z, or along y in a world whose up is z.
    pub stick_z: i8,
    /// How hard to push, with 255 for flat out.
    pub push: u8,
    /// Not zero while the button is down. Holding it jumps once.
    pub jump: u8,
    /// Not zero while the brake is on.
    pub brake: u8,
    /// Not used.
    pub padding: [u8; 3],
}

impl From<SkaterInput> for BsSkaterInput {
    fn from(SkaterInput { stick: [stick_x, stick_z], push, jump, brake }: SkaterInput) -> Self {
        Self { stick_x, stick_z, push, jump: jump.into(), brake: brake.into(), padding: [0; 3] }
    }
}

/// What the controller remembers about one skater. Roll it back with the skater.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsSkaterState {
    /// Start with zeros.
    pub opaque: [u8; 48],
}

/// What animation needs to know of a skater.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsSkaterStance {
    /// The size of this struct.
    pub size: u32,
    /// Whether its blades are on something.
    pub is_grounded: BsBool,
    /// Along the ground, in m/s.
    pub speed: f32,
    /// How far to draw it leaning towards its own +x, in radians.
    pub lean: f32,
    /// How far it is through a push of each leg, from 0 up to 1.
    pub stride_phase: f32,
}

impl Growable for BsSkaterStance {}

fn drive(
    view: &mut BodyView<'_, '_>,
    skater: SkaterController,
    state: InOut<BsSkaterState>,
    input: In<BsSkaterInput>,
) -> Outcome {
    let BsSkaterInput { stick_x, stick_z, push, jump, brake, .. } = input.read()?;
    let input = SkaterInput { stick: [stick_x, stick_z], push, jump: jump != 0, brake: brake != 0 };
    state.update(|state| {
        repack(&mut state.opaque, "BsSkaterState", |state| Ok(skater.drive(view, state, input)?))
    })
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_skater_init(skater: Out<BsSkater>, size: u32) -> BsStatus {
    skater.init(size)
}

/// The stick tilted by `x` and `z`, each from -1 to 1, with a push as hard as the tilt.
#[unsafe(no_mangle)]
pub extern "C" fn bs_skater_input(x: f32, z: f32) -> BsSkaterInput {
    SkaterInput::tilted(x, z).into()
}

/// The least that a game's `reach` must give for a skater, in metres.
#[unsafe(no_mangle)]
pub extern "C" fn bs_skater_reach(skater: In<BsSkater>, reach: Out<f32>) -> BsStatus {
    guard(|| reach.fill(|| Ok(skater.to_rust()?.reach())))
}

/// Reads a skater's state.
#[unsafe(no_mangle)]
pub extern "C" fn bs_skater_stance(
    state: In<BsSkaterState>,
    stance: Out<BsSkaterStance>,
    size: u32,
) -> BsStatus {
    guard(|| {
        let state: SkaterState = unpack(&state.read()?.opaque, "BsSkaterState")?;
        let (is_grounded, stride_phase) = (state.is_grounded().into(), state.stride_phase());
        let (speed, lean) = (state.speed(), state.lean());
        stance.fill_sized(size, || {
            Ok(BsSkaterStance { size, is_grounded, speed, lean, stride_phase })
        })
    })
}

/// Makes the body a skater's capsule.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_skater(builder: Mut<BsBuilder>, skater: In<BsSkater>) -> BsStatus {
    edit(builder, |body| Ok(skater.to_rust()?.body(body)))
}

/// Queues one tick's pushes on a skater. Call it once before each step.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_drive_skater(
    world: Mut<BsWorld>,
    id: BodyId,
    level: Ref<BsLevel>,
    skater: In<BsSkater>,
    state: InOut<BsSkaterState>,
    input: In<BsSkaterInput>,
) -> BsStatus {
    guard(|| {
        let skater = skater.to_rust()?;
        drive(&mut world.write()?.view(id, &*level.read()?, skater.reach())?, skater, state, input)
    })
}

/// As `bs_world_drive_skater`, in a game's `control`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_drive_skater(
    view: Mut<BsView>,
    skater: In<BsSkater>,
    state: InOut<BsSkaterState>,
    input: In<BsSkaterInput>,
) -> BsStatus {
    guard(|| drive(&mut *view.write()?, skater.to_rust()?, state, input))
}
