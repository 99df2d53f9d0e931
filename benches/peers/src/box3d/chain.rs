//! Chains in Box3D, with its joints' default stiffness.

use boxddd_sys::ffi::*;

use super::{Box3d, attach, set_mass, surface, transform};
use crate::scenes::chain::{Chain, MATERIAL, Swung};
use crate::scenes::shoved::Shoved;

impl Swung for Box3d {
    fn new(chain: &Chain) -> Self {
        let mut scene = Self::empty();
        let (world, surface) = (scene.world, surface(MATERIAL));
        // SAFETY: each definition starts from Box3D's default, and each id is one that it has returned.
        unsafe {
            let mut before = b3CreateBody(world, &b3DefaultBodyDef());
            for link in &chain.links {
                let b3Transform { p: position, q: rotation } = transform(link.start);
                let type_ = b3BodyType_b3_dynamicBody;
                let definition = b3BodyDef { type_, position, rotation, ..b3DefaultBodyDef() };
                let body = b3CreateBody(world, &definition);
                set_mass(attach(body, &surface, link.shape), link.mass);

                let between = |default| b3JointDef {
                    bodyIdA: before,
                    bodyIdB: body,
                    localFrameA: transform(link.other),
                    localFrameB: transform(link.own),
                    ..default
                };
                if chain.is_hinged {
                    // It turns about the z axis of its frames, as the scene's hinges do.
                    let mut hinge = b3DefaultRevoluteJointDef();
                    hinge.base = between(hinge.base);
                    b3CreateRevoluteJoint(world, &hinge);
                } else {
                    let mut ball = b3DefaultSphericalJointDef();
                    ball.base = between(ball.base);
                    b3CreateSphericalJoint(world, &ball);
                }
                scene.bodies.push(body);
                before = body;
            }
        }
        scene
    }

    fn run(&mut self, ticks: u32) {
        Shoved::run(self, ticks);
    }
}
