//! Ships

use backspin::flight::{MAX_MODULES, Module, ModuleSet, Ship};
use backspin::geometry::Part;
use backspin::math::Vec3;

use crate::boundary::*;
use crate::bytes::unpack;
use crate::parts::allocator::{BsEngine, BsSpool, engines};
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
    /// The last burn's. Null leaves it to the host to delay the thrust of slow engines.
    pub spool: In<BsSpool>,
    /// Whether `power_limit` applies.
    pub has_power_limit: BsBool,
    /// The most power that the engines may draw together, in watts.
    pub power_limit: f32,
}

impl Growable for BsShip {}

/// One piece of a ship.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsShipPiece {
    /// How many modules it has.
    pub count: u32,
    /// The `BsShip.detached` of a ship that is this piece alone.
    pub detached: [u32; 16],
}

impl BsShip {
    fn attached(&self) -> ModuleSet {
        let indices = 0..MAX_MODULES.min(self.count as usize);
        let detached = indices.filter(|index| self.detached[index / 32] >> (index % 32) & 1 != 0);
        detached.fold(ModuleSet::ALL, ModuleSet::without)
    }

    /// Gives `take` the modules one at a time, since a list of them would be large.
    fn with_modules<T>(
        &self,
        take: impl FnOnce(&mut dyn Iterator<Item = Module>) -> T,
    ) -> Outcome<T> {
        if self.count > BS_MAX_MODULES {
            return Err(invalid(format_args!("modules must be at most {MAX_MODULES}")));
        }
        let (modules, mut outcome) = (self.modules.slice(self.count)?, Ok(()));
        let convert =
            |module: &BsModule| module.to_rust().map_err(|error| outcome = Err(error)).ok();
        let taken = take(&mut modules.iter().map_while(convert));
        outcome.map(|()| taken)
    }
}

impl In<BsShip> {
    pub(crate) fn to_rust(self) -> Outcome<Ship> {
        let given = self.read_sized()?;
        let mut ship = if given.mass.is_null() {
            given.with_modules(|modules| Ship::assemble_from(modules, given.attached()))??
        } else {
            Ship::new(given.mass.to_rust()?, &engines(given.engines, given.count)?)?
        };
        if given.has_power_limit != 0 {
            ship.set_power_limit(given.power_limit)?;
        }
        if !given.spool.is_null() {
            ship.set_spool(unpack(&given.spool.read()?.opaque, "BsSpool")?);
        }
        Ok(ship)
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

/// The attached modules that hold together with the one at `index`, or none if it is not attached. Two
/// are joined if they are at most `gap` metres apart. This uses about 200 kB of stack.
#[unsafe(no_mangle)]
pub extern "C" fn bs_ship_piece(
    ship: In<BsShip>,
    index: u32,
    gap: f32,
    piece: Out<BsShipPiece>,
) -> BsStatus {
    guard(|| {
        piece.fill(|| {
            let (ship, mut modules) = (ship.read_sized()?, heapless::Vec::<_, MAX_MODULES>::new());
            ship.with_modules(|each| modules.extend(each))?;
            let found = ship.attached().piece_with(index as usize, &modules, gap)?;
            let mut detached = [u32::MAX; 16];
            found.iter().for_each(|index| detached[index / 32] &= !(1 << (index % 32)));
            Ok(BsShipPiece { count: found.len() as u32, detached })
        })
    })
}

/// The index of the module that is a `part` of the body that `bs_builder_ship` makes, as a hit names it.
#[unsafe(no_mangle)]
pub extern "C" fn bs_ship_module_of_part(ship: In<BsShip>, part: u32, index: Out<u32>) -> BsStatus {
    guard(|| {
        index.fill(|| {
            let ship = ship.read_sized()?;
            let found = ship.attached().module_of_part(part as usize).map(|index| index as u32);
            found
                .filter(|&index| index < ship.count)
                .ok_or_else(|| invalid(format_args!("the ship has no part {part}")))
        })
    })
}

/// Makes the body the compound of a ship's attached modules.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_ship(builder: Mut<BsBuilder>, ship: In<BsShip>) -> BsStatus {
    edit(builder, |body| {
        let ship = ship.read_sized()?;
        // All are checked first, so that a refusal leaves the builder as it was.
        ship.with_modules(|modules| modules.count())?;
        let attached = ship.attached();
        ship.with_modules(|modules| {
            let present = modules.enumerate().filter(|&(index, _)| attached.contains(index));
            body.compound(present.map(|(_, it)| Part::new(it.shape(), it.pose(), it.mass())));
        })?;
        Ok(body)
    })
}
