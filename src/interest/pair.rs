//! What one observer remembers of one entity in range.

use core::time::Duration;

use super::course::Departure;

/// Times count down in microseconds, so no clock can wrap.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub(super) id: u32,
    /// The entity's slot, during an update.
    pub(super) index: u32,
    /// Those with the least keep their room when it runs out.
    pub(super) rank: f32,
    trusted_for: u32,
    lingers_for: u32,
    verdict: Verdict,
    /// What the observer was last told.
    pub(super) is_visible: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    /// Visible by a rule that needs no ray.
    Exempt,
    Clear,
    /// Covered, or not yet tested.
    Covered,
}

pub(super) fn microseconds(time: Duration) -> u32 {
    time.as_micros().try_into().unwrap_or(u32::MAX)
}

impl Pair {
    pub(crate) const UNTESTED: Self = Self {
        id: 0,
        index: 0,
        rank: 0.0,
        trusted_for: 0,
        lingers_for: 0,
        verdict: Verdict::Covered,
        is_visible: false,
    };

    pub(super) fn of(self, id: u32, index: u32, rank: f32) -> Self {
        Self { id, index, rank, ..self }
    }

    pub(super) fn exempt(self) -> Self {
        Self { verdict: Verdict::Exempt, ..self }
    }

    /// This pair `elapsed` microseconds on, when the greater of its ends' departures is this one.
    pub(super) fn aged(self, elapsed: u32, departure: Departure) -> Self {
        if self.verdict == Verdict::Exempt || departure == Departure::Jump {
            return Self { is_visible: self.is_visible, ..Self::UNTESTED };
        }
        // A swerve can only make a hidden entity late. A visible one may wait for its next test.
        let is_void = departure == Departure::Swerve && self.verdict == Verdict::Covered;
        let trusted_for = if is_void { 0 } else { self.trusted_for.saturating_sub(elapsed) };
        Self { trusted_for, lingers_for: self.lingers_for.saturating_sub(elapsed), ..self }
    }

    pub(super) fn is_due(&self) -> bool {
        self.verdict != Verdict::Exempt && self.trusted_for == 0
    }

    pub(super) fn record(&mut self, is_clear: bool, trusted_for: u32, linger: u32) {
        if self.verdict == Verdict::Clear {
            self.lingers_for = linger;
        }
        self.verdict = if is_clear { Verdict::Clear } else { Verdict::Covered };
        self.trusted_for = trusted_for;
    }

    pub(super) fn should_be_visible(&self) -> bool {
        self.verdict != Verdict::Covered || self.lingers_for > 0
    }
}
