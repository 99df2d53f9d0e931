//! A hash for comparing states.

use postcard::ser_flavors::Flavor;
use serde::Serialize;

use super::random::{GOLDEN_STEP, mix};
use super::{Position, Quat, Vec3};
use crate::InvalidValue;

/// A 64-bit hash that is the same on every platform. It detects divergence, not forgery.
///
/// ```
/// use backspin::math::Digest;
///
/// let of = |speed: f32| Digest::new().write_u64(7).write_f32(speed).finish();
/// assert_ne!(of(1.0), of(1.0 + f32::EPSILON));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Digest {
    state: u64,
}

/// Stands for some encoded bytes, to tell later whether they have changed.
pub(crate) fn hash(bytes: &[u8]) -> u64 {
    Digest::new().write_bytes(bytes).finish()
}

impl Digest {
    /// The digest of nothing.
    pub const fn new() -> Self {
        Self { state: 0 }
    }

    /// Adds a number.
    #[inline]
    pub fn write_u64(&mut self, value: u64) -> &mut Self {
        self.state = mix(self.state.wrapping_add(GOLDEN_STEP) ^ value);
        self
    }

    /// Adds a number.
    #[inline]
    pub(crate) fn write_u32(&mut self, value: u32) -> &mut Self {
        self.write_u64(value as u64)
    }

    /// Adds a float's bits. All NaNs count as one, because their bits differ between CPUs.
    #[inline]
    pub fn write_f32(&mut self, value: f32) -> &mut Self {
        self.write_u32(if value.is_nan() { u32::MAX } else { value.to_bits() })
    }

    /// Adds a vector.
    #[inline]
    pub(crate) fn write_vec3(&mut self, value: Vec3) -> &mut Self {
        self.write_f32(value.x).write_f32(value.y).write_f32(value.z)
    }

    /// Adds a position. All NaNs count as one.
    #[inline]
    pub(crate) fn write_position(&mut self, value: Position) -> &mut Self {
        for coordinate in value.to_array() {
            self.write_u64(if coordinate.is_nan() { u64::MAX } else { coordinate.to_bits() });
        }
        self
    }

    /// Adds a rotation.
    #[inline]
    pub(crate) fn write_quat(&mut self, value: Quat) -> &mut Self {
        self.write_vec3(Vec3::new(value.x, value.y, value.z)).write_f32(value.w)
    }

    /// Adds a run of bytes and its length, so that where one run ends matters.
    pub fn write_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_le_bytes(word));
        }
        self.write_u64(bytes.len() as u64)
    }

    /// Adds any value that serde can serialise, such as a controller's state or a game's own.
    /// Unlike `Hash`, it is the same on every platform, unless it holds a NaN or a hash map.
    ///
    /// ```
    /// use backspin::{control::BallState, math::Digest};
    ///
    /// let of = |score: u8| Digest::new().write(&([BallState::default(); 2], score)).cloned();
    /// assert_ne!(of(0)?, of(1)?);
    /// # Ok::<(), backspin::InvalidValue>(())
    /// ```
    ///
    /// # Errors
    /// If its `Serialize` fails, or gives a sequence or map without a length.
    pub fn write(&mut self, value: &(impl Serialize + ?Sized)) -> Result<&mut Self, InvalidValue> {
        *self = postcard::serialize_with_flavor(value, ByteSink(self.clone()))
            .map_err(|_| InvalidValue::new("a digested value", "one that postcard can encode"))?;
        Ok(self)
    }

    /// The hash of everything added so far.
    pub fn finish(&self) -> u64 {
        self.state
    }
}

/// Hashes an encoding as it is made, so that no buffer limits its length.
struct ByteSink(Digest);

impl Flavor for ByteSink {
    type Output = Digest;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.write_u32(byte.into());
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Digest> {
        Ok(self.0)
    }
}
