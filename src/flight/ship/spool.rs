//! Where the throttles of slow engines stand.

use core::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::flight::engine::{Engine, MAX_ENGINES};
use crate::math::{clamp, max, round};

/// A level has 12 bits, so that those of 128 engines fit a game's state.
const FULL: f32 = 2047.0;
/// Two levels are sent in three bytes, after a count of such pairs.
const MAX_PAIRS: usize = MAX_ENGINES / 2;

/// The throttle of each engine that has a [`spool_time`](Engine::spool_time), in steps of 1/2047.
///
/// It is plain data, to be kept in a game's state. When sent it takes 1 byte, and at most 3 more for
/// every two such engines. The default has them all off.
///
/// ```
/// use backspin::dynamics::{MassProperties, Motion};
/// use backspin::flight::{Engine, FlightController, FlightInput, Ship, Spool};
/// use backspin::math::Vec3;
///
/// let turbine = Engine::new(-Vec3::Z, Vec3::Z, 900.0).with_spool_time(0.3);
/// let (mut spool, forward) = (Spool::default(), FlightInput::default().with_stick(Vec3::Z));
/// for thrust in [300.0, 600.0, 900.0] {
///     let mut ship = Ship::new(MassProperties::sphere(100.0, 1.0)?, &[turbine])?;
///     ship.set_spool(spool);
///     let burn = FlightController::new().fly(&Motion::REST, &ship, forward, Vec3::ZERO, 0.1)?;
///     spool = burn.spool();
///     assert!((burn.force().z - thrust).abs() < 0.5);
/// }
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spool {
    levels: [i16; MAX_ENGINES],
}

impl Spool {
    pub(in crate::flight) fn of(throttles: impl Iterator<Item = f32>) -> Self {
        let mut spool = Self::default();
        spool
            .levels
            .iter_mut()
            .zip(throttles)
            .for_each(|(level, it)| *level = round(it * FULL) as i16);
        spool
    }

    /// The least and the greatest throttle that `engine` can reach in `dt` seconds. If it is slow, it
    /// is the one at `index`.
    pub(super) fn window(&self, index: usize, engine: &Engine, dt: f32) -> (f32, f32) {
        if engine.spool_time == 0.0 {
            return (engine.min_throttle, 1.0);
        }
        let within_range = |throttle| clamp(throttle, engine.min_throttle, 1.0);
        let (now, step) =
            (f32::from(self.levels[index]) / FULL, max(dt / engine.spool_time, 1.0 / FULL));
        (within_range(now - step), within_range(now + step))
    }

    /// The levels up to the last pair that is not off.
    fn pairs(&self) -> &[[i16; 2]] {
        let (pairs, _) = self.levels.as_chunks();
        &pairs[..pairs.iter().rposition(|pair| *pair != [0; 2]).map_or(0, |last| last + 1)]
    }
}

impl Default for Spool {
    fn default() -> Self {
        Self { levels: [0; MAX_ENGINES] }
    }
}

impl fmt::Debug for Spool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Spool").field(&self.pairs().as_flattened()).finish()
    }
}

impl Serialize for Spool {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pairs = self.pairs();
        let mut fields = serializer.serialize_tuple(1 + pairs.len())?;
        fields.serialize_element(&(pairs.len() as u8))?;
        for &[first, second] in pairs {
            let [a, b, c, _] = (i32::from(first) & 0xfff | i32::from(second) << 12).to_le_bytes();
            fields.serialize_element(&[a, b, c])?;
        }
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Spool {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(1 + MAX_PAIRS, Pairs)
    }
}

struct Pairs;

impl<'de> Visitor<'de> for Pairs {
    type Value = Spool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the spool of at most 128 engines")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Spool, A::Error> {
        let count: u8 = fields.next_element()?.ok_or_else(|| Error::invalid_length(0, &self))?;
        let (mut spool, wrong) = (Spool::default(), || Error::invalid_length(count.into(), &self));
        let (pairs, _) = spool.levels.as_chunks_mut::<2>();
        for pair in pairs.get_mut(..count.into()).ok_or_else(wrong)? {
            let [a, b, c] = fields.next_element()?.ok_or_else(wrong)?;
            let bits = i32::from_le_bytes([0, a, b, c]);
            *pair = [bits << 12 >> 20, bits >> 20].map(|level| level as i16);
        }
        Ok(spool)
    }
}
