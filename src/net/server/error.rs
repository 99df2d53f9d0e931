//! Why a server refuses a call.

use core::fmt;

use super::PeerId;
use crate::interest::InterestError;
use crate::world::WorldError;
use crate::{FormatError, InvalidValue};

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
    /// A saved server is damaged, or is not one.
    Format(FormatError),
    /// Only a new server can restore a match. This one has had a body, a peer, a tick or a recording.
    NotNew,
    /// The match was saved with this other [`Game::identity`](crate::game::Game::identity).
    OtherGame(u64),
    /// It was saved in a level with this other [digest](crate::geometry::Level::digest).
    OtherLevel(u64),
    /// It was saved with another [`WorldConfig`](crate::world::WorldConfig).
    OtherWorldConfig,
}

impl fmt::Display for ServerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(cause) => cause.fmt(f),
            Self::World(cause @ (WorldError::Full { .. } | WorldError::QuotasFull { .. })) => {
                write!(f, "{cause}: raise `Capacity::with_bodies`")
            }
            Self::World(cause @ WorldError::PartsFull { .. }) => {
                write!(f, "{cause}: raise `Capacity::with_parts`")
            }
            Self::World(cause) => cause.fmt(f),
            Self::OutOfMemory => f.write_str("there is not enough memory for the server"),
            Self::TooManyPeers => f.write_str("the server has no room for another peer"),
            Self::TooManyKinds => f.write_str("the server has no room for another kind"),
            Self::OutOfIds => f.write_str("the server has issued every body id"),
            Self::UnknownPeer => f.write_str("the peer is not on this server"),
            Self::AlreadyAssigned(peer) => write!(f, "peer {} drives that body", peer.index()),
            Self::Format(cause) => write!(f, "cannot read the saved server: {cause}"),
            Self::NotNew => f.write_str("only a new server can restore a match"),
            Self::OtherGame(other) => {
                write!(f, "the saved match is of another game ({other:016x})")
            }
            Self::OtherLevel(other) => {
                write!(f, "the saved match is of another level ({other:016x})")
            }
            Self::OtherWorldConfig => f.write_str("the saved match has other world settings"),
        }
    }
}

impl core::error::Error for ServerError {}

impl From<InvalidValue> for ServerError {
    fn from(cause: InvalidValue) -> Self {
        Self::Invalid(cause)
    }
}

impl From<FormatError> for ServerError {
    fn from(cause: FormatError) -> Self {
        Self::Format(cause)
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
            WorldError::Format(cause) => Self::Format(cause),
            _ => Self::World(cause),
        }
    }
}
