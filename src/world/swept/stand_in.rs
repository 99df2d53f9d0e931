//! The movers that stand in for the host's moving surfaces. Each is there for one body alone.

use super::surfaces::{FoundSurface, MAX_FELT, SurfaceForm};
use crate::dynamics::Motion;
use crate::geometry::{Layers, Part, Shape};
use crate::math::{Pose, Quat, Vec3, WorldPose, clamp, min};
use crate::world::definition::{BodyDef, Definition};
use crate::world::item::Item;
use crate::world::leg::{Leg, Schedule, Start};
use crate::world::{Body, BodyId, BodyState, Easing, World, WorldError};

/// The most that one body has in a move. Their ids are its own, and then their number in three bits.
pub(super) const MAX_STAND_INS: usize = 8;
const _: () = assert!(MAX_STAND_INS <= MAX_FELT);
pub(super) const MAX_RIDER: u32 = (1 << 28) - 1;
/// The part slots of each: its shape, and the legs there and back.
pub(super) const PART_SLOTS: usize = 3;
/// Sets their ids apart from those of swept bodies.
const MARK: u32 = 1 << 31;
/// The largest half extent of a slab, and the furthest that a part may be from its body, in metres.
const MAX_HALF_EXTENT: f32 = 2e3;
const MAX_OFFSET: f32 = 9.9e3;

/// The ids of the stand-ins of a body, in order.
pub(super) fn ids(rider: BodyId) -> impl Iterator<Item = BodyId> {
    (0..MAX_STAND_INS as u32).map(move |number| BodyId(MARK | rider.0 << 3 | number))
}

pub(super) const fn is_stand_in(id: BodyId) -> bool {
    id.0 & MARK != 0
}

impl Body {
    /// Whether it is a stand-in for a surface that another body than `other` has felt.
    #[inline]
    pub(in crate::world) fn is_hidden_from(&self, other: &Self) -> bool {
        self.definition.def.schedule.is_some_and(|it| it.start == Start::StandIn)
            && (self.id.0 & !MARK) >> 3 != other.id.0
    }
}

impl World<'_> {
    /// Adds a mover that goes as a surface does in this tick: a slab that `rider` cannot get off or through in
    /// that time, or a spot. Returns its index.
    pub(super) fn insert_stand_in(
        &mut self,
        id: BodyId,
        (felt, motion): (&FoundSurface, Motion),
        rider: &Body,
    ) -> Result<usize, WorldError> {
        let (dt, normal) = (self.config.dt(), felt.hit.normal);
        let (shape, center) = if felt.form == SurfaceForm::Spot {
            felt.spot()
        } else {
            let apart = rider.position() - felt.hit.point;
            let travel =
                rider.velocity().length() * dt + motion.travel_of(felt.hit.point, dt).length();
            let half = min(2.0 * (rider.bounding_radius() + travel) + 1.0, MAX_HALF_EXTENT);
            let aside = apart.reject_from(normal).clamp_length(half);
            let depth = clamp(rider.bounding_radius(), 0.1, half);
            let slab = Shape::Cuboid { half_extents: Vec3::new(half, depth, half) };
            (slab, felt.hit.point + aside - normal * depth)
        };
        // One that has run into the body is found only in the next tick. It starts back where they met, so that
        // the hit still bounces.
        let closing = felt.rise(dt) - rider.velocity().dot(normal) * dt;
        let depth = -felt.gap(&rider.solid(), rider.position());
        let is_late = closing > self.config.bounce_threshold * dt && depth > 0.0;
        let center = center - normal * if is_late { min(depth, closing) } else { 0.0 };
        let offset = (center - motion.position).clamp_length(MAX_OFFSET);
        let pose = Pose::new(offset, Quat::from_rotation_arc(Vec3::Y, normal));
        let end = WorldPose::new(
            motion.position + motion.velocity * dt,
            Quat::from_scaled_axis(motion.spin * dt),
        );
        let leg = |end| Item::Leg(Leg { end, ticks: 1, easing: Easing::Steady });
        let items = [Item::Part(Part::new(shape, pose, 1.0)), leg(end), leg(motion.pose())];
        let def = BodyDef {
            shape: None,
            material: felt.hit.material,
            layers: Layers::new(Layers::ALL, Layers::ALL),
            schedule: Some(Schedule { start: Start::StandIn, ..Schedule::ENDLESS }),
            ..Definition::PLACEHOLDER.def
        };
        let mut definition = Definition::new(&def, None, items.into_iter())?;
        self.pool.check_room(0, PART_SLOTS)?;
        self.pool.claim(&mut definition.span);
        self.pool.fill(definition.span, items.into_iter());
        self.insert_whole(Body::new(id, definition, BodyState::new(motion)))
    }
}
