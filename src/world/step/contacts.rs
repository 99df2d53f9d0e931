//! Finds what is touching at the start of a tick.

use core::cmp::Ordering;

use super::path::Support;
use super::{LEVEL, Step};
use crate::dynamics::Material;
use crate::geometry::Aabb;
use crate::math::{Vec3, max, min};
use crate::world::slot::pair;
use crate::world::state::WarmStart;
use crate::world::tolerance::{
    ANCHOR_DRIFT, EDGE_HANDICAP, MAX_CONTACTS, MAX_LEVEL_CANDIDATES, MAX_SEARCHED_MOVE,
    SEARCH_MARGIN,
};
use crate::world::{Body, BodyId, BodySlot};

/// The contacts that a body owns, in [`Contact::order`].
pub(super) type ContactList = heapless::Vec<Contact, MAX_CONTACTS, u8>;

/// A point where the body that owns it touches the level or another body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    /// The other body's index, or [`LEVEL`].
    pub(super) other: u32,
    /// Towards the owner.
    pub(super) normal: Vec3,
    /// Negative where they overlap.
    pub(super) gap: f32,
    /// The part of the overlap that no load explains, and that is eased out rather than sprung.
    pub(super) excess: f32,
    pub(super) material: Material,
    /// The solver's running totals for one sub-step.
    pub(super) push: f32,
    pub(super) friction: Vec3,
}

impl Contact {
    #[inline]
    const fn new(other: u32, normal: Vec3, gap: f32, material: Material) -> Self {
        Self { other, normal, gap, excess: 0.0, material, push: 0.0, friction: Vec3::ZERO }
    }

    #[inline]
    pub(super) const fn as_support(&self) -> Support {
        Support { normal: self.normal, gap: self.gap, material: self.material }
    }

    /// The level's contacts first, then the deepest. Being a total order on values, it makes a list
    /// independent of the order in which its contacts were found.
    fn order(&self, rival: &Self) -> Ordering {
        let class = |contact: &Self| contact.other != LEVEL;
        (class(self).cmp(&class(rival)))
            .then(self.gap.total_cmp(&rival.gap))
            .then(self.other.cmp(&rival.other))
            .then_with(|| {
                surface_key(self.normal, self.material)
                    .cmp(&surface_key(rival.normal, rival.material))
            })
    }
}

/// Breaks ties between surfaces that are equally near.
pub(super) fn surface_key(normal: Vec3, material: Material) -> [u32; 5] {
    [normal.x, normal.y, normal.z, material.restitution(), material.friction()].map(f32::to_bits)
}

/// Puts `item` in its place in a sorted list. If the list is full, its last item gives way.
#[inline]
fn insert_sorted<T, const N: usize>(
    list: &mut heapless::Vec<T, N, u8>,
    item: T,
    order: impl Fn(&T, &T) -> Ordering,
) {
    let place = list.iter().take_while(|kept| order(kept, &item).is_le()).count();
    if place == list.len() {
        let _ = list.push(item);
    } else {
        list.truncate(N - 1);
        let _ = list.insert(place, item);
    }
}

/// Finds a body's contacts with the level, and whether its free path is clear of the rest of it.
#[inline]
pub(super) fn gather_level(slot: &mut BodySlot, step: &Step<'_>) {
    let (body, scratch) = (&slot.body, &mut slot.scratch);
    let (center, radius, slop) = (body.position(), body.bounding_radius(), scratch.slop);
    let path = scratch.path.travel * step.dt;
    let mut is_clear = path.is_within(MAX_SEARCHED_MOVE);
    let searched = if is_clear { path } else { Vec3::ZERO };
    let bounds = Aabb::between(center, center + searched).grown(radius + slop + SEARCH_MARGIN);

    // Each candidate is ranked by its gap, with edges handicapped.
    let handicap = EDGE_HANDICAP * slop;
    let mut candidates = heapless::Vec::<(f32, Contact), MAX_LEVEL_CANDIDATES, u8>::new();
    step.level.overlapping(&bounds, body.layers().collides_with, |collider| {
        let near = collider.convex.proximity(center, Vec3::ZERO);
        let gap = near.distance - radius;
        if gap <= slop {
            let contact = Contact::new(
                LEVEL,
                near.normal,
                gap,
                body.material().combine(collider.surface.material),
            );
            let rank = if near.is_face { gap } else { gap + handicap };
            insert_sorted(&mut candidates, (rank, contact), |a, b| {
                a.0.total_cmp(&b.0).then_with(|| a.1.order(&b.1))
            });
        } else {
            is_clear &= gap + near.normal.dot(path) > SEARCH_MARGIN;
        }
    });

    for (index, (_, contact)) in candidates.iter().enumerate() {
        // The edges and corners of a floor's other triangles lie in the plane of the one that the
        // body is on. Whatever does not stand out from a better contact's plane adds nothing to it.
        let is_covered = candidates[..index].iter().any(|(_, better)| {
            let (ours, theirs) = (radius + contact.gap, radius + better.gap);
            theirs - ours * contact.normal.dot(better.normal) <= handicap
        });
        let closing_speed = -body.velocity().dot(contact.normal);
        if !is_covered
            && is_resting(body, None, contact.normal, closing_speed, step.bounce_speed(slop))
        {
            scratch.sunk = max(-contact.gap, scratch.sunk);
            insert_sorted(&mut scratch.contacts, *contact, Contact::order);
        } else {
            is_clear = false;
        }
    }
    scratch.is_clear = is_clear;
}

/// Looks at two bodies whose extents overlap, and gives their contact, if any, to its owner.
pub(super) fn gather_pair(slots: &mut [BodySlot], a: usize, b: usize, step: &Step<'_>) {
    if !slots[a].body.layers().interacts_with(slots[b].body.layers()) {
        return;
    }
    let (owner_index, other_index) = owner_first(slots, a, b);
    let (owner, other) = pair(slots, owner_index, other_index);
    (owner.scratch.is_crowded, other.scratch.is_crowded) = (true, true);

    let slop = min(owner.scratch.slop, other.scratch.slop);
    let reach = owner.body.bounding_radius() + other.body.bounding_radius();
    let apart = owner.body.position() - other.body.position();
    if apart.length_squared() > (reach + slop) * (reach + slop) {
        return;
    }
    let normal = normal_between(apart, step);
    let closing_speed = (other.body.velocity() - owner.body.velocity()).dot(normal);
    if other.body.is_jammed()
        || is_resting(
            &owner.body,
            Some(other.body.id),
            normal,
            closing_speed,
            step.bounce_speed(slop),
        )
    {
        let material = owner.body.material().combine(other.body.material());
        let contact = Contact::new(other_index as u32, normal, apart.dot(normal) - reach, material);
        insert_sorted(&mut owner.scratch.contacts, contact, Contact::order);
        (owner.scratch.is_constrained, other.scratch.is_constrained) = (true, true);
    }
}

/// The smaller body owns a pair's contact, because fewer things fit around it. Among equals, the
/// later one does.
#[inline]
pub(super) fn owner_first(slots: &[BodySlot], a: usize, b: usize) -> (usize, usize) {
    let (size_a, size_b) = (slots[a].body.bounding_radius(), slots[b].body.bounding_radius());
    if size_a < size_b || (size_a == size_b && a > b) { (a, b) } else { (b, a) }
}

/// The direction from one centre to another. Centres that coincide are parted sideways.
#[inline]
pub(super) fn normal_between(apart: Vec3, step: &Step<'_>) -> Vec3 {
    apart.try_normalize().unwrap_or_else(|| step.config.up.perpendiculars().0.normalize_or(Vec3::X))
}

/// Whether a touch is a resting contact, rather than an impact for the sweep to bounce.
///
/// A contact that already bears load stays one. So does every touch of a jammed body, where bouncing
/// has just failed to settle things.
#[inline]
fn is_resting(
    owner: &Body,
    other: Option<BodyId>,
    normal: Vec3,
    closing_speed: f32,
    bounce_speed: f32,
) -> bool {
    closing_speed <= bounce_speed
        || owner.is_jammed()
        || owner.warm_start(other, normal).is_some_and(|warm| warm.impulse != Vec3::ZERO)
}

/// Where on a ball the contact with this normal is, as a [`WarmStart`] stores it.
pub(super) fn anchor(normal: Vec3) -> [i8; 3] {
    (normal * -127.0).to_array().map(|part| part as i8)
}

impl Body {
    /// Last tick's contact with `other` that is nearest to the one with this normal, if it is near.
    pub(super) fn warm_start(&self, other: Option<BodyId>, normal: Vec3) -> Option<&WarmStart> {
        const LIMIT: i32 = (ANCHOR_DRIFT * 127.0) as i32;
        let here = anchor(normal);
        let drift_squared = |warm: &&WarmStart| -> i32 {
            here.iter().zip(warm.anchor).map(|(&a, b)| (i32::from(a) - i32::from(b)).pow(2)).sum()
        };
        let same_pair = self.state.warm_starts.iter().filter(|warm| warm.other() == other);
        same_pair.min_by_key(drift_squared).filter(|warm| drift_squared(warm) <= LIMIT * LIMIT)
    }
}
