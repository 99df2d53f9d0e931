//! A match between processes, over `backspin-transport` and on the wall clock.

mod join;
mod schedule;
mod serve;
mod tokens;

pub(super) use join::join;
pub(super) use serve::serve;
