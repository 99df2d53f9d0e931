//! The world's axes along and about which a body may not move.

use crate::math::{Vec3, Vec3A};

/// The share of its inverse mass that a body keeps along a locked axis, so that every impulse has an answer. What that
/// gives it is then dropped.
const YIELD: f32 = 1e-4;

/// A bit for each axis of rotation, and above those one for each of translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Locks(u8);

impl Locks {
    pub(super) const NONE: Self = Self(0);

    pub(super) fn new(rotation: [bool; 3], translation: [bool; 3]) -> Self {
        Self(rotation.into_iter().chain(translation).rfold(0, |bits, it| bits << 1 | u8::from(it)))
    }

    #[inline]
    pub(super) fn rotation(self) -> [bool; 3] {
        [0, 1, 2].map(|axis| self.0 >> axis & 1 == 1)
    }

    #[inline]
    pub(super) fn translation(self) -> [bool; 3] {
        Self(self.translation_bits()).rotation()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn translation_bits(self) -> u8 {
        self.0 >> 3
    }

    /// The part of a velocity or a displacement that is along the free axes.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn free_part(self, vector: Vec3A) -> Vec3A {
        match self.translation_bits() {
            0 => vector,
            bits => Vec3A::from_lanes(vector.lanes() * shares(bits, 0.0).lanes()),
        }
    }

    /// An inverse mass along each axis, for these [`translation_bits`](Self::translation_bits).
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn along_axes(bits: u8, inverse_mass: f32) -> Vec3A {
        if bits == 0 { Vec3A::splat(inverse_mass) } else { shares(bits, YIELD) * inverse_mass }
    }
}

#[cold]
fn shares(bits: u8, locked: f32) -> Vec3A {
    Vec3::from([0, 1, 2].map(|axis| if bits >> axis & 1 == 1 { locked } else { 1.0 })).aligned()
}
