//! The game's half of a body.

use super::{Game, Life, Room};
use crate::Tick;
use crate::world::BodyId;

/// The last input that a body was given, and the tick that it was for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LastInput<Input> {
    pub(crate) input: Input,
    pub(crate) tick: Tick,
}

impl<Input: Copy + Default> LastInput<Input> {
    /// The input's age at `tick`, until it is too old to guess from.
    pub(crate) fn age_at(&self, tick: Tick) -> Option<u8> {
        u8::try_from(tick.since(self.tick)).ok()
    }

    /// As the other players know it.
    pub(crate) fn concealed(self, game: &impl Game<Input = Input>) -> Self {
        Self { input: game.conceal_input(self.input), ..self }
    }

    /// The input that acts on `tick`. Client and server agree because both ask this.
    pub(crate) fn input_at(
        last_input: Option<Self>,
        game: &impl Game<Input = Input>,
        tick: Tick,
    ) -> Input {
        match last_input.and_then(|last_input| Some((last_input.input, last_input.age_at(tick)?))) {
            Some((input, 0)) => input,
            Some((input, age)) => game.guess(input, age.into()),
            None => Input::default(),
        }
    }
}

pub(crate) struct Actor<G: Game> {
    /// A slot of [`Kinds`](super::Kinds).
    pub(crate) kind: usize,
    pub(crate) state: G::State,
    /// The state from which the body was last defined. Between ticks it equals `state`.
    pub(super) defined: G::State,
    /// What [`Game::conceal`] leaves of `defined`, if that is not all of it.
    pub(super) public: Option<G::State>,
    /// `public` would give another body than `defined` does.
    pub(super) has_secret_shape: bool,
    /// How many part slots that other body takes, or zero.
    pub(crate) public_parts: u16,
    pub(crate) last_input: Option<LastInput<G::Input>>,
    pub(crate) life: Life,
    /// Its share of the [`PartBudget`](super::parts::PartBudget). A body that rules spawned has none.
    pub(crate) claim: usize,
    /// Its nearest living ancestor, for as long as a reservation of theirs covers it. No rule reads this, and no
    /// client is told it.
    pub(crate) sponsor: Option<BodyId>,
    /// The slots that are reserved for it and its descendants, unless it has a sponsor or is on a client.
    pub(crate) reserved: Room,
    /// The last body whose rules pushed it in the last tick. No rule reads this.
    pub(crate) pushed_by: Option<BodyId>,
}

impl<G: Game> Actor<G> {
    /// `kind` is a slot.
    pub(crate) fn new(kind: usize, state: G::State, life: Life) -> Self {
        Self {
            kind,
            defined: state.clone(),
            state,
            public: None,
            has_secret_shape: false,
            public_parts: 0,
            last_input: None,
            life,
            claim: 0,
            sponsor: None,
            reserved: Room::default(),
            pushed_by: None,
        }
    }

    pub(super) fn duplicate(&self) -> Self {
        let (state, defined) = (self.state.clone(), self.defined.clone());
        Self { state, defined, public: self.public.clone(), life: self.life.clone(), ..*self }
    }

    /// As [`duplicate`](Self::duplicate), into the memory that its states already own.
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.state.clone_from(&source.state);
        self.defined.clone_from(&source.defined);
        self.public.clone_from(&source.public);
        self.life.clone_from(&source.life);
        (self.has_secret_shape, self.public_parts) = (source.has_secret_shape, source.public_parts);
        self.last_input = source.last_input;
        (self.kind, self.claim, self.pushed_by) = (source.kind, source.claim, source.pushed_by);
    }

    /// Between ticks, its state as all but its owner know it.
    pub(crate) fn public_state(&self) -> &G::State {
        self.public.as_ref().unwrap_or(&self.state)
    }

    /// Its state as its neighbours' rules see it: concealed, and as it stood when the phase began.
    pub(super) fn state_for_neighbours(&self) -> &G::State {
        self.public.as_ref().unwrap_or(&self.defined)
    }
}
