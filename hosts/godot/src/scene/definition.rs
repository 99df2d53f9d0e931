//! A body's kind, from its node.

use std::f32::consts::PI;

use backspin::geometry::{Hull, Layers, Shape};
use backspin::math::{Pose, Quat, Vec3};
use godot::prelude::*;

use super::solid::{Solid, solid};
use super::tree::{shapes_of, walk};
use crate::classes::{
    BackspinBall, BackspinBody, BackspinShip, BackspinSkater, BackspinThruster, BackspinWalker,
    Capsule,
};
use crate::convert::{material, transform, world_pose};
use crate::rules::{Controller, Convex, Form, Kind, Part};

/// What is worked out from global transforms is rounded to this, so that like bodies share a kind however they stand.
const GRAIN: f32 = 1.0 / 16384.0;

/// `node` is in the tree.
pub fn kind_of(node: &Gd<BackspinBody>) -> Result<Kind, String> {
    let body = node.bind();
    // The body's frame has no scale, so any that the node has goes into the shapes.
    let frame = Transform3D { origin: Vector3::ZERO, ..node.get_global_transform() };
    let to_body = transform(world_pose(frame)?).affine_inverse() * frame;
    let mut parts = parts_of(node, to_body, body.mass)?;
    let controller =
        body.controller.as_ref().map(|it| controller(it, node, to_body, &parts)).transpose()?;
    if matches!(controller, Some(Controller::Skater(_) | Controller::Walker(_))) {
        parts.clear();
    }
    Ok(Kind {
        parts,
        material: material(node.get_physics_material_override()),
        layers: Layers::new(node.get_collision_layer(), node.get_collision_mask()),
        gravity_scale: body.gravity_scale,
        linear_damping: body.linear_damp,
        angular_damping: body.angular_damp,
        is_sensor: body.is_sensor,
        tag: body.tag,
        controller,
    })
}

/// In tree order, which is that of a ship's throttles.
pub fn thrusters_of(node: &Gd<BackspinBody>) -> Vec<Gd<BackspinThruster>> {
    let mut thrusters = Vec::new();
    let Ok(()) = walk::<std::convert::Infallible>(node.clone().upcast(), |node| {
        thrusters.extend(node.clone().try_cast().ok());
        Ok(true)
    });
    thrusters
}

fn rounded(transform: Transform3D) -> Transform3D {
    let round = |vector: Vector3| vector.snapped(Vector3::splat(GRAIN)) + Vector3::ZERO;
    Transform3D::new(Basis { rows: transform.basis.rows.map(round) }, round(transform.origin))
}

fn parts_of(node: &Gd<BackspinBody>, to_body: Transform3D, mass: f32) -> Result<Vec<Part>, String> {
    let mut parts = Vec::new();
    for (shape, local) in shapes_of(&node.clone().upcast()) {
        let solid = solid(&shape, rounded(to_body) * local)?;
        let (form, pose) = match solid
            .ok_or(format!("a body cannot have a {}, which is not convex", shape.get_class()))?
        {
            Solid::Primitive(shape @ Shape::Sphere { .. }, pose) => {
                (Form::Primitive(shape), Pose::at(pose.position))
            }
            Solid::Primitive(shape, pose) => (Form::Primitive(shape), pose),
            Solid::Points(points, origin) => {
                let convex = Hull::new(&points)
                    .and_then(|hull| Convex::try_from(hull.corners().collect::<Vec<_>>()));
                let convex =
                    convex.map_err(|cause| format!("its {}: {cause}", shape.get_class()))?;
                (Form::Convex(convex), Pose::new(origin, Quat::IDENTITY))
            }
        };
        parts.push(Part { mass: volume(&form), form, pose });
    }
    let total: f32 = parts.iter().map(|part| part.mass).sum();
    parts.iter_mut().for_each(|part| part.mass = part.mass / total * mass);
    if parts.is_empty() { Err("it has no collision shape".into()) } else { Ok(parts) }
}

fn volume(form: &Form) -> f32 {
    let ball = |radius: f32| 4.0 / 3.0 * PI * radius * radius * radius;
    let drum = |radius: f32, half_height: f32| 2.0 * PI * radius * radius * half_height;
    match *form {
        Form::Primitive(Shape::Sphere { radius }) => ball(radius),
        Form::Primitive(Shape::Capsule { radius, half_height }) => {
            ball(radius) + drum(radius, half_height)
        }
        Form::Primitive(Shape::Cylinder { radius, half_height }) => drum(radius, half_height),
        Form::Primitive(Shape::Cuboid { half_extents: half }) => 8.0 * half.x * half.y * half.z,
        Form::Primitive(_) => unreachable!("`solid` makes no other shape"),
        Form::Convex(ref convex) => {
            let corners: Vec<_> = convex.hull.corners().collect();
            let triangles = convex
                .hull
                .triangles()
                .map(|it| it.map(|index| corners[usize::from(index)] - corners[0]));
            triangles.map(|[a, b, c]| a.dot(b.cross(c)).abs() / 6.0).sum()
        }
    }
}

fn controller(
    settings: &Gd<Resource>,
    node: &Gd<BackspinBody>,
    to_body: Transform3D,
    parts: &[Part],
) -> Result<Controller, String> {
    let capsule = || match *parts {
        [Part { form: Form::Primitive(Shape::Capsule { radius, half_height }), pose, mass }]
            if pose.position.length() < 1e-3 && (pose.rotation * Vec3::Y).y > 0.999 =>
        {
            Ok(Capsule { radius, height: 2.0 * (half_height + radius), mass })
        }
        _ => Err(format!(
            "a {} needs one upright CapsuleShape3D, centred on the body's origin",
            settings.get_class()
        )),
    };
    if let Ok(ball) = settings.clone().try_cast::<BackspinBall>() {
        let is_ball = matches!(parts, [Part { form: Form::Primitive(Shape::Sphere { .. }), pose, .. }] if pose.position == Vec3::ZERO);
        is_ball
            .then(|| Controller::Ball(ball.bind().tuning()))
            .ok_or("a BackspinBall needs one SphereShape3D, centred on the body's origin".into())
    } else if let Ok(skater) = settings.clone().try_cast::<BackspinSkater>() {
        Ok(Controller::Skater(skater.bind().tuning(capsule()?)))
    } else if let Ok(walker) = settings.clone().try_cast::<BackspinWalker>() {
        Ok(Controller::Walker(walker.bind().tuning(capsule()?)))
    } else if let Ok(ship) = settings.clone().try_cast::<BackspinShip>() {
        let to_ship = to_body * node.get_global_transform().affine_inverse();
        let settings_of = |it: &Gd<BackspinThruster>| {
            it.bind().settings(rounded(to_ship * it.get_global_transform()))
        };
        let thrusters: Vec<_> = thrusters_of(node).iter().map(settings_of).collect();
        let has_any = !thrusters.is_empty();
        has_any
            .then(|| Controller::Ship(ship.bind().tuning(thrusters)))
            .ok_or("a BackspinShip needs a BackspinThruster below its body".into())
    } else {
        Err(format!("a {} is not one of the four controllers", settings.get_class()))
    }
}
