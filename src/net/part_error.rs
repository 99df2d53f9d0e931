//! Why a call on one of the parts for another engine failed.

use core::fmt;

use super::PacketError;
use crate::InvalidValue;

/// Why a call on a [`Predictor`](super::Predictor), a [`MoveAuthority`](super::MoveAuthority), a
/// [`Replicator`](super::Replicator) or a [`Replica`](super::Replica) failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PartError {
    /// A setting or a value is out of range, or too long.
    Invalid(InvalidValue),
    /// The allocator has no room.
    OutOfMemory,
    /// A datagram was refused. That is normal on a real network.
    Packet(PacketError),
    /// The two ends were made with different settings.
    OtherSettings,
    /// No peer with this index is connected.
    NoSuchPeer(usize),
    /// No entity has this id.
    NoSuchEntity(u32),
    /// An entity already has this id.
    DuplicateId(u32),
    /// There are already as many entities as the settings allow.
    TooManyEntities,
    /// The entities already have as many different kinds as the settings allow.
    TooManyKinds,
    /// A datagram holds a state, a kind or fields that this end's types cannot read. The rest of a snapshot was applied.
    Unreadable,
}

impl From<InvalidValue> for PartError {
    fn from(cause: InvalidValue) -> Self {
        Self::Invalid(cause)
    }
}

impl From<PacketError> for PartError {
    fn from(cause: PacketError) -> Self {
        Self::Packet(cause)
    }
}

impl fmt::Display for PartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(cause) => cause.fmt(f),
            Self::OutOfMemory => f.write_str("there is not enough memory"),
            Self::Packet(cause) => cause.fmt(f),
            Self::OtherSettings => f.write_str("the two ends have different settings"),
            Self::NoSuchPeer(peer) => write!(f, "peer {peer} is not connected"),
            Self::NoSuchEntity(id) => write!(f, "there is no entity {id}"),
            Self::DuplicateId(id) => write!(f, "there is already an entity {id}"),
            Self::TooManyEntities => f.write_str("the capacity for entities is used up"),
            Self::TooManyKinds => f.write_str("the capacity for kinds is used up"),
            Self::Unreadable => f.write_str(
                "a datagram has a value of another type, or of one that postcard cannot read back",
            ),
        }
    }
}

impl core::error::Error for PartError {}
