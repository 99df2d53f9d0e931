//! Finds bodies by place between steps, and keeps the broad phase true through edits.

use super::broad_phase::{Bounds, BroadPhase};
use super::tolerance::SLOP;
use super::{Body, World};
use crate::geometry::Aabb;
use crate::math::{Position, Vec3A};

/// A line is widened by this fraction of its coordinates and length, for rounding.
const RELATIVE_PADDING: f32 = 2e-6;

impl Body {
    /// The box around its bounding sphere. A body that is out of bounds has none.
    #[inline]
    pub(super) fn sphere_bounds(&self) -> Bounds {
        self.bounds_with(Vec3A::splat(self.bounding_radius() + SLOP))
    }

    /// Whether two bodies' bounding spheres are close enough for them to be touching.
    #[inline]
    pub(super) fn may_touch(&self, other: &Self) -> bool {
        let reach = (self.bounding_radius() + other.bounding_radius()) * (1.0 + RELATIVE_PADDING)
            + 2.0 * SLOP;
        (self.position() - other.position()).aligned().length_squared() <= reach * reach
    }

    /// Whether one of two bodies holds a contact with the other, and is still beside it. The broad
    /// phase is sure to find such a pair, whatever its history.
    pub(super) fn is_partner_of(&self, other: &Self) -> bool {
        let reach = self.half_extents() + other.half_extents();
        let margin = 1.8 * SLOP;
        let beyond = (self.position() - other.position()).abs().aligned() - reach;
        (self.state.touches(other.id) || other.state.touches(self.id))
            && self.may_touch(other)
            && beyond.packed().max_element() <= margin
    }

    fn sleeps_against(&self, other: &Self) -> bool {
        self.is_asleep() && !self.is_mover() && self.is_partner_of(other)
    }

    /// The box around its shape and its slop.
    pub(super) fn resting_bounds(&self) -> Bounds {
        self.bounds_with(self.half_extents() + Vec3A::splat(SLOP))
    }

    #[inline]
    fn bounds_with(&self, reach: Vec3A) -> Bounds {
        if self.is_out_of_bounds() {
            Bounds::NOTHING
        } else {
            Bounds::of_move(self.position(), Vec3A::ZERO, reach)
        }
    }
}

/// Wakes the sleepers that rest on or under the body in `slot`, which is about to go or to change.
/// `woken` is given each of them, and that body.
pub(super) fn wake_partners(
    bodies: &mut [Body],
    broad_phase: &BroadPhase<'_>,
    slot: usize,
    mut woken: impl FnMut(&Body, &Body),
) {
    broad_phase.overlapping(&bodies[slot].resting_bounds(), |other| {
        if bodies[other].sleeps_against(&bodies[slot]) {
            woken(&bodies[other], &bodies[slot]);
            bodies[other].state.wake();
        }
    });
}

impl World<'_> {
    /// Visits the index of each body that is in contact with the one at `index`, or that its joints hold it to, in no
    /// set order.
    pub(crate) fn for_each_partner(&self, index: usize, mut visit: impl FnMut(usize)) {
        let body = self.body_at(index);
        self.broad_phase.overlapping(&body.resting_bounds(), |slot| {
            if self.bodies.by_slot()[slot].is_partner_of(body) {
                self.visit_slot(slot, &mut visit);
            }
        });
        self.named_by(index).filter_map(|id| self.index_of(id)).for_each(visit);
    }

    /// Visits the index of each sleeper that would wake if the body at `index` went or changed, some perhaps twice.
    pub(crate) fn for_each_sleeping_partner(&self, index: usize, mut visit: impl FnMut(usize)) {
        self.for_each_partner(index, |other| {
            if self.body_at(other).sleeps_against(self.body_at(index)) {
                visit(other);
            }
        });
        let joined = core::iter::successors(self.next_joined(index, 0), |it| {
            self.next_joined(index, it + 1)
        });
        joined
            .filter(|&it| self.body_at(it).is_asleep() && !self.body_at(it).is_mover())
            .for_each(visit);
    }

    /// Straight after a step, a box around all of the move of the body at `index`. Bodies whose boxes
    /// are apart had no effect on each other in it.
    pub(crate) fn swept_bounds(&self, index: usize) -> Aabb {
        let body = self.body_at(index);
        let is_still = body.is_asleep() && !body.senses() && body.previous == body.pose();
        let slot = self.bodies.order().slot_at(index);
        if is_still { body.resting_bounds() } else { self.broad_phase.get(slot) }.into()
    }

    /// Gives the broad phase the body in `slot`, which it does not have.
    pub(super) fn index(&mut self, slot: usize) {
        self.may_have_sensors |= self.bodies.by_slot()[slot].has_to_do_with_sensors();
        let bounds = self.bodies.by_slot()[slot].sphere_bounds();
        let records = (!self.log_len.is_past_pool()).then(|| self.scratch.split().0);
        self.broad_phase.insert(slot, &bounds, records);
    }

    /// Tells the broad phase that the body in `slot` has a new pose or shape.
    pub(super) fn reindex(&mut self, slot: usize) {
        self.may_have_sensors |= self.bodies.by_slot()[slot].has_to_do_with_sensors();
        self.broad_phase.replace(slot, &self.bodies.by_slot()[slot].sphere_bounds());
    }

    /// Makes the broad phase's boxes those of the bounding spheres.
    pub(super) fn reindex_all(&mut self) {
        for (slot, body) in self.bodies.by_slot().iter().enumerate() {
            self.broad_phase.set(slot, &body.sphere_bounds());
        }
        self.broad_phase.refit();
        self.covers_spheres = true;
    }

    /// Makes [`Self::for_each_near`] fast. A step leaves boxes that fit shapes more tightly.
    #[inline]
    pub(crate) fn index_spheres(&mut self) {
        if !self.covers_spheres {
            self.reindex_all();
        }
    }

    /// Visits the index of each body whose bounding sphere's box overlaps `bounds`, in no set order.
    pub(crate) fn for_each_near(&self, bounds: &Aabb, mut visit: impl FnMut(usize)) {
        let visit = |index: usize| {
            let body = self.body_at(index);
            let sphere = Aabb::around_position(body.position(), body.bounding_radius());
            if !body.is_out_of_bounds() && sphere.overlaps(bounds) {
                visit(index);
            }
        };
        if self.covers_spheres {
            self.for_each_in(bounds, visit);
        } else {
            (0..self.len()).for_each(visit);
        }
    }

    /// Visits the index of each body whose shape may overlap `bounds`, in no set order.
    pub(super) fn for_each_in(&self, bounds: &Aabb, mut visit: impl FnMut(usize)) {
        self.broad_phase.overlapping(&bounds.into(), |slot| self.visit_slot(slot, &mut visit));
    }

    /// Visits the index of each body whose shape may come within `radius` of a line, in no set order.
    pub(crate) fn for_each_along(
        &self,
        [from, to]: [Position; 2],
        radius: f32,
        mut visit: impl FnMut(usize),
    ) {
        let (start, path) = (from.to_vec3(), to - from);
        let reach = radius + RELATIVE_PADDING * (radius + (start.abs() + path.abs()).max_element());
        self.broad_phase.along((start, path), reach, |slot| self.visit_slot(slot, &mut visit));
    }

    #[inline]
    fn visit_slot(&self, slot: usize, visit: &mut impl FnMut(usize)) {
        let body = &self.bodies.by_slot()[slot];
        if let Some(index) = self.index_of(body.id).filter(|_| !body.is_out_of_bounds()) {
            visit(index);
        }
    }
}
