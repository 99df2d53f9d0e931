//! The patches at which a body of any shape touches the level or another body.

use super::{Candidates, ContactPoint, PairSurface, Patch, Patches, patch};
use crate::geometry::{Convex, Level, LevelCache, Region, Solid, TouchingPoints};
use crate::math::{Lanes, Mat3, Pose, Vec3, min};
use crate::world::Body;
use crate::world::posed::Posed;
use crate::world::step::context::Step;
use crate::world::tolerance::{
    ACROSS_FRACTION, BURIED_FRACTION, EDGE_HANDICAP, OPPOSED_COSINE, SLOP,
};

/// How far a search for contact points reaches, and how many patches it may give.
#[derive(Clone, Copy)]
pub(in crate::world::step) struct Reach {
    /// A patch's points are within this. Except between two balls, one is also within the slop.
    pub(in crate::world::step) margin: f32,
    pub(in crate::world::step) room: usize,
}

/// Gathers the points of one convex part.
struct Gatherer<'g> {
    part: &'g Solid<'g>,
    reach: Reach,
    /// Those of the first element that gave some, which is usually the only one, and what they share.
    first: TouchingPoints,
    first_shared: Option<ContactPoint>,
    /// Those of all the elements, once there are two.
    points: Candidates,
    is_buried: bool,
}

impl<'g> Gatherer<'g> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn new(part: &'g Solid<'g>, reach: Reach) -> Self {
        Self {
            part,
            reach,
            first: TouchingPoints::new(),
            first_shared: None,
            points: Candidates::new(part.axes()),
            is_buried: false,
        }
    }

    fn add(&mut self, obstacle: &Convex<'_>, surface: impl FnOnce() -> PairSurface) {
        let (part, margin) = (self.part, self.reach.margin);
        let Some(mut separation) = obstacle.separation_within(part, EDGE_HANDICAP * SLOP, margin)
        else {
            return;
        };
        // The nearest way out of one triangle may be sideways, into the next.
        if matches!(obstacle, Convex::Triangle(_))
            && -separation.near.distance > ACROSS_FRACTION * part.inner_radius()
        {
            separation = obstacle.separation(part, part.outer_radius());
        }
        let mut near = separation.near;
        if let Convex::Solid(other) = obstacle {
            self.is_buried |=
                -near.distance > BURIED_FRACTION * min(part.inner_radius(), other.inner_radius());
        }
        let mut later = TouchingPoints::new();
        let found = if self.first_shared.is_none() { &mut self.first } else { &mut later };
        obstacle.touching_points(part, &separation, margin, found);
        obstacle.widen_to_flat_spot(part, (SLOP, margin), &mut near.normal, found);
        if found.is_empty() {
            return;
        }
        // The surface may be kilometres from a part that is buried in something. A push from there
        // would have so long a lever that rounding swamps it, so the points are brought near.
        let beyond = -near.distance - 2.0 * part.outer_radius();
        if beyond > 0.0 {
            let offset = (near.normal * beyond).lanes().with_last_of(Lanes::ZERO);
            found.iter_mut().for_each(|point| *point -= offset);
        }
        let shared = ContactPoint::new(Vec3::ZERO, 0.0, &near, surface());
        if self.first_shared.is_none() {
            self.first_shared = Some(shared);
        } else {
            self.spill_first();
            later.iter().for_each(|&point| self.points.push(shared.at(point)));
        }
    }

    /// Moves the first element's points in with the others.
    #[inline]
    fn spill_first(&mut self) {
        if let Some(shared) = &self.first_shared {
            self.first.iter().for_each(|&point| self.points.push(shared.at(point)));
            self.first.clear();
        }
    }

    /// Makes the points independent of the order in which they were found.
    #[inline]
    fn finish(&mut self) {
        if !self.points.is_empty() {
            let part = self.part;
            self.points.sort();
            self.points.filter_internal_edges(part);
        }
    }
}

/// Finds a body's patches. `parts` visits those of a compound's parts that may touch, and `obstacles`
/// adds the points of one part. Returns whether some part is buried in a solid.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn gather(
    (body, posed): (&Body, &Posed<'_>),
    (reach, level): (Reach, &Level<'_>),
    parts: impl FnOnce(&mut dyn FnMut(&Solid<'_>)),
    mut obstacles: impl FnMut(&mut Gatherer<'_>),
    patches: &mut Patches,
) -> bool {
    let size = body.bounding_radius();
    patches.clear();
    let Some(part) = posed.only() else {
        return gather_compound(
            parts,
            (posed.pose(), size),
            (reach, level),
            &mut obstacles,
            patches,
        );
    };
    let mut gatherer = Gatherer::new(&part, reach);
    obstacles(&mut gatherer);
    gatherer.finish();
    if !gatherer.points.is_empty() {
        patch::reduce(&gatherer.points, (reach.room, size), level, patches);
    } else if let Some(shared) = &gatherer.first_shared
        && gatherer.first.iter().any(|point| point.to_array()[3] <= SLOP)
    {
        let _ = patches.push(patch::of_one_element(&gatherer.first, shared, size));
    }
    gatherer.is_buried
}

#[inline(never)]
fn gather_compound(
    parts: impl FnOnce(&mut dyn FnMut(&Solid<'_>)),
    (pose, size): (&Pose, f32),
    (reach, level): (Reach, &Level<'_>),
    obstacles: &mut impl FnMut(&mut Gatherer<'_>),
    patches: &mut Patches,
) -> bool {
    let (mut whole, mut is_buried) = (Candidates::new(Mat3::from_quat(pose.rotation)), false);
    parts(&mut |part| {
        let mut gatherer = Gatherer::new(part, reach);
        obstacles(&mut gatherer);
        gatherer.finish();
        gatherer.spill_first();
        gatherer.points.iter().for_each(|&point| whole.push(point));
        is_buried |= gatherer.is_buried;
    });
    whole.sort();
    patch::reduce(&whole, (reach.room, size), level, patches);
    is_buried
}

/// Finds a body's patches with the level, relative to its origin.
pub(in crate::world::step) fn with_level(
    body: &Body,
    (level, cache): (&Level<'_>, &mut LevelCache),
    reach: Reach,
    step: &Step<'_>,
    patches: &mut Patches,
) {
    let (origin, mask) = (body.position(), body.layers().collides_with);
    let pose = Pose::new(Vec3::ZERO, body.state.motion.rotation);
    let add_obstacles = |gatherer: &mut Gatherer<'_>| {
        let region = gatherer.part.region(Vec3::ZERO, reach.margin);
        level.overlapping_cached(cache, (origin, &region), mask, |collider| {
            let surface = || PairSurface::of_level(body, &collider.surface);
            gatherer.add(&collider.convex(), surface);
        });
    };
    let posed = body.definition.at(step.parts, pose);
    let parts = |visit: &mut dyn FnMut(&Solid<'_>)| {
        posed.near_level((level, mask), origin, (Vec3::ZERO, reach.margin), visit);
    };
    gather((body, &posed), (reach, level), parts, add_obstacles, patches);
}

/// Finds a body's patches with another, each at the given pose. Returns whether they are buried in
/// each other.
pub(in crate::world::step) fn between(
    [(body, pose), (other, other_pose)]: [(&Body, Pose); 2],
    reach: Reach,
    step: &Step<'_>,
    patches: &mut Patches,
) -> bool {
    let (ours, theirs) = (&body.definition, &other.definition);
    if body.is_ball() && other.is_ball() {
        let apart = pose.position - other_pose.position;
        let normal = step.normal_between(apart);
        let gap = apart.dot(normal) - (ours.outer_radius + theirs.outer_radius);
        patches.clear();
        if gap <= reach.margin {
            let (point, surface) =
                (body.ball_lever_arm(normal), PairSurface::of_bodies(body, other));
            let _ = patches.push(Patch::single(pose.position + point, gap, normal, surface));
        }
        return -gap > BURIED_FRACTION * min(ours.inner_radius, theirs.inner_radius);
    }

    let (posed, obstacles) = (ours.at(step.parts, pose), theirs.at(step.parts, other_pose));
    let add_obstacles = |gatherer: &mut Gatherer<'_>| {
        let near =
            Region::around(gatherer.part.center(), gatherer.part.outer_radius() + reach.margin);
        obstacles.along(&near, |_, obstacle| {
            gatherer.add(&Convex::Solid(*obstacle), || PairSurface::of_bodies(body, other));
        });
    };
    let parts = |visit: &mut dyn FnMut(&Solid<'_>)| {
        let near = (Vec3::ZERO, reach.margin);
        posed.near_body(&obstacles, near, visit);
    };
    let is_buried = gather((body, &posed), (reach, step.level), parts, add_obstacles, patches);

    // The parts of compounds that were placed inside each other may hook them together. They are
    // then eased apart along the line between their centres.
    let is_hooked = |a: &Patch| patches.iter().any(|b| a.normal.dot(b.normal) <= OPPOSED_COSINE);
    let is_simple = || posed.only().is_some() && obstacles.only().is_some();
    if is_buried && !is_simple() && !other.is_mover() && patches.iter().any(is_hooked) {
        let [center, other_center] = [(ours, pose), (theirs, other_pose)]
            .map(|(definition, pose)| pose.position + definition.center_offset(pose.rotation));
        let (normal, gap) = (step.normal_between(center - other_center), -patches[0].depth());
        let surface = PairSurface { friction: 0.0, ..patches[0].surface };
        patches.clear();
        let _ = patches.push(Patch::single(center.lerp(other_center, 0.5), gap, normal, surface));
    }
    is_buried
}
