//! Where to draw a body: between snapshots, between ticks, and across a correction.
//!
//! Nothing here is read by a simulation.

mod blend;
mod interpolator;
mod smoother;
mod timeline;

pub use interpolator::Interpolator;
pub use smoother::Smoother;
pub use timeline::Timeline;

pub(crate) use blend::{Keyframe, motion_at};
