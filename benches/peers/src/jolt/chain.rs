//! Chains in Jolt, with its solver's default steps.

use std::mem;

use backspin::geometry::Shape;
use backspin::math::{Pose, Vec3};
use oxijolt_sys::*;

use super::{Jolt, Moving, ShapeRef, vector};
use crate::scenes::chain::{Chain, HINGE_AXIS, Link, MATERIAL, Swung};
use crate::scenes::shoved::Shoved;

/// Jolt joins only bodies, and its C wrapper lacks the one that stands for the world. This is where
/// a fixed one is put for that, out of every link's reach.
const POST: Pose = Pose::at(Vec3::new(0.0, 1000.0, 0.0));

impl Swung for Jolt {
    fn new(chain: &Chain) -> Self {
        let links = chain.links.len() as u32;
        let mut scene = Self::empty(links + 1);
        let post = ShapeRef::convex(Shape::Sphere { radius: 0.1 });
        let mut before = scene.insert(&post, POST, MATERIAL, None);
        // SAFETY: the bodies are the system's, the places are within the table, and each body takes
        // its own reference to that.
        unsafe {
            let table = JPH_GroupFilterTable_Create(links);
            for (place, link) in (0..).zip(&chain.links) {
                let moving = Moving { mass: link.mass, is_ball: false };
                let shape = ShapeRef::convex(link.shape);
                let body = scene.insert(&shape, link.start, MATERIAL, Some(moving));
                let group =
                    JPH_CollisionGroup { groupFilter: table.cast(), groupID: 0, subGroupID: place };
                JPH_Body_SetCollisionGroup(body, &group);
                if place > 0 {
                    JPH_GroupFilterTable_DisableCollision(table, place - 1, place);
                }
                let joint = join([before, body], link, chain.is_hinged);
                JPH_PhysicsSystem_AddConstraint(scene.system, joint);
                JPH_Constraint_Destroy(joint);
                before = body;
            }
            JPH_GroupFilter_Destroy(table.cast());
            JPH_PhysicsSystem_OptimizeBroadPhase(scene.system);
        }
        scene
    }

    fn run(&mut self, ticks: u32) {
        Shoved::run(self, ticks);
    }
}

/// Returns one counted reference.
///
/// # Safety
///
/// The bodies must exist.
unsafe fn join(
    [first, second]: [*mut JPH_Body; 2],
    link: &Link,
    is_hinged: bool,
) -> *mut JPH_Constraint {
    let pivot = vector(link.start.to_world(link.own.position));
    // SAFETY: the settings are plain numbers, whose defaults give points and axes in the world.
    unsafe {
        if is_hinged {
            let mut hinge: JPH_HingeConstraintSettings = mem::zeroed();
            JPH_HingeConstraintSettings_Init(&mut hinge);
            (hinge.point1, hinge.point2) = (pivot, pivot);
            [hinge.hingeAxis1, hinge.hingeAxis2] = [vector(HINGE_AXIS); 2];
            [hinge.normalAxis1, hinge.normalAxis2] = [vector(Vec3::X); 2];
            JPH_HingeConstraint_Create(&hinge, first, second).cast()
        } else {
            let mut ball: JPH_PointConstraintSettings = mem::zeroed();
            JPH_PointConstraintSettings_Init(&mut ball);
            (ball.point1, ball.point2) = (pivot, pivot);
            JPH_PointConstraint_Create(&ball, first, second).cast()
        }
    }
}
