//! A body's shapes at a pose, and the searches that find those near something.
//!
//! A search may also visit parts that are not near, and visits them in no set order. Whoever looks at
//! them breaks ties by value.

use core::ops::ControlFlow::{self, Break, Continue};

use super::definition::{Definition, MAX_PARTS};
use super::part_box::PartBox;
use super::part_slot::PartSlot;
use super::part_tree;
use crate::geometry::{Convex, Level, Region, Shape, Solid};
use crate::math::{Lanes, Mat3A, Pose, Position, Vec3, Vec3A, clamp, min, set_bits};

/// Searches reach further by this fraction of their lengths, which is well over their rounding.
const RELATIVE_MARGIN: f32 = 1e-4;
/// Stands in for the reciprocal of zero, which would make NaN in the slab test.
const LARGEST_RECIPROCAL: f32 = 1e20;
/// Searching the tree for one collider of the level costs about as much as searching the level for this
/// many parts.
const PARTS_PER_COLLIDER: usize = 4;

/// A body's one shape or its parts, somewhere.
#[derive(Clone, Copy)]
pub(super) struct Posed<'p> {
    whole: Option<&'p Shape>,
    outer_radius: f32,
    /// All the body's slots, and those of them that are parts.
    slots: &'p [PartSlot],
    parts: &'p [PartSlot],
    pose: Pose,
}

/// Finds the boxes that a ball meets on a straight path, or nearly so.
struct PathTest {
    origin: Vec3A,
    /// The fraction of the path that one metre on each axis takes.
    rate: Lanes,
    radius: Vec3A,
}

impl PathTest {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn new(origin: Vec3A, path: Vec3A, radius: f32) -> Self {
        let largest = Lanes::splat(LARGEST_RECIPROCAL);
        let rate = (Lanes::splat(1.0) / path.lanes()).max(-largest).min(largest);
        let margin = RELATIVE_MARGIN * (radius + origin.length());
        Self { origin, rate, radius: Vec3A::splat(radius + margin) }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn meets(&self, it: &PartBox) -> bool {
        let middle = (it.center() - self.origin).lanes() * self.rate;
        let half = (it.half_extents() + self.radius).lanes() * self.rate.abs();
        let enter = (middle - half).max(Lanes::ZERO);
        let leave = (middle + half).min(Lanes::splat(1.0));
        let enter = enter.max(enter.cycled()).max(enter.cycled().cycled());
        enter.le(leave).first_three()
    }
}

impl Definition {
    /// Its shapes, for a body at `pose`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn at<'p>(&'p self, pool: &'p [PartSlot], pose: Pose) -> Posed<'p> {
        let whole = self.def.shape.as_ref();
        let slots = if whole.is_some() { &[] } else { &pool[self.span.start as usize..] };
        let parts = &slots[..self.span.parts.into()];
        Posed { whole, outer_radius: self.outer_radius, slots, parts, pose }
    }

    /// Its sensor parts, for a body at `pose`.
    pub(super) fn sensor_parts(
        &self,
        pool: &[PartSlot],
        pose: Pose,
    ) -> impl Iterator<Item = Solid<'static>> {
        pool[self.span.sensor_range()].iter().map(move |slot| carried(slot, &[], &pose))
    }
}

impl<'p> Posed<'p> {
    pub(super) const fn pose(&self) -> &Pose {
        &self.pose
    }

    /// Its one shape, or its one hull.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn only(&self) -> Option<Solid<'p>> {
        match (self.whole, self.parts) {
            (Some(shape), _) => Some(Solid::new(shape, &self.pose)),
            (None, [part]) if part.shape().is_none() => self.part(0),
            (None, _) => None,
        }
    }

    /// Visits each shape that a ball may meet on its `path`, with its index.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn along(&self, path: &Region<0>, mut visit: impl FnMut(u16, &Solid<'_>)) {
        match self.whole {
            Some(shape) if self.is_sphere_along(path) => visit(0, &Solid::new(shape, &self.pose)),
            Some(_) => {}
            None => self.parts_along(path, &mut visit),
        }
    }

    /// Visits each shape that may come within `margin` of `obstacle`, as the body moves by `path`.
    pub(super) fn near(
        &self,
        obstacle: &Convex<'_>,
        (path, margin): (Vec3, f32),
        visit: &mut dyn FnMut(u16, &Solid<'_>),
    ) {
        match self.whole {
            Some(shape) => visit(0, &Solid::new(shape, &self.pose)),
            None => self.search(self.facing(obstacle, path, margin), visit),
        }
    }

    /// Visits each shape that may come within `margin` of one of another body's, as this moves by `path`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn near_body(
        &self,
        other: &Self,
        near: (Vec3, f32),
        mut visit: impl FnMut(&Solid<'_>),
    ) {
        match self.only() {
            Some(solid) => visit(&solid),
            None => self.parts_near_body(other, near, &mut |_, part| visit(part)),
        }
    }

    #[inline(never)]
    fn parts_near_body(
        &self,
        other: &Self,
        (path, margin): (Vec3, f32),
        visit: &mut dyn FnMut(u16, &Solid<'_>),
    ) {
        let back = Region::along(other.pose.position, -path, other.outer_radius + margin);
        if !self.is_sphere_along(&back) {
            return;
        }
        if let Some(solid) = other.only() {
            let obstacle = Convex::Solid(solid);
            let (around, facing) = (self.path_test(&back), self.facing(&obstacle, path, margin));
            return self.search(|it| around.meets(it) && facing(it), visit);
        }
        // Each of these boxes searches the other's tree, as the box around it in that frame.
        let inverse = other.pose.rotation.inverse();
        let axes = Mat3A::from_quat(inverse * self.pose.rotation);
        let offset = other.pose.to_local(self.pose.position).aligned();
        let margin = margin + RELATIVE_MARGIN * self.outer_radius;
        let base = PathTest::new(offset, inverse * path.aligned(), margin);
        let is_near = |it: &PartBox| {
            let (origin, radius) =
                (offset + axes * it.center(), base.radius + axes.abs() * it.half_extents());
            let test = PathTest { origin, radius, ..base };
            part_tree::search(other.parts, |it| test.meets(it), |_| Break(())).is_break()
        };
        self.search(is_near, visit);
    }

    /// Visits each shape that may come within `margin` of the level, as the body moves by `path`. Its pose
    /// is from `origin`, and `mask` has the layers that it collides with.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn near_level(
        &self,
        (level, mask): (&Level<'_>, u32),
        origin: Position,
        (path, margin): (Vec3, f32),
        mut visit: impl FnMut(&Solid<'_>),
    ) {
        match self.only() {
            Some(solid) => visit(&solid),
            None => self.parts_near_level((level, mask), origin, (path, margin), &mut visit),
        }
    }

    /// The index of the part that `point` is deepest in or nearest to, and of equals the first. That is
    /// likely to be within `reach`.
    pub(super) fn part_at(&self, point: Vec3, reach: f32) -> u16 {
        let nearest_within = |reach| {
            let mut nearest: Option<(f32, u16)> = None;
            self.along(&Region::around(point, reach), |part, solid| {
                let found = (solid.proximity(point, Vec3::ZERO).distance, part);
                nearest = nearest.filter(|&best| best < found).or(Some(found));
            });
            nearest.filter(|&(distance, _)| distance <= reach)
        };
        let anywhere = 2.0 * (self.outer_radius + point.distance(self.pose.position));
        nearest_within(reach).or_else(|| nearest_within(anywhere)).map_or(0, |(_, part)| part)
    }

    /// Whether a ball may meet the body's bounding sphere.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn is_sphere_along(&self, &Region { origin, path, radius, .. }: &Region<0>) -> bool {
        let (mut apart, path) = ((self.pose.position - origin).aligned(), path.aligned());
        let reach = radius + self.outer_radius;
        let (ahead, mut limit) = (apart.dot(path), reach);
        if ahead > 0.0 {
            apart -= path * clamp(ahead / path.length_squared(), 0.0, 1.0);
            limit += RELATIVE_MARGIN * (reach + path.length());
        }
        apart.length_squared() <= limit * limit * (1.0 + RELATIVE_MARGIN)
    }

    #[inline(never)]
    fn parts_along(&self, path: &Region<0>, visit: &mut dyn FnMut(u16, &Solid<'_>)) {
        if !self.is_sphere_along(path) {
            return;
        }
        if let Some(hull) = self.only() {
            visit(0, &hull);
        } else {
            let test = self.path_test(path);
            self.search(|it| test.meets(it), visit);
        }
    }

    #[inline(never)]
    fn parts_near_level(
        &self,
        (level, mask): (&Level<'_>, u32),
        origin: Position,
        (path, margin): (Vec3, f32),
        visit: &mut dyn FnMut(&Solid<'_>),
    ) {
        let (mut near, mut colliders) = ([0_u64; MAX_PARTS.div_ceil(64)], 0);
        let most_colliders = self.parts.len() / PARTS_PER_COLLIDER;
        let (center, reach) = (self.pose.position, self.outer_radius + margin);
        level.overlapping((origin, &Region::along(center, path, reach)), mask, |collider| {
            if colliders > most_colliders {
                return;
            }
            let obstacle = collider.convex();
            let whole = obstacle.proximity(self.pose.position, Vec3::ZERO);
            if whole.distance + min(whole.normal.dot(path), 0.0) <= reach * (1.0 + RELATIVE_MARGIN)
            {
                colliders += 1;
                let _ =
                    part_tree::search(self.parts, self.facing(&obstacle, path, margin), |part| {
                        near[usize::from(part / 64)] |= 1 << (part % 64);
                        Continue(())
                    });
            }
        });
        let visit = |part: usize| self.part(part).iter().for_each(&mut *visit);
        if colliders > most_colliders {
            (0..self.parts.len()).for_each(visit);
        } else if colliders > 0 {
            let words = near.into_iter().zip((0..).step_by(64));
            words
                .flat_map(|(bits, first)| set_bits(bits).map(move |it| first + it))
                .for_each(visit);
        }
    }

    #[inline]
    fn path_test(&self, &Region { origin, path, radius, .. }: &Region<0>) -> PathTest {
        let path = self.pose.rotation.inverse() * path.aligned();
        PathTest::new(self.pose.to_local(origin).aligned(), path, radius)
    }

    /// Tests whether a box may come within `margin` of `obstacle` as it moves by `path`. What is convex
    /// lies behind its tangent plane at the point nearest to the box's centre.
    #[inline]
    fn facing(&self, obstacle: &Convex<'_>, path: Vec3, margin: f32) -> impl Fn(&PartBox) -> bool {
        let (origin, rotation) = (self.pose.position, self.pose.rotation);
        let [axes, inverse] = [rotation, rotation.inverse()].map(Mat3A::from_quat);
        let margin = margin + RELATIVE_MARGIN * (self.outer_radius + path.length());
        move |it| {
            let near = obstacle.proximity(origin, (axes * it.center()).packed());
            let extent = Vec3A::from_lanes((inverse * near.normal.aligned()).lanes().abs())
                .dot(it.half_extents());
            near.distance + min(near.normal.dot(path), 0.0) <= extent + margin
        }
    }

    #[inline]
    fn search(
        &self,
        is_near: impl FnMut(&PartBox) -> bool,
        visit: &mut dyn FnMut(u16, &Solid<'_>),
    ) {
        let _: ControlFlow<()> = part_tree::search(self.parts, is_near, |index| {
            self.part(index.into()).inspect(|solid| visit(index, solid));
            Continue(())
        });
    }

    fn part(&self, index: usize) -> Option<Solid<'p>> {
        Some(carried(self.parts.get(index)?, self.slots, &self.pose))
    }
}

/// A part of the body that has these `slots`, which is at `body`.
#[inline]
fn carried<'p>(part: &PartSlot, slots: &'p [PartSlot], body: &Pose) -> Solid<'p> {
    let pose = part.pose();
    let rotation = (body.rotation * pose.rotation).renormalized();
    part.solid(slots, &Pose::new(body.to_world(pose.position), rotation))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::vec::Vec;

    use super::*;
    use crate::dynamics::Motion;
    use crate::geometry::{LevelSlot, Part, Piece};
    use crate::math::{Quat, Rng};
    use crate::world::{BodyBuilder, BodyId, World, WorldConfig, WorldMemory};

    type Search<'s> = &'s dyn Fn(&mut dyn FnMut(&Solid));

    fn shape(rng: &mut Rng) -> Shape {
        let [x, y, z] = [(); 3].map(|()| rng.range(0.05, 1.0));
        let (capsule, half_extents) =
            (Shape::Capsule { radius: x, half_height: y }, Vec3::new(x, y, z));
        [Shape::Sphere { radius: x }, capsule, Shape::Cuboid { half_extents }]
            [rng.below(3) as usize]
    }

    fn all<'p>(posed: &Posed<'p>) -> Vec<Solid<'p>> {
        (0..posed.parts.len()).flat_map(|part| posed.part(part)).collect()
    }

    fn pose(rng: &mut Rng, reach: f32) -> Pose {
        Pose::new(
            rng.direction() * rng.range(0.0, reach),
            Quat::from_scaled_axis(rng.direction() * 3.0),
        )
    }

    /// The reference tries every part, by sweeping it.
    #[test]
    fn no_search_leaves_out_a_part_that_meets_what_it_is_for() {
        let (mut rng, mut memory) = (Rng::new(1), WorldMemory::<2, 160>::new());
        let (mut meetings, mut visits, mut chances) = (0, 0, 0);
        for _ in 0..150 {
            let mut world = World::new_in(WorldConfig::new(), &mut memory).unwrap();
            for id in 0..2 {
                let count = 1 + rng.below(80);
                let parts =
                    (0..count).map(|_| Part::new(shape(&mut rng), pose(&mut rng, 8.0), 1.0));
                let mut body = BodyBuilder::<80>::with_room();
                world.insert(BodyId(id), body.compound(parts), Motion::default()).unwrap();
            }
            let [ours, theirs] = [0, 1]
                .map(|it| world.body_at(it).definition.at(&world.pool.slots, pose(&mut rng, 6.0)));
            let path = rng.direction() * [0.0, 0.5, 10.0][rng.below(3) as usize];
            let mut check = |obstacles: &[Solid], search: Search<'_>| {
                let mut found = BTreeSet::new();
                search(&mut |part| assert!(found.insert(part.center().to_bits())));
                for part in all(&ours) {
                    let meets = |it: &Solid| Convex::Solid(*it).meet(&part, path, 1.0).is_some();
                    if obstacles.iter().any(meets) {
                        assert!(found.contains(&part.center().to_bits()));
                        meetings += 1;
                    }
                }
                (visits, chances) = (visits + found.len(), chances + ours.parts.len());
            };
            check(&all(&theirs), &|visit| ours.near_body(&theirs, (path, 0.0), visit));

            let (rock, place) = (shape(&mut rng), pose(&mut rng, 6.0));
            let (solid, mut slots) = (Solid::new(&rock, &place), [LevelSlot::EMPTY; 8]);
            let level = Level::new_in(&[Piece::solid(rock, place)], &mut slots).unwrap();
            check(&[solid], &|visit| {
                ours.near_level((&level, 1), Position::ORIGIN, (path, 0.0), visit)
            });
            check(&[solid], &|visit| {
                ours.near(&Convex::Solid(solid), (path, 0.0), &mut |_, it| visit(it))
            });
            let back = Region::along(solid.center(), -path, solid.outer_radius());
            check(&[solid], &|visit| ours.along(&back, |_, it| visit(it)));
        }
        assert!(meetings > 500 && 4 * visits < chances, "{meetings}, {visits} of {chances}");
    }
}
