//! A ray or a moving shape, against the level and the bodies.

use super::{Filter, Hit, Target};
use crate::InvalidValue;
use crate::dynamics::Material;
use crate::geometry::{
    Collider, Convex, Level, Obstacle, Region, Scenery, Shape, Solid, Supports, SurfaceHit, Volume,
};
use crate::math::{Pose, Position, Vec3, WorldPose};
use crate::world::World;

const HULL_ON_HOST: InvalidValue = InvalidValue::new(
    "a swept body's sweep of a hull",
    "for bodies only, since the host's collision sweeps no hulls",
);

/// Whose surface something is, and what it is made of.
type Label = (Target, Material);

/// A ray or a sweep whose values have been checked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cast<'s> {
    /// `None` for a ray.
    shape: Option<Volume<'s>>,
    from: WorldPose,
    to: Position,
    /// At the origin. A ray's is a point.
    solid: Solid<'s>,
}

impl<'s> Cast<'s> {
    pub(crate) fn ray(from: Position, to: Position) -> Result<Self, InvalidValue> {
        from.check("start")?;
        to.check("end")?;
        let solid = Solid::new(&Shape::Sphere { radius: 0.0 }, &Pose::IDENTITY);
        Ok(Self { shape: None, from: WorldPose::at(from), to, solid })
    }

    pub(crate) fn shape(
        shape: Volume<'s>,
        from: WorldPose,
        to: Position,
    ) -> Result<Self, InvalidValue> {
        let solid = shape.checked(&from)?;
        to.check("end")?;
        Ok(Self { shape: Some(shape), from, to, solid })
    }

    fn at_level(&self, level: &Level<'_>, filter: Filter) -> Option<Hit> {
        let found = match &self.shape {
            _ if filter.level_mask == 0 => return None,
            None => level.cast_ray(self.from.position, self.to, filter.level_mask),
            Some(shape) => level.sweep(*shape, self.from, self.to, filter.level_mask),
        };
        // The level makes the same checks as the constructors.
        found.ok().flatten().map(Hit::of_level)
    }

    /// Fails for a hull, which the host's collision cannot be asked to sweep.
    pub(in crate::world) fn at_scenery(
        &self,
        scenery: &Scenery<'_>,
        filter: Filter,
    ) -> Result<Option<Hit>, InvalidValue> {
        let found = match &self.shape {
            _ if filter.level_mask == 0 => None,
            None => scenery.ask_ray(self.from.position, self.path(), filter.level_mask),
            Some(Volume::Shape(shape)) => {
                scenery.ask_sweep(shape, self.from, self.path(), filter.level_mask)
            }
            Some(Volume::Hull(_)) => return Err(HULL_ON_HOST),
        };
        Ok(found.map(|SurfaceHit { distance, point, normal, material, id, .. }| {
            let target = Target::Level { piece: id, triangle: 0 };
            Hit { distance, point, normal, material, target }
        }))
    }

    /// Its first hit on the `parts` that `supports` do not hide.
    fn at_parts(
        &self,
        parts: impl Fn(&mut dyn FnMut(&Convex<'_>, Label)),
        supports: Option<&Supports>,
    ) -> Option<Hit> {
        let mut first = None;
        parts(&mut |convex, label| {
            if !supports.is_some_and(|supports| supports.hide(convex))
                && let Some((fraction, point, normal)) = convex.meet(&self.solid, self.path(), 1.0)
            {
                first = Hit::first(first, Some(self.hit(label, fraction, point, normal)));
            }
        });
        first
    }

    /// `point` is given from its start.
    fn hit(&self, (target, material): Label, fraction: f32, point: Vec3, normal: Vec3) -> Hit {
        let (distance, point) = (fraction * self.path().length(), self.from.position + point);
        Hit { distance, point, normal, material, target }
    }

    #[inline]
    fn path(&self) -> Vec3 {
        self.to - self.from.position
    }

    /// The ends of its path, and how far it reaches from that.
    pub(super) fn line(&self) -> ([Position; 2], f32) {
        ([self.from.position, self.to], self.solid.reach())
    }
}

impl World<'_> {
    /// Where `cast` first touches the level or a body. `bodies` visits the index of each that it may
    /// touch, with the pose to take it at.
    pub(crate) fn first_hit_among(
        &self,
        cast: &Cast<'_>,
        (level, filter): (&Level<'_>, Filter),
        bodies: impl Fn(&mut dyn FnMut(usize, WorldPose)),
    ) -> Option<Hit> {
        let parts = |visit: &mut dyn FnMut(&Convex<'_>, Label)| {
            bodies(&mut |index, pose| self.for_each_part_near(cast, index, pose, visit));
        };
        let (on_level, on_body) = (cast.at_level(level, filter), cast.at_parts(parts, None));
        let plain = Hit::first(on_level, on_body);
        if cast.shape.is_none() || on_body.is_none() {
            return plain;
        }

        // A seam may lie between two bodies, or a body and the level, so they are judged as one.
        let (origin, path, mask) = (cast.from.position, cast.path(), filter.level_mask);
        let nearby = |visit: &mut dyn FnMut(&Convex<'_>, Label)| {
            level.touching(&cast.solid, origin, mask, |collider| {
                let (convex, material, target) = element(collider);
                visit(&convex, (target, material));
            });
            parts(visit);
        };
        let order =
            |(target, it): &Label| (*target, [it.restitution(), it.friction()].map(f32::to_bits));
        match Supports::find(&cast.solid, path, nearby, order) {
            Ok(supports) if supports.is_empty() => plain,
            Ok(supports) => {
                let on_level = level.sweep_solid(&cast.solid, origin, path, mask, Some(&supports));
                Hit::first(on_level.map(Hit::of_level), cast.at_parts(parts, Some(&supports)))
            }
            Err(Obstacle { label, point, normal }) => Some(cast.hit(label, 0.0, point, normal)),
        }
    }

    /// Visits the parts of the body at `index` that `cast` may touch, were that body at `pose`. They
    /// are as seen from the cast's start.
    fn for_each_part_near(
        &self,
        cast: &Cast<'_>,
        index: usize,
        pose: WorldPose,
        visit: &mut dyn FnMut(&Convex<'_>, Label),
    ) {
        let (body, pose) = (self.body_at(index), pose.relative_to(cast.from.position));
        let swept = Region::along(cast.solid.center(), cast.path(), cast.solid.outer_radius());
        body.definition.at(&self.pool.slots, pose).along(&swept, |part, solid| {
            let target = Target::Body { id: body.id(), part: part.into() };
            visit(&Convex::Solid(*solid), (target, body.material()));
        });
    }
}

/// A collider, as seen from where it was searched for.
#[inline]
pub(super) fn element<'a>(collider: &Collider<'a>) -> (Convex<'a>, Material, Target) {
    let target = Target::Level { piece: collider.surface.piece(), triangle: collider.triangle };
    (collider.convex(), collider.surface.material, target)
}
