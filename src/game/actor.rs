//! The game's half of a body.

use super::Game;
use crate::Tick;
use crate::world::BodyId;

/// The last input that a body was given, and the tick that it was for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Feed<Input> {
    pub(crate) input: Input,
    pub(crate) tick: Tick,
}

impl<Input: Copy + Default> Feed<Input> {
    /// The input's age at `tick`, until it is too old to guess from.
    pub(crate) fn age_at(&self, tick: Tick) -> Option<u8> {
        u8::try_from(tick.since(self.tick)).ok()
    }

    /// The input that acts on `tick`. Client and server agree because both ask this.
    pub(crate) fn input_at(
        feed: Option<Self>,
        game: &impl Game<Input = Input>,
        tick: Tick,
    ) -> Input {
        match feed.and_then(|feed| Some((feed.input, feed.age_at(tick)?))) {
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
    pub(crate) feed: Option<Feed<G::Input>>,
    /// Its share of the [`PartBudget`](super::parts::PartBudget).
    pub(crate) claim: usize,
    /// The last body whose rules pushed it in the last tick. No rule reads this.
    pub(crate) pushed_by: Option<BodyId>,
}
