//! The pieces of a sample game's own level.

use backspin::dynamics::Material;
use backspin::geometry::{Hull, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Vec3};

/// A solid or zone of a built-in level. Unlike a [`Piece`], it can be read back for drawing.
#[derive(Clone, Copy, Debug)]
pub struct Prop {
    /// Its shape.
    pub shape: Shape,
    /// Where it is.
    pub pose: Pose,
    /// What it does.
    pub role: Role,
}

/// What a [`Prop`] does to a body that meets it.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// Stops it.
    Solid(Material),
    /// Kicks it away at this many m/s.
    Bumper(Material, f32),
    /// Carries it along at this velocity, in m/s.
    Conveyor(Material, Vec3),
    /// Lets it through.
    Zone(ZoneEffect),
}

impl Prop {
    /// A plain solid.
    pub const fn solid(shape: Shape, pose: Pose, material: Material) -> Self {
        Self { shape, pose, role: Role::Solid(material) }
    }

    /// The solid box between two values on each axis.
    pub(crate) fn block(x: [f32; 2], y: [f32; 2], z: [f32; 2], material: Material) -> Self {
        let [from, to] = [0, 1].map(|end| Vec3::new(x[end], y[end], z[end]));
        let half_extents = (to - from).abs() * 0.5;
        Self::solid(Shape::Cuboid { half_extents }, Pose::at(from.lerp(to, 0.5)), material)
    }

    /// The prop as part of a level.
    pub fn piece<'a>(&self) -> Piece<'a> {
        let solid = Piece::solid(self.shape, self.pose);
        match self.role {
            Role::Solid(material) => solid.with_material(material),
            Role::Bumper(material, kick) => solid.with_material(material).with_kick(kick),
            Role::Conveyor(material, velocity) => {
                solid.with_material(material).with_conveyor(velocity)
            }
            Role::Zone(effect) => Piece::zone(self.shape, self.pose, effect),
        }
    }
}

/// A solid hull of a built-in level.
#[derive(Clone, Debug)]
pub struct HullProp {
    /// Its shape.
    pub hull: Hull,
    /// Where it is.
    pub pose: Pose,
    /// What it is made of.
    pub material: Material,
}

impl HullProp {
    /// The hull as part of a level.
    pub fn piece(&self) -> Piece<'_> {
        Piece::hull(&self.hull, self.pose).with_material(self.material)
    }
}
