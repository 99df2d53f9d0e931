//! A skater's whole tick against one move of Rapier's character controller.

use std::hint::black_box;
use std::time::Duration;

use backspin::math::Vec3;
use rapier3d::control::KinematicCharacterController;
use rapier3d::prelude::*;

use crate::race::{Laps, Outcome, Work, race};
use crate::scenes::skater::{Backspin, CIRCLE, Circuit, LAP_TICKS, SPEED, START, course};
use crate::scenes::terrain::{self, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 9.81;
const TICKS_PER_LAP: u32 = 60;
/// How far the mean speeds may differ. Ours gains speed downhill, and the peer's is set.
const SPEED_TOLERANCE: f32 = 0.1;
/// How far either may stray from the circle, in metres.
const MAX_STRAY: f32 = 1.0;

/// The controller with its defaults, which slide and snap to the ground.
struct Rapier {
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

/// The mean speed, the furthest from the circle, and the share of ticks on the ground.
fn survey(circuit: &mut impl Circuit) -> [f32; 3] {
    circuit.restart();
    let (mut last, mut distance, mut stray, mut grounded) = (START, 0.0, 0.0_f32, 0.0);
    for _ in 0..LAP_TICKS {
        let (position, is_grounded) = circuit.tick();
        distance += position.distance(std::mem::replace(&mut last, position));
        stray = stray.max((position.x.hypot(position.z) - CIRCLE).abs());
        grounded += f32::from(is_grounded);
    }
    [distance / (LAP_TICKS as f32 * DT), stray, grounded / LAP_TICKS as f32]
}

fn trial(mut circuit: impl Circuit) -> impl FnMut(&mut Laps) {
    move |laps| {
        circuit.restart();
        for _ in 0..LAP_TICKS / TICKS_PER_LAP {
            laps.lap(|| (0..TICKS_PER_LAP).for_each(|_| _ = black_box(circuit.tick())));
        }
    }
}

pub fn ticks(time: Duration) -> Outcome {
    let (mut ours, mut peer) = (Backspin::new(), Rapier::new());
    let [[our_speed, our_stray, our_share], [speed, stray, share]] =
        [survey(&mut ours), survey(&mut peer)];
    let summary = format!(
        "{our_speed:.2}, {speed:.2} m/s; {:.0}%, {:.0}% grounded",
        100.0 * our_share,
        100.0 * share,
    );
    let is_alike =
        (our_speed / speed - 1.0).abs() <= SPEED_TOLERANCE && our_stray.max(stray) <= MAX_STRAY;
    let [ours, peer] =
        race(time, [&mut trial(ours), &mut trial(peer)]).map(|total| total / f64::from(LAP_TICKS));
    Outcome { ours, peers: vec![("Rapier", peer)], work: Work { summary, is_alike } }
}
