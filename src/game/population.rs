//! A world with the game's data for each of its bodies.

use super::parts::PartBudget;
use super::{Actor, Capacity, Game, Kinds, Life, MAX_STATE_LEN, Room};
use crate::format::Writer;
use crate::math::hash;
use crate::storage::{Source, Storage};
use crate::world::{BodyId, BodyState, World, WorldConfig, WorldError};

/// All that a tick changes. A client has four, which take turns in one
/// [`Simulation`](super::Simulation) and share its pool of kinds.
pub(crate) struct Population<'a, G: Game> {
    /// Bodies are added and removed only through `self`.
    pub(crate) world: World<'a>,
    pub(crate) shared: G::Shared,
    /// One for each body, at the same index, and then `None`.
    pub(super) actors: Storage<'a, Option<Actor<G>>>,
    pub(crate) parts: PartBudget,
    /// The sum of the body slots that are [reserved](Actor::reserved).
    pub(super) reserved_bodies: usize,
}

impl<'a, G: Game> Population<'a, G> {
    /// `world` is empty, and has as many slots as `actors`.
    pub(crate) fn new(world: World<'a>, mut actors: Storage<'a, Option<Actor<G>>>) -> Self {
        actors.fill_with(|| None);
        let (shared, parts) = (G::Shared::default(), PartBudget::new(world.part_capacity()));
        Self { world, shared, actors, parts, reserved_bodies: 0 }
    }

    /// An empty one in memory from `source`.
    pub(crate) fn from_source(
        config: WorldConfig,
        capacity: Capacity,
        source: &mut impl Source<'a>,
    ) -> Result<Self, WorldError> {
        let world = World::from_source(config, capacity.bodies, capacity.parts, source)?;
        Ok(Self::new(world, source.take(capacity.bodies, || None).ok_or(WorldError::OutOfMemory)?))
    }

    /// Gives the body at `index` its actor. Those of the later bodies are already in their places.
    pub(super) fn seat(&mut self, index: usize, actor: Actor<G>, kinds: &mut Kinds<'_, G::Kind>) {
        kinds.acquire(actor.kind);
        self.parts.exchange(0, actor.claim);
        self.exchange_room(Room::default(), actor.reserved);
        self.unseat(index, kinds);
        self.actors[index] = Some(actor);
    }

    /// It wraps, so that it is undone exactly whatever a damaged recording has reserved.
    pub(super) fn exchange_room(&mut self, old: Room, new: Room) {
        let exchange =
            |sum: usize, old, new| sum.wrapping_sub(old as usize).wrapping_add(new as usize);
        self.reserved_bodies = exchange(self.reserved_bodies, old.bodies, new.bodies);
        self.parts.reserved = exchange(self.parts.reserved, old.parts, new.parts);
    }

    fn unseat(&mut self, index: usize, kinds: &mut Kinds<'_, G::Kind>) {
        if let Some(actor) = self.actors[index].take() {
            kinds.release(actor.kind);
            self.parts.exchange(actor.claim, 0);
            self.exchange_room(actor.reserved, Room::default());
        }
    }

    /// Makes way for the actor of a body that the world has just put at `index`.
    pub(super) fn open_place(&mut self, index: usize) {
        self.actors[index..self.world.len()].rotate_right(1);
    }

    /// Takes out the body at `index`, and wakes nothing.
    pub(crate) fn evict(&mut self, index: usize, kinds: &mut Kinds<'_, G::Kind>) {
        self.world.evict(index);
        self.close_place(index, kinds);
    }

    /// Drops the actor of a body that the world has just taken from `index`.
    pub(super) fn close_place(&mut self, index: usize, kinds: &mut Kinds<'_, G::Kind>) {
        self.unseat(index, kinds);
        self.actors[index..=self.world.len()].rotate_left(1);
    }

    pub(crate) fn clear(&mut self, kinds: &mut Kinds<'_, G::Kind>) {
        (0..self.world.len()).for_each(|index| self.unseat(index, kinds));
        self.world.clear();
    }

    /// Takes a copy of the body that `source` has at `index`, in place of any with its id. Returns its
    /// index here.
    pub(crate) fn copy_from(
        &mut self,
        source: &Self,
        index: usize,
        kinds: &mut Kinds<'_, G::Kind>,
    ) -> Result<usize, WorldError> {
        let (len, theirs) = (self.world.len(), source.actor(index));
        let index = self.world.copy_from(&source.world, index)?;
        if self.world.len() > len {
            self.open_place(index);
        }
        match &mut self.actors[index] {
            Some(ours) if ours.kind == theirs.kind => {
                self.parts.exchange(ours.claim, theirs.claim);
                ours.copy_from(theirs);
            }
            _ => self.seat(index, theirs.duplicate(), kinds),
        }
        Ok(index)
    }

    /// How many bodies are awake, which is what a tick costs.
    pub(crate) fn waking_count(&self) -> usize {
        self.world.bodies().filter(|body| !body.is_asleep()).count()
    }

    pub(crate) fn index_of(&self, id: BodyId) -> Result<usize, WorldError> {
        self.world.index_of(id).ok_or(WorldError::NoSuchBody(id))
    }

    /// `index` is a body's.
    pub(crate) fn actor(&self, index: usize) -> &Actor<G> {
        self.actors[index].as_ref().expect("every body has an actor")
    }

    /// `index` is a body's.
    pub(crate) fn actor_mut(&mut self, index: usize) -> &mut Actor<G> {
        self.actors[index].as_mut().expect("every body has an actor")
    }

    /// The most part slots that the body at `index` can take without asking the server.
    pub(crate) fn parts_at(&self, index: usize) -> usize {
        self.actor(index).claim.max(self.world.body_at(index).part_slots())
    }

    pub(crate) fn state(&self, id: BodyId) -> Option<&G::State> {
        Some(&self.actor(self.world.index_of(id)?).state)
    }

    /// The last input of the body at `index`, after its age, unless it is too old to guess from.
    pub(crate) fn aged_input(&self, index: usize) -> Option<(u8, G::Input)> {
        let last_input = self.actor(index).last_input?;
        Some((last_input.age_at(self.world.tick())?, last_input.input))
    }

    /// A hash of every bit of the physics and life of the body at `index`, and of `state`, and their length. The
    /// last input is left out: it is a cause of later states, and differing in it is no misprediction yet.
    pub(crate) fn fingerprint(&self, index: usize, state: &G::State) -> (u64, usize) {
        let mut buffer = [0; BodyState::MAX_ENCODED_LEN + Life::MAX_ENCODED_LEN + MAX_STATE_LEN];
        let mut out = Writer::new(&mut buffer);
        self.world.body_at(index).state().write(&mut out);
        self.actor(index).life.write(&mut out);
        out.put(state);
        (hash(out.written()), out.len())
    }

    /// The [serial](Kinds::with_serial) of a body's kind, or zero if there is no such body.
    pub(crate) fn kind_serial(&self, id: BodyId, kinds: &Kinds<'_, G::Kind>) -> u32 {
        self.world.index_of(id).map_or(0, |index| kinds.serial(self.actor(index).kind) as u32)
    }
}
