//! The rolling ground in parry.

use rapier3d::parry::math::{Pose, Vector};
use rapier3d::parry::query::{Ray, RayCast, ShapeCastOptions, cast_shapes};
use rapier3d::parry::shape::{Ball, Capsule, Shape, TriMesh};

use crate::scenes::terrain::{
    self, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS, SPHERE_RADIUS, Segment, Terrain,
};

pub struct Parry(TriMesh);

fn origin_and_travel(path: Segment) -> (Vector, Vector) {
    (path.from.to_array().into(), (path.to - path.from).to_array().into())
}

impl Terrain for Parry {
    fn new((vertices, triangles): &terrain::Mesh) -> Self {
        let vertices = vertices.iter().map(|vertex| vertex.to_array().into()).collect();
        Self(TriMesh::new(vertices, triangles.clone()).unwrap())
    }

    fn ray(&self, path: Segment) -> Option<f32> {
        let (origin, travel) = origin_and_travel(path);
        let fraction = self.0.cast_local_ray(&Ray::new(origin, travel), 1.0, true)?;
        Some(fraction * travel.length())
    }

    fn sweep_sphere(&self, path: Segment) -> Option<f32> {
        self.sweep(&Ball::new(SPHERE_RADIUS), path)
    }

    fn sweep_capsule(&self, path: Segment) -> Option<f32> {
        self.sweep(&Capsule::new_y(CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS), path)
    }
}

impl Parry {
    fn sweep(&self, shape: &dyn Shape, path: Segment) -> Option<f32> {
        let (origin, travel) = origin_and_travel(path);
        let (start, options) =
            (Pose::from_translation(origin), ShapeCastOptions::with_max_time_of_impact(1.0));
        let hit =
            cast_shapes(&Pose::IDENTITY, Vector::ZERO, &self.0, &start, travel, shape, options);
        hit.unwrap().map(|hit| hit.time_of_impact * travel.length())
    }
}
