//! A skater: a dynamic capsule on blades.

mod barrier;
mod blades;
mod grounding;
mod hollow;
mod input;
mod posture;
mod rider;
mod settings;
mod state;
mod walls;

pub use input::SkaterInput;
pub use settings::SkaterController;
pub use state::SkaterState;

use super::ground::{Footing, Pushes, Stance};
use crate::InvalidValue;
use crate::math::{Vec3, max};
use crate::world::BodyView;
use barrier::Barrier;
use hollow::Hollow;
use rider::{Plan, Rider};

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
        let (pushes, footing, next) = rider.decide();
        pushes.queue(view, &footing)?;
        *state = next;
        Ok(())
    }
}

impl Rider<'_, '_, '_> {
    fn decide(&self) -> (Pushes, Footing, SkaterState) {
        let mut hollow = Hollow::new(self);
        let survey = self.survey(|convex, surface| hollow.add(self, convex, surface));
        hollow.look_further(self, &survey);
        let wall_hit = self.wall_hit(&survey);
        let heading = |normal| match self.effort() > 0.0 {
            true => self.wish(normal).normalize_or(self.blades(normal)),
            false => Vec3::ZERO,
        };
        let footing = self.footing(&survey, wall_hit.is_some(), heading);
        let tilt = self.tilt((&survey, &hollow), &footing);
        let mut plan = self.keep_to_ground(&hollow, &footing, tilt);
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
        };
        (pushes, footing, state)
    }

    fn remember(&self, footing: &Footing, plan: &Plan) -> SkaterState {
        let mut state = self.state;
        state.remember(self.memory_of(footing));
        state.is_swinging = plan.is_swinging;
        let speed = plan.velocity.reject_from(footing.normal).length();
        state.animate(speed, plan.swerve, plan.effort, self.dt);
        state
    }

    fn jump(&self, footing: &Footing, plan: &mut Plan, state: &mut SkaterState) {
        let grace = match footing.stance {
            Stance::Airborne => None,
            Stance::Steep => Some(0.0),
            _ => Some(self.build.jump_grace),
        };
        if !state.jump.fires(self.input.jump, grace, self.dt) {
            return;
        }
        state.is_grounded = false;
        // Straight up from a steep face, jump after jump would climb it.
        let direction = if footing.stance == Stance::Steep { footing.normal } else { self.up };
        let sinking = max(-plan.velocity.dot(footing.normal), 0.0);
        plan.velocity += direction * self.build.jump_speed + footing.normal * sinking;
        (plan.acceleration, plan.shift) =
            (plan.acceleration.reject_from(footing.normal), Vec3::ZERO);
    }
}
