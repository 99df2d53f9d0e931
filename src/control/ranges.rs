//! The ranges that the controllers' settings share.

use crate::invalid::Allowed;

pub(super) const SPEED: Allowed = Allowed(0.0..=1e3, "from 0 to 1,000 m/s");
pub(super) const ACCELERATION: Allowed = Allowed(0.0..=1e4, "from 0 to 1e4 m/s²");
