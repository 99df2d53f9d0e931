//! What a game's rules may see and do.

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::Game;
use crate::geometry::{Aabb, Level};
use crate::math::Vec3;
use crate::world::{Body, BodyId, BodyMut, Event, World, WorldConfig};
use crate::{InvalidValue, Tick};

/// One body's view of the world in [`Game::control`].
///
/// Pushes are queued until the step, so every body sees the world as it stood at the start of the
/// tick. Only bodies within [`Game::reach`] can be seen, because only those are sure to be on a
/// client that predicts this one.
pub struct Control<'w, 'a, G: Game> {
    pub(super) world: &'w mut World<'a>,
    pub(super) level: &'w Level<'w>,
    pub(super) shared: &'w G::Shared,
    pub(super) tick: Tick,
    pub(super) index: usize,
    pub(super) reach: f32,
}

impl<'w, G: Game> Control<'w, '_, G> {
    /// The tick that is being run.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The world's settings, such as the length of a tick.
    pub fn config(&self) -> &WorldConfig {
        self.world.config()
    }

    /// The data of the whole match.
    pub fn shared(&self) -> &'w G::Shared {
        self.shared
    }

    /// The level, for rays and sweeps.
    pub fn level(&self) -> &'w Level<'w> {
        self.level
    }

    /// This body.
    pub fn body(&self) -> &Body {
        self.world.body_at(self.index)
    }

    /// This body, to push it.
    pub fn body_mut(&mut self) -> BodyMut<'_> {
        self.world.body_at_mut(self.index)
    }

    /// The other bodies within reach, in id order. Each one costs a search of the broad phase.
    pub fn neighbours(&self) -> impl Iterator<Item = &Body> {
        core::iter::successors(self.neighbour_from(0), |&last| self.neighbour_from(last + 1))
            .map(|index| self.world.body_at(index))
    }

    /// Queues an impulse, in N s in the world frame, through a neighbour's centre of mass.
    ///
    /// # Errors
    /// If the body is not within reach, or the impulse is not finite.
    pub fn push(&mut self, id: BodyId, impulse: Vec3) -> Result<(), InvalidValue> {
        self.neighbour_mut(id)?.apply_impulse(impulse)
    }

    /// Queues an impulse on a neighbour, as [`push`](Self::push) does, at a `point` in the world.
    ///
    /// # Errors
    /// If the body is not within reach, or a value is not finite.
    pub fn push_at(&mut self, id: BodyId, impulse: Vec3, point: Vec3) -> Result<(), InvalidValue> {
        self.neighbour_mut(id)?.apply_impulse_at(impulse, point)
    }

    fn neighbour_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>, InvalidValue> {
        let index = self.world.index_of(id).filter(|&index| self.reaches(index));
        let index = index.ok_or(InvalidValue::new("pushed body", "another body within reach"))?;
        Ok(self.world.body_at_mut(index))
    }

    /// The first neighbour at or after the index `first`.
    fn neighbour_from(&self, first: usize) -> Option<usize> {
        if self.reach == 0.0 {
            return None;
        }
        let around =
            Aabb::around(self.body().position(), self.body().bounding_radius() + self.reach);
        let mut found = None;
        self.world.for_each_near(&around, |index| {
            if index >= first && found.is_none_or(|best| index < best) && self.reaches(index) {
                found = Some(index);
            }
        });
        found
    }

    fn reaches(&self, index: usize) -> bool {
        let other = self.world.body_at(index);
        let is_candidate = index != self.index && self.reach > 0.0 && !other.is_out_of_bounds();
        is_candidate && gap(self.body(), other) < self.reach
    }
}

/// The distance between two bodies' bounding spheres, in metres: negative if they overlap.
pub(crate) fn gap(a: &Body, b: &Body) -> f32 {
    a.position().distance(b.position()) - (a.bounding_radius() + b.bounding_radius())
}

impl<G: Game> fmt::Debug for Control<'_, '_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.body().id();
        f.debug_struct("Control").field("tick", &self.tick).field("id", &id).finish_non_exhaustive()
    }
}

/// One body's view of the world in [`Game::react`]: a [`Control`] as the world stands after the
/// step, with the step's events.
pub struct React<'w, 'a, G: Game>(pub(super) Control<'w, 'a, G>);

impl<G: Game> React<'_, '_, G> {
    /// What happened to this body in the step, told from its side.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.world.events_of(self.body().id())
    }
}

impl<'w, 'a, G: Game> Deref for React<'w, 'a, G> {
    type Target = Control<'w, 'a, G>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<G: Game> DerefMut for React<'_, '_, G> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<G: Game> fmt::Debug for React<'_, '_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("React").field(&self.0).finish()
    }
}
