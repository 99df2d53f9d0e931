//! Takes bodies from one world to another, as they are and without disturbing any.

use core::ops::{Range, RangeInclusive};

use super::state::Pushes;
use super::{Body, BodyId, World, WorldError};
use crate::Tick;
use crate::dynamics::Motion;
use crate::math::WorldPose;

impl World<'_> {
    /// Makes this world hold the body that `source` has at `index`, bit for bit, in place of any with its
    /// id. Returns its index here. If there is no room, nothing changes.
    pub(crate) fn copy_from(
        &mut self,
        source: &World<'_>,
        index: usize,
    ) -> Result<usize, WorldError> {
        let theirs = source.body_at(index);
        let slots = &source.pool.slots[theirs.definition.span.range()];
        let place = self.bodies.order().search(theirs.id);
        let mut copy = Body { has_stepped: false, ..theirs.clone_whole() };
        let index = match place {
            Ok(index) => {
                let (slot, old) = (self.bodies.order().slot_at(index), self.body_at(index));
                let span = old.definition.span;
                self.pool.check_room(span.len(), theirs.part_slots())?;
                self.pool.exchange(span, &mut copy.definition.span, self.bodies.by_slot_mut());
                self.pool.slots[copy.definition.span.range()].copy_from_slice(slots);
                self.bodies.by_slot_mut()[slot] = copy;
                self.reindex(slot);
                index
            }
            Err(_) if self.len() == self.capacity() => {
                return Err(WorldError::Full { capacity: self.capacity() });
            }
            Err(index) => {
                self.pool.check_room(0, theirs.part_slots())?;
                self.pool.claim(&mut copy.definition.span);
                self.pool.slots[copy.definition.span.range()].copy_from_slice(slots);
                let slot = self.bodies.insert(index, copy);
                self.index(slot);
                index
            }
        };
        Ok(index)
    }

    /// Takes every body out, for a sweeper to put its own in.
    pub(super) fn start_over(&mut self) {
        self.clear();
        (self.tick, self.covers_spheres) = (Tick(0), true);
    }

    /// Adds a body as it is. Any parts are already in the pool. Returns its index.
    pub(super) fn insert_whole(&mut self, body: Body) -> Result<usize, WorldError> {
        let Err(index) = self.bodies.order().search(body.id) else {
            return Err(WorldError::DuplicateId(body.id));
        };
        if self.len() == self.capacity() {
            return Err(WorldError::Full { capacity: self.capacity() });
        }
        let slot = self.bodies.insert(index, body);
        self.index(slot);
        Ok(index)
    }

    /// Takes out the body at `index`. The sleepers that it touched sleep on, as they do in the world
    /// that still has it.
    pub(crate) fn evict(&mut self, index: usize) {
        let slot = self.bodies.order().slot_at(index);
        self.pool.release(self.body_at(index).definition.span, self.bodies.by_slot_mut());
        self.bodies.remove(index);
        self.broad_phase.remove(slot, self.len());
    }

    /// The indices of the bodies whose ids are among `ids`.
    pub(crate) fn indices_of(&self, ids: &RangeInclusive<BodyId>) -> Range<usize> {
        let order = self.bodies.order();
        let first = order.search(*ids.start()).unwrap_or_else(|place| place);
        first..order.search(*ids.end()).map_or_else(|place| place, |last| last + 1)
    }

    /// Keeps the id and motion of a body that is yet to be inserted, in the free slot that is `place` from the
    /// last. Insertions fill the free slots from the other end.
    pub(crate) fn stash(&mut self, place: usize, id: BodyId, motion: Motion) {
        let spare = self.bodies.spare_mut(place);
        (spare.id, spare.state.motion) = (id, motion);
    }

    pub(crate) fn stashed(&self, place: usize) -> (BodyId, Motion) {
        let spare = self.bodies.spare(place);
        (spare.id, spare.state.motion)
    }

    /// Draws the new body at `index` as if it had been fixed to the one at `carrier` through the last step.
    pub(crate) fn draw_as_carried(&mut self, index: usize, carrier: usize) {
        let (pose, carrier) = (self.body_at(index).pose(), self.body_at(carrier));
        let (from, to) = (carrier.interpolated_pose(0.0), carrier.pose());
        let position = from.to_world(to.to_local(pose.position));
        let rotation = (from.rotation * to.rotation.inverse() * pose.rotation).unit();
        let slot = self.bodies.order().slot_at(index);
        let body = &mut self.bodies.by_slot_mut()[slot];
        (body.previous, body.has_previous) = (WorldPose::new(position, rotation), true);
    }

    /// Gives the body at `index` other queued pushes, and returns those that it had.
    pub(crate) fn replace_pushes(&mut self, index: usize, pushes: Pushes) -> Pushes {
        let slot = self.bodies.order().slot_at(index);
        core::mem::replace(&mut self.bodies.by_slot_mut()[slot].state.pushes, pushes)
    }
}

impl Body {
    /// A body is not `Clone`, since its parts lie in its world's pool.
    pub(super) fn clone_whole(&self) -> Self {
        Self { definition: self.definition.clone(), state: self.state.clone(), ..*self }
    }
}
