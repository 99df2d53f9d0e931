//! How the host describes an obstacle that follows a set path, whatever is in its way.

use core::f32::consts::TAU;

use super::leg::{Easing, Leg, MAX_LEGS, Schedule, Start};
use crate::InvalidValue;
use crate::math::{Quat, Vec3, WorldPose};

/// The path of a kinematic obstacle: a lift, a turntable, a flipper or a crusher. Give it to
/// [`BodyBuilder::mover`](super::BodyBuilder::mover).
///
/// A mover pushes and carries other bodies, and nothing pushes it. Its pose follows from a count of
/// ticks in its state, so clients predict it exactly. The path is a closed loop of up to 32 legs of
/// 1 to 1,000,000 ticks, in world coordinates, at up to 20 m a tick. The world checks all that.
///
/// ```
/// use backspin::dynamics::Motion;
/// use backspin::geometry::Level;
/// use backspin::math::{Pose, Vec3};
/// use backspin::world::{BodyBuilder, BodyId, Mover, World, WorldConfig};
///
/// let lift = Mover::lift(Pose::IDENTITY, Vec3::Y * 3.0, 120, 30);
/// let (platform, rider) = (BodyId(0), BodyId(1));
/// let mut world = World::new_with_parts(WorldConfig::new(), 2, lift.slots_needed())?;
/// world.insert(platform, BodyBuilder::new().cuboid(Vec3::new(2.0, 0.5, 2.0)).mover(&lift), Motion::default())?;
/// world.insert(rider, BodyBuilder::new().sphere(0.5), Motion::at(Vec3::Y))?;
/// (0..160).for_each(|_| world.step(&Level::empty()));
/// assert!((world.body(rider)?.position().y - 4.0).abs() < 0.01);
/// # Ok::<(), backspin::world::WorldError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Mover {
    start: WorldPose,
    /// One more than is allowed, so that too many can be told from just enough.
    pub(super) legs: heapless::Vec<Leg, { MAX_LEGS + 1 }>,
    pub(super) schedule: Schedule,
}

impl Mover {
    /// A path that starts at `start`. Add legs until it is back there.
    pub fn path(start: impl Into<WorldPose>) -> Self {
        Self { start: start.into(), legs: heapless::Vec::new(), schedule: Schedule::ENDLESS }
    }

    /// Adds a leg that goes straight to `pose` in `ticks`, turning the short way round.
    #[must_use]
    pub fn to(mut self, pose: impl Into<WorldPose>, ticks: u32, easing: Easing) -> Self {
        let _ = self.legs.push(Leg { end: pose.into(), ticks, easing });
        self
    }

    /// Adds a leg that stands still for `ticks`, unless that is zero.
    #[must_use]
    pub fn wait(self, ticks: u32) -> Self {
        let here = self.end();
        if ticks == 0 { self } else { self.to(here, ticks, Easing::Steady) }
    }

    /// Makes it wait at its start, and go round once for each [`trigger`](super::BodyMut::trigger).
    #[must_use]
    pub fn on_trigger(mut self) -> Self {
        self.schedule.start = Start::OnTrigger;
        self
    }

    /// Makes it begin `ticks` into its loop, to stagger a row of movers.
    #[must_use]
    pub fn with_phase(mut self, ticks: u32) -> Self {
        self.schedule.phase = ticks;
        self
    }

    /// Waits, glides by `travel`, waits and glides back, for ever.
    pub fn lift(
        start: impl Into<WorldPose>,
        travel: Vec3,
        move_ticks: u32,
        wait_ticks: u32,
    ) -> Self {
        let start = start.into();
        let far = WorldPose { position: start.position + travel, ..start };
        let out = Self::path(start).wait(wait_ticks).to(far, move_ticks, Easing::Smooth);
        out.wait(wait_ticks).to(start, move_ticks, Easing::Smooth)
    }

    /// Turns anticlockwise about `axis` through its origin, for ever. A turn takes at least 4 ticks.
    pub fn turntable(pose: impl Into<WorldPose>, axis: Vec3, ticks_per_turn: u32) -> Self {
        let pose = pose.into();
        // Four legs, so that each is well under half a turn.
        let mark = |quarter: u32| (u64::from(ticks_per_turn) * u64::from(quarter) / 4) as u32;
        (1..=4).fold(Self::path(pose), |path, quarter| {
            let angle = TAU * (mark(quarter) as f32 / ticks_per_turn as f32);
            let end = if quarter == 4 { pose } else { turned(pose, axis, angle) };
            path.to(end, mark(quarter) - mark(quarter - 1), Easing::Steady)
        })
    }

    /// When triggered, snaps through `angle`, under π radians, about `axis` through its origin. It
    /// holds there, and takes twice as long to swing back.
    pub fn flipper(
        rest: impl Into<WorldPose>,
        axis: Vec3,
        angle: f32,
        swing_ticks: u32,
        hold_ticks: u32,
    ) -> Self {
        let rest = rest.into();
        let up = Self::path(rest).to(turned(rest, axis, angle), swing_ticks, Easing::Steady);
        up.wait(hold_ticks).to(rest, swing_ticks.saturating_mul(2), Easing::Smooth).on_trigger()
    }

    /// When triggered, falls by `drop`, stays down, and glides back up.
    pub fn crusher(
        top: impl Into<WorldPose>,
        drop: Vec3,
        fall_ticks: u32,
        hold_ticks: u32,
        rise_ticks: u32,
    ) -> Self {
        let top = top.into();
        let down = Self::path(top).to(
            WorldPose { position: top.position + drop, ..top },
            fall_ticks,
            Easing::Falling,
        );
        down.wait(hold_ticks).to(top, rise_ticks, Easing::Smooth).on_trigger()
    }

    /// How many of a world's part slots the path takes: one for each leg.
    pub fn slots_needed(&self) -> usize {
        self.legs.len()
    }

    fn end(&self) -> WorldPose {
        self.legs.last().map_or(self.start, |leg| leg.end)
    }

    /// What the legs alone cannot show.
    pub(super) fn check_closed(&self) -> Result<(), InvalidValue> {
        self.start.check()?;
        InvalidValue::require(
            self.end() == self.start,
            "a mover's path",
            "back at its start after the last leg",
        )
    }
}

fn turned(pose: WorldPose, axis: Vec3, angle: f32) -> WorldPose {
    // A bad axis spoils the pose, so that the world refuses it.
    let axis = axis.normalize_or(Vec3::splat(f32::NAN));
    WorldPose { rotation: Quat::from_scaled_axis(axis * angle) * pose.rotation, ..pose }
}
