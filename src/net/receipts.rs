//! Which of the other side's numbered datagrams have come.

/// The weight of one datagram in the running share of losses.
const GAIN: f32 = 1.0 / 128.0;
/// A datagram counts as lost once this many later ones have been sent, and one of them has come.
const PATIENCE: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Receipts {
    /// The greatest number so far.
    pub(super) newest: Option<u32>,
    /// Bit `n` is set if the datagram numbered `newest - n` has not come.
    pub(super) missing: u32,
    /// The recent share of datagrams that never came.
    pub(super) loss: f32,
}

impl Receipts {
    pub(super) const NEW: Self = Self { newest: None, missing: 0, loss: 0.0 };

    pub(super) fn record(&mut self, number: u32) {
        let Some(newest) = self.newest else {
            // Numbers count from zero, and those before this one have not come.
            let earlier = u32::MAX >> (u32::BITS - 1).saturating_sub(number);
            (self.newest, self.missing) = (Some(number), earlier & !1);
            return;
        };
        let ahead = number.wrapping_sub(newest) as i32;
        // A longer silence says no more about the link as it is now.
        for _ in 0..ahead.min(u32::BITS as i32) {
            self.missing = self.missing << 1 | 1;
            self.loss += GAIN * ((self.missing >> PATIENCE & 1) as f32 - self.loss);
        }
        self.newest = Some(if ahead > 0 { number } else { newest });
        self.missing &= !1u32.unbounded_shl(ahead.min(0).unsigned_abs());
    }
}
