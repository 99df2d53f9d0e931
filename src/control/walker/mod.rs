//! A walker: a dynamic capsule on legs.

mod crouch;
mod input;
mod legs;
mod settings;
mod state;
mod walls;

pub use input::WalkerInput;
pub use settings::WalkerController;
pub use state::WalkerState;

use core::ops::Deref;

use super::ground::{Character, Footing, Gait, Pushes, Stance};
use super::stick;
use crate::InvalidValue;
use crate::math::{Vec3, atan2, clamp, lerp, max, min};
use crate::world::BodyView;

/// The fastest that it rights itself, in rad/s.
const RIGHTING_RATE: f32 = 10.0;
/// However low its top speed, it may swing a load this fast, in m/s.
const LEAST_SWING_SPEED: f32 = 1.0;
/// A smaller turn or tilt than this, in radians, is not made, so that a walker at rest can fall asleep.
const NEGLIGIBLE_TURN: f32 = 1e-4;

/// One walker at the start of a tick.
struct Walker<'s, 'w, 'a> {
    character: Character<'s, 'w, 'a>,
    settings: &'s WalkerController,
    /// As the last tick left it.
    state: WalkerState,
    input: WalkerInput,
    /// The level direction that it is told to face, if it is.
    facing: Option<Vec3>,
    /// The level velocity that the stick asks for.
    wish: Vec3,
}

/// What the legs do in one tick.
struct Stride {
    /// That of the foot as the tick starts, relative to the ground.
    velocity: Vec3,
    /// On top of gravity, throughout the tick.
    acceleration: Vec3,
    shift: Vec3,
}

impl WalkerController {
    /// Queues one tick's pushes on the body whose view this is. Call it once before each step. In
    /// [`Game::control`](crate::game::Game::control), pass the context itself.
    ///
    /// Crouching changes the capsule. A game's [`body`](crate::game::Game::body) follows the state by itself. Without one,
    /// redefine the body from [`Self::body`] once in each tick.
    ///
    /// # Errors
    /// If a setting is out of range, the body is not a capsule, or the view has less than
    /// [`Self::reach`]. Nothing is then changed.
    pub fn drive(
        &self,
        view: &mut BodyView<'_, '_>,
        state: &mut WalkerState,
        input: WalkerInput,
    ) -> Result<(), InvalidValue> {
        self.check()?;
        InvalidValue::require(
            view.reach() >= self.reach(),
            "reach",
            "at least `WalkerController::reach`, in `Game::reach` or the view",
        )?;
        let character = Character::new(&self.build, view, (state.memory(), Gait::Walking))?;
        if character.body.is_out_of_bounds() {
            return Ok(());
        }
        let (pushes, footing, next) = Walker::new(character, self, *state, input).decide();
        pushes.queue(view, &footing)?;
        *state = next;
        Ok(())
    }
}

impl<'s, 'w, 'a> Walker<'s, 'w, 'a> {
    fn new(
        character: Character<'s, 'w, 'a>,
        settings: &'s WalkerController,
        state: WalkerState,
        input: WalkerInput,
    ) -> Self {
        let (up, [right, ahead]) = (character.up, stick::unpack(input.stick));
        let facing = Vec3::from(input.facing.map(f32::from)).reject_from(up);
        // Straight up or down, rounding would decide.
        let facing = facing.try_normalize().filter(|_| facing.length() >= 0.5);
        let forward = facing.unwrap_or_else(|| {
            character.forward.reject_from(up).normalize_or(up.perpendiculars().0)
        });
        let speed = lerp(settings.top_speed, settings.crouch_speed, state.crouch());
        let wish = (forward * ahead + forward.cross(up) * right).clamp_length(1.0) * speed;
        Self { character, settings, state, input, facing, wish }
    }

    fn decide(&self) -> (Pushes, Footing, WalkerState) {
        let survey = self.survey(|_, _| {});
        let heading = |normal: Vec3| self.wish.reject_from(normal).normalize_or(Vec3::ZERO);
        let footing = self.footing(&survey, false, heading);
        let (mut state, is_grounded) = (self.state, footing.stance != Stance::Airborne);
        state.remember(self.memory_of(&footing));
        let carrier = if is_grounded { footing.velocity } else { self.state.carrier() };
        let velocity = self.body.velocity() + self.body.spin().cross(self.foot) - carrier;

        let room = is_grounded.then(|| self.room_below(&survey, footing.slope));
        let hover = self.crouch(room, &mut state);
        let mut stride = match room {
            Some(room) => self.walk((&survey, &footing), velocity, hover - room, &mut state),
            None => self.fly(&survey, velocity, &mut state),
        };
        state.set_speeds(stride.velocity.reject_from(self.up).length(), carrier);
        if state.jump.fires(self.input.jump, is_grounded.then_some(self.build.jump_grace), self.dt)
        {
            state.take_off();
            stride.velocity =
                stride.velocity.reject_from(self.up) + self.up * self.build.jump_speed;
            (stride.acceleration, stride.shift) = (Vec3::ZERO, Vec3::ZERO);
        }

        let spin = self.turn(&footing);
        let pushes = Pushes {
            velocity: stride.velocity - velocity + (self.body.spin() - spin).cross(self.foot),
            acceleration: stride.acceleration,
            spin: spin - self.body.spin(),
            shift: stride.shift,
        };
        (pushes, footing, state)
    }

    /// The spin that stands it upright, and turns it to its facing or with the ground.
    fn turn(&self, footing: &Footing) -> Vec3 {
        let noticed =
            |angle: f32| if angle.abs() < NEGLIGIBLE_TURN { 0.0 } else { angle / self.dt };
        let hinge = self.axis.cross(self.up);
        let tilt = min(noticed(atan2(hinge.length(), self.axis.dot(self.up))), RIGHTING_RATE);
        let yaw = self.facing.map_or(footing.spin.dot(self.up), |facing| {
            let angle = atan2(self.forward.cross(facing).dot(self.axis), self.forward.dot(facing));
            // Nothing resists its turning, so a load that met a wall would throw the walker back as fast as it was swung.
            let swing = self.view.swing_radius(self.axis) * self.settings.turn_rate;
            let fastest = max(self.settings.top_speed, LEAST_SWING_SPEED);
            let share = if swing > fastest { fastest / swing } else { 1.0 };
            let most = self.settings.turn_rate * share;
            clamp(noticed(angle), -most, most)
        });
        let is_stuck = self.body.is_jammed() || self.body.is_crushed();
        hinge.normalize_or(self.forward) * if is_stuck { 0.0 } else { tilt } + self.axis * yaw
    }
}

impl<'s, 'w, 'a> Deref for Walker<'s, 'w, 'a> {
    type Target = Character<'s, 'w, 'a>;

    fn deref(&self) -> &Self::Target {
        &self.character
    }
}
