//! The host's own collision, as rays and sweeps.

use core::ops::Deref;

use super::piece::KICK;
use super::{Level, LevelHit, Shape};
use crate::InvalidValue;
use crate::dynamics::{Material, Motion};
use crate::math::{Position, Vec3, WorldPose};

/// An engine's own collision world. The [swept move](crate::world::Sweeper), the controllers, steering and line
/// of sight run on it. A [`Level`] is one, and so is [a world](crate::world::World::collision).
///
/// Both queries give the first surface in the layers of `mask`, and leave out the bodies that are being moved. A
/// query that starts inside something gives a hit at a distance of zero, whose other fields are not read. No
/// path is shorter than a millimetre.
///
/// A hit that is not finite, or makes no sense for its query, is an error that names the field. A prediction is
/// exact if every machine gives the same hits, and is corrected if not.
///
/// ```
/// use backspin::geometry::{Collision, Shape, SurfaceHit};
/// use backspin::math::{Position, Vec3, WorldPose};
///
/// /// A floor at y = 0, for an engine of balls.
/// struct Floor;
///
/// fn meet(radius: f32, from: Position, to: Position) -> Option<SurfaceHit> {
///     let (start, end) = (from.y as f32 - radius, to.y as f32 - radius);
///     let fraction = if start <= 0.0 { 0.0 } else { (end <= 0.0).then(|| start / (start - end))? };
///     let point = from.lerp(to, fraction) - Vec3::Y * radius;
///     Some(SurfaceHit::new(from.distance(to) * fraction, point, Vec3::Y))
/// }
///
/// impl Collision for Floor {
///     fn cast_ray(&self, from: Position, to: Position, _mask: u32) -> Option<SurfaceHit> {
///         meet(0.0, from, to)
///     }
///
///     fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, _mask: u32) -> Option<SurfaceHit> {
///         let Shape::Sphere { radius } = *shape else { panic!("this engine moves only balls") };
///         meet(radius, from.position, to)
///     }
/// }
///
/// let hit = Floor.cast_ray(Position::new(0.0, 2.0, 0.0), Position::new(0.0, -2.0, 0.0), 1);
/// assert_eq!(hit.map(|hit| hit.distance), Some(2.0));
/// ```
pub trait Collision {
    /// The first surface on the line from `from` to `to`. The normal is that of the face which is hit, and not a
    /// smoothed one.
    fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<SurfaceHit>;

    /// The first surface that a shape touches as it moves without turning from the pose `from` to the position
    /// `to`. The normal is that of the contact, so at an edge it leans towards the shape.
    fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, mask: u32) -> Option<SurfaceHit>;

    /// The level that these queries are of, if it is nothing more. Its geometry is then read directly, which is
    /// quicker and gives the bits of a `World`.
    fn as_level(&self) -> Option<&Level<'_>> {
        None
    }
}

/// What a query of a [`Collision`] found, in the world frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceHit {
    /// How far the ray or shape travelled, in metres.
    pub distance: f32,
    /// The point of the surface.
    pub point: Position,
    /// The surface's unit normal, on the query's side.
    pub normal: Vec3,
    /// The surface's material.
    pub material: Material,
    /// The least speed at which things leave the surface, in m/s, if it is a bumper that stands still.
    pub kick: f32,
    /// How the thing that has this surface moves in the coming tick, unless it stands still.
    pub motion: Option<Motion>,
    /// The host's number for that thing, which hit events give as their piece.
    pub id: Option<u32>,
}

impl SurfaceHit {
    /// A hit on a surface that stands still, and has the default material.
    pub fn new(distance: f32, point: impl Into<Position>, normal: Vec3) -> Self {
        let (point, material) = (point.into(), Material::DEFAULT);
        Self { distance, point, normal, material, kick: 0.0, motion: None, id: None }
    }

    /// Sets how the surface bounces and grips.
    #[must_use]
    pub const fn with_material(self, material: Material) -> Self {
        Self { material, ..self }
    }

    /// Makes the surface a bumper, which things leave at `speed` or more, up to 1,000 m/s.
    #[must_use]
    pub const fn with_kick(self, speed: f32) -> Self {
        Self { kick: speed, ..self }
    }

    /// Makes the surface that of a platform, which pushes and carries bodies. In the coming tick its position
    /// moves at this velocity, up to 300 m/s, and it turns about that position at this spin, up to 60 rad/s. The
    /// rotation is not read. One that turns must have its position within 5 km of the hit.
    #[must_use]
    pub const fn with_motion(self, motion: Motion) -> Self {
        Self { motion: Some(motion), ..self }
    }

    /// Sets the host's number for the thing that was hit.
    #[must_use]
    pub const fn with_id(self, id: u32) -> Self {
        Self { id: Some(id), ..self }
    }

    /// Whether the query started inside something, so that the other fields say nothing.
    pub(crate) fn is_overlap(&self) -> bool {
        self.distance <= 0.0
    }

    /// This hit, tidied, if it can be the answer to a query that reaches `radius` from its way along `path`.
    pub(super) fn checked(
        self,
        from: Position,
        path: Vec3,
        radius: f32,
    ) -> Result<Self, InvalidValue> {
        let require = InvalidValue::require;
        let (length, direction) = (path.length(), path.normalize_or(Vec3::Y));
        let leeway = LEEWAY + RELATIVE_LEEWAY * (length + radius);
        let is_on_path = self.distance.is_finite() && self.distance <= length + leeway;
        require(is_on_path, "a hit's distance", "finite, and no longer than its query")?;
        if self.is_overlap() {
            return Ok(Self::new(0.0, from, -direction));
        }
        let is_near = self.point.distance(from + direction * self.distance) <= radius + leeway;
        require(is_near, "a hit's point", "finite, and where its ray or shape stopped")?;
        require((self.normal.length() - 1.0).abs() <= 0.01, "a hit's normal", "a unit vector")?;
        let normal = self.normal.normalize_or(Vec3::Y).flushed();
        require(normal.dot(direction) <= GRAZING, "a hit's normal", "on the query's side")?;
        let is_material = self.material.check().is_ok();
        require(is_material, "a hit's material", "finite and in range")?;
        KICK.check("a hit's kick", self.kick)?;
        let motion = self.motion.filter(|it| it.velocity != Vec3::ZERO || it.spin != Vec3::ZERO);
        if let Some(Motion { position, velocity, spin, .. }) = motion {
            require(velocity.length() <= 300.0, "a hit's velocity", "finite and at most 300 m/s")?;
            require(spin.length() <= 60.0, "a hit's spin", "finite and at most 60 rad/s")?;
            let is_near = spin == Vec3::ZERO || position.distance(self.point) <= 5e3;
            require(is_near, "a hit's centre of turning", "finite and within 5 km of the hit")?;
        }
        let motion = motion.map(|it| {
            let position = if it.spin == Vec3::ZERO { self.point } else { it.position };
            Motion::at(position).with_velocity(it.velocity).with_spin(it.spin).tidied()
        });
        Ok(Self { point: self.point.flushed(), normal, motion, ..self })
    }
}

/// Engines keep margins and round their hits, so those may be off by this much in metres, and by this share of
/// the query's size.
const LEEWAY: f32 = 0.1;
const RELATIVE_LEEWAY: f32 = 0.01;
/// The normal of a grazing hit may lean along its query by this cosine.
const GRAZING: f32 = 0.5;

impl Level<'_> {
    fn surface_hit(&self, hit: LevelHit) -> SurfaceHit {
        let plain = SurfaceHit::new(hit.distance, hit.point, hit.normal);
        self.on_piece(plain.with_material(hit.material), hit.piece)
    }

    /// A hit with what its piece adds.
    pub(crate) fn on_piece(&self, hit: SurfaceHit, piece: Option<u32>) -> SurfaceHit {
        let Some(piece) = piece else { return hit };
        let belt = self.belt_of(piece).reject_from(hit.normal);
        let motion = (!belt.is_zero()).then(|| Motion::at(hit.point).with_velocity(belt));
        SurfaceHit { kick: self.kick_of(piece), motion, id: Some(piece), ..hit }
    }
}

/// A query that is out of range finds nothing. A hit's id is the index of its piece.
impl Collision for Level<'_> {
    fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<SurfaceHit> {
        Some(self.surface_hit(Level::cast_ray(self, from, to, mask).ok()??))
    }

    fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, mask: u32) -> Option<SurfaceHit> {
        Some(self.surface_hit(Level::sweep(self, &shape.thickened(), from, to, mask).ok()??))
    }

    fn as_level(&self) -> Option<&Level<'_>> {
        Some(self)
    }
}

/// A pointer to a level, such as an `Arc` or an engine's resource.
impl<'a, Pointer: Deref<Target = Level<'a>>> Collision for Pointer {
    fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<SurfaceHit> {
        Collision::cast_ray(&**self, from, to, mask)
    }

    fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, mask: u32) -> Option<SurfaceHit> {
        Collision::sweep(&**self, shape, from, to, mask)
    }

    fn as_level(&self) -> Option<&Level<'_>> {
        // The level's own lifetime is not named here, so it need not be shown to outlast the borrow.
        fn of<Pointer: Deref<Target: Collision>>(pointer: &Pointer) -> Option<&Level<'_>> {
            pointer.deref().as_level()
        }
        of(self)
    }
}
