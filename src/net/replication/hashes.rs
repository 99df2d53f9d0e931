//! The check that a client's confirmed world has stepped as the server did.
//!
//! A frame has a byte for each of up to 16 groups of bodies. A byte misses one fault in 256, but a body
//! that has gone wrong stays wrong, so the next frame finds it. The groups differ from frame to frame, which
//! soon tells a wrong body from those that shared its byte.

use crate::Tick;
use crate::math::Digest;

const GROUPS: usize = 16;

pub(crate) struct Hashes {
    sums: [u8; GROUPS],
    count: usize,
    stride: usize,
}

impl Hashes {
    /// Of the bodies that have been stepped to `tick`, in id order.
    pub(crate) fn new(tick: Tick, fingerprints: impl Iterator<Item = u64>) -> Self {
        let stride = (Digest::new().write_u32(tick.0).finish() % GROUPS as u64) as usize;
        let mut hashes = Self { sums: [0; GROUPS], count: 0, stride };
        for fingerprint in fingerprints {
            let sum = &mut hashes.sums[hashes.group_of(hashes.count)];
            (*sum, hashes.count) = (sum.wrapping_add(fingerprint as u8), hashes.count + 1);
        }
        hashes
    }

    /// Which byte covers the body at `place`.
    pub(crate) const fn group_of(&self, place: usize) -> usize {
        (place + place / GROUPS * self.stride) % GROUPS
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.sums[..self.count.min(GROUPS)]
    }
}
