//! A convex `Shape3D` under a transform, as backspin has it.

use backspin::geometry::Shape;
use backspin::math::{Pose, Vec3};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, ConvexPolygonShape3D, CylinderShape3D, Shape3D, SphereShape3D,
};
use godot::prelude::*;

use crate::convert::{rotation, vec3};

/// Scales that differ by less than this share are equal, and axes whose cosine is less are square.
const TOLERANCE: f32 = 1e-3;
/// The least half extent of a box. A thinner one counts as its corners.
const THINNEST: f32 = 0.01;

pub enum Solid {
    Primitive(Shape, Pose),
    /// The hull of these points, which are measured from this origin.
    Points(Vec<Vec3>, Vec3),
}

/// `None` for a shape that is not convex.
pub fn solid(shape: &Gd<Shape3D>, transform: Transform3D) -> Result<Option<Solid>, String> {
    let Transform3D { basis, origin } = transform;
    let pose = Pose::new(vec3(origin), rotation(basis).ok_or("its scale is zero or not finite")?);
    let axes = basis.to_cols().map(vec3);
    let scale = Vec3::from(axes.map(Vec3::length));
    let is_square = |(a, b): (usize, usize)| {
        axes[a].dot(axes[b]).abs() < TOLERANCE * axes[a].length() * axes[b].length()
    };
    let is_sheared = ![(0, 1), (1, 2), (2, 0)].into_iter().all(is_square);
    let even_scale = |others: &[f32]| {
        let is_even = others.iter().all(|other| (other - scale.x).abs() < TOLERANCE * scale.x);
        (is_even && !is_sheared)
            .then_some(scale.x)
            .ok_or(format!("a {} must be scaled evenly", shape.get_class()))
    };
    let points = |points: &[Vector3]| {
        Solid::Points(points.iter().map(|&point| vec3(basis * point)).collect(), pose.position)
    };

    let primitive = if let Ok(sphere) = shape.clone().try_cast::<SphereShape3D>() {
        Shape::Sphere { radius: sphere.get_radius() * even_scale(&[scale.y, scale.z])? }
    } else if let Ok(capsule) = shape.clone().try_cast::<CapsuleShape3D>() {
        let (radius, scale) = (capsule.get_radius(), even_scale(&[scale.y, scale.z])?);
        Shape::Capsule {
            radius: radius * scale,
            half_height: (capsule.get_height() / 2.0 - radius) * scale,
        }
    } else if let Ok(cylinder) = shape.clone().try_cast::<CylinderShape3D>() {
        let radius = cylinder.get_radius() * even_scale(&[scale.z])?;
        Shape::Cylinder { radius, half_height: cylinder.get_height() / 2.0 * scale.y }
    } else if let Ok(cuboid) = shape.clone().try_cast::<BoxShape3D>() {
        let half = cuboid.get_size() / 2.0;
        let half_extents = Vec3::new(half.x * scale.x, half.y * scale.y, half.z * scale.z);
        if is_sheared || half_extents.min_element() < THINNEST {
            let bounds = Aabb::new(-half, half * 2.0);
            return Ok(Some(points(&std::array::from_fn::<_, 8, _>(|corner| {
                bounds.get_corner(corner)
            }))));
        }
        Shape::Cuboid { half_extents }
    } else {
        let convex = shape.clone().try_cast::<ConvexPolygonShape3D>();
        return Ok(convex.ok().map(|convex| points(convex.get_points().as_slice())));
    };
    Ok(Some(Solid::Primitive(primitive, pose)))
}
