//! Recording a match and playing it again, without I/O, and finding out why two runs differ.
//!
//! A [`Recorder`] on a [`Server`](crate::net::Server) gives the host chunks to append to a file.
//! [`Recording`] opens those bytes, and [`Playback`] runs the match again bit for bit. A recording
//! also holds a track of poses, which plays without simulating: that is how it outlives the
//! simulation that made it, and what a [`Ghost`] follows. [`KillCam`] keeps only the last seconds.
//! [`SelfCheck`] finds state that a game keeps where a rollback does not reach.
//!
//! An engine with its own state records that with a [`StateRecorder`], and plays it with a [`StatePlayback`].
//!
//! Start with [`Server::start_recording`](crate::net::Server::start_recording) and [`Playback`].

mod budget;
mod config;
mod cursor;
mod error;
mod ghost;
mod held_input;
mod host;
mod inputs;
mod kill_cam;
mod lap;
mod layout;
mod listing;
mod loss;
mod mark;
mod playback;
mod quantised;
mod recorder;
mod recording;
mod self_check;
mod spawned;
mod subject;
mod tape;
mod track;
mod track_table;
mod version1;

pub use config::RecorderConfig;
pub use error::{RecordError, ReplayError};
pub use ghost::Ghost;
pub use host::{StateLimits, StatePlayback, StateRecorder};
pub use kill_cam::KillCam;
pub use loss::Loss;
pub use mark::Mark;
pub use playback::{Playback, PlaybackMemory};
pub use recorder::Recorder;
pub use recording::Recording;
pub use self_check::{SelfCheck, SelfCheckError};
pub use track_table::TrackSlot;

pub(crate) use layout::Edit;
pub(crate) use subject::Seat;
