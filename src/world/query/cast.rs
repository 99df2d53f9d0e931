//! A ray or a moving shape, against the level or one body.

use super::{Filter, Hit, Target};
use crate::InvalidValue;
use crate::geometry::{Convex, Level, Obstacle, Shape, Solid, Supports};
use crate::math::{Pose, Position, Vec3, WorldPose, clamp};
use crate::world::World;

/// A bounding sphere is culled only if it is clear of the path by this fraction of their distance
/// from its start, which is well over the rounding of either test.
const CULL_MARGIN: f32 = 1e-4;

/// A ray or a sweep whose values have been checked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cast {
    /// `None` for a ray.
    shape: Option<Shape>,
    from: WorldPose,
    to: Position,
    /// At the origin. A ray's is a point.
    solid: Solid,
}

impl Cast {
    pub(crate) fn ray(from: Position, to: Position) -> Result<Self, InvalidValue> {
        from.check("start")?;
        to.check("end")?;
        let solid = Solid::new(&Shape::Sphere { radius: 0.0 }, &Pose::IDENTITY);
        Ok(Self { shape: None, from: WorldPose::at(from), to, solid })
    }

    pub(crate) fn shape(
        shape: &Shape,
        from: WorldPose,
        to: Position,
    ) -> Result<Self, InvalidValue> {
        let solid = Solid::checked(shape, &from)?;
        to.check("end")?;
        Ok(Self { shape: Some(*shape), from, to, solid })
    }

    pub(crate) fn at_level(&self, level: &Level<'_>, filter: Filter) -> Option<Hit> {
        let found = match &self.shape {
            _ if filter.level_mask == 0 => return None,
            None => level.cast_ray(self.from.position, self.to, filter.level_mask),
            Some(shape) => level.sweep(shape, self.from, self.to, filter.level_mask),
        };
        // The level makes the same checks as the constructors.
        found.ok().flatten().map(Hit::of_level)
    }

    /// The ends of its path, and how far it reaches from that.
    pub(super) fn line(&self) -> ([Position; 2], f32) {
        ([self.from.position, self.to], self.solid.outer_radius())
    }

    /// Whether it may touch a sphere whose `center` is given from its start.
    #[inline]
    fn may_meet(&self, center: Vec3, radius: f32) -> bool {
        let path = self.to - self.from.position;
        let nearest = path * clamp(center.dot(path) / path.length_squared(), 0.0, 1.0);
        let reach = radius + self.solid.outer_radius();
        center.distance(nearest) <= reach + CULL_MARGIN * (reach + center.length())
    }
}

impl World<'_> {
    /// Where `cast` first touches the body at `index`, were that at `pose`.
    pub(crate) fn cast_at(&self, cast: &Cast, index: usize, pose: WorldPose) -> Option<Hit> {
        let (body, origin) = (self.body_at(index), cast.from.position);
        let pose = pose.relative_to(origin);
        if !cast.may_meet(pose.position, body.bounding_radius()) {
            return None;
        }
        let path = cast.to - origin;
        let parts = || {
            let parts = body.definition.solids(&self.pool.slots, pose).zip(0..);
            let near =
                parts.filter(|(solid, _)| cast.may_meet(solid.center(), solid.outer_radius()));
            near.map(|(solid, part)| (Convex::Solid(solid), part))
        };
        let hit = |part, fraction: f32, point: Vec3, normal| Hit {
            distance: fraction * path.length(),
            point: origin + point,
            normal,
            material: body.material(),
            target: Target::Body { id: body.id(), part },
        };
        let nearer = |first, (convex, part): (Convex, u32)| {
            let met = convex.meet(&cast.solid, path, 1.0);
            Hit::first(
                first,
                met.map(|(fraction, point, normal)| hit(part, fraction, point, normal)),
            )
        };
        let plain = parts().fold(None, nearer)?;
        if cast.shape.is_none() || !Supports::may_explain(plain.distance, plain.normal, path) {
            return Some(plain);
        }
        let nearby = |visit: &mut dyn FnMut(&Convex, u32)| {
            parts().for_each(|(convex, part)| visit(&convex, part));
        };
        match Supports::find(&cast.solid, path, nearby, |&part| part) {
            Ok(supports) => parts().filter(|(convex, _)| !supports.hide(convex)).fold(None, nearer),
            Err(Obstacle { label, point, normal }) => Some(hit(label, 0.0, point, normal)),
        }
    }
}
