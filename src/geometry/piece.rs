//! The description from which a level is built.

use super::field::FieldRecord;
use super::record::{PlaneRecord, SolidRecord, SurfaceRecord};
use super::{Aabb, HeightField, Hull, Layers, LevelError, Shape, Volume, ZoneEffect};
use crate::InvalidValue;
use crate::dynamics::Material;
use crate::invalid::Allowed;
use crate::math::{Digest, Lanes, Pose, Vec3};

pub(super) const KICK: Allowed = Allowed(0.0..=1e3, "from 0 to 1,000 m/s");

/// A mesh, height field, plane, solid shape or zone of a level, with its material. It borrows the host's data, which
/// [`Level::new`](super::Level::new) checks and copies.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    form: Geometry<'a>,
    material: Material,
    kick: f32,
    pub(super) belt: Vec3,
    layers: u32,
}

#[derive(Clone, Copy, Debug)]
enum Geometry<'a> {
    Mesh { vertices: &'a [Vec3], triangles: &'a [[u32; 3]] },
    Field(&'a HeightField<'a>),
    Plane { point: Vec3, normal: Vec3 },
    Solid { shape: Volume<'a>, pose: Pose },
    Zone { shape: Volume<'a>, pose: Pose, effect: ZoneEffect },
}

/// Which part of a level's memory a piece goes in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Mesh,
    Field,
    Plane,
    Solid,
    Zone,
}

impl<'a> Piece<'a> {
    /// Triangles, each given by three indices into `vertices`, which are measured from the level's origin.
    ///
    /// Triangles are two-sided. They need not be welded, closed or consistently wound, and those
    /// with no area are left out.
    pub const fn mesh(vertices: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        Self::of(Geometry::Mesh { vertices, triangles })
    }

    /// Terrain that is given as a grid of heights. Like a mesh it is two-sided, and has no inside.
    pub const fn height_field(field: &'a HeightField<'a>) -> Self {
        Self::of(Geometry::Field(field))
    }

    /// An endless plane through `point`, solid on the side away from `normal`. Every move is tested
    /// against every plane, so use few.
    pub const fn plane(point: Vec3, normal: Vec3) -> Self {
        Self::of(Geometry::Plane { point, normal })
    }

    /// A sphere, capsule, box or cylinder at `pose`.
    pub const fn solid(shape: Shape, pose: Pose) -> Self {
        Self::of(Geometry::Solid { shape: Volume::Shape(shape), pose })
    }

    /// A solid hull at `pose`.
    pub const fn hull(hull: &'a Hull, pose: Pose) -> Self {
        Self::of(Geometry::Solid { shape: Volume::Hull(hull), pose })
    }

    /// A volume that bodies pass through, and that rays and sweeps ignore. A step reports the bodies
    /// that enter it, stay and leave, however fast they are, by this piece's index.
    pub const fn zone(shape: Shape, pose: Pose, effect: ZoneEffect) -> Self {
        Self::of(Geometry::Zone { shape: Volume::Shape(shape), pose, effect })
    }

    const fn of(form: Geometry<'a>) -> Self {
        let (material, layers) = (Material::DEFAULT, Layers::DEFAULT.member_of);
        Self { form, material, kick: 0.0, belt: Vec3::ZERO, layers }
    }

    /// Sets the material, which is otherwise [`Material::DEFAULT`].
    #[must_use]
    pub const fn with_material(self, material: Material) -> Self {
        Self { material, ..self }
    }

    /// Makes the piece a bumper: whatever runs into it, however gently, leaves at no less than
    /// `speed`, from 0 to 1,000 m/s.
    #[must_use]
    pub const fn with_kick(self, speed: f32) -> Self {
        Self { kick: speed, ..self }
    }

    /// Makes the piece a conveyor, whose surface runs at `velocity`, in the world frame and up to 300 m/s. The piece
    /// stays where it is, and friction carries what touches it. Only the part of the velocity along a face counts.
    #[must_use]
    pub const fn with_conveyor(self, velocity: Vec3) -> Self {
        Self { belt: velocity, ..self }
    }

    /// Sets the layers that the piece is in, one bit each. By default it is in the first.
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    pub(super) const fn role(&self) -> Role {
        match self.form {
            Geometry::Plane { .. } => Role::Plane,
            Geometry::Mesh { .. } => Role::Mesh,
            Geometry::Field(_) => Role::Field,
            Geometry::Solid { .. } => Role::Solid,
            Geometry::Zone { .. } => Role::Zone,
        }
    }

    /// The cells of its hull, if it has one.
    pub(super) fn hull_cells(&self) -> &'a [Lanes] {
        match self.form {
            Geometry::Solid { shape: Volume::Hull(hull), .. } => hull.polytope().cells(),
            _ => &[],
        }
    }

    /// With those that have no area.
    pub(super) const fn triangle_count(&self) -> usize {
        match self.form {
            Geometry::Mesh { triangles, .. } => triangles.len(),
            _ => 0,
        }
    }

    /// Checks the piece that is at index `piece` in its list.
    pub(super) fn check(&self, piece: usize) -> Result<(), LevelError> {
        let invalid = |cause: InvalidValue| LevelError::InvalidPiece { piece, cause };
        self.material.check().and(KICK.check("kick", self.kick)).map_err(invalid)?;
        let is_slow = self.belt.length() <= 300.0;
        InvalidValue::require(is_slow, "a conveyor's velocity", "finite and at most 300 m/s")
            .map_err(invalid)?;
        match self.form {
            Geometry::Mesh { vertices, triangles } => {
                for (triangle, corners) in triangles.iter().enumerate() {
                    for &vertex in corners {
                        let missing = LevelError::MissingVertex { piece, triangle, vertex };
                        let position = vertices.get(vertex as usize).ok_or(missing)?;
                        let out_of_range = LevelError::InvalidVertex { piece, vertex };
                        position.check_position("vertex").map_err(|_| out_of_range)?;
                    }
                }
                Ok(())
            }
            Geometry::Field(field) => field.check().map_err(invalid),
            Geometry::Plane { point, normal } => {
                point.check_position("point").map_err(invalid)?;
                normal.checked_direction("normal").map(drop).map_err(invalid)
            }
            Geometry::Solid { shape, pose } => shape.check().and(pose.check()).map_err(invalid),
            Geometry::Zone { shape, pose, effect } => {
                shape.check().and(pose.check()).and(effect.check()).map_err(invalid)
            }
        }
    }

    /// The corners of one triangle of a mesh that has passed [`Self::check`].
    #[inline]
    pub(super) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let Geometry::Mesh { vertices, triangles } = self.form else { return [Vec3::ZERO; 3] };
        let [a, b, c] = triangles[triangle as usize];
        [vertices[a as usize], vertices[b as usize], vertices[c as usize]]
    }

    /// The surface of the piece that is at index `piece` in its list.
    pub(super) const fn surface_record(&self, piece: u32) -> SurfaceRecord {
        SurfaceRecord::new(self.material, self.kick, piece, self.layers)
    }

    /// The stored form of a plane. Like all of a level it is flushed as state is, because exporters
    /// write 1e-33 for zero, and flush-to-zero would then decide what is ground.
    pub(super) fn plane_record(&self, piece: u32) -> Option<PlaneRecord> {
        let Geometry::Plane { point, normal } = self.form else { return None };
        let (point, normal) = (point.flushed(), normal.normalize_or(normal).flushed());
        Some(PlaneRecord::new(point, normal, self.surface_record(piece)))
    }

    /// The stored form of a height field, and the data that goes with it.
    pub(super) fn field_record(&self, piece: u32) -> Option<(FieldRecord, &'a HeightField<'a>)> {
        let Geometry::Field(field) = self.form else { return None };
        Some((FieldRecord::new(field, self.surface_record(piece)), field))
    }

    /// The stored form of a solid or a zone, and the box that fits it.
    pub(super) fn solid_record(&self, piece: u32) -> Option<(SolidRecord, Aabb)> {
        let (shape, pose, effect) = match self.form {
            Geometry::Solid { shape, pose } => (shape, pose, ZoneEffect::None),
            Geometry::Zone { shape, pose, effect } => (shape, pose, effect),
            _ => return None,
        };
        let solid = shape.at(&Pose { rotation: pose.rotation.unit(), ..pose }.flushed());
        Some((SolidRecord::new(&solid, self.surface_record(piece), effect), solid.bounds()))
    }

    /// Adds a piece that has passed [`Self::check`] to a digest.
    pub(super) fn hash(&self, digest: &mut Digest) {
        digest.write_f32(self.material.restitution()).write_f32(self.material.friction());
        digest.write_f32(self.kick).write_u32(self.layers);
        if !self.belt.is_zero() {
            digest.write_u32(4).write_vec3(self.belt);
        }
        match self.form {
            Geometry::Mesh { vertices, triangles } => {
                digest.write_u32(0).write_u64(triangles.len() as u64);
                for &vertex in triangles.as_flattened() {
                    digest.write_vec3(vertices[vertex as usize]);
                }
            }
            Geometry::Field(field) => field.hash(digest.write_u32(5)),
            Geometry::Plane { point, normal } => {
                digest.write_u32(1).write_vec3(point).write_vec3(normal);
            }
            Geometry::Solid { shape, pose } => hash_solid(digest.write_u32(2), &shape, pose),
            Geometry::Zone { shape, pose, effect } => {
                hash_solid(digest.write_u32(3), &shape, pose);
                effect.hash(digest);
            }
        }
    }
}

fn hash_solid(digest: &mut Digest, shape: &Volume<'_>, pose: Pose) {
    shape.hash(digest);
    digest.write_vec3(pose.position).write_quat(pose.rotation);
}
