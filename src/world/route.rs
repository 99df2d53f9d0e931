//! Where on its path a mover is now, and where it will be.

use super::definition::Definition;
use super::item::Item;
use super::leg::{Start, checked_period, pose_at};
use super::part_slot::PartSlot;
use super::state::Status;
use super::{Body, BodyBuilder, World};
use crate::dynamics::Motion;
use crate::math::{Vec3, WorldPose};

/// A stretch of the future is sampled at least this many times.
const SAMPLES_AHEAD: u32 = 4;

impl Body {
    /// Whether it is a mover that other bodies can start.
    pub(crate) fn has_trigger(&self) -> bool {
        self.definition
            .def
            .schedule
            .is_some_and(|schedule| matches!(schedule.start, Start::OnTrigger))
    }

    /// How many ticks into its loop it is, if it is a mover.
    pub(crate) fn mover_clock(&self) -> Option<u32> {
        self.is_mover().then_some(self.state.clock)
    }

    /// Whether it is a mover with the very legs and schedule that `other` describes.
    pub(super) fn has_route_of<const PARTS: usize>(
        &self,
        pool: &[PartSlot],
        other: &BodyBuilder<PARTS>,
    ) -> bool {
        self.is_mover()
            && self.definition.def.schedule == other.def.schedule
            && self.definition.legs(pool).eq(other.items().filter_map(Item::leg))
    }

    /// Puts a mover at the start of its path, and any other body's clock at zero.
    pub(super) fn start_route(&mut self, pool: &[PartSlot]) {
        let (schedule, period) = (self.definition.def.schedule, self.definition.period(pool));
        self.state.clock = schedule.map_or(0, |schedule| schedule.phase % period);
        if self.is_mover() {
            let pose = pose_at(self.definition.legs(pool), self.state.clock);
            self.state.motion = Motion::at(pose.position).with_rotation(pose.rotation);
            self.state.set(Status::OUT_OF_BOUNDS, false);
            self.has_previous = false;
        }
    }

    /// How its origin moves in the coming tick of `world`. A mover's is exact, unless it is only now triggered. Any
    /// other body's is as it now is.
    pub(super) fn coming_motion(&self, world: &World<'_>) -> Motion {
        if !self.is_mover() {
            return self.motion().with_velocity(self.velocity_at(self.position()));
        }
        let (from, (_, to)) = (self.pose(), self.next_on_path(&world.pool.slots, false));
        let turn = match from.rotation == to.rotation {
            true => Vec3::ZERO,
            false => (to.rotation * from.rotation.inverse()).to_scaled_axis(),
        };
        let [velocity, spin] = [to.position - from.position, turn].map(|it| it / world.config.dt());
        Motion { velocity, spin, ..self.motion() }
    }

    /// A mover's clock and pose at the end of the coming tick.
    pub(super) fn next_on_path(&self, pool: &[PartSlot], is_triggered: bool) -> (u32, WorldPose) {
        self.after_on_path(pool, self.state.clock, is_triggered)
    }

    /// A mover's clock and pose a tick after its clock reads `clock`.
    pub(super) fn after_on_path(
        &self,
        pool: &[PartSlot],
        clock: u32,
        is_triggered: bool,
    ) -> (u32, WorldPose) {
        let period = self.definition.period(pool);
        let is_waiting = self.has_trigger() && clock == 0 && !is_triggered;
        let clock = if is_waiting { 0 } else { (clock % period + 1) % period };
        (clock, pose_at(self.definition.legs(pool), clock))
    }
}

impl World<'_> {
    /// Poses that the mover at `index` comes to within `ticks`, if nothing more triggers it: at the end of each
    /// leg, and at even steps between. Any that is its present one is left out.
    pub(crate) fn poses_ahead(&self, index: usize, ticks: u32) -> impl Iterator<Item = WorldPose> {
        let (body, pool) = (self.body_at(index), &*self.pool.slots);
        let (legs, period) = (body.definition.legs(pool), body.definition.period(pool));
        let clock = body.state.clock % period;
        let span = ticks.min(match body.has_trigger() {
            true if clock == 0 && !body.state.pushes.trigger => 0,
            true => period - clock,
            false => period,
        });
        let leg_ends = legs.clone().scan(0, move |end, leg| {
            *end += leg.ticks;
            Some((*end + period - clock) % period)
        });
        let steps = (1..=SAMPLES_AHEAD).map(move |step| (span * step).div_ceil(SAMPLES_AHEAD));
        let times = steps.rev().chain(leg_ends).filter(move |ahead| (1..=span).contains(ahead));
        let poses = times.map(move |ahead| pose_at(legs.clone(), (clock + ahead) % period));
        poses.filter(|&pose| pose != body.pose())
    }
}

impl Definition {
    /// The ticks of a mover's loop. It is never zero.
    fn period(&self, pool: &[PartSlot]) -> u32 {
        self.legs(pool).map(|leg| leg.ticks).sum::<u32>().max(1)
    }
}

impl BodyBuilder {
    /// Where a mover whose clock reads `clock` will be in `ticks`, if nothing triggers it. `None`
    /// unless this is a valid mover.
    pub(crate) fn mover_poses<const N: usize>(
        &self,
        clock: u32,
        ticks: [u32; N],
    ) -> Option<[WorldPose; N]> {
        let (schedule, legs) = (self.def.schedule?, self.items().filter_map(Item::leg));
        let period = u64::from(checked_period(legs.clone()).ok()?);
        Some(ticks.map(|ticks| {
            let later = u64::from(clock) + u64::from(ticks);
            let is_waiting = schedule.start == Start::OnTrigger && (clock == 0 || later >= period);
            pose_at(legs.clone(), if is_waiting { 0 } else { (later % period) as u32 })
        }))
    }
}
