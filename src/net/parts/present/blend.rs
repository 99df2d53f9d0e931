//! A pose at any moment, from the motions at a few ticks.

use crate::Tick;
use crate::dynamics::Motion;
use crate::math::{Quat, Vec3, WorldPose, clamp, max, min};
use crate::net::TickTime;
use crate::world::Shown;

/// Past its newest keyframe a body coasts for two of its gaps between keyframes, so that one which
/// is rarely updated keeps moving, but within these times in seconds. Then it stands.
const LEAST_COAST: f32 = 0.25;
const GREATEST_COAST: f32 = 1.0;

/// Forces are taken to change a velocity at up to this many m/s², or twice as fast as in the gap before. A change
/// of twice that or more is an impact.
const USUAL_ACCELERATION: f32 = 30.0;

/// A body at one tick. Its velocity is that of its origin, or of its centre of mass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Keyframe {
    pub(crate) tick: Tick,
    pub(crate) motion: Motion,
    pub(crate) teleports: u8,
}

/// The pose at `time` and the velocity of the origin, from `frames` in order of their ticks, each `dt` seconds
/// long. Only those that are needed are given to `expand`. If `time` is meant to be `ahead` of them by some
/// seconds, it coasts for that much longer.
pub(crate) fn motion_at<T: Copy>(
    mut frames: impl Iterator<Item = (Tick, T)>,
    expand: impl Fn(Tick, T) -> Keyframe,
    (time, ahead): (TickTime, f32),
    dt: f32,
) -> Option<(Shown, Vec3)> {
    let (mut older, mut before, mut after) = (None, None, None);
    for frame in frames.by_ref() {
        if frame.0.is_after(time.tick()) {
            after = Some(frame);
            break;
        }
        older = before.replace(frame);
    }
    let [before, after] = [before, after].map(|it| it.map(|(tick, frame)| expand(tick, frame)));
    let nearest = before.or(after)?;
    let elapsed = time.ticks_since(nearest.tick.into()) * dt;
    let last_gap = older.map_or(0.0, |(older, _)| nearest.tick.since(older) as f32 * dt);
    let (pose, velocity) = match (before, after) {
        (Some(before), Some(after)) if before.teleports == after.teleports => {
            let gap = after.tick.since(before.tick) as f32 * dt;
            let acceleration = |inner: &Keyframe, outer: Option<(Tick, T)>| {
                let outer = outer.map(|(tick, frame)| expand(tick, frame))?;
                Some(
                    (outer.motion.velocity - inner.motion.velocity)
                        / (outer.tick.since(inner.tick) as f32 * dt),
                )
            };
            let beside = || [acceleration(&before, older), acceleration(&after, frames.next())];
            interpolated([&before.motion, &after.motion], (gap, elapsed), beside)
        }
        _ => {
            let limit = clamp(2.0 * last_gap, LEAST_COAST, GREATEST_COAST) + ahead;
            let coast = clamp(elapsed, -LEAST_COAST, limit);
            let velocity = if coast == elapsed { nearest.motion.velocity } else { Vec3::ZERO };
            (coasted(&nearest.motion, coast), velocity)
        }
    };
    Some((Shown { pose, teleports: nearest.teleports }, velocity))
}

fn coasted(motion: &Motion, seconds: f32) -> WorldPose {
    let rotation = Quat::from_scaled_axis(motion.spin * seconds) * motion.rotation;
    WorldPose::new(motion.position + motion.velocity * seconds, rotation)
}

/// The pose and velocity `elapsed` seconds into a `gap`.
///
/// The velocity changes from the first to the second about one moment, which is chosen so that the body goes the
/// right distance. Under a steady force that is the middle, and the path is the parabola. It stays between the
/// two tangents, where a cubic would carry a body that lands through the floor. At an impact the change is sudden,
/// and on each side of it the body accelerates as it does in the gap `beside` that.
///
/// For the rotation each end coasts to the moment and the two are blended, which is right even for a body that
/// turns more than half-way round in the gap.
fn interpolated(
    [from, to]: [&Motion; 2],
    (mut gap, mut elapsed): (f32, f32),
    beside: impl FnOnce() -> [Option<Vec3>; 2],
) -> (WorldPose, Vec3) {
    let (travel, change) = (to.position - from.position, to.velocity - from.velocity);
    if from.velocity == Vec3::ZERO && from.spin == Vec3::ZERO && to.velocity != Vec3::ZERO {
        // A body at rest is not updated, so it may have set off at any time in the gap. Take it to
        // have accelerated evenly.
        let moving = min(2.0 * travel.length() / to.velocity.length(), gap);
        (gap, elapsed) = (moving, elapsed - (gap - moving));
        if elapsed <= 0.0 || gap <= 0.0 {
            return (from.pose(), Vec3::ZERO);
        }
    }
    let s = elapsed / gap;
    let (suddenness, [early, late]) = impact(change.length() / gap, beside);

    // No timing of the change explains a surplus of much over this. Such a one is the origin's swing about a
    // centre of mass whose velocity was given, and follows an arc.
    let explicable = 0.5 * change.length() * gap;
    let surplus = travel - (from.velocity + to.velocity) * (0.5 * gap);
    let swing = surplus * clamp(surplus.length() / explicable - 1.25, 0.0, 1.0);
    let bow = ((from.spin + to.spin) * (0.5 * gap)).clamp_length(1.0).cross(swing) * 0.5;

    let jump_at = |moment: f32| change - early * moment - late * (gap - moment);
    let path = |moment: f32, time: f32| {
        let (share, seconds) = ramp(time - moment, min(moment, gap - moment) * (1.0 - suddenness));
        let (since, jump) = (max(time - moment, 0.0), jump_at(moment));
        let bend = (early * (time * time) + (late - early) * (since * since)) * 0.5;
        let velocity = from.velocity + early * time + (late - early) * since + jump * share;
        (from.velocity * time + bend + jump * seconds, velocity)
    };
    let missed = |moment| travel - swing - path(moment, gap).0;
    // Two steps of Newton's method. With no change a step is NaN, which `clamp` makes the start.
    let moment = (0..2).fold(0.5 * gap, |moment, _| {
        let jump = jump_at(moment);
        clamp(moment - missed(moment).dot(jump) / jump.length_squared(), 0.0, gap)
    });

    let ((offset, velocity), rest) = (path(moment, elapsed), missed(moment));
    let position = from.position
        + (offset + rest * (s * s * (3.0 - 2.0 * s)) + swing * s - bow * (s * (1.0 - s)));
    let drift = (rest * (6.0 * s * (1.0 - s)) + swing - bow * (1.0 - 2.0 * s)) / gap;
    let rotation = coasted(from, elapsed).rotation.slerp(coasted(to, elapsed - gap).rotation, s);
    (WorldPose::new(position, rotation), velocity + drift)
}

/// How surely, from 0 to 1, a gap with this mean `acceleration` holds an impact, and by that share the
/// accelerations before and after it.
fn impact(acceleration: f32, beside: impl FnOnce() -> [Option<Vec3>; 2]) -> (f32, [Vec3; 2]) {
    if acceleration <= USUAL_ACCELERATION {
        return (0.0, [Vec3::ZERO; 2]);
    }
    let beside = beside().map(Option::unwrap_or_default);
    let usual = max(USUAL_ACCELERATION, 2.0 * beside[0].length());
    let share = clamp(acceleration / usual - 1.0, 0.0, 1.0);
    // A greater one is another impact.
    (share, beside.map(|it| if it.length() <= usual { it * share } else { Vec3::ZERO }))
}

/// A share that rises evenly from 0 to 1 within `half_width` of zero, and its integral, at `time`.
fn ramp(time: f32, half_width: f32) -> (f32, f32) {
    if time.abs() >= half_width {
        return if time > 0.0 { (1.0, time) } else { (0.0, 0.0) };
    }
    let share = 0.5 + 0.5 * time / half_width;
    (share, share * share * half_width)
}
