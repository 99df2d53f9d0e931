//! The changes that a host makes to a match between ticks.

use super::{PeerId, Server, ServerError};

use crate::dynamics::Motion;
use crate::game::{Feed, Game, check_input, check_kind, check_shared};
use crate::math::Vec3;
use crate::replay::Edit;
use crate::world::BodyId;

/// Clients cannot foresee an edit, so one that changes a predicted body costs one correction.
impl<G: Game> Server<'_, G> {
    /// Adds a body. Ids count up from zero, and none is issued twice.
    ///
    /// # Errors
    /// If there is no room, the kind or state is too long, or the body or its motion is invalid.
    pub fn spawn(
        &mut self,
        kind: G::Kind,
        state: G::State,
        motion: Motion,
    ) -> Result<BodyId, ServerError> {
        check_kind(&kind)?;
        let id = BodyId(self.next_id.ok_or(ServerError::OutOfIds)?);
        let slot = self.simulation.kinds.slot_for(&kind).ok_or(ServerError::TooManyKinds)?;
        self.freeze_snapshots();
        let index = self.simulation.insert(id, (slot, Some(kind)), state, motion)?;
        self.tables.past.append(index, self.simulation.world.body_at(index));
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
        self.freeze_snapshots();
        if let Some(peer) = self.peer_of(id) {
            self.unseat(peer);
        }
        self.simulation.remove(id)?;
        self.tables.past.remove(index, self.simulation.world.len());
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
        self.freeze_snapshots();
        self.unseat(peer);
        if let Some(id) = former {
            self.simulation.release(id);
            self.note(Edit::Release(id));
        }
        self.tables.peers[peer.index].body = body;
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
        self.freeze_snapshots();
        self.simulation.actor_mut(index).feed = Some(Feed { input, tick });
        Ok(())
    }

    /// Queues an impulse through a body's centre of mass for the next tick, in N s in the world.
    ///
    /// # Errors
    /// If there is no such body, or the impulse is not finite.
    pub fn shove(&mut self, id: BodyId, impulse: Vec3) -> Result<(), ServerError> {
        self.freeze_snapshots();
        self.simulation.world.body_mut(id)?.apply_impulse(impulse)?;
        self.note(Edit::Shove(id, impulse));
        Ok(())
    }

    /// Sets a body's pose and velocities.
    ///
    /// # Errors
    /// If there is no such body, or the motion is invalid.
    pub fn set_motion(&mut self, id: BodyId, motion: Motion) -> Result<(), ServerError> {
        self.freeze_snapshots();
        self.simulation.world.set_motion(id, motion)?;
        self.forget_touches(id);
        self.note(Edit::SetMotion(id, motion));
        Ok(())
    }

    /// Sets a body's motion and counts a teleport, so that clients can tell it from an error.
    ///
    /// # Errors
    /// If there is no such body, or the motion is invalid.
    pub fn teleport(&mut self, id: BodyId, motion: Motion) -> Result<(), ServerError> {
        self.freeze_snapshots();
        self.simulation.world.teleport(id, motion)?;
        // It comes back as a new entity, so even a short hop ends every verdict on its line of sight.
        self.tables.interest.remove_entity(id.0);
        self.forget_touches(id);
        self.note(Edit::Teleport(id, motion));
        Ok(())
    }

    /// Sets a body's game state, and defines the body anew from it.
    ///
    /// # Errors
    /// If there is no such body, or the state is too long or gives an invalid body.
    pub fn set_state(&mut self, id: BodyId, state: G::State) -> Result<(), ServerError> {
        self.freeze_snapshots();
        self.simulation.set_state(id, state)?;
        self.note(Edit::SetState(id));
        Ok(())
    }

    /// Sets the data of the whole match.
    ///
    /// # Errors
    /// If it is too long.
    pub fn set_shared(&mut self, shared: G::Shared) -> Result<(), ServerError> {
        check_shared(&shared)?;
        self.freeze_snapshots();
        self.simulation.shared = shared;
        self.note(Edit::SetShared);
        Ok(())
    }
}
