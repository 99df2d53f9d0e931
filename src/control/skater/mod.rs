//! A skater: a dynamic capsule on blades.
//!
//! The world's step does all the colliding. Before it, the controller looks around once, decides
//! what the skater stands on, and queues the pushes that legs and blades would give.

mod barrier;
mod blades;
mod footing;
mod hollow;
mod input;
mod kerb;
mod posture;
mod rider;
mod settings;
mod state;
mod survey;
mod walls;

pub use input::SkaterInput;
pub use settings::SkaterController;
pub use state::SkaterState;

use crate::InvalidValue;
use crate::math::{Vec3, max, min};
use crate::world::{BodyId, BodyView};
use barrier::Barrier;
use footing::{Footing, Stance};
use rider::{Plan, Rider};

/// A body underfoot takes the whole reaction of the blades if it has this many times the skater's
/// mass. A lighter one is taken to be braced, since the whole would fling it away.
const FREE_MASS_RATIO: f32 = 2.0;

/// What is queued on the bodies, per kilogram of the skater.
struct Pushes {
    velocity: Vec3,
    acceleration: Vec3,
    spin: Vec3,
    shift: Vec3,
    /// The body that it stands on, unless nothing can move that.
    underfoot: Option<BodyId>,
}

impl SkaterController {
    /// Queues one tick's pushes on the body whose view this is. Call it once before each step. In
    /// [`Game::control`](crate::game::Game::control), pass the context itself.
    ///
    /// # Errors
    /// If a setting is out of range, the body is not a capsule, or the view has less than
    /// [`Self::reach`]. Nothing is then changed.
    pub fn drive(
        &self,
        view: &mut BodyView<'_, '_>,
        state: &mut SkaterState,
        input: SkaterInput,
    ) -> Result<(), InvalidValue> {
        let rider = Rider::new(self, view, *state, input)?;
        if rider.body.is_out_of_bounds() {
            return Ok(());
        }
        let (pushes, next) = rider.decide();
        pushes.queue(view)?;
        *state = next;
        Ok(())
    }
}

impl Rider<'_, '_, '_> {
    fn decide(&self) -> (Pushes, SkaterState) {
        let survey = self.survey();
        let wall_hit = self.wall_hit(&survey);
        let footing = self.footing(&survey, wall_hit.is_some());
        let tilt = self.tilt(&survey, &footing);
        let mut plan = self.keep_to_ground(&survey, &footing, tilt);
        if let Some(hit) = &wall_hit {
            self.deflect(hit, &footing, &mut plan);
        }
        self.skate(&footing, &Barrier::find(&survey, &footing), &mut plan);
        let mut state = self.remember(&footing, &plan);
        self.jump(&footing, &mut plan, &mut state);

        let velocity = plan.velocity + footing.velocity;
        state.set_intent(velocity);
        let yaw_rate = plan.yaw / self.dt + footing.spin.dot(footing.normal);
        let pushes = Pushes {
            velocity: velocity - self.body.velocity(),
            acceleration: plan.acceleration,
            spin: tilt + self.axis * yaw_rate - self.body.spin(),
            shift: plan.shift,
            underfoot: footing.surface.filter(|it| !it.is_fixed).and_then(|it| it.body),
        };
        (pushes, state)
    }

    fn remember(&self, footing: &Footing, plan: &Plan) -> SkaterState {
        let mut state = self.state;
        state.is_grounded = footing.stance != Stance::Airborne;
        if state.is_grounded {
            state.set_slope(footing.slope);
        }
        (state.is_swinging, state.wedged_ticks) = (plan.is_swinging, self.wedged_ticks());
        let speed = plan.velocity.reject_from(footing.normal).length();
        state.animate(speed, plan.swerve, plan.effort, self.dt);
        state
    }

    fn jump(&self, footing: &Footing, plan: &mut Plan, state: &mut SkaterState) {
        let grace = match footing.stance {
            Stance::Airborne => None,
            Stance::Steep => Some(0.0),
            _ => Some(self.settings.jump_grace),
        };
        if !state.jump.fires(self.input.jump, grace, self.dt) {
            return;
        }
        state.is_grounded = false;
        // Straight up from a steep face, jump after jump would climb it.
        let direction = if footing.stance == Stance::Steep { footing.normal } else { self.up };
        let sinking = max(-plan.velocity.dot(footing.normal), 0.0);
        plan.velocity += direction * self.settings.jump_speed + footing.normal * sinking;
        (plan.acceleration, plan.shift) =
            (plan.acceleration.reject_from(footing.normal), Vec3::ZERO);
    }
}

impl Pushes {
    fn queue(&self, view: &mut BodyView<'_, '_>) -> Result<(), InvalidValue> {
        let (mass, dt) = (view.body().mass_properties().mass(), view.config().dt());
        let mut body = view.body_mut();
        body.apply_impulse(self.velocity * mass)?;
        body.apply_force(self.acceleration * mass)?;
        body.add_spin(self.spin)?;
        body.shift(self.shift)?;
        let Some(ground) = self.underfoot.and_then(|id| view.neighbour(id)) else { return Ok(()) };
        let felt_mass = min(mass, ground.mass_properties().mass() / FREE_MASS_RATIO);
        view.push(ground.id(), (self.velocity + self.acceleration * dt) * -felt_mass)
    }
}
