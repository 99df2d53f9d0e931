//! Between backspin's types and Rapier's.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::Shape;
use backspin::math::{Quat, Vec3, WorldPose};
use rapier3d::prelude::{
    ColliderBuilder, Pose, RigidBody, RigidBodyBuilder, Rotation, SharedShape, Vector,
};

use crate::scenes::shoved::{Form, Push};

pub fn vector(vector: Vec3) -> Vector {
    vector.to_array().into()
}

pub fn pose(pose: impl Into<WorldPose>) -> Pose {
    let pose = pose.into();
    Pose::from_parts(
        vector(pose.position.to_vec3()),
        Rotation::from_array(pose.rotation.to_array()),
    )
}

pub fn shape(shape: Shape) -> SharedShape {
    match shape {
        Shape::Sphere { radius } => SharedShape::ball(radius),
        Shape::Capsule { radius, half_height } => SharedShape::capsule_y(half_height, radius),
        Shape::Cuboid { half_extents: Vec3 { x, y, z } } => SharedShape::cuboid(x, y, z),
        _ => unreachable!("the scenes are made of spheres, capsules and boxes"),
    }
}

pub fn form(form: &Form) -> SharedShape {
    match form {
        Form::Shape(it) => shape(*it),
        Form::Hull(hull) => {
            SharedShape::convex_hull(&hull.corners().map(vector).collect::<Vec<_>>()).unwrap()
        }
    }
}

pub fn collider(shape: SharedShape, material: Material) -> ColliderBuilder {
    ColliderBuilder::new(shape).restitution(material.restitution()).friction(material.friction())
}

/// A body with continuous collision on, sleeping off, and otherwise Rapier's defaults.
pub fn body_at(position: Vec3) -> RigidBodyBuilder {
    RigidBodyBuilder::dynamic().translation(vector(position)).can_sleep(false).ccd_enabled(true)
}

pub fn motion(body: &RigidBody) -> Motion {
    let [x, y, z, w] = body.rotation().to_array();
    Motion::at(Vec3::from(body.translation().to_array()))
        .with_rotation(Quat::from_xyzw(x, y, z, w))
        .with_velocity(body.linvel().to_array().into())
        .with_spin(body.angvel().to_array().into())
}

/// Replaces the body's force and torque, which Rapier keeps from step to step.
pub fn set_push(body: &mut RigidBody, push: Push) {
    body.reset_forces(false);
    body.reset_torques(false);
    body.add_force(vector(push.force), false);
    body.add_torque(vector(push.torque), false);
}
