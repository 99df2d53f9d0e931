//! The changes that a host makes to a match between ticks.

use super::{PeerId, Server, ServerError};

use crate::dynamics::Motion;
use crate::game::{
    Feed, Game, MAX_KIND_LEN, MAX_SHARED_LEN, MAX_STATE_LEN, check_encoding, check_input,
    check_kind, check_shared, have_same_bytes,
};
use crate::math::Vec3;
use crate::replay::Edit;
use crate::world::BodyId;

/// Clients cannot foresee an edit, so one that changes a predicted body costs one correction.
impl<G: Game> Server<'_, G> {
    /// Adds a body. Ids count up from zero, and none is issued twice.
    ///
    /// # Errors
    /// If there is no room, the kind or state is too long or does not come back from postcard, or the
    /// body or its motion is invalid.
    pub fn spawn(
        &mut self,
        kind: G::Kind,
        state: G::State,
        motion: Motion,
    ) -> Result<BodyId, ServerError> {
        check_kind(&kind)?;
        check_encoding::<_, MAX_KIND_LEN>(&kind, "kind")?;
        check_encoding::<_, MAX_STATE_LEN>(&state, "state")?;
        let id = BodyId(self.next_id.ok_or(ServerError::OutOfIds)?);
        let slot = self.simulation.kinds.slot_for(&kind).ok_or(ServerError::TooManyKinds)?;
        let index = self.simulation.insert(id, (slot, Some(kind)), state, motion)?;
        self.tables.past.insert(index, self.simulation.world.body_at(index));
        self.tables.journal.note_spawn(index);
        self.note_change(id);
        self.next_id = id.0.checked_add(1);
        self.note(Edit::Spawn(id, motion));
        Ok(id)
    }

    /// Removes a body. A peer that drove it is left with none.
    ///
    /// # Errors
    /// If there is no such body.
    pub fn despawn(&mut self, id: BodyId) -> Result<(), ServerError> {
        let index = self.simulation.index_of(id)?;
        if let Some(peer) = self.peer_of(id) {
            self.unseat(peer);
        }
        self.note_disturbance(id);
        self.simulation.remove(id)?;
        self.tables.past.trails.remove(index);
        self.tables.journal.note_despawn(index, id);
        for peer in 0..self.tables.peers.len() {
            let tick = Some(self.tick());
            self.tables
                .known_body(peer, id)
                .into_iter()
                .filter(|known| known.index.is_some())
                .for_each(|known| known.despawned_at = tick);
        }
        self.tables.interest.remove_entity(id.0);
        self.note(Edit::Despawn(id));
        Ok(())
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
        self.simulation.actor_mut(index).feed = Some(Feed { input, tick });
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
        let is_published = self.tables.past.tick() == self.tick();
        let index = self.simulation.world.index_of(id);
        index.inspect(|&index| self.tables.journal.note_edit(index, is_published));
    }

    /// Notes the same of the sleepers that the coming edit of a body may wake.
    fn note_disturbance(&mut self, id: BodyId) {
        let (world, is_published) =
            (&self.simulation.world, self.tables.past.tick() == self.tick());
        if let Some(index) = world.index_of(id) {
            world.for_each_sleeping_partner(index, |it| {
                self.tables.journal.note_edit(it, is_published)
            });
        }
    }
}
