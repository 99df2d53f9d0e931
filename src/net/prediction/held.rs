//! The input of a tick for which none was given in time. Both ends guess it alike.

use crate::Tick;

/// The last input is held for a second divided by this. A player who has gone then lets go.
const HOLDS_PER_SECOND: u16 = 4;

/// The last input that was given, and its tick.
#[derive(Clone, Copy)]
pub(super) struct Held<Input>(pub(super) Option<(Tick, Input)>);

impl<Input: Copy + Default> Held<Input> {
    pub(super) fn input_at(self, tick: Tick, tick_rate: u16) -> Input {
        let ages = 0..=i32::from(tick_rate / HOLDS_PER_SECOND);
        let fresh = self.0.filter(|&(then, _)| ages.contains(&tick.since(then)));
        fresh.map_or_else(Input::default, |(_, input)| input)
    }
}
