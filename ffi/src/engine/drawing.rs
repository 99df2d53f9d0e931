//! Where to draw a body: between snapshots, and across a correction

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::{Vec3, WorldPose};
use backspin::net::{Interpolator, Smoother, Timeline};

use super::clocks::BsTickTime;
use crate::boundary::*;

/// The time at which to draw remote bodies: just far enough behind the newest snapshot that the next has nearly
/// always come.
pub struct BsTimeline;

impl Handle for BsTimeline {
    type Object = Timeline;
}

/// The last 16 snapshots of one remote body, and its pose at any moment.
pub struct BsInterpolator;

impl Handle for BsInterpolator {
    type Object = Interpolator<16>;
}

/// Turns the jumps of one body's pose into an offset that fades.
pub struct BsSmoother;

impl Handle for BsSmoother {
    type Object = Smoother;
}

/// Makes a timeline for `tick_rate` ticks a second, from 20 to 240.
#[unsafe(no_mangle)]
pub extern "C" fn bs_timeline_create(
    tick_rate: u32,
    memory: In<BsMemory>,
    timeline: Out<Mut<BsTimeline>>,
) -> BsStatus {
    create(memory, timeline, |_| Ok(Timeline::new(narrow(tick_rate, "the tick rate")?)?))
}

/// Frees a timeline.
#[unsafe(no_mangle)]
pub extern "C" fn bs_timeline_destroy(timeline: Mut<BsTimeline>) -> BsStatus {
    timeline.destroy()
}

/// Notes that the snapshot of `tick` came in at `now`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_timeline_observe(
    timeline: Mut<BsTimeline>,
    now: BsTime,
    tick: Tick,
) -> BsStatus {
    guard(|| timeline.write().map(|mut timeline| timeline.observe(duration(now), tick)))
}

/// The moment to draw in the frame at `now`, or `BS_NONE` until there has been a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn bs_timeline_time(
    timeline: Ref<BsTimeline>,
    now: BsTime,
    time: Out<BsTickTime>,
) -> BsStatus {
    guard(|| time.fill(|| found(timeline.read()?.time(duration(now))).map(Into::into)))
}

/// Makes an interpolator for `tick_rate` ticks a second, from 20 to 240.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interpolator_create(
    tick_rate: u32,
    memory: In<BsMemory>,
    interpolator: Out<Mut<BsInterpolator>>,
) -> BsStatus {
    create(memory, interpolator, |_| Ok(Interpolator::new(narrow(tick_rate, "the tick rate")?)?))
}

/// Frees an interpolator.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interpolator_destroy(interpolator: Mut<BsInterpolator>) -> BsStatus {
    interpolator.destroy()
}

/// Adds a snapshot, unless it is no later than the newest. Those whose counts of `teleports` differ are not blended.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interpolator_push(
    interpolator: Mut<BsInterpolator>,
    tick: Tick,
    motion: In<Motion>,
    teleports: u32,
) -> BsStatus {
    guard(|| Ok(interpolator.write()?.push(tick, motion.read()?, teleports as u8)?))
}

/// The pose at `time` and how fast it moves, in m/s, or `BS_NONE` until there is a snapshot. `velocity` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interpolator_pose(
    interpolator: Ref<BsInterpolator>,
    time: BsTickTime,
    pose: Out<WorldPose>,
    velocity: Out<Vec3>,
) -> BsStatus {
    guard(|| {
        let (interpolator, time) = (interpolator.read()?, time.to_rust()?);
        pose.check()
            .and_then(|()| velocity.fill_if_wanted(|| found(interpolator.velocity(time))))?;
        pose.fill(|| found(interpolator.pose(time)))
    })
}

/// Makes a smoother whose offset falls to 37% in each `time_constant`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_smoother_create(
    time_constant: BsTime,
    memory: In<BsMemory>,
    smoother: Out<Mut<BsSmoother>>,
) -> BsStatus {
    create(memory, smoother, |_| Ok(Smoother::new(duration(time_constant))))
}

/// Frees a smoother.
#[unsafe(no_mangle)]
pub extern "C" fn bs_smoother_destroy(smoother: Mut<BsSmoother>) -> BsStatus {
    smoother.destroy()
}

/// Notes that at `now` the body's own pose jumped. A jump that is not finite is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn bs_smoother_absorb(
    smoother: Mut<BsSmoother>,
    now: BsTime,
    before: In<WorldPose>,
    after: In<WorldPose>,
) -> BsStatus {
    guard(|| {
        smoother.write()?.absorb(duration(now), &before.read()?, &after.read()?);
        Ok(())
    })
}

/// Drops the offset, as a teleport should.
#[unsafe(no_mangle)]
pub extern "C" fn bs_smoother_clear(smoother: Mut<BsSmoother>) -> BsStatus {
    guard(|| smoother.write().map(|mut smoother| smoother.clear()))
}

/// Where to draw a body whose own pose at `now` is `pose`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_smoother_apply(
    smoother: Ref<BsSmoother>,
    now: BsTime,
    pose: In<WorldPose>,
    shown: Out<WorldPose>,
) -> BsStatus {
    guard(|| shown.fill(|| Ok(smoother.read()?.apply(duration(now), &pose.read()?))))
}
