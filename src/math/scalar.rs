//! Scalar functions. libm is plain Rust arithmetic, so its results do not depend on the platform.

/// The square root, correctly rounded. NaN for a negative `x`.
#[inline]
pub fn sqrt(x: f32) -> f32 {
    #[cfg(feature = "std")]
    return x.sqrt();
    #[cfg(not(feature = "std"))]
    return libm::sqrtf(x);
}

/// The lesser value, or `b` if they are equal or unordered. `f32::min` may return either zero.
#[inline]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The greater value, or `b` if they are equal or unordered. `f32::max` may return either zero.
#[inline]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// `x` limited to `low..=high`. NaN becomes `low`, and `high` wins if the limits cross.
#[inline]
pub fn clamp(x: f32, low: f32, high: f32) -> f32 {
    min(max(x, low), high)
}

/// The value that is `fraction` of the way from `from` to `to`.
#[inline]
pub fn lerp(from: f32, to: f32, fraction: f32) -> f32 {
    from + (to - from) * fraction
}

/// The sine of an angle in radians.
#[inline]
pub fn sin(angle: f32) -> f32 {
    libm::sinf(angle)
}

/// The cosine of an angle in radians.
#[inline]
pub fn cos(angle: f32) -> f32 {
    libm::cosf(angle)
}

/// The sine and cosine of an angle in radians.
#[inline]
pub fn sin_cos(angle: f32) -> (f32, f32) {
    libm::sincosf(angle)
}

/// The tangent of an angle in radians.
#[inline]
pub fn tan(angle: f32) -> f32 {
    libm::tanf(angle)
}

/// The arcsine in radians. `x` is first limited to `-1..=1`, so rounding cannot cause a NaN.
#[inline]
pub fn asin(x: f32) -> f32 {
    libm::asinf(clamp(x, -1.0, 1.0))
}

/// The arccosine in radians. `x` is first limited to `-1..=1`, so rounding cannot cause a NaN.
#[inline]
pub fn acos(x: f32) -> f32 {
    libm::acosf(clamp(x, -1.0, 1.0))
}

/// The angle of the point `(x, y)` from the x axis, in radians from -π to π.
#[inline]
pub fn atan2(y: f32, x: f32) -> f32 {
    libm::atan2f(y, x)
}

/// e to the power `x`.
#[inline]
pub fn exp(x: f32) -> f32 {
    libm::expf(x)
}

/// The natural logarithm.
#[inline]
pub fn ln(x: f32) -> f32 {
    libm::logf(x)
}

/// `base` to the power `exponent`.
#[inline]
pub fn powf(base: f32, exponent: f32) -> f32 {
    libm::powf(base, exponent)
}

/// The greatest whole number that is at most `x`.
#[inline]
pub fn floor(x: f32) -> f32 {
    libm::floorf(x)
}

/// The least whole number that is at least `x`.
#[inline]
pub fn ceil(x: f32) -> f32 {
    libm::ceilf(x)
}

/// The nearest whole number, with halves going away from zero.
#[inline]
pub fn round(x: f32) -> f32 {
    libm::roundf(x)
}
