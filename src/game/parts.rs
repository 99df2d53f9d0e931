//! Who may have how many of the world's part slots.
//!
//! The world's own pool must never be what refuses a change of state, because its size and its other
//! users differ between a server, a client and a playback. So each body has a claim, and the claims
//! are counted here against a limit that all three share.

use crate::InvalidValue;
use crate::world::WorldError;

#[derive(Clone, Copy)]
pub(crate) struct PartBudget {
    /// The server's part slots. On a client, less those of the bodies that it does not predict.
    pub(crate) limit: usize,
    /// The sum of all bodies' claims.
    pub(crate) claimed: usize,
}

impl PartBudget {
    pub(super) const fn new(limit: usize) -> Self {
        Self { limit, claimed: 0 }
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
        InvalidValue::require(needed <= claim, "parts and legs", "at most `Game::max_parts`")?;
        let total = (self.claimed - old).saturating_add(claim);
        if claim > old && total > self.limit {
            return Err(WorldError::PartsFull { needed: total, capacity: self.limit });
        }
        Ok(claim)
    }

    pub(super) const fn exchange(&mut self, old: usize, new: usize) {
        self.claimed = self.claimed - old + new;
    }
}
