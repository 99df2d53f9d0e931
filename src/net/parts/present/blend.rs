//! A pose at any moment, from the motions at a few ticks.

use crate::Tick;
use crate::dynamics::Motion;
use crate::math::{Quat, Vec3, WorldPose, clamp, min};
use crate::net::TickTime;
use crate::world::Shown;

/// Past its newest keyframe a body coasts for two of its gaps between keyframes, so that one which
/// is rarely updated keeps moving, but within these times in seconds. Then it stands.
const LEAST_COAST: f32 = 0.25;
const GREATEST_COAST: f32 = 1.0;

/// A body at one tick. Its velocity is that of its origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Keyframe {
    pub(crate) tick: Tick,
    pub(crate) motion: Motion,
    pub(crate) teleports: u8,
}

/// The pose at `time`, from `frames` in order of their ticks, each `dt` seconds long. Only the one
/// or two that are needed are given to `expand`. If `time` is meant to be `ahead` of them by some seconds,
/// it coasts for that much longer.
pub(crate) fn pose_at<T: Copy>(
    frames: impl Iterator<Item = (Tick, T)>,
    expand: impl Fn(Tick, T) -> Keyframe,
    (time, ahead): (TickTime, f32),
    dt: f32,
) -> Option<Shown> {
    let (mut older, mut before, mut after) = (None, None, None);
    for frame in frames {
        if frame.0.is_after(time.tick()) {
            after = Some(frame);
            break;
        }
        older = before.replace(frame);
    }
    let [before, after] = [before, after].map(|it| it.map(|(tick, frame)| expand(tick, frame)));
    let nearest = before.or(after)?;
    let elapsed = time.ticks_since(nearest.tick.into()) * dt;
    let pose = match (before, after) {
        (Some(before), Some(after)) if before.teleports == after.teleports => {
            let gap = after.tick.since(before.tick) as f32 * dt;
            interpolated(&before.motion, &after.motion, gap, elapsed)
        }
        _ => {
            let gap = older.map_or(0.0, |(older, _)| nearest.tick.since(older) as f32 * dt);
            let limit = clamp(2.0 * gap, LEAST_COAST, GREATEST_COAST) + ahead;
            coasted(&nearest.motion, clamp(elapsed, -LEAST_COAST, limit))
        }
    };
    Some(Shown { pose, teleports: nearest.teleports })
}

fn coasted(motion: &Motion, seconds: f32) -> WorldPose {
    let rotation = Quat::from_scaled_axis(motion.spin * seconds) * motion.rotation;
    WorldPose::new(motion.position + motion.velocity * seconds, rotation)
}

/// The position is on the cubic that matches both positions and both velocities. For the rotation
/// each end coasts to the moment and the two are blended, which is right even for a body that turns
/// more than half-way round in the gap.
fn interpolated(from: &Motion, to: &Motion, gap: f32, elapsed: f32) -> WorldPose {
    let (mut gap, mut elapsed) = (gap, elapsed);
    let travel = to.position - from.position;
    if from.velocity == Vec3::ZERO && from.spin == Vec3::ZERO && to.velocity != Vec3::ZERO {
        // A body at rest is not updated, so it may have set off at any time in the gap. Take it to
        // have accelerated evenly.
        let moving = min(2.0 * travel.length() / to.velocity.length(), gap);
        (gap, elapsed) = (moving, elapsed - (gap - moving));
        if elapsed <= 0.0 || gap <= 0.0 {
            return from.pose();
        }
    }
    let s = elapsed / gap;
    let bend = (from.velocity * (1.0 - s) - to.velocity * s) * (gap * s * (1.0 - s));
    let position = from.position + travel * (s * s * (3.0 - 2.0 * s)) + bend;
    let [early, late] = [coasted(from, elapsed), coasted(to, elapsed - gap)];
    WorldPose::new(position, early.rotation.slerp(late.rotation, s))
}
