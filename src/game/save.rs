//! The whole state of a match, as a keyframe, a saved server and the self-check store it.
//! `docs/formats.md` gives the layout.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::member::first_unequal_member;
use super::{
    Actor, Game, Kinds, LastInput, Life, MAX_SHARED_LEN, MAX_STATE_LEN, Simulation, is_child,
};
use crate::format::{Reader, Writer};
use crate::world::{BodyId, BodyState, Difference, WorldError};
use crate::{FormatError, InvalidValue, Tick};

/// A saved match, cut into its parts. Each of the game's values has its length before it, so one that
/// cannot be read hides no other.
pub(crate) struct Saved<'b> {
    pub(crate) world: Reader<'b>,
    pub(crate) part_limit: usize,
    pub(crate) shared: Reader<'b>,
    pub(crate) kinds: Reader<'b>,
    pub(crate) actors: Reader<'b>,
}

pub(crate) struct SavedActor<'b> {
    pub(crate) id: BodyId,
    /// The slot of its kind.
    pub(crate) kind: u32,
    /// The last input, after its age.
    pub(crate) last_input: Option<(u8, Reader<'b>)>,
    pub(crate) state: Reader<'b>,
    pub(crate) life: Life,
    pub(crate) sponsor: Option<BodyId>,
}

impl<'b> Saved<'b> {
    pub(crate) fn read(mut input: Reader<'b>) -> Result<Self, FormatError> {
        let (world, part_limit) = (input.section()?, input.take::<u32>()? as usize);
        let (shared, kinds) = (input.section()?, input.section()?);
        Ok(Self { world, part_limit, shared, kinds, actors: input })
    }

    /// Reads one of [`kinds`](Self::kinds), after its slot.
    pub(crate) fn next_kind(kinds: &mut Reader<'b>) -> Result<(u32, Reader<'b>), FormatError> {
        Ok((kinds.take()?, kinds.section()?))
    }
}

impl<'b> SavedActor<'b> {
    pub(crate) fn read(input: &mut Reader<'b>) -> Result<Self, FormatError> {
        let (id, kind, age): (_, _, Option<u8>) = input.take()?;
        let last_input = age.map(|age| input.section().map(|bytes| (age, bytes))).transpose()?;
        let (state, life) = (input.section()?, Life::read(input)?);
        let sponsor = if is_child(id) { input.take()? } else { None };
        Ok(Self { id, kind, last_input, state, life, sponsor })
    }

    /// Without its input.
    fn to_actor<G: Game>(&self) -> Result<Actor<G>, FormatError> {
        let actor =
            Actor::new(self.kind as usize, self.state.clone().take_last()?, self.life.clone());
        Ok(Actor { sponsor: self.sponsor, ..actor })
    }

    fn input<Input: DeserializeOwned>(&self) -> Result<Option<(u8, Input)>, FormatError> {
        self.last_input.clone().map(|(age, bytes)| Ok((age, bytes.take_last()?))).transpose()
    }
}

impl<G: Game> Simulation<'_, G> {
    pub(crate) fn save(&self, out: &mut Writer<'_>) {
        out.section(|out| self.world.write(out));
        out.put(&u32::try_from(self.parts.limit).unwrap_or(u32::MAX));
        out.section(|out| out.put(&self.shared));
        out.section(|out| {
            for (slot, kind) in self.kinds.in_use() {
                out.put(&(slot as u32));
                out.section(|out| out.put(kind));
            }
        });
        for (index, body) in self.world.bodies().enumerate() {
            let (actor, last_input) = (self.actor(index), self.aged_input(index));
            out.put(&(body.id(), actor.kind as u32, last_input.map(|(age, _)| age)));
            if let Some((_, input)) = last_input {
                out.section(|out| out.put(&input));
            }
            out.section(|out| out.put(&actor.state));
            actor.life.write(out);
            if is_child(body.id()) {
                out.put(&actor.sponsor);
            }
        }
    }

    /// Bodies are defined by this game, not by the one that saved them. If it fails, no body is left.
    pub(crate) fn restore(&mut self, saved: Reader<'_>) -> Result<(), WorldError> {
        self.restore_as_saved(saved)?;
        self.redefine_all().inspect_err(|_| self.clear())
    }

    /// As [`restore`](Self::restore), but bodies keep their saved definitions. So it cannot fail on
    /// what this simulation saved, if that passes [`check_readable`](Self::check_readable).
    pub(crate) fn restore_as_saved(&mut self, saved: Reader<'_>) -> Result<(), WorldError> {
        self.clear();
        self.fill(Saved::read(saved)?).inspect_err(|_| self.clear())
    }

    /// As [`restore`](Self::restore), for a server that goes on with the match. It keeps its own limits, and they
    /// must hold all that the bodies reserve. If it fails, [give up](Self::give_up_match) the match.
    pub(crate) fn take_over_match(&mut self, saved: Reader<'_>) -> Result<(), WorldError> {
        Self::check_readable(saved.clone())?;
        self.restore_as_saved(saved)?;
        self.parts.limit = self.world.part_capacity();
        self.check_child_kinds()?;
        self.redefine_all()?;
        let is_sponsored =
            |index| self.actor(index).sponsor.is_none_or(|id| self.world.index_of(id).is_some());
        let rule = "a body of the match";
        InvalidValue::require((0..self.world.len()).all(is_sponsored), "an ancestor", rule)?;
        let (needed, capacity) = (self.reserved_bodies, self.body_limit);
        if needed > capacity {
            return Err(WorldError::QuotasFull { needed, capacity });
        }
        let needed = self.parts.claimed.saturating_add(self.parts.reserved);
        let capacity = self.parts.limit;
        if needed > capacity { Err(WorldError::PartsFull { needed, capacity }) } else { Ok(()) }
    }

    /// A child's kind and its quota are stored as places in the game's list, so that must not have changed.
    #[inline(never)]
    fn check_child_kinds(&self) -> Result<(), InvalidValue> {
        let mut listed = self.game.child_kinds().into_iter().enumerate();
        let is_same = listed.all(|(slot, kind)| self.kinds.get(slot) == Some(&kind));
        InvalidValue::require(is_same, "the game's child kinds", "those that were saved")
    }

    /// Makes it an empty match again.
    pub(crate) fn give_up_match(&mut self, tick: Tick, shared: G::Shared) {
        self.clear();
        self.kinds.forget_unused();
        // They were listed when it was made.
        let _ = self.kinds.list(self.game.child_kinds());
        self.world.set_tick(tick);
        (self.shared, self.parts.limit) = (shared, self.world.part_capacity());
    }

    /// Fails, and names the type, unless all the game's own data in a saved match can be read.
    pub(crate) fn check_readable(saved: Reader<'_>) -> Result<(), WorldError> {
        let unreadable =
            |name| move |_| InvalidValue::new(name, "readable from its own bytes in postcard");
        let mut saved = Saved::read(saved)?;
        saved.shared.clone().take_last::<G::Shared>().map_err(unreadable("shared data"))?;
        while !saved.kinds.is_empty() {
            let (_, kind) = Saved::next_kind(&mut saved.kinds)?;
            Kinds::<G::Kind>::decode(kind, drop).map_err(unreadable("kind"))?;
        }
        while !saved.actors.is_empty() {
            let actor = SavedActor::read(&mut saved.actors)?;
            actor.input::<G::Input>().map_err(unreadable("input"))?;
            actor.state.take_last::<G::State>().map_err(unreadable("state"))?;
        }
        Ok(())
    }

    fn fill(&mut self, mut saved: Saved<'_>) -> Result<(), WorldError> {
        self.world.restore_from(saved.world.clone())?;
        self.parts.limit = saved.part_limit;
        self.shared = saved.shared.clone().take_last()?;
        while !saved.kinds.is_empty() {
            let (slot, kind) = Saved::next_kind(&mut saved.kinds)?;
            self.put_kind(slot as usize, kind)?;
        }
        for index in 0..self.world.len() {
            let actor = SavedActor::read(&mut saved.actors)?;
            let last_input = actor.input()?;
            actor.state.require(actor.id == self.world.body_at(index).id())?;
            self.adopt(index, actor.to_actor()?)?;
            let tick = self.world.tick();
            self.actor_mut(index).last_input =
                last_input.map(|(age, input)| LastInput { input, tick: tick - age.into() });
        }
        Ok(saved.actors.finish()?)
    }

    /// Puts a kind in the slot that it had where it was saved.
    pub(crate) fn put_kind(&mut self, slot: usize, bytes: Reader<'_>) -> Result<(), WorldError> {
        self.check_kind_slot(slot)?;
        let is_put = self.kinds.put_encoded(slot, bytes)?;
        Ok(InvalidValue::require(is_put, "a new kind's slot", "unused")?)
    }

    pub(crate) fn check_kind_slot(&self, slot: usize) -> Result<(), InvalidValue> {
        let rule = "at least that of the server that recorded or saved";
        InvalidValue::require(slot < self.kinds.capacity(), "the capacity for kinds", rule)
    }

    fn diff_life(&self, index: usize, life: &Life, report: &mut impl FnMut(Difference)) {
        if self.actor(index).life != *life {
            report(Difference::new(Some(self.world.body_at(index).id()), "lifetime or quota"));
        }
    }

    /// Reports how the body at `index` differs from one with this `physics`, `life` and encoded `state`.
    pub(crate) fn diff_body(
        &self,
        index: usize,
        (physics, life, state): (&BodyState, &Life, &[u8]),
        mut report: impl FnMut(Difference),
    ) {
        let difference = Difference::new(Some(self.world.body_at(index).id()), "state");
        let ours = &self.actor(index).state;
        compare::<_, MAX_STATE_LEN>(ours, &Reader::new(state), difference, &mut report);
        self.diff_life(index, life, &mut report);
        self.world.diff_state(index, physics, report);
    }

    /// Reports how the game's own data, and then the world, differ from a saved match. The game's
    /// come first because they are the likelier cause.
    pub(crate) fn diff(
        &self,
        saved: Reader<'_>,
        mut report: impl FnMut(Difference),
    ) -> Result<(), FormatError> {
        let mut saved = Saved::read(saved)?;
        let shared = Difference::new(None, "shared");
        compare::<_, MAX_SHARED_LEN>(&self.shared, &saved.shared, shared, &mut report);
        while !saved.actors.is_empty() {
            let theirs = SavedActor::read(&mut saved.actors)?;
            let Some(index) = self.world.index_of(theirs.id) else { continue };
            let state = Difference::new(Some(theirs.id), "state");
            compare::<_, MAX_STATE_LEN>(
                &self.actor(index).state,
                &theirs.state,
                state,
                &mut report,
            );
            self.diff_life(index, &theirs.life, &mut report);
        }
        self.world.diff_from(saved.world, report)
    }
}

/// Reports `difference`, with its member, unless `theirs` is the encoding of `ours`.
fn compare<T: Serialize + DeserializeOwned, const LIMIT: usize>(
    ours: &T,
    theirs: &Reader<'_>,
    difference: Difference,
    report: &mut impl FnMut(Difference),
) {
    let mut buffer = [0; LIMIT];
    let ours = &*postcard::to_slice(ours, &mut buffer).unwrap_or_default();
    if ours != theirs.rest() {
        report(Difference { member: first_unequal_member::<T>(ours, theirs.rest()), ..difference });
    }
}
