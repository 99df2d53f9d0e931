//! What a client knows of one body, predicted or not.

use core::time::Duration;

use crate::Tick;
use crate::math::WorldPose;
use crate::net::present::pose_at;
use crate::net::seen::{Delta, Sample, TRACK_LEN};
use crate::net::{Smoother, TickTime};
use crate::world::Shown;

pub(super) struct Track<State> {
    /// A slot of the simulation's kinds.
    pub(super) kind: usize,
    samples: heapless::HistoryBuf<(Tick, Sample), TRACK_LEN>,
    /// The newest redacted state.
    pub(super) state: Option<State>,
    /// For a mover, a tick and its clock then.
    pub(super) mover: Option<(Tick, u32)>,
    pub(super) smoother: Smoother,
    /// The smoother's offset belongs to poses with this count of teleports.
    teleports: u8,
}

impl<State> Track<State> {
    pub(super) const EMPTY: Self = Self::new(0, Smoother::new(Duration::ZERO));

    pub(super) const fn new(kind: usize, smoother: Smoother) -> Self {
        let samples = heapless::HistoryBuf::new();
        Self { kind, samples, state: None, mover: None, smoother, teleports: 0 }
    }

    pub(super) fn has_pose(&self) -> bool {
        self.newest().is_some()
    }

    pub(super) fn newest(&self) -> Option<Tick> {
        self.samples.recent().map(|&(tick, _)| tick)
    }

    /// A second sample for one tick is ignored.
    pub(super) fn push(&mut self, tick: Tick, sample: Sample) {
        if self.newest() != Some(tick) {
            self.samples.write((tick, sample));
        }
    }

    /// The sample that `delta` gives for `tick`. The baseline is missing only if the body has left
    /// and entered again since it was sent.
    pub(super) fn decode(&self, tick: Tick, delta: &Delta, dt: f32) -> Option<Sample> {
        let base = match delta.age {
            0 => &Sample::ZERO,
            age => &self.samples.iter().find(|(then, _)| *then == tick - age)?.1,
        };
        Some(delta.applied_to(base, dt))
    }

    pub(super) fn pose(&self, time: TickTime, dt: f32) -> Option<Shown> {
        let frames = self.samples.oldest_ordered().map(|(tick, sample)| (*tick, sample));
        pose_at(frames, |tick, sample| sample.keyframe(tick), time, dt)
    }

    /// Hides a jump of the body's pose at `now`, unless it is a teleport.
    pub(super) fn absorb(&mut self, now: Duration, before: &Shown, after: &Shown) {
        if core::mem::replace(&mut self.teleports, after.teleports) != after.teleports {
            self.smoother.clear();
        }
        if before.teleports == after.teleports {
            self.smoother.absorb(now, &before.pose, &after.pose);
        }
    }

    pub(super) fn smoothed(&self, now: Duration, shown: &Shown) -> WorldPose {
        let is_ours = shown.teleports == self.teleports;
        if is_ours { self.smoother.apply(now, &shown.pose) } else { shown.pose }
    }
}
