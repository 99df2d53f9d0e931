//! What the page draws in each frame.

use backspin::math::{Position, WorldPose};
use backspin::world::{Event, EventKind};
use serde::Serialize;

use crate::look::Look;

/// One body, with what is known of it in a match and in a replay alike.
#[derive(Serialize)]
pub(crate) struct Figure {
    pub(crate) id: u32,
    /// Only if the body was not in the last frame, or looked otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) look: Option<Look>,
    /// Where the viewer sees it, if at all.
    pub(crate) pose: Option<WorldPose>,
    /// How the server has it now, in a match. A shot is predicted before the server has it.
    pub(crate) truth: Option<Truth>,
    /// Why the server does not send it.
    pub(crate) hidden: Option<Hiding>,
    pub(crate) animation: Option<Animation>,
}

#[derive(Serialize)]
pub(crate) struct Truth {
    #[serde(flatten)]
    pub(crate) pose: WorldPose,
    pub(crate) animation: Option<Animation>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Hiding {
    Cover,
    Stealth,
    Range,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Animation {
    /// `lean` is in radians towards +x, and `stride` is from 0 up to 1.
    Skater { lean: f32, stride: f32, speed: f32, grounded: bool, dazed: bool },
    /// `height` is in metres, and `crouch` from 0 to 1. `shove` is 1 as it shoves, and falls to 0.
    Walker { speed: f32, grounded: bool, height: f32, crouch: f32, carrying: bool, shove: f32 },
    /// For each part its throttle from -1 to 1, or nothing if it has been knocked off. `hull` is from 1
    /// down to 0.
    #[serde(rename_all = "camelCase")]
    Ship { throttles: Vec<Option<f32>>, hull: f32, wrecked: bool, repair_seconds: f32 },
}

/// An impact, for sparks.
#[derive(Serialize)]
pub(crate) struct Hit {
    point: Position,
    /// In m/s.
    speed: f32,
}

impl Hit {
    pub(crate) fn of(event: Event) -> Option<Self> {
        let EventKind::Hit { point, speed, .. } = event.kind else { return None };
        Some(Self { point, speed })
    }
}

/// In hexadecimal, since JavaScript would round it.
pub(crate) fn hex(digest: u64) -> String {
    format!("{digest:016x}")
}
