//! One remote body's recent past.

use super::{Keyframe, motion_at};
use crate::dynamics::Motion;
use crate::math::{Vec3, WorldPose};
use crate::net::TickTime;
use crate::net::parts::time::checked_tick_rate;
use crate::world::Shown;
use crate::{InvalidValue, Tick};

/// The last `N` snapshots of one remote body, and its pose at any moment.
///
/// Between two snapshots the pose follows both velocities and both spins, and turns sharply at an impact.
/// Past the newest it coasts for twice the last gap, but from 0.25 to 1 s, and then stands. Take the moment from a
/// [`Timeline`](super::Timeline).
///
/// ```
/// use backspin::net::{Interpolator, TickTime};
/// use backspin::{Tick, dynamics::Motion, math::Vec3};
///
/// // A second of free fall, at 10 m/s².
/// let mut body = Interpolator::<8>::new(60)?;
/// body.push(Tick(0), Motion::at(Vec3::Y * 5.0).with_velocity(Vec3::X), 0)?;
/// body.push(Tick(60), Motion::at(Vec3::X).with_velocity(Vec3::new(1.0, -10.0, 0.0)), 0)?;
/// let half_way = body.pose(TickTime::from(Tick(30))).unwrap();
/// assert!(half_way.position.distance(Vec3::new(0.5, 3.75, 0.0)) < 1e-5);
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Debug)]
pub struct Interpolator<const N: usize> {
    frames: heapless::HistoryBuf<Keyframe, N>,
    dt: f32,
}

impl<const N: usize> Interpolator<N> {
    /// An empty one, for `tick_rate` ticks a second. `N` must be at least 1, or this does not
    /// compile; 8 is plenty at 30 snapshots a second.
    ///
    /// # Errors
    /// If the rate is not from 20 to 240.
    pub fn new(tick_rate: u16) -> Result<Self, InvalidValue> {
        let dt = 1.0 / f32::from(checked_tick_rate(tick_rate)?);
        Ok(Self { frames: heapless::HistoryBuf::new(), dt })
    }

    /// Adds a snapshot, unless it is no later than the newest. The velocity is that of the centre of
    /// mass, as in any `Motion`, or that of the origin. Snapshots whose counts of `teleports` differ are not blended.
    ///
    /// # Errors
    /// If the motion is out of range.
    pub fn push(&mut self, tick: Tick, motion: Motion, teleports: u8) -> Result<(), InvalidValue> {
        motion.check()?;
        if self.frames.recent().is_none_or(|newest| tick.is_after(newest.tick)) {
            self.frames.write(Keyframe { tick, motion, teleports });
        }
        Ok(())
    }

    /// The pose at `time`, once there is a snapshot.
    pub fn pose(&self, time: TickTime) -> Option<WorldPose> {
        self.motion_at(time).map(|(shown, _)| shown.pose)
    }

    /// How fast that pose's position moves, in m/s, for animation and sound.
    pub fn velocity(&self, time: TickTime) -> Option<Vec3> {
        self.motion_at(time).map(|(_, velocity)| velocity)
    }

    fn motion_at(&self, time: TickTime) -> Option<(Shown, Vec3)> {
        let frames = self.frames.oldest_ordered().map(|frame| (frame.tick, frame));
        motion_at(frames, |_, frame| *frame, (time, 0.0), self.dt)
    }
}
