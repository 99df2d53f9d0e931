//! Keeps bodies out of chunks that are not loaded.
//!
//! A body that waits sits a tick out, as one that is out of bounds does, and keeps its velocity. So does all that it
//! touches or is joined to, which would otherwise fall through it.

use super::List;
use crate::geometry::Level;
use crate::math::Vec3;
use crate::world::state::Status;
use crate::world::tolerance::WAITING_DISTANCE;
use crate::world::{Body, BodyId, World};

impl Body {
    #[inline]
    pub(super) fn is_waiting(&self) -> bool {
        self.state.is(Status::WAITING)
    }

    /// A mover keeps to its path, whatever is loaded.
    fn can_wait(&self) -> bool {
        !(self.is_mover() || self.is_out_of_bounds() || self.is_waiting())
    }

    /// The velocity that its queued impulse adds.
    fn queued_velocity(&self) -> Vec3 {
        self.state.pushes.impulse * self.mass_properties().inverse_mass()
    }
}

impl World<'_> {
    /// Each body that cannot move because a [chunk](crate::geometry::ChunkedLevel) of `level` near it is not loaded,
    /// in id order, with that chunk's index. A sleeper needs no chunk, and a mover never waits.
    ///
    /// A step leaves such a body where it is, with all that it touches or is joined to. They keep their velocities,
    /// and go on once the chunk is loaded.
    pub fn awaited_chunks(&self, level: &Level<'_>) -> impl Iterator<Item = (BodyId, usize)> {
        let count = if level.lacks_chunks() { self.len() } else { 0 };
        let awaited = |body: &Body| Some((body.id(), self.chunk_awaited_by(body, level)?));
        self.bodies().take(count).filter_map(awaited)
    }

    fn chunk_awaited_by(&self, body: &Body, level: &Level<'_>) -> Option<usize> {
        if !body.can_wait() || (self.allows_sleep(level) && body.stays_asleep(level)) {
            return None;
        }
        let travel = (body.velocity() + body.queued_velocity()).length() * self.config.dt()
            + body.state.pushes.shift.length();
        level.missing_chunk(body.position(), body.bounding_radius() + travel + WAITING_DISTANCE)
    }

    /// Marks the bodies that must wait, before a step. Returns whether there are any.
    #[inline(never)]
    pub(super) fn begin_waiting(&mut self, level: &Level<'_>) -> bool {
        let mut len = 0;
        for slot in 0..self.len() {
            if self.chunk_awaited_by(&self.bodies.by_slot()[slot], level).is_some() {
                self.bodies.split().0[slot].state.set(Status::WAITING, true);
                (self.busy[len], len) = (slot as u32, len + 1);
            }
        }
        let count = self.spread_waiting(len);
        for &slot in &self.busy[..count] {
            let body = &mut self.bodies.split().0[slot as usize];
            if !body.state.pushes.is_spent() {
                // No time passes for it, so only its impulses count.
                let (velocity, pushes) = (body.queued_velocity(), body.state.pushes);
                let motion = &mut body.state.motion;
                motion.velocity += body.definition.def.locks.free_part(velocity.aligned()).packed();
                motion.spin += pushes.spin_change;
                *motion = motion.tidied();
                body.state.wake();
            }
            body.state.set(Status::OUT_OF_BOUNDS, true);
        }
        count > 0
    }

    /// Adds to the first `len` of the busy list all that those touch or are joined to. Returns its new length.
    fn spread_waiting(&mut self, len: usize) -> usize {
        let ((bodies, order), mut list) =
            (self.bodies.split(), List { slots: &mut self.busy, len });
        let add = |list: &mut List<'_>, bodies: &mut [Body], slot: usize| {
            if bodies[slot].can_wait() {
                bodies[slot].state.set(Status::WAITING, true);
                list.push(slot);
            }
        };
        let mut place = 0;
        while place < list.len {
            while place < list.len {
                let slot = list.get(place);
                let bounds = bodies[slot].resting_bounds();
                self.broad_phase.overlapping(&bounds, |other| {
                    if bodies[other].is_beside(&bodies[slot]) {
                        add(&mut list, bodies, other);
                    }
                });
                place += 1;
            }
            for owner in (0..bodies.len()).filter(|_| self.pool.joints > 0) {
                for (_, joint) in bodies[owner].whole_joints(&self.pool.slots) {
                    let partner = joint.partner().and_then(|id| order.slot_of(id));
                    let pair = [owner, partner.unwrap_or(owner)];
                    if pair.iter().any(|&slot| bodies[slot].is_waiting()) {
                        pair.into_iter().for_each(|slot| add(&mut list, bodies, slot));
                    }
                }
            }
        }
        list.len
    }

    /// Undoes [`Self::begin_waiting`], after the step.
    #[inline(never)]
    pub(super) fn end_waiting(&mut self) {
        for (slot, body) in self.bodies.split().0.iter_mut().enumerate() {
            if body.is_waiting() {
                body.state.set(Status::WAITING, false);
                body.state.set(Status::OUT_OF_BOUNDS, false);
                self.broad_phase.set(slot, &body.resting_bounds());
            }
        }
        self.broad_phase.refit();
    }
}
