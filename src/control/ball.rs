//! A ball that is driven by torque.

use serde::{Deserialize, Serialize};

use super::jump::GRACE;
use super::ranges::{ACCELERATION, SPEED};
use super::{BallState, stick};
use crate::InvalidValue;
use crate::invalid::Allowed;
use crate::math::{Vec3, clamp, cos, max};
use crate::world::BodyMut;

const SLOPE: Allowed = Allowed(0.0..=core::f32::consts::FRAC_PI_2, "from 0 to π/2");
/// A stick that is tilted this far is at full tilt, in whichever direction its bytes round.
const FULL_TILT: f32 = 0.98;
/// A ball whose surface slips by less than this, in m/s, is rolling but for rounding.
const LEAST_SLIP: f32 = 1e-3;

/// One tick of a ball player's controls. Every value of it is valid, so it is safe to take from a
/// client. Recordings hold it as it is, so it will never gain a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BallInput {
    /// Where to roll, along the world's x and z axes, with 127 for full tilt. A diagonal is no
    /// stronger. In a world whose up is z, the axes are x and y.
    pub stick: [i8; 2],
    /// Whether the jump button is down. Holding it jumps once.
    pub jump: bool,
    /// Whether the brake is on. It overrides the stick.
    pub brake: bool,
}

impl BallInput {
    /// The stick tilted by `x` and `z`, each from -1 to 1, and no button down.
    pub fn tilted(x: f32, z: f32) -> Self {
        Self { stick: stick::pack([x, z]), ..Self::default() }
    }
}

/// Drives a ball with torque, so that it needs friction to get going and skids on ice.
///
/// Its settings are accelerations, so it feels the same on a ball of any size or mass. Spin that
/// friction has not turned into speed goes when the stick is eased or turned, so a ball that is let go
/// does not speed up.
///
/// ```
/// use backspin::control::{BallController, BallInput, BallState};
/// use backspin::dynamics::{Material, Motion};
/// use backspin::geometry::Level;
/// use backspin::math::Vec3;
/// use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
///
/// let (level, id) = (Level::floor(Material::new(0.0, 2.0))?, BodyId(0));
/// let mut world = World::new(WorldConfig::new(), 1)?;
/// world.insert(id, &BodyBuilder::new(), Motion::at(Vec3::Y * 0.5))?;
///
/// let controller = BallController::new().with_top_speed(5.0);
/// let mut state = BallState::default();
/// for _ in 0..120 {
///     controller.drive(&mut world.body_mut(id)?, &mut state, BallInput::tilted(1.0, 0.0))?;
///     world.step(&level);
/// }
/// assert!((world.body(id)?.velocity().x - 5.0).abs() < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BallController {
    top_speed: f32,
    acceleration: f32,
    braking: f32,
    air_acceleration: f32,
    jump_speed: f32,
    jump_grace: f32,
    max_slope: f32,
}

impl BallController {
    /// A lively marble. Each setter gives its default.
    pub const fn new() -> Self {
        Self {
            top_speed: 12.0,
            acceleration: 9.0,
            braking: 18.0,
            air_acceleration: 3.0,
            jump_speed: 5.0,
            jump_grace: 0.1,
            max_slope: core::f32::consts::FRAC_PI_3,
        }
    }

    /// Sets the speed, up to 1,000 m/s, past which the stick adds no more. The default is 12.
    #[must_use]
    pub const fn with_top_speed(self, top_speed: f32) -> Self {
        Self { top_speed, ..self }
    }

    /// Sets the acceleration at full tilt, up to 1e4 m/s². The default is 9. The ball gets no more
    /// than friction times gravity.
    #[must_use]
    pub const fn with_acceleration(self, acceleration: f32) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets the brake's deceleration, up to 1e4 m/s², if friction allows. The default is 18.
    #[must_use]
    pub const fn with_braking(self, braking: f32) -> Self {
        Self { braking, ..self }
    }

    /// Sets the acceleration at full tilt in the air, up to 1e4 m/s². The default is 3.
    #[must_use]
    pub const fn with_air_acceleration(self, air_acceleration: f32) -> Self {
        Self { air_acceleration, ..self }
    }

    /// Sets the upward speed that a jump adds, up to 1,000 m/s. The default is 5.
    #[must_use]
    pub const fn with_jump_speed(self, jump_speed: f32) -> Self {
        Self { jump_speed, ..self }
    }

    /// Sets for how long after leaving the ground a jump still works, up to 1 s. The default is 0.1.
    #[must_use]
    pub const fn with_jump_grace(self, jump_grace: f32) -> Self {
        Self { jump_grace, ..self }
    }

    /// Sets the steepest slope that counts as ground, up to π/2 radians. The default is 60 degrees.
    #[must_use]
    pub const fn with_max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Queues one tick's pushes on `ball`. Call it once before each step.
    ///
    /// # Errors
    /// If a setting is out of range. Nothing is then changed.
    pub fn drive(
        &self,
        ball: &mut BodyMut<'_>,
        state: &mut BallState,
        input: BallInput,
    ) -> Result<(), InvalidValue> {
        self.check()?;
        let (up, dt) = (ball.up(), ball.config().dt());
        let (mass, radius) = (ball.mass_properties().mass(), ball.bounding_radius());
        let is_grounded = ball.ground().is_some_and(|normal| normal.dot(up) >= cos(self.max_slope));
        let stick = if input.brake { Vec3::ZERO } else { stick::direction(input.stick, up) };

        // A rolling ball's torque turns it about its contact, where its inertia is I + m r².
        let inertia = ball.mass_properties().inertia().x_axis.x;
        let rolling_inertia = inertia + mass * radius * radius;
        let mut spin = ball.spin();
        if state.is_driven {
            let surplus = wheelspin(ball, stick);
            ball.apply_angular_impulse(surplus * -inertia)?;
            spin -= surplus;
        }
        // In the air it is not yet known how fast the ball will meet the ground.
        state.is_driven = stick != Vec3::ZERO || (state.is_driven && ball.ground().is_none());

        if input.brake {
            // No more than would stop a skidding ball's spin in this tick, so that it never reverses.
            let limit = self.braking / radius * rolling_inertia;
            ball.apply_torque((spin * (-inertia / dt)).clamp_length(limit))?;
        } else if let Some(heading) = stick.try_normalize() {
            let axle = up.cross(heading);
            let headroom = self.top_speed - spin.dot(axle) * radius;
            let limit = max(headroom, 0.0) / dt * inertia / rolling_inertia;
            let acceleration = clamp(self.acceleration * stick.length(), 0.0, limit);
            ball.apply_torque(axle * (acceleration / radius * rolling_inertia))?;
            if !is_grounded {
                let headroom = max(self.top_speed - ball.velocity().dot(heading), 0.0);
                let acceleration =
                    clamp(self.air_acceleration * stick.length(), 0.0, headroom / dt);
                ball.apply_force(heading * (acceleration * mass))?;
            }
        }

        if state.jump.fires(input.jump, is_grounded.then_some(self.jump_grace), dt) {
            let fall_speed = max(-ball.velocity().dot(up), 0.0);
            ball.apply_impulse(up * ((self.jump_speed + fall_speed) * mass))?;
        }
        Ok(())
    }

    fn check(&self) -> Result<(), InvalidValue> {
        SPEED.check("top speed", self.top_speed)?;
        ACCELERATION.check("acceleration", self.acceleration)?;
        ACCELERATION.check("braking", self.braking)?;
        ACCELERATION.check("air acceleration", self.air_acceleration)?;
        SPEED.check("jump speed", self.jump_speed)?;
        GRACE.check("jump grace", self.jump_grace)?;
        SLOPE.check("max slope", self.max_slope)
    }
}

/// The spin that a driven ball must lose, so that friction does not speed it up against the `stick`.
///
/// Friction takes the ball's velocity straight towards a weighted mean of itself and the velocity at
/// which the spin would roll it. So the ball cannot gain speed if the second is no greater than the
/// first. At full tilt it may spin faster the way that it is sent, since it is to gain all that it can.
fn wheelspin(ball: &BodyMut<'_>, stick: Vec3) -> Vec3 {
    let (normal, radius) = (ball.ground().unwrap_or(ball.up()), ball.bounding_radius());
    let rolling = ball.spin().cross(normal) * radius;
    let velocity = ball.velocity() - ball.ground_velocity(ball.position() - normal * radius);
    // With nothing under it, the ball may be rolling up a wall.
    let velocity = if ball.ground().is_some() { velocity.reject_from(normal) } else { velocity };
    let mut judged = rolling;
    if stick.length() >= FULL_TILT {
        let heading = ball.up().cross(stick).cross(normal).normalize_or(Vec3::ZERO);
        judged -= heading * max((rolling - velocity).dot(heading), 0.0);
    }
    let slip = judged - judged.clamp_length(velocity.length());
    if slip.length() > LEAST_SLIP { normal.cross(slip) / radius } else { Vec3::ZERO }
}

impl Default for BallController {
    fn default() -> Self {
        Self::new()
    }
}
