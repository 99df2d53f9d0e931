//! Movers, as cover for the line of sight.
//!
//! They are found through the world's broad phase, so a ray pays only for the bodies that lie along it.

use core::cell::Cell;

use crate::geometry::{Level, LevelHit};
use crate::interest::Doors;
use crate::math::{Position, WorldPose, ceil};
use crate::world::{Body, BodyId, Cast, Filter, Hit, Target, World};

/// The movers that can hide something from one peer.
pub(super) struct Movers<'m, 'a, IsKnown> {
    world: &'m World<'a>,
    occluders: u32,
    /// A mover that the peer is not told of hides nothing, or it would show in what it hid.
    is_known: IsKnown,
    /// Its last answer, since most rays of a test meet the same mover.
    last: Cell<Option<(BodyId, bool)>>,
}

/// Whether a body is a solid mover in one of the layers of `occluders`.
pub(super) fn can_hide(body: &Body, occluders: u32) -> bool {
    body.is_mover() && Filter::layers(occluders).accepts(body)
}

impl<'m, 'a, IsKnown: Fn(BodyId) -> bool> Movers<'m, 'a, IsKnown> {
    pub(super) fn new(world: &'m World<'a>, occluders: u32, is_known: IsKnown) -> Self {
        Self { world, occluders, is_known, last: Cell::new(None) }
    }

    fn counts(&self, id: BodyId) -> bool {
        let last = self.last.get().filter(|&(last, _)| last == id);
        let counts = last.map_or_else(|| (self.is_known)(id), |(_, counts)| counts);
        self.last.set(Some((id, counts)));
        counts
    }

    fn hit_at(&self, ray: &Cast<'_>, index: usize, pose: WorldPose) -> Option<Hit> {
        let no_level = (&Level::empty(), Filter::ALL.bodies_only());
        self.world.first_hit_among(ray, no_level, |visit| visit(index, pose))
    }
}

impl<IsKnown: Fn(BodyId) -> bool> Doors for Movers<'_, '_, IsKnown> {
    fn cast_ray(&self, from: Position, to: Position, seconds: f32) -> Option<LevelHit> {
        let (world, ray, mut first) = (self.world, Cast::ray(from, to).ok()?, None);
        let ticks = ceil(seconds * f32::from(world.config().tick_rate())) as u32;
        world.for_each_along([from, to], 0.0, |index| {
            let body = world.body_at(index);
            if can_hide(body, self.occluders)
                && let Some(hit) = self.hit_at(&ray, index, body.pose())
                && self.counts(body.id())
                && world.poses_ahead(index, ticks).all(|it| self.hit_at(&ray, index, it).is_some())
            {
                first = Hit::first(first, Some(hit));
            }
        });
        let Hit { distance, point, normal, material, target: Target::Body { id, part } } = first?
        else {
            return None;
        };
        let distance = if from == to { -f32::MIN_POSITIVE } else { distance };
        // No mesh has so many triangles that this could name one of the level's.
        Some(LevelHit { distance, point, normal, material, piece: Some(id.0), triangle: !part })
    }
}
