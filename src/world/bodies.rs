//! Adding, finding, changing and removing a world's bodies.

use core::fmt;

use super::event_log::LogLen;
use super::item::{Item, take_hull};
use super::joined::check_partners;
use super::nearby::wake_partners;
use super::state::Status;
use super::store::World;
use super::{Body, BodyBuilder, BodyId, BodyMut, BodyState, WorldConfig, WorldError};
use crate::dynamics::Motion;
use crate::geometry::{Hull, Part};
use crate::math::Pose;
use crate::{InvalidValue, Tick};

impl World<'_> {
    /// Its settings.
    #[inline]
    pub fn config(&self) -> &WorldConfig {
        &self.config
    }

    /// Its tick, which starts at zero and counts steps.
    #[inline]
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Sets its tick.
    pub fn set_tick(&mut self, tick: Tick) {
        self.tick = tick;
    }

    /// `config` is that of some world, and so has been checked.
    pub(crate) fn set_config(&mut self, config: WorldConfig) {
        self.config = config;
    }

    /// How many bodies it holds.
    #[inline]
    pub fn len(&self) -> usize {
        self.bodies.len()
    }

    /// Whether it holds no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many bodies it has room for.
    pub fn capacity(&self) -> usize {
        self.bodies.capacity()
    }

    pub(crate) fn part_capacity(&self) -> usize {
        self.pool.slots.len()
    }

    /// Its bodies, in the order of their ids.
    #[inline]
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = &Body> + Clone {
        let bodies = self.bodies.by_slot();
        self.bodies.order().slots().map(move |slot| &bodies[slot])
    }

    /// A body, to read.
    ///
    /// # Errors
    /// If no body has this id.
    #[inline]
    pub fn body(&self, id: BodyId) -> Result<&Body, WorldError> {
        Ok(self.body_at(self.find(id)?))
    }

    /// A body, to push.
    ///
    /// # Errors
    /// If no body has this id.
    #[inline]
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>, WorldError> {
        Ok(self.body_at_mut(self.find(id)?))
    }

    /// A body's parts, for drawing it. A body of one shape is one part. Any [hulls](Self::hulls) come after these.
    ///
    /// # Errors
    /// If no body has this id.
    pub fn parts(&self, id: BodyId) -> Result<impl Iterator<Item = Part>, WorldError> {
        Ok(self.body(id)?.definition.parts(&self.pool.slots))
    }

    /// Those of a body's parts that are hulls, each with its pose in the body. They are built anew, so keep them.
    ///
    /// # Errors
    /// If no body has this id.
    pub fn hulls(&self, id: BodyId) -> Result<impl Iterator<Item = (Hull, Pose)>, WorldError> {
        let mut items = self.body(id)?.definition.items_after_parts(&self.pool.slots);
        Ok(core::iter::from_fn(move || {
            let Item::Hull(pose, _, len) = items.next()? else { return None };
            Some((take_hull(&mut items, len).ok()?, pose))
        }))
    }

    /// Adds a body. A mover starts on its path, and `motion` is not used. If a body overlaps
    /// something, the next steps ease it out.
    ///
    /// # Errors
    /// If the id is taken, the world is full, a value is out of range, or the position is out of
    /// the world's bounds.
    pub fn insert<const PARTS: usize>(
        &mut self,
        id: BodyId,
        body: &BodyBuilder<PARTS>,
        motion: Motion,
    ) -> Result<(), WorldError> {
        let mut definition = body.checked()?;
        check_partners(id, body.joints())?;
        let motion = if body.def.schedule.is_some() {
            Motion::default()
        } else {
            self.checked_motion(motion)?
        };
        let Err(index) = self.bodies.order().search(id) else {
            return Err(WorldError::DuplicateId(id));
        };
        if self.len() == self.capacity() {
            return Err(WorldError::Full { capacity: self.capacity() });
        }
        self.pool.check_room(0, definition.span.len())?;
        self.pool.claim(&mut definition.span);
        self.pool.fill(definition.span, body.items());
        let mut body = Body::new(id, definition, BodyState::new(motion));
        body.start_route(&self.pool.slots);
        let slot = self.bodies.insert(index, body);
        self.index(slot);
        Ok(())
    }

    /// Takes a body out, and wakes those that it touched or was joined to. No body is in its sensors any more, and its id
    /// may be used again.
    ///
    /// # Errors
    /// If no body has this id.
    pub fn remove(&mut self, id: BodyId) -> Result<(), WorldError> {
        let index = self.find(id)?;
        self.disturb(index);
        if self.body_at(index).senses() {
            let bodies = self.bodies.by_slot_mut().iter_mut();
            bodies.for_each(|body| body.state.inside.settle_sensors(|sensor, _| sensor != id));
        }
        self.evict(index);
        Ok(())
    }

    /// Takes every body out.
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.broad_phase.clear();
        self.pool.clear();
        self.log_len = LogLen::EMPTY;
    }

    /// Changes what a body is made of. Each point of it keeps its place and its velocity, wherever
    /// the centre of mass goes. A mover goes on along its path, unless it is given another, which it
    /// starts. It is cheap when nothing differs.
    ///
    /// # Errors
    /// If no body has this id, a value is out of range, or there is no room for the parts.
    pub fn redefine<const PARTS: usize>(
        &mut self,
        id: BodyId,
        body: &BodyBuilder<PARTS>,
    ) -> Result<(), WorldError> {
        let index = self.find(id)?;
        if self.is_defined_as(index, body) {
            return Ok(());
        }
        let (old_span, mut definition) = (self.body_at(index).definition.span, body.checked()?);
        check_partners(id, body.joints())?;
        self.pool.check_room(old_span.len(), definition.span.len())?;
        let broken_joints = self.body_at(index).still_broken(&self.pool.slots, body.joints());
        let keeps_route = self.body_at(index).has_route_of(&self.pool.slots, body);
        let slot = self.disturb(index);
        self.pool.exchange(old_span, &mut definition.span, self.bodies.by_slot_mut());
        self.pool.fill(definition.span, body.items());

        let body = &mut self.bodies.by_slot_mut()[slot];
        body.state.motion =
            body.state.motion.rebalanced(&body.definition.mass, &definition.mass).tidied();
        (body.definition, body.state.broken_joints) = (definition, broken_joints);
        body.state.wake();
        if !keeps_route {
            body.start_route(&self.pool.slots);
        }
        self.reindex(slot);
        Ok(())
    }

    pub(crate) fn is_defined_as<const PARTS: usize>(
        &self,
        index: usize,
        body: &BodyBuilder<PARTS>,
    ) -> bool {
        body.describes(&self.body_at(index).definition, &self.pool.slots)
    }

    /// Changes a body's pose and velocities at once, as a continuation of its move.
    ///
    /// # Errors
    /// If no body has this id or it is a mover, a value is out of range, or the position is out of
    /// the world's bounds.
    pub fn set_motion(&mut self, id: BodyId, motion: Motion) -> Result<(), WorldError> {
        let (index, motion) = (self.find_free(id)?, self.checked_motion(motion)?);
        let slot = self.disturb(index);
        let state = &mut self.bodies.by_slot_mut()[slot].state;
        state.motion = motion;
        state.set(Status::OUT_OF_BOUNDS, false);
        state.wake();
        self.reindex(slot);
        Ok(())
    }

    /// Starts a body afresh somewhere else. It forgets its loads and queued pushes, and
    /// [`Body::teleports`] tells whoever draws it not to glide there.
    ///
    /// # Errors
    /// As for [`Self::set_motion`].
    pub fn teleport(&mut self, id: BodyId, motion: Motion) -> Result<(), WorldError> {
        let (index, motion) = (self.find_free(id)?, self.checked_motion(motion)?);
        self.disturb(index);
        let state = self.body_at(index).state.teleported(motion);
        self.set_state(index, &state);
        Ok(())
    }

    /// Wakes the sleepers that touch or are joined to the body at `index`, which is about to go or to change. Returns
    /// its slot.
    fn disturb(&mut self, index: usize) -> usize {
        let slot = self.bodies.order().slot_at(index);
        wake_partners(self.bodies.by_slot_mut(), &self.broad_phase, slot, |_, _| {});
        let mut start = 0;
        while let Some(joined) = self.next_joined(index, start) {
            let (body, next) = (self.body_at_mut(joined).body, joined + 1);
            if body.is_asleep() && !body.is_mover() {
                body.state.wake();
            }
            start = next;
        }
        slot
    }

    pub(crate) fn checked_motion(&self, motion: Motion) -> Result<Motion, InvalidValue> {
        motion.check()?;
        let is_inside = self.config.bounds.contains(motion.position);
        InvalidValue::require(is_inside, "position", "within the world's bounds")?;
        Ok(Motion { rotation: motion.rotation.unit(), ..motion }.tidied())
    }

    #[inline]
    fn find(&self, id: BodyId) -> Result<usize, WorldError> {
        self.index_of(id).ok_or(WorldError::NoSuchBody(id))
    }

    /// The index of a body that is not a mover.
    fn find_free(&self, id: BodyId) -> Result<usize, WorldError> {
        let index = self.find(id)?;
        InvalidValue::require(
            !self.body_at(index).is_mover(),
            "a body that is given a motion",
            "free, and not a mover",
        )?;
        Ok(index)
    }

    /// A body's rank in id order.
    #[inline]
    pub(crate) fn index_of(&self, id: BodyId) -> Option<usize> {
        self.bodies.order().search(id).ok()
    }

    #[inline]
    pub(crate) fn body_at(&self, index: usize) -> &Body {
        &self.bodies.by_slot()[self.bodies.order().slot_at(index)]
    }

    #[inline]
    pub(crate) fn body_at_mut(&mut self, index: usize) -> BodyMut<'_> {
        let (bodies, order) = self.bodies.split();
        let (before, rest) = bodies.split_at_mut(order.slot_at(index));
        let (body, after) = rest.split_at_mut(1);
        BodyMut { body: &mut body[0], config: &self.config, others: [before, after], order }
    }

    pub(crate) fn set_state(&mut self, index: usize, state: &BodyState) {
        let slot = self.bodies.order().slot_at(index);
        let body = &mut self.bodies.by_slot_mut()[slot];
        body.state.clone_from(state);
        body.has_previous = false;
        self.reindex(slot);
    }
}

impl fmt::Debug for World<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut world = f.debug_struct("World");
        world.field("tick", &self.tick).field("len", &self.len()).finish_non_exhaustive()
    }
}
