//! Why a call on a world failed.

use core::fmt;

use super::BodyId;
use crate::{FormatError, InvalidValue};

/// Why a call on a [`World`](super::World) failed. The world is as it was before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WorldError {
    /// An argument or setting is out of range.
    Invalid(InvalidValue),
    /// No body has this id.
    NoSuchBody(BodyId),
    /// A body already has this id.
    DuplicateId(BodyId),
    /// There are more bodies than slots.
    Full {
        /// How many slots the world has.
        capacity: usize,
    },
    /// A server's bodies, with all that their [quotas](crate::game::Quota) let them spawn, are more than its slots.
    QuotasFull {
        /// How many slots it would take.
        needed: usize,
        /// How many the world has.
        capacity: usize,
    },
    /// The compounds, hulls, movers and joints take more part slots than there are.
    PartsFull {
        /// How many part slots it would take.
        needed: usize,
        /// How many the world has.
        capacity: usize,
    },
    /// The allocator had no room for the slots.
    OutOfMemory,
    /// The buffer cannot hold the saved state.
    BufferTooShort {
        /// The length that it needs, in bytes.
        needed: usize,
    },
    /// The saved state is damaged, or is not one.
    Format(FormatError),
}

impl From<InvalidValue> for WorldError {
    fn from(cause: InvalidValue) -> Self {
        Self::Invalid(cause)
    }
}

impl From<FormatError> for WorldError {
    fn from(cause: FormatError) -> Self {
        Self::Format(cause)
    }
}

impl fmt::Display for WorldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(cause) => cause.fmt(f),
            Self::NoSuchBody(id) => write!(f, "there is no body {id}"),
            Self::DuplicateId(id) => write!(f, "there is already a body {id}"),
            Self::Full { capacity } => write!(f, "the world's capacity of {capacity} is used up"),
            Self::QuotasFull { needed, capacity } => {
                write!(
                    f,
                    "bodies and their quotas need {needed} slots, and the world has {capacity}"
                )
            }
            Self::PartsFull { needed, capacity } => {
                write!(
                    f,
                    "compounds, hulls, movers and joints need {needed} part slots, and the world has {capacity}"
                )
            }
            Self::OutOfMemory => f.write_str("there is not enough memory for the world"),
            Self::BufferTooShort { needed } => write!(f, "the buffer needs {needed} bytes"),
            Self::Format(cause) => write!(f, "cannot read the saved state: {cause}"),
        }
    }
}

impl core::error::Error for WorldError {}
