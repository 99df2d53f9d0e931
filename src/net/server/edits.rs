//! The changes that a host makes to a match between ticks.

use super::known_body::Fit;
use super::{PeerId, Server, ServerError};
use crate::InvalidValue;
use crate::dynamics::Motion;
use crate::game::{
    Actor, Game, LastInput, MAX_SHARED_LEN, MAX_STATE_LEN, Witness, check_encoding, check_input,
    check_kind, check_shared, have_same_bytes, is_child,
};
use crate::math::{Digest, Vec3};
use crate::replay::Edit;
use crate::world::BodyId;

/// Clients cannot foresee an edit, so one that changes a predicted body costs one correction.
impl<G: Game> Server<'_, G> {
    /// Adds a body, and reserves room for all that its [quotas](Game::quota) let it spawn. Ids count up from
    /// zero, and none is issued twice. Those of the bodies that rules spawn are scattered from 2³¹ up.
    ///
    /// # Errors
    /// If there is no room, the kind or state is too long or does not come back from postcard, or the
    /// body, its motion or a quota is invalid.
    pub fn spawn(
        &mut self,
        kind: G::Kind,
        state: G::State,
        motion: Motion,
    ) -> Result<BodyId, ServerError> {
        let id = Some(self.next_id).filter(|&id| !is_child(id)).ok_or(ServerError::OutOfIds)?;
        let slot = self.slot_for(&kind)?;
        self.simulation.kinds.put(slot, kind);
        let actor = self.new_actor(slot, state, self.new_seed(id, &motion))?;
        let index = self.simulation.insert(id, actor, motion)?;
        self.tables.past.insert(index, self.simulation.world.body_at(index));
        self.tables.journal.note_spawn(index, id, self.simulation.parts_at(index));
        self.note_change(id);
        self.next_id = BodyId(id.0 + 1);
        self.note(Edit::Spawn(id, motion));
        Ok(id)
    }

    /// Gives a body another kind and state, as when a ship is refitted. It keeps its id and its driver, each
    /// point of it keeps its place and its velocity, and its quotas are full again.
    ///
    /// A long kind takes a while to send. Until it has come, a client goes on drawing and predicting the body
    /// with the old one, and it is then given [`ViewEvent::Refitted`](crate::net::ViewEvent::Refitted).
    ///
    /// # Errors
    /// As for [`spawn`](Self::spawn), or if there is no such body or rules spawned it. The old kind and the
    /// new each need a slot.
    pub fn set_kind(
        &mut self,
        id: BodyId,
        kind: G::Kind,
        state: G::State,
    ) -> Result<(), ServerError> {
        let index = self.simulation.index_of(id)?;
        let seed = self.simulation.actor(index).life.seed();
        let seed = seed.unwrap_or(self.new_seed(id, &self.world().body_at(index).motion()));
        let slot = self.slot_for(&kind)?;
        self.simulation.kinds.put(slot, kind);
        let (actor, old) = (self.new_actor(slot, state, seed)?, self.simulation.actor(index));
        let (is_other, old_parts) = (actor.kind != old.kind, old.claim as u32);
        self.note_disturbance(id);
        self.simulation.refit(id, actor)?;
        self.note_change(id);
        if is_other {
            let history = &mut self.tables.journal.entries[index].history;
            history.former_parts = history.former_parts.max(old_parts);
            history.parts = self.simulation.parts_at(index) as u32;
            self.tables.for_each_known(id, |known| known.fit = Fit::Outdated);
        }
        self.note(Edit::SetKind(id));
        Ok(())
    }

    /// Checks a kind from the host, and finds its slot. If the edit then fails, the kind is merely unused there.
    fn slot_for(&self, kind: &G::Kind) -> Result<usize, ServerError> {
        let kinds = &self.simulation.kinds;
        let slot = kinds.slot_for(kind);
        if slot.is_none_or(|slot| kinds.get(slot) != Some(kind)) {
            check_kind(kind)?;
        }
        let slot = slot.ok_or(ServerError::TooManyKinds)?;
        kinds.check_allowance(kind, self.capacity().long_kind_bytes())?;
        Ok(slot)
    }

    /// Checks a state from the host, and the quotas of the kind in `slot`.
    fn new_actor(&self, slot: usize, state: G::State, seed: u64) -> Result<Actor<G>, ServerError> {
        check_encoding::<_, MAX_STATE_LEN>(&state, "state")?;
        Ok(Actor::new(slot, state, self.simulation.new_life(slot, seed)?))
    }

    /// What a spawner's children's ids are drawn from. The host's clock is in it, to the nanosecond, so that a
    /// client which has never predicted the spawner cannot work out which are its children.
    fn new_seed(&self, id: BodyId, motion: &Motion) -> u64 {
        let mut digest = Digest::new();
        digest.write_u32(id.0).write_u32(self.tick().0).write_position(motion.position);
        digest.write_u64(self.salt()).finish()
    }

    /// The host's clock. A restored server that has not been told the time has that of the one which was saved.
    pub(super) fn salt(&self) -> u64 {
        if self.now.is_zero() { self.saved_salt } else { self.now.as_nanos() as u64 }
    }

    /// Removes a body. A peer that drove it is left with none. The bodies that it has spawned stay.
    ///
    /// # Errors
    /// If there is no such body.
    pub fn despawn(&mut self, id: BodyId) -> Result<(), ServerError> {
        let index = self.simulation.index_of(id)?;
        self.note_disturbance(id);
        self.take_out(index, false);
        Ok(())
    }

    /// Removes the body at `index`, whose end the clients that predict it can foresee if it `is_due`.
    pub(super) fn take_out(&mut self, index: usize, is_due: bool) {
        let id = self.world().body_at(index).id();
        // Its owner has stepped it with its secrets, and is about to be its owner no more.
        let driver = self.peer_of(id).inspect(|&peer| self.unseat(peer));
        let witness: &mut dyn Witness = &mut self.tables.journal;
        self.simulation.retire(index, &mut is_due.then_some(witness));
        self.tables.past.sample_rings.remove(index);
        let history = self.tables.journal.note_despawn(index, is_due && driver.is_none());
        self.tables.bury(&history, &self.simulation.world);
        self.tables.interest.remove_entity(id.0);
        self.note(Edit::Despawn(id));
    }

    /// Makes a peer's inputs drive `body`, from the next tick on. Its former body gets no input.
    ///
    /// # Errors
    /// If there is no such peer or body, or another peer drives the body.
    pub fn assign(&mut self, peer: PeerId, body: Option<BodyId>) -> Result<(), ServerError> {
        let former = self.peer(peer)?.body;
        if former == body {
            return Ok(());
        }
        if let Some(id) = body {
            self.simulation.index_of(id)?;
            if let Some(other) = self.peer_of(id) {
                return Err(ServerError::AlreadyAssigned(other));
            }
        }
        self.unseat(peer);
        if let Some(id) = former {
            self.simulation.release(id);
            self.simulation.world.index_of(id).inspect(|&it| self.tables.journal.note_release(it));
            self.note(Edit::Release(id));
        }
        self.tables.peers[peer.index].body = body;
        // Each has a new owner or none, and so other secrets on that peer's client.
        former.into_iter().chain(body).for_each(|id| self.note_change(id));
        self.note(Edit::Assign(peer.index as u32, body));
        Ok(())
    }

    /// Gives a body its input for the next tick, as an AI does. On ticks for which it has none,
    /// [`Game::guess`] stands in. A peer's input for the same body and tick wins.
    ///
    /// # Errors
    /// If there is no such body, or the input is too long.
    pub fn set_input(&mut self, id: BodyId, input: G::Input) -> Result<(), ServerError> {
        check_input(&input)?;
        let (index, tick) = (self.simulation.index_of(id)?, self.tick());
        self.simulation.actor_mut(index).last_input = Some(LastInput { input, tick });
        Ok(())
    }

    /// Queues an impulse through a body's centre of mass for the next tick, in N s in the world.
    ///
    /// # Errors
    /// If there is no such body, or the impulse is not finite.
    pub fn shove(&mut self, id: BodyId, impulse: Vec3) -> Result<(), ServerError> {
        self.simulation.world.body_mut(id)?.apply_impulse(impulse)?;
        self.note_change(id);
        self.note(Edit::Shove(id, impulse));
        Ok(())
    }

    /// Starts a mover that waits for its [trigger](crate::world::Mover::on_trigger), in the next tick, as to open a
    /// door. On one that is under way it does nothing.
    ///
    /// # Errors
    /// If there is no such body, or it is not a mover with a trigger.
    pub fn trigger(&mut self, id: BodyId) -> Result<(), ServerError> {
        let mut body = self.simulation.world.body_mut(id)?;
        let rule = "a mover that waits for a trigger";
        InvalidValue::require(body.has_trigger(), "a body that is triggered", rule)?;
        body.trigger();
        self.note_change(id);
        self.note(Edit::Trigger(id));
        Ok(())
    }

    /// Sets a body's pose and velocities.
    ///
    /// # Errors
    /// If there is no such body, or the motion is invalid.
    pub fn set_motion(&mut self, id: BodyId, motion: Motion) -> Result<(), ServerError> {
        self.note_disturbance(id);
        self.simulation.world.set_motion(id, motion)?;
        self.note_change(id);
        self.forget_touches(id);
        self.note(Edit::SetMotion(id, motion));
        Ok(())
    }

    /// Sets a body's motion and counts a teleport, so that clients can tell it from an error.
    ///
    /// # Errors
    /// If there is no such body, or the motion is invalid.
    pub fn teleport(&mut self, id: BodyId, motion: Motion) -> Result<(), ServerError> {
        self.note_disturbance(id);
        self.simulation.world.teleport(id, motion)?;
        self.note_change(id);
        // It comes back as a new entity, so even a short hop ends every verdict on its line of sight.
        self.tables.interest.remove_entity(id.0);
        self.forget_touches(id);
        self.note(Edit::Teleport(id, motion));
        Ok(())
    }

    /// Sets a body's game state, and defines the body anew from it.
    ///
    /// # Errors
    /// If there is no such body, or the state is too long, does not come back from postcard or gives an
    /// invalid body.
    pub fn set_state(&mut self, id: BodyId, state: G::State) -> Result<(), ServerError> {
        check_encoding::<_, MAX_STATE_LEN>(&state, "state")?;
        let is_same = |old| have_same_bytes::<_, MAX_STATE_LEN>(old, &state);
        let is_change = !self.state(id).is_some_and(is_same);
        let index = self.simulation.index_of(id)?;
        let is_public = is_change && !self.simulation.looks_the_same_with(index, &state);
        if is_public {
            self.note_disturbance(id);
        }
        self.simulation.set_state(id, state)?;
        if is_public {
            self.note_change(id);
        } else if is_change
            && let Some(owner) = self.peer_of(id)
            && let Some(known) = self.tables.known_body(owner.index, id)
        {
            known.member.is_spoilt = true;
        }
        self.note(Edit::SetState(id));
        Ok(())
    }

    /// Sets the data of the whole match.
    ///
    /// # Errors
    /// If it is too long, or does not come back from postcard.
    pub fn set_shared(&mut self, shared: G::Shared) -> Result<(), ServerError> {
        check_shared(&shared)?;
        check_encoding::<_, MAX_SHARED_LEN>(&shared, "shared data")?;
        self.tables.journal.note_shared(&shared);
        self.simulation.shared = shared;
        self.note(Edit::SetShared);
        Ok(())
    }

    /// Notes that clients cannot step a body through an edit.
    fn note_change(&mut self, id: BodyId) {
        let is_published = self.tables.past.samplings.tick() == self.tick();
        let index = self.simulation.world.index_of(id);
        index.inspect(|&index| self.tables.journal.note_edit(index, is_published));
    }

    /// Notes the same of the sleepers that the coming edit of a body may wake.
    fn note_disturbance(&mut self, id: BodyId) {
        let (world, is_published) =
            (&self.simulation.world, self.tables.past.samplings.tick() == self.tick());
        if let Some(index) = world.index_of(id) {
            world.for_each_sleeping_partner(index, |it| {
                self.tables.journal.note_edit(it, is_published)
            });
        }
    }
}
