//! The hiding of jumps.

use core::time::Duration;

use crate::math::{Quat, Vec3, WorldPose, exp};

/// After this many time constants under a millionth of a jump is left, and it is dropped.
const LIFETIME: f32 = 14.0;

/// Turns the jumps of one body's pose into an offset that fades.
///
/// The offset depends on the time alone, so it fades alike at any frame rate.
///
/// ```
/// use backspin::math::{Vec3, WorldPose};
/// use backspin::net::Smoother;
/// use core::time::Duration;
///
/// let ms = Duration::from_millis;
/// let (predicted, corrected) = (WorldPose::IDENTITY, WorldPose::at(Vec3::X));
/// let mut smoother = Smoother::new(ms(100));
/// smoother.absorb(ms(0), &predicted, &corrected);
/// assert_eq!(smoother.apply(ms(0), &corrected), predicted);
/// assert!((smoother.apply(ms(100), &corrected).position.x - 0.632).abs() < 1e-3);
/// assert_eq!(smoother.apply(ms(2000), &corrected), corrected);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Smoother {
    /// In seconds.
    time_constant: f32,
    /// The offset as it was at `since`. The turn is a scaled axis in the world frame.
    shift: Vec3,
    turn: Vec3,
    since: Duration,
}

impl Smoother {
    /// One with no offset. An offset falls to 37% in each `time_constant`; with zero, jumps show.
    pub const fn new(time_constant: Duration) -> Self {
        let time_constant = time_constant.as_secs_f32();
        Self { time_constant, shift: Vec3::ZERO, turn: Vec3::ZERO, since: Duration::ZERO }
    }

    /// Notes that at `now` the body's own pose jumped from `before` to `after`. A jump that is not
    /// finite is ignored.
    pub fn absorb(&mut self, now: Duration, before: &WorldPose, after: &WorldPose) {
        let shown = self.apply(now, before);
        let shift = shown.position - after.position;
        let turn = (shown.rotation * after.rotation.inverse()).to_scaled_axis();
        if before != after && shift.is_finite() && turn.is_finite() {
            (self.shift, self.turn, self.since) = (shift, turn, now);
        }
    }

    /// Drops the offset, as a teleport should.
    pub const fn clear(&mut self) {
        (self.shift, self.turn) = (Vec3::ZERO, Vec3::ZERO);
    }

    /// Where to draw a body whose own pose at `now` is `pose`.
    pub fn apply(&self, now: Duration, pose: &WorldPose) -> WorldPose {
        let age = now.saturating_sub(self.since).as_secs_f32();
        if age >= LIFETIME * self.time_constant || [self.shift, self.turn] == [Vec3::ZERO; 2] {
            return *pose;
        }
        let left = exp(-age / self.time_constant);
        let rotation = Quat::from_scaled_axis(self.turn * left) * pose.rotation;
        WorldPose::new(pose.position + self.shift * left, rotation)
    }
}
