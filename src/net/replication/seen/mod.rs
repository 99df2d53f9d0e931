//! Bodies that a peer sees but does not predict: quantised, and coded against what it has.

mod delta;
mod history;
mod priority;
mod sample;
mod sample_ring;
mod section;

pub(crate) use delta::Delta;
pub(crate) use history::History;
pub(crate) use priority::{Packing, Progress, Updates, Watched};
pub(crate) use sample::Sample;
pub(crate) use sample_ring::{SampleRing, Samplings};
pub(crate) use section::{Details, MAX_DETAILS_LEN, SeenReader, SeenUpdate, SeenWriter};
