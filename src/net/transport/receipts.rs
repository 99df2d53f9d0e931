//! Which of the other side's numbered datagrams have come, and the share that never do.

use crate::math::{max, sqrt};

/// The share is a mean over at most this many datagrams.
const LONGEST_MEMORY: u16 = 256;
/// When the link changes, the mean starts again as if from this many.
const SHORTEST_MEMORY: u16 = 16;
/// The link has got better if this many losses were due and none came.
const MISSED_LOSSES: f32 = 14.0;
/// It has got worse if the last 64 datagrams had this many standard deviations more than were due.
const DEVIATIONS: f32 = 4.0;
/// A datagram counts as lost once it has been overtaken by this many more than any that came late.
const LEAST_PATIENCE: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Receipts {
    /// The greatest number so far.
    pub(crate) newest: Option<u32>,
    /// Bit `n` is set if the datagram numbered `newest - n` has not come.
    pub(crate) missing: u64,
    /// How many of the newest have yet to be judged, and how many must wait.
    unjudged: u32,
    patience: u32,
    pub(crate) loss: Loss,
}

/// An estimate of a link's loss that is steady, and still follows a change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loss {
    /// From 0 to 1.
    pub(crate) share: f32,
    samples: u16,
    /// Bit `n` is set if the `n`th last datagram to be judged was lost.
    recent: u64,
    /// How many losses were due since the last.
    missed: f32,
}

impl Loss {
    const NONE: Self = Self { share: 0.0, samples: 2 * SHORTEST_MEMORY, recent: 0, missed: 0.0 };

    fn judge(&mut self, is_lost: bool) {
        self.recent = self.recent << 1 | u64::from(is_lost);
        self.missed = if is_lost { 0.0 } else { self.missed + self.share };
        self.samples = (self.samples + 1).min(LONGEST_MEMORY);
        self.share += (f32::from(u8::from(is_lost)) - self.share) / f32::from(self.samples);

        let (lately, due) = (self.recent.count_ones() as f32, 64.0 * self.share);
        if self.missed > MISSED_LOSSES {
            *self = Self::NONE;
        } else if is_lost && lately > due + DEVIATIONS * sqrt(due * (1.0 - self.share)) + 1.0 {
            let lately = (self.recent as u32).count_ones();
            (self.share, self.samples) = (lately as f32 / 32.0, SHORTEST_MEMORY);
        }
    }

    /// Takes back one loss, since that datagram was only late.
    fn acquit(&mut self, age: u32) {
        self.recent &= !1u64.unbounded_shl(age);
        self.share = max(self.share - 1.0 / f32::from(self.samples), 0.0);
    }

    /// In 255ths.
    pub(crate) fn to_byte(self) -> u8 {
        (self.share * 255.0 + 0.5) as u8
    }
}

impl Receipts {
    pub(crate) const NEW: Self =
        Self { newest: None, missing: 0, unjudged: 0, patience: LEAST_PATIENCE, loss: Loss::NONE };

    /// Returns whether `number` is the newest so far.
    pub(crate) fn record(&mut self, number: u32) -> bool {
        let Some(newest) = self.newest else {
            (self.newest, self.missing) = (Some(number), !1);
            return true;
        };
        let ahead = number.wrapping_sub(newest) as i32;
        if ahead <= 0 {
            self.record_late(ahead.unsigned_abs());
            return false;
        }
        // A longer silence says no more about the link as it is now.
        for _ in 0..ahead.min(u64::BITS as i32) {
            self.missing = self.missing << 1 | 1;
            self.unjudged += 1;
            if self.unjudged > self.patience {
                self.unjudged -= 1;
                self.loss.judge(self.missing >> self.unjudged & 1 == 1);
            }
        }
        (self.newest, self.missing) = (Some(number), self.missing & !1);
        true
    }

    fn record_late(&mut self, age: u32) {
        let bit = 1u64.unbounded_shl(age);
        if self.missing & bit != 0 {
            self.missing &= !bit;
            age.checked_sub(self.unjudged).into_iter().for_each(|age| self.loss.acquit(age));
            self.patience = self.patience.max(age + LEAST_PATIENCE).min(u64::BITS - 1);
        }
    }
}
