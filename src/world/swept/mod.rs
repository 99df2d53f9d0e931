//! The swept move: the world's step, for bodies that the host keeps, on the host's collision.
//!
//! The step needs geometry, and the host gives only hits. So each body has a small level of its own, which holds
//! the tangent planes of the surfaces that it has felt. The step runs on those, and the host then sweeps the move
//! that came of it. If that meets a surface which the step did not know, the plane is added and the step runs
//! again. On open ground that takes one ray and one sweep, and each new surface takes one more round.

mod body;
mod move_check;
mod stand_in;
mod surface_probe;
mod surfaces;
mod sweeper;

pub use body::SweptBody;
pub use sweeper::Sweeper;

pub(super) use surface_probe::SurfaceProbe;
