//! The player's recent inputs, kept to be sent again and to wait out an input delay.

use postcard::ser_flavors::Size;
use serde::Serialize;

use crate::Tick;
use crate::game::MAX_INPUT_LEN;
use crate::net::transport::report::{COMMAND_OVERHEAD, Command, MAX_INPUTS};

/// More than the longest input delay, and than the inputs that can be in time at once.
const LEN: usize = 64;

pub(super) struct Commands<Input> {
    /// In order of their ticks.
    list: heapless::Deque<(Tick, Command<Input>), LEN>,
    /// How many of the newest no report has carried.
    unsent: usize,
    /// How often some have been withdrawn, modulo 256.
    pub(super) rewinds: u8,
}

impl<Input: Copy + Serialize> Commands<Input> {
    pub(super) const NEW: Self = Self { list: heapless::Deque::new(), unsent: 0, rewinds: 0 };

    pub(super) fn push(&mut self, tick: Tick, command: Command<Input>) {
        if self.list.is_full() {
            self.list.pop_front();
        }
        let _ = self.list.push_back((tick, command));
        self.unsent = (self.unsent + 1).min(LEN);
    }

    /// Takes back those from `tick` on.
    pub(super) fn withdraw(&mut self, tick: Tick) {
        while self.newest().is_some_and(|newest| !tick.is_after(newest)) {
            self.list.pop_back();
        }
        (self.unsent, self.rewinds) = (0, self.rewinds.wrapping_add(1));
    }

    pub(super) fn newest(&self) -> Option<Tick> {
        self.list.back().map(|&(tick, _)| tick)
    }

    pub(super) fn has_unsent(&self) -> bool {
        self.unsent > 0
    }

    pub(super) fn input_for(&self, tick: Tick) -> Option<Input> {
        self.list.iter().rev().find(|(other, _)| *other == tick).map(|(_, command)| command.input)
    }

    /// The commands for the next report, newest first, and the tick of the first. They go back to `oldest`
    /// and fit `room` bytes. If the new ones alone do not fit, the oldest of those go first.
    pub(super) fn take_report(
        &mut self,
        oldest: Tick,
        room: usize,
    ) -> (Tick, heapless::Vec<Command<Input>, MAX_INPUTS>) {
        let newest = self.newest().unwrap_or(oldest);
        let run = || {
            self.list.iter().rev().zip(0..).map_while(|(&(tick, command), age)| {
                (tick == newest - age && !oldest.is_after(tick)).then_some(command)
            })
        };
        let len = |command: Command<Input>| {
            postcard::serialize_with_flavor(&command.input, Size::default())
                .unwrap_or(MAX_INPUT_LEN)
        };
        let longest = run().map(len).max().unwrap_or(0);
        let most = (room / (longest + COMMAND_OVERHEAD)).min(MAX_INPUTS);
        self.unsent = self.unsent.min(run().count()).saturating_sub(most);
        (newest - self.unsent as u32, run().skip(self.unsent).take(most).collect())
    }
}
