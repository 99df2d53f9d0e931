//! Four floats at a time. Only lane-wise operations are offered: they round as scalars do, whereas
//! sums across lanes depend on the CPU.

use core::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use glam::{BVec4, BVec4A, Vec4, Vec4Swizzles};

use super::Vec3;

/// State smaller than this becomes zero every tick. Otherwise damping leads to denormal numbers
/// (squares underflow first), where hosts that set flush-to-zero get other bits.
pub(super) const NEGLIGIBLE: f32 = 1e-9;

/// Aligned on every target, where glam's vector is not, so that layouts are the same everywhere.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Lanes(Vec4);

/// One truth value per lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mask(BVec4A);

/// What glam's `Vec4` compares to and selects by. Which type that is depends on its feature
/// `scalar-math`, which any crate in the build may turn on.
trait GlamMask {
    fn to_mask(self) -> Mask;
    fn from_mask(mask: Mask) -> Self;
}

impl GlamMask for BVec4A {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn to_mask(self) -> Mask {
        Mask(self)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn from_mask(mask: Mask) -> Self {
        mask.0
    }
}

impl GlamMask for BVec4 {
    #[inline]
    fn to_mask(self) -> Mask {
        Mask(BVec4A::from_array(self.into()))
    }

    #[inline]
    fn from_mask(mask: Mask) -> Self {
        Self::from_array(mask.0.into())
    }
}

/// Four vectors, one per lane.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vec3x4 {
    pub(crate) x: Lanes,
    pub(crate) y: Lanes,
    pub(crate) z: Lanes,
}

impl Lanes {
    pub(crate) const ZERO: Self = Self::splat(0.0);

    #[inline]
    pub(crate) const fn new(values: [f32; 4]) -> Self {
        Self(Vec4::from_array(values))
    }

    #[inline]
    pub(crate) const fn splat(value: f32) -> Self {
        Self(Vec4::splat(value))
    }

    #[inline]
    pub(crate) fn to_array(self) -> [f32; 4] {
        self.0.to_array()
    }

    #[inline]
    pub(crate) fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline]
    pub(crate) fn le(self, other: Self) -> Mask {
        self.0.cmple(other.0).to_mask()
    }

    #[inline]
    pub(crate) fn lt(self, other: Self) -> Mask {
        self.0.cmplt(other.0).to_mask()
    }

    /// A square root is exactly rounded, so both ways give the same bits.
    #[inline]
    pub(crate) fn sqrt(self) -> Self {
        #[cfg(target_feature = "sse2")]
        return bytemuck::must_cast(safe_arch::sqrt_m128(bytemuck::must_cast(self)));
        #[cfg(not(target_feature = "sse2"))]
        Self::new(self.to_array().map(super::sqrt))
    }

    /// One lane's value in all four.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn spread<const LANE: usize>(self) -> Self {
        Self::splat(self.to_array()[LANE])
    }

    /// The sum of the lanes, in an order that is the same on every CPU.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn sum(self) -> f32 {
        let [a, b, _, _] = (self.0 + self.0.zwxy()).to_array();
        a + b
    }

    /// The lanes moved down by one, and the first moved to the last.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn rotated(self) -> Self {
        Self(self.0.yzwx())
    }

    /// Exchanges rows and columns, which turns four records into one record of lanes, and back.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[allow(clippy::disallowed_types, reason = "a transpose does no arithmetic")]
    pub(crate) fn transpose(rows: [Self; 4]) -> [Self; 4] {
        let [a, b, c, d] = rows;
        let columns = glam::Mat4::from_cols(a.0, b.0, c.0, d.0).transpose();
        [Self(columns.x_axis), Self(columns.y_axis), Self(columns.z_axis), Self(columns.w_axis)]
    }

    /// As [`super::min`], for numbers. glam specifies which of two zeros it gives, but not NaN.
    #[inline]
    #[allow(clippy::disallowed_methods, reason = "its choice of zero is pinned by a test")]
    pub(crate) fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// As [`super::max`], for numbers.
    #[inline]
    #[allow(clippy::disallowed_methods, reason = "its choice of zero is pinned by a test")]
    pub(crate) fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    /// The nearest values from 0 to 1. NaN becomes 0.
    #[inline]
    pub(crate) fn saturated(self) -> Self {
        Self(Vec4::select(self.0.cmpgt(Vec4::ZERO), self.0, Vec4::ZERO)).min(Self::splat(1.0))
    }

    /// The first three lanes moved down by one, cyclically. The last lane copies the first.
    #[inline]
    pub(crate) fn cycled(self) -> Self {
        Self(self.0.yzxy())
    }

    /// These, but for the last lane, which is `other`'s.
    #[inline]
    pub(crate) fn with_last_of(self, other: Self) -> Self {
        Mask(BVec4A::new(true, true, true, false)).select(self, other)
    }

    #[inline]
    pub(super) fn flushed(self) -> Self {
        Self(Vec4::select(self.0.abs().cmplt(Vec4::splat(NEGLIGIBLE)), Vec4::ZERO, self.0))
    }
}

/// The places of the bits that are set, lowest first.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn set_bits(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut bits = bits.into();
    core::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

impl Mask {
    /// `if_true` in the true lanes, and `if_false` in the others.
    #[inline]
    pub(crate) fn select(self, if_true: Lanes, if_false: Lanes) -> Lanes {
        Lanes(Vec4::select(GlamMask::from_mask(self), if_true.0, if_false.0))
    }

    /// A bit for each lane, with the first lane's lowest.
    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.0.bitmask()
    }

    #[inline]
    pub(crate) fn any(self) -> bool {
        self.0.any()
    }

    /// The indices of the true lanes.
    #[inline]
    pub(crate) fn lanes(self) -> impl Iterator<Item = usize> {
        set_bits(self.0.bitmask()).map(|lane| lane % 4)
    }

    #[inline]
    pub(crate) fn test(self, lane: usize) -> bool {
        self.0.bitmask() >> lane & 1 != 0
    }

    /// Whether all lanes but the last are true.
    #[inline]
    pub(crate) fn first_three(self) -> bool {
        self.0.bitmask() & 0b111 == 0b111
    }

    #[inline]
    pub(crate) fn all(self) -> bool {
        self.0.all()
    }
}

impl Vec3x4 {
    #[inline]
    pub(crate) const fn splat(vector: Vec3) -> Self {
        Self { x: Lanes::splat(vector.x), y: Lanes::splat(vector.y), z: Lanes::splat(vector.z) }
    }

    #[inline]
    pub(crate) fn new(vectors: [Vec3; 4]) -> Self {
        Self {
            x: Lanes::new(vectors.map(|vector| vector.x)),
            y: Lanes::new(vectors.map(|vector| vector.y)),
            z: Lanes::new(vectors.map(|vector| vector.z)),
        }
    }

    /// Four copies of the vector that is in the first three lanes.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn spread(vector: Lanes) -> Self {
        Self { x: vector.spread::<0>(), y: vector.spread::<1>(), z: vector.spread::<2>() }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.to_array()[lane], self.y.to_array()[lane], self.z.to_array()[lane])
    }

    #[inline]
    pub(crate) fn dot(&self, other: &Self) -> Lanes {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub(crate) fn cross(&self, other: &Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// As [`Vec3::perpendiculars`], with the same bits.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn perpendiculars(&self) -> (Self, Self) {
        let (Self { x, y, z }, one) = (*self, Lanes::splat(1.0));
        let (pole, scale) = (z.lt(Lanes::ZERO).select(-one, one), one / (one + z.abs()));
        let shear = -x * y * scale;
        let first = Self { x: one - x * x * scale, y: shear, z: -pole * x };
        (first, Self { x: shear, y: one - y * y * scale, z: -pole * y } * pole)
    }

    /// As [`Lanes::rotated`].
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn rotated(&self) -> Self {
        Self { x: self.x.rotated(), y: self.y.rotated(), z: self.z.rotated() }
    }

    /// As [`Lanes::cycled`].
    #[inline]
    pub(crate) fn cycled(&self) -> Self {
        Self { x: self.x.cycled(), y: self.y.cycled(), z: self.z.cycled() }
    }

    /// As [`Lanes::max`].
    #[inline]
    pub(crate) fn max(&self, other: &Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }
}

impl Add for Vec3x4 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vec3x4 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Neg for Vec3x4 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl Mul<Lanes> for Vec3x4 {
    type Output = Self;

    #[inline]
    fn mul(self, scale: Lanes) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

impl Div<Lanes> for Vec3x4 {
    type Output = Self;

    #[inline]
    fn div(self, divisor: Lanes) -> Self {
        Self { x: self.x / divisor, y: self.y / divisor, z: self.z / divisor }
    }
}

impl Vec3 {
    /// The components in the first three lanes, and zero in the last.
    #[inline]
    pub(crate) const fn lanes(self) -> Lanes {
        Lanes::new([self.x, self.y, self.z, 0.0])
    }

    /// This vector with its [`NEGLIGIBLE`] components set to positive zero.
    #[inline]
    pub(crate) fn flushed(self) -> Self {
        self.aligned().flushed().packed()
    }

    /// [`Self::flushed`] for a `const fn`. It is slower.
    pub(crate) const fn const_flushed(self) -> Self {
        const fn flushed(value: f32) -> f32 {
            if value.abs() < NEGLIGIBLE { 0.0 } else { value }
        }
        Self::new(flushed(self.x), flushed(self.y), flushed(self.z))
    }
}

macro_rules! lane_wise {
    ($type:ident: $($trait:ident::$method:ident),*) => {$(
        impl $trait for $type {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

lane_wise!(Lanes: Add::add, Sub::sub, Mul::mul, Div::div);
lane_wise!(Mask: BitAnd::bitand, BitOr::bitor);

impl Neg for Lanes {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl AddAssign for Lanes {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Lanes {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
