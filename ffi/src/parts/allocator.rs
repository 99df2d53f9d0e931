//! The thruster allocator

use backspin::flight::{Allocation, Allocator, Engine, MAX_ENGINES, MAX_MODULES, Mode};
use backspin::math::Vec3;

use crate::boundary::*;

/// The most engines of one craft.
pub const BS_MAX_ENGINES: u32 = 128;

const _: () = assert!(BS_MAX_ENGINES as usize == MAX_ENGINES);

/// One of `BS_MODE_*`: what to give up when the engines cannot meet a demand.
pub type BsMode = u32;
/// The greatest share of the torque, and then of the force, each in exactly its direction.
pub const BS_MODE_STEER_FIRST: BsMode = 0;
/// The least error in torque, and then in force. It suits craft that lack some axes.
pub const BS_MODE_TORQUE_FIRST: BsMode = 1;
/// The greatest share of the whole demand that can be met exactly.
pub const BS_MODE_KEEP_DIRECTION: BsMode = 2;
/// The least error in force and torque together. It may spin an unbalanced craft.
pub const BS_MODE_CLOSEST: BsMode = 3;

pub(crate) fn mode(mode: BsMode) -> Outcome<Mode> {
    match mode {
        BS_MODE_STEER_FIRST => Ok(Mode::SteerFirst),
        BS_MODE_TORQUE_FIRST => Ok(Mode::TorqueFirst),
        BS_MODE_KEEP_DIRECTION => Ok(Mode::KeepDirection),
        BS_MODE_CLOSEST => Ok(Mode::Closest),
        _ => Err(unknown("BsMode", mode)),
    }
}

/// The `fuel_cost` of a thruster that burns nothing.
pub const BS_NO_FUEL: f32 = -1.0;

/// A thruster or a reaction wheel, in the frame of what carries it. With the fields from `gimbal` on
/// left zero, it is fixed and responds at once.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsEngine {
    /// Where it pushes, in metres.
    pub position: Vec3,
    /// The direction of the force on the craft, of any length but zero.
    pub direction: Vec3,
    /// The force at a throttle of 1, from 0 to 1e12 N.
    pub max_thrust: f32,
    /// 0 for an engine that fires one way, down to -1 for a reversible one.
    pub min_throttle: f32,
    /// How far a one-way thruster can swivel, from 0 to pi / 2 radians.
    pub gimbal: f32,
    /// The least time in which the throttle can change by 1, from 0 to 30 s.
    pub spool_time: f32,
    /// The fuel that each newton burns in a second, or `BS_NO_FUEL`. Zero is 1, or none for a wheel.
    pub fuel_cost: f32,
    /// The power that it draws at full throttle, in watts.
    pub power: f32,
    /// It gives `max_thrust` N m about `direction`, and no force. Set `min_throttle` to -1 as well.
    pub is_wheel: BsBool,
}

impl BsEngine {
    pub(crate) fn to_rust(self) -> Engine {
        let engine = match self.is_wheel {
            0 => Engine::new(self.position, self.direction, self.max_thrust),
            _ => Engine::wheel(self.direction, self.max_thrust),
        };
        let fuel_cost = match self.fuel_cost {
            0.0 => engine.fuel_cost,
            BS_NO_FUEL => 0.0,
            cost => cost,
        };
        let engine = engine.with_min_throttle(self.min_throttle).with_gimbal(self.gimbal);
        engine.with_spool_time(self.spool_time).with_fuel_cost(fuel_cost).with_power(self.power)
    }
}

pub(crate) fn engines(
    engines: In<BsEngine>,
    count: u32,
) -> Outcome<heapless::Vec<Engine, MAX_ENGINES>> {
    collect(engines.slice(count)?, "engines", |engine| Ok(engine.to_rust()))
}

/// The throttles of the engines that have a spool time, to be kept in a game's state.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsSpool {
    /// Zeros have every engine off. With n such engines, only the first 1 + 3 (n + 1) / 2 bytes are used.
    pub opaque: [u8; 196],
}

/// Throttles, and what they achieve.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsBurn {
    /// The size of this struct.
    pub size: u32,
    /// In newtons: in the craft's frame from an allocator, and in the world's from a ship.
    pub force: Vec3,
    /// About the centre of mass, in N m, in the same frame.
    pub torque: Vec3,
    /// The force asked for less that achieved, in the craft's frame.
    pub force_shortfall: Vec3,
    /// Likewise for the torque.
    pub torque_shortfall: Vec3,
    /// The sum of each engine's thrust times its fuel cost.
    pub fuel: f32,
    /// False if the solver reached its limit of work, and every engine is off.
    pub is_optimal: BsBool,
    /// The number of engines or modules.
    pub throttle_count: u32,
    /// One for each, in order, from its least throttle to 1.
    pub throttles: [f32; 512],
    /// The power that the engines draw, in watts.
    pub power: f32,
    /// Of a ship: where its slow engines are left, for `BsShip.spool` on the next tick.
    pub spool: BsSpool,
    /// The number of gimballed engines that are attached and have thrust.
    pub gimbal_count: u32,
    /// The direction of each one's thrust in the craft's frame, in order, as x, y and z.
    pub gimbals: [f32; 384],
}

impl Growable for BsBurn {}

impl From<&Allocation> for BsBurn {
    fn from(allocation: &Allocation) -> Self {
        let (mut throttles, count) = ([0.0; MAX_MODULES], allocation.throttles().len());
        throttles[..count].copy_from_slice(allocation.throttles());
        let mut gimbals = [[0.0; 3]; MAX_ENGINES];
        gimbals.iter_mut().zip(allocation.gimbals()).for_each(|(to, from)| *to = from.1.to_array());
        Self {
            size: 0,
            force: allocation.force(),
            torque: allocation.torque(),
            force_shortfall: allocation.force_shortfall(),
            torque_shortfall: allocation.torque_shortfall(),
            fuel: allocation.fuel(),
            is_optimal: allocation.is_optimal().into(),
            throttle_count: count as u32,
            throttles,
            power: allocation.power(),
            spool: BsSpool { opaque: [0; 196] },
            gimbal_count: allocation.gimbals().count() as u32,
            gimbals: core::array::from_fn(|at| gimbals[at / 3][at % 3]),
        }
    }
}

/// Finds the throttles that give a force and a torque. It keeps nothing between calls.
pub struct BsAllocator;

impl Handle for BsAllocator {
    type Object = Allocator;
}

/// Makes an allocator for engines and a centre of mass in the craft's frame. A torque of `length` N m
/// counts as much as 1 N. Zero means the engines' root-mean-square distance from that centre.
#[unsafe(export_name = "bs_allocator_create_abi2")]
pub extern "C" fn bs_allocator_create(
    engines: In<BsEngine>,
    count: u32,
    center: Vec3,
    length: f32,
    memory: In<BsMemory>,
    allocator: Out<Mut<BsAllocator>>,
) -> BsStatus {
    create(memory, allocator, |_| {
        let engines = self::engines(engines, count)?;
        Ok(match length {
            0.0 => Allocator::new(&engines, center)?,
            _ => Allocator::new_with_length(&engines, center, length)?,
        })
    })
}

/// Frees a thruster allocator.
#[unsafe(no_mangle)]
pub extern "C" fn bs_allocator_destroy(allocator: Mut<BsAllocator>) -> BsStatus {
    allocator.destroy()
}

/// Limits the power that the engines draw together, in watts. The default is infinite.
#[unsafe(no_mangle)]
pub extern "C" fn bs_allocator_set_power_limit(
    allocator: Mut<BsAllocator>,
    watts: f32,
) -> BsStatus {
    guard(|| Ok(allocator.write()?.set_power_limit(watts)?))
}

/// The throttles that best give a force, in newtons, and a torque, in N m, in the craft's frame.
#[unsafe(no_mangle)]
pub extern "C" fn bs_allocator_allocate(
    allocator: Ref<BsAllocator>,
    force: Vec3,
    torque: Vec3,
    mode: BsMode,
    burn: Out<BsBurn>,
    size: u32,
) -> BsStatus {
    guard(|| {
        let allocation = allocator.read()?.allocate(force, torque, self::mode(mode)?)?;
        burn.fill_sized(size, || Ok((&allocation).into()))
    })
}
