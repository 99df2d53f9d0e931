//! A place in the world.

use core::fmt;
use core::ops::{Add, AddAssign, Sub, SubAssign};

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Vec3;
use super::lanes::NEGLIGIBLE;
use crate::InvalidValue;

/// No coordinate of a position is larger, in metres. That reaches past the Moon, in steps of 60 nm.
const MAX_POSITION: f64 = 4e8;
/// Nor is one of a point in `f32`, such as a level's vertex, which has steps of 6 cm here.
pub(crate) const MAX_COORDINATE: f32 = 1e6;

/// A place in the world, in metres, up to 400,000 km from the origin on each axis.
///
/// It is in `f64`, so that a slow body far from the origin moves as it would near it. Everything
/// else is in `f32`: two positions subtract to a [`Vec3`], and a `Vec3` can be added to one. An
/// argument that is a position also takes a `Vec3`, as the offset from the origin.
///
/// ```
/// use backspin::math::{Position, Vec3};
///
/// let station = Position::new(500_000.0, 0.0, 0.0);
/// let hatch = station + Vec3::X * 0.001;
/// assert!(((hatch - station).x - 0.001).abs() < 1e-9);
/// assert_eq!(hatch.to_vec3(), station.to_vec3()); // `f32` cannot tell them apart.
/// ```
///
/// In postcard it takes the 12 bytes of a `Vec3` if that holds it exactly, and 28 bytes if not. So
/// it also reads what was stored as a `Vec3`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Position {
    /// The first coordinate.
    pub x: f64,
    /// The second coordinate, which is "up" by default.
    pub y: f64,
    /// The third coordinate.
    pub z: f64,
}

impl Position {
    /// The world's origin.
    pub const ORIGIN: Self = Self::new(0.0, 0.0, 0.0);

    /// A position from its coordinates.
    #[inline]
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// The coordinates in order.
    #[inline]
    pub const fn to_array(self) -> [f64; 3] {
        [self.x, self.y, self.z]
    }

    /// The nearest point in `f32`, which is within 0.5 mm on each axis up to 16 km out. To draw
    /// things further out, subtract the camera's position from theirs.
    #[inline]
    pub const fn to_vec3(self) -> Vec3 {
        Vec3::new(self.x as f32, self.y as f32, self.z as f32)
    }

    /// The distance to `other`, in metres.
    #[inline]
    pub fn distance(self, other: impl Into<Self>) -> f32 {
        (self - other.into()).length()
    }

    /// The position that is `fraction` of the way to `to`.
    #[inline]
    #[must_use]
    pub fn lerp(self, to: impl Into<Self>, fraction: f32) -> Self {
        self.zip(to.into(), |from, to| from + (to - from) * f64::from(fraction))
    }

    /// Whether no coordinate is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.is_within(f64::MAX)
    }

    /// This place in coordinates that start at `origin`.
    #[inline]
    pub(crate) fn measured_from(self, origin: Self) -> Self {
        self.zip(origin, f64::sub)
    }

    /// The nearest point in `f32`, and the offset from there to this position. Subtracting one and
    /// then the other from a nearby `f32` point loses no more than subtracting in `f64` would.
    #[inline]
    pub(crate) fn split(self) -> (Vec3, Vec3) {
        let nearest = self.to_vec3();
        (nearest, self - Self::from(nearest))
    }

    /// This position with its [`NEGLIGIBLE`] coordinates set to positive zero.
    #[inline]
    pub(crate) fn flushed(self) -> Self {
        self.map(|value| if value.abs() < f64::from(NEGLIGIBLE) { 0.0 } else { value })
    }

    /// The nearest position that has valid coordinates.
    #[inline]
    pub(crate) fn limited(self) -> Self {
        self.map(|value| if value > -MAX_POSITION { value } else { -MAX_POSITION })
            .map(|value| if value < MAX_POSITION { value } else { MAX_POSITION })
    }

    /// Fails unless the coordinates are valid, for an argument called `name`.
    #[inline]
    pub(crate) fn check(self, name: &'static str) -> Result<(), InvalidValue> {
        InvalidValue::require(self.is_within(MAX_POSITION), name, "finite and within 4e8 m")
    }

    /// This position, once it has passed [`Self::check`].
    #[inline]
    pub(crate) fn checked(self, name: &'static str) -> Result<Self, InvalidValue> {
        self.check(name).map(|()| self)
    }

    /// The nearest point of a grid that has up to 1,024 `steps` to a metre: its *sector*, which is a cube of 2³² steps,
    /// and the steps from the middle of that. All within 2,000 km of the origin is in sector zero.
    #[inline]
    pub(crate) fn to_grid(self, steps: f32) -> ([i8; 3], [i32; 3]) {
        let whole = self.to_array().map(|metres| libm::round(metres * f64::from(steps)) as i64);
        let sector = |steps: i64| (steps.wrapping_sub((steps as i32).into()) >> 32) as i8;
        (whole.map(sector), whole.map(|steps| steps as i32))
    }

    /// The inverse of [`Self::to_grid`].
    #[inline]
    pub(crate) fn from_grid((sector, point): ([i8; 3], [i32; 3]), steps: f32) -> Self {
        let whole = |axis: usize| (i64::from(sector[axis]) << 32) + i64::from(point[axis]);
        Self::from([0, 1, 2].map(|axis| whole(axis) as f64 / f64::from(steps))).limited()
    }

    /// For ordering positions by value, where any total order will do.
    #[inline]
    pub(crate) fn to_bits(self) -> [u64; 3] {
        self.to_array().map(f64::to_bits)
    }

    #[inline]
    fn is_within(self, limit: f64) -> bool {
        (self.x.abs() <= limit) & (self.y.abs() <= limit) & (self.z.abs() <= limit)
    }

    #[inline]
    fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self::new(change(self.x), change(self.y), change(self.z))
    }

    #[inline]
    fn zip(self, other: Self, join: impl Fn(f64, f64) -> f64) -> Self {
        Self::new(join(self.x, other.x), join(self.y, other.y), join(self.z, other.z))
    }
}

impl From<Vec3> for Position {
    #[inline]
    fn from(offset: Vec3) -> Self {
        Self::new(offset.x.into(), offset.y.into(), offset.z.into())
    }
}

impl Sub for Position {
    type Output = Vec3;

    #[inline]
    fn sub(self, from: Self) -> Vec3 {
        self.zip(from, f64::sub).to_vec3()
    }
}

impl Add<Vec3> for Position {
    type Output = Self;

    #[inline]
    fn add(self, offset: Vec3) -> Self {
        self.zip(offset.into(), f64::add)
    }
}

impl Sub<Vec3> for Position {
    type Output = Self;

    #[inline]
    fn sub(self, offset: Vec3) -> Self {
        self.zip(offset.into(), f64::sub)
    }
}

impl AddAssign<Vec3> for Position {
    #[inline]
    fn add_assign(&mut self, offset: Vec3) {
        *self = *self + offset;
    }
}

impl SubAssign<Vec3> for Position {
    #[inline]
    fn sub_assign(&mut self, offset: Vec3) {
        *self = *self - offset;
    }
}

// Recordings of release 0.1 hold positions as three `f32` inside the games' own types, and postcard
// does not say what it holds. So the binary form is an `f32` and then either two more or, if that
// first one is `ESCAPE`, three `f64`.

/// The bits of an `f32` near -3.4e38, which is far from any place. It is not a NaN, because some
/// formats and CPUs change the bits of those.
const ESCAPE: u32 = 0xff7f_b564;

/// The form for formats that people read.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Position")]
struct Named {
    x: f64,
    y: f64,
    z: f64,
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self { x, y, z }, nearest) = (*self, self.to_vec3());
        if serializer.is_human_readable() {
            Named { x, y, z }.serialize(serializer)
        } else if Self::from(nearest) == *self && nearest.x.to_bits() != ESCAPE {
            (nearest.x, [nearest.y, nearest.z]).serialize(serializer)
        } else {
            (f32::from_bits(ESCAPE), [x, y, z]).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Named::deserialize(deserializer).map(|Named { x, y, z }| Self::new(x, y, z))
        } else {
            deserializer.deserialize_tuple(2, BinaryForm)
        }
    }
}

struct BinaryForm;

impl<'de> Visitor<'de> for BinaryForm {
    type Value = Position;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a position")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Position, A::Error> {
        let x: f32 = parts.next_element()?.ok_or_else(|| A::Error::invalid_length(0, &self))?;
        let position = if x.to_bits() == ESCAPE {
            parts.next_element()?.map(|[x, y, z]: [f64; 3]| Position::new(x, y, z))
        } else {
            parts.next_element()?.map(|[y, z]: [f32; 2]| Vec3::new(x, y, z).into())
        };
        position.ok_or_else(|| A::Error::invalid_length(1, &self))
    }
}
