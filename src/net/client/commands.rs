//! The player's recent inputs, kept to be sent again and to wait out an input delay.

use crate::Tick;
use crate::net::packet::Command;

/// More than the longest input delay, and than the inputs that can be in time at once.
const LEN: usize = 64;

/// In order of their ticks.
pub(super) struct Commands<Input>(heapless::HistoryBuf<(Tick, Command<Input>), LEN>);

impl<Input: Copy> Commands<Input> {
    pub(super) const NEW: Self = Self(heapless::HistoryBuf::new());

    pub(super) fn push(&mut self, tick: Tick, command: Command<Input>) {
        self.0.write((tick, command));
    }

    pub(super) fn newest(&self) -> Option<Tick> {
        self.0.recent().map(|&(tick, _)| tick)
    }

    pub(super) fn input_for(&self, tick: Tick) -> Option<Input> {
        self.0.iter().find(|(other, _)| *other == tick).map(|(_, command)| command.input)
    }

    /// The commands for an unbroken run of ticks, from the newest back to `oldest` at most.
    pub(super) fn back_to(&self, oldest: Tick) -> impl Iterator<Item = Command<Input>> {
        let newest = self.newest().unwrap_or(oldest);
        self.0.oldest_ordered().rev().zip(0..).map_while(move |(&(tick, command), age)| {
            (tick == newest - age && !oldest.is_after(tick)).then_some(command)
        })
    }
}
