//! From a pilot's command to throttles.

use super::attitude::{Facing, steer};
use super::burn::Burn;
use super::command::FlightCommand;
use super::hover::Hover;
use super::mixer::Mixer;
use super::propulsion::Propulsion;
use super::servo::Servo;
use crate::InvalidValue;
use crate::dynamics::{Motion, TIME_STEP};
use crate::flight::allocator::{Allocation, Mode, Window};
use crate::flight::ship::Ship;
use crate::invalid::Allowed;
use crate::math::{Vec3, max};
use crate::world::BodyMut;

const GAIN: Allowed = Allowed(1e-3..=1e6, "from 1e-3 to 1e6");
/// The share of a spool time that counts as delay in the loop. It is less where the controller knows
/// the throttles, since only large changes then take time.
const KNOWN_SPOOL_DELAY: f32 = 0.3;
const UNKNOWN_SPOOL_DELAY: f32 = 0.8;
/// A burn that gives less than this share of a force or a torque has as good as failed to.
const CUT_OUT: f32 = 0.01;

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

    /// Sets the mode for ticks on which the ship would give none of its force or none of its torque.
    /// The default, [`Mode::TorqueFirst`], leaves it at that: it never spins a ship in order to push
    /// it. [`Mode::Closest`] lets a crippled ship fire what it has, and tumble.
    #[must_use]
    pub const fn with_fallback(self, fallback: Mode) -> Self {
        Self { fallback, ..self }
    }

    /// Works the engines of a `ship` in `motion` for one tick of `dt` seconds.
    ///
    /// The ship holds itself up against `gravity`, in m/s² in the world frame. Pass zero to let it
    /// fall. Where the engines fall short, holding up comes first, then turning, then travel.
    ///
    /// # Errors
    /// If a value or a setting is not finite or is out of range. `dt` is from 1e-6 to 1 s.
    /// No [`FlightInput`](crate::flight::FlightInput) causes an error.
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
        let (window, hovering) = (ship.window(dt), Hover::new(ship.layout(), hover));
        let window = window.as_ref().map(|window| window as Window<'_>);
        let mixer = Mixer { ship, hover: hovering.as_ref() };
        let spool_delay = if window.is_some() { KNOWN_SPOOL_DELAY } else { UNKNOWN_SPOOL_DELAY };
        let [push_delay, turn_delay] = spool_times(ship).map(|time| dt + spool_delay * time);

        let steering = steer(
            mixer,
            motion,
            turn,
            facing,
            &Servo::new(self.stiffness, self.damping, turn_delay),
        )?;
        let servo = Servo::critical(self.velocity_gain, push_delay);
        let push = Propulsion { mixer, motion, steering: &steering, servo }.push(travel)?;

        let (force, torque) = (hover + push.force + push.withheld, steering.torque);
        let mut burn = Burn {
            allocation: Allocation::new(force, torque + steering.withheld),
            carriers: ship.carriers,
            spooling: ship.spooling,
            rotation: motion.rotation,
        };
        mixer.mix(hover + push.force, torque, window, &mut burn.allocation);
        if self.fallback != Mode::TorqueFirst && has_cut_out(ship, force, torque, &burn.allocation)
        {
            ship.layout().allocate(force, torque, self.fallback, window, &mut burn.allocation);
        }
        Ok(burn)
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

/// The mean spool times, in seconds, of what pushes a ship and of what turns it about its slowest axis.
/// Each engine counts by the force or the torque that it gives.
fn spool_times(ship: &Ship) -> [f32; 2] {
    if ship.spooling.is_empty() {
        return [0.0; 2];
    }
    let mut sums = [(0.0, 0.0); 4];
    for engine in ship.layout().mounts().iter().map(|mount| &mount.engine) {
        let arm = engine.position - ship.mass_properties().center();
        let swivel = Vec3::splat(arm.length() * engine.gimbal);
        let (push, turn) = if engine.is_wheel {
            (0.0, engine.direction.abs())
        } else {
            (1.0, arm.cross(engine.direction).abs() + swivel)
        };
        for ((time, total), share) in sums.iter_mut().zip([push, turn.x, turn.y, turn.z]) {
            *time += share * engine.max_thrust * engine.spool_time;
            *total += share * engine.max_thrust;
        }
    }
    let [push, x, y, z] = sums.map(|(time, total)| if total > 0.0 { time / total } else { 0.0 });
    [push, max(max(x, y), z)]
}

/// Whether `allocation` gives as good as none of `force`, or none of `torque`.
fn has_cut_out(ship: &Ship, force: Vec3, torque: Vec3, allocation: &Allocation) -> bool {
    let layout = ship.layout();
    let is_lost = |wanted: Vec3, achieved: Vec3, wish| {
        let share = achieved.dot(wanted) / wanted.length_squared();
        share < CUT_OUT && layout.is_negligible(&wish, share.into())
    };
    is_lost(force, allocation.force(), layout.wrench(force, Vec3::ZERO))
        || is_lost(torque, allocation.torque(), layout.wrench(Vec3::ZERO, torque))
}
