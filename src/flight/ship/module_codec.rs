//! The bytes of a [`Module`]: its shape, pose and mass, and then its engine in one frame or the other.
//!
//! Release 0.1 wrote the engine in the ship's frame. That form is kept wherever the engine's own
//! frame can be had from it without rounding.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::module::Module;
use crate::InvalidValue;
use crate::flight::engine::Engine;
use crate::geometry::Shape;
use crate::math::Pose;

/// Its first two variants have the bytes of an `Option`.
#[derive(Serialize, Deserialize)]
enum Fitted {
    None,
    InShipFrame(Engine),
    InOwnFrame(Engine),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Module")]
struct Binary {
    shape: Shape,
    pose: Pose,
    mass: f32,
    engine: Fitted,
}

/// For formats that people read.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Module")]
struct Named {
    shape: Shape,
    pose: Pose,
    mass: f32,
    engine: Option<Engine>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    engine_in_own_frame: Option<Engine>,
}

impl Fitted {
    fn of(module: &Module) -> Self {
        let Some((&own, placed)) = module.engine().zip(module.placed_engine()) else {
            return Self::None;
        };
        let is_exact = module.with_placed_engine(placed) == Ok(*module);
        if is_exact { Self::InShipFrame(placed) } else { Self::InOwnFrame(own) }
    }

    fn onto(self, bare: Module) -> Result<Module, InvalidValue> {
        match self {
            Self::None => Ok(bare),
            Self::InShipFrame(engine) => bare.with_placed_engine(engine),
            Self::InOwnFrame(engine) => bare.with_engine(engine),
        }
    }
}

impl Serialize for Module {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (shape, pose, mass, fitted) =
            (self.shape(), self.pose(), self.mass(), Fitted::of(self));
        if !serializer.is_human_readable() {
            return Binary { shape, pose, mass, engine: fitted }.serialize(serializer);
        }
        let engine_in_own_frame =
            if let Fitted::InOwnFrame(own) = fitted { Some(own) } else { None };
        let engine = self.placed_engine().filter(|_| engine_in_own_frame.is_none());
        Named { shape, pose, mass, engine, engine_in_own_frame }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Module {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Binary { shape, pose, mass, engine } = if deserializer.is_human_readable() {
            let Named { shape, pose, mass, engine, engine_in_own_frame } =
                Named::deserialize(deserializer)?;
            let fitted =
                engine_in_own_frame.map(Fitted::InOwnFrame).or(engine.map(Fitted::InShipFrame));
            Binary { shape, pose, mass, engine: fitted.unwrap_or(Fitted::None) }
        } else {
            Binary::deserialize(deserializer)?
        };
        Self::new(shape, pose, mass).and_then(|bare| engine.onto(bare)).map_err(Error::custom)
    }
}
