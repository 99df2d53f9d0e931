//! Which bodies are joined to which, between steps.

use super::joint::{JointRecord, JointSort, MAX_JOINTS, twist};
use super::part_slot::PartSlot;
use super::{Body, BodyId, Joint, World, WorldError};
use crate::InvalidValue;
use crate::math::{Position, WorldPose};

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
}

impl Joint {
    /// Its coordinate as the two stand. An angle is from -π to π.
    pub fn coordinate(&self, owner: &Body, partner: Option<&Body>) -> f32 {
        let [own, other] = self.frames(owner, partner);
        match self.sort() {
            JointSort::Slider => other.to_local(own.position).x,
            JointSort::Distance => own.position.distance(other.position),
            JointSort::Weld | JointSort::Ball | JointSort::Hinge => {
                twist(other.rotation.inverse() * own.rotation)
            }
        }
    }
}

impl Joint {
    /// Where its frames are in the world, on its `owner` and on its `partner`. Their x axes are its axis.
    pub fn frames(&self, owner: &Body, partner: Option<&Body>) -> [WorldPose; 2] {
        let (own, other) = self.0.frames();
        let carried = |it: &Body| it.pose() * other.relative_to(Position::ORIGIN);
        [owner.pose() * own, partner.map_or(other, carried)]
    }
}
