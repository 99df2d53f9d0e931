//! From a pilot's command to throttles.

use super::allocator::{FORCE_COST, HOVER_COST, TORQUE_COST};
use super::attitude::{Facing, steer};
use super::propulsion::propel;
use super::servo::Servo;
use super::simplex::MAX_STEPS;
use super::{Allocation, Allocator, Burn, FlightCommand, Mode, Ship, wrench};
use crate::InvalidValue;
use crate::dynamics::{Motion, TIME_STEP};
use crate::invalid::Allowed;
use crate::math::{Vec3, min};
use crate::world::BodyMut;

const GAIN: Allowed = Allowed(1e-3..=1e6, "from 1e-3 to 1e6");
/// The share of its greatest torque that a ship uses while it also pushes. The last of the torque
/// would take every engine, and cut the thrust whenever the pilot turned hard.
const TURNING_SHARE: f32 = 0.9;

/// Flies any ship: the pilot aims and picks a direction, and this works the engines.
///
/// It holds only settings, which are checked on use. It remembers nothing between ticks, so there
/// is nothing of it to roll back, and one controller serves every ship.
///
/// ```
/// use backspin::dynamics::{MassProperties, Motion, integrate};
/// use backspin::flight::{Engine, FlightController, FlightInput, Ship};
/// use backspin::math::Vec3;
///
/// let engines = [-1.0, 3.0].map(|x| Engine::new(Vec3::X * x, Vec3::Z, 300.0));
/// let ship = Ship::new(MassProperties::sphere(100.0, 2.0)?, &engines)?;
/// let (motion, dt) = (Motion::at(Vec3::ZERO), 1.0 / 60.0);
///
/// let forward = FlightInput::default().with_stick(Vec3::Z);
/// let burn = FlightController::new().fly(&motion, &ship, forward, Vec3::ZERO, dt)?;
/// let next = integrate(&motion, ship.mass_properties(), &burn.forces(), dt)?;
/// assert!(next.velocity.z > 0.06 && next.spin.length() < 1e-6);
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlightController {
    stiffness: f32,
    damping: f32,
    velocity_gain: f32,
    nose: Vec3,
    top: Vec3,
    fallback: Mode,
}

impl FlightController {
    /// A controller with the default settings, which suit ships of any size and strength.
    pub const fn new() -> Self {
        Self {
            stiffness: 150.0,
            damping: 25.0,
            velocity_gain: 4.0,
            nose: Vec3::Z,
            top: Vec3::Y,
            fallback: Mode::TorqueFirst,
        }
    }

    /// Sets the attitude gains, each from 1e-3 to 1e6. Near its aim, a ship's angular acceleration
    /// is `stiffness * angle - damping * spin`. The defaults are 150 /s² and 25 /s. It overshoots
    /// if `damping² < 4 stiffness`. Gains too high for the tick rate are lowered.
    #[must_use]
    pub const fn with_gains(self, stiffness: f32, damping: f32) -> Self {
        Self { stiffness, damping, ..self }
    }

    /// Sets the rate at which an error in velocity decays, from 1e-3 to 1e6 per second, where the
    /// engines allow. The default is 4.
    #[must_use]
    pub const fn with_velocity_gain(self, velocity_gain: f32) -> Self {
        Self { velocity_gain, ..self }
    }

    /// Sets the directions of the nose and the top in the ship's frame, which must not be parallel.
    /// The defaults are +z and +y.
    #[must_use]
    pub const fn with_axes(self, nose: Vec3, top: Vec3) -> Self {
        Self { nose, top, ..self }
    }

    /// Sets the mode for ticks on which [`Mode::SteerFirst`] would give nothing, because the ship
    /// lacks an axis. The default, [`Mode::TorqueFirst`], never spins a ship in order to push it.
    /// [`Mode::Closest`] lets a crippled ship fire what it has, and tumble.
    #[must_use]
    pub const fn with_fallback(self, fallback: Mode) -> Self {
        Self { fallback, ..self }
    }

    /// Works the engines of a `ship` in `motion` for one tick of `dt` seconds.
    ///
    /// The ship holds itself up against `gravity`, in m/s² in the world frame. Pass zero to let it
    /// fall. Where the engines fall short, turning comes first, then holding up, then travel.
    ///
    /// # Errors
    /// If a value or a setting is not finite or is out of range. `dt` is from 1e-6 to 1 s.
    /// No [`FlightInput`](super::FlightInput) causes an error.
    pub fn fly(
        &self,
        motion: &Motion,
        ship: &Ship,
        command: impl Into<FlightCommand>,
        gravity: Vec3,
        dt: f32,
    ) -> Result<Burn, InvalidValue> {
        let FlightCommand { turn, travel } = command.into();
        let facing = self.check()?;
        motion.check()?;
        TIME_STEP.check("time step", dt)?;
        let weight = gravity.checked_load("gravity")? * ship.mass_properties().mass();
        let hover = motion.rotation.inverse() * -weight.checked_load("gravity")?;

        let turning = Servo::new(self.stiffness, self.damping, dt);
        let steering = steer(ship, motion, turn, facing, &turning)?;
        let critical_stiffness = 0.25 * self.velocity_gain * self.velocity_gain;
        let travelling = Servo::new(critical_stiffness, self.velocity_gain, dt);
        let force = propel(ship, motion, travel, hover, &travelling)?;

        let (allocator, torque) = (ship.allocator(), steering.torque);
        let mut allocation = allocator.idle(hover + force, torque);
        if steering.is_impure || !steer_first(allocator, force, hover, torque, &mut allocation) {
            allocation = allocator.allocate_within(MAX_STEPS, hover + force, torque, self.fallback);
        }
        allocation.wanted_torque += steering.withheld;
        Ok(Burn { allocation, carriers: ship.carriers, rotation: motion.rotation })
    }

    /// Flies a body of a world for one tick: as [`fly`](Self::fly), with the body's motion and the
    /// world's tick, and with the burn queued on the body. Call it once before each step.
    ///
    /// ```
    /// use backspin::dynamics::Motion;
    /// use backspin::flight::{Engine, FlightController, FlightInput, Module, ModuleSet, Ship};
    /// use backspin::geometry::{Level, Shape};
    /// use backspin::math::{Pose, Vec3};
    /// use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
    ///
    /// let rocket = Module::new(Shape::Sphere { radius: 1.0 }, Pose::IDENTITY, 10.0)?;
    /// let modules = [rocket.with_engine(Engine::new(-Vec3::Z, Vec3::Z, 600.0))?];
    /// let (attached, id) = (ModuleSet::ALL, BodyId(0));
    /// let mut world = World::new_with_parts(WorldConfig::new().with_gravity(Vec3::ZERO), 1, 1)?;
    /// world.insert(id, BodyBuilder::new().compound(attached.parts(&modules)), Motion::default())?;
    ///
    /// let ship = Ship::assemble(&modules, attached)?;
    /// let forward = FlightInput::default().with_stick(Vec3::Z);
    /// FlightController::new().drive(&mut world.body_mut(id)?, &ship, forward, Vec3::ZERO)?;
    /// world.step(&Level::empty());
    /// assert!((world.body(id)?.velocity().z - 1.0).abs() < 1e-4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for [`fly`](Self::fly). Nothing is then queued.
    pub fn drive(
        &self,
        body: &mut BodyMut<'_>,
        ship: &Ship,
        command: impl Into<FlightCommand>,
        gravity: Vec3,
    ) -> Result<Burn, InvalidValue> {
        let burn = self.fly(&body.motion(), ship, command, gravity, body.config().dt())?;
        body.apply_force(burn.force())?;
        body.apply_torque(burn.torque())?;
        Ok(burn)
    }

    fn check(&self) -> Result<Facing, InvalidValue> {
        GAIN.check("stiffness", self.stiffness)?;
        GAIN.check("damping", self.damping)?;
        GAIN.check("velocity gain", self.velocity_gain)?;
        let (nose, top) =
            (self.nose.checked_direction("nose")?, self.top.checked_direction("top")?);
        Facing::new(nose, top).ok_or(InvalidValue::new("top", "at an angle to the nose"))
    }
}

impl Default for FlightController {
    fn default() -> Self {
        Self::new()
    }
}

/// [`Mode::SteerFirst`] with the force in two parts, unless the ship can give none of some part.
fn steer_first(
    allocator: &Allocator,
    force: Vec3,
    hover: Vec3,
    torque: Vec3,
    out: &mut Allocation,
) -> bool {
    let [push, lift] = [force, hover].map(|force| allocator.wrench(force, Vec3::ZERO));
    let is_pushing = force != Vec3::ZERO || hover != Vec3::ZERO;
    let most =
        is_pushing.then(|| allocator.reach(&allocator.wrench(Vec3::ZERO, torque), &wrench::ZERO));
    let allowed = most.flatten().map_or(1.0, |most| min(TURNING_SHARE * most, 1.0));
    let turn = allocator.wrench(Vec3::ZERO, torque * allowed);

    let parts = [(push, FORCE_COST), (lift, HOVER_COST), (turn, TORQUE_COST)];
    let [pushed, lifted, turned] = allocator.solve_exactly(&parts, MAX_STEPS, out);
    out.force_scale = if force == Vec3::ZERO { lifted } else { pushed };
    out.torque_scale = turned * allowed;
    // A part that gets nothing because a higher one has used up the engines has not cut out.
    let has_cut_out = allocator.cuts_out(&turn, turned)
        || (turned == 1.0 && allocator.cuts_out(&lift, lifted))
        || (turned == 1.0 && lifted == 1.0 && allocator.cuts_out(&push, pushed));
    !has_cut_out
}
