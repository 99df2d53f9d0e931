//! The player's recent inputs, kept to be sent again and to wait out an input delay.

use core::time::Duration;

use serde::Serialize;

use crate::Tick;
use crate::game::encoded_len;
use crate::net::parts::time::stamp;
use crate::net::transport::report::{COMMAND_OVERHEAD, Command, MAX_INPUTS, Moves};

/// More than the longest input delay, and than the inputs that can be in time at once.
const LEN: usize = 64;
/// With no new input, a client still sends this often: to join, to acknowledge and to keep time.
pub(crate) const IDLE_INTERVAL: Duration = Duration::from_millis(50);
/// An input is repeated until it would land this many ticks late, in case the link is quicker than its mean.
const LATE_REPEATS: u32 = 3;

pub(crate) struct Commands<Input> {
    /// In order of their ticks.
    list: heapless::Deque<(Tick, Command<Input>), LEN>,
    /// How many of the newest no report has carried.
    unsent: usize,
    /// How often some have been withdrawn, modulo 256.
    rewinds: u8,
    /// The number of the next report.
    number: u32,
}

impl<Input: Copy + Serialize> Commands<Input> {
    pub(crate) const NEW: Self =
        Self { list: heapless::Deque::new(), unsent: 0, rewinds: 0, number: 0 };

    pub(crate) fn push(&mut self, tick: Tick, command: Command<Input>) {
        if self.list.is_full() {
            self.list.pop_front();
        }
        let _ = self.list.push_back((tick, command));
        self.unsent = (self.unsent + 1).min(LEN);
    }

    /// Takes back those from `tick` on.
    pub(crate) fn withdraw(&mut self, tick: Tick) {
        while self.newest().is_some_and(|newest| !tick.is_after(newest)) {
            self.list.pop_back();
        }
        (self.unsent, self.rewinds) = (0, self.rewinds.wrapping_add(1));
    }

    pub(crate) fn newest(&self) -> Option<Tick> {
        self.list.back().map(|&(tick, _)| tick)
    }

    pub(crate) fn has_unsent(&self) -> bool {
        self.unsent > 0
    }

    pub(crate) fn input_for(&self, tick: Tick) -> Option<Input> {
        self.list.iter().rev().find(|(other, _)| *other == tick).map(|(_, command)| command.input)
    }

    /// What a report that is sent at `now` carries, if it will land in the tick `landing`. It repeats every input that
    /// could still be in time and fits `room` bytes, so none is ever asked for again. If the new ones alone do not
    /// fit, the oldest of those go first.
    pub(crate) fn take_moves(&mut self, now: Duration, landing: Tick, room: usize) -> Moves<Input> {
        let oldest = landing - LATE_REPEATS;
        let newest = self.newest().unwrap_or(oldest);
        let run = || {
            self.list.iter().rev().zip(0..).map_while(|(&(tick, command), age)| {
                (tick == newest - age && !oldest.is_after(tick)).then_some(command)
            })
        };
        let longest = run().map(|command| encoded_len(&command.input)).max().unwrap_or(0);
        let most = (room / (longest + COMMAND_OVERHEAD)).min(MAX_INPUTS);
        self.unsent = self.unsent.min(run().count()).saturating_sub(most);
        let moves = Moves {
            stamp: stamp(now),
            number: self.number,
            rewinds: self.rewinds,
            newest_input: newest - self.unsent as u32,
            commands: run().skip(self.unsent).take(most).collect(),
        };
        self.number = self.number.wrapping_add(1);
        moves
    }
}
