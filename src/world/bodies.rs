//! The world, as a collection of bodies.

use core::fmt;
use core::mem::swap;

use super::broad_phase::{BroadPhase, Extent};
use super::pool::Pool;
use super::slot::pair;
use super::{Body, BodyBuilder, BodyId, BodyMut, BodySlot, BodyState, WorldConfig, WorldError};
use crate::dynamics::Motion;
use crate::geometry::{Aabb, Part};
use crate::storage::Storage;
use crate::{InvalidValue, Tick};

/// A set of bodies that is stepped at a fixed rate. It holds up to 2²⁰ bodies, in memory that is
/// fixed when it is made.
///
/// ```
/// use backspin::dynamics::{Material, Motion};
/// use backspin::geometry::Level;
/// use backspin::math::Vec3;
/// use backspin::world::{BodyBuilder, BodyId, BodySlot, World, WorldConfig};
///
/// let level = Level::floor(Material::DEFAULT)?;
/// let mut slots = [BodySlot::EMPTY; 4];
/// let mut world = World::new_in(WorldConfig::new(), &mut slots)?;
/// world.insert(BodyId(1), BodyBuilder::new().sphere(0.5), Motion::at(Vec3::Y * 3.0))?;
///
/// let mut saved = [0; 256];
/// let len = world.save(&mut saved)?;
/// (0..60).for_each(|_| world.step(&level));
/// let first_run = world.digest();
///
/// world.restore(&saved[..len])?;
/// (0..60).for_each(|_| world.step(&level));
/// assert_eq!(world.digest(), first_run);
/// assert!((world.body(BodyId(1))?.position().y - 0.5).abs() < 1e-4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct World<'a> {
    pub(super) config: WorldConfig,
    pub(super) tick: Tick,
    pub(super) slots: Storage<'a, BodySlot>,
    pub(super) len: usize,
    pub(super) pool: Pool<'a>,
    pub(super) broad_phase: BroadPhase,
}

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

    /// How many bodies it holds.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it holds no bodies.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// How many bodies it has room for.
    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn part_capacity(&self) -> usize {
        self.pool.slots.len()
    }

    /// Its bodies, in the order of their ids.
    #[inline]
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = &Body> + Clone {
        self.slots[..self.len].iter().map(|slot| &slot.body)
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

    /// A body's parts, for drawing it. A body of one shape is one part.
    ///
    /// # Errors
    /// If no body has this id.
    pub fn parts(&self, id: BodyId) -> Result<impl Iterator<Item = Part>, WorldError> {
        Ok(self.body(id)?.definition.parts(&self.pool.slots))
    }

    /// Adds a body. A mover starts on its path, and `motion` is not used. If a body
    /// overlaps something, the next steps ease it out. Bodies with greater ids
    /// are moved up in memory, so rising ids are the cheapest.
    ///
    /// # Errors
    /// If the id is taken, the world is full, a value is out of range, or the position is out of
    /// the world's bounds.
    pub fn insert(
        &mut self,
        id: BodyId,
        body: &BodyBuilder,
        motion: Motion,
    ) -> Result<(), WorldError> {
        let mut definition = body.checked()?;
        let motion = if body.def.schedule.is_some() {
            Motion::default()
        } else {
            self.checked_motion(motion)?
        };
        let Err(index) = search(&self.slots[..self.len], id) else {
            return Err(WorldError::DuplicateId(id));
        };
        let capacity = self.capacity();
        let slots = self.slots.get_mut(..=self.len).ok_or(WorldError::Full { capacity })?;
        self.pool.check_room(0, definition.span.len())?;
        definition.span.start = self.pool.append(body.items());
        slots[self.len].body = Body::new(id, definition, BodyState::new(motion));
        slots[self.len].body.start_route(&self.pool.slots);
        (index..self.len).rev().for_each(|lower| swap_with_next(slots, lower));
        self.broad_phase.insert(slots, index);
        self.len += 1;
        Ok(())
    }

    /// Takes a body out. Its id may be used again.
    ///
    /// # Errors
    /// If no body has this id.
    pub fn remove(&mut self, id: BodyId) -> Result<(), WorldError> {
        let index = self.find(id)?;
        let slots = &mut self.slots[..self.len];
        self.pool.release(slots[index].body.definition.span, slots);
        self.len -= 1;
        (index..self.len).for_each(|lower| swap_with_next(slots, lower));
        self.broad_phase.remove(slots, index);
        Ok(())
    }

    /// Takes every body out.
    pub fn clear(&mut self) {
        (self.len, self.pool.len) = (0, 0);
    }

    /// Changes what a body is made of. Each point of it keeps its place and its velocity, wherever
    /// the centre of mass goes. A mover starts its path again. It is cheap when nothing differs.
    ///
    /// # Errors
    /// If no body has this id, a value is out of range, or there is no room for the parts.
    pub fn redefine(&mut self, id: BodyId, body: &BodyBuilder) -> Result<(), WorldError> {
        let index = self.find(id)?;
        let old = &self.slots[index].body.definition;
        if old.def == body.def && old.items(&self.pool.slots).eq(body.items()) {
            return Ok(());
        }
        let (old_span, mut definition) = (old.span, body.checked()?);
        self.pool.check_room(old_span.len(), definition.span.len())?;
        self.pool.release(old_span, &mut self.slots[..self.len]);
        definition.span.start = self.pool.append(body.items());

        let body = &mut self.slots[index].body;
        body.state.motion =
            body.state.motion.rebalanced(&body.definition.mass, &definition.mass).tidied();
        body.definition = definition;
        body.state.wake();
        body.start_route(&self.pool.slots);
        self.broad_phase.invalidate();
        Ok(())
    }

    /// Changes a body's pose and velocities at once, as a continuation of its move.
    ///
    /// # Errors
    /// If no body has this id or it is a mover, a value is out of range, or the position is out of
    /// the world's bounds.
    pub fn set_motion(&mut self, id: BodyId, motion: Motion) -> Result<(), WorldError> {
        let (index, motion) = (self.find_free(id)?, self.checked_motion(motion)?);
        let state = &mut self.slots[index].body.state;
        state.motion = motion;
        state.is_out_of_bounds = false;
        state.wake();
        self.broad_phase.invalidate();
        Ok(())
    }

    /// Starts a body afresh somewhere else. It forgets its contacts and queued pushes, and
    /// [`Body::teleports`] tells whoever draws it not to glide there.
    ///
    /// # Errors
    /// As for [`Self::set_motion`].
    pub fn teleport(&mut self, id: BodyId, motion: Motion) -> Result<(), WorldError> {
        let (index, motion) = (self.find_free(id)?, self.checked_motion(motion)?);
        let teleports = self.body_at(index).teleports().wrapping_add(1);
        // It keeps its zones, so that the next step reports leaving them.
        let zones = self.body_at(index).state.zones.clone();
        self.set_state(index, &BodyState { teleports, zones, ..BodyState::new(motion) });
        Ok(())
    }

    fn checked_motion(&self, motion: Motion) -> Result<Motion, InvalidValue> {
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
        search(&self.slots[..self.len], id).ok()
    }

    #[inline]
    pub(crate) fn body_at(&self, index: usize) -> &Body {
        &self.slots[index].body
    }

    #[inline]
    pub(crate) fn body_at_mut(&mut self, index: usize) -> BodyMut<'_> {
        BodyMut { body: &mut self.slots[index].body, config: &self.config }
    }

    pub(crate) fn set_state(&mut self, index: usize, state: &BodyState) {
        let body = &mut self.slots[index].body;
        body.state.clone_from(state);
        body.previous = None;
        self.broad_phase.invalidate();
    }

    /// Makes [`Self::for_each_near`] fast again after an edit. A step does so too.
    pub(crate) fn refresh_index(&mut self) {
        if !self.broad_phase.is_current() {
            let slots = &mut self.slots[..self.len];
            for slot in slots.iter_mut() {
                slot.scratch.extent = Extent::of_box(&bounds_of(&slot.body));
            }
            self.broad_phase.update(slots);
        }
    }

    /// Visits the index of each body whose bounds overlap `bounds`, in no set order.
    pub(crate) fn for_each_near(&self, bounds: &Aabb, mut visit: impl FnMut(usize)) {
        let slots = &self.slots[..self.len];
        let visit = |index: usize| {
            let body = &slots[index].body;
            if !body.is_out_of_bounds() && bounds_of(body).overlaps(bounds) {
                visit(index);
            }
        };
        if self.broad_phase.is_current() {
            self.broad_phase.for_each_overlap(slots, &Extent::of_box(bounds), visit);
        } else {
            (0..slots.len()).for_each(visit);
        }
    }
}

fn bounds_of(body: &Body) -> Aabb {
    Aabb::around_position(body.position(), body.bounding_radius())
}

/// The index of the body with this id, or else where it would go.
#[inline]
pub(super) fn search(slots: &[BodySlot], id: BodyId) -> Result<usize, usize> {
    // Ids are often consecutive, and then the first guess is right.
    let guess = slots.first().map_or(0, |first| id.0.wrapping_sub(first.body.id.0) as usize);
    if slots.get(guess).is_some_and(|slot| slot.body.id == id) {
        return Ok(guess);
    }
    slots.binary_search_by_key(&id, |slot| slot.body.id)
}

fn swap_with_next(slots: &mut [BodySlot], lower: usize) {
    let (a, b) = pair(slots, lower, lower + 1);
    swap(&mut a.body, &mut b.body);
}

impl fmt::Debug for World<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut world = f.debug_struct("World");
        world.field("tick", &self.tick).field("len", &self.len).finish_non_exhaustive()
    }
}
