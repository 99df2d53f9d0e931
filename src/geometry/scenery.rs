//! Queries of a level or of the host's collision alike, with the host's answers checked.

use core::cell::Cell;

use super::{Collision, Level, LevelHit, Shape, Solid, SurfaceHit};
use crate::InvalidValue;
use crate::math::{Pose, Position, Vec3, WorldPose};

/// No query of the host is shorter, in metres, since engines disagree on what one of no length finds.
const SHORTEST_PATH: f32 = 1.1e-3;
/// A sphere of this share of a distance, swept along each direction of the [`fan`], meets all that is so near.
const FAN_RADIUS: f32 = 0.6;

/// Towards the faces and the corners of a cube.
pub(crate) fn fan() -> impl Iterator<Item = Vec3> {
    let sign = |corner: u8, bit: u8| if corner >> bit & 1 == 0 { 1.0 } else { -1.0 };
    let corners = (0..8).map(move |it| Vec3::new(sign(it, 0), sign(it, 1), sign(it, 2)));
    [Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [axis, -axis]).chain(corners)
}

/// A hit that makes no sense is noted, and stands for one at the query's start. So nothing is seen or steered
/// through it.
pub(crate) struct Scenery<'a> {
    collision: &'a dyn Collision,
    level: Option<&'a Level<'a>>,
    fault: Cell<Option<InvalidValue>>,
}

impl<'a> Scenery<'a> {
    pub(crate) fn of(collision: &'a dyn Collision) -> Self {
        Self { collision, level: collision.as_level(), fault: Cell::new(None) }
    }

    /// What was wrong with the host's first bad hit.
    pub(crate) fn fault(&self) -> Option<InvalidValue> {
        self.fault.get()
    }

    /// [`Collision::cast_ray`].
    pub(crate) fn ask_ray(&self, from: Position, path: Vec3, mask: u32) -> Option<SurfaceHit> {
        let path = lengthened(path);
        Some(self.checked(self.collision.cast_ray(from, from + path, mask)?, from, path, 0.0))
    }

    /// [`Collision::sweep`].
    pub(crate) fn ask_sweep(
        &self,
        shape: &Shape,
        from: WorldPose,
        path: Vec3,
        mask: u32,
    ) -> Option<SurfaceHit> {
        let (path, radius) = (lengthened(path), Solid::new(shape, &Pose::IDENTITY).outer_radius());
        let hit = self.collision.sweep(shape, from, from.position + path, mask)?;
        Some(self.checked(hit, from.position, path, radius))
    }

    fn checked(&self, hit: SurfaceHit, from: Position, path: Vec3, radius: f32) -> SurfaceHit {
        hit.checked(from, path, radius).unwrap_or_else(|fault| {
            self.fault.set(self.fault().or(Some(fault)));
            SurfaceHit::new(0.0, from, -path.normalize_or(Vec3::Y))
        })
    }

    /// [`Level::cast_ray`]. Here and below, a query that is out of range finds nothing.
    #[inline]
    pub(crate) fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<LevelHit> {
        match self.level {
            Some(level) => level.cast_ray(from, to, mask).ok()?,
            None => self.ask_ray(from, path_between(from, to)?, mask).map(level_hit),
        }
    }

    pub(crate) fn sweep_sphere(
        &self,
        radius: f32,
        from: Position,
        to: Position,
        mask: u32,
    ) -> Option<LevelHit> {
        match self.level {
            Some(level) => level.sweep_sphere(radius, from, to, mask).ok()?,
            None => {
                let (sphere, path) = (Shape::Sphere { radius }, path_between(from, to)?);
                self.ask_sweep(&sphere, WorldPose::at(from), path, mask).map(level_hit)
            }
        }
    }

    /// [`Level::nearest`]. Of the host's collision it gives the nearest tangent plane that sweeps can find.
    pub(crate) fn nearest(&self, point: Position, within: f32, mask: u32) -> Option<LevelHit> {
        if let Some(level) = self.level {
            return level.nearest(point, within, mask).ok()?;
        }
        self.sweep_sphere(within, point, point, mask)?;
        let feel = |direction: Vec3| {
            let end = point + direction.normalize_or(direction) * within;
            let mut hits = [FAN_RADIUS, 0.1 * FAN_RADIUS]
                .into_iter()
                .map_while(|share| self.sweep_sphere(share * within, point, end, mask));
            let hit = hits.find(|hit| hit.distance > 0.0)?;
            Some(LevelHit { distance: (point - hit.point).dot(hit.normal), ..hit })
        };
        let near = fan().filter_map(feel).filter(|hit| hit.distance <= within);
        near.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// [`Level::has_box_across`], which only a level can tell.
    #[inline]
    pub(crate) fn has_box_across(&self, lines: &[[Position; 2]; 4], mask: u32) -> bool {
        self.level.is_some_and(|level| level.has_box_across(lines, mask))
    }
}

fn lengthened(path: Vec3) -> Vec3 {
    if path.length() < SHORTEST_PATH { path.normalize_or(Vec3::Y) * SHORTEST_PATH } else { path }
}

fn path_between(from: Position, to: Position) -> Option<Vec3> {
    from.check("start").and(to.check("end")).ok().map(|()| to - from)
}

/// One of the host's things need not be convex, so the hit names no piece.
const fn level_hit(hit: SurfaceHit) -> LevelHit {
    let SurfaceHit { distance, point, normal, material, .. } = hit;
    LevelHit { distance, point, normal, material, piece: None, triangle: 0 }
}
