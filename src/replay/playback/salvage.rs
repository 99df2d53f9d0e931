//! Keeps the bodies of a match that is on the pose track, as well as today's game can read them.
//! What it cannot read costs one body, and is noted as a [`Loss`].

use super::stage::Stage;
use crate::dynamics::Motion;
use crate::format::Reader;
use crate::game::{Actor, Game, LastInput, Life, Saved, SavedActor, is_child};
use crate::replay::held_input::HeldInput;
use crate::replay::layout::Version;
use crate::replay::spawned::Spawned;
use crate::replay::{Loss, version1};
use crate::world::{BodyId, WorldError};

impl<G: Game> Stage<'_, G> {
    /// Makes the match what a keyframe's state record says, less its losses.
    pub(super) fn salvage_keyframe(&mut self, record: Reader<'_>) {
        self.simulation.clear();
        self.simulation.kinds.forget_unused();
        // Nothing is simulated, so only the playback's own memory limits the parts.
        self.simulation.parts.limit = usize::MAX;
        self.keyframe_loss = self.salvage_bodies(record).err().map(Loss::Keyframe);
    }

    fn salvage_bodies(&mut self, record: Reader<'_>) -> Result<(), WorldError> {
        let saved = match self.version {
            Version::One => version1::saved(record)?,
            Version::Two => Saved::read(record)?,
        };
        self.salvage_shared(saved.shared);
        self.simulation.world.restore_from(saved.world)?;
        for body in self.simulation.world.bodies() {
            if let Some(slot) = self.track_table.entry(body.id()) {
                (slot.kind, slot.loss) = (None, Some(Loss::Kind(body.id())));
            }
        }
        self.for_each_actor(saved.actors.clone(), |this, _, actor| {
            if let Some(slot) = this.track_table.entry(actor.id) {
                slot.kind = Some(actor.kind);
            }
        });
        self.salvage_kinds(saved.kinds);
        self.for_each_actor(saved.actors, |this, index, actor| {
            let outcome = this.adopt(index, &actor);
            this.note(actor.id, outcome);
        });
        let track_table = &mut self.track_table;
        self.simulation.redefine_or_remove(|id, cause| {
            if let Some(slot) = track_table.entry(id) {
                slot.loss = Some(Loss::Refused(id, cause));
            }
        });
        Ok(())
    }

    /// Visits each body of the restored world with its index, for as long as `actors` can be followed.
    fn for_each_actor<'b>(
        &mut self,
        mut actors: Reader<'b>,
        mut visit: impl FnMut(&mut Self, usize, SavedActor<'b>),
    ) {
        for index in 0..self.simulation.world.len() {
            let world = &self.simulation.world;
            let next = (index + 1 < world.len()).then(|| world.body_at(index + 1).id());
            let actor = match self.version {
                Version::One => version1::actor::<G>(&mut actors, next),
                Version::Two => SavedActor::read(&mut actors),
            };
            match actor {
                Ok(actor) if actor.id == world.body_at(index).id() => visit(self, index, actor),
                _ => return,
            }
        }
    }

    /// A slot whose kind cannot be read stays empty.
    fn salvage_kinds(&mut self, mut kinds: Reader<'_>) {
        let mut accept = |slot, kind| _ = self.simulation.kinds.put_encoded(slot as usize, kind);
        match self.version {
            Version::One => {
                let in_use = || self.track_table.slots().iter().filter_map(|slot| slot.kind);
                let slot_after = |last| in_use().filter(|&slot| Some(slot) > last).min();
                version1::kinds::<G::Kind>(kinds, slot_after, accept);
            }
            Version::Two => {
                while let Ok((slot, kind)) = Saved::next_kind(&mut kinds) {
                    accept(slot, kind);
                }
            }
        }
    }

    fn adopt(&mut self, index: usize, actor: &SavedActor<'_>) -> Result<(), Loss> {
        let (id, kind) = (actor.id, self.readable_kind(actor.id)?);
        let state = actor.state.clone().take_last().or(Err(Loss::State(id)))?;
        self.simulation
            .adopt(index, Actor::new(kind, state, Life::PLAIN))
            .map_err(|cause| Loss::Refused(id, cause))?;
        let tick = self.simulation.world.tick();
        let last_input = actor.last_input.as_ref().map(|(age, bytes)| {
            Some(LastInput {
                input: HeldInput::of(bytes.rest())?.value()?,
                tick: tick - (*age).into(),
            })
        });
        if let Some(slot) = self.track_table.entry(id) {
            slot.is_input_lost = matches!(last_input, Some(None));
        }
        self.simulation.actor_mut(index).last_input = last_input.flatten();
        Ok(())
    }

    pub(super) fn salvage_shared(&mut self, bytes: Reader<'_>) {
        let shared = bytes.take_last();
        self.is_shared_lost = shared.is_err();
        self.simulation.shared = shared.unwrap_or_default();
    }

    pub(super) fn salvage_spawn(&mut self, id: BodyId, values: Reader<'_>) {
        let spawned = Spawned::read::<G::Kind>(values, self.version);
        let Ok(Spawned { slot, kind, state, .. }) = spawned else {
            return self.note(id, Err(Loss::Kind(id)));
        };
        let pool = &mut self.simulation.kinds;
        if kind.is_some_and(|kind| pool.put_encoded(slot as usize, kind).is_err()) {
            // Or else the body would pass for whatever had the slot before it.
            pool.forget(slot as usize);
        }
        if let Some(track) = self.track_table.entry(id) {
            track.kind = Some(slot);
        }
        self.salvage_state(id, state);
    }

    /// Gives a body its state. One that cannot be read takes the body out of the world, and the next
    /// that can brings it back.
    pub(super) fn salvage_state(&mut self, id: BodyId, bytes: Reader<'_>) {
        if self.track_table.get(id).is_none_or(|slot| slot.kind.is_none()) {
            return;
        }
        let outcome = self.readable_kind(id).and_then(|kind| {
            let state = bytes.take_last().or(Err(Loss::State(id)))?;
            self.build(id, kind, state).map_err(|cause| Loss::Refused(id, cause))
        });
        if outcome == Err(Loss::State(id)) {
            let _ = self.simulation.remove(id);
        }
        self.note(id, outcome);
    }

    /// Defines a body from its state, and adds it if it is not there.
    fn build(&mut self, id: BodyId, kind: usize, state: G::State) -> Result<(), WorldError> {
        let simulation = &mut self.simulation;
        if simulation.world.index_of(id).is_some() {
            match simulation.set_state(id, state.clone()) {
                // A child cannot gain parts, but its redacted state may have more than its true one.
                Err(_) if is_child(id) => simulation.remove(id)?,
                outcome => return outcome,
            }
        }
        // The track puts it in its place before it is shown.
        let inside = Motion::at(simulation.world.config().bounds().center());
        simulation.insert(id, Actor::new(kind, state, Life::PLAIN), inside).map(drop)
    }

    /// The slot of a body's kind, if that holds it.
    fn readable_kind(&self, id: BodyId) -> Result<usize, Loss> {
        let slot = self.track_table.get(id).and_then(|it| it.kind).ok_or(Loss::Kind(id))? as usize;
        self.simulation.check_kind_slot(slot).map_err(|cause| Loss::Refused(id, cause.into()))?;
        self.simulation.kinds.get(slot).map(|_| slot).ok_or(Loss::Kind(id))
    }

    fn note(&mut self, id: BodyId, outcome: Result<(), Loss>) {
        if let Some(slot) = self.track_table.entry(id) {
            slot.loss = outcome.err();
        }
    }

    pub(super) fn losses(&self) -> impl Iterator<Item = Loss> {
        let of_bodies =
            self.track_table.slots().iter().filter_map(|slot| {
                slot.loss.or(slot.is_input_lost.then_some(Loss::Input(slot.id)))
            });
        let shared = self.is_shared_lost.then_some(Loss::Shared);
        self.keyframe_loss.into_iter().chain(shared).chain(of_bodies)
    }
}
