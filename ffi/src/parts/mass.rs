//! Shapes, materials and mass

use backspin::dynamics::{MassProperties, Material, Motion};
use backspin::geometry::{Part, Shape};
use backspin::math::{Mat3, Pose, Vec3};

use crate::boundary::*;

/// One of `BS_SHAPE_*`.
pub type BsShapeKind = u32;
/// A ball of `radius`.
pub const BS_SHAPE_SPHERE: BsShapeKind = 0;
/// A cylinder of `radius` with round ends, whose straight part reaches `half_height` each way on y.
pub const BS_SHAPE_CAPSULE: BsShapeKind = 1;
/// A box that reaches `half_extents` each way.
pub const BS_SHAPE_CUBOID: BsShapeKind = 2;
/// A cylinder of `radius` with flat ends, which reaches `half_height` each way on y.
pub const BS_SHAPE_CYLINDER: BsShapeKind = 3;

/// A solid shape about its origin. Sizes are from 0.01 to 1e4 m. Those of other kinds are ignored.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct BsShape {
    /// Which shape.
    pub kind: BsShapeKind,
    /// Of a sphere, a capsule or a cylinder.
    pub radius: f32,
    /// Of a capsule or a cylinder. A capsule's may be zero.
    pub half_height: f32,
    /// Of a cuboid.
    pub half_extents: Vec3,
    /// Room for the kinds of later releases. Today's ignore it, and the library writes zeros.
    pub reserved: [u32; 2],
}

impl BsShape {
    pub(crate) fn to_rust(self) -> Outcome<Shape> {
        let Self { kind, radius, half_height, half_extents, .. } = self;
        match kind {
            BS_SHAPE_SPHERE => Ok(Shape::Sphere { radius }),
            BS_SHAPE_CAPSULE => Ok(Shape::Capsule { radius, half_height }),
            BS_SHAPE_CUBOID => Ok(Shape::Cuboid { half_extents }),
            BS_SHAPE_CYLINDER => Ok(Shape::Cylinder { radius, half_height }),
            _ => Err(unknown("BsShapeKind", kind)),
        }
    }
}

impl From<Shape> for BsShape {
    fn from(shape: Shape) -> Self {
        let none = Self::default();
        match shape {
            Shape::Sphere { radius } => Self { kind: BS_SHAPE_SPHERE, radius, ..none },
            Shape::Capsule { radius, half_height } => {
                Self { kind: BS_SHAPE_CAPSULE, radius, half_height, ..none }
            }
            Shape::Cuboid { half_extents } => Self { kind: BS_SHAPE_CUBOID, half_extents, ..none },
            Shape::Cylinder { radius, half_height } => {
                Self { kind: BS_SHAPE_CYLINDER, radius, half_height, ..none }
            }
            _ => Self { kind: BS_UNKNOWN, ..none },
        }
    }
}

/// A solid shape with a mass, at a place in a body.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsPart {
    /// Its shape.
    pub shape: BsShape,
    /// Where it is in the body's frame, within 1e4 m of the origin.
    pub pose: Pose,
    /// From 1e-4 to 1e9 kg, spread evenly.
    pub mass: f32,
}

impl BsPart {
    pub(crate) fn to_rust(self) -> Outcome<Part> {
        Ok(Part::new(self.shape.to_rust()?, self.pose, self.mass))
    }
}

impl From<Part> for BsPart {
    fn from(Part { shape, pose, mass, .. }: Part) -> Self {
        Self { shape: shape.into(), pose, mass }
    }
}

/// How a surface bounces and grips. Where there is a default, it is no bounce and a friction of 0.5.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsMaterial {
    /// The speed of parting over the speed of meeting, from 0 to 1.
    pub restitution: f32,
    /// The Coulomb coefficient, from 0 to 100.
    pub friction: f32,
}

impl BsMaterial {
    pub(crate) const fn to_rust(self) -> Material {
        Material::new(self.restitution, self.friction)
    }
}

impl From<Material> for BsMaterial {
    fn from(material: Material) -> Self {
        Self { restitution: material.restitution(), friction: material.friction() }
    }
}

impl Default for BsMaterial {
    fn default() -> Self {
        Material::DEFAULT.into()
    }
}

/// How a rigid body resists being moved and turned.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct BsMass {
    /// From 1e-4 to 1e9 kg.
    pub mass: f32,
    /// The centre of mass in the body's frame, in metres.
    pub center: Vec3,
    /// The tensor about that centre, along the body's axes, in kg m^2.
    pub inertia: BsMat3,
}

/// A 3 x 3 matrix, by columns.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct BsMat3 {
    /// The first column.
    pub x_axis: Vec3,
    /// The second column.
    pub y_axis: Vec3,
    /// The third column.
    pub z_axis: Vec3,
}

impl In<BsMass> {
    pub(crate) fn to_rust(self) -> Outcome<MassProperties> {
        let BsMass { mass, center, inertia: BsMat3 { x_axis, y_axis, z_axis } } = self.read()?;
        Ok(MassProperties::new(mass, center, Mat3::from_cols(x_axis, y_axis, z_axis))?)
    }
}

impl From<&MassProperties> for BsMass {
    fn from(mass: &MassProperties) -> Self {
        let Mat3 { x_axis, y_axis, z_axis } = mass.inertia();
        Self {
            mass: mass.mass(),
            center: mass.center(),
            inertia: BsMat3 { x_axis, y_axis, z_axis },
        }
    }
}

/// The material of a contact: the greater restitution, and the geometric mean of friction.
#[unsafe(no_mangle)]
pub extern "C" fn bs_material_combine(a: BsMaterial, b: BsMaterial) -> BsMaterial {
    a.to_rust().combine(b.to_rust()).into()
}

/// The mass properties of a shape that is filled evenly with `kilograms`.
#[unsafe(export_name = "bs_mass_of_shape_abi2")]
pub extern "C" fn bs_mass_of_shape(
    shape: In<BsShape>,
    kilograms: f32,
    mass: Out<BsMass>,
) -> BsStatus {
    guard(|| mass.fill(|| Ok((&shape.read()?.to_rust()?.mass_properties(kilograms)?).into())))
}

/// The mass properties of one or more parts that are joined rigidly.
#[unsafe(export_name = "bs_mass_of_parts_abi2")]
pub extern "C" fn bs_mass_of_parts(parts: In<BsPart>, count: u32, mass: Out<BsMass>) -> BsStatus {
    let placed = |part: &BsPart| Ok((part.pose, part.shape.to_rust()?.mass_properties(part.mass)?));
    guard(|| {
        let parts = all_converted(parts.slice(count)?, placed)?;
        mass.fill(|| Ok((&MassProperties::combine(parts)?).into()))
    })
}

/// Adjusts the motion of a body whose mass properties have changed, so that every point of it keeps
/// its position and velocity.
#[unsafe(export_name = "bs_rebalance_abi2")]
pub extern "C" fn bs_rebalance(
    motion: InOut<Motion>,
    before: In<BsMass>,
    after: In<BsMass>,
) -> BsStatus {
    guard(|| {
        motion.update(|motion| {
            *motion = motion.rebalanced(&before.to_rust()?, &after.to_rust()?);
            Ok(())
        })
    })
}
