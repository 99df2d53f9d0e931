//! Why a server refuses a call.

use core::fmt;

use super::PeerId;
use crate::InvalidValue;
use crate::interest::InterestError;
use crate::world::WorldError;

/// Why a [`Server`](super::Server) refused a call. The call changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerError {
    /// A setting or argument is out of range, or too long.
    Invalid(InvalidValue),
    /// The world refused: it is full, or has no such body.
    World(WorldError),
    /// The allocator has no room for the capacity.
    OutOfMemory,
    /// Every peer slot is in use.
    TooManyPeers,
    /// Every slot for a kind is in use.
    TooManyKinds,
    /// All 2³¹ ids of the host's bodies have been issued.
    OutOfIds,
    /// The peer was removed, or is another server's.
    UnknownPeer,
    /// This other peer already drives the body.
    AlreadyAssigned(PeerId),
}

impl fmt::Display for ServerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(cause) => cause.fmt(f),
            Self::World(cause) => cause.fmt(f),
            Self::OutOfMemory => f.write_str("there is not enough memory for the server"),
            Self::TooManyPeers => f.write_str("the server has no room for another peer"),
            Self::TooManyKinds => f.write_str("the server has no room for another kind"),
            Self::OutOfIds => f.write_str("the server has issued every body id"),
            Self::UnknownPeer => f.write_str("the peer is not on this server"),
            Self::AlreadyAssigned(peer) => write!(f, "peer {} drives that body", peer.index()),
        }
    }
}

impl core::error::Error for ServerError {}

impl From<InvalidValue> for ServerError {
    fn from(cause: InvalidValue) -> Self {
        Self::Invalid(cause)
    }
}

impl ServerError {
    /// An empty area of interest is refused only for its settings or for lack of memory.
    pub(super) fn of_interest(cause: InterestError) -> Self {
        match cause {
            InterestError::Invalid(cause) => Self::Invalid(cause),
            _ => Self::OutOfMemory,
        }
    }
}

impl From<WorldError> for ServerError {
    fn from(cause: WorldError) -> Self {
        match cause {
            WorldError::Invalid(cause) => Self::Invalid(cause),
            WorldError::OutOfMemory => Self::OutOfMemory,
            _ => Self::World(cause),
        }
    }
}
