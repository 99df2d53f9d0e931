//! Why a match cannot be recorded, or played again.

use core::fmt;

use super::layout::NO_REVISION;
use crate::world::{BodyId, WorldError};
use crate::{FormatError, InvalidValue, SIMULATION_REVISION, Tick};

/// Why a recording did not start or go on. The match itself is never affected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RecordError {
    /// A setting or capacity is out of range.
    Invalid(InvalidValue),
    /// The allocator has no room for the buffer.
    OutOfMemory,
    /// The last recording is still running, or has chunks or an error that were not polled.
    AlreadyRecording,
    /// A [`StateRecorder`](super::StateRecorder) has not been started.
    NotRecording,
    /// The buffer had no room for this tick. The ticks before it are whole.
    Full(Tick),
    /// A [`KillCam`](super::KillCam) was given something other than whole chunks of a recording.
    Format(FormatError),
}

impl fmt::Display for RecordError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(cause) => cause.fmt(f),
            Self::OutOfMemory => f.write_str("there is not enough memory for the recording"),
            Self::AlreadyRecording => f.write_str("the last recording is not stopped and polled"),
            Self::NotRecording => f.write_str("no recording has been started"),
            Self::Full(tick) => write!(f, "the recording's buffer was full at tick {tick}"),
            Self::Format(cause) => write!(f, "cannot read the recording: {cause}"),
        }
    }
}

impl core::error::Error for RecordError {}

impl From<InvalidValue> for RecordError {
    fn from(cause: InvalidValue) -> Self {
        Self::Invalid(cause)
    }
}

impl From<FormatError> for RecordError {
    fn from(cause: FormatError) -> Self {
        Self::Format(cause)
    }
}

/// Why a recording cannot be simulated as it was played, or a call on its playback was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplayError {
    /// It was recorded with this other [`SIMULATION_REVISION`]. That of a [lap](super::Ghost::cut) is zero.
    OtherRevision(u32),
    /// It was recorded with this other [`Game::identity`](crate::game::Game::identity).
    OtherGame(u64),
    /// It was recorded, at this point, in a level with this other [digest](crate::geometry::Level::digest).
    OtherLevel(u64),
    /// A tick came out differently, and the server had this chunk of the level, which is not loaded. Of such chunks it is
    /// the nearest to a moving body. Only once none is missing can a playback tell that it has really diverged.
    MissingChunk(usize),
    /// The simulation did not give the recorded bits.
    #[non_exhaustive]
    Diverged {
        /// The first tick whose result differs.
        tick: Tick,
        /// The keyframe with which [`Playback::verify`](super::Playback::verify) compared the
        /// bodies, if the recording has a later one.
        keyframe: Option<Tick>,
    },
    /// The recording is damaged, or holds what the game's types cannot read.
    Format(FormatError),
    /// The world has no room for what was recorded, or refuses it.
    World(WorldError),
    /// The recording does not reach this tick.
    NoSuchTick(Tick),
    /// The recording never shows this body.
    NoSuchBody(BodyId),
    /// The buffer cannot hold the lap.
    #[non_exhaustive]
    BufferTooShort {
        /// The length that it needs, in bytes.
        needed: usize,
    },
}

impl fmt::Display for ReplayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherRevision(NO_REVISION) => f.write_str("the recording holds only poses"),
            Self::OtherRevision(other) => write!(
                f,
                "the recording is of simulation revision {other}, and this is {SIMULATION_REVISION}"
            ),
            Self::OtherGame(other) => write!(f, "the recording is of another game ({other:016x})"),
            Self::MissingChunk(index) => write!(f, "the playback needs chunk {index} of the level"),
            Self::OtherLevel(other) => {
                write!(f, "the recording is of another level ({other:016x})")
            }
            Self::Diverged { tick, .. } => {
                write!(f, "the simulation diverged from the recording at tick {tick}")
            }
            Self::Format(cause @ FormatError::Truncated { .. }) => {
                write!(f, "the recording was never stopped, or is damaged: {cause}")
            }
            Self::Format(cause) => write!(f, "the recording is damaged: {cause}"),
            Self::World(cause) => cause.fmt(f),
            Self::NoSuchTick(tick) => write!(f, "the recording has no tick {tick}"),
            Self::NoSuchBody(id) => write!(f, "the recording has no body {id}"),
            Self::BufferTooShort { needed } => write!(f, "the buffer needs {needed} bytes"),
        }
    }
}

impl core::error::Error for ReplayError {}

impl From<FormatError> for ReplayError {
    fn from(cause: FormatError) -> Self {
        Self::Format(cause)
    }
}

impl From<WorldError> for ReplayError {
    fn from(cause: WorldError) -> Self {
        match cause {
            WorldError::Format(cause) => Self::Format(cause),
            _ => Self::World(cause),
        }
    }
}

impl From<InvalidValue> for ReplayError {
    fn from(cause: InvalidValue) -> Self {
        Self::World(cause.into())
    }
}
