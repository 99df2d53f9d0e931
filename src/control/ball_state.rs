//! What a ball's controller remembers, and how that is stored.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::jump::Jump;

/// What a [`BallController`](super::BallController) remembers about one ball. Start from the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BallState {
    pub(super) jump: Jump,
    /// The stick may have spun the ball faster than it rolls.
    pub(super) is_driven: bool,
}

// The binary form is a byte of flags, and the jump's ticks. Release 0.1 had a `bool` for the first.
const IS_SPENT: u8 = 1 << 0;
const IS_DRIVEN: u8 = 1 << 1;

/// The form for formats that people read.
#[derive(Serialize, Deserialize)]
#[serde(rename = "BallState")]
struct Named {
    jump: Jump,
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    is_driven: bool,
}

impl Serialize for BallState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { jump, is_driven } = *self;
        if serializer.is_human_readable() {
            return Named { jump, is_driven }.serialize(serializer);
        }
        let flags = (u8::from(jump.is_spent) * IS_SPENT) | (u8::from(is_driven) * IS_DRIVEN);
        [flags, jump.ticks_left].serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for BallState {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            let Named { jump, is_driven } = Named::deserialize(deserializer)?;
            return Ok(Self { jump, is_driven });
        }
        let [flags, ticks_left] = <[u8; 2]>::deserialize(deserializer)?;
        if flags & !(IS_SPENT | IS_DRIVEN) != 0 {
            return Err(D::Error::custom("a ball's state has an unknown flag"));
        }
        let jump = Jump { is_spent: flags & IS_SPENT != 0, ticks_left };
        Ok(Self { jump, is_driven: flags & IS_DRIVEN != 0 })
    }
}
