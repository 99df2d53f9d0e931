//! What a playback on the pose track has had to do without.

use core::fmt;

use crate::world::{BodyId, WorldError};

/// Something in a recording that today's game cannot use, from
/// [`Playback::losses`](super::Playback::losses). It costs no more than it names, and never a pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// The game's `Kind` cannot read this body's, so the body has only a pose.
    Kind(BodyId),
    /// The game's `State` cannot read this body's. The body has only a pose until one can be read.
    State(BodyId),
    /// The game's `Input` cannot read this body's last one. It has none until one can be read.
    Input(BodyId),
    /// The game's `Shared` cannot read the data of the whole match, so the default stands in.
    Shared,
    /// The game describes this body as invalid, or the playback has no room for it. It keeps the
    /// last state that gave a body. If there has been none, it has only a pose.
    Refused(BodyId, WorldError),
    /// The keyframe's world is malformed, or the playback has no room for its parts. Its bodies have
    /// only poses.
    Keyframe(WorldError),
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kind(id) => write!(f, "the game cannot read the kind of body {id}"),
            Self::State(id) => write!(f, "the game cannot read the state of body {id}"),
            Self::Input(id) => write!(f, "the game cannot read the input of body {id}"),
            Self::Shared => f.write_str("the game cannot read the shared data"),
            Self::Refused(id, cause) => write!(f, "body {id} cannot be built: {cause}"),
            Self::Keyframe(cause) => write!(f, "the keyframe cannot be restored: {cause}"),
        }
    }
}

impl core::error::Error for Loss {}
