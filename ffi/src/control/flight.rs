//! The flight controller

use backspin::dynamics::Motion;
use backspin::flight::{Burn, FlightCommand, FlightController, FlightInput, Travel, Turn};
use backspin::math::{Pose, Position, Quat, Vec3};
use backspin::world::{BodyId, BodyMut};

use super::ship::BsShip;
use crate::boundary::*;
use crate::bytes::{pack, unpack};
use crate::net::game::BsView;
use crate::parts::allocator::{BS_MODE_TORQUE_FIRST, BsBurn, BsMode, BsSpool, mode};
use crate::world::handle::BsWorld;

/// The settings of a controller that flies any ship. Null stands for the defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsFlight {
    /// The size of this struct.
    pub size: u32,
    /// Near its aim, angular acceleration is `stiffness * angle - damping * spin`: 150 per s^2.
    pub stiffness: f32,
    /// 25 per second.
    pub damping: f32,
    /// The rate at which an error in velocity decays: 4 per second.
    pub velocity_gain: f32,
    /// In the ship's frame: +z.
    pub nose: Vec3,
    /// In the ship's frame: +y.
    pub top: Vec3,
    /// For a ship that lacks an axis: `BS_MODE_TORQUE_FIRST`.
    pub fallback: BsMode,
    /// What the ship holds itself up against, in m/s^2 in the world frame: zero.
    pub gravity: Vec3,
}

impl Growable for BsFlight {}

impl Default for BsFlight {
    fn default() -> Self {
        Self {
            size: 0,
            stiffness: 150.0,
            damping: 25.0,
            velocity_gain: 4.0,
            nose: Vec3::Z,
            top: Vec3::Y,
            fallback: BS_MODE_TORQUE_FIRST,
            gravity: Vec3::ZERO,
        }
    }
}

impl In<BsFlight> {
    /// The controller, and the gravity.
    pub(crate) fn to_rust(self) -> Outcome<(FlightController, Vec3)> {
        let given = self.read_or_default()?;
        let controller = FlightController::new()
            .with_gains(given.stiffness, given.damping)
            .with_velocity_gain(given.velocity_gain)
            .with_axes(given.nose, given.top)
            .with_fallback(mode(given.fallback)?);
        Ok((controller, given.gravity))
    }
}

/// One of `BS_TURN_*`. Directions are in the world frame, of any length but zero.
pub type BsTurn = u32;
/// Hold the spin `aim`, in rad/s. Zero stops the ship turning.
pub const BS_TURN_SPIN: BsTurn = 0;
/// Point the nose along `aim`.
pub const BS_TURN_AIM: BsTurn = 1;
/// Point the nose along `aim`, and the top as near to `up` as it can be.
pub const BS_TURN_AIM_UPRIGHT: BsTurn = 2;
/// Take `rotation`.
pub const BS_TURN_ORIENT: BsTurn = 3;
/// Take `rotation`, which is turning with the spin `aim`.
pub const BS_TURN_TRACK: BsTurn = 4;

/// One of `BS_TRAVEL_*`.
pub type BsTravel = u32;
/// Push along the stick `goal`, in the ship's frame. A length of 1 is the greatest force that way.
pub const BS_TRAVEL_THRUST: BsTravel = 0;
/// The same, and cancel any velocity across the stick. Zero brakes to a stop.
pub const BS_TRAVEL_DAMPED: BsTravel = 1;
/// Hold the velocity `goal`, in m/s in the world frame.
pub const BS_TRAVEL_VELOCITY: BsTravel = 2;
/// Come to rest at `origin` plus `goal`, at up to `max_speed`.
pub const BS_TRAVEL_TO: BsTravel = 3;
/// The same, for a point that has a `velocity` and an `acceleration`.
pub const BS_TRAVEL_TRACK: BsTravel = 4;

/// One tick's orders for a ship, at full precision. The default stops turning and coasts.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct BsFlightCommand {
    /// The size of this struct.
    pub size: u32,
    /// How to turn.
    pub turn: BsTurn,
    /// As `turn` says.
    pub aim: Vec3,
    /// For `BS_TURN_AIM_UPRIGHT`.
    pub up: Vec3,
    /// For `BS_TURN_ORIENT`.
    pub rotation: Quat,
    /// How to move.
    pub travel: BsTravel,
    /// As `travel` says.
    pub goal: Vec3,
    /// For `BS_TRAVEL_TO`, in m/s.
    pub max_speed: f32,
    /// Unused.
    pub padding: u32,
    /// For `BS_TRAVEL_TO`: the place from which `goal` is measured. Far from the world's origin, put
    /// the destination here and leave `goal` zero.
    pub origin: Position,
    /// For `BS_TRAVEL_TRACK`, in m/s.
    pub velocity: Vec3,
    /// For `BS_TRAVEL_TRACK`, in m/s^2.
    pub acceleration: Vec3,
}

impl Growable for BsFlightCommand {}

impl In<BsFlightCommand> {
    pub(crate) fn to_rust(self) -> Outcome<FlightCommand> {
        let BsFlightCommand {
            turn,
            aim,
            up,
            rotation,
            travel,
            goal,
            max_speed,
            origin,
            velocity,
            acceleration,
            ..
        } = self.read_sized()?;
        let turn = match turn {
            BS_TURN_SPIN => Turn::Spin(aim),
            BS_TURN_AIM => Turn::Aim(aim),
            BS_TURN_AIM_UPRIGHT => Turn::AimUpright { aim, up },
            BS_TURN_ORIENT => Turn::Orient(rotation),
            BS_TURN_TRACK => Turn::Track { rotation, spin: aim },
            _ => return Err(unknown("BsTurn", turn)),
        };
        let travel = match travel {
            BS_TRAVEL_THRUST => Travel::Thrust(goal),
            BS_TRAVEL_DAMPED => Travel::Damped(goal),
            BS_TRAVEL_VELOCITY => Travel::Velocity(goal),
            BS_TRAVEL_TO => Travel::To { point: origin + goal, max_speed },
            BS_TRAVEL_TRACK => {
                Travel::Track { point: origin + goal, velocity, acceleration, max_speed }
            }
            _ => return Err(unknown("BsTravel", travel)),
        };
        Ok(FlightCommand::new(turn, travel))
    }
}

impl From<FlightInput> for BsFlightCommand {
    fn from(input: FlightInput) -> Self {
        FlightCommand::from(input).into()
    }
}

/// Only the cases that an input or a docking can give have their values.
impl From<FlightCommand> for BsFlightCommand {
    fn from(command: FlightCommand) -> Self {
        let none = Self::default();
        let turning = match command.turn {
            Turn::Spin(aim) => Self { turn: BS_TURN_SPIN, aim, ..none },
            Turn::Aim(aim) => Self { turn: BS_TURN_AIM, aim, ..none },
            Turn::AimUpright { aim, up } => Self { turn: BS_TURN_AIM_UPRIGHT, aim, up, ..none },
            Turn::Track { rotation, spin } => {
                Self { turn: BS_TURN_TRACK, rotation, aim: spin, ..none }
            }
            _ => Self { turn: BS_UNKNOWN, ..none },
        };
        match command.travel {
            Travel::Thrust(goal) => Self { travel: BS_TRAVEL_THRUST, goal, ..turning },
            Travel::Damped(goal) => Self { travel: BS_TRAVEL_DAMPED, goal, ..turning },
            Travel::Track { point, velocity, acceleration, max_speed } => Self {
                travel: BS_TRAVEL_TRACK,
                origin: point,
                velocity,
                acceleration,
                max_speed,
                ..turning
            },
            _ => Self { travel: BS_UNKNOWN, ..turning },
        }
    }
}

/// One tick of a pilot's controls, small enough to be a game's input.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsFlightInput {
    /// Zeros stop turning and coast.
    pub opaque: [u8; 16],
}

impl From<FlightInput> for BsFlightInput {
    fn from(input: FlightInput) -> Self {
        Self { opaque: pack(&input) }
    }
}

impl From<Burn> for BsBurn {
    fn from(burn: Burn) -> Self {
        let spool = BsSpool { opaque: pack(&burn.spool()) };
        Self { spool, force: burn.force(), torque: burn.torque(), ..burn.allocation().into() }
    }
}

fn drive(
    mut body: BodyMut<'_>,
    flight: In<BsFlight>,
    ship: In<BsShip>,
    command: In<BsFlightCommand>,
) -> Outcome<BsBurn> {
    let (controller, gravity) = flight.to_rust()?;
    Ok(controller.drive(&mut body, &ship.to_rust()?, command.to_rust()?, gravity)?.into())
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_flight_init(flight: Out<BsFlight>, size: u32) -> BsStatus {
    flight.init(size)
}

/// Sets the defaults.
#[unsafe(export_name = "bs_flight_command_init_abi2")]
pub extern "C" fn bs_flight_command_init(command: Out<BsFlightCommand>, size: u32) -> BsStatus {
    command.init(size)
}

/// Packs a pilot's controls. `aim` and `up` are in the world frame, and either may be zero to leave it
/// free. `stick` is that of `BS_TRAVEL_THRUST`, or of `BS_TRAVEL_DAMPED` if `is_damped`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_flight_input(
    aim: Vec3,
    up: Vec3,
    stick: Vec3,
    is_damped: BsBool,
) -> BsFlightInput {
    FlightInput::default()
        .with_aim(aim)
        .with_up(up)
        .with_stick(stick)
        .with_damping(is_damped != 0)
        .into()
}

/// Unpacks a pilot's controls. It fails for bytes that `bs_flight_input` cannot give.
#[unsafe(export_name = "bs_flight_command_of_abi2")]
pub extern "C" fn bs_flight_command_of(
    input: In<BsFlightInput>,
    command: Out<BsFlightCommand>,
    size: u32,
) -> BsStatus {
    guard(|| {
        command.fill_sized(size, || {
            Ok(unpack::<FlightInput>(&input.read()?.opaque, "BsFlightInput")?.into())
        })
    })
}

/// The orders that bring a `hatch` of a ship into line with a `port` of a body that coasts and spins.
/// Each pose is in the frame of what carries it, as is the body's centre of mass, `host_center`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_flight_command_dock(
    ship: In<BsShip>,
    hatch: In<Pose>,
    host: In<Motion>,
    host_center: Vec3,
    port: In<Pose>,
    max_speed: f32,
    command: Out<BsFlightCommand>,
    size: u32,
) -> BsStatus {
    guard(|| {
        let (ship, hatch, host, port) =
            (ship.to_rust()?, hatch.read()?, host.read()?, port.read()?);
        command.fill_sized(size, || {
            Ok(FlightCommand::dock(&ship, hatch, &host, host_center, port, max_speed).into())
        })
    })
}

/// Works the engines of a ship in `motion` for one tick of `dt` seconds, for a host's own integrator.
#[unsafe(export_name = "bs_fly_abi2")]
pub extern "C" fn bs_fly(
    motion: In<Motion>,
    flight: In<BsFlight>,
    ship: In<BsShip>,
    command: In<BsFlightCommand>,
    dt: f32,
    burn: Out<BsBurn>,
    size: u32,
) -> BsStatus {
    guard(|| {
        let ((controller, gravity), ship) = (flight.to_rust()?, ship.to_rust()?);
        let (motion, command) = (motion.read()?, command.to_rust()?);
        burn.fill_sized(size, || Ok(controller.fly(&motion, &ship, command, gravity, dt)?.into()))
    })
}

/// Queues one tick's burn on a ship's body. Call it once before each step. `burn` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_drive_ship(
    world: Mut<BsWorld>,
    id: BodyId,
    flight: In<BsFlight>,
    ship: In<BsShip>,
    command: In<BsFlightCommand>,
    burn: Out<BsBurn>,
    size: u32,
) -> BsStatus {
    guard(|| {
        burn.fill_sized_if_wanted(size, || {
            drive(world.write()?.body_mut(id)?, flight, ship, command)
        })
    })
}

/// As `bs_world_drive_ship`, in a game's `control`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_drive_ship(
    view: Mut<BsView>,
    flight: In<BsFlight>,
    ship: In<BsShip>,
    command: In<BsFlightCommand>,
    burn: Out<BsBurn>,
    size: u32,
) -> BsStatus {
    guard(|| {
        burn.fill_sized_if_wanted(size, || drive(view.write()?.body_mut(), flight, ship, command))
    })
}
