//! A skater's settings.

use core::f32::consts::FRAC_PI_4;

use crate::InvalidValue;
use crate::control::ground::Build;
use crate::control::ranges::{ACCELERATION, SPEED};
use crate::invalid::Allowed;
use crate::world::BodyBuilder;

const TURN_RATE: Allowed = Allowed(0.0..=20.0, "from 0 to 20 rad/s");
const DRAG: Allowed = Allowed(0.0..=10.0, "from 0 to 10 per second");
const SHARE: Allowed = Allowed(0.0..=1.0, "from 0 to 1");

/// Drives a capsule as a skater, who keeps momentum along the blades and grips across them.
///
/// The capsule is an ordinary dynamic body, so it pushes and is pushed. Its +y axis is its head, and
/// its blades point along its +z axis. On ground with less friction than the default material's, it
/// pushes, brakes and grips less in proportion.
///
/// ```
/// use backspin::control::{SkaterController, SkaterInput, SkaterState};
/// use backspin::dynamics::{Material, Motion};
/// use backspin::geometry::Level;
/// use backspin::math::Vec3;
/// use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
///
/// let (level, id) = (Level::floor(Material::DEFAULT)?, BodyId(0));
/// let skater = SkaterController::new().with_top_speed(5.0);
/// let mut world = World::new(WorldConfig::new(), 1)?;
/// world.insert(id, skater.body(&mut BodyBuilder::new()), Motion::at(Vec3::Y * 0.9))?;
///
/// let mut state = SkaterState::default();
/// for _ in 0..120 {
///     let mut view = world.view(id, &level, skater.reach())?;
///     skater.drive(&mut view, &mut state, SkaterInput::tilted(1.0, 0.0))?;
///     world.step(&level);
/// }
/// assert!(state.is_grounded() && (world.body(id)?.velocity().x - 5.0).abs() < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkaterController {
    pub(super) build: Build,
    pub(super) top_speed: f32,
    pub(super) acceleration: f32,
    pub(super) braking: f32,
    pub(super) grip: f32,
    pub(super) turn_rate: f32,
    pub(super) drag: f32,
    pub(super) air_acceleration: f32,
    pub(super) wall_bounce: f32,
}

impl SkaterController {
    /// An adult on roller blades, as an arcade game has them. Each setter gives its default.
    pub const fn new() -> Self {
        Self {
            build: Build {
                radius: 0.4,
                height: 1.8,
                mass: 75.0,
                jump_speed: 5.0,
                jump_grace: 0.1,
                max_slope: FRAC_PI_4,
                step_height: 0.3,
                ground_snap: 0.2,
            },
            top_speed: 12.0,
            acceleration: 9.0,
            braking: 14.0,
            grip: 20.0,
            turn_rate: 6.0,
            drag: 0.05,
            air_acceleration: 3.0,
            wall_bounce: 0.0,
        }
    }

    /// Sets the capsule's radius, from 0.05 to 10 m. The default is 0.4.
    #[must_use]
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { build: Build { radius, ..self.build }, ..self }
    }

    /// Sets the capsule's whole height, from twice its radius to 100 m. The default is 1.8.
    #[must_use]
    pub const fn with_height(self, height: f32) -> Self {
        Self { build: Build { height, ..self.build }, ..self }
    }

    /// Sets the mass, from 1e-4 to 1e9 kg. It matters only in collisions. The default is 75.
    #[must_use]
    pub const fn with_mass(self, mass: f32) -> Self {
        Self { build: Build { mass, ..self.build }, ..self }
    }

    /// Sets the speed, up to 1,000 m/s, past which pushing adds no more. The default is 12.
    #[must_use]
    pub const fn with_top_speed(self, top_speed: f32) -> Self {
        Self { top_speed, ..self }
    }

    /// Sets the acceleration of the hardest push from rest, up to 1e4 m/s². It fades to half at the
    /// top speed. Climbing a slope takes more than gravity times its sine. The default is 9.
    #[must_use]
    pub const fn with_acceleration(self, acceleration: f32) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets the brake's deceleration, up to 1e4 m/s². The default is 14.
    #[must_use]
    pub const fn with_braking(self, braking: f32) -> Self {
        Self { braking, ..self }
    }

    /// Sets the most sideways acceleration that the blades give, up to 1e4 m/s². The tightest carve
    /// has a radius of the speed squared over this. The default is 20.
    #[must_use]
    pub const fn with_grip(self, grip: f32) -> Self {
        Self { grip, ..self }
    }

    /// Sets the fastest turn, up to 20 rad/s, which is the limit at low speed. The default is 6.
    #[must_use]
    pub const fn with_turn_rate(self, turn_rate: f32) -> Self {
        Self { turn_rate, ..self }
    }

    /// Sets the drag on the ground, up to 10 per second. Coasting slows by this times the sum of
    /// the speed and 2 m/s, so that it comes to a stop. The default is 0.05.
    #[must_use]
    pub const fn with_drag(self, drag: f32) -> Self {
        Self { drag, ..self }
    }

    /// Sets the acceleration with which it can push and carve in the air, up to 1e4 m/s². The
    /// default is 3.
    #[must_use]
    pub const fn with_air_acceleration(self, air_acceleration: f32) -> Self {
        Self { air_acceleration, ..self }
    }

    /// Sets the upward speed that a jump adds, up to 1,000 m/s. The default is 5.
    #[must_use]
    pub const fn with_jump_speed(self, jump_speed: f32) -> Self {
        Self { build: Build { jump_speed, ..self.build }, ..self }
    }

    /// Sets for how long after leaving the ground a jump still works, up to 1 s. The default is
    /// 0.1.
    #[must_use]
    pub const fn with_jump_grace(self, jump_grace: f32) -> Self {
        Self { build: Build { jump_grace, ..self.build }, ..self }
    }

    /// Sets the steepest slope that it can stand and push on, up to 1.5 radians. Momentum carries
    /// it up steeper ones that the ground curves into, and the rest are walls. The default is 45
    /// degrees.
    #[must_use]
    pub const fn with_max_slope(self, max_slope: f32) -> Self {
        Self { build: Build { max_slope, ..self.build }, ..self }
    }

    /// Sets the highest kerb that it rolls up without slowing, up to 10 m. No more than nine tenths
    /// of the radius counts. The default is 0.3.
    #[must_use]
    pub const fn with_step_height(self, step_height: f32) -> Self {
        Self { build: Build { step_height, ..self.build }, ..self }
    }

    /// Sets how far, up to 10 m, the ground may drop away before the skater takes off. The default
    /// is 0.2.
    #[must_use]
    pub const fn with_ground_snap(self, ground_snap: f32) -> Self {
        Self { build: Build { ground_snap, ..self.build }, ..self }
    }

    /// Sets the share, from 0 to 1, of its speed into a wall with which it comes back off. At zero
    /// it carries on along the wall. The default is 0.
    #[must_use]
    pub const fn with_wall_bounce(self, wall_bounce: f32) -> Self {
        Self { wall_bounce, ..self }
    }

    /// Describes the skater's body: a capsule about its origin that only the controller turns. It
    /// has no friction, since the blades supply that.
    pub fn body<'b, const PARTS: usize>(
        &self,
        out: &'b mut BodyBuilder<PARTS>,
    ) -> &'b mut BodyBuilder<PARTS> {
        self.build.body(self.build.half_height(self.build.height), out)
    }

    /// The reach, in metres, that its view needs for it to stand on other bodies.
    pub const fn reach(&self) -> f32 {
        self.build.reach()
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        self.build.check()?;
        SPEED.check("top speed", self.top_speed)?;
        ACCELERATION.check("acceleration", self.acceleration)?;
        ACCELERATION.check("braking", self.braking)?;
        ACCELERATION.check("grip", self.grip)?;
        TURN_RATE.check("turn rate", self.turn_rate)?;
        DRAG.check("drag", self.drag)?;
        ACCELERATION.check("air acceleration", self.air_acceleration)?;
        SHARE.check("wall bounce", self.wall_bounce)
    }
}

impl Default for SkaterController {
    fn default() -> Self {
        Self::new()
    }
}
