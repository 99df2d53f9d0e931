//! A wrench in three SIMD registers, for the simplex's inner loop.

use core::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable, must_cast};

use super::wrench::{ROWS, Wrench, max};
use crate::math::Pair;

/// Six numbers, or six masks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Packed(pub(super) [Pair; 3]);

/// For each row, the mask that is set there alone.
pub(super) static ROW_MASKS: [Packed; ROWS] = {
    let (mut masks, mut row) = ([[0; ROWS]; ROWS], 0);
    while row < ROWS {
        masks[row][row] = u64::MAX;
        row += 1;
    }
    must_cast(masks)
};

impl Packed {
    pub(super) const ZERO: Self = Self([Pair::ZERO; 3]);

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn new(wrench: Wrench) -> Self {
        must_cast(wrench)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn splat(value: f64) -> Self {
        Self([Pair::splat(value); 3])
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn rows(&self) -> &Wrench {
        bytemuck::must_cast_ref(self)
    }

    /// Each row in both lanes of a pair.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn spread(self) -> [Pair; ROWS] {
        let [a, b, c] = self.0;
        [a.firsts(a), a.seconds(a), b.firsts(b), b.seconds(b), c.firsts(c), c.seconds(c)]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn zip(self, other: Self, combine: impl Fn(Pair, Pair) -> Pair) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([combine(a, x), combine(b, y), combine(c, z)])
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn scaled(self, scale: Pair) -> Self {
        self * Self([scale; 3])
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn abs(self) -> Self {
        self.zip(self, |it, _| it.abs())
    }

    /// This where `mask` is set, and zero elsewhere.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn masked(self, mask: Self) -> Self {
        self.zip(mask, |it, mask| it & mask)
    }

    /// This where `mask` is clear, and `value` elsewhere.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn with(self, mask: Self, value: f64) -> Self {
        self.zip(mask, |it, mask| mask.select(Pair::splat(value), it))
    }

    /// The sum of the even rows, and that of the odd ones.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn halves(self) -> Pair {
        self.0[0] + self.0[1] + self.0[2]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn sum(self) -> f64 {
        self.halves().sum()
    }

    /// The row of the greatest value, unless none is positive. Each value's lowest bits are replaced
    /// by its row, so that one maximum finds both without a branch.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn greatest(self) -> Option<usize> {
        const ROW_BITS: u64 = 7;
        let rows: Self = must_cast([0u64, 1, 2, 3, 4, 5]);
        let [a, b, c] = self.zip(rows, |it, row| Pair::from_bits([ROW_BITS; 2]).clear(it) | row).0;
        let Pair([even, odd]) = a.max(b).max(c);
        let best = max(even, odd);
        (best >= f64::MIN_POSITIVE).then_some(((best.to_bits() & ROW_BITS) as usize).min(ROWS - 1))
    }
}

impl Add for Packed {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add(self, other: Self) -> Self {
        self.zip(other, Pair::add)
    }
}

impl Sub for Packed {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn sub(self, other: Self) -> Self {
        self.zip(other, Pair::sub)
    }
}

impl Mul for Packed {
    type Output = Self;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn mul(self, other: Self) -> Self {
        self.zip(other, Pair::mul)
    }
}
