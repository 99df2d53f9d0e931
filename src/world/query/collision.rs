//! A world and its level, as a [`Collision`].

use super::{Filter, Hit, Target};
use crate::geometry::{Collision, Level, Shape, SurfaceHit};
use crate::math::{Position, WorldPose};
use crate::world::World;

struct WorldCollision<'w, 'a> {
    world: &'w World<'a>,
    level: &'w Level<'w>,
    filter: Filter,
}

impl<'a> World<'a> {
    /// The level and the bodies that `filter` finds, for whatever takes a [`Collision`]. So an agent can steer
    /// round a long body by its shape, and a door can block a line of sight.
    ///
    /// A body is a surface that moves, and that nothing pushes. A hit's id is that of the body, or the index of the
    /// piece. A query that is out of range finds nothing.
    pub fn collision<'w>(
        &'w self,
        level: &'w Level<'w>,
        filter: Filter,
    ) -> impl Collision + use<'w, 'a> {
        WorldCollision { world: self, level, filter }
    }
}

impl WorldCollision<'_, '_> {
    fn surface_hit(&self, hit: Hit) -> SurfaceHit {
        let plain =
            SurfaceHit::new(hit.distance, hit.point, hit.normal).with_material(hit.material);
        match hit.target {
            Target::Level { piece, .. } => self.level.on_piece(plain, piece),
            Target::Body { id, .. } => {
                let motion = self.world.body(id).map(|body| body.coming_motion(self.world));
                SurfaceHit { motion: motion.ok(), ..plain.with_id(id.0) }
            }
        }
    }
}

impl Collision for WorldCollision<'_, '_> {
    fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<SurfaceHit> {
        let hit = self.world.cast_ray(self.level, from, to, self.filter.within(mask));
        Some(self.surface_hit(hit.ok()??))
    }

    fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, mask: u32) -> Option<SurfaceHit> {
        let filter = self.filter.within(mask);
        let hit = self.world.sweep(self.level, &shape.thickened(), from, to, filter);
        Some(self.surface_hit(hit.ok()??))
    }
}
