//! A walker's settings.

use core::f32::consts::FRAC_PI_4;

use super::WalkerState;
use crate::InvalidValue;
use crate::control::ground::Build;
use crate::control::ranges::{ACCELERATION, SPEED};
use crate::invalid::Allowed;
use crate::math::{clamp, lerp};
use crate::world::BodyBuilder;

/// Drives a capsule as a person on foot, who starts and stops at once, strafes, jumps, crouches and climbs stairs.
///
/// The capsule is an ordinary dynamic body, so it pushes and is pushed. Its +y axis is its head, and it faces along its
/// +z axis. Up is against [its own gravity](crate::world::BodyMut::set_gravity). On ground with less friction than the
/// default material's, it starts, stops and grips less in proportion.
///
/// ```
/// use backspin::control::{WalkerController, WalkerInput, WalkerState};
/// use backspin::dynamics::{Material, Motion};
/// use backspin::geometry::Level;
/// use backspin::math::Vec3;
/// use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
///
/// let (level, id) = (Level::floor(Material::DEFAULT)?, BodyId(0));
/// let (walker, mut state) = (WalkerController::new(), WalkerState::default());
/// let mut world = World::new(WorldConfig::new(), 1)?;
/// world.insert(id, walker.body(&state, &mut BodyBuilder::new()), Motion::at(Vec3::Y * 0.9))?;
///
/// let input = WalkerInput::tilted(0.0, 1.0).with_facing(Vec3::X);
/// for _ in 0..60 {
///     walker.drive(&mut world.view(id, &level, walker.reach())?, &mut state, input)?;
///     world.redefine(id, walker.body(&state, &mut BodyBuilder::new()))?;
///     world.step(&level);
/// }
/// assert!(state.is_grounded() && (world.body(id)?.velocity().x - 5.0).abs() < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WalkerController {
    pub(super) build: Build,
    crouch_height: f32,
    pub(in crate::control) top_speed: f32,
    pub(super) crouch_speed: f32,
    pub(super) acceleration: f32,
    pub(super) braking: f32,
    pub(super) air_acceleration: f32,
    pub(super) turn_rate: f32,
}

impl WalkerController {
    /// An adult at a run, as an action game has them. Each setter gives its default.
    pub const fn new() -> Self {
        Self {
            build: Build {
                radius: 0.35,
                height: 1.8,
                mass: 75.0,
                jump_speed: 5.0,
                jump_grace: 0.1,
                max_slope: FRAC_PI_4,
                step_height: 0.3,
                ground_snap: 0.35,
            },
            crouch_height: 1.1,
            top_speed: 5.0,
            crouch_speed: 2.0,
            acceleration: 25.0,
            braking: 40.0,
            air_acceleration: 6.0,
            turn_rate: 20.0,
        }
    }

    /// Sets the capsule's radius, from 0.05 to 10 m. The default is 0.35.
    #[must_use]
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { build: Build { radius, ..self.build }, ..self }
    }

    /// Sets the capsule's whole height when it stands, from twice its radius to 100 m. The default is 1.8.
    #[must_use]
    pub const fn with_height(self, height: f32) -> Self {
        Self { build: Build { height, ..self.build }, ..self }
    }

    /// Sets its whole height when it crouches, up to 100 m. It is kept between twice the radius and the standing
    /// height. The default is 1.1.
    #[must_use]
    pub const fn with_crouch_height(self, crouch_height: f32) -> Self {
        Self { crouch_height, ..self }
    }

    /// Sets the mass, from 1e-4 to 1e9 kg. The default is 75.
    #[must_use]
    pub const fn with_mass(self, mass: f32) -> Self {
        Self { build: Build { mass, ..self.build }, ..self }
    }

    /// Sets its level speed at full tilt, up to 1,000 m/s, uphill and down. To sprint, drive it with a controller that
    /// has a higher one. The default is 5.
    #[must_use]
    pub const fn with_top_speed(self, top_speed: f32) -> Self {
        Self { top_speed, ..self }
    }

    /// Sets the same when it crouches. The default is 2.
    #[must_use]
    pub const fn with_crouch_speed(self, crouch_speed: f32) -> Self {
        Self { crouch_speed, ..self }
    }

    /// Sets how fast it gains speed, up to 1e4 m/s². With its mass, that is how hard it pushes things. The default is 25.
    #[must_use]
    pub const fn with_acceleration(self, acceleration: f32) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets how fast it loses speed, up to 1e4 m/s². It stops within the speed squared over twice this, which by default
    /// is 0.32 m. The default is 40.
    #[must_use]
    pub const fn with_braking(self, braking: f32) -> Self {
        Self { braking, ..self }
    }

    /// Sets the acceleration with which it can steer in the air, up to 1e4 m/s². The default is 6.
    #[must_use]
    pub const fn with_air_acceleration(self, air_acceleration: f32) -> Self {
        Self { air_acceleration, ..self }
    }

    /// Sets how fast its body turns to the way that it is told to face, up to 50 rad/s. It walks that way at once. The
    /// default is 20.
    #[must_use]
    pub const fn with_turn_rate(self, turn_rate: f32) -> Self {
        Self { turn_rate, ..self }
    }

    /// Sets the upward speed of a jump, up to 1,000 m/s. The default is 5.
    #[must_use]
    pub const fn with_jump_speed(self, jump_speed: f32) -> Self {
        Self { build: Build { jump_speed, ..self.build }, ..self }
    }

    /// Sets for how long after leaving the ground a jump still works, up to 1 s. The default is 0.1.
    #[must_use]
    pub const fn with_jump_grace(self, jump_grace: f32) -> Self {
        Self { build: Build { jump_grace, ..self.build }, ..self }
    }

    /// Sets the steepest slope that it can stand and walk on, up to 1.5 radians. It slides down steeper ones. The default
    /// is 45 degrees.
    #[must_use]
    pub const fn with_max_slope(self, max_slope: f32) -> Self {
        Self { build: Build { max_slope, ..self.build }, ..self }
    }

    /// Sets the highest step that it walks up, up to 10 m. No more than nine tenths of the radius counts. The default
    /// is 0.3.
    #[must_use]
    pub const fn with_step_height(self, step_height: f32) -> Self {
        Self { build: Build { step_height, ..self.build }, ..self }
    }

    /// Sets how far, up to 10 m, the ground may drop away before the walker falls. A push that would lift it by less does
    /// not. The default is 0.35.
    #[must_use]
    pub const fn with_ground_snap(self, ground_snap: f32) -> Self {
        Self { build: Build { ground_snap, ..self.build }, ..self }
    }

    /// Describes the body of a walker that is in this `state`: a capsule about its origin that only the controller
    /// turns. It has no friction, since the feet supply that.
    pub fn body<'b, const PARTS: usize>(
        &self,
        state: &WalkerState,
        out: &'b mut BodyBuilder<PARTS>,
    ) -> &'b mut BodyBuilder<PARTS> {
        self.build.body(self.half_height(state.crouch), out)
    }

    /// The reach, in metres, that its view needs for it to stand on other bodies, and to see those over its head.
    pub const fn reach(&self) -> f32 {
        let (ground, roof) = (self.build.reach(), self.build.height - self.crouch_height);
        if roof > ground { roof } else { ground }
    }

    /// That of its capsule's straight part, when it has crouched by so many 255ths.
    pub(super) fn half_height(&self, crouch: u8) -> f32 {
        let standing = self.build.half_height(self.build.height);
        let crouched = clamp(self.build.half_height(self.crouch_height), 0.0, standing);
        lerp(standing, crouched, f32::from(crouch) / 255.0)
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        self.build.check()?;
        Allowed(0.0..=100.0, "from 0 to 100 m").check("crouch height", self.crouch_height)?;
        SPEED.check("top speed", self.top_speed)?;
        SPEED.check("crouch speed", self.crouch_speed)?;
        ACCELERATION.check("acceleration", self.acceleration)?;
        ACCELERATION.check("braking", self.braking)?;
        ACCELERATION.check("air acceleration", self.air_acceleration)?;
        Allowed(0.0..=50.0, "from 0 to 50 rad/s").check("turn rate", self.turn_rate)
    }
}

impl Default for WalkerController {
    fn default() -> Self {
        Self::new()
    }
}
