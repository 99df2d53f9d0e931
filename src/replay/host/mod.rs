//! Recording the host's own state and inputs, in the same format as a server's match.
//!
//! A keyframe holds the state in postcard. A tick's input is cut into *lanes* of 32 bytes, each coded as one body's
//! input is, so only the bytes that have changed take room.

mod limits;
mod playback;
mod recorder;

pub use limits::StateLimits;
pub use playback::StatePlayback;
pub use recorder::StateRecorder;
