//! Ships

use backspin::flight::{MAX_MODULES, Module, ModuleSet, Ship};
use backspin::math::Vec3;

use crate::boundary::*;
use crate::parts::allocator::{BsEngine, engines};
use crate::parts::mass::{BsMass, BsPart};
use crate::world::builder::{BsBuilder, edit};

/// The most modules of one ship.
pub const BS_MAX_MODULES: u32 = 512;

const _: () = assert!(BS_MAX_MODULES as usize == MAX_MODULES);

/// A solid piece of a ship, which may carry an engine.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsModule {
    /// Its shape, its mass, and its place in the ship's frame.
    pub part: BsPart,
    /// In the module's own frame. There is none if `max_thrust` is zero.
    pub engine: BsEngine,
}

impl BsModule {
    fn to_rust(self) -> Outcome<Module> {
        let module = Module::new(self.part.shape.to_rust()?, self.part.pose, self.part.mass)?;
        Ok(if self.engine.max_thrust == 0.0 {
            module
        } else {
            module.with_engine(self.engine.to_rust())?
        })
    }
}

/// A ship as it is now. Each call assembles it afresh, so there is nothing more to roll back. It is
/// made of `modules`, or, if `mass` is not null, of that and `engines`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct BsShip {
    /// The size of this struct.
    pub size: u32,
    /// The number of modules, up to `BS_MAX_MODULES`, or of engines, up to `BS_MAX_ENGINES`.
    pub count: u32,
    /// Each has a throttle in a `BsBurn`.
    pub modules: In<BsModule>,
    /// Of a ship without modules.
    pub mass: In<BsMass>,
    /// Of a ship without modules.
    pub engines: In<BsEngine>,
    /// Module `i` has been knocked off if bit `i % 32` of word `i / 32` is set.
    pub detached: [u32; 16],
}

impl Growable for BsShip {}

impl BsShip {
    fn modules(self) -> Outcome<(heapless::Vec<Module, MAX_MODULES>, ModuleSet)> {
        let modules =
            collect(self.modules.slice(self.count)?, "modules", |module| module.to_rust())?;
        let detached =
            (0..modules.len()).filter(|index| self.detached[index / 32] >> (index % 32) & 1 != 0);
        Ok((modules, detached.fold(ModuleSet::ALL, ModuleSet::without)))
    }
}

impl In<BsShip> {
    pub(crate) fn to_rust(self) -> Outcome<Ship> {
        let ship = self.read_sized()?;
        if ship.mass.is_null() {
            let (modules, attached) = ship.modules()?;
            Ok(Ship::assemble(&modules, attached)?)
        } else {
            Ok(Ship::new(ship.mass.to_rust()?, &engines(ship.engines, ship.count)?)?)
        }
    }
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_ship_init(ship: Out<BsShip>, size: u32) -> BsStatus {
    ship.init(size)
}

/// A ship's mass properties.
#[unsafe(export_name = "bs_ship_mass_abi2")]
pub extern "C" fn bs_ship_mass(ship: In<BsShip>, mass: Out<BsMass>) -> BsStatus {
    guard(|| mass.fill(|| Ok(ship.to_rust()?.mass_properties().into())))
}

/// The greatest force along a direction of the ship's frame, in newtons, with no other force or torque.
#[unsafe(export_name = "bs_ship_max_force_abi2")]
pub extern "C" fn bs_ship_max_force(
    ship: In<BsShip>,
    direction: Vec3,
    force: Out<f32>,
) -> BsStatus {
    guard(|| force.fill(|| Ok(ship.to_rust()?.max_force(direction)?)))
}

/// The greatest torque about an axis of the ship's frame, in N m, with no other torque or force.
#[unsafe(export_name = "bs_ship_max_torque_abi2")]
pub extern "C" fn bs_ship_max_torque(ship: In<BsShip>, axis: Vec3, torque: Out<f32>) -> BsStatus {
    guard(|| torque.fill(|| Ok(ship.to_rust()?.max_torque(axis)?)))
}

/// Makes the body the compound of a ship's attached modules.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_ship(builder: Mut<BsBuilder>, ship: In<BsShip>) -> BsStatus {
    edit(builder, |body| {
        let (modules, attached) = ship.read_sized()?.modules()?;
        Ok(body.compound(attached.parts(&modules)))
    })
}
