//! Keeps bodies out of chunks that are not loaded.
//!
//! A body that waits sits a tick out, as one that is out of bounds does, and keeps its velocity. So does all that it
//! touches, is joined to or is about to be hit by, which would otherwise pass through it.

use super::scene::List;
use crate::geometry::{Aabb, Level};
use crate::math::{Vec3, Vec3A, min};
use crate::world::broad_phase::Bounds;
use crate::world::state::Status;
use crate::world::tolerance::{SLOP, WAITING_DISTANCE};
use crate::world::{Body, BodyId, World};

impl Body {
    #[inline]
    pub(super) fn is_waiting(&self) -> bool {
        self.state.is(Status::WAITING)
    }

    /// A mover keeps to its path, whatever is loaded.
    fn can_wait(&self) -> bool {
        !(self.is_mover() || self.is_out_of_bounds())
    }

    /// The velocity that its queued impulse adds.
    fn queued_velocity(&self) -> Vec3 {
        self.state.pushes.impulse * self.mass_properties().inverse_mass()
    }

    /// About how far it will go in the coming tick, which takes `dt` seconds.
    fn travel(&self, dt: f32) -> Vec3 {
        (self.velocity() + self.queued_velocity()) * dt + self.state.pushes.shift
    }

    /// The box around that move.
    fn coming_bounds(&self, dt: f32) -> Bounds {
        let swing = min(self.spin().length() * dt, 1.0) * self.bounding_radius();
        let reach =
            self.half_extents() + Vec3A::splat(SLOP + if self.is_ball() { 0.0 } else { swing });
        Bounds::of_move(self.position(), self.travel(dt).aligned(), reach)
    }

    /// The first chunk that is not loaded, of those that its move comes near.
    fn missing_chunk(&self, level: &Level<'_>, dt: f32) -> Option<usize> {
        let reach = self.bounding_radius() + self.travel(dt).length() + WAITING_DISTANCE;
        self.can_wait().then(|| level.missing_chunk(self.position(), reach))?
    }
}

impl World<'_> {
    /// Each body that cannot move because a [chunk](crate::geometry::ChunkedLevel) of `level` near it is not loaded,
    /// in id order, with that chunk's index. A sleeper needs no chunk until it is disturbed, and a mover never waits.
    ///
    /// A step leaves such a body where it is, with all that it touches, is joined to or is about to be hit by. They keep
    /// their velocities, and go on once the chunk is loaded.
    pub fn awaited_chunks(&self, level: &Level<'_>) -> impl Iterator<Item = (BodyId, usize)> {
        let count = if level.lacks_chunks() { self.len() } else { 0 };
        let awaited = |body: &Body| Some((body.id(), body.missing_chunk(level, self.config.dt())?));
        self.bodies().take(count).filter(|body| self.is_astir(body, level)).filter_map(awaited)
    }

    /// Whether a body will move of itself in the coming step.
    fn is_astir(&self, body: &Body, level: &Level<'_>) -> bool {
        let is_still = match body.is_mover() {
            true => body.is_asleep(),
            false => self.allows_sleep(level) && body.stays_asleep(level),
        };
        !(is_still || body.is_out_of_bounds())
    }

    /// Marks the bodies that must wait, before a step. Returns whether there are any.
    #[inline(never)]
    pub(super) fn begin_waiting(&mut self, level: &Level<'_>) -> bool {
        // First the mark is on all that may move: what is astir, and the sleepers that that may wake.
        let (dt, mut astir) = (self.config.dt(), 0);
        for slot in 0..self.len() {
            if self.is_astir(&self.bodies.by_slot()[slot], level) {
                self.bodies.split().0[slot].state.set(Status::WAITING, true);
                (self.busy[astir], astir) = (slot as u32, astir + 1);
            }
        }
        let disturbed = if astir < self.len() { self.spread_mark(astir) } else { astir };

        let (bodies, mut count) = (self.bodies.split().0, 0);
        for place in 0..disturbed {
            let body = &mut bodies[self.busy[place] as usize];
            body.state.set(Status::WAITING, body.missing_chunk(level, dt).is_some());
            if body.is_waiting() {
                // Awake, it is listed as awaiting its chunk.
                if body.is_asleep() {
                    body.state.wake();
                }
                self.busy.swap(count, place);
                count += 1;
            }
        }
        if count == 0 {
            return false;
        }
        for &slot in &self.busy[count..disturbed] {
            self.broad_phase.extend(slot as usize, &bodies[slot as usize].coming_bounds(dt));
        }
        let count = self.spread_mark(count);
        for &slot in &self.busy[..count] {
            self.bodies.split().0[slot as usize].sit_out();
        }
        true
    }

    /// Adds to the first `len` of the busy list, which are marked, each body that is joined to one of the list or whose
    /// move meets one's, and marks it. Returns the list's new length.
    fn spread_mark(&mut self, len: usize) -> usize {
        let ((bodies, order), dt) = (self.bodies.split(), self.config.dt());
        let mut list = List { slots: &mut self.busy, len };
        let is_free = |body: &Body| body.can_wait() && !body.is_waiting();
        let add = |list: &mut List<'_>, bodies: &mut [Body], slot: usize| {
            bodies[slot].state.set(Status::WAITING, true);
            list.push(slot);
        };
        let mut place = 0;
        while place < list.len {
            while place < list.len {
                let bounds = bodies[list.get(place)].coming_bounds(dt);
                // The tree's box of a sleeper may lack the slop.
                let searched = Bounds::from(&Aabb::from(bounds).grown(2.0 * SLOP));
                self.broad_phase.overlapping(&searched, |other| {
                    if is_free(&bodies[other]) && bodies[other].coming_bounds(dt).overlaps(&bounds)
                    {
                        add(&mut list, bodies, other);
                    }
                });
                place += 1;
            }
            for owner in (0..bodies.len()).filter(|_| self.pool.joints > 0) {
                for (_, joint) in bodies[owner].whole_joints(&self.pool.slots) {
                    let Some(partner) = joint.partner().and_then(|id| order.slot_of(id)) else {
                        continue;
                    };
                    for [marked, other] in [[owner, partner], [partner, owner]] {
                        if bodies[marked].is_waiting() && is_free(&bodies[other]) {
                            add(&mut list, bodies, other);
                        }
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

impl Body {
    /// Takes it out of the coming step. No time passes for it, so of its pushes only the impulses count.
    fn sit_out(&mut self) {
        if !self.state.pushes.is_spent() {
            let gain = self.definition.def.locks.free_part(self.queued_velocity().aligned());
            let motion = &mut self.state.motion;
            motion.velocity += gain.packed();
            motion.spin += self.state.pushes.spin_change;
            *motion = motion.tidied();
            self.state.wake();
        }
        self.state.set(Status::OUT_OF_BOUNDS, true);
    }
}
