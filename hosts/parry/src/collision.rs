//! The engine's collision world, which is parry's shapes, as backspin asks for it.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Collision, Shape, SurfaceHit};
use backspin::math::{Position, Vec3, WorldPose};
use parry3d_f64::math::{Pose, Rotation, Vector};
use parry3d_f64::query::{Ray, ShapeCastOptions, cast_shapes};
use parry3d_f64::shape::SharedShape;

pub struct Collider {
    pub shape: SharedShape,
    /// Where it is, and how it moves in the coming tick.
    pub motion: Motion,
    pub material: Material,
    /// The least speed at which things leave it, in m/s.
    pub kick: f32,
}

impl Collider {
    pub fn new(shape: SharedShape, motion: Motion, material: Material) -> Self {
        Self { shape, motion, material, kick: 0.0 }
    }

    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]], material: Material) -> Self {
        let vertices = vertices.iter().map(|&vertex| vector(vertex)).collect();
        let mesh = SharedShape::trimesh(vertices, triangles.to_vec()).expect("it has triangles");
        Self::new(mesh, Motion::REST, material)
    }
}

/// Every collider is in every layer.
pub struct Colliders(pub Vec<Collider>);

impl Colliders {
    /// The nearest of the hits that `query` finds, each as its distance, point and normal.
    fn first(
        &self,
        query: impl Fn(&Pose, &SharedShape) -> Option<(f64, Vector, Vector)>,
    ) -> Option<SurfaceHit> {
        let hits = self.0.iter().zip(0..).filter_map(|(collider, id)| {
            let (distance, point, normal) = query(&pose(collider.motion.pose()), &collider.shape)?;
            let normal = Vec3::from(normal.to_array().map(|part| part as f32));
            let hit = SurfaceHit::new(distance as f32, point.to_array(), normal).with_id(id);
            Some(
                hit.with_material(collider.material)
                    .with_kick(collider.kick)
                    .with_motion(collider.motion),
            )
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

impl Collision for Colliders {
    fn cast_ray(&self, from: Position, to: Position, _mask: u32) -> Option<SurfaceHit> {
        let (direction, length) = (vector(to) - vector(from)).normalize_and_length();
        let ray = Ray::new(vector(from), direction);
        self.first(|pose, shape| {
            let hit = shape.cast_ray_and_get_normal(pose, &ray, length, true)?;
            Some((hit.time_of_impact, ray.point_at(hit.time_of_impact), hit.normal))
        })
    }

    fn sweep(
        &self,
        shape: &Shape,
        from: WorldPose,
        to: Position,
        _mask: u32,
    ) -> Option<SurfaceHit> {
        let (direction, length) = (vector(to) - vector(from.position)).normalize_and_length();
        let (start, moving) = (pose(from), solid(shape));
        let options = ShapeCastOptions::with_max_time_of_impact(length);
        self.first(|pose, shape| {
            let hit =
                cast_shapes(pose, Vector::ZERO, &**shape, &start, direction, &*moving, options);
            let hit = hit.expect("parry sweeps every shape that is used here")?;
            // parry gives the point and the normal in the collider's own frame.
            Some((hit.time_of_impact, pose * hit.witness1, pose.rotation * hit.normal1))
        })
    }
}

pub fn solid(shape: &Shape) -> SharedShape {
    match *shape {
        Shape::Sphere { radius } => SharedShape::ball(radius.into()),
        Shape::Capsule { radius, half_height } => {
            SharedShape::capsule_y(half_height.into(), radius.into())
        }
        Shape::Cuboid { half_extents: Vec3 { x, y, z } } => {
            SharedShape::cuboid(x.into(), y.into(), z.into())
        }
        _ => unreachable!("only the shapes of our own bodies are swept, and spheres"),
    }
}

fn vector(point: impl Into<Position>) -> Vector {
    point.into().to_array().into()
}

fn pose(WorldPose { position, rotation }: WorldPose) -> Pose {
    let rotation = Rotation::from_array(rotation.to_array().map(f64::from));
    Pose::from_parts(vector(position), rotation.normalize())
}
