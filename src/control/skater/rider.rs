//! One skater as it stands at the start of a tick, and what is planned for it.

use core::ops::Deref;

use super::{SkaterController, SkaterInput, SkaterState};
use crate::InvalidValue;
use crate::control::ground::{Character, Gait};
use crate::control::stick;
use crate::math::Vec3;
use crate::world::BodyView;

/// Directions whose cosine is within this of -1 have no one shortest turn between them.
const OPPOSITE: f32 = 1e-3;

pub(super) struct Rider<'s, 'w, 'a> {
    character: Character<'s, 'w, 'a>,
    pub(super) settings: &'s SkaterController,
    /// As the last tick left it.
    pub(super) state: SkaterState,
    pub(super) input: SkaterInput,
    /// The stick as a level vector, whose length is the tilt.
    stick: Vec3,
}

impl<'s, 'w, 'a> Deref for Rider<'s, 'w, 'a> {
    type Target = Character<'s, 'w, 'a>;

    fn deref(&self) -> &Self::Target {
        &self.character
    }
}

/// What the controller does to the body in one tick.
pub(super) struct Plan {
    /// What the tick starts with, relative to the ground.
    pub(super) velocity: Vec3,
    /// On top of gravity, throughout the tick.
    pub(super) acceleration: Vec3,
    /// The part of gravity that the ground does not bear, and leaves to the blades.
    pub(super) pull: Vec3,
    pub(super) shift: Vec3,
    /// How far it turns about its own axis, in radians.
    pub(super) yaw: f32,
    /// The acceleration of its carve, towards its +x axis.
    pub(super) swerve: f32,
    /// How hard it pushes, from 0 to 1.
    pub(super) effort: f32,
    pub(super) is_swinging: bool,
}

impl<'s, 'w, 'a> Rider<'s, 'w, 'a> {
    pub(super) fn new(
        settings: &'s SkaterController,
        view: &'s BodyView<'w, 'a>,
        state: SkaterState,
        input: SkaterInput,
    ) -> Result<Self, InvalidValue> {
        settings.check()?;
        InvalidValue::require(
            view.reach() >= settings.reach(),
            "reach",
            "at least `SkaterController::reach`, in `Game::reach` or the view",
        )?;
        let character = Character::new(&settings.build, view, (state.memory(), Gait::Rolling))?;
        Ok(Self {
            stick: stick::direction(input.stick, character.up),
            character,
            settings,
            state,
            input,
        })
    }

    /// Where its blades point, on ground with this normal.
    pub(super) fn blades(&self, normal: Vec3) -> Vec3 {
        carried_over(self.forward, self.axis, normal)
    }

    /// Where the stick points, on ground with this normal. Its length is the tilt.
    #[inline]
    pub(super) fn wish(&self, normal: Vec3) -> Vec3 {
        carried_over(self.stick, self.up, normal)
    }

    /// How hard the player wants to push, from 0 to 1.
    pub(super) fn effort(&self) -> f32 {
        if self.input.brake { 0.0 } else { f32::from(self.input.push) / 255.0 }
    }
}

/// A vector across the unit vector `from`, after the shortest turn that takes that to `to`.
fn carried_over(vector: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    let nearness = 1.0 + from.dot(to);
    if nearness < OPPOSITE {
        return vector.reject_from(to);
    }
    vector - (from + to) * (vector.dot(to) / nearness)
}
