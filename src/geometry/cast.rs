//! Rays, sweeps and distances against the level.

use core::cell::OnceCell;

use super::convex::Convex;
use super::rest::TOUCHING;
use super::triangle::RayFrame;
use super::{
    Collider, Level, Obstacle, Proximity, Region, Shape, Solid, Supports, Surface, Volume, approach,
};
use crate::InvalidValue;
use crate::dynamics::{LENGTH, Material};
use crate::invalid::Allowed;
use crate::math::{Pose, Position, Vec3, WorldPose, max};

const SEARCH_DISTANCE: Allowed = Allowed(0.0..=1e6, "from 0 to 1e6 m");

/// What a query found in the level, in the world frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelHit {
    /// How far the ray or shape travelled, or how far away the surface is, in metres.
    pub distance: f32,
    /// The point of the surface.
    pub point: Position,
    /// The surface's unit normal, on the query's side.
    pub normal: Vec3,
    /// The surface's material.
    pub material: Material,
    /// The index of the piece, or `None` for a triangle of a [`TriangleSource`](super::TriangleSource) and for the box of
    /// a [chunk](super::ChunkedLevel) that is not loaded.
    pub piece: Option<u32>,
    /// The index of the triangle in its mesh or height field, or zero.
    pub triangle: u32,
}

/// The best candidate so far. Ties go by value, never by the order of visiting.
struct Best {
    /// A fraction of the path, or a distance.
    measure: f32,
    hit: Option<LevelHit>,
}

impl Best {
    /// Returns the measure to beat.
    #[inline]
    fn offer(
        &mut self,
        measure: f32,
        collider: &Collider<'_>,
        point: Position,
        normal: Vec3,
    ) -> f32 {
        let hit = LevelHit {
            distance: measure,
            point,
            normal,
            material: collider.surface.material,
            piece: collider.surface.piece(),
            triangle: collider.triangle,
        };
        let wins_tie = || self.hit.is_none_or(|best| tie_break(&hit) < tie_break(&best));
        if measure < self.measure || (measure == self.measure && wins_tie()) {
            *self = Self { measure, hit: Some(hit) };
        }
        self.measure
    }

    /// Offers the place where a sphere first touches `collider`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn sweep(
        &mut self,
        collider: &Collider<'_>,
        earliest: f32,
        from: Position,
        path: Vec3,
        radius: f32,
    ) -> f32 {
        let convex = collider.convex();
        let gap_at = |offset| {
            let near = convex.proximity(Vec3::ZERO, offset);
            Proximity { distance: near.distance - radius, ..near }
        };
        let start = match &convex {
            Convex::Triangle(triangle) => triangle.earliest_touch(Vec3::ZERO, path, radius),
            Convex::Solid(_) | Convex::HalfSpace { .. } => 0.0,
        };
        if start > self.measure {
            return self.measure;
        }
        let Some((fraction, near)) = approach(path, start, self.measure, gap_at) else {
            return self.measure;
        };
        let point = from + (path * fraction - near.normal * (near.distance + radius));
        self.offer(max(fraction, earliest), collider, point, near.normal)
    }

    fn along(self, path_length: f32) -> Option<LevelHit> {
        self.hit.map(|hit| LevelHit { distance: self.measure * path_length, ..hit })
    }
}

#[cold]
fn tie_break(hit: &LevelHit) -> impl Ord + use<> {
    let material = [hit.material.restitution(), hit.material.friction()].map(f32::to_bits);
    (hit.piece, hit.triangle, hit.normal.to_bits(), hit.point.to_bits(), material)
}

fn checked_path(from: Position, to: Position) -> Result<Vec3, InvalidValue> {
    from.check("start")?;
    to.check("end")?;
    Ok(to - from)
}

impl Level<'_> {
    /// The first surface on the line from `from` to `to`, among the pieces in the layers of `mask`.
    /// A ray that starts inside a solid or behind a plane hits it at once.
    ///
    /// # Errors
    /// If a point is not finite, or over 4e8 m from the origin on some axis.
    pub fn cast_ray(
        &self,
        from: impl Into<Position>,
        to: impl Into<Position>,
        mask: u32,
    ) -> Result<Option<LevelHit>, InvalidValue> {
        let (from, to) = (from.into(), to.into());
        let path = checked_path(from, to)?;
        if !path.has_direction() {
            return self.nearest(from, 0.0, mask);
        }
        // Most lines of sight come near no triangle, and need no frame.
        let (length, frame) = (path.length(), OnceCell::new());
        let ray = || frame.get_or_init(|| RayFrame::new(path, length));
        let mut best = Best { measure: 1.0, hit: None };
        self.cast(
            (from, &Region::along(Vec3::ZERO, path, 0.0)),
            mask,
            |packet, vantage| packet.across(ray(), vantage),
            |collider, earliest| {
                let Convex::Triangle(triangle) = &collider.convex else {
                    return best.sweep(collider, earliest, from, path, 0.0);
                };
                match triangle.cross_ray(ray(), collider.vantage) {
                    Some((fraction, normal)) if fraction >= 0.0 => {
                        let fraction = max(fraction, earliest);
                        best.offer(fraction, collider, from + path * fraction, normal)
                    }
                    _ => best.measure,
                }
            },
        );
        Ok(best.along(length))
    }

    /// [`Self::sweep`] for a sphere, which needs no pose.
    pub(crate) fn sweep_sphere(
        &self,
        radius: f32,
        from: Position,
        to: Position,
        mask: u32,
    ) -> Result<Option<LevelHit>, InvalidValue> {
        LENGTH.check("radius", radius)?;
        let path = checked_path(from, to)?;
        let mut best = Best { measure: 1.0, hit: None };
        self.swept((from, &Region::along(Vec3::ZERO, path, radius)), mask, |collider, earliest| {
            best.sweep(collider, earliest, from, path, radius)
        });
        Ok(match best.along(path.length()) {
            Some(hit) if Supports::may_explain(hit.distance, hit.normal, path) => {
                let solid = Solid::new(&Shape::Sphere { radius }, &Pose::IDENTITY);
                self.sweep_from_rest(&solid, from, path, mask, hit)
            }
            hit => hit,
        })
    }

    /// The first surface that a shape or a hull touches as it moves without turning from the pose `from` to
    /// the position `to`, among the pieces in the layers of `mask`.
    ///
    /// A shape ignores a surface that it rests on and does not move into, so it can slide along a
    /// floor, across any seams, or leave it. It rests on what it touches at the start, up to a depth
    /// of 2 cm, or a twentieth of its thickness if that is more. It hits at once a surface that it
    /// touches and moves into, one that it is deeper in, and any that it touches if `to` is where
    /// it starts.
    ///
    /// # Errors
    /// If the shape, the pose or the position is out of range.
    ///
    /// ```
    /// use backspin::dynamics::Material;
    /// use backspin::geometry::{Layers, Level, Shape};
    /// use backspin::math::{Pose, Vec3};
    ///
    /// let level = Level::floor(Material::DEFAULT)?;
    /// let person = Shape::Capsule { radius: 0.5, half_height: 0.5 };
    /// let hit = level.sweep(&person, Pose::at(Vec3::Y * 4.0), Vec3::ZERO, Layers::ALL)?.unwrap();
    /// assert_eq!(hit.distance, 3.0);
    ///
    /// let stride = level.sweep(&person, Pose::at(Vec3::Y), Vec3::Y + Vec3::X, Layers::ALL)?;
    /// assert_eq!(stride, None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sweep<'s>(
        &self,
        shape: impl Into<Volume<'s>>,
        from: impl Into<WorldPose>,
        to: impl Into<Position>,
        mask: u32,
    ) -> Result<Option<LevelHit>, InvalidValue> {
        let (from, to): (WorldPose, Position) = (from.into(), to.into());
        let shape = shape.into();
        if let Volume::Shape(Shape::Sphere { radius }) = shape {
            return from.check().and_then(|()| self.sweep_sphere(radius, from.position, to, mask));
        }
        let (solid, path) = (shape.checked(&from)?, checked_path(from.position, to)?);
        Ok(match self.sweep_solid(&solid, from.position, path, mask, None) {
            Some(hit) if Supports::may_explain(hit.distance, hit.normal, path) => {
                self.sweep_from_rest(&solid, from.position, path, mask, hit)
            }
            hit => hit,
        })
    }

    /// The first hit of a `solid` that is given about the origin, on what `supports` do not hide.
    pub(crate) fn sweep_solid(
        &self,
        solid: &Solid<'_>,
        from: Position,
        path: Vec3,
        mask: u32,
        supports: Option<&Supports>,
    ) -> Option<LevelHit> {
        let mut best = Best { measure: 1.0, hit: None };
        self.swept((from, &solid.region(path, 0.0)), mask, |collider, earliest| {
            let convex = collider.convex();
            if supports.is_some_and(|supports| supports.hide(&convex)) {
                return best.measure;
            }
            // A sphere's hit rounds the same whether or not it started out resting on something.
            if solid.is_sphere() {
                return best.sweep(collider, earliest, from, path, solid.radius);
            }
            convex.meet(solid, path, best.measure).map_or(
                best.measure,
                |(fraction, point, normal)| {
                    best.offer(max(fraction, earliest), collider, from + point, normal)
                },
            )
        });
        best.along(path.length())
    }

    /// Visits all that a `solid`, which is given about the origin, may touch at `position`.
    pub(crate) fn touching(
        &self,
        solid: &Solid<'_>,
        position: Position,
        mask: u32,
        visit: impl FnMut(&Collider<'_>),
    ) {
        self.overlapping((position, &solid.region(Vec3::ZERO, TOUCHING)), mask, visit);
    }

    /// Sweeps again, past what the shape rests on. `plain` is the first hit of all.
    #[inline(never)]
    fn sweep_from_rest(
        &self,
        solid: &Solid<'_>,
        from: Position,
        path: Vec3,
        mask: u32,
        plain: LevelHit,
    ) -> Option<LevelHit> {
        let nearby = |visit: &mut dyn FnMut(&Convex<'_>, (Surface, u32))| {
            self.touching(solid, from, mask, |collider| {
                visit(&collider.convex(), (collider.surface, collider.triangle));
            });
        };
        match Supports::find(solid, path, nearby, |(surface, triangle)| (surface.key(), *triangle))
        {
            Ok(supports) if supports.is_empty() => Some(plain),
            Ok(supports) => self.sweep_solid(solid, from, path, mask, Some(&supports)),
            Err(Obstacle { label: (surface, triangle), point, normal }) => Some(LevelHit {
                distance: 0.0,
                point: from + point,
                normal,
                material: surface.material,
                piece: surface.piece(),
                triangle,
            }),
        }
    }

    /// The surface that is nearest to `point` and at most `within` metres from it, among the pieces
    /// in the layers of `mask`. The distance is negative inside a solid or behind a plane.
    ///
    /// # Errors
    /// If `point` is not finite, or `within` is not from 0 to 1e6 m.
    pub fn nearest(
        &self,
        point: impl Into<Position>,
        within: f32,
        mask: u32,
    ) -> Result<Option<LevelHit>, InvalidValue> {
        let point = point.into().checked("point")?;
        SEARCH_DISTANCE.check("search distance", within)?;
        let mut best = Best { measure: within, hit: None };
        self.overlapping((point, &Region::around(Vec3::ZERO, within)), mask, |collider| {
            let Proximity { distance, normal, .. } = collider.proximity();
            best.offer(distance, collider, point - normal * distance, normal);
        });
        Ok(best.hit)
    }
}
