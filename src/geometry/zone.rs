//! Volumes of the level that bodies pass through.

use super::Convex;
use crate::InvalidValue;
use crate::dynamics::{DAMPING, MAX_SPEED};
use crate::math::{Digest, Vec3};

/// What a zone does to the bodies in it, besides reporting them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ZoneEffect {
    /// Nothing: a trigger, such as a goal or a checkpoint.
    None,
    /// Adds this velocity, in the world frame and up to 1e4 m/s, once each time that a body enters.
    Boost(Vec3),
    /// Makes velocity and spin decay as `exp(-rate t)`, for this rate of up to 1e4 per second.
    Mud(f32),
}

impl ZoneEffect {
    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        match *self {
            Self::None => Ok(()),
            Self::Boost(gain) => {
                InvalidValue::require(gain.length() <= MAX_SPEED, "boost", "at most 1e4 m/s")
            }
            Self::Mud(rate) => DAMPING.check("mud", rate),
        }
    }

    pub(super) fn hash(&self, digest: &mut Digest) {
        match *self {
            Self::None => digest.write_u32(0),
            Self::Boost(gain) => digest.write_u32(1).write_vec3(gain),
            Self::Mud(rate) => digest.write_u32(2).write_f32(rate),
        };
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Zone<'a> {
    /// About the position that the search was made from.
    pub(crate) convex: Convex<'a>,
    pub(crate) effect: ZoneEffect,
    pub(crate) piece: u32,
}
