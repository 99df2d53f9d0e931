//! Continuous collision: sweeps the moves, and resolves their impacts in the order of their times.
//!
//! Work is bounded for each body, with no limit that distant bodies would share. An impact counts
//! against the lighter of its bodies, or against both if they are alike. Its first impacts are exact.
//! After those a body [gives way](give_way), and after that it is no longer in anything's way. So
//! debris never stops a heavy body.

mod ball_time_of_impact;
mod body_impact;
mod give_way;
mod joined_impact;
mod level_impact;
mod queue;
mod report;
mod response;
mod spent_assembly;
mod time_of_impact;

pub(super) use ball_time_of_impact::balls_meet;

use super::context::{LEVEL, Step};
use super::joints::Joints;
use super::moves::{Flags, Plan, Support};
use super::scene::Scene;
use super::twist::Twist;
use super::{sensors, zones};
use crate::math::Lanes;
use crate::world::cells::carve;
use crate::world::event_log::LogWriter;
use crate::world::scratch::{RECORD_CELLS, fits};
use queue::{Queue, Watch};

const _: () = assert!(fits(size_of::<Watch>() + size_of::<u32>(), RECORD_CELLS));

struct Continuous<'c, 's, 'a, 'l, 'w> {
    scene: &'c mut Scene<'s, 'a>,
    joints: &'c mut Joints<'w>,
    queue: Queue<'c>,
    log: &'c mut LogWriter<'l>,
    step: &'c Step<'c>,
}

pub(super) fn resolve_impacts(
    scene: &mut Scene<'_, '_>,
    joints: &mut Joints<'_>,
    mut records: &mut [Lanes],
    log: &mut LogWriter<'_>,
    step: &Step<'_>,
) {
    let slots = scene.bodies.len();
    let watch_words = slots * size_of::<Watch>() / size_of::<u32>();
    let (watches, heap) = carve::<u32>(&mut records, watch_words + slots).split_at_mut(watch_words);
    let queue = Queue::new(bytemuck::cast_slice_mut(watches), heap);
    let mut phase = Continuous { scene, joints, queue, log, step };
    // The solver has reordered the list, and the room for hits must go to the same ones in any world.
    if phase.scene.busy.iter().any(|slot| phase.scene.moves[slot].is(Flags::STRUCK)) {
        phase.scene.sort_busy();
    }
    for place in 0..phase.scene.busy.len {
        let slot = phase.scene.busy.get(place);
        if phase.scene.moves[slot].is(Flags::STRUCK) {
            phase.report_solved_hits(slot);
        }
        if phase.scene.moves[slot].is(Flags::ON_BUMPER) {
            phase.kick_from_rest(slot);
            phase.scene.cover_move(slot, step);
        }
    }
    for place in 0..phase.scene.busy.len {
        let slot = phase.scene.busy.get(place);
        if phase.scene.moves[slot].is(Flags::SWEEPS_LEVEL | Flags::SWEEPS_BODIES) {
            phase.look_ahead(slot, true);
        }
    }

    while let Some((slot, impact)) = phase.queue.pop() {
        let other = impact.other as usize;
        let changes = phase.scene.moves.get(other).map(|it| u32::from(it.counts.course_changes));
        let is_current = changes.is_none_or(|changes| changes == impact.course_changes);
        if is_current && !phase.joints.is_empty() && phase.hit_joined([slot, other], impact.time) {
            continue;
        }
        let mut redirected = None;
        if impact.other == LEVEL {
            phase.hit_level(slot, impact.time, &impact.touch);
        } else if is_current {
            redirected = phase.hit_body([slot, other], impact.time).then_some(other);
        }
        let looking = || [slot].into_iter().chain(redirected);
        looking().for_each(|slot| phase.scene.cover_move(slot, step));
        looking().for_each(|slot| phase.look_ahead(slot, false));
    }
}

impl Continuous<'_, '_, '_, '_, '_> {
    /// Queues a body's first impact, in place of any that it had.
    #[inline]
    fn look_ahead(&mut self, slot: usize, is_first_look: bool) {
        let impact = time_of_impact::first(self.scene, slot, is_first_look, self.step);
        if impact.is_some() || self.scene.moves[slot].is(Flags::HAS_WATCH) {
            self.admit(slot);
            self.queue.set(slot, impact);
        }
    }

    #[inline]
    fn admit(&mut self, slot: usize) {
        if !self.scene.moves[slot].is(Flags::HAS_WATCH) {
            self.scene.enlist(slot, Flags::HAS_WATCH);
            self.queue.admit(slot);
        }
    }

    /// Brings a body to `time`, where its move gives it `twist`. Returns the twist that it then has.
    fn advance(&mut self, slot: usize, time: f32, twist: Twist) -> Twist {
        if self.scene.has_sensors && time > self.scene.moves[slot].time {
            sensors::cross(self.scene, slot, time, self.step);
        }
        let (body, planned) = (&mut self.scene.bodies[slot], &mut self.scene.moves[slot]);
        zones::cross(body, planned, time, self.step);
        planned.advance(body, time, twist)
    }

    /// Plans the rest of a body's tick from `twist`. Returns the support that a ball still touches.
    fn replan(&mut self, slot: usize, twist: Twist) -> Option<Support> {
        let (body, planned, step) =
            (&mut self.scene.bodies[slot], &mut self.scene.moves[slot], self.step);
        let support =
            if let Plan::Supported(support) = planned.plan { Some(support) } else { None };
        body.set_twist(twist, step);
        planned.note_course_change();
        // The solver has already spent the whole tick's forces on its bodies.
        if planned.is(Flags::SOLVED | Flags::SWAMPED) {
            planned.coast(body.twist());
        } else {
            planned.plan_free(body, step);
        }
        // A ball that was knocked hard into its support is left for the sweep to bounce.
        let bounce_speed = step.bounce_speed;
        let support =
            support.filter(|it| -twist.velocity.dot(it.normal.aligned()) <= bounce_speed)?;
        planned.lean_on(body, &support, step);
        Some(support)
    }
}
