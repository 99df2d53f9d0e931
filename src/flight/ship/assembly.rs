//! A ship as it is now: its mass and its engines.

use core::borrow::Borrow;

use super::module::{MAX_MODULES, Module};
use super::module_set::ModuleSet;
use super::spool::Spool;
use crate::InvalidValue;
use crate::dynamics::{MassProperties, MassSum};
use crate::flight::allocator::{Allocator, Layout, Mount};
use crate::flight::engine::{Engine, MAX_ENGINES};
use crate::math::{max, sqrt};

/// A ship's length is at least this share of its radius of gyration. If its engines lie at its very
/// centre, the torque that rounding gives them must still count as none.
const LEAST_LENGTH: f32 = 0.1;

/// A rigid body's mass properties and engines, ready to fly.
///
/// It is derived data of 17 kB. Assemble it when it is needed, and keep only the modules and the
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
    pub(in crate::flight) carriers: ModuleSet,
    /// Those of them that take time to spool up.
    pub(in crate::flight) spooling: ModuleSet,
    spool: Option<Spool>,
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
        Self::assemble_from(modules, attached)
    }

    /// As [`assemble`](Self::assemble), from modules that are made as they are needed.
    ///
    /// ```
    /// use backspin::flight::{Module, ModuleSet, Ship};
    /// use backspin::geometry::Shape;
    /// use backspin::math::Pose;
    ///
    /// let modules = [Module::new(Shape::Sphere { radius: 1.0 }, Pose::IDENTITY, 100.0)?; 3];
    /// let tank = modules[1].with_mass(25.0)?;
    /// let drained = modules.iter().enumerate().map(|(index, it)| if index == 1 { &tank } else { it });
    /// assert_eq!(Ship::assemble_from(drained, ModuleSet::ALL)?.mass_properties().mass(), 225.0);
    /// # Ok::<(), backspin::InvalidValue>(())
    /// ```
    ///
    /// # Errors
    /// As for [`assemble`](Self::assemble).
    pub fn assemble_from(
        modules: impl IntoIterator<Item = impl Borrow<Module>>,
        attached: ModuleSet,
    ) -> Result<Self, InvalidValue> {
        // Built where it is returned from, a ship is not copied into its result.
        let mut result = Ok(Self::empty());
        if let Ok(ship) = &mut result
            && let Err(cause) = ship.fit_modules(modules, attached)
        {
            result = Err(cause);
        }
        result
    }

    fn fit_modules(
        &mut self,
        modules: impl IntoIterator<Item = impl Borrow<Module>>,
        attached: ModuleSet,
    ) -> Result<(), InvalidValue> {
        let (mut sum, mut count, mut engines, mut is_any_attached) =
            (MassSum::default(), 0, 0, false);
        for module in modules {
            InvalidValue::require(count < MAX_MODULES, "modules", "at most 512")?;
            let (module, is_attached) = (module.borrow(), attached.contains(count));
            if is_attached {
                sum.add(module.placed_mass());
                is_any_attached = true;
            }
            if let Some(engine) = module.placed_engine() {
                engines += 1;
                InvalidValue::require(engines <= MAX_ENGINES, "engines", "at most 128")?;
                self.fit(count, engine, is_attached);
            }
            count += 1;
        }
        InvalidValue::require(is_any_attached, "attached modules", "at least one")?;
        sum.total().map(|mass| self.finish(count, mass))
    }

    /// A ship that is not made of modules. It has one throttle per engine.
    ///
    /// # Errors
    /// As for [`Allocator::new`].
    pub fn new(mass: MassProperties, engines: &[Engine]) -> Result<Self, InvalidValue> {
        InvalidValue::require(engines.len() <= MAX_ENGINES, "engines", "at most 128")?;
        let mut ship = Self::empty();
        for (slot, engine) in engines.iter().enumerate() {
            ship.fit(slot, engine.checked()?, true);
        }
        ship.finish(engines.len(), mass);
        Ok(ship)
    }

    #[inline]
    fn empty() -> Self {
        Self {
            mass: MassProperties::IMMOVABLE,
            carriers: ModuleSet::NONE,
            spooling: ModuleSet::NONE,
            spool: None,
            allocator: Allocator { layout: Layout::new() },
        }
    }

    #[inline]
    fn fit(&mut self, slot: usize, engine: Engine, is_attached: bool) {
        self.carriers.insert(slot);
        if engine.spool_time > 0.0 {
            self.spooling.insert(slot);
        }
        if is_attached {
            self.allocator.layout.mount(slot, engine);
        }
    }

    fn finish(&mut self, throttle_count: usize, mass: MassProperties) {
        let gyration = sqrt(mass.inertia().diagonal().max_element() / mass.mass());
        let layout = &mut self.allocator.layout;
        let length = max(layout.rms_distance(mass.center()), LEAST_LENGTH * gyration);
        layout.finish(throttle_count, mass.center(), length);
        self.mass = mass;
    }

    /// Limits the power that the engines draw together, as [`Allocator::set_power_limit`] does. The
    /// flight controller gives it to what comes first, and plans its braking within it.
    ///
    /// # Errors
    /// If it is negative or NaN.
    pub fn set_power_limit(&mut self, watts: f32) -> Result<(), InvalidValue> {
        self.allocator.set_power_limit(watts)
    }

    /// Says where the engines' throttles were left by the last tick's
    /// [`Burn::spool`](crate::flight::Burn::spool). The next burn keeps within their spool times.
    ///
    /// Without this call, a burn's throttles are orders, for a host that delays the thrust itself.
    pub fn set_spool(&mut self, spool: Spool) {
        self.spool = Some(spool);
    }

    /// What gives the throttles that each engine can reach in `dt` seconds, if any is held back.
    pub(in crate::flight) fn window(&self, dt: f32) -> Option<impl Fn(&Mount) -> (f32, f32)> {
        let spool = self.spool.as_ref().filter(|_| !self.spooling.is_empty())?;
        Some(move |mount: &Mount| {
            spool.window(self.spooling.rank(mount.slot.into()), &mount.engine, dt)
        })
    }

    pub(in crate::flight) const fn layout(&self) -> &Layout {
        &self.allocator.layout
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
