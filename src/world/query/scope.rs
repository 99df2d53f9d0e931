//! The part of a world and a level that one query looks at.

use super::cast::element;
use super::nearby::InOrder;
use super::{Cast, Filter, Hit, Target};
use crate::InvalidValue;
use crate::dynamics::Material;
use crate::geometry::{Aabb, Convex, Level, Region, Solid, Volume};
use crate::math::{Position, Vec3, WorldPose};
use crate::world::event_log::NO_PIECE;
use crate::world::{Body, BodyId, Trace, World};

#[derive(Clone, Copy)]
pub(crate) struct Scope<'w, 'a> {
    world: &'w World<'a>,
    level: &'w Level<'w>,
    filter: Filter,
    /// The body that the filter is solid to, if any joint could keep it clear of another.
    seeker: Option<&'w Body>,
    /// A body's index and reach, if only its neighbours are to be found.
    viewer: Option<(usize, f32)>,
    /// Where to note what is looked for and found.
    trace: Option<&'w Trace>,
}

/// What a surface belongs to, and how it grips.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub(crate) body: Option<BodyId>,
    /// It is the level or a mover.
    pub(crate) is_fixed: bool,
    pub(crate) friction: f32,
    /// The level's piece, if it is one.
    pub(crate) piece: u32,
}

impl Source {
    /// Something that nothing pushes, and that is no piece.
    pub(in crate::world) const fn fixed(body: Option<BodyId>, material: Material) -> Self {
        Self { body, is_fixed: true, friction: material.friction(), piece: NO_PIECE }
    }
}

/// The distance between two bodies' bounding spheres, in metres: negative if they overlap.
pub(crate) fn gap(a: &Body, b: &Body) -> f32 {
    a.position().distance(b.position()) - (a.bounding_radius() + b.bounding_radius())
}

impl<'w, 'a> Scope<'w, 'a> {
    #[inline]
    pub(in crate::world) fn whole(
        world: &'w World<'a>,
        level: &'w Level<'w>,
        filter: Filter,
    ) -> Self {
        let seeker = filter.seeker().filter(|_| world.pool.joints > 0);
        let seeker = seeker.and_then(|id| world.body(id).ok());
        Self { world, level, filter, seeker, viewer: None, trace: None }
    }

    /// Narrows it to the neighbours of the body at `index`.
    #[inline]
    pub(in crate::world) const fn seen_by(
        self,
        index: usize,
        reach: f32,
        trace: Option<&'w Trace>,
    ) -> Self {
        Self { viewer: Some((index, reach)), trace, ..self }
    }

    /// Whether the body at `index` is one of the viewer's neighbours, in whatever layer.
    #[inline]
    pub(in crate::world) fn reaches(&self, index: usize) -> bool {
        let body = self.world.body_at(index);
        let is_in_reach = |(own, reach)| {
            index != own && reach > 0.0 && gap(self.world.body_at(own), body) < reach
        };
        let reaches = !body.is_out_of_bounds() && self.viewer.is_none_or(is_in_reach);
        self.trace.filter(|_| reaches).inspect(|trace| trace.note_read(body.id()));
        reaches
    }

    #[inline]
    fn note_search(&self, bounds: impl FnOnce() -> Aabb) {
        self.trace.inspect(|trace| trace.note_search(&bounds()));
    }

    #[inline]
    fn includes(&self, index: usize) -> bool {
        let body = self.world.body_at(index);
        self.filter.accepts(body)
            && self.reaches(index)
            && !self.seeker.is_some_and(|it| it.is_joined_clear_of(body, &self.world.pool.slots))
    }

    /// The indices of the bodies within reach whose bounds overlap `bounds`, in order.
    pub(in crate::world) fn reached(self, bounds: Aabb) -> impl Iterator<Item = usize> {
        let has_reach = self.viewer.is_none_or(|(_, reach)| reach > 0.0);
        let len = if has_reach { self.world.len() } else { 0 };
        InOrder::new(len, move |visit: &mut dyn FnMut(usize)| {
            self.world.for_each_near(&bounds, visit)
        })
        .filter(move |&index| self.reaches(index))
    }

    pub(in crate::world) fn first_hit(&self, cast: &Cast<'_>) -> Option<Hit> {
        let (ends, radius) = cast.line();
        self.note_search(|| {
            Aabb::around_position(ends[0], radius).union(&Aabb::around_position(ends[1], radius))
        });
        self.world.first_hit_among(cast, (self.level, self.filter), |visit| {
            self.world.for_each_along(ends, radius, |index| {
                if self.includes(index) {
                    visit(index, self.world.body_at(index).pose());
                }
            });
        })
    }

    pub(in crate::world) fn overlaps(
        self,
        shape: Volume<'w>,
        pose: WorldPose,
    ) -> Result<impl Iterator<Item = Hit> + use<'w, 'a>, InvalidValue> {
        let (solid, origin) = (shape.checked(&pose)?, pose.position);
        let region = solid.region(Vec3::ZERO, 0.0);
        let mask = self.filter.level_mask;
        let pieces = self.level.nearby_pieces((origin, &region), mask).filter_map(move |piece| {
            let mut deepest = None;
            self.level.piece_overlapping(piece, (origin, &region), mask, &mut |collider| {
                let (convex, material, target) = element(collider);
                deepest = Hit::first(deepest, overlap(&convex, &solid, origin, material, target));
            });
            deepest
        });
        let bounds = solid.bounds().at(origin);
        self.note_search(|| bounds);
        let search = move |visit: &mut dyn FnMut(usize)| self.world.for_each_in(&bounds, visit);
        let bodies = InOrder::new(self.world.len(), search)
            .filter(move |&index| {
                self.world.body_at(index).sphere_bounds().overlaps(&(&bounds).into())
            })
            .filter(move |&index| self.includes(index))
            .filter_map(move |index| {
                let mut deepest = None;
                let around = Region::around(solid.center(), solid.outer_radius());
                self.parts(index, origin, &around, |convex, material, target| {
                    deepest =
                        Hit::first(deepest, overlap(convex, &solid, origin, material, target));
                });
                deepest
            });
        Ok(pieces.chain(bodies))
    }

    /// Visits each triangle, solid and part that may overlap `region`, with the body that it belongs to.
    /// They and the region are as seen from `origin`. They come in no set order.
    #[inline]
    pub(crate) fn for_each_surface(
        &self,
        region: &Region<0>,
        origin: Position,
        mut visit: impl FnMut(&Convex<'_>, Source),
    ) {
        self.level.overlapping((origin, region), self.filter.level_mask, |collider| {
            let piece = collider.surface.piece().unwrap_or(NO_PIECE);
            visit(
                &collider.convex(),
                Source { piece, ..Source::fixed(None, collider.surface.material) },
            );
        });
        let bounds = region.bounds().at(origin);
        self.note_search(|| bounds);
        self.world.for_each_in(&bounds, |index| {
            let is_near = self.world.body_at(index).resting_bounds().overlaps(&(&bounds).into());
            if is_near && self.includes(index) {
                self.parts(index, origin, region, |convex, material, _| {
                    let body = self.world.body_at(index);
                    visit(
                        convex,
                        Source {
                            is_fixed: body.is_mover(),
                            ..Source::fixed(Some(body.id()), material)
                        },
                    );
                });
            }
        });
    }

    /// Visits the parts of the body at `index` that may be in `region`. Both are as seen from `origin`.
    fn parts(
        &self,
        index: usize,
        origin: Position,
        region: &Region<0>,
        mut visit: impl FnMut(&Convex<'_>, Material, Target),
    ) {
        let body = self.world.body_at(index);
        let posed = body.definition.at(&self.world.pool.slots, body.pose().relative_to(origin));
        posed.along(region, |part, solid| {
            let target = Target::Body { id: body.id(), part: part.into() };
            visit(&Convex::Solid(*solid), body.material(), target);
        });
    }
}

/// `convex` and `solid` are as seen from `origin`.
fn overlap(
    convex: &Convex<'_>,
    solid: &Solid<'_>,
    origin: Position,
    material: Material,
    target: Target,
) -> Option<Hit> {
    let separation = convex.separation(solid, 0.0);
    let near = separation.near;
    (near.distance <= 0.0).then(|| {
        let point = origin + separation.point.unwrap_or_else(|| convex.deepest_point(solid, near));
        Hit { distance: near.distance, point, normal: near.normal, material, target }
    })
}
