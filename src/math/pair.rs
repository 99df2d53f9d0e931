//! Two `f64` at a time. Each lane rounds as a scalar does, so both ways of doing it give the same bits.

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable, must_cast};

/// Two numbers, or two masks whose bits are all set or all clear.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Pair(pub(crate) [f64; 2]);

/// Defines a function of two pairs by its SSE2 instruction, and by what that does in each lane.
macro_rules! lane_wise {
    ($(#[$doc:meta])* $vis:vis fn $name:ident = $instruction:ident, |$a:ident, $b:ident| $lane:expr) => {
        $(#[$doc])*
        #[cfg_attr(not(target_os = "none"), inline(always))]
        $vis fn $name(self, other: Self) -> Self {
            #[cfg(target_feature = "sse2")]
            return must_cast(safe_arch::$instruction(must_cast(self), must_cast(other)));
            #[cfg(not(target_feature = "sse2"))]
            {
                let lane = |$a: f64, $b: f64| $lane;
                Self([lane(self.0[0], other.0[0]), lane(self.0[1], other.0[1])])
            }
        }
    };
}

#[cfg(not(target_feature = "sse2"))]
const fn mask(is_set: bool) -> f64 {
    f64::from_bits(if is_set { u64::MAX } else { 0 })
}

impl Pair {
    pub(crate) const ZERO: Self = Self::splat(0.0);

    #[inline]
    pub(crate) const fn splat(value: f64) -> Self {
        Self([value; 2])
    }

    #[inline]
    pub(crate) const fn from_bits(bits: [u64; 2]) -> Self {
        must_cast(bits)
    }

    lane_wise! {
        /// The lesser value, or `other` if they are equal or unordered.
        pub(crate) fn min = min_m128d, |a, b| if a < b { a } else { b }
    }

    lane_wise! {
        /// The greater value, or `other` if they are equal or unordered.
        pub(crate) fn max = max_m128d, |a, b| if a > b { a } else { b }
    }

    lane_wise!(pub(crate) fn lt = cmp_lt_mask_m128d, |a, b| mask(a < b));
    lane_wise!(pub(crate) fn le = cmp_le_mask_m128d, |a, b| mask(a <= b));

    lane_wise! {
        /// The bits of `other` that are clear in this.
        pub(crate) fn clear = bitandnot_m128d, |a, b| f64::from_bits(!a.to_bits() & b.to_bits())
    }

    /// `set` where this mask is set, and `otherwise` elsewhere.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn select(self, set: Self, otherwise: Self) -> Self {
        self & set | self.clear(otherwise)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn abs(self) -> Self {
        Self::splat(-0.0).clear(self)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn sum(self) -> f64 {
        self.0[0] + self.0[1]
    }

    /// The sum of the lanes of this, and that of `other`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn sums(self, other: Self) -> Self {
        self.firsts(other) + self.seconds(other)
    }

    /// The first lane of this, and that of `other`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn firsts(self, other: Self) -> Self {
        #[cfg(target_feature = "sse2")]
        return must_cast(safe_arch::unpack_low_m128d(must_cast(self), must_cast(other)));
        #[cfg(not(target_feature = "sse2"))]
        Self([self.0[0], other.0[0]])
    }

    /// Likewise the second lanes.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn seconds(self, other: Self) -> Self {
        #[cfg(target_feature = "sse2")]
        return must_cast(safe_arch::unpack_high_m128d(must_cast(self), must_cast(other)));
        #[cfg(not(target_feature = "sse2"))]
        Self([self.0[1], other.0[1]])
    }
}

impl Add for Pair {
    type Output = Self;
    lane_wise!(fn add = add_m128d, |a, b| a + b);
}

impl Sub for Pair {
    type Output = Self;
    lane_wise!(fn sub = sub_m128d, |a, b| a - b);
}

impl Mul for Pair {
    type Output = Self;
    lane_wise!(fn mul = mul_m128d, |a, b| a * b);
}

impl Div for Pair {
    type Output = Self;
    lane_wise!(fn div = div_m128d, |a, b| a / b);
}

impl BitAnd for Pair {
    type Output = Self;
    lane_wise!(fn bitand = bitand_m128d, |a, b| f64::from_bits(a.to_bits() & b.to_bits()));
}

impl BitOr for Pair {
    type Output = Self;
    lane_wise!(fn bitor = bitor_m128d, |a, b| f64::from_bits(a.to_bits() | b.to_bits()));
}
