//! What can go wrong on a client.

use core::fmt;
use core::time::Duration;

use crate::InvalidValue;
use crate::net::PacketError;
use crate::world::WorldError;

/// What went wrong on a [`Client`](super::Client).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientError {
    /// A setting is out of range, or an input is too long.
    Invalid(InvalidValue),
    /// The allocator has no room for the capacity.
    OutOfMemory,
    /// The named part of what the server sent made no sense, and was skipped. If the predicted bodies
    /// depended on it, the server is asked for them anew. It probably runs another version of the game.
    BadMessage(&'static str),
    /// The game gave an invalid body for a kind and state from the server, so the predicted
    /// bodies are asked for anew. The server probably runs another version of the game.
    BadBody(WorldError),
    /// The client has too few part slots for a compound or mover that its own body is about to meet.
    /// That body is drawn but not predicted, so meeting it causes corrections. This is reported
    /// again only when more are needed than ever before.
    #[non_exhaustive]
    TooFewParts {
        /// How many it would take.
        needed: usize,
        /// How many the client has.
        capacity: usize,
    },
    /// For 2 s every snapshot has come too late for the client to predict as far as it must, so some
    /// or all of its inputs are not taken. The connection stays open. This is reported again only
    /// after the link has recovered.
    #[non_exhaustive]
    RoundTripTooLong {
        /// How far it can predict. The round trip, the gap between snapshots and the lead must fit.
        limit: Duration,
    },
    /// For 2 s the client has been given a level that is not the server's, nor empty, nor the last that they shared.
    /// It stays connected, and [waits](super::Client::awaited_level). Each wrong level is reported once.
    #[non_exhaustive]
    WrongLevel {
        /// The digest of the server's.
        expected: u64,
    },
    /// A predicted body has come near a chunk that is not loaded, and
    /// [waits](crate::world::World::awaited_chunks) for it. Until then it moves only as the server corrects it.
    #[non_exhaustive]
    MissingChunk {
        /// Its place in the manifest.
        index: usize,
    },
}

impl fmt::Display for ClientError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(cause) => cause.fmt(f),
            Self::OutOfMemory => f.write_str("there is not enough memory for the client"),
            Self::BadMessage(sort) => write!(f, "the server sent a bad {sort}"),
            Self::TooFewParts { needed, capacity } => {
                write!(f, "prediction needs {needed} part slots, and the client has {capacity}")
            }
            Self::RoundTripTooLong { limit } => {
                let limit = limit.as_millis();
                write!(
                    f,
                    "the round trip is too long for the {limit} ms that the client can predict"
                )
            }
            Self::WrongLevel { expected } => {
                write!(f, "the level is not the server's, whose digest is {expected:016x}")
            }
            Self::MissingChunk { index } => {
                write!(f, "prediction needs chunk {index} of the level, which is not loaded")
            }
            Self::BadBody(cause) => write!(f, "a body from the server cannot be built: {cause}"),
        }
    }
}

impl core::error::Error for ClientError {}

impl From<InvalidValue> for ClientError {
    fn from(cause: InvalidValue) -> Self {
        Self::Invalid(cause)
    }
}

impl ClientError {
    /// A frame may span datagrams, so it is judged only once those have been accepted.
    pub(super) const fn of_frame(cause: PacketError) -> Self {
        Self::BadMessage(if let PacketError::Malformed(field) = cause { field } else { "frame" })
    }
}
