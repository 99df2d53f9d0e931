//! Who may have how many of the world's part slots.
//!
//! The world's own pool must never be what refuses a change of state, because its size and its other
//! users differ between a server, a client and a playback. So each body has a claim, and the claims
//! are counted here against a limit that all three share.

use crate::InvalidValue;
use crate::world::WorldError;

pub(super) const MOST_PARTS: &str = "at most `Game::max_parts`, which must count joints and hulls as `BodyBuilder::part_slots` does";

#[derive(Clone, Copy)]
pub(crate) struct PartBudget {
    /// The server's part slots. On a client, less those of the bodies that it does not predict.
    pub(crate) limit: usize,
    /// The sum of all bodies' claims.
    pub(crate) claimed: usize,
    /// What is set aside for the bodies that rules spawn.
    pub(crate) reserved: usize,
}

impl PartBudget {
    pub(super) const fn new(limit: usize) -> Self {
        Self { limit, claimed: 0, reserved: 0 }
    }

    /// The claim of a body that now holds `old` and needs `needed` slots: all that its kind has
    /// `reserved`, or else just what it needs. So the limit cannot refuse a body with a reservation,
    /// once it has been spawned.
    pub(super) fn claim(
        &self,
        old: usize,
        needed: usize,
        reserved: Option<usize>,
    ) -> Result<usize, WorldError> {
        let claim = reserved.unwrap_or(needed);
        InvalidValue::require(needed <= claim, "a body's part slots", MOST_PARTS)?;
        self.check_exchange(old, claim).map(|()| claim)
    }

    /// Fails unless there is room for `new` slots in place of `old` ones that are claimed or reserved.
    pub(super) fn check_exchange(&self, old: usize, new: usize) -> Result<(), WorldError> {
        let total =
            self.claimed.saturating_add(self.reserved).saturating_sub(old).saturating_add(new);
        if new > old && total > self.limit {
            return Err(WorldError::PartsFull { needed: total, capacity: self.limit });
        }
        Ok(())
    }

    pub(super) const fn exchange(&mut self, old: usize, new: usize) {
        self.claimed = self.claimed - old + new;
    }
}
