//! The host's surfaces that one body has found in this move.

use crate::geometry::{Convex, Level, Piece, Shape, Solid, SurfaceHit};
use crate::math::{Pose, Position, Vec3};
use crate::world::{Body, SLOP};

/// The most surfaces that a body feels for again in its next move.
pub(super) const MAX_TOUCHED: usize = 4;
/// The most surfaces that a body finds in a move. A box that lies across edges has four at each.
pub(super) const MAX_FELT: usize = 16;
/// The level slots that hold so many.
pub(super) const LEVEL_SLOTS: usize = MAX_FELT * 5 / 3 + 4;
/// Normals with at least this cosine (1.5 degrees) are of one face.
pub(super) const SAME_FACE: f32 = 0.999_65;
/// A spot is a sphere of this radius, in metres, just under the surface. It is the least that a shape may have.
const SPOT_RADIUS: f32 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SurfaceForm {
    /// It is flat or gently curved at the hit, and its tangent plane stands for it.
    Face,
    /// An edge or a corner. Its tangent plane stands for it only against the move that found it.
    Edge,
    /// Only the point of the hit stands for it, since a plane would be in the way where nothing is.
    Spot,
}

#[derive(Clone, Copy)]
pub(super) struct FoundSurface {
    pub(super) hit: SurfaceHit,
    pub(super) form: SurfaceForm,
    /// The body touches it or has run into it, so the step is given it.
    pub(super) is_in_the_way: bool,
}

impl FoundSurface {
    /// How far a body's shape at `position` is in front of the tangent plane.
    pub(super) fn gap(&self, solid: &Solid<'_>, position: Position) -> f32 {
        (position - self.hit.point).dot(self.hit.normal) + solid.lowest(self.hit.normal)
    }

    /// How far the surface moves along its normal in a tick of `dt` seconds.
    pub(super) fn rise(&self, dt: f32) -> f32 {
        self.hit.motion.map_or(0.0, |it| it.travel_of(self.hit.point, dt).dot(self.hit.normal))
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let (apart, normal) = (self.hit.point - other.hit.point, other.hit.normal);
        let is_level_with = match other.form {
            SurfaceForm::Face | SurfaceForm::Edge => apart.dot(normal).abs() <= SLOP,
            SurfaceForm::Spot => apart.length() <= SPOT_RADIUS,
        };
        is_level_with && self.hit.normal.dot(normal) >= SAME_FACE
    }

    /// The sphere of a spot, and its centre.
    pub(super) fn spot(&self) -> (Shape, Position) {
        (Shape::Sphere { radius: SPOT_RADIUS }, self.hit.point - self.hit.normal * SPOT_RADIUS)
    }

    /// As a controller should see it from `origin`. An edge has no extent.
    pub(super) fn convex(&self, origin: Position) -> Convex<'static> {
        let (point, normal) = (self.hit.point - origin, self.hit.normal);
        if self.form == SurfaceForm::Face {
            return Convex::HalfSpace { point, normal };
        }
        let radius = 0.1 * SLOP;
        Convex::Solid(Solid::new(&Shape::Sphere { radius }, &Pose::at(point - normal * radius)))
    }

    /// In a level whose origin is at `origin`.
    fn piece(&self, origin: Position) -> Piece<'static> {
        let piece = if self.form == SurfaceForm::Spot {
            let (sphere, center) = self.spot();
            Piece::solid(sphere, Pose::at(center - origin))
        } else {
            Piece::plane(self.hit.point - origin, self.hit.normal)
        };
        piece.with_material(self.hit.material).with_kick(self.hit.kick).with_layers(u32::MAX)
    }
}

#[derive(Default)]
pub(super) struct Surfaces(pub(super) heapless::Vec<FoundSurface, MAX_FELT, u8>);

impl Surfaces {
    /// Returns whether the step now has a surface that it lacked.
    pub(super) fn add(&mut self, new: FoundSurface) -> bool {
        match self.0.iter_mut().find(|old| new.is_same_as(old)) {
            Some(old) if old.is_in_the_way || !new.is_in_the_way => false,
            Some(old) => {
                *old = new;
                true
            }
            None => self.0.push(new).is_ok() && new.is_in_the_way,
        }
    }

    pub(super) fn in_the_way(&self) -> impl Iterator<Item = &FoundSurface> {
        self.0.iter().filter(|it| it.is_in_the_way)
    }

    /// Those in the way that stand still, in the order of their pieces.
    pub(super) fn fixed(&self) -> impl Iterator<Item = &FoundSurface> {
        self.in_the_way().filter(|it| it.hit.motion.is_none())
    }

    /// Those that move, in the order of their stand-ins.
    pub(super) fn moving(&self) -> impl Iterator<Item = &FoundSurface> {
        self.0.iter().filter(|it| it.hit.motion.is_some())
    }

    /// Makes `level` hold the [`fixed`](Self::fixed) ones.
    pub(super) fn build(&self, level: &mut Level<'_>) {
        let origin = self.fixed().next().map_or(Position::ORIGIN, |first| first.hit.point);
        let pieces: heapless::Vec<_, MAX_FELT> = self.fixed().map(|it| it.piece(origin)).collect();
        level.rebuild(&pieces, origin);
    }

    /// The normals to feel along in the next move, now that a tick of `dt` seconds has moved `body` and the
    /// surfaces. Those that it touches come first, and then those that it has met.
    pub(super) fn touched_by(
        &self,
        body: &Body,
        dt: f32,
    ) -> heapless::Vec<[i8; 3], MAX_TOUCHED, u8> {
        let (solid, mut normals) = (body.solid(), heapless::Vec::<Vec3, MAX_TOUCHED>::new());
        let is_touched =
            |it: &&FoundSurface| it.gap(&solid, body.position()) - it.rise(dt) <= 2.0 * SLOP;
        for felt in self.0.iter().filter(is_touched).chain(self.in_the_way()).chain(&self.0) {
            if normals.iter().all(|known| known.dot(felt.hit.normal) < SAME_FACE) {
                let _ = normals.push(felt.hit.normal);
            }
        }
        let steps = |part: f32| crate::math::round(part * 127.0) as i8;
        normals.iter().map(|normal| normal.to_array().map(steps)).collect()
    }
}
