//! Finds what is touching at the start of a tick.

use core::cmp::Ordering;

use super::path::Twist;
use super::points::{self, Point, Points};
use super::sorted::insert_sorted;
use super::{LEVEL, Step, ball, ball_sweep, crush};
use crate::geometry::Surface;
use crate::math::{Pose, Vec3, max, min};
use crate::world::broad_phase::BroadPhase;
use crate::world::slot::pair;
use crate::world::state::WarmStart;
use crate::world::tolerance::{ANCHOR_DRIFT, MAX_CONTACTS, TANGLED_FRACTION};
use crate::world::{Body, BodyId, BodySlot, EventKind};

/// The contacts that a body owns, in [`Contact::order`].
pub(super) type ContactList = heapless::Vec<Contact, MAX_CONTACTS, u8>;

/// A point where the body that owns it touches the level or another body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    /// The other body's index, or [`LEVEL`].
    pub(super) other: u32,
    /// Towards the owner.
    pub(super) normal: Vec3,
    /// From the owner's centre of mass.
    pub(super) arm: Vec3,
    /// Negative where they overlap.
    pub(super) gap: f32,
    /// The friction coefficient.
    pub(super) grip: f32,
    /// As for [`Point::tier`].
    pub(super) tier: u8,

    // The rest is the solver's.
    /// The part of the overlap that no load explains, and that is eased out rather than sprung.
    pub(super) excess: f32,
    /// The impulse that changes the contact's speed by 1 m/s along its normal, and across it.
    pub(super) masses: [f32; 2],
    /// The running totals for one sub-step.
    pub(super) push: f32,
    pub(super) friction: Vec3,
}

impl Contact {
    #[inline]
    pub(super) const fn new(other: u32, normal: Vec3, arm: Vec3, gap: f32, grip: f32) -> Self {
        Self {
            other,
            normal,
            arm,
            gap,
            grip,
            tier: 0,
            excess: 0.0,
            masses: [0.0; 2],
            push: 0.0,
            friction: Vec3::ZERO,
        }
    }

    /// `point` is relative to the owner's origin.
    fn at_point(other: u32, owner: &Body, point: &Point) -> Self {
        let Point { position, normal, gap, surface, tier, .. } = *point;
        let arm = if owner.definition.is_ball {
            owner.arm(normal)
        } else {
            position - owner.center_offset()
        };
        Self { tier, ..Self::new(other, normal, arm, gap, surface.material.friction()) }
    }

    /// Each patch's first points, then the level's, then the deepest. Being a total order on values,
    /// it makes a list independent of the order in which its contacts were found.
    fn order(&self, rival: &Self) -> Ordering {
        let class = |contact: &Self| (contact.tier, contact.other != LEVEL);
        let key = |contact: &Self| {
            (contact.other, contact.arm.to_bits(), contact.normal.to_bits(), contact.grip.to_bits())
        };
        (class(self).cmp(&class(rival)))
            .then(self.gap.total_cmp(&rival.gap))
            .then_with(|| key(self).cmp(&key(rival)))
    }

    /// Where it is on its owner and which way it faces, as a [`WarmStart`] stores that.
    pub(super) fn anchor(&self, owner: &Body) -> [i8; 6] {
        let (place, normal) = (self.arm * (127.0 / owner.bounding_radius()), self.normal * 127.0);
        [place.x, place.y, place.z, normal.x, normal.y, normal.z].map(|part| part as i8)
    }

    /// The owner's contact with `other` in the last tick that is most like this, if it is like it.
    pub(super) fn warm_start<'a>(
        &self,
        owner: &'a Body,
        other: Option<BodyId>,
    ) -> Option<&'a WarmStart> {
        const LIMIT: i32 = (ANCHOR_DRIFT * 127.0) as i32;
        let here = self.anchor(owner);
        let drift_squared = |warm: &&WarmStart| -> i32 {
            here.iter().zip(warm.anchor).map(|(&a, b)| (i32::from(a) - i32::from(b)).pow(2)).sum()
        };
        let same_pair = owner.state.warm_starts.iter().filter(|warm| warm.other() == other);
        same_pair.min_by_key(drift_squared).filter(|warm| drift_squared(warm) <= LIMIT * LIMIT)
    }
}

impl BodySlot {
    /// Keeps a touch as a resting contact, unless it is an impact for the sweep to bounce.
    ///
    /// A contact that already bears load stays one. So does every touch of a jammed or crushed body, where
    /// bouncing has just failed to settle things.
    #[inline(always)]
    pub(super) fn offer(&mut self, contact: Contact, other: Option<&Body>, is_fast: bool) -> bool {
        let owner = &self.body;
        let is_resting = !is_fast
            || owner.is_jammed()
            || owner.is_crushed()
            || other.is_some_and(Body::is_jammed)
            || contact
                .warm_start(owner, other.map(Body::id))
                .is_some_and(|warm| warm.impulse != Vec3::ZERO);
        if is_resting {
            insert_sorted(&mut self.scratch.contacts, contact, Contact::order);
        }
        is_resting
    }

    /// [`Self::offer`] for a touch of the level. A bumper kicks whatever comes to rest against it.
    #[inline(always)]
    pub(super) fn offer_level(
        &mut self,
        contact: Contact,
        surface: &Surface,
        closing_speed: f32,
        step: &Step<'_>,
    ) {
        if self.offer(contact, None, closing_speed > step.bounce_speed(self.scratch.slop)) {
            self.scratch.sunk = max(-contact.gap, self.scratch.sunk);
            if surface.kick > 0.0 {
                self.kick_from_rest(&contact, surface, step);
            }
        } else {
            self.scratch.is_clear = false;
        }
    }

    #[cold]
    fn kick_from_rest(&mut self, contact: &Contact, surface: &Surface, step: &Step<'_>) {
        let (body, normal) = (&mut self.body, contact.normal);
        let parting_speed = body.velocity().dot(normal);
        if parting_speed < 0.5 * surface.kick {
            let gain = surface.kick - parting_speed;
            body.set_twist(Twist::new(body.velocity() + normal * gain, body.spin()), step);
            let point = body.position() + body.center_offset() + contact.arm;
            let (speed, impulse) = (max(-parting_speed, 0.0), gain * body.mass_properties().mass());
            body.events.record(
                None,
                EventKind::Hit { point, normal, speed, impulse, piece: surface.piece() },
            );
            self.plan_free(step);
            self.scratch.is_clear = false;
        }
    }
}

/// Finds a body's contacts with the level, and whether its free path is clear of the rest of it.
#[inline(always)]
pub(super) fn gather_level(slot: &mut BodySlot, step: &Step<'_>) {
    if slot.body.definition.is_ball {
        ball::gather_level(slot, step);
    } else {
        gather_level_points(slot, step);
    }
}

fn gather_level_points(slot: &mut BodySlot, step: &Step<'_>) {
    slot.scratch.is_clear = false;
    let mut points = Points::new();
    points::with_level(&slot.body, slot.scratch.slop, step, &mut points);
    for point in &points {
        let contact = Contact::at_point(LEVEL, &slot.body, point);
        slot.offer_level(
            contact,
            &point.surface,
            -slot.body.twist().at(contact.arm.aligned()).dot(contact.normal.aligned()),
            step,
        );
    }
}

/// Finds the contacts between bodies, but for those between two that are asleep.
#[inline]
pub(super) fn gather_pairs(slots: &mut [BodySlot], broad_phase: &BroadPhase, step: &Step<'_>) {
    broad_phase.for_each_pair(slots, |slots, a, b| {
        if !(slots[a].scratch.rest.was_asleep && slots[b].scratch.rest.was_asleep) {
            gather_pair(slots, a, b, step);
        }
    });
}

/// Looks at two bodies whose extents overlap, and gives their contacts, if any, to their owner.
pub(super) fn gather_pair(slots: &mut [BodySlot], a: usize, b: usize, step: &Step<'_>) {
    let (owner_index, other_index) = owner_first(slots, a, b);
    let (owner, other) = pair(slots, owner_index, other_index);
    if owner.body.is_mover() || !owner.body.layers().interacts_with(other.body.layers()) {
        return;
    }
    // One of the two is enough to watch for their meeting: a body whose path changes looks again.
    let are_balls = owner.body.definition.is_ball && other.body.definition.is_ball;
    owner.scratch.is_crowded |=
        !are_balls || ball_sweep::time_of_meeting(owner, other, false, step).is_some();

    let slop = min(owner.scratch.slop, other.scratch.slop);
    let reach = owner.body.bounding_radius() + other.body.bounding_radius();
    let apart = owner.body.position() - other.body.position();
    if apart.length_squared() > (reach + slop) * (reach + slop) {
        return;
    }
    let centers_apart = apart + (owner.body.center_offset() - other.body.center_offset());
    let mut offer = |owner: &mut BodySlot, contact: Contact| {
        let other_arm = contact.arm + centers_apart;
        let closing = other.body.twist().at(other_arm.aligned())
            - owner.body.twist().at(contact.arm.aligned());
        if owner.offer(
            contact,
            Some(&other.body),
            closing.dot(contact.normal.aligned()) > step.bounce_speed(slop),
        ) {
            (owner.scratch.is_constrained, other.scratch.is_constrained) =
                (true, !other.body.is_mover());
        }
    };
    if are_balls {
        let normal = ball::normal_between(apart, step);
        let grip = owner.body.material().combine(other.body.material()).friction();
        offer(
            owner,
            Contact::new(
                other_index as u32,
                normal,
                owner.body.arm(normal),
                apart.dot(normal) - reach,
                grip,
            ),
        );
    } else {
        let ours = Pose::new(Vec3::ZERO, owner.body.pose().rotation);
        let theirs = Pose::new(-apart, other.body.pose().rotation);
        let mut points = Points::new();
        points::between((&owner.body, ours), (&other.body, theirs), slop, step, &mut points);
        let depth = points.iter().fold(0.0, |deepest, point| max(-point.gap, deepest));
        if is_tangled(&owner.body, &other.body, depth) {
            let normal = ball::normal_between(centers_apart, step);
            offer(
                owner,
                Contact::new(other_index as u32, normal, centers_apart * -0.5, -depth, 0.0),
            );
        } else if let Some(normal) = crush::lost_side(&owner.body, &other.body, &points) {
            offer(owner, Contact::new(other_index as u32, normal, Vec3::ZERO, -depth, 0.0));
        } else {
            for point in &points {
                offer(owner, Contact::at_point(other_index as u32, &owner.body, point));
            }
        }
    }
}

/// Whether two bodies, at least one a compound, were placed inside each other. Their parts' normals
/// would then hook them together, so they are eased apart along the line between their centres.
pub(super) fn is_tangled(a: &Body, b: &Body, depth: f32) -> bool {
    let inner_radius = min(a.definition.inner_radius, b.definition.inner_radius);
    (a.shape().is_none() || b.shape().is_none())
        && !b.is_mover()
        && depth > TANGLED_FRACTION * inner_radius
}

/// The smaller body owns a pair's contacts, because fewer things fit around it. Among equals, the
/// later one does. A mover owns none.
#[inline]
pub(super) fn owner_first(slots: &[BodySlot], a: usize, b: usize) -> (usize, usize) {
    let size = |index: usize| (slots[index].body.is_mover(), slots[index].body.bounding_radius());
    if size(a) < size(b) || (size(a) == size(b) && a > b) { (a, b) } else { (b, a) }
}
