//! A world with a game's data beside it, and one tick of both.

use serde::Serialize;

use super::parts::PartBudget;
use super::{Actor, Control, Feed, Game, Kinds, MAX_SHARED_LEN, MAX_STATE_LEN, React, check_state};
use crate::dynamics::Motion;
use crate::geometry::Level;
use crate::math::{Digest, MAX_COORDINATE, clamp};
use crate::storage::{Source, Storage};
use crate::world::{BodyBuilder, BodyId, Pushed, World, WorldError};
use crate::{InvalidValue, Tick};

const UNKNOWN_KIND: InvalidValue = InvalidValue::new("kind", "known before its body");

/// Between calls, each body's definition equals [`Game::body`] of its kind and state. So a body can
/// be rebuilt anywhere from those two.
pub(crate) struct Simulation<'a, G: Game> {
    pub(crate) game: G,
    /// Bodies are added and removed only through `self`.
    pub(crate) world: World<'a>,
    pub(crate) kinds: Kinds<'a, G::Kind>,
    pub(crate) shared: G::Shared,
    /// One for each body, at the same index, and then `None`.
    actors: Storage<'a, Option<Actor<G>>>,
    pub(crate) parts: PartBudget,
    pub(crate) undone: Undone,
}

/// The changes of state that gave no valid body.
#[derive(Clone, Copy, Default)]
pub(crate) struct Undone {
    pub(crate) count: u64,
    pub(crate) last: Option<(BodyId, WorldError)>,
}

impl<'a, G: Game> Simulation<'a, G> {
    /// `world` is empty, and has as many slots as `actors`.
    pub(crate) fn new(
        game: G,
        world: World<'a>,
        mut actors: Storage<'a, Option<Actor<G>>>,
        kinds: Kinds<'a, G::Kind>,
    ) -> Self {
        actors.fill_with(|| None);
        let (shared, parts) = (G::Shared::default(), PartBudget::new(world.part_capacity()));
        Self { game, world, kinds, shared, actors, parts, undone: Undone::default() }
    }

    /// An empty one in memory from `source`.
    pub(crate) fn from_source(
        game: G,
        config: crate::world::WorldConfig,
        capacity: super::capacity::Capacity,
        source: &mut impl Source<'a>,
    ) -> Result<Self, WorldError> {
        use WorldError::OutOfMemory;
        let world = World::from_source(config, capacity.bodies, capacity.parts, source)?;
        let kinds = source.take(capacity.kinds, || super::KindSlot::EMPTY).ok_or(OutOfMemory)?;
        let actors = source.take(capacity.bodies, || None).ok_or(OutOfMemory)?;
        Ok(Self::new(game, world, actors, Kinds::new(kinds)))
    }

    /// Runs one tick, with each body's input taken from its feed.
    pub(crate) fn tick(&mut self, level: &Level<'_>) {
        let tick = self.world.tick();
        self.actors.iter_mut().map_while(Option::as_mut).for_each(|actor| actor.pushed_by = None);
        self.for_each_actor(level, tick, |game, mut cx, kind, actor| {
            actor.feed = actor.feed.filter(|feed| feed.age_at(tick).is_some());
            game.control(&mut cx, kind, &mut actor.state, Feed::input_at(actor.feed, game, tick));
        });
        self.redefine_changed();
        self.world.step(level);
        self.for_each_actor(level, tick, |game, cx, kind, actor| {
            game.react(&mut React(cx), kind, &mut actor.state);
        });
        self.redefine_changed();
    }

    fn for_each_actor(
        &mut self,
        level: &Level<'_>,
        tick: Tick,
        mut run: impl FnMut(&G, Control<'_, 'a, G>, &G::Kind, &mut Actor<G>),
    ) {
        let (shared, kinds) = (&self.shared, &self.kinds);
        for index in 0..self.world.len() {
            let (before, [Some(actor), after @ ..]) = self.actors.split_at_mut(index) else {
                break;
            };
            let Some(kind) = kinds.get(actor.kind) else { continue };
            let mut pushed = Pushed::new();
            let view =
                self.world.view_at(index, level, reach(&self.game, kind)).noting(&mut pushed);
            let cx = Control { view, shared, tick, kinds, others: [before, after] };
            run(&self.game, cx, kind, actor);
            for target in pushed {
                if let Some(actor) = &mut self.actors[target as usize] {
                    actor.pushed_by = Some(self.world.body_at(index).id());
                }
            }
        }
    }

    /// A phase of its own, so that no rule sees a neighbour half-way through the tick.
    fn redefine_changed(&mut self) {
        for index in 0..self.world.len() {
            let actor = self.actor(index);
            if actor.state != actor.defined
                && let Err(cause) = self.redefine(index)
            {
                let last = Some((self.world.body_at(index).id(), cause));
                self.undone = Undone { count: self.undone.count + 1, last };
            }
        }
    }

    /// Defines the body at `index` from its state. If that fails, the state goes back to the one that
    /// the body was last defined from.
    fn redefine(&mut self, index: usize) -> Result<(), WorldError> {
        let (id, old) = (self.world.body_at(index).id(), self.actor(index).claim);
        let (mut definition, state) = (BodyBuilder::new(), &self.actor(index).state);
        let claim = self.describe(self.kind_at(index), state, old, &mut definition);
        let claim = claim.and_then(|claim| self.world.redefine(id, &definition).map(|()| claim));
        self.parts.exchange(old, claim.unwrap_or(old));
        let actor = self.actor_mut(index);
        match claim {
            Ok(claim) => {
                actor.defined.clone_from(&actor.state);
                actor.claim = claim;
            }
            Err(_) => actor.state.clone_from(&actor.defined),
        }
        claim.map(drop)
    }

    /// Has the game describe a body in `out`, and returns its claim on the part slots, which was `old`.
    fn describe(
        &self,
        kind: &G::Kind,
        state: &G::State,
        old: usize,
        out: &mut BodyBuilder,
    ) -> Result<usize, WorldError> {
        check_state(state)?;
        self.game.body(kind, state, out);
        let claim = self.parts.claim(old, out.part_slots(), self.game.max_parts(kind));
        // More room would not help a body that is invalid, so that is the cause to name.
        claim.map_err(|cause| out.check().err().map_or(cause, WorldError::from))
    }

    /// Adds a body, and returns its index. Its kind is in the pool's `slot`, or is `new_kind`, which
    /// goes there if all is well. `slot` comes from [`Kinds::slot_for`] in that case.
    pub(crate) fn insert(
        &mut self,
        id: BodyId,
        (slot, new_kind): (usize, Option<G::Kind>),
        state: G::State,
        motion: Motion,
    ) -> Result<usize, WorldError> {
        let kind = new_kind.as_ref().or(self.kinds.get(slot));
        let kind = kind.ok_or(UNKNOWN_KIND)?;
        let mut definition = BodyBuilder::new();
        let claim = self.describe(kind, &state, 0, &mut definition)?;
        self.world.insert(id, &definition, motion)?;
        if let Some(kind) = new_kind {
            self.kinds.put(slot, kind);
        }
        let index = self.index_of(id)?;
        self.actors[index..self.world.len()].rotate_right(1);
        self.seat(index, slot, state, claim);
        Ok(index)
    }

    /// Gives an actor to a body of a restored world.
    pub(crate) fn adopt(
        &mut self,
        index: usize,
        kind: usize,
        state: G::State,
    ) -> Result<(), WorldError> {
        let reserved = self.game.max_parts(self.kinds.get(kind).ok_or(UNKNOWN_KIND)?);
        let claim = reserved.unwrap_or(self.world.body_at(index).part_slots());
        self.seat(index, kind, state, claim);
        Ok(())
    }

    fn seat(&mut self, index: usize, kind: usize, state: G::State, claim: usize) {
        self.kinds.acquire(kind);
        self.parts.exchange(0, claim);
        self.actors[index] =
            Some(Actor { kind, defined: state.clone(), state, feed: None, claim, pushed_by: None });
    }

    /// Makes each body of a restored world what this game says that it is.
    pub(super) fn redefine_all(&mut self) -> Result<(), WorldError> {
        (0..self.world.len()).try_for_each(|index| self.redefine(index))
    }

    /// As [`redefine_all`](Self::redefine_all), but it removes each body that was not adopted, and
    /// removes and reports each that fails.
    pub(crate) fn redefine_or_remove(&mut self, mut report: impl FnMut(BodyId, WorldError)) {
        // A removal moves all later bodies, so those go first.
        for index in (0..self.world.len()).rev() {
            let id = self.world.body_at(index).id();
            let is_adopted = self.actors[index].is_some();
            if !is_adopted || self.redefine(index).inspect_err(|&cause| report(id, cause)).is_err()
            {
                let _ = self.remove(id);
            }
        }
    }

    pub(crate) fn remove(&mut self, id: BodyId) -> Result<(), WorldError> {
        let index = self.index_of(id)?;
        self.world.remove(id)?;
        if let Some(actor) = self.actors[index].take() {
            self.kinds.release(actor.kind);
            self.parts.exchange(actor.claim, 0);
        }
        self.actors[index..=self.world.len()].rotate_left(1);
        Ok(())
    }

    pub(crate) fn clear(&mut self) {
        self.world.clear();
        for actor in self.actors.iter_mut().map_while(Option::take) {
            self.kinds.release(actor.kind);
            self.parts.exchange(actor.claim, 0);
        }
    }

    pub(crate) fn set_state(&mut self, id: BodyId, state: G::State) -> Result<(), WorldError> {
        let index = self.index_of(id)?;
        let former = core::mem::replace(&mut self.actor_mut(index).state, state);
        self.redefine(index).inspect_err(|_| self.actor_mut(index).state = former)
    }

    /// Leaves a body, if it is there, without input and with nothing to guess from.
    pub(crate) fn release(&mut self, id: BodyId) {
        if let Some(index) = self.world.index_of(id) {
            self.actor_mut(index).feed = None;
        }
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

    /// `index` is a body's.
    pub(crate) fn kind_at(&self, index: usize) -> &G::Kind {
        self.kinds.get(self.actor(index).kind).expect("a kind stays while it has users")
    }

    /// Each body's kind and state.
    pub(crate) fn halves(&self) -> impl Iterator<Item = (&G::Kind, &G::State)> {
        let actors = self.actors[..self.world.len()].iter().flatten();
        actors.filter_map(|actor| Some((self.kinds.get(actor.kind)?, &actor.state)))
    }

    pub(crate) fn state(&self, id: BodyId) -> Option<&G::State> {
        Some(&self.actor(self.world.index_of(id)?).state)
    }

    pub(crate) fn kind(&self, id: BodyId) -> Option<&G::Kind> {
        Some(self.kind_at(self.world.index_of(id)?))
    }

    /// The last input of the body at `index`, after its age, unless it is too old to guess from.
    pub(crate) fn aged_input(&self, index: usize) -> Option<(u8, G::Input)> {
        let feed = self.actor(index).feed?;
        Some((feed.age_at(self.world.tick())?, feed.input))
    }

    pub(crate) fn reach_at(&self, index: usize) -> f32 {
        reach(&self.game, self.kind_at(index))
    }

    /// A hash of the world, each body's state and the shared data.
    pub(crate) fn digest(&self) -> u64 {
        let mut digest = Digest::new();
        digest.write_u64(self.world.digest());
        write_value::<MAX_SHARED_LEN>(&mut digest, &self.shared);
        for actor in self.actors.iter().map_while(Option::as_ref) {
            write_value::<MAX_STATE_LEN>(&mut digest, &actor.state);
        }
        digest.finish()
    }
}

/// The game's reach, with NaN and negative values as zero.
fn reach<G: Game>(game: &G, kind: &G::Kind) -> f32 {
    clamp(game.reach(kind), 0.0, MAX_COORDINATE)
}

fn write_value<const LIMIT: usize>(digest: &mut Digest, value: &impl Serialize) {
    digest.write_bytes(postcard::to_slice(value, &mut [0; LIMIT]).unwrap_or_default());
}
