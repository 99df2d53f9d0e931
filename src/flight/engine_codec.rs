//! The bytes of an [`Engine`].
//!
//! A plain engine is its position, direction, thrust and least throttle, as release 0.1 wrote it.
//! Any other has [`ESCAPE`] in place of the least throttle, and then its [`Fittings`].

use core::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::engine::Engine;
use crate::math::Vec3;

/// Far out of a throttle's range, but finite, so that every format carries it.
const ESCAPE: f32 = f32::MAX;

/// The least throttle, the gimbal, the spool time, the fuel cost and the power; and whether it is a wheel.
type Fittings = ([f32; 5], bool);

/// For formats that people read. What a plain engine lacks is left out.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Engine", rename = "Engine")]
struct Named {
    position: Vec3,
    direction: Vec3,
    max_thrust: f32,
    min_throttle: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    gimbal: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    spool_time: f32,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    fuel_cost: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    power: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    is_wheel: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

const fn one() -> f32 {
    1.0
}

fn is_one(value: &f32) -> bool {
    *value == one()
}

impl Serialize for Engine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return Named::serialize(self, serializer);
        }
        let Self { position, direction, max_thrust, min_throttle, .. } = *self;
        let plain = Self::new(position, direction, max_thrust).with_min_throttle(min_throttle);
        if *self == plain && min_throttle != ESCAPE {
            return (position, direction, max_thrust, min_throttle).serialize(serializer);
        }
        let numbers = [min_throttle, self.gimbal, self.spool_time, self.fuel_cost, self.power];
        (position, direction, max_thrust, ESCAPE, (numbers, self.is_wheel)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Engine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Named::deserialize(deserializer)
        } else {
            deserializer.deserialize_tuple(5, BinaryForm)
        }
    }
}

struct BinaryForm;

impl<'de> Visitor<'de> for BinaryForm {
    type Value = Engine;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an engine")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Engine, A::Error> {
        let plain = Engine::new(next(&mut fields)?, next(&mut fields)?, next(&mut fields)?);
        let min_throttle: f32 = next(&mut fields)?;
        if min_throttle != ESCAPE {
            return Ok(plain.with_min_throttle(min_throttle));
        }
        let ([min_throttle, gimbal, spool_time, fuel_cost, power], is_wheel): Fittings =
            next(&mut fields)?;
        Ok(Engine { min_throttle, gimbal, spool_time, fuel_cost, power, is_wheel, ..plain })
    }
}

fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(fields: &mut A) -> Result<T, A::Error> {
    fields.next_element()?.ok_or_else(|| Error::custom("a cut engine"))
}
