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

/// A fixed thruster, in the frame of what carries it.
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
}

impl BsEngine {
    pub(crate) fn to_rust(self) -> Engine {
        Engine::new(self.position, self.direction, self.max_thrust)
            .with_min_throttle(self.min_throttle)
    }
}

pub(crate) fn engines(
    engines: In<BsEngine>,
    count: u32,
) -> Outcome<heapless::Vec<Engine, MAX_ENGINES>> {
    collect(engines.slice(count)?, "engines", |engine| Ok(engine.to_rust()))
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
    /// The sum of all thrust, in newtons.
    pub fuel: f32,
    /// False if the solver reached its limit of work, and every engine is off.
    pub is_optimal: BsBool,
    /// The number of engines or modules.
    pub throttle_count: u32,
    /// One for each, in order, from its least throttle to 1.
    pub throttles: [f32; 512],
}

impl Growable for BsBurn {}

impl From<&Allocation> for BsBurn {
    fn from(allocation: &Allocation) -> Self {
        let (mut throttles, count) = ([0.0; MAX_MODULES], allocation.throttles().len());
        throttles[..count].copy_from_slice(allocation.throttles());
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
