//! The skater's circuit, for Rapier's character controller.

use backspin::math::Vec3;
use rapier3d::control::KinematicCharacterController;
use rapier3d::prelude::*;

use crate::scenes::circuit::{Circuit, START, course};
use crate::scenes::skater::SPEED;
use crate::scenes::terrain::{self, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 9.81;

/// The controller with its defaults, which slide and snap to the ground.
pub struct Rapier {
    world: PhysicsWorld,
    controller: KinematicCharacterController,
    capsule: Capsule,
    position: Vector,
    fall_speed: f32,
}

impl Circuit for Rapier {
    fn new() -> Self {
        let (vertices, triangles) = terrain::mesh();
        let vertices = vertices.iter().map(|vertex| vertex.to_array().into()).collect();
        let mut world = PhysicsWorld::new();
        world.colliders.insert(ColliderBuilder::trimesh(vertices, triangles).unwrap());
        // This puts the ground in the broad phase.
        world.step();
        let capsule = Capsule::new_y(CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS);
        let controller = KinematicCharacterController::default();
        Self { world, controller, capsule, position: Vector::ZERO, fall_speed: 0.0 }
    }

    fn restart(&mut self) {
        (self.position, self.fall_speed) = (START.to_array().into(), 0.0);
    }

    fn tick(&mut self) -> (Vec3, bool) {
        self.fall_speed += GRAVITY * DT;
        let velocity = course(self.position.to_array().into()) * SPEED - Vec3::Y * self.fall_speed;
        let (pose, wanted) = (Pose::from_translation(self.position), (velocity * DT).to_array());
        let queries = self.world.query_pipeline();
        let moved =
            self.controller.move_shape(DT, &queries, &self.capsule, &pose, wanted.into(), |_| {});
        self.position += moved.translation;
        if moved.grounded {
            self.fall_speed = 0.0;
        }
        (self.position.to_array().into(), moved.grounded)
    }
}
