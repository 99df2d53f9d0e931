//! Between Godot's types and backspin's. Both are right-handed and in metres, with y up.

use backspin::dynamics::Material;
use backspin::math::{Position, Quat, Vec3, WorldPose};
use godot::classes::PhysicsMaterial;
use godot::prelude::*;

pub fn vec3(vector: Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub fn vector3(vector: Vec3) -> Vector3 {
    Vector3::new(vector.x, vector.y, vector.z)
}

pub fn point(position: Position) -> Vector3 {
    vector3(position.to_vec3())
}

/// The rotation of `basis`, without its scale and any mirror. A basis that is flat has none.
pub fn rotation(basis: Basis) -> Option<Quat> {
    let x = basis.col_a().try_normalized()?;
    let z = x.cross(basis.col_b()).try_normalized()?;
    let Quaternion { x, y, z, w } = Basis::from_cols(x, z.cross(x), z).get_quaternion();
    Quat::from_xyzw(x, y, z, w).try_normalize()
}

pub fn world_pose(transform: Transform3D) -> Result<WorldPose, String> {
    let rotation = rotation(transform.basis).ok_or("its scale is zero or not finite")?;
    Ok(WorldPose::new(vec3(transform.origin), rotation))
}

pub fn transform(pose: WorldPose) -> Transform3D {
    let [x, y, z, w] = pose.rotation.to_array();
    Transform3D::new(Basis::from_quaternion(Quaternion::new(x, y, z, w)), point(pose.position))
}

/// Godot's default, which has no bounce and a friction of 1.
pub const DEFAULT_MATERIAL: Material = Material::new(0.0, 1.0);

/// Two materials take the greater bounce, so one that absorbs can do no more than add none.
pub fn material(material: Option<Gd<PhysicsMaterial>>) -> Material {
    material.map_or(DEFAULT_MATERIAL, |it| {
        Material::new(if it.is_absorbent() { 0.0 } else { it.get_bounce() }, it.get_friction())
    })
}

/// The scale and any mirror of `basis`: what is left without its rotation.
pub fn stretch(basis: Basis) -> Basis {
    rotation(basis).map_or(Basis::IDENTITY, |it| {
        transform(WorldPose::new(Vec3::ZERO, it)).basis.transposed() * basis
    })
}
