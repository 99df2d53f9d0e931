//! When a jump button makes a jump.

use serde::{Deserialize, Serialize};

use crate::invalid::Allowed;
use crate::math::round;

/// How long after leaving the ground a body may still jump.
pub(super) const GRACE: Allowed = Allowed(0.0..=1.0, "from 0 to 1 s");

/// Each press jumps once: at once on the ground or just after leaving it, and otherwise on landing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Jump {
    /// The button has stayed down since the last jump.
    pub(super) is_spent: bool,
    /// For how many more ticks it may jump.
    pub(super) ticks_left: u8,
}

impl Jump {
    /// Runs a tick of `dt` seconds, and returns whether to jump in it. A body that stands on
    /// something has the `grace` in seconds that this ground gives.
    pub(super) fn fires(&mut self, is_pressed: bool, grace: Option<f32>, dt: f32) -> bool {
        let renewed = grace.map(|seconds| (round(seconds / dt) as u8).saturating_add(1));
        self.ticks_left = renewed.unwrap_or(self.ticks_left.saturating_sub(1));
        self.is_spent &= is_pressed;
        let fires = is_pressed && !self.is_spent && self.ticks_left > 0;
        if fires {
            *self = Self { is_spent: true, ticks_left: 0 };
        }
        fires
    }
}
