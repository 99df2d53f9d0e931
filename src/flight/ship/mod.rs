//! A ship as it is now: its mass and its engines.

mod module;
mod module_set;
mod pieces;
mod set_codec;

pub use module::{MAX_MODULES, Module};
pub use module_set::ModuleSet;

use super::allocator::rms_distance;
use super::{Allocator, Engine, MAX_ENGINES};
use crate::InvalidValue;
use crate::dynamics::{MassProperties, MassSum};

/// A rigid body's mass properties and engines, ready to fly.
///
/// It is derived data of 9 kB. Assemble it when it is needed, and keep only the modules and the
/// [`ModuleSet`]: the same two always give the same bits, so a rollback is exact.
///
/// ```
/// use backspin::flight::{Module, ModuleSet, Ship};
/// use backspin::geometry::Shape;
/// use backspin::math::{Pose, Vec3};
///
/// let tank = |x| Module::new(Shape::Sphere { radius: 1.0 }, Pose::at(Vec3::X * x), 100.0);
/// let modules = [tank(-2.0)?, tank(0.0)?, tank(2.0)?];
/// let damaged = Ship::assemble(&modules, ModuleSet::ALL.without(0))?;
/// assert_eq!(damaged.mass_properties().center(), Vec3::X);
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ship {
    mass: MassProperties,
    /// The throttles that belong to an engine, attached or not.
    pub(super) carriers: ModuleSet,
    allocator: Allocator,
}

impl Ship {
    /// The ship that the `attached` ones of `modules` make. It has one throttle per module of the
    /// slice, which is zero for a module that is absent or has no engine.
    ///
    /// # Errors
    /// If there are over 512 modules or 128 engines, none is attached, or their combined mass properties are out
    /// of the ranges of [`MassProperties::new`].
    pub fn assemble(modules: &[Module], attached: ModuleSet) -> Result<Self, InvalidValue> {
        module::check_count(modules)?;
        let carriers = ModuleSet::engines(modules);
        InvalidValue::require(carriers.len() <= MAX_ENGINES, "engines", "at most 128")?;
        let present = attached.select(modules);
        InvalidValue::require(
            present.clone().next().is_some(),
            "attached modules",
            "at least one",
        )?;
        let mut sum = MassSum::default();
        present.clone().for_each(|(_, module)| sum.add(module.placed_mass()));
        let mass = sum.total()?;

        let engines = present.filter_map(|(slot, module)| Some((slot, module.engine()?)));
        let length = rms_distance(engines.clone().map(|(_, engine)| engine), mass.center());
        let mut ship = Self { mass, carriers, allocator: Allocator::empty(modules.len(), length) };
        engines.for_each(|(slot, engine)| ship.allocator.mount(slot, engine, mass.center()));
        Ok(ship)
    }

    /// A ship that is not made of modules. It has one throttle per engine.
    ///
    /// # Errors
    /// As for [`Allocator::new`].
    pub fn new(mass: MassProperties, engines: &[Engine]) -> Result<Self, InvalidValue> {
        let allocator = Allocator::new(engines, mass.center())?;
        Ok(Self {
            mass,
            carriers: (0..engines.len()).fold(ModuleSet::NONE, ModuleSet::with),
            allocator,
        })
    }

    /// The mass, centre of mass and inertia.
    pub fn mass_properties(&self) -> &MassProperties {
        &self.mass
    }

    /// The allocator for the engines, about the centre of mass.
    pub fn allocator(&self) -> &Allocator {
        &self.allocator
    }
}
