//! Bodies that a peer sees but does not predict: quantised, and coded against what it has.

mod delta;
mod sample;
mod section;

pub(crate) use delta::Delta;
pub(crate) use sample::Sample;
pub(crate) use section::{Details, MAX_DETAILS_LEN, SeenReader, SeenWriter, Sighting};

/// A client keeps this many samples of each body, to draw it and as baselines.
pub(crate) const TRACK_LEN: usize = 16;
