//! Bodies that a peer sees but does not predict: quantised, and coded against what it has.

mod bits;
mod delta;
mod sample;
mod section;

pub(super) use delta::Delta;
pub(super) use sample::Sample;
pub(super) use section::{Details, MAX_DETAILS_LEN, SeenReader, SeenWriter, Sighting};

/// A client keeps this many samples of each body, to draw it and as baselines.
pub(super) const TRACK_LEN: usize = 16;
