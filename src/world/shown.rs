//! A body's pose as it is drawn, between two ticks.

use super::Body;
use crate::math::{WorldPose, clamp};

/// A body is carried at most this many ticks past the world's, when the world is not stepped.
const GREATEST_OVERRUN: f32 = 3.0;

/// A pose, with the count that says which other poses it may be blended with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shown {
    pub(crate) pose: WorldPose,
    pub(crate) teleports: u8,
}

impl Shown {
    pub(crate) fn of(body: &Body) -> Self {
        Self { pose: body.pose(), teleports: body.teleports() }
    }

    /// Where the last step found a body, or where it is if it has since been placed.
    pub(crate) fn before(body: &Body) -> Self {
        Self { pose: body.interpolated_pose(0.0), ..Self::of(body) }
    }
}

/// The pose `fraction` of the way through the step from `previous` to `latest`.
pub(crate) fn between_ticks(previous: Shown, latest: Shown, fraction: f32) -> Shown {
    if previous.teleports != latest.teleports {
        return latest;
    }
    let fraction = clamp(fraction, 0.0, 1.0 + GREATEST_OVERRUN);
    Shown { pose: previous.pose.lerp(latest.pose, fraction), ..latest }
}
