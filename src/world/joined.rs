//! Which bodies are joined to which, between steps.

use super::joint::{JointRecord, JointSort, MAX_JOINTS};
use super::part_slot::PartSlot;
use super::{Body, BodyId, Joint, World, WorldError, gap};
use crate::InvalidValue;
use crate::geometry::Aabb;
use crate::math::{Position, Vec3, WorldPose, max};

impl Body {
    /// Whether the joint that it was given at this place, counted from zero, has broken.
    pub fn is_joint_broken(&self, joint: usize) -> bool {
        joint < MAX_JOINTS && self.state.broken_joints >> joint & 1 == 1
    }

    /// The joints that it owns and that have not broken, each with its place.
    #[inline]
    pub(super) fn whole_joints<'p>(
        &self,
        pool: &'p [PartSlot],
    ) -> impl Iterator<Item = (usize, &'p JointRecord)> + use<'p> {
        let broken = self.state.broken_joints;
        self.definition.joints(pool).enumerate().filter(move |(place, _)| broken >> place & 1 == 0)
    }

    /// Whether a joint keeps two bodies from colliding.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn is_joined_clear_of(&self, other: &Self, pool: &[PartSlot]) -> bool {
        self.definition.span.joints() | other.definition.span.joints() != 0
            && (self.holds_clear(other.id, pool) || other.holds_clear(self.id, pool))
    }

    #[inline(never)]
    fn holds_clear(&self, other: BodyId, pool: &[PartSlot]) -> bool {
        let mut joints = self.whole_joints(pool);
        joints.any(|(_, it)| it.partner() == Some(other) && !it.has(JointRecord::COLLIDES))
    }

    /// The bits of those of its `new` joints that are broken ones of its present definition.
    pub(super) fn still_broken(&self, pool: &[PartSlot], new: &[Joint]) -> u8 {
        let old = || self.definition.joints(pool).enumerate();
        let is_broken =
            |it: &Joint| old().any(|(at, old)| self.is_joint_broken(at) && old.is_same_as(&it.0));
        new.iter().rfold(0, |bits, joint| bits << 1 | u8::from(is_broken(joint)))
    }
}

pub(super) fn check_partners(owner: BodyId, joints: &[Joint]) -> Result<(), InvalidValue> {
    let are_others = joints.iter().all(|joint| joint.partner() != Some(owner));
    InvalidValue::require(are_others, "a joint's partner", "another body than its owner")
}

impl World<'_> {
    /// The joints that a body owns, in the order in which it was given them, broken ones included.
    ///
    /// # Errors
    /// If no body has this id.
    pub fn joints(&self, id: BodyId) -> Result<impl Iterator<Item = Joint>, WorldError> {
        Ok(self.body(id)?.definition.joints(&self.pool.slots).copied().map(Joint))
    }

    /// The bodies that the joints of the one at `index` name, whether or not they are here.
    pub(crate) fn named_by(&self, index: usize) -> impl Iterator<Item = BodyId> {
        self.body_at(index).whole_joints(&self.pool.slots).filter_map(|(_, it)| it.partner())
    }

    /// The index of each body from `start` on that is joined to the one at `index`, whichever owns the joint.
    pub(super) fn next_joined(&self, index: usize, start: usize) -> Option<usize> {
        let names = |owner, other| self.named_by(owner).any(|id| id == self.body_at(other).id);
        let end = if self.pool.joints == 0 { 0 } else { self.len() };
        (start..end).find(|&other| names(index, other) || names(other, index))
    }

    /// How far from an `axis` through the body at `index` its joints swing things when it turns about that, in metres.
    /// Of the joints that others own, it counts those of the bodies within `reach`.
    #[cold]
    pub(super) fn swing_radius(&self, index: usize, axis: Vec3, reach: f32) -> f32 {
        let (body, mut radius) = (self.body_at(index), 0.0);
        let from_axis = |place: Position| (place - body.position()).reject_from(axis).length();
        let can_swing = |other: &Body| !other.is_mover() && !other.is_out_of_bounds();
        let mut include = |joint: &JointRecord, frame: WorldPose, other: &Body| {
            let turns_too =
                !matches!(JointSort::of(joint.sort), JointSort::Ball | JointSort::Distance);
            let far_side = from_axis(other.position()) + other.bounding_radius();
            radius = max(radius, if turns_too { far_side } else { from_axis(frame.position) });
        };
        for (_, joint) in body.whole_joints(&self.pool.slots) {
            let partner = joint.partner().and_then(|id| self.body(id).ok());
            if let Some(partner) = partner.filter(|it| can_swing(it) && !it.is_sensor()) {
                include(joint, Joint(*joint).frames(body.pose(), None)[0], partner);
            }
        }
        let around = Aabb::around_position(body.position(), body.bounding_radius() + reach);
        self.for_each_near(&around, &mut |other| {
            let other = self.body_at(other);
            let is_near = gap(body, other) < reach && can_swing(other);
            let joints = other.whole_joints(&self.pool.slots);
            for (_, joint) in joints.filter(|(_, it)| is_near && it.partner() == Some(body.id)) {
                include(joint, Joint(*joint).frames(other.pose(), Some(body.pose()))[1], other);
            }
        });
        radius
    }
}
