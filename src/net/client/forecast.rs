//! What a client expects another body's inputs to be.

use crate::Tick;
use crate::game::{Game, LastInput};
use crate::net::replication::inputs::FORECAST_TICKS;

#[derive(Clone, Copy)]
pub(super) struct Forecast<Input> {
    /// The last input that the server has used.
    last_input: Option<LastInput<Input>>,
    /// Those that it holds for the ticks from `start` on.
    start: Tick,
    pub(super) held: [Option<Input>; FORECAST_TICKS],
}

impl<Input: Copy + Default + PartialEq> Forecast<Input> {
    /// This one, once the confirmed world stands at `start` and the body has this `last_input` there.
    pub(super) fn advanced(&self, start: Tick, last_input: Option<LastInput<Input>>) -> Self {
        let passed = start.since(self.start) as usize;
        let held = core::array::from_fn(|ahead| *self.held.get(ahead.checked_add(passed)?)?);
        Self { last_input, start, held }
    }

    /// The input that was given in the tick before `start`, and each that is held.
    pub(super) fn before(&self, ahead: usize) -> Option<Input> {
        let used = self
            .last_input
            .filter(|last_input| last_input.tick == self.start - 1)
            .map(|last_input| last_input.input);
        ahead.checked_sub(1).map_or(used, |earlier| self.held[earlier])
    }

    /// The last input that is known at `tick`, from which the game guesses.
    pub(super) fn feed_at(&self, tick: Tick) -> Option<LastInput<Input>> {
        let count = (tick + 1).since(self.start).clamp(0, FORECAST_TICKS as i32) as usize;
        let mut held = self.held[..count].iter().enumerate().rev();
        held.find_map(|(ahead, input)| {
            Some(LastInput { input: (*input)?, tick: self.start + ahead as u32 })
        })
        .or(self.last_input)
    }

    /// Whether it gives the same inputs as `other` for these many ticks from its own start.
    pub(super) fn agrees_with(
        &self,
        other: &Self,
        ticks: u32,
        game: &impl Game<Input = Input>,
    ) -> bool {
        let is_blank = |it: &Self| it.last_input.is_none() && it.held.iter().all(Option::is_none);
        let input = |it: &Self, tick| LastInput::input_at(it.feed_at(tick), game, tick);
        let mut ticks = (0..ticks).map(|ahead| self.start + ahead);
        (is_blank(self) && is_blank(other)) || ticks.all(|at| input(self, at) == input(other, at))
    }
}

impl<Input: Copy> Forecast<Input> {
    pub(super) const NONE: Self =
        Self { last_input: None, start: Tick(0), held: [None; FORECAST_TICKS] };
}
