//! A game's rules with the bodies that they act on.

use core::ops::{Deref, DerefMut};

use serde::Serialize;

use super::{Actor, Capacity, Game, KindSlot, Kinds, MAX_SHARED_LEN, MAX_STATE_LEN, Population};
use super::{Life, Room, check_state, have_same_bytes, is_child};
use crate::InvalidValue;
use crate::dynamics::Motion;
use crate::format::Writer;
use crate::math::{Digest, MAX_COORDINATE, clamp};
use crate::storage::Source;
use crate::world::{BodyBuilder, BodyId, WorldConfig, WorldError};

/// Between calls, each body's definition equals [`Game::body`] of its kind and state. So a body can
/// be rebuilt anywhere from those two. It dereferences to its population.
pub(crate) struct Simulation<'a, G: Game> {
    pub(crate) game: G,
    pub(crate) kinds: Kinds<'a, G::Kind>,
    pub(crate) population: Population<'a, G>,
    pub(crate) viewpoint: Viewpoint,
    pub(crate) undone: Undone,
    /// How many body slots may be reserved. Only a server has a limit.
    pub(crate) body_limit: usize,
    /// How many children are waiting for the end of this phase of a tick.
    pub(super) queued: usize,
}

/// Whose private data a simulation holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Viewpoint {
    /// Everyone's, as on a server.
    Whole,
    /// That of this body alone. The others' states are kept [concealed](Game::conceal).
    Player(Option<BodyId>),
}

/// The changes of state that gave no valid body.
#[derive(Clone, Copy, Default)]
pub(crate) struct Undone {
    pub(crate) count: u64,
    pub(crate) last: Option<(BodyId, WorldError)>,
}

impl Undone {
    pub(crate) fn note(&mut self, id: BodyId, cause: WorldError) {
        *self = Self { count: self.count + 1, last: Some((id, cause)) };
    }
}

impl<'a, G: Game> Simulation<'a, G> {
    /// `population` is empty.
    pub(crate) fn new(
        game: G,
        population: Population<'a, G>,
        mut kinds: Kinds<'a, G::Kind>,
    ) -> Result<Self, InvalidValue> {
        kinds.list(game.child_kinds())?;
        let (viewpoint, undone) = (Viewpoint::Whole, Undone::default());
        Ok(Self { game, kinds, population, viewpoint, undone, body_limit: usize::MAX, queued: 0 })
    }

    /// An empty one in memory from `source`.
    pub(crate) fn from_source(
        game: G,
        config: WorldConfig,
        capacity: Capacity,
        source: &mut impl Source<'a>,
    ) -> Result<Self, WorldError> {
        let population = Population::from_source(config, capacity, source)?;
        let kinds = source.take(capacity.kinds, || KindSlot::EMPTY);
        Ok(Self::new(game, population, Kinds::new(kinds.ok_or(WorldError::OutOfMemory)?))?)
    }

    /// Defines the body at `index` from its state. If that fails, the state goes back to the one that
    /// the body was last defined from. `wake` is given the index of each sleeper that a new shape wakes.
    pub(super) fn redefine(
        &mut self,
        index: usize,
        wake: impl FnMut(usize),
    ) -> Result<(), WorldError> {
        let (id, old) = (self.world.body_at(index).id(), self.actor(index).claim);
        // In a tuple, the whole of it would be copied.
        let mut definition = BodyBuilder::new();
        let state = &self.actor(index).state;
        let mut claim = self.describe(id, (self.kind_at(index), state), &mut definition);
        if claim.is_ok() && !self.world.is_defined_as(index, &definition) {
            self.world.for_each_sleeping_partner(index, wake);
            claim = self.world.redefine(id, &definition).and(claim);
        }
        self.parts.exchange(old, claim.unwrap_or(old));
        let actor = self.actor_mut(index);
        match claim {
            Ok(claim) => {
                actor.defined.clone_from(&actor.state);
                actor.claim = claim;
                self.note_secrets(index);
            }
            Err(_) => actor.state.clone_from(&actor.defined),
        }
        claim.map(drop)
    }

    /// Works out what the others know of the body at `index`, which has just been defined.
    fn note_secrets(&mut self, index: usize) {
        let (kind, state) = (self.kind_at(index), &self.actor(index).state);
        let public = Some(self.game.conceal(kind, state)).filter(|public| public != state);
        let other_parts = public.as_ref().and_then(|public| {
            let mut definition = BodyBuilder::new();
            self.game.body(kind, public, &mut definition);
            (!self.world.is_defined_as(index, &definition)).then(|| definition.part_slots() as u16)
        });
        let actor = self.actor_mut(index);
        (actor.public, actor.has_secret_shape) = (public, other_parts.is_some());
        actor.public_parts = other_parts.unwrap_or(0);
    }

    /// Has the game describe a body in `out`, and returns its claim on the part slots. There may be no body
    /// with this `id` yet.
    fn describe(
        &self,
        id: BodyId,
        (kind, state): (&G::Kind, &G::State),
        out: &mut BodyBuilder,
    ) -> Result<usize, WorldError> {
        check_state(state)?;
        self.game.body(kind, state, out);
        let (index, needed) = (self.world.index_of(id), out.part_slots());
        let claim = if is_child(id) {
            // It has its parts from a reservation, and a client has made room for no more than it had.
            let reserved = || Room::for_child(&self.game, kind).parts as usize;
            let most = index.map_or_else(reserved, |index| self.world.body_at(index).part_slots());
            let rule = "at most `Game::max_parts`, and no more than before";
            let fits = InvalidValue::require(needed <= most, "a spawned body's part slots", rule);
            fits.map(|()| 0).map_err(WorldError::from)
        } else {
            let old = index.map_or(0, |index| self.actor(index).claim);
            self.parts.claim(old, needed, self.game.max_parts(kind))
        };
        // More room would not help a body that is invalid, so that is the cause to name.
        claim.map_err(|cause| out.checked_mass().err().map_or(cause, WorldError::from))
    }

    /// Adds a body, whose kind is in the actor's slot of the pool, and returns its index.
    pub(crate) fn insert(
        &mut self,
        id: BodyId,
        mut actor: Actor<G>,
        motion: Motion,
    ) -> Result<usize, WorldError> {
        if self.world.index_of(id).is_some() {
            return Err(WorldError::DuplicateId(id));
        }
        let mut definition = BodyBuilder::new();
        self.prepare(id, &mut actor, &mut definition)?;
        self.world.insert(id, &definition, motion)?;
        let index = self.index_of(id)?;
        self.open_place(index);
        self.seat(index, actor);
        Ok(index)
    }

    /// Gives a body of the host's the kind, state and quotas of `actor`. Each point of it keeps its place and
    /// its velocity.
    pub(crate) fn refit(&mut self, id: BodyId, mut actor: Actor<G>) -> Result<(), WorldError> {
        let index = self.index_of(id)?;
        let mut definition = BodyBuilder::new();
        InvalidValue::require(!is_child(id), "a body that changes its kind", "one of the host's")?;
        self.prepare(id, &mut actor, &mut definition)?;
        self.world.redefine(id, &definition)?;
        self.orphan_children(index);
        (actor.last_input, actor.life.end) =
            (self.actor(index).last_input, self.actor(index).life.end);
        self.seat(index, actor);
        Ok(())
    }

    /// Describes a new or refitted body in `out`, and gives its actor the claim and the reservation that it needs.
    fn prepare(
        &self,
        id: BodyId,
        actor: &mut Actor<G>,
        out: &mut BodyBuilder,
    ) -> Result<(), WorldError> {
        let kind = self.kinds.require(actor.kind)?;
        actor.claim = self.describe(id, (kind, &actor.state), out)?;
        actor.reserved = self.room_for(id, actor)?;
        self.check_room(self.world.index_of(id), actor)
    }

    /// Gives an actor to a body of a restored world.
    pub(crate) fn adopt(&mut self, index: usize, mut actor: Actor<G>) -> Result<(), WorldError> {
        let (body, kind) = (self.world.body_at(index), self.kinds.require(actor.kind)?);
        if !is_child(body.id()) {
            actor.claim = self.game.max_parts(kind).unwrap_or(body.part_slots());
        }
        actor.reserved = self.room_for(body.id(), &actor)?;
        self.seat(index, actor);
        Ok(())
    }

    fn seat(&mut self, index: usize, actor: Actor<G>) {
        self.population.seat(index, actor, &mut self.kinds);
        self.note_secrets(index);
    }

    /// Makes each body of a restored world what this game says that it is.
    pub(super) fn redefine_all(&mut self) -> Result<(), WorldError> {
        (0..self.world.len()).try_for_each(|index| self.redefine(index, drop))
    }

    /// As [`redefine_all`](Self::redefine_all), but it removes each body that was not adopted, and
    /// removes and reports each that fails.
    pub(crate) fn redefine_or_remove(&mut self, mut report: impl FnMut(BodyId, WorldError)) {
        // A removal moves all later bodies, so those go first.
        for index in (0..self.world.len()).rev() {
            let id = self.world.body_at(index).id();
            let is_adopted = self.actors[index].is_some();
            if !is_adopted
                || self.redefine(index, drop).inspect_err(|&cause| report(id, cause)).is_err()
            {
                let _ = self.remove(id);
            }
        }
    }

    pub(crate) fn remove(&mut self, id: BodyId) -> Result<(), WorldError> {
        let index = self.index_of(id)?;
        self.orphan_children(index);
        self.world.remove(id)?;
        self.population.close_place(index, &mut self.kinds);
        Ok(())
    }

    pub(crate) fn clear(&mut self) {
        self.population.clear(&mut self.kinds);
    }

    pub(crate) fn set_state(&mut self, id: BodyId, state: G::State) -> Result<(), WorldError> {
        let index = self.index_of(id)?;
        let former = core::mem::replace(&mut self.actor_mut(index).state, state);
        self.redefine(index, drop).inspect_err(|_| self.actor_mut(index).state = former)
    }

    /// Whether `state` would leave the body at `index` as it is to all but its owner.
    pub(crate) fn looks_the_same_with(&self, index: usize, state: &G::State) -> bool {
        let (kind, old) = (self.kind_at(index), self.actor(index).public_state());
        have_same_bytes::<_, MAX_STATE_LEN>(old, &self.game.conceal(kind, state)) && {
            let mut definition = BodyBuilder::new();
            self.game.body(kind, state, &mut definition);
            self.world.is_defined_as(index, &definition)
        }
    }

    /// Leaves a body, if it is there, without input and with nothing to guess from.
    pub(crate) fn release(&mut self, id: BodyId) {
        if let Some(index) = self.world.index_of(id) {
            self.actor_mut(index).last_input = None;
        }
    }

    /// `index` is a body's.
    pub(crate) fn kind_at(&self, index: usize) -> &G::Kind {
        self.kinds.get(self.actor(index).kind).expect("a kind stays while it has users")
    }

    /// Each body's kind and state.
    pub(crate) fn halves(&self) -> impl Iterator<Item = (&G::Kind, &G::State)> {
        let actors = self.actors[..self.world.len()].iter().flatten();
        actors.filter_map(|actor| Some((self.kinds.get(actor.kind)?, &actor.state)))
    }

    pub(crate) fn kind(&self, id: BodyId) -> Option<&G::Kind> {
        Some(self.kind_at(self.world.index_of(id)?))
    }

    pub(crate) fn reach_at(&self, index: usize) -> f32 {
        self.reach_of(self.actor(index))
    }

    /// `actor` may be of any population.
    pub(crate) fn reach_of(&self, actor: &Actor<G>) -> f32 {
        self.kinds.get(actor.kind).map_or(0.0, |kind| reach(&self.game, kind))
    }

    /// A hash of the world, each body's state and the shared data.
    pub(crate) fn digest(&self) -> u64 {
        let mut digest = Digest::new();
        digest.write_u64(self.world.digest());
        write_value::<MAX_SHARED_LEN>(&mut digest, &self.shared);
        for actor in self.actors.iter().map_while(Option::as_ref) {
            write_value::<MAX_STATE_LEN>(&mut digest, &actor.state);
            if !actor.life.is_plain() {
                let mut buffer = [0; Life::MAX_ENCODED_LEN];
                let mut out = Writer::new(&mut buffer);
                actor.life.write(&mut out);
                digest.write_bytes(out.written());
            }
        }
        digest.finish()
    }
}

impl<'a, G: Game> Deref for Simulation<'a, G> {
    type Target = Population<'a, G>;

    fn deref(&self) -> &Self::Target {
        &self.population
    }
}

impl<G: Game> DerefMut for Simulation<'_, G> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.population
    }
}

/// The game's reach, with NaN and negative values as zero.
pub(super) fn reach<G: Game>(game: &G, kind: &G::Kind) -> f32 {
    clamp(game.reach(kind), 0.0, MAX_COORDINATE)
}

fn write_value<const LIMIT: usize>(digest: &mut Digest, value: &impl Serialize) {
    digest.write_bytes(postcard::to_slice(value, &mut [0; LIMIT]).unwrap_or_default());
}
