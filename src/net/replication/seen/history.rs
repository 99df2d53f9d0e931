//! The samples that a client has of one body, to draw it and as baselines.

use super::{Delta, Sample};
use crate::Tick;
use crate::math::Vec3;
use crate::net::TickTime;
use crate::net::parts::present::motion_at;
use crate::world::Shown;

/// How many are kept.
pub(super) const HISTORY_LEN: usize = 16;

pub(crate) struct History(heapless::HistoryBuf<(Tick, Sample), HISTORY_LEN>);

impl History {
    pub(crate) const fn new() -> Self {
        Self(heapless::HistoryBuf::new())
    }

    pub(crate) fn newest(&self) -> Option<&(Tick, Sample)> {
        self.0.recent()
    }

    /// Returns false, and ignores the sample, if it is no later than the newest.
    pub(crate) fn push(&mut self, tick: Tick, sample: Sample) -> bool {
        let is_news = self.newest().is_none_or(|&(newest, _)| tick.is_after(newest));
        if is_news {
            self.0.write((tick, sample));
        }
        is_news
    }

    /// The sample that `delta` gives for `tick`. The baseline is missing only if the body has left and entered
    /// again since it was sent.
    pub(crate) fn decode(&self, tick: Tick, delta: &Delta, dt: f32) -> Option<Sample> {
        let base = match delta.age {
            0 => &Sample::ZERO,
            age => &self.0.iter().find(|(then, _)| *then == tick - age)?.1,
        };
        Some(delta.applied_to(base, dt))
    }

    /// See [`motion_at`].
    pub(crate) fn motion_at(&self, time: (TickTime, f32), dt: f32) -> Option<(Shown, Vec3)> {
        let frames = self.0.oldest_ordered().map(|(tick, sample)| (*tick, sample));
        motion_at(frames, |tick, sample| sample.keyframe(tick), time, dt)
    }
}
