//! The bodies that rules spawn: the room that is reserved for them, and their births and ends.
//!
//! A body of the host's reserves room for all that can descend from it. When it goes, each of its
//! children takes over a reservation for itself. So a spawn by the rules always finds room on the server.

use core::ops::Range;

use super::quota::MAX_GENERATIONS;
use super::room::Descendants;
use super::witness::Watcher;
use super::{Actor, Birth, CHILD_IDS, Game, Life, Room, Simulation, Viewpoint, is_child};
use crate::InvalidValue;
use crate::world::{BodyId, WorldError};

impl<G: Game> Simulation<'_, G> {
    /// The life of a body that the host spawns, with the kind in this `slot`. `seed` is used if it has a quota.
    pub(crate) fn new_life(&self, slot: usize, seed: u64) -> Result<Life, InvalidValue> {
        let all = Descendants::of(&self.game, &self.kinds, slot, MAX_GENERATIONS)?;
        Ok(Life::of_host((all.room.bodies > 0).then_some(seed)))
    }

    /// What must be reserved for a body, beside its claim on the part slots.
    pub(super) fn room_for(&self, id: BodyId, actor: &Actor<G>) -> Result<Room, InvalidValue> {
        if self.viewpoint != Viewpoint::Whole || actor.sponsor.is_some() {
            return Ok(Room::default());
        }
        self.room_alone(id, actor)
    }

    /// The room that a body and its descendants need, if no ancestor's reservation covers them.
    fn room_alone(&self, id: BodyId, actor: &Actor<G>) -> Result<Room, InvalidValue> {
        let Self { game, kinds, .. } = self;
        let kind = kinds.require(actor.kind)?;
        let own = if is_child(id) { Room::for_child(game, kind) } else { Room::ONE_BODY };
        Ok(own.plus(1, Descendants::of(game, kinds, actor.kind, actor.life.generations)?.room))
    }

    /// Fails unless there is room for what `actor` claims and reserves, in place of the actor at `index`.
    pub(super) fn check_room(
        &self,
        index: Option<usize>,
        actor: &Actor<G>,
    ) -> Result<(), WorldError> {
        let old = index.map(|index| self.actor(index));
        let (old, old_claim) = old.map_or((Room::default(), 0), |old| (old.reserved, old.claim));
        // The children of the old one will need room of their own.
        let orphans = index.into_iter().flat_map(|index| self.children_of(index));
        let new = orphans.fold(actor.reserved, |room, it| room.plus(1, self.room_as_orphan(it)));
        let others = self.reserved_bodies.saturating_sub(old.bodies as usize);
        let (needed, capacity) = (others.saturating_add(new.bodies as usize), self.body_limit);
        if needed > capacity && new.bodies > old.bodies {
            let has_quotas = needed > self.world.len() + 1;
            return Err(match has_quotas {
                true => WorldError::QuotasFull { needed, capacity },
                false => WorldError::Full { capacity },
            });
        }
        let [old, new] = [(old_claim, old), (actor.claim, new)]
            .map(|(claim, room)| claim.saturating_add(room.parts as usize));
        self.parts.check_exchange(old, new)
    }

    /// Finds other cover for the children of the body at `index`, which is losing its own. Its sponsor has reserved
    /// room for them too. If it has none, they get reservations of their own.
    pub(super) fn orphan_children(&mut self, index: usize) {
        for child in self.possible_children(index) {
            if self.is_sponsor(index, child) {
                let sponsor = self.actor(index).sponsor;
                let room = sponsor.map_or_else(|| self.room_as_orphan(child), |_| Room::default());
                self.exchange_room(Room::default(), room);
                let actor = self.actor_mut(child);
                (actor.sponsor, actor.reserved) = (sponsor, room);
            }
        }
    }

    /// The indices of the bodies that the reservation of the one at `index` covers.
    fn children_of(&self, index: usize) -> impl Iterator<Item = usize> {
        self.possible_children(index).filter(move |&child| self.is_sponsor(index, child))
    }

    fn possible_children(&self, index: usize) -> Range<usize> {
        // A body of a restored world may have no actor.
        let can_spawn = self.actors[index].as_ref().is_some_and(|actor| actor.life.generations > 0);
        // A client reserves nothing.
        match can_spawn && self.viewpoint == Viewpoint::Whole {
            true => self.world.indices_of(&CHILD_IDS),
            false => 0..0,
        }
    }

    fn is_sponsor(&self, index: usize, child: usize) -> bool {
        let sponsor = Some(self.world.body_at(index).id());
        self.actors[child].as_ref().is_some_and(|actor| actor.sponsor == sponsor)
    }

    fn room_as_orphan(&self, index: usize) -> Room {
        let id = self.world.body_at(index).id();
        // Its quotas were checked with those of its first ancestor.
        self.room_alone(id, self.actor(index)).unwrap_or(Room::ONE_BODY)
    }

    /// The first body from the index `start` on whose time is up.
    pub(crate) fn next_ended(&self, start: usize) -> Option<usize> {
        (start..self.world.len()).find(|&index| self.actor(index).life.has_ended(self.world.tick()))
    }

    /// Takes out a body whose time is up.
    pub(crate) fn retire(&mut self, index: usize, witness: &mut Watcher<'_, '_>) {
        let id = self.world.body_at(index).id();
        if let Some(witness) = witness {
            self.world.for_each_sleeping_partner(index, |woken| witness.need(woken, id..=id));
            witness.end(index, self.world.body_at(index));
        }
        let _ = self.remove(id);
    }

    /// Adds the children that the rules have queued. Those that come `after_step` are drawn through that step
    /// as if they had been fixed to their parents.
    #[cold]
    pub(super) fn deliver(&mut self, after_step: bool, witness: &mut Watcher<'_, '_>) {
        for place in (0..core::mem::take(&mut self.queued)).rev() {
            let ((id, motion), slot) = (self.world.stashed(place), self.actors.len() - 1 - place);
            let Some(mut actor) = self.actors[slot].take() else { continue };
            let (Some(parent), kind) = (actor.sponsor, actor.kind) else { continue };
            if matches!(self.viewpoint, Viewpoint::Player(_)) {
                let public = self.kinds.get(kind).map(|kind| self.game.conceal(kind, &actor.state));
                actor = Actor::new(kind, public.unwrap_or(actor.state), actor.life);
            }
            // Only a client or a playback can be short of part slots.
            match self.insert(id, actor, motion) {
                Ok(index) => self.announce(index, (parent, after_step), witness),
                Err(cause) => self.undone.note(id, cause),
            }
        }
    }

    fn announce(
        &mut self,
        index: usize,
        (parent, after_step): (BodyId, bool),
        witness: &mut Watcher<'_, '_>,
    ) {
        let Some(parent_index) = self.world.index_of(parent) else { return };
        if after_step {
            self.world.draw_as_carried(index, parent_index);
        }
        let Some(witness) = witness else { return };
        let (body, actor) = (self.world.body_at(index), self.actor(index));
        let (kind, listed_kind) =
            (actor.kind, self.kinds.is_listed(actor.kind).then_some(actor.kind as u8));
        if !witness.birth(Birth { index, body, kind, listed_kind, parent_index }) {
            return self.population.evict(index, &mut self.kinds);
        }
        witness.need(index, parent..=parent);
        if actor.has_secret_shape {
            witness.depend_on_secret(index);
        }
    }
}
