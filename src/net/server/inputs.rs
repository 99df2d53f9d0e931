//! One peer's inputs, waiting for their ticks.

use crate::Tick;

/// How far ahead of the server an input may be: a client's greatest lead, and the ticks that a slow
/// frame of the server has yet to make up. A power of two, so that it divides the range of a tick.
const TICKS_AHEAD: usize = 128;

/// It holds one input for each tick, and the server takes one each tick. So sending more, or
/// sooner, gains a client nothing.
pub(super) struct InputBuffer<Input> {
    slots: [Option<Input>; TICKS_AHEAD],
}

impl<Input: Copy> InputBuffer<Input> {
    pub(super) const NEW: Self = Self { slots: [None; TICKS_AHEAD] };

    /// Keeps the first input that comes for `tick`, unless it is late or too early. `next` is the
    /// next tick to be taken.
    pub(super) fn offer(&mut self, next: Tick, tick: Tick, input: Input) {
        if (0..TICKS_AHEAD as i32).contains(&tick.since(next)) {
            self.slot(tick).get_or_insert(input);
        }
    }

    /// Call it for every tick, in order.
    pub(super) fn take(&mut self, tick: Tick) -> Option<Input> {
        self.slot(tick).take()
    }

    fn slot(&mut self, tick: Tick) -> &mut Option<Input> {
        &mut self.slots[(tick.0 % TICKS_AHEAD as u32) as usize]
    }
}
